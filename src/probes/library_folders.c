#include "probes/library_folders.h"

#include <elf.h>
#include <stdlib.h>

#include "base/alloc.h"

#define CACHE_MAGIC "glibc-ld.so.cache1.1"

/* Strings are given by their offsets from the header. */
struct cache_header {
	char magic[sizeof(CACHE_MAGIC) - 1];
	uint32_t count;
	uint32_t unused[6];
};

struct cache_entry {
	uint32_t flags;
	uint32_t name, path;
	uint32_t unused[3];
};

#ifdef __x86_64__

static bool is_turned_off(const char *tunables, const char *feature)
{
	size_t len = strlen(feature);

	for (const char *at = tunables; at && (at = strchr(at, '-')); at++)
		if (!strncmp(at + 1, feature, len) && strchr(",:", at[len + 1]))
			return true;
	return false;
}

/* No processor has these features of a level without its others. */
static unsigned processor_level(const char *tunables)
{
#define HAS(for_compiler, for_glibc) \
	(__builtin_cpu_supports(for_compiler) && !is_turned_off(tunables, for_glibc))
	if (!HAS("ssse3", "SSSE3") || !HAS("sse4.1", "SSE4_1") || !HAS("sse4.2", "SSE4_2") ||
	    !HAS("popcnt", "POPCNT"))
		return 1;
	if (!HAS("avx", "AVX") || !HAS("avx2", "AVX2") || !HAS("bmi", "BMI1") ||
	    !HAS("bmi2", "BMI2") || !HAS("fma", "FMA"))
		return 2;
	if (!HAS("avx512f", "AVX512F") || !HAS("avx512bw", "AVX512BW") ||
	    !HAS("avx512cd", "AVX512CD") || !HAS("avx512dq", "AVX512DQ") ||
	    !HAS("avx512vl", "AVX512VL"))
		return 3;
	return 4;
#undef HAS
}

#else

static unsigned processor_level(const char *tunables)
{
	(void)tunables;
	return 1;
}

#endif

const char *const *library_variants(const struct image *program, const char *tunables)
{
	static const char *const folders[] = {"glibc-hwcaps/x86-64-v4/", "glibc-hwcaps/x86-64-v3/",
					      "glibc-hwcaps/x86-64-v2/", "", NULL};
	bool has_levels =
		program->machine->elf == EM_X86_64 && !strstr(program->interpreter, "ld-musl");

	return folders + COUNT_OF(folders) - 1 - (has_levels ? processor_level(tunables) : 1);
}

/* Before glibc 2.32, the table of an older format comes first. */
void library_cache_find(const struct text *cache, const char *name, struct words *paths)
{
	const char *start = memmem(cache->data, cache->len, CACHE_MAGIC, strlen(CACHE_MAGIC));
	size_t size = start ? cache->len - (size_t)(start - cache->data) : 0;
	struct cache_header header;
	struct cache_entry entry;

	if (size < sizeof(header))
		return;
	memcpy(&header, start, sizeof(header));
	for (size_t i = 0; i < header.count && i < (size - sizeof(header)) / sizeof(entry); i++) {
		memcpy(&entry, start + sizeof(header) + i * sizeof(entry), sizeof(entry));
		if (entry.name < size && entry.path < size && !strcmp(start + entry.name, name))
			ARRAY_PUSH(paths->items, paths->count, xstrdup(start + entry.path));
	}
}

#include "model/counter_names.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/nearest.h"

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name
#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name

/* The first rows are in the order of enum counter_id. */
static const struct {
	const char *name;
	uint32_t type;
	uint32_t config;
} generic[] = {
	{"task-clock", SOFTWARE(TASK_CLOCK)},
	{"context-switches", SOFTWARE(CONTEXT_SWITCHES)},
	{"cpu-migrations", SOFTWARE(CPU_MIGRATIONS)},
	{"page-faults", SOFTWARE(PAGE_FAULTS)},
	{"cycles", HARDWARE(CPU_CYCLES)},
	{"instructions", HARDWARE(INSTRUCTIONS)},
	{"branches", HARDWARE(BRANCH_INSTRUCTIONS)},
	{"branch-misses", HARDWARE(BRANCH_MISSES)},
	{"cache-references", HARDWARE(CACHE_REFERENCES)},
	{"cache-misses", HARDWARE(CACHE_MISSES)},

	{"cs", SOFTWARE(CONTEXT_SWITCHES)},
	{"migrations", SOFTWARE(CPU_MIGRATIONS)},
	{"faults", SOFTWARE(PAGE_FAULTS)},
	{"cpu-clock", SOFTWARE(CPU_CLOCK)},
	{"minor-faults", SOFTWARE(PAGE_FAULTS_MIN)},
	{"major-faults", SOFTWARE(PAGE_FAULTS_MAJ)},
	{"alignment-faults", SOFTWARE(ALIGNMENT_FAULTS)},
	{"emulation-faults", SOFTWARE(EMULATION_FAULTS)},
	{"cgroup-switches", SOFTWARE(CGROUP_SWITCHES)},
	{"cpu-cycles", HARDWARE(CPU_CYCLES)},
	{"branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS)},
	{"bus-cycles", HARDWARE(BUS_CYCLES)},
	{"ref-cycles", HARDWARE(REF_CPU_CYCLES)},
	{"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
	{"idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
	{"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
	{"idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
};

static const char *const caches[PERF_COUNT_HW_CACHE_MAX] = {
	[PERF_COUNT_HW_CACHE_L1D] = "L1-dcache", [PERF_COUNT_HW_CACHE_L1I] = "L1-icache",
	[PERF_COUNT_HW_CACHE_LL] = "LLC",	 [PERF_COUNT_HW_CACHE_DTLB] = "dTLB",
	[PERF_COUNT_HW_CACHE_ITLB] = "iTLB",	 [PERF_COUNT_HW_CACHE_BPU] = "branch",
	[PERF_COUNT_HW_CACHE_NODE] = "node",
};

/* By operation, and then all of them or only the misses. */
static const char *const accesses[PERF_COUNT_HW_CACHE_OP_MAX][PERF_COUNT_HW_CACHE_RESULT_MAX] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = {"loads", "load-misses"},
	[PERF_COUNT_HW_CACHE_OP_WRITE] = {"stores", "store-misses"},
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = {"prefetches", "prefetch-misses"},
};

size_t counter_name_length(const char *list)
{
	bool inside = false;
	size_t length = 0;

	for (; list[length] && (inside || list[length] != ','); length++)
		inside ^= list[length] == '/';
	return length;
}

static bool coded(struct counter_spec *spec, uint32_t type, uint64_t config)
{
	spec->type = type;
	spec->config = config;
	return true;
}

static bool find_cache(const char *word, struct counter_spec *spec, struct nearest *nearest)
{
	char name[COUNTER_NAME_SIZE];

	for (uint64_t cache = 0; cache < COUNT_OF(caches); cache++) {
		for (uint64_t i = 0; i < COUNT_OF(accesses) * 2; i++) {
			snprintf(name, sizeof(name), "%s-%s", caches[cache],
				 accesses[i / 2][i % 2]);
			if (!strcasecmp(name, word))
				return coded(spec, PERF_TYPE_HW_CACHE,
					     cache | i / 2 << 8 | i % 2 << 16);
			nearest_offer(nearest, name);
		}
	}
	return false;
}

static bool find_raw(const char *word, struct counter_spec *spec)
{
	if (*word != 'r')
		return false;
	const char *digits = word + (strncmp(word, "r0x", 3) ? 1 : 3);
	size_t count = strspn(digits, "0123456789abcdefABCDEF");

	return count && count <= 16 && !digits[count] &&
	       coded(spec, PERF_TYPE_RAW, strtoull(digits, NULL, 16));
}

static bool find_coded(const char *word, struct counter_spec *spec, struct error *error)
{
	struct nearest nearest;

	nearest_init(&nearest, word);
	for (size_t i = 0; i < COUNT_OF(generic); i++) {
		if (!strcmp(generic[i].name, word))
			return coded(spec, generic[i].type, generic[i].config);
		nearest_offer(&nearest, generic[i].name);
	}
	return find_cache(word, spec, &nearest) || find_raw(word, spec) ||
	       fail(error, "no counter '%s'%s", word,
		    *nearest.best ? nearest_hint(&nearest)
				  : "; give one of perf's generic names, SYSTEM:TRACEPOINT, "
				    "UNIT/EVENT/, or a raw code such as r1a8");
}

static bool read_modifiers(const char *letters, struct counter_spec *spec)
{
	if (!*letters || letters[strspn(letters, "uk")])
		return false;
	spec->user_only = !strchr(letters, 'k');
	spec->kernel_only = !strchr(letters, 'u');
	return true;
}

/* Moves past the characters of the set, which it copies. False if there are none. */
static bool take(const char **at, const char *set, char *out)
{
	size_t length = strspn(*at, set);

	memcpy(out, *at, length);
	*at += length;
	return length;
}

static bool parse_unit(const char *name, const char *at, struct counter_spec *spec,
		       struct error *error)
{
	spec->form = COUNTER_OF_UNIT;
	return (take(&at, WORD "=,.", spec->member) && *at == '/' &&
		(!at[1] || read_modifiers(at + 1, spec))) ||
	       fail(error, "'%s' is not UNIT/EVENT/ or UNIT/TERM=VALUE,.../", name);
}

bool counter_parse(const char *name, struct counter_spec *spec, struct error *error)
{
	const char *at = name;

	*spec = (struct counter_spec){0};
	if (strlen(name) >= COUNTER_NAME_SIZE)
		return fail(error, "a counter's name can have at most %d characters",
			    COUNTER_NAME_SIZE - 1);
	if (!take(&at, WORD, spec->group) || (*at && *at != ':' && *at != '/'))
		return find_coded(name, spec, error);
	if (*at == '/')
		return parse_unit(name, at + 1, spec, error);
	if (!*at || read_modifiers(at + 1, spec))
		return find_coded(spec->group, spec, error);
	if (find_coded(spec->group, spec, error))
		return fail(error, "only :u and :k can follow %s", spec->group);
	spec->form = COUNTER_TRACEPOINT;
	at++;
	return (take(&at, WORD, spec->member) && !*at) ||
	       fail(error, "'%s' is not SYSTEM:TRACEPOINT", name);
}

static bool parse_coded(const char *name, struct counter_spec *spec)
{
	struct error ignored;

	return counter_parse(name, spec, &ignored) && spec->form == COUNTER_CODED;
}

bool counter_names_agree(const char *a, const char *b)
{
	struct counter_spec left;
	struct counter_spec right;

	return !strcmp(a, b) ||
	       (parse_coded(a, &left) && parse_coded(b, &right) && left.type == right.type &&
		left.config == right.config && left.user_only == right.user_only &&
		left.kernel_only == right.kernel_only);
}

bool counter_is_clock(const char *name)
{
	struct counter_spec spec;

	return parse_coded(name, &spec) && spec.type == PERF_TYPE_SOFTWARE &&
	       (spec.config == PERF_COUNT_SW_TASK_CLOCK || spec.config == PERF_COUNT_SW_CPU_CLOCK);
}

const char *counter_usual_name(enum counter_id id)
{
	return generic[id].name;
}

/*
 * How the program tests a new program's name, and a thread's new cgroup. Linux 5.10
 * refuses a loop unless a jump leads back to its start, so each is unrolled or has a plain body.
 */
#pragma once

#include "kernel.bpf.h"
#include "model/selectors.h"

#define CGROUP_LEVELS_MAX 32
/* With a slash before it, and its NUL. */
#define NAME_ROOM (NAME_SELECTOR_LENGTH_MAX + 2)

struct kernfs_node {
	const char *name;
	uint64_t id;
} RELOCATED;

struct cgroup_root {
	int32_t hierarchy_id;
} RELOCATED;

struct cgroup_subsys_state {
	struct cgroup *cgroup;
	struct cgroup_subsys_state *parent;
} RELOCATED;

struct cgroup {
	struct cgroup_subsys_state self;
	struct kernfs_node *kn;
	struct cgroup_root *root;
} RELOCATED;

/* User space fills in an item, and then raises the count. */
struct name_selector names[NAME_SELECTORS_MAX];
struct cgroup_selector cgroups[CGROUP_SELECTORS_MAX];
uint32_t name_count, cgroup_count;

/* Whether what follows the last slash of this string in the kernel matches. */
__noinline int name_matches(uint64_t index, uint64_t string, uint64_t state)
{
	uint8_t text[NAME_ROOM] = {0};

	if (index >= NAME_SELECTORS_MAX || index >= name_count)
		return 0;
	const struct name_selector *name = &names[index];

	bpf_probe_read_kernel_str(text, sizeof(text), (const void *)string);
#pragma unroll
	for (int i = 0; i < NAME_ROOM; i++) {
		if (!text[i])
			break;
		uint64_t is_slash = ((uint64_t)(text[i] ^ '/') - 1) >> 63;

		barrier_var(is_slash);
		state = (state & name->steps[text[i]]) << 1 | (state & name->stars);
		state = (state & (is_slash - 1)) | is_slash;
	}
	return (state & name->end) != 0;
}

/* A thread's name is cut to 15 bytes, so the name of the program's file counts too. */
static __always_inline bool is_wanted_name(const char *name, const char *path, uint64_t path_size)
{
	uint64_t skip = path_size > NAME_ROOM ? path_size - NAME_ROOM : 0;

#pragma unroll
	for (uint32_t i = 0; i < NAME_SELECTORS_MAX; i++)
		if (name_matches(i, (uint64_t)name, 1) ||
		    name_matches(i, (uint64_t)path + skip, !skip))
			return true;
	return false;
}

__noinline int half_of_hash(uint64_t cgroup, uint64_t level, uint32_t high)
{
	uint64_t words[CGROUP_NAME_WORDS] = {0};

	bpf_probe_read_kernel_str(words, sizeof(words),
				  BPF_CORE_READ((struct cgroup *)cgroup, kn, name));
	return (int)(cgroup_name_hash(words, level) >> (high & 32));
}

/* A function that is verified on its own can return only 32 bits. */
static __always_inline uint64_t hash_of(struct cgroup *cgroup, uint64_t level)
{
	return (uint64_t)half_of_hash((uint64_t)cgroup, level, 32) << 32 |
	       (uint32_t)half_of_hash((uint64_t)cgroup, level, 0);
}

static __always_inline struct cgroup *parent_of(struct cgroup *cgroup)
{
	return BPF_CORE_READ(cgroup, self.parent, cgroup);
}

/* How far the cgroup lies below the one with this id; -1 if it does not. */
__noinline int depth_below(uint64_t start, uint64_t anchor)
{
	struct cgroup *cgroup = (struct cgroup *)start;

	for (int depth = 0; depth < CGROUP_LEVELS_MAX; depth++) {
		if (!cgroup)
			break;
		if (BPF_CORE_READ(cgroup, kn, id) == anchor)
			return depth;
		cgroup = parent_of(cgroup);
	}
	return -1;
}

__noinline int is_slice(uint64_t cgroup)
{
	const char *name = BPF_CORE_READ((struct cgroup *)cgroup, kn, name);
	uint64_t words[CGROUP_NAME_WORDS];
	long size = bpf_probe_read_kernel_str(words, sizeof(words), name);
	char type[sizeof(".slice")];

	return size >= (long)sizeof(type) &&
	       !bpf_probe_read_kernel(type, sizeof(type), name + size - sizeof(type)) &&
	       type[0] == '.' && type[1] == 's' && type[2] == 'l' && type[3] == 'i' &&
	       type[4] == 'c' && type[5] == 'e';
}

/* The cgroup lies so many levels below an anchor. Only slices may come between that and the unit.
 */
__noinline int is_in_unit(uint64_t start, uint64_t level, uint64_t hash, uint32_t is_anywhere)
{
	struct cgroup *cgroup = (struct cgroup *)start;
	int found = 0;

	for (int i = 0; i < CGROUP_LEVELS_MAX; i++, level--) {
		found &= is_slice((uint64_t)cgroup) | (int)is_anywhere;
		found |= hash_of(cgroup, 0) == hash;
		cgroup = parent_of(cgroup);
		if (level <= 1)
			break;
	}
	return found;
}

/* The cgroup lies so many levels below an anchor. Tests the names down to depth from there. */
__noinline int is_on_path(uint64_t start, uint64_t level, uint64_t depth, uint64_t hash)
{
	struct cgroup *cgroup = (struct cgroup *)start;

	for (int i = 0; i < CGROUP_LEVELS_MAX; i++, level--) {
		uint64_t counts = -((level - 1 - depth) >> 63);

		barrier_var(counts);
		hash -= hash_of(cgroup, level) & counts;
		cgroup = parent_of(cgroup);
		if (level <= 1)
			break;
	}
	return !hash;
}

__noinline int cgroup_matches(uint64_t index, uint64_t cgroup)
{
	if (index >= CGROUP_SELECTORS_MAX || index >= cgroup_count)
		return 0;
	const struct cgroup_selector *wanted = &cgroups[index];
	bool is_unit = wanted->hierarchy <= ANY_HIERARCHY;
	int level = is_unit || BPF_CORE_READ((struct cgroup *)cgroup, root, hierarchy_id) ==
					    wanted->hierarchy
			    ? depth_below(cgroup, wanted->anchor)
			    : -1;

	if (is_unit)
		return level > 0 && is_in_unit(cgroup, (uint64_t)level, wanted->hash,
					       wanted->hierarchy == ANY_PLACE);
	return level >= (int)wanted->depth &&
	       (!wanted->depth || is_on_path(cgroup, (uint64_t)level, wanted->depth, wanted->hash));
}

static __always_inline bool is_wanted_cgroup(struct cgroup *cgroup)
{
#pragma unroll
	for (uint32_t i = 0; i < CGROUP_SELECTORS_MAX; i++)
		if (cgroup_matches(i, (uint64_t)cgroup))
			return true;
	return false;
}

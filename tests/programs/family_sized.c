/* Structs that grow from kernel to kernel, in sizes smaller and larger than the known one. */
#include "family.h"

#include <linux/fcntl.h>
#include <linux/openat2.h>
#include <linux/sched.h>
#include <linux/sched/types.h>

#define NO_PID 0x7ffffff0
#define LARGEST 4200

static const size_t sizes[] = {0,  8,  23, 24, 25, 47, 48, 52,	56,   60,
			       63, 64, 72, 80, 84, 88, 96, 200, 4096, LARGEST};

/* The struct at the end of a mapping, cut or padded to size bytes. */
static void *resized(const void *bytes, size_t known, size_t size)
{
	return memcpy(at_edge(size), bytes, size < known ? size : known);
}

static void *junk(size_t size)
{
	return fill(at_edge(size), size);
}

/* Each fails, since a thread must share its signal handlers. */
static void clones(void)
{
	struct clone_args args = {
		.flags = CLONE_THREAD | CLONE_PIDFD | CLONE_SETTLS | CLONE_INTO_CGROUP |
			 CLONE_PARENT_SETTID | CLONE_CHILD_SETTID | CLONE_NEWTIME,
		.exit_signal = 17,
		.tls = 0x1000,
		.set_tid = (uintptr_t)copy_to_edge((int[]){1, -2}, 2 * sizeof(int)),
		.set_tid_size = 2,
		.cgroup = 5,
	};

	for (size_t i = 0; i < COUNT(sizes); i++) {
		SYS(clone3, resized(&args, sizeof(args), sizes[i]), sizes[i]);
		SYS(clone3, junk(sizes[i]), sizes[i]);
	}
	SYS(clone3, resized(&args, sizeof(args), sizeof(args)), sizeof(args) + 8);
	SYS(clone3, resized(&args, sizeof(args), CLONE_ARGS_SIZE_VER0), sizeof(args));
	args = (struct clone_args){.flags = CLONE_THREAD, .set_tid = args.set_tid};
	for (args.set_tid_size = 0; args.set_tid_size < 40; args.set_tid_size += 11)
		SYS(clone3, &args, sizeof(args));
	SYS(clone3, EDGE(struct clone_args, .flags = CLONE_THREAD | 0x7f, .exit_signal = 1000),
	    sizeof(args));
	SYS(clone, CLONE_THREAD | CLONE_SETTLS, 0, 0, junk(16), junk(16));
	SYS(clone, JUNK(CLONE_THREAD | 17), 0, 0, 0, 0);
	SYS(clone,
	    JUNK(CLONE_THREAD | CLONE_PARENT_SETTID | CLONE_CHILD_SETTID | CLONE_SETTLS | 0xff));
}

static void opens(void)
{
	struct open_how how = {O_RDONLY | O_CLOEXEC, 0, RESOLVE_BENEATH};

	for (size_t i = 0; i < COUNT(sizes); i++) {
		SYS(openat2, AT_FDCWD, "missing", resized(&how, sizeof(how), sizes[i]), sizes[i]);
		SYS(openat2, -1, "", junk(sizes[i]), sizes[i]);
	}
	SYS(openat2, -1, "", EDGE(struct open_how, O_CREAT, 0, 0), sizeof(how) + 1);
	SYS(openat2, -1, "", EDGE(struct open_how, 1ULL << 40, 1ULL << 40, 1ULL << 40),
	    sizeof(how));
}

static void schedules(void)
{
	for (size_t i = 0; i < COUNT(sizes); i++) {
		size_t room = sizes[i] < SCHED_ATTR_SIZE_VER0 ? SCHED_ATTR_SIZE_VER0 : sizes[i];
		struct sched_attr attributes = {.size = sizes[i],
						.sched_policy = SCHED_BATCH,
						.sched_nice = -3,
						.sched_util_max = 9};
		struct sched_attr *filled = junk(room);

		SYS(sched_setattr, NO_PID, resized(&attributes, sizeof(attributes), room), 0);
		filled->size = sizes[i];
		SYS(sched_setattr, NO_PID, filled, 0);
		SYS(sched_getattr, 0, at_edge(room), sizes[i], 0);
	}
	for (uint64_t flag = 1; flag < 0x100; flag <<= 1)
		SYS(sched_setattr, NO_PID,
		    EDGE(struct sched_attr, .size = sizeof(struct sched_attr), .sched_flags = flag),
		    0);
	SYS(sched_setattr, NO_PID, EDGE(struct sched_attr, .sched_flags = UINT64_MAX), 0);
	SYS(sched_setattr, NO_PID, EDGE(uint32_t, SCHED_ATTR_SIZE_VER0), 0);
	SYS(sched_setattr, NO_PID, EDGE(struct sched_attr, .size = 64), JUNK(1));
}

static void handles(void)
{
	static const uint32_t lengths[] = {0, 8, 40, 128, 129};
	struct handle {
		uint32_t bytes;
		int type;
	};

	for (size_t i = 0; i < COUNT(lengths); i++) {
		struct handle *handle = junk(sizeof(*handle) + lengths[i]);

		handle->bytes = lengths[i];
		SYS(open_by_handle_at, -1, handle, O_RDONLY);
		SYS(name_to_handle_at, AT_FDCWD, "missing", handle, at_edge(sizeof(int)), 0);
		SYS(name_to_handle_at, AT_FDCWD, "/dev/null", handle, at_edge(sizeof(int)),
		    AT_SYMLINK_FOLLOW);
	}
	SYS(open_by_handle_at, -1, EDGE(struct handle, 8, 1), O_RDONLY);
	SYS(name_to_handle_at, AT_FDCWD, "/dev/null", NULL, NULL, 0);
}

int main(void)
{
	clones();
	opens();
	schedules();
	handles();
	return 0;
}

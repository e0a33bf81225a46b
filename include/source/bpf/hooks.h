/*
 * Puts the busiest BPF programs on their tracepoints.
 *
 * Since Linux 7.0 a thread can lose its CPU in the middle of a program on a raw tracepoint. Until
 * it is back, the kernel skips that program for every other thread on the CPU. A program that hangs
 * on a perf event of the tracepoint cannot be preempted, so that slower way is taken there.
 *
 * Those are skipped too, while any process on the CPU has been preempted inside a call on a BPF
 * map. So where BPF is a source, a small spare program on the raw tracepoint runs after each, and
 * sends the call if the first did not. As that doubles the cost of the hooks, the spares are
 * attached only once another process is seen to use BPF. The programs for a thread's life have
 * twins for the same purpose.
 */
#pragma once

#include <bpf/libbpf.h>

/* Starts as all zeros. */
struct hooks {
	struct hook {
		int fd;
		int event_id; /* of the tracepoint, or 0 if it is a raw one */
	} * items;
	size_t count;
	bool through_perf;
};

bool hooks_can_be_preempted(void);
/* Whether this kernel needs perf events for that, and allows them. */
bool hooks_need_perf(void);
/* Before the program is loaded: keeps it from hooks_add_unclaimed(), and sets its type. */
void hooks_claim(const struct hooks *hooks, struct bpf_program *program);
/* Sets errno on failure, to ENOENT if the kernel has no such tracepoint. */
bool hooks_add(struct hooks *hooks, const char *system, const char *name,
	       const struct bpf_program *program);
/* Likewise for the two tracepoints of every syscall. */
bool hooks_add_calls(struct hooks *hooks, const struct bpf_program *enter,
		     const struct bpf_program *exit);
/* Likewise each loaded program that names its tracepoint, and that nobody has claimed. */
bool hooks_add_unclaimed(struct hooks *hooks, const struct bpf_object *object);
/* Takes them all off, and waits until they are. */
void hooks_remove(struct hooks *hooks);
/* Likewise without the wait, at the end. Those that are seldom run go last. */
void hooks_abandon(struct hooks *const *busy, size_t count, struct hooks *seldom);
/* Hangs a program on the tracefs event with this id. Returns what holds it there, or -1. */
int hook_event(int event_id, int program_fd);
/* The same with a number for the program, and on the perf event fd unless that is -1. */
int hook_with_cookie(int fd, int event_id, int program_fd, uint64_t cookie);

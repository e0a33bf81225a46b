#include "host/deadlocks.h"

#include <stdlib.h>
#include <sys/uio.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/units.h"
#include "wire/lock_notes.h"

/* A thread that is asleep on a mutex. */
struct sleeper {
	struct note_mutex_wait wait;
	uint64_t switches; /* stays the same for as long as it does not run */
	struct futex_wait futex;
	enum abi abi;
	bool shared;
	bool in_deadlock;	   /* which has been posted */
	const struct sleeper *via; /* the start of the walk that passed it */
};

static uint64_t count_sleeps(pid_t tid)
{
	static const char label[] = "\nvoluntary_ctxt_switches:";
	struct text status = {0};
	const char *line =
		file_read(&status, "/proc/%d/status", tid) ? strstr(status.data, label) : NULL;
	uint64_t count = line ? strtoull(line + strlen(label), NULL, 10) : 0;

	text_free(&status);
	return count;
}

static bool read_owner(pid_t tid, const struct futex_wait *wait, enum abi abi,
		       struct mutex_owner *owner)
{
	uint8_t bytes[MUTEX_BYTES_MAX];
	struct iovec here = {bytes, mutex_size(abi)};
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is the target's address. */
	struct iovec there = {(void *)wait->address, mutex_size(abi)};

	if (process_vm_readv(tid, &here, 1, &there, 1, 0) != (ssize_t)here.iov_len)
		return false;
	*owner = mutex_owner(wait, abi, (struct span){bytes, here.iov_len});
	return true;
}

static bool look_at(struct deadlock_search *search, pid_t tid, enum abi abi, struct sleeper *out)
{
	uint64_t seen = monotonic_ns();
	struct note_blocked call;
	struct note_thread thread;
	struct futex_wait wait;
	struct mutex_owner owner;

	if (!proc_blocked_call(tid, &call) ||
	    !futex_wait_from(&wait, abi_syscall_name(abi, call.nr), call.args) ||
	    !read_owner(tid, &wait, abi, &owner) || !owner.id)
		return false;
	/* The owner that counts is read after the count, so that a second look vouches for it. */
	uint64_t switches = count_sleeps(tid);

	if (!read_owner(tid, &wait, abi, &owner) || !owner.id || !proc_describe(tid, &thread))
		return false;
	*out = (struct sleeper){
		.wait = {seen, wait.address, tid, thread.pid, .owner = owner.id},
		.switches = switches,
		.futex = wait,
		.abi = abi,
		.shared = owner.shared,
	};
	memcpy(out->wait.comm, thread.comm, sizeof(thread.comm));
	if (holders_find(&search->holders, tid, wait.address, owner, &out->wait.holder) ==
	    HOLDER_FOUND)
		proc_name(out->wait.holder, out->wait.holder_comm, sizeof(out->wait.holder_comm));
	return true;
}

static bool is_same_sleep(const struct sleeper *a, const struct sleeper *b)
{
	return a->switches == b->switches && a->wait.address == b->wait.address &&
	       a->wait.owner == b->wait.owner && a->wait.holder == b->wait.holder &&
	       a->futex.timed == b->futex.timed;
}

static bool still_sleeps(struct deadlock_search *search, const struct sleeper *sleeper)
{
	struct sleeper now;

	return look_at(search, sleeper->wait.tid, sleeper->abi, &now) &&
	       is_same_sleep(sleeper, &now);
}

static void add_sleeper(struct deadlock_search *search, struct map *sleepers, pid_t tid,
			enum abi abi)
{
	const struct sleeper *before = map_get(&search->told, (uint32_t)tid);
	struct sleeper sleeper;

	if (map_get(sleepers, (uint32_t)tid) || !look_at(search, tid, abi, &sleeper))
		return;
	if (before && is_same_sleep(before, &sleeper))
		sleeper.in_deadlock = before->in_deadlock;
	else if (sleeper.wait.holder)
		notes_post(search->notes, NOTE_MUTEX_WAIT, &sleeper.wait, sizeof(sleeper.wait));
	map_put(sleepers, (uint32_t)tid, xmemdup(&sleeper, sizeof(sleeper)));
}

/* Adds the thread, and then the holders in other processes that its wait leads to. */
static void add_chain(struct deadlock_search *search, struct map *sleepers, pid_t tid, enum abi abi)
{
	struct note_thread holder;

	for (;; tid = holder.tid, abi = holder.abi) {
		add_sleeper(search, sleepers, tid, abi);
		const struct sleeper *sleeper = map_get(sleepers, (uint32_t)tid);

		if (!sleeper || !sleeper->shared || !sleeper->wait.holder ||
		    map_get(sleepers, (uint32_t)sleeper->wait.holder) ||
		    !proc_describe(sleeper->wait.holder, &holder))
			return;
	}
}

static void add_process(struct deadlock_search *search, struct map *sleepers, pid_t pid)
{
	struct note_thread thread;
	struct ids tids = {0};

	proc_list(&tids, pid);
	/* The first thread may have ended, and then no longer tells the program's ABI. */
	if (tids.count && proc_describe(tids.items[tids.count - 1], &thread))
		for (size_t i = 0; i < tids.count; i++)
			add_chain(search, sleepers, tids.items[i], thread.abi);
	free(tids.items);
}

/* The holder, if it waits in its turn. A wait with a time limit will end by itself. */
static struct sleeper *next_of(const struct map *sleepers, const struct sleeper *sleeper)
{
	return sleeper->futex.timed || !sleeper->wait.holder
		       ? NULL
		       : map_get(sleepers, (uint32_t)sleeper->wait.holder);
}

/*
 * The threads were looked at one after another. If none has run by a second look, then at one
 * moment they all slept and held what they were seen to hold.
 */
static bool post_if_new(struct deadlock_search *search, const struct map *sleepers,
			struct sleeper *first)
{
	struct text note = {0};
	struct sleeper *at = first;
	bool is_new = false;
	bool holds = true;

	do {
		is_new |= !at->in_deadlock;
		text_add(&note, &at->wait, sizeof(at->wait));
	} while ((at = next_of(sleepers, at)) && at != first);
	/* The first round may have seen a holder before the mutex that it holds. */
	for (int round = 0; is_new && round < 2; round++) {
		at = first;
		do {
			holds = holds && still_sleeps(search, at);
			at->in_deadlock = holds;
		} while ((at = next_of(sleepers, at)) && at != first);
	}
	if (is_new && holds)
		notes_post(search->notes, NOTE_DEADLOCK, note.data, note.len);
	text_free(&note);
	return is_new && holds;
}

/* The member with the lowest id of a cycle that no earlier walk has reached; or NULL. */
static struct sleeper *walk(const struct map *sleepers, struct sleeper *start)
{
	struct sleeper *at = start;

	if (start->via)
		return NULL;
	for (; at && !at->via; at = next_of(sleepers, at))
		at->via = start;
	if (!at || at->via != start)
		return NULL;
	struct sleeper *lowest = at;

	for (struct sleeper *member = next_of(sleepers, at); member != at;
	     member = next_of(sleepers, member))
		if (member->wait.tid < lowest->wait.tid)
			lowest = member;
	return lowest;
}

/* The holder of a shared mutex may be in a process that could not be found. */
static bool is_abandoned(const struct sleeper *sleeper)
{
	return !sleeper->wait.holder && !sleeper->shared && !sleeper->futex.timed;
}

/* The stream shows the end of a deadlock only for a thread whose calls are traced. */
static void post_unlocked(const struct deadlock_search *search)
{
	struct mutex_owner owner;
	size_t cursor = 0;

	for (const struct sleeper *old; (old = map_next(&search->told, &cursor));)
		if (old->in_deadlock && read_owner(old->wait.pid, &old->futex, old->abi, &owner) &&
		    owner.id != old->wait.owner)
			notes_post(search->notes, NOTE_UNLOCKED, &old->wait, sizeof(old->wait));
}

pid_t deadlocks_search(struct deadlock_search *search, const struct ids *pids)
{
	struct map sleepers = {0};
	size_t cursor = 0;
	pid_t found = 0;

	post_unlocked(search);
	for (size_t i = 0; i < pids->count; i++)
		add_process(search, &sleepers, pids->items[i]);
	for (struct sleeper *sleeper; (sleeper = map_next(&sleepers, &cursor));) {
		struct sleeper *first = is_abandoned(sleeper) ? sleeper : walk(&sleepers, sleeper);

		if (first && post_if_new(search, &sleepers, first))
			found = first->wait.tid;
	}
	map_free(&search->told, free);
	search->told = sleepers;
	return found;
}

void deadlocks_free(struct deadlock_search *search)
{
	map_free(&search->told, free);
	holders_free(&search->holders);
}

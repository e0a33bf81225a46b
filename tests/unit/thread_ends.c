/* What /proc says of a thread in the short while when its exec has taken its id. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "support/feed.h"
#include "syscalls/set.h"
#include "tracker/decoders.h"
#include "tracker/tracker.h"

#undef fail
#include <cmocka.h>

#define LEADER 7
#define THREAD 8

enum {
	ENTRY = 1,
	EXEC
};

struct counting_sink {
	struct sink sink;
	unsigned changes[TASK_DETACHED + 1];
};

static void count_change(struct sink *sink, const struct task_event *event)
{
	((struct counting_sink *)sink)->changes[event->change]++;
}

static struct counting_sink lose_sight_during(const char *call, bool process_lives)
{
	static const struct sink_ops ops = {.task = count_change};
	struct counting_sink counts = {.sink.ops = &ops};
	struct tracker *tracker = tracker_create(
		&(struct tracker_options){.decoders = all_decoders, .sink = &counts.sink});
	struct merge_consumer to = tracker_consumer(tracker);
	struct note_thread thread = {THREAD, THREAD, LEADER, .abi = host_arch.native};
	int number = syscall_number(syscall_by_name(call), host_arch.native);

	feed_start(to, START_FOLLOW, LEADER);
	feed_note(to, NOTE_THREAD, &thread, sizeof(thread));
	feed_format(to, "raw_syscalls", "sys_enter", ENTRY, (const char *[]){"id", "args", "c"});
	feed_format(to, "sched", "sched_process_exec", EXEC,
		    (const char *[]){"pid", "old_pid", "c"});
	feed_event(to, 1000, (struct feed_event){ENTRY, 0, THREAD, {number}});
	feed_note(to, NOTE_GONE, &(struct note_id){THREAD, process_lives}, sizeof(struct note_id));
	feed_event(to, 2000, (struct feed_event){EXEC, 0, LEADER, {LEADER, THREAD}});
	tracker_finish(tracker);
	tracker_destroy(tracker);
	return counts;
}

static void a_thread_whose_id_goes_in_an_exec_has_not_ended(void **state)
{
	struct counting_sink counts = lose_sight_during("execve", true);

	(void)state;
	assert_int_equal(counts.changes[TASK_EXITED], 0);
	assert_int_equal(counts.changes[TASK_SUPERSEDED], 1);
}

static void in_another_call_or_with_its_process_it_has(void **state)
{
	(void)state;
	assert_int_equal(lose_sight_during("read", true).changes[TASK_EXITED], 1);
	assert_int_equal(lose_sight_during("execve", false).changes[TASK_EXITED], 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_thread_whose_id_goes_in_an_exec_has_not_ended),
		cmocka_unit_test(in_another_call_or_with_its_process_it_has),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Races at the end of a thread, which no kernel can be made to lose every time. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/wait.h>

#include "support/feed.h"
#include "syscalls/set.h"
#include "wire/capture.h"

#undef fail
#include <cmocka.h>

#define LEADER 7
#define THREAD 8

enum {
	ENTRY = 1,
	EXEC,
	END,
	SIGNAL
};

struct counting_sink {
	struct sink sink;
	unsigned changes[TASK_DETACHED + 1];
	int last_status;
};

static void count_change(struct sink *sink, const struct task_event *event)
{
	struct counting_sink *counts = (struct counting_sink *)sink;

	counts->changes[event->change]++;
	counts->last_status = event->status;
}

static struct fed_tracker track_two_threads(struct counting_sink *counts)
{
	static const struct sink_ops ops = {.task = count_change};

	*counts = (struct counting_sink){.sink.ops = &ops};
	struct fed_tracker fed = feed_open(&counts->sink);
	struct record_sink to = fed.to;
	struct note_thread thread = {THREAD, THREAD, LEADER, .abi = host_arch.native};

	feed_start(to, START_FOLLOW, LEADER);
	feed_note(to, NOTE_THREAD, &thread, sizeof(thread));
	feed_format(to, "raw_syscalls", "sys_enter", ENTRY, (const char *[]){"id", "args", "c"});
	feed_format(to, "sched", "sched_process_exec", EXEC,
		    (const char *[]){"pid", "old_pid", "c"});
	feed_format(to, "sched", "sched_process_exit", END, (const char *[]){"a", "b", "c"});
	feed_format(to, "signal", "signal_deliver", SIGNAL,
		    (const char *[]){"sig", "code", "sa_handler"});
	return fed;
}

static void feed_entry(struct record_sink to, int32_t tid, const char *call, int argument)
{
	int number = syscall_number(syscall_by_name(call), host_arch.native);

	feed_event(to, 1000, (struct feed_event){ENTRY, 0, tid, {number, argument}});
}

/* With the record of the BPF capture that holds the status. */
static void feed_end(struct record_sink to, int32_t tid, int status)
{
	struct capture_record end = {.size = sizeof(end),
				     .kernel_tid = tid,
				     .value = status,
				     .kind = CAPTURED_THREAD_END};

	to.record(to.context, &(struct record){.kind = RECORD_CAPTURE,
					       .time = 2000,
					       .data = (const uint8_t *)&end,
					       .size = sizeof(end)});
	feed_event(to, 2000, (struct feed_event){END, 0, tid, {0}});
}

static struct counting_sink lose_sight_during(const char *call, bool process_lives)
{
	struct counting_sink counts;
	struct fed_tracker fed = track_two_threads(&counts);
	struct record_sink to = fed.to;

	feed_entry(to, THREAD, call, 0);
	feed_note(to, NOTE_GONE, &(struct note_id){THREAD, process_lives}, sizeof(struct note_id));
	feed_event(to, 2000, (struct feed_event){EXEC, 0, LEADER, {LEADER, THREAD}});
	feed_close(fed);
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

/* One thread has called exit(0), and is slow to end. Meanwhile the other ends with that status. */
static int status_of_process(int32_t slow, const char *call, int status)
{
	struct counting_sink counts;
	struct fed_tracker fed = track_two_threads(&counts);
	struct record_sink to = fed.to;
	int32_t other = slow == LEADER ? THREAD : LEADER;

	feed_entry(to, slow, "exit", 0);
	feed_entry(to, other, call, WEXITSTATUS(status));
	if (WIFSIGNALED(status))
		feed_event(to, 1500, (struct feed_event){SIGNAL, 0, other, {WTERMSIG(status)}});
	feed_end(to, other, status);
	feed_end(to, slow, 0);
	assert_int_equal(counts.changes[TASK_EXITED], 2);
	feed_close(fed);
	return counts.last_status;
}

static void a_thread_that_ends_late_by_itself_does_not_set_the_status_of_its_process(void **state)
{
	(void)state;
	for (int32_t slow = LEADER; slow <= THREAD; slow++) {
		assert_int_equal(status_of_process(slow, "exit_group", W_EXITCODE(7, 0)),
				 W_EXITCODE(7, 0));
		assert_int_equal(status_of_process(slow, "read", SIGTERM), SIGTERM);
		assert_int_equal(status_of_process(slow, "read", SIGKILL), SIGKILL);
		/* Unless nothing else has. */
		assert_int_equal(status_of_process(slow, "exit", W_EXITCODE(7, 0)), 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_thread_whose_id_goes_in_an_exec_has_not_ended),
		cmocka_unit_test(in_another_call_or_with_its_process_it_has),
		cmocka_unit_test(
			a_thread_that_ends_late_by_itself_does_not_set_the_status_of_its_process),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

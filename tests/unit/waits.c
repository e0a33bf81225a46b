/* The split of --why-slow, from scheduler records whose times are chosen here. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "output/wait_text.h"
#include "support/feed.h"
#include "syscalls/syscall.h"
#include "tracker/waiting/waits.h"

#undef fail
#include <cmocka.h>

#define TARGET 7
#define STRANGER 9
#define HARD_INTERRUPT 0x08

enum step_kind {
	DONE,
	ENTER,
	EXIT,
	SWITCH,
	WAKING
};

struct step {
	uint64_t time;
	enum step_kind kind;
	int32_t running;
	int64_t other; /* the next thread, or the woken one */
	uint8_t state; /* prev_state, or the flags of a waking */
};

struct collector {
	struct sink sink;
	struct text text;
};

static void on_leave(struct sink *sink, const struct call *call)
{
	wait_text(&((struct collector *)sink)->text, &call->wait);
}

static void feed_step(struct record_sink to, const struct step *step)
{
	int64_t nr = syscall_number(syscall_by_name("getppid"), host_arch.native);

	feed_event(to, step->time,
		   (struct feed_event){
			   (uint16_t)step->kind,
			   step->kind == WAKING ? step->state : 0,
			   step->running,
			   {step->kind <= EXIT ? nr : step->other, step->state, step->running}});
}

static void check(const struct step *steps, const char *expected)
{
	struct collector collector = {.sink.ops = &(struct sink_ops){.leave = on_leave}};
	struct fed_tracker fed = feed_open(&collector.sink);
	struct record_sink to = fed.to;
	struct note_waker waker = {0, STRANGER, "stranger"};

	feed_note(to, NOTE_WAKER, &waker, sizeof(waker));
	feed_start(to, START_WHY_SLOW, TARGET);
	feed_format(to, "raw_syscalls", "sys_enter", ENTER, (const char *[]){"id", "args", "c"});
	feed_format(to, "raw_syscalls", "sys_exit", EXIT, (const char *[]){"id", "ret", "c"});
	feed_format(to, "sched", "sched_switch", SWITCH,
		    (const char *[]){"next_pid", "prev_state", "prev_pid"});
	feed_format(to, "sched", "sched_waking", WAKING, (const char *[]){"pid", "b", "c"});
	feed_step(to, &(struct step){100, ENTER, TARGET, 0, 0});
	for (; steps->kind != DONE; steps++)
		feed_step(to, steps);
	feed_step(to, &(struct step){900, EXIT, TARGET, 0, 0});
	feed_close(fed);
	assert_string_equal(text_string(&collector.text), expected);
	text_free(&collector.text);
}

static void the_longest_sleep_names_its_waker(void **state)
{
	(void)state;
	check((struct step[]){{110, SWITCH, TARGET, 0, 1},
			      {210, WAKING, STRANGER, TARGET, HARD_INTERRUPT},
			      {215, SWITCH, 0, TARGET, 0},
			      {300, SWITCH, TARGET, 0, 2},
			      {800, WAKING, STRANGER, TARGET, 0},
			      {820, SWITCH, 0, TARGET, 0},
			      {0}},
	      " [running 175ns; blocked 600ns, longest 500ns, woken by stranger tid 9; "
	      "waiting for a CPU 25ns]");
}

static void an_interrupt_is_not_the_thread_that_it_interrupted(void **state)
{
	(void)state;
	check((struct step[]){{110, SWITCH, TARGET, STRANGER, 1},
			      {810, WAKING, STRANGER, TARGET, HARD_INTERRUPT},
			      {810, SWITCH, STRANGER, TARGET, 0},
			      {0}},
	      " [running 100ns; blocked 700ns, woken by an interrupt]");
}

static void preemption_and_an_early_waking_are_not_sleep(void **state)
{
	(void)state;
	check((struct step[]){{200, SWITCH, TARGET, STRANGER, 0},
			      {400, SWITCH, STRANGER, TARGET, 0},
			      {495, WAKING, STRANGER, TARGET, 0},
			      {500, SWITCH, TARGET, 0, 1},
			      {600, SWITCH, 0, TARGET, 0},
			      {0}},
	      " [running 500ns; waiting for a CPU 300ns]");
}

static void a_missing_switch_is_not_guessed(void **state)
{
	(void)state;
	check((struct step[]){{200, SWITCH, TARGET, 0, 1}, {850, WAKING, 0, TARGET, 0}, {0}},
	      " [running 100ns; blocked 650ns, woken by an interrupt; not seen 50ns]");
	check((struct step[]){{500, SWITCH, 0, TARGET, 0}, {0}}, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_longest_sleep_names_its_waker),
		cmocka_unit_test(an_interrupt_is_not_the_thread_that_it_interrupted),
		cmocka_unit_test(preemption_and_an_early_waking_are_not_sleep),
		cmocka_unit_test(a_missing_switch_is_not_guessed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

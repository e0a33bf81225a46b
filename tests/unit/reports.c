/* The sinks, fed with calls whose times are chosen here. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"
#include "output/json_value.h"
#include "output/report.h"
#include "output/reports/grid.h"
#include "output/reports/histogram.h"
#include "output/statistics.h"
#include "output/wait_text.h"
#include "source/perf/counters.h"
#include "syscalls/print.h"

#undef fail
#include <cmocka.h>

struct fixture {
	struct config config;
	struct output output;
	struct text printed;
	struct sink *sink;
	struct task task;
};

static void keep(void *context, const char *bytes, size_t size)
{
	text_add(context, bytes, size);
}

static int set_up(void **state)
{
	struct fixture *fixture = xcalloc(1, sizeof(*fixture));

	style_init(&fixture->config.style);
	fixture->config.filter.status = STATUS_ALL;
	fixture->output = (struct output){.divert = keep, .divert_context = &fixture->printed};
	fixture->task = (struct task){.tid = 7, .pid = 7, .serial = 1, .comm = "app"};
	*state = fixture;
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;

	text_free(&fixture->output.text);
	text_free(&fixture->printed);
	free(fixture);
	return 0;
}

static void begin(struct fixture *fixture, const char *report)
{
	struct sinks sinks = {0};
	struct error error;

	fixture->config.reports = (struct words){(char **)&report, report != NULL};
	fixture->printed.len = 0;
	assert_true(reports_check(&fixture->config, &error));
	reports_create(&fixture->config, &fixture->output, true, &sinks);
	assert_int_equal(sinks.count, 1);
	fixture->sink = sinks.items[0];
	free(sinks.items);
	SINK_CALL(fixture->sink, start, &(struct note_start){0}, 0);
}

static const char *end(struct fixture *fixture)
{
	SINK_CALL(fixture->sink, finish, NS_PER_SEC);
	SINK_CALL(fixture->sink, destroy);
	output_flush(&fixture->output);
	return text_string(&fixture->printed);
}

static struct call make_call(struct fixture *fixture, const char *name, uint64_t ns)
{
	const struct syscall *syscall = syscall_by_name(name);

	return (struct call){.kind = syscall ? CALL_SYSCALL : CALL_PROBE,
			     .end = CALL_RETURNED,
			     .task = &fixture->task,
			     .printer = &syscall_printer,
			     .name = name,
			     .timed = true,
			     .start = 1000,
			     .finish = 1000 + ns,
			     .syscall = syscall};
}

static void leave(struct fixture *fixture, const char *name, uint64_t ns, int error)
{
	struct call call = make_call(fixture, name, ns);

	call.error = error;
	SINK_CALL(fixture->sink, leave, &call);
}

static void assert_holds(const char *text, const char *part)
{
	if (!strstr(text, part))
		assert_string_equal(text, part);
}

static void the_summary_has_the_layout_of_strace(void **state)
{
	struct fixture *fixture = *state;

	fixture->config.summary = SUMMARY_ONLY;
	begin(fixture, NULL);
	leave(fixture, "close", 1000, 0);
	leave(fixture, "read", 2000, 0);
	leave(fixture, "read", 7000, EAGAIN);
	assert_string_equal(end(fixture),
			    "% time     seconds  usecs/call     calls    errors syscall\n"
			    "------ ----------- ----------- --------- --------- ----------------\n"
			    " 90.00    0.000009           4         2         1 read\n"
			    " 10.00    0.000001           1         1           close\n"
			    "------ ----------- ----------- --------- --------- ----------------\n"
			    "100.00    0.000010           3         3         1 total\n");
	fixture->config.summary_columns = "name,longest,count";
	fixture->config.summary_sort = "name";
	begin(fixture, NULL);
	leave(fixture, "read", 12 * NS_PER_SEC, 0);
	leave(fixture, "close", 1000, 0);
	assert_string_equal(end(fixture), "syscall            longest     calls\n"
					  "---------------- --------- ---------\n"
					  "close             0.000001         1\n"
					  "read             12.000000         1\n"
					  "---------------- --------- ---------\n"
					  "total            12.000000         2\n");
}

#define ONLY(name) .reports = {(char *[]){name}, 1}

static void bad_choices_name_the_good_ones(void **state)
{
	struct error error;

	(void)state;
	assert_false(reports_check(&(struct config){ONLY("latncy")}, &error));
	assert_holds(error.text, "did you mean latency?");
	assert_false(reports_check(&(struct config){.summary_sort = "size"}, &error));
	assert_holds(error.text, "avg-time");
	assert_false(reports_check(&(struct config){.summary_columns = "calls,count"}, &error));
	assert_holds(error.text, "twice");
	assert_false(reports_check(&(struct config){ONLY("top"), .json = true}, &error));
	assert_false(
		reports_check(&(struct config){ONLY("folded"), .summary = SUMMARY_ONLY}, &error));
}

static void each_report_tells_of_losses_and_keeps_names_as_text(void **state)
{
	struct fixture *fixture = *state;

	strcpy(fixture->task.comm, "\033[1m<;\xff");
	for (size_t i = 0; report_kind_at(i); i++) {
		/* Packets have no place for words. */
		if (report_kind_at(i)->traits & REPORT_TRAFFIC)
			continue;
		struct task_event found = {TASK_FOUND, .task = &fixture->task};

		begin(fixture, report_kind_at(i)->name);
		SINK_CALL(fixture->sink, task, &found);
		leave(fixture, "read", 5000, EIO);
		leave(fixture, "futex", 5000, 0);
		SINK_CALL(fixture->sink, lost, &(struct lost_event){.count = 1234});
		const char *text = end(fixture);

		/* An allow-list would be too short, so there is none. */
		if (fixture->output.refusal) {
			assert_holds(fixture->output.refusal, "records were lost");
			assert_string_equal(text, "");
			free(fixture->output.refusal);
			fixture->output.refusal = NULL;
			continue;
		}
		assert_holds(text, "lost");
		assert_holds(text, "1234");
		for (; *text; text++)
			assert_true(*text == '\n' || (*text >= ' ' && *text <= '~'));
	}
}

static void folded_stacks_hold_own_time_under_frames_and_outer_calls(void **state)
{
	struct fixture *fixture = *state;
	const struct frame *frames[] = {&(struct frame){.object = "/lib/libc.so.6"},
					&(struct frame){.function = "load"},
					&(struct frame){.function = "main"}};
	struct call outer = make_call(fixture, "load", 900);
	struct call inner = make_call(fixture, "read", 600);

	outer.nested_ns = 600;
	outer.frames = frames + 1;
	outer.frame_count = 2;
	inner.parent = &outer;
	inner.frames = frames;
	inner.frame_count = 3;
	begin(fixture, "folded");
	SINK_CALL(fixture->sink, leave, &inner);
	SINK_CALL(fixture->sink, leave, &inner);
	SINK_CALL(fixture->sink, leave, &outer);
	assert_string_equal(end(fixture), "app;main;load 300\napp;main;load;libc.so.6;read 1200\n");
	begin(fixture, "latency");
	SINK_CALL(fixture->sink, leave, &outer);
	assert_holds(end(fixture), "calls  total    own    min  median    p99    max  name\n"
				   "    1  900ns  300ns  900ns   900ns  900ns  900ns  load\n");
}

static void begin_sampled(struct fixture *fixture, const char *report)
{
	begin(fixture, report);
	SINK_CALL(fixture->sink, start, &(struct note_start){.flags = START_SAMPLES}, 0);
	SINK_CALL(fixture->sink, task, &(struct task_event){TASK_FOUND, .task = &fixture->task});
}

/* The frames end with NULL. */
static void sample(struct fixture *fixture, struct call *parent, uint64_t time, uint64_t ns,
		   const struct frame **frames)
{
	struct call call = {CALL_SAMPLE,   CALL_POINT,	     &fixture->task, parent,
			    .start = time, .frames = frames, .period_ns = ns};

	while (frames[call.frame_count])
		call.frame_count++;
	SINK_CALL(fixture->sink, sample, &call);
}

static const char *end_life(struct fixture *fixture, uint64_t time)
{
	SINK_CALL(fixture->sink, task,
		  &(struct task_event){TASK_EXITED, &fixture->task, .time = time});
	return end(fixture);
}

#define FRAMES(...) ((const struct frame *[]){__VA_ARGS__, NULL})

static const struct frame in_main = {.function = "main", .object = "/app"};
static const struct frame in_copy = {.function = "copy", .kernel = true};

static void samples_divide_measured_time_and_add_none(void **state)
{
	struct fixture *fixture = *state;
	struct call call = make_call(fixture, "read", 600);

	call.frames = FRAMES(&in_main);
	call.frame_count = 1;
	for (int split = 0; split < 2; split++) {
		call.wait = (struct wait_split){split, 150, 400, .runnable_ns = 50};
		begin_sampled(fixture, "folded");
		sample(fixture, NULL, 500, 900, FRAMES(&in_main));
		sample(fixture, &call, 1100, 200, FRAMES(&in_copy, &in_main));
		SINK_CALL(fixture->sink, leave, &call);
		assert_string_equal(
			end_life(fixture, 2000),
			split ? "app;main 900\napp;main;read;copy 150\napp;main;read;[waiting for "
				"a CPU] 50\n"
				"app;main;read;[blocked] 400\napp;[off CPU] 500\n"
			      : "app;main 900\napp;main;read;copy 200\napp;main;read;[off CPU] "
				"400\napp;[off CPU] 500\n");
	}
	call.wait.known = false;
	begin_sampled(fixture, "folded");
	sample(fixture, NULL, 500, 5000, FRAMES(&in_main));
	sample(fixture, &call, 1100, 5000, FRAMES(&in_copy, &in_main));
	SINK_CALL(fixture->sink, leave, &call);
	assert_string_equal(end_life(fixture, 2000), "app;main 1400\napp;main;read;copy 600\n");
}

static void a_life_counts_once_with_calls_that_nest_hang_or_are_filtered_out(void **state)
{
	struct fixture *fixture = *state;
	struct call outer = make_call(fixture, "load", 900);
	struct call hidden = make_call(fixture, "write", 100);
	struct call hung = make_call(fixture, "read", 900);

	hidden.parent = hung.parent = &outer;
	hidden.start = 1050;
	hung.start = 1400;
	hung.end = outer.end = CALL_DETACHED;
	hung.timed = outer.timed = false;
	begin_sampled(fixture, "folded");
	sample(fixture, &hidden, 1060, 100, FRAMES(&in_copy));
	SINK_CALL(fixture->sink, leave, &hung);
	SINK_CALL(fixture->sink, leave, &outer);
	assert_string_equal(end_life(fixture, 1900),
			    "app;write;copy 100\napp;load;read;[off CPU] 500\napp;load;[off CPU] "
			    "300\napp;[off CPU] 1000\n");
}

static void a_profile_counts_recursion_once_and_inlined_code_as_its_hosts(void **state)
{
	struct fixture *fixture = *state;
	const struct frame walk = {.function = "walk", .object = "/app"};
	const struct frame min = {
		.function = "min", .object = "/app", .file = "a.h", .line = 3, .inlined = true};

	begin_sampled(fixture, "profile");
	sample(fixture, NULL, 1, 500, FRAMES(&min, &walk, &walk, &in_main));
	sample(fixture, NULL, 2, 300, FRAMES(&walk, &in_main));
	sample(fixture, NULL, 3, 200, FRAMES(&in_copy, &in_main));
	SINK_CALL(fixture->sink, lost, &(struct lost_event){.count = 2, .kind = LOST_SAMPLES});
	assert_string_equal(end(fixture),
			    "3 samples, 1.00us of CPU time\n\n"
			    "  own   total  own time  total time  object    function\n"
			    "80.0%   80.0%     800ns       800ns  app       walk, most at a.h:3\n"
			    "20.0%   20.0%     200ns       200ns  [kernel]  copy\n"
			    " 0.0%  100.0%         -      1.00us  app       main\n"
			    " 0.0%   50.0%         -       500ns  app       min (inlined)\n\n"
			    " 80.0%  walk\n"
			    " 50.0%  |- walk\n"
			    " 50.0%  |  main\n"
			    " 30.0%  `- main\n\n"
			    " 20.0%  copy\n"
			    " 20.0%  main\n"
			    "+++ lost 2 samples: these figures are incomplete +++\n");
}

static void top_does_not_depend_on_idle_ticks(void **state)
{
	struct fixture *fixture = *state;
	char *printed[2];

	for (int skip = 0; skip < 2; skip++) {
		begin(fixture, "top");
		leave(fixture, "read", 1000, 0);
		for (uint64_t tick = skip ? 450 : 1; tick <= 450; tick++)
			SINK_CALL(fixture->sink, tick, tick * SINK_TICK_NS);
		leave(fixture, "close", 1000, EBADF);
		printed[skip] = xstrdup(end(fixture));
	}
	assert_string_equal(printed[0], printed[1]);
	assert_holds(printed[0], "second 1: 1 calls, 0 errors");
	assert_holds(printed[0], "second 5: 1 calls, 1 errors");
	free(printed[0]);
	free(printed[1]);
}

static void the_prompt_sees_running_totals(void **state)
{
	struct fixture *fixture = *state;
	char same_name[] = "read";
	struct error error;

	fixture->sink = statistics_create(&fixture->config);
	leave(fixture, "read", 1500, 0);
	leave(fixture, same_name, 1600, 0);
	leave(fixture, "read", 5000, 0);
	assert_false(statistics_histogram(fixture->sink, "raed", &fixture->printed, &error));
	assert_holds(error.text, "did you mean read?");
	assert_true(statistics_histogram(fixture->sink, "re*", &fixture->printed, &error));
	assert_holds(end(fixture),
		     "  1.02us    2.05us          2  ########################################\n"
		     "  2.05us    4.10us          0\n"
		     "  4.10us    8.19us          1  ####################\n");
}

static void counters_that_took_turns_are_scaled(void **state)
{
	struct fixture *fixture = *state;
	const struct note_counter readings[] = {
		{COUNTER_CYCLES, 0, 1000, 100, 50},
		{COUNTER_INSTRUCTIONS, 0, 3000, 100, 100},
		{COUNTER_BRANCHES, 0, 0, 100, 0},
		{999, 0, 1, 1, 1},
	};

	fixture->config.counters = true;
	begin(fixture, NULL);
	SINK_CALL(fixture->sink, note, NOTE_COUNTERS, (const uint8_t *)readings, sizeof(readings));
	const char *text = end(fixture);

	assert_holds(text, "2000  cycles            estimated from 50% of the time\n");
	assert_holds(text, "3000  instructions      1.50 per cycle\n");
	assert_holds(text, "not available  branches\n");
}

static const char *named_totals(struct fixture *fixture)
{
	const struct note_named_counter readings[] = {
		{"cpu-cycles:u", .value = 1000, .enabled_ns = 100, .running_ns = 25},
		{"instructions:u", .value = 2000, .enabled_ns = 100, .running_ns = 100},
		{"r1a8", .enabled_ns = 100},
		{"LLC-loads", .lacking = true},
		{"\033\"", .value = 1},
	};

	fixture->config.counters = true;
	begin(fixture, NULL);
	SINK_CALL(fixture->sink, note, NOTE_NAMED_COUNTERS, (const uint8_t *)readings,
		  sizeof(readings));
	return end(fixture);
}

static void named_counters_are_scaled_or_say_why_they_have_no_figure(void **state)
{
	struct fixture *fixture = *state;

	assert_string_equal(named_totals(fixture),
			    "\n        total  counter\n"
			    "         4000  cpu-cycles:u    estimated from 25% of the time\n"
			    "         2000  instructions:u  0.50 per cycle\n"
			    "  not counted  r1a8\n"
			    "not available  LLC-loads\n"
			    "          0ns  elapsed\n");
	fixture->config.counter_names = (struct words){(char *[]){"cycles", "cycles:u"}, 2};
	assert_holds(named_totals(fixture), "not recorded  cycles\n        4000  cycles:u ");
}

static int ascending(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void percentiles_are_within_one_percent(void **state)
{
	uint64_t values[1000];

	(void)state;
	for (unsigned round = 0, seed = 1; round < 50; round++) {
		struct histogram histogram = {0};

		for (size_t i = 0; i < COUNT_OF(values); i++) {
			values[i] = (uint64_t)rand_r(&seed) << 32 >> (rand_r(&seed) % 64);
			histogram_add(&histogram, values[i]);
		}
		qsort(values, COUNT_OF(values), sizeof(values[0]), ascending);
		for (unsigned percent = 1; percent <= 100; percent++) {
			uint64_t exact = values[percent * 10 - 1];

			assert_in_range(histogram_percentile(&histogram, percent),
					exact - exact / 100, exact + exact / 100);
		}
		histogram_free(&histogram);
	}
}

static void durations_have_three_figures(void **state)
{
	static const uint64_t times[] = {0,	 999,	    1000,	 12345,		999499,
					 999500, 250000000, 31000000000, 86400000000000};
	struct text text = {0};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(times); i++) {
		text_duration(&text, times[i]);
		text_char(&text, ' ');
	}
	wait_text(&text,
		  &(struct wait_split){true, 10, 5000, 20, 0, 3000, "pipe_read", 9, "s\033h"});
	assert_string_equal(text_string(&text),
			    "0ns 999ns 1.00us 12.3us 999us 1.00ms 250ms 31.0s 86400s  "
			    "[running 10ns; blocked 5.00us, longest 3.00us in pipe_read, "
			    "woken by s\\33h tid 9; waiting for a CPU 20ns]");
	text_free(&text);
}

static void json_strings_are_utf8_without_controls(void **state)
{
	static const struct {
		const char *bytes;
		const char *json;
	} cases[] = {
		{"a\"\\\n\033\177", "\"a\\\"\\\\\\n\\u001b\\u007f\""},
		{"\xc3\xa9\xf0\x9f\x98\x80", "\"\xc3\xa9\xf0\x9f\x98\x80\""},
		{"\xc2\x9b\xe2\x80\xa8", "\"\\u009b\\u2028\""},
		{"\xc0\xaf", "\"\\ufffd\\ufffd\""},
		{"\xe0\x80\xaf", "\"\\ufffd\\ufffd\\ufffd\""},
		{"\xed\xa0\x80", "\"\\ufffd\\ufffd\\ufffd\""},
		{"\xf4\x90\x80\x80", "\"\\ufffd\\ufffd\\ufffd\\ufffd\""},
		{"\xe2\x82", "\"\\ufffd\\ufffd\""},
	};
	struct text text = {0};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++, text.len = 0) {
		assert_int_equal(json_string(&text, cases[i].bytes, strlen(cases[i].bytes)),
				 !strstr(cases[i].json, "fffd"));
		assert_string_equal(text_string(&text), cases[i].json);
	}
	text_free(&text);
}

static void json_keeps_bytes_that_are_not_utf8_in_hex(void **state)
{
	struct fixture *fixture = *state;
	struct call call = make_call(fixture, "write", 250);

	call.args[0] = 1;
	call.args[1] = 0x1000;
	call.args[2] = call.ret = 9;
	memory_add(&call.memory, 0x1000, "a\xff", 2, 0);
	fixture->config.json = true;
	begin(fixture, NULL);
	SINK_CALL(fixture->sink, leave, &call);
	assert_string_equal(
		end(fixture),
		"{\"type\":\"syscall\",\"name\":\"write\",\"pid\":7,\"tid\":7,\"comm\":\"app\","
		"\"cpu\":0,\"time_ns\":1000,\"duration_ns\":250,\"depth\":0,\"args\":{\"fd\":1,"
		"\"buf\":\"a\\ufffd\",\"count\":9},\"ret\":9,\"errno\":null,\"cut\":[\"buf\"],"
		"\"hex\":{\"buf\":\"61ff\"}}\n");
	memory_free(&call.memory);
}

#define WITH_SINK(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_SINK(the_summary_has_the_layout_of_strace),
		WITH_SINK(each_report_tells_of_losses_and_keeps_names_as_text),
		WITH_SINK(folded_stacks_hold_own_time_under_frames_and_outer_calls),
		WITH_SINK(samples_divide_measured_time_and_add_none),
		WITH_SINK(a_life_counts_once_with_calls_that_nest_hang_or_are_filtered_out),
		WITH_SINK(a_profile_counts_recursion_once_and_inlined_code_as_its_hosts),
		WITH_SINK(top_does_not_depend_on_idle_ticks),
		WITH_SINK(the_prompt_sees_running_totals),
		WITH_SINK(counters_that_took_turns_are_scaled),
		WITH_SINK(named_counters_are_scaled_or_say_why_they_have_no_figure),
		WITH_SINK(json_keeps_bytes_that_are_not_utf8_in_hex),
		cmocka_unit_test(bad_choices_name_the_good_ones),
		cmocka_unit_test(percentiles_are_within_one_percent),
		cmocka_unit_test(durations_have_three_figures),
		cmocka_unit_test(json_strings_are_utf8_without_controls),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

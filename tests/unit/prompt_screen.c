/* The parts of the prompt's screen that need no terminal: queues, escapes, pacing and choices. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"
#include "prompt/choices.h"
#include "prompt/escape_filter.h"
#include "prompt/pace.h"

#include <cmocka.h>

static void add(struct line_queue *queue, const char *string)
{
	line_queue_add(queue, string, strlen(string));
}

static void assert_takes(struct line_queue *queue, size_t budget, const char *expected)
{
	struct text out = {0};

	line_queue_take(queue, budget, &out);
	assert_string_equal(text_string(&out), expected);
	text_free(&out);
}

static void a_queue_gives_only_whole_lines_and_at_least_one(void **state)
{
	struct line_queue queue = {0};

	(void)state;
	add(&queue, "one\ntwo\nthree\nread(0, ");
	assert_takes(&queue, 1, "one\n");
	assert_takes(&queue, 10, "two\nthree\n");
	assert_takes(&queue, 100, "");
	add(&queue, "\"\", 1) = 0\n");
	assert_takes(&queue, 100, "read(0, \"\", 1) = 0\n");
	text_free(&queue.bytes);
}

static void skipped_lines_are_announced_once(void **state)
{
	struct line_queue queue = {0};

	(void)state;
	add(&queue, "a\n\nc\nd\ne");
	line_queue_keep_newest(&queue, 100, 2);
	assert_takes(&queue, 2, "+++ skipped 2 lines on screen +++\nc\n");
	line_queue_keep_newest(&queue, 1, 100);
	assert_takes(&queue, 2, "+++ skipped 1 line on screen +++\n");
	line_queue_end_line(&queue);
	assert_takes(&queue, 2, "e\n");
	text_free(&queue.bytes);
}

/* Each line holds its number, so the counts of skipped lines must bridge every gap exactly. */
static void check_numbers(char *lines, unsigned long *next)
{
	for (char *line; (line = strsep(&lines, "\n")) && *line;) {
		if (*line == '+')
			*next += strtoul(line + strlen("+++ skipped "), NULL, 10);
		else
			assert_int_equal(strtoul(line, NULL, 10), (*next)++);
	}
}

static void shown_and_skipped_lines_add_up(void **state)
{
	unsigned seed = 7;
	unsigned long made = 0, next = 0;
	struct line_queue queue = {0};
	struct text text = {0};

	(void)state;
	for (int round = 2000; round >= 0; round--) {
		text.len = 0;
		for (int count = rand_r(&seed) % 20; count; count--)
			text_printf(&text, "%lu\n", made++);
		line_queue_add(&queue, text.data, text.len);
		if (rand_r(&seed) % 4 == 0)
			line_queue_keep_newest(&queue, rand_r(&seed) % 80, rand_r(&seed) % 12);
		text.len = 0;
		line_queue_take(&queue, round ? (size_t)(rand_r(&seed) % 60) : SIZE_MAX, &text);
		check_numbers(text_string(&text), &next);
	}
	assert_int_equal(next, made);
	text_free(&text);
	text_free(&queue.bytes);
}

static void a_command_keeps_its_text_and_colour_only(void **state)
{
	static const char *const cases[][2] = {
		{"plain\ttext \xc3\xa9\r\n", "plain\ttext \xc3\xa9\n"},
		{"\33[1;31mred\33[m\n", "\33[1;31mred\33[m\n"},
		{"\33[2J\33[H\33[?1049h\33[>4;2m\33[6n\33ca\n", "a\n"},
		{"\33]0;title\ab\33]8;;link\33\\c\33(0d\n", "bcd\n"},
		{"10%\r50%\r100%\n", "100%\n"},
		{"a\a\b\16\177b\n", "ab\n"},
		{"\33]never ended\nnext\n", "\nnext\n"},
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct escape_filter filter = {0};
		struct line_queue queue = {0};

		for (const char *c = cases[i][0]; *c; c++)
			escape_filter_add(&filter, &queue, c, 1);
		assert_takes(&queue, SIZE_MAX, cases[i][1]);
		text_free(&queue.bytes);
	}
}

static void an_answer_split_between_reads_is_not_typed(void **state)
{
	struct pace pace;
	struct text input = {0};

	(void)state;
	pace_init(&pace, 1);
	text_put(&input, "ab\33[0");
	assert_int_equal(pace_take_answers(&pace, &input, 2), 2);
	text_put(&input, "n\33[A\33");
	assert_int_equal(pace_take_answers(&pace, &input, 3), 6);
	assert_string_equal(text_string(&input), "ab\33[A\33");
	text_free(&input);
}

struct link_result {
	uint64_t bytes;
	uint64_t worst_queue_ms; /* once the window has settled */
};

/* Floods a simulated line for 20 s, in steps of 1 ms. */
static struct link_result flood(uint64_t bytes_per_second, uint64_t round_trip_ms, bool answers)
{
	struct link_result result = {0};
	uint64_t free_at = 0, answer_at = NS_PER_SEC + round_trip_ms * NS_PER_MS;
	struct text input = {0};
	struct pace pace;

	pace_init(&pace, NS_PER_SEC);
	for (uint64_t now = NS_PER_SEC; now < 21 * NS_PER_SEC; now += NS_PER_MS) {
		if (answers && answer_at && now >= answer_at) {
			text_put(&input, PACE_ANSWER);
			pace_take_answers(&pace, &input, now);
			answer_at = 0;
		}

		size_t budget = pace_budget(&pace, now);

		if (!budget)
			continue;
		result.bytes += budget;
		free_at = (free_at > now ? free_at : now) + budget * NS_PER_SEC / bytes_per_second;
		if (now > 5 * NS_PER_SEC && (free_at - now) / NS_PER_MS > result.worst_queue_ms)
			result.worst_queue_ms = (free_at - now) / NS_PER_MS;
		if (pace_count(&pace, budget, now))
			answer_at = free_at + round_trip_ms * NS_PER_MS;
	}
	text_free(&input);
	return result;
}

static void little_queues_ahead_of_an_echo_on_any_line(void **state)
{
	(void)state;
	for (uint64_t speed = 5000; speed < 100000000; speed *= 3) {
		assert_in_range(flood(speed, 1, true).worst_queue_ms, 0, 150);
		assert_in_range(flood(speed, 200, true).worst_queue_ms, 0, 150);
	}
}

static void fast_far_and_mute_terminals_are_not_starved(void **state)
{
	(void)state;
	assert_true(flood(50000000, 1, true).bytes / 20 > 2000000);
	assert_true(flood(5000000, 200, true).bytes / 20 > 100000);
	assert_true(flood(50000000, 1, false).bytes / 20 > 100000);
}

static void choices_are_whole_words_listed_without_their_stem(void **state)
{
	char *items[] = {"readv", "read", "readv", "re\33[2J"};
	const struct completions completions = {.start = 11, .items = items, .count = 4};
	struct choices choices = choices_from(&completions, "trace open,re", 6);
	struct text out = {0};

	(void)state;
	assert_int_equal(choices.count, 2);
	assert_string_equal(choices.items[0], "open,read");
	assert_int_equal(choices_common_length(&choices), strlen("open,read"));
	choices_format(&choices, 80, &out);
	choices_format(&choices, 3, &out);
	assert_string_equal(text_string(&out), "read   readv\nread\nreadv\n");
	text_free(&out);
	choices_free(&choices);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_queue_gives_only_whole_lines_and_at_least_one),
		cmocka_unit_test(skipped_lines_are_announced_once),
		cmocka_unit_test(shown_and_skipped_lines_add_up),
		cmocka_unit_test(a_command_keeps_its_text_and_colour_only),
		cmocka_unit_test(an_answer_split_between_reads_is_not_typed),
		cmocka_unit_test(little_queues_ahead_of_an_echo_on_any_line),
		cmocka_unit_test(fast_far_and_mute_terminals_are_not_starved),
		cmocka_unit_test(choices_are_whole_words_listed_without_their_stem),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

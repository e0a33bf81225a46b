/* The text that goes to the kernel and comes from it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "source/tracefs/call_event.h"
#include "source/tracefs/error_log.h"
#include "source/tracefs/rings.h"
#include "tracker/tracefs_capture/kernel_copies.h"

#include <cmocka.h>

static void the_error_log_entry_about_our_command_is_found(void **state)
{
	static const char log[] = "[ 1.0] trace_kprobe: error: Invalid type\n"
				  "  Command: p:ours/a f x=%di:q9\n"
				  "                            ^\n"
				  "[ 2.0] trace_kprobe: error: Somebody else's\n"
				  "  Command: p:theirs/b g\n"
				  "           ^\n";
	struct text reason = {0};

	(void)state;
	assert_false(error_log_explain(&reason, log, "p:ours/c h"));
	assert_true(error_log_explain(&reason, log, "p:ours/a f x=%di:q9"));
	assert_string_equal(text_string(&reason), "Invalid type (at 'q9')");
	text_free(&reason);
	assert_false(error_log_is_only_about(log, "p:ours/a f x=%di:q9"));
	assert_false(error_log_is_only_about("", "p:theirs/b g"));
	assert_true(error_log_is_only_about(strstr(log, "[ 2.0]"), "p:theirs/b g"));
}

static void runs_of_numbers_become_ranges(void **state)
{
	struct number_set set = {
		.has = {[0] = true, [2] = true, [3] = true, [4] = true, [1023] = true}};
	struct text filter = {0};

	(void)state;
	number_set_filter(&filter, &set, "id");
	assert_string_equal(text_string(&filter), "(id==0||id>=2&&id<=4||id==1023)");
	text_free(&filter);
}

static void assert_exact(const char *copy, size_t length, bool cut)
{
	bool was_cut;

	assert_int_equal(
		kernel_string_exact_length((const uint8_t *)copy, strlen(copy) + 1, &was_cut),
		length);
	assert_int_equal(was_cut, cut);
}

static void a_copied_string_is_exact_only_up_to_its_damage(void **state)
{
	char cut[169] = {[165] = '.', '.', '.'};

	(void)state;
	memset(cut, 'a', 165);
	assert_exact(cut, 165, true);
	assert_exact("\xb0.z", 1, true);
	assert_exact("wait...", 7, false);
	assert_exact("caf\xc3\xa9.txt", 9, false);
	assert_exact("ab\xe2.\xac", 2, true);
	assert_exact("ab\xf0\xa0\xa0.", 2, true);
}

static void the_rings_of_a_large_machine_are_capped(void **state)
{
	(void)state;
	assert_int_equal(rings_default_size(2), 16 << 20);
	assert_int_equal(rings_default_size(256) * 256, 256 << 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_error_log_entry_about_our_command_is_found),
		cmocka_unit_test(runs_of_numbers_become_ranges),
		cmocka_unit_test(a_copied_string_is_exact_only_up_to_its_damage),
		cmocka_unit_test(the_rings_of_a_large_machine_are_capped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

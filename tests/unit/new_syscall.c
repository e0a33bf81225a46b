/* A syscall that is newer than the table, which the kernels under test never have. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "cli/options.h"
#include "output/text.h"
#include "support/feed.h"

#undef fail
#include <cmocka.h>

#define TARGET 7
#define NUMBER 999

enum {
	OWN_ENTRY = 1,
	RAW_ENTRY,
	RAW_EXIT
};

static void is_named_by_the_event_that_the_kernel_has_for_it(void **state)
{
	char *argv[] = {"systrail", "-a0", "-p1", NULL};
	struct output output = {0};
	struct config config;
	struct error error;

	(void)state;
	assert_true(options_parse(&config, 3, argv, &error));
	struct sink *sink = text_sink_create(&config, &output, NULL);
	struct fed_tracker fed = feed_open(sink);
	struct record_sink to = fed.to;

	feed_start(to, 0, TARGET);
	feed_format(to, "syscalls", "sys_enter_newcomer", OWN_ENTRY,
		    (const char *[]){"__syscall_nr", "fd", "flags"});
	feed_format(to, "raw_syscalls", "sys_enter", RAW_ENTRY,
		    (const char *[]){"id", "args[2]", NULL});
	feed_format(to, "raw_syscalls", "sys_exit", RAW_EXIT, (const char *[]){"id", "ret", "c"});
	feed_event(to, 900, (struct feed_event){OWN_ENTRY, 0, TARGET, {NUMBER, 3, 16}});
	feed_event(to, 1000, (struct feed_event){RAW_ENTRY, 0, TARGET, {NUMBER, 3, 16}});
	feed_event(to, 5000, (struct feed_event){RAW_EXIT, 0, TARGET, {NUMBER, -22}});
	feed_close(fed);
	SINK_CALL(sink, destroy);
	assert_string_equal(text_string(&output.text),
			    "newcomer(0x3, 0x10) = -1 EINVAL (Invalid argument) <0.000004>\n");
	text_free(&output.text);
	options_free(&config);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(is_named_by_the_event_that_the_kernel_has_for_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

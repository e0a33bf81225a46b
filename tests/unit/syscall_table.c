/* The syscall table, the sets of -e, and the fetches that rows ask for. */
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#include "syscalls/fixed_fetch.h"
#include "syscalls/print.h"
#include "syscalls/view.h"

#include <cmocka.h>

static void every_number_with_a_name_has_a_row(void **state)
{
	(void)state;
	for (enum abi abi = 0; abi < ABI_COUNT; abi++) {
		for (int nr = 0; nr < SYSCALL_NUMBERS_MAX; nr++) {
			const char *name = abi_syscall_name(abi, nr);
			const struct syscall *syscall = syscall_by_number(abi, nr);

			if (name && !syscall)
				fail_msg("%s has no row for %d, %s", abi_name(abi), nr, name);
			if (syscall)
				assert_int_equal(syscall_number(syscall, abi), nr);
		}
	}
	assert_null(syscall_by_number(ABI_X86_64, -1));
	assert_null(syscall_by_number(ABI_X86_64, INT64_C(1) << 32));
}

static void every_row_is_unique_and_belongs_to_an_abi(void **state)
{
	(void)state;
	assert_true(syscall_count() < SYSCALL_ROWS_MAX);
	for (size_t i = 0; i < syscall_count(); i++) {
		const struct syscall *syscall = syscall_at(i);
		bool numbered = syscall_classes(syscall) == URING;

		assert_true(!i ||
			    strcmp(syscall_name(syscall_at(i - 1)), syscall_name(syscall)) < 0);
		assert_true(syscall_arg_count(syscall) <= 6);
		for (enum abi abi = 0; abi < ABI_COUNT; abi++)
			numbered = numbered || syscall_number(syscall, abi) >= 0;
		if (!numbered)
			fail_msg("no ABI has %s", syscall_name(syscall));
	}
}

static void names_are_the_kernels_own_on_each_abi(void **state)
{
	(void)state;
	assert_string_equal(syscall_name(syscall_by_number(host_arch.native, SYS_pread64)),
			    "pread64");
	assert_string_equal(syscall_name(syscall_by_number(ABI_I386, 11)), "execve");
	assert_string_equal(syscall_name(syscall_by_number(ABI_I386, 192)), "mmap2");
	assert_string_equal(syscall_name(syscall_by_number(ABI_AARCH64, 61)), "getdents64");
	assert_string_equal(syscall_name(syscall_by_number(ABI_ARM, 452)), "fchmodat2");
	assert_string_equal(syscall_name(syscall_by_event("newfstat")), "fstat");
	assert_string_equal(syscall_event_name(syscall_by_name("umount2")), "umount");
}

static void errors_and_signals_have_straces_names(void **state)
{
	(void)state;
	for (int error = 1; error <= EHWPOISON; error++)
		if (strerrorname_np(error))
			assert_string_equal(errno_name(error), strerrorname_np(error));
	assert_string_equal(errno_name(516), "ERESTART_RESTARTBLOCK");
	assert_null(errno_name(4000));
	assert_string_equal(signal_name(32), "SIGRTMIN");
	assert_string_equal(signal_name(44), "SIGRT_12");
	assert_string_equal(signal_name(64), "SIGRT_32");
	assert_null(signal_name(65));
	assert_string_equal(signal_code_name(SIGCHLD, CLD_KILLED), "CLD_KILLED");
	assert_string_equal(signal_code_name(SIGSEGV, SI_KERNEL), "SI_KERNEL");
	assert_null(signal_code_name(SIGTERM, CLD_KILLED));
}

static bool selects(const char *list, const char *name)
{
	struct syscall_set set;
	struct error error;

	assert_true(syscall_set_parse(&set, list, &error));
	return syscall_set_has(&set, name ? syscall_by_name(name) : NULL);
}

static void sets_take_names_classes_and_patterns(void **state)
{
	(void)state;
	assert_true(selects(" read , write,", "write"));
	assert_false(selects("read,write", "readv"));
	assert_false(selects("!read", "read"));
	assert_true(selects("!read", NULL));
	assert_true(selects("all", NULL));
	assert_false(selects("%file", NULL));
	assert_false(selects("none", "read"));
	assert_true(selects("file", "stat64"));
	assert_true(selects("signal", "kill"));
	assert_false(selects("stat", "stat64"));
	assert_true(selects("%%stat", "statx"));
	assert_true(selects("/^p?read", "preadv2"));
	assert_true(selects("?nothing,?/^zz,close", "close"));
}

static void a_bad_set_is_refused_with_a_hint(void **state)
{
	static const char *const cases[][2] = {
		{"opnat", "did you mean openat?"},
		{"%flie", "did you mean %file?"},
		{"/(", "bad regular expression"},
		{"/^zz", "no system call matches"},
		{",", "is empty"},
	};
	struct syscall_set set;
	struct error error;
	uint64_t signals;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_false(syscall_set_parse(&set, cases[i][0], &error));
		assert_non_null(strstr(error.text, cases[i][1]));
	}
	assert_false(signal_set_parse(&signals, "SIGTREM", &error));
	assert_non_null(strstr(error.text, "SIGTERM"));
	assert_true(signal_set_parse(&signals, "65,255", &error));
	assert_int_equal(signals, 0);
	assert_false(signal_set_parse(&signals, "256", &error));
	assert_true(signal_set_parse(&signals, "!hup,SIGINT,64", &error));
	assert_int_equal(signals, ~(UINT64_C(3) | UINT64_C(1) << 63));
}

static void fetches_follow_the_types_and_the_style(void **state)
{
	struct fixed_fetch fetches[FIXED_FETCHES_MAX];
	struct style style;
	struct error error;

	(void)state;
	style_init(&style);
	style.string_limit = 512;
	assert_int_equal(syscall_fixed_fetches(syscall_by_name("close"), &style, fetches), 0);
	assert_int_equal(syscall_fixed_fetches(syscall_by_name("read"), &style, fetches), 1);
	assert_int_equal(fetches[0].when, FETCH_OUT);
	assert_int_equal(fetches[0].arg, 1);
	assert_int_equal(fetches[0].size, 512);
	assert_int_equal(syscall_fixed_fetches(syscall_by_name("newfstatat"), &style, fetches), 2);
	assert_true(syscall_set_parse(&style.verbose, "none", &error));
	assert_int_equal(syscall_fixed_fetches(syscall_by_name("newfstatat"), &style, fetches), 1);
	assert_int_equal(fetches[0].size, 0);
	assert_true(syscall_set_parse(&style.raw, "all", &error));
	for (size_t i = 0; i < syscall_count(); i++)
		assert_int_equal(syscall_fixed_fetches(syscall_at(i), &style, fetches), 0);
}

static void no_row_asks_for_more_than_the_engine_takes(void **state)
{
	struct fixed_fetch fetches[FIXED_FETCHES_MAX];
	struct style style;

	(void)state;
	style_init(&style);
	style.string_limit = UINT32_MAX;
	style.abbreviated = (struct syscall_set){0};
	for (size_t i = 0; i < syscall_count(); i++) {
		size_t count = syscall_fixed_fetches(syscall_at(i), &style, fetches);

		assert_true(count < FIXED_FETCHES_MAX);
		for (const struct fixed_fetch *fetch = fetches; fetch < fetches + count; fetch++) {
			assert_true(fetch->size <= FIXED_SIZE_MAX);
			assert_true(fetch->hops <= COUNT_OF(fetch->hop_offsets));
			assert_true(fetch->arg < 6 || fetch->when == FETCH_OUT);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_number_with_a_name_has_a_row),
		cmocka_unit_test(every_row_is_unique_and_belongs_to_an_abi),
		cmocka_unit_test(names_are_the_kernels_own_on_each_abi),
		cmocka_unit_test(errors_and_signals_have_straces_names),
		cmocka_unit_test(sets_take_names_classes_and_patterns),
		cmocka_unit_test(a_bad_set_is_refused_with_a_hint),
		cmocka_unit_test(fetches_follow_the_types_and_the_style),
		cmocka_unit_test(no_row_asks_for_more_than_the_engine_takes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Counters' names, and the events that they stand for, with a made-up folder of units. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "model/counter_names.h"
#include "source/perf/counter_events.h"

#undef fail
#include <cmocka.h>

static char units[] = "/tmp/systrail-units-XXXXXX";

static int make_units(void **state)
{
	static const char *const files[][2] = {
		{"cpu"},
		{"cpu/type", "4\n"},
		{"cpu/format"},
		{"cpu/format/event", "config:0-7,32-35\n"},
		{"cpu/format/umask", "config:8-15\n"},
		{"cpu/format/inv", "config:23\n"},
		{"cpu/format/ldlat", "config1:0-15\n"},
		{"cpu/events"},
		{"cpu/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3\n"},
		{"cpu/events/mem-loads.scale", "2\n"},
		{"power"},
		{"power/type", "9\n"},
		{"power/cpumask", "0\n"},
	};

	(void)state;
	assert_non_null(mkdtemp(units));
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		char *path = xasprintf("%s/%s", units, files[i][0]);
		FILE *file = files[i][1] ? fopen(path, "w") : NULL;

		assert_true(file ? fputs(files[i][1], file) >= 0 && !fclose(file)
				 : !mkdir(path, 0700));
		free(path);
	}
	return 0;
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status;
	(void)kind;
	(void)place;
	return remove(path);
}

static int remove_units(void **state)
{
	(void)state;
	return nftw(units, remove_file, 4, FTW_DEPTH | FTW_PHYS);
}

static struct counter_event find(const char *name)
{
	struct counter_event event;
	struct error error;

	assert_true(counter_event_find(&event, name, units, &error));
	return event;
}

/* The figures are those that perf stat -vv shows. */
static void names_have_the_codes_that_perf_gives_them(void **state)
{
	static const struct {
		const char *name;
		uint32_t type;
		uint64_t config;
	} cases[] = {
		{"cs", 1, 3},
		{"major-faults", 1, 6},
		{"ref-cycles", 0, 9},
		{"branch-misses", 0, 5},
		{"branch-load-misses", 3, 0x10005},
		{"L1-dcache-loads", 3, 0},
		{"LLC-store-misses", 3, 0x10102},
		{"dTLB-prefetches", 3, 0x203},
		{"r1a8", 4, 0x1a8},
		{"r0xFFFFFFFFFFFFFFFF", 4, UINT64_MAX},
		{"cpu/event=0x1c2,umask=3,inv/", 4, 0x1008003c2},
		{"cpu/config=7/u", 4, 7},
		{"cpu/mem-loads/", 4, 0x1cd},
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct counter_event event = find(cases[i].name);

		assert_false(event.lacking);
		assert_int_equal(event.attr.type, cases[i].type);
		assert_int_equal(event.attr.config, cases[i].config);
	}
	assert_int_equal(find("cpu/mem-loads,ldlat=16/").attr.config1, 16);
	assert_true(find("cpu/mem-loads/").scale == 2);
	assert_true(find("r1a8:u").attr.exclude_kernel && !find("r1a8:u").attr.exclude_user);
	assert_true(find("cycles:k").attr.exclude_user && !find("cycles:uk").attr.exclude_user);
	assert_true(find("gpu/busy/").lacking && find("cpu/mem-stores/").lacking);
	assert_int_equal(counter_name_length("cpu/a,b/u,cs"), 9);
}

static void wrong_names_are_refused_with_the_reason(void **state)
{
	static const char *const cases[][2] = {
		{"", "no counter ''"},
		{"LLC-load-miss", "did you mean LLC-load-misses?"},
		{"uops_issued.any", "a raw code"},
		{"r10000000000000000", "no counter"},
		{"{cycles", "no counter"},
		{"cycles:p", "only :u and :k"},
		{"sched:", "SYSTEM:TRACEPOINT"},
		{"sched:../x", "SYSTEM:TRACEPOINT"},
		{"cpu/event=1", "UNIT/EVENT/"},
		{"cpu/../../", "UNIT/EVENT/"},
		{"cpu/umask=256/", "does not fit in umask"},
		{"cpu/umask=-1/", "TERM=NUMBER"},
		{"cpu/inv,,/", "TERM=NUMBER"},
		{"power/energy-pkg/", "whole processors"},
	};
	struct counter_event event;
	struct error error;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_false(counter_event_find(&event, cases[i][0], units, &error));
		if (!strstr(error.text, cases[i][1]))
			assert_string_equal(error.text, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_have_the_codes_that_perf_gives_them),
		cmocka_unit_test(wrong_names_are_refused_with_the_reason),
	};

	return cmocka_run_group_tests(tests, make_units, remove_units);
}

/* The base helpers, against printf and against simple models. */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/escape.h"
#include "base/map.h"
#include "base/nearest.h"
#include "base/units.h"

#include <cmocka.h>

static void numbers_print_as_printf_prints_them(void **state)
{
	unsigned short seed[3] = {1, 2, 3};
	struct text ours = {0};
	char theirs[160];

	(void)state;
	for (int i = 0; i < 20000; i++) {
		uint64_t bits = (uint64_t)jrand48(seed) << 32 ^ (uint32_t)jrand48(seed);
		uint64_t value = i == 0 ? UINT64_C(1) << 63 : bits >> (i % 64);

		ours.len = 0;
		text_int(&ours, (int64_t)value);
		text_uint(&ours, value);
		text_hex(&ours, value);
		text_octal(&ours, value);
		text_padded(&ours, value, 7, ' ');
		text_seconds(&ours, value, 6);
		snprintf(theirs, sizeof(theirs),
			 "%" PRId64 "%" PRIu64 "%#" PRIx64 "%#03" PRIo64 "%7" PRIu64 "%" PRIu64
			 ".%06" PRIu64,
			 (int64_t)value, value, value, value, value, value / NS_PER_SEC,
			 value % NS_PER_SEC / NS_PER_US);
		assert_string_equal(text_string(&ours), theirs);
	}
	text_free(&ours);
}

static void assert_escapes(const char *bytes, size_t size, enum escape_mode mode,
			   const char *expected)
{
	struct text out = {0};

	escape_bytes(&out, bytes, size, mode);
	assert_string_equal(text_string(&out), expected);
	text_free(&out);
}

static void bytes_are_escaped_as_in_c(void **state)
{
	(void)state;
	assert_escapes("a\"\\\n\t\33[", 7, ESCAPE_OCTAL, "a\\\"\\\\\\n\\t\\33[");
	assert_escapes("\0"
		       "1\0"
		       "8\377",
		       5, ESCAPE_OCTAL, "\\0001\\08\\377");
	assert_escapes("a\n", 2, ESCAPE_HEX_MIXED, "a\\n");
	assert_escapes("a\1", 2, ESCAPE_HEX_MIXED, "\\x61\\x01");
	assert_escapes("a", 1, ESCAPE_HEX_ALL, "\\x61");
}

static void a_map_agrees_with_an_array(void **state)
{
	enum {
		KEYS = 300
	};
	unsigned short seed[3] = {4, 5, 6};
	void *model[KEYS] = {0};
	struct map map = {0};
	size_t count = 0;

	(void)state;
	for (int i = 0; i < 50000; i++) {
		size_t at = (size_t)nrand48(seed) % KEYS;
		uint64_t key = (uint64_t)at << 20;

		assert_ptr_equal(map_get(&map, key), model[at]);
		count -= !!model[at];
		if (nrand48(seed) % 2) {
			map_put(&map, key, model[at] = &model[i % KEYS]);
			count++;
		} else {
			assert_ptr_equal(map_remove(&map, key), model[at]);
			model[at] = NULL;
		}
		assert_int_equal(map.count, count);
	}
	map_free(&map, NULL);
}

static void durations_and_sizes_need_their_units(void **state)
{
	static const char *const bad[] = {"",	  "5",	    "ms",     "-1s",
					  "1e3s", "1.2.3s", "5 days", "99999999999s"};
	struct error error;
	uint64_t value;

	(void)state;
	assert_true(parse_duration("1.5ms", &value, &error));
	assert_int_equal(value, 1500000);
	assert_true(parse_duration("0", &value, &error));
	assert_int_equal(value, 0);
	assert_true(parse_size("8m", &value, &error));
	assert_int_equal(value, 8 << 20);
	for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++)
		assert_false(parse_duration(bad[i], &value, &error));
	assert_false(parse_number("-1", 0, UINT64_MAX, &value, &error));
}

static void the_nearest_name_is_a_slip_away(void **state)
{
	struct nearest nearest;

	(void)state;
	nearest_init(&nearest, "vfs_raed");
	nearest_offer(&nearest, "mmap");
	assert_string_equal(nearest_hint(&nearest), "");
	nearest_offer(&nearest, "vfs_readv");
	nearest_offer(&nearest, "vfs_read");
	assert_string_equal(nearest_hint(&nearest), "; did you mean vfs_read?");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_print_as_printf_prints_them),
		cmocka_unit_test(bytes_are_escaped_as_in_c),
		cmocka_unit_test(a_map_agrees_with_an_array),
		cmocka_unit_test(durations_and_sizes_need_their_units),
		cmocka_unit_test(the_nearest_name_is_a_slip_away),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

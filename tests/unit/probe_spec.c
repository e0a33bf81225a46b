/* The grammar of specs and filters, the matching of names, and completion. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "probes/complete.h"
#include "probes/spec.h"
#include "symbols/names.h"
#include "wire/probe_notes.h"

#include <cmocka.h>

static const char *or_none(const char *string)
{
	return string ? string : "-";
}

static void points_come_apart(void **state)
{
	static const struct {
		const char *text, *alias, *binary, *target;
		enum point_kind kind;
		enum spec_suffix suffix;
		uint64_t number;
	} cases[] = {
		{" vfs_read\t", "-", "-", "vfs_read", POINT_FUNCTION, SUFFIX_NONE, 0},
		{"d=xmit:17 a", "d", "-", "xmit", POINT_FUNCTION_LINE, SUFFIX_NONE, 17},
		{"libc:malloc%return", "-", "libc", "malloc", POINT_FUNCTION, SUFFIX_RETURN, 0},
		{"./a:B::f:3", "-", "./a", "B::f", POINT_FUNCTION_LINE, SUFFIX_NONE, 3},
		{"a:src/x.c:12", "-", "a", "src/x.c", POINT_FILE_LINE, SUFFIX_NONE, 12},
		{"f+0x10%entry", "-", "-", "f", POINT_OFFSET, SUFFIX_ENTRY, 16},
		{"libstdc++:f+010", "-", "libstdc++", "f", POINT_OFFSET, SUFFIX_NONE, 10},
		{"'a b:c':0x1F", "-", "a b:c", "0x1F", POINT_ADDRESS, SUFFIX_NONE, 31},
		{"a:B::operator+", "-", "a", "B::operator+", POINT_FUNCTION, SUFFIX_NONE, 0},
		{"a:operator%", "-", "a", "operator%", POINT_FUNCTION, SUFFIX_NONE, 0},
		{"a:operator< if x > 1", "-", "a", "operator<", POINT_FUNCTION, SUFFIX_NONE, 0},
		{"a:f(int, char *) x", "-", "a", "f(int, char *)", POINT_FUNCTION, SUFFIX_NONE, 0},
		{"a:<T as U>::f", "-", "a", "<T as U>::f", POINT_FUNCTION, SUFFIX_NONE, 0},
	};
	struct error error;
	struct spec spec;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_true(spec_parse(&spec, cases[i].text, &error));
		assert_string_equal(or_none(spec.alias), cases[i].alias);
		assert_string_equal(or_none(spec.binary), cases[i].binary);
		assert_string_equal(spec.target, cases[i].target);
		assert_int_equal(spec.kind, cases[i].kind);
		assert_int_equal(spec.suffix, cases[i].suffix);
		assert_int_equal(spec.number, cases[i].number);
		spec_free(&spec);
	}
}

static void a_mistake_has_a_caret_under_it(void **state)
{
	/* The mistake is after the backquote. */
	static const char *const cases[] = {
		"`",
		"a:`",
		"`:f",
		"f`%exit",
		"f+`x",
		"a:f:`x",
		"`f*:3",
		"`f:3%return",
		"`12",
		"f a:`",
		"f a=`",
		"f a=x `a=y",
		"f if`",
		"f if a `= 1",
		"f if a ==`",
		"f if (a>1`",
		"f if a>1 `b",
		"f if a==`\"x",
		"f if a ~ \"x\" &&`",
		"f if a>`99999999999999999999",
	};
	struct error error;
	struct spec spec;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		int at = (int)strcspn(cases[i], "`");
		char *text = xasprintf("%.*s%s", at, cases[i], cases[i] + at + 1);
		char *expected = xasprintf("\n  %s\n  %*s^", text, at, "");

		assert_false(spec_parse(&spec, text, &error));
		assert_string_equal(strchr(error.text, '\n'), expected);
		free(expected);
		free(text);
	}
}

static bool bit_is_set(void *context, size_t index)
{
	return *(unsigned *)context >> index & 1;
}

static void filters_follow_the_precedence_of_c(void **state)
{
	struct probe_filter filter;
	struct error error;
	size_t at;

	(void)state;
	assert_true(probe_filter_parse(&filter, "a>1||!(b->c&2||!!c~'x')&&!d!=-1||(e==0)", &at,
				       &error));
	assert_int_equal(filter.count, 5);
	assert_string_equal(filter.comparisons[1].subject, "b->c");
	assert_int_equal(filter.comparisons[3].number, -1);
	for (unsigned bits = 0; bits < 32; bits++)
		assert_int_equal(probe_filter_holds(&filter, bit_is_set, &bits),
				 (bits & 1) || (!((bits & 2) || (bits & 4)) && !(bits & 8)) ||
					 (bits & 16));
	probe_filter_free(&filter);
}

static void names_match_as_people_write_them(void **state)
{
	static const struct {
		const char *pattern, *symbol;
		bool matches;
	} cases[] = {
		{"read", "read", true},
		{"read", "readv", false},
		{"read", "read.isra.0", true},
		{"read", "read.part.0", false},
		{"re*", "read.cold", false},
		{"read.cold", "read.cold", true},
		{"*read", "__pfx_read", false},
		{"main.colder", "main.colder", true},
#ifdef HAVE_LIBIBERTY
		{"A::f", "_ZN1A1fEi", true},
		{"f", "_ZN1A1fEi", false},
		{"A::f(int)", "_ZNK1A1fEi", true},
		{"A::f(long)", "_ZN1A1fEi", false},
		{"A::A", "_ZN1AC2Ev", true},
		{"A::operator()", "_ZN1AclEv", true},
		{"big", "_Z3bigIiET_S0_", true},
		{"big<int>", "_Z3bigIiET_S0_", true},
		{"hid", "_ZN12_GLOBAL__N_13hidEv", true},
		{"name", "_Z4nameB5cxx11v", true},
		{"m::f", "_ZN1m1f17h0123456789abcdefE", true},
#endif
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct name_pattern pattern = name_pattern(cases[i].pattern);

		if (name_matches(&pattern, cases[i].symbol) != cases[i].matches)
			fail_msg("%s against %s", cases[i].pattern, cases[i].symbol);
	}
}

static void keep_note(void *context, enum note_type type, uint64_t time, const void *payload,
		      size_t size)
{
	(void)type, (void)time;
	text_add(context, payload, size);
}

static void a_site_survives_its_note_and_a_cut_one_is_refused(void **state)
{
	struct enumerator red = {"RED", UINT64_MAX};
	struct value_description value = {.name = "a\n",
					  .format = FORMAT_ENUM,
					  .size = 4,
					  .enumerators = &red,
					  .enumerator_count = 1};
	struct site_description site = {.id = 300, .name = "f", .values = &value, .value_count = 1};
	struct text note = {0};

	(void)state;
	site_description_post(&(struct notes){keep_note, &note}, &site);
	struct record record = {.data = (const uint8_t *)note.data};

	for (; record.size < note.len; record.size++)
		assert_false(site_description_read(&site, &record));
	assert_true(site_description_read(&site, &record));
	assert_int_equal(site.id, 300);
	assert_string_equal(site.values->name, "a\\n");
	assert_int_equal(site.values->enumerators->value, UINT64_MAX);
	site_description_free(&site);
	text_free(&note);
}

#ifdef HAVE_ELFUTILS
/* The program under test is this one. */
static void completion_finds_functions_variables_and_members(void **state)
{
	static const char *const cases[][2] = {
		{"/proc/self/ex", "/proc/self/exe:"},
		{"a=/proc/self/exe:spec_argument_sp", "a=/proc/self/exe:spec_argument_split"},
		{"/proc/self/exe:spec_free%r", "/proc/self/exe:spec_free%return"},
		{"/proc/self/exe:spec_free n=sp", "/proc/self/exe:spec_free n=spec"},
		{"/proc/self/exe:spec_free spec->ali", "/proc/self/exe:spec_free spec->alias"},
		{"/proc/self/exe:spec_free if (spec->filter.sh",
		 "/proc/self/exe:spec_free if (spec->filter.shape"},
		{"/proc/self/exe:spec_free spec->text:us",
		 "/proc/self/exe:spec_free spec->text:ustring"},
	};
	struct resolver *resolver = resolver_create();

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct completions found = {0};

		complete_spec(resolver, cases[i][0], &(struct probe_scope){0}, &found);
		assert_int_equal(found.count, 1);
		assert_string_equal(found.items[0], cases[i][1] + found.start);
		completions_free(&found);
	}
	resolver_destroy(resolver);
}
#endif

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(points_come_apart),
		cmocka_unit_test(a_mistake_has_a_caret_under_it),
		cmocka_unit_test(filters_follow_the_precedence_of_c),
		cmocka_unit_test(names_match_as_people_write_them),
		cmocka_unit_test(a_site_survives_its_note_and_a_cut_one_is_refused),
#ifdef HAVE_ELFUTILS
		cmocka_unit_test(completion_finds_functions_variables_and_members),
#endif
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

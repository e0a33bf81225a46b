#include "output/where.h"

#include <libaudit.h>
#include <stdlib.h>

#include "base/units.h"
#include "syscalls/print.h"
#include "syscalls/vocabulary.h"

#define ARGUMENT_PREFIX "args."
#define ERRNO_LAST 600

static const struct {
	const char *name;
	enum where_subject subject;
} common[] = {
	{"ret", WHERE_RET},   {"errno", WHERE_ERRNO}, {"duration", WHERE_DURATION},
	{"pid", WHERE_PID},   {"tid", WHERE_TID},     {"common_pid", WHERE_TID},
	{"CPU", WHERE_CPU},   {"comm", WHERE_COMM},   {"COMM", WHERE_COMM},
	{"call", WHERE_CALL}, {"file", WHERE_FILE},   {"peer", WHERE_PEER},
};

static bool read_errno(struct comparison *comparison, struct error *error)
{
	struct nearest nearest;
	int number = audit_name_to_errno(comparison->word);

	nearest_init(&nearest, comparison->word);
	for (int i = 1; number <= 0 && i < ERRNO_LAST; i++) {
		number = errno_name(i) && !strcmp(errno_name(i), comparison->word) ? i : 0;
		nearest_offer(&nearest, errno_name(i) ?: "");
	}
	comparison->number = (uint64_t)number;
	return number > 0 ||
	       fail(error, "no error is named '%s'%s", comparison->word, nearest_hint(&nearest));
}

/* Turns the word into a number where it stands for one, and checks that the two sides go together.
 */
static bool read_word(const struct where_test *test, struct error *error)
{
	struct comparison *comparison = test->comparison;
	bool is_string = test->subject >= WHERE_COMM;

	if (!comparison->quoted && !strcmp(comparison->word, "NULL")) {
		comparison->is_number = true;
	} else if (test->subject == WHERE_DURATION) {
		if (!parse_duration(comparison->word, &comparison->number, error))
			return false;
		comparison->is_number = true;
	} else if (test->subject == WHERE_ERRNO && !comparison->is_number &&
		   comparison->relation != COMPARE_GLOB) {
		if (!read_errno(comparison, error))
			return false;
		comparison->is_number = true;
	}
	if (test->subject == WHERE_ARGUMENT || test->subject == WHERE_RET)
		return comparison->is_number || comparison->relation <= COMPARE_UNEQUAL ||
		       comparison->relation >= COMPARE_BITS ||
		       fail(error, "only a number can be less or more than %s, and '%s' is none",
			    comparison->subject, comparison->word);
	char *valid = is_string ? comparison_for_string(comparison, "", error)
				: comparison_for_number(comparison, "", true, error);
	bool ok = valid;

	free(valid);
	return ok;
}

static void name_subject(struct where_test *test)
{
	const char *name = test->comparison->subject;

	test->subject = WHERE_ARGUMENT;
	for (size_t i = 0; i < COUNT_OF(common); i++)
		test->subject = strcmp(name, common[i].name) ? test->subject : common[i].subject;
	if (!strncmp(name, ARGUMENT_PREFIX, strlen(ARGUMENT_PREFIX)))
		name += strlen(ARGUMENT_PREFIX);
	const char *dot = strchr(name, '.');

	test->argument = dot ? xmemdup(name, (size_t)(dot - name)) : NULL;
	test->name = dot ? dot + 1 : name;
	nearest_init(&test->nearest, test->name);
}

static void find_negations(struct where *where)
{
	struct where_test *test = where->tests;
	uint64_t levels = 0; /* a bit for each open parenthesis, the innermost lowest */
	bool next = false;

	for (const char *step = where->parsed.shape; *step; step++) {
		bool negated = next != (levels & 1);

		if (*step == 'c')
			test++->negated = negated;
		levels = *step == '(' ? levels << 1 | negated : levels >> (*step == ')');
		next = *step == '!';
	}
}

struct where *where_create(const char *text, struct error *error)
{
	struct where *where = xcalloc(1, sizeof(*where));
	struct style *style = &where->scratch.named;
	size_t at;
	bool ok = probe_filter_parse(&where->parsed, text, &at, error) ||
		  (text[at] ? fail(error, "%s, at '%s'", error->text, text + at)
			    : fail(error, "%s, after '%s'", error->text, text));

	where->tests = xcalloc(where->parsed.count + 1, sizeof(*where->tests));
	for (size_t i = 0; ok && i < where->parsed.count; i++) {
		where->tests[i].comparison = &where->parsed.comparisons[i];
		name_subject(&where->tests[i]);
		ok = read_word(&where->tests[i], error);
	}
	if (!ok) {
		where_destroy(where);
		return NULL;
	}
	find_negations(where);
	style_init(style);
	style->string_limit = STRING_LIMIT_MAX;
	style->abbreviated = (struct syscall_set){0};
	where->scratch.raw = *style;
	where->scratch.raw.constants = CONSTANTS_RAW;
	return where;
}

void where_destroy(struct where *where)
{
	if (!where)
		return;
	for (size_t i = 0; i < where->parsed.count; i++)
		free(where->tests[i].argument);
	free(where->tests);
	probe_filter_free(&where->parsed);
	text_free(&where->scratch.value.text);
	text_free(&where->scratch.member);
	free(where);
}

/* What the selected syscalls have under one name. */
struct name_survey {
	const char *name;
	struct nearest *nearest;
	bool found;
	bool may_be_text;
	bool may_be_number;
};

static void survey_item(void *context, const struct item *item, bool member)
{
	struct name_survey *survey = context;

	(void)member;
	if (strcmp(item->name, survey->name) != 0) {
		if (!survey->found && survey->nearest)
			nearest_offer(survey->nearest, item->name);
		return;
	}
	survey->found = true;
	survey->may_be_text |= !item->type || item->type->plan || item->type == &as_chars;
	survey->may_be_number |= !item->type || !item->type->flat;
}

static struct name_survey survey_name(const char *name, const struct syscall_set *syscalls,
				      struct nearest *nearest)
{
	struct name_survey survey = {.name = name, .nearest = nearest};

	for (size_t i = 0; i < syscall_count(); i++)
		if (syscall_set_has(syscalls, syscall_at(i)))
			vocabulary_items(syscall_at(i), survey_item, &survey);
	return survey;
}

static bool check_name(struct where_test *test, const struct syscall_set *syscalls,
		       struct error *error)
{
	const char *names[] = {test->argument, test->name};

	for (size_t i = !test->argument; i < COUNT_OF(names); i++) {
		struct nearest nearest;

		nearest_init(&nearest, names[i]);
		nearest_offer(&nearest, test->nearest.best);
		for (size_t j = 0; j < COUNT_OF(common); j++)
			nearest_offer(&nearest, common[j].name);
		if (!survey_name(names[i], syscalls, &nearest).found)
			return fail(error, "none of the selected calls has '%s'%s", names[i],
				    *nearest.best ? nearest_hint(&nearest)
						  : "; -N shows the names of arguments");
	}
	return true;
}

static void offer_constant(void *nearest, const char *name)
{
	nearest_offer(nearest, name);
}

static bool check_word(const struct where_test *test, struct name_survey survey,
		       struct error *error)
{
	const struct comparison *comparison = test->comparison;
	const char *word = comparison->word;
	bool is_capitals = !word[strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
	struct nearest nearest;

	if (!survey.may_be_number && comparison->relation > COMPARE_UNEQUAL &&
	    comparison->relation != COMPARE_GLOB)
		return fail(error, "%s is a string: compare it with ==, != or ~",
			    comparison->subject);
	if (comparison->is_number || comparison->quoted || comparison->relation == COMPARE_GLOB ||
	    !survey.may_be_number || (survey.may_be_text && !is_capitals))
		return true;
	nearest_init(&nearest, word);
	vocabulary_constants(offer_constant, &nearest);
	return !strcmp(nearest.best, word) ||
	       fail(error, "no constant is named '%s'%s", word,
		    *nearest.best ? nearest_hint(&nearest) : "; put a string in quotes");
}

bool where_check(const char *text, const struct syscall_set *syscalls, bool has_probes,
		 struct error *error)
{
	struct where *where = where_create(text, error);
	bool ok = where;

	for (size_t i = 0; ok && i < where->parsed.count; i++) {
		struct where_test *test = &where->tests[i];

		if (test->subject != WHERE_ARGUMENT)
			continue;
		struct name_survey survey = survey_name(test->name, syscalls, NULL);

		ok = (has_probes || check_name(test, syscalls, error)) &&
		     (!survey.found || check_word(test, survey, error));
	}
	where_destroy(where);
	return ok;
}

bool where_was_met(struct where *where, const struct syscall_set *syscalls, struct error *error)
{
	for (size_t i = 0; where && i < where->parsed.count; i++)
		if (where->tests[i].subject == WHERE_ARGUMENT && !where->tests[i].met &&
		    !check_name(&where->tests[i], syscalls, error))
			return false;
	return true;
}

bool where_needs_descriptors(const char *text)
{
	struct where *where = text ? where_create(text, &(struct error){0}) : NULL;
	bool needs = false;

	for (size_t i = 0; where && i < where->parsed.count; i++)
		needs |= where->tests[i].subject == WHERE_FILE ||
			 where->tests[i].subject == WHERE_PEER;
	where_destroy(where);
	return needs;
}

struct question {
	struct where *where;
	const struct call *call;
};

static bool ask(void *context, size_t index)
{
	const struct question *question = context;
	struct where_test *test = &question->where->tests[index];
	enum where_answer answer =
		where_test_answer(test, question->call, &question->where->scratch);

	return where_test_counts(test, answer);
}

bool where_holds(struct where *where, const struct call *call)
{
	return !where || probe_filter_holds(&where->parsed, ask, &(struct question){where, call});
}

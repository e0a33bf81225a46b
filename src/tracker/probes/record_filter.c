#include "tracker/probes/record_filter.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"

struct filter_subject {
	struct field field;
	bool is_text;
	bool is_copy;
	struct shown_value value; /* has a description if it is a site's */
};

struct candidate {
	const struct record_filter *filter;
	const struct thread *thread;
	const struct record *record;
	unsigned guesses; /* a bit for each comparison that cannot be decided */
	unsigned doubts;
};

static bool guess(struct candidate *candidate)
{
	unsigned doubt = candidate->doubts++;

	return candidate->guesses >> MIN(doubt, 7U) & 1;
}

static bool test_copy(struct candidate *candidate, const struct comparison *comparison,
		      const struct shown_value *copy)
{
	char string[4096] = "";
	bool cut = false;
	struct span bytes = probe_values_copy(copy, candidate->record, &cut);
	size_t len = MIN(bytes.size, sizeof(string) - 1);

	if (!bytes.data)
		return false;
	memcpy(string, bytes.data, len);
	/* A NUL in a buffer is no end, and is in no word. */
	for (char *nul = string; (nul = memchr(nul, 0, len - (size_t)(nul - string)));)
		*nul = '\1';
	if (!cut || !comparison_needs_rest(comparison, string))
		return comparison_test_string(comparison, string);
	return guess(candidate);
}

static bool test_comparison(void *context, size_t index)
{
	struct candidate *candidate = context;
	const struct comparison *comparison = &candidate->filter->parsed.comparisons[index];
	const struct filter_subject *subject = &candidate->filter->subjects[index];
	struct field field = subject->field;
	char string[4096];

	if (subject->value.description &&
	    probe_values_are_spared(&subject->value, candidate->record))
		return guess(candidate);
	if (subject->is_copy)
		return test_copy(candidate, comparison, &subject->value);
	if (subject->value.description && probe_values_faulted(&subject->value, candidate->record))
		return false;
	if (subject->is_text) {
		field_string(field, candidate->record, string, sizeof(string));
		return comparison_test_string(comparison,
					      field.size ? string : candidate->thread->task.comm);
	}
	return comparison_test_number(comparison,
				      field.size ? field_number(field, candidate->record)
						 : candidate->record->cpu,
				      field.is_signed);
}

bool record_filter_passes(const struct record_filter *filter, const struct thread *thread,
			  const struct record *record)
{
	struct candidate candidate = {filter, thread, record, 0, 0};

	do {
		candidate.doubts = 0;
		if (probe_filter_holds(&filter->parsed, test_comparison, &candidate))
			return true;
	} while (++candidate.guesses < 1U << MIN(candidate.doubts, 8U));
	return false;
}

void record_filter_clear(struct record_filter *filter)
{
	probe_filter_free(&filter->parsed);
	free(filter->subjects);
	filter->subjects = NULL;
}

static struct filter_subject find_subject(const char *name, struct tep_event *format,
					  const struct site_description *site)
{
	const struct tep_format_field *field = tep_find_any_field(format, name);
	size_t index = site && *name == 'v' ? strtoul(name + 1, NULL, 10) : SIZE_MAX;
	struct filter_subject subject = {
		.field = field_from(field),
		.is_text = field ? field->flags & TEP_FIELD_IS_STRING : !strcmp(name, "COMM"),
	};

	if (site && index < site->value_count) {
		enum value_format kind = site->values[index].format;

		subject.value = probe_values_locate(site, index, format);
		subject.is_copy = kind == FORMAT_TEXT || kind == FORMAT_BYTES;
	}
	return subject;
}

void record_filter_set(struct record_filter *filter, const char *text, struct tep_event *format,
		       const struct site_description *site)
{
	struct error error;
	size_t at;

	record_filter_clear(filter);
	if (!text || !*text || !format || !probe_filter_parse(&filter->parsed, text, &at, &error))
		return;
	filter->subjects = xcalloc(filter->parsed.count, sizeof(*filter->subjects));
	for (size_t i = 0; i < filter->parsed.count; i++)
		filter->subjects[i] =
			find_subject(filter->parsed.comparisons[i].subject, format, site);
}

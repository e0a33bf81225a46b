#include "prompt/questions.h"

#include <stdio.h>
#include <stdlib.h>

#include <readline/tilde.h>

#include "base/units.h"

#define USUAL_CALLS 50

static bool change(struct dialogue *dialogue, enum setting which, const char *what,
		   const char *value, struct error *error)
{
	if (!dialogue->controls.set(dialogue->controls.context, which, value, error))
		return false;
	text_printf(&dialogue->reply, "%s: %s\n", what, value);
	return true;
}

bool do_failed_only(struct dialogue *dialogue, const char *word, struct error *error)
{
	return change(dialogue, SETTING_FAILED_ONLY, "Only failed syscalls", word, error);
}

bool do_trace_path(struct dialogue *dialogue, const char *word, struct error *error)
{
	char *path = tilde_expand(word);
	bool changed = change(dialogue, SETTING_PATH, "Only syscalls on the path", path, error);

	free(path);
	return changed;
}

bool do_timestamps(struct dialogue *dialogue, const char *word, struct error *error)
{
	return change(dialogue, SETTING_TIMESTAMPS, "Timestamps", word, error);
}

bool do_since(struct dialogue *dialogue, const char *time, struct error *error)
{
	return change(dialogue, SETTING_SINCE, "Since", time, error);
}

bool do_until(struct dialogue *dialogue, const char *time, struct error *error)
{
	return change(dialogue, SETTING_UNTIL, "Until", time, error);
}

bool do_settings(struct dialogue *dialogue, const char *none, struct error *error)
{
	(void)none;
	(void)error;
	dialogue->controls.describe(dialogue->controls.context, &dialogue->reply);
	return true;
}

static bool look_back(struct dialogue *dialogue, struct review review, const char *file,
		      struct error *error)
{
	char *path = *file ? tilde_expand(file) : NULL;

	review.file = path;
	bool done = dialogue->controls.review(dialogue->controls.context, &review, &dialogue->reply,
					      error);

	if (done && path)
		text_printf(&dialogue->reply, "Saved to %s\n", path);
	free(path);
	return done;
}

bool do_report(struct dialogue *dialogue, const char *words, struct error *error)
{
	size_t length = strcspn(words, PROMPT_BLANKS);
	char *kind = xmemdup(words, length);
	bool done = look_back(dialogue, (struct review){.report = kind},
			      words + length + strspn(words + length, PROMPT_BLANKS), error);

	free(kind);
	return done;
}

bool do_record(struct dialogue *dialogue, const char *file, struct error *error)
{
	return look_back(dialogue, (struct review){0}, file, error);
}

bool do_show(struct dialogue *dialogue, const char *count, struct error *error)
{
	struct review review = {.lines = USUAL_CALLS};
	size_t before = dialogue->reply.len;

	if ((*count && !parse_number(count, 1, INT32_MAX, &review.lines, error)) ||
	    !look_back(dialogue, review, "", error))
		return false;
	if (dialogue->reply.len == before)
		text_put(&dialogue->reply, "No call passes the filters; settings lists them\n");
	return true;
}

bool do_threads(struct dialogue *dialogue, const char *none, struct error *error)
{
	(void)none;
	(void)error;
	dialogue->controls.threads(dialogue->controls.context);
	return true;
}

/* The prompt's parser, and the filters on what the terminal and the launched command send. */
#include <assert.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "prompt/actions.h"
#include "prompt/choices.h"
#include "prompt/commands.h"
#include "prompt/escape_filter.h"
#include "prompt/pace.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool take_set(void *context, const struct syscall_set *set, const char *text,
		     struct error *error)
{
	(void)context, (void)set, (void)error;
	assert(!strpbrk(text, PROMPT_BLANKS));
	return true;
}

static void take_time(void *context, uint64_t ns)
{
	(void)context, (void)ns;
}

static bool take_pid(void *context, pid_t pid, struct error *error)
{
	(void)context, (void)error;
	assert(pid > 0);
	return true;
}

static const struct controls controls = {
	.trace = take_set,
	.slower_than = take_time,
	.attach = take_pid,
	.detach = take_pid,
};

static void complete(const char *line)
{
	const char *blank = strrchr(line, ' ');
	struct completions completions = {0};
	struct text listing = {0};

	command_complete(&controls, line, &completions);
	assert(completions.start <= strlen(line));

	struct choices choices = choices_from(&completions, line, blank ? blank + 1 - line : 0);

	if (choices.count > 1)
		choices_format(&choices, (unsigned char)*line, &listing);
	choices_free(&choices);
	completions_free(&completions);
	text_free(&listing);
}

/* The other commands hand their argument whole to parsers that have fuzzers of their own. */
static bool parses_its_argument(const struct prompt_command *command)
{
	return command->run == do_trace || command->run == do_slower_than ||
	       command->run == do_attach || command->run == do_detach ||
	       !strcmp(command->name, "help");
}

static void parse(const char *line)
{
	struct dialogue dialogue = {.controls = controls};
	char *copy = xstrdup(line);
	const struct prompt_command *command;
	const char *argument;
	struct error error = {0};

	if (!command_parse(copy, &command, &argument, &error))
		assert(*error.text);
	/* glibc's regcomp takes exponential time and memory on nested counts. */
	else if (command && parses_its_argument(command) && !strchr(argument, '/'))
		command->run(&dialogue, argument, &error);
	if (!command || command->run == do_trace)
		if (!strncmp(line, "trace ", 6) || !strpbrk(line, PROMPT_BLANKS))
			complete(line);
	text_free(&dialogue.reply);
	free(copy);
}

static void filter(const char *bytes, size_t size)
{
	struct escape_filter filter = {0};
	struct line_queue queue = {0};
	struct text text = {0};
	struct pace pace;

	escape_filter_add(&filter, &queue, bytes, size);
	line_queue_end_line(&queue);
	line_queue_take(&queue, SIZE_MAX, &text);
	for (const char *c = text_string(&text); (c = strchr(c, '\33')); c++)
		assert(c[1] == '[' && c[2 + strspn(c + 2, "0123456789;:")] == 'm');
	assert(strlen(text.data) == text.len && !strpbrk(text.data, "\r\b\a"));

	text.len = 0;
	text_add(&text, bytes, size);
	pace_init(&pace, 1);

	size_t keys = pace_take_answers(&pace, &text, 2);

	assert(keys <= text.len && text.len - keys < strlen(PACE_ANSWER));
	text_free(&text);
	text_free(&queue.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *line = xmemdup(data, size);

	parse(line);
	filter(line, size);
	free(line);
	return 0;
}

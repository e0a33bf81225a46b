#include "prompt/prompt.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "prompt/front.h"

_Static_assert(PROMPT_FDS == FRONT_FDS, "the prompt polls what its front asks for");

struct prompt {
	struct dialogue dialogue;
	struct front *front;
	struct output *output;
	bool copies; /* the output goes elsewhere, and the screen gets a copy */
	int no_input;
};

struct prompt *prompt_create(const struct controls *controls, struct error *error)
{
	struct prompt *prompt = xcalloc(1, sizeof(*prompt));
	bool on_terminal = isatty(STDIN_FILENO);

	prompt->dialogue.controls = *controls;
	prompt->no_input = open("/dev/null", O_RDONLY | O_CLOEXEC);
	if (prompt->no_input < 0)
		error_set(error, "cannot open /dev/null as the command's input: %m");
	else if (on_terminal)
		prompt->front = console_create(&prompt->dialogue, error);
	else
		prompt->front = script_create(&prompt->dialogue);
	if (!prompt->front) {
		prompt_destroy(prompt);
		return NULL;
	}
	if (on_terminal && controls->is_held(controls->context))
		prompt_say(prompt,
			   "The command is held: run starts it, and help lists the rest.\n");
	if (on_terminal && controls->is_replay)
		prompt_say(prompt, "show prints the recording's calls, and help lists the rest.\n");
	return prompt;
}

void prompt_destroy(struct prompt *prompt)
{
	if (!prompt)
		return;
	if (prompt->output) {
		output_flush(prompt->output);
		prompt->output->divert = NULL;
	}
	if (prompt->front)
		prompt->front->ops->destroy(prompt->front);
	if (prompt->no_input >= 0)
		close(prompt->no_input);
	text_free(&prompt->dialogue.reply);
	free(prompt);
}

void prompt_command_fds(const struct prompt *prompt, int fds[3])
{
	fds[STDIN_FILENO] = prompt->no_input;
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		fds[fd] = isatty(fd) ? prompt->front->command_terminal : -1;
}

static void divert(void *context, const char *bytes, size_t size)
{
	struct prompt *prompt = context;
	struct output *output = prompt->output;

	if (prompt->copies)
		output_write(output, bytes, size);
	if (!prompt->front->ops->show(prompt->front, bytes, size) && !output->error)
		output->error = errno;
}

void prompt_show(struct prompt *prompt, struct output *output)
{
	bool on_terminal = prompt->front->command_terminal >= 0;

	if (!on_terminal && output->fd != STDERR_FILENO)
		return;
	prompt->output = output;
	prompt->copies = on_terminal && !output->terminal;
	output->divert = divert;
	output->divert_context = prompt;
}

void prompt_say(struct prompt *prompt, const char *lines)
{
	prompt->front->ops->say(prompt->front, lines);
}

int prompt_prepare(struct prompt *prompt, struct pollfd fds[PROMPT_FDS])
{
	for (size_t i = 0; i < PROMPT_FDS; i++)
		fds[i] = (struct pollfd){.fd = -1, .events = POLLIN};
	return prompt->front->ops->prepare(prompt->front, fds);
}

void prompt_work(struct prompt *prompt, const struct pollfd fds[PROMPT_FDS])
{
	prompt->front->ops->work(prompt->front, fds);
}

void prompt_signal(struct prompt *prompt, int signal)
{
	if (prompt->front->ops->signal)
		prompt->front->ops->signal(prompt->front, signal);
}

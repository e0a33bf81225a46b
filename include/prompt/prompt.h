/* The prompt of --interactive: a line editor on a terminal, or else commands read from stdin. */
#pragma once

#include <poll.h>

#include "output/output.h"
#include "prompt/controls.h"

#define PROMPT_FDS 2

struct prompt;

/*
 * Takes over the terminal, if stdin is one. The controls are copied. Only one prompt may exist.
 * Returns NULL on failure.
 */
struct prompt *prompt_create(const struct controls *controls, struct error *error);
/* Shows what is still queued, saves the history, and gives the terminal and the output back. */
void prompt_destroy(struct prompt *prompt);

/*
 * What a launched command gets as descriptors 0, 1 and 2, so that it neither takes keys nor writes
 * over the line; -1 means systrail's own. The prompt owns them, and they close on exec.
 */
void prompt_command_fds(const struct prompt *prompt, int fds[3]);
/* Puts an output's lines above the prompt. If it is a file or a pipe, that still gets them all. */
void prompt_show(struct prompt *prompt, struct output *output);
/* Shows whole lines from systrail itself. Unlike those of the trace, they are never skipped. */
void prompt_say(struct prompt *prompt, const char *lines);

/* Fills in what to poll (unused entries are -1). Returns the longest wait in ms, or -1 for any. */
int prompt_prepare(struct prompt *prompt, struct pollfd fds[PROMPT_FDS]);
/*
 * Takes keys, runs commands and draws, without ever waiting. Call it after every poll, whatever
 * that returned.
 */
void prompt_work(struct prompt *prompt, const struct pollfd fds[PROMPT_FDS]);
/*
 * Tells the prompt of a SIGWINCH or a SIGCONT. Ctrl-C and Ctrl-Z reach it as keys, not as signals.
 */
void prompt_signal(struct prompt *prompt, int signal);

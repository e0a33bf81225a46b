#include "prompt/editor.h"

#include <stdlib.h>

#include <readline/history.h>
#include <readline/readline.h>

#include "base/alloc.h"
#include "base/units.h"
#include "prompt/choices.h"
#include "prompt/commands.h"
#include "prompt/history.h"

#define PROMPT "(systrail) "

/* Readline passes its callbacks no context. */
static struct editor *active;

static ssize_t take_output(void *terminal, const char *bytes, size_t size)
{
	text_add(&((struct terminal *)terminal)->out, bytes, size);
	return (ssize_t)size;
}

/* A few of readline's commands read a second key by themselves; Ctrl-G aborts them. */
static int give_key(FILE *unused)
{
	uint64_t deadline = monotonic_ns() + NS_PER_SEC;
	int key = active->key;

	(void)unused;
	active->key = -1;
	if (key >= 0)
		return key;
	while (!active->terminal->key_count && terminal_wait(active->terminal, deadline))
		continue;
	key = terminal_next_key(active->terminal);
	return key >= 0 ? key : CTRL('G');
}

/* Readline takes what is queued by itself, but the console must see each control key first. */
static int has_key(void)
{
	const struct terminal *terminal = active->terminal;

	return terminal->key_count && (unsigned char)terminal->in.data[0] >= ' ';
}

static void take_line(char *line)
{
	active->result = line ? EDITOR_LINE : EDITOR_END;
	active->line.len = 0;
	if (!line)
		return;
	text_put(&active->line, line);
	history_remember(active->history_path, line);
	free(line);
}

/* Readline wants what to insert, then each choice if there are several, then NULL. */
static char **as_matches(const struct choices *choices)
{
	char **matches = xcalloc(choices->count + 2, sizeof(*matches));

	matches[0] = xmemdup(choices->items[0], choices_common_length(choices));
	for (size_t i = 0; choices->count > 1 && i < choices->count; i++)
		matches[i + 1] = xstrdup(choices->items[i]);
	return matches;
}

static char **complete(const char *word, int start, int end)
{
	char *line = xmemdup(rl_line_buffer, (size_t)end);
	struct completions completions = {0};
	char **matches = NULL;

	(void)word;
	rl_attempted_completion_over = 1;
	command_complete(active->controls, line, &completions);

	struct choices choices = choices_from(&completions, line, (size_t)start);

	completions_free(&completions);
	if (choices.count) {
		matches = as_matches(&choices);
		rl_completion_suppress_append = choice_goes_on(choices.items[0]);
	}
	choices_free(&choices);
	free(line);
	return matches;
}

/* Readline's own listing would wait for keys at each page, and the trace with it. */
static void list_matches(char **matches, int count, int longest)
{
	(void)longest;
	choices_format(&(struct choices){.items = matches + 1, .count = (size_t)count},
		       active->terminal->size.ws_col, &active->choices);
}

static void configure(struct editor *editor)
{
	rl_readline_name = "systrail";
	rl_instream = stdin;
	rl_outstream = editor->stream;
	rl_getc_function = give_key;
	rl_input_available_hook = has_key;
	rl_prep_term_function = NULL;
	rl_deprep_term_function = NULL;
	rl_catch_signals = 0;
	rl_catch_sigwinch = 0;
	rl_change_environment = 0;
	rl_tty_set_echoing(1);

	rl_completer_word_break_characters = " \t";
	rl_attempted_completion_function = complete;
	rl_completion_display_matches_hook = list_matches;
	rl_sort_completion_matches = 0;
	rl_variable_bind("show-all-if-ambiguous", "on");
	rl_variable_bind("enable-bracketed-paste", "off");
}

void editor_open(struct editor *editor, struct terminal *terminal, const struct controls *controls)
{
	*editor = (struct editor){
		.terminal = terminal,
		.controls = controls,
		.key = -1,
		.history_path = history_open(),
		.stream = fopencookie(terminal, "w", (cookie_io_functions_t){.write = take_output}),
	};
	if (!editor->stream)
		abort();
	setvbuf(editor->stream, NULL, _IONBF, 0);
	active = editor;
	configure(editor);
	rl_callback_handler_install(PROMPT, take_line);
}

void editor_close(struct editor *editor)
{
	rl_callback_handler_remove();
	rl_clear_history();
	rl_outstream = NULL;
	active = NULL;
	fclose(editor->stream);
	free(editor->history_path);
	text_free(&editor->line);
	text_free(&editor->choices);
}

enum editor_result editor_feed(struct editor *editor, int key)
{
	editor->key = key;
	editor->result = EDITOR_TYPING;
	rl_callback_read_char();
	return editor->result;
}

bool editor_cancel(struct editor *editor)
{
	bool typed = rl_end || RL_ISSTATE(RL_STATE_ISEARCH | RL_STATE_NSEARCH);

	rl_callback_sigcleanup();
	rl_free_line_state();
	rl_point = rl_end;
	rl_redisplay();
	text_put(&editor->terminal->out, "^C\n");
	rl_callback_handler_remove();
	rl_callback_handler_install(PROMPT, take_line);
	return typed;
}

void editor_hide(void)
{
	rl_clear_visible_line();
}

void editor_show(void)
{
	rl_forced_update_display();
}

void editor_hide_resized(const struct editor *editor)
{
	struct terminal *terminal = editor->terminal;
	size_t cursor = strlen(rl_display_prompt) + (size_t)rl_point;

	text_put(&terminal->out, "\r\33[J");
	terminal_erase_above(terminal, cursor / terminal->size.ws_col);
	rl_set_screen_size(terminal->size.ws_row, terminal->size.ws_col);
}

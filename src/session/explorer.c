#include "session/explorer.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "output/where.h"
#include "prompt/prompt.h"
#include "session/run.h"
#include "session/settings.h"
#include "session/slicing.h"

struct explorer {
	struct settings settings;
	struct series *series;
	struct past_trace trace;
	bool has_quit;
};

static struct config *config_of(void *context)
{
	return ((struct explorer *)context)->settings.now;
}

static bool trace(void *context, const struct syscall_set *set, const char *text,
		  struct error *error)
{
	(void)error;
	config_of(context)->filter.syscalls = *set;
	config_of(context)->filter.syscalls_text =
		settings_keep(&((struct explorer *)context)->settings, text);
	return true;
}

static void slower_than(void *context, uint64_t ns)
{
	config_of(context)->filter.slower_than_ns = ns;
}

static bool where(void *context, const char *test, struct error *error)
{
	struct filter_config *filter = &config_of(context)->filter;

	if (*test && !where_check(test, &filter->syscalls, true, error))
		return false;
	filter->where = settings_keep(&((struct explorer *)context)->settings, test);
	filter->where_needs_files = where_needs_descriptors(filter->where);
	return true;
}

static bool set_switch(void *context, enum switch_kind kind, uint32_t value, struct error *error)
{
	struct style *style = &config_of(context)->style;

	(void)error;
	*(kind == SWITCH_DESCRIPTORS ? &style->descriptors : &style->string_limit) = value;
	return true;
}

static bool set(void *context, enum setting which, const char *value, struct error *error)
{
	return settings_change(&((struct explorer *)context)->settings, which, value, error);
}

static void describe(void *context, struct text *out)
{
	settings_describe(&((struct explorer *)context)->settings, out);
}

static bool review(void *context, const struct review *asked, struct text *out, struct error *error)
{
	struct explorer *explorer = context;
	struct config config = *explorer->settings.now;

	if (series_reads(explorer->series, asked->file))
		return fail(error, "writing to '%s' would destroy the recording; name another file",
			    asked->file);
	if (asked->file && !asked->report && !series_is_one_stream(explorer->series))
		return fail(error,
			    "a recording is of one trace with no part missing, and these are not");
	bool ok = slicing_resolve(&config, explorer->series, error) &&
		  review_run(&config, asked, explorer->trace, out, error);

	free(config.filter.slice.text);
	return ok;
}

static bool is_held(void *context)
{
	(void)context;
	return false;
}

static void quit(void *context)
{
	((struct explorer *)context)->has_quit = true;
}

static volatile sig_atomic_t caught;

static void catch_signal(int number)
{
	caught = number;
}

/* A script has ended when the prompt has nothing to wait for. */
static void converse(struct explorer *explorer, struct prompt *prompt)
{
	struct pollfd fds[PROMPT_FDS];

	sigaction(SIGWINCH, &(struct sigaction){.sa_handler = catch_signal}, NULL);
	sigaction(SIGCONT, &(struct sigaction){.sa_handler = catch_signal}, NULL);
	while (!explorer->has_quit) {
		int timeout = prompt_prepare(prompt, fds);

		if (fds[0].fd < 0 && timeout < 0)
			break;
		if (poll(fds, PROMPT_FDS, timeout) >= 0)
			prompt_work(prompt, fds);
		if (caught)
			prompt_signal(prompt, caught);
		caught = 0;
	}
}

int explorer_run(struct config *config, struct series *series, struct past_trace past)
{
	struct explorer explorer = {{.now = config}, series, past, false};
	struct controls controls = {
		.context = &explorer,
		.is_replay = true,
		.trace = trace,
		.slower_than = slower_than,
		.where = where,
		.set_switch = set_switch,
		.set = set,
		.describe = describe,
		.review = review,
		.is_held = is_held,
		.quit = quit,
	};
	struct error error;
	struct prompt *prompt = prompt_create(&controls, &error);
	int status = W_EXITCODE(!prompt, 0);

	if (prompt)
		converse(&explorer, prompt);
	else
		run_say(config, error.text);
	prompt_destroy(prompt);
	settings_free(&explorer.settings);
	return status;
}

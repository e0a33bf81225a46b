#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/doctor.h"
#include "cli/options.h"
#include "cli/strace_rules.h"
#include "host/rights.h"
#include "session/interrupts.h"
#include "session/list.h"
#include "session/run.h"
#include "version.h"

/* Our own files must not land on a closed standard descriptor. The command finds it closed too. */
static void reserve_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR | O_CLOEXEC) < 0)
			return;
}

/* The modes that print an answer and end. */
static int answer(const struct config *config)
{
	struct text out = {0};
	struct error error = {.text = ""};
	bool ok = true;

	if (config->mode == MODE_HELP)
		options_help(&out);
	else if (config->mode == MODE_VERSION)
		text_put(&out, config->as_strace
				       ? "strace -- version 6.1 (systrail " SYSTRAIL_VERSION ")\n"
				       : "systrail " SYSTRAIL_VERSION "\n");
	else if (config->mode == MODE_DOCTOR)
		ok = doctor_report(config, &out);
	else
		ok = list_answer(config, &out, &error);
	if (!file_write_all(STDOUT_FILENO, out.data, out.len))
		ok = fail(&error, "cannot write to standard output: %m");
	if (!ok)
		run_say(config, error.text);
	text_free(&out);
	return W_EXITCODE(!ok, 0);
}

static void complain(const struct config *config, const struct error *error)
{
	run_say(config, error->text);
	if (error->code == STRACE_SEE_HELP)
		dprintf(STDERR_FILENO, "Try '%s -h' for more information.\n", config->program);
}

int main(int argc, char **argv)
{
	struct config config;
	struct error error;
	int status = W_EXITCODE(1, 0);

	reserve_standard_descriptors();
	if (!rights_check_origin(&error)) {
		run_say(&(struct config){.program = "systrail"}, error.text);
		return 1;
	}
	bool parsed = options_parse(&config, argc, argv, &error);

	run_say(&config, text_string(&config.warnings));
	if (!parsed) {
		complain(&config, &error);
		status = W_EXITCODE(config.mode == MODE_DIFF ? 2 : 1, 0);
	} else if (config.mode == MODE_DIFF)
		status = run_diff(&config);
	else if (config.mode == MODE_TRACE)
		status = run_live(&config);
	else if (config.mode == MODE_REPLAY)
		status = run_replay(&config);
	else
		status = answer(&config);
	if (parsed && config.tip)
		run_say(&config, config.tip);
	options_free(&config);
	if (WIFSIGNALED(status))
		interrupts_die(WTERMSIG(status));
	return WEXITSTATUS(status);
}

#include "cli/tips.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"

static const char *const tips[] = {
	"--tips: -Z --why-failed shows only the calls that fail, each with its cause",
	"--tips: --slower-than 10ms --why-slow shows the slow calls, and what they waited for",
	"--tips: -f -k -p PID shows at once where each thread of a hanging process waits",
	"--tips: --record a run that works and one that does not, and --diff finds where they part",
	"--tips: --keep-last 10s --trigger signal=SEGV keeps the calls that led up to a crash",
	"--tips: --probe 'libc:getenv $arg1:string' shows a function among the syscalls",
	"--tips: --report touched lists all that a job ran, wrote and connected to",
	"--tips: --tls shows the plain text of HTTPS, with no key and no proxy",
};

static bool is_word(const char *word, const char *label, const char *wanted)
{
	return !strcmp(word + (strncmp(word, label, strlen(label)) ? 0 : strlen(label)), wanted);
}

bool read_tips(struct parser *parser, const char *value, struct error *error)
{
	char *list = xstrdup(value ?: "");
	uint64_t number = monotonic_ns() / NS_PER_MS;
	bool is_shown = true;
	bool ok = true;
	char *rest;

	for (char *word = strtok_r(list, ",", &rest); word && ok; word = strtok_r(NULL, ",", &rest))
		if (is_word(word, "format:", "none"))
			is_shown = false;
		else if (is_word(word, "format:", "compact") || is_word(word, "format:", "full"))
			is_shown = true;
		else if (!is_word(word, "id:", "random"))
			ok = parse_number(
				word + (strncmp(word, "id:", strlen("id:")) ? 0 : strlen("id:")), 0,
				INT32_MAX, &number, error);
	parser->config->tip = is_shown ? tips[number % COUNT_OF(tips)] : NULL;
	free(list);
	return ok;
}

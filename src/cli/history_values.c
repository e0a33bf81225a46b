/* The values of --keep-last, --trigger and --rotate. */
#include <libaudit.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/units.h"
#include "cli/option_values.h"
#include "syscalls/set.h"

#define KEPT_BYTES_DEFAULT ((uint64_t)32 << 20)
#define SIZE_MIN ((uint64_t)64 << 10)
#define FILE_COUNT_MAX 100000
#define TRIGGERS "slower=TIME, errno=NAME, signal=NAME, probe=NAME, exit, or a test as for --where"

static bool read_big_enough(const char *word, uint64_t *bytes, struct error *error)
{
	return parse_size(word, bytes, error) &&
	       (*bytes >= SIZE_MIN || fail(error, "'%s' is too small; give 64K or more", word));
}

/* A small m is minutes, and a capital one is mebibytes. */
static bool read_limit(struct history_config *history, const char *word, struct error *error)
{
	const char *unit = word + strspn(word, "0123456789.");

	if (unit == word || !*unit)
		return fail(error, "'%s' is neither a time, as in 10s, nor a size, as in 64M",
			    word);
	if (strchr("KkMGg", *unit))
		return read_big_enough(word, &history->kept_bytes, error);
	return parse_duration(word, &history->kept_ns, error) &&
	       (history->kept_ns || fail(error, "'%s' would keep nothing", word));
}

bool read_keep_last(struct parser *parser, const char *value, struct error *error)
{
	struct history_config *history = &parser->config->history;
	char *copy = xstrdup(value);
	char *rest = copy;
	bool ok = true;

	history->kept_bytes = KEPT_BYTES_DEFAULT;
	history->kept_ns = 0;
	while (ok && rest)
		ok = read_limit(history, strsep(&rest, ","), error);
	free(copy);
	return ok;
}

static bool read_errno(const char *name, uint64_t *number, struct error *error)
{
	int code = audit_name_to_errno(name);

	*number = (uint64_t)MAX(code, 0);
	return *number || fail(error, "no error is named '%s'; give one such as ENOENT", name);
}

bool read_trigger(struct parser *parser, const char *value, struct error *error)
{
	static const char *const starts[] = {
		[TRIGGER_SLOWER] = "slower=", [TRIGGER_ERRNO] = "errno=",
		[TRIGGER_SIGNAL] = "signal=", [TRIGGER_PROBE] = "probe=",
		[TRIGGER_EXIT] = "exit",
	};
	struct history_config *history = &parser->config->history;
	struct trigger trigger = {.text = value};

	const char *sign = value + strcspn(value, "=!<>&~");

	if (*sign && (*sign != '=' || sign[1] == '=')) {
		trigger.kind = TRIGGER_WHERE;
		ARRAY_PUSH(history->triggers, history->trigger_count, trigger);
		return true;
	}
	while (trigger.kind < TRIGGER_EXIT &&
	       strncmp(value, starts[trigger.kind], strlen(starts[trigger.kind])) != 0)
		trigger.kind++;
	if (trigger.kind == TRIGGER_EXIT ? strcmp(value, "exit") != 0 : !strchr(value, '=')[1])
		return fail(error, "'%s' is none of " TRIGGERS, value);
	const char *rest = value + strlen(starts[trigger.kind]);

	if ((trigger.kind == TRIGGER_SLOWER && !parse_duration(rest, &trigger.number, error)) ||
	    (trigger.kind == TRIGGER_ERRNO && !read_errno(rest, &trigger.number, error)) ||
	    (trigger.kind == TRIGGER_SIGNAL && !signal_set_parse(&trigger.number, rest, error)))
		return false;
	ARRAY_PUSH(history->triggers, history->trigger_count, trigger);
	return true;
}

bool read_rotate(struct parser *parser, const char *value, struct error *error)
{
	struct history_config *history = &parser->config->history;
	const char *comma = strchrnul(value, ',');
	char *size = xmemdup(value, (size_t)(comma - value));
	uint64_t count = 0;
	bool ok = read_big_enough(size, &history->part_bytes, error) &&
		  (!*comma || parse_number(comma + 1, 1, FILE_COUNT_MAX, &count, error));

	history->file_count = (uint32_t)count;
	free(size);
	return ok;
}

static bool has_probes(const struct config *config)
{
	return config->probes.count || config->probe_files.count || config->events.count ||
	       config->watches.count || config->interactive;
}

bool history_check(struct config *config, struct error *error)
{
	struct history_config *history = &config->history;

	if (history->trigger_count && !history->kept_bytes)
		return fail(error, "--trigger needs --keep-last, which says how much to write");
	if (!history->kept_bytes && !history->part_bytes)
		return true;
	if (config->replays.count || config->text.separate_files)
		return fail(error, "--keep-last and --rotate cannot go with %s",
			    config->replays.count ? "--replay" : "-ff; use -f");
	for (size_t i = 0; i < history->trigger_count; i++)
		if (history->triggers[i].kind == TRIGGER_PROBE && !has_probes(config))
			return fail(error, "--trigger %s needs a --probe, an --event or a --watch",
				    history->triggers[i].text);
	if (history->kept_bytes && config->counters)
		return fail(error,
			    "--counters are read at the end, so no dump of --keep-last has them");
	if (history->kept_bytes)
		return true;
	if (!config->output && !config->record)
		return fail(error, "--rotate needs -o FILE or --record FILE");
	return !config->output || !config->reports.count ||
	       fail(error, "--rotate splits lines, not a report; --record the trace and replay it");
}

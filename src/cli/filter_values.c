/* The options that choose which lines are shown. */
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/units.h"
#include "cli/choices.h"
#include "cli/option_values.h"
#include "output/slice.h"
#include "output/where.h"
#include "syscalls/set.h"

bool read_trace(struct parser *parser, const char *value, struct error *error)
{
	parser->config->filter.syscalls_text = value;
	return syscall_set_parse(&parser->config->filter.syscalls, value, error);
}

bool read_signals(struct parser *parser, const char *value, struct error *error)
{
	return signal_set_parse(&parser->config->filter.signals, value, error);
}

bool read_status(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {{"successful", STATUS_SUCCESSFUL},
						{"failed", STATUS_FAILED},
						{"unfinished", STATUS_UNFINISHED},
						{"unavailable", STATUS_UNAVAILABLE},
						{"detached", STATUS_DETACHED},
						{"all", STATUS_ALL},
						{"none", 0},
						{0}};

	return choose_many(choices, value, STATUS_ALL, &parser->config->filter.status, error);
}

/* A glob, or a file that is yet to be made, with the real path of its folder; or NULL. */
static char *real_glob(const char *glob)
{
	size_t plain = strcspn(glob, PATH_GLOB_MARKS);
	const char *slash = memrchr(glob, '/', plain);
	const char *rest = slash ? slash + 1 : glob;
	char *folder = xasprintf("%.*s.", (int)(rest - glob), glob);
	char *real = realpath(folder, NULL);
	struct text whole = {0};

	for (const char *at = real && real[1] ? real : ""; *at; at++)
		text_printf(&whole, "%s%c", strchr(PATH_GLOB_MARKS "\\", *at) ? "\\" : "", *at);
	if (real)
		text_printf(&whole, "/%s", rest);
	free(real);
	free(folder);
	return whole.len ? text_string(&whole) : NULL;
}

/* Such as "*:8080*" or "10.0.0.2:5432". */
static bool is_like_address(const char *value)
{
	return strchr(value, ':') && strpbrk(value, "0123456789") &&
	       !value[strspn(value, "0123456789.:" PATH_GLOB_MARKS "]")] &&
	       access(value, F_OK) != 0;
}

/* Calls name a file as they were told it; descriptors found in /proc have its real path. */
bool read_path(struct parser *parser, const char *value, struct error *error)
{
	struct words *paths = &parser->config->filter.paths;

	if (!*value)
		return fail(error, "the path is empty");
	if (!parser->config->filter.literal_paths && is_like_address(value))
		return fail(error, "it matches files, not addresses; try --where 'peer ~ \"%s\"'",
			    value);
	return words_keep(paths, value);
}

void paths_add_real(struct filter_config *filter)
{
	for (size_t i = 0, given = filter->paths.count; !filter->paths_are_inside && i < given;
	     i++) {
		const char *path = filter->paths.items[i];
		char *real = realpath(path, NULL);

		if (!real && !filter->literal_paths)
			real = real_glob(path);
		if (real && strcmp(real, path) != 0)
			words_keep(&filter->paths, real);
		free(real);
	}
}

bool read_slower_than(struct parser *parser, const char *value, struct error *error)
{
	return parse_duration(value, &parser->config->filter.slower_than_ns, error);
}

bool read_quiet(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {{"attach", QUIET_ATTACH},
						{"exit", QUIET_EXIT},
						{"exits", QUIET_EXIT},
						{"path-resolution", QUIET_PATH_RESOLUTION},
						{"personality", QUIET_PERSONALITY},
						{"thread-execve", QUIET_THREAD_EXECVE},
						{"superseded", QUIET_THREAD_EXECVE},
						{"all", QUIET_ALL},
						{"none", 0},
						{0}};

	return parser_current(parser)->letter ||
	       choose_many(choices, value ? value : "attach,personality", QUIET_ALL,
			   &parser->config->filter.quiet, error);
}

bool read_trace_fds(struct parser *parser, const char *value, struct error *error)
{
	parser->config->filter.by_descriptor = true;
	return descriptor_set_parse(&parser->config->filter.descriptors, value, error);
}

bool read_syscall_limit(struct parser *parser, const char *value, struct error *error)
{
	return parse_number(value, 1, INT64_MAX, &parser->config->filter.syscall_limit, error);
}

bool read_since(struct parser *parser, const char *value, struct error *error)
{
	return slice_edge_parse(&parser->config->filter.slice.since, value, error);
}

bool read_until(struct parser *parser, const char *value, struct error *error)
{
	return slice_edge_parse(&parser->config->filter.slice.until, value, error);
}

bool read_where(struct parser *parser, const char *value, struct error *error)
{
	char *before = parser->config->filter.where;
	struct where *where = where_create(value, error);

	if (!where)
		return false;
	where_destroy(where);
	parser->config->filter.where =
		before ? xasprintf("(%s) && (%s)", before, value) : xstrdup(value);
	free(before);
	return true;
}

static bool check_condition(struct config *config, const char *option, const char *text,
			    struct error *error)
{
	bool has_probes = config->probes.count || config->probe_files.count ||
			  config->events.count || config->library_calls.count || config->tls ||
			  config->watches.count || config->mode == MODE_REPLAY;

	if (!where_check(text, &config->filter.syscalls, has_probes, error))
		return fail(error, "%s: %s", option, error->text);
	config->filter.where_needs_files |= where_needs_descriptors(text);
	return true;
}

bool conditions_check(struct config *config, struct error *error)
{
	const struct history_config *history = &config->history;

	for (size_t i = 0; i < history->trigger_count; i++)
		if (history->triggers[i].kind == TRIGGER_WHERE &&
		    !check_condition(config, "--trigger", history->triggers[i].text, error))
			return false;
	return !config->filter.where ||
	       check_condition(config, "--where", config->filter.where, error);
}

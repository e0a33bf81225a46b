#include "session/list.h"

#include <fnmatch.h>

#include "base/escape.h"
#include "host/containers.h"
#include "probes/browse.h"
#include "session/run.h"
#include "source/tracefs/mount.h"
#include "symbols/debuginfod.h"
#include "syscalls/set.h"
#include "targets/launch.h"

static bool list_containers(const char *glob, struct text *out, struct error *error)
{
	struct containers all = {0};
	size_t start = out->len;

	containers_find_running(&all);
	containers_ask_runtimes(&all);
	for (const struct container *one = all.items; one < all.items + all.count; one++) {
		if (glob && fnmatch(glob, one->name ?: one->id, 0))
			continue;
		if (one->name) {
			escape_name(out, one->name);
			text_char(out, ' ');
		}
		text_printf(out, "%.*s %s\n", CONTAINER_SHORT_ID_SIZE, one->id,
			    one->cgroup ? "running" : "stopped");
	}
	containers_free(&all);
	return out->len > start ||
	       fail(error, "found no container%s%s", glob ? " like " : "", glob ?: "");
}

bool list_kind(struct resolver *resolver, const struct probe_scope *scope, const char *kind,
	       const char *glob, struct text *out, struct error *error)
{
	if (!strcmp(kind, "syscalls"))
		return syscall_list(out, glob) || fail(error, "no syscall matches '%s'", glob);
	if (!strcmp(kind, "functions"))
		return browse_functions(resolver, glob, scope, out, error);
	if (!strcmp(kind, "markers"))
		return browse_markers(resolver, glob, scope, out, error);
	if (!strcmp(kind, "containers"))
		return list_containers(glob, out, error);
	if (strcmp(kind, "events") != 0)
		return fail(error,
			    "cannot list '%s'; the kinds are syscalls, events, functions, markers "
			    "and containers",
			    kind);
	const char *tracefs = tracefs_locate(error);

	return tracefs && browse_events(tracefs, glob, out, error);
}

static void say(const void *config, const char *line)
{
	run_say(config, line);
}

bool list_answer(const struct config *config, struct text *out, struct error *error)
{
	struct resolver *resolver = resolver_create();
	struct command command = {.gate = -1};
	bool ok = !config->target.command || command_prepare(&command, config, error);
	struct probe_scope scope = {
		.pids = config->target.pids,
		.pid_count = config->target.pid_count,
		.command = command.path,
		.debuginfo = config->debuginfo,
	};

	resolver_allow_fetching(resolver, debuginfod_create((struct debuginfod_voice){say, config},
							    DEBUGINFOD_WAIT_ALWAYS));
	if (ok && config->mode == MODE_LINES)
		ok = browse_lines(resolver, config->subject, &scope, out, error);
	else if (ok && config->mode == MODE_VARS)
		ok = browse_variables(resolver, config->subject, &scope, out, error);
	else if (ok)
		ok = list_kind(resolver, &scope, config->subject, config->glob, out, error);
	resolver_destroy(resolver);
	command_free(&command);
	return ok;
}

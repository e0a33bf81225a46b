/* All that the targets did to the machine: its files, its programs and its network. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "output/json_value.h"
#include "output/reports/common.h"
#include "output/reports/folders.h"
#include "output/reports/grid.h"
#include "output/reports/kinds.h"
#include "output/reports/table.h"
#include "syscalls/open_flags.h"
#include "syscalls/row.h"
#include "syscalls/subjects.h"
#include "syscalls/syscall.h"

#define USUAL_ROWS 8

enum touch {
	RAN,
	READ,
	WRITTEN,
	MADE,
	RENAMED,
	MODE,
	OWNER,
	ATTRIBUTES,
	REMOVED,
	TEMPORARY,
	MOUNTED,
	CONNECTED, /* this and the rest are addresses */
	LISTENED,
	ACCEPTED,
	ACTIONS,
};

static const char *const action_names[ACTIONS] = {
	"ran",	      "read",	 "written",   "made",	 "renamed",   "mode",	  "owner",
	"attributes", "removed", "temporary", "mounted", "connected", "listened", "accepted",
};

/* The calls that do one thing to one of their paths, or to their descriptor. */
static const struct deed {
	const char *calls;
	enum touch action;
	unsigned path;
} deeds[] = {
	{"execve execveat", RAN, 0},
	{"truncate truncate64", WRITTEN, 0},
	{"mkdir mkdirat mknod mknodat symlink symlinkat", MADE, 0},
	{"link linkat", MADE, 1},
	{"rename renameat renameat2", RENAMED, 1},
	{"chmod fchmod fchmodat fchmodat2", MODE, 0},
	{"chown lchown fchown fchownat chown32 lchown32 fchown32", OWNER, 0},
	{"utime utimes futimesat utimensat utimensat_time64 setxattr lsetxattr fsetxattr "
	 "setxattrat "
	 "removexattr lremovexattr fremovexattr removexattrat file_setattr",
	 ATTRIBUTES, 0},
	{"unlink unlinkat rmdir", REMOVED, 0},
	{"mount move_mount", MOUNTED, 1},
	{"umount umount2", MOUNTED, 0},
	{"connect sendto sendmsg sendmmsg", CONNECTED, 0},
	{"bind listen", LISTENED, 0},
	{"accept accept4", ACCEPTED, 0},
};

struct thing {
	struct table_row row;
	unsigned actions; /* a bit for each */
	bool is_absent;	  /* as far as the last call on it showed */
	bool is_new;	  /* the run made it */
	const char *old_name;
};

struct touched {
	struct report report;
	const struct deed *by_syscall[SYSCALL_ROWS_MAX];
	struct table things;
	uint64_t unnamed; /* calls that did something to who knows what */
};

/* Takes over the name. */
static struct thing *thing_named(struct touched *touched, char *name)
{
	struct thing *thing =
		name ? table_row(&touched->things, sizeof(*thing), name, strlen(name)) : NULL;

	touched->unnamed += !name;
	free(name);
	return thing;
}

static void mark(struct thing *thing, enum touch action)
{
	if (!thing)
		return;
	/* What was removed and made again was there before the run. */
	thing->is_new |= action == MADE && !(thing->actions & 1U << REMOVED);
	thing->is_absent = action == REMOVED;
	thing->actions |= 1U << action;
}

static void see_open(struct touched *touched, const struct call *call, uint64_t flags)
{
	const struct description *opened = subject_opened(call);

	if (flags & O_PATH || open_is_unnamed(flags))
		return;
	struct thing *file =
		thing_named(touched, opened ? xstrdup(opened->name) : subject_path(call, 0));

	if (file && flags & O_CREAT && (flags & O_EXCL || file->is_absent))
		mark(file, MADE);
	else if (file && !file->is_new &&
		 ((flags & O_ACCMODE) != O_RDONLY || flags & (O_CREAT | O_TRUNC)))
		mark(file, WRITTEN);
	if ((flags & O_ACCMODE) != O_WRONLY && file && !file->is_new)
		mark(file, READ);
}

static void see_rename(struct touched *touched, const struct call *call)
{
	struct thing *from = thing_named(touched, subject_path(call, 0));
	struct thing *to = thing_named(touched, subject_path(call, 1));
	bool swaps = subject_argument(call, "flags", 0) & RENAME_EXCHANGE;

	mark(from, swaps ? RENAMED : REMOVED);
	mark(to, RENAMED);
	if (!from || !to)
		return;
	to->old_name = from->row.key;
	from->old_name = swaps ? to->row.key : from->old_name;
}

/* A stream socket is bound for a client's sake too, so it counts once it listens. */
static void see_listener(struct touched *touched, const struct call *call)
{
	const struct description *socket = descriptors_before(call, (int)call->args[0]);
	char *address = subject_address(call);

	if (subject_argument(call, "backlog", UINT64_MAX) != UINT64_MAX)
		mark(thing_named(touched,
				 subject_local(call) ?: xstrdup("a port that the kernel chose")),
		     LISTENED);
	else if (address && *address == '/')
		mark(thing_named(touched, xstrdup(address)), MADE);
	else if (address && socket && socket->protocol && !strncmp(socket->protocol, "UDP", 3))
		mark(thing_named(touched, xasprintf("%s (UDP)", address)), LISTENED);
	free(address);
}

static void see_peer(struct touched *touched, const struct call *call, enum touch action)
{
	char *peer = action == ACCEPTED ? subject_peer(call) : subject_address(call);
	char *port = peer && action == ACCEPTED && !strchr("/@", *peer) ? strrchr(peer, ':') : NULL;

	if (port)
		*port = '\0';
	if (peer)
		mark(thing_named(touched, peer), action);
}

static void see_absence(struct touched *touched, const struct call *call)
{
	char *path = syscall_classes(call->syscall) & FILES && !subject_argument(call, "oldpath", 0)
			     ? subject_path(call, 0)
			     : NULL;

	if (path)
		thing_named(touched, path)->is_absent = true;
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct touched *touched = (struct touched *)sink;
	uint64_t flags;

	if (!subjects_known(call) || (call->end != CALL_RETURNED && call->end != CALL_SILENT))
		return;
	const struct deed *deed = touched->by_syscall[syscall_index(
		syscall_counterpart(call->inner ?: call->syscall))];

	if (call->error == ENOENT)
		see_absence(touched, call);
	if (call->error && call->error != EINPROGRESS)
		return;
	if (!deed && subject_open_flags(call, &flags))
		see_open(touched, call, flags);
	else if (deed && deed->action == RENAMED)
		see_rename(touched, call);
	else if (deed && deed->action == LISTENED)
		see_listener(touched, call);
	else if (deed && deed->action >= CONNECTED)
		see_peer(touched, call, deed->action);
	else if (deed)
		mark(thing_named(touched, subject_path(call, deed->path)), deed->action);
}

static bool had(const struct thing *thing, enum touch action)
{
	bool is_temporary = thing->is_new && thing->is_absent;

	if (action == RAN || action >= MOUNTED)
		return thing->actions & 1U << action;
	return is_temporary ? action == TEMPORARY : thing->actions & 1U << action;
}

static int by_name(const void *left, const void *right, const void *context)
{
	(void)context;
	return folders_compare(((const struct table_row *)left)->key,
			       ((const struct table_row *)right)->key);
}

static void put_json(struct text *out, const struct thing *thing, enum touch action)
{
	text_printf(out, "{\"type\":\"touched\",\"action\":\"%s\",\"name\":", action_names[action]);
	json_name(out, thing->row.key);
	if (action == RENAMED) {
		text_put(out, ",\"from\":");
		json_name(out, thing->old_name);
	}
	text_put(out, "}\n");
}

static void put_fold(struct text *out, const struct thing *first, struct fold fold,
		     enum touch action)
{
	char *name =
		xmemdup(first->row.key, fold.count > 1 ? fold.shared - 1 : first->row.key_size);

	text_printf(out, "%-10s  ", action_names[action]);
	escape_name(out, name);
	free(name);
	if (fold.count > 1) {
		text_printf(out, "/ (%zu)", fold.count);
	} else if (action == RENAMED && first->old_name) {
		text_put(out, " from ");
		escape_name(out, first->old_name);
	}
	text_char(out, '\n');
}

static void put_action(const struct touched *touched, void **sorted, enum touch action,
		       struct text *out)
{
	const char **names = xcalloc(touched->things.count + 1, sizeof(*names));
	void **things = xcalloc(touched->things.count + 1, sizeof(*things));
	size_t rows = report_rows(&touched->report, action == RAN ? 2 * USUAL_ROWS : USUAL_ROWS);
	size_t count = 0;
	struct fold *folds;

	for (; *sorted; sorted++) {
		things[count] = *sorted;
		names[count] = ((const struct table_row *)*sorted)->key;
		count += had(*sorted, action);
	}
	bool is_json = touched->report.config->json;
	size_t made = folders_fold(names, is_json ? 0 : count, rows, &folds);
	size_t limit = action >= CONNECTED ? 2 * rows : SIZE_MAX;

	for (size_t i = 0; is_json && i < count; i++)
		put_json(out, things[i], action);
	for (size_t i = 0; i < made && i < limit; i++)
		put_fold(out, things[folds[i].first], folds[i], action);
	grid_put_rest(out, made, limit);
	free(folds);
	free(things);
	free(names);
}

static void on_finish(struct sink *sink, uint64_t time)
{
	struct touched *touched = (struct touched *)sink;
	struct text *out = &touched->report.output->text;
	void **sorted = table_sorted(&touched->things, by_name, NULL);
	bool is_json = touched->report.config->json;
	size_t start = out->len;

	(void)time;
	for (enum touch action = 0; action < ACTIONS; action++)
		put_action(touched, sorted, action, out);
	free(sorted);
	if (touched->unnamed && is_json)
		text_printf(out,
			    "{\"type\":\"touched\",\"action\":\"unknown\",\"name\":null,\"count\":"
			    "%" PRIu64 "}\n",
			    touched->unnamed);
	else if (touched->unnamed)
		text_printf(out, "+++ %" PRIu64 " more, whose paths were not captured +++\n",
			    touched->unnamed);
	else if (out->len == start && !is_json)
		text_put(out, "Nothing was touched.\n");
	report_loss_line(&touched->report, out);
}

static void on_destroy(struct sink *sink)
{
	table_free(&((struct touched *)sink)->things);
	free(sink);
}

struct sink *touched_create(const struct config *config, struct output *output)
{
	static const struct sink_ops ops = {
		.leave = on_leave,
		.lost = report_lost,
		.finish = on_finish,
		.destroy = on_destroy,
	};
	struct touched *touched = report_alloc(sizeof(*touched), &ops, config, output);

	for (size_t i = 0; i < syscall_count(); i++)
		for (size_t j = 0; j < COUNT_OF(deeds); j++)
			if (syscall_is_among(syscall_at(i), deeds[j].calls))
				touched->by_syscall[i] = &deeds[j];
	return &touched->report.sink;
}

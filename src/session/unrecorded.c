#include "session/unrecorded.h"

#include <stdlib.h>

#include "output/path_filter.h"
#include "output/report.h"
#include "output/reports/grid.h"
#include "output/style_notes.h"
#include "syscalls/set.h"

struct unrecorded {
	struct sink sink;
	const struct config *config;
	uint32_t flags; /* enum start_flag: those that were on at any time */
	bool has_tls;
	struct text limits; /* the recorder's options that left out calls which are asked for */
};

static void on_start(struct sink *sink, const struct note_start *start, uint64_t time)
{
	(void)time;
	((struct unrecorded *)sink)->flags |= start->flags;
}

/* A report speaks of all calls, unless it is one of samples. */
static bool sums_up(const struct config *config)
{
	return config->reports.count && !reports_have(config, REPORT_SAMPLES);
}

static bool lacks_calls(const struct config *config, const char *recorded)
{
	struct syscall_set set;

	if ((!config->filter.syscalls_text && !sums_up(config)) ||
	    !syscall_set_parse(&set, recorded, &(struct error){0}))
		return false;
	for (size_t i = 0; i < COUNT_OF(set.rows); i++)
		if (config->filter.syscalls.rows[i] & ~set.rows[i])
			return true;
	return false;
}

static void put_limit(struct text *out, const struct config *config, const char *name,
		      const char *value)
{
	const struct filter_config *filter = &config->filter;
	uint64_t number = strtoull(value, NULL, 10);

	if ((!strcmp(name, "trace") || !strcmp(name, "kept-trace")) && lacks_calls(config, value)) {
		text_printf(out, "-e %s", value);
	} else if (!strcmp(name, "kept-status") && filter->status & ~number &&
		   (filter->status != STATUS_ALL || sums_up(config))) {
		text_put(out, number == STATUS_FAILED	    ? "-Z"
			      : number == STATUS_SUCCESSFUL ? "-z"
							    : "--status");
	} else if (!strcmp(name, "kept-slower-than") && filter->slower_than_ns < number &&
		   (filter->slower_than_ns || sums_up(config))) {
		text_put(out, "--slower-than ");
		text_duration(out, number);
	}
}

static void on_note(struct sink *sink, enum note_type type, const uint8_t *payload, size_t size)
{
	struct unrecorded *self = (struct unrecorded *)sink;
	struct note_switch change;
	struct text limit = {0};

	if (switch_read(type, payload, size, &change)) {
		self->has_tls |= change.kind == SWITCH_TLS;
		self->flags |= change.value && change.kind == SWITCH_STACKS ? START_USER_STACKS : 0;
		self->flags |= change.value && change.kind == SWITCH_WHY_SLOW ? START_WHY_SLOW : 0;
	} else if (type == NOTE_SETTING) {
		char *name = xmemdup(payload, size);
		char *value = name;

		if (strsep(&value, "=") && value)
			put_limit(&limit, self->config, name, value);
		free(name);
	} else if (type == NOTE_KEPT_PATHS && sums_up(self->config) &&
		   !path_filter_is_on(&self->config->filter)) {
		text_put(&limit, "-P or --trace-fds");
	}
	if (limit.len && !strstr(text_string(&self->limits), text_string(&limit)))
		text_printf(&self->limits, "%s%s", self->limits.len ? ", " : "", limit.data);
	text_free(&limit);
}

static void destroy(struct sink *sink)
{
	text_free(&((struct unrecorded *)sink)->limits);
	free(sink);
}

struct sink *unrecorded_create(const struct config *config)
{
	static const struct sink_ops ops = {.start = on_start, .note = on_note, .destroy = destroy};
	struct unrecorded *self = xcalloc(1, sizeof(*self));

	*self = (struct unrecorded){.sink.ops = &ops, .config = config};
	return &self->sink;
}

void unrecorded_describe(const struct sink *sink, struct text *out)
{
	const struct unrecorded *self = (const struct unrecorded *)sink;
	const struct config *config = self->config;
	const struct {
		bool is_asked;
		enum start_flag flag;
		const char *what, *how;
	} needs[] = {
		{config->user_stacks, START_USER_STACKS, "user stacks", "-k"},
		{config->kernel_stacks, START_KERNEL_STACKS, "kernel stacks", "--kernel-stack"},
		{config->why_slow, START_WHY_SLOW, "events of the scheduler", "--why-slow"},
		{config->style.descriptors || config->filter.paths.count, START_DESCRIPTORS,
		 "paths of descriptors", "systrail --record"},
	};

	for (size_t i = 0; i < COUNT_OF(needs); i++)
		if (needs[i].is_asked && !(self->flags & needs[i].flag))
			text_printf(out, "the recording has no %s; record with %s\n", needs[i].what,
				    needs[i].how);
	if (self->flags & START_ABI_IS_UNKNOWN)
		text_put(out, "the file does not show its processor, so syscalls are numbers\n");
	if (config->tls && !self->has_tls)
		text_put(out, "the recording has no plain text of TLS; record with --tls\n");
	if (self->limits.len)
		text_printf(out, "the recording has only the calls that passed %.*s\n",
			    (int)self->limits.len, self->limits.data);
}

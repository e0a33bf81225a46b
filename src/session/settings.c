#include "session/settings.h"

#include <inttypes.h>
#include <stdlib.h>

#include "output/reports/grid.h"
#include "output/slice.h"

static const struct {
	const char *name;
	enum clock_style clock;
	unsigned decimals;
} clocks[] = {
	{"off", CLOCK_STYLE_NONE, 0}, {"s", CLOCK_STYLE_TIME, 0},  {"ms", CLOCK_STYLE_TIME, 3},
	{"us", CLOCK_STYLE_TIME, 6},  {"ns", CLOCK_STYLE_TIME, 9}, {"unix", CLOCK_STYLE_UNIX, 6},
	{"on", CLOCK_STYLE_TIME, 6},
};

char *settings_keep(struct settings *settings, const char *text)
{
	if (!text || !*text)
		return NULL;
	ARRAY_PUSH(settings->kept.items, settings->kept.count, xstrdup(text));
	return settings->kept.items[settings->kept.count - 1];
}

static bool change_clock(struct text_config *text, const char *value, struct error *error)
{
	for (size_t i = 0; i < COUNT_OF(clocks); i++) {
		if (!strcmp(value, clocks[i].name)) {
			text->clock = clocks[i].clock;
			text->clock_decimals = clocks[i].decimals;
			return true;
		}
	}
	return fail(error, "give on, off, unix, or one of s, ms, us and ns");
}

static void change_path(struct settings *settings, const char *path)
{
	char *real = realpath(path, NULL);

	settings->paths[0] = settings_keep(settings, path);
	settings->paths[1] = settings_keep(settings, real);
	settings->now->filter.paths = (struct words){settings->paths, !*path ? 0 : real ? 2 : 1};
	free(real);
}

static bool change_edge(struct slice_edge *edge, const char *value, struct error *error)
{
	struct slice_edge read = {0};

	if (*value && !slice_edge_parse(&read, value, error))
		return false;
	*edge = read;
	return true;
}

bool settings_change(struct settings *settings, enum setting which, const char *value,
		     struct error *error)
{
	struct filter_config *filter = &settings->now->filter;
	bool off = !strcmp(value, "off");

	switch (which) {
	case SETTING_FAILED_ONLY:
		if (!off && strcmp(value, "on") != 0)
			return fail(error, "give on or off");
		filter->status = off ? STATUS_ALL : STATUS_FAILED;
		return true;
	case SETTING_PATH:
		change_path(settings, off ? "" : value);
		return true;
	case SETTING_TIMESTAMPS:
		return change_clock(&settings->now->text, value, error);
	default:
		return change_edge(which == SETTING_SINCE ? &filter->slice.since
							  : &filter->slice.until,
				   off ? "" : value, error);
	}
}

static void put_setting(struct text *out, const char *name, const char *value)
{
	text_printf(out, "%-13s", name);
	for (const char *at = value ?: "off"; *at; at++)
		text_char(out, (char)((unsigned char)*at < ' ' ? '?' : *at));
	text_char(out, '\n');
}

static const char *on_or_off(bool on)
{
	return on ? "on" : "off";
}

static void put_edge(struct text *out, const char *name, struct slice_edge edge)
{
	uint64_t seconds = edge.ns / 1000000000;

	text_printf(out, "%-13s%s", name,
		    edge.kind == EDGE_FROM_END ? "-"
		    : edge.kind		       ? ""
					       : "off");
	if (edge.kind == EDGE_OF_DAY)
		text_printf(out, "%02" PRIu64 ":%02" PRIu64 ":%09.6f", seconds / 3600,
			    seconds / 60 % 60, (double)(edge.ns % 60000000000) / 1e9);
	else if (edge.kind)
		text_duration(out, edge.ns);
	text_char(out, '\n');
}

void settings_describe(const struct settings *settings, struct text *out)
{
	const struct config *now = settings->now;
	const struct filter_config *filter = &now->filter;
	const char *clock = "on";

	for (size_t i = COUNT_OF(clocks); i--;)
		if (clocks[i].clock == now->text.clock &&
		    (!now->text.clock || clocks[i].decimals == now->text.clock_decimals))
			clock = clocks[i].name;
	put_setting(out, "trace", filter->syscalls_text ?: "all");
	text_put(out, "slower-than  ");
	text_duration(out, filter->slower_than_ns);
	text_char(out, '\n');
	put_setting(out, "where", filter->where);
	put_setting(out, "failed-only", on_or_off(filter->status == STATUS_FAILED));
	for (size_t i = 0; !i || i < filter->paths.count; i++)
		put_setting(out, "trace-path", filter->paths.count ? filter->paths.items[i] : NULL);
	put_setting(out, "timestamps", clock);
	put_setting(out, "decode-fds",
		    now->style.descriptors == DETAIL_ALL ? "all"
							 : on_or_off(now->style.descriptors));
	text_printf(out, "string-limit %u\n", now->style.string_limit);
	if (now->mode == MODE_REPLAY) {
		put_edge(out, "since", filter->slice.since);
		put_edge(out, "until", filter->slice.until);
		return;
	}
	put_setting(out, "stacks", on_or_off(now->user_stacks));
	put_setting(out, "why-slow", on_or_off(now->why_slow));
	put_setting(out, "tls", on_or_off(now->tls));
	text_printf(out, now->sample_hz ? "sample       %u\n" : "sample       off\n",
		    now->sample_hz);
}

void settings_free(struct settings *settings)
{
	for (size_t i = 0; i < settings->kept.count; i++)
		free(settings->kept.items[i]);
	free(settings->kept.items);
}

#include "source/perf/counter_events.h"

#include <errno.h>
#include <stdlib.h>
#include <tracefs.h>

#include "base/alloc.h"
#include "base/file.h"
#include "model/counter_names.h"

struct counting_unit {
	char *folder;
	struct text file; /* the one read last */
	struct counter_event *event;
};

/* The config that the text starts with, or NULL. */
static __u64 *config_named(struct perf_event_attr *attr, const char *text, size_t length)
{
	const char *const names[] = {"config", "config1", "config2"};
	__u64 *const configs[] = {&attr->config, &attr->config1, &attr->config2};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strlen(names[i]) == length && !strncmp(names[i], text, length))
			return configs[i];
	return NULL;
}

/* A format such as "config:0-7,32-35" says where the bits go, the lowest first. */
static bool place_bits(struct perf_event_attr *attr, char *format, uint64_t value)
{
	char *at = format + strcspn(format, ":");
	__u64 *config = config_named(attr, format, (size_t)(at - format));

	while (config && (*at == ':' || *at == ',')) {
		unsigned long bit = strtoul(at + 1, &at, 10);
		unsigned long last = *at == '-' ? strtoul(at + 1, &at, 10) : bit;

		for (; bit <= last && bit < 64; bit++, value >>= 1)
			*config = (*config & ~(UINT64_C(1) << bit)) | (value & 1) << bit;
	}
	return config && !value;
}

/* TERM=VALUE, or TERM for a value of 1. */
static bool set_term(struct counting_unit *unit, char *term, struct error *error)
{
	const char *name = strsep(&term, "=");
	__u64 *config = config_named(&unit->event->attr, name, strlen(name));
	char *end = NULL;

	errno = 0;
	uint64_t value = term ? strtoull(term, &end, 0) : 1;

	if (!*name || (term && (errno || end == term || *end || *term == '-')))
		return fail(error, "'%s=%s' is not TERM=NUMBER", name, term ? term : "");
	if (config)
		*config = value;
	else if (!file_read(&unit->file, "%s/format/%s", unit->folder, name))
		unit->event->lacking = true;
	else if (!place_bits(&unit->event->attr, unit->file.data, value))
		return fail(error, "the value does not fit in %s, which is %.*s", name,
			    (int)strcspn(unit->file.data, "\n"), unit->file.data);
	return true;
}

/* The name of one of the unit's events stands for its terms. */
static bool set_term_or_event(struct counting_unit *unit, char *word, struct error *error)
{
	struct text terms = {0};
	bool ok = true;

	if (!file_read(&terms, "%s/events/%s", unit->folder, word)) {
		text_free(&terms);
		return set_term(unit, word, error);
	}
	if (file_read(&unit->file, "%s/events/%s.scale", unit->folder, word))
		unit->event->scale = strtod(unit->file.data, NULL);
	/* A value of "?" is left for the user to give. */
	for (char *rest, *term = strtok_r(terms.data, ",\n", &rest); ok && term;
	     term = strtok_r(NULL, ",\n", &rest))
		ok = strchr(term, '?') || set_term(unit, term, error);
	text_free(&terms);
	return ok;
}

static bool read_unit(struct counting_unit *unit, struct counter_spec *spec, struct error *error)
{
	unit->event->lacking = !file_read(&unit->file, "%s/type", unit->folder);
	if (unit->event->lacking)
		return true;
	unit->event->attr.type = (uint32_t)strtoul(unit->file.data, NULL, 10);
	if (file_read(&unit->file, "%s/cpumask", unit->folder))
		return fail(error,
			    "%s counts for whole processors, not for threads; use perf stat -a",
			    spec->group);
	for (char *rest = spec->member; rest;)
		if (!set_term_or_event(unit, strsep(&rest, ","), error))
			return false;
	return true;
}

static void find_tracepoint(struct counter_event *event, const struct counter_spec *spec)
{
	char *id = tracefs_event_file_read(NULL, spec->group, spec->member, "id", NULL);

	event->attr.type = PERF_TYPE_TRACEPOINT;
	event->attr.config = id ? strtoull(id, NULL, 10) : 0;
	event->lacking = !id;
	free(id);
}

bool counter_event_find(struct counter_event *event, const char *name, const char *units,
			struct error *error)
{
	struct counter_spec spec;

	if (!counter_parse(name, &spec, error))
		return false;
	*event = (struct counter_event){
		.attr = {.type = spec.type,
			 .config = spec.config,
			 .exclude_user = spec.kernel_only,
			 .exclude_kernel = spec.user_only,
			 .exclude_hv = spec.user_only || spec.kernel_only},
		.scale = 1,
	};
	if (spec.form == COUNTER_TRACEPOINT)
		find_tracepoint(event, &spec);
	if (spec.form != COUNTER_OF_UNIT)
		return true;
	struct counting_unit unit = {.folder = xasprintf("%s/%s", units, spec.group),
				     .event = event};
	bool ok = read_unit(&unit, &spec, error) ||
		  fail(error, "cannot count %s: %s", name, error->text);

	free(unit.folder);
	text_free(&unit.file);
	return ok;
}

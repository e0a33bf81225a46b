/* The options that add a source of records, or size one. */
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/units.h"
#include "cli/choices.h"
#include "cli/option_values.h"
#include "model/counter_names.h"
#include "source/perf/sampler.h"

#define KIB ((uint64_t)1024)

bool read_source(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {
		{"auto", SOURCE_BEST}, {"tracefs", SOURCE_TRACEFS}, {"bpf", SOURCE_BPF}, {0}};
	unsigned choice = 0;
	bool ok = choose_one(choices, value, &choice, error);

	parser->config->source = choice;
	return ok;
}

bool read_capture(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {{"auto", CAPTURE_BY_BEST},
						{"bpf", CAPTURE_BY_BPF},
						{"tracefs", CAPTURE_BY_TRACEFS},
						{"none", CAPTURE_NOTHING},
						{0}};
	unsigned choice = 0;
	bool ok = choose_one(choices, value, &choice, error);

	parser->config->capture = choice;
	return ok;
}

/* A frame always has its source line, where that is known. */
bool read_stack_kind(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {{"symbol", 0}, {"source", 0}, {0}};
	unsigned ignored;

	parser->config->user_stacks = true;
	return !value || choose_one(choices, value, &ignored, error);
}

bool read_library_calls(struct parser *parser, const char *value, struct error *error)
{
	(void)error;
	return words_keep(&parser->config->library_calls, value ? value : "*");
}

bool read_sample(struct parser *parser, const char *value, struct error *error)
{
	uint64_t hz = SAMPLE_HZ_DEFAULT;
	bool ok = !value || parse_number(value, 1, SAMPLE_HZ_MAX, &hz, error);

	parser->config->sample_hz = (uint32_t)hz;
	return ok;
}

bool read_watch(struct parser *parser, const char *value, struct error *error)
{
	(void)error;
	return words_keep(&parser->config->watches, value);
}

bool read_probe(struct parser *parser, const char *value, struct error *error)
{
	(void)error;
	return words_keep(&parser->config->probes, value);
}

bool read_probe_file(struct parser *parser, const char *value, struct error *error)
{
	(void)error;
	return words_keep(&parser->config->probe_files, value);
}

bool read_event(struct parser *parser, const char *value, struct error *error)
{
	(void)error;
	return words_keep(&parser->config->events, value);
}

static bool keep_counter(struct words *names, const char *name, struct error *error)
{
	struct counter_spec spec;

	if (!counter_parse(name, &spec, error))
		return false;
	for (size_t i = 0; i < names->count; i++)
		if (counter_names_agree(names->items[i], name))
			return true;
	return words_keep(names, name);
}

bool read_counters(struct parser *parser, const char *value, struct error *error)
{
	bool ok = true;

	parser->config->counters = true;
	while (ok && value) {
		size_t length = counter_name_length(value);
		char *name = xmemdup(value, length);

		ok = keep_counter(&parser->config->counter_names, name, error);
		free(name);
		value = value[length] ? value + length + 1 : NULL;
	}
	return ok;
}

bool read_buffer_size(struct parser *parser, const char *value, struct error *error)
{
	uint64_t *size = &parser->config->buffer_size;
	uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);

	if (!parse_size(value, size, error))
		return false;
	if (*size < 4 * KIB)
		return fail(error, "a ring needs at least 4K");
	if (*size > memory / 2 / (uint64_t)cpus)
		return fail(error,
			    "%ld rings of %s would take more than half of this machine's memory",
			    cpus, value);
	return true;
}

bool read_spool_limit(struct parser *parser, const char *value, struct error *error)
{
	return parse_size(value, &parser->config->spool_limit, error);
}

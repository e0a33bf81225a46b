#include "session/flight_files.h"

#include "recording/packing.h"

#define FILES_KEPT 10

static void feed_lookup(void *context, const struct chunk *chunk, const void *payload)
{
	if (chunk->kind == ENTRY_LOOKUP)
		unpacker_feed(context, &(struct chunk){CHUNK_NOTE, chunk->id, chunk->size, 0},
			      payload);
}

static void feed_rest(void *context, const struct chunk *chunk, const void *payload)
{
	if (chunk->kind != ENTRY_LOOKUP)
		unpacker_feed(context, chunk, payload);
}

void flight_files_feed(const struct flight *flight, struct pipeline *pipeline)
{
	struct unpacker unpacker = {.out = pipeline->input};

	flight_play(flight, (struct chunk_sink){feed_lookup, &unpacker});
	flight_play(flight, (struct chunk_sink){feed_rest, &unpacker});
	unpacker_free(&unpacker);
}

static void pass_on(void *context, const char *bytes, size_t size)
{
	text_add(&((struct output *)context)->text, bytes, size);
	output_flush(context);
}

static bool replay(struct flight_files *files, const struct config *config, struct error *error)
{
	struct pipeline *live = files->live;
	struct pipeline pipeline;
	struct error later;
	bool ok = pipeline_open(&pipeline, config, error) && pipeline_begin(&pipeline, error);

	if (ok && !config->output) {
		pipeline.output.divert = pass_on;
		pipeline.output.divert_context = &live->output;
		pipeline.output.color = live->output.color;
		pipeline.output.terminal = live->output.terminal;
	}
	if (ok) {
		pipeline_start(&pipeline, NULL, (struct sinks){0});
		flight_files_feed(live->flight, &pipeline);
		pipeline_finish(&pipeline);
	}
	return pipeline_close(&pipeline, ok ? error : &later) && ok;
}

static void tell_written(struct text *out, const struct config *config, const char *description)
{
	text_put(out, config->record || config->output ? "wrote " : "showed ");
	if (config->record)
		text_printf(out, "%s%s", config->record, config->output ? " and " : ": ");
	if (config->output)
		text_printf(out, "%s: ", config->output);
	text_printf(out, "%s\n", description);
}

/* A stream cannot be shortened again, so it gets only the first dumps of a storm. */
static void write_dump(void *context, const char *description, bool requested)
{
	struct flight_files *files = context;
	struct text *remarks = &files->live->remarks;
	struct config config = *files->live->config;
	bool streams = !config_dumps_to_files(&config) && !config_records_only(&config);
	bool ours = files->written;

	files->triggered += !requested;
	if (streams && !requested && files->triggered > files->traces.keep) {
		if (files->triggered == files->traces.keep + 1)
			text_printf(
				remarks,
				"that makes %lu dumps; from now on only SIGUSR1 and 'dump' write "
				"one. With -o FILE the newest are kept\n",
				files->traces.keep);
		return;
	}
	config.history = (struct history_config){.is_dump = true};
	config.interactive = false;
	config.output = streams ? NULL : config.output;
	files->written++;
	if ((!config.output || numbered_move_aside(&files->traces, ours, &files->error)) &&
	    (!config.record || numbered_move_aside(&files->recordings, ours, &files->error)) &&
	    replay(files, &config, &files->error))
		tell_written(remarks, &config, description);
	else
		text_printf(remarks, "%s\n", files->error.text);
}

static void fall_short(void *context, uint64_t held_ns)
{
	struct text *remarks = &((struct flight_files *)context)->live->remarks;

	text_put(remarks, "at this rate the flight recorder holds only ");
	text_seconds(remarks, held_ns, 1);
	text_put(remarks, " s; give --keep-last a larger size, or trace less with -e\n");
}

struct flight_writer flight_files_init(struct flight_files *files, struct pipeline *live)
{
	const struct config *config = live->config;
	struct numbered names = {.keep = config->history.file_count ? config->history.file_count
								    : FILES_KEPT,
				 .keeps_first = true};

	*files = (struct flight_files){.live = live, .traces = names, .recordings = names};
	files->traces.path = config->output;
	files->recordings.path = config->record;
	return (struct flight_writer){write_dump, fall_short, files};
}

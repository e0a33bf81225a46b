#include "recording/recording.h"

#include <sys/param.h>

#include "recording/recorder.h"

bool recording_open(struct recording *recording, const struct config *config, struct error *error)
{
	*recording = (struct recording){
		config, .files = {config->record, .keep = config->history.file_count}};
	recording->recorder = recorder_create(config->record, config->history.is_dump, error);
	return recording->recorder;
}

static bool begin_part(struct recording *recording, bool ours, struct error *error)
{
	bool finished = recorder_finish(recording->recorder, error);

	recording->recorder = NULL;
	return finished && numbered_move_aside(&recording->files, ours, error) &&
	       (recording->recorder = recorder_create(recording->config->record, true, error)) &&
	       recorder_begin(recording->recorder, error);
}

bool recording_begin(struct recording *recording, struct error *error)
{
	if (!recording->recorder)
		return true;
	return recording->config->history.part_bytes ? begin_part(recording, false, error)
						     : recorder_begin(recording->recorder, error);
}

static void save(void *context, const struct chunk *chunk, const void *payload)
{
	const struct recording *recording = context;

	if (recording->recorder)
		recorder_feed(recording->recorder, chunk, payload);
}

static void end_stream(struct recording *recording)
{
	save(recording, &(struct chunk){.kind = CHUNK_MARK, .time = UINT64_MAX}, NULL);
}

/* A part holds at least as much as its opening, however small the limit. */
static void rotate_if_full(void *context, uint64_t time)
{
	struct recording *recording = context;

	if (!recording->recorder ||
	    recorder_size(recording->recorder) <
		    MAX(recording->config->history.part_bytes, 2 * recording->opening_size))
		return;
	tape_cut(recording->tape, time, &recording->opening);
	save(recording, &(struct chunk){CHUNK_NOTE, NOTE_PAUSED, .time = time}, "");
	end_stream(recording);
	if (!begin_part(recording, true, &recording->error))
		return;
	tape_put_opening(recording->tape, &recording->opening,
			 (struct chunk_sink){save, recording});
	recording->opening_size = recorder_size(recording->recorder);
}

void recording_start(struct recording *recording, bool thins, struct sinks *sinks)
{
	bool rotates = recording->recorder && recording->config->history.part_bytes;

	if (recording->recorder)
		recording->tape = tape_create(
			recording->config, thins,
			(struct tape_listener){{save, recording}, rotates ? rotate_if_full : NULL},
			sinks);
}

bool recording_failed(const struct recording *recording)
{
	return recording->error.text[0] ||
	       (recording->recorder && recorder_failed(recording->recorder));
}

bool recording_close(struct recording *recording, struct error *error)
{
	if (recording->tape) {
		tape_flush(recording->tape);
		end_stream(recording);
	}
	bool ok = recorder_finish(recording->recorder, error);

	if (recording->error.text[0]) {
		*error = recording->error;
		ok = false;
	}
	tape_destroy(recording->tape);
	text_free(&recording->opening.state);
	return ok;
}

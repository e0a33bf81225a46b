#include "output/text_files.h"

#include <stdlib.h>
#include <sys/queue.h>

#include "base/alloc.h"
#include "base/map.h"
#include "base/units.h"
#include "output/style_notes.h"
#include "output/text.h"
#include "output/time_of_day.h"

/* A text sink has nothing more to do by time once this long has passed since its last event. */
#define BUSY_NS (250 * NS_PER_MS)

struct thread_file {
	LIST_ENTRY(thread_file) link;
	bool busy;
	uint64_t busy_until; /* 0 until the next tick */
	struct output output;
	struct sink *sink;
};

struct text_files {
	struct sink sink;
	struct config config; /* with the style as it is now, for files to come */
	struct error *error;
	struct note_start start;
	struct note_clock clock;
	struct text_calls calls;
	LIST_HEAD(, thread_file) busy; /* only these get ticks, however many threads sleep */
	struct map open;	       /* by tid */
	struct map written; /* the ids that have had a file: a reused one must not empty it */
};

static void keep_first(struct text_files *files, const struct error *error)
{
	if (!files->error->text[0])
		*files->error = *error;
}

static struct thread_file *open_file(struct text_files *files, int32_t tid)
{
	struct thread_file *file = xcalloc(1, sizeof(*file));
	char *name = xasprintf("%s.%d", files->config.output, tid);
	bool append = files->config.append || map_get(&files->written, (uint32_t)tid);
	struct error error;

	if (!output_open(&file->output, name, OUTPUT_OWN | (append ? OUTPUT_APPEND : 0), &error) ||
	    !output_begin(&file->output, &error)) {
		keep_first(files, &error);
		file->output.error = error.code;
	}
	free(name);
	output_spare_descriptor(&file->output);
	file->output.color = files->config.text.color == COLOR_ALWAYS;
	file->sink = text_sink_create(&files->config, &file->output, &files->calls);
	SINK_CALL(file->sink, start, &files->start, 0);
	SINK_CALL(file->sink, note, NOTE_CLOCK, (const uint8_t *)&files->clock,
		  sizeof(files->clock));
	map_put(&files->open, (uint32_t)tid, file);
	map_put(&files->written, (uint32_t)tid, files);
	return file;
}

static void close_file(struct text_files *files, int32_t tid)
{
	struct thread_file *file = map_remove(&files->open, (uint32_t)tid);
	struct error error;

	if (!file)
		return;
	if (file->busy)
		LIST_REMOVE(file, link);
	SINK_CALL(file->sink, destroy);
	if (!output_close(&file->output, &error))
		keep_first(files, &error);
	text_free(&file->output.text);
	free(file);
}

static struct sink *wake(struct text_files *files, struct thread_file *file)
{
	if (!file->busy)
		LIST_INSERT_HEAD(&files->busy, file, link);
	file->busy = true;
	file->busy_until = 0;
	return file->sink;
}

static struct sink *sink_of(struct sink *sink, const struct task *task)
{
	struct text_files *files = (struct text_files *)sink;
	struct thread_file *file = map_get(&files->open, (uint32_t)task->tid);

	return wake(files, file ? file : open_file(files, task->tid));
}

static void on_enter(struct sink *sink, const struct call *call)
{
	struct sink *text = sink_of(sink, call->task);

	SINK_CALL(text, enter, call);
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct sink *text = sink_of(sink, call->task);

	SINK_CALL(text, leave, call);
}

static void on_sample(struct sink *sink, const struct call *sample)
{
	struct sink *text = sink_of(sink, sample->task);

	SINK_CALL(text, sample, sample);
}

static void on_signal(struct sink *sink, const struct signal_event *event)
{
	struct sink *text = sink_of(sink, event->task);

	SINK_CALL(text, signal, event);
}

static void on_stop(struct sink *sink, const struct signal_event *event)
{
	struct sink *text = sink_of(sink, event->task);

	SINK_CALL(text, stop, event);
}

static void leave_file(struct text_files *files, const struct task_event *superseded)
{
	struct thread_file *file = map_get(&files->open, (uint32_t)superseded->other);
	struct task_event unshown = *superseded;

	unshown.quiet = true;
	if (file)
		SINK_CALL(file->sink, task, &unshown);
	close_file(files, superseded->other);
}

static void on_task(struct sink *sink, const struct task_event *event)
{
	struct text_files *files = (struct text_files *)sink;
	struct sink *text = sink_of(sink, event->task);

	SINK_CALL(text, task, event);
	if (event->change == TASK_EXITED || event->change == TASK_DETACHED)
		close_file(files, event->task->tid);
	/* The execve goes on in the leader's file. */
	if (event->change == TASK_SUPERSEDED)
		leave_file(files, event);
}

/* Any thread's records may be among the lost ones. */
static void on_lost(struct sink *sink, const struct lost_event *event)
{
	struct text_files *files = (struct text_files *)sink;
	size_t cursor = 0;

	for (struct thread_file *file; (file = map_next(&files->open, &cursor));) {
		struct sink *text = wake(files, file);

		SINK_CALL(text, lost, event);
	}
}

static void on_tick(struct sink *sink, uint64_t time)
{
	struct text_files *files = (struct text_files *)sink;

	for (struct thread_file *file = LIST_FIRST(&files->busy), *next; file; file = next) {
		next = LIST_NEXT(file, link);
		SINK_CALL(file->sink, tick, time);
		output_flush(&file->output);
		if (file->output.error && !files->error->text[0])
			output_describe_error(&file->output, files->error);
		if (!file->busy_until)
			file->busy_until = time + BUSY_NS;
		file->busy = time < file->busy_until;
		if (!file->busy)
			LIST_REMOVE(file, link);
	}
}

static void on_note(struct sink *sink, enum note_type type, const uint8_t *payload, size_t size)
{
	struct text_files *files = (struct text_files *)sink;
	size_t cursor = 0;

	if (type != NOTE_SWITCH && type != NOTE_CLOCK)
		return;
	time_of_day_take_note(&files->clock, type, payload, size);
	style_take_note(&files->config.style, type, payload, size);
	timestamps_take_note(&files->config.text, type, payload, size);
	for (struct thread_file *file; (file = map_next(&files->open, &cursor));)
		SINK_CALL(file->sink, note, type, payload, size);
}

static void on_start(struct sink *sink, const struct note_start *start, uint64_t time)
{
	(void)time;
	((struct text_files *)sink)->start = *start;
	((struct text_files *)sink)->clock = time_of_day_start(start);
}

static void destroy(struct sink *sink)
{
	struct text_files *files = (struct text_files *)sink;

	map_free(&files->open, NULL);
	map_free(&files->written, NULL);
	text_calls_free(&files->calls);
	free(files);
}

struct sink *text_files_create(const struct config *config, struct error *error)
{
	static const struct sink_ops ops = {
		.start = on_start,
		.enter = on_enter,
		.leave = on_leave,
		.sample = on_sample,
		.signal = on_signal,
		.stop = on_stop,
		.task = on_task,
		.lost = on_lost,
		.note = on_note,
		.tick = on_tick,
		.destroy = destroy,
	};
	struct text_files *files = xcalloc(1, sizeof(*files));

	files->sink.ops = &ops;
	files->config = *config;
	files->error = error;
	return &files->sink;
}

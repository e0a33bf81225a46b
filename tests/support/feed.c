#include "support/feed.h"

#include "base/text.h"
#include "model/arch.h"
#include "tracker/decoders.h"

struct fed_tracker feed_open(struct sink *sink)
{
	struct tracker *tracker =
		tracker_create(&(struct tracker_options){.decoders = all_decoders, .sink = sink});
	struct adapters *adapters = adapters_create(tracker_consumer(tracker));

	return (struct fed_tracker){tracker, adapters, adapters_input(adapters)};
}

void feed_close(struct fed_tracker fed)
{
	adapters_finish(fed.adapters);
	tracker_finish(fed.tracker);
	adapters_destroy(fed.adapters);
	tracker_destroy(fed.tracker);
}

void feed_note(struct record_sink to, enum note_type type, const void *payload, size_t size)
{
	to.record(to.context, &(struct record){.kind = RECORD_NOTE,
					       .value = type,
					       .data = payload,
					       .size = (uint32_t)size});
}

void feed_format(struct record_sink to, const char *system, const char *name, int id,
		 const char *const fields[3])
{
	struct text note = {0};

	text_add(&note, system, strlen(system) + 1);
	text_printf(&note,
		    "name: %s\nID: %d\nformat:\n"
		    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
		    "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
		    "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n",
		    name, id);
	for (int i = 0; i < 3 && fields[i]; i++)
		text_printf(&note, "\tfield:long %s;\toffset:%d;\tsize:%d;\tsigned:1;\n", fields[i],
			    8 + 8 * i, strstr(fields[i], "[2]") ? 16 : 8);
	text_put(&note, "\nprint fmt: \"\"\n");
	feed_note(to, NOTE_FORMAT, note.data, note.len);
	text_free(&note);
}

void feed_start(struct record_sink to, uint32_t start_flags, int32_t tid)
{
	struct note_start start = {.abi = host_arch.native, .flags = start_flags};
	struct note_thread thread = {
		.kernel_tid = tid, .tid = tid, .pid = tid, .abi = host_arch.native};

	feed_note(to, NOTE_START, &start, sizeof(start));
	feed_note(to, NOTE_THREAD, &thread, sizeof(thread));
}

void feed_event(struct record_sink to, uint64_t time, struct feed_event event)
{
	to.record(to.context, &(struct record){.time = time,
					       .data = (const uint8_t *)&event,
					       .size = sizeof(event)});
}

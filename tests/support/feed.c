#include "support/feed.h"

#include "base/text.h"
#include "model/arch.h"

void feed_note(struct merge_consumer to, enum note_type type, const void *payload, size_t size)
{
	to.record(to.context, &(struct record){.kind = RECORD_NOTE,
					       .value = type,
					       .data = payload,
					       .size = (uint32_t)size});
}

void feed_format(struct merge_consumer to, const char *system, const char *name, int id,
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
	for (int i = 0; i < 3; i++)
		text_printf(&note, "\tfield:long %s;\toffset:%d;\tsize:8;\tsigned:1;\n", fields[i],
			    8 + 8 * i);
	text_put(&note, "\nprint fmt: \"\"\n");
	feed_note(to, NOTE_FORMAT, note.data, note.len);
	text_free(&note);
}

void feed_start(struct merge_consumer to, uint32_t start_flags, int32_t tid)
{
	struct note_start start = {.abi = host_arch.native, .flags = start_flags};
	struct note_thread thread = {
		.kernel_tid = tid, .tid = tid, .pid = tid, .abi = host_arch.native};

	feed_note(to, NOTE_START, &start, sizeof(start));
	feed_note(to, NOTE_THREAD, &thread, sizeof(thread));
}

void feed_event(struct merge_consumer to, uint64_t time, struct feed_event event)
{
	to.record(to.context, &(struct record){.time = time,
					       .data = (const uint8_t *)&event,
					       .size = sizeof(event)});
}

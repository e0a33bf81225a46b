/*
 * Upgrades the tracefs records of older files. There a per-call event can be a call, alone or
 * beside raw_syscalls, and a thread that BPF stood in for has some records twice.
 */
#pragma once

#include "recording/upgrade/old_threads.h"

/* Set stream, and leave the rest zero. */
struct old_records {
	struct old_stream *stream;
	struct map formats;
	struct map held; /* by thread: a per-call entry whose copies may yet be marked as inexact */
	bool has_marks;
	bool had_loss;
};

void old_records_see_note(struct old_records *records, const struct record *note);
void old_records_take(struct old_records *records, const struct record *record);
/* The stream has come to this time. */
void old_records_advance(struct old_records *records, uint64_t time);
void old_records_free(struct old_records *records);

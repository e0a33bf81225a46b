/* Makes events of the records of raw_syscalls, and of those of threads' lives and signals. */
#pragma once

#include "stream/call_abi.h"

/* Set assembly, and leave the rest zero. */
struct tracefs_adapter {
	struct assembly *assembly;
	struct merge *merge; /* that gives the records of a live trace, or NULL */
	struct call_abi abi;
	struct adapted_format *formats;
	size_t format_count;
};

/* Learns the formats, and which of them the user wants to see as they are. */
void tracefs_adapter_see_note(struct tracefs_adapter *adapter, const struct record *note);
/* Gives out the record's event. Any other record, and one that the user wants, is passed on. */
void tracefs_adapter_take(struct tracefs_adapter *adapter, const struct record *record);
/* Whether this is the record of a thread's end, and the user wants to see it. */
bool tracefs_adapter_shows_end(const struct tracefs_adapter *adapter, const struct record *record);
/* Whether there may be such records. */
bool tracefs_adapter_shows_ends(const struct tracefs_adapter *adapter);
void tracefs_adapter_free(struct tracefs_adapter *adapter);

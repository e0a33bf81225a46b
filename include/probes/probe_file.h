/*
 * Reads the files of --probe-file: one spec a line, "event SYSTEM:NAME" for a tracepoint, and
 * comments after #.
 */
#pragma once

#include "base/error.h"
#include "base/text.h"

#define PROBE_FILE_EVENT "event "

/*
 * Calls add for each spec in the file. If add fails, having set the error, this stops, puts the
 * file's name and the line's number before the message, and returns false.
 */
bool probe_file_read(const char *path, bool (*add)(void *context, const char *spec, bool is_event),
		     void *context, struct error *error);

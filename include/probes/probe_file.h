/* Probe files: one spec a line, "event SYSTEM:NAME" for a tracepoint, and # comments. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#define PROBE_FILE_EVENT "event "

/* Calls add for each spec until that fails, and then puts the file and the line before the error.
 */
bool probe_file_read(const char *path, bool (*add)(void *context, const char *spec, bool is_event),
		     void *context, struct error *error);

/* The kernel's own reason for refusing a probe, filter or trigger. */
#pragma once

#include <stdbool.h>

#include "base/text.h"

/*
 * Finds the newest entry about command in the text of an error_log file, which may also hold other
 * people's. Appends its message and the word that it points at, and returns whether there was one.
 */
bool error_log_explain(struct text *out, const char *log, const char *command);
/* Whether the log has entries, and each of them is about command. */
bool error_log_is_only_about(const char *log, const char *command);

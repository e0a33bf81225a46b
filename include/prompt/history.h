/* Readline's history, kept in systrail/history under the XDG state directory. */
#pragma once

/* Loads it, and returns its path to be freed, or NULL if it cannot be kept. */
char *history_open(void);
/* Appends at once, so that no way of ending loses a line and two prompts can share the file. */
void history_remember(const char *path, const char *line);

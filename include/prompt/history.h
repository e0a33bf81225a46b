/* Readline's history, kept in systrail/history under the XDG state directory. */
#pragma once

/*
 * Loads the history into readline. Returns the file's path, for the caller to free, or NULL if no
 * history can be kept.
 */
char *history_open(void);
/*
 * Adds a line to the history, and at once to the file, so that no way of ending loses it and two
 * prompts can share the file.
 */
void history_remember(const char *path, const char *line);

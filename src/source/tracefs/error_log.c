#include "source/tracefs/error_log.h"

#include <ctype.h>
#include <sys/param.h>

#define MESSAGE_MARK ": error: "
#define COMMAND_MARK "\n  Command: "

/* An entry may hold only a part of the command, such as its filter, and may cut a long one. */
static bool is_about(const char *entry, const char *command)
{
	const char *logged = entry + strcspn(entry, "\n");

	if (strncmp(logged, COMMAND_MARK, strlen(COMMAND_MARK)) != 0)
		return false;
	logged += strlen(COMMAND_MARK);
	size_t len = strcspn(logged, "\n");

	while (len && isspace((unsigned char)logged[len - 1]))
		len--;
	return len && memmem(command, strlen(command), logged, MIN(len, 200));
}

bool error_log_is_only_about(const char *log, const char *command)
{
	for (const char *at = log; (at = strstr(at, MESSAGE_MARK)); at++)
		if (!is_about(at, command))
			return false;
	return strstr(log, MESSAGE_MARK);
}

bool error_log_explain(struct text *out, const char *log, const char *command)
{
	const char *found = NULL;

	for (const char *at = log; (at = strstr(at, MESSAGE_MARK)); at++)
		if (is_about(at, command))
			found = at + strlen(MESSAGE_MARK);
	if (!found)
		return false;
	text_add(out, found, strcspn(found, "\n"));

	const char *line = found + strcspn(found, "\n") + 1;
	size_t len = strcspn(line, "\n");
	const char *caret = line + len + strspn(line + len, "\n");
	size_t column = strspn(caret, " ");

	if (caret[column] == '^' && column < len)
		text_printf(out, " (at '%.*s')", (int)strcspn(line + column, " \n"), line + column);
	return true;
}

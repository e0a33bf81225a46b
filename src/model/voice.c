#include "model/voice.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void voice_say(struct voice voice, const char *format, ...)
{
	va_list args;
	char *lines;

	va_start(args, format);
	int size = vasprintf(&lines, format, args);

	va_end(args);
	if (size < 0)
		return;
	voice.say(voice.context, lines);
	free(lines);
}

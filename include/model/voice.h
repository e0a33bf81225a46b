/* Where a part of a live run sends what it has to tell the user. */
#pragma once

struct voice {
	void (*say)(void *context, const char *lines);
	void *context;
};

void voice_say(struct voice voice, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The options as the prompt has changed them, live or over a recording. */
#pragma once

#include "model/config.h"
#include "prompt/controls.h"

struct settings {
	struct config *now;
	struct words kept; /* the strings that it has been given */
	char *paths[2];	   /* of trace-path: as typed, and the real one */
};

/* A copy that lasts as long as the settings do; NULL for an empty text. */
char *settings_keep(struct settings *settings, const char *text);
bool settings_change(struct settings *settings, enum setting which, const char *value,
		     struct error *error);
/* Appends each setting, as the command that would make it. */
void settings_describe(const struct settings *settings, struct text *out);
void settings_free(struct settings *settings);

/* Changes -k, -y, -s and --why-slow while the trace runs. */
#pragma once

#include "base/error.h"
#include "prompt/controls.h"
#include "wire/note.h"

struct session;

/* The value is as for a struct note_switch. */
bool session_switch(struct session *session, enum switch_kind kind, uint32_t value,
		    struct error *error);
/* Replaces the test of --where. An empty one is none. */
bool session_set_where(struct session *session, const char *test, struct error *error);
bool session_set(struct session *session, enum setting which, const char *value,
		 struct error *error);
/* From now on the stream says what descriptors refer to. */
bool session_follow_descriptors(struct session *session, struct error *error);

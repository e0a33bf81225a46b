/* What the prompt can ask of a live trace's past and present. */
#pragma once

#include "session/session.h"

/* Makes a report or a recording of the trace so far. */
bool session_review(struct session *session, const struct review *review, struct text *out,
		    struct error *error);
/* Has each thread shown with its stack, as soon as the stream has come to this moment. */
void session_ask_threads(struct session *session);
/* For the session's own sink to call with each note. */
void session_answer_threads(struct session *session, enum note_type type, const uint8_t *payload,
			    size_t size);

/* Chooses the capture, and opens the sources that the options call for. */
#pragma once

#include "session/session.h"

/* Sets session->capture, as --capture asks. It posts notes, but none that the tracker needs first.
 */
bool session_choose_capture(struct session *session, struct error *error);
/* Fills in session->sources, and opens the pid list. */
bool session_open_sources(struct session *session, struct error *error);

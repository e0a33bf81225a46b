/* Upgrades what the BPF programs of version 2 wrote: sifted calls, stand-ins and sent signals. */
#pragma once

#include "recording/upgrade/old_threads.h"

void old_captures_take(struct old_stream *stream, const struct record *capture);
/* Takes the notes of stand-ins, and returns false for any other. */
bool old_captures_take_note(struct old_stream *stream, const struct record *note);

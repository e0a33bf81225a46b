/*
 * The versions of what wire/ lays out. Recordings hold these layouts byte for byte, in the order of
 * the machine that wrote them. A new kind of note, or a new field at the end of one, needs no new
 * version, since readers pass over what they do not know. Any other change does.
 */
#pragma once

/* Of the journal, its chunks and the notes in wire/note.h. */
#define JOURNAL_VERSION 3
/* Of the notes in wire/probe_notes.h, each of which starts with it. */
#define PROBE_NOTE_VERSION 1

/* Stops the build if a stored layout has changed its size. */
#define STORED_SIZE(type, size) \
	_Static_assert(sizeof(type) == (size), #type " is stored in recordings")

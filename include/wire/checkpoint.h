/*
 * A recording that begins in the middle of a trace opens with a checkpoint: notes and records that
 * tell what the tracker knew at that moment. These four notes are only found there. The first three
 * are written as in wire/probe_notes.h.
 */
#pragma once

#include "wire/note.h"

/* NOTE_SERIAL has one number: the serial of the next thread. */

/* The numbers of a NOTE_SAVED_DESCRIPTOR, which replaces what is known of one. */
enum {
	SAVED_THREAD,
	SAVED_FD,
	SAVED_FLAGS, /* enum note_descriptor_flag */
	SAVED_RESOLVED,
	SAVED_NUMBERS,
};

/* Its strings, as in struct description. With no name it is closed. */
enum {
	SAVED_NAME,
	SAVED_DETAIL,
	SAVED_PROTOCOL,
	SAVED_LOCAL,
	SAVED_PEER,
	SAVED_ENDS,
	SAVED_STRINGS,
};

/*
 * The numbers of a NOTE_OPEN_CALL, a syscall that began at the note's time. The name of the call
 * that is made through it follows, if there is one. Its memory comes in NOTE_MEMORY.
 */
enum {
	OPEN_THREAD,
	OPEN_NUMBER,
	OPEN_FLAGS,
	OPEN_INSTRUCTION,
	OPEN_NETLINK, /* the protocol */
	OPEN_ARGUMENTS,
	OPEN_NUMBERS = OPEN_ARGUMENTS + 6,
};

enum open_call_flag {
	OPEN_TIMED = 1 << 0,
	OPEN_UNPACKED = 1 << 1, /* the arguments are those of the inner call */
	OPEN_ON_NETLINK = 1 << 2,
	OPEN_NEW_PROGRAM = 1 << 3,
};

/* The thread's innermost call is complete. The keys of its frames follow, in 64 bits each. */
struct note_call_restored {
	int32_t kernel_tid;
	uint8_t frames_cut, frames_broken, found_blocked, reserved;
};

STORED_SIZE(struct note_call_restored, 8);

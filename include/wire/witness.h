/*
 * A record of raw_syscalls does not say which ABI its number belongs to, and on x86-64 any program
 * can make a 32-bit call with int $0x80. But the kernel's per-call events fire only for 64-bit
 * calls. So without BPF they are on as witnesses: a call that has none is a 32-bit one.
 */
#pragma once

#include <stdint.h>

enum witness_kind {
	WITNESS_ENTRY = 1,
	WITNESS_EXIT, /* of a call whose entry may be held back */
};

/*
 * A NOTE_WITNESSES has one for each event that is being turned on, and none when tracing itself is.
 * It is not recorded.
 */
struct note_witness {
	uint16_t event_id;
	int16_t nr;	      /* -1 for a call that has no row */
	uint8_t kind;	      /* enum witness_kind */
	uint8_t guarded_args; /* a bit for each string that may have the entry held back */
};

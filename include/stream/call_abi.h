/* Tells a 32-bit call in a 64-bit program by its lack of a witness; see wire/witness.h. */
#pragma once

#include "stream/assembly.h"
#include "stream/merge.h"
#include "syscalls/set.h"
#include "wire/field.h"

/* Starts as all zeros. */
struct call_abi {
	struct map witnesses; /* by the event's id */
	uint64_t changed_at;  /* since then none has been turned on, nor tracing itself */
	struct {
		bool is_witnessed;
		uint8_t guarded_args;
	} calls[SYSCALL_NUMBERS_MAX];
};

/* A record of raw_syscalls:sys_enter, and where to look for that of its exit. */
struct raw_entry {
	struct moment at;
	int32_t nr;
	const uint64_t *args;
	struct merge *merge;
	uint16_t exit_event;
	struct field exit_nr, exit_result;
};

enum abi_verdict {
	CALL_IS_NATIVE, /* or that of a 32-bit program */
	CALL_IS_COMPAT,
	CALL_IS_PUT_BACK,
};

/* Learns of the witnesses, and which of them have a format, so that others want their records. */
void call_abi_see_note(struct call_abi *self, const struct record *note);
/* Takes note of a witness. Returns whether the record is of no other use. */
bool call_abi_take(const struct call_abi *self, struct assembly *assembly,
		   const struct record *record);
enum abi_verdict call_abi_judge(const struct call_abi *self, struct assembly *assembly,
				const struct raw_entry *entry);
void call_abi_free(struct call_abi *self);

/*
 * The notes of probes, events and stacks. Each payload is a version, then numbers in LEB128 and
 * NUL-terminated strings. Readers ignore what follows the fields that they know.
 */
#pragma once

#include <stdbool.h>

#include "base/text.h"
#include "wire/note.h"
#include "wire/record.h"

enum probe_note {
	PROBE_NOTE_SITE = NOTE_PROBE, /* struct site_description */
	PROBE_NOTE_REMOVED,	      /* the number of a probe or event */
	PROBE_NOTE_MISSED,	      /* a site's id, and how many returns the kernel missed */
	PROBE_NOTE_EVENT,   /* number, event id, and a filter that the kernel does not apply */
	PROBE_NOTE_MAPPING, /* pid, start, end, file offset, inode, path, and perhaps a version */
	PROBE_NOTE_FORK,    /* pid, and the parent whose mappings it copies */
	PROBE_NOTE_EXEC,    /* pid */
	PROBE_NOTE_FRAME,   /* key, address, offset, line, kernel, function, object, file */
};

/* The values of these enums are stored in recordings. */
enum value_format {
	FORMAT_ABSENT, /* nothing was fetched; the remark says why */
	FORMAT_VOID,
	FORMAT_GUESS, /* a word of unknown type */
	FORMAT_DECIMAL,
	FORMAT_HEX,
	FORMAT_POINTER,
	FORMAT_KERNEL_POINTER, /* may hold an errno */
	FORMAT_STRING,
	FORMAT_CHAR,
	FORMAT_BOOL,
	FORMAT_FLOAT,
	FORMAT_ENUM,
	FORMAT_FLAGS,
	FORMAT_SYMBOL,
	FORMAT_IP_ADDRESS,
	FORMAT_TEXT,	/* a C string, in a copy of count bytes that starts at its field */
	FORMAT_BYTES,	/* the same, but its length is in a field of its own */
	FORMAT_ELEMENT, /* a number in such a copy, at addend times the index in that field */
	FORMAT_COUNT,
};

enum value_role {
	ROLE_ARGUMENT,
	ROLE_LATE_ARGUMENT, /* fetched at the return */
	ROLE_RESULT,
	ROLE_HIDDEN, /* only the filter uses it */
	ROLE_OUTPUT, /* in a CAPTURED_OUTPUTS, in the order of the site's values */
	ROLE_COUNT,
};

enum site_flag {
	SITE_KERNEL = 1 << 0,
	SITE_FILTERED = 1 << 1,	  /* returns come for calls whose entry was dropped */
	SITE_TRAMPOLINE = 1 << 2, /* the return is caught by replacing the return address */
	SITE_GOROUTINE =
		1 << 3, /* calls are paired by the fields "goroutine" and "top", its stack's */
	SITE_EXTENDED = 1 << 4,	   /* its note has a filter and slots */
	SITE_EXITS = 1 << 5,	   /* and exits, callers and the length of a call */
	SITE_LOOPS = 1 << 6,	   /* its entry may be hit more than once in a call */
	SITE_REENTERS = 1 << 7,	   /* a function that it jumps to may jump back to it */
	SITE_SWITCHES = 1 << 8,	   /* its program is seen to run coroutines */
	SITE_QUIET_ENTRY = 1 << 9, /* its entry only serves to tell its returns from others' */
	SITE_OUTPUTS = 1 << 10,	   /* its note has a recipe */
	SITE_TLS = 1 << 11,	   /* its arguments are those of enum tls_value */
	SITE_TLS_READS = 1 << 12,
	SITE_TLS_WRITES = 1 << 13,
	SITE_TLS_SUCCEEDS = 1 << 14, /* its result is 1 or 0, and no count */
	SITE_TLS_BINDS = 1 << 15,    /* its count is the descriptor that the session is given */
	SITE_INSET = 1 << 16,	     /* its note has depths */
};

/* A site of TLS has the first of these. If it moves plain text, it has a count and one output. */
enum tls_value {
	TLS_SESSION,
	TLS_COUNT,
	/* Only in Go, from the struct that its connection is taken to be. */
	TLS_FD,
	TLS_FAMILY,
	TLS_SOCKET_TYPE,
};

/* What it means for a call that its thread is at some place with the call's frame. */
enum exit_kind {
	EXIT_OWN_RETURN, /* a return instruction that ends only this function's calls */
	EXIT_RETURN,	 /* one that ends other calls too */
	EXIT_JUMP,	 /* a jump to code that is not known */
	EXIT_AFTER_CALL, /* the caller goes on here */
	EXIT_UNWOUND,	 /* an exception lands here */
	EXIT_KIND_COUNT,
};

/* Sites share the places at which their calls end, so each has an id, unlike that of any site. */
struct site_exit {
	uint32_t id;
	enum exit_kind kind;
};

struct enumerator {
	char *name;
	uint64_t value;
};

/*
 * Value i of a site is in the field "v<i>". The kernel does not flag a number that it failed to
 * read, so "g<i>" may hold a string read from the same place, and "p<i>" the pointer followed.
 * Where a copy is made through that pointer, "h<i>" guards the copy. "n<i>" is the number of bytes
 * or elements that it really has, and "m<i>" guards that. A program's number may have the word
 * "z<i>" around it, which "h<i>" then guards. "e<i>" guards the end of a copy in the kernel.
 */
struct value_description {
	char *name;
	char *remark;
	enum value_format format;
	enum value_role role;
	bool is_signed;
	uint32_t size;	/* of the value, or of each element */
	uint32_t bits;	/* of a bitfield, else 0 */
	uint32_t count; /* elements of an array, or the room for a string; else 0 */
	bool cut;	/* the array has more */
	uint64_t addend;
	struct enumerator *enumerators;
	size_t enumerator_count;
};

/*
 * One probed place. Sites may share an event, so records carry the id in the field "site". Calls
 * also have "sp", entries "ra", and other points of a program "at". An exit has its own id in
 * "site", and the return address in "back". Without SITE_EXITS, a return has the site's id, and if
 * it is "tail" it left by a jump, without a result.
 */
struct site_description {
	uint32_t id;
	uint32_t number; /* of the probe that it belongs to */
	uint32_t flags;
	uint32_t entry_event; /* ids; 0 for none */
	uint32_t return_event;
	/* How far the stack pointer after the return may lie above that at the entry. */
	uint32_t rise_min;
	uint32_t rise_max;
	char *name;
	struct value_description *values;
	size_t value_count;
	char *filter; /* on its fields, if the kernel does not apply it; else NULL */
	char *slots; /* " NAME=FIELD" for each of those fields that goes by another name; or NULL */
	struct site_exit *exits;
	size_t exit_count;
	uint32_t recipe; /* of its outputs, or 0 */
	/* How far the stack pointer is below the frame at the entry, and at each exit. */
	uint32_t entry_depth, exit_depth;
	uint32_t after_event; /* of the exits in callers; it has the fields of return_event */
	/* The last four bytes of each call that an exit follows. Entries have theirs in "by". */
	uint32_t *callers;
	size_t caller_count;
	uint32_t call_length; /* if the entry is at the call instruction, where "ra" is its address
			       */
};

/*
 * A kernel without symstr takes a probe's strings whole, and drops a record that outgrows a page.
 * There such a probe has a spare, whose record follows each of its own, has 1 in this field, and
 * holds no strings. It counts only where the first is missing.
 */
#define SPARE_FIELD "spare"

/* These two free what the struct points to, and not the struct itself. */
void value_description_free(struct value_description *value);
void site_description_free(struct site_description *site);
/* Posts the site as a PROBE_NOTE_SITE. */
void site_description_post(const struct notes *notes, const struct site_description *site);
/* Reads such a note back. False if it is damaged or too new; there is then nothing to free. */
bool site_description_read(struct site_description *site, const struct record *note);

/* Posts a note of numbers followed by strings, of which NULL is stored as empty. */
void probe_note_post(const struct notes *notes, enum probe_note type, uint64_t time,
		     const uint64_t *numbers, size_t number_count, const char *const *strings,
		     size_t string_count);
/* Reads one back. The strings point into the note. False if it is damaged or too new. */
bool probe_note_read(const struct record *note, uint64_t *numbers, size_t number_count,
		     const char **strings, size_t string_count);

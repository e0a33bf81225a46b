/* Reads [BINARY:]VARIABLE[+OFFSET][/BYTES][:w|:rw] or 0xADDRESS[/BYTES][:w|:rw]. */
#pragma once

#include "probes/resolver.h"
#include "symbols/image.h"
#include "wire/note.h"

struct watch_spec {
	char *name;
	uint64_t address; /* in the file, if there is one */
	uint32_t size;
	enum watch_format format;
	bool reads;
	/* Of a variable: */
	uint64_t inode;
	struct segment code; /* the file's first segment of code */
};

/* On success the caller frees spec->name. */
bool watch_spec_read(struct watch_spec *spec, const char *text, struct resolver *resolver,
		     const struct probe_scope *scope, struct error *error);

/* A buffered destination: stderr, a file, a pipe to a command, or the screen above the prompt. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/text.h"

struct output {
	struct text text; /* sinks append here, then call output_commit() */
	int fd;
	int error; /* errno of the first failed write; later bytes are dropped */
	bool terminal;
	bool color;
	bool is_named_file;
	bool holds_old_text;
	char *name;
	char *refusal; /* why a sink could not do its job, which fails output_close(); or NULL */
	pid_t command; /* of -o '|CMD', or 0 */
	/* If set, takes the bytes in place of fd. */
	void (*divert)(void *context, const char *bytes, size_t size);
	void *divert_context;
	/* If set, does the writing for output_write(). */
	void (*split)(void *context, const char *bytes, size_t size);
	void *split_context;
};

#define OUTPUT_BATCH ((size_t)64 * 1024)

/* How a file is opened. */
enum {
	OUTPUT_APPEND = 1 << 0,
	OUTPUT_OWN = 1 << 1,	 /* the name is made up or used again: see own_file_open() */
	OUTPUT_PRIVATE = 1 << 2, /* only its owner may read a new file */
};

/* A NULL name is stderr; "|CMD" and "!CMD" start a shell command. */
bool output_open(struct output *output, const char *name, unsigned how, struct error *error);
/* Turns an output that was opened with no name to stdout, which is no terminal. */
void output_use_stdout(struct output *output);
/* Empties the file, unless it is appended to. Until then a mistake costs the user nothing. */
bool output_begin(struct output *output, struct error *error);
/* For one of many files: does without its descriptor if those are running short. */
void output_spare_descriptor(struct output *output);
/* Words the failure of a write, for an output whose error is set. */
void output_describe_error(const struct output *output, struct error *error);
/* Writes out all that is buffered. A failure is kept for output_close(). */
void output_flush(struct output *output);
/* Writes these bytes past the buffer and any diversion. */
void output_write(struct output *output, const char *bytes, size_t size);
/* Flushes, closes, waits for the command, and reports the first write that failed. */
bool output_close(struct output *output, struct error *error);

/* For a sink to call after whole lines: flushes once enough has gathered. */
static inline void output_commit(struct output *output)
{
	if (output->text.len >= OUTPUT_BATCH)
		output_flush(output);
}
/* From now on only their owner may read this file, and each that the process makes. */
void output_keep_private(const struct output *output);

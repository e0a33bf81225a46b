/* The sinks other than the text: JSON Lines, the summary, the counters and each --report. */
#pragma once

#include "model/config.h"
#include "model/sink.h"
#include "output/output.h"

struct report_kind {
	const char *name;
	const char *help;
	/* The config and the output must outlive the sink. */
	struct sink *(*create)(const struct config *config, struct output *output);
	bool descriptors; /* it needs tracker_options.descriptors */
	bool arguments;	  /* it shows memory that arguments point to */
	bool streams;	  /* it prints as the trace goes on, not only at the end */
	bool document;	  /* a file for another program, which nothing else may be mixed into */
};

/* The kinds in the order of the help, then NULL. */
const struct report_kind *report_kind_at(size_t index);
/* NULL if there is none, or if name is NULL. */
const struct report_kind *report_kind_find(const char *name);

/* Checks --report, -S and -U, and that the outputs asked for go together. */
bool reports_check(const struct config *config, struct error *error);

/*
 * Adds all the sinks that a checked config asks for, in the order in which they must finish.
 * lines says whether each call is to be shown, which under --json is done here.
 */
void reports_create(const struct config *config, struct output *output, bool lines,
		    struct sinks *sinks);

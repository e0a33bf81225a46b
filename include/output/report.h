/* The sinks other than the text: JSON Lines, the summary, the counters and each --report. */
#pragma once

#include "model/config.h"
#include "model/sink.h"
#include "output/output.h"

enum report_trait {
	REPORT_DESCRIPTORS = 1 << 0, /* it needs tracker_options.descriptors */
	REPORT_ARGUMENTS = 1 << 1,   /* it shows memory that arguments point to */
	REPORT_STREAMS = 1 << 2,     /* it prints as the trace goes on, not only at the end */
	REPORT_DOCUMENT = 1 << 3, /* a file for another program, which nothing may be mixed into */
	REPORT_SAMPLES = 1 << 4,  /* a live trace takes samples for it, even without --sample */
	REPORT_STACKS = 1 << 5,	  /* and user stacks, even without -k */
	REPORT_WAITS = 1 << 6,	  /* and the splits of --why-slow */
	REPORT_JSON = 1 << 7,	  /* it obeys --json */
	REPORT_LOCKS = 1 << 8,	  /* it follows locks */
	REPORT_FUTEXES = 1 << 9,  /* needs the list of each futex_waitv */
	REPORT_FOLLOWS = 1 << 10, /* it is about a whole job, so a live trace implies -f */
	REPORT_WHOLE = 1 << 11,	  /* it would be wrong if a filter hid calls from it */
	REPORT_TRAFFIC = 1 << 12, /* it needs whole buffers, and writes bytes that are no text */
};

struct report_kind {
	const char *name;
	const char *help;
	/* The config and the output must outlive the sink. */
	struct sink *(*create)(const struct config *config, struct output *output);
	unsigned traits; /* enum report_trait */
};

/* The kinds in the order of the help, then NULL. */
const struct report_kind *report_kind_at(size_t index);
/* Whether any report that the config asks for has the trait. */
bool reports_have(const struct config *config, enum report_trait trait);

/* Checks --report, -S and -U, and that the outputs asked for go together. */
bool reports_check(const struct config *config, struct error *error);

/*
 * Adds all the sinks that a checked config asks for, in the order in which they must finish.
 * lines says whether each call is to be shown, which under --json is done here.
 */
void reports_create(const struct config *config, struct output *output, bool lines,
		    struct sinks *sinks);

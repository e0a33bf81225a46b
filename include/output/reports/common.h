/* What all reports share: where they write, and their account of what was lost. */
#pragma once

#include "model/config.h"
#include "model/sink.h"
#include "output/output.h"

/* The first member of each report's own struct. */
struct report {
	struct sink sink;
	const struct config *config;
	struct output *output;
	uint64_t lost_records;
	uint64_t lost_samples;
	uint64_t missed_returns;
	bool lost_uncounted; /* a gap whose size the kernel did not give */
	bool is_narrowed;    /* the recording lacks calls that a filter left out */
};

/* A zeroed struct of this size that starts with a struct report. */
void *report_alloc(size_t size, const struct sink_ops *ops, const struct config *config,
		   struct output *output);
/* For sink_ops.lost. */
void report_lost(struct sink *sink, const struct lost_event *event);
/* For sink_ops.note. */
void report_note(struct sink *sink, enum note_type type, const uint8_t *payload, size_t size);
/* Has the run end with this message, in two parts, and with exit status 1. */
void report_refuse(const struct report *report, const char *what, const char *why);
/* Whether records or samples were lost or returns missed. */
bool report_has_losses(const struct report *report);
/* "lost 12 records, missed 3 returns". */
void report_losses(const struct report *report, struct text *out);
/* A line, or under --json an object, that warns of the losses, if there were any. */
void report_loss_line(const struct report *report, struct text *out);

/* In nanoseconds; 0 for a call that has no true duration. */
static inline uint64_t call_duration(const struct call *call)
{
	return call->timed && call->finish > call->start ? call->finish - call->start : 0;
}

/* The duration less that of the calls inside it. */
static inline uint64_t call_own_time(const struct call *call)
{
	/* An operation of io_uring runs beside its thread. */
	uint64_t duration = call->uring ? 0 : call_duration(call);

	return duration > call->nested_ns ? duration - call->nested_ns : 0;
}

/* As in strace's table, a syscall counts once it returns. A probe or event counts at each hit. */
static inline bool call_counts(const struct call *call)
{
	if (call->kind != CALL_SYSCALL)
		return call->end != CALL_SUSPENDED;
	return call->end == CALL_RETURNED || call->end == CALL_SILENT;
}

/* The kernel's FUTEX_WAITV_MAX. */
#define CALL_FUTEXES_MAX 128

/* The futexes that a call waits on, and how many. One address of 0 stands for all not captured. */
size_t call_futexes(const struct call *call, uint64_t addresses[CALL_FUTEXES_MAX]);

/* A process under one name, as part of a table's key. */
struct process_key {
	int32_t pid;
	char comm[16];
};

/* Fills in every byte of the key, so that it can be hashed. */
void process_key_set(struct process_key *key, const struct task *task);

/* For sorting: negative if a is the larger. */
static inline int descending(uint64_t a, uint64_t b)
{
	return (a < b) - (a > b);
}

/* How many rows a table may have: what --top says, or else usual. */
static inline size_t report_rows(const struct report *report, size_t usual)
{
	return report->config->top ? report->config->top : usual;
}

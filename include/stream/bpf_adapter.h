/*
 * The BPF program writes events itself. This joins one that came in several records, and splits a
 * whole call into its entry and its exit where something else happened in between.
 */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "wire/record.h"

/* Set out, and leave the rest zero. */
struct bpf_adapter {
	struct record_sink out;
	struct map unfinished;		 /* a struct text by thread */
	struct deferred_event *deferred; /* the earliest first */
	struct deferred_event *spare;
};

/* Takes a record whose head is an event's. Nothing else comes before the time next. */
void bpf_adapter_take(struct bpf_adapter *adapter, const struct record *record, uint64_t next);
/* Holds an event back until this time, or until bpf_adapter_release(). */
void bpf_adapter_defer(struct bpf_adapter *adapter, const struct record *event, uint64_t until);
/* Gives out what it holds back of this thread. */
void bpf_adapter_release(struct bpf_adapter *adapter, int32_t kernel_tid);
/* Gives out what it holds back until this time or an earlier one. */
void bpf_adapter_catch_up(struct bpf_adapter *adapter, uint64_t time);
void bpf_adapter_free(struct bpf_adapter *adapter);

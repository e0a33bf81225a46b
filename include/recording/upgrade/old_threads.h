/* What an upgrade keeps of each thread. */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "recording/upgrade/old_layouts.h"
#include "stream/adapters.h"

struct old_thread {
	int32_t kernel_tid;
	enum stand_in_stage stage;
	bool is_known, is_newborn;
	/* Its last entry or exit, which both raw_syscalls and a per-call event may tell of. */
	bool in_call, has_new_program;
	uint8_t origins;
	int32_t nr;
	/* The parts of a sifted record so far. */
	uint64_t sifted_at;
	struct text sifted;
};

/* What the parts of an upgrade share. */
struct old_stream {
	struct map threads;
	struct assembly *assembly;
	struct record_sink adapters; /* takes records as the merge gives them today */
};

struct old_thread *old_thread(struct old_stream *stream, int32_t kernel_tid);
void old_thread_forget(struct old_stream *stream, int32_t kernel_tid);
void old_threads_free(struct old_stream *stream);

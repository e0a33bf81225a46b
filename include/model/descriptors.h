/* Each process's descriptors and working directory, followed through the stream. */
#pragma once

#include "model/call.h"
#include "syscalls/print.h"
#include "wire/note.h"

/* Adds the calls that must be in the stream, shown or not, for the tables to stay right. */
void descriptors_needed_calls(struct syscall_set *set);

/* A table that knows nothing. */
struct descriptors *descriptors_create(void);
/* The table of a new thread or child: shared or copied, as the clone flags say. */
struct descriptors *descriptors_clone(struct descriptors *parent, uint64_t clone_flags);
void descriptors_release(struct descriptors *descriptors);
/* After a successful exec, before its call is left. */
void descriptors_exec(struct task *task);
/* After lost records: nothing is known any more. */
void descriptors_forget(struct descriptors *descriptors);
/* Applies a NOTE_DESCRIPTOR, whose payload starts with the thread's kernel id as an int32_t. */
void descriptors_seed(struct descriptors *descriptors, const uint8_t *payload, size_t size);

/* Before sinks see a syscall begin: pins what its descriptor arguments refer to. */
void descriptors_enter(struct task *task, struct call *call);
/* Before sinks see it end: applies its effect, and pins what it returned. */
void descriptors_leave(struct task *task, struct call *call);
/* After that: unpins. The storage stays with the call until descriptors_free_call(). */
void descriptors_unpin(struct call *call);
void descriptors_free_call(struct call *call);

/* What argument index referred to at entry, unescaped: a path, or a name like "pipe"; or NULL. */
const char *descriptors_argument_path(const struct call *call, unsigned index);
/* For -P: whether the call names one of the paths, directly or through a descriptor. */
bool descriptors_call_touches(const struct call *call, char *const *paths, size_t count);
/* For -y and -yy: appends <what fd referred to> on that side of the call, if that is known. */
void descriptors_print(struct text *out, const struct call *call, int fd, enum memory_time time,
		       const struct style *style);

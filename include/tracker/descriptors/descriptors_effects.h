/* What each syscall does to the descriptor tables of model/descriptors_table.h. */
#pragma once

#include "model/descriptors.h"

/* Adds the calls that must be in the stream, shown or not, for the tables to stay right. */
void descriptors_needed_calls(struct syscall_set *set);
/* Adds those that must be there too without the BPF capture. */
void descriptors_moving_calls(struct syscall_set *set);
/* Whether the effect of a needed call lies in its memory: a name, an address or two numbers. */
bool descriptors_need_memory(const struct syscall *syscall);
/* Whether the call renames or removes a file, or goes to another folder. */
bool descriptors_change_names(const struct call *call);

/* Before sinks see a syscall begin: pins what its descriptor arguments refer to. */
void descriptors_enter(struct task *task, struct call *call);
/* Before sinks see it end: applies its effect to the thread's table. */
void descriptors_leave(struct task *task, struct call *call);

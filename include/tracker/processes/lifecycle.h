/* Decodes the life of threads: how they are found or born, their execs and names, and their end. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder lifecycle_decoder;

/* The task that a note describes. */
struct task lifecycle_task_of(const struct tracker *tracker, const struct note_thread *note);
/* Gives the next child of the thread this id in the user's pid namespace. */
void lifecycle_expect_child(struct tracker *tracker, struct thread *parent, int32_t tid);

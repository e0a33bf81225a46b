/* The tracker's table of threads, and of the processes that they form. */
#pragma once

#include "tracker/decoder.h"

/* By the id that records hold; NULL if the thread is not traced. */
struct thread *threads_find(struct tracker *tracker, int32_t kernel_tid);
/* By the id that the user sees, which differs in a pid namespace; or NULL. */
struct thread *threads_find_local(const struct tracker *tracker, int32_t tid);
/* Walks the threads from a cursor of 0; NULL at the end. None may come or go meanwhile. */
struct thread *threads_next(const struct tracker *tracker, size_t *cursor);
/* The threads, oldest first, in an array to free(). They may be removed while it is walked. */
struct thread **threads_by_age(const struct tracker *tracker, size_t *count);

/* Adds a thread to the table and to the process task.pid. Nobody is told yet. */
struct thread *threads_add(struct tracker *tracker, int32_t kernel_tid, struct task task);
/* The serial that the next thread will get, after raising that to at_least. */
uint64_t threads_next_serial(struct tracker *tracker, uint64_t at_least);
/* If descriptors are followed and it has no table, gives it its leader's or an empty one. */
void threads_give_descriptors(struct tracker *tracker, struct thread *thread);
/* Gives a thread that was not seen to be born its descriptor table, and tells of TASK_FOUND. */
void threads_tell_found(struct tracker *tracker, struct thread *thread, uint64_t time);
/*
 * Adds the thread of a record that no note or birth announced, as after lost records. NULL if such
 * a record can only be a stranger's.
 */
struct thread *threads_adopt(struct tracker *tracker, const struct record *record);

/* Moves a thread to the process that it turned out to belong to. */
void threads_move(struct tracker *tracker, struct thread *thread, int32_t pid);
/* Gives a thread that made an exec the ids of its leader, which must have been retired. */
void threads_promote(struct tracker *tracker, struct thread *thread, int32_t kernel_tid);
/* Undoes a leader's end: its id lives on in an untraced thread that made an exec. */
void threads_revive(struct thread *thread);

/* Ends the thread's calls, tells of its end with this event, and frees it. */
void threads_retire(struct tracker *tracker, struct thread *thread, struct task_event event);
/* Retires it as TASK_DETACHED. */
void threads_detach(struct tracker *tracker, struct thread *thread, uint64_t time);

/* Threads and processes: their birth, exec, renaming and end. */
#pragma once

#include "tracker/decoder.h"

struct lives;

struct process {
	int32_t pid;
	uint32_t references;
	uint32_t running; /* its traced threads that have not ended */
	uint32_t in_exec; /* those inside execve */
	struct thread *leader;
	int status;	 /* of the whole process, once that is settled; else -1 */
	int last_signal; /* the last one sent that may have been fatal, or 0 */
	int last_code;
	int stop_signal;  /* one of the terminal's that was delivered, and may yet stop it; or 0 */
	bool doomed;	  /* every thread is about to end */
	bool signal_told; /* the fatal signal has had its line */
};

extern const struct decoder life_decoder;

/*
 * The thread of a record that no note or birth announced, as after lost records. NULL if such a
 * record can only be a stranger's.
 */
struct thread *lives_adopt(struct lives *lives, const struct record *record);
/* The id of a leader that has ended lives on in an untraced thread that made an exec. */
void lives_revive(struct thread *thread);
/* Frees the thread. */
void lives_detach(struct lives *lives, struct thread *thread, uint64_t time);
void lives_detach_all(struct lives *lives, uint64_t time);

/*
 * A traced thread and its process, as far as several decoders share them. What one decoder alone
 * keeps for a thread lies in its own room: see tracker_reserve_room().
 */
#pragma once

#include "model/call.h"
#include "wire/capture.h"

/* A signal, with as much as is known of where it came from. */
struct signal_cause {
	int signal; /* 0 if there is none */
	int code;
	bool has_siginfo;
	uint8_t siginfo[CAPTURE_SIGINFO_SIZE];
	uint64_t instruction; /* where the thread was when it arrived, or 0 */
};

struct process {
	int32_t pid;
	uint32_t references;
	uint32_t running; /* its traced threads that have not ended */
	uint32_t in_exec; /* those inside execve */
	struct thread *leader;
	int status;		  /* of the whole process, once that is settled; else -1 */
	struct signal_cause last; /* the last one sent that may have been fatal */
	int stop_signal;  /* one of the terminal's that was delivered, and may yet stop it; or 0 */
	bool doomed;	  /* every thread is about to end */
	bool signal_told; /* the fatal signal has had its line */
};

struct thread {
	struct task task;
	int32_t kernel_tid; /* the id that records hold */
	struct process *process;
	struct call *top;     /* the innermost open call */
	struct call *newest;  /* the call that the thread's last record opened, while it is open */
	struct call *syscall; /* the open syscall, which probed kernel functions may lie inside */
	int status;	      /* as wait() gives it; -1 until known */
	/* An ignored signal that came during the open syscall, to be shown after it. */
	struct signal_cause held_signal;
	uint64_t signal_held_since;
	bool hidden;	   /* launched, and still running systrail's own code */
	bool launching;	   /* inside the execve that starts the command */
	bool tells_socket; /* the syscall that it has left last shows which one carries TLS */
	bool newborn;	   /* returns from a clone that it did not enter */
	bool killed;	   /* a fatal signal has reached it */
	bool quits;	   /* it has called exit, which ends no other thread */
	bool ended;	   /* a leader, whose end is told after that of its threads */
};

/* The thread of a task that the tracker handed out: a task is the first member of its thread. */
static inline const struct thread *thread_of(const struct task *task)
{
	return (const struct thread *)task;
}

/* A decoder's own bytes in this thread. room is what tracker_reserve_room() returned. */
static inline void *thread_room(struct thread *thread, size_t room)
{
	return (char *)thread + room;
}

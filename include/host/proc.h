/* What /proc says about threads. Ids are those of our own pid namespace. */
#pragma once

#include <sys/types.h>

#include "model/arch.h"
#include "wire/note.h"

struct ids {
	pid_t *items;
	size_t count;
};

struct proc_stat {
	char state;
	pid_t parent;
	int threads;
	int exit_status;
	uint64_t start_ticks; /* since the machine started */
};

bool ids_contain(const struct ids *ids, pid_t id);

/* Whether our ids differ from the kernel's global ones, which are what records hold. */
bool proc_in_pid_namespace(void);
/* False if /proc is missing, or belongs to another pid namespace and so to other processes. */
bool proc_is_ours(void);

/* Appends the threads of a process, or every process if pid is 0. */
void proc_list(struct ids *ids, pid_t pid);
/* Fills in all but the kernel's id. False if the thread is gone. */
bool proc_describe(pid_t tid, struct note_thread *thread);
/* Copies the thread's name, cut to fit. False if the thread is gone. */
bool proc_name(pid_t tid, char *name, size_t size);
/* Reads the state of the whole process. False if it is gone. */
bool proc_stat(pid_t pid, struct proc_stat *stat);
/* The same of one thread, which is quicker. */
bool proc_thread_stat(pid_t tid, struct proc_stat *stat);
/* Whether the thread is neither gone nor a zombie. In doubt, it is alive. */
bool proc_is_alive(pid_t tid);
/* Whether the process has threads besides its leader, which may be a zombie. */
bool proc_has_other_threads(pid_t pid);
/* The thread under which /proc shows a process's memory and files: its first, unless that has
 * ended. */
pid_t proc_living_thread(pid_t pid);
/* Whether a signal or a debugger has stopped the thread. */
bool proc_is_stopped(pid_t tid);
/* The signal that has stopped the process, or -1. It is 0 once the parent has asked for it. */
int proc_stop_signal(pid_t pid);
/* Whether the thread sleeps inside a syscall. Fills in the number and the arguments. */
bool proc_blocked_call(pid_t tid, struct note_blocked *call);
/* The stack pointer and the program counter of a thread. False if it is running, or gone. */
bool proc_blocked_place(pid_t tid, uint64_t *sp, uint64_t *pc);

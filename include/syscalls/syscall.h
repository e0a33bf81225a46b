/* The syscall table: one row for each name, shared by all ABIs. */
#pragma once

#include "model/arch.h"
#include "model/syscall_set.h"

#define SYSCALL_NUMBERS_MAX 1024

struct dialect;
struct row;
struct syscall;

size_t syscall_count(void);
const struct syscall *syscall_at(size_t index);
size_t syscall_index(const struct syscall *syscall);
const char *syscall_name(const struct syscall *syscall);
/* Whether its name is one of these, which are separated by spaces. */
bool syscall_is_among(const struct syscall *syscall, const char *names);
unsigned syscall_arg_count(const struct syscall *syscall);
/* The row that describes a call, and whether that ends in BY_COMMAND. */
const struct row *syscall_row(const struct syscall *syscall);
bool syscall_varies(const struct syscall *syscall);
/* Its enum syscall_class bits. */
uint32_t syscall_classes(const struct syscall *syscall);
/* The syscall that an operation of io_uring does the work of. Any other call is its own. */
const struct syscall *syscall_counterpart(const struct syscall *syscall);
/* How its structs are laid out when it is made in this ABI. */
struct dialect syscall_dialect(const struct syscall *syscall, enum abi abi);

/* Each returns NULL if there is no row. The first is an array look-up, fit for every record. */
const struct syscall *syscall_by_number(enum abi abi, int64_t nr);
const struct syscall *syscall_by_name(const char *name);
/* By the NAME of the kernel's syscalls/sys_enter_NAME, such as "newstat". */
const struct syscall *syscall_by_event(const char *name);

/* -1 if the ABI lacks the call. */
int syscall_number(const struct syscall *syscall, enum abi abi);
/* Whether this machine's own ABI has it, or it is an operation of io_uring. */
bool syscall_exists_here(const struct syscall *syscall);
const char *syscall_event_name(const struct syscall *syscall);

/* "ENOENT", "ERESTARTSYS", "SIGCHLD", "SIGRT_2", "CLD_EXITED"; NULL if there is no name. */
const char *errno_name(int error);
const char *signal_name(int signal);
const char *signal_code_name(int signal, int code);
/* What one of the four ERESTART errors means; NULL for any other. */
const char *errno_restart_text(int error);
/* EINTR, or one of those four. */
bool errno_is_interruption(int error);

/* All that depends on the processor. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "wire/abi.h"

/* Where a native clone takes these two. */
#ifdef __x86_64__
#define CLONE_ARG_CHILD_TID 3
#define CLONE_ARG_TLS 4
#else
#define CLONE_ARG_TLS 3
#define CLONE_ARG_CHILD_TID 4
#endif

/* The machine that this binary was built for. */
struct arch {
	enum abi native;
	enum abi compat;   /* its 32-bit programs */
	uint64_t user_end; /* user addresses lie below this */
	/* Offsets in the kernel's struct pt_regs as a native syscall ends; -1 if it is gone then.
	 */
	int regs_nr;
	int regs_ret;
	int regs_sp;
	int regs_args[6];
	/* A 16-bit field of pt_regs that tells native code, and a filter on it, named "mode". */
	int regs_mode;
	const char *native_mode_test;
	/* Registers in the kernel's fetch notation, for user functions. */
	const char *stack_register;
	const char *argument_registers[8]; /* NULL past the last */
};

extern const struct arch host_arch;

/* "x86_64", "i386" and so on. */
const char *abi_name(enum abi abi);
/* The size of its long and its pointers: 4 or 8. */
unsigned abi_word_size(enum abi abi);
/* The 32-bit ABI that a kernel of this one also runs. */
enum abi abi_compat(enum abi native);
/* Whether it is one of Arm's two, and not one of x86's. */
bool abi_is_arm(enum abi abi);
/* The ABI of the kernel that runs programs of this one. */
enum abi abi_native(enum abi abi);
/* The bits of a user pointer that the processor ignores, where a program may keep a tag. */
uint64_t abi_tag_mask(enum abi abi);
/* Whether an exec returns under the number that the new program's ABI has for execve. */
bool abi_renumbers_exec(enum abi native);
/* The kernel's name for a syscall number, or NULL. */
const char *abi_syscall_name(enum abi abi, int nr);
/* Whether a 64-bit argument starts at an even register. */
bool abi_aligns_pairs(enum abi abi);
/* Whether this call takes one pointer to its arguments, though its namesakes take registers. */
bool abi_packs_arguments(enum abi abi, int nr);
/* Whether its clone has those two the other way round than this build's own. */
bool abi_swaps_clone_arguments(enum abi abi);

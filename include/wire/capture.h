/*
 * The records that BPF and perf give beside the events of wire/event.h, as a CHUNK_CAPTURE holds
 * them, end to end. The first four kinds are for threads whose source is tracefs: each is written
 * just before the tracefs record that it belongs to, on the same clock.
 */
#pragma once

#include <stdint.h>

#include "wire/version.h"

enum capture_kind {
	CAPTURED_ENTRY = 1,	 /* pieces, as a syscall begins */
	CAPTURED_EXIT = 2,	 /* pieces, as it ends; value is the low half of its result */
	CAPTURED_DELIVERY = 3,	 /* a signal reaches the thread; laid out as an EVENT_SIGNAL */
	CAPTURED_THREAD_END = 5, /* value is the wait status */
	CAPTURED_HIT = 6, /* the user stack, just after the tracefs record of a probe or an event */
	CAPTURED_SAMPLE =
		7, /* the stacks of a running thread; value is the period in nanoseconds */
	CAPTURED_ACCESS = 8, /* the stack, and a CAPTURED_WATCHED piece */
	CAPTURED_BIRTH = 9, /* value is the new child; a struct capture_id follows for each level */
	CAPTURED_SIGNAL_STACK = 10, /* the stack at which the signal in number is about to arrive */
	CAPTURED_BESIDE_SAMPLE = 11, /* more pieces for the thread's next sample */
	CAPTURED_ROOT = 12, /* a CAPTURED_DESCRIPTOR piece with the root folder of a new program */
	/* A function's outputs, just before its exit; value is their recipe. */
	CAPTURED_OUTPUTS = 20,
	/* These two are in wire/uring.h. */
	CAPTURED_SUBMISSION = 32,
	CAPTURED_COMPLETION = 33,
};

enum capture_flag {
	CAPTURED_COMPAT = 1 << 0,      /* in the kernel's 32-bit ABI */
	CAPTURED_CONTINUES = 1 << 1,   /* more pieces for the record before it */
	CAPTURED_NEW_PROGRAM = 1 << 2, /* the exit of an exec that succeeded */
	CAPTURED_CODE_ONLY = 1 << 3,   /* the target would see other ids than this siginfo has */
	CAPTURED_UNFINISHED = 1 << 4,  /* a record that continues it will follow */
	CAPTURED_LOCAL_ID = 1 << 5,    /* the thread's id is that of systrail's pid namespace */
};

struct capture_record {
	uint64_t time;
	int32_t kernel_tid;
	int32_t value;
	uint16_t size; /* with this header; a multiple of 8 */
	uint16_t cpu;
	int16_t number; /* the syscall's or the signal's */
	uint8_t kind;
	uint8_t flags;
};

/* The kernel's own siginfo: the start of the one that programs see. */
#define CAPTURE_SIGINFO_SIZE 48

/* The kernel's MAX_PID_NS_LEVEL, and the level at the top. */
#define PID_LEVELS_MAX 33

/* A thread's id in one pid namespace. The outermost comes first. */
struct capture_id {
	uint32_t namespace; /* its inode number */
	int32_t id;
};

enum capture_piece_kind {
	CAPTURED_INPUT = 1,	  /* memory at entry */
	CAPTURED_LATE_INPUT = 2,  /* an input read at exit, because its page was absent at entry */
	CAPTURED_OUTPUT = 3,	  /* memory at exit */
	CAPTURED_STACK = 4,	  /* no bytes: address is the stack pointer */
	CAPTURED_INSTRUCTION = 5, /* no bytes: address is where the call returns to */
	CAPTURED_DESCRIPTOR = 6,  /* address is a descriptor or AT_FDCWD; the bytes are as below */
	CAPTURED_NETLINK = 7, /* no bytes: the call is on a netlink socket, of protocol address */
	/* Words in the order of struct pt_regs; address has a bit for each known one. */
	CAPTURED_REGISTERS = 8,
	CAPTURED_STACK_BYTES = 9,   /* memory above the stack pointer, in rising order */
	CAPTURED_KERNEL_STACK = 10, /* addresses of code, innermost first */
	CAPTURED_WATCHED = 11, /* a watchpoint's address; if known, the aligned 8 bytes around it */
	/* An output's address, and its size in 8 bytes or -1. Its bytes follow. */
	CAPTURED_OUTPUT_HEAD = 28,
	CAPTURED_NAMESPACES = 24, /* a struct captured_namespaces */
	CAPTURED_SHARERS =
		15, /* no bytes: so many threads could write to the late inputs that follow */
	CAPTURED_REQUEST = 32, /* see wire/uring.h */
	CAPTURED_CALLERS =
		14, /* the kernel's stack at a call's entry, from the tracer's own frames on */
	/* What a signal says was accessed. A CAPTURED_DESCRIPTOR before it names any file there. */
	CAPTURED_FAULT = 16,
	/* Of a thread on Go's system stack: its goroutine's stack pointer; the bytes are its
	 * counter. */
	CAPTURED_GOROUTINE = 17,
	/* See wire/python.h. The first has the address of the type of code, and a 64-bit version.
	 */
	CAPTURED_PYTHON = 18,
	CAPTURED_PYTHON_FRAME = 19,
	CAPTURED_PYTHON_BYTES = 20,
	/* A struct trail_step for each frame, in place of a stack's bytes; address is 1 if whole.
	 */
	CAPTURED_TRAIL = 21,
	/* The six of a call that seccomp has kept from its entry. Its inputs follow. */
	CAPTURED_ARGUMENTS = 22,
	CAPTURED_FILE_NAME = 23, /* no bytes: address holds the start of a descriptor's own name */
};

/* Followed by size bytes, then padding to a multiple of 8. */
struct capture_piece {
	uint64_t address;
	uint32_t size;
	uint32_t kind;
};

/* In the address of a CAPTURED_REGISTERS piece: the thread came into the kernel by a syscall. */
#define CAPTURED_BY_SYSCALL (UINT64_C(1) << 63)

enum trail_kind {
	TRAIL_AT,
	TRAIL_PAST,    /* the instruction that is meant lies just before */
	TRAIL_NOWHERE, /* there is no code */
};

struct trail_step {
	uint64_t pc, sp;
	uint64_t kind;
};

enum captured_access {
	CAPTURED_READABLE = 1 << 0,
	CAPTURED_WRITABLE = 1 << 1,
	CAPTURED_EXECUTABLE = 1 << 2,
	CAPTURED_MAPPED = 1 << 3,     /* without it, the other members but code are 0 */
	CAPTURED_NEAR_STACK = 1 << 4, /* it is where the thread's stack would have grown to */
};

struct captured_fault {
	uint64_t offset; /* in the file */
	uint64_t file_size;
	int32_t code;	 /* of the signal */
	uint32_t access; /* enum captured_access */
};

/* The most words of a CAPTURED_REGISTERS piece, and the most bytes of a stack. */
#define CAPTURE_REGISTERS_MAX 33
#define CAPTURE_STACK_MAX 65536

/*
 * Each ring is in order only by itself, so the id of a CHUNK_CAPTURE is the CPU plus this times the
 * ring's set: 0 for BPF, 1 for samples, and from 2 on for each watchpoint.
 */
#define CAPTURE_SET_SPAN 8192

enum namespace_kind {
	NAMESPACE_CGROUP,
	NAMESPACE_IPC,
	NAMESPACE_MOUNT,
	NAMESPACE_NET,
	NAMESPACE_PID,
	NAMESPACE_TIME,
	NAMESPACE_USER,
	NAMESPACE_UTS,
	NAMESPACE_KINDS,
};

/* Inode numbers, or 0. For pids and time they are those that a new child would be in. */
struct captured_namespaces {
	uint32_t ids[NAMESPACE_KINDS];
};

enum captured_file_kind {
	CAPTURED_CLOSED = 0,	   /* or its path is too long. No names follow */
	CAPTURED_PATH = 1,	   /* the names are those of its path, from the last to the first */
	CAPTURED_DELETED_PATH = 2, /* likewise */
	CAPTURED_PATHLESS = 3,	   /* the names are its own, and that of its file system's type */
	CAPTURED_SOCKET = 4,	   /* a struct captured_socket follows in place of names */
	/* No names follow these. */
	CAPTURED_EVENTFD = 5,  /* inode is its count, device its id, and mode its EFD_SEMAPHORE */
	CAPTURED_SIGNALFD = 6, /* inode is its set of signals */
};

/* What a descriptor refers to. Names follow, each with its NUL. */
struct captured_file {
	uint64_t inode;
	/*
	 * Of a device file; as in the kernel, the minor number has 20 bits. Of a pidfd, the id in
	 * systrail's pid namespace, or 0.
	 */
	uint32_t device;
	uint16_t mode;
	uint16_t kind;
};

#define CAPTURED_MINOR_BITS 20

/* It is cut after the part of its union that is in use. */
struct captured_socket {
	char protocol[16]; /* the kernel's name for it, with a NUL */
	uint16_t family;
	uint16_t number; /* of the protocol */
	uint32_t id;	 /* the inode of a Unix socket's peer, or a netlink port; or 0 */
	union {
		struct captured_internet {
			uint8_t local[16], peer[16];
			uint16_t local_port, peer_port; /* in the network's byte order, or 0 */
		} internet;
		uint8_t unix_address[112]; /* a struct sockaddr_un */
	};
};

STORED_SIZE(struct trail_step, 24);
STORED_SIZE(struct captured_fault, 24);
STORED_SIZE(struct captured_file, 16);
STORED_SIZE(struct captured_namespaces, 32);
STORED_SIZE(struct captured_socket, 136);
STORED_SIZE(struct capture_record, 24);
STORED_SIZE(struct capture_id, 8);
STORED_SIZE(struct capture_piece, 16);

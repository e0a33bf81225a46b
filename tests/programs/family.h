/*
 * The hard inputs that every family's program needs. Each family_NAME.c is built for 64 and for
 * 32 bits, and tests/differential/run compares its calls with strace's.
 *
 * The tests run as root, so a program passes what the kernel refuses, or calls become_nobody().
 * What it gets back must be the same in two runs, or be masked in compare.py.
 */
#pragma once

#include <grp.h>
#include <link.h>
#include <linux/sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define NOBODY 65534

/* An int with junk above it in its register, where there is room. */
#define JUNK(value) ((unsigned long)(0xbadc0ded00000000ULL | (uint32_t)(value)))
/* A long with bits set all over it. */
#define WILD ((unsigned long)0xfacefeeddeadbeefULL)
/* A 64-bit argument: one register, or two. */
#ifdef __LP64__
#define WIDE(value) ((unsigned long)(value))
#else
#define WIDE(value) (unsigned long)(value), (unsigned long)((uint64_t)(value) >> 32)
#endif

/* Makes call SYS_name with each argument as a long; those that are left out are junk. */
#define SYS(name, ...) SYS_NUMBER(__NR_##name, __VA_ARGS__)
#define SYS_NUMBER(nr, ...) \
	FIRST_SIX(nr, __VA_ARGS__ __VA_OPT__(, ) WILD, WILD, WILD, WILD, WILD, WILD)
#define FIRST_SIX(nr, a, b, c, d, e, f, ...) \
	syscall(nr, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* A timespec or a timeval as the older calls take it, and as the time64 calls do. */
struct time {
	long seconds, fraction;
};
struct wide_time {
	int64_t seconds, fraction;
};

/* size zeroed bytes that end where their mapping does. They are never freed. */
static inline void *at_edge(size_t size)
{
	size_t page = (size_t)getpagesize();
	size_t room = (size / page + 1) * page;
	char *area = mmap(NULL, room + page, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (area == MAP_FAILED || mprotect(area + room, page, PROT_NONE))
		abort();
	return area + room - size;
}

static inline void *copy_to_edge(const void *bytes, size_t size)
{
	return memcpy(at_edge(size), bytes, size);
}

/* A pointer to a copy of the value, or of the string with its NUL, at the end of a mapping. */
#define EDGE(type, ...) ((type *)copy_to_edge(&(type){__VA_ARGS__}, sizeof(type)))
#define EDGE_STRING(string) ((char *)copy_to_edge(string, strlen(string) + 1))

/* An address that cannot be read; the page before it can. */
static inline void *unreadable(void)
{
	static void *address;

	return address ? address : (address = at_edge(0));
}

/* Fills bytes with a pattern in which no byte is zero and neighbours differ. */
static inline void *fill(void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)bytes)[i] = (uint8_t)(0x80 + i % 0x7f);
	return bytes;
}

/* System V objects and message queues then end with the program. */
static inline void leave_ipc_namespace(void)
{
	if (syscall(__NR_unshare, CLONE_NEWIPC) &&
	    syscall(__NR_unshare, CLONE_NEWUSER | CLONE_NEWIPC))
		abort();
}

static inline void become_nobody(void)
{
	if (!geteuid() && (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY)))
		abort();
}

/* No tracer but strace can read a page that nothing has touched, such as one of constants. */
__attribute__((constructor)) static void touch_own_pages(void)
{
	extern const ElfW(Ehdr)
		__ehdr_start; /* NOLINT(bugprone-reserved-identifier): the linker's */
	const ElfW(Phdr) *segments = (const void *)getauxval(AT_PHDR);
	const volatile char *image = (const volatile char *)&__ehdr_start;

	for (unsigned i = 0; i < __ehdr_start.e_phnum; i++) {
		if (segments[i].p_type != PT_LOAD)
			continue;
		for (size_t at = 0; at < segments[i].p_memsz; at += sizeof(ElfW(Ehdr)))
			(void)image[segments[i].p_vaddr + at];
	}
}

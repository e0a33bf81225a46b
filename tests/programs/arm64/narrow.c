/*
 * A 32-bit Arm program with no C library. It makes a few calls, then runs its arguments, if it has
 * any. The numbers are those of the kernel's arch/arm/tools/syscall.tbl.
 */
enum {
	EXECVE = 11,
	PREAD64 = 180,
	FTRUNCATE64 = 194,
	FCHOWN32 = 207,
	EXIT_GROUP = 248,
	PSELECT6 = 335,
	PPOLL = 336,
	FALLOCATE = 352,
};

static void call(long number, const long arguments[6])
{
	register long r0 __asm__("r0") = arguments[0];
	register long r1 __asm__("r1") = arguments[1];
	register long r2 __asm__("r2") = arguments[2];
	register long r3 __asm__("r3") = arguments[3];
	register long r4 __asm__("r4") = arguments[4];
	register long r5 __asm__("r5") = arguments[5];
	register long r7 __asm__("r7") = number;

	__asm__ volatile("svc 0"
			 : "+r"(r0)
			 : "r"(r1), "r"(r2), "r"(r3), "r"(r4), "r"(r5), "r"(r7)
			 : "memory");
}

#define CALL(number, ...) call(number, (const long[6]){__VA_ARGS__})

static __attribute__((used)) void run(long *stack)
{
	static const long no_time[2];
	long *argv = stack + 1;

	/* A 64-bit argument starts at an even register. */
	CALL(PREAD64, 90, 0x1000, 1, -1, 0x23456789, 1);
	CALL(FTRUNCATE64, 92, -1, 0x23456789, 1, -1, -1);
	CALL(FALLOCATE, 93, 1, 0x23456789, 1, 0x468acf12, 2);
	CALL(FCHOWN32, 95, 70000, -1, 0, 0, 0);
	CALL(PSELECT6, 0, 0, 0, 0, (long)no_time, 0);
	CALL(PPOLL, 0, 0, (long)no_time, 0, 8, 0);
	if (argv[1])
		CALL(EXECVE, argv[1], (long)&argv[1], 0, 0, 0, 0);
	CALL(EXIT_GROUP, 7, 0, 0, 0, 0, 0);
}

__asm__(".global _start\n_start: mov r0, sp\nb run");

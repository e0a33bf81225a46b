/*
 * usage: calls ROUNDS SYSCALL
 *
 * Makes one syscall with each of its commands, on ROUNDS different structs, with bad pointers and
 * with other sizes. As root such calls could do harm, so it stops unless something else than the
 * kernel answers them.
 */
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/dqblk_xfs.h>
#include <linux/io_uring.h>
#include <linux/perf_event.h>
#include <linux/quota.h>

#include "arena.h"

static long number;

/* A pointer for a round: as a rule, one that can be read. */
static unsigned long pointer(unsigned round)
{
	return round % 16 == 2 ? 0 : round % 16 == 3 ? EDGE : ARENA;
}

static unsigned long some_int(void)
{
	return JUNK | draw_word();
}

static unsigned long some_fd(void)
{
	return JUNK | (uint32_t)(draw() % 2 ? AT_FDCWD : -1);
}

static unsigned long some_size(unsigned round, const unsigned *sizes, size_t count)
{
	return sizes[round / 2 % count];
}

/* Mostly leaves nothing past the struct, as a program that knows no newer one would. */
static void clear_tail(unsigned round, size_t known)
{
	if (round % 4)
		memset((char *)ARENA + known, 0, 256);
}

static void try_bpf(unsigned round)
{
	for (unsigned command = 0; command <= BPF_PROG_BIND_MAP + 1; command++) {
		fill(round, command);
		unsigned size = round % 3 ? sizeof(union bpf_attr) : draw() % 40 * 4;

		clear_tail(round, draw() % 40 * 4);
		syscall(number, JUNK | command, pointer(round), JUNK | (round == 5 ? 4097 : size));
	}
}

static void try_perf_event_open(unsigned round)
{
	static const unsigned sizes[] = {128, 0, 64, 72, 80, 96, 104, 112, 120, 128, 136, 8, 66};
	struct perf_event_attr *attr = (struct perf_event_attr *)ARENA;

	for (unsigned type = 0; type <= PERF_TYPE_MAX; type++) {
		fill(round, type);
		clear_tail(round, sizeof(*attr));
		attr->type = type;
		attr->size = (uint32_t)some_size(round + 2 * type, sizes, COUNT_OF(sizes));
		syscall(number, pointer(round), JUNK | round, -1, -1, (unsigned long)draw_word());
	}
}

static void try_io_uring_setup(unsigned round)
{
	syscall(number, JUNK | round, pointer(round));
}

static void try_io_uring_enter(unsigned round)
{
	syscall(number, -1, JUNK | round, JUNK | 2, JUNK | draw() % 64, pointer(round), 8UL);
}

static void try_io_uring_register(unsigned round)
{
	static const unsigned counts[] = {1, 32, 0, 2, 40, 32, 3, 31};

	for (unsigned opcode = 0; opcode <= IORING_REGISTER_FILE_ALLOC_RANGE + 1; opcode++) {
		fill(round, opcode);
		syscall(number, -1, JUNK | opcode, pointer(round),
			JUNK | some_size(round, counts, COUNT_OF(counts)));
	}
}

static void try_quotactl(unsigned round)
{
	static const unsigned commands[] = {
		Q_SYNC,	      Q_QUOTAON,    Q_QUOTAOFF,	     Q_GETFMT,	     Q_GETINFO,
		Q_SETINFO,    Q_GETQUOTA,   Q_SETQUOTA,	     Q_GETNEXTQUOTA, Q_XQUOTAON,
		Q_XQUOTAOFF,  Q_XGETQUOTA,  Q_XSETQLIM,	     Q_XGETQSTAT,    Q_XQUOTARM,
		Q_XQUOTASYNC, Q_XGETQSTATV, Q_XGETNEXTQUOTA, 0x100,	     0x300,
		0xd00,	      0x1234};

	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		unsigned long command = JUNK | QCMD(commands[i], round % 4);
		unsigned long id = JUNK | (round % 6 - 1);

		fill(round, commands[i]);
		if (number == SYS_quotactl)
			syscall(number, command, FAR, id, pointer(round));
		else
			syscall(number, -1, command, id, pointer(round));
	}
}

static void try_mount(unsigned round)
{
	unsigned long flags = draw_word() | (round % 3 ? 0 : 0xc0ed0000);

	syscall(number, pointer(round), FAR, FAR + 8, flags, FAR + 16);
}

static void try_fsopen(unsigned round)
{
	syscall(number, pointer(round), some_int());
}

static void try_fsconfig(unsigned round)
{
	for (unsigned command = 0; command < 10; command++) {
		unsigned long aux = round % 2 ? JUNK | (draw() % 50) : some_fd();

		syscall(number, -1, JUNK | command, pointer(round), pointer(round + 1), aux);
	}
}

static void try_fsmount(unsigned round)
{
	syscall(number, -1, JUNK | round, round == 1 ? -1UL : some_int());
}

static void try_at(unsigned round)
{
	syscall(number, some_fd(), pointer(round), round == 1 ? -1UL : some_int());
}

static void try_move_mount(unsigned round)
{
	syscall(number, -1, pointer(round), some_fd(), FAR, round == 1 ? -1UL : some_int());
}

static void try_mount_setattr(unsigned round)
{
	static const unsigned sizes[] = {32, 32, 32, 40, 31, 0, 100, 32};

	syscall(number, some_fd(), FAR, round == 1 ? -1UL : JUNK | round << 8, pointer(round),
		some_size(round, sizes, COUNT_OF(sizes)));
}

static void try_landlock_create_ruleset(unsigned round)
{
	static const unsigned sizes[] = {8, 8, 8, 7, 0, 16, 100};

	syscall(number, pointer(round), some_size(round, sizes, COUNT_OF(sizes)), JUNK | round % 3);
}

static void try_landlock_add_rule(unsigned round)
{
	syscall(number, -1, JUNK | (round % 5 == 4 ? 9 : 1), pointer(round), some_int());
}

static void try_landlock_restrict_self(unsigned round)
{
	syscall(number, -1, JUNK | round);
}

#define TRY(name, function) \
	{ \
#name, SYS_##name, try_##function \
	}
static const struct {
	const char *name;
	long number;
	void (*try)(unsigned round);
} calls[] = {
	TRY(bpf, bpf),
	TRY(perf_event_open, perf_event_open),
	TRY(io_uring_setup, io_uring_setup),
	TRY(io_uring_enter, io_uring_enter),
	TRY(io_uring_register, io_uring_register),
	TRY(quotactl, quotactl),
	TRY(quotactl_fd, quotactl),
	TRY(mount, mount),
	TRY(fsopen, fsopen),
	TRY(fsconfig, fsconfig),
	TRY(fsmount, fsmount),
	TRY(fspick, at),
	TRY(open_tree, at),
	TRY(move_mount, move_mount),
	TRY(mount_setattr, mount_setattr),
	TRY(landlock_create_ruleset, landlock_create_ruleset),
	TRY(landlock_add_rule, landlock_add_rule),
	TRY(landlock_restrict_self, landlock_restrict_self),
};

int main(int argc, char **argv)
{
	size_t i = 0;

	while (argc == 3 && i < COUNT_OF(calls) && strcmp(calls[i].name, argv[2]) != 0)
		i++;
	if (argc != 3 || i == COUNT_OF(calls))
		errx(2, "expected a number of rounds and a syscall");
	number = calls[i].number;
	map_arena();
	/* The kernel refuses this one in each of the calls, and never with EDOM. */
	if (syscall(number, -1L, -1L, -1L, -1L, -1L, -1L) < 0 && errno != EDOM)
		errx(1, "the kernel would get these calls; see tests/answered/compare");
	for (unsigned round = 0; round < (unsigned)atoi(argv[1]); round++) {
		fill(round, (uint32_t)i);
		calls[i].try(round);
	}
	return 0;
}

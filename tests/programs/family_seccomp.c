/* Every operation of seccomp, and filters with every kind of instruction. */
#include <linux/filter.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>

#include "family.h"

/* No kernel takes a filter with this flag. */
#define REFUSED 0x80000000

static void offer(unsigned short length, struct sock_filter *instructions)
{
	SYS(seccomp, SECCOMP_SET_MODE_FILTER, REFUSED,
	    EDGE(struct sock_fprog, length, instructions));
}

static void programs(void)
{
	static const uint32_t actions[] = {
		SECCOMP_RET_KILL_PROCESS,
		SECCOMP_RET_KILL_THREAD,
		SECCOMP_RET_TRAP | 1,
		SECCOMP_RET_ERRNO | 22,
		SECCOMP_RET_USER_NOTIF,
		SECCOMP_RET_TRACE | 0xffff,
		SECCOMP_RET_LOG,
		SECCOMP_RET_ALLOW,
		0x12340000,
		0xdeadbeef,
	};
	struct sock_filter *code = at_edge((BPF_MAXINSNS + 1) * sizeof(*code));

	for (uint16_t i = 0; i < 0x100; i++)
		code[i] = (struct sock_filter){i, i % 3 / 2, i % 5 / 4, i % 2 * (SKF_AD_OFF + 4U)};
	for (size_t i = 0; i < 0x100; i += 0x10)
		offer(0x10, code + i);
	for (size_t i = 0; i < COUNT(actions); i++) {
		offer(1, EDGE(struct sock_filter, BPF_RET, 0, 0, actions[i]));
		SYS(seccomp, SECCOMP_GET_ACTION_AVAIL, 0, EDGE(uint32_t, actions[i]));
	}
	offer(1, EDGE(struct sock_filter, BPF_RET, 1, 0, SECCOMP_RET_ALLOW));
	offer(0, code);
	offer(1, NULL);
	offer(1, unreadable());
	offer(3, code + BPF_MAXINSNS - 1);
	offer(BPF_MAXINSNS + 1, code);
}

int main(void)
{
	struct sock_filter *allow = EDGE(struct sock_filter, BPF_RET, 0, 0, SECCOMP_RET_ALLOW);
	struct sock_fprog *program = EDGE(struct sock_fprog, 1, allow);

	for (unsigned operation = 0; operation < 6; operation++) {
		SYS(seccomp, JUNK(operation));
		SYS(seccomp, operation, 0, unreadable());
		SYS(seccomp, operation, JUNK(1), NULL);
	}
	SYS(seccomp, SECCOMP_GET_NOTIF_SIZES, 0, at_edge(sizeof(struct seccomp_notif_sizes)));
	SYS(seccomp, SECCOMP_GET_NOTIF_SIZES, 1, at_edge(sizeof(struct seccomp_notif_sizes)));
	SYS(seccomp, SECCOMP_SET_MODE_FILTER, -1, program);
	programs();
	SYS(prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	SYS(seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_LOG, program);
	SYS(seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, program);
	return 0;
}

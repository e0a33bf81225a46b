/*
 * Calls, structs and constants that are newer than Debian 12's kernel, for the comparison with the
 * newest strace. The numbers are written out, so that they test those of syscalls/newest.h.
 */
#include <fcntl.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>

#include "family.h"

enum {
	__NR_cachestat_ = 451,
	__NR_map_shadow_stack_ = 453,
	__NR_futex_wake_,
	__NR_futex_wait_,
	__NR_futex_requeue_,
	__NR_statmount_,
	__NR_listmount_,
	__NR_lsm_get_self_attr_,
	__NR_lsm_set_self_attr_,
	__NR_lsm_list_modules_,
	__NR_setxattrat_ = 463,
	__NR_getxattrat_,
	__NR_file_getattr_ = 468,
	__NR_file_setattr_,
	__NR_listns_,
};

/* A struct of 64-bit words at the end of a mapping. PAIR makes one of two 32-bit members. */
#define WORDS(...) copy_to_edge((uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}))
#define PAIR(first, second) ((uint32_t)(first) | (uint64_t)(second) << 32)

static void flags(void)
{
	SYS(memfd_create, NULL, 0x18);
	SYS(mmap, 0, 0, 3, 0x28, -1, 0);
	SYS(pidfd_open, -1, 0200);
	SYS(statx, -1, "", 0, 0x3c000, NULL);
	SYS(preadv2, -1, NULL, 0, 0, 0, 0x1e0);
	SYS(fallocate, -1, 0x80, WIDE(0), WIDE(0));
	SYS(execveat, -1, "", NULL, NULL, 0x10000);
	SYS(name_to_handle_at, -1, "", NULL, NULL, 0x203);
	SYS(membarrier, 0x200, 1, 0);
	SYS(sched_get_priority_max, 7);
	SYS(set_mempolicy, 6, NULL, 0);
	SYS(move_mount, -1, "", -1, "", 0x200);
	SYS(fsconfig, -1, 8, NULL, NULL, 0);
	SYS(fanotify_mark, -1, 0x110, WIDE(0x3100000), -1, NULL);
	SYS(io_uring_enter, -1, 0, 0, 0xa0, NULL, 8);
	SYS(io_uring_setup, 0, WORDS(0, 0x7c000, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0));
	SYS(pidfd_send_signal, -10000, 0, NULL, 7);
	SYS(pidfd_send_signal, -10001, 0, NULL, 8);
	SYS(landlock_restrict_self, -1, 0xf);
	for (int command = 1027; command <= 1028; command++)
		SYS(fcntl, -1, command, 0);
	SYS(fcntl, -1, F_ADD_SEALS, 0x20);
	SYS(fcntl, -1, 1039, WORDS(PAIR(0, F_WRLCK)));
	SYS(fcntl, -1, 1040, WORDS(PAIR(0, F_WRLCK)));
	for (int option = 76; option <= 84; option++)
		SYS(setsockopt, -1, SOL_SOCKET, option, EDGE(int, 1), sizeof(int));
	for (int option = 39; option <= 46; option++)
		SYS(setsockopt, -1, 6, option, EDGE(int, 1), sizeof(int));
	for (int option = 65; option <= 79; option++)
		SYS(prctl, option, 3, 1, 2, 3);
	SYS(prctl, 69, 0x116, 0, 0, 0);
	SYS(prctl, 66, 0, 0, 0, 0);
	SYS(prctl, 0x41555856, NULL, 0, 0, 0);
	SYS(bpf, 36, WORDS(PAIR(0, -1)), 8);
	for (int opcode = 26; opcode <= 37; opcode++)
		SYS(io_uring_register, -1, opcode, NULL, 0);
	SYS(io_uring_register, 9, 0x80000001, NULL, 0);
	SYS(io_uring_register, -1, 26, WORDS(PAIR(1, 2), 0, 0, 0, 0), 1);
	SYS(io_uring_register, -1, 27, WORDS(PAIR(50, 1), 0), 1);
	SYS(io_uring_register, -1, 29, WORDS(1, 0), 0);
	SYS(io_uring_register, -1, 30, WORDS(PAIR(3, 2), PAIR(1, 2), 3, 0), 1);
	SYS(io_uring_register, -1, 24, WORDS(5, PAIR(3, 0x22), 1, 2, 22, 0, 0, 0), 1);
	SYS(io_uring_register, -1, 25, WORDS(PAIR(4, 8), 0), 1);
	SYS(io_uring_register, -1, 31, WORDS(PAIR(40, 3), 7, 0, PAIR(5, 1), 9, 0, 0, 0), 1);
	SYS(io_uring_register, -1, 32, WORDS(PAIR(2, 3), 4, 16, 32, 0, 0, 0, 0, 0, 0, 0, 0), 1);
	SYS(io_uring_register, -1, 33, WORDS(PAIR(2, 3), 8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0),
	    1);
	SYS(io_uring_register, -1, 34, WORDS(16, 1, 0, 0), 1);
	SYS(io_uring_register, 9, 35, WORDS(0, 0, 1, 0, 0), 0);
	SYS(setsockopt, -1, 6, 38,
	    WORDS(2, [16] = 0x6162, [24] = PAIR(1, 2), 0x0401020304050000, 0x64636261, [35] = 0),
	    288);
}

static void futexes(void)
{
	uint32_t *word = EDGE(uint32_t, 1);
	void *waiters = WORDS(2, (uintptr_t)word, 0x82, 3, (uintptr_t)word, 0x0d);

	SYS(futex_wake_, word, 0xffffffff, 1, 0x82);
	SYS(futex_wake_, word, 6, -1, 0xfff0);
	SYS(futex_wait_, word, 2, 0xffffffff, 0x82, WORDS(1, 2), 1);
	SYS(futex_requeue_, waiters, 0, 1, 2);
	SYS(futex_waitv, waiters, 2, 0, NULL, 0);
}

/* The ids of mounts differ from run to run, so these ask about one that both runs share. */
static void mounts(void)
{
	uint64_t *status = at_edge(256), *reply = at_edge(4096);

	SYS(statx, AT_FDCWD, "/", 0, 0x4000, status);
	uint64_t id = status[18];

	SYS(statmount_, WORDS(24, id, 0x7fff), reply, 4096, 0);
	SYS(statmount_, WORDS(24, id, 0x31), reply, 4096, 0);
	SYS(statmount_, WORDS(32, 1, 2, 3), reply, 4096, 0);
	SYS(statmount_, WORDS(40, 1, 2, 3, 4), reply, 4096, 2);
	SYS(statmount_, unreadable(), NULL, 0, 0);
	SYS(listmount_, WORDS(24, -1, 0), reply, 2, 0);
	SYS(listmount_, WORDS(32, 1, 2, 3), reply, 2, 1);
	SYS(listns_, WORDS(32, 5, 0x40020000, -1), NULL, 0, 1);
}

static void files(void)
{
	int fd = open("file", O_RDWR | O_CREAT | O_TRUNC, 0600);
	char *value = at_edge(8);

	SYS(cachestat_, fd, WORDS(0, 4096), at_edge(40), 0);
	SYS(setxattrat_, AT_FDCWD, "file", 0, "user.a", WORDS((uintptr_t) "abc", PAIR(3, 1)), 16);
	SYS(getxattrat_, AT_FDCWD, "file", 0x100, "user.a", WORDS((uintptr_t)value, 8), 16);
	SYS(getxattrat_, AT_FDCWD, "file", 0, "user.b", WORDS((uintptr_t)value, 8), 16);
	SYS(file_getattr_, AT_FDCWD, "file", at_edge(24), 24, 0);
	SYS(file_setattr_, -1, "file", WORDS(0x88, PAIR(1, 2), PAIR(3, 4)), 24, 0x1000);
	SYS(ioctl, fd, _IOR(0x15, 0, char[17]), at_edge(17));
	SYS(ioctl, fd, _IOR(0x15, 1, char[129]), at_edge(129));
	SYS(ioctl, -1, _IOW(0x8a, 1, uint64_t), WORDS(PAIR(0, 0x10008)));
	SYS(ioctl, -1, _IOWR(0xaa, 5, uint64_t[5]), WORDS(0x1000, 0x2000, 0x3000, 3, 0));
	SYS(ioctl, -1, _IOWR(0xaa, 6, uint64_t[3]), WORDS(0x1000, 0x2000, 3));
	SYS(ioctl, -1, _IOWR(0xaa, 7, uint64_t[4]), WORDS(0x1000, 0x2000, 3, 0));
	SYS(ioctl, -1, _IOWR(0xaa, 8, uint64_t[4]), WORDS(0x1000, 0x2000, 1, 0));
	SYS(ioctl, -1, _IOWR('f', 16, uint64_t[12]), WORDS(96, 3, 1, 2, 0, 0, 0, 4, 1, 2, 4, 8));
	SYS(ioctl, -1, _IOW('d', 9, uint64_t), NULL);
	unlink("file");
}

static void processes(void)
{
	int self = (int)SYS(pidfd_open, getpid(), 0);
	int space = open("/proc/self/ns/mnt", O_RDONLY);

	SYS(ioctl, self, _IOWR(0xff, 11, uint64_t[8]), WORDS(7, 0, 0, 0, 0, 0, 0, 0));
	SYS(ioctl, self, _IOWR(0xff, 11, uint64_t[11]), WORDS(0x2b, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0));
	SYS(ioctl, self, _IO(0xff, 3), 0);
	SYS(ioctl, space, _IOR(0xb7, 5, uint64_t), at_edge(8));
	SYS(ioctl, space, _IOR(0xb7, 10, uint64_t[2]), at_edge(16));
	SYS(ioctl, space, _IOR(0xb7, 6, int), 1);
	SYS(rseq, WORDS(PAIR(0, -1), 0, PAIR(1, 2), 3), 32, 1, 0x53053053);
	SYS(rseq, NULL, 32, 0, 0);
	SYS(map_shadow_stack_, 0, 0, 3);
	SYS(clone3, WORDS(0x100100, 0, 0, 0, 99, 0, 0, 0), 64);
}

static void sandboxes(void)
{
	SYS(landlock_create_ruleset, WORDS(0x4000c001, 3), 16, 0);
	SYS(landlock_create_ruleset, WORDS(0x4000c001, 3, 3), 24, 0);
	SYS(landlock_create_ruleset, NULL, 0, 2);
	SYS(landlock_add_rule, -1, 2, WORDS(3, 443), 0);
	SYS(lsm_list_modules_, at_edge(128), EDGE(uint32_t, 128), 0);
	SYS(lsm_get_self_attr_, 100, at_edge(128), EDGE(uint32_t, 128), 0);
	SYS(lsm_get_self_attr_, 101, NULL, EDGE(uint32_t, 32), 1);
	SYS(lsm_set_self_attr_, 101, WORDS(110, 0, 40, 4, 0x636261), 40, 1);
}

/* One attribute of 4 bytes after a zeroed struct. Nothing is sent, as netlink has no urgent data.
 */
static void send_attribute(int fd, uint16_t message, size_t fixed, uint16_t type)
{
	size_t size = NLMSG_SPACE(fixed) + RTA_SPACE(sizeof(uint32_t));
	struct nlmsghdr *header = at_edge(size);
	struct rtattr *attribute = (void *)((char *)header + NLMSG_SPACE(fixed));

	*header = (struct nlmsghdr){.nlmsg_len = (uint32_t)size, .nlmsg_type = message};
	*attribute = (struct rtattr){RTA_SPACE(sizeof(uint32_t)), type};
	*(uint32_t *)RTA_DATA(attribute) = 1;
	SYS(sendto, fd, header, size, MSG_OOB, NULL, 0);
}

static void attributes(void)
{
	int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);

	if (bind(fd, (void *)&(struct sockaddr_nl){.nl_family = AF_NETLINK},
		 sizeof(struct sockaddr_nl)))
		abort();
	for (uint16_t type = 63; type <= 69; type++)
		send_attribute(fd, RTM_GETLINK, sizeof(struct ifinfomsg), type);
	for (uint16_t type = 25; type <= 30; type++)
		send_attribute(fd, RTM_GETRULE, sizeof(struct rtmsg), type);
	for (uint16_t type = 14; type <= 17; type++)
		send_attribute(fd, RTM_GETNEXTHOP, 8, type);
	send_attribute(fd, RTM_GETROUTE, sizeof(struct rtmsg), 31);
	send_attribute(fd, RTM_GETQDISC, sizeof(struct tcmsg), 16);
}

int main(void)
{
	flags();
	futexes();
	mounts();
	files();
	processes();
	sandboxes();
	attributes();
	return 0;
}

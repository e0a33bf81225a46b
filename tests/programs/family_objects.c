/*
 * Makes the kernel's objects that live behind a descriptor: BPF maps and programs, perf events,
 * rings, file system contexts and Landlock rulesets. None is attached to anything.
 */
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/io_uring.h>
#include <linux/landlock.h>
#include <linux/mount.h>
#include <linux/perf_event.h>
#include <linux/quota.h>
#include <stddef.h>
#include <sys/uio.h>

#include "family.h"

#define BPF(command, last, ...) \
	SYS(bpf, JUNK(command), copy_to_edge(&(union bpf_attr){__VA_ARGS__}, END_OF(last)), \
	    JUNK(END_OF(last)))
#define END_OF(member) (offsetof(union bpf_attr, member) + sizeof(((union bpf_attr *)0)->member))

static void programs(void)
{
	static const struct bpf_insn code[] = {{BPF_ALU64 | BPF_MOV | BPF_K, .imm = -1},
					       {.code = BPF_JMP | BPF_EXIT}};
	int map = (int)BPF(BPF_MAP_CREATE, map_name, .map_type = BPF_MAP_TYPE_HASH, .key_size = 4,
			   .value_size = 4, .max_entries = 2, .map_name = "counts");
	int program = (int)BPF(BPF_PROG_LOAD, prog_name, .prog_type = BPF_PROG_TYPE_SOCKET_FILTER,
			       .insn_cnt = COUNT(code), .insns = (uintptr_t)code,
			       .license = (uintptr_t)EDGE_STRING("GPL"), .prog_name = "accept_all");

	BPF(BPF_MAP_UPDATE_ELEM, flags, .map_fd = map, .flags = BPF_NOEXIST);
	BPF(BPF_MAP_FREEZE, map_fd, .map_fd = map);
	BPF(BPF_OBJ_GET_INFO_BY_FD, info, .info = {-1, 4096});
	BPF(BPF_OBJ_GET, file_flags, .pathname = (uintptr_t)EDGE_STRING("/no/such/pin"));
	SYS(bpf, BPF_MAP_CREATE, unreadable(), 16);
	SYS(bpf, 0x7777, NULL, 0);
	close(program);
	close(map);
}

static void events(void)
{
	struct perf_event_attr *event =
		EDGE(struct perf_event_attr, PERF_TYPE_SOFTWARE, sizeof(*event),
		     PERF_COUNT_SW_DUMMY, .disabled = 1, .exclude_kernel = 1);
	struct perf_event_attr *large = fill(at_edge(256), 256);
	int fd =
		(int)SYS(perf_event_open, event, JUNK(0), JUNK(-1), JUNK(-1), PERF_FLAG_FD_CLOEXEC);

	SYS(ioctl, fd, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP);
	SYS(ioctl, fd, PERF_EVENT_IOC_SET_FILTER, EDGE_STRING("pid == 1"));
	large->size = 256;
	SYS(perf_event_open, large, 0, -1, -1, 0);
	SYS(perf_event_open, unreadable(), 0, -1, -1, 0);
	close(fd);
}

static void rings(void)
{
	int ring = (int)SYS(io_uring_setup, JUNK(4),
			    EDGE(struct io_uring_params, .flags = IORING_SETUP_CLAMP));
	int *files = copy_to_edge((int[]){STDIN_FILENO, -1}, 2 * sizeof(int));

	SYS(io_uring_register, ring, JUNK(IORING_REGISTER_FILES), files, JUNK(2));
	SYS(io_uring_register, ring, IORING_REGISTER_FILES_UPDATE,
	    EDGE(struct io_uring_files_update, .fds = (uintptr_t)files), 2);
	SYS(io_uring_register, ring, IORING_REGISTER_PROBE,
	    at_edge(sizeof(struct io_uring_probe) + 3 * sizeof(struct io_uring_probe_op)), 3);
	SYS(io_uring_register, -1, IORING_REGISTER_BUFFERS, EDGE(struct iovec, NULL, 4096), 1);
	SYS(io_uring_setup, 0, unreadable());
	close(ring);
}

static void mounts(void)
{
	const struct mount_attr change = {MOUNT_ATTR_RDONLY, MOUNT_ATTR_NOEXEC, MS_SLAVE, 0};

	SYS(fsopen, EDGE_STRING("tmpfs"), JUNK(FSOPEN_CLOEXEC));
	SYS(fsconfig, -1, FSCONFIG_SET_STRING, EDGE_STRING("size"), EDGE_STRING("1M"), 0);
	SYS(fsconfig, -1, FSCONFIG_SET_BINARY, EDGE_STRING("blob"), EDGE(int, 0x1020304), JUNK(4));
	SYS(fsmount, -1, FSMOUNT_CLOEXEC, MOUNT_ATTR_NODEV);
	SYS(mount_setattr, -1, EDGE_STRING(""), AT_EMPTY_PATH,
	    copy_to_edge(&change, sizeof(change)), sizeof(change));
	SYS(quotactl, QCMD((unsigned)Q_SETQUOTA, USRQUOTA), EDGE_STRING("/no/such/disk"),
	    JUNK(1000),
	    EDGE(struct if_dqblk, .dqb_bhardlimit = 1ULL << 40, .dqb_valid = QIF_BLIMITS));
	SYS(quotactl_fd, -1, QCMD((unsigned)Q_GETFMT, GRPQUOTA), 0, NULL);
}

static void rulesets(void)
{
	int ruleset = (int)SYS(landlock_create_ruleset, EDGE(uint64_t, LANDLOCK_ACCESS_FS_READ_DIR),
			       sizeof(uint64_t), JUNK(0));

	SYS(landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
	SYS(landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH,
	    EDGE(struct landlock_path_beneath_attr, LANDLOCK_ACCESS_FS_READ_DIR, -1), 0);
	close(ruleset);
}

int main(void)
{
	programs();
	events();
	become_nobody();
	rings();
	mounts();
	rulesets();
	return 0;
}

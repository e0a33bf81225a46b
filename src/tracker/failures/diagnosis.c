#include "tracker/failures/diagnosis.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "host/path_causes.h"
#include "host/port_holders.h"
#include "host/proc.h"
#include "syscalls/families.h"
#include "syscalls/subjects.h"

#define LOOKS_AT_LINKS "lstat lstat64 readlink readlinkat lchown lchown32 lgetxattr llistxattr"

static const struct {
	const char *calls;
	struct path_use uses[2];
} path_uses[] = {
	{"execve execveat", {{X_OK, .follows = true, .runs = true}}},
	{"chdir chroot", {{X_OK, .follows = true}}},
	{"truncate truncate64", {{W_OK, .follows = true}}},
	{"mkdir mkdirat mknod mknodat symlink symlinkat", {{.creates = true}}},
	{"link linkat", {{0}, {.creates = true}}},
	{"unlink unlinkat rmdir", {{.unlinks = true}}},
	{"rename renameat renameat2", {{.unlinks = true}, {.creates = true, .unlinks = true}}},
	{"chmod fchmod fchmodat fchmodat2 utime utimes utimensat",
	 {{.follows = true, .owns = true}}},
	{LOOKS_AT_LINKS, {{0}}},
};

/* The calls that give EPERM without a capability. */
static const struct {
	const char *calls;
	int capability;
} privileges[] = {
	{"chown lchown fchown fchownat chown32 lchown32 fchown32", CAP_CHOWN},
	{"setuid setreuid setresuid setuid32 setreuid32 setresuid32", CAP_SETUID},
	{"setgid setregid setresgid setgroups setgid32 setregid32 setresgid32 setgroups32",
	 CAP_SETGID},
	{"kill tkill tgkill pidfd_send_signal", CAP_KILL},
	{"mount umount umount2 fsopen move_mount pivot_root swapon swapoff sethostname "
	 "setdomainname "
	 "setns",
	 CAP_SYS_ADMIN},
	{"chroot", CAP_SYS_CHROOT},
	{"mknod mknodat", CAP_MKNOD},
	{"ptrace process_vm_readv process_vm_writev pidfd_getfd", CAP_SYS_PTRACE},
	{"setpriority nice sched_setscheduler sched_setattr", CAP_SYS_NICE},
	{"setrlimit prlimit64", CAP_SYS_RESOURCE},
	{"settimeofday clock_settime adjtimex clock_adjtime", CAP_SYS_TIME},
	{"init_module finit_module delete_module", CAP_SYS_MODULE},
	{"reboot kexec_load kexec_file_load", CAP_SYS_BOOT},
	{"mlock mlock2 mlockall", CAP_IPC_LOCK},
	{"syslog", CAP_SYSLOG},
};

static CONSTANTS(capability_names, "CAP_", CAP_CHOWN, CAP_IPC_LOCK, CAP_KILL, CAP_MKNOD,
		 CAP_NET_BIND_SERVICE, CAP_NET_RAW, CAP_SETGID, CAP_SETUID, CAP_SYSLOG,
		 CAP_SYS_ADMIN, CAP_SYS_BOOT, CAP_SYS_CHROOT, CAP_SYS_MODULE, CAP_SYS_NICE,
		 CAP_SYS_PTRACE, CAP_SYS_RESOURCE, CAP_SYS_TIME);

static bool is_among(const struct call *call, const char *names)
{
	return syscall_is_among(syscall_counterpart(call->inner ?: call->syscall), names);
}

static struct path_use use_of(const struct call *call, unsigned nth)
{
	struct path_use use = {.follows = true};
	uint64_t flags = 0;

	if (subject_open_flags(call, &flags)) {
		int mode = (int)(flags & O_ACCMODE);

		use.access = (mode != O_WRONLY ? R_OK : 0) |
			     (mode != O_RDONLY || flags & O_TRUNC ? W_OK : 0);
		use.access = flags & O_PATH ? 0 : use.access;
		use.follows = open_follows_link(call->abi, flags);
		use.creates = flags & O_CREAT;
		return use;
	}
	if (is_among(call, "access faccessat faccessat2"))
		use.access = (int)subject_argument(call, "mode", 0) & (R_OK | W_OK | X_OK);
	for (size_t i = 0; i < COUNT_OF(path_uses); i++)
		if (is_among(call, path_uses[i].calls))
			use = path_uses[i].uses[nth];
	if (syscall_classes(syscall_counterpart(call->syscall)) & FILES)
		use.follows &= !(subject_argument(call, "flags", 0) & AT_SYMLINK_NOFOLLOW);
	return use;
}

/* A descriptor was opened long ago, so only its file and its mount can matter. */
static bool of_paths(const struct call *call, struct path_failure *failure, struct text *out)
{
	bool by_name = syscall_classes(syscall_counterpart(call->syscall)) & FILES;
	bool found = false;

	if ((!by_name && call->error != ENOSPC && call->error != EROFS && call->error != EPERM) ||
	    is_among(call, "mount fsconfig") ||
	    (is_among(call, "access faccessat faccessat2") && call->error == EACCES &&
	     failure->who->uid != failure->who->real_uid))
		return false;
	for (unsigned nth = 0; nth < 2 && !found; nth++) {
		char *path = subject_path(call, nth);

		failure->use = use_of(call, nth);
		found = path && path_cause(failure, path, out);
		free(path);
	}
	return found;
}

static bool say_lacks(struct text *out, const struct standing *who, int capability)
{
	if (!standing_lacks(who, capability))
		return false;
	text_printf(out, "uid %u lacks ", who->uid);
	constant_put_name(out, &capability_names, (uint64_t)capability);
	return true;
}

static bool is_low_port(const char *address)
{
	struct text first = {0};
	const char *port = strrchr(address, ':');
	bool known = port && file_read(&first, "/proc/sys/net/ipv4/ip_unprivileged_port_start");
	bool is_low = known && strtol(port + 1, NULL, 10) < strtol(first.data, NULL, 10);

	text_free(&first);
	return is_low;
}

static bool of_address(const struct call *call, struct path_failure *failure, struct text *out)
{
	bool binds = is_among(call, "bind");
	char *address = binds || is_among(call, "connect") ? subject_address(call) : NULL;
	const struct description *socket =
		address ? descriptors_before(call, (int)call->args[0]) : NULL;
	bool found = false;

	failure->use = binds ? (struct path_use){.creates = true}
			     : (struct path_use){W_OK, .follows = true};
	if (address && *address == '/')
		found = !strchr(address, '\\') && path_cause(failure, address, out);
	else if (address && binds && call->error == EADDRINUSE && socket && socket->protocol)
		found = port_holder_put(out, failure->who->is_apart ? call->task->tid : getpid(),
					socket->protocol, address);
	else if (address && binds && call->error == EACCES && is_low_port(address))
		found = say_lacks(out, failure->who, CAP_NET_BIND_SERVICE);
	free(address);
	return found;
}

static bool of_capabilities(const struct call *call, const struct standing *who, struct text *out)
{
	if (call->error == EACCES && is_among(call, "setpriority"))
		return say_lacks(out, who, CAP_SYS_NICE);
	if (call->error != EPERM)
		return false;
	if (is_among(call, "socket") && (subject_argument(call, "domain", 0) == AF_PACKET ||
					 (subject_argument(call, "type", 0) & 0xf) == SOCK_RAW))
		return say_lacks(out, who, CAP_NET_RAW);
	if (is_among(call, "unshare") && !(call->args[0] & CLONE_NEWUSER))
		return say_lacks(out, who, CAP_SYS_ADMIN);
	for (size_t i = 0; i < COUNT_OF(privileges); i++)
		if (is_among(call, privileges[i].calls))
			return say_lacks(out, who, privileges[i].capability);
	return false;
}

/* The caller is counted even if it has ended. */
static uint64_t count_threads_of(uid_t uid, pid_t caller)
{
	struct ids all = {0};
	struct ids threads = {0};

	proc_list(&all, 0);
	for (size_t i = 0; i < all.count; i++) {
		struct standing other = {0};

		if (standing_read(&other, all.items[i]) && other.real_uid == uid)
			proc_list(&threads, all.items[i]);
	}
	uint64_t count = threads.count + !ids_contain(&threads, caller);

	free(all.items);
	free(threads.items);
	return count;
}

/* Says so if the limit is no more than what the call is known to have needed. */
static bool say_limit(struct text *out, const char *name, rlim_t limit, uint64_t needed)
{
	if (limit == RLIM_INFINITY || needed < limit)
		return false;
	text_printf(out, "%s is %" PRIu64, name, (uint64_t)limit);
	return true;
}

#define LIMIT(resource, needed) say_limit(out, #resource, who->limits[resource], needed)

static bool of_limits(const struct call *call, const struct standing *who, struct text *out)
{
	if (call->error == EMFILE && !is_among(call, "inotify_init inotify_init1 fanotify_init"))
		return LIMIT(RLIMIT_NOFILE, UINT64_MAX);
	if (call->error == EFBIG)
		return LIMIT(RLIMIT_FSIZE, UINT64_MAX);
	if (call->error == EAGAIN && is_among(call, "fork vfork clone clone3") && who->real_uid &&
	    who->limits[RLIMIT_NPROC] != RLIM_INFINITY)
		return LIMIT(RLIMIT_NPROC, count_threads_of(who->real_uid, call->task->tid));
	if (call->error == ENOMEM && is_among(call, "mmap mmap2"))
		return LIMIT(RLIMIT_AS, call->args[1]);
	if (call->error == ENOMEM && is_among(call, "mlock mlock2") &&
	    standing_lacks(who, CAP_IPC_LOCK))
		return LIMIT(RLIMIT_MEMLOCK, call->args[1]);
	return false;
}

static bool may_have_cause(const struct call *call)
{
	static const int errors[] = {ENOENT, EACCES, EPERM, ENOTDIR, ELOOP,	EROFS,
				     ENOSPC, EMFILE, EFBIG, ENOMEM,  EADDRINUSE};

	for (size_t i = 0; i < COUNT_OF(errors); i++)
		if (call->error == errors[i])
			return true;
	return call->error == EAGAIN && syscall_classes(call->syscall) & PROCESS;
}

/* The ids in the calls of a thread that is apart may mean others here, so /proc must tell. */
bool diagnose(const struct call *call, const struct standing *who, struct text *out)
{
	struct standing fresh = *who;
	char root[32] = "";

	if (!subjects_known(call) || !may_have_cause(call))
		return false;
	if (who->is_apart) {
		snprintf(root, sizeof(root), "/proc/%d/root", call->task->tid);
		if (!proc_is_ours() || !standing_read(&fresh, call->task->tid) ||
		    access(root, F_OK))
			return of_limits(call, who, out);
	}
	struct path_failure failure = {&fresh, root, .error = call->error};

	return of_limits(call, &fresh, out) || of_address(call, &failure, out) ||
	       of_paths(call, &failure, out) || of_capabilities(call, &fresh, out);
}

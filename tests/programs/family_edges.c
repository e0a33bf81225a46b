/* Strings, buffers and lists that are empty, too long, or cut off by the end of their mapping. */
#include "family.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>

#define MANY 40

static char *letters(size_t count, bool ended)
{
	return memset(at_edge(count + ended), 'x', count);
}

static void strings(void)
{
	static const size_t lengths[] = {0,   31,	    32,	      33,	   255,
					 256, PATH_MAX - 1, PATH_MAX, PATH_MAX + 1};

	for (size_t i = 0; i < COUNT(lengths); i++) {
		char *text = letters(lengths[i], true);

		SYS(chdir, text);
		SYS(fremovexattr, -1, text);
		SYS(memfd_create, text, -1);
		SYS(mq_unlink, text);
		SYS(mq_open, text, O_RDONLY);
		SYS(delete_module, text, 0);
		SYS(finit_module, -1, text, 0);
		SYS(sethostname, text, lengths[i]);
#ifdef __NR_kexec_file_load
		SYS(kexec_file_load, -1, -1, lengths[i], text, 0);
#endif
		SYS(symlinkat, text, -1, "");
	}
	SYS(chdir, letters(5, false));
	SYS(fremovexattr, -1, letters(5, false));
	SYS(fremovexattr, -1, letters(MANY, false));
	SYS(getcwd, at_edge(1), 1);
	SYS(readlinkat, AT_FDCWD, "/proc/self/root", at_edge(1), 1);
}

static void buffers(void)
{
	int zero = open("/dev/zero", O_RDWR);

	for (size_t size = 0; size < MANY; size += 11) {
		SYS(write, -1, letters(size, false), size);
		SYS(write, -1, letters(size, false), size + 1);
		SYS(read, zero, at_edge(size), size);
		SYS(fsetxattr, -1, "name", letters(size, true), size + 1, 0);
		SYS(fsetxattr, -1, "name", letters(size, false), size, 0);
		SYS(fsetxattr, -1, "name", letters(size, false), size + 1, 0);
	}
	SYS(write, -1, NULL, 0);
	SYS(fsetxattr, -1, "name", letters(MANY, true), 70000, 0);
}

static void attributes(void)
{
	int fd = open(".", O_TMPFILE | O_RDWR, 0600);

	SYS(flistxattr, fd, at_edge(MANY), MANY);
	SYS(fsetxattr, fd, "user.first", "one\0two", 8, 0);
	SYS(fsetxattr, fd, "user.empty", NULL, 0, 0);
	SYS(fgetxattr, fd, "user.first", at_edge(8), 8);
	SYS(fgetxattr, fd, "user.first", NULL, 0);
	SYS(fgetxattr, fd, "user.empty", at_edge(8), 8);
	SYS(flistxattr, fd, at_edge(MANY), MANY);
	SYS(flistxattr, fd, at_edge(MANY), 0);
	SYS(statx, fd, "", AT_EMPTY_PATH, STATX_DIOALIGN | STATX_MNT_ID,
	    at_edge(sizeof(struct statx)));
}

static void vectors(void)
{
	struct iovec *list = at_edge(MANY * sizeof(*list));
	int zero = open("/dev/zero", O_RDWR);

	for (size_t i = 0; i < MANY; i++)
		list[i] = (struct iovec){i % 7 ? letters(i, false) : NULL, i % 7 ? i : 0};
	for (size_t count = 0; count <= MANY + 1;
	     count += count < 2 || count == MANY ? 1 : MANY - 2) {
		SYS(writev, zero, list, count);
		SYS(readv, zero, list, count);
		SYS(readv, -1, list, count);
	}
	SYS(writev, -1, list + MANY - 1, 2);
	SYS(vmsplice, -1, list + MANY - 1, 2, 0);
	SYS(preadv2, zero, list + 1, 2, -1L, -1L, 0);
	SYS(pwritev2, -1, EDGE(struct iovec, unreadable(), WILD), 1, 1, 2, -1);
	SYS(process_vm_writev, -1, list, 2, list, 3, 0);
	SYS(writev, -1, list, -1L);
	SYS(readv, -1, list, WILD);
	SYS(process_vm_readv, -1, NULL, 0, list, JUNK(2), 0);
	SYS(move_pages, -1, JUNK(2), list, NULL, NULL, 0);
	SYS(renameat2, -1, "", -1, "", 0x100);
	list[1].iov_len = list[2].iov_len = SIZE_MAX;
	list[1].iov_base = list[2].iov_base = unreadable();
	SYS(writev, -1, list, 4);
	SYS(process_madvise, -1, list + MANY - 1, 2, 0, 0);
}

static void lists(void)
{
	struct pollfd *polled = at_edge(MANY * sizeof(*polled));
	struct epoll_event *events = at_edge(MANY * sizeof(*events));
	char **words = at_edge((MANY + 1) * sizeof(char *));
	int poller = epoll_create1(0);
	int ends[2];

	if (pipe(ends))
		abort();
	for (int i = 0; i < MANY; i++) {
		polled[i] = (struct pollfd){i % 9 ? dup(ends[1]) : -i - 1, i % 4 ? POLLIN : POLLOUT,
					    -1};
		words[i] = letters(i, true);
		SYS(epoll_ctl, poller, EPOLL_CTL_ADD, polled[i].fd,
		    EDGE(struct epoll_event, EPOLLOUT | 1U << i % 27, {.u32 = i}));
	}
	SYS(ppoll, polled, MANY, NULL, NULL, 0);
	SYS(ppoll, polled, 0, EDGE(struct time, 0, 0), NULL, 0);
	SYS(epoll_pwait, poller, events, MANY, 0, EDGE(uint64_t, 1), sizeof(uint64_t));
	SYS(epoll_ctl, -1, EPOLL_CTL_MOD, -1, fill(events, sizeof(*events)));
	SYS(execve, "", words, words);
	SYS(execve, "", words + MANY - 1, words + MANY - 1);
}

/* The element after the last that -s 32 shows cannot be read. */
static void ends_at_the_limit(void)
{
	enum {
		SHOWN = 32
	};
	char **words = at_edge(2 * sizeof(*words));

	SYS(ppoll, at_edge(SHOWN * sizeof(struct pollfd)), SHOWN + 1, EDGE(struct time, 0, 0), NULL,
	    0);
	SYS(ppoll, at_edge((SHOWN + 1) * sizeof(struct pollfd)), SHOWN + 2, EDGE(struct time, 0, 0),
	    NULL, 0);
	SYS(writev, -1, at_edge(SHOWN * sizeof(struct iovec)), SHOWN + 1);
	SYS(sendmmsg, -1, at_edge(SHOWN * sizeof(struct mmsghdr)), SHOWN + 1, 0);
	words[0] = words[1] = "word";
	SYS(execve, "missing", words, words);
	SYS(execve, "missing", NULL, words + 1);
}

static void partly_readable(void)
{
	SYS(rt_sigqueueinfo, -1, 0, at_edge(sizeof(siginfo_t) - 1));
	SYS(rt_sigqueueinfo, -1, 0, at_edge(sizeof(siginfo_t)));
	SYS(mq_notify, -1, at_edge(32));
}

static void one_set_twice(void)
{
	unsigned long set;
	int ends[2];

	if (pipe(ends) || write(ends[1], "x", 1) != 1)
		abort();
	set = 1UL << ends[0];
	SYS(pselect6, ends[0] + 1, &set, &set, &set, NULL, NULL);
}

int main(void)
{
	attributes();
	if (!geteuid())
		setgroups(3, (gid_t[]){1, 65535, 70000});
	SYS(getgroups, 0, unreadable());
	SYS(getgroups, 3, at_edge(3 * sizeof(gid_t)));
	become_nobody();
	strings();
	buffers();
	vectors();
	lists();
	ends_at_the_limit();
	partly_readable();
	one_set_twice();
	return 0;
}

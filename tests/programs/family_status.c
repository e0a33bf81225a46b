/* The status of files, directories, locks and offsets, in each of their layouts. */
#include "family.h"

#include <linux/fcntl.h>
#include <linux/stat.h>

#define ROOM 256
#define FAR 0x123456789aLL

static void status(const char *path)
{
	long fd = SYS(openat, AT_FDCWD, path, O_RDONLY | O_LARGEFILE);
	void *room = at_edge(ROOM);

	SYS(fstat, fd, room);
	SYS(statx, fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS, room);
#ifdef __NR_stat64
	SYS(oldstat, path, room);
	SYS(oldfstat, fd, room);
	SYS(lstat, path, room);
	SYS(stat64, path, room);
	SYS(fstatat64, AT_FDCWD, path, room, 0);
#endif
	SYS(close, fd);
}

static void file_systems(void)
{
	void *room = at_edge(ROOM);

	SYS(statfs, "/proc", room);
#ifdef __NR_statfs64
	SYS(statfs64, "/proc", 84, room);
	SYS(statfs64, "/proc", 88, room);
	SYS(fstatfs64, SYS(open, "/sys", O_RDONLY), 84, room);
#endif
#ifdef __NR_ustat
	SYS(ustat, JUNK(0x1234567), room);
#endif
}

static void entries(void)
{
	long fd = SYS(openat, AT_FDCWD, "status", O_RDONLY | O_DIRECTORY);
	void *room = at_edge(2 * ROOM);

	SYS(getdents64, fd, room, JUNK(2 * ROOM));
	SYS(getdents64, fd, room, ROOM);
#ifdef __NR_getdents
	SYS(lseek, fd, 0, SEEK_SET);
	SYS(getdents, fd, room, ROOM);
#endif
#ifdef __NR_readdir
	SYS(lseek, fd, 0, SEEK_SET);
	while (SYS(readdir, fd, room, 1) > 0)
		continue;
	SYS(readdir, -1, room, 7);
#endif
}

static void commands(int nr, long fd)
{
	for (int command = 0; command <= F_GET_SEALS;
	     command = command == 40 ? 1024 : command + 1) {
		if (command == 1027) /* F_DUPFD_QUERY, which is left to newest_calls.c */
			continue;
		SYS_NUMBER(nr, -1, JUNK(command), fill(at_edge(32), 32));
		SYS_NUMBER(nr, -1, command, WILD);
	}
	SYS_NUMBER(nr, fd, F_GETLK, EDGE(struct flock, F_WRLCK, SEEK_END, -1, 1, 0));
	SYS_NUMBER(nr, fd, F_OFD_GETLK, EDGE(struct flock64, F_RDLCK, SEEK_SET, FAR, 1, 0));
	SYS_NUMBER(nr, fd, F_GETOWN_EX, at_edge(sizeof(struct f_owner_ex)));
	SYS_NUMBER(nr, fd, F_GETLEASE);
	SYS_NUMBER(nr, fd, F_GETSIG);
	SYS_NUMBER(nr, fd, F_GETFL);
}

static void offsets(long fd)
{
	long sink = SYS(openat, AT_FDCWD, "/dev/null", O_WRONLY);

	SYS(pread64, fd, at_edge(4), 4, WIDE(2));
	SYS(pwrite64, -1, "text", 4, WIDE(-FAR));
	SYS(fallocate, -1, -1, WIDE(FAR), WIDE(-FAR));
	SYS(sendfile, sink, fd, EDGE(long, 1), 2);
	SYS(sendfile, sink, -1, EDGE(long, -1), 2);
	SYS(splice, -1, EDGE(int64_t, -FAR), -1, EDGE(int64_t, FAR), 1, -1);
	SYS(lseek, fd, -1L, SEEK_END);
#ifdef __NR__llseek
	SYS(sendfile64, sink, fd, EDGE(int64_t, 1), 2);
	SYS(_llseek, fd, 0x12, 0x3456789a, at_edge(sizeof(int64_t)), SEEK_SET);
	SYS(_llseek, -1, -1, -2, unreadable(), 9);
#endif
}

int main(void)
{
	SYS(mkdirat, AT_FDCWD, "status", 0700);
	long fd = SYS(openat, AT_FDCWD, "status/file", O_RDWR | O_CREAT | O_LARGEFILE, 04640);

	SYS(write, fd, "some text", 9);
	SYS(fchownat, fd, "", 70000, 65535, AT_EMPTY_PATH);
	status("status/file");
	status("/dev/null");
	file_systems();
	entries();
	commands(__NR_fcntl, fd);
#ifdef __NR_fcntl64
	commands(__NR_fcntl64, fd);
#endif
	offsets(fd);
	for (int type = 0; type < 16; type++)
		SYS(mknodat, -1, "", JUNK(type << 12 | type << 8), WILD);
	SYS(unlinkat, AT_FDCWD, "status/file", 0);
	SYS(unlinkat, AT_FDCWD, "status", AT_REMOVEDIR);
	return 0;
}

/* Makes the file calls, in a directory of its own that it removes again. */
#include "family.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <sys/time.h>
#include <sys/xattr.h>

static void names(void)
{
	char text[256];
	int directory = open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	symlink("file", "link");
	(void)readlink("link", text, sizeof(text));
	readlinkat(directory, "link", text, 2);
	linkat(directory, "file", AT_FDCWD, "hard", AT_SYMLINK_FOLLOW);
	renameat2(directory, "hard", directory, "file", RENAME_NOREPLACE);
	rename("hard", "caf\303\251 \"\t\n\0331");
	unlinkat(directory, "caf\303\251 \"\t\n\0331", 0);
	mknod("fifo", S_IFIFO | 0600, 0);
	mknodat(directory, "missing/null", S_IFCHR | S_ISGID | 0666, makedev(1, 3));
	getcwd(text, sizeof(text));
	(void)access("file", R_OK | W_OK);
	faccessat(directory, "nothing", F_OK, AT_EACCESS);
	syscall(SYS_getdents64, directory, text, sizeof(text));
	syscall(SYS_getdents64, directory, text, sizeof(text));
	unlink("link");
	unlink("fifo");
	syscall(SYS_close, JUNK(directory));
}

static void status(int fd)
{
	struct timespec times[] = {{1, 500}, {0, UTIME_OMIT}};
	struct statx extended;
	struct statfs system;
	struct stat plain;
	char value[16];

	fchmod(fd, 04751);
	fchownat(AT_FDCWD, "file", (uid_t)-1, getgid(), AT_SYMLINK_NOFOLLOW);
	futimens(fd, times);
	utimes("file", (struct timeval[]){{86400, 0}, {1700000000, 25}});
	syscall(SYS_fstat, fd, &plain);
	stat("/dev/null", &plain);
	lstat("nothing", &plain);
	statx(AT_FDCWD, "file", AT_STATX_DONT_SYNC, STATX_BASIC_STATS, &extended);
	statfs("/proc", &system);
	fsetxattr(fd, "user.color", "blue", 5, XATTR_CREATE);
	getxattr("file", "user.color", value, sizeof(value));
	removexattr("file", "user.color");
}

static void locks(int fd)
{
	struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 2, .l_len = 10};

	fcntl(fd, F_SETLKW, &lock);
	fcntl(fd, F_GETLK, &lock);
	flock(fd, LOCK_EX | LOCK_NB);
	fcntl(fd, F_GETFD);
	fcntl(fd, F_SETFD, FD_CLOEXEC);
	fcntl(fd, F_GETFD);
	fcntl(fd, F_SETFL, O_APPEND | O_NONBLOCK);
	fcntl(fd, F_GETFL);
	close(fcntl(fd, F_DUPFD_CLOEXEC, 20));
	fcntl(fd, 9999, 7);
}

int main(void)
{
	struct open_how how = {.flags = O_RDONLY | O_NOFOLLOW, .resolve = RESOLVE_BENEATH};

	umask(022);
	if (mkdir("family_files", 0750) || chdir("family_files"))
		return 1;
	int fd = (int)syscall(SYS_openat, JUNK(AT_FDCWD), "file", JUNK(O_RDWR | O_CREAT | O_EXCL),
			      JUNK(0640));
	int watcher = inotify_init1(IN_CLOEXEC);

	inotify_rm_watch(watcher, inotify_add_watch(watcher, "file", IN_MODIFY | IN_ONESHOT));
	ftruncate(fd, 1234);
	close((int)syscall(SYS_openat2, AT_FDCWD, "file", &how, sizeof(how)));
	open("", O_WRONLY | O_TRUNC | 0x10000000);
	names();
	status(fd);
	locks(fd);
	return unlink("file") || chdir("..") || rmdir("family_files");
}

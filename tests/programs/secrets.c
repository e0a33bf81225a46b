/* Usage: secrets SECRET. Passes it through each kind of place that a trace copies. */
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/msg.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

__attribute__((noinline, noclone)) static size_t log_in(const char *password, char *copy, int tries)
{
	getppid();
	return (size_t)snprintf(copy, 64, "%s", password) + (size_t)tries;
}

static void use_sockets(char *secret, size_t size)
{
	struct iovec vector = {secret, size};
	struct msghdr message = {.msg_iov = &vector, .msg_iovlen = 1};
	struct tcp_md5sig key = {.tcpm_keylen = (uint16_t)size};
	int ends[2];

	socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
	send(ends[0], secret, size, 0);
	recvmsg(ends[1], &message, 0);
	sendmsg(ends[0], &message, 0);
	recv(ends[1], secret, size, 0);
	memcpy(key.tcpm_key, secret, size);
	setsockopt(ends[0], IPPROTO_TCP, TCP_MD5SIG, &key, sizeof(key));
}

static void use_files(char *secret, size_t size)
{
	int fd = open("vault", O_RDWR | O_CREAT, 0600);
	struct stat status;
	struct {
		long type;
		char text[64];
	} message = {1, ""};

	(void)!write(fd, secret, size);
	(void)!writev(fd, &(struct iovec){secret, size}, 1);
	(void)!pread(fd, secret, size, 0);
	fstat(fd, &status);
	fsetxattr(fd, "user.note", secret, size, 0);
	mount("none", "missing/folder", "cifs", 0, secret);
	syscall(SYS_add_key, "none", secret, secret, size, 0);
	memcpy(message.text, secret, size);
	msgsnd(-1, &message, size, 0);
}

int main(int argc, char **argv)
{
	char secret[40000]; /* so that a copy of the stack takes several records */

	memset(secret, 0, sizeof(secret));
	size_t size = log_in(argv[argc - 1], secret, 3) - 3;

	use_files(secret, size);
	use_sockets(secret, size);
	if (!fork())
		execl("/bin/true", "true", secret, NULL);
	wait(NULL);
	while (clock() < CLOCKS_PER_SEC / 50)
		for (volatile int i = 0; i < 200000; i++)
			continue;
	raise(SIGTERM);
}

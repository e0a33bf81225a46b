/* Usage: wide ROUNDS. Each round brings new names, so that whatever keeps them has to grow. */
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE 4096

static void *rest(void *unused)
{
	getppid();
	return unused;
}

static void use_file(long round)
{
	char name[64];

	snprintf(name, sizeof(name), "wide/%ld/missing", round);
	(void)!access(name, R_OK);
	snprintf(name, sizeof(name), "wide-%ld", round);
	int fd = open(name, O_RDWR | O_CREAT, 0600);

	(void)!write(fd, name, sizeof(name));
	/* These stay mapped. */
	if (round % 10 == 0)
		(void)!mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	close(fd);
	unlink(name);
}

static void use_socket(long round)
{
	struct sockaddr_in peer = {AF_INET, 0, {htonl(INADDR_LOOPBACK + 1 + round % 60000)}, {0}};
	socklen_t size = sizeof(peer);
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	if (!bind(fd, (struct sockaddr *)&peer, size) &&
	    !getsockname(fd, (struct sockaddr *)&peer, &size))
		sendto(fd, "hello", 5, 0, (struct sockaddr *)&peer, size);
	close(fd);
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	pthread_t thread;

	for (long round = 0; round < rounds; round++) {
		use_file(round);
		use_socket(round);
		if (round % 20 == 0 && !pthread_create(&thread, NULL, rest, NULL))
			pthread_join(thread, NULL);
		if (round % (rounds / 20 + 1) == 0 && !fork())
			_exit(0);
		waitpid(-1, NULL, WNOHANG);
	}
	return 0;
}

/* Moves descriptors about. Each lseek() has its own offset, by which a test finds its line. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static void *replace(void *unused)
{
	dup2(open("second", O_RDONLY | O_CREAT, 0600), 21);
	return unused;
}

static void connect_to_self(void)
{
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	int server = socket(AF_INET, SOCK_STREAM, 0);
	int client = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);

	if (!bind(server, (struct sockaddr *)&address, size) && !listen(server, 1) &&
	    !getsockname(server, (struct sockaddr *)&address, &size) &&
	    !connect(client, (struct sockaddr *)&address, size))
		lseek(client, 9, SEEK_SET);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc > 1) {
		lseek(20, 6, SEEK_SET);
		lseek(21, 7, SEEK_SET);
		return 0;
	}
	int fd = open("./first", O_RDWR | O_CREAT, 0600);

	lseek(STDIN_FILENO, 0, SEEK_SET);
	dup3(fd, 20, O_CLOEXEC);
	fcntl(fd, F_DUPFD, 21);
	close(fd);
	lseek(fd, 1, SEEK_SET);
	lseek(20, 2, SEEK_SET);
	if (!fork()) {
		lseek(21, 3, SEEK_SET);
		_exit(close(21));
	}
	wait(NULL);
	lseek(21, 4, SEEK_SET);
	if (pthread_create(&thread, NULL, replace, NULL) || pthread_join(thread, NULL))
		return 1;
	lseek(21, 5, SEEK_SET);
	connect_to_self();
	execl(argv[0], argv[0], "again", NULL);
	return 1;
}

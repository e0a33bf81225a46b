/*
 * A debuginfod server on loopback. It writes its port to ./port and each request's path to
 * ./requests, and answers with the file of its argument once ./answer exists.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIFETIME_S 120

static void serve(int client, const char *path, int log)
{
	char request[4096] = "";
	char wanted[256];
	struct stat status;
	int file = open(path, O_RDONLY);

	if (read(client, request, sizeof(request) - 1) <= 0 ||
	    sscanf(request, "GET %255s", wanted) != 1 || fstat(file, &status))
		return;
	dprintf(log, "%s\n", wanted);
	while (access("answer", F_OK))
		usleep(10000);
	dprintf(client, "HTTP/1.1 200 OK\r\nContent-Length: %jd\r\nConnection: close\r\n\r\n",
		(intmax_t)status.st_size);
	while (sendfile(client, file, NULL, (size_t)status.st_size) > 0)
		continue;
	close(file);
}

int main(int argc, char **argv)
{
	struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
	socklen_t size = sizeof(address);
	int server = socket(AF_INET, SOCK_STREAM, 0);
	int log = open("requests", O_WRONLY | O_CREAT | O_APPEND, 0644);

	if (argc != 2 || bind(server, (struct sockaddr *)&address, size) || listen(server, 8) ||
	    getsockname(server, (struct sockaddr *)&address, &size))
		return 1;
	alarm(LIFETIME_S);
	dprintf(creat("port", 0644), "%d\n", ntohs(address.sin_port));
	for (int client; (client = accept(server, NULL, NULL)) >= 0; close(client))
		serve(client, argv[1], log);
	return 1;
}

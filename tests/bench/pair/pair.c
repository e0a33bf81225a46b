/*
 * Usage: pair OBJECT empty|record COMMAND...
 * Runs the command under the two programs of pair.bpf.c, and throws their records away.
 */
#include <bpf/libbpf.h>
#include <err.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int discard(void *context, void *data, size_t size)
{
	(void)context, (void)data, (void)size;
	return 0;
}

int main(int argc, char **argv)
{
	struct bpf_object *object = argc > 3 ? bpf_object__open(argv[1]) : NULL;
	struct bpf_program *program;
	int status;

	if (!object)
		errx(1, "give the object, empty or record, and a command");
	uint32_t is_empty = !strcmp(argv[2], "empty");

	if (bpf_map__set_initial_value(bpf_object__find_map_by_name(object, ".rodata"), &is_empty,
				       sizeof(is_empty)) ||
	    bpf_object__load(object))
		err(1, "cannot load it");
	bpf_object__for_each_program(program, object)
	{
		if (!bpf_program__attach(program))
			err(1, "cannot attach it");
	}
	struct ring_buffer *ring = ring_buffer__new(bpf_object__find_map_fd_by_name(object, "ring"),
						    discard, NULL, NULL);

	if (!fork())
		return execvp(argv[3], argv + 3);
	for (; !waitpid(-1, &status, WNOHANG); usleep(1000))
		ring_buffer__consume(ring);
	return WEXITSTATUS(status);
}

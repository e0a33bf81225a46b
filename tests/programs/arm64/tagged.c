/* Passes pointers with a tag in their top byte, as memory checkers' allocators hand them out. */
#include <fcntl.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static void *tagged(const void *pointer, uintptr_t tag)
{
	return (void *)((uintptr_t)pointer | tag << 56);
}

int main(void)
{
	char path[] = "/dev/null";
	char sent[] = "sent";
	char received[8];
	struct iovec vector = {tagged(sent, 0x33), 4};
	struct timespec sleep = {.tv_nsec = 42};
	struct stat status;
	int ends[2];

	if (prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE, 0L, 0L, 0L) || pipe(ends) ||
	    dup2(ends[0], 70) < 0 || dup2(ends[1], 71) < 0)
		return 99;
	return fstatat(AT_FDCWD, tagged(path, 0x11), tagged(&status, 0xff), 0) ||
	       write(71, tagged(sent, 0x80), 4) != 4 ||
	       read(70, tagged(received, 0x22), sizeof(received)) != 4 ||
	       writev(71, tagged(&vector, 0x44), 1) != 4 || nanosleep(tagged(&sleep, 0x55), NULL);
}

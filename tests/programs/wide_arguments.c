/* Built as a 32-bit program, whose 64-bit arguments take two registers each. */
#define _FILE_OFFSET_BITS 64
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#define FAR 0x123456789LL

int main(void)
{
	char byte;
	struct iovec vector = {&byte, 1};

	pread(90, &byte, 1, FAR);
	preadv2(91, &vector, 1, FAR, RWF_NOWAIT);
	ftruncate(92, FAR);
	fallocate(93, FALLOC_FL_KEEP_SIZE, FAR, 2 * FAR);
	(void)mmap(NULL, 4096, PROT_READ, MAP_SHARED, 94, 0x200000000LL);
	fchown(95, 70000, (gid_t)-1);
	return 0;
}

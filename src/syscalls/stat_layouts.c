#include "syscalls/stat_layouts.h"

/* arm64 has the generic struct. A build for either machine can include it. */
#include <asm-generic/stat.h>

/* As in x86-64's asm/stat.h, which an Arm machine does not have. */
struct x86_64_stat {
	uint64_t st_dev, st_ino, st_nlink;
	uint32_t st_mode, st_uid, st_gid, padding;
	uint64_t st_rdev;
	int64_t st_size, st_blksize, st_blocks;
	uint64_t st_atime, st_atime_nsec, st_mtime, st_mtime_nsec, st_ctime, st_ctime_nsec;
	int64_t unused[3];
};

#define STAT_MEMBERS \
	HIDDEN(st_dev), HIDDEN(st_ino), HIDDEN(st_mode), HIDDEN(st_nlink), HIDDEN(st_uid), \
		HIDDEN(st_gid), HIDDEN(st_rdev), HIDDEN(st_size), HIDDEN(st_blksize), \
		HIDDEN(st_blocks), HIDDEN(st_atime), HIDDEN(st_atime_nsec), HIDDEN(st_mtime), \
		HIDDEN(st_mtime_nsec), HIDDEN(st_ctime), HIDDEN(st_ctime_nsec)

#define RECORD struct x86_64_stat
static STRUCT(x86_64_layout, STAT_MEMBERS);
#undef RECORD
#define RECORD struct stat
static STRUCT(aarch64_layout, STAT_MEMBERS);
#undef RECORD

const struct object *stat_layout(struct dialect dialect)
{
	if (dialect.abi == ABI_X86_64)
		return &x86_64_layout;
	return dialect.abi == ABI_AARCH64 ? &aarch64_layout : NULL;
}

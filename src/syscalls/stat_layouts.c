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

/* The three of i386. 32-bit Arm has the second, and the third with padding. */
struct oldest_stat {
	uint16_t st_dev, st_ino, st_mode, st_nlink, st_uid, st_gid, st_rdev;
	uint32_t st_size, st_atime, st_mtime, st_ctime;
};
struct narrow_stat {
	uint32_t st_dev, st_ino;
	uint16_t st_mode, st_nlink, st_uid, st_gid;
	uint32_t st_rdev, st_size, st_blksize, st_blocks;
	uint32_t st_atime, st_atime_nsec, st_mtime, st_mtime_nsec, st_ctime, st_ctime_nsec;
	uint32_t unused[2];
};
#define LARGE_STAT \
	uint64_t st_dev; \
	uint32_t padding, short_ino, st_mode, st_nlink, st_uid, st_gid; \
	uint64_t st_rdev; \
	uint32_t more_padding; \
	uint64_t st_size; \
	uint32_t st_blksize; \
	uint64_t st_blocks; \
	uint32_t st_atime, st_atime_nsec, st_mtime, st_mtime_nsec, st_ctime, st_ctime_nsec; \
	uint64_t st_ino;
struct i386_stat64 {
	LARGE_STAT
} __attribute__((packed));
struct arm_stat64 {
	LARGE_STAT
};

#define OLDEST_MEMBERS \
	HIDDEN(st_dev), HIDDEN(st_ino), HIDDEN(st_mode), HIDDEN(st_nlink), HIDDEN(st_uid), \
		HIDDEN(st_gid), HIDDEN(st_rdev), HIDDEN(st_size), HIDDEN(st_atime), \
		HIDDEN(st_mtime), HIDDEN(st_ctime)
#define STAT_MEMBERS \
	OLDEST_MEMBERS, HIDDEN(st_blksize), HIDDEN(st_blocks), HIDDEN(st_atime_nsec), \
		HIDDEN(st_mtime_nsec), HIDDEN(st_ctime_nsec)

#define RECORD struct x86_64_stat
static STRUCT(x86_64_layout, STAT_MEMBERS);
#undef RECORD
#define RECORD struct stat
static STRUCT(aarch64_layout, STAT_MEMBERS);
#undef RECORD
#define RECORD struct oldest_stat
static STRUCT(oldest_layout, OLDEST_MEMBERS);
#undef RECORD
#define RECORD struct narrow_stat
static STRUCT(narrow_layout, STAT_MEMBERS);
#undef RECORD
#define RECORD struct i386_stat64
static STRUCT(i386_layout, STAT_MEMBERS);
#undef RECORD
#define RECORD struct arm_stat64
static STRUCT(arm_layout, STAT_MEMBERS);
#undef RECORD

const struct object *stat_layout(struct dialect dialect)
{
	if (abi_word_size(dialect.abi) == sizeof(uint64_t))
		return abi_is_arm(dialect.abi) ? &aarch64_layout : &x86_64_layout;
	if (dialect.large_files)
		return abi_is_arm(dialect.abi) ? &arm_layout : &i386_layout;
	return dialect.oldest ? &oldest_layout : &narrow_layout;
}

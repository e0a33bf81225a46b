/* The status of files and of file systems. */
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>

#include "syscalls/families.h"
#include "syscalls/newest.h"
#include "syscalls/stat_layouts.h"
#include "syscalls/status.h"

/* Set by the kernel, and cleared by the C library. */
#define ST_VALID 0x20

static CONSTANTS(statx_fields, "STATX_", STATX_ALL, STATX_BASIC_STATS, STATX_TYPE, STATX_MODE,
		 STATX_NLINK, STATX_UID, STATX_GID, STATX_ATIME, STATX_MTIME, STATX_CTIME,
		 STATX_INO, STATX_SIZE, STATX_BLOCKS, STATX_BTIME, STATX_MNT_ID, STATX_DIOALIGN,
		 STATX_MNT_ID_UNIQUE, STATX_SUBVOL, STATX_WRITE_ATOMIC, STATX_DIO_READ_ALIGN);
static CONSTANTS(statx_attributes, "STATX_ATTR_", STATX_ATTR_COMPRESSED, STATX_ATTR_IMMUTABLE,
		 STATX_ATTR_APPEND, STATX_ATTR_NODUMP, STATX_ATTR_ENCRYPTED, STATX_ATTR_AUTOMOUNT,
		 STATX_ATTR_MOUNT_ROOT, STATX_ATTR_VERITY, STATX_ATTR_DAX, STATX_ATTR_WRITE_ATOMIC);
static CONSTANTS(sync_types, "AT_STATX_", AT_STATX_SYNC_AS_STAT, AT_STATX_FORCE_SYNC,
		 AT_STATX_DONT_SYNC);
static CONSTANTS(mount_flags, "ST_", ST_VALID, ST_RDONLY, ST_NOSUID, ST_NODEV, ST_NOEXEC,
		 ST_SYNCHRONOUS, ST_MANDLOCK, ST_NOATIME, ST_NODIRATIME, ST_RELATIME);
CONSTANTS_OR(file_systems, NULL, EXT2_SUPER_MAGIC, TMPFS_MAGIC, PROC_SUPER_MAGIC, SYSFS_MAGIC,
	     XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC, NFS_SUPER_MAGIC, V9FS_MAGIC,
	     FUSE_SUPER_MAGIC, CGROUP_SUPER_MAGIC, CGROUP2_SUPER_MAGIC, DEVPTS_SUPER_MAGIC,
	     RAMFS_MAGIC, HUGETLBFS_MAGIC, SQUASHFS_MAGIC, DEBUGFS_MAGIC, TRACEFS_MAGIC,
	     SECURITYFS_MAGIC, SELINUX_MAGIC, SMACK_MAGIC, BPF_FS_MAGIC, NSFS_MAGIC, PIPEFS_MAGIC,
	     SOCKFS_MAGIC, ANON_INODE_FS_MAGIC, AUTOFS_SUPER_MAGIC, BINFMTFS_MAGIC,
	     CEPH_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC, ECRYPTFS_SUPER_MAGIC,
	     EFIVARFS_MAGIC, EROFS_SUPER_MAGIC_V1, EXFAT_SUPER_MAGIC, F2FS_SUPER_MAGIC,
	     ISOFS_SUPER_MAGIC, JFFS2_SUPER_MAGIC, MSDOS_SUPER_MAGIC, NILFS_SUPER_MAGIC,
	     PSTOREFS_MAGIC, REISERFS_SUPER_MAGIC, UDF_SUPER_MAGIC, BCACHEFS_SUPER_MAGIC,
	     CONFIGFS_MAGIC, FAIL_FS_MAGIC, GUEST_MEMFD_MAGIC, NULL_FS_MAGIC, PID_FS_MAGIC);

static void print_as(struct view *view, const char *label, const struct type *type, uint64_t value)
{
	put(view, label);
	type->print(view, NULL, value);
}

static void print_stat_time(struct view *view, const char *label, const struct timespec *time)
{
	print_int(view, label, time->tv_sec);
	print_date(view, time->tv_sec, (uint64_t)time->tv_nsec, 9);
	if (view_dialect(view).oldest)
		return;
	text_add(view->out, label, strlen(label) - 1);
	print_uint(view, "_nsec=", (uint64_t)time->tv_nsec);
}

static void print_stat(struct view *view, const void *bytes)
{
	bool whole = !view_abbreviated(view);
	struct stat status;

	memcpy(&status, bytes, sizeof(status));
	if (whole) {
		print_as(view, "{st_dev=", &as_device, status.st_dev);
		print_uint(view, ", st_ino=", status.st_ino);
	}
	print_as(view, whole ? ", st_mode=" : "{st_mode=", &as_file_mode, status.st_mode);
	if (whole) {
		print_uint(view, ", st_nlink=", status.st_nlink);
		print_as(view, ", st_uid=", &as_uid, status.st_uid);
		print_as(view, ", st_gid=", &as_uid, status.st_gid);
		print_uint(view, ", st_blksize=", (uint64_t)status.st_blksize);
		print_uint(view, ", st_blocks=", (uint64_t)status.st_blocks);
	}
	if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode))
		print_as(view, ", st_rdev=", &as_device, status.st_rdev);
	else
		print_uint(view, ", st_size=", (uint64_t)status.st_size);
	if (whole) {
		print_stat_time(view, ", st_atime=", &status.st_atim);
		print_stat_time(view, ", st_mtime=", &status.st_mtim);
		print_stat_time(view, ", st_ctime=", &status.st_ctim);
	}
	put(view, whole ? "}" : ", ...}");
}

SHOW(show_timestamp)
{
	struct statx_timestamp time;

	memcpy(&time, view->member, sizeof(time));
	print_int(view, "{tv_sec=", time.tv_sec);
	print_uint(view, ", tv_nsec=", time.tv_nsec);
	put(view, "}");
	print_date(view, time.tv_sec, time.tv_nsec, 9);
}

SHOW(show_fsid)
{
	print_hex(view, "{val=[", (uint32_t)value);
	print_hex(view, ", ", value >> 32);
	put(view, "]}");
}

SHOW(show_statx_flags)
{
	uint64_t others = value & ~(uint64_t)AT_STATX_SYNC_TYPE;

	print_flags(view, &sync_types, value & AT_STATX_SYNC_TYPE);
	if (others) {
		struct constants uncommented = at_flags;

		uncommented.unknown = NULL;
		put(view, "|");
		print_flags(view, &uncommented, others);
	}
}

static TEXT_TYPE(as_statx_flags, show_statx_flags);
static TEXT_TYPE(as_timestamp, show_timestamp);
static TEXT_TYPE(as_fsid, show_fsid);

#define RECORD struct stat
#define TIME(name, field) \
	MEMBER_AT(name, st_##field.tv_sec, as_signed), \
		MEMBER_AT(name "_nsec", st_##field.tv_nsec, as_unsigned)
static const struct object a_stat = {MEMBERS(UNSIGNED(st_dev), UNSIGNED(st_ino), UNSIGNED(st_mode),
					     UNSIGNED(st_nlink), UNSIGNED(st_uid), UNSIGNED(st_gid),
					     UNSIGNED(st_rdev), SIGNED(st_size), SIGNED(st_blksize),
					     SIGNED(st_blocks), TIME("st_atime", atim),
					     TIME("st_mtime", mtim), TIME("st_ctime", ctim)),
				     .print = print_stat, .layout = stat_layout};
#undef RECORD

bool syscall_read_status(const struct call *call, uint64_t address, struct stat *status)
{
	struct dialect dialect = syscall_dialect(call->syscall, call->abi);
	struct span span = memory_at(&call->memory, MEMORY_AFTER, address);

	if (span.size < layout_size(&a_stat, dialect))
		return false;
	layout_convert(&a_stat, dialect, span.data, status);
	return true;
}

#define RECORD struct newest_statx
/* The first member says which of the others are filled in. */
#define IF_MASK(bits) .if_bits = (bits)
static STRUCT(a_statx, ANY_OF(stx_mask, statx_fields), UNSIGNED(stx_blksize, DETAIL),
	      ANY_OF(stx_attributes, statx_attributes),
	      UNSIGNED(stx_nlink, DETAIL, IF_MASK(STATX_NLINK)),
	      MEMBER(stx_uid, as_uid, DETAIL, IF_MASK(STATX_UID)),
	      MEMBER(stx_gid, as_uid, DETAIL, IF_MASK(STATX_GID)),
	      MEMBER(stx_mode, as_file_mode, IF_MASK(STATX_TYPE | STATX_MODE)),
	      UNSIGNED(stx_ino, DETAIL, IF_MASK(STATX_INO)),
	      UNSIGNED(stx_size, IF_MASK(STATX_SIZE)),
	      UNSIGNED(stx_blocks, DETAIL, IF_MASK(STATX_BLOCKS)),
	      ANY_OF(stx_attributes_mask, statx_attributes, DETAIL),
	      MEMBER(stx_atime, as_timestamp, DETAIL, IF_MASK(STATX_ATIME)),
	      MEMBER(stx_btime, as_timestamp, DETAIL, IF_MASK(STATX_BTIME)),
	      MEMBER(stx_ctime, as_timestamp, DETAIL, IF_MASK(STATX_CTIME)),
	      MEMBER(stx_mtime, as_timestamp, DETAIL, IF_MASK(STATX_MTIME)),
	      UNSIGNED(stx_rdev_major, DETAIL), UNSIGNED(stx_rdev_minor, DETAIL),
	      UNSIGNED(stx_dev_major, DETAIL), UNSIGNED(stx_dev_minor, DETAIL),
	      MEMBER(stx_mnt_id, as_hex, DETAIL, IF_MASK(STATX_MNT_ID | STATX_MNT_ID_UNIQUE)),
	      UNSIGNED(stx_dio_mem_align, DETAIL, IF_MASK(STATX_DIOALIGN)),
	      UNSIGNED(stx_dio_offset_align, DETAIL, IF_MASK(STATX_DIOALIGN)),
	      MEMBER(stx_subvol, as_hex, DETAIL, IF_MASK(STATX_SUBVOL)),
	      UNSIGNED(stx_atomic_write_unit_min, DETAIL, IF_MASK(STATX_WRITE_ATOMIC)),
	      UNSIGNED(stx_atomic_write_unit_max, DETAIL, IF_MASK(STATX_WRITE_ATOMIC)),
	      UNSIGNED(stx_atomic_write_segments_max, DETAIL, IF_MASK(STATX_WRITE_ATOMIC)),
	      UNSIGNED(stx_dio_read_offset_align, DETAIL, IF_MASK(STATX_DIO_READ_ALIGN)),
	      UNSIGNED(stx_atomic_write_unit_max_opt, DETAIL, IF_MASK(STATX_WRITE_ATOMIC)));
#undef RECORD
/* What statfs64() gives a 32-bit program. */
struct large_statfs {
	uint32_t f_type, f_bsize;
	__u64 f_blocks, f_bfree, f_bavail, f_files, f_ffree;
	uint32_t f_fsid[2], f_namelen, f_frsize, f_flags, f_spare[4];
} __attribute__((packed));

#define FILE_SYSTEM \
	ONE_OF(f_type, file_systems), UNSIGNED(f_bsize), UNSIGNED(f_blocks), UNSIGNED(f_bfree), \
		UNSIGNED(f_bavail), UNSIGNED(f_files), UNSIGNED(f_ffree), MEMBER(f_fsid, as_fsid), \
		UNSIGNED(f_namelen), UNSIGNED(f_frsize), ANY_OF(f_flags, mount_flags), \
		HIDDEN(f_spare)
#define RECORD struct statfs
static STRUCT(a_statfs, FILE_SYSTEM);
#undef RECORD
#define RECORD struct large_statfs
static STRUCT(a_large_statfs, FILE_SYSTEM);
#undef RECORD

static const struct row rows[] = {
	CALL(stat, FILES | STAT, RET_INT, PATH(path), OUT(statbuf, a_stat)),
	CALL(lstat, FILES | LSTAT, RET_INT, PATH(path), OUT(statbuf, a_stat)),
	CALL(fstat, DESC | FSTAT, RET_INT, FD(fd), OUT(statbuf, a_stat)),
	CALL(newfstatat, FILES | DESC | FSTAT, RET_INT, DIRFD(dirfd), PATH(path),
	     OUT(statbuf, a_stat), FLAGS(flags, at_flags)),
	CALL(statx, FILES | DESC | FSTAT, RET_INT, DIRFD(dirfd), PATH(path),
	     ARG(flags, as_statx_flags, .size = 4), FLAGS(mask, statx_fields),
	     OUT(statxbuf, a_statx)),
	CALL(statfs, FILES | STATFS, RET_INT, PATH(path), OUT(buf, a_statfs)),
	CALL(fstatfs, DESC | FSTATFS, RET_INT, FD(fd), OUT(buf, a_statfs)),
	CALL(statfs64, FILES | STATFS, RET_INT, PATH(path), ULONG(size), OUT(buf, a_large_statfs)),
	CALL(fstatfs64, DESC | FSTATFS, RET_INT, FD(fd), ULONG(size), OUT(buf, a_large_statfs)),
	CALL(ustat, OTHER_STATFS, RET_INT, ARG(dev, as_device, .size = 4), PTR(ubuf)),
	LIKE_BUT(stat64, stat, LARGE_FILES),
	LIKE_BUT(lstat64, lstat, LARGE_FILES),
	LIKE_BUT(fstat64, fstat, LARGE_FILES),
	LIKE_BUT(fstatat64, newfstatat, LARGE_FILES),
	LIKE_BUT(oldstat, stat, OLDEST),
	LIKE_BUT(oldlstat, lstat, OLDEST),
	LIKE_BUT(oldfstat, fstat, OLDEST),
};

FAMILY(stat_family, rows);

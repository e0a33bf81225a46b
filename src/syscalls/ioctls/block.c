/* The requests of block devices. */
#include <linux/blkpg.h>
#include <linux/blktrace_api.h>
#include <linux/blkzoned.h>
#include <linux/fs.h>

#include "syscalls/ioctls.h"

static CONSTANTS(partition_changes, "BLKPG_", BLKPG_ADD_PARTITION, BLKPG_DEL_PARTITION,
		 BLKPG_RESIZE_PARTITION);

static LIST(a_range, a_u64, __u64, 2);

#define RECORD struct blkpg_partition
static const struct object a_partition = {
	MEMBERS(SIGNED(start), SIGNED(length), SIGNED(pno), CHARS(devname), CHARS(volname)),
	.realigned = true};
#undef RECORD
#define RECORD struct blkpg_ioctl_arg
static STRUCT(a_partition_change, ONE_OF(op, partition_changes), SIGNED(flags), SIGNED(datalen),
	      POINTS_AT(data, a_partition));
#undef RECORD
#define RECORD struct blk_user_trace_setup
static const struct object a_trace_setup = {
	MEMBERS(UNSIGNED(act_mask), UNSIGNED(buf_size), UNSIGNED(buf_nr), UNSIGNED(start_lba),
		UNSIGNED(end_lba), MEMBER(pid, as_pid), CHARS(name, AFTER)),
	.realigned = true};
#undef RECORD

static const struct variant cases[] = {
	SETS(BLKROSET, an_int),
	GETS(BLKROGET, an_int),
	CASE(BLKRRPART),
	CASE(BLKFLSBUF),
	GETS(BLKGETSIZE, a_ulong),
	GETS(BLKGETSIZE64, a_u64),
	GETS(BLKGETDISKSEQ, a_u64),
	CASE(BLKRASET, ULONG(arg)),
	GETS(BLKRAGET, a_long),
	CASE(BLKFRASET, ULONG(arg)),
	GETS(BLKFRAGET, a_long),
	GETS(BLKSECTGET, a_ushort),
	GETS(BLKROTATIONAL, a_ushort),
	GETS(BLKSSZGET, an_int),
	GETS(BLKBSZGET, an_int),
	SETS(BLKBSZSET, an_int),
	GETS(BLKPBSZGET, a_uint),
	GETS(BLKIOMIN, a_uint),
	GETS(BLKIOOPT, a_uint),
	GETS(BLKALIGNOFF, an_int),
	GETS(BLKDISCARDZEROES, a_uint),
	GETS(BLKGETZONESZ, a_uint),
	GETS(BLKGETNRZONES, a_uint),
	SETS(BLKDISCARD, a_range),
	SETS(BLKSECDISCARD, a_range),
	SETS(BLKZEROOUT, a_range),
	SETS(BLKPG, a_partition_change),
	EXTENDS(BLKTRACESETUP, a_trace_setup),
	CASE(BLKTRACESTART),
	CASE(BLKTRACESTOP),
	CASE(BLKTRACETEARDOWN),
};

REQUESTS(block_requests, cases);

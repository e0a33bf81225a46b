/* Disk quotas. */
#include <linux/dqblk_xfs.h>
#include <linux/quota.h>

#include "syscalls/families.h"
#include "syscalls/members.h"
#include "syscalls/newest.h"

/* The commands of Linux 2.4, which no header has any more. */
enum {
	Q_V1_QUOTAON = 0x100,
	Q_V1_QUOTAOFF = 0x200,
	Q_V1_GETQUOTA = 0x300,
	Q_V1_SETQUOTA = 0x400,
	Q_V1_SETUSE = 0x500,
	Q_V1_SYNC = 0x600,
	Q_SETQLIM = 0x700,
	Q_V1_GETSTATS = 0x800,
	Q_V2_GETINFO = 0x900,
	Q_V2_SETINFO = 0xa00,
	Q_V2_SETGRACE = 0xb00,
	Q_V2_SETFLAGS = 0xc00,
	Q_V2_GETQUOTA = 0xd00,
	Q_V2_SETQUOTA = 0xe00,
	Q_V2_SETUSE = 0xf00,
	Q_V1_RSQUASH = 0x1000,
	Q_V2_GETSTATS = 0x1100,
};

static CONSTANTS(quota_commands, "Q_", Q_SYNC, Q_QUOTAON, Q_QUOTAOFF, Q_GETFMT, Q_GETINFO,
		 Q_SETINFO, Q_GETQUOTA, Q_SETQUOTA, Q_GETNEXTQUOTA, Q_XQUOTAON, Q_XQUOTAOFF,
		 Q_XGETQUOTA, Q_XSETQLIM, Q_XGETQSTAT, Q_XQUOTARM, Q_XQUOTASYNC, Q_XGETQSTATV,
		 Q_XGETNEXTQUOTA, Q_V1_QUOTAON, Q_V1_QUOTAOFF, Q_V1_GETQUOTA, Q_V1_SETQUOTA,
		 Q_V1_SETUSE, Q_V1_SYNC, Q_SETQLIM, Q_V1_GETSTATS, Q_V2_GETINFO, Q_V2_SETINFO,
		 Q_V2_SETGRACE, Q_V2_SETFLAGS, Q_V2_GETQUOTA, Q_V2_SETQUOTA, Q_V2_SETUSE,
		 Q_V1_RSQUASH, Q_V2_GETSTATS);
static CONSTANTS_OR(quota_types, "???QUOTA", USRQUOTA, GRPQUOTA, PRJQUOTA);
static CONSTANTS(formats, "QFMT_VFS_", QFMT_VFS_OLD, QFMT_VFS_V0, QFMT_OCFS2, QFMT_VFS_V1,
		 QFMT_SHMEM);
static CONSTANTS(limit_parts, "QIF_", QIF_BLIMITS, QIF_SPACE, QIF_ILIMITS, QIF_INODES, QIF_BTIME,
		 QIF_ITIME);
static CONSTANTS(file_flags, "DQF_", DQF_ROOT_SQUASH, DQF_SYS_FILE);
static CONSTANTS(file_parts, "IIF_", IIF_BGRACE, IIF_IGRACE, IIF_FLAGS);
static CONSTANTS(xfs_modes, "FS_QUOTA_", FS_QUOTA_UDQ_ACCT, FS_QUOTA_UDQ_ENFD, FS_QUOTA_GDQ_ACCT,
		 FS_QUOTA_GDQ_ENFD, FS_QUOTA_PDQ_ACCT, FS_QUOTA_PDQ_ENFD);
static CONSTANTS_OR(xfs_types, "FS_???_QUOTA", FS_USER_QUOTA, FS_PROJ_QUOTA, FS_GROUP_QUOTA);

SHOW(show_quota_command)
{
	size_t start = view->out->len;

	put(view, "QCMD(");
	constant_print(view->out, CONSTANTS_NAMED, &quota_commands, value >> SUBCMDSHIFT);
	put(view, ", ");
	constant_print(view->out, CONSTANTS_NAMED, &quota_types, value & SUBCMDMASK);
	put(view, ")");
	constant_restyle(view->out, start, view->style->constants, (int64_t)value, text_uint);
}

static TEXT_TYPE(as_quota_command, show_quota_command);
static SCALAR(a_format, 4, as_choice, .constants = &formats);
static SCALAR(some_xfs_modes, 4, as_flags, .constants = &xfs_modes);
static SCALAR(some_xfs_types, 4, as_flags, .constants = &xfs_types);

#define LIMITS \
	UNSIGNED(dqb_bhardlimit), UNSIGNED(dqb_bsoftlimit), UNSIGNED(dqb_curspace), \
		UNSIGNED(dqb_ihardlimit), UNSIGNED(dqb_isoftlimit), UNSIGNED(dqb_curinodes), \
		UNSIGNED(dqb_btime, DETAIL), UNSIGNED(dqb_itime, DETAIL), \
		ANY_OF(dqb_valid, limit_parts, DETAIL)
#define RECORD struct if_dqblk
static const struct object a_quota = {MEMBERS(LIMITS), .realigned = true};
#undef RECORD
#define RECORD struct if_nextdqblk
static STRUCT(a_next_quota, LIMITS, UNSIGNED(dqb_id));
#undef RECORD
#define RECORD struct if_dqinfo
static STRUCT(a_quota_file, UNSIGNED(dqi_bgrace), UNSIGNED(dqi_igrace),
	      ANY_OF(dqi_flags, file_flags), ANY_OF(dqi_valid, file_parts));
#undef RECORD
#define RECORD struct fs_disk_quota
static STRUCT(an_xfs_quota, SIGNED(d_version), ANY_OF(d_flags, xfs_types), HEXED(d_fieldmask),
	      UNSIGNED(d_id), UNSIGNED(d_blk_hardlimit), UNSIGNED(d_blk_softlimit),
	      UNSIGNED(d_ino_hardlimit), UNSIGNED(d_ino_softlimit), UNSIGNED(d_bcount),
	      UNSIGNED(d_icount), SIGNED(d_itimer, DETAIL), SIGNED(d_btimer, DETAIL),
	      UNSIGNED(d_iwarns, DETAIL), UNSIGNED(d_bwarns, DETAIL),
	      UNSIGNED(d_rtb_hardlimit, DETAIL), UNSIGNED(d_rtb_softlimit, DETAIL),
	      UNSIGNED(d_rtbcount, DETAIL), SIGNED(d_rtbtimer, DETAIL),
	      UNSIGNED(d_rtbwarns, DETAIL));
#undef RECORD
#define USAGE UNSIGNED(qfs_ino), UNSIGNED(qfs_nblks), UNSIGNED(qfs_nextents)
#define RECORD struct fs_qfilestat
static const struct object an_xfs_file = {MEMBERS(USAGE), .realigned = true};
#undef RECORD
#define RECORD struct fs_qfilestatv
static STRUCT(a_padded_xfs_file, USAGE);
#undef RECORD
#define GRACES \
	SIGNED(qs_btimelimit, DETAIL), SIGNED(qs_itimelimit, DETAIL), \
		SIGNED(qs_rtbtimelimit, DETAIL), UNSIGNED(qs_bwarnlimit, DETAIL), \
		UNSIGNED(qs_iwarnlimit, DETAIL)
#define RECORD struct fs_quota_stat
static STRUCT(an_xfs_state, SIGNED(qs_version), ANY_OF(qs_flags, xfs_modes, DETAIL), HIDDEN(qs_pad),
	      NESTED(qs_uquota, an_xfs_file, DETAIL), NESTED(qs_gquota, an_xfs_file, DETAIL),
	      UNSIGNED(qs_incoredqs, DETAIL), GRACES);
#undef RECORD
#define RECORD struct fs_quota_statv
static STRUCT(a_versioned_xfs_state, SIGNED(qs_version), ANY_OF(qs_flags, xfs_modes, DETAIL),
	      UNSIGNED(qs_incoredqs, DETAIL), NESTED(qs_uquota, a_padded_xfs_file, DETAIL),
	      NESTED(qs_gquota, a_padded_xfs_file, DETAIL),
	      NESTED(qs_pquota, a_padded_xfs_file, DETAIL), GRACES);
#undef RECORD

#define QUOTA_COMMAND ARG(cmd, as_quota_command, .size = 4)
#define ON(command, ...) CASE(QCMD((uint32_t)(command), 0), __VA_ARGS__)
#define ID ARG(id, as_id, .size = 4)
#define NO_ID FROM(3)

static const struct variant cases[] = {
	ON(Q_SYNC),
	ON(Q_QUOTAON, CHOICE(id, formats), PATH(addr)),
	ON(Q_QUOTAOFF),
	ON(Q_GETFMT, OUT(addr, a_format, NO_ID)),
	ON(Q_GETINFO, OUT(addr, a_quota_file, NO_ID)),
	ON(Q_SETINFO, IN(addr, a_quota_file, NO_ID)),
	ON(Q_GETQUOTA, ID, OUT(addr, a_quota)),
	ON(Q_SETQUOTA, ID, IN(addr, a_quota)),
	ON(Q_GETNEXTQUOTA, ID, OUT(addr, a_next_quota)),
	ON(Q_XQUOTAON, IN(addr, some_xfs_modes, NO_ID)),
	ON(Q_XQUOTAOFF, IN(addr, some_xfs_modes, NO_ID)),
	ON(Q_XQUOTARM, IN(addr, some_xfs_types, NO_ID)),
	ON(Q_XQUOTASYNC),
	ON(Q_XGETQUOTA, ID, OUT(addr, an_xfs_quota)),
	ON(Q_XGETNEXTQUOTA, ID, OUT(addr, an_xfs_quota)),
	ON(Q_XSETQLIM, ID, IN(addr, an_xfs_quota)),
	ON(Q_XGETQSTAT, OUT(addr, an_xfs_state, NO_ID)),
	ON(Q_XGETQSTATV, OUT(addr, a_versioned_xfs_state, NO_ID)),
};

#define BY_QUOTA_COMMAND(arg) BY_COMMAND(arg, ~(uint32_t)SUBCMDMASK, cases, ID, PTR(addr))

static const struct row rows[] = {
	CALL(quotactl, FILES, RET_INT, QUOTA_COMMAND, PATH(special), BY_QUOTA_COMMAND(0)),
	CALL(quotactl_fd, DESC, RET_INT, FD(fd), QUOTA_COMMAND, BY_QUOTA_COMMAND(1)),
};

FAMILY(quota_family, rows);

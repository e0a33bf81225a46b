/* Disk quotas. */
#include <linux/quota.h>

#include "syscalls/families.h"

static CONSTANTS(quota_commands, "Q_", Q_SYNC, Q_QUOTAON, Q_QUOTAOFF, Q_GETFMT, Q_GETINFO,
		 Q_SETINFO, Q_GETQUOTA, Q_SETQUOTA, Q_GETNEXTQUOTA);
static CONSTANTS_OR(quota_types, "???QUOTA", USRQUOTA, GRPQUOTA, PRJQUOTA);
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
#define QUOTA_COMMAND ARG(cmd, as_quota_command, .size = 4)

static const struct row rows[] = {
	CALL(quotactl, FILES, RET_INT, QUOTA_COMMAND, PATH(special), INT(id), PTR(addr)),
	CALL(quotactl_fd, DESC, RET_INT, FD(fd), QUOTA_COMMAND, INT(id), PTR(addr)),
};

FAMILY(quota_family, rows);

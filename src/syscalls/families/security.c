/* Sandboxes: seccomp and security modules. */
#include <linux/seccomp.h>

#include "syscalls/classic_bpf.h"
#include "syscalls/families.h"

static CONSTANTS(seccomp_operations, "SECCOMP_SET_MODE_", SECCOMP_SET_MODE_STRICT,
		 SECCOMP_SET_MODE_FILTER, SECCOMP_GET_ACTION_AVAIL, SECCOMP_GET_NOTIF_SIZES);
CONSTANTS(seccomp_filter_flags, "SECCOMP_FILTER_FLAG_", SECCOMP_FILTER_FLAG_TSYNC,
	  SECCOMP_FILTER_FLAG_LOG, SECCOMP_FILTER_FLAG_SPEC_ALLOW, SECCOMP_FILTER_FLAG_NEW_LISTENER,
	  SECCOMP_FILTER_FLAG_TSYNC_ESRCH, SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV);

static SCALAR(an_action, 4, as_choice, .constants = &seccomp_actions);

#define RECORD struct seccomp_notif_sizes
static STRUCT(notice_sizes, UNSIGNED(seccomp_notif), UNSIGNED(seccomp_notif_resp),
	      UNSIGNED(seccomp_data));
#undef RECORD

static const struct variant seccomp_cases[] = {
	CASE(SECCOMP_SET_MODE_FILTER, FLAGS(flags, seccomp_filter_flags),
	     IN(args, a_seccomp_filter)),
	CASE(SECCOMP_GET_ACTION_AVAIL, XINT(flags), IN(args, an_action)),
	CASE(SECCOMP_GET_NOTIF_SIZES, XINT(flags), OUT(args, notice_sizes)),
};

static const struct row rows[] = {
	CALL(seccomp, 0, RET_INT, CHOICE(operation, seccomp_operations),
	     BY_COMMAND(0, UINT32_MAX, seccomp_cases, XINT(flags), PTR(args))),
	CALL(lsm_get_self_attr, 0, RET_INT, UINT(attr), PTR(ctx), PTR(size), XINT(flags)),
	CALL(lsm_set_self_attr, 0, RET_INT, UINT(attr), PTR(ctx), UINT(size), XINT(flags)),
	CALL(lsm_list_modules, 0, RET_INT, PTR(ids), PTR(size), XINT(flags)),
};

FAMILY(security_family, rows);

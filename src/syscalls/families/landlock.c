/* Landlock. */
#include <linux/landlock.h>

#include "syscalls/families.h"

static CONSTANTS(ruleset_flags, "LANDLOCK_CREATE_RULESET_", LANDLOCK_CREATE_RULESET_VERSION);
static CONSTANTS(rule_types, "LANDLOCK_RULE_", LANDLOCK_RULE_PATH_BENEATH);
static CONSTANTS(file_rights, "LANDLOCK_ACCESS_FS_", LANDLOCK_ACCESS_FS_EXECUTE,
		 LANDLOCK_ACCESS_FS_WRITE_FILE, LANDLOCK_ACCESS_FS_READ_FILE,
		 LANDLOCK_ACCESS_FS_READ_DIR, LANDLOCK_ACCESS_FS_REMOVE_DIR,
		 LANDLOCK_ACCESS_FS_REMOVE_FILE, LANDLOCK_ACCESS_FS_MAKE_CHAR,
		 LANDLOCK_ACCESS_FS_MAKE_DIR, LANDLOCK_ACCESS_FS_MAKE_REG,
		 LANDLOCK_ACCESS_FS_MAKE_SOCK, LANDLOCK_ACCESS_FS_MAKE_FIFO,
		 LANDLOCK_ACCESS_FS_MAKE_BLOCK, LANDLOCK_ACCESS_FS_MAKE_SYM,
		 LANDLOCK_ACCESS_FS_REFER);
#define RECORD struct landlock_path_beneath_attr
static STRUCT(a_path_rule, ANY_OF(allowed_access, file_rights), MEMBER(parent_fd, as_fd));
#undef RECORD

/* With a flag, the result is a version or a mask. */
SHOW(show_ruleset_result)
{
	if ((uint32_t)view->args[2])
		text_uint(view->out, value);
	else
		print_fd(view, (int)value);
}

SHOW(show_ruleset)
{
	__u64 rights;

	if (view->args[1] < sizeof(rights) ||
	    !view_peek(view, view->time, value, &rights, sizeof(rights))) {
		print_address(view, value);
		return;
	}
	put(view, "{handled_access_fs=");
	print_flags(view, &file_rights, rights);
	put(view, view->args[1] > sizeof(rights) ? ", ...}" : "}");
}

PLAN(plan_ruleset)
{
	plan_bytes(plan, sizeof(__u64));
}

static TEXT_TYPE(as_ruleset_result, show_ruleset_result);
static POINTER_TYPE(as_ruleset, show_ruleset, plan_ruleset);

static const struct variant rule_cases[] = {
	CASE(LANDLOCK_RULE_PATH_BENEATH, IN(rule_attr, a_path_rule), XINT(flags)),
};

static const struct row rows[] = {
	CALL(landlock_create_ruleset, DESC, RET(as_ruleset_result), ARG(attr, as_ruleset),
	     ULONG(size), FLAGS(flags, ruleset_flags)),
	CALL(landlock_add_rule, DESC, RET_INT, FD(ruleset_fd), CHOICE(rule_type, rule_types),
	     BY_COMMAND(1, UINT32_MAX, rule_cases, PTR(rule_attr), XINT(flags))),
	CALL(landlock_restrict_self, DESC, RET_INT, FD(ruleset_fd), XINT(flags)),
};

FAMILY(landlock_family, rows);

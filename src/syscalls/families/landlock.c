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
static const struct variant rule_cases[] = {
	CASE(LANDLOCK_RULE_PATH_BENEATH, IN(rule_attr, a_path_rule), XINT(flags)),
};

static const struct row rows[] = {
	CALL(landlock_create_ruleset, DESC, RET_INT, PTR(attr), ULONG(size),
	     FLAGS(flags, ruleset_flags)),
	CALL(landlock_add_rule, DESC, RET_INT, FD(ruleset_fd), CHOICE(rule_type, rule_types),
	     BY_COMMAND(1, UINT32_MAX, rule_cases, PTR(rule_attr), XINT(flags))),
	CALL(landlock_restrict_self, DESC, RET_INT, FD(ruleset_fd), XINT(flags)),
};

FAMILY(landlock_family, rows);

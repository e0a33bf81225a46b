/* Landlock. */
#include <linux/landlock.h>

#include "syscalls/families.h"
#include "syscalls/newest.h"

static CONSTANTS(ruleset_flags, "LANDLOCK_CREATE_RULESET_", LANDLOCK_CREATE_RULESET_VERSION,
		 LANDLOCK_CREATE_RULESET_ERRATA);
static CONSTANTS(rule_types, "LANDLOCK_RULE_", LANDLOCK_RULE_PATH_BENEATH, LANDLOCK_RULE_NET_PORT);
static CONSTANTS(file_rights, "LANDLOCK_ACCESS_FS_", LANDLOCK_ACCESS_FS_EXECUTE,
		 LANDLOCK_ACCESS_FS_WRITE_FILE, LANDLOCK_ACCESS_FS_READ_FILE,
		 LANDLOCK_ACCESS_FS_READ_DIR, LANDLOCK_ACCESS_FS_REMOVE_DIR,
		 LANDLOCK_ACCESS_FS_REMOVE_FILE, LANDLOCK_ACCESS_FS_MAKE_CHAR,
		 LANDLOCK_ACCESS_FS_MAKE_DIR, LANDLOCK_ACCESS_FS_MAKE_REG,
		 LANDLOCK_ACCESS_FS_MAKE_SOCK, LANDLOCK_ACCESS_FS_MAKE_FIFO,
		 LANDLOCK_ACCESS_FS_MAKE_BLOCK, LANDLOCK_ACCESS_FS_MAKE_SYM,
		 LANDLOCK_ACCESS_FS_REFER, LANDLOCK_ACCESS_FS_TRUNCATE,
		 LANDLOCK_ACCESS_FS_IOCTL_DEV, LANDLOCK_ACCESS_FS_RESOLVE_UNIX);
static CONSTANTS(network_rights, "LANDLOCK_ACCESS_NET_", LANDLOCK_ACCESS_NET_BIND_TCP,
		 LANDLOCK_ACCESS_NET_CONNECT_TCP, LANDLOCK_ACCESS_NET_BIND_UDP,
		 LANDLOCK_ACCESS_NET_CONNECT_SEND_UDP);
static CONSTANTS(scopes, "LANDLOCK_SCOPE_", LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET,
		 LANDLOCK_SCOPE_SIGNAL);
static CONSTANTS_OR(rule_flags, NULL, LANDLOCK_ADD_RULE_QUIET);
static CONSTANTS_OR(restrict_flags, NULL, LANDLOCK_RESTRICT_SELF_LOG_SAME_EXEC_OFF,
		    LANDLOCK_RESTRICT_SELF_LOG_NEW_EXEC_ON,
		    LANDLOCK_RESTRICT_SELF_LOG_SUBDOMAINS_OFF, LANDLOCK_RESTRICT_SELF_TSYNC,
		    LANDLOCK_RESTRICT_SELF_NO_NEW_PRIVS);

#define RECORD struct newest_landlock_ruleset_attr
static const struct object a_ruleset = {
	MEMBERS(ANY_OF(handled_access_fs, file_rights), ANY_OF(handled_access_net, network_rights),
		ANY_OF(scoped, scopes), ANY_OF(quiet_access_fs, file_rights),
		ANY_OF(quiet_access_net, network_rights), ANY_OF(quiet_scoped, scopes)),
	.least = sizeof(__u64)};
#undef RECORD
#define RECORD struct newest_landlock_net_port_attr
static STRUCT(a_port_rule, ANY_OF(allowed_access, network_rights), UNSIGNED(port));
#undef RECORD
#define RECORD struct landlock_path_beneath_attr
static STRUCT(a_path_rule, ANY_OF(allowed_access, file_rights), MEMBER(parent_fd, as_fd));
#undef RECORD

/* With a flag, the result is a version or a mask. */
static const struct variant ruleset_cases[] = {CASE_RETURNING(0, RET_FD)};

static const struct variant rule_cases[] = {
	CASE(LANDLOCK_RULE_PATH_BENEATH, IN(rule_attr, a_path_rule), FLAGS(flags, rule_flags)),
	CASE(LANDLOCK_RULE_NET_PORT, IN(rule_attr, a_port_rule), FLAGS(flags, rule_flags)),
};

static const struct row rows[] = {
	CALL(landlock_create_ruleset, DESC, RET_INT, SIZED(attr, a_ruleset, 1), ULONG(size),
	     FLAGS(flags, ruleset_flags), BY_COMMAND(2, UINT32_MAX, ruleset_cases)),
	CALL(landlock_add_rule, DESC, RET_INT, FD(ruleset_fd), CHOICE(rule_type, rule_types),
	     BY_COMMAND(1, UINT32_MAX, rule_cases, PTR(rule_attr), XINT(flags))),
	CALL(landlock_restrict_self, DESC, RET_INT, FD(ruleset_fd), FLAGS(flags, restrict_flags)),
};

FAMILY(landlock_family, rows);

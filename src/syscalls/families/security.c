/* Sandboxes and keys: seccomp, Landlock, security modules and keyrings. */
#include <linux/keyctl.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>

#include "syscalls/families.h"

static CONSTANTS(seccomp_operations, "SECCOMP_", SECCOMP_SET_MODE_STRICT, SECCOMP_SET_MODE_FILTER,
		 SECCOMP_GET_ACTION_AVAIL, SECCOMP_GET_NOTIF_SIZES);
static CONSTANTS(filter_flags, "SECCOMP_FILTER_FLAG_", SECCOMP_FILTER_FLAG_TSYNC,
		 SECCOMP_FILTER_FLAG_LOG, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
		 SECCOMP_FILTER_FLAG_NEW_LISTENER, SECCOMP_FILTER_FLAG_TSYNC_ESRCH,
		 SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV);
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
static CONSTANTS(keyrings, "KEY_SPEC_", KEY_SPEC_THREAD_KEYRING, KEY_SPEC_PROCESS_KEYRING,
		 KEY_SPEC_SESSION_KEYRING, KEY_SPEC_USER_KEYRING, KEY_SPEC_USER_SESSION_KEYRING,
		 KEY_SPEC_GROUP_KEYRING, KEY_SPEC_REQKEY_AUTH_KEY, KEY_SPEC_REQUESTOR_KEYRING);
static CONSTANTS(key_operations, "KEYCTL_", KEYCTL_GET_KEYRING_ID, KEYCTL_JOIN_SESSION_KEYRING,
		 KEYCTL_UPDATE, KEYCTL_REVOKE, KEYCTL_CHOWN, KEYCTL_SETPERM, KEYCTL_DESCRIBE,
		 KEYCTL_CLEAR, KEYCTL_LINK, KEYCTL_UNLINK, KEYCTL_SEARCH, KEYCTL_READ,
		 KEYCTL_INSTANTIATE, KEYCTL_NEGATE, KEYCTL_SET_REQKEY_KEYRING, KEYCTL_SET_TIMEOUT,
		 KEYCTL_ASSUME_AUTHORITY, KEYCTL_GET_SECURITY, KEYCTL_SESSION_TO_PARENT,
		 KEYCTL_REJECT, KEYCTL_INSTANTIATE_IOV, KEYCTL_INVALIDATE, KEYCTL_GET_PERSISTENT,
		 KEYCTL_DH_COMPUTE, KEYCTL_PKEY_QUERY, KEYCTL_PKEY_ENCRYPT, KEYCTL_PKEY_DECRYPT,
		 KEYCTL_PKEY_SIGN, KEYCTL_PKEY_VERIFY, KEYCTL_RESTRICT_KEYRING, KEYCTL_MOVE,
		 KEYCTL_CAPABILITIES, KEYCTL_WATCH_KEY);

#define RECORD struct landlock_path_beneath_attr
static STRUCT(a_path_rule, ANY_OF(allowed_access, file_rights), MEMBER(parent_fd, as_fd));
#undef RECORD

#define KEY(name) NAMED_INT(name, keyrings)

static const struct variant seccomp_cases[] = {
	CASE(SECCOMP_SET_MODE_FILTER, FLAGS(flags, filter_flags), PTR(args)),
};
static const struct variant rule_cases[] = {
	CASE(LANDLOCK_RULE_PATH_BENEATH, IN(rule_attr, a_path_rule), XINT(flags)),
};
static const struct variant key_cases[] = {
	CASE(KEYCTL_GET_KEYRING_ID, KEY(id), INT(create)),
	CASE(KEYCTL_JOIN_SESSION_KEYRING, STRING(name)),
	CASE(KEYCTL_REVOKE, KEY(id)),
	CASE(KEYCTL_CLEAR, KEY(id)),
	CASE(KEYCTL_INVALIDATE, KEY(id)),
	CASE(KEYCTL_ASSUME_AUTHORITY, KEY(id)),
	CASE(KEYCTL_CHOWN, KEY(id), INT(uid), INT(gid)),
	CASE(KEYCTL_SETPERM, KEY(id), XINT(perm)),
	CASE(KEYCTL_LINK, KEY(id), KEY(keyring)),
	CASE(KEYCTL_UNLINK, KEY(id), KEY(keyring)),
	CASE(KEYCTL_DESCRIBE, KEY(id), PTR(buffer), ULONG(buflen)),
	CASE(KEYCTL_READ, KEY(id), PTR(buffer), ULONG(buflen)),
	CASE(KEYCTL_SET_TIMEOUT, KEY(id), UINT(timeout)),
	CASE(KEYCTL_SESSION_TO_PARENT),
};

static const struct row rows[] = {
	CALL(seccomp, 0, RET_INT, CHOICE(operation, seccomp_operations),
	     BY_COMMAND(0, UINT32_MAX, seccomp_cases, UINT(flags), PTR(args))),
	CALL(landlock_create_ruleset, DESC, RET_INT, PTR(attr), ULONG(size),
	     FLAGS(flags, ruleset_flags)),
	CALL(landlock_add_rule, DESC, RET_INT, FD(ruleset_fd), CHOICE(rule_type, rule_types),
	     BY_COMMAND(1, UINT32_MAX, rule_cases, PTR(rule_attr), XINT(flags))),
	CALL(landlock_restrict_self, DESC, RET_INT, FD(ruleset_fd), XINT(flags)),
	CALL(lsm_get_self_attr, 0, RET_INT, UINT(attr), PTR(ctx), PTR(size), XINT(flags)),
	CALL(lsm_set_self_attr, 0, RET_INT, UINT(attr), PTR(ctx), UINT(size), XINT(flags)),
	CALL(lsm_list_modules, 0, RET_INT, PTR(ids), PTR(size), XINT(flags)),
	CALL(add_key, 0, RET_INT, STRING(type), STRING(description), BUFFER_IN(payload, 3),
	     ULONG(plen), KEY(keyring)),
	CALL(request_key, 0, RET_INT, STRING(type), STRING(description), STRING(callout_info),
	     KEY(dest_keyring)),
	CALL(keyctl, 0, RET_INT, CHOICE(operation, key_operations),
	     BY_COMMAND(0, UINT32_MAX, key_cases, HEX(arg2), HEX(arg3), HEX(arg4), HEX(arg5))),
};

FAMILY(security_family, rows);

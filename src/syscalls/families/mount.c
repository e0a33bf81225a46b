/* Mounts. */
#include <fcntl.h>
#include <linux/mount.h>
#include <sys/param.h>

#include "syscalls/families.h"
#include "syscalls/members.h"
#include "syscalls/newest.h"

/* <sys/mount.h> has these, but cannot be included beside the kernel's header everywhere. */
enum {
	MNT_FORCE = 1,
	MNT_DETACH = 2,
	MNT_EXPIRE = 4,
	UMOUNT_NOFOLLOW = 8
};

static CONSTANTS(mount_flags, "MS_", MS_RDONLY, MS_NOSUID, MS_NODEV, MS_NOEXEC, MS_SYNCHRONOUS,
		 MS_REMOUNT, MS_MANDLOCK, MS_DIRSYNC, MS_NOSYMFOLLOW, MS_NOATIME, MS_NODIRATIME,
		 MS_BIND, MS_MOVE, MS_REC, MS_SILENT, MS_POSIXACL, MS_UNBINDABLE, MS_PRIVATE,
		 MS_SLAVE, MS_SHARED, MS_RELATIME, MS_KERNMOUNT, MS_I_VERSION, MS_STRICTATIME,
		 MS_LAZYTIME, MS_SUBMOUNT, MS_NOREMOTELOCK, MS_NOSEC, MS_BORN, MS_ACTIVE,
		 MS_NOUSER);
static CONSTANTS(magic, "MS_", MS_MGC_VAL);
static CONSTANTS(unmount_flags, "MNT_", MNT_FORCE, MNT_DETACH, MNT_EXPIRE, UMOUNT_NOFOLLOW);
static CONSTANTS(tree_flags, "OPEN_TREE_", OPEN_TREE_CLONE, OPEN_TREE_CLOEXEC, AT_SYMLINK_NOFOLLOW,
		 AT_REMOVEDIR, AT_SYMLINK_FOLLOW, AT_NO_AUTOMOUNT, AT_EMPTY_PATH, AT_RECURSIVE,
		 OPEN_TREE_NAMESPACE);
static CONSTANTS(move_flags, "MOVE_MOUNT_", MOVE_MOUNT_F_SYMLINKS, MOVE_MOUNT_F_AUTOMOUNTS,
		 MOVE_MOUNT_F_EMPTY_PATH, MOVE_MOUNT_T_SYMLINKS, MOVE_MOUNT_T_AUTOMOUNTS,
		 MOVE_MOUNT_T_EMPTY_PATH, MOVE_MOUNT_SET_GROUP, MOVE_MOUNT_BENEATH);
static CONSTANTS(setattr_flags, "AT_", AT_SYMLINK_NOFOLLOW, AT_NO_AUTOMOUNT, AT_EMPTY_PATH,
		 AT_RECURSIVE);
CONSTANTS(propagations, "MS_", MS_UNBINDABLE, MS_PRIVATE, MS_SLAVE, MS_SHARED);
static CONSTANTS(fsopen_flags, "FSOPEN_", FSOPEN_CLOEXEC);
static CONSTANTS(fsmount_flags, "FSMOUNT_", FSMOUNT_CLOEXEC, FSMOUNT_NAMESPACE);
static CONSTANTS(fspick_flags, "FSPICK_", FSPICK_CLOEXEC, FSPICK_SYMLINK_NOFOLLOW,
		 FSPICK_NO_AUTOMOUNT, FSPICK_EMPTY_PATH);
static CONSTANTS(settings, "FSCONFIG_", FSCONFIG_SET_FLAG, FSCONFIG_SET_STRING, FSCONFIG_SET_BINARY,
		 FSCONFIG_SET_PATH, FSCONFIG_SET_PATH_EMPTY, FSCONFIG_SET_FD, FSCONFIG_CMD_CREATE,
		 FSCONFIG_CMD_RECONFIGURE, FSCONFIG_CMD_CREATE_EXCL);
static CONSTANTS(first_attributes, "MOUNT_ATTR_", MOUNT_ATTR_RDONLY, MOUNT_ATTR_NOSUID,
		 MOUNT_ATTR_NODEV, MOUNT_ATTR_NOEXEC, MOUNT_ATTR_NOATIME, MOUNT_ATTR_STRICTATIME,
		 MOUNT_ATTR_NODIRATIME);
CONSTANTS(mount_attributes, "MOUNT_ATTR_", MOUNT_ATTR_RDONLY, MOUNT_ATTR_NOSUID, MOUNT_ATTR_NODEV,
	  MOUNT_ATTR_NOEXEC, MOUNT_ATTR_NOATIME, MOUNT_ATTR_STRICTATIME, MOUNT_ATTR_NODIRATIME,
	  MOUNT_ATTR_IDMAP, MOUNT_ATTR_NOSYMFOLLOW);

enum {
	FLAGS_ARG = 3
};
#define CHANGES_ONLY (MS_BIND | MS_MOVE | MS_SHARED | MS_PRIVATE | MS_SLAVE | MS_UNBINDABLE)

/* Old programs put a magic number in the top half, which the kernel drops. */
static uint64_t without_magic(uint64_t flags)
{
	return (flags & MS_MGC_MSK) == MS_MGC_VAL ? flags & ~(uint64_t)MS_MGC_MSK : flags;
}

SHOW(show_mount_flags)
{
	uint64_t flags = without_magic(value);

	if (flags != value) {
		print_choice(view, &magic, MS_MGC_VAL);
		put(view, flags ? "|" : "");
	}
	if (flags || !value)
		print_flags(view, &mount_flags, flags);
}

/* Under some flags the kernel ignores a string, and programs then pass anything. */
static void print_unless(struct view *view, uint64_t address, uint64_t ignored_with)
{
	if (without_magic(view->args[FLAGS_ARG]) & ignored_with)
		print_address(view, address);
	else
		print_string(view, address, view->style->string_limit);
}

SHOW(show_type)
{
	print_unless(view, value, CHANGES_ONLY | MS_REMOUNT);
}

SHOW(show_data)
{
	print_unless(view, value, view->args[FLAGS_ARG] & MS_REMOUNT ? 0 : CHANGES_ONLY);
}

/* What the kernel takes of a key or a string, and of a blob. */
#define SETTING_MAX 256
#define BLOB_MAX (1024 * 1024)

SHOW(show_setting)
{
	print_string(view, value, MIN(SETTING_MAX - 1, view->style->string_limit));
}

SHOW(show_blob)
{
	uint32_t size = (uint32_t)view_length(view, item);

	if (size > BLOB_MAX) {
		print_address(view, value);
		return;
	}
	view->args[item->length] = size;
	as_binary.print(view, item, value);
}

PLAN(plan_blob)
{
	plan_buffer(plan, operand_int(plan, item->length));
}

static FLAT_TYPE(as_setting, show_setting, plan_limited_string);
static FLAT_TYPE(as_blob, show_blob, plan_blob);
static TEXT_TYPE(as_mount_flags, show_mount_flags);
static POINTER_TYPE(as_type, show_type, plan_limited_string);
static POINTER_TYPE(as_data, show_data, plan_limited_string);

#define RECORD struct mount_attr
CONDITION(maps_ids, (record->attr_set | record->attr_clr) & MOUNT_ATTR_IDMAP &&
			    record->userns_fd <= INT32_MAX)
CONDITION(keeps_ids, !maps_ids(record))
static const struct object a_mount_attr = {
	MEMBERS(ANY_OF(attr_set, mount_attributes), ANY_OF(attr_clr, mount_attributes),
		ONE_OF(propagation, propagations), DESCRIPTOR(userns_fd, IF(maps_ids)),
		UNSIGNED(userns_fd, IF(keeps_ids))),
	.least = MOUNT_ATTR_SIZE_VER0};
#undef RECORD

#define KEY ARG(key, as_setting)
#define AT DIRFD(dirfd), PATH(path)

static const struct variant setting_cases[] = {
	CASE(FSCONFIG_SET_FLAG, KEY, PTR(value), INT(aux)),
	CASE(FSCONFIG_SET_STRING, KEY, ARG(value, as_setting), INT(aux)),
	CASE(FSCONFIG_SET_BINARY, KEY, ARG(value, as_blob, .length = 4), INT(aux)),
	CASE(FSCONFIG_SET_PATH, KEY, PATH(value), DIRFD(aux)),
	CASE(FSCONFIG_SET_PATH_EMPTY, KEY, PATH(value), DIRFD(aux)),
	CASE(FSCONFIG_SET_FD, KEY, PTR(value), FD(aux)),
};

static const struct row rows[] = {
	CALL(mount, FILES, RET_INT, PATH(source), PATH(target), ARG(filesystemtype, as_type),
	     ARG(mountflags, as_mount_flags), ARG(data, as_data)),
	CALL(umount, FILES, RET_INT, PATH(target)),
	CALL(umount2, FILES, RET_INT, PATH(target), FLAGS(flags, unmount_flags)),
	CALL(pivot_root, FILES, RET_INT, PATH(new_root), PATH(put_old)),
	CALL(open_tree, FILES | DESC, RET_FD, AT, FLAGS(flags, tree_flags)),
	CALL(open_tree_attr, FILES | DESC, RET_FD, AT, FLAGS(flags, tree_flags),
	     SIZED(attr, a_mount_attr, 4), ULONG(size)),
	CALL(move_mount, FILES | DESC, RET_INT, DIRFD(from_dirfd), PATH(from_path), DIRFD(to_dirfd),
	     PATH(to_path), FLAGS(flags, move_flags)),
	CALL(mount_setattr, FILES | DESC, RET_INT, AT, FLAGS(flags, setattr_flags),
	     SIZED(attr, a_mount_attr, 4), ULONG(size)),
	CALL(fsopen, DESC, RET_FD, STRING(fsname), FLAGS(flags, fsopen_flags)),
	CALL(fsconfig, FILES | DESC, RET_INT, FD(fd), CHOICE(cmd, settings),
	     BY_COMMAND(1, UINT32_MAX, setting_cases, PTR(key), PTR(value), INT(aux))),
	CALL(fsmount, DESC, RET_FD, FD(fd), FLAGS(flags, fsmount_flags),
	     FLAGS(attr_flags, first_attributes)),
	CALL(fspick, FILES | DESC, RET_FD, AT, FLAGS(flags, fspick_flags)),
};

FAMILY(mount_family, rows);

/* Watching files: inotify and fanotify. */
#include <sys/fanotify.h>
#include <sys/inotify.h>

#include "syscalls/families.h"
#include "syscalls/newest.h"

/* Only Linux 5.7 had this one. */
#ifndef FAN_DIR_MODIFY
#define FAN_DIR_MODIFY 0x80000
#endif

static CONSTANTS(init_flags, "IN_", IN_NONBLOCK, IN_CLOEXEC);
static CONSTANTS(watch_events, "IN_", IN_ACCESS, IN_MODIFY, IN_ATTRIB, IN_CLOSE_WRITE,
		 IN_CLOSE_NOWRITE, IN_OPEN, IN_MOVED_FROM, IN_MOVED_TO, IN_CREATE, IN_DELETE,
		 IN_DELETE_SELF, IN_MOVE_SELF, IN_UNMOUNT, IN_Q_OVERFLOW, IN_IGNORED, IN_ONLYDIR,
		 IN_DONT_FOLLOW, IN_EXCL_UNLINK, IN_MASK_CREATE, IN_MASK_ADD, IN_ISDIR, IN_ONESHOT);
static CONSTANTS(group_classes, "FAN_CLASS_", FAN_CLASS_NOTIF, FAN_CLASS_CONTENT,
		 FAN_CLASS_PRE_CONTENT);
static CONSTANTS(group_modifiers, "FAN_", FAN_CLOEXEC, FAN_NONBLOCK, FAN_UNLIMITED_QUEUE,
		 FAN_UNLIMITED_MARKS, FAN_ENABLE_AUDIT, FAN_REPORT_PIDFD, FAN_REPORT_TID,
		 FAN_REPORT_FID, FAN_REPORT_DIR_FID, FAN_REPORT_NAME, FAN_REPORT_TARGET_FID,
		 FAN_REPORT_FD_ERROR, FAN_REPORT_MNT);
static CHOICE_THEN_FLAGS(group_flags, group_classes, FAN_CLASS_CONTENT | FAN_CLASS_PRE_CONTENT,
			 group_modifiers);
static CONSTANTS(mark_flags, "FAN_MARK_", FAN_MARK_MNTNS, FAN_MARK_ADD, FAN_MARK_REMOVE,
		 FAN_MARK_DONT_FOLLOW, FAN_MARK_ONLYDIR, FAN_MARK_MOUNT, FAN_MARK_IGNORED_MASK,
		 FAN_MARK_IGNORED_SURV_MODIFY, FAN_MARK_FLUSH, FAN_MARK_FILESYSTEM,
		 FAN_MARK_EVICTABLE, FAN_MARK_IGNORE);
static CONSTANTS(mark_events, "FAN_", FAN_ACCESS, FAN_MODIFY, FAN_ATTRIB, FAN_CLOSE_WRITE,
		 FAN_CLOSE_NOWRITE, FAN_OPEN, FAN_MOVED_FROM, FAN_MOVED_TO, FAN_CREATE, FAN_DELETE,
		 FAN_DELETE_SELF, FAN_MOVE_SELF, FAN_OPEN_EXEC, FAN_Q_OVERFLOW, FAN_FS_ERROR,
		 FAN_OPEN_PERM, FAN_ACCESS_PERM, FAN_OPEN_EXEC_PERM, FAN_DIR_MODIFY, FAN_ONDIR,
		 FAN_EVENT_ON_CHILD, FAN_RENAME, FAN_PRE_ACCESS, FAN_MNT_ATTACH, FAN_MNT_DETACH);
static CONSTANTS(no_directory, "FAN_", FAN_NOFD);

static const struct row rows[] = {
	CALL(inotify_init, DESC, RET_FD),
	CALL(inotify_init1, DESC, RET_FD, FLAGS(flags, init_flags)),
	CALL(inotify_add_watch, FILES | DESC, RET_INT, FD(fd), PATH(path),
	     FLAGS(mask, watch_events)),
	CALL(inotify_rm_watch, DESC, RET_INT, FD(fd), INT(wd)),
	CALL(fanotify_init, DESC, RET_FD, FLAGS(flags, group_flags),
	     FLAGS(event_f_flags, open_flags)),
	CALL(fanotify_mark, FILES | DESC, RET_INT, FD(fanotify_fd), FLAGS(flags, mark_flags),
	     LONG_FLAGS(mask, mark_events, .size = 8),
	     ARG(dirfd, as_dirfd, .size = 4, .constants = &no_directory), PATH(path)),
};

FAMILY(notify_family, rows);

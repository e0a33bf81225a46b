/* Opening, making, naming and removing files. */
#include <linux/fcntl.h>
#include <linux/fs.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

#include "syscalls/families.h"
#include "syscalls/newest.h"

CONSTANTS(at_flags, "AT_", AT_SYMLINK_NOFOLLOW, AT_REMOVEDIR, AT_SYMLINK_FOLLOW, AT_NO_AUTOMOUNT,
	  AT_EMPTY_PATH, AT_RECURSIVE);
static CONSTANTS(access_flags, "AT_", AT_SYMLINK_NOFOLLOW, AT_EACCESS, AT_EMPTY_PATH);
static CONSTANTS_OR(permissions, "?_OK", F_OK, R_OK, W_OK, X_OK);
static CONSTANTS_OR(rename_flags, "RENAME_??", RENAME_NOREPLACE, RENAME_EXCHANGE, RENAME_WHITEOUT);
static CONSTANTS(resolve_flags, "RESOLVE_", RESOLVE_NO_XDEV, RESOLVE_NO_MAGICLINKS,
		 RESOLVE_NO_SYMLINKS, RESOLVE_BENEATH, RESOLVE_IN_ROOT, RESOLVE_CACHED);
static CONSTANTS(special_times, "UTIME_", UTIME_NOW, UTIME_OMIT);

#define CREATING (O_CREAT | __O_TMPFILE)

static bool has_mode(const void *bytes)
{
	const struct open_how *how = bytes;

	return how->flags & CREATING || how->mode;
}

#define RECORD struct open_how
static const struct object an_open_how = {MEMBERS(ANY_OF(flags, open_flags),
						  MEMBER(mode, as_octal, .shown = has_mode),
						  ANY_OF(resolve, resolve_flags)),
					  .least = sizeof(RECORD)};
#undef RECORD

#define RECORD struct newest_file_attr
static const struct object file_attributes = {
	MEMBERS(ANY_OF(fa_xflags, extended_flags), UNSIGNED(fa_extsize),
		UNSIGNED(fa_nextents, .side = SIDE_AFTER), MEMBER(fa_projid, as_hex),
		UNSIGNED(fa_cowextsize)),
	.least = sizeof(RECORD)};
#undef RECORD

static void print_special_time(struct view *view, const void *time, uint64_t special)
{
	enum constant_style style = view->style->constants;

	if (style != CONSTANTS_NAMED)
		print_object(view, &a_timespec, time);
	if (style == CONSTANTS_RAW)
		return;
	put(view, style == CONSTANTS_VERBOSE ? " /* " : "");
	constant_put_name(view->out, &special_times, special);
	put(view, style == CONSTANTS_VERBOSE ? " */" : "");
}

static void print_time_pair(struct view *view, const void *bytes, const struct object *unit,
			    unsigned decimals)
{
	int64_t times[2][2];

	memcpy(times, bytes, sizeof(times));
	for (size_t i = 0; i < 2; i++) {
		uint64_t fraction = (uint64_t)times[i][1];

		put(view, i ? ", " : "[");
		if (unit == &a_timespec && (fraction == UTIME_NOW || fraction == UTIME_OMIT)) {
			print_special_time(view, times[i], fraction);
			continue;
		}
		print_object(view, unit, times[i]);
		if (fraction < (unit == &a_timespec ? 1000000000 : 1000000))
			print_date(view, times[i][0], fraction, decimals);
	}
	put(view, "]");
}

static void print_timespecs(struct view *view, const void *bytes)
{
	print_time_pair(view, bytes, &a_timespec, 9);
}

static void print_timevals(struct view *view, const void *bytes)
{
	print_time_pair(view, bytes, &a_timeval, 6);
}

struct time_pair {
	struct timespec times[2];
};

#define RECORD struct time_pair
static const struct object two_timespecs = {MEMBERS(ELEMENTS(times, a_timespec)),
					    .print = print_timespecs};
static const struct object two_timevals = {MEMBERS(ELEMENTS(times, a_timeval)),
					   .print = print_timevals};
#undef RECORD
#define RECORD struct utimbuf
static STRUCT(a_utimbuf, MEMBER(actime, as_seconds), MEMBER(modtime, as_seconds));
#undef RECORD

#define AT DIRFD(dirfd), PATH(path)
#define OLD_AND_NEW_AT DIRFD(olddirfd), PATH(oldpath), DIRFD(newdirfd), PATH(newpath)
#define NODE_MODE ARG(mode, as_file_mode, .size = 2)

static const struct variant device_cases[] = {
	CASE(S_IFCHR, ARG(dev, as_device, .size = 4)),
	CASE(S_IFBLK, ARG(dev, as_device, .size = 4)),
};

SHOW(show_result_of_chdir)
{
	as_unsigned.print(view, item, value);
}

PLAN(plan_new_directory)
{
	plan_descriptor(plan, (struct operand){.base = OPERAND_ZERO, .offset = (uint32_t)AT_FDCWD});
}

static const struct type as_result_of_chdir = {.print = show_result_of_chdir,
					       .plan = plan_new_directory,
					       .kind = VALUE_NUMBER,
					       .flat = true};
static const struct item result_of_chdir = ARG(result, as_result_of_chdir);

static const struct row rows[] = {
	CALL(open, FILES | DESC, RET_FD, PATH(path), FLAGS(flags, open_flags),
	     MODE(mode, IF_SET(1, CREATING))),
	CALL(openat, FILES | DESC, RET_FD, AT, FLAGS(flags, open_flags),
	     MODE(mode, IF_SET(2, CREATING))),
	CALL(openat2, FILES | DESC, RET_FD, AT, SIZED(how, an_open_how, 3), ULONG(size)),
	CALL(creat, FILES | DESC, RET_FD, PATH(path), MODE(mode)),
	CALL(access, FILES, RET_INT, PATH(path), FLAGS(mode, permissions)),
	CALL(faccessat, FILES | DESC, RET_INT, AT, FLAGS(mode, permissions)),
	CALL(faccessat2, FILES | DESC, RET_INT, AT, FLAGS(mode, permissions),
	     FLAGS(flags, access_flags)),
	CALL(truncate, FILES, RET_INT, PATH(path), ULONG(length)),
	CALL(ftruncate, DESC, RET_INT, FD(fd), ULONG(length)),
	CALL(truncate64, FILES, RET_INT, PATH(path), ULOFF(length)),
	CALL(ftruncate64, DESC, RET_INT, FD(fd), ULOFF(length)),
	CALL(getcwd, FILES, RET_INT, ARG(buf, as_text_out, .flow = FLOW_OUT), ULONG(size)),
	CALL(chdir, FILES, &result_of_chdir, PATH(path)),
	CALL(fchdir, DESC, RET_INT, FD(fd)),
	CALL(chroot, FILES, RET_INT, PATH(path)),
	CALL(fchroot, DESC, RET_INT, FD(fd), XINT(flags)),
	CALL(mkdir, FILES, RET_INT, PATH(path), MODE(mode)),
	CALL(mkdirat, FILES | DESC, RET_INT, AT, MODE(mode)),
	CALL(rmdir, FILES, RET_INT, PATH(path)),
	CALL(mknod, FILES, RET_INT, PATH(path), NODE_MODE, BY_COMMAND(1, S_IFMT, device_cases)),
	CALL(mknodat, FILES | DESC, RET_INT, AT, NODE_MODE, BY_COMMAND(2, S_IFMT, device_cases)),
	CALL(rename, FILES, RET_INT, PATH(oldpath), PATH(newpath)),
	CALL(renameat, FILES | DESC, RET_INT, OLD_AND_NEW_AT),
	CALL(renameat2, FILES | DESC, RET_INT, OLD_AND_NEW_AT, FLAGS(flags, rename_flags)),
	CALL(link, FILES, RET_INT, PATH(oldpath), PATH(newpath)),
	CALL(linkat, FILES | DESC, RET_INT, OLD_AND_NEW_AT, FLAGS(flags, at_flags)),
	CALL(unlink, FILES, RET_INT, PATH(path)),
	CALL(unlinkat, FILES | DESC, RET_INT, AT, FLAGS(flags, at_flags)),
	CALL(symlink, FILES, RET_INT, NAME(target), PATH(linkpath)),
	CALL(symlinkat, FILES | DESC, RET_INT, NAME(target), DIRFD(newdirfd), PATH(linkpath)),
	CALL(readlink, FILES, RET_INT, PATH(path), BUFFER_OUT(buf, 2), ULONG(bufsiz)),
	CALL(readlinkat, FILES | DESC, RET_INT, AT, BUFFER_OUT(buf, 3), ULONG(bufsiz)),
	CALL(umask, 0, RET_OCTAL, MODE(mask)),
	CALL(chmod, FILES, RET_INT, PATH(path), MODE(mode)),
	CALL(fchmod, DESC, RET_INT, FD(fd), MODE(mode)),
	CALL(fchmodat, FILES | DESC, RET_INT, AT, MODE(mode)),
	CALL(fchmodat2, FILES | DESC, RET_INT, AT, MODE(mode), FLAGS(flags, at_flags)),
	CALL(chown, FILES | SHORT_IDS, RET_INT, PATH(path), UID(owner), UID(group)),
	CALL(lchown, FILES | SHORT_IDS, RET_INT, PATH(path), UID(owner), UID(group)),
	CALL(fchown, DESC | SHORT_IDS, RET_INT, FD(fd), UID(owner), UID(group)),
	CALL(fchownat, FILES | DESC, RET_INT, AT, UID(owner), UID(group), FLAGS(flags, at_flags)),
	CALL(utime, FILES, RET_INT, PATH(path), IN(times, a_utimbuf)),
	CALL(utimes, FILES, RET_INT, PATH(path), IN(times, two_timevals)),
	CALL(futimesat, FILES | DESC, RET_INT, AT, IN(times, two_timevals)),
	CALL(utimensat, FILES | DESC, RET_INT, AT, IN(times, two_timespecs),
	     FLAGS(flags, at_flags)),
	CALL(file_getattr, FILES | DESC, RET_INT, AT,
	     SIZED(attr, file_attributes, 3, .flow = FLOW_OUT), ULONG(size),
	     FLAGS(flags, at_flags)),
	CALL(file_setattr, FILES | DESC, RET_INT, AT, SIZED(attr, file_attributes, 3), ULONG(size),
	     FLAGS(flags, at_flags)),
	LIKE_BUT(chown32, chown, SHORT_IDS),
	LIKE_BUT(lchown32, lchown, SHORT_IDS),
	LIKE_BUT(fchown32, fchown, SHORT_IDS),
	LIKE_BUT(utimensat_time64, utimensat, WIDE_TIME),
};

FAMILY(file_family, rows);

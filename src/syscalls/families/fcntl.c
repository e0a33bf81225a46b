/* fcntl and file locks. */
#include <linux/fcntl.h>

#include "syscalls/families.h"
#include "syscalls/newest.h"

/* The kernel's header hides these from 64-bit code. */
#ifndef F_GETLK64
#define F_GETLK64 12
#define F_SETLK64 13
#define F_SETLKW64 14
#endif

static CONSTANTS(commands, "F_", F_DUPFD, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK,
		 F_SETLKW, F_SETOWN, F_GETOWN, F_SETSIG, F_GETSIG, F_GETLK64, F_SETLK64, F_SETLKW64,
		 F_SETOWN_EX, F_GETOWN_EX, F_GETOWNER_UIDS, F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW,
		 F_SETLEASE, F_GETLEASE, F_NOTIFY, F_CANCELLK, F_DUPFD_CLOEXEC, F_SETPIPE_SZ,
		 F_GETPIPE_SZ, F_ADD_SEALS, F_GET_SEALS, F_GET_RW_HINT, F_SET_RW_HINT,
		 F_GET_FILE_RW_HINT, F_SET_FILE_RW_HINT, F_DUPFD_QUERY, F_CREATED_QUERY, F_GETDELEG,
		 F_SETDELEG);
static CONSTANTS(fd_flags, "FD_", FD_CLOEXEC);
static CONSTANTS(lock_types, "F_", F_RDLCK, F_WRLCK, F_UNLCK, F_EXLCK, F_SHLCK);
static CONSTANTS(owner_types, "F_OWNER_", F_OWNER_TID, F_OWNER_PID, F_OWNER_PGRP);
static CONSTANTS(seals, "F_SEAL_", F_SEAL_SEAL, F_SEAL_SHRINK, F_SEAL_GROW, F_SEAL_WRITE,
		 F_SEAL_FUTURE_WRITE, F_SEAL_EXEC);
static CONSTANTS(notices, "DN_", DN_ACCESS, DN_MODIFY, DN_CREATE, DN_DELETE, DN_RENAME, DN_ATTRIB,
		 DN_MULTISHOT);
static CONSTANTS(lock_operations, "LOCK_", LOCK_SH, LOCK_EX, LOCK_NB, LOCK_UN, LOCK_MAND, LOCK_RW,
		 LOCK_READ, LOCK_WRITE);

#define LOCK \
	ONE_OF(l_type, lock_types), ONE_OF(l_whence, seek_origins), SIGNED(l_start), SIGNED(l_len)
#define RECORD struct flock
static STRUCT(a_lock, LOCK, HIDDEN(l_pid));
static STRUCT(a_held_lock, LOCK, MEMBER(l_pid, as_pid));
#undef RECORD
#define RECORD struct flock64
static const struct object a_large_lock = {MEMBERS(LOCK, HIDDEN(l_pid)), .realigned = true};
static const struct object a_held_large_lock = {MEMBERS(LOCK, MEMBER(l_pid, as_pid)),
						.realigned = true};
#undef RECORD
SHOW(show_owner)
{
	struct f_owner_ex owner;

	memcpy(&owner, view->record, sizeof(owner));
	(owner.type == F_OWNER_PGRP ? print_group : print_pid)(view, owner.pid);
}

static TEXT_TYPE(as_owner, show_owner);

#define RECORD struct f_owner_ex
static STRUCT(an_owner, ONE_OF(type, owner_types), MEMBER(pid, as_owner));
#undef RECORD

#define RECORD struct newest_delegation
static STRUCT(a_delegation, MEMBER(d_flags, as_hex), ONE_OF(d_type, lock_types),
	      MEMBER(__pad, as_hex));
#undef RECORD

SHOW(show_lease)
{
	text_hex(view->out, value);
	put(view, " (");
	constant_print(view->out, CONSTANTS_NAMED, &lock_types, value);
	put(view, ")");
}

/* Signed only where it has 64 bits, as in strace. */
SHOW(show_count)
{
	text_int(view->out, (int64_t)value);
}

static const struct type as_count = {.print = show_count, .kind = VALUE_NUMBER};
static TEXT_TYPE(as_lease, show_lease);

#define RET_NOTED(word, table) \
	(&(const struct item)ARG(word, as_noted_flags, .constants = &(table)))

static const struct variant cases[] = {
	CASE_RETURNING(F_GETFD, RET_NOTED(flags, fd_flags)),
	CASE(F_SETFD, FLAGS(arg, fd_flags)),
	CASE_RETURNING(F_GETFL, RET_NOTED(flags, open_flags)),
	CASE(F_SETFL, FLAGS(arg, open_flags)),
	CASE_RETURNING(F_DUPFD, RET_FD, ARG(arg, as_count)),
	CASE_RETURNING(F_DUPFD_CLOEXEC, RET_FD, ARG(arg, as_count)),
	CASE(F_GETLK, OUT(arg, a_held_lock)),
	CASE(F_SETLK, IN(arg, a_lock)),
	CASE(F_SETLKW, IN(arg, a_lock)),
	CASE(F_OFD_GETLK, OUT(arg, a_held_large_lock)),
	CASE(F_OFD_SETLK, IN(arg, a_large_lock)),
	CASE(F_OFD_SETLKW, IN(arg, a_large_lock)),
	CASE_RETURNING(F_GETOWN, RET(as_pid_or_group)),
	CASE(F_SETOWN, PID_OR_GROUP(arg)),
	CASE(F_GETOWN_EX, OUT(arg, an_owner)),
	CASE(F_SETOWN_EX, IN(arg, an_owner)),
	CASE_RETURNING(F_GETSIG, RET(as_signal_result)),
	CASE(F_SETSIG, SIGNAL(arg)),
	CASE_RETURNING(F_GETLEASE, RET(as_lease)),
	CASE(F_SETLEASE, LONG_CHOICE(arg, lock_types)),
	CASE(F_NOTIFY, LONG_FLAGS(arg, notices)),
	CASE(F_DUPFD_QUERY, FD(arg)),
	CASE(F_GETDELEG, OUT(arg, a_delegation)),
	CASE(F_SETDELEG, IN(arg, a_delegation)),
	CASE(F_GETPIPE_SZ),
	CASE(F_SETPIPE_SZ, ARG(arg, as_count)),
	CASE_RETURNING(F_GET_SEALS, RET_NOTED(seals, seals)),
	CASE(F_ADD_SEALS, LONG_FLAGS(arg, seals)),
};

/* Only fcntl64() has these. */
static const struct variant large_cases[] = {
	CASE(F_GETLK64, OUT(arg, a_held_large_lock)),
	CASE(F_SETLK64, IN(arg, a_large_lock)),
	CASE(F_SETLKW64, IN(arg, a_large_lock)),
};

#define BY_OPERATION BY_COMMAND(1, UINT32_MAX, cases, HEX(arg))

static const struct row rows[] = {
	CALL(fcntl, DESC, RET_INT, FD(fd), CHOICE(cmd, commands), BY_OPERATION),
	CALL(fcntl64, DESC, RET_INT, FD(fd), CHOICE(cmd, commands),
	     BY_COMMAND(1, UINT32_MAX, large_cases, BY_OPERATION)),
	CALL(flock, DESC, RET_INT, FD(fd), FLAGS(operation, lock_operations)),
};

FAMILY(fcntl_family, rows);

/* The machine as a whole, and the calls that no kernel has any more. */
#include <linux/reboot.h>
#include <linux/utsname.h>
#include <sys/random.h>
#include <sys/sysinfo.h>

#include "syscalls/families.h"
#include "syscalls/members.h"

/* This one needs size_t. */
#include <linux/sysctl.h>

/* syslog(2) documents these, but no header has them. */
enum {
	SYSLOG_ACTION_CLOSE,
	SYSLOG_ACTION_OPEN,
	SYSLOG_ACTION_READ,
	SYSLOG_ACTION_READ_ALL,
	SYSLOG_ACTION_READ_CLEAR,
	SYSLOG_ACTION_CLEAR,
	SYSLOG_ACTION_CONSOLE_OFF,
	SYSLOG_ACTION_CONSOLE_ON,
	SYSLOG_ACTION_CONSOLE_LEVEL,
	SYSLOG_ACTION_SIZE_UNREAD,
	SYSLOG_ACTION_SIZE_BUFFER,
};

static CONSTANTS(log_actions, "SYSLOG_ACTION_", SYSLOG_ACTION_CLOSE, SYSLOG_ACTION_OPEN,
		 SYSLOG_ACTION_READ, SYSLOG_ACTION_READ_ALL, SYSLOG_ACTION_READ_CLEAR,
		 SYSLOG_ACTION_CLEAR, SYSLOG_ACTION_CONSOLE_OFF, SYSLOG_ACTION_CONSOLE_ON,
		 SYSLOG_ACTION_CONSOLE_LEVEL, SYSLOG_ACTION_SIZE_UNREAD, SYSLOG_ACTION_SIZE_BUFFER);
static CONSTANTS(random_flags, "GRND_", GRND_NONBLOCK, GRND_RANDOM, GRND_INSECURE);
/* The kernel keeps these names to itself. A console shows what is below its level. */
static const struct constants log_levels = {CONSTANT_FIELDS(
	"LOGLEVEL_???",
	"LOGLEVEL_EMERG, LOGLEVEL_ALERT, LOGLEVEL_CRIT, LOGLEVEL_ERR, LOGLEVEL_WARNING, "
	"LOGLEVEL_NOTICE, LOGLEVEL_INFO, LOGLEVEL_DEBUG, LOGLEVEL_DEBUG+1",
	0, 1, 2, 3, 4, 5, 6, 7, 8)};
static CONSTANTS(first_magic, "LINUX_REBOOT_MAGIC_", LINUX_REBOOT_MAGIC1);
static CONSTANTS(second_magic, "LINUX_REBOOT_MAGIC_", LINUX_REBOOT_MAGIC2, LINUX_REBOOT_MAGIC2A,
		 LINUX_REBOOT_MAGIC2B, LINUX_REBOOT_MAGIC2C);
static CONSTANTS(reboot_commands, "LINUX_REBOOT_CMD_", LINUX_REBOOT_CMD_RESTART,
		 LINUX_REBOOT_CMD_HALT, LINUX_REBOOT_CMD_CAD_ON, LINUX_REBOOT_CMD_CAD_OFF,
		 LINUX_REBOOT_CMD_POWER_OFF, LINUX_REBOOT_CMD_RESTART2, LINUX_REBOOT_CMD_SW_SUSPEND,
		 LINUX_REBOOT_CMD_KEXEC);

SHOW(show_loads)
{
	uint64_t loads[3];

	memcpy(loads, view->member, sizeof(loads));
	for (size_t i = 0; i < COUNT_OF(loads); i++)
		print_uint(view, i ? ", " : "[", loads[i]);
	put(view, "]");
}

SHOW(show_log_constant)
{
	constant_print_decimal(view->out, CONSTANTS_VERBOSE, item->constants, (int32_t)value);
}

SHOW(show_host_name)
{
	uint32_t length = (uint32_t)view_length(view, item);

	if (length > __NEW_UTS_LEN)
		print_address(view, value);
	else
		print_buffer(view, value, length);
}

PLAN(plan_host_name)
{
	plan_buffer(plan, operand_int(plan, item->length));
}

static FLAT_TYPE(as_host_name, show_host_name, plan_host_name);
static TEXT_TYPE(as_loads, show_loads);
static TEXT_TYPE(as_log_constant, show_log_constant);

#define RECORD struct new_utsname
static STRUCT(a_utsname, MEMBER(sysname, as_chars), MEMBER(nodename, as_chars),
	      MEMBER(release, as_chars, DETAIL), MEMBER(version, as_chars, DETAIL),
	      MEMBER(machine, as_chars, DETAIL), MEMBER(domainname, as_chars, DETAIL));
#undef RECORD
#define RECORD struct sysinfo
static STRUCT(a_sysinfo, UNSIGNED(uptime), MEMBER(loads, as_loads), UNSIGNED(totalram),
	      UNSIGNED(freeram), UNSIGNED(sharedram), UNSIGNED(bufferram), UNSIGNED(totalswap),
	      UNSIGNED(freeswap), UNSIGNED(procs), UNSIGNED(totalhigh), UNSIGNED(freehigh),
	      UNSIGNED(mem_unit));
#undef RECORD

#define READ_LOG(action) CASE(action, BUFFER_OUT(bufp, 2), INT(len))
#define LOG_CONSTANT(name, table) ARG(name, as_log_constant, .size = 4, .constants = &(table))
#define ARGS_0
#define ARGS_1 HEX(arg1)
#define ARGS_2 ARGS_1, HEX(arg2)
#define ARGS_3 ARGS_2, HEX(arg3)
#define ARGS_4 ARGS_3, HEX(arg4)
#define ARGS_5 ARGS_4, HEX(arg5)
#define GONE(name, count) CALL(name, 0, RET_INT, ARGS_##count)

static const struct variant log_cases[] = {
	READ_LOG(SYSLOG_ACTION_READ),
	READ_LOG(SYSLOG_ACTION_READ_ALL),
	READ_LOG(SYSLOG_ACTION_READ_CLEAR),
	CASE(SYSLOG_ACTION_CLOSE),
	CASE(SYSLOG_ACTION_OPEN),
	CASE(SYSLOG_ACTION_CLEAR),
	CASE(SYSLOG_ACTION_CONSOLE_OFF),
	CASE(SYSLOG_ACTION_CONSOLE_ON),
	CASE(SYSLOG_ACTION_SIZE_UNREAD),
	CASE(SYSLOG_ACTION_SIZE_BUFFER),
	CASE(SYSLOG_ACTION_CONSOLE_LEVEL, PTR(bufp), LOG_CONSTANT(len, log_levels)),
};
static const struct variant reboot_cases[] = {CASE(LINUX_REBOOT_CMD_RESTART2, STRING(arg))};

#define RECORD struct __sysctl_args
static STRUCT(a_control, ADDRESS(name), SIGNED(nlen), ADDRESS(oldval), ADDRESS(oldlenp),
	      ADDRESS(newval), UNSIGNED(newlen));
#undef RECORD

static const struct row rows[] = {
	CALL(uname, 0, RET_INT, OUT(buf, a_utsname)),
	CALL(sethostname, 0, RET_INT, ARG(name, as_host_name, .length = 1), UINT(len)),
	CALL(setdomainname, 0, RET_INT, ARG(name, as_host_name, .length = 1), UINT(len)),
	CALL(sysinfo, 0, RET_INT, OUT(info, a_sysinfo)),
	CALL(getrandom, 0, RET_INT, ARG(buf, as_binary, .flow = FLOW_OUT, .length = 1),
	     ULONG(buflen), FLAGS(flags, random_flags)),
	CALL(syslog, 0, RET_INT, LOG_CONSTANT(type, log_actions),
	     BY_COMMAND(0, UINT32_MAX, log_cases, PTR(bufp), INT(len))),
	CALL(reboot, 0, RET_INT, CHOICE(magic, first_magic), CHOICE(magic2, second_magic),
	     CHOICE(cmd, reboot_commands), BY_COMMAND(2, UINT32_MAX, reboot_cases)),
	CALL(acct, FILES, RET_INT, PATH(path)),
	CALL(vhangup, 0, RET_INT),
	CALL(sysfs, 0, RET_INT, HEX(option), HEX(arg1), HEX(arg2)),
	CALL(uselib, FILES, RET_INT, PATH(library)),
	CALL(lookup_dcookie, 0, RET_INT, ULOFF(cookie), BUFFER_OUT(buffer, 2), ULONG(len)),
	CALL(_sysctl, 0, RET_INT, IN(args, a_control)),
	CALL(olduname, 0, RET_INT, PTR(buf)),
	LIKE(oldolduname, olduname),
	GONE(afs_syscall, 5),
	GONE(bdflush, 2),
	GONE(break, 0),
	GONE(create_module, 2),
	GONE(epoll_ctl_old, 4),
	GONE(epoll_wait_old, 4),
	GONE(ftime, 0),
	GONE(get_kernel_syms, 1),
	GONE(getpmsg, 5),
	GONE(gtty, 2),
	GONE(idle, 0),
	GONE(lock, 0),
	GONE(mpx, 0),
	GONE(nfsservctl, 3),
	GONE(pciconfig_iobase, 3),
	GONE(pciconfig_read, 3),
	GONE(pciconfig_write, 3),
	GONE(prof, 0),
	GONE(profil, 4),
	GONE(putpmsg, 5),
	GONE(query_module, 5),
	GONE(security, 3),
	GONE(stty, 2),
	GONE(syscall, 3),
	GONE(tuxcall, 3),
	GONE(ulimit, 2),
	GONE(vserver, 5),
};

FAMILY(system_family, rows);

/* The protocols whose messages need only a table or two. */
#include "syscalls/netlink/protocol.h"

#include <linux/audit.h>
#include <linux/selinux_netlink.h>
#include <linux/xfrm.h>

#include "model/network_names.h"
#include "syscalls/newest.h"

enum netlink_verb verb_by_name(const struct constants *types, uint16_t type)
{
	struct text name = {0};

	constant_put_name(&name, types, type);
	const char *words = text_string(&name);
	enum netlink_verb verb = strstr(words, "_NEW")	 ? VERB_NEW
				 : strstr(words, "_DEL") ? VERB_DELETE
				 : strstr(words, "_GET") ? VERB_GET
							 : VERB_OTHER;

	text_free(&name);
	return verb;
}

static enum netlink_verb no_verb(uint16_t type)
{
	(void)type;
	return VERB_OTHER;
}

PAYLOAD(print_unknown_body)
{
	uint8_t family;

	if (!view_read(view, where.address, &family, sizeof(family)))
		return true;
	put(view, "{family=");
	print_choice(view, &address_families, family);
	if (where.size > sizeof(family)) {
		put(view, ", data=");
		print_region(view, region_after(where, sizeof(family)));
	}
	put(view, "}");
	return true;
}

const struct payload unknown_body = {.print = print_unknown_body};

/* The header has dropped it. */
enum {
	AUDIT_FS_WATCH = 1301
};

static CONSTANTS(
	audit_types, "AUDIT_", AUDIT_GET, AUDIT_SET, AUDIT_LIST, AUDIT_ADD, AUDIT_DEL, AUDIT_USER,
	AUDIT_LOGIN, AUDIT_WATCH_INS, AUDIT_WATCH_REM, AUDIT_WATCH_LIST, AUDIT_SIGNAL_INFO,
	AUDIT_ADD_RULE, AUDIT_DEL_RULE, AUDIT_LIST_RULES, AUDIT_TRIM, AUDIT_MAKE_EQUIV,
	AUDIT_TTY_GET, AUDIT_TTY_SET, AUDIT_SET_FEATURE, AUDIT_GET_FEATURE, AUDIT_FIRST_USER_MSG,
	AUDIT_USER_AVC, AUDIT_USER_TTY, AUDIT_LAST_USER_MSG, AUDIT_FIRST_USER_MSG2,
	AUDIT_LAST_USER_MSG2, AUDIT_DAEMON_START, AUDIT_DAEMON_END, AUDIT_DAEMON_ABORT,
	AUDIT_DAEMON_CONFIG, AUDIT_SYSCALL, AUDIT_FS_WATCH, AUDIT_PATH, AUDIT_IPC, AUDIT_SOCKETCALL,
	AUDIT_CONFIG_CHANGE, AUDIT_SOCKADDR, AUDIT_CWD, AUDIT_EXECVE, AUDIT_IPC_SET_PERM,
	AUDIT_MQ_OPEN, AUDIT_MQ_SENDRECV, AUDIT_MQ_NOTIFY, AUDIT_MQ_GETSETATTR, AUDIT_KERNEL_OTHER,
	AUDIT_FD_PAIR, AUDIT_OBJ_PID, AUDIT_TTY, AUDIT_EOE, AUDIT_BPRM_FCAPS, AUDIT_CAPSET,
	AUDIT_MMAP, AUDIT_NETFILTER_PKT, AUDIT_NETFILTER_CFG, AUDIT_SECCOMP, AUDIT_PROCTITLE,
	AUDIT_FEATURE_CHANGE, AUDIT_REPLACE, AUDIT_KERN_MODULE, AUDIT_FANOTIFY,
	AUDIT_TIME_INJOFFSET, AUDIT_TIME_ADJNTPVAL, AUDIT_BPF, AUDIT_EVENT_LISTENER, AUDIT_URINGOP,
	AUDIT_OPENAT2, AUDIT_DM_CTRL, AUDIT_DM_EVENT, AUDIT_AVC, AUDIT_SELINUX_ERR, AUDIT_AVC_PATH,
	AUDIT_MAC_POLICY_LOAD, AUDIT_MAC_STATUS, AUDIT_MAC_CONFIG_CHANGE, AUDIT_MAC_UNLBL_ALLOW,
	AUDIT_MAC_CIPSOV4_ADD, AUDIT_MAC_CIPSOV4_DEL, AUDIT_MAC_MAP_ADD, AUDIT_MAC_MAP_DEL,
	AUDIT_MAC_IPSEC_ADDSA, AUDIT_MAC_IPSEC_DELSA, AUDIT_MAC_IPSEC_ADDSPD,
	AUDIT_MAC_IPSEC_DELSPD, AUDIT_MAC_IPSEC_EVENT, AUDIT_MAC_UNLBL_STCADD,
	AUDIT_MAC_UNLBL_STCDEL, AUDIT_MAC_CALIPSO_ADD, AUDIT_MAC_CALIPSO_DEL,
	AUDIT_LAST_KERN_ANOM_MSG, AUDIT_ANOM_PROMISCUOUS, AUDIT_ANOM_ABEND, AUDIT_ANOM_LINK,
	AUDIT_ANOM_CREAT, AUDIT_INTEGRITY_DATA, AUDIT_INTEGRITY_METADATA, AUDIT_INTEGRITY_STATUS,
	AUDIT_INTEGRITY_HASH, AUDIT_INTEGRITY_PCR, AUDIT_INTEGRITY_RULE, AUDIT_INTEGRITY_EVM_XATTR,
	AUDIT_INTEGRITY_POLICY_RULE, AUDIT_KERNEL, AUDIT_IPE_ACCESS, AUDIT_IPE_CONFIG_CHANGE,
	AUDIT_IPE_POLICY_LOAD, AUDIT_LANDLOCK_ACCESS, AUDIT_LANDLOCK_DOMAIN,
	AUDIT_MAC_TASK_CONTEXTS, AUDIT_MAC_OBJ_CONTEXTS, AUDIT_INTEGRITY_USERSPACE);

const struct netlink_protocol audit_protocol = {.types = &audit_types, .verb = no_verb};

/* The kernel numbers the generic families as they register. */
static void print_generic_family(struct view *view, uint16_t type)
{
	const char *name = network_name(view->call->network_names, NETWORK_GENERIC_FAMILY, type);
	size_t start = view->out->len;

	if (!name) {
		print_named(view, NULL, "GENERIC_FAMILY_???", type);
		return;
	}
	escape_name(view->out, name);
	constant_restyle(view->out, start, view->style->constants, type, text_hex);
}

const struct netlink_protocol generic_protocol = {.print_type = print_generic_family,
						  .verb = no_verb};

static CONSTANTS(xfrm_types, "XFRM_MSG_", XFRM_MSG_NEWSA, XFRM_MSG_DELSA, XFRM_MSG_GETSA,
		 XFRM_MSG_NEWPOLICY, XFRM_MSG_DELPOLICY, XFRM_MSG_GETPOLICY, XFRM_MSG_ALLOCSPI,
		 XFRM_MSG_ACQUIRE, XFRM_MSG_EXPIRE, XFRM_MSG_UPDPOLICY, XFRM_MSG_UPDSA,
		 XFRM_MSG_POLEXPIRE, XFRM_MSG_FLUSHSA, XFRM_MSG_FLUSHPOLICY, XFRM_MSG_NEWAE,
		 XFRM_MSG_GETAE, XFRM_MSG_REPORT, XFRM_MSG_MIGRATE, XFRM_MSG_NEWSADINFO,
		 XFRM_MSG_GETSADINFO, XFRM_MSG_NEWSPDINFO, XFRM_MSG_GETSPDINFO, XFRM_MSG_MAPPING,
		 XFRM_MSG_SETDEFAULT, XFRM_MSG_GETDEFAULT, XFRM_MSG_MIGRATE_STATE);

/* The default policy is no list, so asking for it takes no flags. */
static enum netlink_verb xfrm_verb(uint16_t type)
{
	return type == XFRM_MSG_GETDEFAULT ? VERB_OTHER : verb_by_name(&xfrm_types, type);
}

const struct netlink_protocol xfrm_protocol = {.types = &xfrm_types, .verb = xfrm_verb};

static CONSTANTS(selinux_types, "SELNL_MSG_", SELNL_MSG_SETENFORCE, SELNL_MSG_POLICYLOAD);

#define RECORD struct selnl_msg_setenforce
static STRUCT(an_enforcement, SIGNED(val));
#undef RECORD

#define RECORD struct selnl_msg_policyload
static STRUCT(a_policy_load, UNSIGNED(seqno));
#undef RECORD

static const struct payload *selinux_body(struct message_start start)
{
	static const struct payload enforcement = {AS_STRUCT(an_enforcement)};
	static const struct payload policy_load = {AS_STRUCT(a_policy_load)};

	return start.type == SELNL_MSG_SETENFORCE   ? &enforcement
	       : start.type == SELNL_MSG_POLICYLOAD ? &policy_load
						    : NULL;
}

const struct netlink_protocol selinux_protocol = {.types = &selinux_types, .body = selinux_body};

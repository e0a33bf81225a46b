/* NETLINK_NETFILTER, whose types hold a subsystem in their upper byte. */
#include <arpa/inet.h>
#include <linux/netfilter/ipset/ip_set.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nf_tables_compat.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_acct.h>
#include <linux/netfilter/nfnetlink_conntrack.h>
#include <linux/netfilter/nfnetlink_cthelper.h>
#include <linux/netfilter/nfnetlink_cttimeout.h>
#include <linux/netfilter/nfnetlink_hook.h>
#include <linux/netfilter/nfnetlink_log.h>
#include <linux/netfilter/nfnetlink_osf.h>
#include <linux/netfilter/nfnetlink_queue.h>
#include <linux/netlink.h>

#include "syscalls/netlink/protocol.h"
#include "syscalls/newest.h"

static CONSTANTS(subsystems, "NFNL_SUBSYS_", NFNL_SUBSYS_NONE, NFNL_SUBSYS_CTNETLINK,
		 NFNL_SUBSYS_CTNETLINK_EXP, NFNL_SUBSYS_QUEUE, NFNL_SUBSYS_ULOG, NFNL_SUBSYS_OSF,
		 NFNL_SUBSYS_IPSET, NFNL_SUBSYS_ACCT, NFNL_SUBSYS_CTNETLINK_TIMEOUT,
		 NFNL_SUBSYS_CTHELPER, NFNL_SUBSYS_NFTABLES, NFNL_SUBSYS_NFT_COMPAT,
		 NFNL_SUBSYS_HOOK);
static CONSTANTS(versions, "NFNETLINK_", NFNETLINK_V0);
static CONSTANTS_OR(batch_marks, NULL, NFNL_MSG_BATCH_BEGIN, NFNL_MSG_BATCH_END);
static CONSTANTS(connections, "IPCTNL_MSG_CT_", IPCTNL_MSG_CT_NEW, IPCTNL_MSG_CT_GET,
		 IPCTNL_MSG_CT_DELETE, IPCTNL_MSG_CT_GET_CTRZERO, IPCTNL_MSG_CT_GET_STATS_CPU,
		 IPCTNL_MSG_CT_GET_STATS, IPCTNL_MSG_CT_GET_DYING, IPCTNL_MSG_CT_GET_UNCONFIRMED);
static CONSTANTS(expectations, "IPCTNL_MSG_EXP_", IPCTNL_MSG_EXP_NEW, IPCTNL_MSG_EXP_GET,
		 IPCTNL_MSG_EXP_DELETE, IPCTNL_MSG_EXP_GET_STATS_CPU);
static CONSTANTS(queues, "NFQNL_MSG_", NFQNL_MSG_PACKET, NFQNL_MSG_VERDICT, NFQNL_MSG_CONFIG,
		 NFQNL_MSG_VERDICT_BATCH);
static CONSTANTS(logs, "NFULNL_MSG_", NFULNL_MSG_PACKET, NFULNL_MSG_CONFIG);
static CONSTANTS(fingerprints, "OSF_MSG_", OSF_MSG_ADD, OSF_MSG_REMOVE);
static CONSTANTS(sets, "IPSET_CMD_", IPSET_CMD_NONE, IPSET_CMD_PROTOCOL, IPSET_CMD_CREATE,
		 IPSET_CMD_DESTROY, IPSET_CMD_FLUSH, IPSET_CMD_RENAME, IPSET_CMD_SWAP,
		 IPSET_CMD_LIST, IPSET_CMD_SAVE, IPSET_CMD_ADD, IPSET_CMD_DEL, IPSET_CMD_TEST,
		 IPSET_CMD_HEADER, IPSET_CMD_TYPE, IPSET_CMD_RESTORE, IPSET_CMD_HELP,
		 IPSET_CMD_VERSION, IPSET_CMD_QUIT, IPSET_CMD_COMMIT);
static CONSTANTS(accounts, "NFNL_MSG_ACCT_", NFNL_MSG_ACCT_NEW, NFNL_MSG_ACCT_GET,
		 NFNL_MSG_ACCT_GET_CTRZERO, NFNL_MSG_ACCT_DEL, NFNL_MSG_ACCT_OVERQUOTA);
static CONSTANTS(timeouts, "IPCTNL_MSG_TIMEOUT_", IPCTNL_MSG_TIMEOUT_NEW, IPCTNL_MSG_TIMEOUT_GET,
		 IPCTNL_MSG_TIMEOUT_DELETE, IPCTNL_MSG_TIMEOUT_DEFAULT_SET,
		 IPCTNL_MSG_TIMEOUT_DEFAULT_GET);
static CONSTANTS(helpers, "NFNL_MSG_CTHELPER_", NFNL_MSG_CTHELPER_NEW, NFNL_MSG_CTHELPER_GET,
		 NFNL_MSG_CTHELPER_DEL);
static CONSTANTS(tables, "NFT_MSG_", NFT_MSG_NEWTABLE, NFT_MSG_GETTABLE, NFT_MSG_DELTABLE,
		 NFT_MSG_NEWCHAIN, NFT_MSG_GETCHAIN, NFT_MSG_DELCHAIN, NFT_MSG_NEWRULE,
		 NFT_MSG_GETRULE, NFT_MSG_DELRULE, NFT_MSG_NEWSET, NFT_MSG_GETSET, NFT_MSG_DELSET,
		 NFT_MSG_NEWSETELEM, NFT_MSG_GETSETELEM, NFT_MSG_DELSETELEM, NFT_MSG_NEWGEN,
		 NFT_MSG_GETGEN, NFT_MSG_TRACE, NFT_MSG_NEWOBJ, NFT_MSG_GETOBJ, NFT_MSG_DELOBJ,
		 NFT_MSG_GETOBJ_RESET, NFT_MSG_NEWFLOWTABLE, NFT_MSG_GETFLOWTABLE,
		 NFT_MSG_DELFLOWTABLE, NFT_MSG_GETRULE_RESET, NFT_MSG_DESTROYTABLE,
		 NFT_MSG_DESTROYCHAIN, NFT_MSG_DESTROYRULE, NFT_MSG_DESTROYSET,
		 NFT_MSG_DESTROYSETELEM, NFT_MSG_DESTROYOBJ, NFT_MSG_DESTROYFLOWTABLE,
		 NFT_MSG_GETSETELEM_RESET);
static CONSTANTS(compatibility, "NFNL_MSG_COMPAT_", NFNL_MSG_COMPAT_GET);
static CONSTANTS(hooks, "NFT_MSG_HOOK_", NFNL_MSG_HOOK_GET);

static const struct constants *const commands[] = {
	[NFNL_SUBSYS_CTNETLINK] = &connections,
	[NFNL_SUBSYS_CTNETLINK_EXP] = &expectations,
	[NFNL_SUBSYS_QUEUE] = &queues,
	[NFNL_SUBSYS_ULOG] = &logs,
	[NFNL_SUBSYS_OSF] = &fingerprints,
	[NFNL_SUBSYS_IPSET] = &sets,
	[NFNL_SUBSYS_ACCT] = &accounts,
	[NFNL_SUBSYS_CTNETLINK_TIMEOUT] = &timeouts,
	[NFNL_SUBSYS_CTHELPER] = &helpers,
	[NFNL_SUBSYS_NFTABLES] = &tables,
	[NFNL_SUBSYS_NFT_COMPAT] = &compatibility,
	[NFNL_SUBSYS_HOOK] = &hooks,
};

static const struct constants *commands_of(uint16_t type)
{
	return NFNL_SUBSYS_ID(type) < (int)COUNT_OF(commands) ? commands[NFNL_SUBSYS_ID(type)]
							      : NULL;
}

static void print_type(struct view *view, uint16_t type)
{
	if (type == NFNL_MSG_BATCH_BEGIN || type == NFNL_MSG_BATCH_END) {
		print_choice(view, &batch_marks, type);
		return;
	}
	print_choice(view, &subsystems, NFNL_SUBSYS_ID(type));
	put(view, "<<8|");
	if (commands_of(type))
		print_choice(view, commands_of(type), NFNL_MSG_TYPE(type));
	else
		text_hex(view->out, NFNL_MSG_TYPE(type));
}

static enum netlink_verb verb(uint16_t type)
{
	const struct constants *own = commands_of(type);

	/* Those have flags of their own, and the default timeouts are no list. */
	if (!own || own == &sets ||
	    (own == &timeouts && NFNL_MSG_TYPE(type) == IPCTNL_MSG_TIMEOUT_DEFAULT_GET))
		return VERB_OTHER;
	return verb_by_name(own, NFNL_MSG_TYPE(type));
}

/* Old versions of nft give their subsystem in the wrong byte order, and the kernel lets them. */
static void print_resource(struct view *view, uint16_t type, uint16_t resource)
{
	bool of_tables = NFNL_SUBSYS_ID(type) == NFNL_SUBSYS_NFTABLES;

	if (of_tables && resource == NFNL_SUBSYS_NFTABLES)
		print_choice(view, &subsystems, resource);
	else if (of_tables && ntohs(resource) == NFNL_SUBSYS_NFTABLES)
		print_frame_type(view, &subsystems, resource);
	else
		print_swapped(view, resource, sizeof(resource));
}

PAYLOAD(print_body)
{
	static const struct attribute_table unnamed = {0};
	struct region rest = region_after(where, sizeof(struct nfgenmsg));
	struct nlmsghdr header;
	struct nfgenmsg message;

	if (where.size < sizeof(message))
		return false;
	if (!view_read(view, where.address, &message, sizeof(message)))
		return true;
	memcpy(&header, where.header, sizeof(header));
	put(view, "{nfgen_family=");
	print_choice(view, &address_families, message.nfgen_family);
	put(view, ", version=");
	print_choice(view, &versions, message.version);
	put(view, ", res_id=");
	print_resource(view, header.nlmsg_type, message.res_id);
	put(view, rest.size ? "}, " : "}");
	if (rest.size && header.nlmsg_type <= NFNL_MSG_BATCH_END)
		print_region(view, rest);
	else if (rest.size)
		print_attributes(view, &unnamed, rest);
	return true;
}

static const struct payload *body(struct message_start start)
{
	static const struct payload any = {.print = print_body};

	(void)start;
	return &any;
}

const struct netlink_protocol netfilter_protocol = {
	.print_type = print_type, .verb = verb, .body = body};

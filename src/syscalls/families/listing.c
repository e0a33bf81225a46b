/* Listing mounts and namespaces by their ids, and asking about one mount. */
#include <linux/mount.h>
#include <sys/param.h>

#include "syscalls/families.h"
#include "syscalls/members.h"
#include "syscalls/newest.h"

#define ROOM_ARG 2

static CONSTANTS(parts, "STATMOUNT_", STATMOUNT_SB_BASIC, STATMOUNT_MNT_BASIC,
		 STATMOUNT_PROPAGATE_FROM, STATMOUNT_MNT_ROOT, STATMOUNT_MNT_POINT,
		 STATMOUNT_FS_TYPE, STATMOUNT_MNT_NS_ID, STATMOUNT_MNT_OPTS, STATMOUNT_FS_SUBTYPE,
		 STATMOUNT_SB_SOURCE, STATMOUNT_OPT_ARRAY, STATMOUNT_OPT_SEC_ARRAY,
		 STATMOUNT_SUPPORTED_MASK, STATMOUNT_MNT_UIDMAP, STATMOUNT_MNT_GIDMAP);
static CONSTANTS(status_flags, "STATMOUNT_", STATMOUNT_BY_FD);
static CONSTANTS(list_flags, "LISTMOUNT_", LISTMOUNT_REVERSE);
static CONSTANTS(superblock_flags, "MS_", MS_RDONLY, MS_SYNCHRONOUS, MS_DIRSYNC, MS_LAZYTIME);
static CONSTANTS_OR(namespace_kinds, "???_NS", TIME_NS, MNT_NS, CGROUP_NS, UTS_NS, IPC_NS, USER_NS,
		    PID_NS, NET_NS);
static CONSTANTS_OR(root_mount, NULL, LSMT_ROOT);
static CONSTANTS_OR(own_user, NULL, LISTNS_CURRENT_USER);

/* An id, of which the table names the one with all 64 bits set. */
SHOW(show_id_or_all)
{
	size_t start = view->out->len;

	if (value != UINT64_MAX) {
		text_hex(view->out, value);
		return;
	}
	put(view, item->constants->names);
	constant_restyle(view->out, start, view->style->constants, (int64_t)value, text_hex);
}

static TEXT_TYPE(as_id_or_all, show_id_or_all);

#define ID_OR(field, table) MEMBER(field, as_id_or_all, .constants = &(table))
#define RECORD struct newest_mnt_id_req
#define REQUEST(name, id, parameter) \
	const struct object name = { \
		MEMBERS(UNSIGNED(size), DESCRIPTOR(mnt_ns_fd), id, parameter, HEXED(mnt_ns_id)), \
		.least = MNT_ID_REQ_SIZE_VER0}
static REQUEST(a_status_request, HEXED(mnt_id), ANY_OF(param, parts));
static REQUEST(a_list_request, ID_OR(mnt_id, root_mount), HEXED(param));
#undef RECORD
#define RECORD struct newest_ns_id_req
static const struct object a_namespace_request = {
	MEMBERS(UNSIGNED(size), HEXED(spare, OPTIONAL), HEXED(ns_id),
		ANY_OF(ns_type, namespace_kinds), HEXED(spare2, OPTIONAL),
		ID_OR(user_ns_id, own_user)),
	.least = NS_ID_REQ_SIZE_VER0};
#undef RECORD

#define RECORD struct newest_statmount
/* The member is an offset among the strings that follow the struct. */
SHOW(show_text)
{
	as_path.print(view, item, view->address + sizeof(RECORD) + value);
}

/* The same for several, one after another. */
SHOW(show_texts)
{
	uint64_t address = view->address + sizeof(RECORD) + value;
	uint64_t count = view_length(view, item), shown = 0;

	put(view, "[");
	for (bool cut = false; !cut && shown < MIN(count, view_array_limit(view));) {
		struct span text = memory_string(&view->call->memory, view->time, address, &cut);

		if (!text.data)
			break;
		print_string(view, address, view->style->string_limit);
		put(view, ++shown < count ? ", " : "");
		address += text.size + 1;
	}
	put(view, shown < count ? "...]" : "]");
}

static TEXT_TYPE(as_text, show_text);
static TEXT_TYPE(as_texts, show_texts);

#define HAS(name, part) CONDITION(name, record->mask &STATMOUNT_##part)
HAS(has_superblock, SB_BASIC)
HAS(has_mount, MNT_BASIC)
HAS(has_propagation, PROPAGATE_FROM)
HAS(has_root, MNT_ROOT)
HAS(has_point, MNT_POINT)
HAS(has_type, FS_TYPE)
HAS(has_namespace, MNT_NS_ID)
HAS(has_options, MNT_OPTS)
HAS(has_subtype, FS_SUBTYPE)
HAS(has_source, SB_SOURCE)
HAS(has_option_list, OPT_ARRAY)
HAS(has_security_list, OPT_SEC_ARRAY)
HAS(has_supported, SUPPORTED_MASK)
HAS(has_user_map, MNT_UIDMAP)
HAS(has_group_map, MNT_GIDMAP)

#define TEXTS(field, count, condition) \
	UNSIGNED(count, IF(condition)), MEMBER(field, as_texts, LENGTH_IN(count), IF(condition))
static STRUCT(
	a_status, UNSIGNED(size), MEMBER(mnt_opts, as_text, IF(has_options)), ANY_OF(mask, parts),
	UNSIGNED(sb_dev_major, IF(has_superblock)), UNSIGNED(sb_dev_minor, IF(has_superblock)),
	ONE_OF(sb_magic, file_systems, IF(has_superblock)),
	ANY_OF(sb_flags, superblock_flags, IF(has_superblock)),
	MEMBER(fs_type, as_text, IF(has_type)), HEXED(mnt_id, IF(has_mount)),
	HEXED(mnt_parent_id, IF(has_mount)), HEXED(mnt_id_old, IF(has_mount)),
	HEXED(mnt_parent_id_old, IF(has_mount)), ANY_OF(mnt_attr, mount_attributes, IF(has_mount)),
	ANY_OF(mnt_propagation, propagations, IF(has_mount)), HEXED(mnt_peer_group, IF(has_mount)),
	HEXED(mnt_master, IF(has_mount)), HEXED(propagate_from, IF(has_propagation)),
	MEMBER(mnt_root, as_text, IF(has_root)), MEMBER(mnt_point, as_text, IF(has_point)),
	HEXED(mnt_ns_id, IF(has_namespace)), MEMBER(fs_subtype, as_text, IF(has_subtype)),
	MEMBER(sb_source, as_text, IF(has_source)), TEXTS(opt_array, opt_num, has_option_list),
	TEXTS(opt_sec_array, opt_sec_num, has_security_list),
	ANY_OF(supported_mask, parts, IF(has_supported)),
	TEXTS(mnt_uidmap, mnt_uidmap_num, has_user_map),
	TEXTS(mnt_gidmap, mnt_gidmap_num, has_group_map));

/* The kernel fills in no more than the room that it is given. */
SHOW(show_status)
{
	if (view->args[ROOM_ARG] >= sizeof(RECORD))
		print_pointer(view, &a_status, value);
	else
		print_sized(view, &a_status, value, view->args[ROOM_ARG]);
}

/* Its size counts the strings too. */
PLAN(plan_status)
{
	plan->base.bound = operand_argument(plan, ROOM_ARG);
	plan_elements(plan, operand_own(offsetof(RECORD, size), sizeof(__u32)), 1, FETCH_BYTES_MAX);
}
#undef RECORD

static POINTER_TYPE(as_status, show_status, plan_status);

static const struct row rows[] = {
	CALL(statmount, 0, RET_INT, SELF_SIZED(req, a_status_request, 0),
	     ARG(smbuf, as_status, .flow = FLOW_OUT), ULONG(bufsize), FLAGS(flags, status_flags)),
	CALL(listmount, 0, RET_INT, SELF_SIZED(req, a_list_request, 0),
	     ARRAY_OUT(mnt_ids, a_hex_u64), ULONG(nr_mnt_ids), FLAGS(flags, list_flags)),
	CALL(listns, 0, RET_INT, SELF_SIZED(req, a_namespace_request, 0),
	     ARRAY_OUT(ns_ids, a_hex_u64), ULONG(nr_ns_ids), XINT(flags)),
};

FAMILY(listing_family, rows);

/* The requests of btrfs. */
#include <linux/btrfs.h>
#include <linux/btrfs_tree.h>
#include <sys/param.h>

#include "syscalls/ioctls.h"
#include "syscalls/newest.h"

/* Newer headers have dropped it. */
#ifndef BTRFS_EXTENT_REF_V0_KEY
#define BTRFS_EXTENT_REF_V0_KEY 180
#endif

/* The kernel keeps these to itself. */
enum {
	BTRFS_COMPRESS_NONE,
	BTRFS_COMPRESS_ZLIB,
	BTRFS_COMPRESS_LZO,
	BTRFS_COMPRESS_ZSTD,
};

static CONSTANTS(compressions, "BTRFS_COMPRESS_", BTRFS_COMPRESS_NONE, BTRFS_COMPRESS_ZLIB,
		 BTRFS_COMPRESS_LZO, BTRFS_COMPRESS_ZSTD);
static CONSTANTS(subvolume_flags, "BTRFS_SUBVOL_", BTRFS_SUBVOL_CREATE_ASYNC, BTRFS_SUBVOL_RDONLY,
		 BTRFS_SUBVOL_QGROUP_INHERIT);
static CONSTANTS(limit_flags, "BTRFS_QGROUP_LIMIT_", BTRFS_QGROUP_LIMIT_MAX_RFER,
		 BTRFS_QGROUP_LIMIT_MAX_EXCL, BTRFS_QGROUP_LIMIT_RSV_RFER,
		 BTRFS_QGROUP_LIMIT_RSV_EXCL, BTRFS_QGROUP_LIMIT_RFER_CMPR,
		 BTRFS_QGROUP_LIMIT_EXCL_CMPR);
static CONSTANTS(inherit_flags, "BTRFS_QGROUP_INHERIT_", BTRFS_QGROUP_INHERIT_SET_LIMITS);
static CONSTANTS(quota_commands, "BTRFS_QUOTA_CTL_", BTRFS_QUOTA_CTL_ENABLE,
		 BTRFS_QUOTA_CTL_DISABLE, BTRFS_QUOTA_CTL_RESCAN__NOTUSED,
		 BTRFS_QUOTA_CTL_ENABLE_SIMPLE_QUOTA);
static CONSTANTS(balance_commands, "BTRFS_BALANCE_CTL_", BTRFS_BALANCE_CTL_PAUSE,
		 BTRFS_BALANCE_CTL_CANCEL);
static CONSTANTS(balance_flags, "BTRFS_BALANCE_", BTRFS_BALANCE_DATA, BTRFS_BALANCE_SYSTEM,
		 BTRFS_BALANCE_METADATA, BTRFS_BALANCE_FORCE, BTRFS_BALANCE_RESUME);
static CONSTANTS(balance_states, "BTRFS_BALANCE_STATE_", BTRFS_BALANCE_STATE_RUNNING,
		 BTRFS_BALANCE_STATE_PAUSE_REQ, BTRFS_BALANCE_STATE_CANCEL_REQ);
static CONSTANTS(filter_flags, "BTRFS_BALANCE_ARGS_", BTRFS_BALANCE_ARGS_PROFILES,
		 BTRFS_BALANCE_ARGS_USAGE, BTRFS_BALANCE_ARGS_DEVID, BTRFS_BALANCE_ARGS_DRANGE,
		 BTRFS_BALANCE_ARGS_VRANGE, BTRFS_BALANCE_ARGS_LIMIT,
		 BTRFS_BALANCE_ARGS_LIMIT_RANGE, BTRFS_BALANCE_ARGS_STRIPES_RANGE,
		 BTRFS_BALANCE_ARGS_CONVERT, BTRFS_BALANCE_ARGS_SOFT,
		 BTRFS_BALANCE_ARGS_USAGE_RANGE);
static CONSTANTS(profiles, "BTRFS_BLOCK_GROUP_", BTRFS_BLOCK_GROUP_DATA, BTRFS_BLOCK_GROUP_SYSTEM,
		 BTRFS_BLOCK_GROUP_METADATA, BTRFS_BLOCK_GROUP_RAID0, BTRFS_BLOCK_GROUP_RAID1,
		 BTRFS_BLOCK_GROUP_DUP, BTRFS_BLOCK_GROUP_RAID10, BTRFS_BLOCK_GROUP_RAID5,
		 BTRFS_BLOCK_GROUP_RAID6, BTRFS_AVAIL_ALLOC_BIT_SINGLE, BTRFS_SPACE_INFO_GLOBAL_RSV,
		 BTRFS_BLOCK_GROUP_REMAPPED, BTRFS_BLOCK_GROUP_METADATA_REMAP);
static CONSTANTS(space_flags, "BTRFS_SPACE_INFO_", BTRFS_BLOCK_GROUP_DATA, BTRFS_BLOCK_GROUP_SYSTEM,
		 BTRFS_BLOCK_GROUP_METADATA, BTRFS_BLOCK_GROUP_RAID0, BTRFS_BLOCK_GROUP_RAID1,
		 BTRFS_BLOCK_GROUP_DUP, BTRFS_BLOCK_GROUP_RAID10, BTRFS_BLOCK_GROUP_RAID5,
		 BTRFS_BLOCK_GROUP_RAID6, BTRFS_AVAIL_ALLOC_BIT_SINGLE,
		 BTRFS_SPACE_INFO_GLOBAL_RSV);
static CONSTANTS(defrag_flags, "BTRFS_DEFRAG_RANGE_", BTRFS_DEFRAG_RANGE_COMPRESS,
		 BTRFS_DEFRAG_RANGE_START_IO, BTRFS_DEFRAG_RANGE_COMPRESS_LEVEL,
		 BTRFS_DEFRAG_RANGE_NOCOMPRESS);
static CONSTANTS(send_flags, "BTRFS_SEND_FLAGS_", BTRFS_SEND_FLAG_NO_FILE_DATA,
		 BTRFS_SEND_FLAG_OMIT_STREAM_HEADER, BTRFS_SEND_FLAG_OMIT_END_CMD,
		 BTRFS_SEND_FLAG_VERSION, BTRFS_SEND_FLAG_COMPRESSED);
static CONSTANTS(scrub_flags, "BTRFS_SCRUB_", BTRFS_SCRUB_READONLY);
static CONSTANTS(statistics_flags, "BTRFS_DEV_STATS_", BTRFS_DEV_STATS_RESET);
static CONSTANTS(statistics, "BTRFS_DEV_STAT_", BTRFS_DEV_STAT_WRITE_ERRS, BTRFS_DEV_STAT_READ_ERRS,
		 BTRFS_DEV_STAT_FLUSH_ERRS, BTRFS_DEV_STAT_CORRUPTION_ERRS,
		 BTRFS_DEV_STAT_GENERATION_ERRS);
static CONSTANTS(information_flags, "BTRFS_FS_INFO_FLAG_", BTRFS_FS_INFO_FLAG_CSUM_INFO,
		 BTRFS_FS_INFO_FLAG_GENERATION, BTRFS_FS_INFO_FLAG_METADATA_UUID);
static CONSTANTS(checksums, "BTRFS_CSUM_TYPE_", BTRFS_CSUM_TYPE_CRC32, BTRFS_CSUM_TYPE_XXHASH,
		 BTRFS_CSUM_TYPE_SHA256, BTRFS_CSUM_TYPE_BLAKE2);
static CONSTANTS(logical_flags, "BTRFS_LOGICAL_INO_ARGS_", BTRFS_LOGICAL_INO_ARGS_IGNORE_OFFSET);
static const struct constants compatible_features = {.unknown = "BTRFS_FEATURE_COMPAT_???"};
static CONSTANTS(read_only_features, "BTRFS_FEATURE_COMPAT_RO_",
		 BTRFS_FEATURE_COMPAT_RO_FREE_SPACE_TREE,
		 BTRFS_FEATURE_COMPAT_RO_FREE_SPACE_TREE_VALID, BTRFS_FEATURE_COMPAT_RO_VERITY,
		 BTRFS_FEATURE_COMPAT_RO_BLOCK_GROUP_TREE);
static CONSTANTS(incompatible_features, "BTRFS_FEATURE_INCOMPAT_",
		 BTRFS_FEATURE_INCOMPAT_MIXED_BACKREF, BTRFS_FEATURE_INCOMPAT_DEFAULT_SUBVOL,
		 BTRFS_FEATURE_INCOMPAT_MIXED_GROUPS, BTRFS_FEATURE_INCOMPAT_COMPRESS_LZO,
		 BTRFS_FEATURE_INCOMPAT_COMPRESS_ZSTD, BTRFS_FEATURE_INCOMPAT_BIG_METADATA,
		 BTRFS_FEATURE_INCOMPAT_EXTENDED_IREF, BTRFS_FEATURE_INCOMPAT_RAID56,
		 BTRFS_FEATURE_INCOMPAT_SKINNY_METADATA, BTRFS_FEATURE_INCOMPAT_NO_HOLES,
		 BTRFS_FEATURE_INCOMPAT_METADATA_UUID, BTRFS_FEATURE_INCOMPAT_RAID1C34,
		 BTRFS_FEATURE_INCOMPAT_ZONED, BTRFS_FEATURE_INCOMPAT_EXTENT_TREE_V2,
		 BTRFS_FEATURE_INCOMPAT_RAID_STRIPE_TREE, BTRFS_FEATURE_INCOMPAT_SIMPLE_QUOTA,
		 BTRFS_FEATURE_INCOMPAT_REMAP_TREE);
static CONSTANTS(replace_commands, "BTRFS_IOCTL_DEV_REPLACE_CMD_",
		 BTRFS_IOCTL_DEV_REPLACE_CMD_START, BTRFS_IOCTL_DEV_REPLACE_CMD_STATUS,
		 BTRFS_IOCTL_DEV_REPLACE_CMD_CANCEL);
static CONSTANTS(replace_results, "BTRFS_IOCTL_DEV_REPLACE_RESULT_",
		 BTRFS_IOCTL_DEV_REPLACE_RESULT_NO_ERROR,
		 BTRFS_IOCTL_DEV_REPLACE_RESULT_NOT_STARTED,
		 BTRFS_IOCTL_DEV_REPLACE_RESULT_ALREADY_STARTED,
		 BTRFS_IOCTL_DEV_REPLACE_RESULT_SCRUB_INPROGRESS);
static CONSTANTS(replace_states, "BTRFS_IOCTL_DEV_REPLACE_STATE_",
		 BTRFS_IOCTL_DEV_REPLACE_STATE_NEVER_STARTED, BTRFS_IOCTL_DEV_REPLACE_STATE_STARTED,
		 BTRFS_IOCTL_DEV_REPLACE_STATE_FINISHED, BTRFS_IOCTL_DEV_REPLACE_STATE_CANCELED,
		 BTRFS_IOCTL_DEV_REPLACE_STATE_SUSPENDED);
static CONSTANTS(replace_modes, "BTRFS_IOCTL_DEV_REPLACE_CONT_READING_FROM_SRCDEV_MODE_",
		 BTRFS_IOCTL_DEV_REPLACE_CONT_READING_FROM_SRCDEV_MODE_ALWAYS,
		 BTRFS_IOCTL_DEV_REPLACE_CONT_READING_FROM_SRCDEV_MODE_AVOID);
static CONSTANTS_OR(objects, NULL, BTRFS_ROOT_TREE_OBJECTID, BTRFS_EXTENT_TREE_OBJECTID,
		    BTRFS_CHUNK_TREE_OBJECTID, BTRFS_DEV_TREE_OBJECTID, BTRFS_FS_TREE_OBJECTID,
		    BTRFS_ROOT_TREE_DIR_OBJECTID, BTRFS_CSUM_TREE_OBJECTID,
		    BTRFS_QUOTA_TREE_OBJECTID, BTRFS_UUID_TREE_OBJECTID,
		    BTRFS_FREE_SPACE_TREE_OBJECTID, BTRFS_BLOCK_GROUP_TREE_OBJECTID,
		    BTRFS_FIRST_FREE_OBJECTID, BTRFS_LAST_FREE_OBJECTID,
		    BTRFS_RAID_STRIPE_TREE_OBJECTID, BTRFS_REMAP_TREE_OBJECTID);
static CONSTANTS_OR(key_types, NULL, BTRFS_INODE_ITEM_KEY, BTRFS_INODE_REF_KEY,
		    BTRFS_INODE_EXTREF_KEY, BTRFS_XATTR_ITEM_KEY, BTRFS_VERITY_DESC_ITEM_KEY,
		    BTRFS_VERITY_MERKLE_ITEM_KEY, BTRFS_ORPHAN_ITEM_KEY, BTRFS_DIR_LOG_ITEM_KEY,
		    BTRFS_DIR_LOG_INDEX_KEY, BTRFS_DIR_ITEM_KEY, BTRFS_DIR_INDEX_KEY,
		    BTRFS_EXTENT_DATA_KEY, BTRFS_EXTENT_CSUM_KEY, BTRFS_ROOT_ITEM_KEY,
		    BTRFS_ROOT_BACKREF_KEY, BTRFS_ROOT_REF_KEY, BTRFS_EXTENT_ITEM_KEY,
		    BTRFS_METADATA_ITEM_KEY, BTRFS_TREE_BLOCK_REF_KEY, BTRFS_EXTENT_DATA_REF_KEY,
		    BTRFS_EXTENT_REF_V0_KEY, BTRFS_SHARED_BLOCK_REF_KEY, BTRFS_SHARED_DATA_REF_KEY,
		    BTRFS_BLOCK_GROUP_ITEM_KEY, BTRFS_FREE_SPACE_INFO_KEY,
		    BTRFS_FREE_SPACE_EXTENT_KEY, BTRFS_FREE_SPACE_BITMAP_KEY, BTRFS_DEV_EXTENT_KEY,
		    BTRFS_DEV_ITEM_KEY, BTRFS_CHUNK_ITEM_KEY, BTRFS_QGROUP_STATUS_KEY,
		    BTRFS_QGROUP_INFO_KEY, BTRFS_QGROUP_LIMIT_KEY, BTRFS_QGROUP_RELATION_KEY,
		    BTRFS_BALANCE_ITEM_KEY, BTRFS_DEV_STATS_KEY, BTRFS_DEV_REPLACE_KEY,
		    BTRFS_STRING_ITEM_KEY);

/* The largest number stands for no limit. */
SHOW(show_bound)
{
	size_t start = view->out->len;

	if (value != (item->size == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX)) {
		text_uint(view->out, value);
		return;
	}
	put(view, item->size == sizeof(uint32_t) ? "UINT32_MAX" : "UINT64_MAX");
	constant_restyle(view->out, start, view->style->constants, (int64_t)value, text_uint);
}

SHOW(show_named_number)
{
	size_t start = view->out->len;

	if (constant_put_name(view->out, item->constants, value))
		constant_restyle(view->out, start, view->style->constants, (int64_t)value,
				 text_uint);
	else
		show_bound(view, item, value);
}

static TEXT_TYPE(as_named_number, show_named_number);
static TEXT_TYPE(as_bound, show_bound);
static SCALAR(an_object, 8, as_named_number, .constants = &objects);

#define OBJECT_ID(field, ...) \
	MEMBER_AT(#field, field, as_named_number, .constants = &objects, __VA_ARGS__)
#define KEY_TYPE(field, ...) \
	MEMBER_AT(#field, field, as_named_number, .constants = &key_types, __VA_ARGS__)
#define BOUND(field, ...) MEMBER_AT(#field, field, as_bound, __VA_ARGS__)
#define DEVICE(field, ...) MEMBER_AT(#field, field, as_device, __VA_ARGS__)
#define UUID(field, ...) MEMBER_AT(#field, field, as_uuid, __VA_ARGS__)

static void print_subvolume_flags(struct view *view, const void *bytes)
{
	print_flags(view, &subvolume_flags, *(const uint64_t *)bytes);
}

static OBJECT(some_subvolume_flags, sizeof(uint64_t), print_subvolume_flags);

#define RECORD struct btrfs_ioctl_vol_args
static STRUCT(a_volume, DESCRIPTOR(fd), CHARS(name));
#undef RECORD
#define RECORD struct btrfs_qgroup_limit
static STRUCT(a_limit, ANY_OF(flags, limit_flags), UNSIGNED(max_rfer), UNSIGNED(max_excl),
	      UNSIGNED(rsv_rfer), UNSIGNED(rsv_excl));
#undef RECORD
#define RECORD struct btrfs_qgroup_inherit
static STRUCT(an_inheritance, ANY_OF(flags, inherit_flags), UNSIGNED(num_qgroups),
	      UNSIGNED(num_ref_copies), UNSIGNED(num_excl_copies), NESTED(lim, a_limit),
	      TRAILING_ARRAY(qgroups, a_u64, num_qgroups, DETAIL));
#undef RECORD
#define RECORD struct btrfs_ioctl_vol_args_v2
CONDITION(inherits, record->flags &BTRFS_SUBVOL_QGROUP_INHERIT)
static STRUCT(a_subvolume, DESCRIPTOR(fd, BEFORE), ANY_OF(flags, subvolume_flags, BEFORE),
	      MEMBER_AT("", unused, as_hex, .hidden = true), UNSIGNED(size, BEFORE, IF(inherits)),
	      POINTS_AT(qgroup_inherit, an_inheritance, BEFORE, IF(inherits)), CHARS(name, BEFORE),
	      UNSIGNED(transid, AFTER));
#undef RECORD
#define RECORD struct btrfs_ioctl_qgroup_limit_args
static STRUCT(a_group_limit, UNSIGNED(qgroupid), NESTED(lim, a_limit));
#undef RECORD
#define RECORD struct btrfs_ioctl_qgroup_assign_args
static STRUCT(an_assignment, UNSIGNED(assign), UNSIGNED(src), UNSIGNED(dst));
#undef RECORD
#define RECORD struct btrfs_ioctl_qgroup_create_args
static STRUCT(a_group, UNSIGNED(create), UNSIGNED(qgroupid));
#undef RECORD
#define RECORD struct btrfs_ioctl_quota_ctl_args
static STRUCT(a_quota_command, ONE_OF(cmd, quota_commands));
#undef RECORD
#define RECORD struct btrfs_ioctl_quota_rescan_args
static STRUCT(a_rescan, UNSIGNED(flags), OBJECT_ID(progress, AFTER));
#undef RECORD
#define RECORD struct btrfs_ioctl_defrag_range_args
static STRUCT(a_defrag_range, UNSIGNED(start), BOUND(len), ANY_OF(flags, defrag_flags),
	      UNSIGNED(extent_thresh), ONE_OF(compress_type, compressions));
#undef RECORD
#define RECORD struct btrfs_balance_args
static STRUCT(a_filter, ANY_OF(profiles, profiles), BOUND(usage), DEVICE(devid), BOUND(pstart),
	      BOUND(pend), BOUND(vstart), BOUND(vend), BOUND(target), ANY_OF(flags, filter_flags));
#undef RECORD
#define RECORD struct btrfs_ioctl_balance_args
CONDITION(of_data, record->flags &BTRFS_BALANCE_DATA)
CONDITION(of_metadata, record->flags &BTRFS_BALANCE_METADATA)
CONDITION(of_system, record->flags &BTRFS_BALANCE_SYSTEM)
static STRUCT(a_balance, ANY_OF(flags, balance_flags), ANY_OF(state, balance_states, AFTER),
	      NESTED(data, a_filter, IF(of_data)), NESTED(meta, a_filter, IF(of_metadata)),
	      NESTED(sys, a_filter, IF(of_system)));
#undef RECORD
#define RECORD struct btrfs_scrub_progress
static STRUCT(some_progress, UNSIGNED(data_extents_scrubbed), UNSIGNED(tree_extents_scrubbed),
	      UNSIGNED(data_bytes_scrubbed), UNSIGNED(tree_bytes_scrubbed), UNSIGNED(read_errors),
	      UNSIGNED(csum_errors), UNSIGNED(verify_errors), UNSIGNED(no_csum),
	      UNSIGNED(csum_discards), UNSIGNED(super_errors), UNSIGNED(malloc_errors),
	      UNSIGNED(uncorrectable_errors), UNSIGNED(corrected_errors), UNSIGNED(last_physical),
	      UNSIGNED(unverified_errors));
#undef RECORD
#define RECORD struct btrfs_ioctl_scrub_args
static STRUCT(a_scrub, DEVICE(devid, BEFORE), UNSIGNED(start, BEFORE), BOUND(end, BEFORE),
	      ANY_OF(flags, scrub_flags, BEFORE), NESTED(progress, some_progress, AFTER));
static STRUCT(a_scrub_status, DEVICE(devid, BEFORE), NESTED(progress, some_progress, AFTER));
#undef RECORD
#define RECORD struct btrfs_ioctl_dev_info_args
static STRUCT(a_device, DEVICE(devid, BEFORE), UUID(uuid, OPTIONAL), UNSIGNED(bytes_used, AFTER),
	      UNSIGNED(total_bytes, AFTER), CHARS(path, AFTER));
#undef RECORD
#define RECORD struct btrfs_ioctl_get_dev_stats
SHOW(show_statistics)
{
	const RECORD *device = (const void *)view->record;

	put(view, "[");
	for (uint64_t i = 0; i < MIN(device->nr_items, COUNT_OF(device->values)); i++) {
		put(view, i ? ", [" : "[");
		as_named_number.print(view, &(struct item){.constants = &statistics}, i);
		print_uint(view, "]=", device->values[i]);
	}
	put(view, device->nr_items > COUNT_OF(device->values) ? ", ...]" : "]");
}

static TEXT_TYPE(as_statistics, show_statistics);
static STRUCT(some_statistics, DEVICE(devid, BEFORE), UNSIGNED(nr_items),
	      ANY_OF(flags, statistics_flags), MEMBER_AT("", values, as_statistics, AFTER));
#undef RECORD
#define RECORD struct btrfs_ioctl_dev_replace_start_params
static STRUCT(a_replacement, DEVICE(srcdevid), ONE_OF(cont_reading_from_srcdev_mode, replace_modes),
	      CHARS(srcdev_name), CHARS(tgtdev_name));
#undef RECORD
#define RECORD struct btrfs_ioctl_dev_replace_status_params
SHOW(show_thousandths)
{
	text_uint(view->out, value);
	if (value <= 1000)
		text_printf(view->out, " /* %u.%u%% */", (unsigned)value / 10,
			    (unsigned)value % 10);
}

static TEXT_TYPE(as_thousandths, show_thousandths);
static STRUCT(a_replacement_status, ONE_OF(replace_state, replace_states),
	      MEMBER(progress_1000, as_thousandths), MEMBER(time_started, as_seconds),
	      MEMBER(time_stopped, as_seconds), UNSIGNED(num_write_errors),
	      UNSIGNED(num_uncorrectable_read_errors));
#undef RECORD
#define RECORD struct btrfs_ioctl_dev_replace_args
CONDITION(starts, record->cmd == BTRFS_IOCTL_DEV_REPLACE_CMD_START)
CONDITION(asks_status, record->cmd == BTRFS_IOCTL_DEV_REPLACE_CMD_STATUS)
static STRUCT(a_replace_command, ONE_OF(cmd, replace_commands, BEFORE),
	      NESTED(start, a_replacement, BEFORE, IF(starts)),
	      ONE_OF(result, replace_results, AFTER),
	      NESTED(status, a_replacement_status, AFTER, IF(asks_status)));
#undef RECORD
#define RECORD struct btrfs_ioctl_fs_info_args
CONDITION(has_checksum, record->flags &BTRFS_FS_INFO_FLAG_CSUM_INFO)
CONDITION(has_generation, record->flags &BTRFS_FS_INFO_FLAG_GENERATION)
CONDITION(has_uuid, record->flags &BTRFS_FS_INFO_FLAG_METADATA_UUID)
static STRUCT(a_file_system, UNSIGNED(max_id), UNSIGNED(num_devices), UUID(fsid),
	      UNSIGNED(nodesize), UNSIGNED(sectorsize), UNSIGNED(clone_alignment),
	      ONE_OF(csum_type, checksums, IF(has_checksum)), UNSIGNED(csum_size, IF(has_checksum)),
	      ANY_OF(flags, information_flags), UNSIGNED(generation, IF(has_generation)),
	      UUID(metadata_uuid, IF(has_uuid)));
#undef RECORD
#define RECORD struct btrfs_ioctl_feature_flags
static STRUCT(some_features, ANY_OF(compat_flags, compatible_features),
	      ANY_OF(compat_ro_flags, read_only_features),
	      ANY_OF(incompat_flags, incompatible_features));
static LIST(a_feature_change, some_features, RECORD, 2);

static void print_supported_features(struct view *view, const void *bytes)
{
	static const char *const meanings[] = {"supported", "safe to set", "safe to clear"};

	for (size_t i = 0; i < COUNT_OF(meanings); i++) {
		put(view, i ? ", " : "[");
		print_object(view, &some_features, (const RECORD *)bytes + i);
		text_printf(view->out, " /* %s */", meanings[i]);
	}
	put(view, "]");
}

static OBJECT(supported_features, 3 * sizeof(RECORD), print_supported_features);
#undef RECORD
#define RECORD struct btrfs_ioctl_space_info
static STRUCT(a_space, ANY_OF(flags, space_flags), UNSIGNED(total_bytes), UNSIGNED(used_bytes));
#undef RECORD
#define RECORD struct btrfs_ioctl_space_args
CONDITION(lists_spaces, record->space_slots || !record->total_spaces)
static STRUCT(some_spaces, UNSIGNED(space_slots, BEFORE), UNSIGNED(total_spaces, AFTER),
	      TRAILING_ARRAY(spaces, a_space, total_spaces, AFTER, DETAIL, IF(lists_spaces)));
#undef RECORD
#define RECORD struct btrfs_ioctl_ino_lookup_args
static STRUCT(a_lookup, OBJECT_ID(treeid, BEFORE), OBJECT_ID(objectid, BEFORE), CHARS(name, AFTER));
static STRUCT(a_lookup_with_tree, OBJECT_ID(treeid), CHARS(name));

/* The kernel fills in the tree if none was given. */
SHOW(show_lookup_reply)
{
	__u64 tree = 0;

	view_peek(view, MEMORY_BEFORE, value, &tree, sizeof(tree));
	as_reply.print(view, &(struct item){.object = tree ? &a_lookup : &a_lookup_with_tree},
		       value);
}

static POINTER_TYPE(as_lookup_reply, show_lookup_reply, plan_pointed_object);
#undef RECORD

#define RECORD struct btrfs_data_container
/* Three numbers for each of a block's uses. */
struct block_use {
	__u64 inum, offset, root;
};

/* Each number is the offset of a path from the first number. */
SHOW(show_paths)
{
	uint64_t count = view_length(view, item), offset;

	if (count && !view_read(view, value, &offset, sizeof(offset)))
		return;
	put(view, "[");
	for (uint64_t i = 0; i < count; i++) {
		put(view, i ? ", " : "");
		if (!view_peek(view, view->time, value + i * sizeof(offset), &offset,
			       sizeof(offset))) {
			put(view, "...");
			print_gap(view, value + i * sizeof(offset));
			break;
		}
		print_string(view, value + offset, PATH_MAX - 1);
	}
	put(view, "]");
}

PLAN(plan_contents)
{
	plan_elements(plan, (struct operand){0}, 1, FETCH_BYTES_MAX);
}

static const struct object a_block_use;

SHOW(show_block_uses)
{
	print_array(view, &a_block_use, value, view_length(view, item) / 3);
}

static POINTER_TYPE(as_paths, show_paths, plan_contents);
static POINTER_TYPE(as_block_uses, show_block_uses, plan_contents);
#define CONTAINER(type) \
	UNSIGNED(bytes_left), UNSIGNED(bytes_missing), UNSIGNED(elem_cnt), UNSIGNED(elem_missed), \
		TRAILING(val, type, LENGTH_IN(elem_cnt), DETAIL)
static STRUCT(some_paths, CONTAINER(as_paths));
static STRUCT(some_block_uses, CONTAINER(as_block_uses));
#undef RECORD
#define RECORD struct block_use
static STRUCT(a_block_use, UNSIGNED(inum), UNSIGNED(offset), UNSIGNED(root));
#undef RECORD
#define RECORD struct btrfs_ioctl_ino_path_args
static STRUCT(a_path_lookup, UNSIGNED(inum, BEFORE), UNSIGNED(size, BEFORE),
	      ADDRESS(fspath, BEFORE), POINTS_AT(fspath, some_paths, AFTER));
#undef RECORD
#define RECORD struct btrfs_ioctl_logical_ino_args
static STRUCT(a_block_lookup, UNSIGNED(logical, BEFORE), UNSIGNED(size, BEFORE),
	      ELEMENTS(reserved, a_hex_u64, OPTIONAL, BEFORE), ANY_OF(flags, logical_flags, BEFORE),
	      ADDRESS(inodes, BEFORE), POINTS_AT(inodes, some_block_uses, AFTER));
#undef RECORD
#define RECORD struct btrfs_ioctl_send_args
SHOW(show_sources)
{
	if (view_abbreviated(view))
		print_address(view, value);
	else
		print_array(view, item->object, value, view_length(view, item));
}

static POINTER_TYPE(as_sources, show_sources, plan_detailed_array);
static STRUCT(a_sending, DESCRIPTOR(send_fd), UNSIGNED(clone_sources_count),
	      MEMBER(clone_sources, as_sources, .object = &an_object,
		     LENGTH_IN(clone_sources_count)),
	      OBJECT_ID(parent_root), ANY_OF(flags, send_flags));
#undef RECORD
#define RECORD struct btrfs_ioctl_timespec
static const struct object a_bare_time = {MEMBERS(UNSIGNED(sec), UNSIGNED(nsec)),
					  .realigned = true};

static void print_time(struct view *view, const void *bytes)
{
	const RECORD *time = bytes;

	print_object(view, &a_bare_time, bytes);
	if (time->nsec < 1000000000)
		print_date(view, (int64_t)time->sec, time->nsec, 9);
}

static const struct object a_time = {MEMBERS(HIDDEN(sec), HIDDEN(nsec)), .realigned = true,
				     .print = print_time};
#undef RECORD
#define RECORD struct btrfs_ioctl_received_subvol_args
static STRUCT(a_receipt, UUID(uuid, BEFORE), UNSIGNED(stransid, BEFORE),
	      NESTED(stime, a_time, BEFORE), UNSIGNED(flags, BEFORE), UNSIGNED(rtransid, AFTER),
	      NESTED(rtime, a_time, AFTER));
#undef RECORD
#define RECORD struct btrfs_ioctl_search_key
CONDITION(has_least, record->min_objectid != BTRFS_FIRST_FREE_OBJECTID)
CONDITION(has_greatest, record->max_objectid != BTRFS_LAST_FREE_OBJECTID)
#define KEY(least, greatest) \
	OBJECT_ID(tree_id, BEFORE), OBJECT_ID(min_objectid, BEFORE, IF(least)), \
		OBJECT_ID(max_objectid, BEFORE, IF(greatest)), BOUND(min_offset, BEFORE), \
		BOUND(max_offset, BEFORE), BOUND(min_transid, BEFORE), BOUND(max_transid, BEFORE), \
		KEY_TYPE(min_type, BEFORE), KEY_TYPE(max_type, BEFORE), UNSIGNED(nr_items)
static STRUCT(a_whole_key, KEY(NULL, NULL));
static STRUCT(a_short_key, KEY(has_least, has_greatest));

static void print_key(struct view *view, const void *bytes)
{
	print_object(view, view_abbreviated(view) ? &a_short_key : &a_whole_key, bytes);
}

static OBJECT(a_key, sizeof(RECORD), print_key);
#undef RECORD
#define RECORD struct btrfs_ioctl_search_header
static STRUCT(a_found_item, UNSIGNED(transid), OBJECT_ID(objectid), UNSIGNED(offset),
	      KEY_TYPE(type), UNSIGNED(len));

static void print_found(struct view *view, uint64_t address, uint64_t size, uint32_t count)
{
	uint64_t offset = 0;
	RECORD header;

	put(view, "[");
	for (uint32_t i = 0; i < count; i++, offset += sizeof(header) + header.len) {
		put(view, i ? ", " : "");
		if (i > view->style->string_limit || offset + sizeof(header) > size ||
		    !view_peek(view, view->time, address + offset, &header, sizeof(header))) {
			put(view, "...");
			break;
		}
		print_object(view, &a_found_item, &header);
	}
	put(view, "]");
}
#undef RECORD
#define RECORD struct btrfs_ioctl_search_args
SHOW(show_found)
{
	print_found(view, value, BTRFS_SEARCH_ARGS_BUFSIZE,
		    ((const RECORD *)view->record)->key.nr_items);
}

static TEXT_TYPE(as_found, show_found);
static STRUCT(a_search, NESTED(key, a_key), TRAILING(buf, as_found, AFTER, DETAIL));
#undef RECORD
#define RECORD struct btrfs_ioctl_search_args_v2
SHOW(show_found2)
{
	const RECORD *search = (const void *)view->record;

	print_found(view, value, search->buf_size, search->key.nr_items);
}

PLAN(plan_found2)
{
	plan_elements(plan, operand_length(plan, item), 1, FETCH_BYTES_MAX);
}

static POINTER_TYPE(as_found2, show_found2, plan_found2);
static STRUCT(a_search2, NESTED(key, a_key), UNSIGNED(buf_size),
	      TRAILING(buf, as_found2, LENGTH_IN(buf_size), AFTER, DETAIL));
#undef RECORD

static const struct variant cases[] = {
	CASE(BTRFS_IOC_TRANS_START),
	CASE(BTRFS_IOC_TRANS_END),
	CASE(BTRFS_IOC_SYNC),
	GETS(BTRFS_IOC_START_SYNC, a_u64),
	SETS(BTRFS_IOC_WAIT_SYNC, a_u64),
	SETS(BTRFS_IOC_SNAP_CREATE, a_volume),
	SETS(BTRFS_IOC_SNAP_DESTROY, a_volume),
	SETS(BTRFS_IOC_SUBVOL_CREATE, a_volume),
	ANSWERS(BTRFS_IOC_SNAP_CREATE_V2, a_subvolume),
	ANSWERS(BTRFS_IOC_SUBVOL_CREATE_V2, a_subvolume),
	GETS(BTRFS_IOC_SUBVOL_GETFLAGS, some_subvolume_flags),
	SETS(BTRFS_IOC_SUBVOL_SETFLAGS, some_subvolume_flags),
	SETS(BTRFS_IOC_DEFAULT_SUBVOL, a_u64),
	SETS(BTRFS_IOC_RESIZE, a_volume),
	SETS(BTRFS_IOC_SCAN_DEV, a_volume),
	SETS(BTRFS_IOC_FORGET_DEV, a_volume),
	SETS(BTRFS_IOC_ADD_DEV, a_volume),
	SETS(BTRFS_IOC_RM_DEV, a_volume),
	SETS(BTRFS_IOC_DEVICES_READY, a_volume),
	ANSWERS(BTRFS_IOC_DEV_INFO, a_device),
	ANSWERS(BTRFS_IOC_GET_DEV_STATS, some_statistics),
	ANSWERS(BTRFS_IOC_DEV_REPLACE, a_replace_command),
	CASE(BTRFS_IOC_DEFRAG),
	SETS(BTRFS_IOC_DEFRAG_RANGE, a_defrag_range),
	CASE(BTRFS_IOC_BALANCE),
	ANSWERS(BTRFS_IOC_BALANCE_V2, a_balance),
	GETS(BTRFS_IOC_BALANCE_PROGRESS, a_balance),
	CASE(BTRFS_IOC_BALANCE_CTL, CHOICE(arg, balance_commands)),
	ANSWERS(BTRFS_IOC_SCRUB, a_scrub),
	ANSWERS(BTRFS_IOC_SCRUB_PROGRESS, a_scrub_status),
	CASE(BTRFS_IOC_SCRUB_CANCEL),
	SETS(BTRFS_IOC_QUOTA_CTL, a_quota_command),
	SETS(BTRFS_IOC_QUOTA_RESCAN, a_rescan),
	GETS(BTRFS_IOC_QUOTA_RESCAN_STATUS, a_rescan),
	CASE(BTRFS_IOC_QUOTA_RESCAN_WAIT),
	SETS(BTRFS_IOC_QGROUP_ASSIGN, an_assignment),
	SETS(BTRFS_IOC_QGROUP_CREATE, a_group),
	GETS(BTRFS_IOC_QGROUP_LIMIT, a_group_limit),
	GETS(BTRFS_IOC_FS_INFO, a_file_system),
	ANSWERS(BTRFS_IOC_SPACE_INFO, some_spaces),
	GETS(BTRFS_IOC_GET_FEATURES, some_features),
	SETS(BTRFS_IOC_SET_FEATURES, a_feature_change),
	GETS(BTRFS_IOC_GET_SUPPORTED_FEATURES, supported_features),
	CASE(BTRFS_IOC_INO_LOOKUP, IN(arg, a_lookup, .flow = FLOW_REWRITTEN),
	     REPLY(arg, as_lookup_reply, a_lookup, IOCTL_ARGUMENT)),
	ANSWERS(BTRFS_IOC_INO_PATHS, a_path_lookup),
	ANSWERS(BTRFS_IOC_LOGICAL_INO, a_block_lookup),
	ANSWERS(BTRFS_IOC_TREE_SEARCH, a_search),
	ANSWERS(BTRFS_IOC_TREE_SEARCH_V2, a_search2),
	SETS(BTRFS_IOC_SEND, a_sending),
	ANSWERS(BTRFS_IOC_SET_RECEIVED_SUBVOL, a_receipt),
};

REQUESTS(btrfs_requests, cases);

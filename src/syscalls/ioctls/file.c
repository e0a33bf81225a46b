/* The requests that any file system may answer. */
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <sys/param.h>

#include "syscalls/ioctls.h"
#include "syscalls/newest.h"

static CONSTANTS_OR(inode_flags, "FS_???_FL", FS_SECRM_FL, FS_UNRM_FL, FS_COMPR_FL, FS_SYNC_FL,
		    FS_IMMUTABLE_FL, FS_APPEND_FL, FS_NODUMP_FL, FS_NOATIME_FL, FS_DIRTY_FL,
		    FS_COMPRBLK_FL, FS_NOCOMP_FL, FS_ENCRYPT_FL, FS_INDEX_FL, FS_IMAGIC_FL,
		    FS_JOURNAL_DATA_FL, FS_NOTAIL_FL, FS_DIRSYNC_FL, FS_TOPDIR_FL, FS_HUGE_FILE_FL,
		    FS_EXTENT_FL, FS_VERITY_FL, FS_EA_INODE_FL, FS_EOFBLOCKS_FL, FS_NOCOW_FL,
		    FS_DAX_FL, FS_INLINE_DATA_FL, FS_PROJINHERIT_FL, FS_CASEFOLD_FL,
		    FS_RESERVED_FL);
static CONSTANTS(map_flags, "FIEMAP_FLAG_", FIEMAP_FLAG_SYNC, FIEMAP_FLAG_XATTR, FIEMAP_FLAG_CACHE);
static CONSTANTS(extent_flags, "FIEMAP_EXTENT_", FIEMAP_EXTENT_LAST, FIEMAP_EXTENT_UNKNOWN,
		 FIEMAP_EXTENT_DELALLOC, FIEMAP_EXTENT_ENCODED, FIEMAP_EXTENT_DATA_ENCRYPTED,
		 FIEMAP_EXTENT_NOT_ALIGNED, FIEMAP_EXTENT_DATA_INLINE, FIEMAP_EXTENT_DATA_TAIL,
		 FIEMAP_EXTENT_UNWRITTEN, FIEMAP_EXTENT_MERGED, FIEMAP_EXTENT_SHARED);
CONSTANTS(extended_flags, "FS_XFLAG_", FS_XFLAG_REALTIME, FS_XFLAG_PREALLOC, FS_XFLAG_IMMUTABLE,
	  FS_XFLAG_APPEND, FS_XFLAG_SYNC, FS_XFLAG_NOATIME, FS_XFLAG_NODUMP, FS_XFLAG_RTINHERIT,
	  FS_XFLAG_PROJINHERIT, FS_XFLAG_NOSYMLINKS, FS_XFLAG_EXTSIZE, FS_XFLAG_EXTSZINHERIT,
	  FS_XFLAG_NODEFRAG, FS_XFLAG_FILESTREAM, FS_XFLAG_DAX, FS_XFLAG_COWEXTSIZE,
	  FS_XFLAG_HASATTR, FS_XFLAG_VERITY, FS_XFLAG_CASEFOLD, FS_XFLAG_CASENONPRESERVING);

static SCALAR(some_inode_flags, 4, as_flags, .constants = &inode_flags);

#define RECORD struct fiemap_extent
static STRUCT(an_extent, UNSIGNED(fe_logical), UNSIGNED(fe_physical), UNSIGNED(fe_length),
	      ANY_OF(fe_flags, extent_flags));
#undef RECORD
#define RECORD struct fiemap
static STRUCT(an_extent_map, UNSIGNED(fm_start, BEFORE), UNSIGNED(fm_length, BEFORE),
	      ANY_OF(fm_flags, map_flags), UNSIGNED(fm_extent_count, BEFORE),
	      UNSIGNED(fm_mapped_extents, AFTER),
	      TRAILING_ARRAY(fm_extents, an_extent, fm_mapped_extents, AFTER, DETAIL));
#undef RECORD

static CONSTANTS(scan_flags, "PM_SCAN_", PM_SCAN_WP_MATCHING, PM_SCAN_CHECK_WPASYNC);
static CONSTANTS(page_kinds, "PAGE_IS_", PAGE_IS_WPALLOWED, PAGE_IS_WRITTEN, PAGE_IS_FILE,
		 PAGE_IS_PRESENT, PAGE_IS_SWAPPED, PAGE_IS_PFNZERO, PAGE_IS_HUGE,
		 PAGE_IS_SOFT_DIRTY, PAGE_IS_GUARD, PAGE_IS_ACCESSED);
static CONSTANTS(mapping_flags, "PROCMAP_QUERY_", PROCMAP_QUERY_VMA_READABLE,
		 PROCMAP_QUERY_VMA_WRITABLE, PROCMAP_QUERY_VMA_EXECUTABLE, PROCMAP_QUERY_VMA_SHARED,
		 PROCMAP_QUERY_COVERING_OR_NEXT_VMA, PROCMAP_QUERY_FILE_BACKED_VMA);

#define RECORD struct newest_pm_scan_arg
static STRUCT(a_page_scan, UNSIGNED(size), ANY_OF(flags, scan_flags), HEXED(start), HEXED(end),
	      ADDRESS(vec), UNSIGNED(vec_len), UNSIGNED(max_pages),
	      ANY_OF(category_inverted, page_kinds), ANY_OF(category_mask, page_kinds),
	      ANY_OF(category_anyof_mask, page_kinds), ANY_OF(return_mask, page_kinds),
	      HEXED(walk_end, AFTER));
#undef RECORD
#define RECORD struct newest_procmap_query
static STRUCT(a_mapping_query, UNSIGNED(size), ANY_OF(query_flags, mapping_flags),
	      HEXED(query_addr), HEXED(vma_start, AFTER), HEXED(vma_end, AFTER),
	      ANY_OF(vma_flags, mapping_flags, AFTER), UNSIGNED(vma_page_size, AFTER),
	      HEXED(vma_offset, AFTER), UNSIGNED(inode, AFTER), UNSIGNED(dev_major, AFTER),
	      UNSIGNED(dev_minor, AFTER), UNSIGNED(vma_name_size, AFTER),
	      UNSIGNED(build_id_size, AFTER), ADDRESS(vma_name_addr, AFTER),
	      ADDRESS(build_id_addr, AFTER));
#undef RECORD

static const struct variant file_cases[] = {
	EXTENDS(PAGEMAP_SCAN, a_page_scan),	   EXTENDS(PROCMAP_QUERY, a_mapping_query),
	GETS(FS_IOC_GETFLAGS, some_inode_flags),   SETS(FS_IOC_SETFLAGS, some_inode_flags),
	GETS(FS_IOC32_GETFLAGS, some_inode_flags), SETS(FS_IOC32_SETFLAGS, some_inode_flags),
	ANSWERS(FS_IOC_FIEMAP, an_extent_map),
};

REQUESTS(file_requests, file_cases);

SHOW(show_uuid_bytes)
{
	escape_quoted(view->out, view->member, MIN(view_length(view, item), item->size), false,
		      ESCAPE_HEX_ALL);
}

static TEXT_TYPE(as_uuid_bytes, show_uuid_bytes);

#define RECORD struct newest_fsuuid2
static STRUCT(an_identity, UNSIGNED(len), MEMBER(uuid, as_uuid_bytes, LENGTH_IN(len)));
#undef RECORD
#define RECORD struct newest_fs_sysfs_path
static STRUCT(a_sysfs_path, UNSIGNED(len), CHARS(name));
#undef RECORD

static const struct variant identity_cases[] = {GETS(FS_IOC_GETFSUUID, an_identity),
						GETS(FS_IOC_GETFSSYSFSPATH, a_sysfs_path)};

REQUESTS(identity_requests, identity_cases);

#define RECORD struct fstrim_range
static STRUCT(a_trim_range, HEXED(start), UNSIGNED(len), UNSIGNED(minlen));
#undef RECORD
#define RECORD struct fsxattr
static STRUCT(extended_attributes, ANY_OF(fsx_xflags, extended_flags), UNSIGNED(fsx_extsize),
	      UNSIGNED(fsx_nextents, AFTER), HEXED(fsx_projid), UNSIGNED(fsx_cowextsize));
#undef RECORD

static const struct variant volume_cases[] = {
	USES(FITRIM, a_trim_range),
	CASE(FIFREEZE),
	CASE(FITHAW),
	GETS(FS_IOC_FSGETXATTR, extended_attributes),
	SETS(FS_IOC_FSSETXATTR, extended_attributes),
};

REQUESTS(volume_requests, volume_cases);

#define RECORD struct file_clone_range
static STRUCT(a_clone_range, DESCRIPTOR(src_fd), UNSIGNED(src_offset), UNSIGNED(src_length),
	      UNSIGNED(dest_offset));
#undef RECORD
#define RECORD struct file_dedupe_range_info
static STRUCT(a_duplicate, DESCRIPTOR(dest_fd, BEFORE), UNSIGNED(dest_offset, BEFORE),
	      UNSIGNED(bytes_deduped, AFTER), SIGNED(status, AFTER));
#undef RECORD

/* Without -v, strace shows two of them. */
SHOW(show_duplicates)
{
	print_array_up_to(view, item->object, value, view_length(view, item),
			  view_abbreviated(view) ? MIN(2, view_array_limit(view)) : UINT64_MAX);
}

static void print_label(struct view *view, const void *bytes)
{
	view->member = bytes;
	as_chars.print(view, &(struct item){.size = FSLABEL_MAX}, 0);
}

static POINTER_TYPE(as_duplicates, show_duplicates, plan_counted_array);
static OBJECT(a_label, FSLABEL_MAX, print_label);

#define RECORD struct file_dedupe_range
static STRUCT(a_dedupe_range, UNSIGNED(src_offset, BEFORE), UNSIGNED(src_length, BEFORE),
	      UNSIGNED(dest_count, BEFORE),
	      TRAILING(info, as_duplicates, .object = &a_duplicate, LENGTH_IN(dest_count)));

SHOW(show_dedupe_reply)
{
	RECORD range;

	if (view_peek(view, MEMORY_BEFORE, value, &range, sizeof(range)) && range.dest_count &&
	    view_has_request(view, value + sizeof(range)))
		as_reply.print(view, item, value);
}

static POINTER_TYPE(as_dedupe_reply, show_dedupe_reply, plan_pointed_object);
#undef RECORD

/* These began in btrfs, and have its type byte. */
static const struct variant clone_cases[] = {
	CASE(FICLONE, INT(arg)),
	SETS(FICLONERANGE, a_clone_range),
	CASE(FIDEDUPERANGE, IN(arg, a_dedupe_range, .flow = FLOW_REWRITTEN),
	     REPLY(arg, as_dedupe_reply, a_dedupe_range, IOCTL_ARGUMENT)),
	GETS(FS_IOC_GETFSLABEL, a_label),
	SETS(FS_IOC_SETFSLABEL, a_label),
};

REQUESTS_THEN(clone_requests, clone_cases, btrfs_requests);

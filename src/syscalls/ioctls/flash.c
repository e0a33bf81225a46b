/* The requests of flash memory: MTD, and UBI's devices and volumes on top of it. */
#include <mtd/mtd-abi.h>
#include <mtd/ubi-user.h>
#include <sys/param.h>

#include "syscalls/ioctls.h"

static CONSTANTS(file_modes, "MTD_FILE_MODE_", MTD_FILE_MODE_NORMAL, MTD_FILE_MODE_OTP_FACTORY,
		 MTD_FILE_MODE_OTP_USER, MTD_FILE_MODE_RAW);
static CONSTANTS(protected_areas, "MTD_OTP_", MTD_OTP_OFF, MTD_OTP_FACTORY, MTD_OTP_USER);
static CONSTANTS(write_modes, "MTD_OPS_", MTD_OPS_PLACE_OOB, MTD_OPS_AUTO_OOB, MTD_OPS_RAW);
static CONSTANTS(chip_types, "MTD_", MTD_ABSENT, MTD_RAM, MTD_ROM, MTD_NORFLASH, MTD_NANDFLASH,
		 MTD_DATAFLASH, MTD_UBIVOLUME, MTD_MLCNANDFLASH);
static CONSTANTS(chip_flags, "MTD_", MTD_WRITEABLE, MTD_BIT_WRITEABLE, MTD_NO_ERASE,
		 MTD_POWERUP_LOCK, MTD_SLC_ON_MLC_EMULATION);
static CONSTANTS(corrections, "MTD_NANDECC_", MTD_NANDECC_OFF, MTD_NANDECC_PLACE,
		 MTD_NANDECC_AUTOPLACE, MTD_NANDECC_PLACEONLY, MTD_NANDECC_AUTOPL_USR);

static SCALAR(a_protected_area, 4, as_choice, .constants = &protected_areas);

#define SPAN HEXED(start), HEXED(length)
#define RECORD struct erase_info_user
static STRUCT(a_span, SPAN);
#undef RECORD
#define RECORD struct erase_info_user64
static STRUCT(a_span64, SPAN);
#undef RECORD
#define RECORD struct mtd_oob_buf
static STRUCT(a_spare_area, SPAN, ADDRESS(ptr));
#undef RECORD
#define RECORD struct mtd_oob_buf64
static STRUCT(a_spare_area64, SPAN, ADDRESS(usr_ptr));
#undef RECORD
#define RECORD struct otp_info
static STRUCT(a_protected_span, SPAN, UNSIGNED(locked));
#undef RECORD
#define RECORD struct mtd_write_req
static STRUCT(a_write, HEXED(start), HEXED(len), HEXED(ooblen), ADDRESS(usr_data), ADDRESS(usr_oob),
	      ONE_OF(mode, write_modes));
#undef RECORD
#define RECORD struct mtd_info_user
static const struct object a_chip = {MEMBERS(ONE_OF(type, chip_types), ANY_OF(flags, chip_flags),
					     HEXED(size), HEXED(erasesize), HEXED(writesize),
					     HEXED(oobsize), HEXED(padding)),
				     .realigned = true};
#undef RECORD
#define RECORD struct region_info_user
static STRUCT(a_region, HEXED(regionindex), HEXED(offset, AFTER), HEXED(erasesize, AFTER),
	      HEXED(numblocks, AFTER));
#undef RECORD
#define RECORD struct mtd_ecc_stats
static STRUCT(some_errors, HEXED(corrected), HEXED(failed), HEXED(badblocks), HEXED(bbtblocks));
#undef RECORD

static void print_free_pair(struct view *view, const void *bytes)
{
	view->member = bytes;
	as_list.print(view, &(struct item){.object = &a_hex_int, .size = 2 * sizeof(__u32)}, 0);
}

static OBJECT(a_free_pair, 2 * sizeof(__u32), print_free_pair);
#define RECORD struct nand_oobinfo
static STRUCT(an_old_layout, ONE_OF(useecc, corrections), HEXED(eccbytes),
	      LISTED(oobfree, a_free_pair), LISTED(eccpos, a_hex_int));
#undef RECORD
#define RECORD struct nand_oobfree
static STRUCT(a_free_span, HEXED(offset), HEXED(length));
#undef RECORD
#define RECORD struct nand_ecclayout_user
static STRUCT(a_layout, HEXED(eccbytes), LISTED(eccpos, a_hex_int), HEXED(oobavail),
	      LISTED(oobfree, a_free_span));
#undef RECORD

static const struct variant mtd_cases[] = {
	GETS(MEMGETINFO, a_chip),
	SETS(MEMERASE, a_span),
	SETS(MEMERASE64, a_span64),
	SETS(MEMLOCK, a_span),
	SETS(MEMUNLOCK, a_span),
	SETS(MEMISLOCKED, a_span),
	USES(MEMWRITEOOB, a_spare_area),
	USES(MEMREADOOB, a_spare_area),
	USES(MEMWRITEOOB64, a_spare_area64),
	USES(MEMREADOOB64, a_spare_area64),
	SETS(MEMWRITE, a_write),
	GETS(MEMGETREGIONCOUNT, an_int),
	EXTENDS(MEMGETREGIONINFO, a_region),
	SETS(MEMGETBADBLOCK, a_u64),
	SETS(MEMSETBADBLOCK, a_u64),
	GETS(MEMGETOOBSEL, an_old_layout),
	SETS(OTPSELECT, a_protected_area),
	GETS(OTPGETREGIONCOUNT, a_uint),
	GETS(OTPGETREGIONINFO, a_protected_span),
	SETS(OTPLOCK, a_protected_span),
	GETS(ECCGETLAYOUT, a_layout),
	GETS(ECCGETSTATS, some_errors),
	CASE(MTDFILEMODE, LONG_CHOICE(arg, file_modes)),
};

REQUESTS(mtd_requests, mtd_cases);

/* Hints that the kernel no longer looks at, and that the headers have lost. */
enum {
	UBI_LONGTERM = 1,
	UBI_SHORTTERM,
	UBI_UNKNOWN,
};

static CONSTANTS(data_types, "UBI_", UBI_LONGTERM, UBI_SHORTTERM, UBI_UNKNOWN);
static CONSTANTS_OR(volume_types, "UBI_???_VOLUME", UBI_DYNAMIC_VOLUME, UBI_STATIC_VOLUME);
static CONSTANTS(volume_flags, "UBI_VOL_", UBI_VOL_SKIP_CRC_CHECK_FLG);
static CONSTANTS(properties, "UBI_VOL_PROP_", UBI_VOL_PROP_DIRECT_WRITE);

/* A name of as many characters as the member before it says. */
SHOW(show_name)
{
	int16_t length = (int16_t)view_length(view, item);

	as_chars.print(
		view,
		&(struct item){.size = (uint16_t)(MIN(MAX(length, 0), UBI_MAX_VOLUME_NAME) + 1)},
		0);
}

static TEXT_TYPE(as_counted_name, show_name);

#define COUNTED_NAME SIGNED(name_len), MEMBER(name, as_counted_name, LENGTH_IN(name_len))
#define RECORD struct ubi_attach_req
static STRUCT(an_attachment, SIGNED(ubi_num), SIGNED(mtd_num), SIGNED(vid_hdr_offset),
	      SIGNED(max_beb_per1024));
#undef RECORD
#define RECORD struct ubi_mkvol_req
static STRUCT(a_volume, SIGNED(vol_id), SIGNED(alignment), SIGNED(bytes),
	      ONE_OF(vol_type, volume_types), ANY_OF(flags, volume_flags), COUNTED_NAME);
#undef RECORD
#define RECORD struct ubi_rsvol_req
static STRUCT(a_resizing, SIGNED(bytes), SIGNED(vol_id));
#undef RECORD
#define RECORD __typeof__(((struct ubi_rnvol_req *)0)->ents[0])
static STRUCT(a_new_name, SIGNED(vol_id), COUNTED_NAME);
#undef RECORD
#define RECORD struct ubi_rnvol_req
SHOW(show_new_names)
{
	const RECORD *request = (const void *)view->record;

	if (request->count < 0)
		put(view, "[]");
	else
		as_list.print(view, item, value);
}

static TEXT_TYPE(as_new_names, show_new_names);
static STRUCT(a_renaming, SIGNED(count),
	      MEMBER(ents, as_new_names, .object = &a_new_name, LENGTH_IN(count)));
#undef RECORD

static const struct variant ubi_cases[] = {
	ANSWERS_BY(UBI_IOCATT, an_attachment, an_int),
	SETS(UBI_IOCDET, an_int),
	ANSWERS_BY(UBI_IOCMKVOL, a_volume, an_int),
	SETS(UBI_IOCRMVOL, an_int),
	SETS(UBI_IOCRSVOL, a_resizing),
	SETS(UBI_IOCRNVOL, a_renaming),
	SETS(UBI_IOCRPEB, an_int),
	SETS(UBI_IOCSPEB, an_int),
};

REQUESTS(ubi_requests, ubi_cases);

#define RECORD struct ubi_leb_change_req
static STRUCT(a_change, SIGNED(lnum), SIGNED(bytes), ONE_OF(dtype, data_types));
#undef RECORD
#define RECORD struct ubi_map_req
static STRUCT(a_mapping, SIGNED(lnum), ONE_OF(dtype, data_types));
#undef RECORD
#define RECORD struct ubi_set_vol_prop_req
static STRUCT(a_property, ONE_OF(property, properties), HEXED(value));
#undef RECORD

static const struct variant volume_cases[] = {
	SETS(UBI_IOCVOLUP, an_i64),
	SETS(UBI_IOCEBER, an_int),
	SETS(UBI_IOCEBCH, a_change),
	SETS(UBI_IOCEBMAP, a_mapping),
	SETS(UBI_IOCEBUNMAP, an_int),
	SETS(UBI_IOCEBISMAP, an_int),
	SETS(UBI_IOCSETVOLPROP, a_property),
	CASE(UBI_IOCVOLCRBLK),
	CASE(UBI_IOCVOLRMBLK),
};

REQUESTS(ubi_volume_requests, volume_cases);

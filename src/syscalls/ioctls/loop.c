/* The requests of loop devices. */
#include <linux/loop.h>

#include "syscalls/ioctls.h"

/* Of kernels before 3.2. */
#define LO_FLAGS_USE_AOPS 2

static CONSTANTS(loop_flags, "LO_FLAGS_", LO_FLAGS_READ_ONLY, LO_FLAGS_USE_AOPS, LO_FLAGS_AUTOCLEAR,
		 LO_FLAGS_PARTSCAN, LO_FLAGS_DIRECT_IO);
static CONSTANTS(ciphers, "LO_CRYPT_", LO_CRYPT_NONE, LO_CRYPT_XOR, LO_CRYPT_DES, LO_CRYPT_FISH2,
		 LO_CRYPT_BLOW, LO_CRYPT_CAST128, LO_CRYPT_IDEA, LO_CRYPT_DUMMY, LO_CRYPT_SKIPJACK,
		 LO_CRYPT_CRYPTOAPI);

static WORD_SCALAR(a_hex_long, as_hex);

/* Shown if the device is encrypted, and otherwise only with -v. */
#define OF_CIPHER(size, kind, ...) \
	kind(__VA_ARGS__, IF(is_encrypted##size)), kind(__VA_ARGS__, DETAIL, IF(is_plain##size))
#define CIPHER(size) \
	OF_CIPHER(size, ONE_OF, lo_encrypt_type, ciphers), \
		OF_CIPHER(size, UNSIGNED, lo_encrypt_key_size)
#define KEY(size) OF_CIPHER(size, MEMBER, lo_encrypt_key, as_bytes, LENGTH_IN(lo_encrypt_key_size))

/* Its device numbers are of 16 bits on i386 and Arm. */
struct narrow_status {
	int32_t lo_number;
	uint16_t lo_device;
	uint32_t lo_inode;
	uint16_t lo_rdevice;
	int32_t lo_offset, lo_encrypt_type, lo_encrypt_key_size, lo_flags;
	char lo_name[LO_NAME_SIZE];
	uint8_t lo_encrypt_key[LO_KEY_SIZE];
	uint32_t lo_init[2];
	char reserved[4];
};

#define RECORD struct narrow_status
static STRUCT(a_narrow_status, HIDDEN(lo_number), HIDDEN(lo_device), HIDDEN(lo_inode),
	      HIDDEN(lo_rdevice), HIDDEN(lo_offset), HIDDEN(lo_encrypt_type),
	      HIDDEN(lo_encrypt_key_size), HIDDEN(lo_flags), HIDDEN(lo_name),
	      HIDDEN(lo_encrypt_key), HIDDEN(lo_init), HIDDEN(reserved));
#undef RECORD

static const struct object *status_layout(struct dialect dialect)
{
	return abi_word_size(dialect.abi) == 4 ? &a_narrow_status : NULL;
}

#define RECORD struct loop_info
CONDITION(is_encrypted, record->lo_encrypt_type != LO_CRYPT_NONE)
CONDITION(is_plain, record->lo_encrypt_type == LO_CRYPT_NONE)
static const struct object a_status = {
	MEMBERS(SIGNED(lo_number), MEMBER(lo_device, as_device, DETAIL), UNSIGNED(lo_inode, DETAIL),
		MEMBER(lo_rdevice, as_device, DETAIL), HEXED(lo_offset), CIPHER(),
		ANY_OF(lo_flags, loop_flags), CHARS(lo_name), KEY(),
		ELEMENTS(lo_init, a_hex_long, DETAIL), ELEMENTS(reserved, a_hex_byte, DETAIL)),
	.layout = status_layout};
#undef RECORD
#define RECORD struct loop_info64
CONDITION(is_encrypted64, record->lo_encrypt_type != LO_CRYPT_NONE)
CONDITION(is_plain64, record->lo_encrypt_type == LO_CRYPT_NONE)
static STRUCT(a_status64, MEMBER(lo_device, as_device, DETAIL), UNSIGNED(lo_inode, DETAIL),
	      MEMBER(lo_rdevice, as_device, DETAIL), HEXED(lo_offset),
	      UNSIGNED(lo_sizelimit, DETAIL), UNSIGNED(lo_number), CIPHER(64),
	      ANY_OF(lo_flags, loop_flags), CHARS(lo_file_name),
	      OF_CIPHER(64, CHARS, lo_crypt_name), KEY(64), ELEMENTS(lo_init, a_hex_u64, DETAIL));
#undef RECORD
#define RECORD struct loop_config
static STRUCT(a_configuration, DESCRIPTOR(fd), UNSIGNED(block_size), NESTED(info, a_status64),
	      ELEMENTS(__reserved, a_hex_u64, OPTIONAL));
#undef RECORD

static const struct variant cases[] = {
	CASE(LOOP_SET_FD, FD(arg)),
	CASE(LOOP_CHANGE_FD, FD(arg)),
	CASE(LOOP_CLR_FD),
	SETS(LOOP_CONFIGURE, a_configuration),
	GETS(LOOP_GET_STATUS, a_status),
	SETS(LOOP_SET_STATUS, a_status),
	GETS(LOOP_GET_STATUS64, a_status64),
	SETS(LOOP_SET_STATUS64, a_status64),
	CASE(LOOP_SET_CAPACITY),
	CASE(LOOP_SET_DIRECT_IO, ULONG(arg)),
	CASE(LOOP_SET_BLOCK_SIZE, ULONG(arg)),
	CASE(LOOP_CTL_ADD, INT(arg)),
	CASE(LOOP_CTL_REMOVE, INT(arg)),
	CASE(LOOP_CTL_GET_FREE),
};

REQUESTS(loop_requests, cases);

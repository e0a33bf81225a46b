/* NETLINK_CRYPTO: the kernel's algorithms. */
#include <linux/cryptouser.h>

#include "syscalls/netlink/protocol.h"

#define NAMED(field) MEMBER(field, as_terminated_chars)

static CONSTANTS(types, "CRYPTO_MSG_", CRYPTO_MSG_NEWALG, CRYPTO_MSG_DELALG, CRYPTO_MSG_UPDATEALG,
		 CRYPTO_MSG_GETALG, CRYPTO_MSG_DELRNG, CRYPTO_MSG_GETSTAT);

#define RECORD struct crypto_user_alg
static STRUCT(an_algorithm, NAMED(cru_name), NAMED(cru_driver_name), NAMED(cru_module_name),
	      HEXED(cru_type), HEXED(cru_mask), UNSIGNED(cru_refcnt), HEXED(cru_flags));
#undef RECORD

#define RECORD struct crypto_report_larval
static STRUCT(a_plain_report, NAMED(type));
#undef RECORD

#define RECORD struct crypto_report_hash
static STRUCT(a_hash, NAMED(type), UNSIGNED(blocksize), UNSIGNED(digestsize));
#undef RECORD

#define RECORD struct crypto_report_blkcipher
static STRUCT(a_block_cipher, NAMED(type), NAMED(geniv), UNSIGNED(blocksize), UNSIGNED(min_keysize),
	      UNSIGNED(max_keysize), UNSIGNED(ivsize));
#undef RECORD

#define RECORD struct crypto_report_aead
static STRUCT(an_aead, NAMED(type), NAMED(geniv), UNSIGNED(blocksize), UNSIGNED(maxauthsize),
	      UNSIGNED(ivsize));
#undef RECORD

#define RECORD struct crypto_report_rng
static STRUCT(a_generator, NAMED(type), UNSIGNED(seedsize));
#undef RECORD

#define RECORD struct crypto_report_cipher
static STRUCT(a_cipher, NAMED(type), UNSIGNED(blocksize), UNSIGNED(min_keysize),
	      UNSIGNED(max_keysize));
#undef RECORD

/* A report that has only a name. */
PAYLOAD(print_plain_report)
{
	put(view, "{type=");
	payload_c_string(view, payload, region_within(where, a_plain_report.size));
	put(view, "}");
	return true;
}

#define PLAIN .print = print_plain_report

static ATTRIBUTES(
	reports, "CRYPTOCFGA_", RAW(CRYPTOCFGA_UNSPEC), U32(CRYPTOCFGA_PRIORITY_VAL),
	ATTR(CRYPTOCFGA_REPORT_LARVAL, PLAIN), ATTR(CRYPTOCFGA_REPORT_HASH, AS_STRUCT(a_hash)),
	ATTR(CRYPTOCFGA_REPORT_BLKCIPHER, AS_STRUCT(a_block_cipher)),
	ATTR(CRYPTOCFGA_REPORT_AEAD, AS_STRUCT(an_aead)), ATTR(CRYPTOCFGA_REPORT_COMPRESS, PLAIN),
	ATTR(CRYPTOCFGA_REPORT_RNG, AS_STRUCT(a_generator)),
	ATTR(CRYPTOCFGA_REPORT_CIPHER, AS_STRUCT(a_cipher)),
	ATTR(CRYPTOCFGA_REPORT_AKCIPHER, PLAIN), ATTR(CRYPTOCFGA_REPORT_KPP, PLAIN),
	ATTR(CRYPTOCFGA_REPORT_ACOMP, PLAIN), RAW(CRYPTOCFGA_STAT_LARVAL),
	RAW(CRYPTOCFGA_STAT_HASH), RAW(CRYPTOCFGA_STAT_BLKCIPHER), RAW(CRYPTOCFGA_STAT_AEAD),
	RAW(CRYPTOCFGA_STAT_COMPRESS), RAW(CRYPTOCFGA_STAT_RNG), RAW(CRYPTOCFGA_STAT_CIPHER),
	RAW(CRYPTOCFGA_STAT_AKCIPHER), RAW(CRYPTOCFGA_STAT_KPP), RAW(CRYPTOCFGA_STAT_ACOMP));

static const struct payload *body(struct message_start start)
{
	static const struct payload algorithm = {AS_STRUCT_AND_ATTRIBUTES(an_algorithm, reports)};

	return start.type <= CRYPTO_MSG_GETALG ? &algorithm : NULL;
}

static enum netlink_verb verb(uint16_t type)
{
	return type == CRYPTO_MSG_GETSTAT ? VERB_OTHER : verb_by_name(&types, type);
}

const struct netlink_protocol crypto_protocol = {.types = &types, .verb = verb, .body = body};

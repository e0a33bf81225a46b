/* Keys and keyrings. */
#include <linux/keyctl.h>
#include <sys/param.h>

#include "syscalls/families.h"

/* The kernel keeps these names to itself. */
#define RIGHTS(who, shift) \
	KEY_##who##_VIEW = 1 << (shift), KEY_##who##_READ = 2 << (shift), \
	KEY_##who##_WRITE = 4 << (shift), KEY_##who##_SEARCH = 8 << (shift), \
	KEY_##who##_LINK = 16 << (shift), KEY_##who##_SETATTR = 32 << (shift)
enum {
	RIGHTS(POS, 24),
	RIGHTS(USR, 16),
	RIGHTS(GRP, 8),
	RIGHTS(OTH, 0)
};

static CONSTANTS(keyrings, "KEY_SPEC_", KEY_SPEC_THREAD_KEYRING, KEY_SPEC_PROCESS_KEYRING,
		 KEY_SPEC_SESSION_KEYRING, KEY_SPEC_USER_KEYRING, KEY_SPEC_USER_SESSION_KEYRING,
		 KEY_SPEC_GROUP_KEYRING, KEY_SPEC_REQKEY_AUTH_KEY, KEY_SPEC_REQUESTOR_KEYRING);
static CONSTANTS(operations, "KEYCTL_", KEYCTL_GET_KEYRING_ID, KEYCTL_JOIN_SESSION_KEYRING,
		 KEYCTL_UPDATE, KEYCTL_REVOKE, KEYCTL_CHOWN, KEYCTL_SETPERM, KEYCTL_DESCRIBE,
		 KEYCTL_CLEAR, KEYCTL_LINK, KEYCTL_UNLINK, KEYCTL_SEARCH, KEYCTL_READ,
		 KEYCTL_INSTANTIATE, KEYCTL_NEGATE, KEYCTL_SET_REQKEY_KEYRING, KEYCTL_SET_TIMEOUT,
		 KEYCTL_ASSUME_AUTHORITY, KEYCTL_GET_SECURITY, KEYCTL_SESSION_TO_PARENT,
		 KEYCTL_REJECT, KEYCTL_INSTANTIATE_IOV, KEYCTL_INVALIDATE, KEYCTL_GET_PERSISTENT,
		 KEYCTL_DH_COMPUTE, KEYCTL_PKEY_QUERY, KEYCTL_PKEY_ENCRYPT, KEYCTL_PKEY_DECRYPT,
		 KEYCTL_PKEY_SIGN, KEYCTL_PKEY_VERIFY, KEYCTL_RESTRICT_KEYRING, KEYCTL_MOVE,
		 KEYCTL_CAPABILITIES, KEYCTL_WATCH_KEY);
static CONSTANTS(rights, "KEY_", KEY_POS_VIEW, KEY_POS_READ, KEY_POS_WRITE, KEY_POS_SEARCH,
		 KEY_POS_LINK, KEY_POS_SETATTR, KEY_USR_VIEW, KEY_USR_READ, KEY_USR_WRITE,
		 KEY_USR_SEARCH, KEY_USR_LINK, KEY_USR_SETATTR, KEY_GRP_VIEW, KEY_GRP_READ,
		 KEY_GRP_WRITE, KEY_GRP_SEARCH, KEY_GRP_LINK, KEY_GRP_SETATTR, KEY_OTH_VIEW,
		 KEY_OTH_READ, KEY_OTH_WRITE, KEY_OTH_SEARCH, KEY_OTH_LINK, KEY_OTH_SETATTR);
static CONSTANTS(defaults, "KEY_REQKEY_DEFL_", KEY_REQKEY_DEFL_NO_CHANGE, KEY_REQKEY_DEFL_DEFAULT,
		 KEY_REQKEY_DEFL_THREAD_KEYRING, KEY_REQKEY_DEFL_PROCESS_KEYRING,
		 KEY_REQKEY_DEFL_SESSION_KEYRING, KEY_REQKEY_DEFL_USER_KEYRING,
		 KEY_REQKEY_DEFL_USER_SESSION_KEYRING, KEY_REQKEY_DEFL_GROUP_KEYRING,
		 KEY_REQKEY_DEFL_REQUESTOR_KEYRING);
static CONSTANTS(move_flags, "KEYCTL_MOVE_", KEYCTL_MOVE_EXCL);
static CONSTANTS(uses, "KEYCTL_SUPPORTS_", KEYCTL_SUPPORTS_ENCRYPT, KEYCTL_SUPPORTS_DECRYPT,
		 KEYCTL_SUPPORTS_SIGN, KEYCTL_SUPPORTS_VERIFY);
static CONSTANTS(first_abilities, "KEYCTL_CAPS0_", KEYCTL_CAPS0_CAPABILITIES,
		 KEYCTL_CAPS0_PERSISTENT_KEYRINGS, KEYCTL_CAPS0_DIFFIE_HELLMAN,
		 KEYCTL_CAPS0_PUBLIC_KEY, KEYCTL_CAPS0_BIG_KEY, KEYCTL_CAPS0_INVALIDATE,
		 KEYCTL_CAPS0_RESTRICT_KEYRING, KEYCTL_CAPS0_MOVE);
static CONSTANTS(second_abilities, "KEYCTL_CAPS1_", KEYCTL_CAPS1_NS_KEYRING_NAME,
		 KEYCTL_CAPS1_NS_KEY_TAG, KEYCTL_CAPS1_NOTIFICATIONS);
static const struct constants unnamed_abilities;

SHOW(show_default)
{
	constant_print_int(view->out, view->style->constants, &defaults, value);
}

SHOW(show_error)
{
	const char *name = errno_name((int)value);
	size_t start = view->out->len;

	if (!name) {
		text_uint(view->out, value);
		return;
	}
	put(view, name);
	constant_restyle(view->out, start, view->style->constants, (int64_t)value, text_uint);
}

/* The result is the size of the whole, of which the caller may have had room for less. */
static uint64_t output_size(const struct view *view, const struct item *item)
{
	return MIN(view_length(view, item), (uint64_t)view->call->ret);
}

/* A buffer that is shown without the NUL at its end, except in hex. */
SHOW(show_description)
{
	uint64_t size = output_size(view, item);
	bool in_hex =
		view->style->escape == ESCAPE_HEX_MIXED || view->style->escape == ESCAPE_HEX_ALL;
	char last;

	if (size && !in_hex &&
	    memory_read(&view->call->memory, MEMORY_AFTER, value + size - 1, &last, 1))
		size -= !last;
	print_buffer(view, value, size);
}

PLAN(plan_description)
{
	plan_elements(plan, operand_length(plan, item), 1, plan_buffer_size(plan) + 1);
}

SHOW(show_abilities)
{
	static const struct constants *const tables[] = {&first_abilities, &second_abilities,
							 &unnamed_abilities};
	uint64_t size = output_size(view, item);
	uint64_t shown = MIN(size, view_array_limit(view));
	struct span bytes = view_struct(view, MEMORY_AFTER, value, shown);

	if (!value || (shown && !bytes.data)) {
		print_address(view, value);
		return;
	}
	put(view, "[");
	for (size_t i = 0; i < shown; i++) {
		print_flags(view, tables[MIN(i, COUNT_OF(tables) - 1)], bytes.data[i]);
		put(view, i + 1 < size ? ", " : "");
	}
	put(view, shown < size ? "...]" : "]");
}

PLAN(plan_abilities)
{
	plan->base.bound = operand_argument(plan, LENGTH_RESULT);
	plan_elements(plan, operand_length(plan, item), 1, plan_array_limit(plan, 1));
}

/* A buffer whose size is a member of the struct keyctl_pkey_params in the second argument. */
SHOW(show_operand)
{
	uint32_t size;

	if (view_peek(view, MEMORY_BEFORE, view->args[1] + item->length_offset, &size,
		      sizeof(size)))
		print_buffer(view, value, size);
	else
		print_address(view, value);
}

PLAN(plan_operand)
{
	struct operand size = operand_pointed(plan, 1);

	size.offset = item->length_offset;
	plan_elements(plan, size, 1, plan_buffer_size(plan));
}

SHOW(show_other_info)
{
	if (view_length(view, item))
		as_buffer.print(view, item, value);
	else
		print_address(view, value);
}

PLAN(plan_other_info)
{
	as_buffer.plan(plan, item);
}

static TEXT_TYPE(as_default, show_default);
static TEXT_TYPE(as_key_error, show_error);
static FLAT_TYPE(as_description, show_description, plan_description);
static POINTER_TYPE(as_abilities, show_abilities, plan_abilities);
static POINTER_TYPE(as_operand, show_operand, plan_operand);
static FLAT_TYPE(as_other_info, show_other_info, plan_other_info);
static SCALAR(a_spare, 4, as_hex);

#define KEY_MEMBER(field) MEMBER(field, as_named_int, .constants = &keyrings)
#define SPARE ELEMENTS(__spare, a_spare, OPTIONAL)

#define RECORD struct keyctl_dh_params
static STRUCT(an_exchange, KEY_MEMBER(private), KEY_MEMBER(prime), KEY_MEMBER(base));
#undef RECORD
#define RECORD struct keyctl_kdf_params
static STRUCT(a_derivation, MEMBER(hashname, as_string),
	      MEMBER(otherinfo, as_other_info, LENGTH_IN(otherinfolen)), UNSIGNED(otherinfolen),
	      SPARE);
#undef RECORD
#define RECORD struct keyctl_pkey_query
static STRUCT(a_query, ANY_OF(supported_ops, uses), UNSIGNED(key_size), UNSIGNED(max_data_size),
	      UNSIGNED(max_sig_size), UNSIGNED(max_enc_size), UNSIGNED(max_dec_size), SPARE);
#undef RECORD
#define RECORD struct keyctl_pkey_params
static STRUCT(a_conversion, KEY_MEMBER(key_id), UNSIGNED(in_len), UNSIGNED(out_len), SPARE);
static STRUCT(a_verification, KEY_MEMBER(key_id), UNSIGNED(in_len), UNSIGNED(in2_len), SPARE);

#define KEY(name) NAMED_INT(name, keyrings)
#define OPERAND(name, size, ...) \
	ARG(name, as_operand, .length_offset = offsetof(RECORD, size), __VA_ARGS__)
#define CONVERSION(operation) \
	CASE(operation, IN(params, a_conversion), STRING(info), OPERAND(in, in_len), \
	     OPERAND(out, out_len, .flow = FLOW_OUT))
#define DESCRIPTION ARG(buffer, as_description, .flow = FLOW_OUT, .length = 3), ULONG(buflen)

static const struct variant cases[] = {
	CASE(KEYCTL_GET_KEYRING_ID, KEY(id), INT(create)),
	CASE(KEYCTL_JOIN_SESSION_KEYRING, STRING(name)),
	CASE(KEYCTL_UPDATE, KEY(id), BUFFER_IN(payload, 3), ULONG(plen)),
	CASE(KEYCTL_REVOKE, KEY(id)),
	CASE(KEYCTL_CHOWN, KEY(id), UID(uid), UID(gid)),
	CASE(KEYCTL_SETPERM, KEY(id), FLAGS(perm, rights)),
	CASE(KEYCTL_DESCRIBE, KEY(id), DESCRIPTION),
	CASE(KEYCTL_CLEAR, KEY(id)),
	CASE(KEYCTL_LINK, KEY(id), KEY(keyring)),
	CASE(KEYCTL_UNLINK, KEY(id), KEY(keyring)),
	CASE(KEYCTL_SEARCH, KEY(keyring), STRING(type), STRING(description), KEY(dest_keyring)),
	CASE(KEYCTL_READ, KEY(id), BUFFER_OUT(buffer, 3), ULONG(buflen)),
	CASE(KEYCTL_INSTANTIATE, KEY(id), BUFFER_IN(payload, 3), ULONG(plen), KEY(keyring)),
	CASE(KEYCTL_NEGATE, KEY(id), UINT(timeout), KEY(keyring)),
	CASE(KEYCTL_SET_REQKEY_KEYRING, ARG(reqkey_defl, as_default, .size = 4)),
	CASE(KEYCTL_SET_TIMEOUT, KEY(id), UINT(timeout)),
	CASE(KEYCTL_ASSUME_AUTHORITY, KEY(id)),
	CASE(KEYCTL_GET_SECURITY, KEY(id), DESCRIPTION),
	CASE(KEYCTL_SESSION_TO_PARENT),
	CASE(KEYCTL_REJECT, KEY(id), UINT(timeout), ARG(error, as_key_error, .size = 4),
	     KEY(keyring)),
	CASE(KEYCTL_INSTANTIATE_IOV, KEY(id), IOVECS_IN(payload_iov, 3), ULONG(ioc), KEY(keyring)),
	CASE(KEYCTL_INVALIDATE, KEY(id)),
	CASE(KEYCTL_GET_PERSISTENT, UID(uid), KEY(keyring)),
	CASE(KEYCTL_DH_COMPUTE, IN(params, an_exchange), BUFFER_OUT(buffer, 3), ULONG(buflen),
	     IN(kdf, a_derivation)),
	CASE(KEYCTL_PKEY_QUERY, KEY(id), HEX(reserved), STRING(info), OUT(result, a_query)),
	CONVERSION(KEYCTL_PKEY_ENCRYPT),
	CONVERSION(KEYCTL_PKEY_DECRYPT),
	CONVERSION(KEYCTL_PKEY_SIGN),
	CASE(KEYCTL_PKEY_VERIFY, IN(params, a_verification), STRING(info), OPERAND(in, in_len),
	     OPERAND(in2, in2_len)),
	CASE(KEYCTL_RESTRICT_KEYRING, KEY(keyring), STRING(type), STRING(restriction)),
	CASE(KEYCTL_MOVE, KEY(id), KEY(from_keyring), KEY(to_keyring), FLAGS(flags, move_flags)),
	CASE(KEYCTL_CAPABILITIES, ARG(buffer, as_abilities, .flow = FLOW_OUT, .length = 2),
	     ULONG(buflen)),
};
#undef RECORD

static const struct row rows[] = {
	CALL(add_key, 0, RET_INT, STRING(type), STRING(description), BUFFER_IN(payload, 3),
	     ULONG(plen), KEY(keyring)),
	CALL(request_key, 0, RET_INT, STRING(type), STRING(description), STRING(callout_info),
	     KEY(dest_keyring)),
	CALL(keyctl, 0, RET_INT, CHOICE(operation, operations),
	     BY_COMMAND(0, UINT32_MAX, cases, HEX(arg2), HEX(arg3), HEX(arg4), HEX(arg5))),
};

FAMILY(keys_family, rows);

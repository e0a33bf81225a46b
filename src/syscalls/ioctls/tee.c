/* The requests of trusted execution environments. */
#include <linux/tee.h>

#include "syscalls/ioctls.h"
#include "syscalls/newest.h"

/* From the kernel's own headers, and from GlobalPlatform's client API. */
enum {
	TEE_IOCTL_SHM_MAPPED = 1 << 0,
	TEE_IOCTL_SHM_DMA_BUF = 1 << 1,
	TEE_IOCTL_SHM_EXT_DMA_BUF = 1 << 2,
	TEE_IOCTL_SHM_REGISTER = 1 << 3,
	TEE_IOCTL_SHM_USER_MAPPED = 1 << 4,
	TEE_IOCTL_SHM_POOL = 1 << 5,
	TEE_IOCTL_SHM_KERNEL_MAPPED = 1 << 6,
};
enum {
	TEEC_ORIGIN_API = 1,
	TEEC_ORIGIN_COMMS,
	TEEC_ORIGIN_TEE,
	TEEC_ORIGIN_TRUSTED_APP,
};

static CONSTANTS(implementations, "TEE_IMPL_ID_", TEE_IMPL_ID_OPTEE, TEE_IMPL_ID_AMDTEE,
		 TEE_IMPL_ID_TSTEE, TEE_IMPL_ID_QTEE);
static CONSTANTS(abilities, "TEE_GEN_CAP_", TEE_GEN_CAP_GP, TEE_GEN_CAP_PRIVILEGED,
		 TEE_GEN_CAP_REG_MEM, TEE_GEN_CAP_MEMREF_NULL, TEE_GEN_CAP_OBJREF);
static CONSTANTS(optee_abilities, "TEE_OPTEE_CAP_", TEE_OPTEE_CAP_TZ);
static CONSTANTS(logins, "TEE_IOCTL_LOGIN_", TEE_IOCTL_LOGIN_PUBLIC, TEE_IOCTL_LOGIN_USER,
		 TEE_IOCTL_LOGIN_GROUP, TEE_IOCTL_LOGIN_APPLICATION,
		 TEE_IOCTL_LOGIN_USER_APPLICATION, TEE_IOCTL_LOGIN_GROUP_APPLICATION);
static CONSTANTS(origins, "TEEC_ORIGIN_", TEEC_ORIGIN_API, TEEC_ORIGIN_COMMS, TEEC_ORIGIN_TEE,
		 TEEC_ORIGIN_TRUSTED_APP);
static CONSTANTS_OR(parameter_types, "TEE_IOCTL_PARAM_ATTR_", TEE_IOCTL_PARAM_ATTR_TYPE_NONE,
		    TEE_IOCTL_PARAM_ATTR_TYPE_VALUE_INPUT, TEE_IOCTL_PARAM_ATTR_TYPE_VALUE_OUTPUT,
		    TEE_IOCTL_PARAM_ATTR_TYPE_VALUE_INOUT, TEE_IOCTL_PARAM_ATTR_TYPE_MEMREF_INPUT,
		    TEE_IOCTL_PARAM_ATTR_TYPE_MEMREF_OUTPUT, TEE_IOCTL_PARAM_ATTR_TYPE_MEMREF_INOUT,
		    TEE_IOCTL_PARAM_ATTR_TYPE_UBUF_INPUT, TEE_IOCTL_PARAM_ATTR_TYPE_UBUF_OUTPUT,
		    TEE_IOCTL_PARAM_ATTR_TYPE_UBUF_INOUT, TEE_IOCTL_PARAM_ATTR_TYPE_OBJREF_INPUT,
		    TEE_IOCTL_PARAM_ATTR_TYPE_OBJREF_OUTPUT,
		    TEE_IOCTL_PARAM_ATTR_TYPE_OBJREF_INOUT);
static CONSTANTS(memory_flags, "TEE_IOCTL_SHM_", TEE_IOCTL_SHM_MAPPED, TEE_IOCTL_SHM_DMA_BUF,
		 TEE_IOCTL_SHM_EXT_DMA_BUF, TEE_IOCTL_SHM_REGISTER, TEE_IOCTL_SHM_USER_MAPPED,
		 TEE_IOCTL_SHM_POOL, TEE_IOCTL_SHM_KERNEL_MAPPED);

#define RECORD struct tee_ioctl_version_data
CONDITION(is_optee, record->impl_id == TEE_IMPL_ID_OPTEE)
CONDITION(is_other, !is_optee(record))
static STRUCT(a_version, ONE_OF(impl_id, implementations), ANY_OF(gen_caps, abilities),
	      ANY_OF(impl_caps, optee_abilities, IF(is_optee)), HEXED(impl_caps, IF(is_other)));
#undef RECORD
#define RECORD struct tee_ioctl_shm_alloc_data
static STRUCT(an_allocation, HEXED(size), ANY_OF(flags, memory_flags), SIGNED(id, AFTER));
#undef RECORD
#define RECORD struct tee_ioctl_shm_register_data
static STRUCT(a_registration, ADDRESS(addr, BEFORE), HEXED(length), ANY_OF(flags, memory_flags),
	      SIGNED(id, AFTER));
#undef RECORD
#define RECORD struct tee_ioctl_cancel_arg
static STRUCT(a_cancellation, UNSIGNED(cancel_id), HEXED(session));
#undef RECORD
#define RECORD struct tee_ioctl_close_session_arg
static STRUCT(a_session, HEXED(session));
#undef RECORD
SHOW(show_parameter_kind)
{
	print_choice(view, &parameter_types, value & ~(uint64_t)TEE_IOCTL_PARAM_ATTR_META);
	put(view, value & TEE_IOCTL_PARAM_ATTR_META ? "|TEE_IOCTL_PARAM_ATTR_META" : "");
}

static TEXT_TYPE(as_parameter_kind, show_parameter_kind);
#define RECORD struct tee_ioctl_param
CONDITION(is_memory, record->attr >= TEE_IOCTL_PARAM_ATTR_TYPE_MEMREF_INPUT &&
			     record->attr <= TEE_IOCTL_PARAM_ATTR_TYPE_MEMREF_INOUT)
CONDITION(is_values, record->attr != TEE_IOCTL_PARAM_ATTR_TYPE_NONE && !is_memory(record))
static STRUCT(a_parameter, MEMBER(attr, as_parameter_kind),
	      MEMBER_AT("shm_offs", a, as_hex, IF(is_memory)),
	      MEMBER_AT("size", b, as_hex, IF(is_memory)),
	      MEMBER_AT("shm_id", c, as_unsigned, IF(is_memory)), HEXED(a, IF(is_values)),
	      HEXED(b, IF(is_values)), HEXED(c, IF(is_values)));
#undef RECORD

SHOW(show_parameters)
{
	as_array.print(view, item, view_length(view, item) ? value : 0);
}

static POINTER_TYPE(as_parameters, show_parameters, plan_counted_array);

#define PARAMETERS TRAILING(params, as_parameters, .object = &a_parameter, LENGTH_IN(num_params))
#define OUTCOME UNSIGNED(ret, AFTER), ONE_OF(ret_origin, origins, AFTER)
#define RECORD struct tee_ioctl_open_session_arg
CONDITION(has_group, record->clnt_login == TEE_IOCTL_LOGIN_GROUP ||
			     record->clnt_login == TEE_IOCTL_LOGIN_GROUP_APPLICATION)
CONDITION(has_unknown_login,
	  record->clnt_login == 3 || record->clnt_login > TEE_IOCTL_LOGIN_GROUP_APPLICATION)
static STRUCT(an_opening, MEMBER(uuid, as_uuid, BEFORE), ONE_OF(clnt_login, logins, BEFORE),
	      FOLLOWING(clnt_uuid, uuid, sizeof(uint32_t), as_id, BEFORE, IF(has_group)),
	      ELEMENTS(clnt_uuid, a_hex_byte, BEFORE, IF(has_unknown_login)),
	      UNSIGNED(cancel_id, BEFORE), UNSIGNED(num_params, BEFORE), HEXED(session, AFTER),
	      OUTCOME, PARAMETERS);
#undef RECORD
#define RECORD struct tee_ioctl_invoke_arg
static STRUCT(an_invocation, UNSIGNED(func, BEFORE), HEXED(session, BEFORE),
	      UNSIGNED(cancel_id, BEFORE), UNSIGNED(num_params, BEFORE), OUTCOME, PARAMETERS);
#undef RECORD
#define RECORD struct tee_iocl_supp_recv_arg
static STRUCT(a_reception, UNSIGNED(func, BEFORE), UNSIGNED(num_params), PARAMETERS);
#undef RECORD
#define RECORD struct tee_iocl_supp_send_arg
static STRUCT(a_response, UNSIGNED(num_params, BEFORE), UNSIGNED(ret, AFTER), PARAMETERS);
#undef RECORD

/* Whether the buffer is exactly the struct, whose last member counts its parameters, and those. */
static bool is_whole(struct view *view, const struct object *object,
		     const struct tee_ioctl_buf_data *buffer)
{
	uint32_t count;

	return buffer->buf_len <= TEE_MAX_ARG_SIZE &&
	       view_peek(view, MEMORY_BEFORE, buffer->buf_ptr + object->size - sizeof(count),
			 &count, sizeof(count)) &&
	       buffer->buf_len == object->size + count * sizeof(struct tee_ioctl_param);
}

SHOW(show_buffer)
{
	struct tee_ioctl_buf_data buffer;

	if (!view_read(view, value, &buffer, sizeof(buffer)))
		return;
	print_uint(view, "{buf_len=", buffer.buf_len);
	put(view, ", buf_ptr=");
	if (is_whole(view, item->object, &buffer))
		print_pointer(view, item->object, buffer.buf_ptr);
	else
		print_address(view, buffer.buf_ptr);
}

SHOW(show_buffer_end)
{
	struct tee_ioctl_buf_data buffer;

	if (!view_peek(view, MEMORY_BEFORE, value, &buffer, sizeof(buffer)))
		return;
	if (view_succeeded(view) && is_whole(view, item->object, &buffer))
		as_reply.print(view, item, buffer.buf_ptr);
	put(view, "}");
}

PLAN(plan_pointed_buffer)
{
	uint32_t node = plan_bytes(plan, sizeof(struct tee_ioctl_buf_data));

	plan->base.parent = node;
	plan->base.address =
		operand_member(offsetof(struct tee_ioctl_buf_data, buf_ptr), sizeof(__u64));
	plan_object(plan, item->object);
}

static POINTER_TYPE(as_buffer_start, show_buffer, plan_pointed_buffer);
static POINTER_TYPE(as_buffer_end, show_buffer_end, plan_pointed_buffer);

#define POINTS(request, object_) \
	CASE(request, ARG(arg, as_buffer_start, .object = &(object_), .flow = FLOW_REWRITTEN), \
	     CLOSING(arg, as_buffer_end, object_, IOCTL_ARGUMENT))

static const struct variant cases[] = {
	GETS(TEE_IOC_VERSION, a_version),
	POINTS(TEE_IOC_OPEN_SESSION, an_opening),
	POINTS(TEE_IOC_INVOKE, an_invocation),
	SETS(TEE_IOC_CANCEL, a_cancellation),
	SETS(TEE_IOC_CLOSE_SESSION, a_session),
	POINTS(TEE_IOC_SUPPL_RECV, a_reception),
	POINTS(TEE_IOC_SUPPL_SEND, a_response),
	CASE_RETURNING(TEE_IOC_SHM_ALLOC, RET_FD, ANSWERED(arg, an_allocation, IOCTL_ARGUMENT)),
	CASE_RETURNING(TEE_IOC_SHM_REGISTER, RET_FD, ANSWERED(arg, a_registration, IOCTL_ARGUMENT)),
};

REQUESTS(tee_requests, cases);

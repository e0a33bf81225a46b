/* The requests of a seccomp filter's listener. */
#include <linux/audit.h>
#include <linux/seccomp.h>

#include "ioctl_constants.h"
#include "syscalls/ioctls.h"
#include "syscalls/syscall.h"

static const struct constants machines = {AUDIT_MACHINES};
static CONSTANTS(response_flags, "SECCOMP_USER_NOTIF_FLAG_", SECCOMP_USER_NOTIF_FLAG_CONTINUE);
static CONSTANTS(addition_flags, "SECCOMP_ADDFD_FLAG_", SECCOMP_ADDFD_FLAG_SETFD,
		 SECCOMP_ADDFD_FLAG_SEND);

#define RECORD struct seccomp_data
static const char *call_name(const struct view *view, const RECORD *data)
{
	bool arm = abi_is_arm(view->call->abi);

	if (data->arch == (arm ? AUDIT_ARCH_AARCH64 : AUDIT_ARCH_X86_64))
		return abi_syscall_name(arm ? ABI_AARCH64 : ABI_X86_64, data->nr);
	if (data->arch == (arm ? AUDIT_ARCH_ARM : AUDIT_ARCH_I386))
		return abi_syscall_name(arm ? ABI_ARM : ABI_I386, data->nr);
	return NULL;
}

/* __NR_read is right only in the listener's own ABI. */
SHOW(show_call_number)
{
	const RECORD *data = (const void *)view->record;
	const char *name = call_name(view, data);
	bool own = !!(data->arch & __AUDIT_ARCH_64BIT) == (view_word(view) == 8);
	size_t start = view->out->len;

	if (name && own) {
		text_printf(view->out, "__NR_%s", name);
		constant_restyle(view->out, start, view->style->constants, (int64_t)value,
				 text_uint);
		return;
	}
	text_uint(view->out, value);
	if (name && view->style->constants != CONSTANTS_RAW)
		text_printf(view->out, " /* %s */", name);
}

static TEXT_TYPE(as_call_number, show_call_number);
static STRUCT(a_call, MEMBER(nr, as_call_number), ONE_OF(arch, machines),
	      ADDRESS(instruction_pointer), LISTED(args, a_hex_u64));
#undef RECORD
#define RECORD struct seccomp_notif
static STRUCT(a_notification, HEXED(id), MEMBER(pid, as_pid), HEXED(flags), NESTED(data, a_call));

/* The kernel wants it all zeros, and then there is nothing to say of it. */
static bool is_blank(struct view *view, uint64_t address)
{
	RECORD given = {0};

	view_peek(view, MEMORY_BEFORE, address, &given, sizeof(given));
	return !memcmp(&given, &(RECORD){0}, sizeof(given));
}
#undef RECORD

SHOW(show_room)
{
	if (!is_blank(view, value))
		print_pointer(view, item->object, value);
}

SHOW(show_received)
{
	put(view, is_blank(view, value) ? "" : " => ");
	if (view_succeeded(view))
		print_pointer(view, item->object, value);
	else
		print_address(view, value);
}

static POINTER_TYPE(as_room, show_room, plan_pointed_object);
static POINTER_TYPE(as_received, show_received, plan_pointed_object);

#define RECORD struct seccomp_notif_resp
static STRUCT(a_response, HEXED(id), SIGNED(val), MEMBER(error, as_error),
	      ANY_OF(flags, response_flags));
#undef RECORD
#define RECORD struct seccomp_notif_addfd
static STRUCT(an_addition, HEXED(id), ANY_OF(flags, addition_flags), DESCRIPTOR(srcfd),
	      SIGNED(newfd), ANY_OF(newfd_flags, open_modifiers));
#undef RECORD

/* Its number had the wrong direction until Linux 5.9, and the kernel still takes that one. */
#define FIRST_ID_VALID SECCOMP_IOR(2, __u64)

static const struct variant cases[] = {
	CASE(SECCOMP_IOCTL_NOTIF_RECV,
	     ARG(arg, as_room, .object = &a_notification, .flow = FLOW_REWRITTEN),
	     CLOSING(arg, as_received, a_notification, IOCTL_ARGUMENT)),
	SETS(SECCOMP_IOCTL_NOTIF_SEND, a_response),
	SETS(SECCOMP_IOCTL_NOTIF_ID_VALID, a_hex_u64),
	SETS(FIRST_ID_VALID, a_hex_u64),
	SETS(SECCOMP_IOCTL_NOTIF_ADDFD, an_addition),
};

REQUESTS(seccomp_requests, cases);

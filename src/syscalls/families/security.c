/* Sandboxes: seccomp and security modules. */
#include <linux/seccomp.h>
#include <sys/param.h>

#include "syscalls/classic_bpf.h"
#include "syscalls/families.h"
#include "syscalls/members.h"
#include "syscalls/newest.h"

static CONSTANTS(seccomp_operations, "SECCOMP_SET_MODE_", SECCOMP_SET_MODE_STRICT,
		 SECCOMP_SET_MODE_FILTER, SECCOMP_GET_ACTION_AVAIL, SECCOMP_GET_NOTIF_SIZES);
CONSTANTS(seccomp_filter_flags, "SECCOMP_FILTER_FLAG_", SECCOMP_FILTER_FLAG_TSYNC,
	  SECCOMP_FILTER_FLAG_LOG, SECCOMP_FILTER_FLAG_SPEC_ALLOW, SECCOMP_FILTER_FLAG_NEW_LISTENER,
	  SECCOMP_FILTER_FLAG_TSYNC_ESRCH, SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV);

static SCALAR(an_action, 4, as_choice, .constants = &seccomp_actions);

#define RECORD struct seccomp_notif_sizes
static STRUCT(notice_sizes, UNSIGNED(seccomp_notif), UNSIGNED(seccomp_notif_resp),
	      UNSIGNED(seccomp_data));
#undef RECORD

static CONSTANTS(modules, "LSM_ID_", LSM_ID_UNDEF, LSM_ID_CAPABILITY, LSM_ID_SELINUX, LSM_ID_SMACK,
		 LSM_ID_TOMOYO, LSM_ID_APPARMOR, LSM_ID_YAMA, LSM_ID_LOADPIN, LSM_ID_SAFESETID,
		 LSM_ID_LOCKDOWN, LSM_ID_BPF, LSM_ID_LANDLOCK, LSM_ID_IMA, LSM_ID_EVM, LSM_ID_IPE);
static CONSTANTS(attributes, "LSM_ATTR_", LSM_ATTR_UNDEF, LSM_ATTR_CURRENT, LSM_ATTR_EXEC,
		 LSM_ATTR_FSCREATE, LSM_ATTR_KEYCREATE, LSM_ATTR_PREV, LSM_ATTR_SOCKCREATE);
static CONSTANTS(lookup_flags, "LSM_FLAG_", LSM_FLAG_SINGLE);

static SCALAR(a_module, 8, as_choice, .constants = &modules);

#define SIZE_ARG 2
#define RECORD struct newest_lsm_ctx
static STRUCT(a_context, ONE_OF(id, modules), HEXED(flags), UNSIGNED(len), UNSIGNED(ctx_len),
	      TRAILING(ctx, as_binary, LENGTH_IN(ctx_len)));

/* As many as the call returned, each with its own length. */
SHOW(show_contexts)
{
	uint64_t count = (uint64_t)view->call->ret, shown = 0;
	RECORD context;

	if (count && !view_read(view, value, &context, sizeof(context)))
		return;
	put(view, "[");
	while (shown < MIN(count, view_array_limit(view)) &&
	       view_peek(view, view->time, value, &context, sizeof(context))) {
		print_pointer(view, &a_context, value);
		put(view, ++shown < count ? ", " : "");
		value += MAX(context.len, sizeof(context));
	}
	put(view, shown < count ? "...]" : "]");
}
#undef RECORD

PLAN(plan_contexts)
{
	plan_elements(plan, operand_pointed(plan, SIZE_ARG), 1, SIZED_MAX);
}

/* These calls say how much room they need even when they fail. */
SHOW(show_room)
{
	uint32_t before, after;

	if (!view_peek(view, MEMORY_BEFORE, value, &before, sizeof(before)) ||
	    !view_peek(view, MEMORY_AFTER, value, &after, sizeof(after))) {
		print_address(view, value);
		return;
	}
	print_uint(view, "[", before);
	if (after != before)
		print_uint(view, " => ", after);
	put(view, "]");
}

PLAN(plan_room)
{
	as_changed_length.plan(plan, item);
	plan->base.when = FETCH_OUT_ERROR;
	plan_bytes(plan, sizeof(uint32_t));
}

static POINTER_TYPE(as_room, show_room, plan_room);
static POINTER_TYPE(as_contexts, show_contexts, plan_contexts);

static const struct variant seccomp_cases[] = {
	CASE(SECCOMP_SET_MODE_FILTER, FLAGS(flags, seccomp_filter_flags),
	     IN(args, a_seccomp_filter)),
	CASE(SECCOMP_GET_ACTION_AVAIL, XINT(flags), IN(args, an_action)),
	CASE(SECCOMP_GET_NOTIF_SIZES, XINT(flags), OUT(args, notice_sizes)),
};

static const struct row rows[] = {
	CALL(seccomp, 0, RET_INT, CHOICE(operation, seccomp_operations),
	     BY_COMMAND(0, UINT32_MAX, seccomp_cases, XINT(flags), PTR(args))),
	CALL(lsm_get_self_attr, 0, RET_INT, CHOICE(attr, attributes),
	     ARG(ctx, as_contexts, .flow = FLOW_OUT), ARG(size, as_room, .flow = FLOW_BOTH),
	     FLAGS(flags, lookup_flags)),
	CALL(lsm_set_self_attr, 0, RET_INT, CHOICE(attr, attributes), IN(ctx, a_context),
	     UINT(size), XINT(flags)),
	CALL(lsm_list_modules, 0, RET_INT, ARRAY_OUT(ids, a_module),
	     ARG(size, as_room, .flow = FLOW_BOTH), XINT(flags)),
};

FAMILY(security_family, rows);

/* Extended attributes. */
#include <linux/limits.h>
#include <sys/param.h>
#include <sys/xattr.h>

#include "syscalls/families.h"
#include "syscalls/newest.h"

static CONSTANTS(set_flags, "XATTR_", XATTR_CREATE, XATTR_REPLACE);

/* A value that is a C string shows without its NUL, unless in hex. */
SHOW(show_value)
{
	uint64_t size = view->args[item->length];
	struct span bytes = memory_at(&view->call->memory, view->time, value);

	/* With a size of 0, a call that gets a value only measures it. */
	if (size > XATTR_SIZE_MAX ? item->flow == FLOW_IN
				  : !size && item->flow == FLOW_OUT && view->call->ret) {
		print_address(view, value);
		return;
	}
	if (item->flow == FLOW_OUT && size > (uint64_t)view->call->ret)
		size = (uint64_t)view->call->ret;
	if (view->style->escape == ESCAPE_OCTAL && size && size <= bytes.size &&
	    !bytes.data[size - 1])
		size--;
	print_buffer(view, value, size);
}

/* With a size of 0 the call only measures. */
SHOW(show_list)
{
	if (view->args[item->length])
		as_buffer.print(view, item, value);
	else
		print_address(view, value);
}

PLAN(plan_value)
{
	struct fetch value = plan->base;

	value.count = operand_argument(plan, item->length);
	if (item->flow == FLOW_OUT)
		value.bound = operand_argument(plan, LENGTH_RESULT);
	value.unit = 1;
	value.limit = plan_buffer_size(plan) + 1;
	plan_add(plan, value);
}

static POINTER_TYPE(as_list, show_list, plan_value);
static POINTER_TYPE(as_value, show_value, plan_value);

#define RECORD struct newest_xattr_args
/* What getxattrat() has left at the pointer, if it has left anything. */
SHOW(show_got_value)
{
	uint64_t room = view_length(view, item);

	if (view_succeeded(view) && room)
		print_buffer(view, value, MIN(room, (uint64_t)view->call->ret));
	else
		print_address(view, value);
}

PLAN(plan_got_value)
{
	plan->base.bound = operand_argument(plan, LENGTH_RESULT);
	plan_buffer(plan, operand_length(plan, item));
}

static FLAT_TYPE(as_got_value, show_got_value, plan_got_value);

#define ARGUMENTS(name, type) \
	const struct object name = {MEMBERS(MEMBER(value, type, LENGTH_IN(size)), UNSIGNED(size), \
					    ANY_OF(flags, set_flags)), \
				    .least = sizeof(RECORD)}
static ARGUMENTS(set_arguments, as_buffer);
static ARGUMENTS(get_arguments, as_got_value);
#undef RECORD

/* The call only reads the struct, so after a failure it is shown as it went in. */
SHOW(show_get_arguments)
{
	view->time = view_succeeded(view) ? MEMORY_AFTER : MEMORY_BEFORE;
	as_sized.print(view, item, value);
}

PLAN(plan_get_arguments)
{
	as_sized.plan(plan, item);
	plan->base.when = FETCH_IN;
	plan_elements(plan, operand_length(plan, item), 1, SIZED_MAX);
}

static POINTER_TYPE(as_get_arguments, show_get_arguments, plan_get_arguments);

#define SET STRING(name), ARG(value, as_value, .length = 3), ULONG(size), FLAGS(flags, set_flags)
#define GET STRING(name), ARG(value, as_value, .length = 3, .flow = FLOW_OUT), ULONG(size)
#define LIST(size_arg) ARG(list, as_list, .length = (size_arg), .flow = FLOW_OUT), ULONG(size)
#define AT DIRFD(dirfd), PATH(path), FLAGS(flags, at_flags)

static const struct row rows[] = {
	CALL(setxattr, FILES, RET_INT, PATH(path), SET),
	CALL(lsetxattr, FILES, RET_INT, PATH(path), SET),
	CALL(fsetxattr, DESC, RET_INT, FD(fd), SET),
	CALL(setxattrat, FILES | DESC, RET_INT, AT, STRING(name), SIZED(args, set_arguments, 5),
	     ULONG(size)),
	CALL(getxattr, FILES, RET_INT, PATH(path), GET),
	CALL(lgetxattr, FILES, RET_INT, PATH(path), GET),
	CALL(fgetxattr, DESC, RET_INT, FD(fd), GET),
	CALL(getxattrat, FILES | DESC, RET_INT, AT, STRING(name),
	     ARG(args, as_get_arguments, .object = &get_arguments, .length = 5, .flow = FLOW_BOTH),
	     ULONG(size)),
	CALL(listxattr, FILES, RET_INT, PATH(path), LIST(2)),
	CALL(llistxattr, FILES, RET_INT, PATH(path), LIST(2)),
	CALL(flistxattr, DESC, RET_INT, FD(fd), LIST(2)),
	CALL(listxattrat, FILES | DESC, RET_INT, AT, LIST(4)),
	CALL(removexattr, FILES, RET_INT, PATH(path), STRING(name)),
	CALL(lremovexattr, FILES, RET_INT, PATH(path), STRING(name)),
	CALL(fremovexattr, DESC, RET_INT, FD(fd), STRING(name)),
	CALL(removexattrat, FILES | DESC, RET_INT, AT, STRING(name)),
};

FAMILY(xattr_family, rows);

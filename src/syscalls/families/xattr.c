/* Extended attributes. */
#include <linux/limits.h>
#include <sys/xattr.h>

#include "syscalls/families.h"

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

#define SET STRING(name), ARG(value, as_value, .length = 3), ULONG(size), FLAGS(flags, set_flags)
#define GET STRING(name), ARG(value, as_value, .length = 3, .flow = FLOW_OUT), ULONG(size)
#define LIST(size_arg) ARG(list, as_list, .length = (size_arg), .flow = FLOW_OUT), ULONG(size)
#define AT DIRFD(dirfd), PATH(path), FLAGS(flags, at_flags)

static const struct row rows[] = {
	CALL(setxattr, FILES, RET_INT, PATH(path), SET),
	CALL(lsetxattr, FILES, RET_INT, PATH(path), SET),
	CALL(fsetxattr, DESC, RET_INT, FD(fd), SET),
	CALL(setxattrat, FILES | DESC, RET_INT, AT, STRING(name), PTR(args), ULONG(size)),
	CALL(getxattr, FILES, RET_INT, PATH(path), GET),
	CALL(lgetxattr, FILES, RET_INT, PATH(path), GET),
	CALL(fgetxattr, DESC, RET_INT, FD(fd), GET),
	CALL(getxattrat, FILES | DESC, RET_INT, AT, STRING(name), PTR(args), ULONG(size)),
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

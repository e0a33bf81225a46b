/* File handles, which name a file without a path. */
#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>

#include "syscalls/families.h"
#include "syscalls/members.h"
#include "syscalls/newest.h"

#define FLAGS_ARG 4

static CONSTANTS(handle_flags, "AT_", AT_HANDLE_MNT_ID_UNIQUE, AT_HANDLE_CONNECTABLE, AT_HANDLE_FID,
		 AT_SYMLINK_FOLLOW, AT_EMPTY_PATH);

static void print_contents(struct view *view, uint64_t address, const struct file_handle *head)
{
	size_t size = MIN(head->handle_bytes, MAX_HANDLE_SZ);
	uint8_t bytes[MAX_HANDLE_SZ];

	print_int(view, ", handle_type=", head->handle_type);
	put(view, ", f_handle=");
	if (!size || view_peek(view, view->time, address + sizeof(*head), bytes, size))
		escape_quoted(view->out, bytes, size, size < head->handle_bytes, ESCAPE_HEX_ALL);
	else
		put(view, "???");
}

SHOW(show_handle)
{
	struct file_handle head;

	if (!view_read(view, value, &head, sizeof(head)))
		return;
	print_uint(view, "{handle_bytes=", head.handle_bytes);
	print_contents(view, value, &head);
	put(view, "}");
}

PLAN(plan_handle)
{
	plan->base.extra = sizeof(struct file_handle);
	plan_elements(plan,
		      operand_own(offsetof(struct file_handle, handle_bytes), sizeof(uint32_t)), 1,
		      MAX_HANDLE_SZ);
}

/* The room that was offered, and then the room that is needed and the handle. */
SHOW(show_new_handle)
{
	struct file_handle before, after;
	bool answered = view_succeeded(view) || view->call->error == EOVERFLOW;

	if (!view_peek(view, MEMORY_BEFORE, value, &before, sizeof(before)) ||
	    (answered && !view_peek(view, MEMORY_AFTER, value, &after, sizeof(after)))) {
		print_address(view, value);
		return;
	}
	print_uint(view, "{handle_bytes=", before.handle_bytes);
	if (answered && after.handle_bytes != before.handle_bytes)
		print_uint(view, " => ", after.handle_bytes);
	if (answered && !view->call->error)
		print_contents(view, value, &after);
	put(view, "}");
}

PLAN(plan_new_handle)
{
	struct fetch base = plan->base;

	plan_handle(plan, item);
	plan->base = base;
	plan->base.when = FETCH_ENTRY;
	plan_bytes(plan, sizeof(struct file_handle));
	plan->base.when = FETCH_OUT_ERROR;
	plan_bytes(plan, sizeof(struct file_handle));
}

SHOW(show_mount_id)
{
	print_pointer(view, view->args[FLAGS_ARG] & AT_HANDLE_MNT_ID_UNIQUE ? &a_hex_u64 : &an_int,
		      value);
}

PLAN(plan_mount_id)
{
	struct operand unique = operand_argument(plan, FLAGS_ARG);

	plan_object(plan, &an_int);
	unique.mask = AT_HANDLE_MNT_ID_UNIQUE;
	plan_case(plan, plan_choice(plan, unique), AT_HANDLE_MNT_ID_UNIQUE);
	plan_object(plan, &a_hex_u64);
}

static POINTER_TYPE(as_mount_id, show_mount_id, plan_mount_id);
static POINTER_TYPE(as_handle, show_handle, plan_handle);
static POINTER_TYPE(as_new_handle, show_new_handle, plan_new_handle);

static const struct row rows[] = {
	CALL(name_to_handle_at, FILES | DESC, RET_INT, DIRFD(dirfd), PATH(path),
	     ARG(handle, as_new_handle, .flow = FLOW_BOTH),
	     ARG(mount_id, as_mount_id, .flow = FLOW_OUT), FLAGS(flags, handle_flags)),
	CALL(open_by_handle_at, DESC, RET_FD, FD(mount_fd), ARG(handle, as_handle),
	     FLAGS(flags, open_flags)),
};

FAMILY(handle_family, rows);

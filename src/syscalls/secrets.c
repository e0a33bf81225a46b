#include "syscalls/secrets.h"

#include "syscalls/inner.h"
#include "syscalls/view.h"

/* What their structs mean depends on a device, a protocol or the program. */
#define FREE_FORM \
	"ioctl setsockopt getsockopt ptrace prctl arch_prctl keyctl bpf msgsnd msgrcv modify_ldt " \
	"io_uring_register lsm_set_self_attr lsm_get_self_attr"
/* Their buffers hold paths. */
#define GIVES_PATHS "readlink readlinkat getcwd getdents getdents64 readdir"

/* Some types that decode also show plain bytes, where they find nothing to decode. */
static bool is_buffer(const struct item *item)
{
	return item->type->flat || !strcmp(item->name, "buf") || !strcmp(item->name, "data") ||
	       !strcmp(item->name, "value");
}

static bool is_open(const struct syscall *syscall, const struct item *item)
{
	return item->type == &as_path || syscall_is_among(syscall, GIVES_PATHS) ||
	       (!is_buffer(item) && !syscall_is_among(syscall, FREE_FORM));
}

bool syscall_has_no_secret(const struct syscall *syscall)
{
	const struct item *item = syscall_row(syscall)->args;

	for (; item->type; item++)
		if (item->type->plan && item->type != &as_path && item->type != &as_fd &&
		    item->type != &as_dirfd &&
		    !(item->type == &as_pointer && item->flow == FLOW_OUT &&
		      is_open(syscall, item)))
			return false;
	return !item->name;
}

bool call_may_keep(const struct call *call, uint64_t address, size_t *size)
{
	struct view view;
	struct form form;
	bool is_pointed_at = false;

	if (!call->syscall || call->args_unknown)
		return false;
	/* These take their arguments in memory. */
	if (syscall_is_outer(call->syscall))
		return syscall_is_among(call->syscall, "socketcall") && address == call->args[1];
	if (abi_packs_arguments(call->abi, call->nr))
		return address == call->args[0];
	view_open(&view, &form, call);
	for (unsigned i = 0; i < form.count; i++) {
		if (!form.items[i]->type->plan || view_argument(&view, form.items[i], i) != address)
			continue;
		if (!is_open(call->syscall, form.items[i]))
			return false;
		is_pointed_at = true;
		if (form.items[i]->type == &as_pointer)
			*size = layout_size(form.items[i]->object, view_dialect(&view));
	}
	return is_pointed_at;
}

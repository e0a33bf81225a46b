#include "syscalls/subjects.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "model/endpoint.h"
#include "model/uring.h"
#include "syscalls/net/sockaddr.h"

static const char *work_of(const struct call *call)
{
	return syscall_name(syscall_counterpart(call->inner ?: call->syscall));
}

uint64_t subject_argument(const struct call *call, const char *name, uint64_t otherwise)
{
	struct view view;
	struct form form;

	view_open(&view, &form, call);
	for (unsigned i = 0; i < form.count; i++)
		if (!strcmp(form.items[i]->name, name))
			return view_argument(&view, form.items[i], i);
	return otherwise;
}

bool subject_open_flags(const struct call *call, uint64_t *flags)
{
	const char *name = work_of(call);

	if (!strcmp(name, "openat2"))
		return memory_read(&call->memory, MEMORY_BEFORE, call->args[2], flags,
				   sizeof(*flags));
	if (strcmp(name, "open") != 0 && strcmp(name, "openat") != 0 && strcmp(name, "creat") != 0)
		return false;
	*flags = subject_argument(call, "flags", O_WRONLY | O_CREAT | O_TRUNC);
	return true;
}

static char *joined(const struct description *base, struct span path)
{
	struct description *whole = description_of_path(base, path, true);
	char *name = whole ? xstrdup(whole->name) : NULL;

	description_release(whole);
	return name;
}

char *subject_path(const struct call *call, unsigned nth)
{
	int directory = AT_FDCWD;
	int fd = -1;
	struct view view;
	struct form form;
	bool cut;

	view_open(&view, &form, call);
	for (unsigned i = 0, seen = 0; i < form.count; i++) {
		const struct item *item = form.items[i];
		uint64_t value = view_argument(&view, item, i);

		directory = item->type == &as_dirfd ? (int)value : directory;
		fd = item->type == &as_fd && fd < 0 ? (int)value : fd;
		if (item->type != &as_path || seen++ != nth)
			continue;
		if (!value) {
			fd = directory;
			break;
		}
		struct span path = memory_string(&call->memory, MEMORY_BEFORE, value, &cut);

		return cut ? NULL : joined(descriptors_before(call, directory), path);
	}
	const struct description *file = fd >= 0 && !nth ? descriptors_before(call, fd) : NULL;

	return file ? xstrdup(file->name) : NULL;
}

bool subject_opens(const struct call *call)
{
	struct view view;
	struct form form;

	if (call->end != CALL_RETURNED || call->error || (call->uring && call->uring->fills_slot))
		return false;
	view_open(&view, &form, call);
	return form.result == RET_FD;
}

const struct description *subject_opened(const struct call *call)
{
	const struct slot *slot =
		subject_opens(call) ? descriptors_slot(call->task->descriptors, (int)call->ret)
				    : NULL;

	return slot ? slot->description : NULL;
}

size_t subject_files(const struct call *call, const struct description *files[SUBJECT_FILES_MAX])
{
	size_t count = 0;
	struct view view;
	struct form form;

	if (call->tls.is_known)
		return call->tls.fd >= 0 && (files[0] = descriptors_before(call, call->tls.fd));
	view_open(&view, &form, call);
	for (unsigned i = 0; i < form.count && count < SUBJECT_FILES_MAX - 1; i++) {
		const struct item *item = form.items[i];
		int fd = (int)view_argument(&view, item, i);

		if ((item->type == &as_fd || item->type == &as_dirfd) && fd >= 0)
			count += (files[count] = descriptors_before(call, fd)) != NULL;
	}
	files[count] = subject_opened(call);
	return count + (files[count] != NULL);
}

/* Takes over an end as -yy writes it, and takes the quotes off a path. */
static char *unquoted(char *end)
{
	char *quote = end ? strchr(end, '"') : NULL;

	if (quote && quote[1]) {
		memmove(quote, quote + 1, strlen(quote));
		quote[strlen(quote) - 1] = '\0';
	}
	return end;
}

static char *address_at(const struct call *call, enum memory_time time, uint64_t at, uint32_t size)
{
	return at ? unquoted(endpoint_text(memory_at(&call->memory, time, at), size, false)) : NULL;
}

/* A message's header begins with the pointer to its address, and that one's size. */
static char *address_of_message(const struct view *view, uint64_t header)
{
	const struct memory *memory = &view->call->memory;
	uint64_t pointer = 0;
	uint32_t size;

	return memory_read(memory, MEMORY_BEFORE, header, &pointer, view_word(view)) &&
			       memory_read(memory, MEMORY_BEFORE, header + view_word(view), &size,
					   sizeof(size))
		       ? address_at(view->call, MEMORY_BEFORE, pointer, size)
		       : NULL;
}

char *subject_address(const struct call *call)
{
	struct view view;
	struct form form;
	uint32_t size;

	view_open(&view, &form, call);
	if (!strcmp(work_of(call), "sendmsg") || !strcmp(work_of(call), "sendmmsg"))
		return address_of_message(&view, view.args[1]);
	for (unsigned i = 0; i < form.count; i++) {
		const struct item *item = form.items[i];
		uint64_t at = view_argument(&view, item, i);

		if (item->type == &as_sockaddr)
			return address_at(call, MEMORY_BEFORE, at,
					  (uint32_t)view_length(&view, item));
		if (item->type == &as_sockaddr_out && view_succeeded(&view) &&
		    memory_read(&call->memory, MEMORY_AFTER, view_length(&view, item), &size,
				sizeof(size)))
			return address_at(call, MEMORY_AFTER, at, size);
	}
	return NULL;
}

/* Of "TCP:[LOCAL->PEER]" or "UNIX:[INODE->INODE,PATH]", where the path is the socket's own. */
static char *end_in(const char *text, bool peer)
{
	const char *start = text ? strstr(text, ":[") : NULL;

	if (!start || strlen(start) < strlen(":[]"))
		return NULL;
	char *ends = xmemdup(start + strlen(":["), strlen(start) - strlen(":[]"));
	char *path = strchr(ends, ',');
	char *arrow = path ? NULL : strstr(ends, "->");

	if (arrow)
		*arrow = '\0';
	const char *end = !peer ? (path ? path + 1 : ends) : arrow ? arrow + strlen("->") : "";
	char *found = strpbrk(end, ":\"") ? unquoted(xstrdup(end)) : NULL;

	free(ends);
	return found;
}

static char *end_of(const struct call *call, bool peer)
{
	const struct description *files[SUBJECT_FILES_MAX];

	for (size_t i = subject_files(call, files); i--;) {
		const char *told = peer ? files[i]->peer : files[i]->local;
		char *end = end_in(files[i]->ends, peer);

		if (!end)
			end = told ? unquoted(xstrdup(told)) : end_in(files[i]->detail, peer);
		if (end)
			return end;
	}
	return NULL;
}

char *subject_peer(const struct call *call)
{
	bool is_own = call->tls.is_known || !strcmp(work_of(call), "bind") ||
		      !strcmp(work_of(call), "getsockname");

	return (is_own ? NULL : subject_address(call)) ?: end_of(call, true);
}

char *subject_local(const struct call *call)
{
	return end_of(call, false);
}

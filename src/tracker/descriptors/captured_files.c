#include "tracker/descriptors/captured_files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "syscalls/print.h"
#include "tracker/descriptors/captured_sockets.h"
#include "wire/capture.h"

#define UNIX_STREAM "UNIX-STREAM:["

struct kept_file {
	int32_t fd;
	uint32_t names_size;
	struct captured_file file;
};

void captured_files_keep(struct call *call, int32_t fd, struct span bytes)
{
	struct kept_file kept = {.fd = fd};

	if (!call->task->descriptors || bytes.size < sizeof(kept.file))
		return;
	memcpy(&kept.file, bytes.data, sizeof(kept.file));
	kept.names_size = (uint32_t)(bytes.size - sizeof(kept.file));
	if (kept.file.kind != CAPTURED_SOCKET && kept.names_size && bytes.data[bytes.size - 1])
		return;
	struct text *seen = &descriptors_of_call(call)->seen;

	text_add(seen, &kept, sizeof(kept));
	text_add(seen, bytes.data + sizeof(kept.file), kept.names_size);
}

static void put_path(struct text *out, const char *names, size_t size)
{
	if (!size)
		text_char(out, '/');
	while (size) {
		const char *before = memrchr(names, '\0', size - 1);
		const char *name = before ? before + 1 : names;

		text_char(out, '/');
		text_put(out, name);
		size = (size_t)(name - names);
	}
}

char *captured_files_path(struct span bytes)
{
	struct captured_file file;
	struct text path = {0};

	if (bytes.size <= sizeof(file) || bytes.data[bytes.size - 1])
		return NULL;
	memcpy(&file, bytes.data, sizeof(file));
	if (file.kind != CAPTURED_PATH && file.kind != CAPTURED_DELETED_PATH)
		return NULL;
	put_path(&path, (const char *)bytes.data + sizeof(file), bytes.size - sizeof(file));
	return text_string(&path);
}

/* As each file system names it in /proc. Returns whether it counts as deleted. */
static bool put_pathless(struct text *out, const char *name, const char *system, uint64_t inode)
{
	if (!strcmp(system, "pipefs"))
		text_printf(out, "pipe:[%" PRIu64 "]", inode);
	else if (!strcmp(system, "nsfs"))
		text_printf(out, "%s:[%" PRIu64 "]", name, inode);
	else if (!strcmp(system, "anon_inodefs"))
		text_printf(out, "anon_inode:%s", name);
	else if (!strcmp(system, "pidfs"))
		text_put(out, PIDFD_NAME);
	else if (!strcmp(system, "tmpfs") || !strcmp(system, "hugetlbfs") ||
		 !strcmp(system, "secretmem"))
		text_printf(out, "/%s", name);
	return out->len && out->data[0] == '/';
}

/* Leaves out empty if the name cannot be told. Returns whether the file is deleted. */
static bool put_name(struct text *out, const struct kept_file *kept, const char *names)
{
	if (kept->file.kind == CAPTURED_PATH || kept->file.kind == CAPTURED_DELETED_PATH)
		put_path(out, names, kept->names_size);
	else if (kept->file.kind == CAPTURED_SOCKET)
		text_printf(out, "socket:[%" PRIu64 "]", kept->file.inode);
	else if (kept->file.kind == CAPTURED_PATHLESS && kept->names_size &&
		 strlen(names) + 1 < kept->names_size)
		return put_pathless(out, names, names + strlen(names) + 1, kept->file.inode);
	return kept->file.kind == CAPTURED_DELETED_PATH;
}

/* Takes over ends. A Unix stream has one peer for life, which the kernel forgets when that closes.
 */
static void set_ends(struct description *socket, char *ends)
{
	const char *arrow = socket->ends && !strncmp(socket->ends, UNIX_STREAM, strlen(UNIX_STREAM))
				    ? strstr(socket->ends, "->")
				    : NULL;
	size_t own = arrow ? (size_t)(arrow - socket->ends) : 0;

	if (arrow && ends && !strncmp(ends, socket->ends, own) && strchr("],", ends[own])) {
		free(ends);
		return;
	}
	free(socket->ends);
	socket->ends = ends;
}

static void add_details(struct description *description, const struct kept_file *kept,
			const char *names)
{
	const struct captured_file *file = &kept->file;

	if (file->kind == CAPTURED_SOCKET) {
		set_ends(description, captured_socket_text((struct span){(const uint8_t *)names,
									 kept->names_size},
							   file->inode));
	} else if (file->device && !strcmp(description->name, PIDFD_NAME)) {
		free(description->detail);
		description->detail = xasprintf("pid:%" PRIu32, file->device);
	} else if (!description->detail && (S_ISCHR(file->mode) || S_ISBLK(file->mode))) {
		description->detail = xasprintf("%s %u:%u", S_ISCHR(file->mode) ? "char" : "block",
						file->device >> CAPTURED_MINOR_BITS,
						file->device & ((1U << CAPTURED_MINOR_BITS) - 1));
	}
}

/* It is a new description each time, as calls that are still open hold on to the earlier ones. */
static struct description *describe_state(const struct captured_file *file, uint64_t time)
{
	bool is_eventfd = file->kind == CAPTURED_EVENTFD;
	struct description *description =
		description_create(xstrdup(is_eventfd ? EVENTFD_NAME : SIGNALFD_NAME));
	struct text state = {0};

	if (is_eventfd) {
		text_printf(&state,
			    "{eventfd-count=%#" PRIx64 ", eventfd-id=%" PRIu32
			    ", eventfd-semaphore=%u}",
			    file->inode, file->device, file->mode);
	} else {
		text_put(&state, "signalfd:");
		signal_set_put(&state, file->inode);
	}
	description->detail = text_string(&state);
	description->state_time = time;
	return description;
}

/* A description that is still right stays, as duplicates share it. */
static void apply(struct descriptors *table, const struct kept_file *kept, const char *names,
		  uint64_t time)
{
	const struct slot *slot = descriptors_slot(table, kept->fd);

	if (kept->file.kind == CAPTURED_EVENTFD || kept->file.kind == CAPTURED_SIGNALFD) {
		descriptors_set(table, kept->fd, describe_state(&kept->file, time),
				slot && slot->close_on_exec, time);
		return;
	}
	struct description *known = slot ? slot->description : NULL;
	uint64_t source = kept->file.kind == CAPTURED_SOCKET
				  ? hash_more(kept->file.inode, names, kept->names_size)
				  : 0;

	if (source && known && known->ends_source == source && known->inode == kept->file.inode)
		return;
	struct text name = {0};
	bool deleted = put_name(&name, kept, names);

	if (known && S_ISSOCK(kept->file.mode) && name.len && !strcmp(known->name, "socket")) {
		free(known->name);
		known->name = xstrdup(text_string(&name));
	}
	if (known && (known->deleted != deleted || strcmp(known->name, text_string(&name)) != 0))
		known = NULL;
	if (!known && (slot || name.len)) {
		known = name.len ? description_create(xstrdup(text_string(&name))) : NULL;
		descriptors_set(table, kept->fd, known, slot && slot->close_on_exec, time);
	}
	if (known) {
		known->deleted = deleted;
		known->resolved = name.len;
		known->inode = kept->file.inode;
		known->ends_source = source;
		add_details(known, kept, names);
	}
	text_free(&name);
}

void captured_files_apply(struct call *call, struct descriptors *table, uint64_t time)
{
	struct text *seen = call->descriptors ? &call->descriptors->seen : NULL;
	struct kept_file kept;

	if (!seen)
		return;
	for (size_t at = 0; at < seen->len; at += kept.names_size) {
		memcpy(&kept, seen->data + at, sizeof(kept));
		at += sizeof(kept);
		table->files->is_captured = true;
		apply(table, &kept, seen->data + at, time);
	}
	seen->len = 0;
}

#include "model/descriptors.h"

#include <fcntl.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "model/pid_directory.h"

struct call_descriptors *descriptors_of_call(struct call *call)
{
	if (!call->descriptors)
		call->descriptors = xcalloc(1, sizeof(*call->descriptors));
	return call->descriptors;
}

void descriptors_pin(struct call *call, const struct descriptors *table, int fd, int argument)
{
	const struct slot *slot = descriptors_slot(table, fd);

	if (!slot || !slot->description)
		return;
	struct call_descriptors *pinned = descriptors_of_call(call);

	if (pinned->count == PINS_MAX)
		return;
	pinned->pins[pinned->count].fd = fd;
	pinned->pins[pinned->count].argument = argument;
	pinned->pins[pinned->count++].description = description_hold(slot->description);
}

void descriptors_unpin(struct call *call)
{
	struct call_descriptors *pinned = call->descriptors;

	while (pinned && pinned->count)
		description_release(pinned->pins[--pinned->count].description);
}

void descriptors_free_call(struct call *call)
{
	descriptors_unpin(call);
	if (call->descriptors)
		text_free(&call->descriptors->seen);
	free(call->descriptors);
	call->descriptors = NULL;
}

struct description *descriptors_before(const struct call *call, int fd)
{
	const struct call_descriptors *pinned = call->descriptors;

	for (unsigned i = 0; pinned && i < pinned->count; i++)
		if (pinned->pins[i].fd == fd)
			return pinned->pins[i].description;
	const struct slot *slot = call->task ? descriptors_slot(call->task->descriptors, fd) : NULL;

	return slot && slot->since <= call->start ? slot->description : NULL;
}

const char *descriptors_argument_path(const struct call *call, unsigned index)
{
	const struct call_descriptors *pinned = call->descriptors;

	for (unsigned i = 0; pinned && i < pinned->count; i++)
		if (pinned->pins[i].argument == (int)index)
			return pinned->pins[i].description->name;
	return NULL;
}

static void put_socket(struct text *out, const struct description *socket)
{
	text_put(out, socket->protocol);
	if (!socket->local && !socket->peer) {
		text_put(out, strchrnul(socket->name, ':'));
		return;
	}
	text_put(out, ":[");
	text_put(out, socket->local ? socket->local : "?");
	if (socket->peer) {
		text_put(out, "->");
		text_put(out, socket->peer);
	}
	text_char(out, ']');
}

static const struct description *described(const struct call *call, int fd, enum memory_time time)
{
	if (time == MEMORY_BEFORE)
		return descriptors_before(call, fd);
	const struct slot *slot = call->task ? descriptors_slot(call->task->descriptors, fd) : NULL;

	return slot ? slot->description : NULL;
}

/* The one that can be added to this description's name, or 0. */
static unsigned detail_of(const struct description *description, const struct call *call)
{
	bool is_eventfd = !strcmp(description->name, EVENTFD_NAME);

	/* Their state changes unseen, so only what was captured for this call counts. */
	if (is_eventfd || !strcmp(description->name, SIGNALFD_NAME))
		return !description->detail || description->state_time < call->start ? 0
		       : is_eventfd ? DETAIL_EVENTFD
				    : DETAIL_SIGNALFD;
	if (description->name[0] == '/')
		return description->detail ? DETAIL_DEVICE : 0;
	if (!strcmp(description->name, PIDFD_NAME))
		return description->detail ? DETAIL_PIDFD : 0;
	return description->ends || description->protocol || description->detail ? DETAIL_SOCKET
										 : 0;
}

/* Only where the id means the same to the caller as to us. */
static void put_name_of_process(struct text *out, const struct task *asker, const char *detail,
				const struct style *style)
{
	int32_t id = (int32_t)strtol(detail + strcspn(detail, "-0123456789"), NULL, 10);
	struct pid_owner owner;

	if (id > 0 && asker->pids && asker->pids->find(asker->pids, asker, id, &owner) &&
	    owner.id == id && *owner.comm) {
		text_char(out, '<');
		escape_bracketed(out, owner.comm, style->escape);
		text_char(out, '>');
	}
}

void descriptors_print(struct text *out, const struct call *call, int fd, enum memory_time time,
		       const struct style *style)
{
	const struct description *description = described(call, fd, time);

	if (!description)
		return;
	unsigned detail = style->descriptors == DETAIL_PATH
				  ? 0
				  : style->descriptors & detail_of(description, call);

	if (!detail && !(style->descriptors & DETAIL_PATH))
		return;
	text_char(out, '<');
	if (detail == DETAIL_SOCKET && description->ends)
		text_put(out, description->ends);
	else if (detail == DETAIL_SOCKET && description->protocol)
		put_socket(out, description);
	else if (detail && detail != DETAIL_DEVICE)
		text_put(out, description->detail);
	else
		escape_bracketed(out, description->name, style->escape);
	if (detail == DETAIL_PIDFD && style->pids & PID_COMM)
		put_name_of_process(out, call->task, description->detail, style);
	if (detail == DETAIL_DEVICE) {
		text_char(out, '<');
		text_put(out, description->detail);
		text_char(out, '>');
	}
	text_put(out, !description->deleted ? ">" : fd == AT_FDCWD ? " (deleted)>" : ">(deleted)");
	if (description->doubted_call && description->doubted_call >= call->start)
		text_put(out, "(moved?)");
}

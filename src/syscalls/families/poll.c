/* Waiting for descriptors: poll, select and epoll. */
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "syscalls/families.h"

/* How much of a select() set the fixed fetches take: FD_SETSIZE descriptors. */
#define USUAL_SET_SIZE 128
#define DESCRIBED_MAX (8 * USUAL_SET_SIZE)
/* The C library leaves these out. */
#define EPOLLNVAL 0x20
#define POLL_BUSY_LOOP 0x8000
/* Where select() keeps its arguments. */
enum {
	SELECT_COUNT,
	SELECT_FIRST_SET,
	SELECT_TIMEOUT = 4
};

CONSTANTS(close_on_exec_flags, "O_", O_CLOEXEC);
CONSTANTS(poll_events, "POLL", POLLIN, POLLPRI, POLLOUT, POLLERR, POLLHUP, POLLNVAL, POLLRDNORM,
	  POLLRDBAND, POLLWRNORM, POLLWRBAND, POLLMSG, POLLREMOVE, POLLRDHUP, POLL_BUSY_LOOP);
static CONSTANTS(epoll_events, "EPOLL", EPOLLIN, EPOLLPRI, EPOLLOUT, EPOLLERR, EPOLLHUP, EPOLLNVAL,
		 EPOLLRDNORM, EPOLLRDBAND, EPOLLWRNORM, EPOLLWRBAND, EPOLLMSG, EPOLLRDHUP,
		 EPOLLEXCLUSIVE, EPOLLWAKEUP, EPOLLONESHOT, EPOLLET);
static CONSTANTS(epoll_operations, "EPOLL_CTL_", EPOLL_CTL_ADD, EPOLL_CTL_DEL, EPOLL_CTL_MOD);
static CONSTANTS(epoll_flags, "EPOLL_", EPOLL_CLOEXEC);
static CONSTANTS(eventfd_flags, "EFD_", EFD_SEMAPHORE, EFD_CLOEXEC, EFD_NONBLOCK);

static void print_pollfd(struct view *view, const void *bytes)
{
	struct pollfd entry;

	memcpy(&entry, bytes, sizeof(entry));
	put(view, "{fd=");
	print_fd(view, entry.fd);
	if (entry.fd >= 0) {
		put(view, ", events=");
		print_flags(view, &poll_events, (uint16_t)entry.events);
	}
	put(view, "}");
}

static OBJECT(a_pollfd, sizeof(struct pollfd), print_pollfd);

SHOW(show_poll_list)
{
	print_array(view, &a_pollfd, value, (uint32_t)view->args[1]);
}

/* The kernel writes only revents, so the list can still be read at the end. */
PLAN(plan_poll_list)
{
	as_array.plan(plan, &(struct item){.object = &a_pollfd, .length = 1});
	uint32_t outer = plan->base.parent;

	plan->base.parent = (uint32_t)plan->tree.count;
	plan_descriptor(plan, operand_member(offsetof(struct pollfd, fd), sizeof(int32_t)));
	plan->base.parent = outer;
	plan->base.when = FETCH_OUT;
	plan_elements(plan, operand_int(plan, 1), a_pollfd.size, FETCH_BYTES_MAX / a_pollfd.size);
}

POINTER_TYPE(as_poll_list, show_poll_list, plan_poll_list);

/* Lists the entries that have revents; false if the list was not captured. */
static bool print_ready_list(struct view *view, uint64_t ready)
{
	uint32_t limit = view_abbreviated(view) ? view->style->string_limit : UINT32_MAX;
	struct pollfd entry;
	uint64_t found = 0;

	for (uint32_t i = 0; i < (uint32_t)view->args[1] && found < ready && found < limit; i++) {
		if (!view_peek(view, MEMORY_AFTER, view->args[0] + i * sizeof(entry), &entry,
			       sizeof(entry)))
			break;
		if (!entry.revents)
			continue;
		put(view, found++ ? ", {fd=" : " ([{fd=");
		text_int(view->out, entry.fd);
		put(view, ", revents=");
		print_flags(view, &poll_events, (uint16_t)entry.revents);
		put(view, "}");
	}
	if (found)
		put(view, found < ready ? ", ...]" : "]");
	return found;
}

/* Goes on with the time that was left, if the item names its type, and ends the note. */
static void end_note(struct view *view, const struct item *item, uint64_t timeout,
		     const char *label)
{
	uint64_t left[2];

	if (item->object && view_load(view, MEMORY_AFTER, timeout, item->object, left)) {
		put(view, label);
		print_object(view, item->object, left);
	}
	put(view, ")");
}

SHOW(show_polled)
{
	text_uint(view->out, value);
	if (!value)
		put(view, " (Timeout)");
	else if (print_ready_list(view, value))
		end_note(view, item, view->args[2], ", left ");
}

/* Prints no more than limit of them, and returns how many. */
static uint64_t print_set_members(struct view *view, const uint8_t *set, uint64_t limit,
				  bool described)
{
	uint64_t found = 0;

	for (int fd = 0; fd < (int)view->args[SELECT_COUNT] && found < limit; fd++) {
		if (!(set[fd / 8] >> fd % 8 & 1))
			continue;
		put(view, found++ ? " " : "");
		if (described)
			print_fd(view, fd);
		else
			text_int(view->out, fd);
	}
	return found;
}

static const uint8_t *captured_set(struct view *view, uint64_t address)
{
	int count = (int)view->args[SELECT_COUNT];

	return count > 0 ? view_struct(view, view->time, address, ((size_t)count + 7) / 8).data
			 : NULL;
}

SHOW(show_fd_set)
{
	const uint8_t *set = captured_set(view, value);

	if (!set) {
		print_address(view, value);
		return;
	}
	put(view, "[");
	print_set_members(view, set, UINT64_MAX, true);
	put(view, "]");
}

PLAN(plan_fd_set)
{
	struct operand bytes = operand_argument(plan, SELECT_COUNT);

	bytes.offset = 7;
	bytes.shift = 3;
	bytes.mask = UINT32_MAX >> 3;
	plan_add(plan, (struct fetch){FETCH_DESCRIPTOR, FETCH_ENTRY, plan->base.parent,
				      plan->base.address, operand_int(plan, SELECT_COUNT),
				      .limit = DESCRIBED_MAX});
	plan->base.usual = USUAL_SET_SIZE;
	plan_elements(plan, bytes, 1, FETCH_BYTES_MAX);
	plan->base.when = FETCH_OUT;
	plan_elements(plan, bytes, 1, FETCH_BYTES_MAX);
}

POINTER_TYPE(as_fd_set, show_fd_set, plan_fd_set);

SHOW(show_selected)
{
	static const char *const labels[] = {"in [", "out [", "except ["};
	uint64_t unseen = value;

	text_uint(view->out, value);
	size_t start = view->out->len;

	put(view, value ? "" : " (Timeout)");
	for (size_t i = 0; value && i < COUNT_OF(labels); i++) {
		uint64_t address = view->args[SELECT_FIRST_SET + i];
		size_t end = view->out->len;

		if (!address)
			continue;
		const uint8_t *set = captured_set(view, address);

		if (!set) {
			view->out->len = start;
			return;
		}
		put(view, end == start ? " (" : ", ");
		put(view, labels[i]);
		/* The kernel leaves alone the bits above the last descriptor that it has room for.
		 */
		uint64_t found = print_set_members(view, set, unseen, false);

		unseen -= found;
		if (found)
			put(view, "]");
		else
			view->out->len = end;
	}
	if (!value)
		return;
	/* One set that is given twice keeps only its last answer, which may be empty. */
	bool is_empty = view->out->len == start;

	put(view, is_empty ? " (" : "");
	end_note(view, item, view->args[SELECT_TIMEOUT], is_empty ? "left " : ", left ");
}

/* A time-out that the kernel counts down. */
PLAN(plan_time_left)
{
	plan_object(plan, item->object);
	plan->base.when = FETCH_OUT;
	plan_object(plan, item->object);
}

SHOW(show_timeout)
{
	print_pointer(view, item->object, value);
}

static void print_epoll_event(struct view *view, const void *bytes)
{
	struct epoll_event event;

	memcpy(&event, bytes, sizeof(event));
	put(view, "{events=");
	print_flags(view, &epoll_events, event.events);
	print_uint(view, ", data={u32=", event.data.u32);
	print_uint(view, ", u64=", event.data.u64);
	put(view, "}}");
}

/* x86 packs it, and Arm does not. */
struct packed_event {
	uint32_t events;
	uint64_t data;
} __attribute__((packed));
struct padded_event {
	uint32_t events;
	uint64_t data;
};

#define RECORD struct packed_event
static STRUCT(a_packed_event, HIDDEN(events), HIDDEN(data));
#undef RECORD
#define RECORD struct padded_event
static STRUCT(a_padded_event, HIDDEN(events), HIDDEN(data));
#undef RECORD

static const struct object *event_layout(struct dialect dialect)
{
	return abi_is_arm(dialect.abi) ? &a_padded_event : &a_packed_event;
}

#define RECORD struct epoll_event
static const struct object an_epoll_event = {MEMBERS(HIDDEN(events), HIDDEN(data)),
					     .print = print_epoll_event, .layout = event_layout};
#undef RECORD
static TEXT_TYPE(as_polled, show_polled);
static TEXT_TYPE(as_selected, show_selected);
static POINTER_TYPE(as_timeout, show_timeout, plan_time_left);

#define FD_SETS \
	INT(nfds), ARG(readfds, as_fd_set, .flow = FLOW_REWRITTEN), \
		ARG(writefds, as_fd_set, .flow = FLOW_REWRITTEN), \
		ARG(exceptfds, as_fd_set, .flow = FLOW_REWRITTEN)
#define TIMEOUT(object_) ARG(timeout, as_timeout, .object = &(object_), .flow = FLOW_REWRITTEN)
#define EPOLL_WAIT FD(epfd), ARRAY_OUT(events, an_epoll_event), INT(maxevents)

static const struct variant epoll_cases[] = {CASE(EPOLL_CTL_DEL, PTR(event))};

static const struct row rows[] = {
	CALL(poll, DESC, RET(as_polled), ARG(fds, as_poll_list), UINT(nfds), INT(timeout)),
	CALL(ppoll, DESC, RET(as_polled, .object = &a_timespec), ARG(fds, as_poll_list), UINT(nfds),
	     TIMEOUT(a_timespec), SIGNAL_SET(sigmask, 4), ULONG(sigsetsize)),
	CALL(select, DESC, RET(as_selected, .object = &a_timeval), FD_SETS, TIMEOUT(a_timeval)),
	CALL(pselect6, DESC, RET(as_selected, .object = &a_timespec), FD_SETS, TIMEOUT(a_timespec),
	     ARG(sigmask, as_mask_and_size)),
	CALL(epoll_create, DESC, RET_FD, INT(size)),
	CALL(epoll_create1, DESC, RET_FD, FLAGS(flags, epoll_flags)),
	CALL(epoll_ctl, DESC, RET_INT, FD(epfd), CHOICE(op, epoll_operations), FD(fd),
	     BY_COMMAND(1, UINT32_MAX, epoll_cases, IN(event, an_epoll_event))),
	CALL(epoll_wait, DESC, RET_INT, EPOLL_WAIT, INT(timeout)),
	CALL(epoll_pwait, DESC, RET_INT, EPOLL_WAIT, INT(timeout),
	     SIGNAL_SET(sigmask, 5, .flow = FLOW_OUT), ULONG(sigsetsize)),
	CALL(epoll_pwait2, DESC, RET_INT, EPOLL_WAIT, OUT(timeout, a_timespec64),
	     SIGNAL_SET(sigmask, 5, .flow = FLOW_OUT), ULONG(sigsetsize)),
	CALL(eventfd, DESC, RET_FD, UINT(initval)),
	CALL(eventfd2, DESC, RET_FD, UINT(initval), FLAGS(flags, eventfd_flags)),
	LIKE(_newselect, select),
	LIKE_BUT(ppoll_time64, ppoll, WIDE_TIME),
	LIKE_BUT(pselect6_time64, pselect6, WIDE_TIME),
};

FAMILY(poll_family, rows);

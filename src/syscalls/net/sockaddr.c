#include "syscalls/net/sockaddr.h"

#include <netinet/in.h>
#include <sys/param.h>
#include <sys/un.h>

#include "syscalls/net/address_forms.h"

/* The smallest page that any kernel has. */
#define PAGE_MIN 4096

struct address {
	union {
		sa_family_t family;
		struct sockaddr_in6 in6;
		struct sockaddr_un un;
		struct sockaddr_storage storage;
		uint8_t bytes[SOCKADDR_SIZE];
	};
	size_t size;  /* as the call has it */
	size_t known; /* how much of that was captured */
};

static void print_unix(struct view *view, const struct address *address)
{
	const char *path = address->un.sun_path;
	size_t room = MIN(address->known - sizeof(sa_family_t), sizeof(address->un.sun_path));
	bool abstract = !path[0];
	size_t size = abstract ? room - 1 : strnlen(path, room);
	bool open_ended = room < sizeof(address->un.sun_path) && (abstract || size == room);

	put(view, abstract ? "sun_path=@" : "sun_path=");
	print_quoted(view, path + abstract, size, open_ended && address->known < address->size);
}

/* A kernel with neither BPF nor eprobes gives only the port and the host, from a tracepoint. */
static bool print_port_and_host(struct view *view, const struct address *address)
{
	if (address->family == AF_INET && address->size >= sizeof(struct sockaddr_in) &&
	    address->known >= END_OF(struct sockaddr_in, sin_addr)) {
		print_ipv4_address(view, address->bytes, address->size);
		return true;
	}
	if (address->family != AF_INET6 || address->known < END_OF(struct sockaddr_in6, sin6_addr))
		return false;
	if (address->known >= sizeof(address->in6)) {
		print_ipv6_address(view, address->bytes, address->size);
		return true;
	}
	put(view, "sin6_port=");
	print_big_endian(view, address->in6.sin6_port, sizeof(in_port_t));
	put(view, ", sin6_addr=");
	print_host(view, "sin6_addr", AF_INET6, &address->in6.sin6_addr, sizeof(struct in6_addr));
	put(view, ", ...");
	return true;
}

static void print_family_data(struct view *view, const struct address *address)
{
	bool cut = address->known < address->size;
	const struct address_form *form = cut ? NULL : address_form(address->family, address->size);

	if (address->family == AF_UNIX) {
		print_unix(view, address);
	} else if (form && form->print) {
		form->print(view, address->bytes, address->size);
	} else if (form) {
		print_members(view, form->object, address->bytes, address->size);
	} else if (!cut || !print_port_and_host(view, address)) {
		put(view, "sa_data=");
		print_quoted(view, address->bytes + sizeof(sa_family_t),
			     address->known - sizeof(sa_family_t), cut);
	}
}

static int print_known(struct view *view, const void *bytes, size_t known, size_t size)
{
	struct address address = {.size = MIN(size, SOCKADDR_SIZE)};

	address.known = MIN(known, address.size);
	memcpy(address.bytes, bytes, address.known);
	put(view, "{sa_family=");
	print_choice(view, &address_families, address.family);
	if (address.size > sizeof(sa_family_t))
		put(view, ", ");
	if (address.known > sizeof(sa_family_t))
		print_family_data(view, &address);
	else if (address.known < size)
		put(view, "...");
	put(view, "}");
	return address.family;
}

int print_sockaddr(struct view *view, uint64_t pointer, uint64_t size)
{
	struct span span = {0};

	if (size >= sizeof(sa_family_t) && size <= INT32_MAX)
		span = view_struct(view, view->time, pointer, sizeof(sa_family_t));
	/* A copy that stops where a page does has met one that cannot be read. */
	if (span.data &&
	    (span.size >= MIN(size, SOCKADDR_SIZE) || (pointer + span.size) % PAGE_MIN))
		return print_known(view, span.data, span.size, size);
	print_address(view, pointer);
	return -1;
}

SHOW(show_inner_sockaddr)
{
	print_known(view, view->member, item->size, item->size);
}

SHOW(show_sockaddr)
{
	print_sockaddr(view, value, (uint32_t)view->args[item->length]);
}

SHOW(show_sockaddr_out)
{
	uint32_t room;
	uint32_t size;

	if (view_peek(view, MEMORY_BEFORE, view->args[item->length], &room, sizeof(room)) &&
	    view_peek(view, MEMORY_AFTER, view->args[item->length], &size, sizeof(size)))
		print_sockaddr(view, value, MIN(size, room));
	else
		print_address(view, value);
}

PLAN(plan_sockaddr)
{
	plan_elements(plan,
		      item->flow == FLOW_OUT ? operand_pointed(plan, item->length)
					     : operand_int(plan, item->length),
		      1, SOCKADDR_SIZE);
}

POINTER_TYPE(as_sockaddr, show_sockaddr, plan_sockaddr);
POINTER_TYPE(as_sockaddr_out, show_sockaddr_out, plan_sockaddr);
TEXT_TYPE(as_inner_sockaddr, show_inner_sockaddr);

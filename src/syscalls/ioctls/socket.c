/* The requests of sockets and network interfaces. */
#include <sys/param.h>
#include <sys/socket.h>

#include <linux/if_arp.h>
#include <linux/sockios.h>

#include <asm/sockios.h>

#include "syscalls/ioctls.h"
#include "syscalls/net/sockaddr.h"
#include "syscalls/net/values.h"

/* The kernel keeps each device's own length. These are the usual ones. */
static const struct {
	uint16_t type;
	uint8_t length;
} hardware_lengths[] = {
	{ARPHRD_NETROM, 7},
	{ARPHRD_ETHER, 6},
	{ARPHRD_AX25, 7},
	{ARPHRD_IEEE802, 6},
	{ARPHRD_ARCNET, 1},
	{ARPHRD_DLCI, 2},
	{ARPHRD_EUI64, 8},
	{ARPHRD_ROSE, 5},
	{ARPHRD_X25, 5},
	{ARPHRD_MCTP, 1},
	{ARPHRD_TUNNEL, 4},
	{ARPHRD_LOOPBACK, 6},
	{ARPHRD_LOCALTLK, 1},
	{ARPHRD_FDDI, 6},
	{ARPHRD_SIT, 4},
	{ARPHRD_IPDDP, 4},
	{ARPHRD_IPGRE, 4},
	{ARPHRD_PIMREG, 4},
	{ARPHRD_HIPPI, 6},
	{ARPHRD_IRDA, 4},
	{ARPHRD_IEEE80211, 6},
	{ARPHRD_IEEE80211_PRISM, 6},
	{ARPHRD_IEEE80211_RADIOTAP, 6},
	{ARPHRD_IEEE802154, 8},
	{ARPHRD_IEEE802154_MONITOR, 8},
	{ARPHRD_PHONET, 1},
	{ARPHRD_PHONET_PIPE, 1},
	{ARPHRD_CAIF, 1},
	{ARPHRD_6LOWPAN, 8},
	{ARPHRD_VSOCKMON, 8},
};

SHOW(show_hardware)
{
	const struct sockaddr *address = (const void *)view->member;
	size_t length = sizeof(address->sa_data);

	for (size_t i = 0; i < COUNT_OF(hardware_lengths); i++)
		if (hardware_lengths[i].type == address->sa_family)
			length = hardware_lengths[i].length;
	put(view, "{sa_family=");
	print_choice(view, &hardware_types, address->sa_family);
	put(view, ", sa_data=");
	size_t start = view->out->len;

	put_hardware_address(view, address->sa_data, length);
	restyle_as_bytes(view, start, address->sa_data, sizeof(address->sa_data));
	put(view, "}");
}

SHOW(show_name)
{
	print_bounded_string(view, value, IFNAMSIZ);
}

PLAN(plan_name)
{
	plan_string(plan, IFNAMSIZ);
}

static TEXT_TYPE(as_hardware, show_hardware);
static FLAT_TYPE(as_interface_name, show_name, plan_name);

#define RECORD struct ifmap
static STRUCT(a_map, HEXED(mem_start), HEXED(mem_end), HEXED(base_addr), HEXED(irq), HEXED(dma),
	      HEXED(port));
#undef RECORD

/* The map is the largest member of the union, so it gives the struct its size in each ABI. */
#define RECORD struct ifreq
#define WITH_MAP(...) \
	MEMBERS(MEMBER_AT("", ifr_map, as_struct, .object = &a_map, .hidden = true), __VA_ARGS__)
#define INTERFACE(...) ((const struct object){WITH_MAP(__VA_ARGS__)})
#define ITS_NAME(...) MEMBER_AT("ifr_name", ifr_name, as_chars, __VA_ARGS__)
/* The members are macros, which MEMBER() would expand before it quoted them. */
#define SETS_ITS(request, field, ...) \
	SETS(request, INTERFACE(ITS_NAME(), MEMBER_AT(#field, field, __VA_ARGS__)))
#define GETS_ITS(request, field, ...) \
	EXTENDS(request, INTERFACE(ITS_NAME(), MEMBER_AT(#field, field, __VA_ARGS__, AFTER)))

static const struct object a_listed_interface = {
	WITH_MAP(ITS_NAME(), MEMBER_AT("ifr_addr", ifr_addr, as_inner_sockaddr))};
static const struct object a_name_lookup = {
	WITH_MAP(MEMBER_AT("ifr_ifindex", ifr_ifindex, as_signed), ITS_NAME(AFTER))};
static const struct object an_index = {WITH_MAP(MEMBER_AT("ifr_ifindex", ifr_ifindex, as_ifindex))};
#undef RECORD

#define RECORD struct ifconf
static void print_room(struct view *view, int size)
{
	int unit = (int)layout_size(&a_listed_interface, view_dialect(view));

	text_int(view->out, size);
	if (size > 0 && size % unit == 0)
		text_printf(view->out, " /* %d * sizeof(struct ifreq) */", size / unit);
}

SHOW(show_room)
{
	if (((const RECORD *)view->record)->ifc_buf)
		print_room(view, (int)value);
}

/* With no buffer the call asks how much room is needed, and only the answer is shown. */
SHOW(show_list_end)
{
	RECORD list;

	if (!view_load(view, MEMORY_BEFORE, value, item->object, &list) || list.ifc_buf) {
		as_any_closing.print(view, item, value);
		return;
	}
	if (view_load(view, MEMORY_AFTER, value, item->object, &list))
		print_room(view, list.ifc_len);
	else
		put(view, "...");
	put(view, ", ifc_buf=NULL}");
}

SHOW(show_interfaces)
{
	int32_t size = (int32_t)view_length(view, item);

	if (view_succeeded(view))
		print_array(view, &a_listed_interface, value,
			    (size_t)MAX(size, 0) /
				    layout_size(&a_listed_interface, view_dialect(view)));
	else
		print_address(view, value);
}

PLAN(plan_interfaces)
{
	size_t unit = layout_size(&a_listed_interface, plan->dialect);

	plan_elements(plan, operand_length(plan, item), 1, plan_array_limit(plan, unit) * unit);
}

static TEXT_TYPE(as_room, show_room);
static POINTER_TYPE(as_list_end, show_list_end, plan_any_outcome);
static POINTER_TYPE(as_interfaces, show_interfaces, plan_interfaces);
static STRUCT(a_list, MEMBER(ifc_len, as_room), MEMBER(ifc_len, as_room, AGAIN, OPTIONAL),
	      MEMBER_AT("ifc_buf", ifc_buf, as_interfaces, LENGTH_IN(ifc_len), AFTER));
#undef RECORD

#define RECORD struct ifreq
static const struct variant cases[] = {
	GETS(SIOCATMARK, an_int),
	GETS(SIOCOUTQNSD, an_int),
	GETS(FIOGETOWN, an_int),
	SETS(FIOSETOWN, an_int),
	GETS(SIOCGPGRP, an_int),
	SETS(SIOCSPGRP, an_int),
	GETS(SIOCGIFENCAP, an_int),
	SETS(SIOCSIFENCAP, an_int),
	CASE(SIOCGIFCONF, OPENING(arg, a_list), CLOSING(arg, as_list_end, a_list, IOCTL_ARGUMENT)),
	EXTENDS(SIOCGIFNAME, a_name_lookup),
	SETS(SIOCBRADDIF, an_index),
	SETS(SIOCBRDELIF, an_index),
	GETS_ITS(SIOCGIFINDEX, ifr_ifindex, as_signed),
	SETS_ITS(SIOCSIFNAME, ifr_newname, as_chars),
	GETS_ITS(SIOCGIFFLAGS, ifr_flags, as_flags, .constants = &interface_flags),
	SETS_ITS(SIOCSIFFLAGS, ifr_flags, as_flags, .constants = &interface_flags),
	GETS_ITS(SIOCGIFADDR, ifr_addr, as_inner_sockaddr),
	SETS_ITS(SIOCSIFADDR, ifr_addr, as_inner_sockaddr),
	GETS_ITS(SIOCGIFDSTADDR, ifr_dstaddr, as_inner_sockaddr),
	SETS_ITS(SIOCSIFDSTADDR, ifr_dstaddr, as_inner_sockaddr),
	GETS_ITS(SIOCGIFBRDADDR, ifr_broadaddr, as_inner_sockaddr),
	SETS_ITS(SIOCSIFBRDADDR, ifr_broadaddr, as_inner_sockaddr),
	GETS_ITS(SIOCGIFNETMASK, ifr_netmask, as_inner_sockaddr),
	SETS_ITS(SIOCSIFNETMASK, ifr_netmask, as_inner_sockaddr),
	GETS_ITS(SIOCGIFHWADDR, ifr_hwaddr, as_hardware),
	SETS_ITS(SIOCSIFHWADDR, ifr_hwaddr, as_hardware),
	GETS_ITS(SIOCGIFMETRIC, ifr_metric, as_signed),
	SETS_ITS(SIOCSIFMETRIC, ifr_metric, as_signed),
	GETS_ITS(SIOCGIFMTU, ifr_mtu, as_signed),
	SETS_ITS(SIOCSIFMTU, ifr_mtu, as_signed),
	GETS_ITS(SIOCGIFTXQLEN, ifr_qlen, as_signed),
	SETS_ITS(SIOCSIFTXQLEN, ifr_qlen, as_signed),
	GETS_ITS(SIOCGIFSLAVE, ifr_slave, as_chars),
	SETS_ITS(SIOCSIFSLAVE, ifr_slave, as_chars),
	GETS_ITS(SIOCGIFMAP, ifr_map, as_struct, .object = &a_map),
	SETS_ITS(SIOCSIFMAP, ifr_map, as_struct, .object = &a_map),
	SETS_ITS(SIOCSIFHWBROADCAST, ifr_hwaddr, as_hardware),
	SETS_ITS(SIOCADDMULTI, ifr_hwaddr, as_hardware),
	SETS_ITS(SIOCDELMULTI, ifr_hwaddr, as_hardware),
	CASE(SIOCPROTOPRIVATE, HEX(arg)),
	CASE(SIOCDEVPRIVATE, HEX(arg)),
	CASE(SIOCBRADDBR, ARG(arg, as_interface_name)),
	CASE(SIOCBRDELBR, ARG(arg, as_interface_name)),
};
#undef RECORD

REQUESTS_THEN(socket_requests, cases, ITEMS(PTR(arg)));

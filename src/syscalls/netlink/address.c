/* NETLINK_ROUTE's messages about an interface's addresses, their labels and its IP settings. */
#include <linux/if_addr.h>
#include <linux/if_addrlabel.h>
#include <linux/netconf.h>

#include "syscalls/netlink/rtnetlink.h"
#include "syscalls/newest.h"

static CONSTANTS(address_flags, "IFA_F_", IFA_F_SECONDARY, IFA_F_NODAD, IFA_F_OPTIMISTIC,
		 IFA_F_DADFAILED, IFA_F_HOMEADDRESS, IFA_F_DEPRECATED, IFA_F_TENTATIVE,
		 IFA_F_PERMANENT, IFA_F_MANAGETEMPADDR, IFA_F_NOPREFIXROUTE, IFA_F_MCAUTOJOIN,
		 IFA_F_STABLE_PRIVACY);

#define RECORD struct ifa_cacheinfo
static STRUCT(a_lifetime, UNSIGNED(ifa_prefered), UNSIGNED(ifa_valid), UNSIGNED(cstamp),
	      UNSIGNED(tstamp));
#undef RECORD

#define RECORD struct ifaddrmsg
static STRUCT(an_interface_address, FAMILY_OF(ifa_family), UNSIGNED(ifa_prefixlen),
	      ANY_OF(ifa_flags, address_flags), ONE_OF(ifa_scope, route_scopes),
	      IFINDEX(ifa_index));
#undef RECORD

static ATTRIBUTES(address_attributes, "IFA_", RAW(IFA_UNSPEC), HOST(IFA_ADDRESS), HOST(IFA_LOCAL),
		  TEXT(IFA_LABEL), HOST(IFA_BROADCAST), HOST(IFA_ANYCAST),
		  ATTR(IFA_CACHEINFO, AS_STRUCT(a_lifetime)), HOST(IFA_MULTICAST),
		  ATTR(IFA_FLAGS, AS_VALUE(as_flags, 4, .constants = &address_flags)),
		  U32(IFA_RT_PRIORITY), S32(IFA_TARGET_NETNSID), RAW(IFA_PROTO), U32(IFA_MC_USERS));

const struct payload address_body = {AS_BODY(an_interface_address, &address_attributes)};

#define RECORD struct ifaddrlblmsg
static STRUCT(a_label, FAMILY_OF(ifal_family), UNSIGNED(ifal_prefixlen), UNSIGNED(ifal_flags),
	      IFINDEX(ifal_index), UNSIGNED(ifal_seq));
#undef RECORD

static ATTRIBUTES(label_attributes, "IFAL_", HOST(IFAL_ADDRESS), U32(IFAL_LABEL));

const struct payload address_label_body = {AS_BODY(a_label, &label_attributes)};

#define RECORD struct netconfmsg
static STRUCT(a_configuration, FAMILY_OF(ncm_family));
#undef RECORD

static ATTRIBUTES(settings, "NETCONFA_", RAW(NETCONFA_UNSPEC), INTERFACE(NETCONFA_IFINDEX),
		  S32(NETCONFA_FORWARDING), S32(NETCONFA_RP_FILTER), S32(NETCONFA_MC_FORWARDING),
		  S32(NETCONFA_PROXY_NEIGH), S32(NETCONFA_IGNORE_ROUTES_WITH_LINKDOWN),
		  S32(NETCONFA_INPUT), S32(NETCONFA_BC_FORWARDING), S32(NETCONFA_FORCE_FORWARDING));

const struct payload configuration_body = {AS_BODY(a_configuration, &settings)};

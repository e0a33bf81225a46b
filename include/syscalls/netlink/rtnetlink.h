/* The bodies of NETLINK_ROUTE's messages, a file for each subject, and what those files share. */
#pragma once

#include "syscalls/netlink/attributes.h"

extern const struct payload link_body, link_statistics_body, multicast_database_body, address_body,
	address_label_body, configuration_body, route_body, rule_body, next_hop_body,
	cache_report_body, neighbour_body, neighbour_table_body, traffic_control_body,
	traffic_action_body, data_center_body;

extern const struct constants route_scopes, route_types;
extern const struct attribute_table bridge_attributes, bridge_port_attributes,
	bridge_family_attributes, bridge_statistics, virtual_function_list, virtual_port_list,
	virtual_port_attributes;
/* IFLA_STATS and IFLA_STATS64. */
payload_printer payload_link_counters, payload_link_counters64;

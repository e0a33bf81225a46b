/* The values that sockets' structs are made of: hosts, ports, interfaces and their constants. */
#pragma once

#include "syscalls/members.h"

extern const struct constants address_families, socket_types, internet_protocols, netlink_protocols,
	frame_types, hardware_types, interface_flags;

/* An interface's number, as if_nametoindex("lo") if it has a name. */
extern const struct type as_ifindex;
/* Numbers in network order, as htons(80). A frame type is named by item->constants. */
extern const struct type as_big_endian, as_frame_type;
/* As as_big_endian, but the same under every -X. */
extern const struct type as_swapped;
/* A struct in_addr or in6_addr, by the item's size. */
extern const struct type as_host;
/* Members that are arrays of bytes: as 01:02:03, and as a string all in hex. */
extern const struct type as_hardware_address, as_hex_bytes;
/* A char array whose last byte must be its NUL. */
extern const struct type as_terminated_chars;
/* A number in hex, with its name from item->constants in a comment under every -X but raw. */
extern const struct type as_commented_flags;
/* A mask whose bits' numbers have names, as 1<<TCP_LISTEN. */
extern const struct type as_bit_numbers;
/* In hex, filled with zeros to two characters for each byte. The 0x counts among them. */
extern const struct type as_padded_hex;
/* A clock_t, with its seconds in a comment. */
extern const struct type as_clock_ticks;

#define FAMILY_OF(field) ONE_OF(field, address_families)
#define IFINDEX(field) MEMBER(field, as_ifindex)
#define COMMENTED(field, table) MEMBER_AT(#field, field, as_commented_choice, .constants = &(table))
#define END_OF(record, field) (offsetof(record, field) + sizeof(((record *)0)->field))

/* Each of these prints as the type of the same name. */
void print_big_endian(struct view *view, uint64_t value, unsigned size);
void print_swapped(struct view *view, uint64_t value, unsigned size);
void print_frame_type(struct view *view, const struct constants *names, uint16_t value);
void print_terminated_chars(struct view *view, const char *chars, size_t room);
void print_ifindex(struct view *view, uint32_t index);
/* Bytes as a string all in hex, whatever -s and -x say. */
void print_hex_bytes(struct view *view, const void *bytes, size_t size);
void print_hardware_address(struct view *view, const void *bytes, size_t size);
/* The same in its readable form, whatever -X says. */
void put_hardware_address(struct view *view, const void *bytes, size_t size);
/* The size of an address of AF_INET or AF_INET6; 0 for another family. */
size_t host_size(int family);
/*
 * An address of this family, or its bytes in hex if it is of another or too short. If it is a
 * member, its name has just been written with a "=", and is given here too; else that is NULL.
 */
void print_host(struct view *view, const char *member, int family, const void *bytes, size_t size);
/* A constant whose name is known, or else is NULL, under each -X style. unknown may be NULL. */
void print_named(struct view *view, const char *name, const char *unknown, uint64_t value);
/* As as_bit_numbers, for a table in which bit N has the value N + first. */
void print_bit_numbers(struct view *view, const struct constants *table, uint64_t value,
		       unsigned first);
/*
 * Takes what was printed from start on as the readable form of these bytes. -X raw shows the bytes
 * in its place, and -X verbose shows both.
 */
void restyle_as_bytes(struct view *view, size_t start, const void *bytes, size_t size);

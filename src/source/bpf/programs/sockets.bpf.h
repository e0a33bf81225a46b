/* How the BPF program reads the addresses of a socket, for -yy. */
#pragma once

#include <stddef.h>

#include "kernel.bpf.h"
#include "wire/capture.h"

#include <bpf/bpf_endian.h>

/* Only the C library's headers have these as AF_UNIX and so on. */
#define FAMILY_UNIX 1
#define FAMILY_INET 2
#define FAMILY_INET6 10
#define FAMILY_NETLINK 16
/* IPPROTO_TCP, likewise. */
#define PROTOCOL_TCP 6

struct in6_addr {
	uint8_t bytes[16];
};

struct sock_common {
	uint32_t skc_daddr, skc_rcv_saddr;
	uint16_t skc_dport, skc_num;
	uint16_t skc_family;
	uint8_t skc_state;
	struct in6_addr skc_v6_daddr, skc_v6_rcv_saddr;
} RELOCATED;

struct sock {
	struct sock_common __sk_common; /* NOLINT(bugprone-reserved-identifier): the kernel's */
	uint16_t sk_protocol;
	struct socket *sk_socket;
} RELOCATED;

struct socket {
	struct file *file;
	struct sock *sk;
} RELOCATED;

struct sockaddr_un {
	uint16_t sun_family;
};

struct unix_address {
	int32_t len;
	struct sockaddr_un name[1];
} RELOCATED;

/* Absent where Unix sockets are a module. */
struct unix_sock {
	struct unix_address *addr;
	struct sock *peer;
} RELOCATED;

struct netlink_sock {
	uint32_t portid;
} RELOCATED;

static __always_inline struct sock *unix_peer(struct sock *sock)
{
	return bpf_core_type_exists(struct unix_sock)
		       ? BPF_CORE_READ((struct unix_sock *)sock, peer)
		       : 0;
}

/* These two return how many bytes they have filled. */
static __always_inline uint32_t take_unix_address(struct captured_socket *out, struct sock *sock)
{
	if (!bpf_core_type_exists(struct unix_sock))
		return 0;
	struct unix_address *address = BPF_CORE_READ((struct unix_sock *)sock, addr);
	uint64_t size = address ? (uint32_t)BPF_CORE_READ(address, len) : 0;

	barrier_var(size);
	if (size > sizeof(out->unix_address))
		return 0;
	return bpf_probe_read_kernel(out->unix_address, size, &address->name) ? 0 : size;
}

static __always_inline uint32_t take_internet_ends(struct captured_socket *out,
						   struct sock_common *common)
{
	struct captured_internet *ends = &out->internet;

	/* Like strace, -yy shows no address for a TCP socket that is only bound. */
	ends->peer_port = KERNEL_FIELD(common, skc_dport);
	if (!ends->peer_port && out->number == PROTOCOL_TCP &&
	    KERNEL_FIELD(common, skc_state) == BPF_TCP_CLOSE)
		return 0;
	ends->local_port = bpf_htons(KERNEL_FIELD(common, skc_num));
	if (out->family == FAMILY_INET) {
		*(uint32_t *)ends->local = KERNEL_FIELD(common, skc_rcv_saddr);
		*(uint32_t *)ends->peer = KERNEL_FIELD(common, skc_daddr);
	} else if (bpf_core_field_exists(common->skc_v6_daddr)) {
		bpf_probe_read_kernel(ends->local, sizeof(ends->local), &common->skc_v6_rcv_saddr);
		bpf_probe_read_kernel(ends->peer, sizeof(ends->peer), &common->skc_v6_daddr);
	}
	return sizeof(*ends);
}

/* Fills in all but the protocol's name and a Unix peer, and returns the size in use. */
static __always_inline uint32_t take_socket(struct captured_socket *out, struct sock *sock)
{
	uint32_t size = offsetof(struct captured_socket, internet);

	__builtin_memset(out, 0,
			 offsetof(struct captured_socket, internet) + sizeof(out->internet));
	out->family = KERNEL_FIELD(sock, __sk_common.skc_family);
	out->number = KERNEL_FIELD(sock, sk_protocol);
	if (out->family == FAMILY_UNIX)
		return size + take_unix_address(out, sock);
	if (out->family == FAMILY_INET || out->family == FAMILY_INET6)
		return size + take_internet_ends(out, &sock->__sk_common);
	if (out->family == FAMILY_NETLINK)
		out->id = BPF_CORE_READ((struct netlink_sock *)sock, portid);
	return size;
}

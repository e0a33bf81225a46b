/* What the decoders of ioctl share. Each file in ioctls/ has the requests of one kind of device. */
#pragma once

#include <linux/ioctl.h>

#include "syscalls/exchange.h"
#include "syscalls/families.h"

enum {
	IOCTL_REQUEST = 1,
	IOCTL_ARGUMENT = 2,
};

/* A request that reads its struct, that writes it, and that does both; see exchange.h. */
#define SETS(request, object) CASE(request, IN(arg, object))
#define GETS(request, object) CASE(request, OUT(arg, object))
#define EXTENDS(request, object) CASE(request, EXTENDED(arg, object, IOCTL_ARGUMENT))
#define ANSWERS(request, object) CASE(request, ANSWERED(arg, object, IOCTL_ARGUMENT))
#define ANSWERS_BY(request, object, reply) \
	CASE(request, ANSWERED_BY(arg, object, reply, IOCTL_ARGUMENT))
/* One that reads its struct, and then writes over it what is not shown. */
#define USES(request, object) CASE(request, IN(arg, object, .flow = FLOW_REWRITTEN))

/* The last argument, for the requests whose masked number is a case; for others, the items in rest.
 */
#define REQUESTS_MASKED(name_, cases, mask, rest) \
	const struct item name_[] = { \
		{.name = "", \
		 .variants = &(const struct variants){IOCTL_REQUEST, (mask), (cases), \
						      COUNT_OF(cases), (rest), ioctl_narrowed}}, \
		{0}}
#define REQUESTS_THEN(name, cases, rest) REQUESTS_MASKED(name, cases, UINT32_MAX, rest)
#define REQUESTS(name, cases) REQUESTS_THEN(name, cases, undecoded_requests)

/* By the type byte of the request. */
extern const struct item undecoded_requests[], terminal_requests[], socket_requests[],
	file_requests[], volume_requests[], clone_requests[], block_requests[], loop_requests[],
	perf_requests[], btrfs_requests[], console_requests[], input_requests[], video_requests[],
	rtc_requests[], ptp_requests[], scsi_requests[], ata_requests[], mtd_requests[],
	ubi_requests[], ubi_volume_requests[], gpio_requests[], kvm_requests[], mapper_requests[],
	random_requests[], namespace_requests[], nbd_requests[], watchdog_requests[],
	infrared_requests[], inotify_requests[], counter_requests[], userfault_requests[],
	seccomp_requests[], tee_requests[], epoll_requests[], identity_requests[], pidfd_requests[];

extern const struct constants input_events, input_axes;

/* The name of a request, or its parts as _IOC(...). */
extern const struct type as_ioctl_request;
/* The number in 32-bit code of a request whose number holds the size of a struct. */
uint32_t ioctl_narrowed(uint32_t request);
/* The name of each request that has a fixed number, until NULL. */
const char *ioctl_name_at(size_t index);

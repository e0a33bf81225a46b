/* The requests of userfaultfd. */
#include <linux/userfaultfd.h>

#include "syscalls/ioctls.h"
#include "syscalls/newest.h"

static CONSTANTS(features, "UFFD_FEATURE_", UFFD_FEATURE_PAGEFAULT_FLAG_WP, UFFD_FEATURE_EVENT_FORK,
		 UFFD_FEATURE_EVENT_REMAP, UFFD_FEATURE_EVENT_REMOVE,
		 UFFD_FEATURE_MISSING_HUGETLBFS, UFFD_FEATURE_MISSING_SHMEM,
		 UFFD_FEATURE_EVENT_UNMAP, UFFD_FEATURE_SIGBUS, UFFD_FEATURE_THREAD_ID,
		 UFFD_FEATURE_MINOR_HUGETLBFS, UFFD_FEATURE_MINOR_SHMEM, UFFD_FEATURE_EXACT_ADDRESS,
		 UFFD_FEATURE_WP_HUGETLBFS_SHMEM, UFFD_FEATURE_WP_UNPOPULATED, UFFD_FEATURE_POISON,
		 UFFD_FEATURE_WP_ASYNC, UFFD_FEATURE_MOVE, UFFD_FEATURE_RWP,
		 UFFD_FEATURE_RWP_ASYNC);
static BIT_NUMBERS(api_requests, "_UFFDIO_???", _UFFDIO_REGISTER, _UFFDIO_UNREGISTER, _UFFDIO_API);
static BIT_NUMBERS(range_requests, "UFFDIO_???", _UFFDIO_WAKE, _UFFDIO_COPY, _UFFDIO_ZEROPAGE,
		   _UFFDIO_WRITEPROTECT, _UFFDIO_CONTINUE, _UFFDIO_MOVE, _UFFDIO_POISON);
static CONSTANTS(register_modes, "UFFDIO_REGISTER_MODE_", UFFDIO_REGISTER_MODE_MISSING,
		 UFFDIO_REGISTER_MODE_WP, UFFDIO_REGISTER_MODE_MINOR, UFFDIO_REGISTER_MODE_RWP);
static CONSTANTS(copy_modes, "UFFDIO_COPY_", UFFDIO_COPY_MODE_DONTWAKE, UFFDIO_COPY_MODE_WP);
static CONSTANTS(zero_modes, "UFFDIO_ZEROPAGE_", UFFDIO_ZEROPAGE_MODE_DONTWAKE);
static CONSTANTS(protect_modes, "UFFDIO_WRITEPROTECT_MODE_", UFFDIO_WRITEPROTECT_MODE_WP,
		 UFFDIO_WRITEPROTECT_MODE_DONTWAKE);
static CONSTANTS(continue_modes, "UFFDIO_CONTINUE_MODE_", UFFDIO_CONTINUE_MODE_DONTWAKE,
		 UFFDIO_CONTINUE_MODE_WP);
static CONSTANTS(move_modes, "UFFDIO_MOVE_MODE_", UFFDIO_MOVE_MODE_DONTWAKE,
		 UFFDIO_MOVE_MODE_ALLOW_SRC_HOLES);
static CONSTANTS(poison_modes, "UFFDIO_POISON_MODE_", UFFDIO_POISON_MODE_DONTWAKE);

#define RECORD struct uffdio_api
SHOW(show_granted_features)
{
	put(view, "features=");
	print_flags(view, &features, value);
}

static TEXT_TYPE(as_granted_features, show_granted_features);
static STRUCT(a_handshake, HEXED(api), ANY_OF(features, features),
	      MEMBER(features, as_granted_features, AGAIN, OPTIONAL),
	      ANY_OF(ioctls, api_requests, AFTER));
#undef RECORD
#define RECORD struct uffdio_range
static STRUCT(a_range, HEXED(start), HEXED(len));
#undef RECORD
#define RECORD struct uffdio_register
static STRUCT(a_registration, NESTED(range, a_range), ANY_OF(mode, register_modes),
	      ANY_OF(ioctls, range_requests, AFTER));
#undef RECORD
#define RECORD struct uffdio_copy
static STRUCT(a_copy, HEXED(dst), HEXED(src), HEXED(len), ANY_OF(mode, copy_modes),
	      HEXED(copy, AFTER));
#undef RECORD
#define RECORD struct uffdio_zeropage
static STRUCT(a_zeroing, NESTED(range, a_range), ANY_OF(mode, zero_modes), HEXED(zeropage, AFTER));
#undef RECORD
#define RECORD struct uffdio_writeprotect
static STRUCT(a_protection, NESTED(range, a_range), ANY_OF(mode, protect_modes));
#undef RECORD
#define RECORD struct uffdio_continue
static STRUCT(a_continuation, NESTED(range, a_range), ANY_OF(mode, continue_modes),
	      HEXED(mapped, AFTER));
#undef RECORD
#define RECORD struct newest_uffdio_move
static STRUCT(a_move, HEXED(dst), HEXED(src), HEXED(len), ANY_OF(mode, move_modes),
	      HEXED(move, AFTER));
#undef RECORD
#define RECORD struct newest_uffdio_poison
static STRUCT(a_poisoning, NESTED(range, a_range), ANY_OF(mode, poison_modes),
	      HEXED(updated, AFTER));
#undef RECORD

static const struct variant cases[] = {
	SETS(UFFDIO_WRITEPROTECT, a_protection),
	EXTENDS(UFFDIO_CONTINUE, a_continuation),
	EXTENDS(UFFDIO_MOVE, a_move),
	EXTENDS(UFFDIO_POISON, a_poisoning),
	EXTENDS(UFFDIO_API, a_handshake),
	EXTENDS(UFFDIO_REGISTER, a_registration),
	SETS(UFFDIO_UNREGISTER, a_range),
	SETS(UFFDIO_WAKE, a_range),
	EXTENDS(UFFDIO_COPY, a_copy),
	EXTENDS(UFFDIO_ZEROPAGE, a_zeroing),
};

REQUESTS(userfault_requests, cases);

#include "syscalls/open_flags.h"

/* x86 has the generic values. A build for either machine can include them. */
#include <asm-generic/fcntl.h>

#include "model/arch.h"
#include "syscalls/newest.h"

#define MODIFIERS(...) \
	{ \
		CONSTANT_LIST("O_", O_CREAT, O_EXCL, O_NOCTTY, O_TRUNC, O_APPEND, O_NONBLOCK, \
			      O_SYNC, O_DSYNC, __O_SYNC, O_DIRECT, O_LARGEFILE, O_NOFOLLOW, \
			      O_NOATIME, O_CLOEXEC, O_PATH, O_TMPFILE, __O_TMPFILE, O_DIRECTORY, \
			      FASYNC, O_EMPTYPATH), \
			__VA_ARGS__ \
	}

static const struct constants arm_modifiers;
static CONSTANTS(access_modes, "O_", O_RDONLY, O_WRONLY, O_RDWR, O_ACCMODE);
static CHOICE_AND_FLAGS(arm_flags, access_modes, O_ACCMODE, arm_modifiers);

const struct constants open_modifiers = MODIFIERS(.on_arm = &arm_modifiers);
const struct constants open_flags = {.choice = &access_modes,
				     .choice_mask = O_ACCMODE,
				     .flags = &open_modifiers,
				     .on_arm = &arm_flags};
static const uint64_t x86_no_follow = O_NOFOLLOW;

/* From here on they are those of Arm's asm/fcntl.h, which an x86 machine does not have. */
#undef O_DIRECTORY
#undef O_NOFOLLOW
#undef O_DIRECT
#undef O_LARGEFILE
#define O_DIRECTORY 040000
#define O_NOFOLLOW 0100000
#define O_DIRECT 0200000
#define O_LARGEFILE 0400000

static const struct constants arm_modifiers = MODIFIERS();

bool open_follows_link(enum abi abi, uint64_t flags)
{
	return !(flags & (abi_is_arm(abi) ? O_NOFOLLOW : x86_no_follow));
}

bool open_is_unnamed(uint64_t flags)
{
	return flags & __O_TMPFILE;
}

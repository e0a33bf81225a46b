#include "host/rights.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#define OWN_FILE "/proc/self/exe"

bool rights_have(int capability)
{
	struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

/* A security module marks an exec as secure too, which is no reason to refuse. Doubt is. */
static bool file_gives_rights(void)
{
	struct stat status;

	return stat(OWN_FILE, &status) || status.st_mode & (S_ISUID | S_ISGID) ||
	       getxattr(OWN_FILE, "security.capability", NULL, 0) >= 0 ||
	       (errno != ENODATA && errno != ENOTSUP);
}

bool rights_check_origin(struct error *error)
{
	return !getauxval(AT_SECURE) || !file_gives_rights() ||
	       fail(error,
		    "will not run from a set-id or capability-bearing file: whoever can "
		    "start a tracer with those rights can become root. Undo the chmod or the "
		    "setcap, and use sudo or systemd's AmbientCapabilities");
}

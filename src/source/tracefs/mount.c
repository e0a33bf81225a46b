#include "source/tracefs/mount.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "host/rights.h"

#define NEEDS_ROOT \
	"tracing needs root: run systrail with sudo, or give it the capabilities that --doctor " \
	"names"
#define MOUNT_COMMAND "mount -t tracefs tracefs /sys/kernel/tracing"

const char *tracefs_lockdown(void)
{
	struct text modes = {0};
	const char *mode = NULL;

	file_read(&modes, "/sys/kernel/security/lockdown");
	if (strstr(modes.data, "[integrity]"))
		mode = "integrity";
	else if (strstr(modes.data, "[confidentiality]"))
		mode = "confidentiality";
	text_free(&modes);
	return mode;
}

bool tracefs_refused(struct error *error, const char *what)
{
	int code = errno;
	const char *fix = "";

	if (code == EROFS)
		fix = "; tracefs is mounted read-only: run 'mount -o remount,rw "
		      "/sys/kernel/tracing'";
	else if (code == ENOMEM)
		fix = "; try a smaller --buffer-size";
	else if ((code == EACCES || code == EPERM) && geteuid() && !rights_have(CAP_DAC_OVERRIDE))
		fix = "; " NEEDS_ROOT;
	else if (code == EACCES || code == EPERM)
		fix = "; the kernel is locked down (see /sys/kernel/security/lockdown), or this "
		      "container lacks the rights: boot with lockdown=integrity or less, or run "
		      "systrail on the host";
	errno = code;
	return fail(error, "%s: %m%s", what, fix);
}

static void explain_missing(struct error *error)
{
	struct text known = {0};
	bool absent = file_read(&known, "/proc/filesystems") && !strstr(known.data, "tracefs");

	text_free(&known);
	if (absent)
		error_set(error, "this kernel has no tracefs; use one built with CONFIG_FTRACE and "
				 "CONFIG_FTRACE_SYSCALLS");
	else if (geteuid() && !rights_have(CAP_DAC_OVERRIDE))
		error_set(error, "tracefs is not mounted, and " NEEDS_ROOT);
	else
		error_set(error, "tracefs is not mounted, and mounting it takes CAP_SYS_ADMIN and "
				 "/proc; run '" MOUNT_COMMAND
				 "', or in a container pass /sys/kernel/tracing in from the host");
}

/* Lockdown refuses to open any file, while a new instance fails with a misleading error. */
static bool opens_files(const char *tracefs)
{
	struct text ignored = {0};
	bool opens = file_read(&ignored, "%s/trace_clock", tracefs) || errno != EPERM;

	text_free(&ignored);
	return opens;
}

/* libtracefs keeps its folder for the whole process, and so does this. */
static struct {
	const char *path;
	int own_fd;
} found = {.own_fd = -1};

/* A mount that is attached to no folder is in nobody's sight, and goes with its descriptor. */
static const char *mount_privately(void)
{
	int system = fsopen("tracefs", FSOPEN_CLOEXEC);

	if (system < 0)
		return NULL;
	int fd = fsconfig(system, FSCONFIG_CMD_CREATE, NULL, NULL, 0)
			 ? -1
			 : fsmount(system, FSMOUNT_CLOEXEC, 0);
	char *path = xasprintf("/proc/self/fd/%d", fd);

	close(system);
	if (fd >= 0 && file_allows(path, F_OK) && !tracefs_set_tracing_dir(path)) {
		found.own_fd = fd;
		return path;
	}
	if (fd >= 0)
		close(fd);
	free(path);
	return NULL;
}

int tracefs_own_mount(void)
{
	return found.own_fd;
}

const char *tracefs_locate(struct error *error)
{
	tracefs_set_loglevel(TEP_LOG_NONE);
	if (!found.path && tracefs_tracing_dir_is_mounted(false, &found.path) <= 0)
		found.path = mount_privately();
	const char *path = found.path;

	if (!path) {
		explain_missing(error);
		return NULL;
	}
	char *instances = xasprintf("%s/instances", path);
	bool usable = file_allows(instances, R_OK | W_OK | X_OK) && opens_files(path);

	if (!usable && errno == ENOENT)
		error_set(
			error,
			"%s is missing; if the kernel is locked down, boot with lockdown=integrity "
			"or less, and otherwise run '" MOUNT_COMMAND "'",
			instances);
	else if (!usable)
		tracefs_refused(error, "cannot use tracefs");
	free(instances);
	return usable ? path : NULL;
}

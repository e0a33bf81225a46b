#include "symbols/elf/debug_advice.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"

static bool has_line(const char *text, const char *line)
{
	size_t len = strlen(line);

	for (const char *at = text; (at = strstr(at, line)); at++)
		if ((at == text || at[-1] == '\n') && at[len] == '\n')
			return true;
	return false;
}

/* The name of the Debian package that holds a file, to be freed; or NULL. */
static char *debian_package(const char *path)
{
	/* Packages list under /lib what is now in /usr/lib. */
	const char *unmerged = strncmp(path, "/usr/", 5) == 0 ? path + 4 : path;
	struct text list = {0};
	char *package = NULL;
	glob_t lists = {0};

	glob("/var/lib/dpkg/info/*.list", GLOB_NOSORT, NULL, &lists);
	for (size_t i = 0; !package && i < lists.gl_pathc; i++) {
		const char *name = strrchr(lists.gl_pathv[i], '/') + 1;

		if (file_read(&list, "%s", lists.gl_pathv[i]) &&
		    (has_line(list.data, path) || has_line(list.data, unmerged)))
			package = xmemdup(name,
					  MIN(strcspn(name, ":"), strlen(name) - strlen(".list")));
	}
	globfree(&lists);
	text_free(&list);
	return package;
}

static void kernel_advice(struct text *out)
{
	struct text release = {0};
	struct utsname system;

	uname(&system);
	file_read(&release, "/etc/os-release");
	if (strstr(release.data, "ubuntu"))
		text_printf(out, "install linux-image-%s-dbgsym", system.release);
	else if (strstr(release.data, "debian"))
		text_printf(out, "install linux-image-%s-dbg", system.release);
	else
		text_printf(out, "install kernel-debuginfo-%s", system.release);
	text_free(&release);
}

void debug_advice(struct text *out, const char *path)
{
	bool of_system = path && (!strncmp(path, "/usr/", 5) || !strncmp(path, "/lib", 4));
	char *package = of_system ? debian_package(path) : NULL;

	if (!path)
		kernel_advice(out);
	else if (package)
		text_printf(out, "install %s-%s", package,
			    strcmp(package, "libc6") ? "dbgsym" : "dbg");
	else if (of_system && access("/var/lib/rpm", F_OK) == 0)
		text_printf(out, "run 'dnf debuginfo-install %s'", path);
	else
		text_put(out, "build it with -g");
	text_put(out, ", set DEBUGINFOD_URLS, or give --debuginfo FILE");
	free(package);
}

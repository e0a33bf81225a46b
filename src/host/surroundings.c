#include "host/surroundings.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/hash.h"
#include "host/standing.h"

#define PLAIN_VARIABLES \
	"@(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|LANG|LANGUAGE|LC_*|LD_*|XDG_*|DISPLAY|" \
	"PYTHON@(PATH|HOME)|NODE_@(PATH|ENV)|JAVA_HOME|CLASSPATH|CC|CFLAGS)=*"
/* These tell of the shell and of systrail's own start, and not of the job. */
#define PASSING_VARIABLES "@(_|PWD|OLDPWD|SHLVL|SUDO_COMMAND)=*"
#define VALUE_MAX 4096
#define NOTE_MAX 60000

/* Sixteen bits tell two values apart, and are too few to find one by. */
static void put_variable(struct text *out, const char *variable, bool with_value)
{
	int name = (int)strcspn(variable, "=");

	if (!variable[name] || out->len > NOTE_MAX - VALUE_MAX || name > VALUE_MAX / 2 ||
	    !fnmatch(PASSING_VARIABLES, variable, FNM_EXTMATCH))
		return;
	if ((with_value || !fnmatch(PLAIN_VARIABLES, variable, FNM_EXTMATCH)) &&
	    strlen(variable) < VALUE_MAX)
		text_printf(out, "variable %s%c", variable, 0);
	else
		text_printf(
			out, "variable %.*s=(a value with the sum %04x)%c", name, variable,
			(unsigned)(hash_more(HASH_START, variable, strlen(variable)) % UINT16_MAX),
			0);
}

static void put_standing(struct text *out, const struct surroundings_of *of)
{
#define NAMED(resource) [RLIMIT_##resource] = #resource
	static const char *const limits[RLIM_NLIMITS] = {
		NAMED(CPU),   NAMED(FSIZE),  NAMED(DATA),    NAMED(STACK), NAMED(CORE),
		NAMED(NPROC), NAMED(NOFILE), NAMED(MEMLOCK), NAMED(AS)};
	struct standing standing = {0};

	if (!standing_read(&standing, of->pid))
		return;
	if (of->user)
		text_printf(out, "user=%s%c", of->user, 0);
	else
		text_printf(out, "user=%u:%u%c", standing.uid, standing.gid, 0);
	text_put(out, "groups=");
	for (size_t i = 0; !of->user && i < standing.group_count && i < STANDING_GROUPS_MAX; i++)
		text_printf(out, "%s%u", i ? "," : "", standing.groups[i]);
	text_char(out, '\0');
	for (size_t i = 0; i < COUNT_OF(limits); i++) {
		if (limits[i] && standing.limits[i] == RLIM_INFINITY)
			text_printf(out, "limit %s=unlimited%c", limits[i], 0);
		else if (limits[i])
			text_printf(out, "limit %s=%" PRIu64 "%c", limits[i],
				    (uint64_t)standing.limits[i], 0);
	}
}

void surroundings_post(const struct surroundings_of *of, const struct notes *notes)
{
	struct text note = {0};
	struct text found = {0};
	char folder[PATH_MAX] = "";
	char link[32];

	put_standing(&note, of);
	snprintf(link, sizeof(link), "/proc/%d/cwd", of->pid);
	if (readlink(link, folder, sizeof(folder) - 1) > 0)
		text_printf(&note, "folder=%s%c", folder, 0);
	for (char *const *variable = of->environment; variable && *variable; variable++)
		put_variable(&note, *variable, of->with_values);
	if (!of->environment && file_read(&found, "/proc/%d/environ", of->pid))
		for (size_t at = 0; at < found.len; at += strlen(found.data + at) + 1)
			put_variable(&note, found.data + at, of->with_values);
	notes_post(notes, NOTE_SURROUNDINGS, note.data, note.len);
	text_free(&note);
	text_free(&found);
}

#include "host/path_causes.h"

#include <elf.h>
#include <errno.h>
#include <linux/capability.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/escape.h"

#define LINKS_MAX 40
#define INTERPRETERS_MAX 5
#define HEAD_SIZE 4096

enum stop {
	STOP_FOUND,
	STOP_MISSING,
	STOP_CLOSED,	/* a folder on the way may not be entered */
	STOP_NO_FOLDER, /* something on the way is none */
	STOP_LOOP,
	STOP_UNKNOWN,
};

struct path_walk {
	const struct path_failure *failure;
	struct text path; /* as far as it has come, through no link; empty for the root */
	struct text rest;
	size_t folder_size;	/* of the path's start that names the folder of its last name */
	struct text link, goal; /* the last link whose own goal is still being followed */
	size_t after_link;	/* how much of the rest comes after that goal */
	bool at_end;
	struct target_look file, folder;
};

static bool look(const struct path_walk *walk, size_t size, struct target_look *found)
{
	char *path = size ? xmemdup(walk->path.data, size) : xstrdup("/");
	bool ok = target_file_look(walk->failure->root, path, found);

	free(path);
	return ok;
}

static void replace_text(struct text *text, const void *bytes, size_t size)
{
	text->len = 0;
	text_add(text, bytes, size);
}

static void enter_link(struct path_walk *walk, const char *after)
{
	char *rest = xasprintf("%s%s", walk->file.link, after);

	replace_text(&walk->link, walk->path.data, walk->path.len);
	replace_text(&walk->goal, walk->file.link, strlen(walk->file.link));
	walk->after_link = strlen(after);
	walk->path.len = *rest == '/' ? 0 : walk->folder_size;
	replace_text(&walk->rest, rest, strlen(rest));
	free(rest);
}

static void step(struct path_walk *walk, const char *name, size_t size)
{
	walk->folder = walk->file;
	walk->folder_size = walk->path.len;
	if (size == 2 && !memcmp(name, "..", 2)) {
		while (walk->path.len && walk->path.data[--walk->path.len] != '/')
			continue;
	} else if (size != 1 || *name != '.') {
		text_char(&walk->path, '/');
		text_add(&walk->path, name, size);
	}
}

/* What lies in /proc depends on who looks. */
static enum stop follow(struct path_walk *walk)
{
	const char *at = text_string(&walk->rest);

	if (!look(walk, 0, &walk->file))
		return STOP_UNKNOWN;
	for (unsigned links = 0; *(at += strspn(at, "/"));) {
		size_t size = strcspn(at, "/");

		if (!S_ISDIR(walk->file.status.stx_mode))
			return STOP_NO_FOLDER;
		if (standing_denied(walk->failure->who, &walk->file, X_OK))
			return STOP_CLOSED;
		walk->link.len = strlen(at) > walk->after_link ? walk->link.len : 0;
		step(walk, at, size);
		at += size;
		walk->at_end = !at[strspn(at, "/")];
		if (!look(walk, walk->path.len, &walk->file))
			return errno == ENOENT ? STOP_MISSING : STOP_UNKNOWN;
		if (walk->file.system.f_type == PROC_SUPER_MAGIC)
			return STOP_UNKNOWN;
		if (!S_ISLNK(walk->file.status.stx_mode) || (!*at && !walk->failure->use.follows))
			continue;
		if (++links > LINKS_MAX)
			return STOP_LOOP;
		enter_link(walk, at);
		at = text_string(&walk->rest);
		if (!look(walk, walk->path.len, &walk->file))
			return STOP_UNKNOWN;
	}
	return STOP_FOUND;
}

static void put_path(struct text *out, const struct text *path, size_t size)
{
	escape_bytes(out, size ? path->data : "/", size ?: 1, ESCAPE_OCTAL);
}

static bool say(struct text *out, const struct path_walk *walk, size_t size, const char *words)
{
	put_path(out, &walk->path, size);
	text_put(out, words);
	return true;
}

static bool say_denied(struct text *out, const struct path_walk *walk, size_t size,
		       const struct target_look *file, const char *verb)
{
	const struct standing *who = walk->failure->who;
	const struct statx *status = &file->status;

	if (who->has_ids)
		text_printf(out, "uid %u, gid %u may not %s ", who->uid, who->gid, verb);
	else
		text_printf(out, "nobody may %s ", verb);
	put_path(out, &walk->path, size);
	text_printf(out, ", which has mode %04o and owner %u:%u", status->stx_mode & ALLPERMS,
		    status->stx_uid, status->stx_gid);
	return true;
}

static bool say_missing(struct text *out, const struct path_walk *walk)
{
	if (walk->link.len) {
		put_path(out, &walk->link, walk->link.len);
		text_put(out, " is a link to ");
		put_path(out, &walk->goal, walk->goal.len);
		text_put(out, ", and ");
	}
	put_path(out, &walk->path, walk->folder_size);
	text_put(out, " has no ");
	escape_bytes(out, walk->path.data + walk->folder_size + 1,
		     walk->path.len - walk->folder_size - 1, ESCAPE_OCTAL);
	return true;
}

static bool say_mount(struct text *out, const struct path_walk *walk, size_t size,
		      const struct target_look *file, const char *words)
{
	struct target_look above = *file;

	while (size && !(above.status.stx_attributes & STATX_ATTR_MOUNT_ROOT)) {
		while (size && walk->path.data[--size] != '/')
			continue;
		if (!look(walk, size, &above))
			return false;
	}
	text_put(out, "the mount at ");
	return say(out, walk, size, words);
}

/* For the file, or for the folder of one that is yet to be made. */
static bool blame_mount(struct text *out, const struct path_walk *walk, size_t size,
			const struct target_look *file)
{
	const struct statfs *system = &file->system;
	int error = walk->failure->error;

	if (error == EROFS && system->f_flags & ST_RDONLY)
		return say_mount(out, walk, size, file, " is read-only");
	if (error == EACCES && walk->failure->use.runs && system->f_flags & ST_NOEXEC)
		return say_mount(out, walk, size, file, " is noexec");
	if (error == ENOSPC && system->f_blocks && !system->f_bavail)
		return say_mount(out, walk, size, file, " is full");
	if (error == ENOSPC && system->f_files && !system->f_ffree)
		return say_mount(out, walk, size, file, " has no inodes left");
	return false;
}

static bool blame_folder(struct text *out, const struct path_walk *walk)
{
	const struct path_failure *failure = walk->failure;

	if (failure->error == EACCES && standing_denied(failure->who, &walk->folder, W_OK))
		return say_denied(out, walk, walk->folder_size, &walk->folder, "write to");
	if (failure->error == EPERM && walk->folder.status.stx_attributes & STATX_ATTR_IMMUTABLE)
		return say(out, walk, walk->folder_size, " is immutable");
	return blame_mount(out, walk, walk->folder_size, &walk->folder);
}

static bool blame_ownership(struct text *out, const struct path_walk *walk)
{
	const struct standing *who = walk->failure->who;
	const struct statx *file = &walk->file.status;
	const struct statx *folder = &walk->folder.status;
	const struct path_use *use = &walk->failure->use;
	bool sticks = use->unlinks && folder->stx_mode & S_ISVTX && folder->stx_uid != who->uid;

	if (!use->unlinks && !use->owns && !(use->access & W_OK))
		return false;
	if (file->stx_attributes & STATX_ATTR_IMMUTABLE)
		return say(out, walk, walk->path.len, " is immutable");
	if (file->stx_attributes & STATX_ATTR_APPEND)
		return say(out, walk, walk->path.len, " is append-only");
	if (!(sticks || use->owns) || file->stx_uid == who->uid || !standing_lacks(who, CAP_FOWNER))
		return false;
	put_path(out, &walk->path, walk->path.len);
	text_printf(out, " belongs to uid %u, not %u%s", file->stx_uid, who->uid,
		    sticks ? ", and its folder is sticky" : "");
	return true;
}

static bool blame_file(struct text *out, const struct path_walk *walk)
{
	const struct path_failure *failure = walk->failure;
	int denied = standing_denied(failure->who, &walk->file, failure->use.access);
	mode_t mode = walk->file.status.stx_mode;
	size_t size = walk->path.len;

	if ((failure->use.unlinks && size && blame_folder(out, walk)) ||
	    blame_mount(out, walk, size, &walk->file))
		return true;
	if (failure->error == EACCES && failure->use.runs && !S_ISREG(mode))
		return say(out, walk, size, " is not a regular file");
	if (failure->error == EACCES && denied)
		return say_denied(out, walk, size, &walk->file,
				  denied & R_OK	  ? "read"
				  : denied & W_OK ? "write to"
				  : S_ISDIR(mode) ? "enter"
						  : "run");
	if (failure->error == ELOOP && S_ISLNK(mode))
		return say(out, walk, size, " is a link, and the call follows none");
	return failure->error == EPERM && blame_ownership(out, walk);
}

static bool blame(struct text *out, const struct path_walk *walk, enum stop stop)
{
	int error = walk->failure->error;

	if (stop == STOP_MISSING && walk->at_end && walk->failure->use.creates)
		return blame_folder(out, walk);
	if (stop == STOP_MISSING && error == ENOENT)
		return say_missing(out, walk);
	if (stop == STOP_CLOSED && error == EACCES)
		return say_denied(out, walk, walk->path.len, &walk->file, "enter");
	if (stop == STOP_NO_FOLDER && error == ENOTDIR)
		return say(out, walk, walk->path.len, " is not a folder");
	if (stop == STOP_LOOP && error == ELOOP)
		return say(out, walk, walk->path.len,
			   " is a link that leads through more than 40 others");
	return stop == STOP_FOUND && blame_file(out, walk);
}

static char *loader_in(int fd, const uint8_t *head)
{
	bool wide = head[EI_CLASS] == ELFCLASS64;
	char name[HEAD_SIZE] = "";
	Elf64_Ehdr file;
	Elf32_Ehdr narrow;

	memcpy(&file, head, sizeof(file));
	memcpy(&narrow, head, sizeof(narrow));
	for (unsigned i = 0; i < (wide ? file.e_phnum : narrow.e_phnum); i++) {
		union {
			Elf64_Phdr wide;
			Elf32_Phdr narrow;
		} part = {0};
		uint64_t at = wide ? file.e_phoff + i * sizeof(part.wide)
				   : narrow.e_phoff + i * sizeof(part.narrow);

		if (pread(fd, &part, sizeof(part), (off_t)at) <= 0)
			break;
		if (part.wide.p_type == PT_INTERP &&
		    pread(fd, name, sizeof(name) - 1,
			  (off_t)(wide ? part.wide.p_offset : part.narrow.p_offset)) > 0)
			return xstrdup(name);
	}
	return NULL;
}

/* What the kernel runs this program with, to be freed; or NULL. */
static char *interpreter_of(struct path_walk *walk, struct text *out)
{
	int fd = target_file_open(walk->failure->root, text_string(&walk->path), 0);
	char head[HEAD_SIZE] = "";
	char *found = NULL;

	if (fd < 0)
		return NULL;
	bool is_script = read(fd, head, sizeof(head) - 1) > 2 && !strncmp(head, "#!", 2);
	const char *word = head + 2 + strspn(head + 2, " \t");

	if (is_script)
		found = xmemdup(word, strcspn(word, " \t\n"));
	else if (!strncmp(head, ELFMAG, SELFMAG))
		found = loader_in(fd, (const uint8_t *)head);
	close(fd);
	if (found) {
		text_put(out, is_script ? "its interpreter is " : "its loader is ");
		escape_name(out, found);
		text_put(out, ", and ");
	}
	return found;
}

bool path_cause(const struct path_failure *failure, const char *path, struct text *out)
{
	size_t start = out->len;
	char *next = xstrdup(path);
	bool found = false;

	for (unsigned depth = 0; next && *next == '/' && depth < INTERPRETERS_MAX; depth++) {
		struct path_walk walk = {.failure = failure};

		text_put(&walk.rest, next);
		free(next);
		enum stop stop = follow(&walk);

		found = blame(out, &walk, stop);
		next = !found && stop == STOP_FOUND && failure->use.runs
			       ? interpreter_of(&walk, out)
			       : NULL;
		text_free(&walk.path);
		text_free(&walk.rest);
		text_free(&walk.link);
		text_free(&walk.goal);
	}
	free(next);
	out->len = found ? out->len : start;
	return found;
}

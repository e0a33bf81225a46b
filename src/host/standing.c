#include "host/standing.h"

#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"

/* Reads the numbers on the line of /proc/PID/status with this label. Returns how many it has. */
static size_t read_line(const char *status, const char *label, int base, uint64_t *numbers,
			size_t room)
{
	const char *at = strstr(status, label);
	size_t count = 0;

	for (at = at ? at + strlen(label) : "\n"; *(at += strspn(at, " \t")) != '\n'; count++) {
		char *end;
		uint64_t number = strtoull(at, &end, base);

		if (end == at)
			break;
		if (count < room)
			numbers[count] = number;
		at = end;
	}
	return count;
}

static void read_status(struct standing *standing, const char *status)
{
	uint64_t users[4] = {0}, groups[STANDING_GROUPS_MAX] = {0}, mode = 0;

	standing->has_ids = read_line(status, "\nUid:", 10, users, COUNT_OF(users)) == 4 &&
			    read_line(status, "\nGid:", 10, groups, 4) == 4 &&
			    read_line(status, "\nCapEff:", 16, &standing->capabilities, 1);
	standing->real_uid = (uid_t)users[0];
	standing->uid = (uid_t)users[3];
	standing->gid = (gid_t)groups[3];
	standing->group_count = read_line(status, "\nGroups:", 10, groups, COUNT_OF(groups));
	for (size_t i = 0; i < COUNT_OF(groups); i++)
		standing->groups[i] = (gid_t)groups[i];
	read_line(status, "\nSeccomp:", 10, &mode, 1);
	standing->has_seccomp = mode;
}

/* A zombie has none of these any more. */
static void read_places(struct standing *standing, pid_t tid)
{
	static const char *const places[] = {"root", "ns/mnt", "ns/user", "ns/net"};
	bool differs = false;

	for (size_t i = 0; i < COUNT_OF(places); i++) {
		char theirs[64], ours[64];
		struct stat a, b;

		snprintf(theirs, sizeof(theirs), "/proc/%d/%s", tid, places[i]);
		snprintf(ours, sizeof(ours), "/proc/self/%s", places[i]);
		if (stat(ours, &b))
			continue;
		if (stat(theirs, &a))
			return;
		differs |= a.st_dev != b.st_dev || a.st_ino != b.st_ino;
	}
	standing->is_apart = differs;
}

/* The file has a line of titles, and then one for each limit in order, with a column of names. */
static void read_limits(struct standing *standing, const char *limits)
{
	const char *soft = strstr(limits, "Soft");
	const char *line = limits;

	for (size_t i = 0; soft && i < RLIM_NLIMITS && (line = strchr(line, '\n')); i++) {
		if (strlen(++line) <= (size_t)(soft - limits))
			break;
		const char *value = line + (soft - limits);

		standing->limits[i] = *value == 'u' ? RLIM_INFINITY : strtoull(value, NULL, 10);
	}
}

bool standing_read(struct standing *standing, pid_t tid)
{
	struct text text = {0};
	bool found = file_read(&text, "/proc/%d/status", tid);

	if (found) {
		read_status(standing, text.data);
		read_places(standing, tid);
	}
	if (found && file_read(&text, "/proc/%d/limits", tid))
		read_limits(standing, text.data);
	text_free(&text);
	return found;
}

bool standing_lacks(const struct standing *standing, int capability)
{
	return standing->has_ids && !(standing->capabilities >> capability & 1);
}

int standing_denied(const struct standing *standing, const struct target_look *file, int wanted)
{
	mode_t mode = file->status.stx_mode;
	bool in_group = standing->gid == file->status.stx_gid;
	mode_t granted = mode;

	if (!S_ISDIR(mode) && wanted & X_OK && !(mode & (S_IXUSR | S_IXGRP | S_IXOTH)))
		return X_OK;
	if (!standing_lacks(standing, CAP_DAC_OVERRIDE) || file->has_acl)
		return 0;
	for (size_t i = 0; i < standing->group_count && i < STANDING_GROUPS_MAX; i++)
		in_group |= standing->groups[i] == file->status.stx_gid;
	if (standing->uid == file->status.stx_uid)
		granted = mode >> 6;
	else if (in_group)
		granted = mode >> 3;
	else if (standing->group_count > STANDING_GROUPS_MAX)
		granted |= mode >> 3;
	if (!standing_lacks(standing, CAP_DAC_READ_SEARCH))
		granted |= R_OK | (S_ISDIR(mode) ? X_OK : 0);
	return wanted & ~(int)granted;
}

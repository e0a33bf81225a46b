#include "host/containers.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/file.h"
#include "host/cgroups.h"

#define HEX_DIGITS "0123456789abcdef"
#define ASK(command) "timeout 10 " command " 2>/dev/null </dev/null"
#define AS_TABLE " ps --all --no-trunc --format '{{.ID}} {{.Names}}'"

/* systemd adds ".scope" to each. A runtime's monitor has another prefix, such as "libpod-conmon-".
 */
static const char *const of_docker[] = {"", "docker-", NULL};
static const char *const of_podman[] = {"libpod-", NULL};
static const char *const of_cri[] = {"", "cri-containerd-", "crio-", "docker-", NULL};

static const struct container_tool {
	const char *command;
	const char *const *prefixes;
} runtimes[] = {
	{ASK("docker" AS_TABLE), of_docker},
	{ASK("podman" AS_TABLE), of_podman},
	{ASK("crictl ps --all --verbose"), of_cri},
};

static bool begins_with_id(const char *text)
{
	return strspn(text, HEX_DIGITS) == CONTAINER_ID_SIZE;
}

/* Where the id begins in a cgroup's name; NULL if that is no container's. */
static const char *id_in(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
		for (const char *const *prefix = runtimes[i].prefixes; *prefix; prefix++) {
			if (strncmp(name, *prefix, strlen(*prefix)) != 0)
				continue;
			const char *id = name + strlen(*prefix);

			if (begins_with_id(id) &&
			    (!id[CONTAINER_ID_SIZE] || !strcmp(id + CONTAINER_ID_SIZE, ".scope")))
				return id;
		}
	}
	return NULL;
}

struct container *containers_with_id(const struct containers *containers, const char *id)
{
	for (size_t i = 0; i < containers->count; i++)
		if (!strncmp(containers->items[i].id, id, CONTAINER_ID_SIZE))
			return &containers->items[i];
	return NULL;
}

static struct container *add(struct containers *containers, const char *id)
{
	struct container fresh = {0};

	memcpy(fresh.id, id, CONTAINER_ID_SIZE);
	if (!containers_with_id(containers, id))
		ARRAY_PUSH(containers->items, containers->count, fresh);
	return containers_with_id(containers, id);
}

static void see_cgroup(void *containers, const char *name)
{
	const char *id = id_in(name);
	struct container *container = id ? add(containers, id) : NULL;

	if (container && !container->cgroup)
		container->cgroup = xstrdup(name);
}

void containers_find_running(struct containers *containers)
{
	cgroups_each_name(see_cgroup, containers);
}

static const char *after(const char *line, const char *label)
{
	return strncmp(line, label, strlen(label)) ? NULL : line + strlen(label);
}

/* A table has an id and its names on each line. crictl has a line for each, and then the state. */
static void read_answer(struct containers *containers, const struct container_tool *runtime,
			FILE *answer)
{
	char id[CONTAINER_ID_SIZE + 1] = "";
	char name[256] = "";

	for (char line[1024]; fgets(line, sizeof(line), answer);) {
		bool is_row = begins_with_id(line) && line[CONTAINER_ID_SIZE] == ' ';
		const char *its_id = is_row ? line : after(line, "ID: ");
		const char *its_name =
			is_row ? line + CONTAINER_ID_SIZE + 1 : after(line, "Name: ");

		if (its_id)
			snprintf(id, sizeof(id), "%.*s", CONTAINER_ID_SIZE, its_id);
		if (its_name)
			snprintf(name, sizeof(name), "%.*s", (int)strcspn(its_name, ",\r\n"),
				 its_name);
		/* One of CRI never starts again. */
		if (!begins_with_id(id) ||
		    !(is_row || (after(line, "State: ") && !strstr(line, "EXITED"))))
			continue;
		struct container *container = add(containers, id);

		container->name = container->name ?: xstrdup(name);
		container->prefixes = runtime->prefixes;
	}
}

void containers_ask_runtimes(struct containers *containers)
{
	for (const struct container_tool *runtime = runtimes;
	     runtime < runtimes + COUNT_OF(runtimes); runtime++) {
		FILE *answer =
			popen(runtime->command, "re"); /* NOLINT(cert-env33-c): it is fixed */

		if (!answer)
			continue;
		read_answer(containers, runtime, answer);
		containers->has_runtime |= !pclose(answer);
	}
}

void containers_free(struct containers *containers)
{
	for (size_t i = 0; i < containers->count; i++) {
		free(containers->items[i].name);
		free(containers->items[i].cgroup);
	}
	free(containers->items);
	*containers = (struct containers){0};
}

/* The outermost counts: a container can call its own cgroups what it likes. */
bool container_of_process(pid_t pid, char id[CONTAINER_ID_SIZE + 1])
{
	struct text lines = {0};
	bool lives = file_read(&lines, "/proc/%d/cgroup", pid);
	const char *found = NULL;

	for (char *rest = lives ? lines.data : NULL, *name;
	     !found && (name = strsep(&rest, "/\n"));)
		found = id_in(name);
	snprintf(id, CONTAINER_ID_SIZE + 1, "%s", found ?: "");
	text_free(&lines);
	return lives;
}

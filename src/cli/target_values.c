/* The options that say what is traced, and how it is started. */
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/caller.h"
#include "base/units.h"
#include "cli/choices.h"
#include "cli/option_values.h"

#define SEPARATORS ", \t\r\n"

static bool read_pid_list(pid_t **pids, size_t *count, const char *value, struct error *error)
{
	char *list = xstrdup(value);
	size_t words = 0;
	bool ok = true;
	char *rest;

	for (char *word = strtok_r(list, SEPARATORS, &rest); word && ok;
	     word = strtok_r(NULL, SEPARATORS, &rest), words++) {
		uint64_t pid = 0;
		bool known = false;

		ok = parse_number(word, 1, INT_MAX, &pid, error);
		if (!ok && word[strspn(word, "-0123456789")])
			error_set(error,
				  "'%s' is not a process id; for a name, try -p \"$(pidof %s)\"",
				  word, word);
		for (size_t i = 0; i < *count; i++)
			known |= (*pids)[i] == (pid_t)pid;
		if (ok && !known)
			ARRAY_PUSH(*pids, *count, (pid_t)pid);
	}
	free(list);
	return ok &&
	       (words || fail(error, "the list of process ids is empty; is the program running?"));
}

bool read_pids(struct parser *parser, const char *value, struct error *error)
{
	struct target_config *target = &parser->config->target;

	if (parser->config->as_strace && !value[strspn(value, SEPARATORS)])
		return true;
	return read_pid_list(&target->pids, &target->pid_count, value, error);
}

bool read_tree(struct parser *parser, const char *value, struct error *error)
{
	struct target_config *target = &parser->config->target;

	target->follow = true;
	return read_pids(parser, value, error) &&
	       read_pid_list(&target->trees, &target->tree_count, value, error);
}

bool read_name(struct parser *parser, const char *value, struct error *error)
{
	parser->config->target.follow = true;
	return *value ? words_keep(&parser->config->target.names, value)
		      : fail(error, "the name is empty");
}

bool read_cgroup(struct parser *parser, const char *value, struct error *error)
{
	parser->config->target.follow = true;
	return *value ? words_keep(&parser->config->target.cgroups, value)
		      : fail(error, "the path is empty");
}

bool read_container(struct parser *parser, const char *value, struct error *error)
{
	parser->config->target.follow = true;
	return *value ? words_keep(&parser->config->target.containers, value)
		      : fail(error, "the name is empty");
}

bool read_duration(struct parser *parser, const char *value, struct error *error)
{
	uint64_t *ns = &parser->config->target.duration_ns;

	return parse_duration(value, ns, error) && (*ns || fail(error, "it must be more than 0"));
}

bool read_environment(struct parser *parser, const char *value, struct error *error)
{
	if (!*value || *value == '=')
		return fail(error,
			    "the variable has no name; write NAME=VALUE, or NAME to remove it");
	return words_keep(&parser->config->target.environment, value);
}

static bool has_used(const struct parser *parser, const char *name)
{
	for (size_t i = 0; i < parser->use_count; i++)
		if (parser->uses[i].name && !strcmp(parser->uses[i].name, name))
			return true;
	return false;
}

bool read_user(struct parser *parser, const char *value, struct error *error)
{
	parser->config->target.user = value;
	return !has_used(parser, "as-caller") ||
	       fail(error, "--as-caller has named the user already");
}

/* It goes first, so that -E has the last word. */
static void preset(struct words *environment, const char *name, const char *value)
{
	char *setting = xasprintf("%s=%s", name, value);

	ARRAY_PUSH(environment->items, environment->count, NULL);
	memmove(environment->items + 1, environment->items,
		(environment->count - 1) * sizeof(char *));
	environment->items[0] = setting;
}

bool read_as_caller(struct parser *parser, const char *value, struct error *error)
{
	struct target_config *target = &parser->config->target;
	const char *name = getenv("SUDO_USER");
	uid_t uid;
	gid_t gid;

	(void)value;
	if (has_used(parser, "user"))
		return fail(error, "-u has named the user already");
	if (!name || !caller_find(&uid, &gid))
		return fail(error, "systrail was not started by sudo; name the user with -u");
	const struct passwd *user = getpwnam(name);

	if (!user || user->pw_uid != uid)
		return fail(error, "there is no user '%s' with the id %u; give -u %u:%u", name, uid,
			    uid, gid);
	target->user = name;
	preset(&target->environment, "HOME", user->pw_dir);
	preset(&target->environment, "SHELL", user->pw_shell);
	preset(&target->environment, "USER", name);
	preset(&target->environment, "LOGNAME", name);
	return true;
}

bool read_daemonize(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {
		{"grandchild", 1}, {"pgroup", 2}, {"pgrp", 2}, {"session", 3}, {0}};
	unsigned *level = &parser->config->target.daemonize;

	*level = MAX(parser_count(parser, 'D'), 1);
	return !value || choose_one(choices, value, level, error);
}

bool read_detach_on(struct parser *parser, const char *value, struct error *error)
{
	parser->config->target.detach_on_exec = true;
	return !strcmp(value, "execve") || fail(error, "only execve is supported");
}

bool read_interruptible(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {
		{"1", 1}, {"anywhere", 1}, {"always", 1}, {"2", 2},	     {"waiting", 2},
		{"3", 3}, {"never", 3},	   {"4", 4},	  {"never_tstp", 4}, {0}};
	unsigned level = 0;
	bool ok = choose_one(choices, value, &level, error);

	parser->config->target.interruptible = level;
	return ok;
}

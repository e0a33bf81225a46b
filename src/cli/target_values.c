/* The options that say what is traced, and how it is started. */
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/units.h"
#include "cli/choices.h"
#include "cli/option_values.h"

static bool read_pid_list(pid_t **pids, size_t *count, const char *value, struct error *error)
{
	char *list = xstrdup(value);
	size_t words = 0;
	bool ok = true;
	char *rest;

	for (char *word = strtok_r(list, ", \t\r\n", &rest); word && ok;
	     word = strtok_r(NULL, ", \t\r\n", &rest), words++) {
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
	static const struct choice choices[] = {{"1", 1},	{"anywhere", 1},   {"2", 2},
						{"waiting", 2}, {"3", 3},	   {"never", 3},
						{"4", 4},	{"never_tstp", 4}, {0}};
	unsigned level = 0;
	bool ok = choose_one(choices, value, &level, error);

	parser->config->target.interruptible = level;
	return ok;
}

#include "prompt/offers.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <readline/readline.h>

#include "base/alloc.h"
#include "host/proc.h"
#include "output/statistics.h"
#include "source/tracefs/mount.h"

/* Sets where the last item of a list starts, and returns that item. */
static const char *last_item(const char *typed, const char *separators, struct completions *out)
{
	out->start = strlen(typed);
	while (out->start && !strchr(separators, typed[out->start - 1]))
		out->start--;
	return typed + out->start;
}

static void offer_and_free(struct completions *out, const char *prefix, char *candidate)
{
	completions_offer(out, prefix, candidate);
	free(candidate);
}

void offer_specs(const struct controls *controls, const char *typed, struct completions *out)
{
	struct probe_scope scope = controls->scope(controls->context);

	complete_spec(probe_set_resolver(controls->probes(controls->context)), typed, &scope, out);
}

void offer_probes(const struct controls *controls, const char *typed, struct completions *out)
{
	probe_set_complete(controls->probes(controls->context), typed, out);
}

void offer_events(const struct controls *controls, const char *typed, struct completions *out)
{
	struct error unused;
	const char *tracefs = tracefs_locate(&unused);

	(void)controls;
	if (tracefs)
		complete_event(tracefs, typed, out);
}

void offer_files(const struct controls *controls, const char *typed, struct completions *out)
{
	char *name;

	(void)controls;
	for (int state = 0; (name = rl_filename_completion_function(typed, state)); state = 1) {
		char *path = tilde_expand(name);
		struct stat status;
		bool folder = !stat(path, &status) && S_ISDIR(status.st_mode);

		offer_and_free(out, typed, xasprintf("%s%s", name, folder ? "/" : ""));
		free(path);
		free(name);
	}
}

void offer_syscalls(const struct controls *controls, const char *typed, struct completions *out)
{
	const char *item = last_item(typed, PROMPT_BLANKS ",!?", out);

	(void)controls;
	for (size_t i = 0; i < syscall_count(); i++)
		if (syscall_exists_here(syscall_at(i)))
			completions_offer(out, item, syscall_name(syscall_at(i)));
	for (size_t i = 0; syscall_class_name(i); i++)
		offer_and_free(out, item, xasprintf("%%%s", syscall_class_name(i)));
	completions_offer(out, item, "all");
	completions_offer(out, item, "none");
}

void offer_lists(const struct controls *controls, const char *typed, struct completions *out)
{
	static const struct {
		const char *name;
		command_offer *offer;
	} kinds[] = {
		{"syscalls", offer_syscalls}, {"events", offer_events}, {"functions", offer_specs},
		{"markers", offer_specs},     {"containers", NULL},
	};
	size_t length = strcspn(typed, PROMPT_BLANKS);
	size_t pattern = length + strspn(typed + length, PROMPT_BLANKS);

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		if (!typed[length]) {
			completions_offer(out, typed, kinds[i].name);
		} else if (kinds[i].offer && strlen(kinds[i].name) == length &&
			   !memcmp(typed, kinds[i].name, length)) {
			kinds[i].offer(controls, typed + pattern, out);
			out->start += pattern;
		}
	}
}

void offer_counted(const struct controls *controls, const char *typed, struct completions *out)
{
	const struct sink *statistics = controls->statistics(controls->context);
	const char *name;

	for (size_t i = 0; (name = statistics_name(statistics, i)); i++)
		completions_offer(out, typed, name);
}

static void offer_pids(const pid_t *pids, size_t count, const char *typed, struct completions *out)
{
	const char *item = last_item(typed, PROMPT_BLANKS ",", out);

	for (size_t i = 0; i < count; i++)
		offer_and_free(out, item, xasprintf("%d", pids[i]));
}

void offer_processes(const struct controls *controls, const char *typed, struct completions *out)
{
	struct ids all = {0};

	(void)controls;
	proc_list(&all, 0);
	offer_pids(all.items, all.count, typed, out);
	free(all.items);
}

void offer_targets(const struct controls *controls, const char *typed, struct completions *out)
{
	struct probe_scope scope = controls->scope(controls->context);

	offer_pids(scope.pids, scope.pid_count, typed, out);
}

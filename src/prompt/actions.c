#include "prompt/actions.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include <readline/tilde.h>

#include "base/alloc.h"
#include "base/units.h"
#include "host/proc.h"
#include "output/statistics.h"
#include "probes/browse.h"

#define SEPARATORS PROMPT_BLANKS ","

static struct probe_set *probes_of(const struct dialogue *dialogue)
{
	return dialogue->controls.probes(dialogue->controls.context);
}

static struct probe_scope scope_of(const struct dialogue *dialogue)
{
	return dialogue->controls.scope(dialogue->controls.context);
}

static const struct sink *statistics_of(const struct dialogue *dialogue)
{
	return dialogue->controls.statistics(dialogue->controls.context);
}

bool do_probe(struct dialogue *dialogue, const char *spec, struct error *error)
{
	struct probe_scope scope = scope_of(dialogue);
	struct probe_set *probes = probes_of(dialogue);
	size_t before = probe_set_count(probes);

	if (!probe_set_add(probes, spec, &scope, &dialogue->reply, error))
		return false;
	if (probe_set_count(probes) > before)
		probe_set_describe_newest(probes, &dialogue->reply);
	return true;
}

bool do_library_calls(struct dialogue *dialogue, const char *glob, struct error *error)
{
	struct probe_scope scope = scope_of(dialogue);

	if (!probe_set_add_calls(probes_of(dialogue), glob, &scope, &dialogue->reply, error))
		return false;
	probe_set_describe_newest(probes_of(dialogue), &dialogue->reply);
	return true;
}

bool do_event(struct dialogue *dialogue, const char *spec, struct error *error)
{
	if (!probe_set_add_event(probes_of(dialogue), spec, &dialogue->reply, error))
		return false;
	probe_set_describe_newest(probes_of(dialogue), &dialogue->reply);
	return true;
}

bool do_unprobe(struct dialogue *dialogue, const char *which, struct error *error)
{
	return probe_set_remove(probes_of(dialogue), which, &dialogue->reply, error);
}

bool do_probes(struct dialogue *dialogue, const char *none, struct error *error)
{
	const struct controls *controls = &dialogue->controls;

	(void)none;
	(void)error;
	probe_set_table(probes_of(dialogue), controls->tracker(controls->context),
			&dialogue->reply);
	return true;
}

bool do_save(struct dialogue *dialogue, const char *file, struct error *error)
{
	char *path = tilde_expand(file);
	bool saved = probe_set_save(probes_of(dialogue), path, error);

	if (saved)
		text_printf(&dialogue->reply, "Saved to %s\n", path);
	free(path);
	return saved;
}

bool do_lines(struct dialogue *dialogue, const char *point, struct error *error)
{
	struct probe_scope scope = scope_of(dialogue);

	return browse_lines(probe_set_resolver(probes_of(dialogue)), point, &scope,
			    &dialogue->reply, error);
}

bool do_vars(struct dialogue *dialogue, const char *point, struct error *error)
{
	struct probe_scope scope = scope_of(dialogue);

	return browse_variables(probe_set_resolver(probes_of(dialogue)), point, &scope,
				&dialogue->reply, error);
}

bool do_list(struct dialogue *dialogue, const char *argument, struct error *error)
{
	const struct controls *controls = &dialogue->controls;
	size_t length = strcspn(argument, PROMPT_BLANKS);
	const char *glob = argument + length + strspn(argument + length, PROMPT_BLANKS);
	char *kind = xmemdup(argument, length);
	bool listed = controls->list(controls->context, kind, *glob ? glob : NULL, &dialogue->reply,
				     error);

	free(kind);
	return listed;
}

/* With no shell in the way, blanks can separate names as well as commas do. */
static void join_with_commas(struct text *list, const char *words)
{
	while (*(words += strspn(words, SEPARATORS))) {
		size_t length = strcspn(words, PROMPT_BLANKS);

		if (list->len && !strchr(",!", list->data[list->len - 1]))
			text_char(list, ',');
		text_add(list, words, length);
		words += length;
	}
}

bool do_trace(struct dialogue *dialogue, const char *words, struct error *error)
{
	const struct controls *controls = &dialogue->controls;
	struct syscall_set set;
	struct text list = {0};

	join_with_commas(&list, words);

	bool changed = syscall_set_parse(&set, text_string(&list), error) &&
		       controls->trace(controls->context, &set, text_string(&list), error);

	if (changed)
		text_printf(&dialogue->reply, "Syscalls shown: %s\n", text_string(&list));
	text_free(&list);
	return changed;
}

bool do_slower_than(struct dialogue *dialogue, const char *time, struct error *error)
{
	uint64_t ns;

	if (!parse_duration(time, &ns, error))
		return false;
	dialogue->controls.slower_than(dialogue->controls.context, ns);
	if (ns)
		text_printf(&dialogue->reply, "Showing calls that take %s or more\n", time);
	else
		text_put(&dialogue->reply, "Showing calls of any duration\n");
	return true;
}

bool do_where(struct dialogue *dialogue, const char *test, struct error *error)
{
	bool off = !strcmp(test, "off");

	if (!dialogue->controls.where(dialogue->controls.context, off ? "" : test, error))
		return false;
	text_printf(&dialogue->reply, "Showing calls %s%s\n", off ? "with any values" : "where ",
		    off ? "" : test);
	return true;
}

static bool set_switch(struct dialogue *dialogue, enum switch_kind kind, uint32_t value,
		       struct error *error)
{
	const struct controls *controls = &dialogue->controls;

	return controls->set_switch(controls->context, kind, value, error);
}

/* on is the value that the word "on" stands for. */
static bool turn(struct dialogue *dialogue, enum switch_kind kind, const char *word, uint32_t on,
		 const char *what, struct error *error)
{
	bool off = !strcmp(word, "off");

	if (!off && strcmp(word, "on") != 0)
		return fail(error, "give on or off%s",
			    kind == SWITCH_DESCRIPTORS ? ", or all" : "");
	if (!set_switch(dialogue, kind, off ? 0 : on, error))
		return false;
	text_printf(&dialogue->reply, "%s %s\n", off ? "Not showing" : "Showing", what);
	return true;
}

bool do_stacks(struct dialogue *dialogue, const char *word, struct error *error)
{
	return turn(dialogue, SWITCH_STACKS, word, true, "user stacks", error);
}

bool do_tls(struct dialogue *dialogue, const char *word, struct error *error)
{
	return turn(dialogue, SWITCH_TLS, word, true, "the plain text of TLS", error);
}

bool do_why_slow(struct dialogue *dialogue, const char *word, struct error *error)
{
	return turn(dialogue, SWITCH_WHY_SLOW, word, true, "where each call's time goes", error);
}

bool do_decode_fds(struct dialogue *dialogue, const char *word, struct error *error)
{
	if (!strcmp(word, "all"))
		return turn(dialogue, SWITCH_DESCRIPTORS, "on", DETAIL_ALL,
			    "the paths and addresses of descriptors", error);
	return turn(dialogue, SWITCH_DESCRIPTORS, word, DETAIL_PATH, "the paths of descriptors",
		    error);
}

bool do_string_limit(struct dialogue *dialogue, const char *size, struct error *error)
{
	uint64_t limit;

	if (!parse_number(size, 0, STRING_LIMIT_MAX, &limit, error) ||
	    !set_switch(dialogue, SWITCH_STRING_LIMIT, (uint32_t)limit, error))
		return false;
	text_printf(&dialogue->reply, "Showing %s bytes of each buffer\n", size);
	return true;
}

bool do_sample(struct dialogue *dialogue, const char *rate, struct error *error)
{
	uint32_t hz;

	if (!dialogue->controls.sample(dialogue->controls.context, rate, &hz, error))
		return false;
	if (hz)
		text_printf(&dialogue->reply,
			    "Taking %u samples a second; report profile adds them up\n", hz);
	else
		text_put(&dialogue->reply, "Taking no samples\n");
	return true;
}

bool do_watch(struct dialogue *dialogue, const char *spec, struct error *error)
{
	if (!dialogue->controls.watch(dialogue->controls.context, spec, error))
		return false;
	text_printf(&dialogue->reply, "watchpoint: %s\n", spec);
	return true;
}

bool do_dump(struct dialogue *dialogue, const char *nothing, struct error *error)
{
	(void)nothing;
	return dialogue->controls.dump(dialogue->controls.context) ||
	       fail(error, "nothing is kept to be dumped; start systrail with --keep-last");
}

bool do_unwatch(struct dialogue *dialogue, const char *name, struct error *error)
{
	if (!dialogue->controls.unwatch(dialogue->controls.context, name))
		return fail(error,
			    "no watchpoint '%s'; give its name as its lines have it after 'watch:'",
			    name);
	text_printf(&dialogue->reply, "removed watchpoint: %s\n", name);
	return true;
}

bool do_summary(struct dialogue *dialogue, const char *none, struct error *error)
{
	size_t before = dialogue->reply.len;

	(void)none;
	(void)error;
	statistics_summary(statistics_of(dialogue), &dialogue->reply);
	if (dialogue->reply.len == before)
		text_put(&dialogue->reply, "No call has finished yet\n");
	return true;
}

bool do_hist(struct dialogue *dialogue, const char *name, struct error *error)
{
	return statistics_histogram(statistics_of(dialogue), name, &dialogue->reply, error);
}

static bool parse_pids(const char *words, struct ids *pids, struct error *error)
{
	while (*(words += strspn(words, SEPARATORS))) {
		char *word = xmemdup(words, strcspn(words, SEPARATORS));
		uint64_t pid;
		bool valid = parse_number(word, 1, INT_MAX, &pid, error);

		words += strlen(word);
		free(word);
		if (!valid)
			return fail(error, "not a process id: %s", error->text);
		ARRAY_PUSH(pids->items, pids->count, (pid_t)pid);
	}
	return pids->count || fail(error, "give a process id");
}

/* A mistyped pid stops the command before it has changed anything. */
static bool for_each_pid(struct dialogue *dialogue, const char *words,
			 bool (*act)(void *context, pid_t pid, struct error *error),
			 struct error *error)
{
	struct ids pids = {0};
	bool done = parse_pids(words, &pids, error);

	for (size_t i = 0; done && i < pids.count; i++)
		done = act(dialogue->controls.context, pids.items[i], error);
	free(pids.items);
	return done;
}

bool do_attach(struct dialogue *dialogue, const char *pids, struct error *error)
{
	return for_each_pid(dialogue, pids, dialogue->controls.attach, error);
}

bool do_tree(struct dialogue *dialogue, const char *pids, struct error *error)
{
	return for_each_pid(dialogue, pids, dialogue->controls.tree, error);
}

bool do_name(struct dialogue *dialogue, const char *glob, struct error *error)
{
	return dialogue->controls.name(dialogue->controls.context, glob, error);
}

bool do_container(struct dialogue *dialogue, const char *word, struct error *error)
{
	return dialogue->controls.container(dialogue->controls.context, word, error);
}

bool do_cgroup(struct dialogue *dialogue, const char *word, struct error *error)
{
	return dialogue->controls.cgroup(dialogue->controls.context, word, error);
}

bool do_duration(struct dialogue *dialogue, const char *time, struct error *error)
{
	uint64_t ns;

	if (!parse_duration(time, &ns, error))
		return false;
	dialogue->controls.duration(dialogue->controls.context, ns);
	if (ns)
		text_printf(&dialogue->reply, "The trace ends in %s\n", time);
	else
		text_put(&dialogue->reply, "The trace has no time limit\n");
	return true;
}

bool do_detach(struct dialogue *dialogue, const char *pids, struct error *error)
{
	return for_each_pid(dialogue, pids, dialogue->controls.detach, error);
}

bool do_pause(struct dialogue *dialogue, const char *none, struct error *error)
{
	(void)none;
	if (dialogue->paused)
		return fail(error, "already paused; resume goes on");
	dialogue->paused = true;
	text_put(&dialogue->reply, "Paused; the trace goes on, and resume shows it\n");
	return true;
}

bool do_resume(struct dialogue *dialogue, const char *none, struct error *error)
{
	const struct controls *controls = &dialogue->controls;

	(void)none;
	if (!dialogue->paused)
		return fail(error, "not paused%s",
			    controls->is_held(controls->context) ? "; run starts the command" : "");
	dialogue->paused = false;
	return true;
}

bool do_run(struct dialogue *dialogue, const char *none, struct error *error)
{
	const struct controls *controls = &dialogue->controls;

	(void)none;
	if (!controls->is_held(controls->context))
		return fail(error, "no command is held; run starts one that --hold keeps back");
	return controls->run(controls->context, error);
}

bool do_quit(struct dialogue *dialogue, const char *none, struct error *error)
{
	(void)none;
	(void)error;
	dialogue->ended = true;
	dialogue->controls.quit(dialogue->controls.context);
	return true;
}

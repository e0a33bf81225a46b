#include "source/tracefs/abilities.h"

#include <stdlib.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/file.h"
#include "source/tracefs/capture/relay.h"
#include "source/tracefs/trial.h"

#define QUOTED_PATH "\"" TRIAL_PATH "\""
#define USER_FRAME "<user stack trace>\n =>"

/* What the README offers is asked first, as a refusal goes into a log that everybody shares. */
struct offers {
	bool eprobes;
	bool proofs;
};

static struct offers read_offers(const struct instance *instance)
{
	struct text readme = {0};

	file_read(&readme, "%s/README", instance_tracefs(instance));
	struct offers offers = {strstr(readme.data, " e[:"), strstr(readme.data, "symstr")};

	text_free(&readme);
	return offers;
}

static bool has_top_file(const struct instance *instance, const char *file)
{
	char *path = xasprintf("../../%s", file);
	bool found = instance_has(instance, path);

	free(path);
	return found;
}

static bool offers_relay(const struct instance *instance)
{
	return has_top_file(instance, "kprobe_events") &&
	       has_top_file(instance, "synthetic_events") &&
	       instance_has(instance, "events/raw_syscalls/sys_exit/hist");
}

static bool shows_number(const char *seen, const char *before, long number, const char *after)
{
	char *words = xasprintf("%s%ld%s", before, number, after);
	bool found = strstr(seen, words);

	free(words);
	return found;
}

static void add_eprobes(struct instance *trial, struct offers offers)
{
	if (!offers.eprobes || !event_exists(trial, "syscalls", "sys_enter_chdir"))
		return;
	trial_add_probe(
		trial, 'e', "try_string",
		"syscalls.sys_enter_chdir number=$__syscall_nr:s32 path=+0($filename):ustring");
	if (offers.proofs)
		trial_add_probe(trial, 'e', "try_proof",
				"syscalls.sys_enter_nanosleep input=+u8($rqtp):u64 "
				"proof=+8($rqtp):symstr if rqtp != 0");
}

static void judge_eprobes(struct abilities *can, const char *seen)
{
	can->eprobes = shows_number(seen, " number=", SYS_chdir, " ");
	can->strings = strstr(seen, " path=" QUOTED_PATH);
	can->proofs = shows_number(seen, " input=", TRIAL_SLEEP_NS, " proof=\"0x");
}

struct abilities abilities_find(struct instance *instance)
{
	struct abilities can = {
		.copies = instance_has(instance, "syscall_user_buf_size"),
		.kprobes = has_top_file(instance, "kprobe_events"),
	};
	struct offers offers = read_offers(instance);
	struct instance *trial = offers.eprobes ? trial_open(instance) : NULL;

	if (!trial)
		return can;
	add_eprobes(trial, offers);
	char *seen = trial_run(trial);

	judge_eprobes(&can, seen);
	can.relay = can.proofs && offers_relay(instance);
	free(seen);
	instance_destroy(trial);
	return can;
}

static void add_user_stacks(struct instance *trial)
{
	struct error ignored;

	trial_add_event(trial, "raw_syscalls", "sys_enter");
	instance_write(trial, "trace_options", "userstacktrace", &ignored);
}

bool abilities_walk_user_stacks(struct instance *instance)
{
	struct instance *trial = trial_open(instance);

	if (!trial)
		return false;
	add_user_stacks(trial);
	char *seen = trial_run(trial);
	bool walks = strstr(seen, USER_FRAME);

	free(seen);
	instance_destroy(trial);
	return walks;
}

static void add_relay(struct instance *trial)
{
	const struct number_set sleep = {.has[SYS_nanosleep] = true};
	char *name = xasprintf("%s_try", instance_name(trial));
	struct error ignored;
	unsigned attempt;

	if (relay_open(trial, &attempt) && relay_add(trial, attempt, name, &sleep, &ignored))
		trial_add_probe(trial, 'e', "try_relay", "synthetic.%s at_exit=+u8($a0):u64", name);
	free(name);
}

static void add_everything(struct instance *trial)
{
	struct offers offers = read_offers(trial);

	add_user_stacks(trial);
	trial_add_event(trial, "syscalls", "sys_enter_chdir");
	trial_add_event(trial, "sched", "sched_switch");
	add_eprobes(trial, offers);
	if (has_top_file(trial, "kprobe_events"))
		trial_add_probe(trial, 'p', "try_kprobe", "vfs_write");
	if (has_top_file(trial, "uprobe_events"))
		trial_add_uprobe(trial, "try_uprobe");
	if (offers.proofs && offers.eprobes && offers_relay(trial))
		add_relay(trial);
}

struct proven_abilities abilities_prove(struct instance *instance)
{
	struct instance *trial = trial_open(instance);

	if (!trial)
		return (struct proven_abilities){0};
	add_everything(trial);
	char *seen = trial_run(trial);
	struct proven_abilities proven = {
		.can.copies = strstr(seen, QUOTED_PATH ")"),
		.can.kprobes = strstr(seen, " try_kprobe: "),
		.syscalls = shows_number(seen, " sys_enter: NR ", SYS_chdir, " "),
		.uprobes = strstr(seen, " try_uprobe: "),
		.user_stacks = strstr(seen, USER_FRAME),
		.scheduler = strstr(seen, " sched_switch: "),
	};

	judge_eprobes(&proven.can, seen);
	proven.can.relay =
		proven.can.proofs && shows_number(seen, " at_exit=", TRIAL_SLEEP_NS, "\n");
	free(seen);
	instance_destroy(trial);
	return proven;
}

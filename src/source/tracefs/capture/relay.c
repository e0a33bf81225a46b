#include "source/tracefs/capture/relay.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"

#define TEST_CALLS 16

/* Each takes the registers first. Which exists, and is not inlined away, depends on the build. */
static const char *const functions[] = {
	"syscall_exit_to_user_mode_prepare",
	"syscall_exit_work",
	"syscall_trace_exit",
	"trace_syscall_exit",
};

/* A probe on a missing function would leave its refusal in a log that everybody shares. */
static bool is_listed(const struct text *symbols, const char *function)
{
	char *ending = xasprintf(" %s\n", function);
	bool found = strstr(symbols->data, ending);

	free(ending);
	return found;
}

/* The top byte of a pointer may be a tag, with which most fetches fault. */
static void put_argument(struct text *line, size_t index)
{
	int offset = host_arch.regs_args[index];

	if (offset < 0)
		text_printf(line, " a%zu=\\0:u64", index);
	else if (abi_tag_mask(host_arch.native))
		text_printf(line, " a%zu=+%d($arg1):b%d@0/64", index, offset,
			    __builtin_ctzll(abi_tag_mask(host_arch.native)));
	else
		text_printf(line, " a%zu=+%d($arg1):u64", index, offset);
}

static bool define(struct instance *instance, const char *event, const char *function)
{
	const struct arch *arch = &host_arch;
	struct text line = {0};
	struct error ignored;

	text_printf(&line, "p:%s/%s %s nr=+%d($arg1):s32 ret=+%d($arg1):s64 sp=+%d($arg1):u64",
		    instance_name(instance), event, function, arch->regs_nr, arch->regs_ret,
		    arch->regs_sp);
	for (size_t i = 0; i < COUNT_OF(arch->regs_args); i++)
		put_argument(&line, i);
	text_printf(&line, " mode=+%d($arg1):u16", arch->regs_mode);
	bool defined = instance_define(instance, text_string(&line), &ignored);

	text_free(&line);
	return defined;
}

/* The profile has no group names, so the event's own name has to be unique. */
static uint64_t hits(const struct instance *instance, const char *event)
{
	struct text profile = {0};

	file_read(&profile, "%s/kprobe_profile", instance_tracefs(instance));
	const char *line = strstr(profile.data, event);
	uint64_t count = line ? strtoull(line + strlen(event), NULL, 10) : 0;

	text_free(&profile);
	return count;
}

static void name_event(char name[CALL_EVENT_NAME_SIZE], const struct instance *instance,
		       unsigned attempt)
{
	snprintf(name, CALL_EVENT_NAME_SIZE, "relay%u_%s", attempt, instance_name(instance));
}

/* Hits are counted for every process, so our own calls serve although we are not traced. */
static bool fires(struct instance *instance, const char *event)
{
	const char *group = instance_name(instance);
	struct error ignored;

	if (!event_filter(instance, group, event, "sp == 1", &ignored) ||
	    !event_enable(instance, group, event, &ignored))
		return false;
	uint64_t before = hits(instance, event);

	for (int i = 0; i < TEST_CALLS; i++)
		syscall(SYS_getppid);
	if (hits(instance, event) - before >= TEST_CALLS)
		return true;
	event_disable(instance, group, event, &ignored);
	return false;
}

bool relay_open(struct instance *instance, unsigned *attempt)
{
	char event[CALL_EVENT_NAME_SIZE];
	struct text symbols = {0};

	file_read(&symbols, "/proc/kallsyms");
	for (*attempt = 0; *attempt < COUNT_OF(functions); (*attempt)++) {
		name_event(event, instance, *attempt);
		if (is_listed(&symbols, functions[*attempt]) &&
		    define(instance, event, functions[*attempt]) && fires(instance, event))
			break;
	}
	text_free(&symbols);
	return *attempt < COUNT_OF(functions);
}

bool relay_add(struct instance *instance, unsigned attempt, const char *name,
	       const struct number_set *calls, struct error *error)
{
	const char *group = instance_name(instance);
	char event[CALL_EVENT_NAME_SIZE];
	struct text trigger = {0};
	char *definition = xasprintf(
		"s:%s s32 nr; s64 ret; u64 a0; u64 a1; u64 a2; u64 a3; u64 a4; u64 a5; u64 sp",
		name);

	name_event(event, instance, attempt);
	/* Keyed by CPU, the table cannot fill up, and two hits never share a row's variables. */
	text_printf(&trigger,
		    "hist:keys=common_cpu:size=%ld:onmatch(%s.%s).trace(%s,nr,ret,a0,a1,a2,a3,a4,"
		    "a5,sp) if ",
		    128 + sysconf(_SC_NPROCESSORS_CONF), group, event, name);
	number_set_filter(&trigger, calls, "nr");
	text_printf(&trigger, "&&%s", host_arch.native_mode_test);
	bool ok = instance_define(instance, definition, error) &&
		  event_trigger(instance, group, event, text_string(&trigger), error);

	free(definition);
	text_free(&trigger);
	return ok;
}

#include "source/tracefs/trial.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "host/maps.h"
#include "source/tracefs/pid_list.h"

/* A sleep may be over before the thread has left its CPU. */
#define SLEEPS 3

/* A new instance inherits the options of the top one, where somebody may have changed them. */
static void choose_plain_text(struct instance *trial)
{
	static const char *const options[] = {
		"noraw",   "nohex",	   "nobin",	   "nofields",	       "nolatency-format",
		"markers", "context-info", "nostacktrace", "nouserstacktrace", "noevent-fork",
	};
	struct error ignored;

	for (size_t i = 0; i < COUNT_OF(options); i++)
		instance_write(trial, "trace_options", options[i], &ignored);
}

/* The list takes the kernel's own ids, which a pid namespace hides. A marker shows ours. */
static bool list_this_thread(struct instance *trial)
{
	struct text text = {0};
	struct error ignored;
	bool ok = instance_write(trial, "trace_marker", "self", &ignored) &&
		  instance_read(trial, "trace", &text);
	int32_t id = ok ? pid_list_marker_author(text.data) : 0;

	text.len = 0;
	text_int(&text, id);
	ok = id > 0 && instance_write(trial, "set_event_pid", text_string(&text), &ignored);
	text_free(&text);
	return ok;
}

struct instance *trial_open(const struct instance *owner)
{
	struct instance *trial = instance_create_trial(owner);
	struct error ignored;

	if (!trial)
		return NULL;
	choose_plain_text(trial);
	if (list_this_thread(trial) && instance_write(trial, "tracing_on", "0", &ignored))
		return trial;
	instance_destroy(trial);
	return NULL;
}

void trial_add_event(struct instance *trial, const char *system, const char *name)
{
	struct error ignored;

	event_enable(trial, system, name, &ignored);
}

void trial_add_probe(struct instance *trial, char kind, const char *name, const char *format, ...)
{
	char rest[256];
	struct error ignored;
	va_list args;

	va_start(args, format);
	vsnprintf(rest, sizeof(rest), format, args);
	va_end(args);
	char *definition = xasprintf("%c:%s/%s %s", kind, instance_name(trial), name, rest);

	if (instance_define(trial, definition, &ignored))
		trial_add_event(trial, instance_name(trial), name);
	free(definition);
}

static void make_calls(void)
{
	/* On the stack, where a probe will find the page present. */
	char path[] = TRIAL_PATH;
	struct timespec sleep = {.tv_nsec = TRIAL_SLEEP_NS};

	syscall(SYS_chdir, path);
	for (int i = 0; i < SLEEPS; i++)
		syscall(SYS_nanosleep, &sleep, NULL);
}

static bool find_offset(void *context, const struct maps_entry *entry)
{
	uint64_t *place = context;

	if (*place < entry->start || *place >= entry->end)
		return false;
	*place += entry->offset - entry->start;
	return true;
}

void trial_add_uprobe(struct instance *trial, const char *name)
{
	uint64_t place = (uintptr_t)make_calls;

	if (maps_find(getpid(), find_offset, &place))
		trial_add_probe(trial, 'p', name, "/proc/self/exe:%#" PRIx64, place);
}

char *trial_run(struct instance *trial)
{
	/* Inlined, it would not pass its uprobe. */
	void (*volatile call)(void) = make_calls;
	struct text seen = {0};
	struct error ignored;

	instance_write(trial, "tracing_on", "1", &ignored);
	call();
	instance_write(trial, "tracing_on", "0", &ignored);
	instance_read(trial, "trace", &seen);
	return text_string(&seen);
}

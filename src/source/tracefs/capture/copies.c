#include "source/tracefs/capture/copies.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "syscalls/fixed_fetch.h"
#include "tracker/tracefs_capture/kernel_copies.h"

#define COPY_SIZE_MAX 165

bool copies_choose(struct instance *instance, bool wanted)
{
	struct error ignored;

	/* The kernel lowers this to its limit. */
	instance_write(instance, "syscall_user_buf_size", wanted ? "4096" : "0", &ignored);
	return wanted;
}

bool copies_keep_whole(const char *string)
{
	for (const uint8_t *at = (const uint8_t *)string; *at; at++)
		if (*at < ' ' || (*at >= 0x7f && *at <= 0x9f))
			return false;
	return strlen(string) <= COPY_SIZE_MAX;
}

bool copies_are_useful(const struct call_event *event, const struct syscall *syscall,
		       const struct style *style)
{
	struct fixed_fetch fetches[FIXED_FETCHES_MAX];
	bool string;

	if (!syscall_fixed_fetches(syscall, style, fetches))
		return false;
	for (unsigned i = 0; i < event->arg_count; i++)
		if (event->args[i].is_copied && kernel_copy_is_usable(syscall, i, &string))
			return true;
	return false;
}

#define CONTROL "\x01-\x1f\x7f"
#define HIGH_CONTROL "\x80-\x9f"

/*
 * The first glob lets a clean string through quickly. The rest pass over a byte from 0x80 to 0x9f
 * inside a character of UTF-8, where the copy itself shows the damage and keeps what comes before.
 */
static void put_altered_test(struct text *out, const char *field)
{
	static const char *const after_character[] = {"", "*[ -~]", "*[\xc0-\xdf]?",
						      "*[\xe0-\xef]??", "*[\xf0-\xff]???"};

	text_printf(out,
		    "%s%s.ustring~\"*[" CONTROL HIGH_CONTROL "]*\"&&(%s.ustring~\"*[" CONTROL
		    "]*\"",
		    out->len ? "||" : "", field, field);
	for (size_t i = 0; i < COUNT_OF(after_character); i++)
		text_printf(out, "||%s.ustring~\"%s[" HIGH_CONTROL "]*\"", field,
			    after_character[i]);
	text_char(out, ')');
}

uint8_t copies_guarded_args(const struct syscall *syscall)
{
	uint8_t args = 0;
	bool string;

	for (unsigned i = 0; i < COUNT_OF(((struct call_event){0}).args); i++)
		if (kernel_copy_is_usable(syscall, i, &string) && string)
			args |= 1U << i;
	return args;
}

bool copies_guard(struct instance *instance, const struct call_event *event,
		  const struct syscall *syscall, struct error *error)
{
	struct text test = {0};
	uint8_t guarded = copies_guarded_args(syscall);
	bool ok = true;

	for (unsigned i = 0; i < event->arg_count; i++)
		if (event->args[i].is_copied && event->args[i].is_string && guarded & 1U << i)
			put_altered_test(&test, event->args[i].name);
	if (test.len) {
		char *filter = xasprintf("!(%s)", text_string(&test));

		ok = event_filter(instance, "syscalls", event->entry, filter, error);
		free(filter);
	}
	text_free(&test);
	return ok;
}

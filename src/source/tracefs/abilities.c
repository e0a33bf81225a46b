#include "source/tracefs/abilities.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/file.h"

static bool takes_eprobe(struct instance *instance, const char *name, const char *rest)
{
	char *definition = xasprintf("e:%s/%s syscalls.sys_enter_close %s", instance_name(instance),
				     name, rest);
	struct error ignored;
	bool taken = instance_define(instance, definition, &ignored);

	free(definition);
	return taken;
}

static bool has_top_file(const struct instance *instance, const char *file)
{
	char *path = xasprintf("../../%s", file);
	bool found = instance_has(instance, path);

	free(path);
	return found;
}

struct abilities abilities_find(struct instance *instance)
{
	struct abilities can = {
		.copies = instance_has(instance, "syscall_user_buf_size"),
		.kprobes = has_top_file(instance, "kprobe_events"),
		.uprobes = has_top_file(instance, "uprobe_events"),
	};
	struct text readme = {0};

	/* The README is asked first, as a refusal goes into an error log that everybody shares. */
	file_read(&readme, "%s/README", instance_tracefs(instance));
	if (strstr(readme.data, " e[:")) {
		can.proofs = strstr(readme.data, "symstr") &&
			     takes_eprobe(instance, "try_proof", "p=+0($fd):symstr if fd == 0");
		can.eprobes =
			can.proofs || takes_eprobe(instance, "try_string", "s=+0($fd):ustring");
	}
	text_free(&readme);
	can.relay = can.kprobes && can.proofs && has_top_file(instance, "synthetic_events") &&
		    instance_has(instance, "events/raw_syscalls/sys_exit/hist");
	return can;
}

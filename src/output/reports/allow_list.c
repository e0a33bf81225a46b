/* The syscalls of a run as an allow-list: an OCI seccomp profile, or the directives of a unit. */
#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "output/reports/common.h"
#include "output/reports/kinds.h"
#include "output/reports/table.h"
#include "syscalls/net/values.h"
#include "syscalls/subjects.h"
#include "syscalls/syscall.h"

#define LINE_WIDTH 90

/* Any run may need these, as it starts, ends, or gets a signal. */
static const char *const always[] = {"execve", "exit", "exit_group", "restart_syscall",
				     "rt_sigreturn"};

static const struct {
	const char *seccomp, *systemd;
} architectures[ABI_COUNT] = {
	[ABI_X86_64] = {"SCMP_ARCH_X86_64", "x86-64"},
	[ABI_I386] = {"SCMP_ARCH_X86", "x86"},
	[ABI_AARCH64] = {"SCMP_ARCH_AARCH64", "arm64"},
	[ABI_ARM] = {"SCMP_ARCH_ARM", "arm"},
};

struct allow_list {
	struct report report;
	void (*put)(const struct allow_list *list, void **names, struct text *out);
	struct table names;
	bool seen[ABI_COUNT][SYSCALL_NUMBERS_MAX];
	bool abis[ABI_COUNT];
	bool families[UINT8_MAX + 1];
	bool has_unknown_family;
	bool follows;
	const char *flaw; /* why the list would be too short, or NULL */
};

static void allow(struct allow_list *list, const char *name)
{
	table_row(&list->names, sizeof(struct table_row), name, strlen(name));
}

static void on_start(struct sink *sink, const struct note_start *start, uint64_t time)
{
	(void)time;
	((struct allow_list *)sink)->follows = start->flags & START_FOLLOW;
	((struct allow_list *)sink)->abis[start->abi] = true;
	if (start->flags & START_ABI_IS_UNKNOWN)
		((struct allow_list *)sink)->flaw = "the file does not show its processor";
}

static void see_socket(struct allow_list *list, const struct call *call)
{
	uint64_t family =
		subjects_known(call) ? subject_argument(call, "domain", UINT64_MAX) : UINT64_MAX;

	if (family < COUNT_OF(list->families))
		list->families[family] = true;
	else
		list->has_unknown_family = true;
}

/* A call that failed counts too: the program may tell its error from that of a refusal. */
static void on_leave(struct sink *sink, const struct call *call)
{
	struct allow_list *list = (struct allow_list *)sink;

	if (call->kind != CALL_SYSCALL || call->uring)
		return;
	if (call->syscall && !strcmp(syscall_name(call->inner ?: call->syscall), "socket"))
		see_socket(list, call);
	bool has_slot = call->nr >= 0 && call->nr < SYSCALL_NUMBERS_MAX;

	if (has_slot && list->seen[call->abi][call->nr])
		return;
	const char *name =
		call->syscall ? syscall_name(call->syscall) : abi_syscall_name(call->abi, call->nr);

	if (name)
		allow(list, name);
	else if (call->error != ENOSYS)
		list->flaw = "a call was made that has no name";
	if (!list->follows && call->syscall &&
	    syscall_is_among(call->syscall, "fork vfork clone clone3"))
		list->flaw = "the run had threads or children, and was recorded without -f";
	if (has_slot)
		list->seen[call->abi][call->nr] = true;
	list->abis[call->abi] = true;
}

static void put_seccomp(const struct allow_list *list, void **names, struct text *out)
{
	const char *comma = "";

	text_printf(out,
		    "{\n  \"defaultAction\": \"SCMP_ACT_ERRNO\",\n  \"defaultErrnoRet\": %d,\n"
		    "  \"architectures\": [",
		    EPERM);
	for (enum abi abi = 0; abi < ABI_COUNT; abi++) {
		if (list->abis[abi]) {
			text_printf(out, "%s\"%s\"", comma, architectures[abi].seccomp);
			comma = ", ";
		}
	}
	text_put(out, "],\n  \"syscalls\": [\n    {\n      \"action\": \"SCMP_ACT_ALLOW\",\n"
		      "      \"names\": [\n");
	for (; *names; names++)
		text_printf(out, "        \"%s\"%s\n",
			    (const char *)((struct table_row *)*names)->key, names[1] ? "," : "");
	text_put(out, "      ]\n    }\n  ]\n}\n");
}

static void put_families(const struct allow_list *list, struct text *out)
{
	struct text names = {0};
	bool named = !list->has_unknown_family;

	for (size_t family = 0; family < COUNT_OF(list->families); family++) {
		if (list->families[family]) {
			text_put(&names, names.len ? " " : "");
			named &= constant_put_name(&names, &address_families, family);
		}
	}
	if (named)
		text_printf(out, "RestrictAddressFamilies=%s\n",
			    names.len ? text_string(&names) : "none");
	text_free(&names);
}

static void put_systemd(const struct allow_list *list, void **names, struct text *out)
{
	const char *lead = "[Service]\nSystemCallArchitectures=";

	for (enum abi abi = 0; abi < ABI_COUNT; abi++) {
		if (list->abis[abi]) {
			text_printf(out, "%s%s", lead, architectures[abi].systemd);
			lead = " ";
		}
	}
	text_put(out, "\nSystemCallErrorNumber=EPERM");
	for (size_t line = 0; *names; names++) {
		const struct table_row *name = *names;
		bool fits = line && out->len - line + name->key_size < LINE_WIDTH;

		line = fits ? line : out->len;
		text_printf(out, "%s%s",
			    fits ? " " : "\nSystemCallFilter=", (const char *)name->key);
	}
	text_char(out, '\n');
	put_families(list, out);
}

static int by_name(const void *left, const void *right, const void *context)
{
	(void)context;
	return strcmp(((const struct table_row *)left)->key,
		      ((const struct table_row *)right)->key);
}

static void on_finish(struct sink *sink, uint64_t time)
{
	struct allow_list *list = (struct allow_list *)sink;
	const struct report *report = &list->report;
	const char *flaw = report->lost_records || report->lost_uncounted
				   ? "records were lost; try again with a larger --buffer-size"
			   : report->is_narrowed ? "the recording was made with a filter"
			   : !list->names.count	 ? "no call was seen"
						 : list->flaw;

	(void)time;
	if (flaw) {
		report_refuse(report, "no allow-list was written, as", flaw);
		return;
	}
	for (size_t i = 0; i < COUNT_OF(always); i++)
		allow(list, always[i]);
	if (list->abis[ABI_I386] || list->abis[ABI_ARM])
		allow(list, "sigreturn");
	void **names = table_sorted(&list->names, by_name, NULL);

	list->put(list, names, &report->output->text);
	free(names);
}

static void on_destroy(struct sink *sink)
{
	table_free(&((struct allow_list *)sink)->names);
	free(sink);
}

static const struct sink_ops ops = {
	.start = on_start,
	.leave = on_leave,
	.lost = report_lost,
	.note = report_note,
	.finish = on_finish,
	.destroy = on_destroy,
};

struct sink *seccomp_create(const struct config *config, struct output *output)
{
	struct allow_list *list = report_alloc(sizeof(*list), &ops, config, output);

	list->put = put_seccomp;
	return &list->report.sink;
}

struct sink *systemd_create(const struct config *config, struct output *output)
{
	struct allow_list *list = report_alloc(sizeof(*list), &ops, config, output);

	list->put = put_systemd;
	return &list->report.sink;
}

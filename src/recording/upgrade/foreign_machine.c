#include "recording/upgrade/foreign_machine.h"

#ifdef HAVE_LIBTRACECMD

#include <trace-cmd.h>

#include "base/alloc.h"
#include "base/map.h"
#include "recording/dat_header.h"
#include "syscalls/roles.h"
#include "wire/per_call.h"

/* The option of a trace.dat that holds "Linux HOST RELEASE MACHINE". */
#define OPTION_UNAME 5

struct machine_search {
	struct tep_handle *tep;
	struct map open_calls; /* by thread: the number, which lies in numbers */
	int numbers[SYSCALL_NUMBERS_MAX];
	const char *machine;
};

/* The library has no public way to ask for an option, and version 7 may have them anywhere. */
static const char *find_uname(const char *file, size_t size)
{
	struct {
		uint16_t id;
		uint32_t size;
	} __attribute__((packed)) option;
	const char *end = file + size;

	for (const char *at = file + sizeof(option);
	     at < end && (at = memmem(at, (size_t)(end - at), "Linux ", strlen("Linux "))); at++) {
		memcpy(&option, at - sizeof(option), sizeof(option));
		if (option.id == OPTION_UNAME && option.size <= (size_t)(end - at) &&
		    strnlen(at, option.size) + 1 == option.size)
			return at;
	}
	return NULL;
}

/* Without that option, its copy of kallsyms has the functions behind the syscalls. */
const char *foreign_machine_stated(const char *file, size_t size)
{
	static const char *const signs[][2] = {
		{" __x64_sys_", "x86_64"},
		{" __arm64_sys_", "aarch64"},
		{" __riscv_sys_", "riscv64"}, /* which has the numbers of arm64, but other flags */
		{DAT_MACHINE_SIGN "x86_64", "x86_64"},
		{DAT_MACHINE_SIGN "aarch64", "aarch64"},
	};
	const char *uname = find_uname(file, size);

	if (uname)
		return strrchr(uname, ' ') + 1;
	for (size_t i = 0; i < COUNT_OF(signs); i++)
		if (memmem(file, size, signs[i][0], strlen(signs[i][0])))
			return signs[i][1];
	return NULL;
}

/* Whether the event can have come from that call, and from few others. */
static bool betrays(const struct tep_event *event, const struct syscall *syscall)
{
	if (!syscall)
		return false;
	if (is_per_call_entry(event))
		return syscall == syscall_by_event(event->name + strlen(PER_CALL_ENTRY));
	if (event_is(event, "sched", "sched_process_exec"))
		return syscall_is_exec(syscall);
	return event_is(event, "sched", "sched_process_exit") &&
	       syscall == syscall_by_name("exit_group");
}

static int see_record(struct tracecmd_input *input, struct tep_record *record, int cpu,
		      void *context)
{
	struct machine_search *search = context;
	struct tep_event *event = (size_t)record->size < sizeof(uint64_t)
					  ? NULL
					  : tep_find_event_by_record(search->tep, record);

	(void)input;
	(void)cpu;
	if (record->missed_events)
		map_free(&search->open_calls, NULL);
	if (!event)
		return 0;
	uint32_t tid = (uint32_t)tep_data_pid(search->tep, record);

	if (strstr(event->system, "syscalls")) {
		uint32_t nr = (uint32_t)field_read(field_from(event->format.fields), record->data,
						   (size_t)record->size);

		map_remove(&search->open_calls, tid);
		if (strstr(event->name, "sys_enter") && nr < SYSCALL_NUMBERS_MAX)
			map_put(&search->open_calls, tid, &search->numbers[nr]);
	}
	const int *open = map_get(&search->open_calls, tid);
	bool x86 = open && betrays(event, syscall_by_number(ABI_X86_64, open - search->numbers));
	bool arm = open && betrays(event, syscall_by_number(ABI_AARCH64, open - search->numbers));

	if (x86 != arm && !search->machine)
		search->machine = x86 ? "x86_64" : "aarch64";
	return search->machine != NULL;
}

const char *foreign_machine_shown(struct tracecmd_input **inputs, size_t count)
{
	struct machine_search search = {.tep = tracecmd_get_tep(inputs[0])};

	tracecmd_iterate_events_multi(inputs, (int)count, see_record, &search);
	map_free(&search.open_calls, NULL);
	return search.machine;
}

#endif

#include "syscalls/syscall.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "syscalls/family_list.h"
#include "syscalls/uring.h"

struct syscall {
	const char *name;
	const struct row *row;
	const struct syscall *counterpart;
	uint32_t traits;
	int16_t numbers[ABI_COUNT];
	uint8_t fixed_count; /* of the items before any BY_COMMAND */
};

static const struct family *const families[] = {
	&aio_family,	   &arch_prctl_family, &bpf_family,	 &control_family, &creds_family,
	&directory_family, &exec_family,       &fcntl_family,	 &file_family,	  &futex_family,
	&handle_family,	   &io_family,	       &io_uring_family, &ioctl_family,	  &ipc_family,
	&kernel_family,	   &keys_family,       &landlock_family, &limits_family,  &listing_family,
	&memory_family,	   &message_family,    &mount_family,	 &mqueue_family,  &notify_family,
	&numa_family,	   &perf_family,       &poll_family,	 &prctl_family,	  &process_family,
	&ptrace_family,	   &quota_family,      &rseq_family,	 &sched_family,	  &security_family,
	&segments_family,  &signal_family,     &socket_family,	 &sockopt_family, &stat_family,
	&system_family,	   &time_family,       &xattr_family,
};

/* The kernel names these events after the function, not after the call. */
static const struct {
	const char *event;
	const char *name;
} renamed[] = {
	{"newstat", "stat"},	       {"newlstat", "lstat"},
	{"newfstat", "fstat"},	       {"newuname", "uname"},
	{"sendfile64", "sendfile"},    {"umount", "umount2"},
#ifdef __aarch64__
	{"fadvise64_64", "fadvise64"}, {"arm64_personality", "personality"},
#endif
};

/* Filled in before main() and constant from then on. */
static struct {
	struct syscall sorted[SYSCALL_ROWS_MAX];
	size_t count;
	const struct syscall *by_number[ABI_COUNT][SYSCALL_NUMBERS_MAX];
} table;

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct syscall *)a)->name, ((const struct syscall *)b)->name);
}

static struct syscall *find(const char *name)
{
	struct syscall key = {.name = name};

	return bsearch(&key, table.sorted, table.count, sizeof(key), compare_names);
}

static void number_calls(enum abi abi)
{
	for (size_t i = 0; i < table.count; i++)
		table.sorted[i].numbers[abi] = -1;
	for (int nr = 0; nr < SYSCALL_NUMBERS_MAX; nr++) {
		const char *name = abi_syscall_name(abi, nr);
		struct syscall *syscall = name ? find(name) : NULL;

		if (!syscall)
			continue;
		syscall->numbers[abi] = (int16_t)nr;
		table.by_number[abi][nr] = syscall;
	}
}

__attribute__((constructor)) static void build_table(void)
{
	for (size_t f = 0; f < COUNT_OF(families); f++) {
		for (size_t i = 0; i < families[f]->count && table.count < SYSCALL_ROWS_MAX; i++) {
			const struct row *row = &families[f]->rows[i];

			table.sorted[table.count++] =
				(struct syscall){.name = row->name, .row = row};
		}
	}
	for (int opcode = URING_UNKNOWN; uring_operation(opcode) && table.count < SYSCALL_ROWS_MAX;
	     opcode++) {
		const struct row *row = &uring_operation(opcode)->row;

		table.sorted[table.count++] = (struct syscall){.name = row->name, .row = row};
	}
	qsort(table.sorted, table.count, sizeof(struct syscall), compare_names);
	for (struct syscall *at = table.sorted; at < table.sorted + table.count; at++) {
		at->traits = at->row->classes;
		at->counterpart = at->traits & URING && at->row->like ? find(at->row->like) : at;
		if (at->row->like) {
			at->row = find(at->row->like)->row;
			at->traits ^= at->row->classes;
		}
		while (at->row->args[at->fixed_count].type)
			at->fixed_count++;
	}
	for (enum abi abi = 0; abi < ABI_COUNT; abi++)
		number_calls(abi);
}

size_t syscall_count(void)
{
	return table.count;
}

const struct syscall *syscall_at(size_t index)
{
	return &table.sorted[index];
}

size_t syscall_index(const struct syscall *syscall)
{
	return (size_t)(syscall - table.sorted);
}

const char *syscall_name(const struct syscall *syscall)
{
	return syscall->name;
}

const struct row *syscall_row(const struct syscall *syscall)
{
	return syscall->row;
}

uint32_t syscall_classes(const struct syscall *syscall)
{
	return syscall->traits & URING ? URING : syscall->row->classes;
}

const struct syscall *syscall_counterpart(const struct syscall *syscall)
{
	return syscall->counterpart;
}

bool syscall_is_among(const struct syscall *syscall, const char *names)
{
	const char *name = syscall_name(syscall);
	size_t size = strlen(name);

	for (const char *at = names; (at = strstr(at, name)); at++)
		if ((at == names || at[-1] == ' ') && (!at[size] || at[size] == ' '))
			return true;
	return false;
}

bool syscall_varies(const struct syscall *syscall)
{
	return syscall->row->args[syscall->fixed_count].name;
}

struct dialect syscall_dialect(const struct syscall *syscall, enum abi abi)
{
	return (struct dialect){
		.abi = abi,
		.wide_time = syscall->traits & WIDE_TIME,
		.large_files = syscall->traits & LARGE_FILES,
		.oldest = syscall->traits & OLDEST,
		.short_ids = syscall->traits & SHORT_IDS && abi_word_size(abi) == 4,
	};
}

/* How many registers a list uses, if it starts at register first and has no known command. */
static unsigned count_registers(const struct item *items, unsigned first)
{
	unsigned count = first;
	unsigned place = first;

	for (; items->type && !items->implicit; items++, place++)
		count = MAX(count, items->source ? items->source : place + 1);
	if (items->name && !items->type)
		count = MAX(count, count_registers(items->variants->otherwise, place));
	return count;
}

unsigned syscall_arg_count(const struct syscall *syscall)
{
	return count_registers(syscall->row->args, 0);
}

const struct syscall *syscall_by_number(enum abi abi, int64_t nr)
{
	return abi < ABI_COUNT && (uint64_t)nr < SYSCALL_NUMBERS_MAX ? table.by_number[abi][nr]
								     : NULL;
}

const struct syscall *syscall_by_name(const char *name)
{
	return find(name);
}

const struct syscall *syscall_by_event(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(renamed); i++)
		if (!strcmp(renamed[i].event, name))
			return find(renamed[i].name);
	return find(name);
}

int syscall_number(const struct syscall *syscall, enum abi abi)
{
	return syscall->numbers[abi];
}

bool syscall_exists_here(const struct syscall *syscall)
{
	return syscall->numbers[host_arch.native] >= 0 || syscall->traits & URING;
}

const char *syscall_event_name(const struct syscall *syscall)
{
	for (size_t i = 0; i < COUNT_OF(renamed); i++)
		if (!strcmp(renamed[i].name, syscall->name))
			return renamed[i].event;
	return syscall->name;
}

/*
 * usage: answer [-v] [-s SIZE] [-X STYLE] [-a INDEX -p HEX] SYSCALL RESULT PROGRAM [ARGUMENT...]
 *
 * Runs a program with one syscall answered in the kernel's place, and prints each such call with
 * systrail's decoders. It is the counterpart of strace's -e inject=SYSCALL:retval=RESULT, and shows
 * what the decoders make of replies that only a device could give. With -p, the call also writes
 * those bytes where argument INDEX points. The decoders see only the memory that their plans asked
 * for.
 */
#include <err.h>
#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "host/network_seed.h"
#include "model/network_names.h"
#include "syscalls/fetch.h"
#include "syscalls/print.h"

struct run {
	const struct syscall *syscall;
	struct style style;
	int64_t result;
	struct text reply;
	unsigned reply_arg;
	char **command;
	int listener;
	pid_t pid;
	struct fetch_tree trees[ABI_COUNT];
	struct network_names network_names;
	struct call call;
	bool ended; /* which side of the call is being fetched */
};

static size_t read_target(const struct run *run, uint64_t address, void *out, size_t size)
{
	struct iovec local = {out, size};
	struct iovec remote = {(void *)address, size};
	ssize_t got = process_vm_readv(run->pid, &local, 1, &remote, 1, 0);

	return got < 0 ? 0 : (size_t)got;
}

static uint64_t evaluate(const struct run *run, struct operand operand, uint64_t parent,
			 uint64_t own)
{
	const uint64_t bases[] = {[OPERAND_ARGUMENT] = run->call.args[operand.arg],
				  [OPERAND_RESULT] = (uint64_t)run->result,
				  [OPERAND_PARENT] = parent,
				  [OPERAND_OWN] = own,
				  [OPERAND_VECTOR_END] = 0};
	uint64_t value = bases[operand.base] + operand.offset;

	if (operand.load) {
		uint64_t address = value;

		value = 0;
		read_target(run, address, &value, operand.load);
	}
	value >>= operand.shift;
	return operand.mask ? value & operand.mask : value;
}

static bool is_due(const struct run *run, enum fetch_when when)
{
	if (!run->ended)
		return when == FETCH_IN || when == FETCH_ENTRY;
	return when == (run->result < 0 ? FETCH_OUT_ERROR : FETCH_OUT);
}

static void follow_children(struct run *run, uint32_t node, uint64_t parent);

static void follow_memory(struct run *run, const struct fetch *fetch, uint32_t node,
			  uint64_t parent)
{
	static char bytes[2 * FETCH_BYTES_MAX];
	uint64_t address = evaluate(run, fetch->address, parent, 0);
	bool string = fetch->shape == FETCH_STRING;
	uint64_t count = fetch->limit;

	if (fetch->count.base)
		count = MIN(count, evaluate(run, fetch->count, parent, address));
	if (fetch->bound.base)
		count = MIN(count, evaluate(run, fetch->bound, parent, address));
	uint64_t wanted = string ? count : count * fetch->unit + fetch->extra;
	size_t size = read_target(run, address, bytes, MIN(wanted, sizeof(bytes)));

	if (string)
		size = MIN(size, strnlen(bytes, size) + 1);
	if (size && is_due(run, fetch->when))
		memory_add(&run->call.memory, address, bytes, size,
			   (run->ended ? PIECE_AFTER : 0) | (string ? PIECE_STRING : 0));
	for (uint64_t i = 0; size && i < (fetch->unit > 1 ? count : 1); i++)
		follow_children(run, node, address + i * fetch->unit);
}

static void follow_choice(struct run *run, uint32_t choice, uint64_t parent)
{
	const struct fetch_tree *tree = &run->trees[run->call.abi];
	uint32_t command = (uint32_t)evaluate(run, tree->fetches[choice - 1].address, parent, 0);

	for (uint32_t node = choice + 1; node <= tree->count; node++) {
		const struct fetch *fetch = &tree->fetches[node - 1];

		if (fetch->parent == choice &&
		    (fetch->shape == FETCH_OTHERWISE || fetch->value == command)) {
			follow_children(run, node, parent);
			return;
		}
	}
}

static void follow_children(struct run *run, uint32_t node, uint64_t parent)
{
	const struct fetch_tree *tree = &run->trees[run->call.abi];

	for (uint32_t child = node + 1; child <= tree->count; child++) {
		const struct fetch *fetch = &tree->fetches[child - 1];

		if (fetch->parent != node)
			continue;
		if (fetch->shape == FETCH_CHOICE)
			follow_choice(run, child, parent);
		else if (fetch->shape == FETCH_BYTES || fetch->shape == FETCH_STRING)
			follow_memory(run, fetch, child, parent);
	}
}

static void print_call(const struct run *run)
{
	struct text line = {0};

	text_printf(&line, "%s(", syscall_name(run->syscall));
	syscall_printer.arguments(&line, &run->call, 0, &run->style);
	text_put(&line, ") = ");
	syscall_printer.result(&line, &run->call, &run->style);
	puts(text_string(&line));
	text_free(&line);
}

static void answer(struct run *run, const struct seccomp_data *data)
{
	struct call *call = &run->call;
	bool native = data->arch & __AUDIT_ARCH_64BIT;

	memory_clear(&call->memory);
	*call = (struct call){.syscall = run->syscall,
			      .abi = native ? host_arch.native : host_arch.compat,
			      .nr = data->nr,
			      .end = CALL_RETURNED,
			      .ret = run->result,
			      .error = run->result < 0 ? (int)-run->result : 0,
			      .network_names = &run->network_names,
			      .memory = call->memory};
	for (size_t i = 0; i < COUNT_OF(call->args); i++)
		call->args[i] = native ? data->args[i] : (uint32_t)data->args[i];
	struct iovec local = {run->reply.data, run->reply.len};
	struct iovec remote = {(void *)call->args[run->reply_arg], run->reply.len};

	run->ended = false;
	follow_children(run, 0, 0);
	process_vm_writev(run->pid, &local, 1, &remote, 1, 0);
	run->ended = true;
	follow_children(run, 0, 0);
	print_call(run);
}

/* A filter binds only the thread that sets it, so the main thread is free to listen. */
static void *start(void *argument)
{
	struct run *run = argument;
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
		BPF_JUMP(BPF_JMP | BPF_JSET, __AUDIT_ARCH_64BIT, 0, 2),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ, syscall_number(run->syscall, host_arch.native), 2, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ, syscall_number(run->syscall, host_arch.compat), 0, 1),
		BPF_STMT(BPF_RET, SECCOMP_RET_USER_NOTIF),
		BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = {COUNT_OF(code), code};

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	run->listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
				     SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter);
	if (run->listener < 0)
		err(1, "seccomp");
	errno = posix_spawn(&run->pid, run->command[0], NULL, NULL, run->command, environ);
	if (errno)
		err(1, "%s", run->command[0]);
	return NULL;
}

static void serve(struct run *run)
{
	struct pollfd ready[] = {
		{.fd = run->listener, .events = POLLIN},
		{.fd = (int)syscall(SYS_pidfd_open, run->pid, 0), .events = POLLIN}};

	while (poll(ready, COUNT_OF(ready), -1) > 0 && ready[0].revents & POLLIN) {
		struct seccomp_notif request = {0};

		if (ioctl(run->listener, SECCOMP_IOCTL_NOTIF_RECV, &request))
			err(1, "receiving a call");
		answer(run, &request.data);
		struct seccomp_notif_resp response = {request.id, run->result, 0, 0};

		if (ioctl(run->listener, SECCOMP_IOCTL_NOTIF_SEND, &response))
			err(1, "answering a call");
	}
}

static void parse_options(struct run *run, int argc, char **argv)
{
	for (int option; (option = getopt(argc, argv, "+vs:X:a:p:")) != -1;) {
		if (option == 'v')
			run->style.abbreviated = (struct syscall_set){0};
		else if (option == 's')
			run->style.string_limit = (uint32_t)atoi(optarg);
		else if (option == 'X')
			run->style.constants = *optarg == 'r' ? CONSTANTS_RAW : CONSTANTS_VERBOSE;
		else if (option == 'a')
			run->reply_arg = (unsigned)atoi(optarg) % COUNT_OF(run->call.args);
		else if (option == 'p')
			for (unsigned char byte; sscanf(optarg, "%2hhx", &byte) == 1; optarg += 2)
				text_char(&run->reply, (char)byte);
		else
			exit(2);
	}
	if (argc < optind + 3 || !(run->syscall = syscall_by_name(argv[optind])))
		errx(2, "expected a syscall, a result and a program");
	run->result = atoll(argv[optind + 1]);
	run->command = argv + optind + 2;
}

static void take_names(void *names, __attribute__((unused)) enum note_type type,
		       __attribute__((unused)) uint64_t time, const void *payload, size_t size)
{
	network_names_add(names, payload, size);
}

int main(int argc, char **argv)
{
	static struct run run;
	const enum abi abis[] = {host_arch.native, host_arch.compat};
	pthread_t starter;
	int status;

	style_init(&run.style);
	network_seed(&(struct notes){take_names, &run.network_names});
	parse_options(&run, argc, argv);
	for (size_t i = 0; i < COUNT_OF(abis); i++)
		run.trees[abis[i]] = syscall_fetch_tree(run.syscall, abis[i], &run.style);
	if (pthread_create(&starter, NULL, start, &run) || pthread_join(starter, NULL))
		errx(1, "no thread");
	serve(&run);
	return waitpid(run.pid, &status, 0) < 0 || status;
}

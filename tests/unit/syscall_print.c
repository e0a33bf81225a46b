/* How calls print when memory is missing, cut or hostile, which strace can be no model for. */
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "syscalls/print.h"
#include "syscalls/view.h"

#include <cmocka.h>

#define AT 0x1000
#define STACK 0x9000

struct fixture {
	struct call call;
	struct style style;
	struct text text;
	struct value value;
};

static int set_up(void **state)
{
	struct fixture *fixture = xcalloc(1, sizeof(*fixture));

	style_init(&fixture->style);
	*state = fixture;
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;

	memory_free(&fixture->call.memory);
	text_free(&fixture->text);
	text_free(&fixture->value.text);
	free(fixture);
	return 0;
}

#define BEGIN(fixture, name, ...) begin(fixture, name, (const uint64_t[6]){__VA_ARGS__})

static void begin(struct fixture *fixture, const char *name, const uint64_t args[6])
{
	struct call *call = &fixture->call;

	memory_clear(&call->memory);
	*call = (struct call){
		.syscall = syscall_by_name(name), .abi = host_arch.native, .memory = call->memory};
	memcpy(call->args, args, sizeof(call->args));
}

static void end(struct fixture *fixture, int64_t ret)
{
	fixture->call.end = CALL_RETURNED;
	fixture->call.ret = ret;
	fixture->call.error = ret < 0 ? (int)-ret : 0;
}

static void before(struct fixture *fixture, uint64_t address, const void *bytes, size_t size)
{
	memory_add(&fixture->call.memory, address, bytes, size, 0);
}

static void after(struct fixture *fixture, uint64_t address, const void *bytes, size_t size)
{
	memory_add(&fixture->call.memory, address, bytes, size, PIECE_AFTER);
}

static unsigned assert_from(struct fixture *fixture, unsigned first, const char *expected)
{
	fixture->text.len = 0;
	unsigned next =
		syscall_printer.arguments(&fixture->text, &fixture->call, first, &fixture->style);

	if (fixture->call.end == CALL_RETURNED) {
		text_put(&fixture->text, ") = ");
		syscall_printer.result(&fixture->text, &fixture->call, &fixture->style);
	}
	assert_string_equal(text_string(&fixture->text), expected);
	return next;
}

static void an_open_call_stops_at_what_only_its_end_can_give(void **state)
{
	BEGIN(*state, "read", 3, AT, 100);
	unsigned next = assert_from(*state, 0, "3, ");

	after(*state, AT, "new and stale", 13);
	end(*state, 3);
	assert_from(*state, next, "\"new\", 100) = 3");
	end(*state, -EAGAIN);
	assert_from(*state, next, "0x1000, 100) = -1 EAGAIN (Resource temporarily unavailable)");
}

static void a_missing_input_waits_unless_the_call_has_settled(void **state)
{
	struct fixture *fixture = *state;

	BEGIN(fixture, "openat", (uint32_t)AT_FDCWD, AT, O_RDONLY, 0666);
	assert_from(fixture, 0, "AT_FDCWD, ");
	fixture->call.settled = true;
	assert_from(fixture, 0, "AT_FDCWD, 0x1000, O_RDONLY");
}

static void what_was_cut_says_so(void **state)
{
	struct pollfd ready = {4, POLLIN, POLLHUP};

	BEGIN(*state, "write", 1, AT, 10);
	before(*state, AT, "four", 4);
	assert_from(*state, 0, "1, \"four\"..., 10");
	BEGIN(*state, "chdir", AT);
	before(*state, AT, "/no/end", 7);
	assert_from(*state, 0, "\"/no/end\"...");
	BEGIN(*state, "poll", AT, 3, UINT32_MAX);
	before(*state, AT, &ready, sizeof(ready));
	after(*state, AT, &ready, sizeof(ready));
	end(*state, 2);
	assert_from(*state, 0,
		    "[{fd=4, events=POLLIN}, ... /* 0x1008 */], 3, -1) = 2 ([{fd=4, "
		    "revents=POLLHUP}, ...])");
}

static void half_a_struct_prints_as_its_address(void **state)
{
	int64_t seconds = 5;

	BEGIN(*state, "nanosleep", AT, 0);
	before(*state, AT, &seconds, sizeof(seconds));
	end(*state, -516);
	assert_from(*state, 0, "0x1000, NULL) = ? ERESTART_RESTARTBLOCK (Interrupted by signal)");
}

static void a_peer_from_a_tracepoint_shows_only_what_that_holds(void **state)
{
	struct sockaddr_in6 peer = {AF_INET6, htons(80), 0, IN6ADDR_LOOPBACK_INIT, 0};

	BEGIN(*state, "connect", 3, AT, sizeof(peer));
	before(*state, AT, &peer, offsetof(struct sockaddr_in6, sin6_scope_id));
	assert_from(*state, 0,
		    "3, {sa_family=AF_INET6, sin6_port=htons(80), "
		    "inet_pton(AF_INET6, \"::1\", &sin6_addr), ...}, 28");
}

static void exec_with_stack(struct fixture *fixture, const uint64_t *stack, size_t size)
{
	BEGIN(fixture, "execve", 0, AT, 0x2000);
	before(fixture, AT, (uint64_t[]){0x10, 0x20, 0}, 3 * sizeof(uint64_t));
	after(fixture, STACK, stack, size);
	after(fixture, 0xa000, "sh\0./x\0arg", sizeof("sh\0./x\0arg"));
	fixture->call.new_stack = STACK;
	end(fixture, 0);
}

static void the_new_stack_gives_argv_but_not_a_scripts_first_word(void **state)
{
	static const uint64_t program[] = {2, 0xa003, 0xa007, 0, 0xb000, 0};
	static const uint64_t script[] = {3, 0xa000, 0xa003, 0xa007, 0, 0};

	exec_with_stack(*state, program, sizeof(program));
	assert_from(*state, 0, "NULL, [\"./x\", \"arg\"], 0x2000 /* 1 var */) = 0");
	exec_with_stack(*state, script, sizeof(script));
	assert_from(*state, 0, "NULL, [0x10, \"arg\"], 0x2000 /* 0 vars */) = 0");
}

static void restart_syscall_names_what_it_resumes(void **state)
{
	struct fixture *fixture = *state;

	BEGIN(fixture, "restart_syscall", 0);
	fixture->call.restarted = syscall_by_name("poll");
	unsigned next = assert_from(fixture, 0, "<... resuming interrupted poll ...>");

	end(fixture, 0);
	assert_from(fixture, next, ") = 0");
}

static void a_32_bit_call_joins_its_register_pairs(void **state)
{
	struct fixture *fixture = *state;
	bool pads = abi_aligns_pairs(host_arch.compat);

	BEGIN(fixture, "ftruncate64", 3, pads ? 0 : 5, pads ? 5 : 1, 1);
	fixture->call.abi = host_arch.compat;
	assert_from(fixture, 0, "3, 4294967301");
	BEGIN(fixture, "setuid", 0xffff);
	fixture->call.abi = host_arch.compat;
	assert_from(fixture, 0, "-1");
	fixture->call.syscall = syscall_by_name("setuid32");
	assert_from(fixture, 0, "65535");
}

static void a_call_has_the_constants_of_its_own_machine(void **state)
{
	struct fixture *fixture = *state;

	BEGIN(fixture, "openat", 3, 0, 040000);
	fixture->call.abi = ABI_AARCH64;
	assert_from(fixture, 0, "3, NULL, O_RDONLY|O_DIRECTORY");
	fixture->call.abi = ABI_X86_64;
	assert_from(fixture, 0, "3, NULL, O_RDONLY|O_DIRECT");
}

static void assert_value(struct fixture *fixture, unsigned index, const char *name,
			 enum value_kind kind, const char *text)
{
	assert_true(
		syscall_printer.argument(&fixture->value, &fixture->call, index, &fixture->style));
	assert_string_equal(fixture->value.name, name);
	assert_int_equal(fixture->value.kind, kind);
	assert_string_equal(text_string(&fixture->value.text), text);
}

static void values_keep_their_kinds_and_their_own_bytes(void **state)
{
	struct fixture *fixture = *state;

	BEGIN(fixture, "openat", 7, AT, O_WRONLY, 0666);
	end(fixture, 3);
	assert_value(fixture, 1, "path", VALUE_POINTER, "0x1000");
	before(fixture, AT, "a\"\n", 4);
	assert_value(fixture, 0, "dirfd", VALUE_NUMBER, "7");
	assert_value(fixture, 1, "path", VALUE_STRING, "a\"\n");
	assert_value(fixture, 2, "flags", VALUE_TEXT, "O_WRONLY");
	assert_value(fixture, 3, "mode", VALUE_NONE, "");
	assert_false(syscall_printer.argument(&fixture->value, &fixture->call, 4, &fixture->style));
}

/* Mostly small numbers, pointers into the captured memory, and extremes. */
static uint64_t wild_word(unsigned short seed[3])
{
	uint64_t bits = (uint64_t)jrand48(seed) << 32 ^ (uint32_t)jrand48(seed);
	uint64_t choices[] = {0,    bits % 20,	AT,	      AT + bits % 64 * 8,
			      bits, UINT64_MAX, bits & 0xffff};

	return choices[nrand48(seed) % (long)COUNT_OF(choices)];
}

static void fill_wildly(struct fixture *fixture, const struct syscall *syscall,
			unsigned short seed[3])
{
	uint64_t words[64];

	for (size_t i = 0; i < 6; i++)
		words[i] = wild_word(seed);
	begin(fixture, syscall_name(syscall), words);
	for (uint32_t flags = 0; flags <= PIECE_AFTER; flags++) {
		for (size_t i = 0; i < COUNT_OF(words); i++)
			words[i] = wild_word(seed);
		memory_add(&fixture->call.memory, AT, words, (size_t)nrand48(seed) % sizeof(words),
			   flags);
	}
	fixture->call.new_stack = wild_word(seed);
	fixture->call.abi = nrand48(seed) % 8 ? host_arch.native : host_arch.compat;
	fixture->style.constants = (enum constant_style)(nrand48(seed) % 3);
	fixture->style.abbreviated =
		nrand48(seed) % 2 ? fixture->style.verbose : fixture->style.raw;
}

static void any_call_prints_as_ascii_and_the_same_in_two_halves(void **state)
{
	struct fixture *fixture = *state;
	unsigned short seed[3] = {1, 2, 3};
	struct text halves = {0};

	for (size_t round = 0; round < 100 * syscall_count(); round++) {
		fill_wildly(fixture, syscall_at(round % syscall_count()), seed);
		halves.len = 0;
		unsigned next =
			syscall_printer.arguments(&halves, &fixture->call, 0, &fixture->style);

		end(fixture, round % 5 ? (int64_t)(wild_word(seed) >> 1) : -EINTR);
		syscall_printer.arguments(&halves, &fixture->call, next, &fixture->style);
		text_put(&halves, ") = ");
		syscall_printer.result(&halves, &fixture->call, &fixture->style);
		assert_from(fixture, 0, text_string(&halves));
		for (size_t i = 0; i < halves.len; i++)
			assert_in_range(halves.data[i], ' ', '~');
	}
	text_free(&halves);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(an_open_call_stops_at_what_only_its_end_can_give),
		TEST(a_missing_input_waits_unless_the_call_has_settled),
		TEST(what_was_cut_says_so),
		TEST(half_a_struct_prints_as_its_address),
		TEST(a_peer_from_a_tracepoint_shows_only_what_that_holds),
		TEST(the_new_stack_gives_argv_but_not_a_scripts_first_word),
		TEST(restart_syscall_names_what_it_resumes),
		TEST(a_32_bit_call_joins_its_register_pairs),
		TEST(a_call_has_the_constants_of_its_own_machine),
		TEST(values_keep_their_kinds_and_their_own_bytes),
		TEST(any_call_prints_as_ascii_and_the_same_in_two_halves),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

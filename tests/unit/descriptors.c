/* Descriptor tables: races and losses that a live test cannot arrange, and seeds from /proc. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "host/descriptor_seed.h"
#include "output/path_filter.h"
#include "syscalls/print.h"
#include "tracker/descriptors/descriptors_effects.h"

#include <cmocka.h>

#define PATH_AT 0x1000

static void enter(struct call *call, struct task *task, const char *name, int fd, const char *path)
{
	*call = (struct call){.task = task,
			      .syscall = syscall_by_name(name),
			      .abi = host_arch.native,
			      .args = {(uint32_t)fd, PATH_AT}};
	if (path)
		memory_add(&call->memory, PATH_AT, path, strlen(path) + 1, PIECE_STRING);
	descriptors_enter(task, call);
}

static void leave(struct call *call, struct task *task, int ret)
{
	call->end = CALL_RETURNED;
	call->ret = ret;
	descriptors_leave(task, call);
	descriptors_free_call(call);
	memory_free(&call->memory);
}

static void open_as(struct task *task, const char *path, int fd)
{
	struct call call;

	enter(&call, task, "openat", AT_FDCWD, path);
	leave(&call, task, fd);
}

static void assert_shows(struct task *task, int fd, const char *expected)
{
	struct call call = {.task = task};
	struct style style = {.descriptors = DETAIL_ALL};
	struct text text = {0};

	descriptors_print(&text, &call, fd, MEMORY_AFTER, &style);
	assert_string_equal(text_string(&text), expected);
	text_free(&text);
}

static void deliver(void *context, enum note_type type, uint64_t time, const void *payload,
		    size_t size)
{
	(void)time;
	assert_int_equal(type, NOTE_DESCRIPTOR);
	descriptors_seed(context, NULL, payload, size);
}

static void seed_from_self(struct task *task)
{
	struct socket_names sockets = {0};

	descriptor_seed(&(struct notes){deliver, task->descriptors}, getpid(), 1, &sockets);
	socket_names_free(&sockets);
}

static void a_number_reused_before_close_returns_keeps_both_names(void **state)
{
	struct task one = {.descriptors = descriptors_create()};
	struct task two = {.descriptors = descriptors_clone(one.descriptors, CLONE_FILES)};
	struct call closing;

	(void)state;
	open_as(&one, "/old", 3);
	enter(&closing, &one, "close", 3, NULL);
	open_as(&two, "/new<1>", 3);
	assert_string_equal(descriptors_argument_path(&closing, 0), "/old");
	assert_true(path_filter_matches(&closing,
					&(struct filter_config){.paths = {(char *[]){"/old"}, 1}},
					&(struct other_names){0}));
	leave(&closing, &one, 0);
	assert_shows(&one, 3, "</new\\0741\\76>");
	descriptors_release(one.descriptors);
	descriptors_release(two.descriptors);
}

static void what_is_not_known_is_not_shown(void **state)
{
	struct task task = {.descriptors = descriptors_create()};

	(void)state;
	open_as(&task, "/known", 3);
	open_as(&task, NULL, 3);
	assert_shows(&task, 3, "");
	open_as(&task, "relative/to/nowhere", 4);
	assert_shows(&task, 4, "");
	open_as(&task, "/known", 5);
	descriptors_forget(task.descriptors);
	assert_shows(&task, 5, "");
	descriptors_release(task.descriptors);
}

static void dot_dot_is_resolved_only_where_no_link_can_be(void **state)
{
	static const char *const cases[][2] = {
		{"../x", "/home/x"}, {"./a//b/", "/home/me/a/b"}, {"a/../b", "/home/me/a/../b"},
		{"../../..", "/"},   {"/../etc", "/etc"},
	};
	struct description base = {.name = "/home/me", .resolved = strlen("/home/me")};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct span path = {(const uint8_t *)cases[i][0], strlen(cases[i][0])};
		struct description *joined = description_of_path(&base, path, true);

		assert_string_equal(joined->name, cases[i][1]);
		description_release(joined);
	}
}

static void a_seed_does_not_bring_back_what_the_stream_closed(void **state)
{
	struct task task = {.descriptors = descriptors_create()};
	int fd = open("/dev/null", O_RDONLY);
	struct call call;

	(void)state;
	enter(&call, &task, "close", fd, NULL);
	leave(&call, &task, 0);
	seed_from_self(&task);
	assert_shows(&task, fd, "");
	close(fd);
	descriptors_release(task.descriptors);
}

static unsigned long inode_of(int fd)
{
	struct stat status;

	assert_int_equal(fstat(fd, &status), 0);
	return status.st_ino;
}

static void seeds_name_devices_sockets_and_deleted_files(void **state)
{
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	struct task task = {.descriptors = descriptors_create()};
	int fds[5] = {open("/dev/null", O_RDONLY | O_CLOEXEC), memfd_create("gone", 0),
		      socket(AF_INET, SOCK_STREAM, 0)};
	socklen_t size = sizeof(address);
	struct text expected = {0};

	(void)state;
	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, &fds[3]), 0);
	assert_int_equal(bind(fds[2], (struct sockaddr *)&address, size), 0);
	assert_int_equal(listen(fds[2], 1), 0);
	assert_int_equal(getsockname(fds[2], (struct sockaddr *)&address, &size), 0);
	seed_from_self(&task);
	assert_shows(&task, fds[0], "</dev/null<char 1:3>>");
	text_printf(&expected, "<TCP:[127.0.0.1:%u]>", ntohs(address.sin_port));
	assert_shows(&task, fds[2], text_string(&expected));
	expected.len = 0;
	text_printf(&expected, "UNIX-STREAM:[%lu", inode_of(fds[3]));
	assert_memory_equal(descriptors_slot(task.descriptors, fds[3])->description->detail,
			    expected.data, expected.len);
	descriptors_exec(&task);
	assert_shows(&task, fds[0], "");
	assert_shows(&task, fds[1], "</memfd:gone>(deleted)");
	for (size_t i = 0; i < COUNT_OF(fds); i++)
		close(fds[i]);
	text_free(&expected);
	descriptors_release(task.descriptors);
}

static void a_damaged_seed_is_ignored(void **state)
{
	static const uint8_t payload[] = "\0\0\0\0\3\0\0\0\0\0\0\0/name\0\033[2J";
	struct task task = {.descriptors = descriptors_create()};

	(void)state;
	for (size_t size = 0; size <= sizeof(payload); size++)
		descriptors_seed(task.descriptors, NULL, payload, size);
	assert_shows(&task, 3, "");
	descriptors_release(task.descriptors);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_number_reused_before_close_returns_keeps_both_names),
		cmocka_unit_test(what_is_not_known_is_not_shown),
		cmocka_unit_test(dot_dot_is_resolved_only_where_no_link_can_be),
		cmocka_unit_test(a_seed_does_not_bring_back_what_the_stream_closed),
		cmocka_unit_test(seeds_name_devices_sockets_and_deleted_files),
		cmocka_unit_test(a_damaged_seed_is_ignored),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

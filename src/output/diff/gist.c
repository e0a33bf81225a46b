#include "output/diff/gist.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "syscalls/print.h"
#include "syscalls/subjects.h"
#include "syscalls/view.h"

enum habit {
	HABIT_TIMING =
		1 << 0, /* whether and how it is made depends on timing; only a failure counts */
	HABIT_TRANSFER = 1 << 1,
	HABIT_ANY_RESULT = 1 << 2, /* a size or an id that is an accident */
	HABIT_ANY_STRUCT = 1 << 3, /* its structs hold times or addresses */
	HABIT_MAPPING = 1 << 4,
	HABIT_SEEK = 1 << 5,
};

static const struct {
	enum habit habit;
	const char *calls;
} habits[] = {
	{HABIT_TIMING,
	 "futex futex_time64 futex_waitv poll ppoll select pselect6 _newselect epoll_wait "
	 "epoll_pwait "
	 "epoll_pwait2 epoll_ctl nanosleep clock_nanosleep sched_yield pause wait4 waitid waitpid "
	 "brk "
	 "munmap mremap mprotect madvise getrandom clock_gettime gettimeofday time times getrusage "
	 "sysinfo "
	 "rt_sigprocmask rt_sigreturn sigreturn rt_sigaction rt_sigsuspend rt_sigtimedwait "
	 "sigaltstack "
	 "restart_syscall getpid getppid gettid getpgrp getpgid getsid getcpu set_tid_address "
	 "set_robust_list rseq arch_prctl set_thread_area tgkill close close_range dup dup2 dup3 "
	 "fcntl "
	 "fcntl64 exit exit_group io_uring_enter timer_settime timerfd_settime setitimer statfs "
	 "fstatfs"},
	{HABIT_TRANSFER,
	 "read readv pread64 preadv preadv2 recv recvfrom recvmsg recvmmsg write writev "
	 "pwrite64 pwritev pwritev2 send sendto sendmsg sendmmsg lseek _llseek splice"},
	{HABIT_ANY_RESULT,
	 "getcwd readlink readlinkat getdents getdents64 clone clone3 fork vfork write "
	 "writev inotify_add_watch shmget semget msgget"},
	{HABIT_ANY_STRUCT, "utime utimes utimensat futimesat clone3"},
	{HABIT_MAPPING, "mmap mmap2"},
	{HABIT_SEEK, "lseek _llseek"},
};

void gist_init(struct gist *gist, const struct accidents *accidents)
{
	*gist = (struct gist){.accidents = accidents};
	style_init(&gist->style);
	gist->style.string_limit = 256;
	for (size_t i = 0; i < syscall_count(); i++)
		for (size_t j = 0; j < COUNT_OF(habits); j++)
			if (syscall_is_among(syscall_counterpart(syscall_at(i)), habits[j].calls))
				gist->habits[i] |= habits[j].habit;
}

void gist_free(struct gist *gist)
{
	text_free(&gist->request);
	text_free(&gist->outcome);
	text_free(&gist->value.text);
	text_free(&gist->scratch);
}

static bool is_under(const char *path, const char *folder)
{
	return !strncmp(path, folder, strlen(folder));
}

/* Whether what it holds stays the same while nobody writes to it. */
static bool is_plain(const char *path)
{
	return path && *path == '/' && !is_under(path, "/proc/") && !is_under(path, "/sys/") &&
	       !is_under(path, "/dev/");
}

/* Where the standard streams lead is the caller's affair. */
static const char *file_of(const struct call *call, int fd)
{
	static const char *const streams[] = {"stdin", "stdout", "stderr"};
	const struct description *file = descriptors_before(call, fd);

	if (fd >= 0 && fd <= STDERR_FILENO)
		return streams[fd];
	return file ? file->name : "unknown";
}

static void put_file(struct gist *gist, const char *name, struct text *out)
{
	gist->scratch.len = 0;
	escape_bytes(&gist->scratch, name, *name == '/' ? strlen(name) : strcspn(name, ":"),
		     ESCAPE_OCTAL);
	text_char(out, '<');
	accidents_scrub(gist->accidents, text_string(&gist->scratch), out);
	text_char(out, '>');
}

static struct value *read_argument(struct gist *gist, const struct call *call, unsigned index)
{
	struct value *value = &gist->value;

	*value = (struct value){.text = {value->text.data, 0, value->text.capacity}};
	return call->printer->argument(value, call, index, &gist->style) ? value : NULL;
}

static void put_value(struct gist *gist, struct value *value, struct text *out)
{
	gist->scratch.len = 0;
	if (value->kind == VALUE_STRING)
		escape_quoted(&gist->scratch, value->text.data, value->text.len, value->cut,
			      ESCAPE_OCTAL);
	if (value->kind == VALUE_POINTER)
		text_char(out, '_');
	else if (value->kind == VALUE_NUMBER)
		text_add(out, value->text.data, value->text.len);
	else
		accidents_scrub(
			gist->accidents,
			text_string(value->kind == VALUE_STRING ? &gist->scratch : &value->text),
			out);
}

/* Of what a call gives back, only strings, and the kind and size of a file, are no accident. */
static void put_answer(struct gist *gist, struct value *value, bool is_of_plain_file)
{
	const char *text = text_string(&value->text);
	const char *mode =
		value->kind == VALUE_TEXT && is_of_plain_file ? strstr(text, "_mode=") : NULL;
	const char *size = mode && strstr(mode, "S_IFREG") ? strstr(mode, "_size=") : NULL;

	if (value->kind == VALUE_STRING) {
		text_put(&gist->outcome, ", ");
		put_value(gist, value, &gist->outcome);
	}
	for (const char *member = mode; member; member = member == mode ? size : NULL) {
		text_put(&gist->outcome, ", ");
		text_add(&gist->outcome, member + 1, strcspn(member + 1, ",}"));
	}
}

static void put_result(struct gist *gist, const struct call *call, const struct form *form,
		       unsigned habit)
{
	const struct description *opened = subject_opened(call);
	struct text *out = &gist->outcome;

	text_put(out, "= ");
	if (call->error) {
		text_put(out, "-1 ");
		text_put(out, errno_name(call->error) ?: "an unknown error");
	} else if (opened) {
		put_file(gist, opened->name, out);
	} else if (form->result == RET_INT && !(habit & HABIT_ANY_RESULT)) {
		text_int(out, call->ret);
	} else {
		text_put(out, "ok");
	}
}

static bool is_passing(const struct call *call)
{
	return (call->error == EAGAIN && !(syscall_classes(call->syscall) & PROCESS)) ||
	       call->error == ECHILD || errno_is_interruption(call->error);
}

/* A pipe or a socket gives its bytes in pieces of any size. */
static bool matters(const struct call *call, unsigned habit)
{
	if (habit & HABIT_SEEK && (uint32_t)call->args[0] <= STDERR_FILENO)
		return false;
	if (call->error)
		return !is_passing(call) &&
		       !(habit & HABIT_TIMING && (call->error == ETIMEDOUT ||
						  call->error == EBADF || call->error == ESRCH));
	if (habit & HABIT_MAPPING)
		return (int)call->args[4] >= 0;
	int fd = (int)call->args[0];

	return !(habit & HABIT_TIMING) && (!(habit & HABIT_TRANSFER) || fd == STDOUT_FILENO ||
					   fd == STDERR_FILENO || is_plain(file_of(call, fd)));
}

static bool put_input(struct gist *gist, const struct call *call, const struct item *item,
		      uint64_t number, struct value *value)
{
	const struct type *type = item->type;
	bool is_file = (type == &as_fd || type == &as_dirfd) && (int)number >= 0;

	text_put(&gist->request, gist->request.data[gist->request.len - 1] == '(' ? "" : ", ");
	if (is_file)
		put_file(gist, file_of(call, (int)number), &gist->request);
	else if ((type == &as_pid || type == &as_group || type == &as_pid_or_group) && number)
		text_put(&gist->request, "PID");
	else
		put_value(gist, value, &gist->request);
	if (is_file)
		return is_plain(file_of(call, (int)number));
	const char *path =
		type == &as_path && value->kind == VALUE_STRING ? text_string(&value->text) : "";

	return *path && (*path != '/' || is_plain(path));
}

static bool take_syscall(struct gist *gist, const struct call *call)
{
	unsigned habit = gist->habits[syscall_index(call->inner ?: call->syscall)];
	struct view view;
	struct form form;

	if (!matters(call, habit))
		return false;
	view_open(&view, &form, call);
	put_result(gist, call, &form, habit);
	for (unsigned i = 0; i < form.count; i++) {
		const struct item *item = form.items[i];
		bool is_input = item->flow == FLOW_IN || item->flow == FLOW_REWRITTEN;
		struct value *value = read_argument(gist, call, i);

		if (!value || value->kind == VALUE_NONE || !strcmp(item->name, "envp") ||
		    (habit & HABIT_TRANSFER && !strcmp(item->name, "count")) ||
		    (habit & HABIT_ANY_STRUCT && item->type->plan && !item->type->flat))
			continue;
		if (is_input)
			gist->is_counted |=
				put_input(gist, call, item, view_argument(&view, item, i), value);
		else
			put_answer(gist, value, gist->is_counted);
	}
	return true;
}

static void take_probe(struct gist *gist, const struct call *call)
{
	struct value *value;

	for (unsigned i = 0; (value = read_argument(gist, call, i)); i++) {
		text_put(&gist->request, i ? ", " : "");
		put_value(gist, value, &gist->request);
	}
	if (call->end != CALL_RETURNED || !call->printer->result_value)
		return;
	call->printer->result_value(&gist->value, call, &gist->style);
	text_put(&gist->outcome, "= ");
	put_value(gist, &gist->value, &gist->outcome);
}

bool gist_take(struct gist *gist, const struct call *call)
{
	gist->request.len = gist->outcome.len = 0;
	gist->is_counted = false;
	text_put(&gist->request, call->name);
	text_char(&gist->request, '(');
	if (call->kind != CALL_SYSCALL)
		take_probe(gist, call);
	else if (!call->syscall || call->end != CALL_RETURNED ||
		 (call->args_unknown && !call->error) || !take_syscall(gist, call))
		return false;
	text_char(&gist->request, ')');
	return true;
}

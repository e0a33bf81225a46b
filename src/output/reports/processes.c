/* The tree of processes, with what each ran, how much it called and how it ended. */
#include <stdlib.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/map.h"
#include "output/reports/common.h"
#include "output/reports/grid.h"
#include "output/reports/kinds.h"
#include "syscalls/print.h"

/* Deeper processes line up here, which keeps a long chain of forks from filling the page. */
#define INDENT_MAX 40
/* Arguments are shown as far as they were captured, up to this, whatever -s says. */
#define ARGUMENT_MAX 256

struct process_node {
	struct process_node *parent;
	struct process_node *first_child;
	struct process_node *last_child;
	struct process_node *next_sibling;
	char *command; /* escaped */
	int32_t pid;
	int status;
	bool named_by_comm;
	uint32_t threads;
	uint32_t live_threads;
	uint32_t exited_threads;
	uint64_t calls;
	uint64_t errors;
	uint64_t call_ns;
	uint64_t start;
	uint64_t end;
};

struct processes {
	struct report report;
	struct process_node root;
	struct map by_pid;    /* the latest process with each id */
	struct map by_thread; /* by the serial of each live thread */
	void **all;
	size_t count;
	const struct syscall *execve;
	const struct syscall *execveat;
	struct style style;
	struct value value;
	struct text scratch;
};

static void set_command(struct processes *processes, struct process_node *process, const char *name)
{
	processes->scratch.len = 0;
	escape_name(&processes->scratch, name);
	free(process->command);
	process->command = xstrdup(text_string(&processes->scratch));
}

static struct process_node *add_process(struct processes *processes, const struct task *task,
					uint64_t time)
{
	struct process_node *process = xcalloc(1, sizeof(*process));
	struct process_node *parent = map_get(&processes->by_pid, (uint32_t)task->parent_pid);

	if (!parent || !parent->live_threads)
		parent = &processes->root;
	*process = (struct process_node){.parent = parent,
					 .pid = task->pid,
					 .status = -1,
					 .named_by_comm = true,
					 .start = time};
	set_command(processes, process, task->comm);
	*(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = process;
	parent->last_child = process;
	map_put(&processes->by_pid, (uint32_t)task->pid, process);
	ARRAY_PUSH(processes->all, processes->count, process);
	return process;
}

static struct process_node *process_of(struct processes *processes, const struct task *task,
				       uint64_t time)
{
	struct process_node *process = map_get(&processes->by_thread, task->serial);

	if (process)
		return process;
	process = map_get(&processes->by_pid, (uint32_t)task->pid);
	if (!process || !process->live_threads)
		process = add_process(processes, task, time);
	process->threads++;
	process->live_threads++;
	map_put(&processes->by_thread, task->serial, process);
	return process;
}

static void end_thread(struct processes *processes, struct process_node *process,
		       const struct task_event *event)
{
	map_remove(&processes->by_thread, event->task->serial);
	process->live_threads--;
	process->end = event->time;
	process->exited_threads += event->change != TASK_DETACHED;
	/* The threads that exit_group kills end last, and with the status of the whole process. */
	if (event->change == TASK_EXITED && event->status != -1)
		process->status = event->status;
}

static void on_task(struct sink *sink, const struct task_event *event)
{
	struct processes *processes = (struct processes *)sink;
	struct process_node *process = process_of(processes, event->task, event->time);

	if (event->launch_time)
		process->start = event->launch_time;
	if (event->change == TASK_EXEC) {
		process->named_by_comm = !event->path || !*event->path;
		if (!process->named_by_comm)
			set_command(processes, process, event->path);
	}
	if (process->named_by_comm && event->task->tid == event->task->pid)
		set_command(processes, process, event->task->comm);
	if (event->change >= TASK_SUPERSEDED)
		end_thread(processes, process, event);
}

/* Turns ["cc", "a b.c"] into cc "a b.c". */
static void put_words(struct text *out, const char *list)
{
	for (list++; *list && *list != ']';) {
		size_t len = 1;

		while (*list == '"' && list[len] && list[len] != '"')
			len += list[len] == '\\' && list[len + 1] ? 2 : 1;
		len += strcspn(list + len, ",]");
		bool bare = len > 2 && *list == '"' && list[len - 1] == '"' &&
			    strcspn(list, " \\") >= len;

		if (out->len)
			text_char(out, ' ');
		text_add(out, list + bare, bare ? len - 2 : len);
		list += len + strspn(list + len, ", ");
	}
}

static void take_arguments(struct processes *processes, struct process_node *process,
			   const struct call *call)
{
	struct value *argv = &processes->value;

	argv->text.len = 0;
	if (!call->printer->argument(argv, call, call->syscall == processes->execve ? 1 : 2,
				     &processes->style) ||
	    strncmp(text_string(&argv->text), "[\"", 2) != 0)
		return;
	processes->scratch.len = 0;
	put_words(&processes->scratch, argv->text.data);
	free(process->command);
	process->command = xstrdup(text_string(&processes->scratch));
	process->named_by_comm = false;
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct processes *processes = (struct processes *)sink;
	struct process_node *process = process_of(processes, call->task, call->start);

	if (!call_counts(call))
		return;
	process->calls++;
	process->errors += call->error != 0;
	process->call_ns += call_own_time(call);
	if (call->kind == CALL_SYSCALL && call->syscall && !call->error &&
	    (call->syscall == processes->execve || call->syscall == processes->execveat))
		take_arguments(processes, process, call);
}

static void put_status(struct text *out, const struct process_node *process)
{
	if (process->exited_threads < process->threads)
		text_put(out, "running");
	else if (process->status == STATUS_KILLED_UNKNOWN)
		text_put(out, "killed");
	else if (process->status < 0)
		text_char(out, '?');
	else if (!WIFSIGNALED(process->status))
		text_int(out, WEXITSTATUS(process->status));
	else if (signal_name(WTERMSIG(process->status)))
		text_put(out, signal_name(WTERMSIG(process->status)));
	else
		text_printf(out, "signal %d", WTERMSIG(process->status));
}

static void put_process(struct grid *grid, const struct process_node *process, size_t depth,
			uint64_t now)
{
	uint64_t end = process->live_threads ? now : process->end;

	text_int(grid_cell(grid), process->pid);
	grid_number(grid, process->threads);
	grid_number(grid, process->calls);
	grid_number(grid, process->errors);
	grid_duration(grid, process->call_ns);
	grid_duration(grid, end > process->start ? end - process->start : 0);
	put_status(grid_cell(grid), process);
	text_repeat(grid_cell(grid), ' ', 2 * MIN(depth, INDENT_MAX));
	text_put(&grid->text, process->command);
}

static void on_finish(struct sink *sink, uint64_t time)
{
	struct processes *processes = (struct processes *)sink;
	struct text *out = &processes->report.output->text;
	const struct process_node *process = processes->root.first_child;
	struct grid grid;

	grid_init(&grid, "pid|threads|calls|errors|in calls|elapsed|exit|<command");
	for (size_t depth = 0; process;) {
		put_process(&grid, process, depth, time);
		if (process->first_child) {
			process = process->first_child;
			depth++;
			continue;
		}
		for (; depth && !process->next_sibling; depth--)
			process = process->parent;
		process = process->next_sibling;
	}
	grid_finish_within(&grid, report_rows(&processes->report, SIZE_MAX), out);
	report_loss_line(&processes->report, out);
}

static void on_destroy(struct sink *sink)
{
	struct processes *processes = (struct processes *)sink;

	for (size_t i = 0; i < processes->count; i++) {
		free(((struct process_node *)processes->all[i])->command);
		free(processes->all[i]);
	}
	free(processes->all);
	map_free(&processes->by_pid, NULL);
	map_free(&processes->by_thread, NULL);
	text_free(&processes->value.text);
	text_free(&processes->scratch);
	free(processes);
}

struct sink *processes_create(const struct config *config, struct output *output)
{
	static const struct sink_ops ops = {
		.leave = on_leave,
		.task = on_task,
		.lost = report_lost,
		.finish = on_finish,
		.destroy = on_destroy,
	};
	struct processes *processes = report_alloc(sizeof(*processes), &ops, config, output);

	style_init(&processes->style);
	processes->style.string_limit = MAX(config->style.string_limit, ARGUMENT_MAX);
	processes->execve = syscall_by_name("execve");
	processes->execveat = syscall_by_name("execveat");
	return &processes->report.sink;
}

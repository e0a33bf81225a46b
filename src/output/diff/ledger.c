#include "output/diff/ledger.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "base/hash.h"
#include "syscalls/syscall.h"

/* Past so many different calls in a run, those of one name share an entry. */
#define ENTRIES_MAX 200000
#define LINE_MAX_SHOWN 240
#define COMMAND_MAX_SHOWN 4096

struct program {
	char name[16];
};

struct clerk {
	struct sink sink;
	struct ledger *ledger;
	enum run run;
	struct gist gist;
	struct map programs; /* by pid; a thread may give itself any name */
	size_t made;
	struct text line;
};

static struct program *program_of(struct clerk *clerk, const struct task *task)
{
	struct program *program = map_get(&clerk->programs, (uint32_t)task->pid);

	if (!program) {
		program = xmemdup(task->comm, sizeof(*program));
		map_put(&clerk->programs, (uint32_t)task->pid, program);
	}
	return program;
}

static struct ledger_entry *add_entry(struct clerk *clerk, uint64_t key, uint64_t request,
				      const char *comm)
{
	struct text *line = &clerk->line;
	struct ledger_entry *entry = xcalloc(1, sizeof(*entry) + line->len + 1);

	entry->request = request;
	memcpy(entry->comm, comm, sizeof(entry->comm) - 1);
	memcpy(entry->line, line->data, line->len);
	map_put(&clerk->ledger->entries, key, entry);
	clerk->made++;
	return entry;
}

static void put_cut(struct text *out, const struct text *text)
{
	size_t limit =
		text->len > strlen("execve") && !memcmp(text->data, "execve", strlen("execve"))
			? COMMAND_MAX_SHOWN
			: LINE_MAX_SHOWN;

	text_add(out, text->data, MIN(text->len, limit));
	text_put(out, text->len > limit ? "..." : "");
}

/* What did not fit of the first run must not get an entry of its own in the second. */
static void enter(struct clerk *clerk, const struct task *task, const char *name)
{
	struct ledger *ledger = clerk->ledger;
	const struct gist *gist = &clerk->gist;
	const char *comm = program_of(clerk, task)->name;
	uint64_t program = hash_more(HASH_START, comm, strlen(comm) + 1);
	uint64_t request = hash_more(program, gist->request.data, gist->request.len);
	uint64_t key = hash_more(request, gist->outcome.data, gist->outcome.len);
	struct ledger_entry *entry = map_get(&ledger->entries, key);
	enum run run = clerk->run;

	clerk->line.len = 0;
	if (!entry &&
	    (ledger->is_full[RUN_A] || (ledger->is_full[run] |= clerk->made >= ENTRIES_MAX))) {
		request = hash_more(program, name, strlen(name));
		text_put(&clerk->line, name);
		text_put(&clerk->line, "(...), of which there are too many different ones to list");
		entry = map_get(&ledger->entries, request)
				?: add_entry(clerk, request, request, comm);
		entry->sums[run] += key;
	} else if (!entry) {
		put_cut(&clerk->line, &gist->request);
		text_put(&clerk->line, gist->outcome.len ? " " : "");
		put_cut(&clerk->line, &gist->outcome);
		entry = add_entry(clerk, key, request, comm);
		entry->is_counted = gist->is_counted;
	}
	ledger->calls[run]++;
	if (entry->counts[run]++)
		return;
	entry->firsts[run] = ledger->calls[run];
	entry->pids[run] = task->pid;
	if (!map_get(&ledger->by_request[run], request))
		map_put(&ledger->by_request[run], request, entry);
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct clerk *clerk = (struct clerk *)sink;

	if (gist_take(&clerk->gist, call))
		enter(clerk, call->task, call->name);
}

static void enter_event(struct clerk *clerk, const struct task *task, const char *what, int status)
{
	struct gist *gist = &clerk->gist;

	gist->request.len = gist->outcome.len = 0;
	gist->is_counted = false;
	text_put(&gist->request, what);
	if (WIFSIGNALED(status))
		text_printf(&gist->outcome, "by %s", signal_name(WTERMSIG(status)) ?: "a signal");
	else
		text_printf(&gist->outcome, "with status %d", WEXITSTATUS(status));
	enter(clerk, task, what);
}

/* Timers, children and runtimes send the others when they please. */
static void on_signal(struct sink *sink, const struct signal_event *event)
{
	if (event->signal <= SIGTERM && event->signal != SIGALRM)
		enter_event((struct clerk *)sink, event->task, "interrupted", event->signal);
}

static void on_task(struct sink *sink, const struct task_event *event)
{
	struct clerk *clerk = (struct clerk *)sink;
	const struct task *task = event->task;

	if (task->tid != task->pid)
		return;
	if (event->change == TASK_EXITED && event->status >= 0)
		enter_event(clerk, task, "ended", event->status);
	if (event->change != TASK_SUPERSEDED)
		free(map_remove(&clerk->programs, (uint32_t)task->pid));
	if (event->change <= TASK_EXEC)
		program_of(clerk, task);
}

static void on_lost(struct sink *sink, const struct lost_event *event)
{
	struct clerk *clerk = (struct clerk *)sink;

	clerk->ledger->had_losses[clerk->run] |= event->kind != LOST_SAMPLES;
}

static void on_destroy(struct sink *sink)
{
	struct clerk *clerk = (struct clerk *)sink;

	gist_free(&clerk->gist);
	map_free(&clerk->programs, free);
	text_free(&clerk->line);
	free(clerk);
}

struct sink *ledger_sink(struct ledger *ledger, const struct accidents *accidents, enum run run)
{
	static const struct sink_ops ops = {.leave = on_leave,
					    .signal = on_signal,
					    .task = on_task,
					    .lost = on_lost,
					    .destroy = on_destroy};
	struct clerk *clerk = xcalloc(1, sizeof(*clerk));

	*clerk = (struct clerk){.sink.ops = &ops, .ledger = ledger, .run = run};
	gist_init(&clerk->gist, accidents);
	return &clerk->sink;
}

void ledger_free(struct ledger *ledger)
{
	map_free(&ledger->entries, free);
	for (enum run run = RUN_A; run < RUNS; run++)
		map_free(&ledger->by_request[run], NULL);
}

#include "source/perf/thread_events.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/map.h"
#include "base/units.h"
#include "host/proc.h"

/* A child takes its parent's events up to this long before its birth is recorded. */
#define FORK_NS (100 * NS_PER_MS)

struct holder {
	struct source_thread thread;
	struct opening **openings; /* its own, and those that it has inherited */
	size_t count;
};

struct row_holders {
	struct holder **items;
	size_t count;
};

struct thread_events {
	struct source source;
	struct thread_events_options options;
	struct map holders; /* by tid */
	struct event_row **rows;
	size_t row_count;
	bool is_on;
	bool is_over;
};

static struct holder *find(const struct thread_events *self, pid_t tid)
{
	return map_get(&self->holders, (uint32_t)tid);
}

/* Those of a process, or with a pid of 0 all. */
static struct row_holders list_holders(const struct thread_events *self, pid_t pid)
{
	struct row_holders list = {0};
	size_t cursor = 0;

	for (struct holder *holder; (holder = map_next(&self->holders, &cursor));)
		if (!pid || holder->thread.pid == pid)
			ARRAY_PUSH(list.items, list.count, holder);
	return list;
}

static struct holder *add_holder(struct thread_events *self, const struct source_thread *thread)
{
	struct holder *holder = xcalloc(1, sizeof(*holder));

	holder->thread = *thread;
	map_put(&self->holders, (uint32_t)thread->tid, holder);
	return holder;
}

static void hold(struct holder *holder, struct opening *opening)
{
	opening->holders++;
	ARRAY_PUSH(holder->openings, holder->count, opening);
}

static void let_go(struct holder *holder, size_t index)
{
	holder->openings[index]->holders--;
	holder->count--;
	memmove(holder->openings + index, holder->openings + index + 1,
		(holder->count - index) * sizeof(*holder->openings));
}

static void free_holder(void *value)
{
	struct holder *holder = value;

	while (holder && holder->count)
		let_go(holder, holder->count - 1);
	if (holder)
		free(holder->openings);
	free(holder);
}

static bool give(struct thread_events *self, struct holder *holder, struct event_row *row,
		 uint64_t address, struct error *error)
{
	struct opening *opening = event_row_open(row, &holder->thread, address, self->is_on, error);

	if (opening)
		hold(holder, opening);
	return opening;
}

static void update_origin(const struct thread_events *self, struct holder *holder)
{
	if (holder->thread.origin == ORIGIN_LAUNCHED &&
	    !self->options.is_held(self->options.context))
		holder->thread.origin = ORIGIN_FOUND;
}

static void tell_begun(const struct event_row *row, const struct row_holders *list)
{
	struct map told = {0};

	for (size_t i = 0; row->kind->begun && i < list->count; i++) {
		pid_t pid = list->items[i]->thread.pid;

		if (!map_get(&told, (uint32_t)pid))
			row->kind->begun(row->context, pid);
		map_put(&told, (uint32_t)pid, list->items[i]);
	}
	map_free(&told, NULL);
}

static bool forgive(const struct thread_events *self, const struct event_row *row,
		    const struct error *error)
{
	if (row->kind->flags & ROW_DISPENSABLE)
		voice_say(self->options.voice, "%s", error->text);
	return row->kind->flags & ROW_DISPENSABLE;
}

static bool give_to_each(struct thread_events *self, struct event_row *row,
			 const struct row_holders *list, struct error *error)
{
	bool ok = true;

	event_row_prune(row);
	for (size_t i = 0; ok && i < list->count; i++) {
		struct holder *holder = list->items[i];

		update_origin(self, holder);
		uint64_t address =
			row->kind->aim ? row->kind->aim(row->context, &holder->thread) : 0;

		ok = (row->kind->aim && !address) || give(self, holder, row, address, error);
	}
	tell_begun(row, list);
	return ok || forgive(self, row, error);
}

static void retire_all(struct event_row *row)
{
	for (size_t i = 0; i < row->count; i++)
		row->openings[i]->is_retired = true;
}

/*
 * An inherited event cannot be taken from one thread: it goes from all when its descriptor is
 * closed. So each thread that holds a retired opening gets one of its own in its place.
 */
static bool replace_retired(struct thread_events *self, struct event_row *row, struct error *error)
{
	struct row_holders all = list_holders(self, 0);
	struct claim {
		struct holder *holder;
		uint64_t address;
	} *claims = NULL;
	size_t count = 0;
	bool ok = true;

	for (struct holder **holder = all.items; holder < all.items + all.count; holder++) {
		for (size_t i = (*holder)->count; i--;) {
			const struct opening *opening = (*holder)->openings[i];

			if (opening->row != row || !opening->is_retired)
				continue;
			ARRAY_PUSH(claims, count, (struct claim){*holder, opening->address});
			let_go(*holder, i);
		}
	}
	if (!(row->kind->flags & ROW_MAY_DOUBLE))
		event_row_close_retired(row, self->is_over);
	for (size_t i = 0; error && ok && i < count; i++) {
		update_origin(self, claims[i].holder);
		ok = give(self, claims[i].holder, row, claims[i].address, error);
	}
	event_row_close_retired(row, self->is_over);
	free(claims);
	free(all.items);
	return ok || forgive(self, row, error);
}

bool thread_events_open(struct source *source, struct event_row *row, struct error *error)
{
	struct thread_events *self = (struct thread_events *)source;
	struct row_holders all = list_holders(self, 0);

	ARRAY_PUSH(self->rows, self->row_count, row);
	row->attributes.inherit |= self->options.follow;
	row->afresh_at = monotonic_ns();
	bool ok = self->is_over || give_to_each(self, row, &all, error);

	if (!ok)
		thread_events_close(source, row);
	free(all.items);
	return ok;
}

static bool holds_at(const struct holder *holder, const struct event_row *row, uint64_t address)
{
	for (size_t i = 0; i < holder->count; i++)
		if (holder->openings[i]->row == row && holder->openings[i]->address == address)
			return true;
	return false;
}

bool thread_events_open_at(struct source *source, struct event_row *row, pid_t pid,
			   uint64_t address, size_t *opened, struct error *error)
{
	struct thread_events *self = (struct thread_events *)source;
	struct row_holders threads = list_holders(self, pid);
	bool ok = true;

	*opened = 0;
	event_row_prune(row);
	for (size_t i = 0; ok && !self->is_over && i < threads.count; i++) {
		if (holds_at(threads.items[i], row, address))
			continue;
		update_origin(self, threads.items[i]);
		ok = give(self, threads.items[i], row, address, error);
		*opened += ok;
	}
	free(threads.items);
	return ok;
}

void thread_events_close(struct source *source, struct event_row *row)
{
	struct thread_events *self = (struct thread_events *)source;
	size_t kept = 0;

	for (size_t i = 0; i < self->row_count; i++)
		if (self->rows[i] != row)
			self->rows[kept++] = self->rows[i];
	if (kept == self->row_count)
		return;
	self->row_count = kept;
	retire_all(row);
	replace_retired(self, row, NULL);
	free(row->openings);
	row->openings = NULL;
}

void thread_events_revisit(struct source *source, const struct event_row *row)
{
	struct row_holders all = list_holders((struct thread_events *)source, 0);

	tell_begun(row, &all);
	free(all.items);
}

void thread_events_switch(struct source *source, bool on)
{
	struct thread_events *self = (struct thread_events *)source;

	for (size_t i = 0; !self->is_over && i < self->row_count; i++)
		if (on)
			event_row_start(self->rows[i]);
		else
			event_row_stop(self->rows[self->row_count - 1 - i]);
	self->is_on = on;
	self->is_over |= !on;
}

bool thread_events_follow(const struct source *source)
{
	return ((const struct thread_events *)source)->options.follow;
}

static bool is_kin(const struct thread_events *self, const struct source_thread *thread)
{
	struct proc_stat stat;

	return self->options.follow && self->holders.count &&
	       (find(self, thread->pid) ||
		(proc_thread_stat(thread->tid, &stat) && find(self, stat.parent)));
}

/*
 * Nothing tells whether a thread that was found beside a traced one has inherited a row. If having
 * it twice would do harm, the row is first opened afresh, which takes it from all who are unknown.
 */
static bool admit(struct thread_events *self, const struct source_threads *threads, uint64_t time,
		  struct error *error)
{
	struct row_holders fresh = {0};
	bool has_kin = false;
	bool ok = true;

	for (size_t i = 0; self->row_count && !has_kin && i < threads->count; i++)
		has_kin = threads->items[i].origin == ORIGIN_FOUND &&
			  !find(self, threads->items[i].tid) && is_kin(self, &threads->items[i]);
	for (size_t i = 0; i < threads->count; i++)
		if (threads->items[i].origin != ORIGIN_ID_ONLY &&
		    !find(self, threads->items[i].tid))
			ARRAY_PUSH(fresh.items, fresh.count, add_holder(self, &threads->items[i]));
	for (size_t i = 0; ok && fresh.count && i < self->row_count; i++) {
		struct event_row *row = self->rows[i];

		if (has_kin && !(row->kind->flags & ROW_MAY_DOUBLE) && time > row->afresh_at) {
			retire_all(row);
			row->afresh_at = monotonic_ns();
			ok = replace_retired(self, row, error);
		}
		ok = ok && give_to_each(self, row, &fresh, error);
	}
	free(fresh.items);
	return ok;
}

static bool add(struct source *source, const struct source_threads *threads, struct error *error)
{
	struct thread_events *self = (struct thread_events *)source;

	return self->options.everyone || self->is_over ||
	       admit(self, threads, monotonic_ns(), error);
}

/* In doubt, a row that may double is opened again, and any other is taken for inherited. */
static bool inherit(struct thread_events *self, struct holder *child, const struct holder *parent,
		    uint64_t time, struct error *error)
{
	bool ok = true;

	for (size_t i = 0; ok && i < parent->count; i++) {
		struct opening *opening = parent->openings[i];
		struct event_row *row = opening->row;
		bool doubts = opening->since && row->kind->flags & ROW_MAY_DOUBLE;

		if (time > opening->since + (doubts ? FORK_NS : 0)) {
			hold(child, opening);
			continue;
		}
		event_row_prune(row);
		ok = give(self, child, row, opening->address, error) || forgive(self, row, error);
		if (row->kind->begun && child->thread.pid != parent->thread.pid)
			row->kind->begun(row->context, child->thread.pid);
	}
	return ok;
}

void thread_events_see_thread(struct source *source, const struct source_thread *thread,
			      pid_t parent, uint64_t time)
{
	struct thread_events *self = (struct thread_events *)source;
	const struct holder *creator = find(self, parent);
	struct source_thread copy = *thread;
	struct error error;

	if (self->options.everyone || self->is_over || find(self, thread->tid))
		return;
	if (creator ? !inherit(self, add_holder(self, thread), creator, time, &error)
		    : !admit(self, &(struct source_threads){&copy, 1}, time, &error))
		voice_say(self->options.voice, "%s", error.text);
}

void thread_events_see_exec(struct source *source, pid_t pid, uint64_t time)
{
	struct row_holders threads = list_holders((struct thread_events *)source, pid);

	for (struct holder **holder = threads.items; holder < threads.items + threads.count;
	     holder++) {
		for (size_t i = (*holder)->count; i--;) {
			const struct opening *opening = (*holder)->openings[i];

			if (opening->row->attributes.remove_on_exec && !opening->from_exec &&
			    opening->since < time)
				let_go(*holder, i);
		}
	}
	free(threads.items);
}

void thread_events_rename(struct source *source, pid_t tid, const struct source_thread *leader)
{
	struct thread_events *self = (struct thread_events *)source;
	struct holder *holder = map_remove(&self->holders, (uint32_t)tid);

	if (!holder)
		return;
	thread_events_see_end(source, leader->tid);
	holder->thread = *leader;
	map_put(&self->holders, (uint32_t)leader->tid, holder);
}

static void tell_gap(const struct thread_events *self, pid_t pid, uint64_t time, bool renewed)
{
	struct text kinds = {0};
	struct text line = {0};

	for (size_t i = 0; i < self->row_count; i++)
		if (self->rows[i]->kind->plural &&
		    !strstr(text_string(&kinds), self->rows[i]->kind->plural))
			text_printf(&kinds, "%s%s", kinds.len ? ", " : "",
				    self->rows[i]->kind->plural);
	text_printf(&line, "Process %d ran a set-id, privileged or unreadable program; missed ",
		    pid);
	if (renewed)
		text_printf(&line, "in its first %" PRIu64 " ms",
			    (monotonic_ns() - time + NS_PER_MS - 1) / NS_PER_MS);
	else
		text_put(&line, "until its end");
	text_printf(&line, ": %s", text_string(&kinds));
	if (kinds.len)
		voice_say(self->options.voice, "%s", text_string(&line));
	text_free(&kinds);
	text_free(&line);
}

void thread_events_renew(struct source *source, pid_t tid, uint64_t time)
{
	struct thread_events *self = (struct thread_events *)source;
	struct holder *holder = find(self, tid);
	bool ok = true;
	struct error error;

	if (!holder)
		return;
	for (size_t i = holder->count; i--;)
		if (holder->openings[i]->since < time)
			let_go(holder, i);
	for (size_t i = 0; ok && !self->is_over && i < self->row_count; i++) {
		bool is_newer = false;

		for (size_t at = 0; at < holder->count; at++)
			is_newer |= holder->openings[at]->row == self->rows[i];
		ok = is_newer ||
		     give_to_each(self, self->rows[i], &(struct row_holders){&holder, 1}, &error);
	}
	if (!ok)
		voice_say(self->options.voice, "%s", error.text);
	tell_gap(self, tid, time, ok && !self->is_over && proc_is_alive(tid));
}

void thread_events_see_end(struct source *source, pid_t tid)
{
	free_holder(map_remove(&((struct thread_events *)source)->holders, (uint32_t)tid));
}

/* Where a row may double, the thread may also have an opening that it is not known to hold. */
static void dismiss(struct thread_events *self, struct holder *holder)
{
	for (size_t i = 0; i < holder->count; i++) {
		struct opening *opening = holder->openings[i];

		if (!opening->is_retired && self->options.follow &&
		    opening->row->kind->flags & ROW_MAY_DOUBLE)
			retire_all(opening->row);
		opening->is_retired = true;
	}
	thread_events_see_end(&self->source, holder->thread.tid);
}

static bool drop(struct source *source, const struct source_threads *threads, struct error *error)
{
	struct thread_events *self = (struct thread_events *)source;
	struct row_holders all = list_holders(self, 0);
	struct map gone = {0};
	bool ok = true;

	for (size_t i = 0; !self->options.everyone && !self->is_over && i < threads->count; i++)
		map_put(&gone, (uint32_t)threads->items[i].kernel_tid, self);
	for (size_t i = 0; i < all.count; i++)
		if (map_get(&gone, (uint32_t)all.items[i]->thread.kernel_tid))
			dismiss(self, all.items[i]);
	for (size_t i = 0; i < self->row_count; i++)
		ok &= replace_retired(self, self->rows[i], error);
	map_free(&gone, NULL);
	free(all.items);
	return ok;
}

static void destroy(struct source *source)
{
	struct thread_events *self = (struct thread_events *)source;

	map_free(&self->holders, free_holder);
	free(self->rows);
	free(self);
}

struct source *thread_events_create(const struct thread_events_options *options)
{
	static const struct source_ops ops = {.add = add, .remove = drop, .destroy = destroy};
	struct thread_events *self = xcalloc(1, sizeof(*self));

	self->source.ops = &ops;
	self->options = *options;
	if (options->everyone)
		add_holder(self, &(struct source_thread){-1, -1, -1, .origin = ORIGIN_FOUND});
	return &self->source;
}

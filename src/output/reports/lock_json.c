#include "output/reports/lock_json.h"

#include <inttypes.h>
#include <stdlib.h>

#include "output/json_value.h"

static void put_identity(struct text *out, const struct lock *lock)
{
	text_put(out, "\"lock\":");
	json_name(out, lock->name);
	text_printf(out, ",\"address\":\"%#" PRIx64 "\"", lock->address);
}

static void put_thread(struct text *out, int32_t tid, const char *comm)
{
	text_printf(out, "\"tid\":%d,\"comm\":", tid);
	json_name(out, *comm ? comm : NULL);
}

void lock_json_deadlock(struct text *out, const struct deadlock *deadlock)
{
	text_put(out, "{\"type\":\"deadlock\",\"threads\":[");
	for (size_t i = 0; i < deadlock->count; i++) {
		const struct deadlock_member *member = &deadlock->members[i];

		text_printf(out, "%s{\"pid\":%d,", i ? "," : "", member->pid);
		put_thread(out, member->tid, member->comm);
		text_char(out, ',');
		put_identity(out, &member->lock);
		if (member->lock.holder)
			text_printf(out, ",\"holder\":%d", member->lock.holder);
		else
			text_printf(out, ",\"holder\":null,\"left_by\":%d", member->owner);
		if (member->call)
			json_stack(out, member->call);
		text_char(out, '}');
	}
	text_char(out, ']');
}

static void put_totals(struct text *out, const struct wait_totals *waits)
{
	text_printf(out,
		    ",\"count\":%" PRIu64 ",\"total_ns\":%" PRIu64 ",\"max_ns\":%" PRIu64
		    ",\"unfinished\":%" PRIu64,
		    waits->count, waits->total_ns, waits->longest_ns, waits->unfinished);
}

static void begin(struct text *out, const char *type, const struct lock_row *row)
{
	const struct lock_key *key = row->waits.row.key;

	text_printf(out, "{\"type\":\"%s\",", type);
	put_identity(out, &row->lock);
	text_printf(out, ",\"kind\":\"%s\",", lock_kind_name(row->waits.kind));
	if (row->waits.kind <= LOCK_FUTEX)
		text_printf(out, "\"kernel\":false,\"pid\":%d", key->pid);
	else
		text_put(out, "\"kernel\":true,\"pid\":null");
}

static void put_locks(struct text *out, void *const *rows, size_t limit)
{
	for (const struct lock_row *whole; limit-- && (whole = *rows++);) {
		begin(out, "lock", whole);
		put_totals(out, &whole->waits);
		if (whole->taken_in) {
			text_put(out, ",\"taken_in\":");
			json_name(out, whole->taken_in);
		}
		text_put(out, ",\"holders\":[");
		for (const struct lock_row *row; (row = *rows) && row->whole == whole; rows++) {
			text_put(out, rows[-1] == whole ? "{" : ",{");
			put_thread(out, row->lock.holder, row->lock.holder_comm);
			put_totals(out, &row->waits);
			text_char(out, '}');
		}
		text_put(out, "]}\n");
	}
}

static void put_stacks(struct text *out, void *const *rows, size_t limit)
{
	for (const struct stack_row *row; limit-- && (row = *rows); rows++) {
		struct call call = lock_totals_stack(row);

		begin(out, "lock_stack", row->lock);
		put_totals(out, &row->waits);
		text_printf(out, ",\"other_locks\":%s", row->other_locks ? "true" : "false");
		json_stack(out, &call);
		text_put(out, "}\n");
	}
}

void lock_json_totals(struct text *out, const struct lock_tables *tables, size_t limit)
{
	void **locks = lock_totals_locks(tables);
	void **stacks = lock_totals_stacks(tables);

	put_locks(out, locks, limit);
	put_stacks(out, stacks, limit);
	free(locks);
	free(stacks);
}

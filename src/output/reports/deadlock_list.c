#include "output/reports/deadlock_list.h"

#include "base/hash.h"
#include "output/reports/lock_json.h"
#include "output/reports/lock_text.h"

struct kept_deadlock {
	struct table_row row;
	struct text paragraph;
	bool alone; /* one thread */
	bool undone;
};

static uint64_t wait_key(int32_t tid, uint64_t address)
{
	return hash_number(hash_number(HASH_START, (uint32_t)tid), address);
}

void deadlock_list_add(struct deadlock_list *list, const struct deadlock *deadlock)
{
	const struct deadlock_member *members = deadlock->members;
	uint64_t key = HASH_START;

	for (size_t i = 0; i < deadlock->count; i++)
		key = hash_number(key, wait_key(members[i].tid, members[i].lock.address));
	struct kept_deadlock *kept = table_row(&list->deadlocks, sizeof(*kept), &key, sizeof(key));

	kept->undone = false;
	kept->alone = deadlock->count == 1;
	kept->paragraph.len = 0;
	(list->json ? lock_json_deadlock : lock_text_deadlock)(&kept->paragraph, deadlock);
	for (size_t i = 0; i < deadlock->count; i++)
		map_put(&list->by_thread, wait_key(members[i].tid, members[i].lock.address), kept);
}

void deadlock_list_woken(struct deadlock_list *list, int32_t tid, uint64_t address)
{
	struct kept_deadlock *kept = map_get(&list->by_thread, wait_key(tid, address));

	if (kept)
		kept->undone = true;
}

void deadlock_list_print(const struct deadlock_list *list, struct text *out)
{
	for (size_t i = 0; i < list->deadlocks.count; i++) {
		const struct kept_deadlock *kept = list->deadlocks.rows[i];

		if (kept->undone && kept->alone)
			continue;
		text_add(out, kept->paragraph.data, kept->paragraph.len);
		if (list->json)
			text_printf(out, ",\"broken\":%s}\n", kept->undone ? "true" : "false");
		else
			text_put(out,
				 kept->undone ? "It was later broken from outside.\n\n" : "\n");
	}
}

void deadlock_list_free(struct deadlock_list *list)
{
	for (size_t i = 0; i < list->deadlocks.count; i++)
		text_free(&((struct kept_deadlock *)list->deadlocks.rows[i])->paragraph);
	table_free(&list->deadlocks);
	map_free(&list->by_thread, NULL);
}

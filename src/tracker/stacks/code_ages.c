#include "tracker/stacks/code_ages.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/hash.h"

struct code_age {
	uint64_t end;  /* or 0 */
	uint64_t name; /* a hash */
	uint64_t last_used;
};

static uint64_t hash_of(const struct jit_name *name)
{
	return name ? hash_more(hash_number(HASH_START, name->start), name->name,
				strlen(name->name))
		    : 0;
}

uint64_t code_ages_key(struct code_ages *ages, uint64_t key, const struct code_place *place,
		       struct compiled_code *code, const struct notes *lookups)
{
	struct code_age *age;

	while ((age = map_get(&ages->by_key, key)) && age->end && age->end <= place->time)
		key = hash_number(key, age->end);
	if (!code || (age && age->last_used == place->time))
		return key;
	struct code_age now = {0, hash_of(compiled_code_name(code, place, false)), place->time};

	if (age && age->name == now.name) {
		*age = now;
		return key;
	}
	if (age) {
		age->end = place->time;
		if (lookups)
			notes_post(lookups, NOTE_CODE_REPLACED,
				   &(struct note_code_replaced){key, age->end},
				   sizeof(struct note_code_replaced));
		key = hash_number(key, age->end);
	}
	map_put(&ages->by_key, key, xmemdup(&now, sizeof(now)));
	return key;
}

void code_ages_note(struct code_ages *ages, const struct record *note)
{
	struct note_code_replaced replaced;

	if (note_read(note, NOTE_CODE_REPLACED, &replaced, sizeof(replaced)) &&
	    !map_get(&ages->by_key, replaced.key))
		map_put(&ages->by_key, replaced.key,
			xmemdup(&(struct code_age){.end = replaced.time}, sizeof(struct code_age)));
}

void code_ages_free(struct code_ages *ages)
{
	map_free(&ages->by_key, free);
}

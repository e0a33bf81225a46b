#include "model/network_names.h"

#include <stdlib.h>

#include "base/alloc.h"

static uint64_t key_of(uint32_t kind, uint32_t number)
{
	return (uint64_t)kind << 32 | number;
}

void network_names_add(struct network_names *names, const uint8_t *payload, size_t size)
{
	struct note_network_name entry;

	for (size_t at = 0; size - at >= sizeof(entry); at += sizeof(entry)) {
		memcpy(&entry, payload + at, sizeof(entry));
		uint64_t key = key_of(entry.kind, entry.number);

		free(map_get(&names->by_number, key));
		map_put(&names->by_number, key, xmemdup(entry.name, sizeof(entry.name)));
	}
}

const char *network_name(const struct network_names *names, enum network_name_kind kind,
			 uint32_t number)
{
	return names ? map_get(&names->by_number, key_of(kind, number)) : NULL;
}

void network_names_free(struct network_names *names)
{
	map_free(&names->by_number, free);
}

/* The names of the traced machine's network interfaces and generic netlink families, by number. */
#pragma once

#include "base/map.h"
#include "wire/note.h"

/* Starts as all zeros. */
struct network_names {
	struct map by_number;
};

/* Takes the names in the payload of a NOTE_NETWORK_NAMES. */
void network_names_add(struct network_names *names, const uint8_t *payload, size_t size);
/* The name, not yet escaped; or NULL if the number has none. names may be NULL. */
const char *network_name(const struct network_names *names, enum network_name_kind kind,
			 uint32_t number);
void network_names_free(struct network_names *names);

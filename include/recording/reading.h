/* What the reader of any format gives its chunks to, and how the reading ended. */
#pragma once

#include <stdbool.h>

#include "wire/chunk.h"

struct replay_consumer {
	/* Returning false stops the replay. The last chunk is the closing mark. */
	bool (*feed)(void *context, const struct chunk *chunk, const void *payload);
	void *context;
};

enum replay_result {
	REPLAY_DONE,	   /* all of it, or as much as the consumer wanted */
	REPLAY_UNFINISHED, /* all of it, but its recorder never closed it: worth a warning */
	REPLAY_DAMAGED,	   /* all that could be read of it */
};

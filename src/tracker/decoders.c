#include "base/alloc.h"
#include "tracker/captures.h"
#include "tracker/events.h"
#include "tracker/probe_calls.h"
#include "tracker/signals.h"
#include "tracker/stacks.h"
#include "tracker/syscall_calls.h"
#include "tracker/threads.h"
#include "tracker/tracker_state.h"
#include "tracker/waits.h"

static const struct decoder *const decoders[] = {
	&syscall_decoder,
	&capture_decoder,
	&signal_decoder,
	&probe_calls_decoder,
	&events_decoder,
	&stacks_decoder,
	&waits_decoder,
	/* Last, because a thread's exit record frees it. */
	&life_decoder,
};

_Static_assert(COUNT_OF(decoders) <= DECODERS_MAX, "the tracker has no room for every decoder");

const struct decoder *decoder_at(size_t index)
{
	return index < COUNT_OF(decoders) ? decoders[index] : NULL;
}

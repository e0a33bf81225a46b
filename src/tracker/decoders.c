#include "tracker/decoders.h"

#include "tracker/calls/call_memory.h"
#include "tracker/calls/syscall_calls.h"
#include "tracker/checkpoints.h"
#include "tracker/descriptors/renames.h"
#include "tracker/probes/accesses.h"
#include "tracker/probes/events.h"
#include "tracker/probes/probe_calls.h"
#include "tracker/processes/containers.h"
#include "tracker/processes/lifecycle.h"
#include "tracker/processes/pids.h"
#include "tracker/processes/signals.h"
#include "tracker/stacks/frames.h"
#include "tracker/stacks/signal_stacks.h"
#include "tracker/stacks/snapshots.h"
#include "tracker/stacks/stacks.h"
#include "tracker/tls/tls_calls.h"
#include "tracker/tracefs_capture/pieces.h"
#include "tracker/uring/uring_calls.h"
#include "tracker/waiting/kernel_locks.h"
#include "tracker/waiting/lock_names.h"
#include "tracker/waiting/user_locks.h"
#include "tracker/waiting/waits.h"

const struct decoder *const all_decoders[] = {
	&tracefs_pieces_decoder, &renames_decoder, /* these two ahead of the one that asks for their
						      states */
	&syscall_decoder,	 &call_memory_decoder, &uring_decoder,
	&signal_decoder,	 &probe_calls_decoder, &tls_decoder,
	&events_decoder,	 &frames_decoder,      &stacks_decoder,
	&snapshots_decoder,	 &accesses_decoder,    &waits_decoder,
	&lock_names_decoder,	 &user_locks_decoder,  &kernel_locks_decoder,
	&pids_decoder,		 &containers_decoder,  &signal_stacks_decoder,
	&checkpoints_decoder,	 &lifecycle_decoder,   NULL,
};

#include "tracker/decoders.h"

#include "tracker/accesses.h"
#include "tracker/bpf_pieces.h"
#include "tracker/captures.h"
#include "tracker/checkpoints.h"
#include "tracker/events.h"
#include "tracker/frames.h"
#include "tracker/kernel_locks.h"
#include "tracker/lifecycle.h"
#include "tracker/lock_names.h"
#include "tracker/pids.h"
#include "tracker/probe_calls.h"
#include "tracker/signals.h"
#include "tracker/snapshots.h"
#include "tracker/stacks.h"
#include "tracker/stand_ins.h"
#include "tracker/syscall_calls.h"
#include "tracker/uring_calls.h"
#include "tracker/user_locks.h"
#include "tracker/waits.h"

const struct decoder *const all_decoders[] = {
	&bpf_pieces_decoder, /* ahead of the one that asks for its state */
	&syscall_decoder,
	&capture_decoder,
	&uring_decoder,
	&signal_decoder,
	&probe_calls_decoder,
	&events_decoder,
	&frames_decoder,
	&stacks_decoder,
	&snapshots_decoder,
	&accesses_decoder,
	&waits_decoder,
	&lock_names_decoder,
	&user_locks_decoder,
	&kernel_locks_decoder,
	&pids_decoder,
	&checkpoints_decoder,
	/* These two last, because a thread's exit record frees it. */
	&lifecycle_decoder,
	&stand_ins_decoder,
	NULL,
};

#include "tracker/probes/pairing.h"

#include "tracker/nesting.h"

/* The kernel catches the returns of only so many nested user functions of one thread. */
#define TRAMPOLINE_DEPTH 64
/* Frames further apart than these are taken to be on different stacks. */
#define KERNEL_STACK_REACH 8192
#define USER_STACK_REACH ((uint64_t)8 << 20)
#define COROUTINE_STACK_REACH 4096
#define SIGNAL_STACK_REACH 2048
/* Functions may jump to each other without end. So many are kept open for the one return. */
#define JUMP_LIMIT 64
/* An exit may lie past padding, up to this many bytes after its call. */
#define PADDING_REACH 32

/* What a probed call keeps in its args. */
enum {
	SLOT_RETURN_ADDRESS,
	SLOT_TRAMPOLINES, /* open calls with a diverted return, this one included */
	SLOT_JUMPS,	  /* open calls around it that have its frame */
	SLOT_FATE,	  /* the enum call_end that it is known to have, or 0 */
	SLOT_STATE,
};

enum state {
	STATE_SIGNAL_STACK = 1 << 0, /* a handler that interrupted it may be on another stack */
	STATE_IN_HANDLER = 1 << 1,   /* it is inside such a one */
	STATE_HAS_JUMPED = 1 << 2,   /* and will be seen to end in its caller */
};

/* Where a thread is, as one of its records tells. */
struct probe_moment {
	struct pairing *pairing;
	struct thread *thread;
	const struct site *site;
	const struct record *record;
	uint64_t frame;		 /* of the function that it enters or leaves */
	uint64_t slack;		 /* how much lower that may be */
	uint64_t return_address; /* of that function, or 0 */
	bool is_entry;
};

static struct site *site_of(const struct call *call)
{
	return call && call->kind == CALL_PROBE ? (struct site *)call->site : NULL;
}

static bool has_flag(const struct site *site, enum site_flag flag)
{
	return site->description.flags & flag;
}

static bool is_in(const struct call *call, enum state state)
{
	return call->args[SLOT_STATE] & state;
}

bool probe_call_in_kernel(const struct call *call)
{
	return site_of(call) && has_flag(site_of(call), SITE_KERNEL);
}

uint64_t probe_call_return_address(const struct call *call)
{
	return site_of(call) ? call->args[SLOT_RETURN_ADDRESS] : 0;
}

static bool uses_user_trampoline(const struct site *site)
{
	return has_flag(site, SITE_TRAMPOLINE) && !has_flag(site, SITE_KERNEL);
}

bool probe_call_is_diverted(const struct call *call)
{
	return site_of(call) && uses_user_trampoline(site_of(call)) &&
	       call->args[SLOT_TRAMPOLINES] <= TRAMPOLINE_DEPTH;
}

static struct record entry_of(const struct text *record)
{
	return (struct record){.data = (const uint8_t *)record->data,
			       .size = (uint32_t)record->len};
}

static void count_miss(struct pairing *pairing, struct site *site)
{
	site->misses++;
	site->unreported_misses++;
	pairing->has_misses = true;
}

/* Another tracer may have put its trampoline in place of either address. */
static bool has_same_caller(const struct probe_moment *now, uint64_t return_address)
{
	return !now->return_address || now->return_address == return_address ||
	       probe_is_trampoline(now->return_address) || probe_is_trampoline(return_address);
}

/* One frame serves a tail call, a second probe on a function, and a call made anew. */
static bool is_over(const struct probe_moment *now, const struct call *call)
{
	bool kernel = has_flag(now->site, SITE_KERNEL);
	uint64_t reach = kernel ? KERNEL_STACK_REACH : USER_STACK_REACH;

	if (probe_call_in_kernel(call) != kernel)
		return !kernel;
	if (is_in(call, STATE_SIGNAL_STACK))
		reach = SIGNAL_STACK_REACH;
	if (now->frame != call->stack_pointer)
		return now->frame - call->stack_pointer < reach;
	if (!kernel && !has_same_caller(now, call->args[SLOT_RETURN_ADDRESS]))
		return true;
	if (!now->is_entry || call->site != now->site ||
	    (!kernel && probe_is_trampoline(now->return_address)))
		return false;
	return !has_flag(now->site, SITE_REENTERS) && !is_in(call, STATE_HAS_JUMPED);
}

/* For a call that the thread has left without a return. */
static bool is_suspended(const struct probe_moment *now, const struct call *call)
{
	bool switches = has_flag(site_of(call), SITE_SWITCHES) || now->pairing->has_switched;

	return !is_in(call, STATE_IN_HANDLER) &&
	       now->frame - call->stack_pointer >=
		       (switches ? COROUTINE_STACK_REACH : USER_STACK_REACH);
}

static void park(const struct probe_moment *now, const struct call *call, enum parking why)
{
	struct parked_call parked = {{site_of(call), call->start, .cpu = call->cpu},
				     why,
				     now->thread->task.pid,
				     call->stack_pointer,
				     call->args[SLOT_RETURN_ADDRESS],
				     NULL};

	text_add(&parked.held.record, call->entry_record.data, call->entry_record.len);
	parked_add(&now->pairing->parked, &parked);
}

/* Ends the innermost call if it is known how that ends. */
static bool settle_one(struct pairing *pairing, struct thread *thread, uint64_t time)
{
	struct call *call = thread->top;

	if (!site_of(call))
		return false;
	if (call->return_record.len) {
		call->error = probe_values_error(call);
		tracker_leave(pairing->tracker, thread, call, CALL_RETURNED, call->finish);
	} else if (call->args[SLOT_FATE]) {
		tracker_leave(pairing->tracker, thread, call, (enum call_end)call->args[SLOT_FATE],
			      time);
	} else if (site_of(call)->removed) {
		tracker_leave(pairing->tracker, thread, call, CALL_DETACHED, time);
	} else {
		return false;
	}
	return true;
}

void pairing_settle(struct pairing *pairing, struct thread *thread, uint64_t time)
{
	while (settle_one(pairing, thread, time))
		continue;
}

/* Takes the innermost call off the thread, which is no longer inside it. */
static void drop_innermost(const struct probe_moment *now)
{
	struct call *call = now->thread->top;
	enum call_end end = CALL_UNWOUND;

	if (settle_one(now->pairing, now->thread, now->record->time))
		return;
	if (site_of(call) && has_flag(site_of(call), SITE_EXITS)) {
		end = is_suspended(now, call) ? CALL_SUSPENDED : end;
		if (now->frame != call->stack_pointer)
			park(now, call, end == CALL_SUSPENDED ? PARKED_SUSPENDED : PARKED_ENDED);
	}
	tracker_leave(now->pairing->tracker, now->thread, call, end, now->record->time);
}

static void drop_inside(const struct probe_moment *now, const struct call *outer)
{
	while (now->thread->top != outer)
		drop_innermost(now);
}

static void drop_those_over(const struct probe_moment *now)
{
	const struct call *kept = now->thread->top;

	for (const struct call *call = kept; site_of(call); call = call->parent) {
		if (is_over(now, call))
			kept = call->parent;
		else if (call->stack_pointer != now->frame && !is_in(call, STATE_IN_HANDLER))
			break;
	}
	drop_inside(now, kept);
	pairing_settle(now->pairing, now->thread, now->record->time);
}

/* A syscall that the thread was found in has no exit in the stream unless it is among the chosen.
 */
static void end_syscall(const struct probe_moment *now)
{
	if (now->thread->syscall && !has_flag(now->site, SITE_KERNEL | SITE_TRAMPOLINE))
		tracker_leave(now->pairing->tracker, now->thread, now->thread->syscall, CALL_LOST,
			      now->record->time);
}

/* A new call has this frame, so those that had it are over, but for one that jumped here. */
static void drop_parked(const struct probe_moment *now)
{
	struct parked_calls *parked = &now->pairing->parked;
	int32_t pid = now->thread->task.pid;

	for (struct parked_call *call = parked_find(parked, pid, now->frame, NULL), *next; call;
	     call = next) {
		next = parked_find(parked, pid, now->frame, call);
		if (call->held.site == now->site || !has_same_caller(now, call->return_address))
			parked_end(parked, call, now->thread, CALL_UNWOUND, now->record->time);
	}
}

static bool is_looping(const struct probe_moment *now)
{
	for (const struct call *call = now->thread->top;
	     site_of(call) && call->stack_pointer == now->frame; call = call->parent)
		if (call->site == now->site && !call->return_record.len)
			return has_same_caller(now, call->args[SLOT_RETURN_ADDRESS]);
	return false;
}

static void count_depth(struct pairing *pairing, struct call *call)
{
	const struct call *outer = call->parent;

	while (outer && !site_of(outer))
		outer = outer->parent;
	if (outer && outer->stack_pointer == call->stack_pointer)
		call->args[SLOT_JUMPS] = outer->args[SLOT_JUMPS] + 1;
	if (outer && is_in(outer, STATE_SIGNAL_STACK | STATE_IN_HANDLER))
		call->args[SLOT_STATE] = STATE_IN_HANDLER;
	call->args[SLOT_TRAMPOLINES] = outer ? outer->args[SLOT_TRAMPOLINES] : 0;
	if (uses_user_trampoline(site_of(call)) &&
	    ++call->args[SLOT_TRAMPOLINES] > TRAMPOLINE_DEPTH)
		count_miss(pairing, site_of(call));
}

static void open_call(const struct probe_moment *now, struct site *site)
{
	struct tracker *tracker = now->pairing->tracker;
	struct call *top = now->thread->top;

	if (site_of(top) && top->stack_pointer == now->frame && top->args[SLOT_JUMPS] >= JUMP_LIMIT)
		tracker_leave(tracker, now->thread, top, CALL_JUMPED, now->record->time);
	struct call *call = site_push_call(site, now->thread, now->record);

	site->hits++;
	text_add(&call->entry_record, now->record->data, now->record->size);
	call->stack_pointer = now->frame;
	call->args[SLOT_RETURN_ADDRESS] = now->return_address;
	/* A function that never returns has no exits, and its call stays open. */
	if (!site->description.return_event && !has_flag(site, SITE_EXITS) &&
	    (!site->end || site->end->removed)) {
		tracker_point(tracker, now->thread, call);
		return;
	}
	count_depth(now->pairing, call);
	tracker_enter(tracker, call);
}

/*
 * A marker that ends a call is shown inside it, with its own values. Where a filter may have
 * dropped the start of an inner call, only an end in the same frame or above is this one's.
 */
static bool end_marked_call(const struct probe_moment *now, struct site *site)
{
	struct call *call = now->thread->top;

	while (call && !(site_of(call) && site_is_ended_by(site_of(call), site)))
		call = call->parent;
	if (!call || (now->frame < call->stack_pointer && (has_flag(site_of(call), SITE_FILTERED) ||
							   site_of(call)->filter.parsed.count)))
		return false;
	drop_inside(now, call);
	open_call(now, site);
	tracker_leave(now->pairing->tracker, now->thread, call, CALL_RETURNED, now->record->time);
	return true;
}

void pairing_enter(struct pairing *pairing, struct thread *thread, struct site *site,
		   const struct record *record)
{
	uint32_t call_length = site->description.call_length;
	struct probe_moment now = {
		pairing,
		thread,
		site,
		record,
		.frame = field_number(site->entry_sp, record) + site->description.entry_depth -
			 (call_length ? site->description.rise_min : 0),
		.return_address = field_number(site->return_address, record) + call_length,
		.is_entry = true,
	};

	end_syscall(&now);
	if ((has_flag(site, SITE_LOOPS) && is_looping(&now)) ||
	    (site->ends_calls && end_marked_call(&now, site)))
		return;
	drop_those_over(&now);
	if (pairing->parked.by_frame.count)
		drop_parked(&now);
	if (!has_flag(site, SITE_QUIET_ENTRY)) {
		open_call(&now, site);
		return;
	}
	struct parked_call quiet = {{.site = site}, PARKED_QUIET,	thread->task.pid,
				    now.frame,	    now.return_address, NULL};

	text_add(&quiet.held.record, record->data, record->size);
	parked_add(&pairing->parked, &quiet);
}

bool pairing_comes_early(const struct thread *thread, const struct site *site,
			 const struct record *record)
{
	const struct call *call = thread->top;

	if (!site->at.size || !site_of(call))
		return false;
	const struct site_description *open = &site_of(call)->description;
	struct record entry = entry_of(&call->entry_record);

	return field_number(site->entry_sp, record) - call->stack_pointer == open->rise_min &&
	       field_number(site->at, record) - call->args[SLOT_RETURN_ADDRESS] < PADDING_REACH &&
	       site_knows_caller(site_of(call), &entry);
}

/* Returns the outermost of the site's open calls that the exit is of, or NULL. */
static struct call *end_open(const struct probe_moment *now, struct exit_user exit)
{
	struct call *found = NULL;

	for (struct call *call = now->thread->top; call; call = call->parent) {
		if (found && call->stack_pointer != found->stack_pointer)
			break;
		if (!site_of(call) || call->site != exit.site || call->return_record.len ||
		    now->frame - call->stack_pointer > now->slack ||
		    !has_same_caller(now, call->args[SLOT_RETURN_ADDRESS]))
			continue;
		struct record entry = entry_of(&call->entry_record);

		found = call;
		if (exit.kind == EXIT_JUMP && site_knows_caller(exit.site, &entry)) {
			call->args[SLOT_STATE] |= STATE_HAS_JUMPED;
		} else if (exit.kind == EXIT_JUMP || exit.kind == EXIT_UNWOUND) {
			call->args[SLOT_FATE] = exit.kind == EXIT_JUMP ? CALL_JUMPED : CALL_UNWOUND;
		} else {
			site_give_return(exit.site, call, now->record);
			call->finish = now->record->time;
		}
		/* The kernel gives each call a record of its own. */
		if (has_flag(exit.site, SITE_TRAMPOLINE))
			break;
	}
	return found;
}

static void show_return(const struct probe_moment *now, struct site *site)
{
	if ((site->description.entry_event && !has_flag(site, SITE_QUIET_ENTRY)) ||
	    record_filter_passes(&site->filter, now->thread, now->record))
		site_show_return(site, now->thread, now->record);
}

static void end_parked(const struct probe_moment *now, struct parked_call *call,
		       enum exit_kind kind)
{
	struct pairing *pairing = now->pairing;
	struct record entry = entry_of(&call->held.record);
	uint64_t time = now->record->time;

	if (kind == EXIT_JUMP && site_knows_caller(call->held.site, &entry))
		return;
	if (kind == EXIT_JUMP && call->why == PARKED_QUIET) {
		count_miss(pairing, call->held.site);
	} else if (kind != EXIT_JUMP && kind != EXIT_UNWOUND && call->why == PARKED_QUIET) {
		show_return(now, call->held.site);
	} else if (kind != EXIT_JUMP && kind != EXIT_UNWOUND) {
		pairing->has_switched |= call->why == PARKED_ENDED;
		held_call_show(&call->held, now->thread, CALL_RETURNED, time, now->record);
		call->why = PARKED_ENDED;
	}
	parked_end(&pairing->parked, call, now->thread,
		   kind == EXIT_JUMP ? CALL_JUMPED : CALL_UNWOUND, time);
}

/* Of a call that was shown as over, a filter may have dropped the successor's entry. */
static struct parked_call *find_parked(const struct probe_moment *now, struct exit_user exit)
{
	const struct parked_calls *parked = &now->pairing->parked;
	bool is_sure = exit.kind == EXIT_OWN_RETURN && !has_flag(exit.site, SITE_FILTERED);
	struct parked_call *call = NULL;

	while ((call = parked_find(parked, now->thread->task.pid, now->frame, call)))
		if (call->held.site == exit.site && has_same_caller(now, call->return_address) &&
		    (is_sure || call->why != PARKED_ENDED))
			break;
	return call;
}

static void end_unopened(const struct probe_moment *now, struct exit_user exit)
{
	const struct site *site = exit.site;
	struct parked_call *call = find_parked(now, exit);
	bool shows_entry = site->description.entry_event && !has_flag(site, SITE_QUIET_ENTRY);

	if (call)
		end_parked(now, call, exit.kind);
	else if (!site->description.entry_event
			 ? exit.kind <= EXIT_RETURN
			 : exit.kind == EXIT_OWN_RETURN &&
				   !(shows_entry && has_flag(site, SITE_FILTERED)))
		show_return(now, exit.site);
}

void pairing_exit(struct pairing *pairing, struct thread *thread, const struct exit_users *users,
		  const struct record *record)
{
	const struct site *site = users->items->site;
	const struct site_description *any = &site->description;
	bool has_risen = users->items->kind >= EXIT_AFTER_CALL || !has_flag(site, SITE_EXITS);
	struct probe_moment now = {
		pairing,
		thread,
		site,
		record,
		.frame = field_number(site->return_sp, record) + any->exit_depth -
			 (has_risen ? any->rise_min : 0),
		.slack = has_risen ? any->rise_max - any->rise_min : 0,
		.return_address = field_number(site->back, record),
	};
	const struct call *ended = NULL;

	end_syscall(&now);
	for (size_t i = 0; i < users->count; i++)
		ended = end_open(&now, users->items[i]) ?: ended;
	/* Calls that share a frame return together, in any order: the outer waits for the inner. */
	while (ended &&
	       (!site_of(thread->top) || thread->top->stack_pointer != ended->stack_pointer))
		drop_innermost(&now);
	if (!ended)
		drop_those_over(&now);
	for (size_t i = 0; i < users->count; i++) {
		const struct call *call = ended ? thread->top : NULL;

		while (site_of(call) && call->stack_pointer == ended->stack_pointer &&
		       call->site != users->items[i].site)
			call = call->parent;
		if (!users->items[i].site->removed &&
		    !(site_of(call) && call->stack_pointer == ended->stack_pointer))
			end_unopened(&now, users->items[i]);
	}
	pairing_settle(pairing, thread, record->time);
}

void pairing_see_exec(struct thread *thread)
{
	for (struct call *call = thread->top; call; call = call->parent)
		if (site_of(call) && !probe_call_in_kernel(call))
			call->args[SLOT_FATE] = CALL_NO_RETURN;
}

void pairing_see_signal_stack(struct thread *thread)
{
	struct call *call = thread->top;

	while (call && (!site_of(call) || probe_call_in_kernel(call)))
		call = call->parent;
	if (call)
		call->args[SLOT_STATE] |= STATE_SIGNAL_STACK;
}

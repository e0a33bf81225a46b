/*
 * Operations overlap, so one is on no thread's stack of calls. The sinks see it only when it ends,
 * which keeps it to one line, unless it stays in flight for a while.
 */
#include "tracker/uring/uring_calls.h"

#include <linux/io_uring.h>
#include <stdlib.h>

#include "base/units.h"
#include "syscalls/set.h"
#include "syscalls/uring.h"
#include "tracker/descriptors/captured_files.h"
#include "tracker/descriptors/descriptors_effects.h"
#include "tracker/nesting.h"
#include "tracker/threads.h"
#include "tracker/uring/uring_pieces.h"
#include "tracker/uring/uring_saving.h"
#include "wire/pieces.h"

#define ERRNO_MAX 4095
/* Sooner than the text begins the line of a syscall that waits for it. */
#define SHOW_AFTER_NS (10 * NS_PER_MS)

struct urings {
	struct tracker *tracker;
	struct submissions submissions;
	struct submission_list unshown, shown; /* each with the oldest first */
	struct map positions;		       /* by ring: that of its last submission */
	struct map unfinished;		       /* a struct text for each CPU and kind of record */
	const struct syscall *rows[UINT8_MAX + 1 - URING_UNKNOWN];
	uint32_t losses;
	size_t room; /* for the count of each thread's submissions */
};

/* One submission or completion, from all of its records. */
struct news {
	struct thread *thread;
	const struct capture_record *head;
	struct captured_request request;
	struct span pieces;
};

static size_t *count_of(const struct urings *self, struct thread *thread)
{
	return thread_room(thread, self->room);
}

static void name_call(struct urings *self, struct submission *submission, int opcode)
{
	const struct syscall **row = &self->rows[opcode - URING_UNKNOWN];

	submission->operation = uring_operation(opcode) ?: uring_operation(URING_UNKNOWN);
	if (!*row)
		*row = syscall_by_name(submission->operation->row.name);
	submission->call->syscall = *row;
	submission->call->name = syscall_name(*row);
	submission->call->nr = opcode;
}

static struct submission *new_submission(struct urings *self, const struct news *news, int opcode)
{
	struct submission *submission = xcalloc(1, sizeof(*submission));
	struct call *call =
		tracker_open_apart(self->tracker, news->thread, news->head->cpu, news->head->time);

	submission->call = call;
	submission->thread = news->thread;
	submission->ring = news->request.ring;
	submission->uring.entry.user_data = news->request.user_data;
	call->uring = &submission->uring;
	call->printer = &uring_printer;
	call->abi = news->thread->task.abi;
	call->inner = NULL;
	call->settled = true;
	call->args_unknown = opcode != URING_MESSAGE && opcode != URING_NOTIFICATION;
	submission->uring.arg_count = call->args_unknown;
	memset(call->args, 0, sizeof(call->args));
	name_call(self, submission,
		  opcode >= URING_UNKNOWN && opcode <= UINT8_MAX ? opcode : URING_UNKNOWN);
	TAILQ_INSERT_TAIL(&self->unshown, submission, by_age);
	submissions_add(&self->submissions, submission);
	++*count_of(self, submission->thread);
	return submission;
}

static void take_entry(struct submission *submission, const struct uring_entry *entry)
{
	const struct uring_field *fields = submission->operation->fields;

	submission->uring = (struct uring_call){
		.entry = *entry,
		.fills_slot = submission->operation->habits & URING_OPENS && entry->file_index,
		.may_be_silent = entry->flags & IOSQE_CQE_SKIP_SUCCESS,
	};
	submission->call->args_unknown = false;
	for (uint8_t i = 0; i < URING_ARGUMENTS; i++) {
		submission->call->args[i] = uring_argument(entry, fields[i]);
		if (fields[i].size)
			submission->uring.arg_count = i + 1;
	}
}

static void begin(struct urings *self, struct submission *submission, const struct news *news)
{
	struct call *call = submission->call;
	struct task *task = &submission->thread->task;

	submissions_remove(&self->submissions, submission);
	submission->request = news->request.request;
	submissions_add(&self->submissions, submission);
	submission->waited = news->request.facts & REQUEST_WAITS;
	call->timed = true;
	if (news->request.facts & REQUEST_HAS_ENTRY)
		take_entry(submission, &news->request.entry);
	submission_add_pieces(submission, news->pieces);
	submission->input_pieces = call->memory.count;
	submission->input_bytes = call->memory.bytes.len;
	if (task->descriptors && !call->args_unknown) {
		descriptors_enter(task, call);
		submission_pin_slots(submission);
	}
}

/* Shows the call as ended, and leaves the submission in place. */
static void show_end(struct urings *self, struct submission *submission, enum call_end end,
		     uint64_t time)
{
	struct call *call = submission->call;
	struct task *task = &submission->thread->task;

	call->end = end;
	call->timed &= end == CALL_RETURNED;
	call->finish = end == CALL_SILENT ? call->start : MAX(time, call->start);
	if (task->descriptors && !call->args_unknown) {
		if (submission->uring.fills_slot)
			captured_files_apply(call, task->descriptors, call->finish);
		else
			descriptors_leave(task, call);
		submission_pin_slots(submission);
	}
	tracker_show_end(self->tracker, call);
	TAILQ_REMOVE(submission->shown ? &self->shown : &self->unshown, submission, by_age);
	submission->shown = false;
}

static void drop(struct urings *self, struct submission *submission)
{
	submissions_remove(&self->submissions, submission);
	tracker_release_apart(self->tracker, submission->call);
	--*count_of(self, submission->thread);
	free(submission);
}

static void end_submission(struct urings *self, struct submission *submission, enum call_end end,
			   uint64_t time)
{
	show_end(self, submission, end, time);
	drop(self, submission);
}

/* For an operation whose completion has not come and will not. */
static void abandon(struct urings *self, struct submission *submission, enum call_end end,
		    uint64_t time)
{
	end_submission(self, submission, submission->uring.may_be_silent ? CALL_SILENT : end, time);
}

/* thread may be NULL, for all. */
static void abandon_all(struct urings *self, const struct thread *thread, enum call_end end,
			uint64_t time)
{
	struct submission_list *lists[] = {&self->shown, &self->unshown};

	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		for (struct submission *submission = TAILQ_FIRST(lists[i]), *next; submission;
		     submission = next) {
			next = TAILQ_NEXT(submission, by_age);
			if (!thread && end == CALL_LOST)
				end_submission(self, submission, end, time);
			else if (!thread || submission->thread == thread)
				abandon(self, submission, end, time);
		}
	}
	if (!thread)
		submissions_free(&self->submissions);
}

static void on_submission(struct urings *self, const struct news *news)
{
	struct submission *former =
		submissions_of_request(&self->submissions, news->request.request);
	struct submission *submission;

	/* The kernel uses a request again only when it is over. */
	if (former)
		abandon(self, former, CALL_LOST, news->head->time);
	/* The request of an opcode that the kernel does not know says that it is a nop. */
	submission =
		new_submission(self, news,
			       news->request.facts & REQUEST_HAS_ENTRY ? news->request.entry.opcode
								       : news->head->number);
	submission->call->abi = tracker_start(self->tracker)->abi;
	if (news->head->flags & CAPTURED_COMPAT)
		submission->call->abi = abi_compat(submission->call->abi);
	begin(self, submission, news);
}

/* Each further completion of a multishot operation is a call, which begins where the last ended. */
static void go_on(struct urings *self, struct submission *submission, const struct news *news)
{
	struct call *call = submission->call;

	call->end = CALL_OPEN;
	call->start = call->finish;
	call->cpu = news->head->cpu;
	call->error = 0;
	call->ret = 0;
	submission_forget_outputs(submission);
	submission->uring.completion_flags = 0;
	TAILQ_INSERT_TAIL(&self->unshown, submission, by_age);
}

static void finish(struct urings *self, struct submission *submission, const struct news *news)
{
	struct call *call = submission->call;
	uint32_t flags = news->request.completion_flags;
	bool more = flags & IORING_CQE_F_MORE && call->timed;
	bool notifies = more && submission->operation->habits & URING_ZERO_COPY;

	call->end = CALL_RETURNED;
	call->ret = news->head->value;
	if (call->ret < 0 && call->ret >= -ERRNO_MAX && call->nr != URING_MESSAGE)
		call->error = (int)-call->ret;
	submission->uring.completion_flags = flags;
	submission_add_pieces(submission, news->pieces);
	if (submission_has_stale_vectors(submission))
		submission_forget_outputs(submission);
	show_end(self, submission, CALL_RETURNED, news->head->time);
	if (more && !notifies)
		go_on(self, submission, news);
	else
		drop(self, submission);
	if (notifies)
		new_submission(self, news, URING_NOTIFICATION)->call->timed = true;
}

/* Returns the opcode of them all, or URING_UNKNOWN; with give_up, it ends them as lost. */
static int survey(struct urings *self, struct namesakes *namesakes, bool give_up, uint64_t time)
{
	struct submission *submission = TAILQ_FIRST(&namesakes->submissions);
	int opcode = namesakes->given_up ? namesakes->opcode : submission->call->nr;

	for (struct submission *next; submission; submission = next) {
		next = TAILQ_NEXT(submission, by_data);
		opcode = submission->call->nr == opcode ? opcode : URING_UNKNOWN;
		if (!give_up)
			continue;
		namesakes->given_up++;
		namesakes->opcode = opcode;
		end_submission(self, submission, CALL_LOST, time);
	}
	return opcode;
}

/* What a completion that is paired with nothing is shown as. */
static int settle_stray(struct urings *self, const struct news *news, struct namesakes *namesakes)
{
	const struct captured_request *request = &news->request;
	bool last = !(request->completion_flags & IORING_CQE_F_MORE);
	bool notification = request->completion_flags & IORING_CQE_F_NOTIF;
	bool named = request->request && !notification;
	int opcode = named ? news->head->number : URING_UNKNOWN;

	if (!named && last && !notification && !(request->facts & REQUEST_UNNAMED))
		return URING_MESSAGE;
	if (namesakes && !named)
		opcode = survey(self, namesakes, last && !notification, news->head->time);
	if (namesakes && last && !notification)
		namesakes_count_off(&self->submissions, namesakes);
	return notification ? URING_NOTIFICATION : opcode;
}

static struct submission *owner_of(struct urings *self, const struct news *news,
				   const struct namesakes *namesakes)
{
	const struct captured_request *request = &news->request;
	struct submission *submission =
		submissions_of_request(&self->submissions, request->request);

	/* A notification is a request of its own. */
	if (request->completion_flags & IORING_CQE_F_NOTIF ||
	    (!request->request &&
	     (request->facts & REQUEST_UNNAMED || request->completion_flags & IORING_CQE_F_MORE)))
		return namesakes_choose(namesakes, request->completion_flags);
	return submission && submission->namesakes == namesakes &&
			       submission->thread == news->thread
		       ? submission
		       : NULL;
}

/* Notes how far the ring has come, and returns whether that is further than was known. */
static bool advances(struct urings *self, const struct captured_request *request)
{
	uint64_t *known = map_get(&self->positions, request->ring);
	bool further = known && *known != request->position;

	if (!known)
		map_put(&self->positions, request->ring, known = xcalloc(1, sizeof(*known)));
	*known = request->position;
	return further;
}

static void on_completion(struct urings *self, const struct news *news)
{
	const struct captured_request *request = &news->request;
	struct namesakes *namesakes =
		submissions_of_data(&self->submissions, request->ring, request->user_data);
	struct submission *submission;

	if (request->facts & REQUEST_HAS_ENTRY && advances(self, request)) {
		submission = new_submission(self, news, request->entry.opcode);
		take_entry(submission, &request->entry);
	} else if (!(submission = owner_of(self, news, namesakes))) {
		submission = new_submission(self, news, settle_stray(self, news, namesakes));
	}
	finish(self, submission, news);
}

static void take_news(struct urings *self, struct news news)
{
	struct capture_piece piece;
	const uint8_t *bytes;

	if (!pieces_next(&news.pieces, &piece, &bytes) || piece.kind != CAPTURED_REQUEST)
		return;
	memcpy(&news.request, bytes, MIN(piece.size, sizeof(news.request)));
	news.request.entry.user_data = news.request.user_data;
	/* A lost completion and a lost submission could make any pair a wrong one. */
	if (news.request.losses != self->losses)
		abandon_all(self, NULL, CALL_LOST, news.head->time);
	self->losses = news.request.losses;
	if (news.head->kind == CAPTURED_COMPLETION) {
		on_completion(self, &news);
		return;
	}
	advances(self, &news.request);
	on_submission(self, &news);
}

static void on_capture(void *state, struct thread *thread, const struct capture_record *head,
		       struct span rest)
{
	struct urings *self = state;
	uint64_t key = (uint64_t)head->cpu << 8 | head->kind;

	if (head->kind != CAPTURED_SUBMISSION && head->kind != CAPTURED_COMPLETION)
		return;
	if (head->flags & (CAPTURED_CONTINUES | CAPTURED_UNFINISHED)) {
		struct text *whole = map_get(&self->unfinished, key);

		if (!whole)
			map_put(&self->unfinished, key, whole = xcalloc(1, sizeof(*whole)));
		if (!(head->flags & CAPTURED_CONTINUES))
			whole->len = 0;
		if (whole->len < MEMORY_BYTES_MAX)
			text_add(whole, rest.data, rest.size);
		if (head->flags & CAPTURED_UNFINISHED)
			return;
		rest = (struct span){(const uint8_t *)whole->data, whole->len};
		whole->len = 0;
	}
	take_news(self, (struct news){.thread = thread, .head = head, .pieces = rest});
}

static void on_tick(void *state, uint64_t time)
{
	struct urings *self = state;

	for (struct submission *submission; (submission = TAILQ_FIRST(&self->unshown)) &&
					    submission->call->start + SHOW_AFTER_NS <= time;) {
		TAILQ_REMOVE(&self->unshown, submission, by_age);
		TAILQ_INSERT_TAIL(&self->shown, submission, by_age);
		submission->shown = true;
		tracker_enter(self->tracker, submission->call);
	}
}

static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	if (event->change >= TASK_SUPERSEDED && *count_of(state, thread))
		abandon_all(state, thread,
			    event->change == TASK_DETACHED ? CALL_DETACHED : CALL_NO_RETURN,
			    event->time);
}

static void follow_setting(struct urings *self, const struct record *note)
{
	char *setting = xmemdup(note->data, note->size);
	struct syscall_set set;

	if (!strncmp(setting, "trace=", strlen("trace=")) &&
	    syscall_set_parse(&set, setting + strlen("trace="), &(struct error){0}) &&
	    !syscall_set_has_uring(&set))
		abandon_all(self, NULL, CALL_DETACHED, note->time);
	free(setting);
}

static void on_note(void *state, const struct record *note)
{
	struct urings *self = state;
	struct note_lost lost;

	if (note->value == NOTE_SETTING)
		follow_setting(self, note);
	if (note_read(note, NOTE_URING_LOST, &lost, sizeof(lost)) && lost.count)
		SINK_CALL(tracker_options(self->tracker)->sink, lost,
			  &(struct lost_event){note->time, (uint16_t)lost.cpu, lost.count,
					       .kind = LOST_URING});
}

static void save(void *state, struct saver *saver)
{
	const struct urings *self = state;
	const struct submission_list *lists[] = {&self->shown, &self->unshown};
	const struct submission *submission;

	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		TAILQ_FOREACH(submission, lists[i], by_age)
		{
			const uint64_t *position = map_get(&self->positions, submission->ring);

			submission_save(saver, submission, position ? (uint32_t)*position : 0,
					self->losses, tracker_start(self->tracker)->abi);
		}
	}
}

static void *create(struct tracker *tracker)
{
	struct urings *self = xcalloc(1, sizeof(*self));

	self->tracker = tracker;
	self->room = tracker_reserve_room(tracker, sizeof(size_t));
	TAILQ_INIT(&self->unshown);
	TAILQ_INIT(&self->shown);
	return self;
}

static void free_text(void *text)
{
	text_free(text);
	free(text);
}

static void destroy(void *state)
{
	struct urings *self = state;

	submissions_free(&self->submissions);
	map_free(&self->positions, free);
	map_free(&self->unfinished, free_text);
	free(self);
}

const struct decoder uring_decoder = {
	.create = create,
	.note = on_note,
	.capture = on_capture,
	.task = on_task,
	.tick = on_tick,
	.save = save,
	.destroy = destroy,
};

#include "tracker/stacks/frames.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "model/mappings.h"
#include "probes/symboliser.h"
#include "tracker/descriptors/captured_files.h"
#include "tracker/saver.h"
#include "tracker/stacks/code_ages.h"
#include "tracker/threads.h"
#include "wire/pieces.h"
#include "wire/probe_notes.h"
#include "wire/python.h"
#include "wire/unwind_rule.h"

/* As the number "kernel" of a PROBE_NOTE_FRAME. */
enum {
	FRAME_KERNEL = 1 << 0,
	FRAME_INLINED = 1 << 1,
	FRAME_AWAITS_NAME = 1 << 2,
	FRAME_INTERPRETED = 1 << 3,
};

#define INLINED_DEPTH_MAX 64

struct kept_frame {
	struct frame frame;
	uint64_t key;
};

struct frames {
	struct tracker *tracker;
	struct symboliser *symboliser;
	struct mappings mappings;
	struct map by_key;
	struct map rules;
	struct code_ages ages;
	struct map pythons; /* by the keys of files */
	struct map unnamed; /* by pid */
};

/* A frame of compiled code that the process may name before it ends. */
struct unnamed_frame {
	struct unnamed_frame *next;
	uint64_t key;
	struct code_place place; /* has no mapping */
};

static uint64_t frame_key(uint64_t file, uint64_t offset, bool returns_here)
{
	return hash_number(hash_number(hash_number(HASH_START, file), offset), returns_here);
}

static const char *keep_string(char **room, const char *string)
{
	char *copy = *room;

	if (!string || !*string)
		return NULL;
	*room = stpcpy(copy, string) + 1;
	return copy;
}

static const struct frame *keep_frame(struct frames *frames, uint64_t key, struct frame frame)
{
	const char **strings[] = {&frame.function, &frame.object, &frame.file};
	size_t size = sizeof(struct kept_frame);

	for (size_t i = 0; i < COUNT_OF(strings); i++)
		size += *strings[i] ? strlen(*strings[i]) + 1 : 0;
	struct kept_frame *kept = xcalloc(1, size);
	char *room = (char *)(kept + 1);

	for (size_t i = 0; i < COUNT_OF(strings); i++)
		*strings[i] = keep_string(&room, *strings[i]);
	*kept = (struct kept_frame){frame, key};
	map_put(&frames->by_key, key, kept);
	return &kept->frame;
}

/* Keeps what was looked up, and hands it to the recording. */
static const struct frame *learn_frame(struct frames *frames, uint64_t key, struct frame frame)
{
	const struct notes *lookups = tracker_options(frames->tracker)->lookups;
	const uint64_t numbers[] = {key, frame.address, frame.offset, frame.line,
				    frame.kernel * FRAME_KERNEL | frame.inlined * FRAME_INLINED |
					    frame.awaits_name * FRAME_AWAITS_NAME |
					    frame.interpreted * FRAME_INTERPRETED};
	const char *const strings[] = {frame.function, frame.object, frame.file};

	if (lookups && frames->symboliser)
		probe_note_post(lookups, PROBE_NOTE_FRAME, 0, numbers, COUNT_OF(numbers), strings,
				COUNT_OF(strings));
	return keep_frame(frames, key, frame);
}

static bool can_look_up(struct frames *frames)
{
	const struct tracker_options *options = tracker_options(frames->tracker);

	if (options->live && !frames->symboliser) {
		frames->symboliser =
			symboliser_create(options->debuginfo, options->frames_have_parameters);
		symboliser_compiled(frames->symboliser)->remarks = options->remarks;
	}
	return frames->symboliser;
}

const struct frame *frames_kernel(struct tracker *tracker, uint64_t address, bool returns_here)
{
	struct frames *frames = tracker_decoder_state(tracker, &frames_decoder);
	uint64_t key = frame_key(0, address, returns_here);
	const struct frame *known = map_get(&frames->by_key, key);
	struct frame frame = {.address = address, .kernel = true};

	if (known)
		return known;
	if ((int64_t)address < 0 && can_look_up(frames))
		symboliser_kernel(frames->symboliser, address, returns_here, &frame);
	return learn_frame(frames, key, frame);
}

const struct frame *frames_nowhere(struct tracker *tracker, uint64_t address)
{
	struct frames *frames = tracker_decoder_state(tracker, &frames_decoder);
	uint64_t key = frame_key(UINT64_MAX, address, false);

	return map_get(&frames->by_key, key)
		       ?: learn_frame(frames, key, (struct frame){.address = address});
}

const struct frame *frames_interpreted(struct tracker *tracker, struct frame frame)
{
	struct frames *frames = tracker_decoder_state(tracker, &frames_decoder);
	uint64_t key = frame_key(frame.line, frame.address, false);

	key = hash_more(key, frame.function, strlen(frame.function) + 1);
	key = hash_more(key, frame.file, strlen(frame.file) + 1);
	return map_get(&frames->by_key, key) ?: learn_frame(frames, key, frame);
}

bool frames_may_be_python(struct tracker *tracker, int32_t pid, uint64_t address, uint64_t version)
{
	struct frames *frames = tracker_decoder_state(tracker, &frames_decoder);
	const struct notes *lookups = tracker_options(tracker)->lookups;
	const struct mapping *code = mappings_below(&frames->mappings, pid, address);
	struct note_python note = {.file = code ? code->file->key : 0};
	const struct note_python *known = map_get(&frames->pythons, note.file);

	if (known)
		return known->version == version;
	if (!code || !can_look_up(frames) ||
	    !symboliser_python(frames->symboliser, pid, code, &note.version))
		return true;
	map_put(&frames->pythons, note.file, xmemdup(&note, sizeof(note)));
	if (lookups)
		notes_post(lookups, NOTE_PYTHON, &note, sizeof(note));
	return note.version == version;
}

static uint64_t outer_key(uint64_t key)
{
	return hash_number(key, FRAME_INLINED);
}

static uint64_t late_key(uint64_t key)
{
	return hash_number(key, FRAME_AWAITS_NAME);
}

static struct code_place place_at(const struct frames *frames, int32_t pid, uint64_t address,
				  bool returns_here)
{
	return (struct code_place){
		pid,	      mappings_find(&frames->mappings, pid, address), address,
		returns_here, tracker_position(frames->tracker)->time,	      &frames->mappings};
}

/* Code with no file is the process's own. Older recordings name it by its offset all the same. */
static uint64_t place_key(struct frames *frames, const struct code_place *place)
{
	const struct mapping *mapping = place->mapping;

	if (mapping_is_anonymous(mapping) && tracker_start(frames->tracker)->flags & START_UNWINDS)
		return code_ages_key(
			&frames->ages,
			frame_key((uint32_t)place->pid, place->address, place->returns_here), place,
			can_look_up(frames) ? symboliser_compiled(frames->symboliser) : NULL,
			tracker_options(frames->tracker)->lookups);
	return frame_key(mapping->file->key, place->address - mapping->start + mapping->offset,
			 place->returns_here);
}

static const struct frame *look_up_user(struct frames *frames, const struct code_place *place,
					uint64_t key, unsigned depth)
{
	const struct mapping *mapping = place->mapping;
	struct frame frame = {.address = place->address - mapping->start + mapping->offset,
			      .object = mapping->file->path};

	if (can_look_up(frames))
		symboliser_user(frames->symboliser, place, depth, &frame);
	const struct frame *kept = learn_frame(frames, key, frame);

	if (frame.awaits_name) {
		struct unnamed_frame unnamed = {map_get(&frames->unnamed, (uint32_t)place->pid),
						key, *place};

		unnamed.place.mapping = NULL;
		map_put(&frames->unnamed, (uint32_t)place->pid, xmemdup(&unnamed, sizeof(unnamed)));
	}
	if (frame.inlined && depth < INLINED_DEPTH_MAX)
		look_up_user(frames, place, outer_key(key), depth + 1);
	return kept;
}

const struct frame *frames_user(struct tracker *tracker, int32_t pid, uint64_t address,
				bool returns_here)
{
	struct frames *frames = tracker_decoder_state(tracker, &frames_decoder);
	struct code_place place = place_at(frames, pid, address, returns_here);

	if (!place.mapping)
		return NULL;
	uint64_t key = place_key(frames, &place);
	const struct frame *known = map_get(&frames->by_key, key);

	return known ? known : look_up_user(frames, &place, key, 0);
}

const struct frame *frames_around(struct tracker *tracker, const struct frame *frame)
{
	return frame->inlined ? frames_by_key(tracker, outer_key(frames_key(frame))) : NULL;
}

uint64_t frames_key(const struct frame *frame)
{
	return ((const struct kept_frame *)frame)->key;
}

const struct frame *frames_by_key(struct tracker *tracker, uint64_t key)
{
	return map_get(&((struct frames *)tracker_decoder_state(tracker, &frames_decoder))->by_key,
		       key);
}

static size_t rule_size(const struct unwind_rule *rule)
{
	return sizeof(*rule) + rule->count * sizeof(*rule->steps);
}

const struct unwind_rule *frames_rule(struct tracker *tracker, int32_t pid, uint64_t address,
				      bool returns_here)
{
	struct frames *frames = tracker_decoder_state(tracker, &frames_decoder);
	const struct notes *lookups = tracker_options(tracker)->lookups;
	struct code_place place = place_at(frames, pid, address, returns_here);

	if (!place.mapping)
		return NULL;
	uint64_t key = place_key(frames, &place);
	struct unwind_rule *rule = map_get(&frames->rules, key);

	if (!rule && can_look_up(frames)) {
		rule = symboliser_rule(frames->symboliser, &place);
		rule->key = key;
		map_put(&frames->rules, key, rule);
		if (lookups)
			notes_post(lookups, NOTE_UNWIND_RULE, rule, rule_size(rule));
	}
	return rule;
}

uint64_t frames_inode_at(struct tracker *tracker, int32_t pid, uint64_t address)
{
	const struct frames *frames = tracker_decoder_state(tracker, &frames_decoder);
	const struct mapping *mapping = mappings_find(&frames->mappings, pid, address);

	return mapping && mapping->start == address ? mapping->file->inode : 0;
}

bool frames_is_machinery(const char *function)
{
	static const char *const prefixes[] = {
		"trace_",
		"traceiter_",
		"ftrace_",
		"kprobe_",
		"kretprobe_",
		"arch_rethook_",
		"rethook_",
		"pre_handler_kretprobe",
		"aggr_pre_",
		"opt_pre_",
		"optimized_callback",
		"event_triggers_",
		"stacktrace_",
		"eprobe_",
		"syscall_trace_",
		"arch_stack_walk",
		"stack_trace_save",
		"do_trace_event_",
	};

	function += strspn(function, "_");
	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (!strncmp(function, prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}

static void on_note(void *state, const struct record *note)
{
	struct frames *frames = state;
	struct note_python python;
	struct unwind_rule rule;
	const char *strings[3];
	uint64_t numbers[5];

	mappings_note(&frames->mappings, note);
	code_ages_note(&frames->ages, note);
	if (note_read(note, NOTE_PYTHON, &python, sizeof(python)) &&
	    !map_get(&frames->pythons, python.file))
		map_put(&frames->pythons, python.file, xmemdup(&python, sizeof(python)));
	if (note_read(note, NOTE_UNWIND_RULE, &rule, sizeof(rule)) &&
	    rule_size(&rule) <= note->size && !map_get(&frames->rules, rule.key))
		map_put(&frames->rules, rule.key, xmemdup(note->data, note->size));
	if (note->value == PROBE_NOTE_FRAME && probe_note_read(note, numbers, 5, strings, 3) &&
	    !map_get(&frames->by_key, numbers[0]))
		keep_frame(frames, numbers[0],
			   (struct frame){.address = numbers[1],
					  .offset = numbers[2],
					  .line = (uint32_t)numbers[3],
					  .kernel = numbers[4] & FRAME_KERNEL,
					  .inlined = numbers[4] & FRAME_INLINED,
					  .awaits_name = numbers[4] & FRAME_AWAITS_NAME,
					  .interpreted = numbers[4] & FRAME_INTERPRETED,
					  .function = strings[0],
					  .object = strings[1],
					  .file = strings[2]});
}

static void on_capture(void *state, struct thread *thread, const struct capture_record *head,
		       struct span rest)
{
	struct frames *frames = state;
	struct capture_piece piece;
	const uint8_t *bytes =
		head->kind == CAPTURED_ROOT ? pieces_find(rest, CAPTURED_DESCRIPTOR, &piece) : NULL;
	char *root = bytes ? captured_files_path((struct span){bytes, piece.size}) : NULL;

	(void)thread;
	if (root && can_look_up(frames))
		symboliser_add_root(frames->symboliser, root);
	free(root);
}

/* Some runtimes write their map only as they end. Its names are kept aside until the stream ends.
 */
static void take_last_names(struct frames *frames, int32_t pid)
{
	struct unnamed_frame *first = map_remove(&frames->unnamed, (uint32_t)pid);
	struct compiled_code *code = symboliser_compiled(frames->symboliser);

	for (struct unnamed_frame *unnamed = first, *next; unnamed; unnamed = next) {
		uint64_t address = unnamed->place.address;
		const struct jit_name *name =
			compiled_code_name(code, &unnamed->place, unnamed == first);

		if (name)
			learn_frame(frames, late_key(unnamed->key),
				    (struct frame){address, address - name->start,
						   .function = name->name});
		next = unnamed->next;
		first = NULL;
		free(unnamed);
	}
	compiled_code_forget(code, pid);
}

static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	struct frames *frames = state;

	if (frames->symboliser && event->change >= TASK_EXEC &&
	    thread->task.tid == thread->task.pid)
		take_last_names(frames, thread->task.pid);
	if (event->change != TASK_EXEC)
		mappings_count_thread(&frames->mappings, thread->task.pid,
				      event->change < TASK_EXEC ? 1 : -1);
}

static void on_finish(void *state, uint64_t time)
{
	struct frames *frames = state;
	size_t cursor = 0;

	(void)time;
	for (const struct unnamed_frame *unnamed;
	     (unnamed = map_next(&frames->unnamed, &(size_t){0}));)
		take_last_names(frames, unnamed->place.pid);
	for (struct kept_frame *kept; (kept = map_next(&frames->by_key, &cursor));) {
		const struct frame *late = kept->frame.awaits_name
						   ? map_get(&frames->by_key, late_key(kept->key))
						   : NULL;

		if (late) {
			kept->frame.function = late->function;
			kept->frame.offset = late->offset;
		}
	}
}

static void save(void *state, struct saver *saver)
{
	const struct frames *frames = state;
	struct map saved = {0};
	size_t cursor = 0;

	for (struct thread *thread; (thread = threads_next(frames->tracker, &cursor));) {
		if (!map_get(&saved, (uint32_t)thread->task.pid))
			mappings_post(&frames->mappings, thread->task.pid, &saver->notes);
		map_put(&saved, (uint32_t)thread->task.pid, thread);
	}
	map_free(&saved, NULL);
}

static void destroy(void *state)
{
	struct frames *frames = state;

	if (frames->symboliser)
		symboliser_destroy(frames->symboliser);
	mappings_free(&frames->mappings);
	map_free(&frames->by_key, free);
	map_free(&frames->rules, free);
	map_free(&frames->unnamed, NULL);
	map_free(&frames->pythons, free);
	code_ages_free(&frames->ages);
	free(frames);
}

static void *create(struct tracker *tracker)
{
	struct frames *frames = xcalloc(1, sizeof(*frames));

	frames->tracker = tracker;
	return frames;
}

const struct decoder frames_decoder = {
	.create = create,
	.note = on_note,
	.capture = on_capture,
	.task = on_task,
	.finish = on_finish,
	.save = save,
	.destroy = destroy,
};

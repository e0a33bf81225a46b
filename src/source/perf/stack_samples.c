#include "source/perf/stack_samples.h"

#include <asm/perf_regs.h>
#include <asm/ptrace.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/units.h"
#include "wire/pieces.h"

/* Each sample takes this much of the ring, however little of it the stack fills. */
#define STACK_BYTES 32768
/* An idle reader looks every 80 ms, which at the default rate is a third of this. */
#define RING_BYTES ((size_t)8 << 20)
#define RING_BYTES_MIN ((size_t)1 << 20)
#define RINGS_TOTAL ((size_t)256 << 20)
#define KERNEL_FRAMES_MAX 127
#define SAMPLE_BYTES_MAX (STACK_BYTES + 2048)
/* Throttling comes in every tick, and is told in fewer lines. */
#define THROTTLED_TOLD_NS (100 * NS_PER_MS)

/* As for CAPTURE_SET_SPAN. */
enum {
	SAMPLER_SET = 1,
	WATCH_SET,
};

/* Where each of perf's registers lies in struct pt_regs. */
#ifdef __x86_64__
#define AT(perf, member) [PERF_REG_X86_##perf] = offsetof(struct pt_regs, member) / sizeof(uint64_t)
static const uint8_t places[PERF_REG_X86_64_MAX] = {
	AT(AX, rax),  AT(BX, rbx),  AT(CX, rcx),  AT(DX, rdx),	AT(SI, rsi),  AT(DI, rdi),
	AT(BP, rbp),  AT(SP, rsp),  AT(IP, rip),  AT(R8, r8),	AT(R9, r9),   AT(R10, r10),
	AT(R11, r11), AT(R12, r12), AT(R13, r13), AT(R14, r14), AT(R15, r15),
};
#define REGISTERS (((UINT64_C(1) << PERF_REG_X86_FLAGS) - 1) | UINT64_C(0xff) << PERF_REG_X86_R8)
#define PLACE_OF(number) places[number]
#define STACK_REGISTER PERF_REG_X86_SP
#else
#define REGISTERS ((UINT64_C(1) << PERF_REG_ARM64_MAX) - 1)
#define PLACE_OF(number) (number)
#define STACK_REGISTER PERF_REG_ARM64_SP
#endif

/* The kernel's addresses follow, then the user's registers and then the stack, each with a head. */
struct perf_sample {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t time;
	uint64_t address;
	uint64_t period;
	uint64_t kernel_count;
	uint64_t words[];
};

/* A PERF_RECORD_THROTTLE or a PERF_RECORD_UNTHROTTLE. */
struct perf_throttle {
	struct perf_event_header header;
	uint64_t time;
};

/* Above the sysctl kernel.perf_event_max_sample_rate, an event rests until its CPU's next tick. */
struct throttling {
	uint64_t since; /* or 0 */
	uint64_t untold_ns;
	uint64_t period_ns; /* of the last sample */
};

void stack_samples_take(struct stack_samples *samples, struct event_row *row)
{
	struct perf_event_attr *attributes = &row->attributes;

	attributes->sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |
				  PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN |
				  PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attributes->sample_regs_user = REGISTERS;
	attributes->sample_stack_user = samples->with_stack ? STACK_BYTES : 0;
	attributes->exclude_hv = attributes->exclude_callchain_user = 1;
	attributes->exclude_callchain_kernel = samples->kind != CAPTURED_SAMPLE;
	row->rings = &samples->rings;
}

static void add_kernel_stack(struct text *record, const uint64_t *words, uint64_t count)
{
	/* The list begins with a word that says whose addresses these are. */
	for (; count && *words >= PERF_CONTEXT_MAX; count--)
		words++;
	if (count)
		pieces_add(record, CAPTURED_KERNEL_STACK, 0, words,
			   MIN(count, KERNEL_FRAMES_MAX) * sizeof(*words));
}

static void add_user_stack(struct text *record, const uint64_t *words)
{
	uint64_t saved[CAPTURE_REGISTERS_MAX] = {0};
	uint64_t known = 0;

	if (*words++ == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	for (unsigned number = 0; REGISTERS >> number; number++) {
		if (REGISTERS >> number & 1) {
			saved[PLACE_OF(number)] = *words++;
			known |= UINT64_C(1) << PLACE_OF(number);
		}
	}
	pieces_add(record, CAPTURED_REGISTERS, known, saved, sizeof(saved));
	uint64_t room = *words++;

	if (room)
		pieces_add(record, CAPTURED_STACK_BYTES, saved[PLACE_OF(STACK_REGISTER)], words,
			   MIN(room, words[room / sizeof(*words)]));
}

static void send_sample(struct stack_samples *samples, int cpu, const struct perf_sample *sample)
{
	unsigned set = samples->kind == CAPTURED_SAMPLE ? SAMPLER_SET : WATCH_SET;
	struct text *record = &samples->record;
	struct capture_record head = {.time = MAX(sample->time, samples->outbox->mark),
				      .kernel_tid = (int32_t)sample->tid,
				      .value = (int32_t)sample->period,
				      .cpu = (uint16_t)cpu,
				      .kind = samples->kind,
				      .flags = CAPTURED_LOCAL_ID};

	record->len = 0;
	text_add(record, &head, sizeof(head));
	if (samples->kind == CAPTURED_ACCESS)
		pieces_add(record, CAPTURED_WATCHED, sample->address, "", 0);
	add_kernel_stack(record, sample->words, sample->kernel_count);
	add_user_stack(record, sample->words + sample->kernel_count);
	head.size = (uint16_t)record->len;
	memcpy(record->data, &head, sizeof(head));
	memcpy(outbox_reserve(samples->outbox, record->len), record->data, record->len);
	outbox_commit(samples->outbox,
		      (struct chunk){CHUNK_CAPTURE,
				     (uint16_t)(set * CAPTURE_SET_SPAN + (unsigned)cpu), head.size,
				     head.time});
}

static void take_loss(void *context, int cpu, uint64_t count)
{
	const struct stack_samples *samples = context;
	struct note_lost lost = {count, .cpu = (uint32_t)cpu};

	if (count)
		notes_post(samples->notes, NOTE_SAMPLES_LOST, &lost, sizeof(lost));
}

static void tell_throttled(struct stack_samples *samples, int cpu)
{
	struct throttling *state = &samples->throttling[cpu];

	if (!state->period_ns)
		return;
	take_loss(samples, cpu, state->untold_ns / state->period_ns);
	state->untold_ns %= state->period_ns;
}

/* If the thread has left its CPU, the end is told only when it comes back. */
static void end_throttling(struct stack_samples *samples, int cpu, uint64_t time)
{
	struct throttling *state = &samples->throttling[cpu];
	struct timespec tick;

	if (!state->since || clock_getres(CLOCK_MONOTONIC_COARSE, &tick))
		return;
	state->untold_ns += MIN(time - state->since, (uint64_t)tick.tv_nsec);
	state->since = 0;
	if (state->untold_ns >= THROTTLED_TOLD_NS)
		tell_throttled(samples, cpu);
}

static void take_record(void *context, int cpu, const struct perf_event_header *header)
{
	const struct perf_throttle *throttle = (const void *)header;
	const struct perf_sample *sample = (const void *)header;
	struct stack_samples *samples = context;

	if (header->type == PERF_RECORD_SAMPLE) {
		send_sample(samples, cpu, sample);
		samples->throttling[cpu].period_ns =
			samples->kind == CAPTURED_SAMPLE ? sample->period : 0;
	} else if (header->type == PERF_RECORD_THROTTLE) {
		end_throttling(samples, cpu, throttle->time);
		samples->throttling[cpu].since = throttle->time;
	} else if (header->type == PERF_RECORD_UNTHROTTLE) {
		end_throttling(samples, cpu, throttle->time);
	}
}

void stack_samples_init(struct stack_samples *samples, const struct notes *notes,
			enum capture_kind kind, bool with_stack)
{
	static const struct ring_reading reading = {take_record, take_loss, SAMPLE_BYTES_MAX};
	size_t share = RINGS_TOTAL / (size_t)sysconf(_SC_NPROCESSORS_ONLN);

	perf_rings_init(&samples->rings, MIN(RING_BYTES, MAX(share, RING_BYTES_MIN)), &reading,
			samples);
	samples->throttling = xcalloc((size_t)samples->rings.cpus, sizeof(*samples->throttling));
	samples->notes = notes;
	samples->kind = kind;
	samples->with_stack = with_stack;
}

size_t stack_samples_drain(struct source *source, struct outbox *outbox, uint64_t until)
{
	struct stack_samples *samples = (struct stack_samples *)source;

	(void)until;
	samples->outbox = outbox;
	size_t bytes = perf_rings_drain(&samples->rings);

	/* The clock's samples come at a steady rate: their size is no reason for the reader to
	 * hurry. */
	return samples->kind == CAPTURED_SAMPLE ? bytes > 0 : bytes;
}

void stack_samples_settle(struct source *source)
{
	struct stack_samples *samples = (struct stack_samples *)source;

	perf_rings_settle(&samples->rings);
	for (int cpu = 0; cpu < samples->rings.cpus; cpu++)
		tell_throttled(samples, cpu);
}

void stack_samples_destroy(struct stack_samples *samples)
{
	perf_rings_destroy(&samples->rings);
	free(samples->throttling);
	text_free(&samples->record);
}

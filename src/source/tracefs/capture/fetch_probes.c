#include "source/tracefs/capture/fetch_probes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "source/tracefs/capture/relay.h"
#include "syscalls/roles.h"
#include "wire/capture_fields.h"

#define WORD 8
#define ARRAY_WORDS_MAX 64
/* The fixed part of a probe's record holds 3072 bytes, of which the other fields need some. */
#define PIECE_WORDS_MAX 376U

/* The calls that share one piece at exit. */
struct exit_group {
	struct fixed_fetch fetch;
	struct number_set calls;
};

struct exit_plan {
	struct exit_group *groups;
	size_t count;
	struct number_set calls;
};

/* The fetch notation for the piece's address, from the field that holds the argument. */
static void put_address(struct text *out, const struct fixed_fetch *fetch, const char *field)
{
	for (unsigned hop = fetch->hops; hop--;)
		text_printf(out, "+u%u(", fetch->hop_offsets[hop]);
	text_printf(out, "$%s", field);
	text_repeat(out, ')', fetch->hops);
}

/*
 * Arrays cannot be fetched as user memory, so a kernel address is kept out by a filter on the
 * address. A pointer in memory could change after that test; its words are fetched one by one.
 */
static void put_words(struct text *out, const char *address, unsigned words, bool indirect)
{
	unsigned step = indirect && words <= ARRAY_WORDS_MAX ? 1 : ARRAY_WORDS_MAX;

	for (unsigned word = 0; word < words; word += step) {
		if (step == 1)
			text_printf(out, " " CAPTURE_DATA "%u=+u%u(%s):x64", word, word * WORD,
				    address);
		else
			text_printf(out, " " CAPTURE_DATA "%u=+%u(%s):x64[%u]", word / step,
				    word * WORD, address, MIN(step, words - word));
	}
}

/* A numeric fetch that faults is not flagged, but one shown as a symbol is: that is the proof. */
static void put_fields(struct text *out, const struct fixed_fetch *fetch, const char *field,
		       bool proofs)
{
	unsigned words = MIN((fetch->size + WORD - 1U) / WORD, PIECE_WORDS_MAX);
	struct text place = {0};

	put_address(&place, fetch, field);
	const char *address = text_string(&place);

	text_printf(out, " " CAPTURE_ADDRESS "=%s:x64", address);
	if (proofs)
		text_printf(out, " " CAPTURE_FIRST_PROOF "=+0(%s):symstr", address);
	if (words > 1)
		text_printf(out, " " CAPTURE_LAST_PROOF "=+%u(%s):symstr", (words - 1) * WORD,
			    address);
	if (words)
		put_words(out, address, words, fetch->hops);
	else
		text_printf(out, " " CAPTURE_DATA "0=+u0(%s):u8 " CAPTURE_STRING "=+0(%s):ustring",
			    address, address);
	text_free(&place);
}

static void put_test(struct text *out, const struct fixed_fetch *fetch, const char *field)
{
	if (fetch->test == FIXED_IF_ABOVE)
		text_printf(out, "&&%s>%u", field, fetch->test_value);
	else if (fetch->test == FIXED_IF_EQUAL)
		text_printf(out, "&&%s==%u", field, fetch->test_value);
}

static void put_user_address(struct text *out, const char *field)
{
	uint64_t beyond = ~(host_arch.user_end - 1) & ~abi_tag_mask(host_arch.native);

	text_printf(out, "%s!=0&&!(%s&%#" PRIx64 ")", field, field, beyond);
}

static void begin_definition(struct fetch_probes *probes, struct text *line, char name[16])
{
	snprintf(name, 16, "piece%u", probes->next_id++);
	text_printf(line, "e:%s/%s ", instance_name(probes->instance), name);
}

static bool turn_on(struct fetch_probes *probes, const char *name, enum capture_role role,
		    struct error *error)
{
	const char *group = instance_name(probes->instance);
	int id = event_announce(probes->instance, group, name, error);
	struct note_capture note = {.event_id = (uint16_t)id, .role = role};

	if (id < 0)
		return false;
	notes_post(instance_notes(probes->instance), NOTE_CAPTURE, &note, sizeof(note));
	return event_enable(probes->instance, group, name, error);
}

/* Frees the line. Unless the probe's own filter has tested the address, the record's does. */
static bool install(struct fetch_probes *probes, struct text *line, const char *name,
		    enum capture_role role, bool tested, struct error *error)
{
	bool ok = instance_define(probes->instance, text_string(line), error);

	line->len = 0;
	put_user_address(line, CAPTURE_ADDRESS);
	ok = ok &&
	     (tested || event_filter(probes->instance, instance_name(probes->instance), name,
				     text_string(line), error)) &&
	     turn_on(probes, name, role, error);
	text_free(line);
	return ok;
}

static bool is_readable(const struct fetch_probes *probes, const struct call_event *event,
			const struct fixed_fetch *fetch)
{
	return fetch->arg < event->arg_count &&
	       (probes->can.strings || !event->args[fetch->arg].is_string);
}

static bool add_entry(struct fetch_probes *probes, const struct call_event *event,
		      const struct fixed_fetch *fetch, struct error *error)
{
	bool tests = fetch->test != FIXED_ALWAYS;
	struct text line = {0};
	char name[16];

	if (fetch->when > FETCH_ENTRY || !is_readable(probes, event, fetch) ||
	    (tests &&
	     (fetch->test_arg >= event->arg_count || event->args[fetch->test_arg].is_string)) ||
	    (!probes->can.proofs && (fetch->size || fetch->hops || tests)))
		return true;
	const char *field = event->args[fetch->arg].name;
	bool comparable = probes->can.proofs && !event->args[fetch->arg].is_string;

	begin_definition(probes, &line, name);
	text_printf(&line, "syscalls.%s " CAPTURE_NR "=$__syscall_nr:s32", event->entry);
	put_fields(&line, fetch, field, probes->can.proofs);
	if (comparable || tests)
		text_put(&line, comparable ? " if " : " if __syscall_nr>=0");
	if (comparable)
		put_user_address(&line, field);
	put_test(&line, fetch, event->args[fetch->test_arg].name);
	return install(probes, &line, name, CAPTURE_ENTRY, comparable && !fetch->hops, error);
}

bool fetch_probes_add_entries(struct fetch_probes *probes, const struct syscall_set *calls,
			      struct error *error)
{
	for (size_t i = 0; i < syscall_count(); i++) {
		const struct syscall *syscall = syscall_at(i);
		struct fixed_fetch fetches[FIXED_FETCHES_MAX];
		size_t count = syscall_set_has(calls, syscall)
				       ? syscall_fixed_fetches(syscall, probes->style, fetches)
				       : 0;
		struct call_event event;

		if (!count || !call_event_read(&event, probes->instance, syscall))
			continue;
		for (size_t j = 0; j < count; j++)
			if (!add_entry(probes, &event, &fetches[j], error))
				return false;
	}
	return true;
}

static bool same_piece(const struct fixed_fetch *a, const struct fixed_fetch *b)
{
	return a->when == b->when && a->arg == b->arg && a->hops == b->hops && a->size == b->size &&
	       !memcmp(a->hop_offsets, b->hop_offsets, a->hops * sizeof(*a->hop_offsets)) &&
	       a->test == b->test &&
	       (a->test == FIXED_ALWAYS ||
		(a->test_arg == b->test_arg && a->test_value == b->test_value));
}

/* Few sizes mean few probes, and every call that ends is tested against each of them. */
static uint16_t round_size(uint16_t size)
{
	static const uint16_t sizes[] = {0, 16, 48, 160};

	for (size_t i = 0; i < COUNT_OF(sizes); i++)
		if (size <= sizes[i])
			return sizes[i];
	return size;
}

static void plan_exit(struct exit_plan *plan, struct fixed_fetch fetch, int nr)
{
	size_t at = 0;

	if (!fetch.hops)
		fetch.size = round_size(fetch.size);
	while (at < plan->count && !same_piece(&plan->groups[at].fetch, &fetch))
		at++;
	if (at == plan->count)
		ARRAY_PUSH(plan->groups, plan->count, (struct exit_group){.fetch = fetch});
	plan->groups[at].calls.has[nr] = plan->calls.has[nr] = true;
}

/* Reading at exit makes up for an absent page. It is no way to read every call's input. */
static bool is_read_at_entry(const struct fetch_probes *probes, const struct syscall *syscall,
			     const struct fixed_fetch *fetch)
{
	struct call_event event;

	return probes->can.strings || (call_event_read(&event, probes->instance, syscall) &&
				       is_readable(probes, &event, fetch));
}

static void plan_call(struct exit_plan *plan, const struct syscall *syscall,
		      const struct fetch_probes *probes)
{
	struct fixed_fetch fetches[FIXED_FETCHES_MAX];
	size_t count = syscall_fixed_fetches(syscall, probes->style, fetches);
	int nr = syscall_number(syscall, host_arch.native);

	for (size_t i = 0; i < count && nr >= 0; i++) {
		const struct fixed_fetch *fetch = &fetches[i];

		if (fetch->when == FETCH_ENTRY ||
		    (fetch->arg != FIXED_ARG_STACK && host_arch.regs_args[fetch->arg] < 0) ||
		    (fetch->when == FETCH_IN && !is_read_at_entry(probes, syscall, fetch)) ||
		    (fetch->when == FETCH_IN && fetch->hops && syscall_is_exec(syscall)))
			continue;
		/* An exec that succeeds ends under the number of execve. */
		plan_exit(plan, *fetch,
			  fetch->arg == FIXED_ARG_STACK
				  ? syscall_number(syscall_by_name("execve"), host_arch.native)
				  : nr);
	}
}

static enum capture_role exit_role(const struct fixed_fetch *fetch)
{
	if (fetch->when == FETCH_IN)
		return CAPTURE_LATE_INPUT;
	return fetch->arg == FIXED_ARG_STACK && !fetch->hops ? CAPTURE_NEW_STACK : CAPTURE_OUTPUT;
}

static bool add_exit(struct fetch_probes *probes, const char *relay, const struct exit_group *group,
		     struct error *error)
{
	static const char *const fields[] = {
		"a0", "a1", "a2", "a3", "a4", "a5", [FIXED_ARG_STACK] = "sp"};
	const struct fixed_fetch *fetch = &group->fetch;
	struct text line = {0};
	char name[16];

	begin_definition(probes, &line, name);
	text_printf(&line, "synthetic.%s " CAPTURE_NR "=$nr:s32", relay);
	put_fields(&line, fetch, fields[fetch->arg], true);
	text_put(&line, " if ");
	number_set_filter(&line, &group->calls, "nr");
	text_put(&line, "&&");
	put_user_address(&line, fields[fetch->arg]);
	if (fetch->when != FETCH_IN)
		text_put(&line, fetch->when == FETCH_OUT ? "&&ret>=0" : "&&ret<0");
	put_test(&line, fetch, fields[fetch->test_arg]);
	return install(probes, &line, name, exit_role(fetch), !fetch->hops, error);
}

static bool add_plan(struct fetch_probes *probes, const struct exit_plan *plan, struct error *error)
{
	if (!plan->count || !probes->can.relay)
		return true;
	if (!probes->relay_is_open)
		probes->can.relay = relay_open(probes->instance, &probes->relay_attempt);
	probes->relay_is_open = probes->can.relay;
	if (!probes->can.relay)
		return true;
	char *relay = xasprintf("%s_%u", instance_name(probes->instance), probes->next_id++);
	bool ok = relay_add(probes->instance, probes->relay_attempt, relay, &plan->calls, error);

	for (size_t i = 0; ok && i < plan->count; i++)
		ok = add_exit(probes, relay, &plan->groups[i], error);
	free(relay);
	return ok;
}

/* The calls that busy programs make most have a relay of their own, with few probes to pass. */
static bool is_frequent(const struct syscall *syscall)
{
	static const char *const names[] = {"read",   "write",	  "pread64",	"pwrite64",
					    "sendto", "recvfrom", "epoll_wait", "futex"};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (!strcmp(names[i], syscall_name(syscall)))
			return true;
	return false;
}

bool fetch_probes_add_exits(struct fetch_probes *probes, const struct syscall_set *calls,
			    struct error *error)
{
	struct exit_plan plans[2] = {0};

	for (size_t i = 0; i < syscall_count(); i++)
		if (syscall_set_has(calls, syscall_at(i)))
			plan_call(&plans[is_frequent(syscall_at(i))], syscall_at(i), probes);
	bool ok = add_plan(probes, &plans[0], error) && add_plan(probes, &plans[1], error);

	free(plans[0].groups);
	free(plans[1].groups);
	return ok;
}

void fetch_probes_add_exit_code(struct fetch_probes *probes)
{
	char *definition = xasprintf("p:%s/exit_code do_exit " CAPTURE_CODE "=$arg1:s32",
				     instance_name(probes->instance));
	struct error ignored;

	if (probes->can.kprobes && instance_define(probes->instance, definition, &ignored))
		turn_on(probes, "exit_code", CAPTURE_EXIT_CODE, &ignored);
	free(definition);
}

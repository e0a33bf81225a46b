#include "syscalls/fetch.h"

#include "syscalls/view.h"

static bool same_place(const struct fetch *a, const struct fetch *b)
{
	return a->when == b->when && a->arg == b->arg && a->hops == b->hops &&
	       !memcmp(a->hop_offsets, b->hop_offsets, sizeof(a->hop_offsets)) &&
	       !a->size == !b->size;
}

static bool same_test(const struct fetch *a, const struct fetch *b)
{
	return a->test == b->test && a->test_arg == b->test_arg && a->test_value == b->test_value;
}

void plan_add(struct plan *plan, struct fetch fetch)
{
	for (struct fetch *old = plan->fetches; old < plan->fetches + plan->count; old++) {
		if (!same_place(old, &fetch))
			continue;
		/* Each probe runs on every call, tested or not: one for all commands costs least.
		 */
		if (!same_test(old, &fetch)) {
			old->test = FETCH_ALWAYS;
			old->test_arg = 0;
			old->test_value = 0;
		}
		old->size = fetch.size > old->size ? fetch.size : old->size;
		return;
	}
	if (plan->count < FETCHES_MAX)
		plan->fetches[plan->count++] = fetch;
}

static uint16_t fetch_size(size_t size)
{
	return (uint16_t)(size < FETCH_SIZE_MAX ? size : FETCH_SIZE_MAX);
}

void plan_bytes(struct plan *plan, size_t size)
{
	struct fetch fetch = plan->base;

	fetch.size = fetch_size(size);
	plan_add(plan, fetch);
}

struct fetch plan_follow(struct fetch from, size_t offset, size_t size)
{
	from.hop_offsets[from.hops++] = (uint16_t)offset;
	from.size = fetch_size(size);
	return from;
}

size_t plan_buffer_size(const struct plan *plan)
{
	return fetch_size(plan->style->string_limit);
}

/* Plans items up to any BY_COMMAND, and returns the place after them. */
static unsigned plan_items(struct plan *plan, const struct item *item, unsigned place,
			   struct fetch test)
{
	static const enum fetch_when times[] = {
		[FLOW_IN] = FETCH_IN,
		[FLOW_OUT] = FETCH_OUT,
		[FLOW_REWRITTEN] = FETCH_ENTRY,
		[FLOW_BOTH] = FETCH_OUT,
		[FLOW_REMAINDER] = FETCH_OUT_ERROR,
	};

	for (; item->type; item++, place++) {
		const struct type *type = item->type;
		bool flat = type == &as_path || type == &as_name || type == &as_text_out ||
			    type == &as_binary || type == &as_string || type == &as_buffer;

		plan->base = test;
		plan->base.when = times[item->flow];
		plan->base.arg = (uint8_t)(item->source ? item->source - 1U : place);
		if (type->plan && (flat || plan->structs))
			type->plan(plan, item);
	}
	return place;
}

static void plan_variants(struct plan *plan, const struct variants *variants, unsigned place)
{
	for (size_t i = 0; i < variants->count; i++) {
		struct fetch test = {0};

		if (variants->mask == UINT32_MAX)
			test = (struct fetch){.test = FETCH_IF_EQUAL,
					      .test_arg = variants->arg,
					      .test_value = variants->cases[i].command};
		plan_items(plan, variants->cases[i].args, place, test);
	}
	plan_items(plan, variants->otherwise, place, (struct fetch){0});
}

size_t syscall_fetches(const struct syscall *syscall, const struct style *style,
		       struct fetch out[FETCHES_MAX])
{
	const struct row *row = syscall_row(syscall);
	struct plan plan = {
		.fetches = out,
		.style = style,
		.abbreviated = syscall_set_has(&style->abbreviated, syscall),
		.structs = syscall_set_has(&style->verbose, syscall),
	};

	if (syscall_set_has(&style->raw, syscall))
		return 0;
	unsigned place = plan_items(&plan, row->args, 0, (struct fetch){0});

	if (syscall_varies(syscall))
		plan_variants(&plan, row->args[place].variants, place);
	plan.base = (struct fetch){.when = FETCH_OUT};
	if (row->result->type->plan && plan.structs)
		row->result->type->plan(&plan, row->result);
	return plan.count;
}

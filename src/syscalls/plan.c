#include "syscalls/plan.h"

#include <sys/param.h>

uint32_t plan_add(struct plan *plan, struct fetch fetch)
{
	ARRAY_PUSH(plan->tree.fetches, plan->tree.count, fetch);
	return (uint32_t)plan->tree.count;
}

uint32_t plan_elements(struct plan *plan, struct operand count, size_t unit, size_t limit)
{
	struct fetch fetch = plan->base;

	fetch.count = count;
	fetch.unit = (uint32_t)unit;
	fetch.limit = (uint32_t)limit;
	return plan_add(plan, fetch);
}

uint32_t plan_bytes(struct plan *plan, size_t size)
{
	return plan_elements(plan, (struct operand){0}, size, 1);
}

static void plan_member(struct plan *plan, const struct item *member, uint32_t node, size_t start)
{
	struct extent extent = layout_member(plan->record, plan->dialect, member->offset);

	plan->base = (struct fetch){.when = plan->base.when,
				    .parent = node,
				    .address = operand_member(start + extent.offset, extent.size)};
	member->type->plan(plan, member);
}

static void plan_members_at(struct plan *plan, const struct object *object, uint32_t node,
			    size_t start)
{
	const struct plan outer = *plan;

	for (const struct item *member = object->members; member && member->name; member++) {
		plan->record = object;
		plan->record_start = start;
		if ((member->detail && plan->abbreviated) ||
		    member->side == (plan->base.when >= FETCH_OUT ? SIDE_BEFORE : SIDE_AFTER))
			continue;
		if (member->type == &as_struct)
			plan_members_at(plan, member->object, node,
					start + layout_member(object, plan->dialect, member->offset)
							.offset);
		else if (member->type->plan)
			plan_member(plan, member, node, start);
		plan->base = outer.base;
	}
	plan->record = outer.record;
	plan->record_start = outer.record_start;
}

void plan_members(struct plan *plan, const struct object *object, uint32_t node)
{
	plan_members_at(plan, object, node, 0);
}

uint32_t plan_object(struct plan *plan, const struct object *object)
{
	uint32_t node = plan_bytes(plan, layout_size(object, plan->dialect));

	plan_members(plan, object, node);
	return node;
}

uint32_t plan_array(struct plan *plan, const struct object *object, struct operand count)
{
	size_t unit = layout_size(object, plan->dialect);
	uint32_t node = plan_elements(plan, count, unit, plan_array_limit(plan, unit));

	plan_members(plan, object, node);
	return node;
}

uint32_t plan_sized(struct plan *plan, const struct object *object, struct operand size)
{
	uint32_t node = plan_elements(plan, size, 1, SIZED_MAX);

	plan_members(plan, object, node);
	return node;
}

void plan_string(struct plan *plan, size_t length)
{
	struct fetch fetch = plan->base;

	fetch.shape = FETCH_STRING;
	fetch.limit = (uint32_t)MIN(length, FETCH_BYTES_MAX) + 1;
	plan_add(plan, fetch);
}

void plan_buffer(struct plan *plan, struct operand length)
{
	struct fetch fetch = plan->base;

	fetch.count = length;
	fetch.unit = 1;
	fetch.limit = (uint32_t)plan_buffer_size(plan);
	if (fetch.when == FETCH_OUT && fetch.address.base == OPERAND_ARGUMENT)
		fetch.bound = operand_argument(plan, LENGTH_RESULT);
	if (fetch.limit)
		plan_add(plan, fetch);
}

void plan_descriptor(struct plan *plan, struct operand fd)
{
	/* By the end of the call, the number may stand for another file. */
	plan_add(plan,
		 (struct fetch){.shape = FETCH_DESCRIPTOR,
				.when = plan->base.when == FETCH_IN ? FETCH_ENTRY : plan->base.when,
				.parent = plan->base.parent,
				.address = fd});
}

struct fetch plan_follow(const struct plan *plan, uint32_t parent, size_t offset)
{
	return (struct fetch){.when = plan->base.when,
			      .parent = parent,
			      .address = operand_member(offset, plan_word(plan))};
}

uint32_t plan_choice(struct plan *plan, struct operand command)
{
	struct fetch choice = {.shape = FETCH_CHOICE,
			       .when = plan->base.when,
			       .parent = plan->base.parent,
			       .address = command};

	return plan_add(plan, choice);
}

void plan_case(struct plan *plan, uint32_t choice, uint32_t command)
{
	plan->base.parent = plan_add(
		plan, (struct fetch){.shape = FETCH_CASE, .parent = choice, .value = command});
}

void plan_otherwise(struct plan *plan, uint32_t choice)
{
	plan->base.parent =
		plan_add(plan, (struct fetch){.shape = FETCH_OTHERWISE, .parent = choice});
}

unsigned plan_word(const struct plan *plan)
{
	return abi_word_size(plan->abi);
}

size_t plan_buffer_size(const struct plan *plan)
{
	return plan->whole_buffers ? FETCH_BYTES_MAX
				   : MIN(plan->style->string_limit, FETCH_BYTES_MAX);
}

size_t plan_array_limit(const struct plan *plan, size_t unit)
{
	size_t most = MAX(FETCH_BYTES_MAX / unit, FETCH_VECTORS_MAX);

	if (!plan->abbreviated || plan->style->whole_lists)
		return most;
	/* One more element tells an array that -s cuts from one that runs off its mapping. */
	return MIN((size_t)plan->style->string_limit + 1, most);
}

struct operand operand_argument(const struct plan *plan, unsigned index)
{
	if (index == LENGTH_RESULT)
		return (struct operand){.base = OPERAND_RESULT};
	return (struct operand){.base = OPERAND_ARGUMENT, .arg = plan->registers[index]};
}

struct operand operand_int(const struct plan *plan, unsigned index)
{
	struct operand operand = operand_argument(plan, index);

	operand.mask = UINT32_MAX;
	return operand;
}

struct operand operand_pointed(const struct plan *plan, unsigned index)
{
	struct operand operand = operand_argument(plan, index);

	operand.load = sizeof(int32_t);
	return operand;
}

struct operand operand_member(size_t offset, size_t size)
{
	return (struct operand){
		.base = OPERAND_PARENT, .load = (uint8_t)size, .offset = (uint32_t)offset};
}

struct operand operand_field(const struct plan *plan, const struct object *object, size_t offset)
{
	struct extent extent = layout_member(object, plan->dialect, offset);

	return operand_member(extent.offset, extent.size);
}

struct operand operand_length(const struct plan *plan, const struct item *item)
{
	if (!item->length_size)
		return operand_argument(plan, item->length);
	struct operand length = operand_field(plan, plan->record, item->length_offset);

	length.offset += (uint32_t)plan->record_start;
	length.load = length.load ? length.load : item->length_size;
	return length;
}

struct operand operand_own(size_t offset, size_t size)
{
	return (struct operand){
		.base = OPERAND_OWN, .load = (uint8_t)size, .offset = (uint32_t)offset};
}

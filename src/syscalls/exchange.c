#include "syscalls/exchange.h"

struct copy {
	_Alignas(uint64_t) uint8_t bytes[LAYOUT_SIZE_MAX];
};

bool view_has_request(struct view *view, uint64_t address)
{
	return view_struct(view, MEMORY_BEFORE, address, 1).data;
}

SHOW(show_opening)
{
	struct copy before;

	if (!view_load(view, MEMORY_BEFORE, value, item->object, &before)) {
		print_address(view, value);
		return;
	}
	view->address = value;
	put(view, "{");
	print_members(view, item->object, &before, item->object->size);
}

static bool has_changed(const struct item *member, const uint8_t *before, const uint8_t *after)
{
	return memcmp(before + member->offset, after + member->offset, member->size) != 0;
}

void print_additions(struct view *view, const struct object *object, const void *before,
		     const void *after, size_t size)
{
	bool skipped = false;

	for (const struct item *member = object->members; member->name; member++) {
		if (member->side != SIDE_AFTER || member->offset >= size)
			continue;
		if (member->joined) {
			if (member->optional ? !has_changed(member, before, after)
					     : !view_shows(view, member, after))
				continue;
			put(view, " => ");
		} else if (member->detail && view_abbreviated(view)) {
			skipped = true;
			continue;
		} else if (view_shows(view, member, after)) {
			put(view, ", ");
			put(view, member->name);
			put(view, *member->name ? "=" : "");
		} else {
			continue;
		}
		print_member(view, member, after);
	}
	put(view, skipped ? ", ..." : "");
}

static void print_closing(struct view *view, const struct object *object, uint64_t address,
			  bool written)
{
	struct copy before, after;

	if (!view_load(view, MEMORY_BEFORE, address, object, &before))
		return;
	view->address = address;
	if (written && view_load(view, MEMORY_AFTER, address, object, &after))
		print_additions(view, object, &before, &after, SIZE_MAX);
	else if (written)
		put(view, ", ...");
	put(view, "}");
}

SHOW(show_closing)
{
	print_closing(view, item->object, value, view_succeeded(view));
}

SHOW(show_any_closing)
{
	print_closing(view, item->object, value, true);
}

void plan_any_outcome(struct plan *plan, const struct item *item)
{
	plan_object(plan, item->object);
	plan->base.when = FETCH_OUT_ERROR;
	plan_object(plan, item->object);
}

SHOW(show_reply)
{
	if (!view_has_request(view, value))
		return;
	put(view, " => ");
	print_pointer(view, item->object, value);
}

POINTER_TYPE(as_opening, show_opening, plan_pointed_object);
POINTER_TYPE(as_closing, show_closing, plan_pointed_object);
POINTER_TYPE(as_any_closing, show_any_closing, plan_any_outcome);
POINTER_TYPE(as_reply, show_reply, plan_pointed_object);

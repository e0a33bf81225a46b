#include "syscalls/fixed_fetch.h"

#include <stdlib.h>
#include <sys/param.h>

#include "syscalls/roles.h"

/* Of an exec's strings, those that are tried again when the call fails. */
#define STRINGS_AT_EXIT 3

struct flattening {
	struct fetch_tree tree;
	struct fixed_fetch *pieces;
	size_t count;
};

/* Where a node's children stand: in the element at offset of the piece `above`, if there is one. */
struct position {
	struct fixed_fetch above;
	bool inside;
	uint32_t offset;
	bool entry_only;
};

static bool same_place(const struct fixed_fetch *a, const struct fixed_fetch *b)
{
	return a->when == b->when && a->arg == b->arg && a->hops == b->hops &&
	       !memcmp(a->hop_offsets, b->hop_offsets, sizeof(a->hop_offsets)) &&
	       !a->size == !b->size;
}

static bool same_test(const struct fixed_fetch *a, const struct fixed_fetch *b)
{
	return a->test == b->test && a->test_arg == b->test_arg && a->test_value == b->test_value;
}

/* Adds a piece, unless one that is there can grow to serve for it. */
static void add_piece(struct flattening *flat, struct fixed_fetch piece)
{
	for (struct fixed_fetch *old = flat->pieces; old < flat->pieces + flat->count; old++) {
		if (!same_place(old, &piece))
			continue;
		/* Each probe runs on every call, tested or not: one for all costs least. */
		if (!same_test(old, &piece)) {
			old->test = FIXED_ALWAYS;
			old->test_arg = 0;
			old->test_value = 0;
		}
		old->size = MAX(old->size, piece.size);
		return;
	}
	if (flat->count < FIXED_FETCHES_MAX)
		flat->pieces[flat->count++] = piece;
}

static bool is_plain_argument(struct operand operand)
{
	return operand.base == OPERAND_ARGUMENT && !operand.load && !operand.shift &&
	       !operand.offset && (!operand.mask || operand.mask == UINT32_MAX);
}

/* Sets the piece's argument and hops, or returns false if they cannot give this address. */
static bool locate(struct fixed_fetch *piece, struct operand address, const struct position *at)
{
	if (is_plain_argument(address) || (address.base == OPERAND_STACK && !address.offset)) {
		piece->arg = address.base == OPERAND_STACK ? FIXED_ARG_STACK : address.arg;
		piece->hops = 0;
		memset(piece->hop_offsets, 0, sizeof(piece->hop_offsets));
		return true;
	}
	if (address.base != OPERAND_PARENT || address.load != sizeof(uint64_t) || !at->inside ||
	    piece->hops == FIXED_HOPS_MAX)
		return false;
	piece->hop_offsets[piece->hops++] = (uint16_t)(at->offset + address.offset);
	return true;
}

static void flatten_children(struct flattening *flat, uint32_t parent, struct position at);

static void flatten_memory(struct flattening *flat, uint32_t node, struct position at)
{
	const struct fetch *fetch = &flat->tree.fetches[node - 1];
	uint64_t count = fetch->usual ? MIN(fetch->usual, fetch->limit) : fetch->limit;
	uint64_t size = count * fetch->unit + fetch->extra;
	struct fixed_fetch piece = at.above;
	bool counted = fetch->unrolled > 1 && is_plain_argument(fetch->count);

	if (fetch->shape == FETCH_VECTOR)
		size = FIXED_SIZE_MAX;
	if (fetch->when == FETCH_NEW_STACK || !locate(&piece, fetch->address, &at) ||
	    (!size && fetch->shape != FETCH_STRING))
		return;
	piece.size = fetch->shape == FETCH_STRING ? 0 : (uint16_t)MIN(size, FIXED_SIZE_MAX);
	piece.when = fetch->when;
	if (piece.when == FETCH_IN && at.entry_only)
		piece.when = FETCH_ENTRY;
	add_piece(flat, piece);
	for (uint32_t i = 0; i < MIN(fetch->unrolled, fetch->limit); i++) {
		struct position element = {piece, true, i * fetch->unit,
					   fetch->shape == FETCH_VECTOR && i >= STRINGS_AT_EXIT};

		if (counted) {
			element.above.test = FIXED_IF_ABOVE;
			element.above.test_arg = fetch->count.arg;
			element.above.test_value = i;
		}
		flatten_children(flat, node, element);
	}
}

static void flatten_node(struct flattening *flat, uint32_t node, struct position at)
{
	const struct fetch *fetch = &flat->tree.fetches[node - 1];

	if (fetch->shape == FETCH_CASE) {
		struct operand command = flat->tree.fetches[fetch->parent - 1].address;

		if (is_plain_argument(command)) {
			at.above.test = FIXED_IF_EQUAL;
			at.above.test_arg = command.arg;
			at.above.test_value = fetch->value;
		}
	}
	if (fetch->shape >= FETCH_CHOICE)
		flatten_children(flat, node, at);
	else if (fetch->shape <= FETCH_VECTOR)
		flatten_memory(flat, node, at);
}

static void flatten_children(struct flattening *flat, uint32_t parent, struct position at)
{
	for (uint32_t node = parent + 1; node <= flat->tree.count; node++)
		if (flat->tree.fetches[node - 1].parent == parent)
			flatten_node(flat, node, at);
}

size_t syscall_fixed_fetches(const struct syscall *syscall, const struct style *style,
			     struct fixed_fetch out[FIXED_FETCHES_MAX])
{
	struct flattening flat = {syscall_fetch_tree(syscall, host_arch.native, style), out, 0};

	flatten_children(&flat, 0, (struct position){0});
	/* On the new stack the strings lie end to end, from argv[0] on. */
	if (flat.count && syscall_is_exec(syscall) && syscall_set_has(&style->verbose, syscall)) {
		struct fixed_fetch stack = {
			.when = FETCH_OUT, .arg = FIXED_ARG_STACK, .size = FIXED_SIZE_MAX};

		add_piece(&flat, stack);
		stack.hop_offsets[stack.hops++] = sizeof(uint64_t);
		add_piece(&flat, stack);
	}
	free(flat.tree.fetches);
	return flat.count;
}

#include "syscalls/layout.h"

#include <string.h>
#include <sys/param.h>

#define MEMBERS_MAX 64
#define WORD 8
#define NARROW_WORD 4

/* The target's struct. Its extents are in the order of the object's members. */
struct arrangement {
	struct extent members[MEMBERS_MAX];
	size_t size;
	size_t align;
};

static bool is_nested(const struct item *member)
{
	return member->type->embeds;
}

static bool is_word(const struct item *member)
{
	return member->word && !member->fixed;
}

static const struct object *given_layout(const struct object *object, struct dialect dialect)
{
	return object->layout ? object->layout(dialect) : NULL;
}

bool layout_differs(const struct object *object, struct dialect dialect)
{
	bool narrow = abi_word_size(dialect.abi) == NARROW_WORD;

	if (dialect.abi == host_arch.native || !object->members ||
	    (object->is_time && dialect.wide_time))
		return false;
	if (given_layout(object, dialect) || (narrow && object->realigned))
		return true;
	for (const struct item *member = object->members; member->name; member++)
		if (is_nested(member) ? layout_differs(member->object, dialect)
				      : narrow && is_word(member))
			return true;
	return false;
}

static void lay_out(const struct object *object, struct dialect dialect,
		    struct arrangement *layout);

static size_t member_size(const struct item *member, struct dialect dialect, size_t *align)
{
	bool narrow = abi_word_size(dialect.abi) == NARROW_WORD;

	*align = MAX(member->align, 1);
	if (is_nested(member) && layout_differs(member->object, dialect)) {
		struct arrangement inner;

		lay_out(member->object, dialect, &inner);
		*align = inner.align;
		return member->size / member->object->size * inner.size;
	}
	bool shrinks = narrow && is_word(member) && !is_nested(member);

	if (shrinks || (narrow && !abi_aligns_pairs(dialect.abi)))
		*align = MIN(*align, NARROW_WORD);
	return shrinks ? member->size / 2U : member->size;
}

/* The bytes from end up to offset, unless they are only there to align what follows. */
static size_t unlisted(size_t end, size_t offset, size_t align)
{
	return roundup(end, MAX(align, 1)) >= offset ? 0 : offset - end;
}

/* The member with the least offset among those not yet placed, or -1. */
static int next_member(const struct item *members, uint64_t placed)
{
	int next = -1;

	for (int i = 0; i < MEMBERS_MAX && members[i].name; i++)
		if (!(placed >> i & 1) && (next < 0 || members[i].offset < members[next].offset))
			next = i;
	return next;
}

static void derive(const struct object *object, struct dialect dialect, struct arrangement *layout)
{
	size_t own_end = 0, own_align = 1, end = 0;
	uint64_t placed = 0;

	layout->align = 1;
	for (int i, last = -1; (i = next_member(object->members, placed)) >= 0; last = i) {
		const struct item *member = &object->members[i];
		size_t align, size = member_size(member, dialect, &align);
		size_t offset =
			roundup(end + unlisted(own_end, member->offset, member->align), align);

		/* The members of a union. */
		if (member->offset < own_end)
			offset = layout->members[last].offset + member->offset -
				 object->members[last].offset;
		layout->members[i] = (struct extent){(uint16_t)offset, (uint16_t)size};
		layout->align = MAX(layout->align, align);
		own_align = MAX(own_align, member->align);
		own_end = MAX(own_end, (size_t)member->offset + member->size);
		end = MAX(end, offset + size);
		placed |= UINT64_C(1) << i;
	}
	layout->size = roundup(end + unlisted(own_end, object->size, own_align), layout->align);
}

static void match_names(const struct object *object, const struct object *given,
			struct arrangement *layout)
{
	layout->size = given->size;
	layout->align = 1;
	for (size_t i = 0; i < MEMBERS_MAX && object->members[i].name; i++) {
		for (const struct item *other = given->members; other->name; other++) {
			layout->align = MAX(layout->align, other->align);
			if (!strcmp(other->name, object->members[i].name))
				layout->members[i] = (struct extent){other->offset, other->size};
		}
	}
}

static void lay_out(const struct object *object, struct dialect dialect, struct arrangement *layout)
{
	const struct object *given = given_layout(object, dialect);

	*layout = (struct arrangement){0};
	if (given)
		match_names(object, given, layout);
	else
		derive(object, dialect, layout);
}

size_t layout_size(const struct object *object, struct dialect dialect)
{
	struct arrangement layout;

	if (!layout_differs(object, dialect))
		return object->size;
	lay_out(object, dialect, &layout);
	return layout.size;
}

struct extent layout_member(const struct object *object, struct dialect dialect, size_t offset)
{
	size_t i = 0;
	struct arrangement layout;

	while (object->members[i].name && object->members[i].offset != offset)
		i++;
	if (!layout_differs(object, dialect) || i >= MEMBERS_MAX)
		return (struct extent){(uint16_t)offset, object->members[i].size};
	lay_out(object, dialect, &layout);
	return layout.members[i];
}

static void convert_member(const struct item *member, struct dialect dialect, const uint8_t *from,
			   size_t size, uint8_t *to)
{
	size_t unit = is_word(member) ? WORD : member->size;

	if (is_nested(member))
		unit = member->object->size;
	size_t count = unit ? member->size / unit : 0;

	for (size_t i = 0; size && i < count; i++, from += size / count, to += unit) {
		size_t given = MIN(size / count, unit);

		if (is_nested(member) && size / count >= layout_size(member->object, dialect)) {
			layout_convert(member->object, dialect, from, to);
			continue;
		}
		memcpy(to, from, given);
		bool negative = member->type->is_signed && given && from[given - 1] & 0x80;

		memset(to + given, negative ? 0xff : 0, unit - given);
	}
}

void layout_convert(const struct object *object, struct dialect dialect, const void *bytes,
		    void *out)
{
	struct arrangement layout;

	if (!layout_differs(object, dialect)) {
		memcpy(out, bytes, object->size);
		return;
	}
	lay_out(object, dialect, &layout);
	memset(out, 0, object->size);
	for (size_t i = 0; i < MEMBERS_MAX && object->members[i].name; i++)
		convert_member(&object->members[i], dialect,
			       (const uint8_t *)bytes + layout.members[i].offset,
			       layout.members[i].size, (uint8_t *)out + object->members[i].offset);
}

uint32_t layout_command(const struct variants *variants, size_t index, enum abi abi)
{
	uint32_t command = variants->cases[index].command;

	if (variants->narrowed && abi_word_size(abi) == NARROW_WORD)
		return variants->narrowed(command);
	return command;
}

void layout_registers(enum abi abi, const struct item *const *items, unsigned count,
		      uint8_t registers[6])
{
	bool narrow = abi_word_size(abi) == NARROW_WORD;
	unsigned next = 0;

	for (unsigned i = 0; i < 6; i++) {
		bool pair = narrow && i < count && items[i]->size == WORD;

		if (pair && !items[i]->halves && abi_aligns_pairs(abi))
			next += next & 1;
		registers[i] = (uint8_t)next;
		next += pair ? 2 : 1;
	}
	/* An item that names a later place counts in registers. */
	for (unsigned i = 0; i < count; i++)
		if (items[i]->source > i + 1)
			registers[items[i]->source - 1] = items[i]->source - 1U;
}

#include "symbols/sequence.h"

#include <stdlib.h>

#include "base/alloc.h"

/* Rust wraps the pointer of a String in six structs. */
#define DEPTH_LIMIT 8
#define STD_STRING "basic_string<char,"

static const struct sequence_layout {
	const char *name;   /* how that of the type begins */
	const char *member; /* that the type itself has */
	const char *length;
	size_t member_count; /* or 0 for any */
} layouts[] = {
	{STD_STRING, "_M_dataplus", "_M_string_length", 0},
	{"basic_string_view<char,", "_M_str", "_M_len", 2},
	{"basic_string_view<char,", "__data", "__size", 2},
	{"basic_string_view<char,", "__data_", "__size_", 2},
	{"", "data_ptr", "length", 2},
	{"String", "vec", "len", 1},
	{"Vec<u8,", "buf", "len", 2},
	{"", "str", "len", 2},
	{"", "array", "len", 3},
};

static bool begins(const char *name, const char *start)
{
	return name && !strncmp(name, start, strlen(start));
}

/* The first member of this name at any depth, or with no name the first pointer. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static bool find_member(const struct type_info *type, const char *name, int depth,
			struct member *out)
{
	struct member *members;
	size_t count = type_members(type, &members);
	bool found = false;

	for (size_t i = 0; i < count && !found; i++) {
		struct type_info inner = type_resolve(members[i].type);

		found = name ? !strcmp(members[i].name, name) : inner.kind == TYPE_POINTER;
		if (found)
			*out = members[i];
		else if (inner.kind == TYPE_STRUCT && depth &&
			 (found = find_member(&inner, name, depth - 1, out)))
			out->bit_offset += members[i].bit_offset;
	}
	free(members);
	return found;
}

/* Anybody may name two members str and len, but only Go and Rust give names to pointers. */
static bool fits(const struct sequence_layout *layout, const struct type_info *type,
		 struct sequence *out)
{
	struct member pointer;
	struct member length;
	struct member *members;
	size_t count = begins(type->name, layout->name) ? type_members(type, &members) : 0;

	if (!count)
		return false;
	free(members);
	if ((layout->member_count && count != layout->member_count) ||
	    !find_member(type, layout->member, 0, &pointer) ||
	    !find_member(type, layout->length, 1, &length))
		return false;
	/* clang may only declare the struct that holds nothing but a std::string's pointer. */
	if (!type_resolve(pointer.type).incomplete &&
	    !find_member(type, NULL, DEPTH_LIMIT, &pointer))
		return false;
	struct type_info target = type_resolve(pointer.type);
	struct type_info element = type_resolve(target.target);
	bool is_text = *layout->name ||
		       (element.kind == TYPE_INTEGER && element.size == 1 && !element.is_signed);

	*out = (struct sequence){pointer.bit_offset, length.bit_offset,
				 is_text ? (struct data_type){0} : target.target};
	return *layout->name || target.name || strchr("&*", *type->name);
}

bool sequence_of(struct data_type type, bool with_libstdcxx, struct sequence *out)
{
	struct type_info info = type_resolve(type);

	if (info.kind != TYPE_STRUCT)
		return false;
	if (info.incomplete) {
		*out = (struct sequence){.length_bit = 64};
		return with_libstdcxx && begins(info.name, STD_STRING);
	}
	for (size_t i = 0; i < COUNT_OF(layouts); i++)
		if (fits(&layouts[i], &info, out))
			return true;
	return false;
}

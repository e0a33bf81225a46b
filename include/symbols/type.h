/*
 * The types of the traced program or kernel, behind one interface whether DWARF or BTF describes
 * them. A struct data_type is a small handle, good for as long as the image or the BTF is open.
 */
#pragma once

#include <stdbool.h>

#include "base/text.h"

/* All zeros is void. */
struct data_type {
	const struct type_ops *ops;
	void *owner;
	union {
		void *entry;
		uint32_t id;
	};
	unsigned dimension; /* of an array with several */
};

enum type_kind {
	TYPE_VOID,
	TYPE_INTEGER,
	TYPE_BOOL,
	TYPE_FLOAT,
	TYPE_ENUM,
	TYPE_POINTER,
	TYPE_ARRAY,
	TYPE_STRUCT, /* or union, or class */
	TYPE_FUNCTION,
	TYPE_TYPEDEF,
	TYPE_QUALIFIER,
	TYPE_OTHER,
};

struct type_info {
	enum type_kind kind;
	const char *name;    /* or NULL */
	const char *keyword; /* "struct", "const", "*"; or NULL */
	uint64_t size;
	uint64_t alignment; /* 0 unless the debug info states one */
	uint64_t count;	    /* of an array; 0 if it is open */
	struct data_type self;
	struct data_type target; /* what it points at, holds, returns or stands for */
	bool is_signed;
	bool incomplete;
	bool is_vague; /* an integer that may well be a pointer */
	bool is_text;  /* set by type_resolve(): a run of these is a string */
};

/* Of a struct; or an enumerator, which has only a name and a value. */
struct member {
	const char *name; /* NULL for an anonymous struct or a base class */
	struct data_type type;
	uint64_t bit_offset;
	uint32_t bits; /* of a bitfield, else 0 */
	uint64_t value;
};

struct type_ops {
	void (*describe)(struct data_type type, struct type_info *out);
	/* Returns how many there are; the caller frees *out. */
	size_t (*members)(struct data_type type, struct member **out);
	/* Searches for the definition of an incomplete type; returns the type itself if none. */
	struct data_type (*define)(struct data_type type);
	/* Whether C++ passes a struct by a hidden pointer. May be NULL. */
	bool (*has_identity)(struct data_type type);
};

/* Describes what a type really is, under its typedefs and qualifiers. */
struct type_info type_resolve(struct data_type type);
/*
 * As type_resolve(), but if that is a struct which is only declared here, it looks for the
 * definition elsewhere. That can be slow.
 */
struct type_info type_define(struct data_type type);
/*
 * Lists the members of a struct or the constants of an enum. Those of anonymous structs and base
 * classes stand in their place. Returns how many there are; the caller frees *out.
 */
size_t type_members(const struct type_info *info, struct member **out);
/* Appends the type as C would write it, escaped. */
void type_name(struct text *out, struct data_type type);

/* Tables of named constants, and their notation under each -X style. */
#pragma once

#include "base/text.h"
#include "model/style.h"
#include "wire/abi.h"

struct constants {
	const uint64_t *values;
	const char *names; /* in the same order, separated by ", " */
	size_t count;
	const char *unknown; /* the comment on a value with no name, such as "SEEK_???"; or NULL */
	const char *shift;   /* for values that are numbers of bits: what goes before each name */
	/* For flags that share their word with a choice, as O_CLOEXEC does with O_RDWR. */
	const struct constants *choice;
	const struct constants *flags;
	uint64_t choice_mask;
	/* Takes this table's place in a call made on Arm, if the values differ from x86's. */
	const struct constants *on_arm;
	bool apart; /* -X gives the choice and the flags a number each */
};

#define CONSTANT_FIELDS(unknown_, names_, ...) \
	.values = (const uint64_t[]){__VA_ARGS__}, .names = (names_), \
	.count = sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t), .unknown = (unknown_)

/* Lists the table for syscalls/vocabulary.h. */
#define CONSTANTS_ENTRY(name) \
	static const struct constants *const name##_entry \
		__attribute__((used, retain, section("constant_tables"))) = &(name)

/* Flags print in the order given, so one that covers several bits goes before its parts. */
#define CONSTANTS(name, prefix, ...) \
	const struct constants name = {CONSTANT_FIELDS(prefix "???", #__VA_ARGS__, __VA_ARGS__)}; \
	CONSTANTS_ENTRY(name)
/* The same as part of an initialiser, for a table with more to it. */
#define CONSTANT_LIST(prefix, ...) CONSTANT_FIELDS(prefix "???", #__VA_ARGS__, __VA_ARGS__)
/* For a table whose comment is not a prefix and three question marks. */
#define CONSTANTS_OR(name, unknown, ...) \
	const struct constants name = {CONSTANT_FIELDS(unknown, #__VA_ARGS__, __VA_ARGS__)}; \
	CONSTANTS_ENTRY(name)
/* Flags that the headers give as numbers of bits, and that print as 1<<NAME. */
#define BIT_NUMBERS(name, unknown, ...) \
	const struct constants name = {CONSTANT_FIELDS(unknown, #__VA_ARGS__, __VA_ARGS__), \
				       .shift = "1<<"}
#define CHOICE_AND_FLAGS(name, choice_, mask, flags_) \
	const struct constants name = { \
		.choice = &(choice_), .choice_mask = (mask), .flags = &(flags_)}
#define CHOICE_THEN_FLAGS(name, choice_, mask, flags_) \
	const struct constants name = { \
		.choice = &(choice_), .choice_mask = (mask), .flags = &(flags_), .apart = true}

/* The table that holds for a call of this ABI. */
const struct constants *constants_for(const struct constants *table, enum abi abi);

/* Appends the name of value, or returns false. */
bool constant_put_name(struct text *out, const struct constants *table, uint64_t value);
/* Appends "A|B" and returns the bits that have no name. Bars go after anything past start. */
uint64_t constant_put_flags(struct text *out, size_t start, const struct constants *table,
			    uint64_t value);

/* One of the table's values, and any combination of them. */
void constant_print(struct text *out, enum constant_style style, const struct constants *table,
		    uint64_t value);
void constant_print_flags(struct text *out, enum constant_style style,
			  const struct constants *table, uint64_t value);

/* One of the values of a table whose numbers are written in decimal. */
void constant_print_decimal(struct text *out, enum constant_style style,
			    const struct constants *table, int64_t value);
/* Likewise, but a value with no name is always a number and a comment, and keeps its sign. */
void constant_print_int(struct text *out, enum constant_style style, const struct constants *table,
			uint64_t value);

/* Takes the name that was appended from start on, and restyles it with its number. */
void constant_restyle(struct text *out, size_t start, enum constant_style style, int64_t value,
		      void (*put_number)(struct text *out, uint64_t value));
/* A put_number for names that stand for signed decimals. */
void constant_put_decimal(struct text *out, uint64_t value);

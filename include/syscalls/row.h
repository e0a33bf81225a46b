/*
 * The notation of the syscall table. A row lists a call's arguments as items. An item's type says
 * both how it prints and what memory must be captured for that.
 */
#pragma once

#include "base/alloc.h"
#include "model/call.h"
#include "syscalls/constants.h"

struct item;
struct plan;
struct view;

enum syscall_class {
	FILES = 1 << 0,
	DESC = 1 << 1,
	PROCESS = 1 << 2,
	NETWORK = 1 << 3,
	SIGNALS = 1 << 4,
	IPC = 1 << 5,
	MEMORY = 1 << 6,
	CREDS = 1 << 7,
	CLOCKS = 1 << 8,
	PURE = 1 << 9,
	STAT = 1 << 10,
	LSTAT = 1 << 11,
	FSTAT = 1 << 12,
	STATFS = 1 << 13,
	FSTATFS = 1 << 14,
	OTHER_STATFS = 1 << 15,
	URING = 1 << 23, /* no syscall, but an operation of io_uring; it is in no other class */
};

enum flow {
	FLOW_IN,	/* the call reads it */
	FLOW_OUT,	/* the call writes it when it succeeds */
	FLOW_REWRITTEN, /* the call reads it and then writes over it; the input is shown */
	FLOW_BOTH,	/* the same, but shown at the end, from both sides */
	FLOW_REMAINDER, /* the call writes it when it is interrupted */
};

/* Of a struct that a call reads and then writes: when a member is shown. */
enum side {
	SIDE_EITHER,
	SIDE_BEFORE,
	SIDE_AFTER,
};

struct type {
	void (*print)(struct view *view, const struct item *item, uint64_t value);
	/* Asks for the memory that print will read; NULL for a plain value. */
	void (*plan)(struct plan *plan, const struct item *item);
	enum value_kind kind; /* VALUE_NUMBER, VALUE_POINTER, or VALUE_TEXT for the rest */
	bool flat;	      /* shown even without -e verbose */
	bool is_signed;	      /* a narrower value keeps its sign */
	bool embeds;	      /* the member holds its object, or an array of them, in place */
};

/* What decides how a call's structs are laid out; see layout.h. */
struct dialect {
	enum abi abi;
	bool wide_time;	  /* the row has the trait WIDE_TIME */
	bool large_files; /* the row has the trait LARGE_FILES */
	bool oldest;	  /* the row has the trait OLDEST */
	bool short_ids;	  /* a 32-bit ABI's call with 16-bit user and group ids */
};

/* An argument, a result, or a member of a struct. */
struct item {
	const char *name; /* NULL ends a list */
	const struct type *type;
	union {
		const struct constants *constants;
		const struct object *object;
		const struct variants *variants;
	};
	/* When not 0: shown only if argument if_arg, or the first word of the struct, has one. */
	uint32_t if_bits;
	/* When set, a member is shown only if this says so of the whole struct. */
	bool (*shown)(const void *record);
	uint16_t offset; /* of a member */
	uint16_t size;	 /* in bytes; 0 for a register. 8 takes two registers in 32-bit code */
	/* Of a member that points: the member that holds its length or count. */
	uint16_t length_offset;
	uint8_t length_size;
	uint8_t align; /* of a member */
	uint8_t if_arg;
	uint8_t length;	   /* the argument that holds a length or count, or LENGTH_RESULT */
	uint8_t source;	   /* 1 + the argument that holds the value, if not the item's own place */
	uint8_t flow;	   /* enum flow */
	uint8_t side;	   /* enum side */
	bool labelled : 1; /* printed as name=value */
	bool joined : 1;   /* goes on from the item before it, with no comma */
	bool implicit : 1; /* is in no register, and is left out where it prints nothing */
	bool halves : 1; /* 64 bits that the call declares as two arguments, so nothing pads them */
	bool detail : 1; /* a member that only -v shows */
	bool optional : 1; /* a member that is left out when it is all zeros */
	bool hidden : 1;   /* a member that is listed only for the layout */
	bool later : 1;	   /* the first member that a later version of the struct added */
	bool word : 1;	   /* a member that is a long, an array of longs, or a pointer */
	bool fixed : 1;	   /* but as wide in every ABI */
};

#define LENGTH_RESULT 7

/*
 * What a pointer points at: a struct as its members, or whatever print makes of its bytes. If it
 * has both, the members give the layout and what to fetch, and print gets this build's struct in
 * any ABI. A member whose type has a plan is a pointer: what it points at is fetched with the
 * struct, from the same side of the call.
 */
struct object {
	uint16_t size;
	uint16_t least; /* of a struct that grows: the size of its first version */
	const struct item *members;
	void (*print)(struct view *view, const void *bytes);
	/* For another ABI: a struct with members of the same names, or NULL to derive that. */
	const struct object *(*layout)(struct dialect dialect);
	bool bare;	/* one value with no braces, which stands in brackets behind a pointer */
	bool realigned; /* has no long or pointer, but i386 leaves less padding in it */
	bool is_time;	/* keeps its 64-bit layout in a call with the trait WIDE_TIME */
};

/* The rest of a call's arguments, and its result, for one command. */
struct variant {
	uint32_t command;
	const struct item *args;
	const struct item *result; /* NULL keeps the row's */
	const char *inner;	   /* the call that this case makes; see inner.h */
	bool packed;		   /* that call's arguments are the words at the second argument */
	uint8_t absent; /* a bit for each enum abi in which the command means something else */
};

struct variants {
	uint8_t arg; /* holds the command */
	uint32_t mask;
	const struct variant *cases;
	size_t count;
	const struct item *otherwise;
	/* When set, gives the number that a case's command has in a 32-bit ABI. */
	uint32_t (*narrowed)(uint32_t command);
};

/* What sets a call apart from its namesakes in a 32-bit ABI. These go with the classes. */
enum syscall_trait {
	WIDE_TIME = 1 << 24,   /* its times have 64 bits */
	LARGE_FILES = 1 << 25, /* it is the "64" version of a call about files */
	SHORT_IDS = 1 << 26,   /* its user and group ids have 16 bits */
	OLDEST = 1 << 27,      /* it takes the first version of its struct */
};

struct row {
	const char *name;
	uint32_t classes;
	const struct item *result;
	const struct item *args;
	const char *like; /* the row that gives all but the name; classes then toggles traits */
};

struct family {
	const struct row *rows;
	size_t count;
};

#define ITEMS(...) ((const struct item[]){__VA_ARGS__ __VA_OPT__(, ){0}})
#define CALL(name_, classes_, result_, ...) \
	{ \
		.name = #name_, .classes = (classes_), .result = (result_), \
		.args = ITEMS(__VA_ARGS__) \
	}
#define LIKE(name_, other) \
	{ \
		.name = #name_, .like = #other \
	}
/* The same, with these traits the other way round. */
#define LIKE_BUT(name_, other, traits) \
	{ \
		.name = #name_, .like = #other, .classes = (traits) \
	}
#define FAMILY(name, rows) const struct family name = {(rows), COUNT_OF(rows)}

#define CASE(command_, ...) \
	{ \
		.command = (uint32_t)(command_), .args = ITEMS(__VA_ARGS__) \
	}
#define CASE_RETURNING(command_, result_, ...) \
	{ \
		.command = (uint32_t)(command_), .args = ITEMS(__VA_ARGS__), .result = (result_) \
	}
/* A case that is shown, counted and selected as another call. */
#define INNER(command_, name, result_, ...) \
	{ \
		.command = (command_), .inner = #name, .result = (result_), \
		.args = ITEMS(__VA_ARGS__) \
	}
/* Ends a row: the other arguments depend on the command in argument arg, or else are those given.
 */
#define BY_COMMAND(arg_, mask_, cases_, ...) \
	{ \
		.name = "", .variants = &(const struct variants) \
		{ \
			(arg_), (mask_), (cases_), COUNT_OF(cases_), ITEMS(__VA_ARGS__), NULL \
		} \
	}

extern const struct type as_signed, as_unsigned, as_hex, as_octal, as_address, as_choice, as_flags;
extern const struct type as_named_int, as_fd, as_dirfd, as_uid, as_signal, as_device, as_file_mode;
extern const struct type as_commented_choice, as_pid, as_group, as_pid_or_group;
extern const struct type as_path, as_name, as_string, as_buffer, as_binary, as_text_out, as_chars;
extern const struct type as_pointer, as_array, as_struct, as_changed_length, as_noted_flags;
extern const struct type as_noted_choice, as_poll_list, as_fd_set, as_elements, as_sized,
	as_self_sized, as_awaited;

/* Arguments. Each takes further designators after its own parameters. */
#define ARG(name_, type_, ...) \
	{ \
		.name = #name_, .type = &(type_), __VA_ARGS__ \
	}
#define INT(name, ...) ARG(name, as_signed, .size = 4, __VA_ARGS__)
#define UINT(name, ...) ARG(name, as_unsigned, .size = 4, __VA_ARGS__)
#define XINT(name, ...) ARG(name, as_hex, .size = 4, __VA_ARGS__)
#define LONG(name, ...) ARG(name, as_signed, __VA_ARGS__)
#define ULONG(name, ...) ARG(name, as_unsigned, __VA_ARGS__)
#define HEX(name, ...) ARG(name, as_hex, __VA_ARGS__)
#define LOFF(name, ...) ARG(name, as_signed, .size = 8, __VA_ARGS__)
#define ULOFF(name, ...) ARG(name, as_unsigned, .size = 8, __VA_ARGS__)
#define PTR(name, ...) ARG(name, as_address, __VA_ARGS__)
#define FD(name, ...) ARG(name, as_fd, .size = 4, __VA_ARGS__)
#define DIRFD(name) ARG(name, as_dirfd, .size = 4)
#define UID(name) ARG(name, as_uid, .size = 4)
#define PID(name) ARG(name, as_pid, .size = 4)
/* The id of a process group or a session. */
#define GROUP(name) ARG(name, as_group, .size = 4)
/* A process, or below -1 a group. */
#define PID_OR_GROUP(name) ARG(name, as_pid_or_group, .size = 4)
#define SIGNAL(name) ARG(name, as_signal, .size = 4)
#define MODE(name, ...) ARG(name, as_octal, .size = 2, __VA_ARGS__)
#define CHOICE(name, table, ...) ARG(name, as_choice, .size = 4, .constants = &(table), __VA_ARGS__)
#define FLAGS(name, table, ...) ARG(name, as_flags, .size = 4, .constants = &(table), __VA_ARGS__)
#define LONG_CHOICE(name, table, ...) ARG(name, as_choice, .constants = &(table), __VA_ARGS__)
#define LONG_FLAGS(name, table, ...) ARG(name, as_flags, .constants = &(table), __VA_ARGS__)
/* A decimal int, of which some values have names. */
#define NAMED_INT(name, table) ARG(name, as_named_int, .size = 4, .constants = &(table))
/* A path is shown whole, another string up to -s. */
#define PATH(name, ...) ARG(name, as_path, __VA_ARGS__)
/* As whole as a path, but not the name of a file. */
#define NAME(name, ...) ARG(name, as_name, __VA_ARGS__)
#define STRING(name, ...) ARG(name, as_string, __VA_ARGS__)
#define BUFFER_IN(name, length_) ARG(name, as_buffer, .length = (length_))
/* As many bytes as the call returned, and no more than argument room offered. */
#define BUFFER_OUT(name, room) ARG(name, as_buffer, .flow = FLOW_OUT, .length = (room))
#define IN(name, object_, ...) ARG(name, as_pointer, .object = &(object_), __VA_ARGS__)
#define OUT(name, object_, ...) IN(name, object_, .flow = FLOW_OUT, __VA_ARGS__)
#define ARRAY_IN(name, object_, count, ...) \
	ARG(name, as_array, .object = &(object_), .length = (count), __VA_ARGS__)
#define ARRAY_OUT(name, object_) ARRAY_IN(name, object_, LENGTH_RESULT, .flow = FLOW_OUT)
/*
 * A struct that grows from kernel to kernel, with its size in argument size_arg. Members past that
 * size are left out, and bytes past the last member are shown unless they are all zero.
 */
#define SIZED(name, object_, size_arg, ...) \
	ARG(name, as_sized, .object = &(object_), .length = (size_arg), __VA_ARGS__)
/* The same with its size in the 32 bits at offset; 0 there stands for the first version. */
#define SELF_SIZED(name, object_, offset, ...) \
	ARG(name, as_self_sized, .object = &(object_), .length_offset = (offset), __VA_ARGS__)
/* An int that gives the room on entry and the length at the end: [128 => 16]. */
#define LENGTH_BOTH(name) ARG(name, as_changed_length, .flow = FLOW_BOTH)
#define IF_SET(arg, bits) .if_arg = (arg), .if_bits = (bits)
#define HALVES .halves = true
#define FROM(arg) .source = ((arg) + 1)

/* Results. */
extern const struct item result_number, result_hex, result_fd, result_octal, result_pid;
#define RET_INT (&result_number)
#define RET_HEX (&result_hex)
#define RET_FD (&result_fd)
#define RET_PID (&result_pid)
#define RET_OCTAL (&result_octal)
#define RET(type, ...) (&(const struct item)ARG(result, type, __VA_ARGS__))

/* Members of the struct that the macro RECORD names. */
#define FIELD_OF(field) (((RECORD *)0)->field)
#define HAS_TYPE(value, type) __builtin_types_compatible_p(__typeof__(value), type)
/* Only the comma's decay tells an array from a pointer. */
#define IS_POINTER(value) \
	(__builtin_classify_type(value) == __builtin_classify_type("") && \
	 HAS_TYPE(value, __typeof__((void)0, (value))))
#define IS_WORD(value) \
	(HAS_TYPE(value, long) || HAS_TYPE(value, unsigned long) || HAS_TYPE(value, long[]) || \
	 HAS_TYPE(value, unsigned long[]) || IS_POINTER(value))
#define MEMBER_AT(name_, field, type_, ...) \
	{ \
		.name = (name_), .type = &(type_), .offset = offsetof(RECORD, field), \
		.size = sizeof(__typeof__(FIELD_OF(field))), \
		.align = __alignof__(FIELD_OF(field)), .word = IS_WORD(FIELD_OF(field)), \
		__VA_ARGS__ \
	}
#define MEMBER(field, type, ...) MEMBER_AT(#field, field, type, __VA_ARGS__)
#define SIGNED(field, ...) MEMBER_AT(#field, field, as_signed, __VA_ARGS__)
#define UNSIGNED(field, ...) MEMBER_AT(#field, field, as_unsigned, __VA_ARGS__)
#define ONE_OF(field, table, ...) \
	MEMBER_AT(#field, field, as_choice, .constants = &(table), __VA_ARGS__)
#define ANY_OF(field, table, ...) \
	MEMBER_AT(#field, field, as_flags, .constants = &(table), __VA_ARGS__)
#define NESTED(field, object_, ...) \
	MEMBER_AT(#field, field, as_struct, .object = &(object_), __VA_ARGS__)
/* An array of objects that lies in the struct. */
#define ELEMENTS(field, object_, ...) \
	MEMBER_AT(#field, field, as_elements, .object = &(object_), __VA_ARGS__)
#define POINTS_AT(field, object_, ...) \
	MEMBER_AT(#field, field, as_pointer, .object = &(object_), __VA_ARGS__)
#define POINTS_AT_ARRAY(field, object_, count, ...) \
	MEMBER_AT(#field, field, as_array, .object = &(object_), LENGTH_IN(count), __VA_ARGS__)
#define HIDDEN(field) MEMBER_AT(#field, field, as_unsigned, .hidden = true)
/* For a member of type as_buffer, as_binary, as_array or as_sized. */
#define LENGTH_IN(field) \
	.length_offset = offsetof(RECORD, field), .length_size = sizeof(FIELD_OF(field))
#define DETAIL .detail = true
#define OPTIONAL .optional = true
#define FIXED .fixed = true
/* For an object with more to it: {MEMBERS(...), .print = print_it, .least = 24}. */
#define MEMBERS(...) .size = sizeof(RECORD), .members = ITEMS(__VA_ARGS__)
#define STRUCT(name, ...) \
	const struct object name = {.size = sizeof(RECORD), .members = ITEMS(__VA_ARGS__)}
#define SCALAR(name, size_, type, ...) \
	const struct object name = {.size = (size_), \
				    .members = ITEMS(ARG(value, type, .size = (size_), \
							 .align = (size_), __VA_ARGS__)), \
				    .bare = true}
/* A long or a pointer. */
#define WORD_SCALAR(name, type, ...) SCALAR(name, 8, type, .word = true, __VA_ARGS__)
/* Bytes that are the same in every ABI. */
#define OBJECT(name, size_, print_) const struct object name = {.size = (size_), .print = (print_)}

extern const struct object an_int, a_uint, a_long, a_ulong, a_u64, an_address, an_fd, a_uid,
	fd_pair;

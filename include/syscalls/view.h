/* What a type's print function works with: the call being printed, and ways to print. */
#pragma once

#include <string.h>

#include "syscalls/plan.h"

#define SMALLEST_PAGE 4096

struct view {
	struct text *out;
	const struct call *call;
	const struct style *style;
	uint64_t args[6];      /* with the halves of a 32-bit program's 64-bit values joined */
	uint8_t long_args;     /* a bit for each that the row takes as an unsigned long */
	enum memory_time time; /* which side of the call memory is read from */
	const uint8_t *member; /* the bytes of the member being printed */
	const uint8_t *record; /* and of the struct that it is in */
	uint64_t address;      /* where the struct behind the last pointer lies in the target */
	struct value *value;   /* takes a string as it is, when one is the whole argument */
	bool missing;	       /* an input was not captured */
};

/* A call's arguments once its command has chosen among the variants. */
struct form {
	const struct item *items[FORM_ITEMS_MAX];
	unsigned count;
	const struct item *result;
};

/* Fills in both for a call that has a row. */
void view_open(struct view *view, struct form *form, const struct call *call);
/* The value of the item in place index, cut to its size. */
uint64_t view_argument(const struct view *view, const struct item *item, unsigned index);
/* The size of the item's value in bytes. */
unsigned view_width(const struct view *view, const struct item *item);
/* The size of a long or a pointer in the call's ABI. */
unsigned view_word(const struct view *view);
/* What the functions of layout.h need to know of the call. */
struct dialect view_dialect(const struct view *view);
/* An item's length or count: the argument or the member that it names, or the result. */
uint64_t view_length(const struct view *view, const struct item *item);

static inline void put(struct view *view, const char *string)
{
	text_put(view->out, string);
}

static inline bool view_succeeded(const struct view *view)
{
	return view->call->end == CALL_RETURNED && !view->call->error;
}

/* Whether an array of count elements could lie at address, without running off the end of memory.
 */
static inline bool view_fits(uint64_t address, uint64_t count, size_t unit)
{
	return count <= (UINT64_MAX - address) / unit;
}

/* Without -v. */
bool view_abbreviated(const struct view *view);
/* The style for a constant that shows its number, and its name only as a comment. */
enum constant_style view_commenting(const struct view *view);
/* Whether -e verbose wants the call's structs decoded. */
bool view_decodes(const struct view *view);
/* What was captured from address on; nothing if that is less than size bytes. */
struct span view_struct(struct view *view, enum memory_time time, uint64_t address, size_t size);
/* Copies captured bytes as they are, or returns false. */
bool view_peek(struct view *view, enum memory_time time, uint64_t address, void *out, size_t size);
/* The same from the item's own side of the call; on failure it prints the address. */
bool view_read(struct view *view, uint64_t address, void *out, size_t size);
/* Copies a captured object as this build lays it out, whatever the call's ABI; or returns false. */
bool view_load(struct view *view, enum memory_time time, uint64_t address,
	       const struct object *object, void *out);
/* The same for a struct that grows and has size bytes: the members that it lacks are zero. */
bool view_load_sized(struct view *view, enum memory_time time, uint64_t address,
		     const struct object *object, uint64_t size, void *out);

void print_address(struct view *view, uint64_t address);
void print_choice(struct view *view, const struct constants *table, uint64_t value);
void print_flags(struct view *view, const struct constants *table, uint64_t value);
void print_fd(struct view *view, int fd);
void print_pid(struct view *view, int32_t pid);
/* The id of a process group or a session. */
void print_group(struct view *view, int32_t id);
void print_signal(struct view *view, int signal);
/* Each prints the label, such as ", pid=", and then the number. */
void print_int(struct view *view, const char *label, int64_t value);
void print_uint(struct view *view, const char *label, uint64_t value);
void print_hex(struct view *view, const char *label, uint64_t value);
/* The same as printf's %#0*x. */
void print_padded_hex(struct view *view, const char *label, uint64_t value, unsigned width);
/* ENOENT, or -ENOENT. */
void print_error_number(struct view *view, uint32_t error, bool negated);
/* A comment with the local date; nothing for the epoch. */
void print_date(struct view *view, int64_t seconds, uint64_t fraction, unsigned decimals);

/* Notes that the memory at address is wanted and was not captured. */
void view_miss(struct view *view, uint64_t address);

void print_quoted(struct view *view, const void *bytes, size_t size, bool cut);
/* size bytes at address, up to -s; the address if they were not captured. */
void print_buffer(struct view *view, uint64_t address, uint64_t size);
/* The same all in hex, for bytes that are never text. */
void print_binary(struct view *view, uint64_t address, uint64_t size);
void print_string(struct view *view, uint64_t address, size_t limit);
/* bytes are this build's struct. */
void print_object(struct view *view, const struct object *object, const void *bytes);
/* The same from the target's own bytes, of which there must be layout_size(). */
void print_captured(struct view *view, const struct object *object, const void *bytes);
/* The members that begin within size bytes, with no braces around them. */
void print_members(struct view *view, const struct object *object, const void *bytes, size_t size);
/* Whether print_members() would show this member of the struct at bytes, given -v. */
bool view_shows(const struct view *view, const struct item *member, const void *bytes);
/* The value of one member of the struct at bytes. */
void print_member(struct view *view, const struct item *member, const void *bytes);
/* A struct that grows, from its members; its address if size is less than object->least. */
void print_sized(struct view *view, const struct object *object, uint64_t address, uint64_t size);
/* A comma and the bytes of a struct from offset known up to size, unless they are all zero. */
void print_unknown_tail(struct view *view, uint64_t address, uint64_t known, uint64_t size);
void print_pointer(struct view *view, const struct object *object, uint64_t address);
void print_array(struct view *view, const struct object *object, uint64_t address, uint64_t count);
/* The same with no more than limit elements, whatever -s and -v say. */
void print_array_up_to(struct view *view, const struct object *object, uint64_t address,
		       uint64_t count, uint64_t limit);
/* How many elements -s and -v let an array show. */
uint64_t view_array_limit(const struct view *view);
/* After the "..." of a list: a comment with the address from which nothing was captured. */
void print_gap(struct view *view, uint64_t address);
/* The "..." before the element at next, with that comment unless only the limit stops there. */
void print_list_cut(struct view *view, uint64_t next, size_t unit, bool at_limit);

/* The head of a type's print function, few of which need every parameter. */
#define SHOW(name) \
	static void name(struct view *view, __attribute__((unused)) const struct item *item, \
			 __attribute__((unused)) uint64_t value)
/* A type that is a pointer until its memory has been captured. */
#define POINTER_TYPE(name, show, plan_) \
	const struct type name = {.print = (show), .plan = (plan_), .kind = VALUE_POINTER}
/* The same for plain bytes or a string, which are shown even without -e verbose. */
#define FLAT_TYPE(name, show, plan_) \
	const struct type name = { \
		.print = (show), .plan = (plan_), .kind = VALUE_POINTER, .flat = true}
#define TEXT_TYPE(name, show) const struct type name = {.print = (show), .kind = VALUE_TEXT}

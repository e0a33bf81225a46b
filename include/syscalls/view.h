/* What a type's print function works with: the call being printed, and ways to print. */
#pragma once

#include "syscalls/plan.h"

struct view {
	struct text *out;
	const struct call *call;
	const struct style *style;
	uint64_t args[6];      /* with the halves of a 32-bit program's 64-bit values joined */
	enum memory_time time; /* which side of the call memory is read from */
	const uint8_t *member; /* the bytes of the member being printed */
	struct value *value;   /* takes a string as it is, when one is the whole argument */
	bool missing;	       /* an input was not captured */
};

/* A call's arguments once its command has chosen among the variants. */
#define FORM_ITEMS_MAX 8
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

static inline void put(struct view *view, const char *string)
{
	text_put(view->out, string);
}

static inline bool view_succeeded(const struct view *view)
{
	return view->call->end == CALL_RETURNED && !view->call->error;
}

/* Without -v. */
bool view_abbreviated(const struct view *view);
/* Whether the call's structs are laid out as this build knows them, and -e verbose wants them. */
bool view_decodes(const struct view *view);
/* Copies a captured struct, or returns false. */
bool view_peek(struct view *view, enum memory_time time, uint64_t address, void *out, size_t size);
/* The same from the item's own side of the call; on failure it prints the address. */
bool view_read(struct view *view, uint64_t address, void *out, size_t size);

void print_address(struct view *view, uint64_t address);
void print_choice(struct view *view, const struct constants *table, uint64_t value);
void print_flags(struct view *view, const struct constants *table, uint64_t value);
void print_fd(struct view *view, int fd);
void print_signal(struct view *view, int signal);
/* Each prints the label, such as ", pid=", and then the number. */
void print_int(struct view *view, const char *label, int64_t value);
void print_uint(struct view *view, const char *label, uint64_t value);
void print_hex(struct view *view, const char *label, uint64_t value);
/* A comment with the local date; nothing for the epoch. */
void print_date(struct view *view, int64_t seconds, uint64_t fraction, unsigned decimals);

void print_quoted(struct view *view, const void *bytes, size_t size, bool cut);
/* size bytes at address, up to -s; the address if they were not captured. */
void print_buffer(struct view *view, uint64_t address, uint64_t size);
void print_string(struct view *view, uint64_t address, size_t limit);
void print_object(struct view *view, const struct object *object, const void *bytes);
void print_pointer(struct view *view, const struct object *object, uint64_t address);
void print_array(struct view *view, const struct object *object, uint64_t address, uint64_t count);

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

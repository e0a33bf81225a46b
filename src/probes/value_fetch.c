#include "probes/value_fetch.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "probes/value_types.h"
#include "symbols/sequence.h"

#define SLICE_LIMIT 32
#define ELEMENT_REACH 1024
#define BYTES_CAST "bytes["

struct value_fetch value_fetch_absent(const char *remark)
{
	return (struct value_fetch){
		.description = {.format = FORMAT_ABSENT, .remark = xstrdup(remark)}};
}

void value_fetch_free(struct value_fetch *fetch)
{
	value_description_free(&fetch->description);
	free(fetch->value);
	free(fetch->pointer);
	free(fetch->guard);
	free(fetch->copy_guard);
	free(fetch->word);
	free(fetch->length);
	free(fetch->length_guard);
	free(fetch->scale);
	*fetch = (struct value_fetch){0};
}

static void give_up(struct value_fetch *fetch, const char *remark)
{
	value_fetch_free(fetch);
	*fetch = value_fetch_absent(remark);
}

static bool is_readable(struct value_fetch *fetch, const struct place *place)
{
	if (place->kind <= PLACE_UNREACHABLE)
		give_up(fetch, place->kind == PLACE_GONE ? "<optimised out>" : "<out of reach>");
	return place->kind > PLACE_UNREACHABLE;
}

static char *written(const struct place *place, int64_t skip, const char *type)
{
	struct text text = {0};

	place_write(&text, place, skip);
	text_printf(&text, ":%s", type);
	return text_string(&text);
}

/* Only strings report a fault. The last byte of a number is usually 0, which keeps this one short.
 */
static void add_guard(struct value_request *request, const struct place *place, int64_t size)
{
	struct value_fetch *out = request->out;

	if (place->kind != PLACE_MEMORY || !place->may_fault)
		return;
	out->guard = written(place, size - 1, "string");
	if (!request->here->points->program && out->description.format != FORMAT_STRING &&
	    *place->base != '@' && !out->pointer)
		out->pointer = xasprintf("%s:x64", place->base);
}

/* A uprobe's string at -ECOMM is the thread's name. So this has one if the word there reads 0. */
static char *zero_guard(const struct place *place, int64_t skip)
{
	struct text guard = {0};

	text_printf(&guard, "-%d(", ECOMM);
	place_write(&guard, place, skip);
	text_put(&guard, "):string");
	return text_string(&guard);
}

/* Checks the last pointer on the way to a place. */
static void guard_base(struct value_fetch *out, const struct place *place)
{
	char *rest;
	int64_t offset = strtoll(place->base, &rest, 10);

	if (place->may_fault && *rest == '(')
		out->guard = xasprintf("%+" PRId64 "%s:string", offset + (int64_t)sizeof(long) - 1,
				       rest);
}

/*
 * A number may be followed by any amount of text, so a program's is guarded by a word around it.
 * That word is never an aligned one, which might point at a long string in turn.
 */
static void guard_number(struct value_request *request, const struct place *place, int64_t size)
{
	struct value_fetch *out = request->out;
	int64_t skip = size > 8 ? size - 9 : size == 8;

	if (!request->here->points->program || out->description.format == FORMAT_POINTER) {
		add_guard(request, place, size);
	} else if (place->kind == PLACE_MEMORY && place->may_fault) {
		guard_base(out, place);
		out->word = written(place, skip, "x64");
		out->copy_guard = zero_guard(place, skip);
	}
}

/* Moves whole bytes of the shift into the offset, and returns the rest. */
static uint64_t absorb(struct place *place, uint64_t shift)
{
	if (place->kind != PLACE_MEMORY)
		return shift;
	place->offset = (int64_t)((uint64_t)place->offset +
				  (uint64_t)((int64_t)(shift & ~UINT64_C(7)) / 8));
	return shift & 7;
}

static void fetch_number(struct value_request *request, struct place place, uint64_t shift)
{
	struct value_description *value = &request->out->description;
	unsigned width = value->size * 8;
	char type[32];

	shift = absorb(&place, shift) + request->raw_shift;
	if (shift && !value->bits)
		value->bits = width;
	for (width = value->bits ? 8 : width; width < shift + value->bits && width <= 64;)
		width *= 2;
	if (width > 64 || (place.kind == PLACE_VALUE && place.offset && shift))
		place.kind = PLACE_UNREACHABLE;
	if (!is_readable(request->out, &place))
		return;
	if (value->bits)
		snprintf(type, sizeof(type), "b%u@%u/%u", value->bits, (unsigned)shift, width);
	else
		snprintf(type, sizeof(type), value->count ? "%c%u[%u]" : "%c%u",
			 value->is_signed ? 's' : 'u', width, value->count);
	value->addend = place.kind == PLACE_VALUE ? (uint64_t)place.offset : 0;
	request->out->value = written(&place, 0, type);
	request->out->is_exact = !value->addend && !value->count &&
				 !(value->bits && value->is_signed) &&
				 value->format != FORMAT_FLOAT;
	guard_number(request, &place, (int64_t)width / 8 * MAX(value->count, 1));
}

static bool lies_in_place(const struct value_request *request, const struct place *place)
{
	const struct term *operand = request->operand;

	/* A 32-bit program's $argN is in memory, and is still a pointer. */
	return operand->is_raw
		       ? place->kind == PLACE_MEMORY &&
				 (place->may_fault || *place->base == '@' || !operand->is_local)
		       : request->type.kind == TYPE_ARRAY || request->type.kind == TYPE_STRUCT;
}

/*
 * The kernel's own strings are as long as the program's, and one that outgrows the record spoils
 * or loses it. So a string is copied as an array. In a program's, what faults is zeros. The
 * kernel's needs symstr to tell of a fault.
 */
static void fetch_copy(struct value_request *request, struct place data)
{
	struct value_fetch *out = request->out;
	const struct points *points = request->here->points;
	bool has_symstr = points->scope->has_symstr;

	out->copy = data;
	out->is_exact = !out->description.size;
	out->guards_end = has_symstr && !points->program;
	data.in_user &= !has_symstr;
	out->copy_guard = points->program ? zero_guard(&data, 0)
					  : written(&data, 0, has_symstr ? "symstr" : "string");
}

static void fetch_string(struct value_request *request, const struct place *data)
{
	const struct points *points = request->here->points;
	struct value_description *value = &request->out->description;
	uint32_t room = request->type.kind == TYPE_ARRAY
				? (uint32_t)MIN(request->type.size, UINT16_MAX)
				: 0;

	if (value->format == FORMAT_STRING &&
	    (!(points->program || points->scope->has_symstr) || !strcmp(data->base, "$comm"))) {
		request->out->value = written(data, 0, request->user_string ? "ustring" : "string");
		request->out->is_exact = true;
		value->count = room;
		return;
	}
	if (value->format == FORMAT_STRING)
		value->format = FORMAT_TEXT;
	request->out->copy_limit = room;
	fetch_copy(request, *data);
}

static void fetch_pointer(struct value_request *request, const struct place *place)
{
	unsigned word = request->here->machine->word;

	if (place->kind == PLACE_VALUE && place->offset)
		return;
	request->out->pointer = written(place, 0, word == 8 ? "x64" : "x32");
	add_guard(request, place, word);
}

/* A string or an array lies in the operand itself, or where that points. */
static void fetch_sequence(struct value_request *request)
{
	struct value_fetch *out = request->out;
	enum value_format format = out->description.format;
	uint64_t shift;
	struct place place = operand_place(request->here, request->operand, 8, &shift);
	bool is_comm = !strcmp(place.base, "$comm");
	bool in_place = lies_in_place(request, &place);

	if (absorb(&place, shift) || (in_place && place.kind == PLACE_VALUE))
		place.kind = PLACE_UNREACHABLE;
	if (!is_readable(out, &place))
		return;
	struct place data =
		in_place || is_comm ? place : point_context_follow(request->here, &place);

	if (data.kind == PLACE_UNREACHABLE) {
		value_fetch_free(out);
		out->description = (struct value_description){.format = FORMAT_POINTER,
							      .size = request->here->machine->word};
		fetch_number(request, place, 0);
	} else if (format != FORMAT_STRING && format != FORMAT_BYTES) {
		fetch_number(request, data, 0);
	} else {
		fetch_string(request, &data);
		if (!in_place && !is_comm)
			fetch_pointer(request, &place);
		else if (value_fetch_is_copy(out))
			guard_base(out, &place);
	}
}

static struct place member_place(const struct value_request *request, struct term whole,
				 uint64_t bit)
{
	uint64_t shift;

	whole.bit_offset += bit;
	struct place place = operand_place(request->here, &whole,
					   (uint64_t)8 * request->here->machine->word, &shift);

	if (absorb(&place, shift))
		place.kind = PLACE_UNREACHABLE;
	return place;
}

/* Whether the operand is a string or a slice of C++, Rust or Go, or a reference to one. */
static bool find_counted(const struct value_request *request, struct term *whole,
			 struct sequence *sequence)
{
	static const char *const library[] = {"_ZNSt7__cxx11", "_ZNKSt7__cxx11", NULL};
	const struct type_info *type = &request->type;
	struct image *program = request->here->points->program;

	*whole = *request->operand;
	if (type->kind == TYPE_POINTER &&
	    (*type->keyword == '&' || (type->name && *type->name == '&')))
		operand_follow(request->here, whole, type->target);
	struct type_info info = type_resolve(whole->variable.type);

	return program && !whole->is_raw &&
	       sequence_of(whole->variable.type,
			   info.incomplete && program->machine->word == sizeof(uint64_t) &&
				   image_mentions(program, library),
			   sequence);
}

static bool fetch_counted(struct value_request *request)
{
	struct value_fetch *out = request->out;
	struct value_description shown = {.format = FORMAT_BYTES};
	struct sequence sequence;
	struct term whole;

	if (!find_counted(request, &whole, &sequence))
		return false;
	struct type_info element = type_resolve(sequence.element);
	struct place pointer = member_place(request, whole, sequence.pointer_bit);
	struct place length = member_place(request, whole, sequence.length_bit);
	struct place data = point_context_follow(request->here, &pointer);

	if (element.kind != TYPE_VOID) {
		if (!value_is_width(8 * element.size) || element.kind == TYPE_STRUCT ||
		    element.kind == TYPE_ARRAY || element.kind == TYPE_OTHER)
			return false;
		value_describe_scalar(&shown, &element, false);
		out->copy_limit = SLICE_LIMIT * shown.size;
	}
	out->description = shown;
	if (length.kind == PLACE_VALUE && length.offset)
		length.kind = PLACE_UNREACHABLE;
	if (!is_readable(out, &length) || !is_readable(out, &data))
		return true;
	out->length = written(&length, 0, request->here->machine->word == 8 ? "s64" : "s32");
	fetch_copy(request, data);
	fetch_pointer(request, &pointer);
	return true;
}

static const char *why_not_shown(const struct value_request *request)
{
	const struct value_description *value = &request->out->description;
	const struct point_context *here = request->here;

	if (value->format == FORMAT_ABSENT)
		return request->type.kind == TYPE_ARRAY ? "[...]" : "{...}";
	if (request->operand->is_result &&
	    (value->format == FORMAT_FLOAT || value->size > here->machine->word))
		return "<out of reach>";
	return value->format == FORMAT_STRING || value_is_width(8UL * value->size)
		       ? NULL
		       : "<out of reach>";
}

static void fetch_scalar(struct value_request *request)
{
	struct value_description *value = &request->out->description;
	uint64_t shift;

	value->bits = value->bits ? value->bits : request->operand->bits;
	/* A wider cast must not take in the variable's neighbours. */
	if (!value->bits && request->type.size && request->type.size < value->size)
		value->bits = (uint32_t)request->type.size * 8;
	struct place place = operand_place(request->here, request->operand,
					   value->bits ? value->bits : value->size * 8, &shift);

	fetch_number(request, place, shift);
}

/* The LENGTH of bytes[LENGTH], which is a number or an ARG. */
static bool fetch_length(struct value_request *request, const char *text, struct error *error)
{
	struct value_fetch length = {0};
	struct term operand;
	size_t at;

	if (!expression_evaluate(request->here, text, &operand, &at, error))
		return false;
	if (request->operand->at_return && operand.is_local)
		return fail(error, "the length of a buffer in the result cannot be an argument");
	request->out->length_is_late |= operand.at_return && !request->operand->at_return;
	struct value_request inner = {request->here, &operand, &length, &length.description,
				      .type = type_resolve(operand.variable.type)};

	value_describe_by_type(&inner);
	bool is_number = !length.description.count && (length.description.format == FORMAT_GUESS ||
						       length.description.format == FORMAT_DECIMAL);

	/* A result of unknown type may be an int, with anything above it. */
	if (length.description.format == FORMAT_GUESS && operand.is_result)
		length.description =
			(struct value_description){.size = sizeof(int32_t), .is_signed = true};
	/* Only a pointer gets a guard that stands alone. */
	length.description.format = FORMAT_POINTER;
	if (is_number)
		fetch_scalar(&inner);
	bool ok = is_number && length.is_exact;

	if (ok && request->out->length) {
		request->out->scale = xstrdup(length.value);
	} else if (ok) {
		request->out->length = xstrdup(length.value);
		request->out->length_guard = length.guard ? xstrdup(length.guard) : NULL;
	}
	value_fetch_free(&length);
	return ok || fail(error, "the length %s is no number that can be read here", text);
}

/* The bytes of a string or a slice, with another length than its own. */
static bool fetch_counted_bytes(struct value_request *request)
{
	struct value_fetch *out = request->out;
	struct sequence sequence;
	struct term whole;

	if (!find_counted(request, &whole, &sequence))
		return false;
	struct place pointer = member_place(request, whole, sequence.pointer_bit);
	struct place data = point_context_follow(request->here, &pointer);

	if (is_readable(out, &data)) {
		fetch_copy(request, data);
		fetch_pointer(request, &pointer);
	}
	return true;
}

static bool fetch_bytes(struct value_request *request, const char *cast, struct error *error)
{
	size_t skip = strlen(BYTES_CAST);
	size_t len = strlen(cast);

	if (len < skip + 2 || strncmp(cast, BYTES_CAST, skip) != 0 || cast[len - 1] != ']')
		return fail(error, "bytes needs a length, as in bytes[16] or bytes[count]");
	char *text = xasprintf("%s%.*s", isdigit((unsigned char)cast[skip]) ? "\\" : "",
			       (int)(len - skip - 1), cast + skip);
	char *times = strchr(text + 1, '*');

	if (times)
		*times++ = '\0';
	bool ok = fetch_length(request, text, error) &&
		  (!times || request->out->length_is_late ||
		   fail(error, "only $retval can be multiplied, as in bytes[$retval*size]")) &&
		  (!times || fetch_length(request, times, error));

	free(text);
	request->out->description.format = FORMAT_BYTES;
	if (ok && !fetch_counted_bytes(request))
		fetch_sequence(request);
	return ok;
}

/* The start of the array is copied, and the decoder picks the element. */
static bool fetch_element(struct value_request *request)
{
	const struct element *element = &request->operand->variable.element;
	struct value_fetch *out = request->out;
	struct place array = point_context_relocate(request->here, element->array);

	if (!element->index || array.kind != PLACE_MEMORY ||
	    (out->description.format != FORMAT_DECIMAL && out->description.format != FORMAT_GUESS))
		return false;
	out->description.format = FORMAT_ELEMENT;
	out->description.addend = element->stride;
	out->copy = array;
	out->copy_limit = out->description.count = ELEMENT_REACH;
	out->length = xasprintf("%s:s%u", element->index, request->here->machine->word * 8);
	return true;
}

bool value_fetch_make(struct value_fetch *out, struct point_context *here,
		      const struct term *operand, const char *cast, struct error *error)
{
	struct value_request request = {here, operand, out, &out->description,
					.type = type_resolve(operand->variable.type)};
	struct value_description *value = &out->description;

	*out = (struct value_fetch){0};
	if (!cast && !operand->is_raw && request.type.kind == TYPE_VOID && operand->is_result) {
		value->format = FORMAT_VOID;
		return true;
	}
	if (!cast && operand->is_result && here->locals.result_is_doubtful)
		return give_up(out, "<optimised out>"), true;
	if ((!cast || !strcmp(cast, "string")) && fetch_counted(&request))
		return true;
	if (cast && !strncmp(cast, BYTES_CAST, strlen(BYTES_CAST) - 1))
		return fetch_bytes(&request, cast, error);
	if (!cast)
		value_describe_by_type(&request);
	else if (!value_describe_by_cast(&request, cast, error))
		return false;
	const char *remark = cast ? NULL : why_not_shown(&request);

	if (remark)
		give_up(out, remark);
	else if (value->format == FORMAT_STRING || value->count)
		fetch_sequence(&request);
	else if (!fetch_element(&request))
		fetch_scalar(&request);
	return true;
}

bool value_fetch_is_copy(const struct value_fetch *fetch)
{
	return fetch->copy.kind == PLACE_MEMORY;
}

void value_fetch_resize(struct value_fetch *fetch, size_t size)
{
	bool is_whole = fetch->copy_limit && fetch->copy_limit <= size;

	fetch->description.count = (uint32_t)(is_whole ? fetch->copy_limit : size);
	fetch->description.cut = !is_whole;
}

/* Only x86 copies a word that lies partly in a missing page up to its last byte. */
static void write_copy(const struct value_fetch *fetch, size_t index, const struct machine *machine,
		       struct text *out)
{
	unsigned unit = machine->pushed ? sizeof(uint64_t) : 1;
	unsigned units = howmany(fetch->description.count, unit);

	for (unsigned done = 0; done < units; done += ARRAY_LIMIT) {
		text_printf(out, done ? " v%zu_%u=" : " v%zu=", index, done);
		place_write(out, &fetch->copy, (int64_t)done * unit);
		text_printf(out, ":x%u[%u]", unit * 8, MIN(units - done, ARRAY_LIMIT));
	}
}

static void write_end_guard(const struct value_fetch *fetch, size_t index, struct text *out)
{
	struct place data = fetch->copy;

	data.in_user = false;
	text_printf(out, " e%zu=", index);
	place_write(out, &data, (int64_t)((fetch->description.count - 1) & -sizeof(uint64_t)));
	text_put(out, ":symstr");
}

void value_fetch_write(const struct value_fetch *fetch, size_t index, const struct machine *machine,
		       struct text *out)
{
	const char *const fields[] = {fetch->value,	 fetch->pointer, fetch->guard,
				      fetch->copy_guard, fetch->length,	 fetch->length_guard,
				      fetch->word};

	if (value_fetch_is_copy(fetch))
		write_copy(fetch, index, machine, out);
	if (fetch->guards_end)
		write_end_guard(fetch, index, out);
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		if (fields[i])
			text_printf(out, " %c%zu=%s", "vpghnmz"[i], index, fields[i]);
}

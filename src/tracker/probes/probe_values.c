#include "tracker/probes/probe_values.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "syscalls/print.h"
#include "tracker/probes/probe_numbers.h"
#include "wire/pieces.h"

#define NULL_PAGE 4096

/* One value of one record on its way to the output. */
struct reading {
	const struct shown_values *site;
	const struct shown_value *shown;
	const uint8_t *data;
	size_t size;
	const struct style *style;
};

static enum value_kind put_number(struct text *out, const struct reading *in, uint64_t raw)
{
	return probe_number_put(out, in->shown->description, raw, in->style, in->site->tracker);
}

static enum value_kind put_array(struct text *out, const struct reading *in, struct span bytes,
				 bool cut)
{
	const struct value_description *type = in->shown->description;
	size_t count = type->size ? bytes.size / type->size : 0;
	size_t shown = MIN(count, in->style->string_limit);
	struct field element = {.size = (uint16_t)type->size};

	text_char(out, '[');
	for (size_t i = 0; i < shown; i++) {
		if (i)
			text_put(out, ", ");
		put_number(out, in, field_read(element, bytes.data + i * type->size, type->size));
	}
	if (shown < count || cut)
		text_put(out, shown ? ", ..." : "...");
	text_char(out, ']');
	return VALUE_TEXT;
}

static enum value_kind put_ip_address(struct text *out, struct span bytes)
{
	uint8_t address[sizeof(struct in6_addr)] = {0};
	char name[INET6_ADDRSTRLEN] = "";

	memcpy(address, bytes.data, MIN(bytes.size, sizeof(address)));
	inet_ntop(bytes.size == sizeof(struct in_addr) ? AF_INET : AF_INET6, address, name,
		  sizeof(name));
	text_put(out, name);
	return VALUE_TEXT;
}

static enum value_kind put_remark(struct text *out, const char *remark)
{
	text_put(out, remark);
	return VALUE_TEXT;
}

/*
 * A string that could not be read has length 0. If a pointer on the way to it could not, it claims
 * all the room that was left, and the next string starts at the same offset.
 */
static struct span read_string(const struct reading *in, struct string_field field)
{
	struct span bytes = field_bytes(field.own, in->data, in->size);

	return bytes.data == field_bytes(field.next, in->data, in->size).data ? (struct span){0}
									      : bytes;
}

static bool has_faulted(const struct reading *in, struct string_field guard)
{
	return guard.own.size && !read_string(in, guard).size;
}

static bool is_copy(const struct shown_value *shown)
{
	return shown->description->format == FORMAT_TEXT || shown->length.size;
}

/* An empty string that a kernel probe reads from user memory looks like a failure too. */
static bool guard_failed(const struct reading *in)
{
	const struct shown_value *shown = in->shown;

	if (shown->word.size && !field_read(shown->word, in->data, in->size) &&
	    (shown->description->count || !field_read(shown->value.own, in->data, in->size)) &&
	    has_faulted(in, shown->copy_guard))
		return true;
	if (!has_faulted(in, shown->guard))
		return false;
	if (!shown->pointer.size || shown->description->format == FORMAT_STRING || is_copy(shown))
		return true;
	return (int64_t)field_read(shown->pointer, in->data, in->size) < NULL_PAGE;
}

/* A program's bytes that fault read as zeros. The kernel's keep what the record held before. */
static bool copy_failed(const struct reading *in, struct span bytes)
{
	const struct shown_value *shown = in->shown;

	for (size_t i = 0; !shown->in_kernel && i < bytes.size; i++)
		if (bytes.data[i])
			return false;
	return has_faulted(in, shown->copy_guard);
}

static struct span read_copy(const struct reading *in, bool *cut)
{
	const struct shown_value *shown = in->shown;
	const struct value_description *type = shown->description;
	int64_t length = (int64_t)field_read(shown->length, in->data, in->size);
	size_t unit = MAX(type->size, 1);
	size_t offset = shown->value.own.offset;

	if (!in->data || offset + type->count > in->size || guard_failed(in) || length < 0 ||
	    has_faulted(in, shown->length_guard))
		return (struct span){0};
	struct span bytes = {in->data + offset, type->count};

	if ((length || !shown->length.size) && copy_failed(in, bytes))
		return (struct span){0};
	/* Only the words in the first page are known to have been there. */
	if (shown->in_kernel && shown->pointer.size &&
	    (!shown->end_guard.own.size || has_faulted(in, shown->end_guard))) {
		size_t rest =
			NULL_PAGE - field_read(shown->pointer, in->data, in->size) % NULL_PAGE;

		bytes.size = MIN(bytes.size, rest & -sizeof(uint64_t));
	}
	size_t count =
		shown->length.size ? (size_t)length : strnlen((const char *)bytes.data, bytes.size);

	*cut = shown->length.size ? count > bytes.size / unit
				  : count == bytes.size && (type->cut || bytes.size < type->count);
	bytes.size = MIN(count, bytes.size / unit) * unit;
	return bytes;
}

struct span probe_values_copy(const struct shown_value *shown, const struct record *record,
			      bool *cut)
{
	return read_copy(&(struct reading){.shown = shown, record->data, record->size}, cut);
}

static struct span read_kernel_string(const struct reading *in)
{
	struct span bytes = read_string(in, in->shown->value);
	uint32_t room = in->shown->description->count;

	if (!bytes.size)
		return (struct span){0};
	bytes.size = strnlen((const char *)bytes.data, room ? MIN(room, bytes.size) : bytes.size);
	return bytes;
}

bool probe_values_faulted(const struct shown_value *shown, const struct record *record)
{
	struct reading in = {.shown = shown, record->data, record->size};

	return guard_failed(&in) ||
	       (shown->description->format == FORMAT_STRING && !read_kernel_string(&in).data);
}

/* A spare lacks the strings, and so also the guards. A thread's name, which it has, has none. */
static bool is_spared(const struct reading *in)
{
	const struct shown_value *shown = in->shown;

	return field_read(shown->spare, in->data, in->size) &&
	       (shown->guard.own.size || shown->copy_guard.own.size ||
		(shown->description->format == FORMAT_STRING && !read_kernel_string(in).data));
}

bool probe_values_are_spared(const struct shown_value *shown, const struct record *record)
{
	return is_spared(&(struct reading){.shown = shown, record->data, record->size});
}

static enum value_kind put_element(struct text *out, const struct reading *in)
{
	struct value_description type = *in->shown->description;
	uint64_t index = field_read(in->shown->length, in->data, in->size);
	uint64_t offset = index * type.addend;

	if (index >= type.count || offset >= type.count || type.size > type.count - offset)
		return put_remark(out, "<out of reach>");
	struct field element = {.offset = (uint16_t)(in->shown->value.own.offset + offset),
				.size = (uint16_t)type.size};

	type.format =
		type.size == sizeof(uint64_t) && !type.is_signed ? FORMAT_GUESS : FORMAT_DECIMAL;
	type.addend = 0;
	return probe_number_put(out, &type, field_read(element, in->data, in->size), in->style,
				in->site->tracker);
}

static enum value_kind put_bytes(struct text *out, const struct reading *in, struct span bytes,
				 bool has_more, bool quote, bool *cut)
{
	size_t len = MIN(bytes.size, in->style->string_limit);

	*cut = has_more || len < bytes.size;
	if (quote)
		escape_quoted(out, bytes.data, len, *cut, in->style->escape);
	else
		text_add(out, bytes.data, len);
	return VALUE_STRING;
}

static enum value_kind put_string(struct text *out, const struct reading *in, bool quote, bool *cut)
{
	const struct shown_value *shown = in->shown;
	bool has_more = false;
	struct span bytes = is_copy(shown) ? read_copy(in, &has_more) : read_kernel_string(in);

	if (!bytes.data && in->data && shown->pointer.size)
		return probe_pointer_put(out, field_read(shown->pointer, in->data, in->size));
	if (!bytes.data)
		return put_remark(out, "<unreadable>");
	if (shown->length.size && shown->description->format != FORMAT_BYTES)
		return put_array(out, in, bytes, has_more);
	return put_bytes(out, in, bytes, has_more, quote, cut);
}

/* Appends the bytes of an output, up to the first that is missing. False if it has not come. */
static bool read_output(const struct reading *in, uint64_t *address, int64_t *size,
			struct text *out)
{
	struct span rest = {in->data, in->size};
	struct capture_piece piece;
	size_t heads = 0;

	for (const uint8_t *bytes; pieces_next(&rest, &piece, &bytes);) {
		bool is_head = piece.kind == CAPTURED_OUTPUT_HEAD && piece.size == sizeof(*size);

		heads += is_head;
		if (heads != in->shown->outputs_before + 1)
			continue;
		if (is_head) {
			*address = piece.address;
			memcpy(size, bytes, sizeof(*size));
		} else if (piece.address == *address + out->len) {
			text_add(out, bytes, piece.size);
		}
	}
	return heads > in->shown->outputs_before;
}

static enum value_kind put_copied(struct text *out, const struct reading *in, struct span bytes,
				  uint64_t size, bool quote, bool *cut)
{
	const struct value_description *type = in->shown->description;
	size_t len = type->format == FORMAT_TEXT ? strnlen((const char *)bytes.data, bytes.size)
						 : bytes.size;

	if (type->format == FORMAT_TEXT || type->format == FORMAT_BYTES)
		return put_bytes(out, in, (struct span){bytes.data, len},
				 len == bytes.size && len < size, quote, cut);
	if (type->count)
		return put_array(out, in, bytes, type->cut || len < size);
	if (len < size)
		return put_remark(out, "<unreadable>");
	return put_number(
		out, in, field_read((struct field){.size = (uint16_t)type->size}, bytes.data, len));
}

/* A buffer that the call has not filled shows as its address. */
static enum value_kind put_output(struct text *out, const struct reading *in, bool quote, bool *cut)
{
	enum value_format format = in->shown->description->format;
	struct text bytes = {0};
	uint64_t address = 0;
	int64_t size = 0;
	enum value_kind kind;

	if (!read_output(in, &address, &size, &bytes))
		kind = put_remark(out, "?");
	else if (size >= 0 && (bytes.len || !size))
		kind = put_copied(out, in, (struct span){(uint8_t *)text_string(&bytes), bytes.len},
				  (uint64_t)size, quote, cut);
	else if ((format == FORMAT_TEXT || format == FORMAT_BYTES) && address != UINT64_MAX)
		kind = probe_pointer_put(out, address);
	else
		kind = put_remark(out, "<unreadable>");
	text_free(&bytes);
	return kind;
}

static enum value_kind put_value(struct text *out, const struct reading *in, bool quote, bool *cut)
{
	const struct value_description *type = in->shown->description;
	struct span bytes = field_bytes(in->shown->value.own, in->data, in->size);

	if (type->format == FORMAT_VOID)
		return VALUE_NONE;
	if (type->format == FORMAT_ABSENT)
		return put_remark(out, type->remark);
	if (!in->size || is_spared(in))
		return put_remark(out, "?");
	if (type->role == ROLE_OUTPUT)
		return put_output(out, in, quote, cut);
	if (type->format == FORMAT_ELEMENT)
		return put_element(out, in);
	if (guard_failed(in))
		return put_remark(out, "<unreadable>");
	if (type->format == FORMAT_STRING || is_copy(in->shown))
		return put_string(out, in, quote, cut);
	if (!bytes.data)
		return put_remark(out, "<unreadable>");
	if (type->format == FORMAT_IP_ADDRESS)
		return put_ip_address(out, bytes);
	if (type->count)
		return put_array(out, in, bytes, type->cut);
	return put_number(out, in, field_read(in->shown->value.own, in->data, in->size));
}

static struct reading reading_of(const struct call *call, const struct shown_value *shown,
				 const struct style *style)
{
	const struct text *record = shown->description->role == ROLE_ARGUMENT
					    ? &call->entry_record
					    : &call->return_record;

	if (shown->description->role == ROLE_OUTPUT)
		record = &call->outputs;
	return (struct reading){call->site, shown, (const uint8_t *)record->data, record->len,
				style};
}

static void print_value(struct text *out, const struct call *call, const struct shown_value *shown,
			const struct style *style)
{
	struct reading in = reading_of(call, shown, style);
	size_t start = out->len;
	bool cut;

	if (put_value(out, &in, true, &cut) == VALUE_POINTER && out->len == start + 1 &&
	    shown->description->format != FORMAT_HEX &&
	    shown->description->format != FORMAT_FLAGS) {
		out->len = start;
		text_put(out, "NULL");
	}
}

static void fill_value(struct value *out, const struct call *call, const struct shown_value *shown,
		       const struct style *style)
{
	out->text.len = 0;
	out->cut = false;
	out->kind = VALUE_NONE;
	if (!shown->description)
		return;
	struct reading in = reading_of(call, shown, style);

	out->name = shown->description->name;
	out->kind = put_value(&out->text, &in, false, &out->cut);
	if (out->kind == VALUE_POINTER && out->text.len == 1) {
		out->text.len = 0;
		text_put(&out->text, "0x0");
	}
}

static unsigned print_arguments(struct text *out, const struct call *call, unsigned first,
				const struct style *style)
{
	const struct shown_values *site = call->site;

	for (unsigned i = first; i < site->count; i++) {
		const struct shown_value *shown = &site->arguments[i];

		if (call->end == CALL_OPEN && shown->description->role != ROLE_ARGUMENT)
			return i;
		text_put(out, i ? ", " : "");
		text_put(out, shown->description->name);
		text_char(out, '=');
		print_value(out, call, shown, style);
	}
	return (unsigned)site->count;
}

static void print_result(struct text *out, const struct call *call, const struct style *style)
{
	const struct shown_values *site = call->site;

	if (site->result.description)
		print_value(out, call, &site->result, style);
}

static bool fill_argument(struct value *out, const struct call *call, unsigned index,
			  const struct style *style)
{
	const struct shown_values *site = call->site;

	if (index < site->count)
		fill_value(out, call, &site->arguments[index], style);
	return index < site->count;
}

static void fill_result(struct value *out, const struct call *call, const struct style *style)
{
	const struct shown_values *site = call->site;

	fill_value(out, call, &site->result, style);
}

const struct call_printer probe_values_printer = {
	.arguments = print_arguments,
	.result = print_result,
	.argument = fill_argument,
	.result_value = fill_result,
};

int probe_values_error(const struct call *call)
{
	const struct shown_value *result = &((const struct shown_values *)call->site)->result;

	if (!result->description || result->description->format != FORMAT_KERNEL_POINTER)
		return 0;
	return probe_pointer_error(field_read(result->value.own,
					      (const uint8_t *)call->return_record.data,
					      call->return_record.len));
}

static struct string_field locate(const struct site_description *site, struct tep_event *event,
				  char letter, size_t index)
{
	char name[24];
	int len = snprintf(name, sizeof(name), " %c%zu=", letter, index);
	const char *slot = site->slots ? strstr(site->slots, name) : NULL;

	if (slot)
		snprintf(name, sizeof(name), "%.*s", (int)strcspn(slot + len, " "), slot + len);
	else
		snprintf(name, sizeof(name), "%c%zu", letter, index);
	const struct tep_format_field *own = event ? tep_find_field(event, name) : NULL;
	const struct tep_format_field *next = own;

	while (next && (next = next->next) && !(next->flags & TEP_FIELD_IS_DYNAMIC))
		continue;
	return (struct string_field){field_from(own), field_from(next)};
}

struct shown_value probe_values_locate(const struct site_description *site, size_t index,
				       struct tep_event *event)
{
	size_t outputs = 0;

	for (size_t i = 0; i < index; i++)
		outputs += site->values[i].role == ROLE_OUTPUT;
	return (struct shown_value){
		.outputs_before = outputs,
		.description = &site->values[index],
		.value = locate(site, event, 'v', index),
		.pointer = locate(site, event, 'p', index).own,
		.length = locate(site, event, 'n', index).own,
		.word = locate(site, event, 'z', index).own,
		.guard = locate(site, event, 'g', index),
		.copy_guard = locate(site, event, 'h', index),
		.end_guard = locate(site, event, 'e', index),
		.length_guard = locate(site, event, 'm', index),
		.spare = event && site->flags & SITE_KERNEL ? field_find(event, SPARE_FIELD)
							    : (struct field){0},
		.in_kernel = site->flags & SITE_KERNEL,
	};
}

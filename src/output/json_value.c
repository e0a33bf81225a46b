#include "output/json_value.h"

#include "syscalls/namespaces.h"
#include "syscalls/syscall.h"
#include "syscalls/transferred.h"

#define REPLACEMENT_CHARACTER 0xfffd

static const char hex_digits[] = "0123456789abcdef";

/* The length of the well-formed sequence of two to four bytes here, or 0. */
static size_t decode_utf8(const uint8_t *bytes, size_t size, uint32_t *code)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	size_t len = *bytes >= 0xf0 ? 4 : *bytes >= 0xe0 ? 3 : 2;

	if (*bytes < 0xc2 || *bytes > 0xf4 || len > size)
		return 0;
	*code = *bytes & (0x7fU >> len);
	for (size_t i = 1; i < len; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3fU);
	}
	bool surrogate = *code >= 0xd800 && *code <= 0xdfff;

	return *code < smallest[len] || *code > 0x10ffff || surrogate ? 0 : len;
}

/* C1 controls, line separators and the marks that reorder text all act on a terminal. */
static bool is_control(uint32_t code)
{
	return code < 0xa0 || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

static char *put_escape(char *at, uint32_t code)
{
	*at++ = '\\';
	if (code == '"' || code == '\\') {
		*at++ = (char)code;
	} else if (code == '\n' || code == '\t' || code == '\r') {
		*at++ = "tn..r"[code - '\t'];
	} else {
		*at++ = 'u';
		for (int shift = 12; shift >= 0; shift -= 4)
			*at++ = hex_digits[code >> shift & 15];
	}
	return at;
}

bool json_string(struct text *out, const void *bytes, size_t size)
{
	const uint8_t *in = bytes;
	char *start = text_reserve(out, size * 6 + 2);
	char *at = start;
	bool exact = true;

	*at++ = '"';
	for (size_t i = 0, len; i < size; i += len) {
		uint32_t code = in[i];

		len = code < 0x80 ? 1 : decode_utf8(in + i, size - i, &code);
		if (len == 1 && code >= ' ' && code <= '~' && code != '"' && code != '\\') {
			*at++ = (char)code;
		} else if (!len) {
			at = put_escape(at, REPLACEMENT_CHARACTER);
			exact = false;
			len = 1;
		} else {
			at = is_control(code) ? put_escape(at, code) : mempcpy(at, in + i, len);
		}
	}
	*at++ = '"';
	out->len += (size_t)(at - start);
	return exact;
}

void json_name(struct text *out, const char *name)
{
	if (name)
		json_string(out, name, strlen(name));
	else
		text_put(out, "null");
}

static struct value *cleared(struct value *value)
{
	*value = (struct value){.text = {value->text.data, 0, value->text.capacity}};
	return value;
}

static bool put_value(struct text *out, const struct value *value)
{
	if (value->kind == VALUE_NONE)
		text_put(out, "null");
	else if (value->kind == VALUE_NUMBER)
		text_add(out, value->text.data, value->text.len);
	else
		return json_string(out, value->text.data, value->text.len);
	return true;
}

static void put_list_name(struct text *list, const char *name)
{
	if (list->len)
		text_char(list, ',');
	json_name(list, name);
}

static void put_hex(struct text *out, const uint8_t *bytes, size_t size)
{
	text_char(out, '"');
	for (size_t i = 0; i < size; i++) {
		text_char(out, hex_digits[bytes[i] >> 4]);
		text_char(out, hex_digits[bytes[i] & 15]);
	}
	text_char(out, '"');
}

/* Puts the value, and remembers how its string falls short of the target's bytes. */
static void put_named(struct text *out, const char *name, struct json_scratch *scratch)
{
	const struct value *value = &scratch->value;

	json_name(out, name);
	text_char(out, ':');
	if (value->cut)
		put_list_name(&scratch->cut, name);
	if (put_value(out, value))
		return;
	put_list_name(&scratch->hex, name);
	text_char(&scratch->hex, ':');
	put_hex(&scratch->hex, (const uint8_t *)value->text.data, value->text.len);
}

static void put_arguments(struct text *out, const struct call *call, const struct style *style,
			  struct json_scratch *scratch)
{
	struct value *value = &scratch->value;

	text_put(out, "\"args\":{");
	size_t start = out->len;

	for (unsigned i = 0; call->printer->argument(cleared(value), call, i, style); i++) {
		if (value->kind == VALUE_NONE)
			continue;
		if (out->len > start)
			text_char(out, ',');
		put_named(out, value->name ? value->name : "", scratch);
	}
	text_char(out, '}');
}

static void put_namespaces(struct text *out, const struct call *call)
{
	struct entered_namespace entered[NAMESPACE_KINDS];
	size_t count = namespaces_entered(call, entered);

	for (size_t i = 0; i < count; i++) {
		text_printf(out, "%s\"%s\":", i ? "," : ",\"namespaces\":{", entered[i].kind);
		if (entered[i].id)
			text_uint(out, entered[i].id);
		else
			text_put(out, "null");
	}
	text_put(out, count ? "}" : "");
}

static void put_result(struct text *out, const struct call *call, const struct style *style,
		       struct json_scratch *scratch)
{
	const char *error = call->error ? errno_name(call->error) : NULL;

	cleared(&scratch->value);
	if (call->end == CALL_RETURNED && call->printer->result_value)
		call->printer->result_value(&scratch->value, call, style);
	if (style->namespaces)
		put_namespaces(out, call);
	text_char(out, ',');
	put_named(out, "ret", scratch);
	text_put(out, ",\"errno\":");
	if (error || !call->error) {
		json_name(out, error);
		return;
	}
	text_char(out, '"');
	text_int(out, call->error);
	text_char(out, '"');
}

static void put_frame(struct text *out, const struct frame *frame)
{
	text_put(out, "{\"function\":");
	json_name(out, frame->function);
	text_put(out, ",\"offset\":");
	text_uint(out, frame->offset);
	text_put(out, ",\"object\":");
	json_name(out, frame->object);
	text_put(out, ",\"address\":\"");
	text_hex(out, frame->address);
	text_put(out, frame->kernel ? "\",\"kernel\":true" : "\",\"kernel\":false");
	if (frame->file) {
		text_put(out, ",\"file\":");
		json_name(out, frame->file);
		text_put(out, ",\"line\":");
		text_uint(out, frame->line);
	}
	if (frame->interpreted)
		text_put(out, ",\"interpreted\":true");
	if (frame->inlined)
		text_put(out, ",\"inlined\":true");
	text_char(out, '}');
}

void json_stack(struct text *out, const struct call *call)
{
	for (uint32_t i = 0; i < call->frame_count; i++) {
		text_put(out, i ? "," : ",\"stack\":[");
		put_frame(out, call->frames[i]);
	}
	if (call->frame_count)
		text_char(out, ']');
	if (call->frames_cut || call->frames_broken)
		text_put(out, ",\"stack_cut\":true");
}

static void put_wait(struct text *out, const struct wait_split *wait)
{
	text_put(out, ",\"wait\":{\"running_ns\":");
	text_uint(out, wait->running_ns);
	text_put(out, ",\"blocked_ns\":");
	text_uint(out, wait->blocked_ns);
	text_put(out, ",\"runnable_ns\":");
	text_uint(out, wait->runnable_ns);
	text_put(out, ",\"unseen_ns\":");
	text_uint(out, wait->unseen_ns);
	text_put(out, ",\"blocked_in\":");
	json_name(out, wait->blocked_ns ? wait->blocked_in : NULL);
	text_put(out, ",\"waker_tid\":");
	if (wait->blocked_ns && wait->waker_tid >= 0)
		text_int(out, wait->waker_tid);
	else
		text_put(out, "null");
	text_put(out, ",\"waker_comm\":");
	json_name(out, wait->blocked_ns && *wait->waker_comm ? wait->waker_comm : NULL);
	text_char(out, '}');
}

static void put_list(struct text *out, const char *opening, struct text *list, char closing)
{
	if (!list->len)
		return;
	text_put(out, opening);
	text_add(out, list->data, list->len);
	text_char(out, closing);
	list->len = 0;
}

struct dump_list {
	struct text *out;
	uint64_t message;
	bool begun;
};

static void put_dumped(void *context, const struct dump_part *part)
{
	struct dump_list *list = context;

	if (part->kind == DUMP_MESSAGE) {
		list->message = part->index;
		return;
	}
	text_put(list->out, list->begun ? ",{\"message\":" : ",\"dump\":[{\"message\":");
	list->begun = true;
	text_uint(list->out, list->message);
	text_put(list->out, ",\"buffer\":");
	text_uint(list->out, part->index);
	text_put(list->out, ",\"size\":");
	text_uint(list->out, part->size);
	text_put(list->out, ",\"hex\":");
	put_hex(list->out, part->bytes.data, part->bytes.size);
	text_char(list->out, '}');
}

static void put_dump(struct text *out, const struct call *call, const struct style *style)
{
	struct dump_list list = {.out = out};

	dump_visit(call, style, put_dumped, &list);
	text_put(out, list.begun ? "]" : "");
}

void json_instruction(struct text *out, uint64_t address, const struct style *style)
{
	if (!style->instruction_pointers)
		return;
	text_put(out, address ? ",\"ip\":\"" : ",\"ip\":null");
	if (address) {
		text_hex(out, address);
		text_char(out, '"');
	}
}

void json_call_members(struct text *out, const struct call *call, const struct style *style,
		       struct json_scratch *scratch)
{
	static const char *const ends[] = {
		[CALL_NO_RETURN] = ",\"end\":\"no_return\"",
		[CALL_UNWOUND] = ",\"end\":\"unwound\"",
		[CALL_LOST] = ",\"end\":\"lost\"",
		[CALL_DETACHED] = ",\"end\":\"detached\"",
		[CALL_SILENT] = ",\"end\":\"silent\"",
		[CALL_JUMPED] = ",\"end\":\"tail_call\"",
		[CALL_SUSPENDED] = ",\"end\":\"suspended\"",
	};

	put_arguments(out, call, style, scratch);
	put_result(out, call, style, scratch);
	put_list(out, ",\"cut\":[", &scratch->cut, ']');
	put_list(out, ",\"hex\":{", &scratch->hex, '}');
	if (ends[call->end])
		text_put(out, ends[call->end]);
	if (call->has_unsure)
		text_put(out, ",\"read_at_attach\":true");
	if (call->has_late)
		text_put(out, ",\"read_at_return\":true");
	json_instruction(out, call->instruction, style);
	if (style_dumps(style))
		put_dump(out, call, style);
	if (call->cause) {
		text_put(out, ",\"cause\":{\"text\":");
		json_name(out, call->cause);
		text_put(out,
			 call->cause_is_later ? ",\"afterwards\":true}" : ",\"afterwards\":false}");
	}
	if (call->wait.known)
		put_wait(out, &call->wait);
	json_stack(out, call);
}

void json_scratch_free(struct json_scratch *scratch)
{
	text_free(&scratch->value.text);
	text_free(&scratch->cut);
	text_free(&scratch->hex);
}

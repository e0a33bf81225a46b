#include "wire/probe_notes.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"

struct cursor {
	const uint8_t *at;
	const uint8_t *end;
	bool bad;
};

static void put_number(struct text *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		text_char(out, (char)(value | 0x80));
	text_char(out, (char)value);
}

static void put_string(struct text *out, const char *string)
{
	text_put(out, string ? string : "");
	text_char(out, '\0');
}

static uint64_t get_number(struct cursor *in)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64 && in->at < in->end; shift += 7) {
		uint8_t byte = *in->at++;

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	in->bad = true;
	return 0;
}

static uint32_t get_below(struct cursor *in, uint32_t limit)
{
	uint64_t value = get_number(in);

	in->bad |= value >= limit;
	return in->bad ? 0 : (uint32_t)value;
}

static const char *get_string(struct cursor *in)
{
	const char *string = (const char *)in->at;
	const uint8_t *nul =
		in->at < in->end ? memchr(in->at, 0, (size_t)(in->end - in->at)) : NULL;

	in->bad |= !nul;
	if (!nul)
		return "";
	in->at = nul + 1;
	return string;
}

/* Names come from the target's files, and sinks print them as they are. */
static char *get_name(struct cursor *in)
{
	struct text name = {0};

	escape_name(&name, get_string(in));
	return text_string(&name);
}

static struct cursor open_note(const struct record *note)
{
	struct cursor in = {note->data, note->size ? note->data + note->size : note->data, false};

	in.bad = get_number(&in) != PROBE_NOTE_VERSION;
	return in;
}

void probe_note_post(const struct notes *notes, enum probe_note type, uint64_t time,
		     const uint64_t *numbers, size_t number_count, const char *const *strings,
		     size_t string_count)
{
	struct text out = {0};

	put_number(&out, PROBE_NOTE_VERSION);
	for (size_t i = 0; i < number_count; i++)
		put_number(&out, numbers[i]);
	for (size_t i = 0; i < string_count; i++)
		put_string(&out, strings[i]);
	notes->post(notes->context, (enum note_type)type, time, out.data, out.len);
	text_free(&out);
}

bool probe_note_read(const struct record *note, uint64_t *numbers, size_t number_count,
		     const char **strings, size_t string_count)
{
	struct cursor in = open_note(note);

	for (size_t i = 0; i < number_count; i++)
		numbers[i] = get_number(&in);
	for (size_t i = 0; i < string_count; i++)
		strings[i] = get_string(&in);
	return !in.bad;
}

void value_description_free(struct value_description *value)
{
	for (size_t i = 0; i < value->enumerator_count; i++)
		free(value->enumerators[i].name);
	free(value->enumerators);
	free(value->name);
	free(value->remark);
	*value = (struct value_description){0};
}

void site_description_free(struct site_description *site)
{
	for (size_t i = 0; i < site->value_count; i++)
		value_description_free(&site->values[i]);
	free(site->values);
	free(site->name);
	free(site->filter);
	free(site->slots);
	free(site->exits);
	free(site->callers);
	*site = (struct site_description){0};
}

static void put_value(struct text *out, const struct value_description *value)
{
	const uint64_t numbers[] = {value->format, value->role,	  value->is_signed,
				    value->size,   value->bits,	  value->count,
				    value->cut,	   value->addend, value->enumerator_count};

	put_string(out, value->name);
	put_string(out, value->remark);
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		put_number(out, numbers[i]);
	for (size_t i = 0; i < value->enumerator_count; i++) {
		put_string(out, value->enumerators[i].name);
		put_number(out, value->enumerators[i].value);
	}
}

static struct value_description get_value(struct cursor *in)
{
	struct value_description value = {0};

	value.name = get_name(in);
	value.remark = get_name(in);
	value.format = get_below(in, FORMAT_COUNT);
	value.role = get_below(in, ROLE_COUNT);
	value.is_signed = get_number(in);
	value.size = get_below(in, sizeof(uint64_t) + 1);
	value.bits = get_below(in, 64 + 1);
	value.count = get_below(in, UINT32_MAX);
	value.cut = get_number(in);
	value.addend = get_number(in);
	for (uint64_t left = get_number(in); left && !in->bad; left--) {
		struct enumerator enumerator = {.name = get_name(in)};

		enumerator.value = get_number(in);
		ARRAY_PUSH(value.enumerators, value.enumerator_count, enumerator);
	}
	return value;
}

static void put_exits(struct text *out, const struct site_description *site)
{
	put_number(out, site->exit_count);
	for (size_t i = 0; i < site->exit_count; i++) {
		put_number(out, site->exits[i].id);
		put_number(out, site->exits[i].kind);
	}
	put_number(out, site->caller_count);
	for (size_t i = 0; i < site->caller_count; i++)
		put_number(out, site->callers[i]);
	put_number(out, site->call_length);
	put_number(out, site->after_event);
}

static void get_exits(struct cursor *in, struct site_description *site)
{
	for (uint64_t left = get_number(in); left && !in->bad; left--) {
		struct site_exit exit = {.id = get_below(in, UINT32_MAX)};

		exit.kind = get_below(in, EXIT_KIND_COUNT);
		ARRAY_PUSH(site->exits, site->exit_count, exit);
	}
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		ARRAY_PUSH(site->callers, site->caller_count, (uint32_t)get_number(in));
	site->call_length = get_below(in, UINT8_MAX);
	site->after_event = get_below(in, UINT16_MAX + 1);
}

void site_description_post(const struct notes *notes, const struct site_description *site)
{
	uint32_t flags = site->flags | (site->filter || site->slots ? SITE_EXTENDED : 0) |
			 (site->entry_depth || site->exit_depth ? SITE_INSET : 0);
	const uint64_t numbers[] = {
		PROBE_NOTE_VERSION, site->id,		site->number,	flags,
		site->entry_event,  site->return_event, site->rise_min, site->rise_max,
		site->value_count};
	struct text out = {0};

	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		put_number(&out, numbers[i]);
	put_string(&out, site->name);
	for (size_t i = 0; i < site->value_count; i++)
		put_value(&out, &site->values[i]);
	if (flags & SITE_EXTENDED) {
		put_string(&out, site->filter);
		put_string(&out, site->slots);
	}
	if (flags & SITE_EXITS)
		put_exits(&out, site);
	if (flags & SITE_OUTPUTS)
		put_number(&out, site->recipe);
	if (flags & SITE_INSET) {
		put_number(&out, site->entry_depth);
		put_number(&out, site->exit_depth);
	}
	notes_post(notes, (enum note_type)PROBE_NOTE_SITE, out.data, out.len);
	text_free(&out);
}

bool site_description_read(struct site_description *site, const struct record *note)
{
	struct cursor in = open_note(note);

	*site = (struct site_description){0};
	site->id = get_below(&in, UINT32_MAX);
	site->number = get_below(&in, UINT32_MAX);
	site->flags = get_below(&in, UINT32_MAX);
	site->entry_event = get_below(&in, UINT16_MAX + 1);
	site->return_event = get_below(&in, UINT16_MAX + 1);
	site->rise_min = get_below(&in, UINT16_MAX);
	site->rise_max = get_below(&in, UINT16_MAX);
	/* The text sink counts arguments in a byte. */
	uint32_t count = get_below(&in, UINT8_MAX);

	site->name = get_name(&in);
	while (site->value_count < count && !in.bad)
		ARRAY_PUSH(site->values, site->value_count, get_value(&in));
	if (site->flags & SITE_EXTENDED) {
		site->filter = xstrdup(get_string(&in));
		site->slots = xstrdup(get_string(&in));
	}
	if (site->flags & SITE_EXITS)
		get_exits(&in, site);
	if (site->flags & SITE_OUTPUTS)
		site->recipe = get_below(&in, UINT16_MAX);
	if (site->flags & SITE_INSET) {
		site->entry_depth = get_below(&in, UINT16_MAX);
		site->exit_depth = get_below(&in, UINT16_MAX);
	}
	if (in.bad)
		site_description_free(site);
	return !in.bad;
}

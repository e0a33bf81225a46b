#include "symbols/type.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"

/* Damaged debug info can make a type contain itself. */
#define DEPTH_LIMIT 32
#define MEMBER_LIMIT 65536

static struct type_info describe(struct data_type type)
{
	struct type_info info = {.self = type};

	if (type.ops)
		type.ops->describe(type, &info);
	return info;
}

static struct type_info strip(struct data_type type)
{
	struct type_info info = describe(type);
	bool renamed = false;

	for (int depth = 0; info.kind == TYPE_TYPEDEF || info.kind == TYPE_QUALIFIER; depth++) {
		if (depth == DEPTH_LIMIT)
			return (struct type_info){.kind = TYPE_OTHER};
		renamed |= info.kind == TYPE_TYPEDEF;
		info = describe(info.target);
	}
	/* The kernel keeps names as unsigned char, while u8 and uint8_t mean bytes. */
	info.is_text =
		info.kind == TYPE_INTEGER && info.name &&
		(!strcmp(info.name, "char") || (!renamed && !strcmp(info.name, "unsigned char")));
	return info;
}

struct type_info type_resolve(struct data_type type)
{
	struct type_info info = strip(type);
	struct type_info element = info;
	uint64_t count = 1;

	for (int depth = 0; element.kind == TYPE_ARRAY && depth < DEPTH_LIMIT; depth++) {
		count *= element.count;
		element = strip(element.target);
	}
	info.size = count * element.size;
	return info;
}

struct type_info type_define(struct data_type type)
{
	struct type_info info = type_resolve(type);

	return info.incomplete ? type_resolve(info.self.ops->define(info.self)) : info;
}

size_t type_members(const struct type_info *info, struct member **out)
{
	struct member *members = NULL;
	size_t count = 0;
	size_t named = 0;

	if (info->kind == TYPE_STRUCT || info->kind == TYPE_ENUM)
		count = info->self.ops->members(info->self, &members);
	*out = NULL;
	for (size_t i = 0; i < count && i < MEMBER_LIMIT; i++) {
		struct member member = members[i];
		struct member *inner = NULL;

		if (member.name) {
			ARRAY_PUSH(*out, named, member);
			continue;
		}
		struct type_info nested = type_define(member.type);
		size_t inner_count = nested.kind == TYPE_STRUCT
					     ? nested.self.ops->members(nested.self, &inner)
					     : 0;

		for (size_t j = 0; j < inner_count; j++) {
			inner[j].bit_offset += member.bit_offset;
			ARRAY_PUSH(members, count, inner[j]);
		}
		free(inner);
	}
	free(members);
	return named;
}

static void wrap(struct text *text, const char *before, const char *after)
{
	char *wrapped = xasprintf("%s%s%s", before, text_string(text), after);

	text->len = 0;
	text_put(text, wrapped);
	free(wrapped);
}

/* Builds the declarator from the inside out. False once the type is one that has a name. */
static bool add_layer(const struct type_info *info, struct text *qualifiers,
		      struct text *declarator)
{
	if (info->kind == TYPE_QUALIFIER) {
		if (info->keyword && !strstr(text_string(qualifiers), info->keyword))
			text_printf(qualifiers, "%s ", info->keyword);
		return true;
	}
	if (info->kind == TYPE_POINTER) {
		qualifiers->len -= qualifiers->len && !declarator->len;
		wrap(declarator, text_string(qualifiers), "");
		wrap(declarator, info->keyword, "");
		qualifiers->len = 0;
		return true;
	}
	if (info->kind != TYPE_ARRAY && info->kind != TYPE_FUNCTION)
		return false;
	if (declarator->len && strchr("*&", *declarator->data))
		wrap(declarator, "(", ")");
	if (info->kind == TYPE_ARRAY && info->count)
		text_printf(declarator, "[%" PRIu64 "]", info->count);
	else
		text_put(declarator, info->kind == TYPE_ARRAY ? "[]" : "()");
	return true;
}

void type_name(struct text *out, struct data_type type)
{
	struct text qualifiers = {0};
	struct text declarator = {0};
	struct type_info info = describe(type);

	for (int depth = 0; depth < DEPTH_LIMIT; depth++) {
		/* Rust and Go give names to pointers. */
		if ((info.name && info.kind == TYPE_POINTER) ||
		    !add_layer(&info, &qualifiers, &declarator))
			break;
		info = describe(info.target);
	}
	text_put(out, text_string(&qualifiers));
	if (info.keyword && info.kind != TYPE_POINTER)
		text_printf(out, "%s ", info.keyword);
	if (info.name)
		escape_name(out, info.name);
	else
		text_put(out, info.kind == TYPE_VOID ? "void" : "{...}");
	if (declarator.len)
		text_printf(out, "%s%s", *declarator.data == '[' ? "" : " ",
			    text_string(&declarator));
	text_free(&qualifiers);
	text_free(&declarator);
}

#include "tracker/tls/tls_print.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "model/descriptors.h"

enum {
	FD,
	BUFFER,
	COUNT
};

static const char *const names[] = {"fd", "buf", "count"};

static enum value_kind put_unknown(struct text *out)
{
	text_char(out, '?');
	return VALUE_TEXT;
}

static enum value_kind put_fd(struct text *out, const struct call *call, const struct style *style)
{
	if (call->tls.fd < 0)
		return put_unknown(out);
	text_int(out, call->tls.fd);
	size_t bare = out->len;

	if (style->descriptors)
		descriptors_print(out, call, call->tls.fd, MEMORY_BEFORE, style);
	return out->len == bare ? VALUE_NUMBER : VALUE_TEXT;
}

/* Without cut, the bytes are quoted. */
static enum value_kind put_buffer(struct text *out, const struct call *call,
				  const struct style *style, bool *cut)
{
	struct span bytes = memory_at(&call->memory, MEMORY_AFTER, call->args[BUFFER]);
	size_t shown = MIN(bytes.size, style->string_limit);

	if (!call->args[BUFFER])
		return put_unknown(out);
	if (!bytes.size) {
		text_hex(out, call->args[BUFFER]);
		return VALUE_POINTER;
	}
	if (cut) {
		*cut = (int64_t)shown < call->ret;
		text_add(out, bytes.data, shown);
	} else {
		escape_quoted(out, bytes.data, shown, (int64_t)shown < call->ret, style->escape);
	}
	return VALUE_STRING;
}

static enum value_kind put_argument(struct text *out, const struct call *call, unsigned index,
				    const struct style *style, bool *cut)
{
	if (index == FD)
		return put_fd(out, call, style);
	if (index == BUFFER)
		return put_buffer(out, call, style, cut);
	if (!call->entry_record.len)
		return put_unknown(out);
	text_uint(out, call->args[COUNT]);
	return VALUE_NUMBER;
}

/* Even the socket is known only at the end. */
static unsigned print_arguments(struct text *out, const struct call *call, unsigned first,
				const struct style *style)
{
	for (; call->tls.is_known && first < COUNT_OF(names); first++) {
		text_printf(out, "%s%s=", first ? ", " : "", names[first]);
		put_argument(out, call, first, style, NULL);
	}
	return first;
}

static void print_result(struct text *out, const struct call *call, const struct style *style)
{
	(void)style;
	if (call->tls.has_result)
		text_int(out, call->ret);
	else
		put_unknown(out);
}

static bool fill_argument(struct value *out, const struct call *call, unsigned index,
			  const struct style *style)
{
	if (!call->tls.is_known || index >= COUNT_OF(names))
		return false;
	out->name = names[index];
	out->text.len = 0;
	out->cut = false;
	out->kind = put_argument(&out->text, call, index, style, &out->cut);
	return true;
}

static void fill_result(struct value *out, const struct call *call, const struct style *style)
{
	out->text.len = 0;
	out->cut = false;
	out->kind = call->tls.has_result ? VALUE_NUMBER : VALUE_TEXT;
	print_result(&out->text, call, style);
}

const struct call_printer tls_printer = {
	.arguments = print_arguments,
	.result = print_result,
	.argument = fill_argument,
	.result_value = fill_result,
};

#include "syscalls/print.h"

#include <string.h>

#include "syscalls/families.h"
#include "syscalls/namespaces.h"
#include "syscalls/view.h"

#define DEFAULT_STRING_LIMIT 32

void style_init(struct style *style)
{
	struct error ignored;

	*style = (struct style){.string_limit = DEFAULT_STRING_LIMIT};
	syscall_set_parse(&style->abbreviated, "all", &ignored);
	style->verbose = style->abbreviated;
}

static bool is_raw(const struct call *call, const struct style *style)
{
	return !call->syscall || syscall_set_selects(&style->raw, call->syscall, call->abi);
}

static unsigned raw_count(const struct call *call)
{
	unsigned count = call->syscall ? syscall_arg_count(call->syscall) : call->arg_count;

	if (abi_packs_arguments(call->abi, call->nr))
		return 1;
	return count < COUNT_OF(call->args) ? count : COUNT_OF(call->args);
}

static uint64_t as_word(const struct call *call, uint64_t value)
{
	return abi_word_size(call->abi) == 4 ? (uint32_t)value : value;
}

static unsigned print_raw(struct text *out, const struct call *call, unsigned first, bool named)
{
	unsigned count = raw_count(call);

	for (unsigned i = first; i < count; i++) {
		if (i)
			text_put(out, ", ");
		if (named)
			text_printf(out, "arg%u=", i + 1);
		text_hex(out, as_word(call, call->args[i]));
	}
	return count;
}

static bool is_shown(const struct view *view, const struct item *item)
{
	return !item->if_bits || view->args[item->if_arg] & item->if_bits;
}

static unsigned next_shown(const struct view *view, const struct form *form, unsigned index)
{
	while (index < form->count && !is_shown(view, form->items[index]))
		index++;
	return index;
}

static bool needs_end(const struct item *item)
{
	return item->flow != FLOW_IN && item->flow != FLOW_REWRITTEN;
}

static bool was_interrupted(const struct call *call)
{
	return call->end == CALL_RETURNED && errno_is_interruption(call->error);
}

static void print_item(struct view *view, const struct item *item, unsigned index)
{
	uint64_t value = view_argument(view, item, index);

	view->time = needs_end(item) ? MEMORY_AFTER : MEMORY_BEFORE;
	if ((item->flow == FLOW_OUT && !view_succeeded(view)) ||
	    (item->flow == FLOW_REMAINDER && !was_interrupted(view->call))) {
		if (!item->joined)
			print_address(view, value);
		return;
	}
	item->type->print(view, item, value);
}

static void mark_if_unsure(struct view *view, const struct item *item, unsigned index)
{
	const struct memory *memory = &view->call->memory;

	for (uint32_t i = 0; i < memory->count; i++)
		if (memory->pieces[i].flags & (PIECE_UNSURE | PIECE_LATE) &&
		    item->flow != FLOW_OUT && item->flow != FLOW_REMAINDER &&
		    memory->pieces[i].address == view_argument(view, item, index)) {
			text_put(view->out, memory->pieces[i].flags & PIECE_LATE
						    ? " /* as of the return */"
						    : " /* as of the attach */");
			return;
		}
}

static void print_resumed(struct text *out, const struct call *call)
{
	text_put(out, "<... resuming interrupted ");
	text_put(out, call->restarted ? syscall_name(call->restarted) : "system call");
	text_put(out, " ...>");
}

static unsigned print_arguments(struct text *out, const struct call *call, unsigned first,
				const struct style *style)
{
	struct view view = {.out = out, .style = style};
	bool open = call->end == CALL_OPEN;
	struct form form;

	if (call->args_unknown) {
		text_put(out, first ? "" : "...");
		return 1;
	}
	if (is_raw(call, style))
		return print_raw(out, call, first, style->argument_names);
	view_open(&view, &form, call);
	if (!form.count && !first && !strcmp(syscall_name(call->syscall), "restart_syscall")) {
		print_resumed(out, call);
		return 1;
	}
	for (unsigned i = next_shown(&view, &form, first); i < form.count;) {
		const struct item *item = form.items[i];
		size_t start = out->len;

		if (open && needs_end(item))
			return i;
		if (item->labelled || (style->argument_names && !item->joined)) {
			text_put(out, item->name);
			text_char(out, '=');
		}
		print_item(&view, item, i);
		if (open && view.missing && !call->settled) {
			out->len = start;
			return i;
		}
		if (call->has_unsure || call->has_late)
			mark_if_unsure(&view, item, i);
		i = next_shown(&view, &form, i + 1);
		if (i < form.count && !form.items[i]->joined)
			text_put(out, ", ");
	}
	return form.count > first ? form.count : first;
}

static void print_error(struct text *out, int error)
{
	const char *restart = errno_restart_text(error);
	const char *name = errno_name(error);

	text_put(out, restart ? "? " : "-1 ");
	if (!name) {
		text_put(out, "(errno ");
		text_int(out, error);
		text_char(out, ')');
		return;
	}
	text_put(out, name);
	text_put(out, " (");
	text_put(out, restart ? restart : strerror(error));
	text_char(out, ')');
}

static bool has_plain_result(const struct syscall *syscall, const struct style *style)
{
	const struct item *result = syscall_row(syscall)->result;

	return (result == RET_INT || (result == RET_PID && !style->pids)) &&
	       !syscall_varies(syscall);
}

static void print_namespaces(struct text *out, const struct call *call)
{
	struct entered_namespace entered[NAMESPACE_KINDS];
	size_t count = namespaces_entered(call, entered);

	for (size_t i = 0; i < count; i++) {
		text_printf(out, "%s%s:[", i ? ", " : " (", entered[i].kind);
		if (entered[i].id)
			text_uint(out, entered[i].id);
		text_put(out, entered[i].id ? "]" : "?]");
	}
	text_put(out, count ? ")" : "");
}

static void print_result(struct text *out, const struct call *call, const struct style *style)
{
	struct view view = {.out = out, .style = style, .time = MEMORY_AFTER};
	uint64_t value = as_word(call, (uint64_t)call->ret);
	struct form form;

	if (call->error) {
		print_error(out, call->error);
	} else if (is_raw(call, style)) {
		text_hex(out, value);
	} else if (has_plain_result(call->syscall, style)) {
		text_uint(out, value);
	} else {
		view_open(&view, &form, call);
		form.result->type->print(&view, form.result, value);
	}
	if (style->namespaces)
		print_namespaces(out, call);
}

static void reset_value(struct value *out, const char *name, enum value_kind kind)
{
	out->name = name;
	out->kind = kind;
	out->cut = false;
	out->text.len = 0;
}

enum value_kind syscall_settle_kind(struct text *text, enum value_kind kind)
{
	const char *string = text_string(text);

	if (kind == VALUE_NUMBER && *string && !string[strspn(string, "-0123456789")])
		return VALUE_NUMBER;
	if (kind != VALUE_POINTER)
		return VALUE_TEXT;
	if (!strcmp(string, "NULL") || !strcmp(string, "0")) {
		text->len = 0;
		text_put(text, "0x0");
		return VALUE_POINTER;
	}
	return !strncmp(string, "0x", 2) && !strchr(string, ' ') ? VALUE_POINTER : VALUE_TEXT;
}

static bool raw_value(struct value *out, const struct call *call, unsigned index)
{
	static const char *const names[] = {"arg1", "arg2", "arg3", "arg4", "arg5", "arg6"};

	if (index >= raw_count(call))
		return false;
	reset_value(out, names[index], VALUE_POINTER);
	text_hex(&out->text, as_word(call, call->args[index]));
	out->kind = syscall_settle_kind(&out->text, VALUE_POINTER);
	return true;
}

static bool argument_value(struct value *out, const struct call *call, unsigned index,
			   const struct style *style)
{
	struct view view = {.out = &out->text, .style = style, .value = out};
	struct form form;

	if (call->args_unknown)
		return false;
	if (is_raw(call, style))
		return raw_value(out, call, index);
	view_open(&view, &form, call);
	if (index >= form.count)
		return false;
	const struct item *item = form.items[index];

	reset_value(out, item->name, VALUE_NONE);
	if (item->joined || !is_shown(&view, item))
		return true;
	print_item(&view, item, index);
	if (index + 1 < form.count && form.items[index + 1]->joined)
		print_item(&view, form.items[index + 1], index + 1);
	if (out->kind == VALUE_NONE && (out->text.len || !item->implicit))
		out->kind = syscall_settle_kind(&out->text, item->type->kind);
	return true;
}

static void result_value(struct value *out, const struct call *call, const struct style *style)
{
	(void)style;
	reset_value(out, "ret", VALUE_NUMBER);
	if (call->error)
		text_put(&out->text, "-1");
	else
		text_int(&out->text, (int64_t)as_word(call, (uint64_t)call->ret));
}

const struct call_printer syscall_printer = {
	.arguments = print_arguments,
	.result = print_result,
	.argument = argument_value,
	.result_value = result_value,
};

void signal_set_put(struct text *out, uint64_t set)
{
	print_signal_set(
		&(struct view){.out = out, .call = &(struct call){0}, .style = &(struct style){0}},
		set);
}

void siginfo_put(struct text *out, const uint8_t *siginfo, const struct task *task,
		 const struct style *style)
{
	struct call call = {.task = task, .abi = abi_native(task->abi)};

	a_siginfo.print(&(struct view){.out = out, .call = &call, .style = style}, siginfo);
}

struct span syscall_path(const struct call *call, bool *cut)
{
	struct view view;
	struct form form;

	*cut = false;
	if (call->kind != CALL_SYSCALL || !call->syscall)
		return (struct span){0};
	view_open(&view, &form, call);
	for (unsigned i = 0; i < form.count; i++)
		if (form.items[i]->type == &as_path)
			return memory_string(&call->memory, MEMORY_BEFORE,
					     view_argument(&view, form.items[i], i), cut);
	return (struct span){0};
}

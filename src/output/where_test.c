#include "output/where_test.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

#include "syscalls/subjects.h"
#include "syscalls/view.h"
#include "syscalls/vocabulary.h"

/* Where a name stands for several values, != holds if it does for all, and the rest for any. */
static enum where_answer together(const struct where_test *test, enum where_answer a,
				  enum where_answer b)
{
	return a && b && test->comparison->relation == COMPARE_UNEQUAL ? MIN(a, b) : MAX(a, b);
}

static enum where_answer answer_of(bool holds)
{
	return holds ? ANSWER_YES : ANSWER_NO;
}

static enum where_answer of_number(const struct comparison *comparison, uint64_t value,
				   bool is_signed)
{
	if (!comparison->is_number || comparison->relation == COMPARE_GLOB)
		return ANSWER_LACKS;
	return answer_of(
		comparison_test_number(comparison, value, is_signed || *comparison->word == '-'));
}

static enum where_answer of_string(const struct comparison *comparison, const char *string,
				   bool cut)
{
	if (!string ||
	    (comparison->relation > COMPARE_UNEQUAL && comparison->relation != COMPARE_GLOB))
		return ANSWER_LACKS;
	if (cut && comparison_needs_rest(comparison, string))
		return ANSWER_MAYBE;
	return answer_of(comparison_test_string(comparison, string));
}

static bool has_flag(const char *flags, const char *name)
{
	size_t size = strlen(name);

	for (const char *at = flags; (at = strstr(at, name)); at++)
		if ((at == flags || (!isalnum((unsigned char)at[-1]) && at[-1] != '_')) &&
		    !isalnum((unsigned char)at[size]) && at[size] != '_')
			return true;
	return false;
}

/* Reads such as "-1", "0x40|0644", "htons(80)", "[3]" or "8192*1024". */
static bool read_number(const char *text, uint64_t *number)
{
	char *end;

	if (!strncmp(text, "htons(", strlen("htons(")))
		text += strlen("htons(");
	text += *text == '[';
	*number = 0;
	for (char sign = '|'; sign == '|' || sign == '*'; sign = *end, text = end + 1) {
		uint64_t part = strtoull(text, &end, 0);

		if (end == text)
			return !strcmp(text, "NULL");
		*number = sign == '|' ? *number | part : *number * part;
	}
	return !*end || strchr(" )]", *end);
}

/* For a value as the line has it. A constant is compared by name, so it matches no other kind. */
static enum where_answer of_text(const struct comparison *comparison, char *text)
{
	char *quote = *text == '{' || *text == '[' ? NULL : strchr(text, '"');
	uint64_t number;

	if (comparison->is_number && comparison->relation != COMPARE_GLOB)
		return read_number(text, &number) ? of_number(comparison, number, *text == '-')
						  : ANSWER_LACKS;
	if (quote && strrchr(text, '"') > quote) {
		char *end = strrchr(text, '"');

		*end = '\0';
		return of_string(comparison, quote + 1, end[1] == '.');
	}
	if (comparison->relation == COMPARE_BITS)
		return answer_of(has_flag(text, comparison->word));
	return of_string(comparison, text, false);
}

/* A NUL in a buffer is no end, and is in no word. */
static enum where_answer of_value(const struct comparison *comparison, struct value *value)
{
	char *text = text_string(&value->text);

	if (value->kind == VALUE_NONE || (value->kind == VALUE_POINTER && !comparison->is_number))
		return ANSWER_LACKS;
	if (value->kind != VALUE_STRING)
		return of_text(comparison, text);
	for (size_t i = 0; i < value->text.len; i++)
		text[i] = text[i] ?: '\1';
	return of_string(comparison, text, value->cut);
}

static const char *skip_string(const char *at)
{
	for (at++; *at && *at != '"'; at++)
		at += *at == '\\' && at[1];
	return at - !*at;
}

static size_t member_length(const char *start)
{
	const char *at = start;

	for (unsigned depth = 0; *at && (depth || !strchr(",}])", *at)); at++) {
		if (*at == '"')
			at = skip_string(at);
		else
			depth += (strchr("{[(", *at) != NULL) - (strchr("}])", *at) != NULL);
	}
	return (size_t)(at - start);
}

static enum where_answer of_members(struct where_test *test, const char *text, struct text *member)
{
	enum where_answer answer = ANSWER_LACKS;
	size_t size = strlen(test->name);

	for (const char *at = text; *at; at++) {
		if (*at == '"')
			at = skip_string(at);
		if ((*at != '{' && *at != ' ') || strncmp(at + 1, test->name, size) != 0 ||
		    at[size + 1] != '=')
			continue;
		member->len = 0;
		text_add(member, at + size + 2, member_length(at + size + 2));
		test->met = true;
		answer = together(test, answer, of_text(test->comparison, text_string(member)));
	}
	return answer;
}

static bool read_argument(struct value *value, const struct call *call, unsigned index,
			  const struct style *style)
{
	*value = (struct value){.text = {value->text.data, 0, value->text.capacity}};
	return call->printer->argument(value, call, index, style);
}

static bool is_named(const struct where_test *test, const char *name)
{
	return !test->argument && name && !strcmp(name, test->name);
}

static enum where_answer of_argument(struct where_test *test, const struct call *call,
				     unsigned index, struct where_scratch *scratch,
				     const struct style *style)
{
	struct value *value = &scratch->value;

	if (!read_argument(value, call, index, style))
		return ANSWER_LACKS;
	if (is_named(test, value->name)) {
		test->met = true;
		return of_value(test->comparison, value);
	}
	if (value->kind != VALUE_TEXT ||
	    (test->argument && (!value->name || strcmp(value->name, test->argument) != 0)))
		return ANSWER_LACKS;
	return of_members(test, text_string(&value->text), &scratch->member);
}

static enum where_answer of_register(const struct comparison *comparison, const struct view *view,
				     const struct item *item, unsigned index)
{
	uint64_t value = view_argument(view, item, index);
	unsigned spare = 64 - 8 * MIN(view_width(view, item), 8U);
	bool is_signed = where_item_is_signed(item) || *comparison->word == '-';

	if (item->if_bits && !(view->args[item->if_arg] & item->if_bits))
		return ANSWER_LACKS;
	return of_number(comparison,
			 is_signed ? (uint64_t)((int64_t)(value << spare) >> spare) : value,
			 is_signed);
}

bool where_item_is_number(const struct item *item)
{
	const struct type *type = item->type;

	return where_item_is_signed(item) || type == &as_unsigned || type == &as_hex ||
	       type == &as_octal || type == &as_address || type == &as_flags || type == &as_choice;
}

bool where_item_is_signed(const struct item *item)
{
	const struct type *type = item->type;

	return type == &as_signed || type == &as_fd || type == &as_dirfd || type == &as_pid ||
	       type == &as_pid_or_group || type == &as_named_int;
}

static void find_place(void *context, const struct item *item, bool member)
{
	struct where_test *test = context;

	if (!strcmp(item->name, test->name))
		test->found |= member ? PLACE_MEMBER : PLACE_ARGUMENT;
}

unsigned where_test_place(struct where_test *test, const struct syscall *syscall)
{
	uint8_t *place = &test->rows[syscall_index(syscall)];

	if (!*place) {
		test->found = PLACE_KNOWN;
		vocabulary_items(syscall, find_place, test);
		*place = test->found;
	}
	return *place & ~PLACE_KNOWN;
}

/* An argument goes before a member of the same name. */
static enum where_answer of_syscall(struct where_test *test, const struct call *call,
				    struct where_scratch *scratch)
{
	unsigned place = subjects_known(call) ? where_test_place(test, call->syscall) : 0;
	enum where_answer answer = ANSWER_LACKS;
	struct view view;
	struct form form;

	if (!place)
		return ANSWER_LACKS;
	view_open(&view, &form, call);
	for (unsigned i = 0; i < form.count; i++) {
		const struct item *item = form.items[i];
		bool named = is_named(test, item->name);

		if (named && test->comparison->is_number && where_item_is_number(item))
			return of_register(test->comparison, &view, item, i);
		if (!named && (!(place & PLACE_MEMBER) || !item->type->plan || item->type->flat))
			continue;
		if (call->end == CALL_OPEN && item->flow != FLOW_IN && item->flow != FLOW_REWRITTEN)
			return ANSWER_LACKS;
		enum where_answer one = of_argument(test, call, i, scratch, &scratch->named);

		if (!one && test->comparison->is_number)
			one = of_argument(test, call, i, scratch, &scratch->raw);
		if (named)
			return one;
		answer = together(test, answer, one);
	}
	return answer;
}

static enum where_answer of_probe(struct where_test *test, const struct call *call,
				  struct where_scratch *scratch)
{
	for (unsigned i = 0;
	     call->end != CALL_OPEN && read_argument(&scratch->value, call, i, &scratch->named);
	     i++) {
		if (!test->met && scratch->value.name)
			nearest_offer(&test->nearest, scratch->value.name);
		enum where_answer answer = of_argument(test, call, i, scratch, &scratch->named);

		if (answer)
			return answer;
	}
	return ANSWER_LACKS;
}

static enum where_answer of_result(const struct where_test *test, const struct call *call,
				   struct where_scratch *scratch)
{
	struct value *value = &scratch->value;

	if (call->kind == CALL_SYSCALL)
		return of_number(test->comparison, (uint64_t)(call->error ? -1 : call->ret), true);
	if (!call->printer->result_value)
		return ANSWER_LACKS;
	*value = (struct value){.text = {value->text.data, 0, value->text.capacity}};
	call->printer->result_value(value, call, &scratch->named);
	return of_value(test->comparison, value);
}

static enum where_answer of_descriptors(const struct where_test *test, const struct call *call)
{
	const struct description *files[SUBJECT_FILES_MAX];
	enum where_answer answer = ANSWER_LACKS;

	if (!subjects_known(call) && !call->tls.is_known)
		return ANSWER_LACKS;
	if (test->subject == WHERE_PEER) {
		char *peer = subject_peer(call);

		answer = of_string(test->comparison, peer, false);
		free(peer);
		return answer;
	}
	for (size_t i = subject_files(call, files); i--;)
		answer = together(test, answer, of_string(test->comparison, files[i]->name, false));
	return answer;
}

enum where_answer where_test_answer(struct where_test *test, const struct call *call,
				    struct where_scratch *scratch)
{
	const struct comparison *comparison = test->comparison;
	bool returned = call->end == CALL_RETURNED;

	switch (test->subject) {
	case WHERE_RET:
		return returned ? of_result(test, call, scratch) : ANSWER_LACKS;
	case WHERE_ERRNO:
		return returned ? of_number(comparison, (uint64_t)call->error, true) : ANSWER_LACKS;
	case WHERE_DURATION:
		return returned && call->timed
			       ? of_number(comparison, call->finish - call->start, false)
			       : ANSWER_LACKS;
	case WHERE_PID:
		return of_number(comparison, (uint64_t)call->task->pid, true);
	case WHERE_TID:
		return of_number(comparison, (uint64_t)call->task->tid, true);
	case WHERE_CPU:
		return of_number(comparison, call->cpu, true);
	case WHERE_COMM:
		return of_string(comparison, call->task->comm, false);
	case WHERE_CALL:
		return of_string(comparison, call->name, false);
	case WHERE_FILE:
	case WHERE_PEER:
		return of_descriptors(test, call);
	default:
		return (call->kind == CALL_SYSCALL ? of_syscall : of_probe)(test, call, scratch);
	}
}

#include "tracker/tracefs_capture/kernel_copies.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "syscalls/fixed_fetch.h"
#include "syscalls/print.h"
#include "wire/per_call.h"

#define CUT_MARK "..."
/* The default of syscall_user_buf_size, which others' recordings may have been made with. */
#define SHORTEST_CUT 63

bool kernel_copy_is_usable(const struct syscall *syscall, unsigned arg, bool *string)
{
	static const char *const by_length[] = {"write", "pwrite64", "mq_timedsend", "sethostname",
						"setdomainname"};
	struct fixed_fetch fetches[FIXED_FETCHES_MAX];
	struct style style;

	*string = true;
	if (!syscall)
		return false;
	for (size_t i = 0; i < COUNT_OF(by_length); i++)
		*string &= strcmp(by_length[i], syscall_name(syscall)) != 0;
	style_init(&style);
	size_t count = syscall_fixed_fetches(syscall, &style, fetches);

	/* The kernel also copies some buffers that are only there to be filled. */
	for (size_t i = 0; i < count; i++)
		if (fetches[i].arg == arg && !fetches[i].hops && fetches[i].when <= FETCH_ENTRY &&
		    (!*string || !fetches[i].size))
			return true;
	return false;
}

void kernel_copies_find(struct kernel_copies *copies, struct tep_event *event)
{
	const struct syscall *syscall = syscall_by_event(event->name + strlen(PER_CALL_ENTRY));
	const struct tep_format_field *field = event->format.fields;
	struct text name = {0};
	uint8_t arg = 0;

	for (; field && (field = field->next) && arg < 6; arg++) {
		bool string;

		name.len = 0;
		text_printf(&name, "__%s_val", field->name);
		struct field copy = field_find(event, text_string(&name));

		if (!copy.dynamic || copies->count == KERNEL_COPIES_MAX ||
		    !kernel_copy_is_usable(syscall, arg, &string))
			continue;
		copies->items[copies->count].field = copy;
		copies->items[copies->count].arg = arg;
		copies->items[copies->count++].string = string;
	}
	text_free(&name);
}

/*
 * The kernel turns bytes 0x80 to 0x9f into dots, which shows as a dot where UTF-8 needs more of a
 * character. Strings with other altered bytes are held back in the kernel: see
 * source/tracefs/capture/copies.c.
 */
size_t kernel_string_exact_length(const uint8_t *bytes, size_t size, bool *cut)
{
	size_t len = strnlen((const char *)bytes, size);
	size_t mark = strlen(CUT_MARK);
	size_t character = 0;
	unsigned needed = 0;

	*cut = len == size;
	if (len >= SHORTEST_CUT + mark && !memcmp(bytes + len - mark, CUT_MARK, mark)) {
		len -= mark;
		*cut = true;
	}
	for (size_t i = 0; i < len; i++) {
		if (needed && bytes[i] == '.') {
			*cut = true;
			return character;
		}
		if (bytes[i] >= 0xc0) {
			character = i;
			needed = 1U + (bytes[i] >= 0xe0) + (bytes[i] >= 0xf0);
		} else if (bytes[i] >= 0x80 && !needed) {
			/* Not UTF-8, so nothing says whether a dot after it is real. */
			character = i + 1;
			needed = i + 1 < len && bytes[i + 1] == '.';
		} else {
			needed = bytes[i] >= 0x80 ? needed - 1 : 0;
		}
	}
	return len;
}

void kernel_copies_add(struct memory *memory, const uint64_t *args,
		       const struct kernel_copies *copies, const struct record *record)
{
	for (size_t i = 0; i < copies->count; i++) {
		struct span copy = field_bytes(copies->items[i].field, record->data, record->size);
		uint64_t address = args[copies->items[i].arg];
		bool string = copies->items[i].string;
		bool cut;

		/* A fault leaves nothing, not even a NUL. */
		if (!copy.size || !address)
			continue;
		if (string) {
			copy.size = kernel_string_exact_length(copy.data, copy.size, &cut);
			copy.size += !cut;
		}
		memory_add(memory, address, copy.data, copy.size, string ? PIECE_STRING : 0);
	}
}

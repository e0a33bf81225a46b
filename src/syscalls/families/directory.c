/* The entries of directories. */
#include <dirent.h>
#include <limits.h>
#include <sys/param.h>

#include "syscalls/families.h"

static CONSTANTS(entry_types, "DT_", DT_UNKNOWN, DT_FIFO, DT_CHR, DT_DIR, DT_BLK, DT_REG, DT_LNK,
		 DT_SOCK, DT_WHT);

/* Every kind starts with two numbers and a length. The old one keeps its type in its last byte. */
struct entry_layout {
	size_t number_size;
	bool old;
};

static size_t name_offset(struct entry_layout layout)
{
	return 2 * layout.number_size + sizeof(uint16_t) + !layout.old;
}

static uint64_t number_at(const uint8_t *bytes, size_t size)
{
	uint64_t number = 0;

	memcpy(&number, bytes, size);
	return number;
}

static size_t stated_length(const uint8_t *entry, struct entry_layout layout)
{
	return number_at(entry + 2 * layout.number_size, sizeof(uint16_t));
}

static void print_head(struct view *view, const uint8_t *entry, struct entry_layout layout)
{
	print_uint(view, "{d_ino=", number_at(entry, layout.number_size));
	print_uint(view, ", d_off=", number_at(entry + layout.number_size, layout.number_size));
	print_uint(view, ", d_reclen=", stated_length(entry, layout));
}

static void print_entry(struct view *view, const uint8_t *entry, struct entry_layout layout)
{
	size_t size = stated_length(entry, layout);
	size_t name = name_offset(layout);

	print_head(view, entry, layout);
	if (!layout.old) {
		put(view, ", d_type=");
		print_choice(view, &entry_types, entry[name - 1]);
	}
	put(view, ", d_name=");
	print_quoted(view, entry + name, strnlen((const char *)entry + name, size - name), false);
	if (layout.old) {
		put(view, ", d_type=");
		print_choice(view, &entry_types, entry[size - 1]);
	}
	put(view, "}");
}

/* The size of the entry at offset, or 0 if it was not captured whole. */
static size_t entry_size(struct span entries, size_t offset, struct entry_layout layout)
{
	if (!entries.data || entries.size - offset <= name_offset(layout))
		return 0;
	size_t size = stated_length(entries.data + offset, layout);

	return size > name_offset(layout) && size <= entries.size - offset ? size : 0;
}

static void print_entries(struct view *view, uint64_t address, struct entry_layout layout)
{
	struct span entries = memory_at(&view->call->memory, MEMORY_AFTER, address);
	uint64_t total = (uint64_t)view->call->ret;
	bool listed = !view_abbreviated(view) && view_decodes(view) && (entries.data || !total);
	size_t offset = 0;
	size_t count = 0;

	entries.size = MIN(entries.size, total);
	put(view, listed ? "[" : "");
	for (size_t size; (size = entry_size(entries, offset, layout)); offset += size, count++) {
		if (!listed)
			continue;
		print_entry(view, entries.data + offset, layout);
		put(view, offset + size < total ? ", " : "");
	}
	if (listed) {
		put(view, offset < total ? "...]" : "]");
		return;
	}
	print_address(view, address);
	if (offset == total && view_decodes(view)) {
		print_uint(view, " /* ", count);
		put(view, " entries */");
	}
}

SHOW(show_entries)
{
	print_entries(view, value, (struct entry_layout){sizeof(uint64_t), false});
}

SHOW(show_old_entries)
{
	print_entries(view, value, (struct entry_layout){view_word(view), true});
}

PLAN(plan_entries)
{
	plan_elements(plan, operand_argument(plan, LENGTH_RESULT), 1, FETCH_BYTES_MAX);
}

/* readdir() gives one entry, with the length of its name and no type. */
SHOW(show_one_entry)
{
	struct entry_layout layout = {view_word(view), true};
	struct span entry = view_struct(view, view->time, value, name_offset(layout));

	if (!entry.data || !view->call->ret) {
		print_address(view, value);
		return;
	}
	print_head(view, entry.data, layout);
	put(view, ", d_name=");
	print_string(view, value + name_offset(layout), NAME_MAX);
	put(view, "}");
}

PLAN(plan_one_entry)
{
	plan_bytes(plan, name_offset((struct entry_layout){plan_word(plan), true}) + NAME_MAX + 1);
}

static POINTER_TYPE(as_entries, show_entries, plan_entries);
static POINTER_TYPE(as_old_entries, show_old_entries, plan_entries);
static POINTER_TYPE(as_one_entry, show_one_entry, plan_one_entry);

/* The kernel ignores the count, which should be 1. */
static const struct variant usual_count[] = {CASE(1)};

static const struct row rows[] = {
	CALL(getdents, DESC, RET_INT, FD(fd), ARG(dirp, as_old_entries, .flow = FLOW_OUT),
	     UINT(count)),
	CALL(getdents64, DESC, RET_INT, FD(fd), ARG(dirp, as_entries, .flow = FLOW_OUT),
	     UINT(count)),
	CALL(readdir, DESC, RET_INT, FD(fd), ARG(dirp, as_one_entry, .flow = FLOW_OUT),
	     BY_COMMAND(2, UINT32_MAX, usual_count, UINT(count))),
};

FAMILY(directory_family, rows);

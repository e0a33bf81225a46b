/* Turns source lines and inlined functions into the addresses where they begin. */
#include <limits.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "symbols/elf/debug.h"
#include "symbols/names.h"

/* One stretch of the code of a function that is defined in the wanted file. */
struct stretch {
	uint64_t low, high;
	unsigned declared;
	struct function_copy *copy;
};

struct line_row {
	uint64_t pc;
	unsigned line;
	int column;
	struct function_copy *copy;
};

struct line_search {
	struct image_debug *debug;
	const struct source_range *range;
	struct source_point *points;
	size_t count;
	/* In inlined copies that have the line's code, but no mark of its start. */
	struct source_point *unmarked;
	size_t unmarked_count;
	/* Of the unit in hand: */
	struct stretch *stretches;
	size_t stretch_count;
	struct line_row *rows;
	size_t row_count;
	bool marks_statements;
};

/* Where a call or a declaration stands, for rows that the line table does not have. */
#define COLUMN_OF_ENTRY (-1)
#define COLUMN_OF_CALL (INT_MAX - 1)
/* For a row that is not marked as the start of a statement. */
#define COLUMN_UNMARKED INT_MAX

static const char *skip_dots(const char *path)
{
	while (!strncmp(path, "./", 2) || !strncmp(path, "../", 3))
		path = strchr(path, '/') + 1;
	return path;
}

/* Whether either path ends with the other, since either may be relative. */
static bool same_file(const char *left, const char *right)
{
	if (!left || !right)
		return false;
	left = skip_dots(left);
	right = skip_dots(right);
	const char *a = left + strlen(left);
	const char *b = right + strlen(right);

	while (a > left && b > right && a[-1] == b[-1])
		a--, b--;
	return (a == left && (b == right || b[-1] == '/')) || (b == right && a[-1] == '/');
}

static void add_row(struct line_search *search, struct line_row row)
{
	const struct source_range *range = search->range;
	Dwarf_Word declared;

	if (!row.copy || row.line < range->first || row.line > range->last)
		return;
	die_number(&row.copy->die, DW_AT_decl_line, &declared);
	if (!range->function_line || declared == range->function_line)
		ARRAY_PUSH(search->rows, search->row_count, row);
}

static void add_stretches(struct line_search *search, struct function_copy *copy)
{
	struct stretch stretch = {.copy = copy};
	Dwarf_Word declared;
	Dwarf_Addr base;

	if (!die_number(&copy->die, DW_AT_decl_line, &declared) || declared > search->range->last ||
	    !same_file(die_file(&copy->die, DW_AT_decl_file), search->range->file))
		return;
	stretch.declared = (unsigned)declared;
	for (ptrdiff_t at = 0;
	     (at = dwarf_ranges(&copy->die, at, &base, &stretch.low, &stretch.high)) > 0;)
		ARRAY_PUSH(search->stretches, search->stretch_count, stretch);
	/* An inlined copy may begin with statements that need no code, just outside its ranges. */
	stretch.low = copy->entry;
	stretch.high = copy->entry + 1;
	ARRAY_PUSH(search->stretches, search->stretch_count, stretch);
	add_row(search, (struct line_row){copy->entry, stretch.declared, COLUMN_OF_ENTRY, copy});
}

/* Of the functions around pc, a line belongs to the last that is declared before it. */
static struct function_copy *owner_of(const struct line_search *search, uint64_t pc, unsigned line,
				      const struct function_copy *other_than)
{
	const struct stretch *best = NULL;

	for (size_t i = 0; i < search->stretch_count; i++) {
		const struct stretch *stretch = &search->stretches[i];

		if (pc >= stretch->low && pc < stretch->high && stretch->declared <= line &&
		    stretch->copy != other_than && (!best || stretch->declared >= best->declared))
			best = stretch;
	}
	return best ? best->copy : NULL;
}

/* gcc splits the body off some functions, and may then inline it back as if it were a call. */
static bool is_own_body(Dwarf_Die *inlined)
{
	Dwarf_Word numbers[4];

	die_number(inlined, DW_AT_call_line, &numbers[0]);
	die_number(inlined, DW_AT_decl_line, &numbers[1]);
	die_number(inlined, DW_AT_call_column, &numbers[2]);
	die_number(inlined, DW_AT_decl_column, &numbers[3]);
	return numbers[0] == numbers[1] && numbers[2] == numbers[3];
}

static void add_call(struct line_search *search, struct function_copy *copy)
{
	Dwarf_Word line;

	if (die_number(&copy->die, DW_AT_call_line, &line) && line >= search->range->first &&
	    line <= search->range->last &&
	    same_file(die_file(&copy->die, DW_AT_call_file), search->range->file))
		add_row(search,
			(struct line_row){copy->entry, (unsigned)line, COLUMN_OF_CALL,
					  owner_of(search, copy->entry, (unsigned)line, copy)});
}

static void add_table(struct line_search *search, Dwarf_Lines *table, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		Dwarf_Line *entry = dwarf_onesrcline(table, i);
		bool statement = false;
		bool end = false;
		struct line_row row = {0};
		int line = 0;

		dwarf_lineno(entry, &line);
		dwarf_linebeginstatement(entry, &statement);
		dwarf_lineendsequence(entry, &end);
		row.line = (unsigned)line;
		if ((!statement && !search->marks_statements) || end ||
		    row.line < search->range->first || row.line > search->range->last ||
		    !same_file(dwarf_linesrc(entry, NULL, NULL), search->range->file))
			continue;
		dwarf_lineaddr(entry, &row.pc);
		dwarf_linecol(entry, &row.column);
		row.copy = owner_of(search, row.pc, row.line, NULL);
		if (!statement)
			row.column = COLUMN_UNMARKED;
		if (statement || (row.copy && row.copy->die.addr != row.copy->frame.addr))
			add_row(search, row);
	}
}

static int rank(const struct line_row *row)
{
	return (row->column != COLUMN_OF_ENTRY) + (row->column >= COLUMN_OF_CALL) +
	       (row->column == COLUMN_UNMARKED);
}

static int compare_rows(const void *left, const void *right)
{
	const struct line_row *a = left;
	const struct line_row *b = right;

	if (a->line != b->line)
		return a->line < b->line ? -1 : 1;
	if (a->copy != b->copy)
		return a->copy < b->copy ? -1 : 1;
	if (rank(a) != rank(b))
		return rank(a) - rank(b);
	return (a->pc > b->pc) - (a->pc < b->pc);
}

/*
 * Picks from the rows of one line in one copy of a function. Optimising gcc marks where each
 * statement begins, so every row of the line's first statement is a separate way into it. Other
 * tables repeat a line whenever its code resumes, and there only the first row is sure.
 */
static void choose_rows(struct line_search *search, const struct line_row *rows, size_t count)
{
	bool all_ways = search->marks_statements && rank(rows) == 1;
	int column = rows->column;
	uint64_t last = 0;

	if (column == COLUMN_UNMARKED) {
		ARRAY_PUSH(search->unmarked, search->unmarked_count,
			   debug_point(search->debug, rows->copy, rows->pc, rows->line));
		return;
	}
	for (size_t i = 1; all_ways && i < count; i++)
		column = rows[i].column < column ? rows[i].column : column;
	for (size_t i = 0; i < (all_ways && column ? count : 1); i++) {
		if ((column && rows[i].column != column) || rows[i].pc == last)
			continue;
		last = rows[i].pc;
		ARRAY_PUSH(search->points, search->count,
			   debug_point(search->debug, rows[i].copy, rows[i].pc, rows[i].line));
	}
}

static void choose_all(struct line_search *search)
{
	if (search->row_count)
		qsort(search->rows, search->row_count, sizeof(*search->rows), compare_rows);
	for (size_t first = 0, end = 0; first < search->row_count; first = end) {
		while (end < search->row_count &&
		       search->rows[end].line == search->rows[first].line &&
		       search->rows[end].copy == search->rows[first].copy)
			end++;
		choose_rows(search, &search->rows[first], end - first);
	}
}

static bool mentions_file(Dwarf_Die *unit, const char *file)
{
	Dwarf_Files *files;
	size_t count;

	if (dwarf_getsrcfiles(unit, &files, &count) != 0)
		return false;
	while (count--)
		if (same_file(dwarf_filesrc(files, count, NULL, NULL), file))
			return true;
	return false;
}

static bool marks_statements(Dwarf_Die *unit, Dwarf_Lines *table, size_t size)
{
	Dwarf_Attribute storage;
	const char *producer = dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &storage));
	bool statement = true;

	for (size_t i = 0; statement && i < size; i++)
		dwarf_linebeginstatement(dwarf_onesrcline(table, i), &statement);
	return !statement && producer && !strncmp(producer, "GNU ", 4);
}

static void search_unit(struct line_search *search, Dwarf_Die *unit)
{
	struct function_copy *copies;
	Dwarf_Lines *table;
	size_t size;

	if (!mentions_file(unit, search->range->file) ||
	    dwarf_getsrclines(unit, &table, &size) != 0)
		return;
	search->marks_statements = marks_statements(unit, table, size);
	size_t count = debug_copies(unit, 0, &copies);

	for (size_t i = 0; i < count; i++)
		add_stretches(search, &copies[i]);
	for (size_t i = 0; i < count; i++)
		add_call(search, &copies[i]);
	add_table(search, table, size);
	choose_all(search);
	free(copies);
	free(search->stretches);
	free(search->rows);
	search->stretches = NULL;
	search->rows = NULL;
	search->stretch_count = search->row_count = 0;
}

/* gcc may drop a copy's mark. A line that has none anywhere only continues a statement. */
static void add_unmarked(struct line_search *search)
{
	size_t marked = search->count;

	for (size_t i = 0; i < search->unmarked_count; i++) {
		size_t other = 0;

		while (other < marked && search->points[other].line != search->unmarked[i].line)
			other++;
		if (other < marked)
			ARRAY_PUSH(search->points, search->count, search->unmarked[i]);
	}
	free(search->unmarked);
}

static int compare_points(const void *left, const void *right)
{
	const struct source_point *a = left;
	const struct source_point *b = right;

	if (a->line != b->line)
		return a->line < b->line ? -1 : 1;
	return (a->address > b->address) - (a->address < b->address);
}

static size_t sort_points(struct source_point *points, size_t count)
{
	size_t kept = 0;

	if (count)
		qsort(points, count, sizeof(*points), compare_points);
	for (size_t i = 0; i < count; i++)
		if (!kept || compare_points(&points[kept - 1], &points[i]) != 0)
			points[kept++] = points[i];
	return kept;
}

/*
 * A function that a compiled file defines has one entry, to which all its copies refer, also those
 * that link-time optimisation has put in other units. False if the function is not of that kind.
 */
static bool search_other_copies(struct line_search *search, void *copy)
{
	const char *file = search->range->file;
	Dwarf_Attribute storage;
	Dwarf_Die origin;
	Dwarf_Die unit;

	if (!copy || !dwarf_die_addr_die(search->debug->dwarf, copy, &origin))
		return false;
	for (int depth = 0;
	     depth < DIE_DEPTH_LIMIT && dwarf_attr(&origin, DW_AT_abstract_origin, &storage);
	     depth++)
		if (!dwarf_formref_die(&storage, &origin))
			return false;
	if (!dwarf_diecu(&origin, &unit, NULL, NULL) || !same_file(dwarf_diename(&unit), file))
		return false;
	for (Dwarf_CU *cursor = NULL; debug_next_unit(search->debug, &cursor, &unit);)
		if (!same_file(dwarf_diename(&unit), file) && debug_may_refer(&unit, &origin))
			search_unit(search, &unit);
	return true;
}

/* Reading every line table is slow, and a file that is compiled is seldom also included. */
static void search_image(struct line_search *search, bool is_kernel)
{
	const struct source_range *range = search->range;
	bool compiled = false;
	Dwarf_Die unit;

	for (Dwarf_CU *cursor = NULL; debug_next_unit(search->debug, &cursor, &unit);) {
		if (same_file(dwarf_diename(&unit), range->file)) {
			compiled |= dwarf_hasattr(&unit, DW_AT_ranges) ||
				    dwarf_hasattr(&unit, DW_AT_low_pc);
			search_unit(search, &unit);
		}
	}
	if (!is_kernel &&
	    search_other_copies(search, search->count ? search->points->copy : range->copy))
		return;
	for (Dwarf_CU *cursor = NULL; !compiled && debug_next_unit(search->debug, &cursor, &unit);)
		search_unit(search, &unit);
}

size_t source_find_lines(struct image *image, const struct source_range *range,
			 struct source_point **out)
{
	struct line_search search = {.debug = image->debug, .range = range};
	Dwarf_Die unit;

	if (range->near && debug_unit_at(search.debug, range->near - search.debug->bias, &unit) &&
	    (range->only_near ||
	     (image->is_kernel && same_file(dwarf_diename(&unit), range->file))))
		search_unit(&search, &unit);
	if (!search.count && !range->only_near)
		search_image(&search, image->is_kernel);
	add_unmarked(&search);
	*out = search.points;
	return sort_points(search.points, search.count);
}

static void add_inlined(struct line_search *search, Dwarf_Die *unit,
			const struct name_pattern *name)
{
	struct function_copy *copies;
	size_t count = debug_copies(unit, 0, &copies);

	for (size_t i = 0; i < count; i++)
		if (copies[i].die.addr != copies[i].frame.addr &&
		    name_matches(name, die_symbol_name(&copies[i].die)) &&
		    !is_own_body(&copies[i].die))
			ARRAY_PUSH(search->points, search->count,
				   debug_point(search->debug, &copies[i], copies[i].entry, 0));
	free(copies);
}

size_t source_find_inlined(struct image *image, const char *function, uint64_t near,
			   struct source_point **out)
{
	struct line_search search = {.debug = image->debug};
	struct name_pattern name = name_pattern(function);
	Dwarf_Die unit;

	if (near && debug_unit_at(search.debug, near - search.debug->bias, &unit))
		add_inlined(&search, &unit, &name);
	else if (!near && debug_may_name(search.debug, function))
		for (Dwarf_CU *cursor = NULL; debug_next_unit(search.debug, &cursor, &unit);)
			add_inlined(&search, &unit, &name);
	*out = search.points;
	return sort_points(search.points, search.count);
}

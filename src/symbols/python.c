#include "symbols/python.h"

#include "symbols/contents.h"
#include "symbols/python_cursor.h"

#define NO_LINE_3_10 (-128)

/* The forms of an entry in the table of locations, from 3.11 on. */
enum {
	FORM_SAME_LINE = 10, /* the next two move on by one and by two lines */
	FORM_NO_COLUMNS = 13,
	FORM_LONG,
	FORM_NO_LINE,
};

static const struct python_layout layouts[] = PYTHON_LAYOUTS;

bool python_is_interpreter(const char *function)
{
	static const char name[] = "_PyEval_EvalFrameDefault";

	return function && (!strncmp(function, name, sizeof(name) - 1) ||
			    !strcmp(function, "PyEval_EvalFrameEx"));
}

/* Before 3.11 no variable has the version, but each added functions. */
static unsigned version_of(struct image *image)
{
	const struct symbols *symbols = image_symbols(image);
	const struct symbol *number = symbols_named(symbols, "Py_Version", NULL, NULL);
	bool is_free_threaded = symbols_named(symbols, "_Py_DecRefShared", NULL, NULL);

	if (is_free_threaded || image->machine->word != sizeof(uint64_t))
		return 0;
	if (number)
		return (uint32_t)image_word(image, number->address) >> 16 ^ 3 << 8;
	if (symbols_named(symbols, "Py_NewRef", NULL, NULL))
		return 10;
	return symbols_named(symbols, "PyFrame_GetCode", NULL, NULL) ? 9 : 0;
}

unsigned python_version(struct image *image)
{
	unsigned version = version_of(image);

	for (size_t i = 0; i < PYTHON_LAYOUT_COUNT; i++)
		if (layouts[i].version == version)
			return version;
	return 0;
}

void python_put_versions(struct text *out)
{
	text_printf(out, "3.%u to 3.%u", layouts[0].version,
		    layouts[PYTHON_LAYOUT_COUNT - 1].version);
}

static void put_character(struct text *out, uint32_t point)
{
	unsigned more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

	/* A byte of a path that is no UTF-8 is kept as a lone surrogate. */
	if (!more || point - 0xdc80 < 0x80) {
		text_char(out, (char)point);
		return;
	}
	text_char(out, (char)(0xff80U >> more | point >> 6 * more));
	while (more--)
		text_char(out, (char)(0x80 | (point >> 6 * more & 0x3f)));
}

void python_put_string(struct text *out, struct span string, unsigned width)
{
	for (size_t at = 0; width && width <= sizeof(uint32_t) && at + width <= string.size;
	     at += width) {
		uint32_t point = 0;

		memcpy(&point, string.data + at, width);
		put_character(out, point);
	}
}

/* Pairs of the bytes before the next change of line, and that change. */
static int64_t line_in_3_9(struct span table, bool is_whole, int64_t line, int64_t instruction)
{
	for (size_t at = 0; at + 1 < table.size; at += 2) {
		if ((instruction -= table.data[at]) < 0)
			return line;
		line += (int8_t)table.data[at + 1];
	}
	return is_whole ? line : 0;
}

/* Pairs of the bytes of a run of code, and the change of line at its start. */
static int64_t line_in_3_10(struct span table, int64_t line, int64_t instruction)
{
	for (size_t at = 0; at + 1 < table.size; at += 2) {
		int8_t change = (int8_t)table.data[at + 1];

		line += change == NO_LINE_3_10 ? 0 : change;
		if ((instruction -= table.data[at]) < 0)
			return change == NO_LINE_3_10 ? 0 : line;
	}
	return 0;
}

/* Six bits a byte, and the sign in the lowest. False if the table ends within it. */
static bool add_change(struct span table, size_t at, int64_t *line)
{
	uint64_t number = 0;

	for (unsigned shift = 0; at < table.size && shift < 32; shift += 6, at++) {
		number |= (uint64_t)(table.data[at] & 0x3f) << shift;
		if (!(table.data[at] & 0x40)) {
			*line += number & 1 ? -(int64_t)(number >> 1) : (int64_t)(number >> 1);
			return true;
		}
	}
	return false;
}

/* Only the first byte of an entry has its top bit set. It has the form, and the length of the code.
 */
static int64_t line_in_3_11(struct span table, int64_t line, int64_t instruction)
{
	for (size_t at = 0; at < table.size; at++) {
		unsigned form = table.data[at] >> 3 & 0xf;

		if (!(table.data[at] & 0x80))
			continue;
		if (form >= FORM_SAME_LINE && form < FORM_NO_COLUMNS)
			line += form - FORM_SAME_LINE;
		else if ((form == FORM_NO_COLUMNS || form == FORM_LONG) &&
			 !add_change(table, at + 1, &line))
			return 0;
		if ((instruction -= 2L * ((table.data[at] & 7) + 1)) < 0)
			return form == FORM_NO_LINE ? 0 : line;
	}
	return 0;
}

uint32_t python_line(unsigned version, struct span table, bool is_whole, int32_t first_line,
		     int32_t instruction)
{
	if (instruction < 0)
		return (uint32_t)first_line;
	return (uint32_t)(version == 9	  ? line_in_3_9(table, is_whole, first_line, instruction)
			  : version == 10 ? line_in_3_10(table, first_line, instruction)
					  : line_in_3_11(table, first_line, instruction));
}

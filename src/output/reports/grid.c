#include "output/reports/grid.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/escape.h"

void grid_init(struct grid *grid, const char *titles)
{
	*grid = (struct grid){0};
	while (*titles && grid->columns < GRID_COLUMNS_MAX) {
		bool left = *titles == '<';
		size_t len = strcspn(titles += left, "|");

		grid->left[grid->columns++] = left;
		text_add(grid_cell(grid), titles, len);
		titles += len + (titles[len] == '|');
	}
}

struct text *grid_cell(struct grid *grid)
{
	ARRAY_PUSH(grid->starts, grid->cells, grid->text.len);
	return &grid->text;
}

void grid_number(struct grid *grid, uint64_t value)
{
	text_uint(grid_cell(grid), value);
}

void grid_duration(struct grid *grid, uint64_t ns)
{
	text_duration(grid_cell(grid), ns);
}

void grid_name(struct grid *grid, const char *name)
{
	escape_name(grid_cell(grid), name);
}

static size_t cell_width(const struct grid *grid, size_t cell)
{
	return (cell + 1 < grid->cells ? grid->starts[cell + 1] : grid->text.len) -
	       grid->starts[cell];
}

static void print_row(const struct grid *grid, size_t first, const size_t *widths, struct text *out)
{
	size_t owed = 0; /* spaces, written only if something follows them */

	for (size_t column = 0; column < grid->columns; column++, owed += 2) {
		size_t width = cell_width(grid, first + column);
		size_t padding = widths[column] - width;

		if (width) {
			text_repeat(out, ' ', owed + (grid->left[column] ? 0 : padding));
			text_add(out, grid->text.data + grid->starts[first + column], width);
			owed = 0;
		}
		if (!width || grid->left[column])
			owed += padding;
	}
	text_char(out, '\n');
}

void grid_finish(struct grid *grid, struct text *out)
{
	size_t widths[GRID_COLUMNS_MAX] = {0};

	for (size_t cell = 0; cell < grid->cells; cell++) {
		size_t *width = &widths[cell % grid->columns];

		*width = MAX(*width, cell_width(grid, cell));
	}
	for (size_t first = 0; first + grid->columns <= grid->cells; first += grid->columns)
		print_row(grid, first, widths, out);
	text_free(&grid->text);
	free(grid->starts);
}

void grid_put_rest(struct text *out, size_t count, size_t limit)
{
	if (count > limit)
		text_printf(out, "and %zu more\n", count - limit);
}

void grid_finish_within(struct grid *grid, size_t limit, struct text *out)
{
	size_t count = grid->cells / grid->columns - 1;

	if (count > limit) {
		grid->cells = (limit + 1) * grid->columns;
		grid->text.len = grid->starts[grid->cells];
	}
	grid_finish(grid, out);
	grid_put_rest(out, count, limit);
}

void text_duration(struct text *out, uint64_t ns)
{
	static const char *const units[] = {"ns", "us", "ms", "s"};
	unsigned exponent = 0;
	uint64_t scale = 1;

	for (; exponent < 9 && ns / scale + (ns % scale * 2 >= scale) >= 1000; exponent++)
		scale *= 10;
	uint64_t figures = ns / scale + (ns % scale * 2 >= scale);
	unsigned decimals = (3 - exponent % 3) % 3;
	unsigned divisor = decimals == 2 ? 100 : decimals == 1 ? 10 : 1;

	text_uint(out, figures / divisor);
	if (decimals) {
		text_char(out, '.');
		text_padded(out, figures % divisor, decimals, '0');
	}
	text_put(out, units[(exponent + 2) / 3]);
}

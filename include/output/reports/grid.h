/* Cells of ASCII text, printed in columns as wide as they need to be. */
#pragma once

#include <stdbool.h>

#include "base/text.h"

#define GRID_COLUMNS_MAX 12

struct grid {
	struct text text;
	size_t *starts; /* of each cell in text */
	size_t cells;
	size_t columns;
	bool left[GRID_COLUMNS_MAX];
};

/* titles is like "calls|time|<name": a column is set to the right unless it starts with "<". */
void grid_init(struct grid *grid, const char *titles);
/* Begins the next cell, row after row, and returns where to append its text. */
struct text *grid_cell(struct grid *grid);
/* Each of these three fills the next cell. */
void grid_number(struct grid *grid, uint64_t value);
void grid_duration(struct grid *grid, uint64_t ns);
/* Escapes the name. */
void grid_name(struct grid *grid, const char *name);
/* Appends the grid to out, and frees it. */
void grid_finish(struct grid *grid, struct text *out);
/* The same with at most limit rows under the titles, and a line that counts the rest. */
void grid_finish_within(struct grid *grid, size_t limit, struct text *out);
/* That line, if any of count rows are past the limit. */
void grid_put_rest(struct text *out, size_t count, size_t limit);

/* To three figures: "870ns", "1.25ms", "31.0s". */
void text_duration(struct text *out, uint64_t ns);

/* Go's own table of functions, which its runtime needs and which stripping therefore leaves. */
#pragma once

#include "symbols/image.h"

/* The first release of Go whose programs have the image's kind of table, as 18 for 1.18; or 0. */
unsigned go_table_release(struct image *image);
/* Calls visit for each function. The name lies in the image. */
void go_table_list(struct image *image, void (*visit)(struct image *image, struct symbol symbol));

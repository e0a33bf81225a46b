/* Turns a journal into a trace.dat: the journal itself, and for other tools each CPU's pages. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Sets errno on failure. */
bool dat_write(int out, int journal, uint64_t journal_size);

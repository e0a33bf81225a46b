/* Turns a journal into a trace.dat, which wants each CPU's pages whole and side by side. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* No page in the journal is longer than largest_page. Sets errno on failure. */
bool dat_write(int out, int journal, uint64_t journal_size, uint32_t largest_page);

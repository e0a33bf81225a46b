/* Numbers as people type them, and the clock of the trace. */
#pragma once

#include <stdint.h>

#include "base/error.h"

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_SEC UINT64_C(1000000000)

/* "5ms", "1.5s": ns, us, ms, s, m or h. Only 0 may go without a unit. */
bool parse_duration(const char *word, uint64_t *ns, struct error *error);
/* "4096", "8M": K, M and G are powers of 1024. */
bool parse_size(const char *word, uint64_t *bytes, struct error *error);
/* A decimal number from min to max. */
bool parse_number(const char *word, uint64_t min, uint64_t max, uint64_t *value,
		  struct error *error);

/* CLOCK_MONOTONIC as outside any time namespace, which also stamps the records. */
uint64_t monotonic_ns(void);
/* CLOCK_REALTIME less that. */
int64_t wall_offset_ns(void);

/* The output of --diff. */
#pragma once

#include "model/config.h"
#include "output/diff/ledger.h"

/* Appends the differences, in text or JSON. Returns whether there are any. */
bool differences_put(const struct ledger *ledger, const struct accidents *accidents,
		     const struct config *config, struct text *out);

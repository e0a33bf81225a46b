/* The hint that --tips asks for, which is said when the trace has ended. */
#pragma once

#include "cli/option_values.h"

/* Takes strace's list of "[id:]NUMBER", "random" and "[format:]none|compact|full". */
bool read_tips(struct parser *parser, const char *value, struct error *error);

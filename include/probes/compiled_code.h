/* Names and unwinds the code that processes have compiled at run time. */
#pragma once

#include "base/text.h"
#include "host/jit_names.h"
#include "probes/code_place.h"

/* Starts as all zeros but for remarks. */
struct compiled_code {
	struct text *remarks; /* takes advice on how to get names; or NULL */
	struct map processes;
	unsigned advised; /* a bit for each runtime */
};

/* NULL if it has none. With again, the process's map is read even if that was done since
 * place->time. */
const struct jit_name *compiled_code_name(struct compiled_code *code,
					  const struct code_place *place, bool again);
/* Such code is about to be shown. Says what its runtime lacks for names and callers, once. */
void compiled_code_advise(struct compiled_code *code, const struct code_place *place);
/* How to unwind from there, with no key, for the caller to free. */
struct unwind_rule *compiled_code_rule(struct compiled_code *code, const struct code_place *place);
/* The process has ended, or runs a new program. */
void compiled_code_forget(struct compiled_code *code, int32_t pid);
void compiled_code_free(struct compiled_code *code);

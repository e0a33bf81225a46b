/* Turns fetches that are meant for a function's return into what the BPF program can follow. */
#pragma once

#include "probes/value_fetch.h"
#include "wire/outputs.h"

/* Whether the trace and the point allow outputs at all. */
bool output_reads_possible(const struct point_context *here, struct error *error);
/*
 * Adds a read for a fetch whose registers are those of the entry, and leaves it only its
 * description. The fetch of a buffer has the length that its cast gives.
 */
bool output_reads_add(struct output_recipe *recipe, struct value_fetch *fetch,
		      const struct point_context *here, struct error *error);
/* Appends the names of the registers that the recipe takes at the entry, or else at the return. */
void output_reads_put_registers(struct text *out, const struct output_recipe *recipe,
				const struct machine *machine, bool at_entry);

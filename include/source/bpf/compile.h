/* Turns every syscall's tree of fetches into the steps that the BPF program runs. */
#pragma once

#include "source/bpf/bpf_options.h"
#include "source/bpf/steps.h"

struct compiled_steps {
	struct step *steps;
	size_t first; /* those before it are blank */
	size_t count;
	struct step_table table; /* with every call in it, captured or not */
};

/* For both ABIs, and to lie from the index first on. Free the result with compiled_steps_destroy().
 */
struct compiled_steps *compile_steps(const struct bpf_options *options, size_t first);
void compiled_steps_destroy(struct compiled_steps *compiled);
/* Writes into the program's table the calls that are in captured, and clears the others. */
void compiled_steps_select(const struct compiled_steps *compiled,
			   const struct syscall_set *captured, struct step_table *table);

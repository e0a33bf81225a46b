/* The BPF program for the reader and the targets: the records in its rings, and its list. */
#pragma once

#include "source/bpf/program.h"

/* The program must outlive the source. */
struct source *bpf_rings_create(struct bpf_program_handle *program,
				const struct bpf_options *options, struct error *error);

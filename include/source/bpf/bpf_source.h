/* The BPF program as a source: the records in its rings, and its mirror of the pid list. */
#pragma once

#include "source/bpf/program.h"

/* The program must outlive the source. */
struct source *bpf_source_create(struct bpf_program_handle *program,
				 const struct bpf_capture_options *options, struct error *error);

/*
 * Gives syscalls the memory that the BPF capture copied. Each of its records comes just before the
 * tracefs record that it belongs to, and waits with its thread until that one claims it.
 */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder bpf_pieces_decoder;

/* The decoder's state, for the functions below. */
struct bpf_pieces;

/* Call one of these two for each entry and exit record, with the call if it is to have pieces. */
void bpf_pieces_claim_entry(const struct bpf_pieces *self, struct thread *thread, struct call *call,
			    uint64_t time);
void bpf_pieces_claim_exit(const struct bpf_pieces *self, struct thread *thread, struct call *call,
			   int64_t result, uint64_t time);

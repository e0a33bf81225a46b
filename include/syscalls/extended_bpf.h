/* Instructions in extended BPF, as bpf() loads them. */
#pragma once

#include "syscalls/view.h"

/* A struct bpf_insn. */
extern const struct object an_extended_instruction;

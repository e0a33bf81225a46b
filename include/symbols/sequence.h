/*
 * Knows the types that hold a pointer and a length: the strings and slices of C++, Rust and Go.
 */
#pragma once

#include "symbols/type.h"

struct sequence {
	uint64_t pointer_bit; /* where the two members lie */
	uint64_t length_bit;
	struct data_type element; /* void for text and bytes */
};

/*
 * Whether the type is such a one. with_libstdcxx says that a std::string which the debug info only
 * declares has that library's layout.
 */
bool sequence_of(struct data_type type, bool with_libstdcxx, struct sequence *out);

/* An address that a spec's POINT stands for, and the set of them. points.h finds them. */
#pragma once

#include "probes/code_set.h"
#include "probes/resolver.h"
#include "probes/spec.h"
#include "symbols/source.h"

enum route_kind {
	ROUTE_STUB,    /* of the PLT: the call has been made by then */
	ROUTE_JUMP,    /* through the slot, at the end of a function that is built with -fno-plt */
	ROUTE_CALL,    /* through the slot, likewise */
	ROUTE_POINTER, /* the function's address is taken, and calls through that cannot be seen */
};

/* One way in which a program gets to a function of a library. */
struct call_route {
	enum route_kind kind;
	const struct linkage_slot *slot;
	struct reference reference; /* of a stub, only the address */
};

struct point {
	char *function; /* as it is shown */
	/* Of the program or of the running kernel; NULL in code that has none. */
	const struct symbol *symbol;
	uint64_t address;
	uint64_t delay; /* the probe goes this many bytes later, where the registers are the same */
	uint32_t depth; /* but for the stack pointer, which is this much lower */
	bool is_spare;	/* a variant of an IFUNC that this machine does not pick by itself */
	bool is_entry;	/* of a real function, which can be timed */
	struct image *image; /* the program; or the kernel's debug file, once that is needed */
	struct source_point source;
	const char *operands; /* of a marker, else NULL */
	uint64_t semaphore;
	const struct call_route *route; /* of a library call, else NULL */
	char *declaration;		/* holds the names of the arguments of either */
};

struct points {
	struct resolver *resolver;
	const struct probe_scope *scope;
	const struct spec *spec;
	struct image *program; /* NULL for the kernel */
	bool is_imported; /* program is the library from which the spec's BINARY has the function */
	const struct symbols *symbols; /* the program's or the kernel's */
	const char *module;	       /* if the spec names one */
	struct code_set *code;
	struct point *items;
	size_t count;
	struct call_route *routes; /* of library calls */
	size_t route_count;
};

/*
 * Follows the control through a function, to tell its instructions from any data among them and to
 * find where it leaves. A breakpoint anywhere but at the start of an instruction would crash the
 * program or change its data, and the kernel does not check for that.
 */
#pragma once

#include "base/map.h"
#include "symbols/unwind_index.h"

enum flow_exit_kind {
	FLOW_RETURN,
	FLOW_JUMP,     /* to target */
	FLOW_BRANCH,   /* to target, perhaps */
	FLOW_RUN_ON,   /* past the end to target, if the compiler has not just known better */
	FLOW_SLOT,     /* a jump through the word at target */
	FLOW_COMPUTED, /* a jump through a pointer, with the frame given up */
};

struct flow_exit {
	enum flow_exit_kind kind;
	uint64_t address;
	uint64_t target;
};

struct function_flow {
	struct code_extent extent;
	uint8_t *marks;	  /* for each byte */
	bool is_sound;	  /* it reads as instructions from end to end */
	bool is_certain;  /* all of it that can run has been read */
	bool is_fragment; /* it is jumped to with a frame, and not called */
	bool has_switches;
	bool jumps_to_top; /* so that its first instruction may run more than once in a call */
	struct flow_exit *exits;
	size_t exit_count;
};

/* The functions of an image that have been read. Starts as all zeros but for the image. */
struct flows {
	struct image *image;
	struct map by_start;
};

/* The function around an address; NULL if neither a symbol nor the unwind table gives its bounds.
 */
struct function_flow *flows_at(struct flows *flows, uint64_t address);
/* The same, for an address that other code is known to jump to. That may add exits. */
struct function_flow *flows_enter(struct flows *flows, uint64_t address);
void flows_free(struct flows *flows);

/* Whether the address is known to begin an instruction of the function. */
bool flow_has_instruction(const struct function_flow *flow, uint64_t address);

/* Whether it is also known that no jump leads there, from the code that has been read. */
bool flow_only_runs_into(const struct function_flow *flow, uint64_t address);

/* What is known of an address apart from the code around it. */
enum voucher {
	VOUCHER_NONE,
	VOUCHER_USER, /* the spec insists */
	VOUCHER_FILE, /* a symbol, a marker or the line table has an instruction begin there */
};

/*
 * Checks that an instruction starts at address, and that the kernel can probe it. If not, the error
 * names the nearest addresses that would do: as offsets from base, unless that is 0.
 */
bool flows_check(struct flows *flows, uint64_t address, enum voucher voucher, uint64_t base,
		 struct error *error);

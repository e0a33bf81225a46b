/* Which nodes of the machine hold a process's pages. */
#include <linux/mempolicy.h>

#include "syscalls/families.h"
#include "syscalls/members.h"
#include "syscalls/newest.h"

#define MODE_BITS ((uint64_t)MPOL_MODE_FLAGS)
/* The words of a set of nodes that the fixed fetches take. */
#define USUAL_WORDS 16

static CONSTANTS(policies, "MPOL_", MPOL_DEFAULT, MPOL_PREFERRED, MPOL_BIND, MPOL_INTERLEAVE,
		 MPOL_LOCAL, MPOL_PREFERRED_MANY, MPOL_WEIGHTED_INTERLEAVE);
static CONSTANTS(policy_modifiers, "MPOL_", MPOL_F_STATIC_NODES, MPOL_F_RELATIVE_NODES,
		 MPOL_F_NUMA_BALANCING);
static CHOICE_AND_FLAGS(policy_modes, policies, ~MODE_BITS, policy_modifiers);
static CONSTANTS(policy_queries, "MPOL_", MPOL_F_NODE, MPOL_F_ADDR, MPOL_F_MEMS_ALLOWED);
static CONSTANTS(bind_flags, "MPOL_", MPOL_MF_STRICT, MPOL_MF_MOVE, MPOL_MF_MOVE_ALL);
static CONSTANTS(move_flags, "MPOL_", MPOL_MF_MOVE, MPOL_MF_MOVE_ALL);

SHOW(show_mode)
{
	print_flags(view, (value & ~MODE_BITS) < policies.count ? &policy_modes : &policy_modifiers,
		    value);
}

SHOW(show_node_word)
{
	print_padded_hex(view, "", value, 2 * view_word(view));
}

static TEXT_TYPE(as_mode, show_mode);
static TEXT_TYPE(as_node_word, show_node_word);
static WORD_SCALAR(a_node_word, as_node_word);
static SCALAR(a_mode, 4, as_mode);
/* A node, or why the page has none. */
static SCALAR(a_page_status, 4, as_error);

/* The kernel takes one bit fewer than it is told. */
SHOW(show_nodes)
{
	uint64_t told = view_length(view, item);
	unsigned bits = 8 * view_word(view);

	if (told == 1)
		print_address(view, value);
	else
		print_array(view, &a_node_word, value, told ? (told - 2) / bits + 1 : 0);
}

PLAN(plan_nodes)
{
	unsigned bits = 8 * plan_word(plan);
	struct operand words = operand_length(plan, item);

	words.offset = bits - 2;
	words.shift = (uint8_t)__builtin_ctz(bits);
	plan->base.usual = USUAL_WORDS;
	plan_array(plan, &a_node_word, words);
}

static POINTER_TYPE(as_nodes, show_nodes, plan_nodes);

#define NODES(name, count, ...) ARG(name, as_nodes, .length = (count), __VA_ARGS__)

static const struct row rows[] = {
	CALL(mbind, MEMORY, RET_INT, PTR(addr), ULONG(length), ARG(mode, as_mode),
	     NODES(nodemask, 4), ULONG(maxnode), FLAGS(flags, bind_flags)),
	CALL(set_mempolicy, MEMORY, RET_INT, ARG(mode, as_mode, .size = 4), NODES(nodemask, 2),
	     ULONG(maxnode)),
	CALL(get_mempolicy, MEMORY, RET_INT, OUT(mode, a_mode),
	     NODES(nodemask, 2, .flow = FLOW_BOTH), ULONG(maxnode), PTR(addr),
	     LONG_FLAGS(flags, policy_queries)),
	CALL(set_mempolicy_home_node, MEMORY, RET_INT, PTR(addr), ULONG(length), ULONG(home_node),
	     HEX(flags)),
	CALL(migrate_pages, MEMORY, RET_INT, PID(pid), ULONG(maxnode), NODES(old_nodes, 1),
	     NODES(new_nodes, 1)),
	CALL(move_pages, MEMORY, RET_INT, PID(pid), ULONG(count), ARRAY_IN(pages, an_address, 1),
	     ARRAY_IN(nodes, an_int, 1), ARRAY_IN(status, a_page_status, 1, .flow = FLOW_BOTH),
	     FLAGS(flags, move_flags)),
};

FAMILY(numa_family, rows);

#include "syscalls/classic_bpf.h"

#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/seccomp.h>

static CONSTANTS(classes, "BPF_", BPF_LD, BPF_LDX, BPF_ST, BPF_STX, BPF_ALU, BPF_JMP, BPF_RET,
		 BPF_MISC);
/* As in strace, these also name what only an extended program may hold. */
static CONSTANTS(sizes, "BPF_", BPF_W, BPF_H, BPF_B, BPF_DW);
static CONSTANTS(modes, "BPF_", BPF_IMM, BPF_ABS, BPF_IND, BPF_MEM, BPF_LEN, BPF_MSH, BPF_XADD);
static CONSTANTS(sources, "BPF_", BPF_K, BPF_X);
static CONSTANTS(operations, "BPF_", BPF_ADD, BPF_SUB, BPF_MUL, BPF_DIV, BPF_OR, BPF_AND, BPF_LSH,
		 BPF_RSH, BPF_NEG, BPF_MOD, BPF_XOR, BPF_MOV, BPF_ARSH, BPF_END);
static CONSTANTS(jumps, "BPF_", BPF_JA, BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET, BPF_JNE, BPF_JSGT,
		 BPF_JSGE, BPF_CALL, BPF_EXIT, BPF_JLT, BPF_JLE, BPF_JSLT, BPF_JSLE);
static CONSTANTS(results, "BPF_", BPF_K, BPF_X, BPF_A);
static CONSTANTS(moves, "BPF_", BPF_TAX, BPF_TXA);
static const struct constants no_names = {.unknown = "BPF_???"};
static CONSTANTS(areas, "SKF_", SKF_AD_OFF, SKF_NET_OFF, SKF_LL_OFF);
static CONSTANTS(extensions, "SKF_AD_", SKF_AD_PROTOCOL, SKF_AD_PKTTYPE, SKF_AD_IFINDEX,
		 SKF_AD_NLATTR, SKF_AD_NLATTR_NEST, SKF_AD_MARK, SKF_AD_QUEUE, SKF_AD_HATYPE,
		 SKF_AD_RXHASH, SKF_AD_CPU, SKF_AD_ALU_XOR_X, SKF_AD_VLAN_TAG,
		 SKF_AD_VLAN_TAG_PRESENT, SKF_AD_PAY_OFFSET, SKF_AD_RANDOM, SKF_AD_VLAN_TPID);
CONSTANTS(seccomp_actions, "SECCOMP_RET_", SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_KILL_THREAD,
	  SECCOMP_RET_TRAP, SECCOMP_RET_ERRNO, SECCOMP_RET_USER_NOTIF, SECCOMP_RET_TRACE,
	  SECCOMP_RET_LOG, SECCOMP_RET_ALLOW);

/* The fields that an opcode has beside its class. */
static const struct {
	const struct constants *names;
	uint16_t mask;
} parts[][2] = {
	[BPF_LD] = {{&sizes, BPF_SIZE(~0)}, {&modes, BPF_MODE(~0)}},
	[BPF_LDX] = {{&sizes, BPF_SIZE(~0)}, {&modes, BPF_MODE(~0)}},
	[BPF_ALU] = {{&sources, BPF_SRC(~0)}, {&operations, BPF_OP(~0)}},
	[BPF_JMP] = {{&sources, BPF_SRC(~0)}, {&jumps, BPF_OP(~0)}},
	[BPF_RET] = {{&results, BPF_RVAL(~0)}},
	[BPF_MISC] = {{&moves, BPF_MISCOP(~0)}},
};

static void print_opcode(struct view *view, uint16_t code)
{
	unsigned class = BPF_CLASS(code), rest = code & ~class;

	print_choice(view, &classes, class);
	for (size_t i = 0; i < 2 && parts[class][i].names; i++) {
		put(view, "|");
		print_choice(view, parts[class][i].names, code & parts[class][i].mask);
		rest &= ~parts[class][i].mask;
	}
	if (rest) {
		put(view, "|");
		print_choice(view, &no_names, rest);
	}
}

/* A load from below zero reads what the kernel knows of the packet. */
static void print_socket_operand(struct view *view, const struct sock_filter *instruction)
{
	bool absolute =
		BPF_CLASS(instruction->code) == BPF_LD && BPF_MODE(instruction->code) == BPF_ABS;
	uint32_t k = instruction->k;

	for (size_t i = 0; absolute && i < areas.count; i++) {
		uint32_t base = (uint32_t)areas.values[i];

		if (k < base)
			continue;
		print_choice(view, &areas, base);
		put(view, "+");
		if (base == (uint32_t)SKF_AD_OFF)
			print_choice(view, &extensions, k - base);
		else
			text_uint(view->out, k - base);
		return;
	}
	text_hex(view->out, k);
}

static void print_seccomp_operand(struct view *view, const struct sock_filter *instruction)
{
	if (BPF_CLASS(instruction->code) != BPF_RET) {
		text_hex(view->out, instruction->k);
		return;
	}
	print_choice(view, &seccomp_actions, instruction->k & SECCOMP_RET_ACTION_FULL);
	if (instruction->k & SECCOMP_RET_DATA)
		print_hex(view, "|", instruction->k & SECCOMP_RET_DATA);
}

static void print_instruction(struct view *view, const struct sock_filter *instruction,
			      void (*print_operand)(struct view *, const struct sock_filter *))
{
	bool jump = instruction->jt || instruction->jf;

	put(view, jump ? "BPF_JUMP(" : "BPF_STMT(");
	print_opcode(view, instruction->code);
	put(view, ", ");
	if (jump) {
		text_hex(view->out, instruction->k);
		print_hex(view, ", ", instruction->jt);
		print_hex(view, ", ", instruction->jf);
	} else {
		print_operand(view, instruction);
	}
	put(view, ")");
}

static void print_socket_instruction(struct view *view, const void *bytes)
{
	print_instruction(view, bytes, print_socket_operand);
}

static void print_seccomp_instruction(struct view *view, const void *bytes)
{
	print_instruction(view, bytes, print_seccomp_operand);
}

static OBJECT(a_socket_instruction, sizeof(struct sock_filter), print_socket_instruction);
static OBJECT(a_seccomp_instruction, sizeof(struct sock_filter), print_seccomp_instruction);

static void print_instructions(struct view *view, const struct object *kind, uint64_t address,
			       uint64_t count)
{
	if (view_abbreviated(view))
		print_address(view, address);
	else
		print_array_up_to(view, kind, address, count, BPF_MAXINSNS);
}

void print_socket_instructions(struct view *view, uint64_t address, uint64_t count)
{
	print_instructions(view, &a_socket_instruction, address, count);
}

void print_seccomp_instructions(struct view *view, uint64_t address, uint64_t count)
{
	print_instructions(view, &a_seccomp_instruction, address, count);
}

void plan_instructions(struct plan *plan, struct operand count)
{
	if (!plan->abbreviated)
		plan_elements(plan, count, sizeof(struct sock_filter), BPF_MAXINSNS);
}

SHOW(show_instructions)
{
	print_instructions(view, item->object, value, view_length(view, item));
}

PLAN(plan_counted_instructions)
{
	plan_instructions(plan, operand_length(plan, item));
}

static POINTER_TYPE(as_instructions, show_instructions, plan_counted_instructions);

#define RECORD struct sock_fprog
#define PROGRAM(kind) \
	UNSIGNED(len), MEMBER(filter, as_instructions, .object = &(kind), LENGTH_IN(len))
STRUCT(a_socket_filter, PROGRAM(a_socket_instruction));
STRUCT(a_seccomp_filter, PROGRAM(a_seccomp_instruction));
#undef RECORD

#include "syscalls/extended_bpf.h"

#include <linux/bpf.h>

#include "syscalls/newest.h"

static CONSTANTS(classes, "BPF_", BPF_LD, BPF_LDX, BPF_ST, BPF_STX, BPF_ALU, BPF_JMP, BPF_JMP32,
		 BPF_ALU64);
static CONSTANTS(sizes, "BPF_", BPF_W, BPF_H, BPF_B, BPF_DW);
static CONSTANTS(modes, "BPF_", BPF_IMM, BPF_ABS, BPF_IND, BPF_MEM, BPF_LEN, BPF_MSH, BPF_XADD,
		 BPF_MEMSX);
static CONSTANTS(sources, "BPF_", BPF_K, BPF_X);
static CONSTANTS(operations, "BPF_", BPF_ADD, BPF_SUB, BPF_MUL, BPF_DIV, BPF_OR, BPF_AND, BPF_LSH,
		 BPF_RSH, BPF_NEG, BPF_MOD, BPF_XOR, BPF_MOV, BPF_ARSH, BPF_END);
static CONSTANTS(jumps, "BPF_", BPF_JA, BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET, BPF_JNE, BPF_JSGT,
		 BPF_JSGE, BPF_CALL, BPF_EXIT, BPF_JLT, BPF_JLE, BPF_JSLT, BPF_JSLE, BPF_JCOND);
static CONSTANTS(registers, "BPF_REG_", BPF_REG_0, BPF_REG_1, BPF_REG_2, BPF_REG_3, BPF_REG_4,
		 BPF_REG_5, BPF_REG_6, BPF_REG_7, BPF_REG_8, BPF_REG_9, BPF_REG_10);

static void print_opcode(struct view *view, uint8_t code)
{
	unsigned class = BPF_CLASS(code);
	bool moves = class <= BPF_STX;

	print_choice(view, &classes, class);
	put(view, "|");
	print_choice(view, moves ? &sizes : &sources, moves ? BPF_SIZE(code) : BPF_SRC(code));
	put(view, "|");
	if (moves)
		print_choice(view, &modes, BPF_MODE(code));
	else
		print_choice(view, class == BPF_JMP || class == BPF_JMP32 ? &jumps : &operations,
			     BPF_OP(code));
}

static void print_instruction(struct view *view, const void *bytes)
{
	const struct bpf_insn *instruction = bytes;

	put(view, "{code=");
	print_opcode(view, instruction->code);
	put(view, ", dst_reg=");
	print_choice(view, &registers, instruction->dst_reg);
	put(view, ", src_reg=");
	print_choice(view, &registers, instruction->src_reg);
	print_int(view, ", off=", instruction->off);
	print_hex(view, ", imm=", (uint32_t)instruction->imm);
	put(view, "}");
}

OBJECT(an_extended_instruction, sizeof(struct bpf_insn), print_instruction);

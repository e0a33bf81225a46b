/* Finds the length of an x86 instruction, and where it sends control. It names nothing. */
#include <string.h>

#include "symbols/machine.h"

#define LONGEST 15

/*
 * What follows each opcode: . nothing, m ModRM, b 8 bits, w 16, d 32, z 16 or 32, v up to 64,
 * o an address, e 16 and 8, M and Z ModRM and b or z, f and g the same for TEST only.
 * E is ModRM and two bytes, D ModRM and four, F a far address. p is a prefix, x is invalid.
 */
static const char one_byte[] = "mmmmbz..mmmmbz.xmmmmbz..mmmmbz.."
			       "mmmmbzp.mmmmbzp.mmmmbzp.mmmmbzp."
			       "................................"
			       "..mmppppzZbM....bbbbbbbbbbbbbbbb"
			       "MZMMmmmmmmmmmmmm..........F....."
			       "oooo....bz......bbbbbbbbvvvvvvvv"
			       "MMw.mmMZe.w..b..mmmmbb..mmmmmmmm"
			       "bbbbbbbbddFb....p.pp..fg......mm";
static const char two_byte[] = "mmmmx.....x.xm.Mmmmmmmmmmmmmmmmm"
			       "mmmmxxxxmmmmmmmm......x.xxxxxxxx"
			       "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm"
			       "mmmmmmmmmmmmmmmmMMMMmmm.mmxxmmmm"
			       "ddddddddddddddddmmmmmmmmmmmmmmmm"
			       "...mMmmm...mMmmmmmmmmmmmmmMmmmmm"
			       "mmMmMMMm........mmmmmmmmmmmmmmmm"
			       "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm";

struct decoding {
	uint8_t bytes[2 * LONGEST + 8]; /* padded, so that only the final length needs a check */
	unsigned at;
	bool long_mode, wide, short_operand, short_address, unprobeable, ip_relative, is_vector;
	bool repeats_not, is_indexed;
	unsigned map; /* 0 for one-byte opcodes */
	uint8_t rex, opcode, modrm;
	unsigned extension; /* the middle of ModRM */
	int64_t displacement;
};

static void read_prefixes(struct decoding *in)
{
	for (; in->at < LONGEST; in->at++) {
		uint8_t byte = in->bytes[in->at];
		bool rex = in->long_mode && (byte & 0xf0) == 0x40;

		if (!rex && one_byte[byte] != 'p')
			break;
		in->rex = rex ? byte : 0;
		in->wide = in->rex & 8;
		in->repeats_not |= byte == 0xf2;
		in->short_operand |= byte == 0x66;
		in->short_address |= byte == 0x67;
		/* LOCK, and the segments other than FS and GS. */
		in->unprobeable |= byte == 0xf0 || (byte & 0xe7) == 0x26;
	}
}

static char read_opcode(struct decoding *in)
{
	uint8_t first = in->bytes[in->at++];
	uint8_t second = in->bytes[in->at];

	if ((first == 0xc4 || first == 0xc5 || first == 0x62) &&
	    (in->long_mode || second >= 0xc0)) {
		in->map = first == 0xc5 ? 1 : second & 7;
		in->at += first == 0x62 ? 3 : 1 + (first == 0xc4);
		/* Kernels take some vector instructions for jumps, and emulate them as such. */
		in->unprobeable = in->is_vector = true;
	} else if (first == 0x8f && (second & 0x1f) >= 8) {
		/* AMD's XOP, whose map says what immediate follows. */
		in->map = second & 0x1f;
		in->at += 2;
		in->unprobeable = true;
	} else if (first == 0x0f) {
		in->map = 1 + (second == 0x38) + 2 * (second == 0x3a);
		in->at += in->map > 1;
	} else {
		in->opcode = first;
		return one_byte[first];
	}
	in->opcode = in->bytes[in->at++];
	if (in->map == 1 && in->is_vector && (in->opcode & 0xfe) == 0x7a)
		return 'm';
	/* EXTRQ and INSERTQ. */
	if (in->map == 1 && !in->is_vector && in->opcode == 0x78 &&
	    (in->short_operand || in->repeats_not))
		return 'E';
	if (in->map == 1)
		return two_byte[in->opcode];
	if (in->map == 10)
		return 'D';
	return in->map == 3 || in->map == 8 ? 'M' : 'm';
}

static int64_t read_signed(struct decoding *in, unsigned size)
{
	uint64_t sign = size ? UINT64_C(1) << (8 * size - 1) : 0;
	uint64_t value = 0;

	for (unsigned i = 0; i < size; i++)
		value |= (uint64_t)in->bytes[in->at++] << 8 * i;
	return (int64_t)((value ^ sign) - sign);
}

static void read_modrm(struct decoding *in)
{
	uint8_t modrm = in->modrm = in->bytes[in->at++];
	unsigned mode = modrm >> 6;
	unsigned base = modrm & 7;

	in->extension = modrm >> 3 & 7;
	/* A move of a control or debug register ignores the mode. */
	if (mode == 3 || (in->map == 1 && (in->opcode & 0xfc) == 0x20))
		return;
	if (!in->long_mode && in->short_address) {
		in->at += !mode && base == 6 ? 2 : mode;
		return;
	}
	in->ip_relative = in->long_mode && !mode && base == 5;
	if (base == 4) {
		uint8_t scaled = in->bytes[in->at++];

		in->is_indexed = (scaled >> 3 & 7) != 4 || in->rex & 2;
		base = scaled & 7;
	}
	in->displacement = read_signed(in, mode == 2 || (!mode && base == 5) ? 4 : mode);
}

static unsigned immediate_size(const struct decoding *in, char form)
{
	unsigned operand = in->short_operand && !in->wide ? 2 : 4;

	switch (form) {
	case 'b':
	case 'M':
		return 1;
	case 'w':
	case 'E':
		return 2;
	case 'e':
		return 3;
	case 'd':
		return in->long_mode ? 4 : operand;
	case 'D':
		return 4;
	case 'F':
		return operand + 2;
	case 'z':
	case 'Z':
		return operand;
	case 'v':
		return in->wide ? 8 : operand;
	case 'o':
		return (in->long_mode ? 8U : 4U) >> in->short_address;
	case 'f':
		return in->extension < 2;
	case 'g':
		return in->extension < 2 ? operand : 0;
	default:
		return 0;
	}
}

static enum instruction_kind classify(const struct decoding *in, char form)
{
	uint8_t opcode = in->opcode;

	if (in->map)
		return form == 'd' ? INSTRUCTION_BRANCH : INSTRUCTION_OTHER;
	if (opcode == 0xc2 || opcode == 0xc3)
		return INSTRUCTION_RETURN;
	if (opcode == 0xe8 || (opcode == 0xff && in->extension == 2))
		return INSTRUCTION_CALL;
	if (opcode == 0xe9 || opcode == 0xeb)
		return INSTRUCTION_JUMP;
	/* The last is XBEGIN. */
	if ((opcode & 0xf0) == 0x70 || (opcode & 0xfc) == 0xe0 ||
	    (opcode == 0xc7 && in->modrm == 0xf8))
		return INSTRUCTION_BRANCH;
	if (opcode == 0xff && in->extension == 4)
		return in->ip_relative ? INSTRUCTION_JUMP_IMPORTED : INSTRUCTION_JUMP_COMPUTED;
	return opcode == 0x8d && in->ip_relative ? INSTRUCTION_ADDRESS : INSTRUCTION_OTHER;
}

static bool is_one_of(const struct decoding *in, const char *one_byte_opcodes,
		      const char *two_byte_opcodes)
{
	return in->opcode && in->map <= 1 && !in->is_vector &&
	       strchr(in->map ? two_byte_opcodes : one_byte_opcodes, in->opcode);
}

static void note_registers(const struct decoding *in, struct instruction *out)
{
	uint8_t first = (uint8_t)(1 + in->extension + (in->rex & 4) * 2);
	uint8_t second = (uint8_t)(in->modrm >= 0xc0 ? 1 + (in->modrm & 7) + (in->rex & 1) * 8 : 0);

	if (out->kind == INSTRUCTION_JUMP_COMPUTED)
		out->jumps_through = second;
	else if (!in->map && in->opcode == 0x01)
		out->adds_into = second;
	else if (!in->map && (in->opcode == 0x03 || (in->opcode == 0x8d && in->is_indexed)))
		out->adds_into = first;
	if (!in->map && (in->opcode == 0x89 || in->opcode == 0x8b || in->opcode == 0x8d)) {
		out->moves_into = in->opcode == 0x89 ? second : first;
		out->moves_from = in->opcode == 0x89 ? first : second;
	}
}

static bool decode(bool long_mode, const uint8_t *code, size_t size, uint64_t address,
		   struct instruction *out)
{
	struct decoding in = {.long_mode = long_mode};

	size = size < LONGEST ? size : LONGEST;
	memcpy(in.bytes, code, size);
	read_prefixes(&in);
	char form = read_opcode(&in);

	if (strchr("mMZfgED", form))
		read_modrm(&in);
	int64_t immediate = read_signed(&in, immediate_size(&in, form));

	*out = (struct instruction){.kind = classify(&in, form), .is_indexed = in.is_indexed};
	out->length = in.at;
	if (in.ip_relative || in.opcode != 0xff)
		out->target =
			address + in.at + (uint64_t)(in.ip_relative ? in.displacement : immediate);
	/* VMOVD, VMOVDQU, VMOVUPS and VPXOR; VPBROADCAST. */
	out->only_loads_vector =
		in.is_vector && in.opcode && in.map <= 2 &&
		strchr(in.map == 1 ? "\x6e\x6f\x10\xef" : "\x58\x78\x7a\x7c", in.opcode);
	out->uses_slot =
		in.ip_relative && !in.map && (out->kind == INSTRUCTION_CALL || in.opcode == 0x8b);
	out->reads_target = in.ip_relative && out->kind == INSTRUCTION_OTHER &&
			    !is_one_of(&in, "", "\x0d\x18\x1f");
	/* INT3, HLT and UD2. */
	out->traps = is_one_of(&in, "\xcc\xf4", "\x0b");
	out->is_padding =
		is_one_of(&in, "\xcc", "\x1f") || (is_one_of(&in, "\x90", "") && !(in.rex & 1));
	/*
	 * The kernel single-steps a copy of the instruction, with signals held back. PUSHF would
	 * save the trap flag, and a syscall (INT, SYSCALL, SYSENTER) could not be interrupted.
	 */
	out->unprobeable = in.unprobeable || out->traps || is_one_of(&in, "\x9c\xcd", "\x05\x34");
	note_registers(&in, out);
	return form != 'x' && form != 'p' && in.at <= size;
}

bool x86_64_decode(const uint8_t *code, size_t size, uint64_t address, struct instruction *out)
{
	return decode(true, code, size, address, out);
}

bool i386_decode(const uint8_t *code, size_t size, uint64_t address, struct instruction *out)
{
	return decode(false, code, size, address, out);
}

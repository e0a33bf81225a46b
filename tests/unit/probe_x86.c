/* A wrong length would put a breakpoint inside an instruction, so Zydis checks the decoder. */
#include <Zydis/Zydis.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "symbols/contents.h"
#include "symbols/insets.h"
#include "symbols/linkage.h"

#include <cmocka.h>

static enum instruction_kind kind_of(const ZydisDecodedInstruction *judged)
{
	bool is_far = judged->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;

	if (judged->mnemonic == ZYDIS_MNEMONIC_RET && !is_far)
		return INSTRUCTION_RETURN;
	if (judged->mnemonic == ZYDIS_MNEMONIC_CALL && !is_far)
		return INSTRUCTION_CALL;
	if (judged->mnemonic == ZYDIS_MNEMONIC_JMP && !is_far)
		return judged->raw.imm[0].is_relative ? INSTRUCTION_JUMP
						      : INSTRUCTION_JUMP_COMPUTED;
	return judged->raw.imm[0].is_relative ? INSTRUCTION_BRANCH : INSTRUCTION_OTHER;
}

static bool agrees(const struct instruction *ours, const ZydisDecodedInstruction *judged,
		   uint64_t address)
{
	enum instruction_kind kind = ours->kind;

	kind = kind == INSTRUCTION_JUMP_IMPORTED ? INSTRUCTION_JUMP_COMPUTED : kind;
	kind = kind == INSTRUCTION_ADDRESS ? INSTRUCTION_OTHER : kind;
	return ours->length == judged->length && kind == kind_of(judged) &&
	       (!judged->raw.imm[0].is_relative ||
		ours->target == address + judged->length + (uint64_t)judged->raw.imm[0].value.s);
}

/* Returns how many instructions there are. Bytes that Zydis refuses are data. */
static size_t check_code(const ZydisDecoder *judge, const struct image *image,
			 const struct segment *code)
{
	ZydisDecodedInstruction judged;
	struct instruction ours;
	size_t count = 0;

	for (uint64_t at = 0; at < code->size; at += judged.length) {
		const uint8_t *bytes = image->bytes + code->offset + at;
		uint64_t address = code->address + at;

		if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(judge, NULL, bytes, code->size - at,
								&judged)) ||
		    judged.encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX) {
			judged.length = 1;
			continue;
		}
		if (!image->machine->decode(bytes, code->size - at, address, &ours) ||
		    !agrees(&ours, &judged, address))
			fail_msg("misread %s at %#" PRIx64 " of %s",
				 ZydisMnemonicGetString(judged.mnemonic), address, image->path);
		count++;
	}
	return count;
}

/* Runs from one address to the other, and returns how much the stack has grown. */
static int64_t check_run(const ZydisDecoder *judge, const struct image *image, uint64_t at,
			 uint64_t end, uint16_t changed)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction judged;
	int64_t growth = 0;
	size_t size;

	for (; at < end; at += judged.length) {
		const uint8_t *bytes = image_bytes(image, at, &size);

		assert_true(ZYAN_SUCCESS(
			ZydisDecoderDecodeFull(judge, bytes, size, &judged, operands)));
		for (int i = 0; i < judged.operand_count; i++) {
			if (operands[i].type != ZYDIS_OPERAND_TYPE_REGISTER ||
			    !(operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
				continue;
			ZydisRegister whole = ZydisRegisterGetLargestEnclosing(
				ZYDIS_MACHINE_MODE_LONG_64, operands[i].reg.value);

			if (whole == ZYDIS_REGISTER_RSP && judged.mnemonic == ZYDIS_MNEMONIC_POP)
				growth -= 8;
			else if (whole == ZYDIS_REGISTER_RSP)
				growth += (judged.mnemonic == ZYDIS_MNEMONIC_SUB ? 1 : -1) *
					  operands[1].imm.value.s;
			else if (ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64)
				assert_true(changed >> ZydisRegisterGetId(whole) & 1);
			else
				assert_true(operands[i].reg.value == ZYDIS_REGISTER_RFLAGS ||
					    judged.mnemonic == ZYDIS_MNEMONIC_JNZ);
		}
	}
	assert_int_equal(at, end);
	return growth;
}

/* Returns how many insets there are. */
static size_t check_insets(const ZydisDecoder *judge, struct image *image)
{
	const struct code_extent *frames;
	size_t count = 0;

	for (size_t i = image_frames(image, &frames); i--;) {
		struct flows flows = {.image = image};
		const struct function_flow *flow = flows_at(&flows, frames[i].start);
		struct inset inset;

		if (flow && inset_of_entry(image, flow, &inset) && ++count)
			assert_int_equal(check_run(judge, image, flow->extent.start, inset.address,
						   inset.changed),
					 inset.depth);
		for (size_t j = 0; flow && j < flow->exit_count; j++)
			if (flow->exits[j].kind == FLOW_RETURN &&
			    inset_of_return(image, flow, flow->exits[j].address, &inset) && ++count)
				assert_int_equal(-check_run(judge, image, inset.address,
							    flow->exits[j].address, inset.changed),
						 inset.depth);
		flows_free(&flows);
	}
	return count;
}

/* The first of the paths that exists is read. */
static void every_instruction_is_read_right(void **state)
{
	struct image *image = NULL;
	struct segment section;
	struct error error;
	ZydisDecoder judge;
	const char *name;
	size_t count = 0;
	glob_t found;

	if (glob(*state, GLOB_BRACE, NULL, &found) == 0)
		image = image_open(open(*found.gl_pathv, O_RDONLY | O_CLOEXEC), *found.gl_pathv, "",
				   NULL, &error);
	globfree(&found);
	if (!image) {
		skip();
		return;
	}
	if (image->machine->word == sizeof(uint64_t))
		ZydisDecoderInit(&judge, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	else
		ZydisDecoderInit(&judge, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
	for (size_t i = 1; image_section(image, i, &name, &section); i++)
		count += section.executable ? check_code(&judge, image, &section) : 0;
	if (image->machine->word == sizeof(uint64_t))
		assert_true(check_insets(&judge, image) > 100);
	image_close(image);
	assert_true(count > 100000);
}

#define LIBRARIES "/usr/lib/x86_64-linux-gnu/"
#define READS(what, paths) \
	{ \
		.name = "every_instruction_of_" what "_is_read_right", \
		.test_func = every_instruction_is_read_right, .initial_state = (paths) \
	}

int main(void)
{
	const struct CMUnitTest tests[] = {
		READS("libc", LIBRARIES "libc.so.6"),
		READS("the_32_bit_libc", "/usr/lib32/libc.so.6"),
		READS("libstdc++", LIBRARIES "libstdc++.so.6"),
		READS("node", "{" LIBRARIES "libnode.so.*,/usr/bin/node}"),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

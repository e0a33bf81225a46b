/* A branch that is not known as one hides the code that it leads to. objdump checks the decoder. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "symbols/machine.h"

#include <cmocka.h>

#ifdef __aarch64__
#define LIBC "/lib/aarch64-linux-gnu/libc.so.6"
#else
#define LIBC "/usr/aarch64-linux-gnu/lib/libc.so.6"
#endif

static int kind_of(const char *mnemonic)
{
	static const struct {
		const char *mnemonic;
		int kind;
	} kinds[] = {
		{"ret", INSTRUCTION_RETURN},	   {"bl", INSTRUCTION_CALL},
		{"blr", INSTRUCTION_CALL},	   {"b", INSTRUCTION_JUMP},
		{"br", INSTRUCTION_JUMP_COMPUTED}, {"cbz", INSTRUCTION_BRANCH},
		{"cbnz", INSTRUCTION_BRANCH},	   {"tbz", INSTRUCTION_BRANCH},
		{"tbnz", INSTRUCTION_BRANCH},
	};

	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (!strcmp(kinds[i].mnemonic, mnemonic))
			return kinds[i].kind;
	return strncmp(mnemonic, "b.", 2) ? 0 : INSTRUCTION_BRANCH;
}

/* The address stands just before the symbol, as in "tbz w0, #3, 271a0 <abort+0x20>". */
static uint64_t target_of(const char *operands)
{
	const char *at = strstr(operands, " <");

	assert_non_null(at);
	while (at[-1] != ' ' && at[-1] != '\t')
		at--;
	return strtoull(at, NULL, 16);
}

/* ADDRESS:<tab>WORD <tab>MNEMONIC<tab>OPERANDS. Returns whether the line tests a bit. */
static bool check_line(const char *line)
{
	char *at;
	uint64_t address = strtoull(line, &at, 16);
	struct instruction instruction;
	char mnemonic[16] = "";

	if (*at != ':' || at[1] != '\t')
		return false;
	uint32_t word = (uint32_t)strtoul(at + 2, &at, 16);

	at += strspn(at, " \t");
	snprintf(mnemonic, sizeof(mnemonic), "%.*s", (int)strcspn(at, " \t\n"), at);
	assert_true(aarch64_decode((const uint8_t *)&word, sizeof(word), address, &instruction));
	if ((int)instruction.kind != kind_of(mnemonic))
		fail_msg("kind %d for %s", instruction.kind, line);
	if (instruction.kind == INSTRUCTION_BRANCH || instruction.kind == INSTRUCTION_JUMP)
		assert_int_equal(instruction.target, target_of(at));
	return !strcmp(mnemonic, "tbz") || !strcmp(mnemonic, "tbnz");
}

static void every_branch_of_libc_is_known_with_its_target(void **state)
{
	/* NOLINTNEXTLINE(cert-env33-c) */
	FILE *listing = popen("aarch64-linux-gnu-objdump -d " LIBC " 2>/dev/null", "r");
	size_t bit_tests = 0;
	char line[512];

	(void)state;
	assert_non_null(listing);
	while (fgets(line, sizeof(line), listing))
		bit_tests += check_line(line);
	if (pclose(listing))
		skip();
	assert_true(bit_tests > 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_branch_of_libc_is_known_with_its_target),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

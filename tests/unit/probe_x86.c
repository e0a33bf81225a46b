/* A wrong length would put a breakpoint inside an instruction, so objdump checks the decoder. */
#include <dlfcn.h>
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

/* ADDRESS:<tab>BYTES<tab>MNEMONIC OPERANDS. Returns whether the line was an instruction. */
static bool check_line(char *line, bool long_mode)
{
	char *at;
	uint64_t address = strtoull(line, &at, 16);
	char *text = *at == ':' && at[1] == '\t' ? strchr(at + 2, '\t') : NULL;
	struct instruction instruction;
	uint8_t code[32] = {0};
	unsigned length = 0;

	if (!text++ || strstr(text, "(bad)"))
		return false;
	for (at += 2; *at != ' ' && *at != '\t' && length < sizeof(code); at++)
		code[length++] = (uint8_t)strtoul(at, &at, 16);
	/* objdump joins FWAIT to what follows it. */
	if (code[0] == 0x9b)
		return false;
	if (!(long_mode ? x86_64_decode : i386_decode)(code, sizeof(code), address, &instruction) ||
	    instruction.length != length ||
	    (instruction.kind == INSTRUCTION_RETURN) !=
		    (!strncmp(text, "ret", 3) || strstr(text, "z ret")) ||
	    (instruction.kind == INSTRUCTION_JUMP &&
	     instruction.target != strtoull(text + strlen("jmp"), NULL, 16)))
		fail_msg("misread %s", line);
	return true;
}

static void check_file(const char *path, bool long_mode)
{
	char *command = xasprintf("objdump -dw -j .text '%s' 2>/dev/null", path);
	FILE *listing = popen(command, "r"); /* NOLINT(cert-env33-c) */
	size_t checked = 0;
	char line[1024];

	free(command);
	while (listing && fgets(line, sizeof(line), listing))
		checked += check_line(line, long_mode);
	if (!listing || pclose(listing) != 0)
		skip();
	assert_true(checked > 100000);
}

static void every_instruction_of_libc_is_read_right(void **state)
{
	Dl_info libc;

	(void)state;
#ifndef __x86_64__
	skip();
#endif
	assert_true(dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &libc));
	check_file(libc.dli_fname, true);
}

static void so_is_that_of_the_32_bit_libc(void **state)
{
	(void)state;
	check_file("/usr/lib32/libc.so.6", false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_instruction_of_libc_is_read_right),
		cmocka_unit_test(so_is_that_of_the_32_bit_libc),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

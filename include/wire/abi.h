/* The calling conventions that a syscall can be made in. The values are stored in recordings. */
#pragma once

enum abi {
	ABI_X86_64,
	ABI_I386,
	ABI_AARCH64,
	ABI_ARM,
	ABI_COUNT,
};

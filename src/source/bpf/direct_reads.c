#include "source/bpf/direct_reads.h"

#include <linux/bpf.h>
#include <string.h>

#include "source/bpf/steps.h"

uint32_t direct_reads_enable(void *elf, size_t size, const struct btf *kernel)
{
	const struct bpf_insn placeholder = {BPF_JMP | BPF_CALL, .imm = CAST_PLACEHOLDER};
	struct bpf_insn cast = {
		BPF_JMP | BPF_CALL, .src_reg = BPF_PSEUDO_KFUNC_CALL,
		.imm = btf__find_by_name_kind(kernel, "bpf_rdonly_cast", BTF_KIND_FUNC)};
	/* Any struct serves that begins with an integer of 64 bits. */
	int type = btf__find_by_name_kind(kernel, "timespec64", BTF_KIND_STRUCT);
	char *end = (char *)elf + size;

	if (cast.imm <= 0 || type <= 0)
		return 0;
	for (char *at = elf; (at = memmem(at, (size_t)(end - at), &placeholder, sizeof(cast)));)
		at = mempcpy(at, &cast, sizeof(cast));
	return (uint32_t)type;
}

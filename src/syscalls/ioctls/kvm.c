/* The requests of KVM. Registers are decoded only by a build for x86, whose headers have them. */
#include <linux/kvm.h>

#include "ioctl_constants.h"
#include "syscalls/ioctls.h"
#include "syscalls/newest.h"

static const struct constants extensions = {KVM_CAPABILITIES};
static CONSTANTS(memory_flags, "KVM_MEM_", KVM_MEM_LOG_DIRTY_PAGES, KVM_MEM_READONLY,
		 KVM_MEM_GUEST_MEMFD);

#define RECORD struct kvm_userspace_memory_region
static STRUCT(a_region, UNSIGNED(slot), ANY_OF(flags, memory_flags), HEXED(guest_phys_addr),
	      UNSIGNED(memory_size), HEXED(userspace_addr));
#undef RECORD

#ifdef __x86_64__
static CONSTANTS(leaf_flags, "KVM_CPUID_FLAG_", KVM_CPUID_FLAG_SIGNIFCANT_INDEX,
		 KVM_CPUID_FLAG_STATEFUL_FUNC, KVM_CPUID_FLAG_STATE_READ_NEXT);

#define RECORD struct kvm_regs
static STRUCT(all_registers, HEXED(rax), HEXED(rbx), HEXED(rcx), HEXED(rdx), HEXED(rsi), HEXED(rdi),
	      HEXED(rsp), HEXED(rbp), HEXED(r8), HEXED(r9), HEXED(r10), HEXED(r11), HEXED(r12),
	      HEXED(r13), HEXED(r14), HEXED(r15), HEXED(rip), HEXED(rflags));

static void print_registers(struct view *view, const void *bytes)
{
	const RECORD *registers = bytes;

	if (!view_abbreviated(view)) {
		print_object(view, &all_registers, bytes);
		return;
	}
	print_hex(view, "{rax=", registers->rax);
	print_hex(view, ", ..., rsp=", registers->rsp);
	print_hex(view, ", rbp=", registers->rbp);
	print_hex(view, ", ..., rip=", registers->rip);
	print_hex(view, ", rflags=", registers->rflags);
	put(view, "}");
}

static OBJECT(some_registers, sizeof(RECORD), print_registers);
#undef RECORD
#define RECORD struct kvm_segment
static STRUCT(a_segment, HEXED(base), UNSIGNED(limit), UNSIGNED(selector), UNSIGNED(type),
	      UNSIGNED(present), UNSIGNED(dpl), UNSIGNED(db), UNSIGNED(s), UNSIGNED(l), UNSIGNED(g),
	      UNSIGNED(avl));
#undef RECORD
#define RECORD struct kvm_dtable
static STRUCT(a_table, HEXED(base), UNSIGNED(limit));
#undef RECORD
#define RECORD struct kvm_sregs
#define SEGMENT(name) NESTED(name, a_segment, DETAIL)
static STRUCT(special_registers, NESTED(cs, a_segment), SEGMENT(ds), SEGMENT(es), SEGMENT(fs),
	      SEGMENT(gs), SEGMENT(ss), SEGMENT(tr), SEGMENT(ldt), NESTED(gdt, a_table, DETAIL),
	      NESTED(idt, a_table, DETAIL), UNSIGNED(cr0, DETAIL), UNSIGNED(cr2, DETAIL),
	      UNSIGNED(cr3, DETAIL), UNSIGNED(cr4, DETAIL), UNSIGNED(cr8, DETAIL),
	      UNSIGNED(efer, DETAIL), HEXED(apic_base, DETAIL),
	      ELEMENTS(interrupt_bitmap, a_hex_u64, DETAIL));
#undef RECORD
#define RECORD struct kvm_cpuid_entry2
static STRUCT(a_leaf, HEXED(function), HEXED(index), ANY_OF(flags, leaf_flags), HEXED(eax),
	      HEXED(ebx), HEXED(ecx), HEXED(edx));
#undef RECORD
#define RECORD struct kvm_cpuid2
SHOW(show_leaves)
{
	if (view_abbreviated(view))
		put(view, view_length(view, item) ? "[...]" : "[]");
	else
		as_array.print(view, item, value);
}

static POINTER_TYPE(as_leaves, show_leaves, plan_detailed_array);
static STRUCT(some_leaves, UNSIGNED(nent),
	      TRAILING(entries, as_leaves, .object = &a_leaf, LENGTH_IN(nent)));
#undef RECORD
#endif

static const struct variant cases[] = {
	CASE(KVM_CHECK_EXTENSION, LONG_CHOICE(arg, extensions)),
	CASE_RETURNING(KVM_CREATE_VM, RET_FD, HEX(arg)),
	CASE_RETURNING(KVM_CREATE_VCPU, RET_FD, UINT(arg)),
	SETS(KVM_SET_USER_MEMORY_REGION, a_region),
#ifdef __x86_64__
	GETS(KVM_GET_REGS, some_registers),
	SETS(KVM_SET_REGS, some_registers),
	GETS(KVM_GET_SREGS, special_registers),
	SETS(KVM_SET_SREGS, special_registers),
	GETS(KVM_GET_SUPPORTED_CPUID, some_leaves),
	GETS(KVM_GET_EMULATED_CPUID, some_leaves),
	SETS(KVM_SET_CPUID2, some_leaves),
#endif
};

REQUESTS(kvm_requests, cases);

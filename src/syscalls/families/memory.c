/* Mappings and their protection. */
#include <linux/fcntl.h>
#include <linux/membarrier.h>
#include <linux/memfd.h>
#include <linux/mman.h>
#include <linux/userfaultfd.h>
#include <sys/param.h>
#include <sys/swap.h>
#include <unistd.h>

#include "syscalls/families.h"
#include "syscalls/newest.h"

/* The kernel reads no more of the name. */
#define MEMFD_NAME_SIZE 250

/* Only x86's headers have this. */
#ifndef MAP_32BIT
#define MAP_32BIT 0x40
#endif
/* The kernel exports no header with these. */
#define SWAP_FLAG_DISCARD_ONCE 0x20000
#define SWAP_FLAG_DISCARD_PAGES 0x40000
#define MMAP2_UNIT 4096

static CONSTANTS(arm_protections, "PROT_", PROT_NONE, PROT_READ, PROT_WRITE, PROT_EXEC, PROT_SEM,
		 PROT_GROWSDOWN, PROT_GROWSUP, PROT_BTI, PROT_MTE);
static const struct constants protections = {CONSTANT_LIST("PROT_", PROT_NONE, PROT_READ,
							   PROT_WRITE, PROT_EXEC, PROT_SEM,
							   PROT_GROWSDOWN, PROT_GROWSUP),
					     .on_arm = &arm_protections};
static CONSTANTS(map_types, "MAP_", MAP_FILE, MAP_SHARED, MAP_PRIVATE, MAP_SHARED_VALIDATE,
		 MAP_DROPPABLE);
static CONSTANTS(map_modifiers, "MAP_", MAP_FIXED, MAP_ANONYMOUS, MAP_32BIT, MAP_NORESERVE,
		 MAP_POPULATE, MAP_NONBLOCK, MAP_GROWSDOWN, MAP_DENYWRITE, MAP_EXECUTABLE,
		 MAP_LOCKED, MAP_STACK, MAP_HUGETLB, MAP_SYNC, MAP_FIXED_NOREPLACE, MAP_ABOVE4G);
static CONSTANTS(arm_map_modifiers, "MAP_", MAP_FIXED, MAP_ANONYMOUS, MAP_NORESERVE, MAP_POPULATE,
		 MAP_NONBLOCK, MAP_GROWSDOWN, MAP_DENYWRITE, MAP_EXECUTABLE, MAP_LOCKED, MAP_STACK,
		 MAP_HUGETLB, MAP_SYNC, MAP_FIXED_NOREPLACE);
static CHOICE_AND_FLAGS(map_flags, map_types, MAP_TYPE, map_modifiers);
static CHOICE_AND_FLAGS(arm_map_flags, map_types, MAP_TYPE, arm_map_modifiers);
static CONSTANTS(remap_flags, "MREMAP_", MREMAP_MAYMOVE, MREMAP_FIXED, MREMAP_DONTUNMAP);
static CONSTANTS(sync_flags, "MS_", MS_SYNC, MS_ASYNC, MS_INVALIDATE);
static CONSTANTS(lock_flags, "MLOCK_", MLOCK_ONFAULT);
static CONSTANTS(lock_all_flags, "MCL_", MCL_CURRENT, MCL_FUTURE, MCL_ONFAULT);
static CONSTANTS(advice, "MADV_", MADV_NORMAL, MADV_RANDOM, MADV_SEQUENTIAL, MADV_WILLNEED,
		 MADV_DONTNEED, MADV_FREE, MADV_REMOVE, MADV_DONTFORK, MADV_DOFORK, MADV_MERGEABLE,
		 MADV_UNMERGEABLE, MADV_HUGEPAGE, MADV_NOHUGEPAGE, MADV_DONTDUMP, MADV_DODUMP,
		 MADV_WIPEONFORK, MADV_KEEPONFORK, MADV_COLD, MADV_PAGEOUT, MADV_POPULATE_READ,
		 MADV_POPULATE_WRITE, MADV_DONTNEED_LOCKED, MADV_COLLAPSE, MADV_HWPOISON,
		 MADV_SOFT_OFFLINE, MADV_GUARD_INSTALL, MADV_GUARD_REMOVE);
static CONSTANTS(key_rights, "PKEY_", PKEY_DISABLE_ACCESS, PKEY_DISABLE_WRITE,
		 PKEY_DISABLE_EXECUTE);
static CONSTANTS(memfd_flags, "MFD_", MFD_CLOEXEC, MFD_ALLOW_SEALING, MFD_HUGETLB, MFD_NOEXEC_SEAL,
		 MFD_EXEC);
static CONSTANTS(barrier_commands, "MEMBARRIER_CMD_", MEMBARRIER_CMD_QUERY, MEMBARRIER_CMD_GLOBAL,
		 MEMBARRIER_CMD_GLOBAL_EXPEDITED, MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED,
		 MEMBARRIER_CMD_PRIVATE_EXPEDITED, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED,
		 MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE,
		 MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE,
		 MEMBARRIER_CMD_PRIVATE_EXPEDITED_RSEQ,
		 MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_RSEQ, MEMBARRIER_CMD_GET_REGISTRATIONS);
static CONSTANTS(shadow_flags, "SHADOW_STACK_", SHADOW_STACK_SET_TOKEN, SHADOW_STACK_SET_MARKER);
static CONSTANTS(barrier_flags, "MEMBARRIER_CMD_FLAG_", MEMBARRIER_CMD_FLAG_CPU);
static CONSTANTS(fault_flags, "UFFD_", UFFD_USER_MODE_ONLY, O_NONBLOCK, O_CLOEXEC);
static CONSTANTS_OR(secret_flags, NULL, O_CLOEXEC);
static CONSTANTS(swap_flags, "SWAP_FLAG_", SWAP_FLAG_PREFER, SWAP_FLAG_DISCARD,
		 SWAP_FLAG_DISCARD_ONCE, SWAP_FLAG_DISCARD_PAGES);

/* The flags, and then the size of a huge page from their top bits. */
static void print_with_page_size(struct view *view, const struct constants *table, uint64_t value,
				 const char *shift_name)
{
	uint64_t size = value >> HUGETLB_FLAG_ENCODE_SHIFT & HUGETLB_FLAG_ENCODE_MASK;
	uint64_t flags = (uint32_t)value & ~(size << HUGETLB_FLAG_ENCODE_SHIFT);
	size_t start = view->out->len;

	if (flags || table->choice || !size)
		constant_print_flags(view->out, CONSTANTS_NAMED, table, flags);
	if (size) {
		print_uint(view, view->out->len > start ? "|" : "", size);
		put(view, shift_name);
	}
	if (value || table->choice)
		constant_restyle(view->out, start, view->style->constants, (int64_t)value,
				 text_hex);
}

SHOW(show_map_flags)
{
	print_with_page_size(view, abi_is_arm(view->call->abi) ? &arm_map_flags : &map_flags, value,
			     "<<MAP_HUGE_SHIFT");
}

SHOW(show_memfd_flags)
{
	print_with_page_size(view, &memfd_flags, value, "<<MFD_HUGE_SHIFT");
}

SHOW(show_memfd_name)
{
	print_string(view, value, MIN(view->style->string_limit, MEMFD_NAME_SIZE));
}

SHOW(show_page_offset)
{
	text_hex(view->out, value * MMAP2_UNIT);
}

SHOW(show_swap_flags)
{
	if (value & ~(uint64_t)SWAP_FLAG_PRIO_MASK) {
		print_flags(view, &swap_flags, value & ~(uint64_t)SWAP_FLAG_PRIO_MASK);
		put(view, "|");
	}
	text_uint(view->out, value & SWAP_FLAG_PRIO_MASK);
}

/* Only the lowest bit of a page's byte has a meaning. */
SHOW(show_resident)
{
	text_uint(view->out, value & 1);
}

static TEXT_TYPE(as_resident, show_resident);
static SCALAR(a_page_state, 1, as_resident);

SHOW(show_page_states)
{
	uint64_t page = (uint64_t)getpagesize();

	print_array(view, &a_page_state, value, (view_length(view, item) + page - 1) / page);
}

PLAN(plan_page_states)
{
	struct operand pages = operand_length(plan, item);

	pages.offset = (uint32_t)getpagesize() - 1;
	pages.shift = (uint8_t)__builtin_popcount(pages.offset);
	plan_array(plan, &a_page_state, pages);
}

static POINTER_TYPE(as_page_states, show_page_states, plan_page_states);
static FLAT_TYPE(as_memfd_name, show_memfd_name, plan_limited_string);
static TEXT_TYPE(as_map_flags, show_map_flags);
static TEXT_TYPE(as_memfd_flags, show_memfd_flags);
static TEXT_TYPE(as_page_offset, show_page_offset);
static TEXT_TYPE(as_swap_flags, show_swap_flags);

#define RANGE PTR(addr), ULONG(length)
#define MAPPING RANGE, LONG_FLAGS(prot, protections), ARG(flags, as_map_flags), FD(fd)

static const struct item barriers = {
	.name = "", .type = &as_noted_flags, .constants = &barrier_commands};
static const struct variant barrier_cases[] = {CASE_RETURNING(MEMBARRIER_CMD_QUERY, &barriers)};
static const struct variant remap_cases[] = {CASE(MREMAP_MAYMOVE | MREMAP_FIXED, PTR(new_address))};

static const struct row rows[] = {
	CALL(brk, MEMORY, RET_HEX, PTR(addr)),
	CALL(mmap, MEMORY | DESC, RET_HEX, MAPPING, HEX(offset)),
	CALL(mmap2, MEMORY | DESC, RET_HEX, MAPPING, ARG(offset, as_page_offset)),
	CALL(munmap, MEMORY, RET_INT, RANGE),
	CALL(mremap, MEMORY, RET_HEX, PTR(old_address), ULONG(old_size), ULONG(new_size),
	     LONG_FLAGS(flags, remap_flags),
	     BY_COMMAND(3, MREMAP_MAYMOVE | MREMAP_FIXED, remap_cases)),
	CALL(mprotect, MEMORY, RET_INT, RANGE, LONG_FLAGS(prot, protections)),
	CALL(pkey_mprotect, MEMORY, RET_INT, RANGE, LONG_FLAGS(prot, protections), INT(pkey)),
	CALL(pkey_alloc, 0, RET_INT, HEX(flags), LONG_FLAGS(access_rights, key_rights)),
	CALL(pkey_free, 0, RET_INT, INT(pkey)),
	CALL(mseal, MEMORY, RET_INT, RANGE, HEX(flags)),
	CALL(map_shadow_stack, MEMORY, RET_HEX, RANGE, FLAGS(flags, shadow_flags)),
	CALL(msync, MEMORY, RET_INT, RANGE, FLAGS(flags, sync_flags)),
	CALL(mincore, MEMORY, RET_INT, RANGE,
	     ARG(vec, as_page_states, .length = 1, .flow = FLOW_OUT)),
	CALL(madvise, MEMORY, RET_INT, RANGE, CHOICE(advice, advice)),
	CALL(process_madvise, DESC, RET_INT, FD(pidfd), ARRAY_IN(iovec, a_remote_iovec, 2),
	     ULONG(vlen), CHOICE(advice, advice), XINT(flags)),
	CALL(process_mrelease, DESC, RET_INT, FD(pidfd), XINT(flags)),
	CALL(mlock, MEMORY, RET_INT, RANGE),
	CALL(mlock2, MEMORY, RET_INT, RANGE, FLAGS(flags, lock_flags)),
	CALL(munlock, MEMORY, RET_INT, RANGE),
	CALL(mlockall, MEMORY, RET_INT, FLAGS(flags, lock_all_flags)),
	CALL(munlockall, MEMORY, RET_INT),
	CALL(remap_file_pages, MEMORY, RET_INT, RANGE, LONG_FLAGS(prot, protections), ULONG(pgoff),
	     ARG(flags, as_map_flags)),
	CALL(memfd_create, DESC, RET_FD, ARG(name, as_memfd_name),
	     ARG(flags, as_memfd_flags, .size = 4)),
	CALL(memfd_secret, DESC, RET_FD, FLAGS(flags, secret_flags)),
	CALL(userfaultfd, DESC, RET_FD, FLAGS(flags, fault_flags)),
	CALL(membarrier, 0, RET_INT, CHOICE(cmd, barrier_commands), FLAGS(flags, barrier_flags),
	     INT(cpu_id, IF_SET(1, MEMBARRIER_CMD_FLAG_CPU)),
	     BY_COMMAND(0, UINT32_MAX, barrier_cases)),
	CALL(swapon, FILES, RET_INT, PATH(path), ARG(swapflags, as_swap_flags, .size = 4)),
	CALL(swapoff, FILES, RET_INT, PATH(path)),
};

FAMILY(memory_family, rows);

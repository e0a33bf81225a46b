/* The layouts are those of <sys/user.h>, of which a build has only its own machine's. */
#include "syscalls/registers.h"

#include <elf.h>
#include <sys/param.h>

/* Registers that follow each other and are of one size; or one array, if count is not 0. */
struct register_run {
	const char *names; /* parted by spaces; NULL ends a list */
	uint16_t size;
	uint16_t count;
};

#define RUNS(...) ((const struct register_run[]){__VA_ARGS__, {0}})

static const struct register_run *const sets[ABI_COUNT][NT_FPREGSET + 1] = {
	[ABI_X86_64][NT_PRSTATUS] =
		RUNS({"r15 r14 r13 r12 rbp rbx r11 r10 r9 r8 rax rcx rdx rsi rdi "
		      "orig_rax rip cs eflags rsp ss fs_base gs_base ds es fs gs",
		      8, 0}),
	[ABI_X86_64][NT_FPREGSET] =
		RUNS({"cwd swd ftw fop", 2, 0}, {"rip rdp", 8, 0}, {"mxcsr mxcr_mask", 4, 0},
		     {"st_space", 4, 32}, {"xmm_space", 4, 64}, {"padding", 4, 24}),
	[ABI_I386][NT_PRSTATUS] =
		RUNS({"ebx ecx edx esi edi ebp eax xds xes xfs xgs orig_eax eip xcs eflags esp xss",
		      4, 0}),
	[ABI_I386][NT_FPREGSET] = RUNS({"cwd swd twd fip fcs foo fos", 4, 0}, {"st_space", 4, 20}),
	[ABI_AARCH64][NT_PRSTATUS] = RUNS({"regs", 8, 31}, {"sp pc pstate", 8, 0}),
	[ABI_ARM][NT_PRSTATUS] = RUNS({"uregs", 4, 18}),
};

/* Its registers by the names of <sys/reg.h>, and then its other members. */
static const struct user_area {
	const struct register_run *registers;
	const struct register_run *members;
} user_areas[ABI_COUNT] = {
	[ABI_X86_64] =
		{RUNS({"R15 R14 R13 R12 RBP RBX R11 R10 R9 R8 RAX RCX RDX RSI RDI ORIG_RAX RIP "
		       "CS EFL RSP",
		       8, 0},
		      {"SS", 8, 7}),
		 RUNS({"u_fpvalid", 8, 0}, {"i387", 4, 128},
		      {"u_tsize u_dsize u_ssize start_code start_stack signal reserved u_ar0 "
		       "u_fpstate magic",
		       8, 0},
		      {"u_comm", 1, 32}, {"u_debugreg", 8, 8})},
	[ABI_I386] = {RUNS({"EBX ECX EDX ESI EDI EBP EAX DS ES FS GS ORIG_EAX EIP CS EFL UESP SS",
			    4, 0}),
		      RUNS({"u_fpvalid", 4, 0}, {"i387", 4, 27},
			   {"u_tsize u_dsize u_ssize start_code start_stack signal reserved u_ar0 "
			    "u_fpstate magic",
			    4, 0},
			   {"u_comm", 1, 32}, {"u_debugreg", 4, 8})},
};

/* Walks the registers of a list. It starts with only run set. */
struct register_cursor {
	const struct register_run *run;
	const char *name;
	size_t name_size;
	size_t offset;
	size_t size;
};

static bool next_register(struct register_cursor *at)
{
	at->offset += at->size;
	if (at->name && at->name[at->name_size]) {
		at->name += at->name_size + 1;
	} else {
		at->run += at->name != NULL;
		at->name = at->run->names;
	}
	if (!at->name)
		return false;
	at->name_size = strcspn(at->name, " ");
	at->size = (size_t)at->run->size * MAX(at->run->count, 1);
	return true;
}

static const struct register_run *runs_of(enum abi abi, uint32_t set)
{
	return set < COUNT_OF(sets[abi]) ? sets[abi][set] : NULL;
}

size_t register_set_size(enum abi abi, uint32_t set)
{
	struct register_cursor at = {.run = runs_of(abi, set)};

	while (at.run && next_register(&at))
		continue;
	return at.offset;
}

static void print_value(struct view *view, const uint8_t *bytes, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, bytes, size);
	text_hex(view->out, value);
}

void print_registers(struct view *view, const void *bytes, size_t unit, size_t count)
{
	size_t shown = MIN(count, view_array_limit(view));

	put(view, "[");
	for (size_t i = 0; i < shown; i++) {
		print_value(view, (const uint8_t *)bytes + i * unit, unit);
		put(view, i + 1 < count ? ", " : "");
	}
	put(view, shown < count ? "...]" : "]");
}

void print_register_set(struct view *view, uint32_t set, uint64_t address, uint64_t size)
{
	size_t known = MIN(size, register_set_size(view->call->abi, set));
	struct register_cursor at = {.run = runs_of(view->call->abi, set)};
	struct span bytes = {0};

	if (known && size % view_word(view) == 0)
		bytes = view_struct(view, view->time, address, known);
	if (!bytes.data) {
		print_address(view, address);
		return;
	}
	while (next_register(&at) && at.offset < known) {
		put(view, at.offset ? ", " : "{");
		text_add(view->out, at.name, at.name_size);
		put(view, "=");
		if (at.run->count)
			print_registers(view, bytes.data + at.offset, at.run->size,
					MIN(at.size, known - at.offset) / at.run->size);
		else
			print_value(view, bytes.data + at.offset, at.size);
	}
	put(view, size > known ? ", ...}" : "}");
}

/* Moves to what holds the offset; or past the list's end, and returns false. */
static bool seek(struct register_cursor *at, uint64_t offset)
{
	while (next_register(at))
		if (offset < at->offset + at->size)
			return true;
	return false;
}

/* Appends nothing for an offset past the struct. */
static void name_offset(struct view *view, const struct user_area *area, uint64_t offset)
{
	struct register_cursor at = {.run = area->registers};

	if (seek(&at, offset)) {
		text_printf(view->out, "%u*%.*s", view_word(view), (int)at.name_size, at.name);
	} else {
		at = (struct register_cursor){.run = area->members, .offset = at.offset};
		if (!seek(&at, offset)) {
			put(view, offset == at.offset ? "sizeof(struct user)" : "");
			return;
		}
		text_printf(view->out, "offsetof(struct user, %.*s)", (int)at.name_size, at.name);
	}
	if (offset > at.offset)
		print_uint(view, "+", offset - at.offset);
}

static void put_address(struct text *out, uint64_t address)
{
	if (address)
		text_hex(out, address);
	else
		text_put(out, "NULL");
}

void print_user_offset(struct view *view, uint64_t offset)
{
	const struct user_area *area = &user_areas[view->call->abi];
	size_t start = view->out->len;

	if (area->registers)
		name_offset(view, area, offset);
	if (view->out->len == start)
		print_address(view, offset);
	else
		constant_restyle(view->out, start, view->style->constants, (int64_t)offset,
				 put_address);
}

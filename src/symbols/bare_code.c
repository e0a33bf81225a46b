#include "symbols/bare_code.h"

#include <elf.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "symbols/code.h"
#include "symbols/rule_draft.h"

/* The loader's first instructions have no table. */
#define ENTRY_CODE_SIZE 64
#define CALL_LENGTH_MAX 8
#define ARM64_SP 31
#define X86_SP 7

/* The code that ends a signal handler, and where the kernel has put the registers by then. */
static const struct handler_end {
	unsigned elf;
	const char *code;
	size_t size;
	unsigned saved; /* bytes above the stack pointer */
	uint8_t sp, count;
	uint8_t places[UNWIND_REGISTERS + 1]; /* of each register, and then of the counter */
} handler_ends[] = {
	/* mov x8, #139; svc #0. They follow a siginfo, part of a ucontext, and a fault's address.
	 */
	{EM_AARCH64,
	 "\x68\x11\x80\xd2\x01\0\0\xd4",
	 8,
	 128 + 176 + 8,
	 ARM64_SP,
	 32,
	 {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
	  17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32}},
	/* mov $15, %rax; syscall. They follow part of a ucontext. */
	{EM_X86_64,
	 "\x48\xc7\xc0\x0f\0\0\0\x0f\x05",
	 9,
	 40,
	 X86_SP,
	 16,
	 {13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7, 16}},
};

static struct code_window window_at(const struct image *image, uint64_t address)
{
	const struct segment *segment = code_segment(image, address);

	return segment ? (struct code_window){{image->bytes + segment->offset, segment->size},
					      segment->address}
		       : (struct code_window){0};
}

/* Whether the address lies in that code, or with returns_here at its end. */
static bool is_in_handler_end(const struct handler_end *end, struct code_window code,
			      uint64_t address, bool returns_here)
{
	uint64_t offset = address - code.address;
	uint64_t from = offset - MIN(offset, end->size - !returns_here);
	uint64_t to = MIN(offset + end->size, code.bytes.size);

	return from < to && memmem(code.bytes.data + from, to - from, end->code, end->size);
}

static void add_saved(struct text *steps, const struct handler_end *end, unsigned reg,
		      enum unwind_action action)
{
	rule_add(steps, UNWIND_REGISTER, end->sp, end->saved + end->places[reg] * sizeof(uint64_t));
	rule_add(steps, UNWIND_LOAD, 0, 0);
	rule_add(steps, action, reg % UNWIND_REGISTERS, 0);
}

bool bare_code_ends_handler(struct text *steps, const struct image *image, uint64_t address,
			    bool returns_here)
{
	for (const struct handler_end *end = handler_ends;
	     end < handler_ends + COUNT_OF(handler_ends); end++) {
		if (end->elf != image->machine->elf ||
		    !is_in_handler_end(end, window_at(image, address - returns_here), address,
				       returns_here))
			continue;
		add_saved(steps, end, end->sp, UNWIND_SET_BASE);
		add_saved(steps, end, end->count, UNWIND_SET_RETURN);
		for (unsigned reg = 0; reg < end->count; reg++)
			add_saved(steps, end, reg, UNWIND_SET_REGISTER);
		return true;
	}
	return false;
}

/* All of V8's own code that has no table keeps frame pointers, once it has a frame at all. */
static bool has_v8(struct image *image)
{
	return image_mentions(image, (const char *const[]){"_ZN2v88internal", NULL});
}

enum unwind_kind bare_code_rule(struct text *steps, struct image *image, uint64_t address,
				bool returns_here)
{
	const struct symbol *function = symbols_at(image_symbols(image), address - returns_here);
	struct code_window code = window_at(image, address - returns_here);

	if (address - returns_here - image->entry < ENTRY_CODE_SIZE &&
	    (!function || function->address == image->entry))
		return UNWIND_OUTERMOST;
	bool is_v8 = has_v8(image);

	if (is_v8 && returns_here)
		return UNWIND_CHECKED_POINTER;
	if (image->machine->elf != EM_X86_64)
		return UNWIND_NONE;
	enum frame_finding finding = x86_frame_derive(steps, code, address, returns_here);

	/* Its handlers of bytecodes have no frame, and each ends by a jump to the next. */
	if (finding == FRAME_RETURNS || (is_v8 && finding == FRAME_IF_TAIL_JUMP))
		return UNWIND_DERIVED;
	steps->len = 0;
	/* Only in a call is it sure that such a function has not given its frame up yet. */
	return finding == FRAME_BY_POINTER ||
			       (returns_here && function &&
				x86_frame_has_pointer(code, function->address, address))
		       ? UNWIND_CHECKED_POINTER
		       : UNWIND_NONE;
}

bool bare_code_follows_call(const struct image *image, uint64_t address)
{
	struct instruction call;

	for (unsigned length = 2; length <= CALL_LENGTH_MAX; length++)
		if (code_decode(image, address - length, &call) && call.kind == INSTRUCTION_CALL &&
		    call.length == length)
			return true;
	return false;
}

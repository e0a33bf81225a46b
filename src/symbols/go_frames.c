#include "symbols/go_frames.h"

#include <elf.h>

#include "base/alloc.h"
#include "symbols/go_table.h"
#include "symbols/rule_draft.h"

#define RUNTIME "runtime."

/* By DWARF's numbers. */
enum {
	I386_SP = 4,
	X86_64_FP = 6,
	X86_64_SP,
	ARM64_LINK = 30,
	ARM64_STACK,
};

/* The functions of the runtime whose callers are not simply above them. */
static const struct special_function {
	const char *name;
	enum unwind_kind kind;
	uint8_t flags;
} specials[] = {
	{"goexit", UNWIND_OUTERMOST, 0},
	{"mstart", UNWIND_OUTERMOST, 0},
	{"rt0_go", UNWIND_OUTERMOST, 0},
	{"mcall", UNWIND_OUTERMOST, 0}, /* the scheduler runs for no goroutine */
	{"systemstack", UNWIND_TO_GOROUTINE, 0},
	{"asmcgocall", UNWIND_TO_GOROUTINE, 0},
	{"systemstack_switch", UNWIND_CALL, UNWIND_STANDS_IN},
	{"morestack", UNWIND_NONE, 0}, /* the thread may have another goroutine by now */
	{"cgocallback", UNWIND_NONE, 0},
	{"clone", UNWIND_DERIVED, 0}, /* only the child has a new stack */
	{"sigpanic", UNWIND_INJECTED, 0},
	{"asyncPreempt", UNWIND_INJECTED, 0},
};

static const struct special_function *special_named(const char *name)
{
	for (size_t i = 0; !strncmp(name, RUNTIME, strlen(RUNTIME)) && i < COUNT_OF(specials); i++)
		if (!strcmp(name + strlen(RUNTIME), specials[i].name))
			return &specials[i];
	return NULL;
}

static void add_x86_steps(struct text *steps, uint64_t size, unsigned word)
{
	rule_add(steps, UNWIND_REGISTER, word == sizeof(uint64_t) ? X86_64_SP : I386_SP,
		 size + word);
	rule_add(steps, UNWIND_SET_BASE, 0, 0);
	rule_add(steps, UNWIND_BASE, 0, -(uint64_t)word);
	rule_add(steps, UNWIND_LOAD, 0, 0);
	rule_add(steps, UNWIND_SET_RETURN, 0, 0);
	if (!size)
		return;
	rule_add(steps, UNWIND_UNKNOWN, 0, 0);
	rule_add(steps, UNWIND_SET_REGISTER, X86_64_FP, 0);
}

/* A function that has a frame keeps its return address at the bottom. */
static void add_arm64_steps(struct text *steps, uint64_t size)
{
	rule_add(steps, UNWIND_REGISTER, ARM64_STACK, size);
	rule_add(steps, UNWIND_SET_BASE, 0, 0);
	rule_add(steps, UNWIND_REGISTER, size ? ARM64_STACK : ARM64_LINK, 0);
	if (size)
		rule_add(steps, UNWIND_LOAD, 0, 0);
	rule_add(steps, UNWIND_SET_RETURN, 0, 0);
	rule_add(steps, UNWIND_UNKNOWN, 0, 0);
	rule_add(steps, UNWIND_SET_REGISTER, ARM64_LINK, 0);
}

bool go_frames_rule(struct text *steps, struct unwind_rule *head, struct image *image,
		    uint64_t address, bool returns_here)
{
	bool is_arm = image->machine->elf == EM_AARCH64;
	struct go_place place;

	if (!image->is_go || !go_table_place(image, address - returns_here, &place))
		return false;
	const struct special_function *special = special_named(place.function);

	head->kind = special ? special->kind : UNWIND_CALL;
	head->flags |= special ? special->flags : 0;
	/* On Arm an injected call moves the stack pointer of the function that it interrupts. */
	if (is_arm && head->kind == UNWIND_INJECTED)
		head->kind = UNWIND_NONE;
	if (!special && place.changes_stack)
		head->kind = image->machine->elf == EM_X86_64 && returns_here && place.frame_size
				     ? UNWIND_FRAME_POINTER
				     : UNWIND_NONE;
	if (is_arm)
		add_arm64_steps(steps, (uint64_t)place.frame_size);
	else
		add_x86_steps(steps, (uint64_t)place.frame_size, image->machine->word);
	return true;
}

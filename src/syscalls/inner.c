#include "syscalls/inner.h"

#include "syscalls/row.h"

/* The cases of a row that has nothing before them. */
static const struct variants *cases_of(const struct syscall *syscall)
{
	const struct item *first = syscall_row(syscall)->args;

	return first->name && !first->type ? first->variants : NULL;
}

static const struct variant *inner_case(const struct call *call)
{
	const struct variants *variants = call->syscall ? cases_of(call->syscall) : NULL;

	for (size_t i = 0; variants && i < variants->count; i++) {
		const struct variant *variant = &variants->cases[i];

		if (variant->inner &&
		    variant->command == (call->args[variants->arg] & variants->mask))
			return variant;
	}
	return NULL;
}

bool syscall_unpack(const struct call *call, const struct syscall *syscall, uint64_t address,
		    uint64_t args[6])
{
	uint32_t words[6] = {0};

	if (!memory_read(&call->memory, MEMORY_BEFORE, (uint32_t)address, words,
			 syscall_arg_count(syscall) * sizeof(*words)))
		return false;
	for (size_t i = 0; i < COUNT_OF(words); i++)
		args[i] = words[i];
	return true;
}

void syscall_find_inner(struct call *call)
{
	const struct variant *variant = inner_case(call);

	call->inner = variant ? syscall_by_name(variant->inner) : NULL;
	if (!variant ||
	    (variant->packed && !syscall_unpack(call, call->inner, call->args[1], call->args)))
		return;
	call->name = syscall_name(call->inner);
	if (variant->packed)
		call->syscall = call->inner;
}

bool syscall_is_outer(const struct syscall *syscall)
{
	const struct variants *variants = cases_of(syscall);

	for (size_t i = 0; variants && i < variants->count; i++)
		if (variants->cases[i].inner)
			return true;
	return false;
}

void syscall_set_add_outer(struct syscall_set *set)
{
	for (size_t row = 0; row < syscall_count(); row++) {
		const struct variants *variants = cases_of(syscall_at(row));

		for (size_t i = 0; variants && i < variants->count; i++)
			if (variants->cases[i].inner &&
			    syscall_set_has(set, syscall_by_name(variants->cases[i].inner)))
				syscall_set_add(set, syscall_at(row));
	}
}

#include "syscalls/inner.h"

#include "syscalls/row.h"

/* The cases of a row that has nothing before them. */
static const struct variants *cases_of(const struct syscall *syscall)
{
	const struct item *first = syscall_row(syscall)->args;

	return first->name && !first->type ? first->variants : NULL;
}

const struct syscall *syscall_inner(const struct call *call)
{
	const struct variants *variants = call->syscall ? cases_of(call->syscall) : NULL;

	for (size_t i = 0; variants && i < variants->count; i++) {
		const struct variant *variant = &variants->cases[i];

		if (variant->inner &&
		    variant->command == (call->args[variants->arg] & variants->mask))
			return syscall_by_name(variant->inner);
	}
	return NULL;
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

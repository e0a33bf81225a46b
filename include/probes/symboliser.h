/*
 * Gives the function, the file and the line for an address in this machine's kernel or in a
 * process, as stacks need them.
 */
#pragma once

#include "model/call.h"
#include "probes/compiled_code.h"

struct symboliser;
struct unwind_rule;

/*
 * debuginfo is the value of --debuginfo, or NULL. It must outlast the symboliser. With parameters,
 * the name of a C++ function ends with their types.
 */
struct symboliser *symboliser_create(const char *debuginfo, bool parameters);
void symboliser_destroy(struct symboliser *symboliser);
/* Its part for the code that no file has. */
struct compiled_code *symboliser_compiled(struct symboliser *symboliser);
/* A traced process has had this root folder. */
void symboliser_add_root(struct symboliser *symboliser, const char *root);

/*
 * Fills in what can be found about an address in the kernel. The strings last until the next call.
 * returns_here says that it is a return address: the function and the line are then those of the
 * call before it.
 */
void symboliser_kernel(struct symboliser *symboliser, uint64_t address, bool returns_here,
		       struct frame *frame);
/*
 * The same in a process, which may have exited. Depth 0 is the innermost function there. If that is
 * inlined, the frame says so, and the next depth gives the function around it.
 */
void symboliser_user(struct symboliser *symboliser, const struct code_place *place, unsigned depth,
		     struct frame *frame);
/* How to unwind from there, with no key, for the caller to free. Never NULL. */
struct unwind_rule *symboliser_rule(struct symboliser *symboliser, const struct code_place *place);
/* Gives what python_version() says of a mapped file. False if that cannot be read. */
bool symboliser_python(struct symboliser *symboliser, int32_t pid, const struct mapping *mapping,
		       uint32_t *version);

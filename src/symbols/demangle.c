#include "symbols/demangle.h"

#ifdef HAVE_LIBIBERTY

/*
 * libiberty has an xrealloc() of its own, with other parameters. So base/alloc.h stays out of this
 * file, and only the callback functions are used, which link to nothing of the kind.
 */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/* libiberty refuses long names to spare the stack, which has room for longer ones. */
#define NAME_LIMIT 16384

static void append(const char *bytes, size_t size, void *out)
{
	text_add(out, bytes, size);
}

bool demangle_into(struct text *out, const char *symbol, bool parameters)
{
	int options = parameters ? DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP : 0;

	out->len = 0;
	/* Rust's older names are valid C++ names too. */
	if (rust_demangle_callback(symbol, 0, append, out))
		return true;
	out->len = 0;
	if (strlen(symbol) < NAME_LIMIT)
		options |= DMGL_NO_RECURSE_LIMIT;
	return cplus_demangle_v3_callback(symbol, options, append, out);
}

#else

bool demangle_into(struct text *out, const char *symbol, bool parameters)
{
	(void)out, (void)symbol, (void)parameters;
	return false;
}

#endif

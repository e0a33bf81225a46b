/* Knows the kernel's and the programs' symbols and types. Loads each only when it is needed. */
#pragma once

#include "base/error.h"
#include "probes/scope.h"

struct image;
struct kernel_types;
struct resolver;
struct symbols;

struct resolver *resolver_create(void);
void resolver_destroy(struct resolver *resolver);

/* What these return belongs to the resolver. */
struct image *resolver_binary(struct resolver *resolver, const char *binary,
			      const struct probe_scope *scope, struct error *error);
struct symbols *resolver_kernel_symbols(struct resolver *resolver, struct error *error);
/* Reads the symbols again if modules came or went. Earlier pointers to them become invalid. */
void resolver_refresh(struct resolver *resolver);
struct kernel_types *resolver_kernel_types(struct resolver *resolver);
/* The debug file of a module, or of the kernel itself if module is NULL. */
struct image *resolver_kernel_image(struct resolver *resolver, const char *module,
				    const char *debuginfo, struct error *error);
/* The program of the command, or of the first running target; NULL if there is none to read. */
struct image *resolver_program(struct resolver *resolver, const struct probe_scope *scope);
/* Whether a spec's BINARY names a loaded module of the kernel, and no file of the targets. */
bool resolver_is_module(const char *binary, const struct probe_scope *scope);

/*
 * The resolver holds the symbols and types of the kernel and of programs. It loads each when it is
 * first needed, and keeps it for later probes.
 */
#pragma once

#include "base/error.h"
#include "probes/scope.h"

struct code_set;
struct debuginfod;
struct image;
struct kernel_types;
struct resolver;
struct symbols;

/* Loads nothing yet. */
struct resolver *resolver_create(void);
/* Frees the resolver, and all that the functions below have returned. */
void resolver_destroy(struct resolver *resolver);
/* For a resolver of what the user names: has it ask these servers, which it takes over. */
void resolver_allow_fetching(struct resolver *resolver, struct debuginfod *servers);
/* Those, or NULL. */
struct debuginfod *resolver_servers(const struct resolver *resolver);

/* The image that a spec's BINARY means, or NULL if it cannot be found or read. */
struct image *resolver_binary(struct resolver *resolver, const char *binary,
			      const struct probe_scope *scope, struct error *error);
/* The library from which an image will get a function; NULL if it does not import that. */
struct image *resolver_import(struct resolver *resolver, struct image *importer, const char *name,
			      const struct probe_scope *scope);
/* The file whose function of this name the loader will give to an image, which may be itself. */
struct image *resolver_provider(struct resolver *resolver, struct image *importer, const char *name,
				const struct probe_scope *scope);
/* The machine code that has been read of its images. */
struct code_set *resolver_code(struct resolver *resolver);
/* The symbols of the running kernel and its modules, or NULL if they cannot be read. */
struct symbols *resolver_kernel_symbols(struct resolver *resolver, struct error *error);
/*
 * Has the kernel's symbols read again if modules came or went, and any file if debug info has been
 * fetched meanwhile. Pointers to the kernel's old ones become invalid.
 */
void resolver_refresh(struct resolver *resolver);
/* The kernel's types. Never NULL: a kernel without BTF shows when one is asked for. */
struct kernel_types *resolver_kernel_types(struct resolver *resolver);
/* The debug file of a module, or of the kernel itself if module is NULL. NULL if there is none. */
struct image *resolver_kernel_image(struct resolver *resolver, const char *module,
				    const char *debuginfo, struct error *error);
/* The program of the command, or of the first running target; NULL if there is none to read. */
struct image *resolver_program(struct resolver *resolver, const struct probe_scope *scope);
/* Whether a spec's BINARY names a loaded module of the kernel, and no file of the targets. */
bool resolver_is_module(const char *binary, const struct probe_scope *scope);

#include "probes/tls_table.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "symbols/linkage.h"

#define SESSION " session=$arg1:x64"
#define COUNTED SESSION " count=$arg3:u32 "
#define BY_RESULT COUNTED "$retval:s32 buf=$arg2:bytes[$retval]"
#define BY_POINTER COUNTED "$retval:s32 buf=$arg2:bytes[$retval*+0($arg4)]"
/* A tls.Conn begins with its net.Conn, which for TCP and Unix holds a pointer to a net.netFD. */
#define NET_FD "(+0(+8($arg1))):s32 "
#define OF_GO \
	COUNTED "fd=+16" NET_FD "family=+56" NET_FD "type=+64" NET_FD \
		"$retval:s32 buf=$arg2:bytes[$retval]"
#define NO_TEXT SESSION
#define READS "tls_read", SITE_TLS_READS
#define WRITES "tls_write", SITE_TLS_WRITES
/* These only show which socket a session has. */
#define UNSHOWN "tls", 0

/*
 * NSS exports none of its own functions, so the calls of NSPR that lead there are probed, in each
 * file that sets up TLS. Those are on descriptors of the type PR_DESC_LAYERED.
 */
#define OF_NSS BY_RESULT " if +0(+0($arg1)):u32 == 4"
#define NSS_SETUP "SSL_ImportFD"

const char *const tls_libraries[] = {"libssl.so.3", "libssl.so.1.1", "libgnutls.so.30", NULL};

static const struct tls_function {
	const char *name;
	const char *arguments;
	const char *alias;
	uint32_t flags;
	const char *under; /* a function that it only passes its calls to, where that exists */
} functions[] = {
	{"SSL_read", BY_RESULT, READS, NULL},
	{"SSL_write", BY_RESULT, WRITES, NULL},
	{"SSL_read_ex", BY_POINTER, READS | SITE_TLS_SUCCEEDS, NULL},
	{"SSL_write_ex", BY_POINTER, WRITES | SITE_TLS_SUCCEEDS, NULL},
	{"SSL_do_handshake", "%entry" SESSION, UNSHOWN, NULL},
	{"SSL_set_fd", "%entry" SESSION " fd=$arg2:u32", UNSHOWN | SITE_TLS_BINDS, NULL},
	{"gnutls_record_recv", BY_RESULT, READS, NULL},
	{"gnutls_record_recv_seq", BY_RESULT, READS, NULL},
	{"gnutls_record_send", BY_RESULT, WRITES, "gnutls_record_send2"},
	{"gnutls_record_send2", BY_RESULT, WRITES, NULL},
	{"gnutls_record_uncork", NO_TEXT, UNSHOWN | SITE_TLS_WRITES, NULL},
	{"gnutls_handshake", NO_TEXT, UNSHOWN, NULL},
	{"PR_Read" SPEC_CALLS, OF_NSS, READS, NULL},
	{"PR_Write" SPEC_CALLS, OF_NSS, WRITES, NULL},
	{"PR_Recv" SPEC_CALLS, OF_NSS, READS, NULL},
	{"PR_Send" SPEC_CALLS, OF_NSS, WRITES, NULL},
	{"crypto/tls.(*Conn).Read", OF_GO, READS, NULL},
	{"crypto/tls.(*Conn).Write", OF_GO, WRITES, NULL},
};

/* A library exports them. Only in a program are they worth a search of all symbols. */
static bool defines(struct image *image, const char *name)
{
	if (image->soname)
		return image_export(image, name, NULL, NULL);
	const struct symbol *symbol = symbols_named(image_symbols(image), name, NULL, NULL);

	return symbol && symbol->is_function;
}

static bool has(struct image *image, const struct tls_function *function)
{
	char *name = xmemdup(function->name, strcspn(function->name, "@"));
	bool found = strchr(function->name, '@')
			     ? image_imports(image, NSS_SETUP) && image_imports(image, name)
			     : defines(image, name) &&
				       !(function->under && defines(image, function->under));

	free(name);
	return found && image->machine->word == sizeof(uint64_t);
}

bool tls_table_covers(const char *binary, const struct probe_scope *scope)
{
	struct resolver *resolver = resolver_create();
	struct image *image = resolver_binary(resolver, binary, scope, &(struct error){0});
	bool covers = false;

	for (size_t i = 0; image && !covers && i < COUNT_OF(functions); i++)
		covers = has(image, &functions[i]);
	resolver_destroy(resolver);
	return covers;
}

/* Moves the sites of part into the plan. */
static void take_sites(struct probe_plan *plan, struct probe_plan *part, uint32_t flags,
		       uint32_t limit)
{
	plan->file = part->file;
	for (size_t i = 0; i < part->file_count; i++)
		probe_plan_add_file(plan, part->files[i]);
	for (struct planned_site *site = part->sites; site < part->sites + part->count; site++) {
		site->description.flags |= SITE_TLS | flags;
		site->recipe.reads[0].limit = site->recipe.count ? limit : 0;
		ARRAY_PUSH(plan->sites, plan->count, *site);
	}
	part->count = 0;
}

bool tls_table_plan(struct probe_plan *plan, struct resolver *resolver, const char *binary,
		    const struct probe_scope *scope, uint32_t limit, struct text *remarks,
		    struct error *error)
{
	struct image *image = resolver_binary(resolver, binary, scope, error);
	bool ok = image;

	for (const struct tls_function *function = functions;
	     ok && function < functions + COUNT_OF(functions); function++) {
		if (!has(image, function))
			continue;
		char *text = xasprintf("%s=file:%s%s", function->alias, function->name,
				       function->arguments);
		struct probe_plan part = {0};
		struct spec spec;

		ok = spec_parse(&spec, text, error);
		if (ok) {
			free(spec.binary);
			spec.binary = xstrdup(binary);
			ok = probe_plan_make(&part, resolver, &spec, scope, remarks, error);
			spec_free(&spec);
		}
		take_sites(plan, &part, function->flags, limit);
		probe_plan_free(&part);
		free(text);
	}
	return ok && (plan->count || fail(error, "it has no function of TLS"));
}

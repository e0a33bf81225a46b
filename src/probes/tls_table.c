#include "probes/tls_table.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "symbols/code.h"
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

/* NSS exports none of its functions, but has a PRIOMethods with them. That begins with this. */
#define NSS_LAYERED 4
#define NSS_METHODS 19
#define NSS_EXPORT "SSL_ImportFD"

const char *const tls_libraries[] = {"libssl.so.3", "libssl.so.1.1", "libgnutls.so.30",
				     "libssl3.so", NULL};

static const struct tls_function {
	const char *name;
	const char *arguments;
	const char *alias;
	uint32_t flags;
	unsigned method;   /* its place in the table of NSS, if it has no name */
	const char *under; /* a function that it only passes its calls to, where that exists */
} functions[] = {
	{"SSL_read", BY_RESULT, READS, 0, NULL},
	{"SSL_write", BY_RESULT, WRITES, 0, NULL},
	{"SSL_read_ex", BY_POINTER, READS | SITE_TLS_SUCCEEDS, 0, NULL},
	{"SSL_write_ex", BY_POINTER, WRITES | SITE_TLS_SUCCEEDS, 0, NULL},
	{"SSL_do_handshake", "%entry" SESSION, UNSHOWN, 0, NULL},
	{"SSL_set_fd", "%entry" SESSION " fd=$arg2:u32", UNSHOWN | SITE_TLS_BINDS, 0, NULL},
	{"gnutls_record_recv", BY_RESULT, READS, 0, NULL},
	{"gnutls_record_recv_seq", BY_RESULT, READS, 0, NULL},
	{"gnutls_record_send", BY_RESULT, WRITES, 0, "gnutls_record_send2"},
	{"gnutls_record_send2", BY_RESULT, WRITES, 0, NULL},
	{"gnutls_record_uncork", NO_TEXT, UNSHOWN | SITE_TLS_WRITES, 0, NULL},
	{"gnutls_handshake", NO_TEXT, UNSHOWN, 0, NULL},
	{NULL, BY_RESULT, READS, 2, NULL},
	{NULL, BY_RESULT, WRITES, 3, NULL},
	{NULL, BY_RESULT, READS, 17, NULL},
	{NULL, BY_RESULT, WRITES, 18, NULL},
	{"crypto/tls.(*Conn).Read", OF_GO, READS, 0, NULL},
	{"crypto/tls.(*Conn).Write", OF_GO, WRITES, 0, NULL},
};

/* A library exports them. Only in a program are they worth a search of all symbols. */
static bool defines(struct image *image, const char *name)
{
	if (image->soname)
		return image_export(image, name, NULL, NULL);
	const struct symbol *symbol = symbols_named(image_symbols(image), name, NULL, NULL);

	return symbol && symbol->is_function;
}

static bool are_nss_methods(const struct image *image, const uint64_t *words)
{
	for (size_t i = 1; words[0] == NSS_LAYERED && i < NSS_METHODS; i++)
		if (!code_segment(image, words[i]))
			return false;
	return words[0] == NSS_LAYERED;
}

static uint64_t nss_method(struct image *image, unsigned place)
{
	uint64_t words[NSS_METHODS];

	if (!defines(image, NSS_EXPORT))
		return 0;
	for (const struct segment *data = image->segments;
	     data < image->segments + image->segment_count; data++) {
		for (uint64_t at = 0; !data->executable && at + sizeof(words) <= data->size;
		     at += sizeof(*words)) {
			memcpy(words, image->bytes + data->offset + at, sizeof(words));
			if (are_nss_methods(image, words))
				return words[place];
		}
	}
	return 0;
}

/* Its place as a spec has it, to be freed; or NULL if the image lacks it. */
static char *point_of(struct image *image, const struct tls_function *function)
{
	if (image->machine->word != sizeof(uint64_t))
		return NULL;
	if (function->name)
		return defines(image, function->name) &&
				       !(function->under && defines(image, function->under))
			       ? xstrdup(function->name)
			       : NULL;
	uint64_t address = nss_method(image, function->method);

	return address ? xasprintf("%#" PRIx64, address) : NULL;
}

bool tls_table_covers(const char *binary, const struct probe_scope *scope)
{
	struct resolver *resolver = resolver_create();
	struct image *image = resolver_binary(resolver, binary, scope, &(struct error){0});
	char *point = NULL;

	for (size_t i = 0; image && !point && i < COUNT_OF(functions); i++)
		point = point_of(image, &functions[i]);
	resolver_destroy(resolver);
	bool covers = point;

	free(point);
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
		char *point = point_of(image, function);

		if (!point)
			continue;
		char *text = xasprintf("%s=file:%s%s", function->alias, point, function->arguments);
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
		free(point);
	}
	return ok && (plan->count || fail(error, "it has no function of TLS"));
}

/* Finds the files in which the targets have TLS, and has those probed. */
#include <sys/param.h>

#include "base/escape.h"
#include "base/hash.h"
#include "host/maps.h"
#include "probes/library_search.h"
#include "probes/tls_table.h"
#include "session/session.h"
#include "syscalls/transferred.h"
#include "wire/outputs.h"

/* A replay may be asked for more than the recording run showed. */
#define COPY_MIN 64

struct tls_search {
	struct session *session;
	struct probe_scope scope;
	struct text *remarks;
};

/* Returns whether the file has been given probes. */
static bool try_file(const struct tls_search *search, const char *binary)
{
	struct probe_set *probes = search->session->probes;
	const struct style *style = &search->session->config->style;
	uint32_t limit = style_dumps(style)
				 ? OUTPUT_DUMP_MAX
				 : MAX(MIN(style->string_limit, OUTPUT_SIZE_MAX), COPY_MIN);
	size_t known = probe_set_count(probes);
	struct error error;

	if (tls_table_covers(binary, &search->scope) &&
	    !probe_set_add_tls(probes, binary, &search->scope, limit, search->remarks, &error)) {
		text_put(search->remarks, "cannot see the TLS in ");
		escape_name(search->remarks, binary);
		text_printf(search->remarks, ": %.*s\n", (int)strcspn(error.text, "\n"),
			    error.text);
	}
	return probe_set_count(probes) > known;
}

static bool try_mapping(const struct tls_search *search, const struct maps_entry *mapping)
{
	struct map *tried = &search->session->tls_tried;
	uint64_t key = hash_more(mapping->inode, mapping->path, strlen(mapping->path));

	if (!mapping->inode || *mapping->path != '/' || map_get(tried, key))
		return false;
	map_put(tried, key, tried);
	return try_file(search, mapping->path);
}

static bool see_running(void *search, const struct maps_entry *mapping)
{
	try_mapping(search, mapping);
	return false;
}

static void try_command(const struct tls_search *search)
{
	const struct image *program =
		resolver_program(probe_set_resolver(search->session->probes), &search->scope);

	if (!program)
		return;
	struct words libraries = library_list(program, &search->scope, NULL);

	try_file(search, program->path);
	for (size_t i = 0; i < libraries.count; i++)
		try_file(search, libraries.items[i]);
	library_list_free(&libraries);
}

/* The system's libraries are probed before anybody loads them, so that no first call is missed. */
bool session_find_tls(struct session *session, struct text *remarks, struct error *error)
{
	struct probe_scope all = session_scope(session);
	struct tls_search search = {session, all, remarks};

	if (!session->capture->outputs || !session->capture->sees_kernel)
		return fail(error,
			    "--tls needs the BPF capture, on Linux 5.15 or later; see --doctor");
	map_free(&session->tls_tried, NULL);
	if (all.command)
		try_command(&search);
	for (size_t i = 0; i < all.pid_count; i++) {
		struct tls_search one = search;

		one.scope.pids += i;
		one.scope.pid_count = 1;
		maps_find(all.pids[i], see_running, &one);
	}
	for (const char *const *library = tls_libraries; *library; library++)
		try_file(&search, *library);
	return true;
}

void session_see_tls(struct session *session, const struct maps_entry *mapping,
		     const struct probe_scope *scope, struct text *remarks)
{
	if (!try_mapping(&(struct tls_search){session, *scope, remarks}, mapping))
		return;
	text_put(remarks, "TLS is now seen in ");
	escape_name(remarks, mapping->path);
	text_put(remarks, ", whose first calls may be missing\n");
}

#include "probes/hazards.h"

#include "base/alloc.h"
#include "host/debuggers.h"
#include "symbols/contents.h"

struct ids hazards_debugged(const struct probe_scope *scope)
{
	struct ids debugged = {0};

	for (size_t i = 0; i < scope->pid_count; i++)
		if (debugger_is_attached(scope->pids[i]))
			ARRAY_PUSH(debugged.items, debugged.count, scope->pids[i]);
	return debugged;
}

/* The kernel would take the hits of such a breakpoint for itself, and remove it at the end. */
static bool has_breakpoint(const struct ids *debugged, const struct image *image, uint64_t address)
{
	size_t wanted = image->machine->pushed ? 1 : sizeof(uint32_t);
	size_t size;
	const uint8_t *bytes = image_bytes(image, address, &size);

	for (size_t i = 0; size >= wanted && i < debugged->count; i++)
		if (debugger_has_changed(debugged->items[i], image->status.st_ino,
					 (uint64_t)(bytes - image->bytes), bytes, wanted))
			return true;
	return false;
}

const char *hazard_at(const struct points *points, const struct ids *debugged, struct image *image,
		      uint64_t address)
{
	struct code_file *file = code_set_file(points->code, image);

	if (points->spec->insists || map_get(&file->probed, address))
		return NULL;
	if (has_breakpoint(debugged, image, address))
		return "a debugger has a breakpoint there, which a probe would take from it";
	if (code_is_copied(&file->reads, &file->flows, &file->calls, address))
		return "the program copies that code, and a breakpoint in the copy would kill it";
	return NULL;
}

void hazards_note_probe(const struct points *points, struct image *image, uint64_t address)
{
	if (!points->spec->insists)
		map_put(&code_set_file(points->code, image)->probed, address, image);
}

#include "source/bpf/skipped_runs.h"

#include <bpf/bpf.h>
#include <stdio.h>
#include <sys/param.h>

#include "base/units.h"

#define LOOK_EVERY_NS NS_PER_SEC

/* The others only add stacks, and a hit that lacks its stack says so itself. */
static bool names_its_tracepoint(const struct bpf_program *program)
{
	return strchr(bpf_program__section_name(program), '/');
}

static uint64_t skips_of(const struct bpf_program *program)
{
	struct bpf_prog_info info = {0};
	uint32_t size = sizeof(info);

	if (!program || !bpf_program__autoload(program))
		return UINT64_MAX;
	return bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size)
		       ? 0
		       : info.recursion_misses;
}

/* A skipped run of a spare costs nothing, and one of a twin only with a skipped run of the other.
 */
static uint64_t count_skipped(const struct bpf_object *programs)
{
	struct bpf_program *program;
	uint64_t total = 0;
	char twin[64];

	bpf_object__for_each_program(program, programs)
	{
		const char *name = bpf_program__name(program);

		if (!bpf_program__autoload(program) || !names_its_tracepoint(program) ||
		    strstr(name, "_spare_") || strstr(name, "_again"))
			continue;
		uint64_t skips = skips_of(program);

		snprintf(twin, sizeof(twin), "%s_again", name);
		if (skips)
			total += MIN(skips,
				     skips_of(bpf_object__find_program_by_name(programs, twin)));
	}
	return total;
}

void skipped_runs_note(struct skipped_runs *runs, const struct bpf_object *programs,
		       const struct notes *notes, bool last)
{
	uint64_t now = monotonic_ns();

	if (now < runs->next_look && !last)
		return;
	uint64_t total = count_skipped(programs);

	runs->next_look = now + LOOK_EVERY_NS;
	if (total <= runs->noted)
		return;
	notes_post(notes, NOTE_RUNS_SKIPPED, &(struct note_lost){.count = total - runs->noted},
		   sizeof(struct note_lost));
	runs->noted = total;
}

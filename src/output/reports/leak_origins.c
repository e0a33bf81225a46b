#include "output/reports/leak_origins.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/units.h"
#include "output/json_value.h"
#include "output/reports/grid.h"
#include "output/reports/lock_text.h"

#define USUAL_ROWS 10
/* Over less time than this, a rate means little. */
#define GROWTH_SPAN_NS (100 * NS_PER_MS)

static const char *const kind_names[HOLDING_KINDS] = {"descriptor", "mapping", "heap block"};

/* Followed by the frames. It has no padding, as all its bytes are compared. */
struct origin_key {
	const char *call;
	char comm[16];
	uint32_t kind;
	uint16_t cut, broken;
};

struct leak_origin *leak_origin_of(struct table *origins, enum holding_kind kind,
				   const struct call *call, struct text *scratch)
{
	struct origin_key key = {call->name, "", kind, call->frames_cut, call->frames_broken};

	memcpy(key.comm, call->task->comm, strnlen(call->task->comm, sizeof(key.comm) - 1));
	scratch->len = 0;
	text_add(scratch, &key, sizeof(key));
	text_add(scratch, call->frames, call->frame_count * sizeof(struct frame *));
	return table_row(origins, sizeof(struct leak_origin), scratch->data, scratch->len);
}

void leak_origin_count(const struct held_thing *holding, int32_t pid, uint64_t time)
{
	struct leak_origin *origin = holding->origin;
	uint64_t age = time - MIN(time, holding->time);

	if (!origin->count++) {
		origin->pid = pid;
		origin->newest_ns = origin->first_time = UINT64_MAX;
	}
	origin->processes += origin->last_pid != pid;
	origin->last_pid = pid;
	origin->bytes += holding->size;
	origin->oldest_ns = MAX(origin->oldest_ns, age);
	origin->newest_ns = MIN(origin->newest_ns, age);
	origin->first_time = MIN(origin->first_time, holding->time);
	origin->last_time = MAX(origin->last_time, holding->time);
}

static struct call stack_of(const struct leak_origin *origin)
{
	const struct origin_key *key = origin->row.key;

	return (struct call){
		.frames = (const struct frame **)(key + 1),
		.frame_count =
			(uint32_t)((origin->row.key_size - sizeof(*key)) / sizeof(struct frame *)),
		.frames_cut = key->cut,
		.frames_broken = key->broken,
	};
}

/* For each second from the oldest to the newest; 0 if that says nothing. */
static double growth_of(const struct leak_origin *origin)
{
	uint64_t span = origin->last_time - origin->first_time;

	return span < GROWTH_SPAN_NS ? 0 : (double)(origin->count - 1) * NS_PER_SEC / (double)span;
}

static void put_json(struct text *out, const struct leak_origin *origin)
{
	const struct origin_key *key = origin->row.key;
	struct call stack = stack_of(origin);

	text_printf(out, "{\"type\":\"leak\",\"of\":\"%s\",\"name\":", kind_names[key->kind]);
	json_name(out, key->call);
	text_put(out, ",\"comm\":");
	json_name(out, key->comm);
	text_put(out, ",\"example\":");
	json_name(out, origin->example);
	text_printf(out,
		    ",\"pid\":%d,\"processes\":%u,\"count\":%" PRIu64 ",\"made\":%" PRIu64
		    ",\"bytes\":%" PRIu64 ",\"oldest_ns\":%" PRIu64 ",\"newest_ns\":%" PRIu64
		    ",\"per_second\":%.1f",
		    origin->pid, origin->processes, origin->count, origin->made, origin->bytes,
		    origin->oldest_ns, origin->newest_ns, growth_of(origin));
	json_stack(out, &stack);
	text_put(out, "}\n");
}

static void put_text(struct text *out, const struct leak_origin *origin)
{
	const struct origin_key *key = origin->row.key;
	struct call stack = stack_of(origin);

	text_printf(out, "%" PRIu64 " %s%s of %" PRIu64 " from %s, in ", origin->count,
		    kind_names[key->kind], origin->count == 1 ? "" : "s", origin->made, key->call);
	escape_name(out, key->comm);
	text_printf(out, origin->processes > 1 ? " (%d and others): " : " (%d): ", origin->pid);
	if (key->kind != HOLDING_DESCRIPTOR)
		text_printf(out, "%" PRIu64 " bytes, ", origin->bytes);
	if (origin->count > 1) {
		text_duration(out, origin->newest_ns);
		text_put(out, " to ");
	}
	text_duration(out, origin->oldest_ns);
	text_put(out, " old");
	if (growth_of(origin) > 0)
		text_printf(out, ", %.1f more each second", growth_of(origin));
	if (origin->example) {
		text_put(out, "\n   such as ");
		escape_name(out, origin->example);
	}
	text_char(out, '\n');
	lock_text_stack(out, &stack);
}

static int by_count(const void *left, const void *right, const void *context)
{
	const struct leak_origin *a = left;
	const struct leak_origin *b = right;

	(void)context;
	return descending(a->count, b->count) ?: descending(a->bytes, b->bytes);
}

void leak_origins_put(const struct table *origins, const struct report *report, struct text *out)
{
	void **rows = table_sorted(origins, by_count, NULL);
	bool is_json = report->config->json;
	size_t limit = report_rows(report, is_json ? SIZE_MAX : USUAL_ROWS);
	size_t count = 0;

	for (; rows[count] && ((const struct leak_origin *)rows[count])->count; count++) {
		if (count >= limit)
			continue;
		text_put(out, count && !is_json ? "\n" : "");
		(is_json ? put_json : put_text)(out, rows[count]);
	}
	if (!is_json)
		grid_put_rest(out, count, limit);
	if (!count && !is_json)
		text_put(out, "All that was made has been released.\n");
	free(rows);
}

void leak_origins_free(struct table *origins)
{
	for (size_t i = 0; i < origins->count; i++)
		free(((struct leak_origin *)origins->rows[i])->example);
	table_free(origins);
}

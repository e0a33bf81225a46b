#include "output/statistics.h"

#include <stdlib.h>
#include <sys/param.h>

#include "output/reports/tally.h"
#include "syscalls/set.h"

static enum tally_group group_of_abi(enum abi abi)
{
	return abi == ABI_I386 || abi == ABI_ARM ? GROUP_SYSCALLS_32 : GROUP_SYSCALLS;
}

static enum tally_group group_of(const struct call *call)
{
	if (call->kind != CALL_SYSCALL)
		return call->kind == CALL_PROBE ? GROUP_PROBES : GROUP_EVENTS;
	return call->uring ? GROUP_URING : group_of_abi(call->abi);
}

/* A probe that is removed and added again has the same name at another address. */
static struct tally *tally_by_name(struct statistics *statistics, enum tally_group group,
				   const char *name)
{
	struct text key = {0};

	text_char(&key, (char)group);
	text_put(&key, name);
	struct tally *tally = table_row(&statistics->tallies, sizeof(*tally), key.data, key.len);

	text_free(&key);
	tally->name = (const char *)tally->row.key + 1;
	tally->group = group;
	map_put(&statistics->by_address[group], (uintptr_t)name, tally);
	return tally;
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct statistics *statistics = (struct statistics *)sink;

	if (!call_counts(call))
		return;
	enum tally_group group = group_of(call);
	struct tally *tally = map_get(&statistics->by_address[group], (uintptr_t)call->name);

	if (!tally)
		tally = tally_by_name(statistics, group, call->name);
	tally->calls++;
	tally->errors += call->error != 0;
	if (!call->timed)
		return;
	uint64_t overhead = call->kind == CALL_SYSCALL ? statistics->report.config->overhead_ns : 0;
	uint64_t duration = call_duration(call) - MIN(call_duration(call), overhead);

	tally->total_ns += duration;
	tally->own_ns += call->uring ? duration : MIN(call_own_time(call), duration);
	histogram_add(&tally->durations, duration);
}

/* Only -c has the kernel count, and it needs no more of the histogram than this. */
static void on_note(struct sink *sink, enum note_type type, const uint8_t *payload, size_t size)
{
	struct note_call_totals sums;

	if (type != NOTE_CALL_TOTALS || size < sizeof(sums))
		return;
	memcpy(&sums, payload, sizeof(sums));
	const struct syscall *syscall =
		sums.abi < ABI_COUNT ? syscall_by_number(sums.abi, sums.nr) : NULL;

	if (!syscall || !((struct statistics *)sink)->report.config->summary)
		return;
	struct tally *tally = tally_by_name((struct statistics *)sink, group_of_abi(sums.abi),
					    syscall_name(syscall));
	struct histogram *durations = &tally->durations;

	tally->calls += sums.calls;
	tally->errors += sums.errors;
	tally->total_ns += sums.total_ns;
	durations->min = durations->count ? MIN(durations->min, sums.min_ns) : sums.min_ns;
	durations->max = MAX(durations->max, sums.max_ns);
	durations->count += sums.calls;
}

static void on_finish(struct sink *sink, uint64_t time)
{
	struct statistics *statistics = (struct statistics *)sink;

	(void)time;
	if (statistics->render)
		statistics->render(sink, &statistics->report.output->text);
}

static void on_destroy(struct sink *sink)
{
	struct statistics *statistics = (struct statistics *)sink;

	for (size_t i = 0; i < statistics->tallies.count; i++)
		histogram_free(&((struct tally *)statistics->tallies.rows[i])->durations);
	for (size_t group = 0; group < GROUP_COUNT; group++)
		map_free(&statistics->by_address[group], NULL);
	table_free(&statistics->tallies);
	free(statistics);
}

struct sink *statistics_sink(const struct config *config, struct output *output,
			     void (*render)(const struct sink *sink, struct text *out))
{
	static const struct sink_ops ops = {
		.leave = on_leave,
		.note = on_note,
		.lost = report_lost,
		.finish = on_finish,
		.destroy = on_destroy,
	};
	struct statistics *statistics = report_alloc(sizeof(*statistics), &ops, config, output);

	statistics->render = render;
	return &statistics->report.sink;
}

struct sink *statistics_create(const struct config *config)
{
	return statistics_sink(config, NULL, NULL);
}

const char *statistics_name(const struct sink *sink, size_t index)
{
	const struct table *tallies = &((const struct statistics *)sink)->tallies;

	return index < tallies->count ? ((const struct tally *)tallies->rows[index])->name : NULL;
}

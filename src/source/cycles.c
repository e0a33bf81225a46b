#include "source/cycles.h"

#include "base/file.h"
#include "base/units.h"
#include "model/arch.h"

#define SAMPLE_TRIES 4
/* Long enough for the error of a sample not to matter, and short enough to follow NTP. */
#define RATE_SPAN_NS NS_PER_SEC
#define RATE_SPAN_MIN_NS (50 * NS_PER_MS)
/* NTP may slew by a tenth. More is a jump, as after a suspend, and says nothing of the rate. */
#define RATE_CHANGE_MAX 0.125

const char *cycles_trace_clock(void)
{
	struct text source = {0};

	file_read(&source, "/sys/devices/system/clocksource/clocksource0/current_clocksource");
	bool trusted = host_arch.cycle_source && !strcmp(source.data, host_arch.cycle_source);

	text_free(&source);
	return trusted ? host_arch.cycle_clock : NULL;
}

/* The try that was interrupted least is the most exact. */
struct cycle_sample cycles_sample(void)
{
	struct cycle_sample best = {0};
	uint64_t shortest = UINT64_MAX;

	for (int i = 0; i < SAMPLE_TRIES; i++) {
		uint64_t before = arch_cycles();
		uint64_t ns = monotonic_ns();
		uint64_t span = arch_cycles() - before;

		if (span <= shortest) {
			shortest = span;
			best = (struct cycle_sample){before + span / 2, ns};
		}
	}
	return best;
}

void cycle_map_update(struct cycle_map *map, struct cycle_sample sample)
{
	uint64_t span = sample.ns - map->anchor.ns;
	double rate = (double)span / (double)(sample.cycles - map->anchor.cycles + 1);
	double known = map->ns_per_cycle;
	bool jumped = known > 0 && (rate > known * (1 + RATE_CHANGE_MAX) ||
				    rate < known * (1 - RATE_CHANGE_MAX));

	if (map->anchor.ns && !jumped && (span >= RATE_SPAN_MIN_NS || known <= 0))
		map->ns_per_cycle = rate;
	if (!map->anchor.ns || jumped || span >= RATE_SPAN_NS)
		map->anchor = sample;
	map->newest = sample;
}

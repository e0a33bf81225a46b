#include "output/reports/histogram.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "output/reports/grid.h"

#define STEPS (1U << HISTOGRAM_STEP_BITS)
#define BAR_WIDTH 40

static unsigned bit_length(uint64_t value)
{
	return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* Octave 0 holds each value below STEPS exactly; octave N those from STEPS << (N - 1) on. */
void histogram_add(struct histogram *histogram, uint64_t ns)
{
	unsigned octave = bit_length(ns >> HISTOGRAM_STEP_BITS);
	uint64_t **steps = &histogram->octaves[octave];

	if (!*steps)
		*steps = xcalloc(STEPS, sizeof(uint64_t));
	(*steps)[(octave ? ns >> (octave - 1) : ns) % STEPS]++;
	histogram->min = histogram->count++ ? MIN(histogram->min, ns) : ns;
	histogram->max = MAX(histogram->max, ns);
}

static uint64_t bucket_middle(unsigned octave, unsigned step)
{
	uint64_t width = octave ? UINT64_C(1) << (octave - 1) : 1;

	return (octave ? STEPS + step : step) * width + width / 2;
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned percent)
{
	uint64_t rank = (histogram->count * percent + 99) / 100;
	uint64_t seen = 0;

	if (rank >= histogram->count)
		return histogram->max;
	if (rank <= 1)
		return histogram->min;
	for (unsigned octave = 0; octave < HISTOGRAM_OCTAVES; octave++) {
		for (unsigned step = 0; histogram->octaves[octave] && step < STEPS; step++) {
			seen += histogram->octaves[octave][step];
			if (seen >= rank)
				return MIN(MAX(bucket_middle(octave, step), histogram->min),
					   histogram->max);
		}
	}
	return histogram->max;
}

/* Fills in counts by bit length, and returns the largest. */
static uint64_t count_by_length(const struct histogram *histogram, uint64_t counts[65])
{
	uint64_t most = 1;

	for (unsigned octave = 0; octave < HISTOGRAM_OCTAVES; octave++) {
		for (unsigned step = 0; histogram->octaves[octave] && step < STEPS; step++) {
			uint64_t *count = &counts[bit_length(bucket_middle(octave, step))];

			*count += histogram->octaves[octave][step];
			most = MAX(most, *count);
		}
	}
	return most;
}

static uint64_t power_of_two(unsigned exponent)
{
	return exponent < 64 ? UINT64_C(1) << exponent : UINT64_MAX;
}

void histogram_draw(const struct histogram *histogram, struct text *out)
{
	uint64_t counts[65] = {0};
	uint64_t most = count_by_length(histogram, counts);
	struct grid grid;

	grid_init(&grid, "    from|   below|    calls|<");
	for (unsigned bits = bit_length(histogram->min); bits <= bit_length(histogram->max);
	     bits++) {
		grid_duration(&grid, bits ? power_of_two(bits - 1) : 0);
		grid_duration(&grid, power_of_two(bits));
		grid_number(&grid, counts[bits]);
		text_repeat(grid_cell(&grid), '#', (counts[bits] * BAR_WIDTH + most - 1) / most);
	}
	grid_finish(&grid, out);
}

void histogram_free(struct histogram *histogram)
{
	for (unsigned octave = 0; octave < HISTOGRAM_OCTAVES; octave++)
		free(histogram->octaves[octave]);
}

#include "output/time_of_day.h"

#include "base/units.h"

#define SECONDS_PER_DAY 86400

void time_of_day_take_note(struct note_clock *clock, enum note_type type, const uint8_t *payload,
			   size_t size)
{
	if (type == NOTE_CLOCK && size >= sizeof(*clock))
		memcpy(clock, payload, sizeof(*clock));
}

void time_of_day_put(struct text *out, const struct text_config *config,
		     const struct note_clock *clock, uint64_t time)
{
	uint64_t wall = time + (uint64_t)clock->wall_offset_ns;

	if (config->clock == CLOCK_STYLE_TIME) {
		uint64_t second = wall / NS_PER_SEC;
		bool is_later = clock->change_s && second >= (uint64_t)clock->change_s;

		second += (uint64_t)(is_later ? clock->later_utc_offset_s : clock->utc_offset_s);
		second %= SECONDS_PER_DAY;
		text_padded(out, second / 3600, 2, '0');
		text_char(out, ':');
		text_padded(out, second / 60 % 60, 2, '0');
		text_put(out, second % 60 < 10 ? ":0" : ":");
		wall = second % 60 * NS_PER_SEC + wall % NS_PER_SEC;
	}
	text_seconds(out, wall, config->clock_decimals);
}

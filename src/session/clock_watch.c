#include "session/clock_watch.h"

#include <stdlib.h>
#include <time.h>

#include "base/units.h"

#define LOOK_EVERY_NS (50 * NS_PER_MS)
/* The loop may be held up by its output, so a change of the time zone's offset is told early. */
#define AHEAD_S 86400
/* Both clocks are slewed alike, so they part only by a step. Less than this is noise. */
#define STEP_NS ((int64_t)NS_PER_MS)

static int32_t utc_offset(time_t second)
{
	struct tm local;

	return localtime_r(&second, &local) ? (int32_t)local.tm_gmtoff : 0;
}

/* The first second after from that has the offset of until. */
static time_t find_change(time_t from, time_t until)
{
	while (until - from > 1) {
		time_t middle = from + (until - from) / 2;

		*(utc_offset(middle) == utc_offset(until) ? &until : &from) = middle;
	}
	return until;
}

void clock_watch_start(struct clock_watch *watch, struct note_start *start)
{
	tzset();
	start->wall_offset_ns = wall_offset_ns();
	start->utc_offset_s = utc_offset(time(NULL));
	watch->told = (struct note_clock){start->wall_offset_ns, 0, start->utc_offset_s,
					  start->utc_offset_s};
}

void clock_watch_poll(struct clock_watch *watch, const struct notes *notes)
{
	if (monotonic_ns() < watch->next_look)
		return;
	watch->next_look = monotonic_ns() + LOOK_EVERY_NS;
	time_t now = time(NULL);
	struct note_clock clock = {wall_offset_ns(), 0, utc_offset(now), utc_offset(now + AHEAD_S)};

	if (llabs(clock.wall_offset_ns - watch->told.wall_offset_ns) < STEP_NS) {
		if (clock.later_utc_offset_s == watch->told.later_utc_offset_s)
			return;
		clock.wall_offset_ns = watch->told.wall_offset_ns;
	}
	if (clock.later_utc_offset_s != clock.utc_offset_s)
		clock.change_s = find_change(now, now + AHEAD_S);
	watch->told = clock;
	notes_post(notes, NOTE_CLOCK, &clock, sizeof(clock));
}

/* Times in each of their layouts: clocks, timers, sleeps, time-outs and the times of files. */
#include "family.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <time.h>

#define NO_CLOCK 99
#define ROOM 256

struct times {
	struct time first, second;
};
struct wide_times {
	struct wide_time first, second;
};
struct mask {
	const uint64_t *set;
	size_t size;
};

static void clocks(void)
{
	for (int clock = -17; clock < 13; clock++)
		SYS(clock_settime, JUNK(clock), EDGE(struct time, -1, -1));
	SYS(settimeofday, EDGE(struct time, WILD, WILD), fill(at_edge(8), 8));
	SYS(clock_getres, CLOCK_MONOTONIC, at_edge(sizeof(struct time)));
	SYS(adjtimex, fill(at_edge(ROOM), ROOM));
	SYS(adjtimex, at_edge(ROOM));
	SYS(clock_adjtime, CLOCK_REALTIME, at_edge(ROOM));
	SYS(nanosleep, EDGE(struct time, WILD, WILD), NULL);
	SYS(clock_nanosleep, NO_CLOCK, -1, EDGE(struct time, 0, 1), unreadable());
	SYS(times, at_edge(4 * sizeof(long)));
	SYS(getrusage, -1, at_edge(18 * sizeof(long)));
#ifdef __NR_time
	SYS(time, at_edge(sizeof(long)));
#endif
#ifdef __NR_stime
	SYS(stime, EDGE(long, 1000000000));
	SYS(clock_settime64, NO_CLOCK, EDGE(struct wide_time, 1LL << 40, -1));
	SYS(clock_getres_time64, CLOCK_MONOTONIC, at_edge(sizeof(struct wide_time)));
	SYS(clock_adjtime64, CLOCK_REALTIME, at_edge(ROOM));
	SYS(clock_nanosleep_time64, CLOCK_MONOTONIC, 0, EDGE(struct wide_time, 0, 1), NULL);
	SYS(timer_settime64, -1, 0, EDGE(struct wide_times, {1, 2}, {1LL << 40, 4}), NULL);
#endif
}

static void timers(void)
{
	struct times *times = EDGE(struct times, {1, 2}, {-3, -4});
	int *timer = at_edge(sizeof(*timer));

	SYS(setitimer, JUNK(2), times, NULL);
	SYS(getitimer, 0, at_edge(sizeof(*times)));
	SYS(timer_create, CLOCK_MONOTONIC, NULL, timer);
	SYS(timer_settime, *timer, TIMER_ABSTIME, times, times);
	SYS(timer_gettime, *timer, at_edge(sizeof(*times)));
	SYS(timerfd_settime, -1, -1, times, NULL);
	SYS(timerfd_gettime, SYS(timerfd_create, CLOCK_BOOTTIME, 0), at_edge(sizeof(*times)));
}

static void file_times(void)
{
	static const long fractions[] = {0,	     999999,	1000000,    999999999,
					 1000000000, UTIME_NOW, UTIME_OMIT, -1};

	for (size_t i = 0; i < COUNT(fractions); i++) {
		struct times *times =
			EDGE(struct times, {1234567890, fractions[i]}, {-1, fractions[i]});

		SYS(utimensat, -1, "", times, 0);
#ifdef __NR_utimes
		SYS(utimes, "", times);
		SYS(futimesat, -1, "", times);
		SYS(utime, "", &times->second);
#endif
#ifdef __NR_utimensat_time64
		SYS(utimensat_time64, -1, "",
		    EDGE(struct wide_times, {1LL << 33, fractions[i]}, {0, 0}), 0);
#endif
	}
}

static void waits(void)
{
	struct pollfd *polled = at_edge(2 * sizeof(*polled));
	struct mask *mask = EDGE(struct mask, EDGE(uint64_t, 6), sizeof(uint64_t));
	unsigned long *large = at_edge(256);

	polled[0] = (struct pollfd){1, POLLOUT, 0};
	polled[1] = (struct pollfd){99, -1, 0};
	SYS(ppoll, polled, 2, EDGE(struct time, 5, 0), mask->set, mask->size);
	SYS(ppoll, polled, 3, EDGE(struct time, 0, 0), NULL, 0);
	SYS(pselect6, 2, EDGE(long, 1), EDGE(long, 2), EDGE(long, 3), EDGE(struct time, 5, 0),
	    mask);
	SYS(pselect6, 0, EDGE(long, 1), NULL, unreadable(), EDGE(struct time, 0, 0),
	    EDGE(struct mask, NULL, 0));
	SYS(pselect6, -1, EDGE(long, 1), NULL, NULL, EDGE(struct time, -1, -1), unreadable());
	large[0] = 2;
	large[256 / sizeof(long) - 1] = 1;
	SYS(pselect6, 2048, NULL, large, NULL, NULL, NULL);
	SYS(epoll_pwait2, -1, NULL, 1, EDGE(struct wide_time, 1LL << 40, 2), mask->set, mask->size);
#ifdef __NR__newselect
	SYS(_newselect, 2, NULL, EDGE(long, 2), NULL, EDGE(struct time, 5, 0));
	SYS(select,
	    copy_to_edge((long[]){2, 0, (long)EDGE(long, 2), 0, (long)EDGE(struct time, 5, 0)},
			 5 * sizeof(long)));
	SYS(ppoll_time64, polled, 1, EDGE(struct wide_time, 5, 0), NULL, 0);
	SYS(pselect6_time64, 2, NULL, EDGE(long, 2), NULL, EDGE(struct wide_time, 5, 0), mask);
#endif
}

int main(void)
{
	become_nobody();
	clocks();
	timers();
	file_times();
	waits();
	return 0;
}

/* Clocks, sleeps and timers. */
#include <signal.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/times.h>
#include <sys/timex.h>
#include <time.h>

#include "syscalls/families.h"
#include "syscalls/newest.h"

/* USER_HZ, which is the same on every supported machine. */
#define TICKS_PER_SECOND 100
/* The C library leaves out this one, whose driver is gone. */
#define CLOCK_SGI_CYCLE 10

CONSTANTS(clocks, "CLOCK_", CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID,
	  CLOCK_THREAD_CPUTIME_ID, CLOCK_MONOTONIC_RAW, CLOCK_REALTIME_COARSE,
	  CLOCK_MONOTONIC_COARSE, CLOCK_BOOTTIME, CLOCK_REALTIME_ALARM, CLOCK_BOOTTIME_ALARM,
	  CLOCK_SGI_CYCLE, CLOCK_TAI, CLOCK_AUX);
static CONSTANTS(timer_flags, "TIMER_", TIMER_ABSTIME);
static CONSTANTS(interval_timers, "ITIMER_", ITIMER_REAL, ITIMER_VIRTUAL, ITIMER_PROF);
static CONSTANTS(timerfd_flags, "TFD_", TFD_TIMER_ABSTIME, TFD_TIMER_CANCEL_ON_SET, TFD_CLOEXEC,
		 TFD_NONBLOCK);
static CONSTANTS(adjustments, "ADJ_", ADJ_OFFSET_SS_READ, ADJ_OFFSET_SINGLESHOT, ADJ_OFFSET,
		 ADJ_FREQUENCY, ADJ_MAXERROR, ADJ_ESTERROR, ADJ_STATUS, ADJ_TIMECONST, ADJ_TAI,
		 ADJ_SETOFFSET, ADJ_MICRO, ADJ_NANO, ADJ_TICK);
static CONSTANTS(clock_statuses, "STA_", STA_PLL, STA_PPSFREQ, STA_PPSTIME, STA_FLL, STA_INS,
		 STA_DEL, STA_UNSYNC, STA_FREQHOLD, STA_PPSSIGNAL, STA_PPSJITTER, STA_PPSWANDER,
		 STA_PPSERROR, STA_CLOCKERR, STA_NANO, STA_MODE, STA_CLK);
static CONSTANTS(clock_states, "TIME_", TIME_OK, TIME_INS, TIME_DEL, TIME_OOP, TIME_WAIT,
		 TIME_ERROR);

void print_ticks(struct view *view, uint64_t ticks)
{
	text_uint(view->out, ticks);
	if (!ticks || view->style->constants == CONSTANTS_RAW)
		return;
	print_uint(view, " /* ", ticks / TICKS_PER_SECOND);
	put(view, ".");
	text_padded(view->out, ticks % TICKS_PER_SECOND, 2, '0');
	put(view, " s */");
}

SHOW(show_ticks)
{
	print_ticks(view, value);
}

SHOW(show_seconds)
{
	text_int(view->out, (int64_t)value);
	print_date(view, (int64_t)value, 0, 0);
}

SHOW(show_time_result)
{
	text_uint(view->out, value);
	size_t comment = view->out->len;

	/* The date goes in parentheses here. */
	print_date(view, (int64_t)value, 0, 0);
	if (view->out->len == comment)
		return;
	char *date = view->out->data + comment + strlen(" /* ");
	size_t size = view->out->len - comment - strlen(" /*  */");

	memmove(date - 2, date, size);
	date[-3] = '(';
	view->out->len = comment + strlen(" (") + size;
	put(view, ")");
}

TEXT_TYPE(as_ticks, show_ticks);
const struct type as_seconds = {.print = show_seconds, .kind = VALUE_TEXT, .is_signed = true};
static TEXT_TYPE(as_time_result, show_time_result);

static WORD_SCALAR(a_time, as_seconds);

#define RECORD struct timespec
const struct object a_timespec = {MEMBERS(SIGNED(tv_sec), UNSIGNED(tv_nsec)), .is_time = true};
STRUCT(a_timespec64, SIGNED(tv_sec, FIXED), UNSIGNED(tv_nsec, FIXED));
#undef RECORD
#define RECORD struct timeval
STRUCT(a_timeval, SIGNED(tv_sec), UNSIGNED(tv_usec));
#undef RECORD
#define RECORD struct timezone
static STRUCT(a_timezone, SIGNED(tz_minuteswest), SIGNED(tz_dsttime));
#undef RECORD
#define RECORD struct itimerspec
static STRUCT(an_itimerspec, NESTED(it_interval, a_timespec), NESTED(it_value, a_timespec));
#undef RECORD
#define RECORD struct itimerval
static STRUCT(an_itimerval, NESTED(it_interval, a_timeval), NESTED(it_value, a_timeval));
#undef RECORD
#define RECORD struct tms
static STRUCT(process_times, MEMBER(tms_utime, as_ticks), MEMBER(tms_stime, as_ticks),
	      MEMBER(tms_cutime, as_ticks), MEMBER(tms_cstime, as_ticks));
#undef RECORD
#define RECORD struct timex
static const struct object a_timex = {
	MEMBERS(ANY_OF(modes, adjustments), SIGNED(offset), SIGNED(freq), UNSIGNED(maxerror),
		UNSIGNED(esterror), ANY_OF(status, clock_statuses), SIGNED(constant),
		SIGNED(precision), SIGNED(tolerance), NESTED(time, a_timeval), SIGNED(tick),
		SIGNED(ppsfreq), SIGNED(jitter), SIGNED(shift), SIGNED(stabil), SIGNED(jitcnt),
		SIGNED(calcnt), SIGNED(errcnt), SIGNED(stbcnt), SIGNED(tai)),
	.is_time = true};
#undef RECORD

#define CLOCK_ID CHOICE(clockid, clocks)
#define REMAINDER IN(rem, a_timespec, .flow = FLOW_REMAINDER)
#define RET_CLOCK_STATE RET(as_noted_choice, .constants = &clock_states)

/* An absolute sleep leaves no remainder. */
static const struct variant sleep_cases[] = {CASE(TIMER_ABSTIME, PTR(rem))};

static const struct row rows[] = {
	CALL(time, CLOCKS, RET(as_time_result), OUT(tloc, a_time)),
	CALL(stime, CLOCKS, RET_INT, PTR(t)),
	CALL(gettimeofday, CLOCKS, RET_INT, OUT(tv, a_timeval), OUT(tz, a_timezone)),
	CALL(settimeofday, CLOCKS, RET_INT, IN(tv, a_timeval), IN(tz, a_timezone)),
	CALL(adjtimex, CLOCKS, RET_CLOCK_STATE, OUT(buf, a_timex)),
	CALL(clock_adjtime, CLOCKS, RET_CLOCK_STATE, CLOCK_ID, OUT(buf, a_timex)),
	CALL(clock_gettime, CLOCKS, RET_INT, CLOCK_ID, OUT(tp, a_timespec)),
	CALL(clock_settime, CLOCKS, RET_INT, CLOCK_ID, IN(tp, a_timespec)),
	CALL(clock_getres, CLOCKS, RET_INT, CLOCK_ID, OUT(res, a_timespec)),
	CALL(nanosleep, 0, RET_INT, IN(req, a_timespec, .flow = FLOW_REWRITTEN), REMAINDER),
	CALL(clock_nanosleep, 0, RET_INT, CLOCK_ID, FLAGS(flags, timer_flags),
	     IN(req, a_timespec, .flow = FLOW_REWRITTEN),
	     BY_COMMAND(1, TIMER_ABSTIME, sleep_cases, REMAINDER)),
	CALL(alarm, 0, RET_INT, UINT(seconds)),
	CALL(times, 0, RET_INT, OUT(buf, process_times)),
	CALL(getitimer, 0, RET_INT, CHOICE(which, interval_timers), OUT(curr_value, an_itimerval)),
	CALL(setitimer, 0, RET_INT, CHOICE(which, interval_timers), IN(new_value, an_itimerval),
	     OUT(old_value, an_itimerval)),
	CALL(timer_create, 0, RET_INT, CLOCK_ID, IN(sevp, a_sigevent), OUT(timerid, an_int)),
	CALL(timer_settime, 0, RET_INT, INT(timerid), FLAGS(flags, timer_flags),
	     IN(new_value, an_itimerspec), OUT(old_value, an_itimerspec)),
	CALL(timer_gettime, 0, RET_INT, INT(timerid), OUT(curr_value, an_itimerspec)),
	CALL(timer_getoverrun, 0, RET_INT, INT(timerid)),
	CALL(timer_delete, 0, RET_INT, INT(timerid)),
	CALL(timerfd_create, DESC, RET_FD, CLOCK_ID, FLAGS(flags, timerfd_flags)),
	CALL(timerfd_settime, DESC, RET_INT, FD(fd), FLAGS(flags, timerfd_flags),
	     IN(new_value, an_itimerspec), OUT(old_value, an_itimerspec)),
	CALL(timerfd_gettime, DESC, RET_INT, FD(fd), OUT(curr_value, an_itimerspec)),
	LIKE_BUT(clock_gettime64, clock_gettime, WIDE_TIME),
	LIKE_BUT(clock_settime64, clock_settime, WIDE_TIME),
	LIKE_BUT(clock_adjtime64, clock_adjtime, WIDE_TIME),
	LIKE_BUT(clock_getres_time64, clock_getres, WIDE_TIME),
	LIKE_BUT(clock_nanosleep_time64, clock_nanosleep, WIDE_TIME),
	LIKE_BUT(timer_gettime64, timer_gettime, WIDE_TIME),
	LIKE_BUT(timer_settime64, timer_settime, WIDE_TIME),
	LIKE_BUT(timerfd_gettime64, timerfd_gettime, WIDE_TIME),
	LIKE_BUT(timerfd_settime64, timerfd_settime, WIDE_TIME),
};

FAMILY(time_family, rows);

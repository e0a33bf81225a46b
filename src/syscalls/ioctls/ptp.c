/* The requests of precision clocks. The second version of each makes the reserved words count. */
#include <linux/ptp_clock.h>
#include <sys/param.h>

#include "syscalls/ioctls.h"
#include "syscalls/newest.h"

static CONSTANTS(stamp_flags, "PTP_", PTP_ENABLE_FEATURE, PTP_RISING_EDGE, PTP_FALLING_EDGE,
		 PTP_STRICT_FLAGS, PTP_EXT_OFFSET);
static CONSTANTS(output_flags, "PTP_PEROUT_", PTP_PEROUT_ONE_SHOT, PTP_PEROUT_DUTY_CYCLE,
		 PTP_PEROUT_PHASE);
static CONSTANTS(pin_functions, "PTP_PF_", PTP_PF_NONE, PTP_PF_EXTTS, PTP_PF_PEROUT,
		 PTP_PF_PHYSYNC);

#define RECORD struct ptp_clock_time
#define TIME MEMBERS(SIGNED(sec), UNSIGNED(nsec), HEXED(reserved, OPTIONAL))
static const struct object a_duration = {TIME};

static void print_instant(struct view *view, const void *bytes)
{
	const RECORD *time = bytes;

	print_object(view, &a_duration, bytes);
	if (view->style->constants != CONSTANTS_RAW && time->nsec < 1000000000)
		print_date(view, time->sec, time->nsec, 9);
}

static OBJECT(an_instant, sizeof(RECORD), print_instant);

static void print_sample(struct view *view, const void *bytes)
{
	view->member = bytes;
	as_list.print(view, &(struct item){.object = &an_instant, .size = 3 * sizeof(RECORD)}, 0);
}

static OBJECT(a_sample, 3 * sizeof(RECORD), print_sample);
#undef RECORD

#define RECORD struct ptp_clock_caps
static STRUCT(some_abilities, SIGNED(max_adj), SIGNED(n_alarm), SIGNED(n_ext_ts), SIGNED(n_per_out),
	      SIGNED(pps), SIGNED(n_pins), SIGNED(cross_timestamping), SIGNED(adjust_phase),
	      FOLLOWING(rsv, adjust_phase, 12 * sizeof(int), as_list, .object = &a_hex_int,
			OPTIONAL));
#undef RECORD

#define UNUSED(...) LISTED(rsv, a_hex_int, OPTIONAL, __VA_ARGS__)
#define RECORD struct ptp_extts_request
static STRUCT(a_stamping, UNSIGNED(index), ANY_OF(flags, stamp_flags));
static STRUCT(a_stamping2, UNSIGNED(index), ANY_OF(flags, stamp_flags), UNUSED());
#undef RECORD
#define RECORD struct ptp_perout_request
CONDITION(has_phase, record->flags &PTP_PEROUT_PHASE)
CONDITION(has_start, !has_phase(record))
CONDITION(has_duty_cycle, record->flags &PTP_PEROUT_DUTY_CYCLE)
CONDITION(has_no_duty_cycle, !has_duty_cycle(record))
#define OUTPUT \
	NESTED(start, an_instant, IF(has_start)), NESTED(phase, a_duration, IF(has_phase)), \
		NESTED(period, a_duration), UNSIGNED(index), ANY_OF(flags, output_flags), \
		NESTED(on, a_duration, IF(has_duty_cycle))
static STRUCT(an_output, OUTPUT);
static STRUCT(an_output2, OUTPUT, UNUSED(IF(has_no_duty_cycle)));
#undef RECORD
#define RECORD struct ptp_pin_desc
#define PIN(...) ONE_OF(func, pin_functions, __VA_ARGS__), UNSIGNED(chan, __VA_ARGS__)
static STRUCT(a_pin, UNSIGNED(index), CHARS(name, AFTER), PIN(AFTER));
static STRUCT(a_pin2, UNSIGNED(index), UNUSED(), CHARS(name, AFTER), PIN(AFTER));
static STRUCT(a_pin_setting, UNSIGNED(index), PIN());
static STRUCT(a_pin_setting2, UNSIGNED(index), PIN(), UNUSED());
#undef RECORD
#define RECORD struct ptp_sys_offset
/* The system's clock is read before, between and after the samples. */
SHOW(show_readings)
{
	size_t count = 2 * MIN(view_length(view, item), PTP_MAX_SAMPLES) + 1;

	as_list.print(
		view,
		&(struct item){.object = &an_instant, .size = (uint16_t)(count * an_instant.size)},
		0);
}

static TEXT_TYPE(as_readings, show_readings);
static STRUCT(an_offset, UNSIGNED(n_samples), UNUSED(),
	      MEMBER(ts, as_readings, LENGTH_IN(n_samples), AFTER));
#undef RECORD
#define RECORD struct ptp_sys_offset_extended
static STRUCT(an_extended_offset, UNSIGNED(n_samples), RESERVED_LIST(rsv, n_samples, 3, __u32),
	      LISTED(ts, a_sample, LENGTH_IN(n_samples), AFTER));
#undef RECORD
#define RECORD struct ptp_sys_offset_precise
static STRUCT(a_precise_offset, NESTED(device, an_instant), NESTED(sys_realtime, an_instant),
	      NESTED(sys_monoraw, a_duration), UNUSED());
#undef RECORD

static const struct variant cases[] = {
	GETS(PTP_CLOCK_GETCAPS, some_abilities),
	GETS(PTP_CLOCK_GETCAPS2, some_abilities),
	SETS(PTP_EXTTS_REQUEST, a_stamping),
	SETS(PTP_EXTTS_REQUEST2, a_stamping2),
	SETS(PTP_PEROUT_REQUEST, an_output),
	SETS(PTP_PEROUT_REQUEST2, an_output2),
	EXTENDS(PTP_PIN_GETFUNC, a_pin),
	EXTENDS(PTP_PIN_GETFUNC2, a_pin2),
	SETS(PTP_PIN_SETFUNC, a_pin_setting),
	SETS(PTP_PIN_SETFUNC2, a_pin_setting2),
	EXTENDS(PTP_SYS_OFFSET, an_offset),
	EXTENDS(PTP_SYS_OFFSET2, an_offset),
	EXTENDS(PTP_SYS_OFFSET_EXTENDED, an_extended_offset),
	EXTENDS(PTP_SYS_OFFSET_EXTENDED2, an_extended_offset),
	GETS(PTP_SYS_OFFSET_PRECISE, a_precise_offset),
	GETS(PTP_SYS_OFFSET_PRECISE2, a_precise_offset),
};

REQUESTS(ptp_requests, cases);

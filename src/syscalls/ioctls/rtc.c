/* The requests of real-time clocks. */
#include <linux/rtc.h>

#include "syscalls/ioctls.h"

static CONSTANTS(voltage_flags, "RTC_VL_", RTC_VL_DATA_INVALID, RTC_VL_BACKUP_LOW,
		 RTC_VL_BACKUP_EMPTY, RTC_VL_ACCURACY_LOW, RTC_VL_BACKUP_SWITCH);
static CONSTANTS(parameters, "RTC_PARAM_", RTC_PARAM_FEATURES, RTC_PARAM_CORRECTION,
		 RTC_PARAM_BACKUP_SWITCH_MODE);
static BIT_NUMBERS(features, "1<<RTC_FEATURE_???", RTC_FEATURE_ALARM, RTC_FEATURE_ALARM_RES_MINUTE,
		   RTC_FEATURE_NEED_WEEK_DAY, RTC_FEATURE_ALARM_RES_2S,
		   RTC_FEATURE_UPDATE_INTERRUPT, RTC_FEATURE_CORRECTION,
		   RTC_FEATURE_BACKUP_SWITCH_MODE, RTC_FEATURE_ALARM_WAKEUP_ONLY);
static CONSTANTS(switch_modes, "RTC_BSM_", RTC_BSM_DISABLED, RTC_BSM_DIRECT, RTC_BSM_LEVEL,
		 RTC_BSM_STANDBY);

static SCALAR(some_voltage_flags, 4, as_flags, .constants = &voltage_flags);

#define RECORD struct rtc_time
static STRUCT(a_time, SIGNED(tm_sec), SIGNED(tm_min), SIGNED(tm_hour), SIGNED(tm_mday),
	      SIGNED(tm_mon), SIGNED(tm_year), SIGNED(tm_wday, DETAIL), SIGNED(tm_yday, DETAIL),
	      SIGNED(tm_isdst, DETAIL));
#undef RECORD
#define RECORD struct rtc_wkalrm
static STRUCT(an_alarm, UNSIGNED(enabled), UNSIGNED(pending), NESTED(time, a_time));
#undef RECORD
#define RECORD struct rtc_pll_info
static STRUCT(a_correction, SIGNED(pll_ctrl), SIGNED(pll_value), SIGNED(pll_max), SIGNED(pll_min),
	      SIGNED(pll_posmult), SIGNED(pll_negmult), SIGNED(pll_clock));
#undef RECORD
#define RECORD struct rtc_param
CONDITION(is_features, record->param == RTC_PARAM_FEATURES)
CONDITION(is_correction, record->param == RTC_PARAM_CORRECTION)
CONDITION(is_switch_mode, record->param == RTC_PARAM_BACKUP_SWITCH_MODE)
CONDITION(is_unknown, record->param > RTC_PARAM_BACKUP_SWITCH_MODE)
#define VALUE(...) \
	ANY_OF(uvalue, features, IF(is_features), __VA_ARGS__), \
		SIGNED(svalue, IF(is_correction), __VA_ARGS__), \
		ONE_OF(uvalue, switch_modes, IF(is_switch_mode), __VA_ARGS__), \
		HEXED(uvalue, IF(is_unknown), __VA_ARGS__)
static STRUCT(a_setting, ONE_OF(param, parameters), VALUE(), UNSIGNED(index),
	      HEXED(__pad, OPTIONAL));
static STRUCT(a_question, ONE_OF(param, parameters, BEFORE), VALUE(AFTER), UNSIGNED(index, BEFORE),
	      HEXED(__pad, OPTIONAL));
#undef RECORD

SHOW(show_answer)
{
	if (view_succeeded(view)) {
		as_reply.print(view, item, value);
	} else if (view_has_request(view, value)) {
		put(view, " => ");
		print_address(view, value);
	}
}

static POINTER_TYPE(as_answer, show_answer, plan_pointed_object);

static const struct variant cases[] = {
	GETS(RTC_RD_TIME, a_time),
	SETS(RTC_SET_TIME, a_time),
	GETS(RTC_ALM_READ, a_time),
	SETS(RTC_ALM_SET, a_time),
	GETS(RTC_WKALM_RD, an_alarm),
	SETS(RTC_WKALM_SET, an_alarm),
	GETS(RTC_IRQP_READ, a_ulong),
	CASE(RTC_IRQP_SET, ULONG(arg)),
	GETS(RTC_EPOCH_READ, a_ulong),
	CASE(RTC_EPOCH_SET, ULONG(arg)),
	GETS(RTC_PLL_GET, a_correction),
	SETS(RTC_PLL_SET, a_correction),
	GETS(RTC_VL_READ, some_voltage_flags),
	CASE(RTC_VL_CLR),
	SETS(RTC_PARAM_SET, a_setting),
	CASE(RTC_PARAM_GET, IN(arg, a_question, .flow = FLOW_REWRITTEN),
	     CLOSING(arg, as_answer, a_question, IOCTL_ARGUMENT)),
	CASE(RTC_AIE_ON),
	CASE(RTC_AIE_OFF),
	CASE(RTC_UIE_ON),
	CASE(RTC_UIE_OFF),
	CASE(RTC_PIE_ON),
	CASE(RTC_PIE_OFF),
	CASE(RTC_WIE_ON),
	CASE(RTC_WIE_OFF),
};

REQUESTS(rtc_requests, cases);

/* The requests of input devices. */
#include <linux/input.h>
#include <sys/param.h>

#include "ioctl_constants.h"
#include "syscalls/ioctls.h"
#include "syscalls/newest.h"

static const struct constants keys = {INPUT_KEYS};
static CONSTANTS(relative_axes, "REL_", REL_X, REL_Y, REL_Z, REL_RX, REL_RY, REL_RZ, REL_HWHEEL,
		 REL_DIAL, REL_WHEEL, REL_MISC, REL_WHEEL_HI_RES, REL_HWHEEL_HI_RES);
static CONSTANTS(touch_axes, "ABS_MT_", ABS_MT_SLOT, ABS_MT_TOUCH_MAJOR, ABS_MT_TOUCH_MINOR,
		 ABS_MT_WIDTH_MAJOR, ABS_MT_WIDTH_MINOR, ABS_MT_ORIENTATION, ABS_MT_POSITION_X,
		 ABS_MT_POSITION_Y, ABS_MT_TOOL_TYPE, ABS_MT_BLOB_ID, ABS_MT_TRACKING_ID,
		 ABS_MT_PRESSURE, ABS_MT_DISTANCE, ABS_MT_TOOL_X, ABS_MT_TOOL_Y);
static CONSTANTS(others, "MSC_", MSC_SERIAL, MSC_PULSELED, MSC_GESTURE, MSC_RAW, MSC_SCAN,
		 MSC_TIMESTAMP);
static CONSTANTS(switches, "SW_", SW_LID, SW_TABLET_MODE, SW_HEADPHONE_INSERT, SW_RFKILL_ALL,
		 SW_MICROPHONE_INSERT, SW_DOCK, SW_LINEOUT_INSERT, SW_JACK_PHYSICAL_INSERT,
		 SW_VIDEOOUT_INSERT, SW_CAMERA_LENS_COVER, SW_KEYPAD_SLIDE, SW_FRONT_PROXIMITY,
		 SW_ROTATE_LOCK, SW_LINEIN_INSERT, SW_MUTE_DEVICE, SW_PEN_INSERTED,
		 SW_MACHINE_COVER, SW_USB_INSERT);
static CONSTANTS(lights, "LED_", LED_NUML, LED_CAPSL, LED_SCROLLL, LED_COMPOSE, LED_KANA, LED_SLEEP,
		 LED_SUSPEND, LED_MUTE, LED_MISC, LED_MAIL, LED_CHARGING);
static CONSTANTS(sounds, "SND_", SND_CLICK, SND_BELL, SND_TONE);
static CONSTANTS(repetitions, "REP_", REP_DELAY, REP_PERIOD);
static CONSTANTS(effects, "FF_", FF_RUMBLE, FF_PERIODIC, FF_CONSTANT, FF_SPRING, FF_FRICTION,
		 FF_DAMPER, FF_INERTIA, FF_RAMP, FF_SQUARE, FF_TRIANGLE, FF_SINE, FF_SAW_UP,
		 FF_SAW_DOWN, FF_CUSTOM, FF_GAIN, FF_AUTOCENTER, FF_HAPTIC);
static CONSTANTS(effect_states, "FF_STATUS_", FF_STATUS_STOPPED, FF_STATUS_PLAYING);
static CONSTANTS(properties, "PROP_", INPUT_PROP_POINTER, INPUT_PROP_DIRECT, INPUT_PROP_BUTTONPAD,
		 INPUT_PROP_SEMI_MT, INPUT_PROP_TOPBUTTONPAD, INPUT_PROP_POINTING_STICK,
		 INPUT_PROP_ACCELEROMETER);

/* Without -v, strace shows this many bits of a set. */
#define BITS_SHOWN 4
#define BITS_SIZE_MAX (KEY_CNT / 8)

/* A set of as many bytes as the call returned. The object's size is the most bits that it has. */
SHOW(show_bits)
{
	uint64_t count = MIN((uint64_t)view->call->ret * 8, item->object->size);
	uint8_t bytes[BITS_SIZE_MAX];
	unsigned shown = 0;

	if (!count) {
		print_address(view, value);
		return;
	}
	if (view->style->constants == CONSTANTS_RAW) {
		const struct object *word =
			abi_word_size(view->call->abi) == 4 ? &a_hex_int : &a_hex_u64;

		print_array(view, word, value, howmany((uint64_t)view->call->ret, word->size));
		return;
	}
	if (!view_read(view, value, bytes, howmany(count, 8)))
		return;
	put(view, "[");
	for (unsigned bit = 0; bit < count; bit++) {
		if (!(bytes[bit / 8] >> bit % 8 & 1))
			continue;
		put(view, shown ? " " : "");
		if (shown++ == BITS_SHOWN && view_abbreviated(view)) {
			put(view, "...");
			break;
		}
		print_choice(view, item->object->members->constants, bit);
	}
	put(view, "]");
}

static uint32_t given_size(const struct view *view)
{
	return _IOC_SIZE(view->args[IOCTL_REQUEST]);
}

static struct operand operand_size(const struct plan *plan)
{
	struct operand size = operand_argument(plan, IOCTL_REQUEST);

	size.shift = _IOC_SIZESHIFT;
	size.mask = _IOC_SIZEMASK;
	return size;
}

SHOW(show_text)
{
	print_buffer(view, value, (uint64_t)view->call->ret);
}

PLAN(plan_text)
{
	plan_buffer(plan, operand_argument(plan, LENGTH_RESULT));
}

SHOW(show_slots)
{
	uint32_t code, count = given_size(view) / sizeof(code);

	if (!count) {
		print_address(view, value);
		return;
	}
	if (!view_read(view, value, &code, sizeof(code)))
		return;
	put(view, "{code=");
	print_choice(view, &touch_axes, code);
	put(view, ", values=");
	print_array(view, &an_int, value + sizeof(code), count - 1);
	put(view, "}");
}

#define RECORD struct input_absinfo
static STRUCT(an_axis, UNSIGNED(value), UNSIGNED(minimum), UNSIGNED(maximum, DETAIL),
	      UNSIGNED(fuzz, DETAIL), UNSIGNED(flat, DETAIL), UNSIGNED(resolution, DETAIL));

SHOW(show_axis)
{
	RECORD axis = {0};
	uint32_t size = given_size(view);

	if (size < offsetof(RECORD, resolution)) {
		print_address(view, value);
	} else if (view_read(view, value, &axis, MIN(size, sizeof(axis)))) {
		put(view, "{");
		print_members(view, &an_axis, &axis, size);
		put(view, size > sizeof(axis) && !view_abbreviated(view) ? ", ...}" : "}");
	}
}
#undef RECORD

PLAN(plan_given_size)
{
	plan_elements(plan, operand_size(plan), 1, SIZED_MAX);
}

static void print_keycode(struct view *view, const void *bytes)
{
	const uint32_t *pair = bytes;

	print_uint(view, "[", pair[0]);
	put(view, ", ");
	print_choice(view, &keys, pair[1]);
	put(view, "]");
}

PLAN(plan_bits)
{
	if (plan->style->constants == CONSTANTS_RAW)
		plan_given_size(plan, item);
	else
		plan_elements(plan, operand_argument(plan, LENGTH_RESULT), 1, BITS_SIZE_MAX);
}

static POINTER_TYPE(as_bits, show_bits, plan_bits);
static POINTER_TYPE(as_text, show_text, plan_text);
static POINTER_TYPE(as_slots, show_slots, plan_given_size);
static POINTER_TYPE(as_axis, show_axis, plan_given_size);
static OBJECT(a_keycode, 2 * sizeof(uint32_t), print_keycode);
static LIST(a_repetition, a_uint, unsigned, 2);

#define RECORD struct input_id
static STRUCT(an_identity, UNSIGNED(bustype), UNSIGNED(vendor), UNSIGNED(product),
	      UNSIGNED(version));
#undef RECORD
#define RECORD struct input_keymap_entry
static STRUCT(a_mapping, UNSIGNED(flags), UNSIGNED(len), UNSIGNED(index, DETAIL),
	      ONE_OF(keycode, keys, DETAIL), ELEMENTS(scancode, a_hex_byte, DETAIL));
#undef RECORD
#define RECORD struct ff_trigger
static STRUCT(a_trigger, UNSIGNED(button), UNSIGNED(interval));
#undef RECORD
#define RECORD struct ff_replay
static STRUCT(a_replay, UNSIGNED(length), UNSIGNED(delay));
#undef RECORD
#define RECORD struct ff_envelope
static STRUCT(an_envelope, UNSIGNED(attack_length), UNSIGNED(attack_level), UNSIGNED(fade_length),
	      HEXED(fade_level));
#undef RECORD
#define RECORD struct ff_constant_effect
static STRUCT(a_constant, SIGNED(level), NESTED(envelope, an_envelope));
#undef RECORD
#define RECORD struct ff_ramp_effect
static STRUCT(a_ramp, SIGNED(start_level), SIGNED(end_level), NESTED(envelope, an_envelope));
#undef RECORD
#define RECORD struct ff_periodic_effect
static STRUCT(a_wave, UNSIGNED(waveform), UNSIGNED(period), SIGNED(magnitude), SIGNED(offset),
	      UNSIGNED(phase), NESTED(envelope, an_envelope), UNSIGNED(custom_len),
	      ADDRESS(custom_data));
#undef RECORD
#define RECORD struct ff_rumble_effect
static STRUCT(a_rumble, UNSIGNED(strong_magnitude), UNSIGNED(weak_magnitude));
#undef RECORD
#define RECORD struct ff_effect
CONDITION(is_constant, record->type == FF_CONSTANT)
CONDITION(is_ramp, record->type == FF_RAMP)
CONDITION(is_periodic, record->type == FF_PERIODIC)
CONDITION(is_rumble, record->type == FF_RUMBLE)
#define KIND(name, object_) \
	MEMBER_AT(#name, u.name, as_struct, .object = &(object_), DETAIL, IF(is_##name))
static STRUCT(an_effect, ONE_OF(type, effects), SIGNED(id), UNSIGNED(direction),
	      NESTED(trigger, a_trigger, DETAIL), NESTED(replay, a_replay, DETAIL),
	      KIND(periodic, a_wave), KIND(constant, a_constant), KIND(ramp, a_ramp),
	      KIND(rumble, a_rumble));
#undef RECORD

#define BITS(request, table, count) \
	CASE(request, ARG(arg, as_bits, .flow = FLOW_OUT, \
			  .object = &(const struct object){.size = (count), \
							   .members = ITEMS(CHOICE(bit, table))}))
#define TEXT(request) CASE(request, ARG(arg, as_text, .flow = FLOW_OUT))

static const struct variant axis_cases[] = {
	CASE(EVIOCGABS(0) & ~IOCSIZE_MASK, ARG(arg, as_axis, .flow = FLOW_OUT)),
	CASE(EVIOCSABS(0) & ~IOCSIZE_MASK, ARG(arg, as_axis)),
};

static REQUESTS_MASKED(axis_requests, axis_cases, ~(IOCSIZE_MASK | ABS_MAX), ITEMS(PTR(arg)));

static const struct variant any_length_cases[] = {
	TEXT(EVIOCGNAME(0)),
	TEXT(EVIOCGPHYS(0)),
	TEXT(EVIOCGUNIQ(0)),
	CASE(EVIOCGMTSLOTS(0), ARG(arg, as_slots, .flow = FLOW_OUT)),
	BITS(EVIOCGPROP(0), properties, INPUT_PROP_CNT),
	BITS(EVIOCGKEY(0), keys, KEY_CNT),
	BITS(EVIOCGLED(0), lights, LED_CNT),
	BITS(EVIOCGSND(0), sounds, SND_CNT),
	BITS(EVIOCGSW(0), switches, SW_CNT),
	BITS(EVIOCGBIT(0, 0), input_events, EV_CNT),
	BITS(EVIOCGBIT(EV_KEY, 0), keys, KEY_CNT),
	BITS(EVIOCGBIT(EV_REL, 0), relative_axes, REL_CNT),
	BITS(EVIOCGBIT(EV_ABS, 0), input_axes, ABS_CNT),
	BITS(EVIOCGBIT(EV_MSC, 0), others, MSC_CNT),
	BITS(EVIOCGBIT(EV_SW, 0), switches, SW_CNT),
	BITS(EVIOCGBIT(EV_LED, 0), lights, LED_CNT),
	BITS(EVIOCGBIT(EV_SND, 0), sounds, SND_CNT),
	BITS(EVIOCGBIT(EV_REP, 0), repetitions, REP_CNT),
	BITS(EVIOCGBIT(EV_FF, 0), effects, FF_CNT),
	BITS(EVIOCGBIT(EV_FF_STATUS, 0), effect_states, FF_STATUS_MAX + 1),
	GETS(EVIOCGBIT(EV_PWR, 0), an_int),
};

static REQUESTS_MASKED(any_length_requests, any_length_cases, ~IOCSIZE_MASK, axis_requests);

static const struct variant cases[] = {
	GETS(EVIOCGVERSION, a_hex_int),	   GETS(EVIOCGID, an_identity),
	GETS(EVIOCGREP, a_repetition),	   SETS(EVIOCSREP, a_repetition),
	GETS(EVIOCGKEYCODE, a_keycode),	   SETS(EVIOCSKEYCODE, a_keycode),
	GETS(EVIOCGKEYCODE_V2, a_mapping), SETS(EVIOCSKEYCODE_V2, a_mapping),
	USES(EVIOCSFF, an_effect),	   CASE(EVIOCRMFF, INT(arg)),
	GETS(EVIOCGEFFECTS, a_uint),	   CASE(EVIOCGRAB, ULONG(arg)),
	CASE(EVIOCREVOKE, ULONG(arg)),	   SETS(EVIOCSCLOCKID, a_uint),
};

REQUESTS_THEN(input_requests, cases, any_length_requests);

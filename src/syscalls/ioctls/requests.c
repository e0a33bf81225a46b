/* The names of ioctl requests. */
#include <linux/hiddev.h>
#include <linux/hidraw.h>
#include <linux/input.h>
#include <linux/joystick.h>
#include <linux/spi/spidev.h>
#include <linux/uinput.h>
#include <stdlib.h>

#include "ioctl_requests.h"
#include "syscalls/ioctls.h"
#include "syscalls/newest.h"

#define MIXER_TYPE 'M'

static CONSTANTS(directions, "_IOC_", _IOC_NONE, _IOC_READ, _IOC_WRITE);
CONSTANTS(input_events, "EV_", EV_SYN, EV_KEY, EV_REL, EV_ABS, EV_MSC, EV_SW, EV_LED, EV_SND,
	  EV_REP, EV_FF, EV_PWR, EV_FF_STATUS);
CONSTANTS(input_axes, "ABS_", ABS_X, ABS_Y, ABS_Z, ABS_RX, ABS_RY, ABS_RZ, ABS_THROTTLE, ABS_RUDDER,
	  ABS_WHEEL, ABS_GAS, ABS_BRAKE, ABS_HAT0X, ABS_HAT0Y, ABS_HAT1X, ABS_HAT1Y, ABS_HAT2X,
	  ABS_HAT2Y, ABS_HAT3X, ABS_HAT3Y, ABS_PRESSURE, ABS_DISTANCE, ABS_TILT_X, ABS_TILT_Y,
	  ABS_TOOL_WIDTH, ABS_VOLUME, ABS_PROFILE, ABS_MISC, ABS_MT_SLOT, ABS_MT_TOUCH_MAJOR,
	  ABS_MT_TOUCH_MINOR, ABS_MT_WIDTH_MAJOR, ABS_MT_WIDTH_MINOR, ABS_MT_ORIENTATION,
	  ABS_MT_POSITION_X, ABS_MT_POSITION_Y, ABS_MT_TOOL_TYPE, ABS_MT_BLOB_ID,
	  ABS_MT_TRACKING_ID, ABS_MT_PRESSURE, ABS_MT_DISTANCE, ABS_MT_TOOL_X, ABS_MT_TOOL_Y,
	  ABS_SND_PROFILE);

/* Requests whose number holds the length of the caller's buffer. */
#define ANY_LENGTH(request) \
	{ \
		request(0), #request \
	}
static const struct request_name any_length[] = {
	ANY_LENGTH(EVIOCGNAME),	     ANY_LENGTH(EVIOCGPHYS),	 ANY_LENGTH(EVIOCGUNIQ),
	ANY_LENGTH(EVIOCGPROP),	     ANY_LENGTH(EVIOCGMTSLOTS),	 ANY_LENGTH(EVIOCGKEY),
	ANY_LENGTH(EVIOCGLED),	     ANY_LENGTH(EVIOCGSND),	 ANY_LENGTH(EVIOCGSW),
	ANY_LENGTH(HIDIOCGRAWNAME),  ANY_LENGTH(HIDIOCGRAWPHYS), ANY_LENGTH(HIDIOCGRAWUNIQ),
	ANY_LENGTH(HIDIOCGNAME),     ANY_LENGTH(HIDIOCGPHYS),	 ANY_LENGTH(HIDIOCSFEATURE),
	ANY_LENGTH(HIDIOCGFEATURE),  ANY_LENGTH(JSIOCGNAME),	 ANY_LENGTH(UI_GET_SYSNAME),
	ANY_LENGTH(SPI_IOC_MESSAGE),
};

/* Each table's rows begin with the number that it is sorted by. */
static int by_number(const void *key, const void *row)
{
	uint32_t a = *(const uint32_t *)key, b = *(const uint32_t *)row;

	return (a > b) - (a < b);
}

#define FIND(table, number) bsearch(&(number), table, COUNT_OF(table), sizeof(*(table)), by_number)

uint32_t ioctl_narrowed(uint32_t request)
{
	const struct resized_request *found = FIND(resized_requests, request);

	return found ? found->compat : request;
}

const char *ioctl_name_at(size_t index)
{
	return index < COUNT_OF(native_names) ? native_names[index].name : NULL;
}

/* Whether the request is among the count that begin at first. */
static bool is_among(uint32_t request, uint32_t first, uint32_t count)
{
	return (request & ~IOCSIZE_MASK) - (first & ~IOCSIZE_MASK) < count;
}

static void print_indexed(struct view *view, const char *name, const struct constants *table,
			  uint32_t index)
{
	put(view, name);
	if (view->style->constants == CONSTANTS_NAMED)
		print_choice(view, table, index);
	else if (!constant_put_name(view->out, table, index))
		text_hex(view->out, index);
}

/* Prints a request that a macro with parameters makes, or else nothing. */
static void print_parametric(struct view *view, uint32_t request)
{
	size_t start = view->out->len;

	for (size_t i = 0; i < COUNT_OF(any_length); i++)
		if (is_among(request, any_length[i].number, 1))
			text_printf(view->out, "%s(%u", any_length[i].name, _IOC_SIZE(request));
	if (request != PIDFD_GET_INFO && is_among(request, PIDFD_GET_INFO, 1)) {
		/* Its struct grows, and each size has the one name. */
		put(view, "PIDFD_GET_INFO");
		return;
	}
	if (is_among(request, EVIOCGBIT(0, 0), 1)) {
		print_uint(view, "EVIOCGBIT(0, ", _IOC_SIZE(request));
	} else if (is_among(request, EVIOCGBIT(0, 0), EV_CNT)) {
		print_indexed(view, "EVIOCGBIT(", &input_events, request & EV_MAX);
		print_uint(view, ", ", _IOC_SIZE(request));
	} else if (is_among(request, EVIOCGABS(0), ABS_CNT)) {
		print_indexed(view, "EVIOCGABS(", &input_axes, request & ABS_MAX);
	} else if (is_among(request, EVIOCSABS(0), ABS_CNT)) {
		print_indexed(view, "EVIOCSABS(", &input_axes, request & ABS_MAX);
	} else if (is_among(request, _IOR(MIXER_TYPE, 0, int), _IOC_NRMASK + 1)) {
		print_uint(view, "MIXER_READ(", _IOC_NR(request));
	} else if (is_among(request, _IOW(MIXER_TYPE, 0, int), _IOC_NRMASK + 1)) {
		print_uint(view, "MIXER_WRITE(", _IOC_NR(request));
	}
	put(view, view->out->len > start ? ")" : "");
}

SHOW(show_request)
{
	uint32_t request = (uint32_t)value;
	const struct request_name *named = view_word(view) == sizeof(long)
						   ? FIND(native_names, request)
						   : FIND(compat_names, request);
	size_t start = view->out->len;

	print_parametric(view, request);
	if (named) {
		put(view, view->out->len > start ? " or " : "");
		put(view, named->name);
	} else if (view->out->len == start) {
		put(view, "_IOC(");
		constant_print_flags(view->out, CONSTANTS_NAMED, &directions, _IOC_DIR(request));
		print_hex(view, ", ", _IOC_TYPE(request));
		print_hex(view, ", ", _IOC_NR(request));
		print_hex(view, ", ", _IOC_SIZE(request));
		put(view, ")");
	}
	constant_restyle(view->out, start, view->style->constants, request, text_hex);
}

TEXT_TYPE(as_ioctl_request, show_request);

/* The requests of GPIO chips and their lines. */
#include <linux/gpio.h>

#include "syscalls/ioctls.h"

static CONSTANTS(line_flags, "GPIOLINE_FLAG_", GPIOLINE_FLAG_KERNEL, GPIOLINE_FLAG_IS_OUT,
		 GPIOLINE_FLAG_ACTIVE_LOW, GPIOLINE_FLAG_OPEN_DRAIN, GPIOLINE_FLAG_OPEN_SOURCE,
		 GPIOLINE_FLAG_BIAS_PULL_UP, GPIOLINE_FLAG_BIAS_PULL_DOWN,
		 GPIOLINE_FLAG_BIAS_DISABLE);
static CONSTANTS(handle_flags, "GPIOHANDLE_REQUEST_", GPIOHANDLE_REQUEST_INPUT,
		 GPIOHANDLE_REQUEST_OUTPUT, GPIOHANDLE_REQUEST_ACTIVE_LOW,
		 GPIOHANDLE_REQUEST_OPEN_DRAIN, GPIOHANDLE_REQUEST_OPEN_SOURCE,
		 GPIOHANDLE_REQUEST_BIAS_PULL_UP, GPIOHANDLE_REQUEST_BIAS_PULL_DOWN,
		 GPIOHANDLE_REQUEST_BIAS_DISABLE);
static CONSTANTS(event_flags, "GPIOEVENT_REQUEST_", GPIOEVENT_REQUEST_BOTH_EDGES,
		 GPIOEVENT_REQUEST_RISING_EDGE, GPIOEVENT_REQUEST_FALLING_EDGE);
static CONSTANTS(line_flags2, "GPIO_V2_LINE_FLAG_", GPIO_V2_LINE_FLAG_USED,
		 GPIO_V2_LINE_FLAG_ACTIVE_LOW, GPIO_V2_LINE_FLAG_INPUT, GPIO_V2_LINE_FLAG_OUTPUT,
		 GPIO_V2_LINE_FLAG_EDGE_RISING, GPIO_V2_LINE_FLAG_EDGE_FALLING,
		 GPIO_V2_LINE_FLAG_OPEN_DRAIN, GPIO_V2_LINE_FLAG_OPEN_SOURCE,
		 GPIO_V2_LINE_FLAG_BIAS_PULL_UP, GPIO_V2_LINE_FLAG_BIAS_PULL_DOWN,
		 GPIO_V2_LINE_FLAG_BIAS_DISABLED, GPIO_V2_LINE_FLAG_EVENT_CLOCK_REALTIME,
		 GPIO_V2_LINE_FLAG_EVENT_CLOCK_HTE);

#define RECORD struct gpiochip_info
static STRUCT(a_chip, CHARS(name), CHARS(label), UNSIGNED(lines));
#undef RECORD
#define RECORD struct gpioline_info
static STRUCT(a_line, UNSIGNED(line_offset, BEFORE), ANY_OF(flags, line_flags, AFTER),
	      CHARS(name, AFTER), CHARS(consumer, AFTER));
#undef RECORD
#define RECORD \
	struct { \
		__u32 offset; \
	}
static STRUCT(an_offset, UNSIGNED(offset));
#undef RECORD
#define RECORD struct gpiohandle_request
static STRUCT(a_handle, UNSIGNED(lines, BEFORE),
	      LISTED(lineoffsets, a_uint, LENGTH_IN(lines), BEFORE),
	      ANY_OF(flags, handle_flags, BEFORE),
	      LISTED(default_values, a_byte, LENGTH_IN(lines), BEFORE),
	      CHARS(consumer_label, BEFORE), DESCRIPTOR(fd, AFTER));
#undef RECORD
#define RECORD struct gpioevent_request
static STRUCT(an_event_source, UNSIGNED(lineoffset, BEFORE),
	      ANY_OF(handleflags, handle_flags, BEFORE), ANY_OF(eventflags, event_flags, BEFORE),
	      CHARS(consumer_label, BEFORE), DESCRIPTOR(fd, AFTER));
#undef RECORD
#define RECORD struct gpiohandle_data
static STRUCT(some_values, LISTED(values, a_byte));
#undef RECORD
#define RECORD struct gpiohandle_config
static STRUCT(a_configuration, ANY_OF(flags, handle_flags), LISTED(default_values, a_byte));
#undef RECORD

#define RECORD struct gpio_v2_line_attribute
CONDITION(is_flags, !record->padding && record->id == GPIO_V2_LINE_ATTR_ID_FLAGS)
CONDITION(is_values, !record->padding && record->id == GPIO_V2_LINE_ATTR_ID_OUTPUT_VALUES)
CONDITION(is_period, !record->padding && record->id == GPIO_V2_LINE_ATTR_ID_DEBOUNCE)
CONDITION(is_unknown, !is_flags(record) && !is_values(record) && !is_period(record))
static STRUCT(an_attribute, ANY_OF(flags, line_flags2, IF(is_flags)), HEXED(values, IF(is_values)),
	      UNSIGNED(debounce_period_us, IF(is_period)), UNSIGNED(id, IF(is_unknown)),
	      HEXED(padding, OPTIONAL), MEMBER_AT("data", values, as_hex, IF(is_unknown)));
#undef RECORD
#define RECORD struct gpio_v2_line_config_attribute
/* A known attribute shares the braces of its mask. */
static void print_masked_attribute(struct view *view, const void *bytes)
{
	const RECORD *masked = bytes;

	put(view, is_unknown(&masked->attr) ? "{attr={" : "{");
	print_members(view, &an_attribute, &masked->attr, sizeof(masked->attr));
	print_hex(view, is_unknown(&masked->attr) ? "}, mask=" : ", mask=", masked->mask);
	put(view, "}");
}

static OBJECT(a_masked_attribute, sizeof(RECORD), print_masked_attribute);
#undef RECORD
#define PADDING(...) ELEMENTS(padding, a_hex_int, OPTIONAL, __VA_ARGS__)
#define RECORD struct gpio_v2_line_info
CONDITION(has_attributes, record->num_attrs)
static STRUCT(a_line2, UNSIGNED(offset, BEFORE), CHARS(name, AFTER), CHARS(consumer, AFTER),
	      ANY_OF(flags, line_flags2, AFTER), UNSIGNED(num_attrs, AFTER),
	      LISTED(attrs, an_attribute, LENGTH_IN(num_attrs), AFTER, IF(has_attributes)),
	      PADDING(AFTER));
#undef RECORD
#define RECORD struct gpio_v2_line_config
CONDITION(sets_attributes, record->num_attrs)
static STRUCT(a_configuration2, ANY_OF(flags, line_flags2), UNSIGNED(num_attrs), PADDING(),
	      LISTED(attrs, a_masked_attribute, LENGTH_IN(num_attrs), IF(sets_attributes)));
#undef RECORD
#define RECORD struct gpio_v2_line_request
static STRUCT(some_lines, UNSIGNED(num_lines, BEFORE),
	      LISTED(offsets, a_uint, LENGTH_IN(num_lines), BEFORE), CHARS(consumer, BEFORE),
	      NESTED(config, a_configuration2, BEFORE),
	      UNSIGNED(event_buffer_size, OPTIONAL, BEFORE), PADDING(BEFORE),
	      DESCRIPTOR(fd, AFTER));
#undef RECORD
#define RECORD struct gpio_v2_line_values
static STRUCT(a_reading, HEXED(mask, BEFORE), HEXED(bits, AFTER));
static STRUCT(some_values2, HEXED(bits), HEXED(mask));
#undef RECORD

static const struct variant cases[] = {
	GETS(GPIO_GET_CHIPINFO_IOCTL, a_chip),
	ANSWERS(GPIO_GET_LINEINFO_IOCTL, a_line),
	ANSWERS(GPIO_GET_LINEINFO_WATCH_IOCTL, a_line),
	SETS(GPIO_GET_LINEINFO_UNWATCH_IOCTL, an_offset),
	ANSWERS(GPIO_GET_LINEHANDLE_IOCTL, a_handle),
	ANSWERS(GPIO_GET_LINEEVENT_IOCTL, an_event_source),
	GETS(GPIOHANDLE_GET_LINE_VALUES_IOCTL, some_values),
	SETS(GPIOHANDLE_SET_LINE_VALUES_IOCTL, some_values),
	SETS(GPIOHANDLE_SET_CONFIG_IOCTL, a_configuration),
	ANSWERS(GPIO_V2_GET_LINEINFO_IOCTL, a_line2),
	ANSWERS(GPIO_V2_GET_LINEINFO_WATCH_IOCTL, a_line2),
	ANSWERS(GPIO_V2_GET_LINE_IOCTL, some_lines),
	SETS(GPIO_V2_LINE_SET_CONFIG_IOCTL, a_configuration2),
	ANSWERS(GPIO_V2_LINE_GET_VALUES_IOCTL, a_reading),
	SETS(GPIO_V2_LINE_SET_VALUES_IOCTL, some_values2),
};

REQUESTS(gpio_requests, cases);

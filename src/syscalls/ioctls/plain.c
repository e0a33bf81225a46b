/* The devices whose few requests take a number or a small struct. */
#include <linux/counter.h>
#include <linux/inotify.h>
#include <linux/lirc.h>
#include <linux/nbd.h>
#include <linux/random.h>
#include <linux/watchdog.h>

#include "syscalls/ioctls.h"
#include "syscalls/newest.h"

#define RECORD struct rand_pool_info
static STRUCT(some_entropy, SIGNED(entropy_count), SIGNED(buf_size),
	      TRAILING(buf, as_buffer, LENGTH_IN(buf_size)));
#undef RECORD

static const struct variant random_cases[] = {
	GETS(RNDGETENTCNT, an_int), SETS(RNDADDTOENTCNT, an_int), SETS(RNDADDENTROPY, some_entropy),
	CASE(RNDZAPENTCNT),	    CASE(RNDCLEARPOOL),		  CASE(RNDRESEEDCRNG),
};

REQUESTS(random_requests, random_cases);

#define RECORD struct newest_epoll_params
static STRUCT(polling_parameters, UNSIGNED(busy_poll_usecs), UNSIGNED(busy_poll_budget),
	      HEXED(prefer_busy_poll), HEXED(__pad, OPTIONAL));
#undef RECORD

static const struct variant epoll_cases[] = {SETS(EPIOCSPARAMS, polling_parameters),
					     GETS(EPIOCGPARAMS, polling_parameters)};

REQUESTS(epoll_requests, epoll_cases);

static const struct variant inotify_cases[] = {CASE(INOTIFY_IOC_SETNEXTWD, INT(arg))};

REQUESTS(inotify_requests, inotify_cases);

/* Of the protocol, which the headers caught up with later. */
enum {
	NBD_FLAG_SEND_DF = 1 << 7,
	NBD_FLAG_SEND_RESIZE = 1 << 9,
	NBD_FLAG_SEND_CACHE = 1 << 10,
};

static CONSTANTS(nbd_flags, "NBD_IOC_FLAG_", NBD_FLAG_HAS_FLAGS, NBD_FLAG_READ_ONLY,
		 NBD_FLAG_SEND_FLUSH, NBD_FLAG_SEND_FUA, NBD_FLAG_ROTATIONAL, NBD_FLAG_SEND_TRIM,
		 NBD_FLAG_SEND_WRITE_ZEROES, NBD_FLAG_SEND_DF, NBD_FLAG_CAN_MULTI_CONN,
		 NBD_FLAG_SEND_RESIZE, NBD_FLAG_SEND_CACHE);

static const struct variant nbd_cases[] = {
	CASE(NBD_SET_SOCK, FD(arg)),
	CASE(NBD_SET_BLKSIZE, ULONG(arg)),
	CASE(NBD_SET_SIZE, ULONG(arg)),
	CASE(NBD_SET_SIZE_BLOCKS, ULONG(arg)),
	CASE(NBD_SET_TIMEOUT, ULONG(arg)),
	CASE(NBD_SET_FLAGS, FLAGS(arg, nbd_flags)),
	CASE(NBD_DO_IT),
	CASE(NBD_CLEAR_SOCK),
	CASE(NBD_CLEAR_QUE),
	CASE(NBD_PRINT_DEBUG),
	CASE(NBD_DISCONNECT),
};

REQUESTS(nbd_requests, nbd_cases);

static const struct variant watchdog_cases[] = {
	GETS(WDIOC_GETSTATUS, an_int),
	GETS(WDIOC_GETBOOTSTATUS, an_int),
	GETS(WDIOC_GETTEMP, an_int),
	GETS(WDIOC_GETTIMEOUT, an_int),
	GETS(WDIOC_GETPRETIMEOUT, an_int),
	GETS(WDIOC_GETTIMELEFT, an_int),
	USES(WDIOC_SETTIMEOUT, an_int),
	USES(WDIOC_SETPRETIMEOUT, an_int),
	CASE(WDIOC_KEEPALIVE),
};

REQUESTS(watchdog_requests, watchdog_cases);

static CONSTANTS(infrared_modes, "LIRC_MODE_", LIRC_MODE_RAW, LIRC_MODE_PULSE, LIRC_MODE_MODE2,
		 LIRC_MODE_SCANCODE, LIRC_MODE_LIRCCODE);
static CONSTANTS(infrared_features, "LIRC_CAN_", LIRC_CAN_SEND_PULSE, LIRC_CAN_SEND_LIRCCODE,
		 LIRC_CAN_SET_SEND_CARRIER, LIRC_CAN_SET_SEND_DUTY_CYCLE,
		 LIRC_CAN_SET_TRANSMITTER_MASK, LIRC_CAN_REC_MODE2, LIRC_CAN_REC_SCANCODE,
		 LIRC_CAN_REC_LIRCCODE, LIRC_CAN_SET_REC_CARRIER, LIRC_CAN_MEASURE_CARRIER,
		 LIRC_CAN_USE_WIDEBAND_RECEIVER, LIRC_CAN_SET_REC_TIMEOUT,
		 LIRC_CAN_GET_REC_RESOLUTION, LIRC_CAN_SET_REC_CARRIER_RANGE);
static SCALAR(an_infrared_mode, 4, as_choice, .constants = &infrared_modes);
static SCALAR(some_infrared_features, 4, as_flags, .constants = &infrared_features);

static const struct variant infrared_cases[] = {
	GETS(LIRC_GET_FEATURES, some_infrared_features),
	GETS(LIRC_GET_SEND_MODE, an_infrared_mode),
	SETS(LIRC_SET_SEND_MODE, an_infrared_mode),
	GETS(LIRC_GET_REC_MODE, an_infrared_mode),
	SETS(LIRC_SET_REC_MODE, an_infrared_mode),
	GETS(LIRC_GET_REC_RESOLUTION, a_uint),
	GETS(LIRC_GET_MIN_TIMEOUT, a_uint),
	GETS(LIRC_GET_MAX_TIMEOUT, a_uint),
	GETS(LIRC_GET_LENGTH, a_uint),
	GETS(LIRC_GET_REC_TIMEOUT, a_uint),
	SETS(LIRC_SET_SEND_CARRIER, a_uint),
	SETS(LIRC_SET_REC_CARRIER, a_uint),
	SETS(LIRC_SET_SEND_DUTY_CYCLE, a_uint),
	SETS(LIRC_SET_TRANSMITTER_MASK, a_hex_int),
	SETS(LIRC_SET_REC_TIMEOUT, a_uint),
	SETS(LIRC_SET_REC_TIMEOUT_REPORTS, a_uint),
	SETS(LIRC_SET_MEASURE_CARRIER_MODE, a_uint),
	SETS(LIRC_SET_REC_CARRIER_RANGE, a_uint),
	SETS(LIRC_SET_WIDEBAND_RECEIVER, a_uint),
};

REQUESTS(infrared_requests, infrared_cases);

static CONSTANTS(counter_components, "COUNTER_COMPONENT_", COUNTER_COMPONENT_NONE,
		 COUNTER_COMPONENT_SIGNAL, COUNTER_COMPONENT_COUNT, COUNTER_COMPONENT_FUNCTION,
		 COUNTER_COMPONENT_SYNAPSE_ACTION, COUNTER_COMPONENT_EXTENSION);
static CONSTANTS(counter_scopes, "COUNTER_SCOPE_", COUNTER_SCOPE_DEVICE, COUNTER_SCOPE_SIGNAL,
		 COUNTER_SCOPE_COUNT);
static CONSTANTS(counter_events, "COUNTER_EVENT_", COUNTER_EVENT_OVERFLOW, COUNTER_EVENT_UNDERFLOW,
		 COUNTER_EVENT_OVERFLOW_UNDERFLOW, COUNTER_EVENT_THRESHOLD, COUNTER_EVENT_INDEX,
		 COUNTER_EVENT_CHANGE_OF_STATE, COUNTER_EVENT_CAPTURE,
		 COUNTER_EVENT_DIRECTION_CHANGE);

#define RECORD struct counter_component
static STRUCT(a_component, ONE_OF(type, counter_components), ONE_OF(scope, counter_scopes),
	      UNSIGNED(parent), UNSIGNED(id));
#undef RECORD
#define RECORD struct counter_watch
static STRUCT(a_watch, NESTED(component, a_component), ONE_OF(event, counter_events),
	      UNSIGNED(channel));
#undef RECORD

static const struct variant counter_cases[] = {
	SETS(COUNTER_ADD_WATCH_IOCTL, a_watch),
	CASE(COUNTER_ENABLE_EVENTS_IOCTL),
	CASE(COUNTER_DISABLE_EVENTS_IOCTL),
};

REQUESTS(counter_requests, counter_cases);

/* The requests of the device mapper. Each has one header, and some have data after it. */
#include <linux/dm-ioctl.h>
#include <sys/param.h>

#include "syscalls/ioctls.h"

/* Of Linux before 2.6.5. */
#define DM_EXISTS_FLAG 4
/* The version from which a list of devices has their event numbers. */
#define MINOR_WITH_EVENTS 37
#define HEADER_SIZE offsetof(struct dm_ioctl, data)

static CONSTANTS(flags, "DM_", DM_READONLY_FLAG, DM_SUSPEND_FLAG, DM_EXISTS_FLAG,
		 DM_PERSISTENT_DEV_FLAG, DM_STATUS_TABLE_FLAG, DM_ACTIVE_PRESENT_FLAG,
		 DM_INACTIVE_PRESENT_FLAG, DM_BUFFER_FULL_FLAG, DM_SKIP_BDGET_FLAG,
		 DM_SKIP_LOCKFS_FLAG, DM_NOFLUSH_FLAG, DM_QUERY_INACTIVE_TABLE_FLAG,
		 DM_UEVENT_GENERATED_FLAG, DM_UUID_FLAG, DM_SECURE_DATA_FLAG, DM_DATA_OUT_FLAG,
		 DM_DEFERRED_REMOVE, DM_INTERNAL_SUSPEND_FLAG, DM_IMA_MEASUREMENT_FLAG);

/* The data of one side of a call, and how far its entries have been read. */
struct mapper_data {
	const struct dm_ioctl *header;
	uint64_t address;
	uint32_t offset; /* of the entry */
	uint32_t end;	 /* of its fixed part; 0 before the first */
	uint32_t count;
};

typedef void data_printer(struct view *view, struct mapper_data *data);

/* Begins an entry whose fixed part has size bytes, and reads that; or prints why not. */
static bool begin_entry(struct view *view, struct mapper_data *data, const char *what, void *out,
			size_t size)
{
	bool overlaps = data->count && data->offset <= data->end;
	uint64_t end = (uint64_t)data->offset + size;

	put(view, ", ");
	if (view_abbreviated(view)) {
		put(view, "...");
		return false;
	}
	if (overlaps || end > data->header->data_size) {
		text_printf(view->out, "??? /* misplaced %s */", what);
		return false;
	}
	data->end = (uint32_t)end;
	if (data->count++ >= view->style->string_limit) {
		put(view, "...");
		return false;
	}
	return !size || view_read(view, data->address + data->offset, out, size);
}

static void print_text(struct view *view, const char *label, const struct mapper_data *data)
{
	put(view, label);
	print_bounded_string(view, data->address + data->end, data->header->data_size - data->end);
}

static bool is_empty(const struct mapper_data *data)
{
	return data->header->data_start == data->header->data_size;
}

#define RECORD struct dm_target_spec
static STRUCT(a_target, UNSIGNED(sector_start), UNSIGNED(length), SIGNED(status, AFTER),
	      CHARS(target_type));

static void print_targets(struct view *view, struct mapper_data *data)
{
	RECORD target;

	while (data->count < data->header->target_count &&
	       begin_entry(view, data, "struct dm_target_spec", &target, sizeof(target))) {
		put(view, "{");
		print_members(view, &a_target, &target, sizeof(target));
		print_text(view, ", string=", data);
		put(view, "}");
		data->offset = target.next + (view->time == MEMORY_AFTER ? data->header->data_start
									 : data->offset);
	}
}
#undef RECORD

static SCALAR(a_device, 8, as_device);

static void print_dependencies(struct view *view, struct mapper_data *data)
{
	struct dm_target_deps list;

	if (is_empty(data) ||
	    !begin_entry(view, data, "struct dm_target_deps", &list, sizeof(list)))
		return;
	if (list.count > (data->header->data_size - data->end) / sizeof(*list.dev)) {
		put(view, "??? /* misplaced struct dm_target_deps */");
		return;
	}
	print_uint(view, "{count=", list.count);
	put(view, ", deps=");
	print_array(view, &a_device, data->address + data->end, list.count);
	put(view, "}");
}

static void print_event_number(struct view *view, const struct mapper_data *data, uint32_t next)
{
	bool cut;
	struct span name =
		memory_string(&view->call->memory, view->time, data->address + data->end, &cut);
	uint64_t at = roundup(data->address + data->end + name.size + 1, sizeof(uint64_t));
	uint32_t number;

	if (!cut && name.size <= view->style->string_limit &&
	    data->header->version[1] >= MINOR_WITH_EVENTS &&
	    at + sizeof(number) <= data->address + data->offset + next &&
	    view_peek(view, view->time, at, &number, sizeof(number)))
		print_uint(view, ", event_nr=", number);
}

static void print_devices(struct view *view, struct mapper_data *data)
{
	struct dm_name_list device = {.next = !is_empty(data)};

	while (device.next && begin_entry(view, data, "struct dm_name_list", &device,
					  offsetof(struct dm_name_list, name))) {
		put(view, "{dev=");
		print_object(view, &a_device, &device.dev);
		print_text(view, ", name=", data);
		print_event_number(view, data, device.next);
		put(view, "}");
		data->offset += device.next;
	}
}

static void print_version(struct view *view, const char *label, const __u32 version[3])
{
	text_printf(view->out, "%sversion=[%u, %u, %u]", label, version[0], version[1], version[2]);
}

static void print_versions(struct view *view, struct mapper_data *data)
{
	struct dm_target_versions target = {.next = !is_empty(data)};

	while (target.next &&
	       begin_entry(view, data, "struct dm_target_versions", &target, sizeof(target))) {
		print_text(view, "{name=", data);
		print_version(view, ", ", target.version);
		put(view, "}");
		data->offset += target.next;
	}
}

static void print_message(struct view *view, struct mapper_data *data)
{
	struct dm_target_msg message;

	if (is_empty(data) ||
	    !begin_entry(view, data, "struct dm_target_msg", &message, sizeof(message)))
		return;
	print_uint(view, "{sector=", message.sector);
	print_text(view, ", message=", data);
	put(view, "}");
}

static void print_parameter(struct view *view, struct mapper_data *data)
{
	if (!begin_entry(view, data, "string", NULL, 0))
		return;
	print_text(view, "{string=", data);
	put(view, "}");
}

static void print_response(struct view *view, struct mapper_data *data)
{
	if (data->header->flags & DM_DATA_OUT_FLAG)
		print_parameter(view, data);
}

enum {
	OF_DEVICE = 1 << 0,   /* the header names a device */
	TAKES_EVENT = 1 << 1, /* and an event number */
	GIVES_STATUS = 1 << 2,
};

/* By the number in a request. */
static const struct {
	unsigned traits;
	data_printer *given, *returned;
} commands[] = {
	[DM_VERSION_CMD] = {OF_DEVICE, NULL, NULL},
	[DM_REMOVE_ALL_CMD] = {0, NULL, NULL},
	[DM_LIST_DEVICES_CMD] = {0, NULL, print_devices},
	[DM_DEV_CREATE_CMD] = {OF_DEVICE | GIVES_STATUS, NULL, NULL},
	[DM_DEV_REMOVE_CMD] = {OF_DEVICE | TAKES_EVENT, NULL, NULL},
	[DM_DEV_RENAME_CMD] = {OF_DEVICE | TAKES_EVENT | GIVES_STATUS, print_parameter, NULL},
	[DM_DEV_SUSPEND_CMD] = {OF_DEVICE | TAKES_EVENT | GIVES_STATUS, NULL, NULL},
	[DM_DEV_STATUS_CMD] = {OF_DEVICE | GIVES_STATUS, NULL, NULL},
	[DM_DEV_WAIT_CMD] = {OF_DEVICE | TAKES_EVENT | GIVES_STATUS, NULL, print_targets},
	[DM_TABLE_LOAD_CMD] = {OF_DEVICE | GIVES_STATUS, print_targets, NULL},
	[DM_TABLE_CLEAR_CMD] = {OF_DEVICE | GIVES_STATUS, NULL, NULL},
	[DM_TABLE_DEPS_CMD] = {OF_DEVICE | GIVES_STATUS, NULL, print_dependencies},
	[DM_TABLE_STATUS_CMD] = {OF_DEVICE | GIVES_STATUS, NULL, print_targets},
	[DM_LIST_VERSIONS_CMD] = {0, NULL, print_versions},
	[DM_TARGET_MSG_CMD] = {OF_DEVICE | GIVES_STATUS, print_message, print_response},
	[DM_DEV_SET_GEOMETRY_CMD] = {OF_DEVICE, print_parameter, NULL},
	[DM_DEV_ARM_POLL_CMD] = {OF_DEVICE, NULL, NULL},
};

#define RECORD struct dm_ioctl
CONDITION(has_name, record->name[0])
CONDITION(has_uuid, record->uuid[0])
static STRUCT(an_identity, MEMBER(dev, as_device, OPTIONAL), CHARS(name, IF(has_name)),
	      CHARS(uuid, IF(has_uuid)));

static void print_fields(struct view *view, unsigned command, const RECORD *header)
{
	unsigned traits = commands[command].traits;
	bool suspends = command == DM_DEV_SUSPEND_CMD && header->flags & DM_SUSPEND_FLAG;

	if (commands[command].given || commands[command].returned)
		print_uint(view, ", data_start=", header->data_start);
	if (traits & OF_DEVICE && (header->dev || has_name(header) || has_uuid(header))) {
		put(view, ", ");
		print_members(view, &an_identity, header, sizeof(*header));
	}
	if (view->time == MEMORY_AFTER && traits & GIVES_STATUS) {
		print_uint(view, ", target_count=", header->target_count);
		print_uint(view, ", open_count=", (uint32_t)header->open_count);
		print_uint(view, ", event_nr=", header->event_nr);
	} else if (view->time == MEMORY_BEFORE && command == DM_TABLE_LOAD_CMD) {
		print_uint(view, ", target_count=", header->target_count);
	} else if (view->time == MEMORY_BEFORE && traits & TAKES_EVENT && !suspends) {
		print_uint(view, ", event_nr=", header->event_nr);
	}
	put(view, ", flags=");
	print_flags(view, &flags, header->flags);
}

static bool load_header(struct view *view, enum memory_time time, uint64_t address, RECORD *header)
{
	return view_peek(view, time, address, header, HEADER_SIZE) &&
	       header->data_size >= offsetof(RECORD, data_size);
}

static void print_side(struct view *view, uint64_t address, const RECORD *header)
{
	unsigned command = _IOC_NR(view->args[IOCTL_REQUEST]);
	data_printer *print_data =
		view->time == MEMORY_AFTER ? commands[command].returned : commands[command].given;

	print_version(view, "[{", header->version);
	if (header->version[0] != DM_VERSION_MAJOR) {
		put(view, " /* unsupported device mapper ABI version */}]");
		return;
	}
	print_uint(view, ", data_size=", header->data_size);
	if (header->data_size < HEADER_SIZE) {
		put(view, " /* data_size too small */}]");
		return;
	}
	print_fields(view, command, header);
	put(view, "}");
	if (print_data)
		print_data(view,
			   &(struct mapper_data){header, address, .offset = header->data_start});
	put(view, "]");
}

SHOW(show_side)
{
	RECORD header = {0};

	if (!load_header(view, MEMORY_BEFORE, value, &header)) {
		if (!item->joined)
			text_hex(view->out, value);
	} else if (!item->joined) {
		print_side(view, value, &header);
	} else if (load_header(view, MEMORY_AFTER, value, &header)) {
		put(view, " => ");
		print_side(view, value, &header);
	}
}

PLAN(plan_side)
{
	plan_bytes(plan, HEADER_SIZE);
	if (!plan->abbreviated)
		plan_elements(plan, operand_own(offsetof(RECORD, data_size), sizeof(__u32)), 1,
			      FETCH_BYTES_MAX);
}
#undef RECORD

static POINTER_TYPE(as_side, show_side, plan_side);
static const struct item exchange[] = {
	ARG(arg, as_side, .flow = FLOW_REWRITTEN),
	ARG(arg, as_side, .flow = FLOW_OUT, .joined = true, FROM(IOCTL_ARGUMENT)),
	{0}};

#define MAPPER(request) \
	{ \
		.command = (request), .args = exchange \
	}
static const struct variant cases[] = {
	MAPPER(DM_VERSION),	     MAPPER(DM_REMOVE_ALL),    MAPPER(DM_LIST_DEVICES),
	MAPPER(DM_DEV_CREATE),	     MAPPER(DM_DEV_REMOVE),    MAPPER(DM_DEV_RENAME),
	MAPPER(DM_DEV_SUSPEND),	     MAPPER(DM_DEV_STATUS),    MAPPER(DM_DEV_WAIT),
	MAPPER(DM_TABLE_LOAD),	     MAPPER(DM_TABLE_CLEAR),   MAPPER(DM_TABLE_DEPS),
	MAPPER(DM_TABLE_STATUS),     MAPPER(DM_LIST_VERSIONS), MAPPER(DM_TARGET_MSG),
	MAPPER(DM_DEV_SET_GEOMETRY), MAPPER(DM_DEV_ARM_POLL),
};

REQUESTS(mapper_requests, cases);

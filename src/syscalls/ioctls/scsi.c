/* The requests of generic SCSI devices. */
#include <linux/bsg.h>
#include <scsi/sg.h>
#include <sys/param.h>

#include "syscalls/ioctls.h"

/* The kernel's header has these, but is not exported, and the C library's is older. */
enum {
	SG_DXFER_UNKNOWN = -5,
	SG_FLAG_UNUSED_LUN_INHIBIT = 2,
	SG_FLAG_MMAP_IO = 4,
	SG_FLAG_Q_AT_TAIL = 0x10,
	SG_FLAG_Q_AT_HEAD = 0x20,
	SG_SCSI_RESET_TARGET = 4,
	SG_SCSI_RESET_NO_ESCALATE = 0x100,
};

static CONSTANTS(directions, "SG_DXFER_", SG_DXFER_NONE, SG_DXFER_TO_DEV, SG_DXFER_FROM_DEV,
		 SG_DXFER_TO_FROM_DEV, SG_DXFER_UNKNOWN);
static CONSTANTS(command_flags, "SG_FLAG_", SG_FLAG_DIRECT_IO, SG_FLAG_UNUSED_LUN_INHIBIT,
		 SG_FLAG_MMAP_IO, SG_FLAG_NO_DXFER, SG_FLAG_Q_AT_TAIL, SG_FLAG_Q_AT_HEAD);
static CONSTANTS(outcomes, "SG_INFO_", SG_INFO_CHECK, SG_INFO_DIRECT_IO, SG_INFO_MIXED_IO);
static CONSTANTS(resets, "SG_SCSI_RESET_", SG_SCSI_RESET_NOTHING, SG_SCSI_RESET_DEVICE,
		 SG_SCSI_RESET_BUS, SG_SCSI_RESET_HOST, SG_SCSI_RESET_TARGET);
static CONSTANTS_OR(reset_flags, NULL, SG_SCSI_RESET_NO_ESCALATE);
static CONSTANTS(protocols, "BSG_PROTOCOL_", BSG_PROTOCOL_SCSI);
static CONSTANTS(subprotocols, "BSG_SUB_PROTOCOL_", BSG_SUB_PROTOCOL_SCSI_CMD,
		 BSG_SUB_PROTOCOL_SCSI_TMF, BSG_SUB_PROTOCOL_SCSI_TRANSPORT);
static CONSTANTS(queue_flags, "BSG_FLAG_", BSG_FLAG_Q_AT_TAIL, BSG_FLAG_Q_AT_HEAD);

SHOW(show_reset)
{
	if (value & SG_SCSI_RESET_NO_ESCALATE) {
		print_choice(view, &reset_flags, SG_SCSI_RESET_NO_ESCALATE);
		put(view, "|");
	}
	print_choice(view, &resets, value & ~(uint64_t)SG_SCSI_RESET_NO_ESCALATE);
}

SHOW(show_letter)
{
	text_printf(view->out, "'%c'", (char)value);
}

/* size bytes less what was not transferred, in one buffer or in so many. */
static void print_data(struct view *view, uint64_t address, uint32_t vectors, uint32_t size,
		       int32_t left)
{
	if (left > 0 && (uint32_t)left <= size)
		size -= (uint32_t)left;
	if (vectors)
		print_iovecs(view, address, vectors, size, print_buffer);
	else
		print_binary(view, address, size);
}

/* The member's length is the number of vectors. With none, the data is in one buffer. */
PLAN(plan_data)
{
	struct plan outer = *plan;
	struct operand vectors = operand_length(plan, item);
	uint32_t choice = plan_choice(plan, vectors);

	plan_case(plan, choice, 0);
	plan_elements(plan, (struct operand){0}, 1, plan_buffer_size(plan));
	plan_otherwise(plan, choice);
	plan_iovecs(plan, vectors, (struct operand){0}, 0);
	plan->base = outer.base;
}

static TEXT_TYPE(as_reset, show_reset);
static TEXT_TYPE(as_letter, show_letter);
static SCALAR(a_reset, 4, as_reset);

#define RECORD struct sg_io_hdr
CONDITION(sends, record->dxfer_direction == SG_DXFER_TO_DEV ||
			 record->dxfer_direction == SG_DXFER_TO_FROM_DEV)
CONDITION(only_receives, record->dxfer_direction == SG_DXFER_FROM_DEV)
CONDITION(receives_too, record->dxfer_direction == SG_DXFER_TO_FROM_DEV && record->dxfer_len &&
				record->dxfer_len != (unsigned)record->resid)

SHOW(show_data)
{
	const RECORD *header = (const void *)view->record;

	put(view, item->joined ? "dxferp=" : "");
	print_data(view, value, header->iovec_count, header->dxfer_len,
		   view->time == MEMORY_AFTER ? header->resid : 0);
}

static POINTER_TYPE(as_data, show_data, plan_data);
#define DATA(...) MEMBER(dxferp, as_data, LENGTH_IN(iovec_count), __VA_ARGS__)
static STRUCT(a_command, MEMBER(interface_id, as_letter), ONE_OF(dxfer_direction, directions),
	      UNSIGNED(cmd_len), MEMBER(cmdp, as_binary, LENGTH_IN(cmd_len), BEFORE),
	      UNSIGNED(mx_sb_len), UNSIGNED(iovec_count), UNSIGNED(dxfer_len), UNSIGNED(timeout),
	      ANY_OF(flags, command_flags), DATA(BEFORE, IF(sends)), DATA(AGAIN, IF(receives_too)),
	      DATA(AFTER, IF(only_receives)), HIDDEN(pack_id), HIDDEN(usr_ptr),
	      HEXED(status, AFTER), HEXED(masked_status, AFTER), HEXED(msg_status, AFTER),
	      UNSIGNED(sb_len_wr, AFTER), MEMBER(sbp, as_binary, LENGTH_IN(sb_len_wr), AFTER),
	      HEXED(host_status, AFTER), HEXED(driver_status, AFTER), SIGNED(resid, AFTER),
	      UNSIGNED(duration, AFTER), ANY_OF(info, outcomes, AFTER));
#undef RECORD
#define RECORD struct sg_io_v4
SHOW(show_data4)
{
	const RECORD *header = (const void *)view->record;

	if (view->time == MEMORY_AFTER)
		print_data(view, value, header->din_iovec_count, header->din_xfer_len,
			   header->din_resid);
	else
		print_data(view, value, header->dout_iovec_count, header->dout_xfer_len, 0);
}

static POINTER_TYPE(as_data4, show_data4, plan_data);
static STRUCT(a_command4, MEMBER(guard, as_letter), ONE_OF(protocol, protocols),
	      ONE_OF(subprotocol, subprotocols), UNSIGNED(request_len),
	      MEMBER(request, as_binary, LENGTH_IN(request_len), BEFORE), HEXED(request_tag),
	      UNSIGNED(request_attr), UNSIGNED(request_priority), UNSIGNED(request_extra),
	      UNSIGNED(max_response_len), UNSIGNED(dout_iovec_count), UNSIGNED(dout_xfer_len),
	      UNSIGNED(din_iovec_count), UNSIGNED(din_xfer_len),
	      MEMBER(dout_xferp, as_data4, LENGTH_IN(dout_iovec_count), BEFORE), UNSIGNED(timeout),
	      ANY_OF(flags, queue_flags), HEXED(usr_ptr), UNSIGNED(response_len, AFTER),
	      MEMBER(response, as_binary, LENGTH_IN(response_len), AFTER),
	      MEMBER(din_xferp, as_data4, LENGTH_IN(din_iovec_count), AFTER),
	      HEXED(driver_status, AFTER), HEXED(transport_status, AFTER),
	      HEXED(device_status, AFTER), UNSIGNED(retry_delay, AFTER),
	      ANY_OF(info, outcomes, AFTER), UNSIGNED(duration, AFTER),
	      UNSIGNED(response_len, AFTER), SIGNED(din_resid, AFTER), SIGNED(dout_resid, AFTER),
	      HEXED(generated_tag, AFTER));
#undef RECORD

/* A letter in the first int says which struct it is. */
SHOW(show_command)
{
	int32_t letter = 0;
	bool is_known = view_peek(view, MEMORY_BEFORE, value, &letter, sizeof(letter)) &&
			(letter == 'S' || letter == 'Q');
	struct item chosen = {.object = letter == 'S' ? &a_command : &a_command4};

	if (is_known &&
	    view_struct(view, MEMORY_BEFORE, value, layout_size(chosen.object, view_dialect(view)))
		    .data) {
		(item->joined ? as_any_closing : as_opening).print(view, &chosen, value);
	} else if (!item->joined && is_known) {
		text_printf(view->out, "{%s='%c', ", chosen.object->members->name, letter);
		print_address(view, value + sizeof(letter));
		put(view, "}");
	} else if (!item->joined) {
		print_pointer(view, &a_uint, value);
	}
}

PLAN(plan_command)
{
	const struct object *const objects[] = {&a_command, &a_command4, &a_uint};
	const struct fetch base = plan->base;
	uint32_t choice = plan_choice(plan, operand_pointed(plan, IOCTL_ARGUMENT));

	for (size_t i = 0; i < COUNT_OF(objects); i++) {
		plan->base = base;
		if (objects[i] == &a_uint)
			plan_otherwise(plan, choice);
		else
			plan_case(plan, choice, objects[i] == &a_command ? 'S' : 'Q');
		(item->joined ? plan_any_outcome
			      : plan_pointed_object)(plan, &(struct item){.object = objects[i]});
	}
}

static POINTER_TYPE(as_command, show_command, plan_command);

#define RECORD struct sg_scsi_id
static STRUCT(an_identity, SIGNED(host_no), SIGNED(channel), HEXED(scsi_id), SIGNED(lun),
	      HEXED(scsi_type), SIGNED(h_cmd_per_lun), SIGNED(d_queue_depth));
#undef RECORD
#define RECORD struct sg_req_info
static STRUCT(a_request, SIGNED(req_state), SIGNED(orphan), SIGNED(sg_io_owned), SIGNED(problem),
	      SIGNED(pack_id), ADDRESS(usr_ptr), UNSIGNED(duration), HIDDEN(unused));
#undef RECORD

static const struct variant cases[] = {
	CASE(SG_IO, ARG(arg, as_command, .flow = FLOW_REWRITTEN),
	     CLOSING(arg, as_command, a_command, IOCTL_ARGUMENT)),
	GETS(SG_GET_SCSI_ID, an_identity),
	GETS(SG_GET_REQUEST_TABLE, a_request),
	SETS(SG_SCSI_RESET, a_reset),
	CASE(SG_GET_TIMEOUT),
	CASE(SG_SET_TRANSFORM, XINT(arg)),
	SETS(SG_SET_TIMEOUT, an_int),
	SETS(SG_SET_COMMAND_Q, an_int),
	SETS(SG_SET_RESERVED_SIZE, an_int),
	SETS(SG_SET_FORCE_LOW_DMA, an_int),
	SETS(SG_SET_FORCE_PACK_ID, an_int),
	SETS(SG_SET_DEBUG, an_int),
	SETS(SG_SET_KEEP_ORPHAN, an_int),
	SETS(SG_NEXT_CMD_LEN, an_int),
	GETS(SG_EMULATED_HOST, an_int),
	GETS(SG_GET_TRANSFORM, an_int),
	GETS(SG_GET_COMMAND_Q, an_int),
	GETS(SG_GET_RESERVED_SIZE, an_int),
	GETS(SG_GET_LOW_DMA, an_int),
	GETS(SG_GET_PACK_ID, an_int),
	GETS(SG_GET_NUM_WAITING, an_int),
	GETS(SG_GET_SG_TABLESIZE, an_int),
	GETS(SG_GET_VERSION_NUM, an_int),
	GETS(SG_GET_KEEP_ORPHAN, an_int),
};

REQUESTS(scsi_requests, cases);

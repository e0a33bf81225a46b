#include "tracker/uring/uring_saving.h"

#include "syscalls/uring.h"
#include "tracker/checkpoints.h"
#include "wire/pieces.h"

/* The tracker joins what the capture sent in parts, and a record cannot hold it all. */
#define PART_MAX 4096

static void add_inputs(struct text *pieces, const struct submission *submission)
{
	const struct memory *memory = &submission->call->memory;

	for (uint32_t i = 0; i < submission->input_pieces; i++) {
		const struct piece *piece = &memory->pieces[i];

		for (uint32_t at = 0; at < piece->size; at += PART_MAX)
			pieces_add(pieces, CAPTURED_INPUT, piece->address + at,
				   memory->bytes.data + piece->offset + at,
				   MIN(piece->size - at, PART_MAX));
	}
}

void submission_save(struct saver *saver, const struct submission *submission, uint32_t position,
		     uint32_t losses, enum abi native)
{
	const struct call *call = submission->call;
	struct capture_record head = {.time = call->start,
				      .kernel_tid = submission->thread->kernel_tid,
				      .cpu = call->cpu,
				      .number = (int16_t)call->nr,
				      .kind = CAPTURED_SUBMISSION,
				      .flags = call->abi == native ? 0 : CAPTURED_COMPAT};
	bool has_entry = !call->args_unknown && call->nr != URING_NOTIFICATION;
	struct captured_request request = {
		.ring = submission->ring,
		.request = submission->request,
		.user_data = submission->uring.entry.user_data,
		.losses = losses,
		.position = position,
		.facts = (has_entry ? REQUEST_HAS_ENTRY : 0) |
			 (submission->waited ? REQUEST_WAITS : 0),
		.entry = submission->uring.entry,
	};
	struct text pieces = {0};

	pieces_add(&pieces, CAPTURED_REQUEST, 0, &request, sizeof(request));
	if (call->netlink.known)
		pieces_add(&pieces, CAPTURED_NETLINK, call->netlink.protocol, "", 0);
	add_inputs(&pieces, submission);
	checkpoints_save_pins(saver, call);
	saver_add_pieces(saver, head, &pieces);
	text_free(&pieces);
}

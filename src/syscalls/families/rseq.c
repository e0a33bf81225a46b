/* Restartable sequences. */
#include <linux/rseq.h>

#include "syscalls/families.h"
#include "syscalls/members.h"
#include "syscalls/newest.h"

#define FIRST_SIZE 32

static CONSTANTS(call_flags, "RSEQ_FLAG_", RSEQ_FLAG_UNREGISTER, RSEQ_FLAG_SLICE_EXT_DEFAULT_ON);
static CONSTANTS(area_flags, "RSEQ_CS_FLAG_", RSEQ_CS_FLAG_NO_RESTART_ON_PREEMPT,
		 RSEQ_CS_FLAG_NO_RESTART_ON_SIGNAL, RSEQ_CS_FLAG_NO_RESTART_ON_MIGRATE,
		 RSEQ_CS_FLAG_SLICE_EXT_AVAILABLE, RSEQ_CS_FLAG_SLICE_EXT_ENABLED);
static CONSTANTS_OR(special_cpus, NULL, RSEQ_CPU_ID_UNINITIALIZED, RSEQ_CPU_ID_REGISTRATION_FAILED);

#define RECORD struct newest_rseq_slice_ctrl
static STRUCT(a_slice_control, UNSIGNED(request), UNSIGNED(granted), HEXED(__reserved, OPTIONAL));
#undef RECORD
#define RECORD struct newest_rseq
/* Only the part that every caller has. What follows it is reserved. */
static const struct object an_area = {
	.size = FIRST_SIZE,
	.members = ITEMS(UNSIGNED(cpu_id_start),
			 MEMBER(cpu_id, as_named_int, .constants = &special_cpus), ADDRESS(rseq_cs),
			 ANY_OF(flags, area_flags), UNSIGNED(node_id), UNSIGNED(mm_cid),
			 NESTED(slice_ctrl, a_slice_control))};
#undef RECORD

static const struct row rows[] = {
	CALL(rseq, 0, RET_INT, IN(rseq, an_area, .flow = FLOW_REWRITTEN), HEX(rseq_len),
	     FLAGS(flags, call_flags), HEX(sig)),
	CALL(rseq_slice_yield, 0, RET_INT),
};

FAMILY(rseq_family, rows);

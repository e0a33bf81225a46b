/* perf_event_open, and the ioctl requests of its descriptors. */
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/param.h>

#include "syscalls/ioctls.h"
#include "syscalls/newest.h"

static CONSTANTS(perf_flags, "PERF_FLAG_", PERF_FLAG_FD_NO_GROUP, PERF_FLAG_FD_OUTPUT,
		 PERF_FLAG_PID_CGROUP, PERF_FLAG_FD_CLOEXEC);
static CONSTANTS(types, "PERF_TYPE_", PERF_TYPE_HARDWARE, PERF_TYPE_SOFTWARE, PERF_TYPE_TRACEPOINT,
		 PERF_TYPE_HW_CACHE, PERF_TYPE_RAW, PERF_TYPE_BREAKPOINT);
static CONSTANTS(sizes, "PERF_ATTR_SIZE_", PERF_ATTR_SIZE_VER0, PERF_ATTR_SIZE_VER1,
		 PERF_ATTR_SIZE_VER2, PERF_ATTR_SIZE_VER3, PERF_ATTR_SIZE_VER4, PERF_ATTR_SIZE_VER5,
		 PERF_ATTR_SIZE_VER6, PERF_ATTR_SIZE_VER7, PERF_ATTR_SIZE_VER8, PERF_ATTR_SIZE_VER9,
		 PERF_ATTR_SIZE_VER10);
static CONSTANTS(hardware_events, "PERF_COUNT_HW_", PERF_COUNT_HW_CPU_CYCLES,
		 PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CACHE_REFERENCES,
		 PERF_COUNT_HW_CACHE_MISSES, PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
		 PERF_COUNT_HW_BRANCH_MISSES, PERF_COUNT_HW_BUS_CYCLES,
		 PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, PERF_COUNT_HW_STALLED_CYCLES_BACKEND,
		 PERF_COUNT_HW_REF_CPU_CYCLES);
static CONSTANTS(software_events, "PERF_COUNT_SW_", PERF_COUNT_SW_CPU_CLOCK,
		 PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_PAGE_FAULTS,
		 PERF_COUNT_SW_CONTEXT_SWITCHES, PERF_COUNT_SW_CPU_MIGRATIONS,
		 PERF_COUNT_SW_PAGE_FAULTS_MIN, PERF_COUNT_SW_PAGE_FAULTS_MAJ,
		 PERF_COUNT_SW_ALIGNMENT_FAULTS, PERF_COUNT_SW_EMULATION_FAULTS,
		 PERF_COUNT_SW_DUMMY, PERF_COUNT_SW_BPF_OUTPUT, PERF_COUNT_SW_CGROUP_SWITCHES);
static CONSTANTS(caches, "PERF_COUNT_HW_CACHE_", PERF_COUNT_HW_CACHE_L1D, PERF_COUNT_HW_CACHE_L1I,
		 PERF_COUNT_HW_CACHE_LL, PERF_COUNT_HW_CACHE_DTLB, PERF_COUNT_HW_CACHE_ITLB,
		 PERF_COUNT_HW_CACHE_BPU, PERF_COUNT_HW_CACHE_NODE);
static CONSTANTS(cache_operations, "PERF_COUNT_HW_CACHE_OP_", PERF_COUNT_HW_CACHE_OP_READ,
		 PERF_COUNT_HW_CACHE_OP_WRITE, PERF_COUNT_HW_CACHE_OP_PREFETCH);
static CONSTANTS(cache_results, "PERF_COUNT_HW_CACHE_RESULT_", PERF_COUNT_HW_CACHE_RESULT_ACCESS,
		 PERF_COUNT_HW_CACHE_RESULT_MISS);
static CONSTANTS(sample_parts, "PERF_SAMPLE_", PERF_SAMPLE_IP, PERF_SAMPLE_TID, PERF_SAMPLE_TIME,
		 PERF_SAMPLE_ADDR, PERF_SAMPLE_READ, PERF_SAMPLE_CALLCHAIN, PERF_SAMPLE_ID,
		 PERF_SAMPLE_CPU, PERF_SAMPLE_PERIOD, PERF_SAMPLE_STREAM_ID, PERF_SAMPLE_RAW,
		 PERF_SAMPLE_BRANCH_STACK, PERF_SAMPLE_REGS_USER, PERF_SAMPLE_STACK_USER,
		 PERF_SAMPLE_WEIGHT, PERF_SAMPLE_DATA_SRC, PERF_SAMPLE_IDENTIFIER,
		 PERF_SAMPLE_TRANSACTION, PERF_SAMPLE_REGS_INTR, PERF_SAMPLE_PHYS_ADDR,
		 PERF_SAMPLE_AUX, PERF_SAMPLE_CGROUP, PERF_SAMPLE_DATA_PAGE_SIZE,
		 PERF_SAMPLE_CODE_PAGE_SIZE, PERF_SAMPLE_WEIGHT_STRUCT);
static CONSTANTS(read_formats, "PERF_FORMAT_", PERF_FORMAT_TOTAL_TIME_ENABLED,
		 PERF_FORMAT_TOTAL_TIME_RUNNING, PERF_FORMAT_ID, PERF_FORMAT_GROUP,
		 PERF_FORMAT_LOST);
static CONSTANTS(branch_kinds, "PERF_SAMPLE_BRANCH_", PERF_SAMPLE_BRANCH_USER,
		 PERF_SAMPLE_BRANCH_KERNEL, PERF_SAMPLE_BRANCH_HV, PERF_SAMPLE_BRANCH_ANY,
		 PERF_SAMPLE_BRANCH_ANY_CALL, PERF_SAMPLE_BRANCH_ANY_RETURN,
		 PERF_SAMPLE_BRANCH_IND_CALL, PERF_SAMPLE_BRANCH_ABORT_TX, PERF_SAMPLE_BRANCH_IN_TX,
		 PERF_SAMPLE_BRANCH_NO_TX, PERF_SAMPLE_BRANCH_COND, PERF_SAMPLE_BRANCH_CALL_STACK,
		 PERF_SAMPLE_BRANCH_IND_JUMP, PERF_SAMPLE_BRANCH_CALL, PERF_SAMPLE_BRANCH_NO_FLAGS,
		 PERF_SAMPLE_BRANCH_NO_CYCLES, PERF_SAMPLE_BRANCH_TYPE_SAVE,
		 PERF_SAMPLE_BRANCH_HW_INDEX, PERF_SAMPLE_BRANCH_PRIV_SAVE,
		 PERF_SAMPLE_BRANCH_COUNTERS);
static CONSTANTS(breakpoint_types, "HW_BREAKPOINT_", HW_BREAKPOINT_EMPTY, HW_BREAKPOINT_R,
		 HW_BREAKPOINT_W, HW_BREAKPOINT_RW, HW_BREAKPOINT_X);
static CONSTANTS(request_flags, "PERF_IOC_FLAG_", PERF_IOC_FLAG_GROUP);

/* The word of one-bit members, which follows read_format, has this many with names. */
#define NAMED_BITS 38

#define RECORD struct perf_event_attr

static void print_shifted(struct view *view, uint64_t value, unsigned shift)
{
	if (value) {
		text_hex(view->out, value);
		text_printf(view->out, "<<%u|", shift);
	}
}

static void print_cache_event(struct view *view, uint32_t config)
{
	print_shifted(view, config >> 24, 24);
	print_choice(view, &cache_results, config >> 16 & 0xff);
	put(view, "<<16|");
	print_choice(view, &cache_operations, config >> 8 & 0xff);
	put(view, "<<8|");
	print_choice(view, &caches, config & 0xff);
}

SHOW(show_config)
{
	const RECORD *attr = (const void *)view->record;

	if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE)
		print_shifted(view, value >> PERF_PMU_TYPE_SHIFT, PERF_PMU_TYPE_SHIFT);
	if (attr->type == PERF_TYPE_HARDWARE)
		print_choice(view, &hardware_events, value & PERF_HW_EVENT_MASK);
	else if (attr->type == PERF_TYPE_HW_CACHE)
		print_cache_event(view, value & PERF_HW_EVENT_MASK);
	else if (attr->type == PERF_TYPE_SOFTWARE)
		print_choice(view, &software_events, value);
	else if (attr->type == PERF_TYPE_TRACEPOINT)
		text_uint(view->out, value);
	else
		text_hex(view->out, value);
}

/* A kernel that finds the struct too big writes the size that it knows. */
SHOW(show_size)
{
	uint32_t known;

	print_choice(view, &sizes, value);
	if (view->call->error == E2BIG &&
	    view_peek(view, MEMORY_AFTER, view->address + item->offset, &known, sizeof(known)) &&
	    known != value) {
		put(view, " => ");
		print_choice(view, &sizes, known);
	}
}

static void print_bit(struct view *view, const char *label, unsigned bit)
{
	if (bit || !view_abbreviated(view))
		print_uint(view, label, bit);
}

#define BIT(name) print_bit(view, ", " #name "=", attr->name)

/* The one-bit members go on from read_format, since they have no offsets of their own. */
SHOW(show_format_and_bits)
{
	static const char *const skids[] = {"arbitrary skid", "constant skid",
					    "requested to have 0 skid", "must have 0 skid"};
	const RECORD *attr = (const void *)view->record;
	uint64_t bits;

	memcpy(&bits, view->member + item->size, sizeof(bits));
	print_flags(view, &read_formats, value);
	BIT(disabled);
	BIT(inherit);
	BIT(pinned);
	BIT(exclusive);
	BIT(exclude_user);
	BIT(exclude_kernel);
	BIT(exclude_hv);
	BIT(exclude_idle);
	BIT(mmap);
	BIT(comm);
	BIT(freq);
	BIT(inherit_stat);
	BIT(enable_on_exec);
	BIT(task);
	BIT(watermark);
	text_printf(view->out, ", precise_ip=%u /* %s */", (unsigned)attr->precise_ip,
		    skids[attr->precise_ip]);
	BIT(mmap_data);
	BIT(sample_id_all);
	BIT(exclude_host);
	BIT(exclude_guest);
	BIT(exclude_callchain_kernel);
	BIT(exclude_callchain_user);
	BIT(mmap2);
	BIT(comm_exec);
	BIT(use_clockid);
	BIT(context_switch);
	BIT(write_backward);
	BIT(namespaces);
	BIT(ksymbol);
	BIT(bpf_event);
	BIT(aux_output);
	BIT(cgroup);
	BIT(text_poke);
	BIT(build_id);
	BIT(inherit_thread);
	BIT(remove_on_exec);
	BIT(sigtrap);
	if (bits >> NAMED_BITS) {
		print_hex(view, ", __reserved_1=", bits >> NAMED_BITS);
		text_printf(view->out, " /* Bits 63..%d */", NAMED_BITS);
	}
}

SHOW(show_breakpoint_type)
{
	struct constants invalid = {.unknown = "HW_BREAKPOINT_INVALID"};

	print_choice(view,
		     value > HW_BREAKPOINT_X && value <= HW_BREAKPOINT_INVALID ? &invalid
									       : &breakpoint_types,
		     value);
}

/* A number, and then as many reserved bytes if they are not zero. */
SHOW(show_padded)
{
	unsigned start = item->offset + item->size;
	uint64_t reserved = 0;

	memcpy(&reserved, view->record + start, item->size);
	text_uint(view->out, value);
	if (reserved) {
		text_printf(view->out, " /* bytes %u..%u: ", start, start + item->size - 1);
		text_hex(view->out, reserved);
		put(view, " */");
	}
}

static TEXT_TYPE(as_config, show_config);
static TEXT_TYPE(as_size, show_size);
static TEXT_TYPE(as_format_and_bits, show_format_and_bits);
static TEXT_TYPE(as_breakpoint_type, show_breakpoint_type);
static TEXT_TYPE(as_padded, show_padded);

CONDITION(has_frequency, record->freq)
CONDITION(has_period, !record->freq)
CONDITION(has_watermark, record->watermark)
CONDITION(counts_wakeups, !record->watermark)
CONDITION(is_breakpoint, record->type == PERF_TYPE_BREAKPOINT)
CONDITION(is_counter, record->type != PERF_TYPE_BREAKPOINT)
CONDITION(samples_branches, record->sample_type &PERF_SAMPLE_BRANCH_STACK)
CONDITION(samples_stack, record->sample_type &PERF_SAMPLE_STACK_USER)
CONDITION(has_clock, record->use_clockid)

static STRUCT(an_event, ONE_OF(type, types), MEMBER(size, as_size), MEMBER(config, as_config),
	      UNSIGNED(sample_period, IF(has_period)), UNSIGNED(sample_freq, IF(has_frequency)),
	      ANY_OF(sample_type, sample_parts), MEMBER(read_format, as_format_and_bits),
	      UNSIGNED(wakeup_events, DETAIL, IF(counts_wakeups)),
	      UNSIGNED(wakeup_watermark, DETAIL, IF(has_watermark)),
	      MEMBER(bp_type, as_breakpoint_type, DETAIL, IF(is_breakpoint)),
	      HEXED(bp_addr, DETAIL, IF(is_breakpoint)), HEXED(config1, DETAIL, IF(is_counter)),
	      UNSIGNED(bp_len, DETAIL, IF(is_breakpoint)), HEXED(config2, DETAIL, IF(is_counter)),
	      ANY_OF(branch_sample_type, branch_kinds, DETAIL, IF(samples_branches)),
	      HEXED(sample_regs_user, DETAIL), HEXED(sample_stack_user, DETAIL, IF(samples_stack)),
	      ONE_OF(clockid, clocks, DETAIL, IF(has_clock)), HEXED(sample_regs_intr, DETAIL),
	      UNSIGNED(aux_watermark, DETAIL), MEMBER(sample_max_stack, as_padded, DETAIL),
	      MEMBER(aux_sample_size, as_padded, DETAIL), HEXED(sig_data, DETAIL));

SHOW(show_event)
{
	RECORD attr = {0};
	bool has_size = view_peek(view, MEMORY_BEFORE, value, &attr, offsetof(RECORD, config));
	uint32_t size = attr.size ? attr.size : PERF_ATTR_SIZE_VER0;

	if (!has_size || size < PERF_ATTR_SIZE_VER0 ||
	    !view_peek(view, MEMORY_BEFORE, value, &attr, MIN(size, PERF_ATTR_SIZE_VER7))) {
		print_address(view, value);
		return;
	}
	view->address = value;
	put(view, "{");
	print_members(view, &an_event, &attr, size);
	put(view, size > PERF_ATTR_SIZE_VER7 && !view_abbreviated(view) ? ", ...}" : "}");
}

PLAN(plan_event)
{
	/* A kernel that knows a smaller struct writes over the size. */
	plan->base.when = FETCH_ENTRY;
	plan_bytes(plan, PERF_ATTR_SIZE_VER0);
	plan_elements(plan, operand_own(offsetof(RECORD, size), sizeof(uint32_t)), 1,
		      PERF_ATTR_SIZE_VER7);
	plan->base.when = FETCH_OUT_ERROR;
	plan_bytes(plan, offsetof(RECORD, config));
}
#undef RECORD

static POINTER_TYPE(as_event, show_event, plan_event);

static const struct row rows[] = {
	CALL(perf_event_open, DESC, RET_FD, ARG(attr, as_event, .flow = FLOW_BOTH), INT(pid),
	     INT(cpu), FD(group_fd), LONG_FLAGS(flags, perf_flags)),
};

FAMILY(perf_family, rows);

#define RECORD struct perf_event_query_bpf
static STRUCT(some_programs, UNSIGNED(ids_len), UNSIGNED(prog_cnt, AFTER),
	      TRAILING_ARRAY(ids, a_uint, prog_cnt, AFTER));
#undef RECORD

SHOW(show_programs_end)
{
	if (!view_succeeded(view) && view_has_request(view, value))
		put(view, ", ...");
	as_closing.print(view, item, value);
}

static POINTER_TYPE(as_programs_end, show_programs_end, plan_pointed_object);

static const struct variant requests[] = {
	CASE(PERF_EVENT_IOC_ENABLE, FLAGS(arg, request_flags)),
	CASE(PERF_EVENT_IOC_DISABLE, FLAGS(arg, request_flags)),
	CASE(PERF_EVENT_IOC_RESET, FLAGS(arg, request_flags)),
	CASE(PERF_EVENT_IOC_REFRESH, INT(arg)),
	SETS(PERF_EVENT_IOC_PERIOD, a_u64),
	CASE(PERF_EVENT_IOC_SET_OUTPUT, FD(arg)),
	CASE(PERF_EVENT_IOC_SET_BPF, FD(arg)),
	CASE(PERF_EVENT_IOC_PAUSE_OUTPUT, ULONG(arg)),
	CASE(PERF_EVENT_IOC_SET_FILTER, STRING(arg)),
	GETS(PERF_EVENT_IOC_ID, a_u64),
	CASE(PERF_EVENT_IOC_QUERY_BPF, OPENING(arg, some_programs),
	     CLOSING(arg, as_programs_end, some_programs, IOCTL_ARGUMENT)),
	CASE(PERF_EVENT_IOC_MODIFY_ATTRIBUTES, ARG(arg, as_event)),
};

REQUESTS(perf_requests, requests);

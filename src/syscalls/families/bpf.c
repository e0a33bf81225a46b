/* bpf: the attributes of each command. */
#include <linux/bpf.h>
#include <sys/param.h>

#include "model/descriptors.h"
#include "syscalls/exchange.h"
#include "syscalls/extended_bpf.h"
#include "syscalls/families.h"
#include "syscalls/net/values.h"
#include "syscalls/newest.h"

static CONSTANTS(bpf_commands, "BPF_", BPF_MAP_CREATE, BPF_MAP_LOOKUP_ELEM, BPF_MAP_UPDATE_ELEM,
		 BPF_MAP_DELETE_ELEM, BPF_MAP_GET_NEXT_KEY, BPF_PROG_LOAD, BPF_OBJ_PIN, BPF_OBJ_GET,
		 BPF_PROG_ATTACH, BPF_PROG_DETACH, BPF_PROG_TEST_RUN, BPF_PROG_GET_NEXT_ID,
		 BPF_MAP_GET_NEXT_ID, BPF_PROG_GET_FD_BY_ID, BPF_MAP_GET_FD_BY_ID,
		 BPF_OBJ_GET_INFO_BY_FD, BPF_PROG_QUERY, BPF_RAW_TRACEPOINT_OPEN, BPF_BTF_LOAD,
		 BPF_BTF_GET_FD_BY_ID, BPF_TASK_FD_QUERY, BPF_MAP_LOOKUP_AND_DELETE_ELEM,
		 BPF_MAP_FREEZE, BPF_BTF_GET_NEXT_ID, BPF_MAP_LOOKUP_BATCH,
		 BPF_MAP_LOOKUP_AND_DELETE_BATCH, BPF_MAP_UPDATE_BATCH, BPF_MAP_DELETE_BATCH,
		 BPF_LINK_CREATE, BPF_LINK_UPDATE, BPF_LINK_GET_FD_BY_ID, BPF_LINK_GET_NEXT_ID,
		 BPF_ENABLE_STATS, BPF_ITER_CREATE, BPF_LINK_DETACH, BPF_PROG_BIND_MAP,
		 BPF_TOKEN_CREATE, BPF_PROG_STREAM_READ_BY_FD, BPF_PROG_ASSOC_STRUCT_OPS);

static CONSTANTS(map_types, "BPF_MAP_TYPE_", BPF_MAP_TYPE_UNSPEC, BPF_MAP_TYPE_HASH,
		 BPF_MAP_TYPE_ARRAY, BPF_MAP_TYPE_PROG_ARRAY, BPF_MAP_TYPE_PERF_EVENT_ARRAY,
		 BPF_MAP_TYPE_PERCPU_HASH, BPF_MAP_TYPE_PERCPU_ARRAY, BPF_MAP_TYPE_STACK_TRACE,
		 BPF_MAP_TYPE_CGROUP_ARRAY, BPF_MAP_TYPE_LRU_HASH, BPF_MAP_TYPE_LRU_PERCPU_HASH,
		 BPF_MAP_TYPE_LPM_TRIE, BPF_MAP_TYPE_ARRAY_OF_MAPS, BPF_MAP_TYPE_HASH_OF_MAPS,
		 BPF_MAP_TYPE_DEVMAP, BPF_MAP_TYPE_SOCKMAP, BPF_MAP_TYPE_CPUMAP,
		 BPF_MAP_TYPE_XSKMAP, BPF_MAP_TYPE_SOCKHASH, BPF_MAP_TYPE_CGROUP_STORAGE,
		 BPF_MAP_TYPE_REUSEPORT_SOCKARRAY, BPF_MAP_TYPE_PERCPU_CGROUP_STORAGE,
		 BPF_MAP_TYPE_QUEUE, BPF_MAP_TYPE_STACK, BPF_MAP_TYPE_SK_STORAGE,
		 BPF_MAP_TYPE_DEVMAP_HASH, BPF_MAP_TYPE_STRUCT_OPS, BPF_MAP_TYPE_RINGBUF,
		 BPF_MAP_TYPE_INODE_STORAGE, BPF_MAP_TYPE_TASK_STORAGE, BPF_MAP_TYPE_BLOOM_FILTER,
		 BPF_MAP_TYPE_USER_RINGBUF, BPF_MAP_TYPE_CGRP_STORAGE, BPF_MAP_TYPE_ARENA,
		 BPF_MAP_TYPE_INSN_ARRAY, BPF_MAP_TYPE_RHASH);
static CONSTANTS(map_flags, "BPF_F_", BPF_F_NO_PREALLOC, BPF_F_NO_COMMON_LRU, BPF_F_NUMA_NODE,
		 BPF_F_RDONLY, BPF_F_WRONLY, BPF_F_STACK_BUILD_ID, BPF_F_ZERO_SEED,
		 BPF_F_RDONLY_PROG, BPF_F_WRONLY_PROG, BPF_F_CLONE, BPF_F_MMAPABLE,
		 BPF_F_PRESERVE_ELEMS, BPF_F_INNER_MAP, BPF_F_LINK, BPF_F_PATH_FD,
		 BPF_F_VTYPE_BTF_OBJ_FD, BPF_F_TOKEN_FD, BPF_F_SEGV_ON_FAULT, BPF_F_NO_USER_CONV,
		 BPF_F_RB_OVERWRITE);
static CONSTANTS(lookup_flags, "BPF_", BPF_ANY, BPF_F_LOCK);
static CONSTANTS(update_flags, "BPF_", BPF_ANY, BPF_NOEXIST, BPF_EXIST, BPF_F_LOCK);
static CONSTANTS(program_types, "BPF_PROG_TYPE_", BPF_PROG_TYPE_UNSPEC, BPF_PROG_TYPE_SOCKET_FILTER,
		 BPF_PROG_TYPE_KPROBE, BPF_PROG_TYPE_SCHED_CLS, BPF_PROG_TYPE_SCHED_ACT,
		 BPF_PROG_TYPE_TRACEPOINT, BPF_PROG_TYPE_XDP, BPF_PROG_TYPE_PERF_EVENT,
		 BPF_PROG_TYPE_CGROUP_SKB, BPF_PROG_TYPE_CGROUP_SOCK, BPF_PROG_TYPE_LWT_IN,
		 BPF_PROG_TYPE_LWT_OUT, BPF_PROG_TYPE_LWT_XMIT, BPF_PROG_TYPE_SOCK_OPS,
		 BPF_PROG_TYPE_SK_SKB, BPF_PROG_TYPE_CGROUP_DEVICE, BPF_PROG_TYPE_SK_MSG,
		 BPF_PROG_TYPE_RAW_TRACEPOINT, BPF_PROG_TYPE_CGROUP_SOCK_ADDR,
		 BPF_PROG_TYPE_LWT_SEG6LOCAL, BPF_PROG_TYPE_LIRC_MODE2, BPF_PROG_TYPE_SK_REUSEPORT,
		 BPF_PROG_TYPE_FLOW_DISSECTOR, BPF_PROG_TYPE_CGROUP_SYSCTL,
		 BPF_PROG_TYPE_RAW_TRACEPOINT_WRITABLE, BPF_PROG_TYPE_CGROUP_SOCKOPT,
		 BPF_PROG_TYPE_TRACING, BPF_PROG_TYPE_STRUCT_OPS, BPF_PROG_TYPE_EXT,
		 BPF_PROG_TYPE_LSM, BPF_PROG_TYPE_SK_LOOKUP, BPF_PROG_TYPE_SYSCALL,
		 BPF_PROG_TYPE_NETFILTER);
static CONSTANTS(program_flags, "BPF_F_", BPF_F_STRICT_ALIGNMENT, BPF_F_ANY_ALIGNMENT,
		 BPF_F_TEST_RND_HI32, BPF_F_TEST_STATE_FREQ, BPF_F_SLEEPABLE,
		 BPF_F_XDP_DEV_BOUND_ONLY, BPF_F_TEST_REG_INVARIANTS, BPF_F_TOKEN_FD);
static CONSTANTS(attach_types, "BPF_", BPF_CGROUP_INET_INGRESS, BPF_CGROUP_INET_EGRESS,
		 BPF_CGROUP_INET_SOCK_CREATE, BPF_CGROUP_SOCK_OPS, BPF_SK_SKB_STREAM_PARSER,
		 BPF_SK_SKB_STREAM_VERDICT, BPF_CGROUP_DEVICE, BPF_SK_MSG_VERDICT,
		 BPF_CGROUP_INET4_BIND, BPF_CGROUP_INET6_BIND, BPF_CGROUP_INET4_CONNECT,
		 BPF_CGROUP_INET6_CONNECT, BPF_CGROUP_INET4_POST_BIND, BPF_CGROUP_INET6_POST_BIND,
		 BPF_CGROUP_UDP4_SENDMSG, BPF_CGROUP_UDP6_SENDMSG, BPF_LIRC_MODE2,
		 BPF_FLOW_DISSECTOR, BPF_CGROUP_SYSCTL, BPF_CGROUP_UDP4_RECVMSG,
		 BPF_CGROUP_UDP6_RECVMSG, BPF_CGROUP_GETSOCKOPT, BPF_CGROUP_SETSOCKOPT,
		 BPF_TRACE_RAW_TP, BPF_TRACE_FENTRY, BPF_TRACE_FEXIT, BPF_MODIFY_RETURN,
		 BPF_LSM_MAC, BPF_TRACE_ITER, BPF_CGROUP_INET4_GETPEERNAME,
		 BPF_CGROUP_INET6_GETPEERNAME, BPF_CGROUP_INET4_GETSOCKNAME,
		 BPF_CGROUP_INET6_GETSOCKNAME, BPF_XDP_DEVMAP, BPF_CGROUP_INET_SOCK_RELEASE,
		 BPF_XDP_CPUMAP, BPF_SK_LOOKUP, BPF_XDP, BPF_SK_SKB_VERDICT,
		 BPF_SK_REUSEPORT_SELECT, BPF_SK_REUSEPORT_SELECT_OR_MIGRATE, BPF_PERF_EVENT,
		 BPF_TRACE_KPROBE_MULTI, BPF_LSM_CGROUP, BPF_STRUCT_OPS, BPF_NETFILTER,
		 BPF_TCX_INGRESS, BPF_TCX_EGRESS, BPF_TRACE_UPROBE_MULTI, BPF_CGROUP_UNIX_CONNECT,
		 BPF_CGROUP_UNIX_SENDMSG, BPF_CGROUP_UNIX_RECVMSG, BPF_CGROUP_UNIX_GETPEERNAME,
		 BPF_CGROUP_UNIX_GETSOCKNAME, BPF_NETKIT_PRIMARY, BPF_NETKIT_PEER,
		 BPF_TRACE_KPROBE_SESSION, BPF_TRACE_UPROBE_SESSION, BPF_TRACE_FSESSION,
		 BPF_TRACE_FENTRY_MULTI, BPF_TRACE_FEXIT_MULTI, BPF_TRACE_FSESSION_MULTI);
static CONSTANTS(attach_flags, "BPF_F_", BPF_F_ALLOW_OVERRIDE, BPF_F_ALLOW_MULTI, BPF_F_REPLACE,
		 BPF_F_BEFORE, BPF_F_AFTER, BPF_F_ID, BPF_F_PREORDER, BPF_F_LINK);
static CONSTANTS(access_flags, "BPF_F_", BPF_F_RDONLY, BPF_F_WRONLY, BPF_F_PATH_FD);
static CONSTANTS(query_flags, "BPF_F_QUERY_", BPF_F_QUERY_EFFECTIVE);
static CONSTANTS(test_flags, "BPF_F_", BPF_F_TEST_RUN_ON_CPU, BPF_F_TEST_XDP_LIVE_FRAMES);
static CONSTANTS(probe_types, "BPF_FD_TYPE_", BPF_FD_TYPE_RAW_TRACEPOINT, BPF_FD_TYPE_TRACEPOINT,
		 BPF_FD_TYPE_KPROBE, BPF_FD_TYPE_KRETPROBE, BPF_FD_TYPE_UPROBE,
		 BPF_FD_TYPE_URETPROBE);
static CONSTANTS(kprobe_flags, "BPF_F_", BPF_F_KPROBE_MULTI_RETURN);

#define NUMA_NO_NODE UINT32_MAX
static CONSTANTS(nodes, "NUMA_", NUMA_NO_NODE);

enum {
	ATTR_ARG = 1,
	SIZE_ARG = 2,
};

/* What one command reads of the union. */
struct command_attributes {
	struct object object;
	const char *name; /* of its struct in the union, or NULL */
};

static const char *struct_name(const struct item *item)
{
	return ((const struct command_attributes *)item->object)->name;
}

static uint32_t given_size(const struct view *view)
{
	return (uint32_t)view->args[SIZE_ARG];
}

static bool load(struct view *view, enum memory_time time, uint64_t address, union bpf_attr *attr)
{
	uint32_t size = given_size(view);

	if (!size || size > SIZED_MAX)
		return false;
	struct span span = view_struct(view, time, address, size);

	memset(attr, 0, sizeof(*attr));
	if (span.data)
		memcpy(attr, span.data, MIN(size, sizeof(*attr)));
	return span.data;
}

/* The bytes after the last member that counts, which the kernel wants to be zero. */
static void print_extra_data(struct view *view, const struct object *object, enum memory_time time,
			     uint64_t address, const union bpf_attr *attr)
{
	size_t known = 0, size = given_size(view);

	for (const struct item *member = object->members; member->name; member++)
		if (!member->shown || member->shown(attr))
			known = MAX(known, (size_t)member->offset + member->size);
	if (size <= known)
		return;
	struct span span = view_struct(view, time, address + known, size - known);
	bool clear = span.data;

	for (size_t i = 0; clear && i < size - known; i++)
		clear = !span.data[i];
	if (clear)
		return;
	if (view_abbreviated(view) || !span.data) {
		put(view, ", ...");
		return;
	}
	put(view, ", extra_data=");
	escape_quoted(view->out, span.data, size - known, false, ESCAPE_HEX_ALL);
	text_printf(view->out, " /* bytes %zu..%zu */", known, size - 1);
}

SHOW(show_start)
{
	union bpf_attr attr;

	if (!load(view, MEMORY_BEFORE, value, &attr)) {
		print_address(view, value);
		return;
	}
	put(view, "{");
	if (struct_name(item))
		text_printf(view->out, "%s={", struct_name(item));
	print_members(view, item->object, &attr, version_size(item->object, given_size(view)));
}

/* The members marked AFTER are shown after a failure too, as they were given. */
SHOW(show_end)
{
	union bpf_attr before, after;

	if (!load(view, MEMORY_BEFORE, value, &before))
		return;
	bool written = view->time == MEMORY_AFTER && view_succeeded(view);

	after = before;
	if (written && !load(view, MEMORY_AFTER, value, &after)) {
		put(view, struct_name(item) ? ", ...}}" : ", ...}");
		return;
	}
	print_additions(view, item->object, &before, &after,
			version_size(item->object, given_size(view)));
	put(view, struct_name(item) ? "}" : "");
	print_extra_data(view, item->object, written ? MEMORY_AFTER : MEMORY_BEFORE, value, &after);
	put(view, "}");
}

SHOW(show_attributes)
{
	show_start(view, item, value);
	show_end(view, item, value);
}

/* The kernel counts the elements that it got through, when it fails too. */
SHOW(show_batch_count)
{
	union bpf_attr before, after;

	if (load(view, MEMORY_BEFORE, value, &before) && load(view, MEMORY_AFTER, value, &after) &&
	    before.batch.count != after.batch.count) {
		print_uint(view, " => {batch={count=", after.batch.count);
		put(view, "}}");
	}
}

SHOW(show_node)
{
	text_uint(view->out, value);
	print_name_comment(view, &nodes, value);
}

PLAN(plan_attributes)
{
	plan_sized(plan, item->object, operand_int(plan, SIZE_ARG));
}

PLAN(plan_batch_count)
{
	plan_elements(plan, operand_int(plan, SIZE_ARG), 1, SIZED_MAX);
	plan->base.when = FETCH_OUT_ERROR;
	plan_elements(plan, operand_int(plan, SIZE_ARG), 1, SIZED_MAX);
}

static POINTER_TYPE(as_attributes, show_attributes, plan_attributes);
static POINTER_TYPE(as_start, show_start, plan_attributes);
static POINTER_TYPE(as_end, show_end, plan_attributes);
static POINTER_TYPE(as_batch_count, show_batch_count, plan_batch_count);
static TEXT_TYPE(as_node, show_node);

#define ATTRIBUTES(variable, name_, ...) \
	const struct command_attributes variable = {{MEMBERS(__VA_ARGS__)}, (name_)}
#define PART(name) __typeof__(((union bpf_attr *)0)->name)
#define ELEMENT DESCRIPTOR(map_fd), ADDRESS(key)
#define BY_ID(id) UNSIGNED(id), UNSIGNED(next_id), ANY_OF(open_flags, access_flags, LATER)

#define RECORD union bpf_attr
CONDITION(has_node, record->map_flags &BPF_F_NUMA_NODE)
static ATTRIBUTES(a_map, NULL, ONE_OF(map_type, map_types), UNSIGNED(key_size),
		  UNSIGNED(value_size), UNSIGNED(max_entries), ANY_OF(map_flags, map_flags, LATER),
		  DESCRIPTOR(inner_map_fd, LATER), MEMBER(numa_node, as_node, LATER, IF(has_node)),
		  CHARS(map_name, LATER), MEMBER(map_ifindex, as_ifindex, LATER),
		  DESCRIPTOR(btf_fd, LATER), UNSIGNED(btf_key_type_id), UNSIGNED(btf_value_type_id),
		  UNSIGNED(btf_vmlinux_value_type_id, LATER), UNSIGNED(map_extra, LATER));
static ATTRIBUTES(a_lookup, NULL, ELEMENT, ADDRESS(value), ANY_OF(flags, lookup_flags, LATER));
static ATTRIBUTES(an_update, NULL, ELEMENT, ADDRESS(value), ONE_OF(flags, update_flags));
static ATTRIBUTES(a_deletion, NULL, ELEMENT);
static ATTRIBUTES(a_next_key, NULL, ELEMENT, ADDRESS(next_key));
static ATTRIBUTES(a_freeze, NULL, DESCRIPTOR(map_fd));
static ATTRIBUTES(a_program, NULL, ONE_OF(prog_type, program_types), UNSIGNED(insn_cnt),
		  MEMBER(insns, as_detailed_array, .object = &an_extended_instruction,
			 LENGTH_IN(insn_cnt)),
		  MEMBER(license, as_string), UNSIGNED(log_level, LATER), UNSIGNED(log_size),
		  MEMBER(log_buf, as_bounded_string, LENGTH_IN(log_size)),
		  MEMBER(kern_version, as_kernel_version, LATER),
		  ANY_OF(prog_flags, program_flags, LATER), CHARS(prog_name, LATER),
		  MEMBER(prog_ifindex, as_ifindex, LATER),
		  ONE_OF(expected_attach_type, attach_types, LATER), DESCRIPTOR(prog_btf_fd, LATER),
		  UNSIGNED(func_info_rec_size), ADDRESS(func_info), UNSIGNED(func_info_cnt),
		  UNSIGNED(line_info_rec_size), ADDRESS(line_info), UNSIGNED(line_info_cnt),
		  UNSIGNED(attach_btf_id, LATER), DESCRIPTOR(attach_prog_fd, LATER),
		  ADDRESS(fd_array, LATER));
static ATTRIBUTES(a_pin, NULL, MEMBER(pathname, as_path), DESCRIPTOR(bpf_fd),
		  ANY_OF(file_flags, access_flags, LATER));
static ATTRIBUTES(an_attachment, NULL, DESCRIPTOR(target_fd), DESCRIPTOR(attach_bpf_fd),
		  ONE_OF(attach_type, attach_types), ANY_OF(attach_flags, attach_flags),
		  DESCRIPTOR(replace_bpf_fd, LATER));
static ATTRIBUTES(a_detachment, NULL, DESCRIPTOR(target_fd), ONE_OF(attach_type, attach_types));
static ATTRIBUTES(a_next_id, NULL, UNSIGNED(start_id), UNSIGNED(next_id),
		  UNSIGNED(next_id, AGAIN, OPTIONAL),
		  ANY_OF(open_flags, access_flags, LATER, AFTER));
static ATTRIBUTES(a_program_id, NULL, BY_ID(prog_id));
static ATTRIBUTES(a_map_id, NULL, BY_ID(map_id));
static ATTRIBUTES(a_btf_id, NULL, UNSIGNED(btf_id));
static ATTRIBUTES(a_link_id, NULL, UNSIGNED(link_id));
static ATTRIBUTES(some_types, NULL, MEMBER(btf, as_buffer, LENGTH_IN(btf_size)),
		  ADDRESS(btf_log_buf), UNSIGNED(btf_size), UNSIGNED(btf_log_size),
		  UNSIGNED(btf_log_level));
#undef RECORD
#define RECORD PART(test)
static ATTRIBUTES(a_test, "test", DESCRIPTOR(prog_fd), UNSIGNED(retval), UNSIGNED(data_size_in),
		  UNSIGNED(data_size_out), ADDRESS(data_in), ADDRESS(data_out), UNSIGNED(repeat),
		  UNSIGNED(duration), UNSIGNED(ctx_size_in, LATER), UNSIGNED(ctx_size_out),
		  ADDRESS(ctx_in), ADDRESS(ctx_out), ANY_OF(flags, test_flags, LATER),
		  UNSIGNED(cpu), UNSIGNED(batch_size, LATER));
#undef RECORD
#define RECORD struct bpf_map_info
static STRUCT(a_map_info, ONE_OF(type, map_types), UNSIGNED(id), UNSIGNED(key_size),
	      UNSIGNED(value_size), UNSIGNED(max_entries), ANY_OF(map_flags, map_flags),
	      CHARS(name, LATER), MEMBER(ifindex, as_ifindex, LATER),
	      UNSIGNED(btf_vmlinux_value_type_id), MEMBER(netns_dev, as_device),
	      UNSIGNED(netns_ino), UNSIGNED(btf_id, LATER), UNSIGNED(btf_key_type_id),
	      UNSIGNED(btf_value_type_id));
#undef RECORD
#define RECORD struct bpf_prog_info
/* What the program asked for, in the struct that is being shown. */
static uint32_t asked(struct view *view, size_t offset)
{
	uint32_t number = 0;

	view_peek(view, MEMORY_BEFORE, view->address + offset, &number, sizeof(number));
	return number;
}

SHOW(show_room)
{
	if (asked(view, item->offset) != value)
		text_printf(view->out, "%u => ", asked(view, item->offset));
	text_uint(view->out, value);
}

/* The kernel tells how many there are, and fills in those that it was given room for. */
SHOW(show_filled)
{
	uint64_t address = view->address;
	uint64_t count = MIN(asked(view, item->length_offset), view_length(view, item));

	print_array(view, item->object, value,
		    item->object == &a_uint ? count : count / item->object->size);
	view->address = address;
}

SHOW(show_license)
{
	text_uint(view->out, ((const RECORD *)view->record)->gpl_compatible);
}

static TEXT_TYPE(as_room, show_room);
static TEXT_TYPE(as_license, show_license);
static POINTER_TYPE(as_filled, show_filled, plan_counted_array);
#define ROOM(field, ...) MEMBER(field, as_room, __VA_ARGS__)
static STRUCT(a_program_info, ONE_OF(type, program_types), UNSIGNED(id), MEMBER(tag, as_bytes),
	      ROOM(jited_prog_len), ADDRESS(jited_prog_insns), ROOM(xlated_prog_len),
	      MEMBER(xlated_prog_insns, as_filled, .object = &an_extended_instruction,
		     LENGTH_IN(xlated_prog_len)),
	      UNSIGNED(load_time, LATER), MEMBER(created_by_uid, as_uid), ROOM(nr_map_ids),
	      MEMBER(map_ids, as_filled, .object = &a_uint, LENGTH_IN(nr_map_ids)), CHARS(name),
	      MEMBER(ifindex, as_ifindex, LATER), FOLLOWING(gpl_compatible, ifindex, 4, as_license),
	      MEMBER(netns_dev, as_device), UNSIGNED(netns_ino), ROOM(nr_jited_ksyms, LATER),
	      ROOM(nr_jited_func_lens), ADDRESS(jited_ksyms), ADDRESS(jited_func_lens),
	      UNSIGNED(btf_id, LATER), ROOM(func_info_rec_size), ADDRESS(func_info),
	      ROOM(nr_func_info), ROOM(nr_line_info), ADDRESS(line_info), ADDRESS(jited_line_info),
	      ROOM(nr_jited_line_info), ROOM(line_info_rec_size), ROOM(jited_line_info_rec_size),
	      ROOM(nr_prog_tags), ADDRESS(prog_tags), UNSIGNED(run_time_ns, LATER),
	      UNSIGNED(run_cnt), UNSIGNED(recursion_misses, LATER),
	      UNSIGNED(verified_insns, LATER));
#undef RECORD
#define RECORD PART(info)
/* Only the descriptor's name tells which struct it is. */
SHOW(show_info)
{
	const RECORD *inquiry = (const void *)view->record;
	const struct description *file = descriptors_before(view->call, (int)inquiry->bpf_fd);
	const char *name = file ? strrchr(file->name, ':') : NULL;

	name = name ? name + 1 : view->call->file_name;
	const struct object *object = view_abbreviated(view) || !view_succeeded(view) ? NULL
				      : !strcmp(name, "bpf-map")		      ? &a_map_info
				      : !strcmp(name, "bpf-prog") ? &a_program_info
								  : NULL;
	size_t size = object ? MIN(inquiry->info_len, object->size) : 0;
	struct bpf_prog_info info = {0};

	if (!size || !view_peek(view, MEMORY_AFTER, value, &info, size)) {
		print_address(view, value);
		return;
	}
	view->address = value;
	put(view, "{");
	print_members(view, object, &info, version_size(object, size));
	put(view, "}");
}

/* A map's struct is the shorter. What lies at the places of a program's pointers is not shown. */
PLAN(plan_info)
{
	if (plan->abbreviated)
		return;
	plan_add(plan, (struct fetch){FETCH_FILE_NAME, plan->base.when, plan->base.parent,
				      .address = operand_member(offsetof(RECORD, bpf_fd),
								sizeof(uint32_t))});
	plan_sized(plan, &a_program_info, operand_length(plan, item));
}

PLAN(plan_asked_info)
{
	if (!plan->abbreviated)
		plan_elements(plan, operand_length(plan, item), 1, a_program_info.size);
}

static POINTER_TYPE(as_info, show_info, plan_info);
static POINTER_TYPE(as_asked_info, show_info, plan_asked_info);
static ATTRIBUTES(an_inquiry, "info", DESCRIPTOR(bpf_fd), UNSIGNED(info_len),
		  UNSIGNED(info_len, AGAIN, OPTIONAL),
		  MEMBER(info, as_asked_info, LENGTH_IN(info_len), BEFORE, .hidden = true),
		  MEMBER(info, as_info, LENGTH_IN(info_len), AFTER));
#undef RECORD
#define RECORD PART(query)
SHOW(show_program_count)
{
	uint32_t room;

	if (view_peek(view, MEMORY_BEFORE, view->args[ATTR_ARG] + item->offset, &room,
		      sizeof(room)) &&
	    room != value)
		text_printf(view->out, "%u => ", room);
	text_uint(view->out, value);
}

static TEXT_TYPE(as_program_count, show_program_count);
static ATTRIBUTES(a_query, "query", DESCRIPTOR(target_fd), ONE_OF(attach_type, attach_types),
		  ANY_OF(query_flags, query_flags), ANY_OF(attach_flags, attach_flags),
		  POINTS_AT_ARRAY(prog_ids, a_uint, prog_cnt, AFTER),
		  MEMBER(prog_cnt, as_program_count, AFTER));
#undef RECORD
#define RECORD PART(raw_tracepoint)
static ATTRIBUTES(a_tracepoint, "raw_tracepoint", MEMBER(name, as_string), DESCRIPTOR(prog_fd));
#undef RECORD
#define RECORD PART(task_fd_query)
/* The kernel gives the name's length, which may be more than there was room for. */
SHOW(show_probe_name)
{
	uint32_t room = 0;

	view_peek(view, MEMORY_BEFORE, view->args[ATTR_ARG] + item->length_offset, &room,
		  sizeof(room));
	print_bounded_string(view, value, MIN(room, view_length(view, item)));
}

PLAN(plan_probe_name)
{
	as_string.plan(plan, item);
	plan->base.when = FETCH_OUT_ERROR;
	as_string.plan(plan, item);
}

static POINTER_TYPE(as_probe_name, show_probe_name, plan_probe_name);
static ATTRIBUTES(a_task_query, "task_fd_query", MEMBER(pid, as_pid), DESCRIPTOR(fd),
		  UNSIGNED(flags), UNSIGNED(buf_len), UNSIGNED(buf_len, AGAIN, OPTIONAL),
		  MEMBER(buf, as_probe_name, LENGTH_IN(buf_len), AFTER), UNSIGNED(prog_id, AFTER),
		  ONE_OF(fd_type, probe_types, AFTER), HEXED(probe_offset, AFTER),
		  HEXED(probe_addr, AFTER));
#undef RECORD
#define RECORD PART(batch)
#define BATCH UNSIGNED(count), DESCRIPTOR(map_fd), ANY_OF(elem_flags, lookup_flags), HEXED(flags)
static ATTRIBUTES(a_batch_lookup, "batch", ADDRESS(in_batch), ADDRESS(out_batch), ADDRESS(keys),
		  ADDRESS(values), BATCH);
static ATTRIBUTES(a_batch_update, "batch", ADDRESS(keys), ADDRESS(values), BATCH);
static ATTRIBUTES(a_batch_deletion, "batch", ADDRESS(keys), BATCH);
#undef RECORD
#define RECORD PART(link_update)
CONDITION(replaces, record->flags &BPF_F_REPLACE)
static ATTRIBUTES(a_link_update, "link_update", DESCRIPTOR(link_fd), DESCRIPTOR(new_prog_fd),
		  ANY_OF(flags, attach_flags), DESCRIPTOR(old_prog_fd, IF(replaces)),
		  HIDDEN(old_prog_fd));
#undef RECORD

struct token_request {
	__u32 flags, bpffs_fd;
};

#define RECORD struct token_request
static ATTRIBUTES(a_token, "token_create", HEXED(flags), DESCRIPTOR(bpffs_fd));
#undef RECORD

static WORD_SCALAR(a_symbol, as_string);
#define RECORD PART(link_create.kprobe_multi)
static STRUCT(some_kprobes, ANY_OF(flags, kprobe_flags), UNSIGNED(cnt),
	      POINTS_AT_ARRAY(syms, a_symbol, cnt), POINTS_AT_ARRAY(addrs, a_hex_u64, cnt),
	      POINTS_AT_ARRAY(cookies, a_hex_u64, cnt));
#undef RECORD
#define RECORD PART(link_create.perf_event)
static STRUCT(a_cookie, HEXED(bpf_cookie));
#undef RECORD
#define RECORD __typeof__(((union bpf_iter_link_info *)0)->map)
static STRUCT(an_iterated_map, DESCRIPTOR(map_fd));
static STRUCT(an_iteration, {.name = "map",
			     .type = &as_struct,
			     .object = &an_iterated_map,
			     .size = sizeof(RECORD)});
#undef RECORD
#define RECORD PART(link_create)
CONDITION(has_target, !record->attach_type && record->target_btf_id)
CONDITION(has_no_type, !record->attach_type)
CONDITION(iterates, record->attach_type == BPF_TRACE_ITER)
CONDITION(is_perf_event, record->attach_type == BPF_PERF_EVENT)
CONDITION(is_kprobes, record->attach_type == BPF_TRACE_KPROBE_MULTI)
static ATTRIBUTES(a_link, "link_create", DESCRIPTOR(prog_fd), DESCRIPTOR(target_fd),
		  ONE_OF(attach_type, attach_types), HEXED(flags),
		  UNSIGNED(target_btf_id, LATER, IF(has_target)),
		  UNSIGNED(target_btf_id, .hidden = true, IF(has_no_type)),
		  POINTS_AT_ARRAY(iter_info, an_iteration, iter_info_len, IF(iterates)),
		  UNSIGNED(iter_info_len, IF(iterates)),
		  NESTED(perf_event, a_cookie, IF(is_perf_event)),
		  NESTED(kprobe_multi, some_kprobes, IF(is_kprobes)));
#undef RECORD

#define SIZE UINT(size, FROM(SIZE_ARG))
#define READS(attributes) ARG(attr, as_attributes, .object = &(attributes).object), SIZE
#define FILLS(attributes) \
	ARG(attr, as_start, .object = &(attributes).object, .flow = FLOW_REWRITTEN), \
		CLOSING(attr, as_end, (attributes).object, ATTR_ARG), SIZE
#define COUNTS(attributes) \
	ARG(attr, as_attributes, .object = &(attributes).object, .flow = FLOW_REWRITTEN), \
		ARG(attr, as_batch_count, .flow = FLOW_BOTH, .joined = true, FROM(ATTR_ARG)), SIZE
/* The kernel writes into these too, but only what was asked is shown. */
#define USES(attributes) \
	ARG(attr, as_attributes, .object = &(attributes).object, .flow = FLOW_REWRITTEN), SIZE
#define OPENS(command, attributes) CASE_RETURNING(command, RET_FD, READS(attributes))

static const struct variant cases[] = {
	OPENS(BPF_MAP_CREATE, a_map),
	CASE(BPF_MAP_LOOKUP_ELEM, READS(a_lookup)),
	CASE(BPF_MAP_UPDATE_ELEM, READS(an_update)),
	CASE(BPF_MAP_DELETE_ELEM, READS(a_deletion)),
	CASE(BPF_MAP_GET_NEXT_KEY, READS(a_next_key)),
	CASE(BPF_MAP_LOOKUP_AND_DELETE_ELEM, READS(a_lookup)),
	CASE(BPF_MAP_FREEZE, READS(a_freeze)),
	CASE(BPF_MAP_LOOKUP_BATCH, COUNTS(a_batch_lookup)),
	CASE(BPF_MAP_LOOKUP_AND_DELETE_BATCH, COUNTS(a_batch_lookup)),
	CASE(BPF_MAP_UPDATE_BATCH, COUNTS(a_batch_update)),
	CASE(BPF_MAP_DELETE_BATCH, COUNTS(a_batch_deletion)),
	CASE_RETURNING(BPF_PROG_LOAD, RET_FD, USES(a_program)),
	CASE(BPF_OBJ_PIN, READS(a_pin)),
	OPENS(BPF_OBJ_GET, a_pin),
	CASE(BPF_PROG_ATTACH, READS(an_attachment)),
	CASE(BPF_PROG_DETACH, READS(a_detachment)),
	CASE(BPF_PROG_TEST_RUN, USES(a_test)),
	CASE(BPF_PROG_GET_NEXT_ID, FILLS(a_next_id)),
	CASE(BPF_MAP_GET_NEXT_ID, FILLS(a_next_id)),
	CASE(BPF_BTF_GET_NEXT_ID, FILLS(a_next_id)),
	CASE(BPF_LINK_GET_NEXT_ID, FILLS(a_next_id)),
	OPENS(BPF_PROG_GET_FD_BY_ID, a_program_id),
	OPENS(BPF_MAP_GET_FD_BY_ID, a_map_id),
	OPENS(BPF_BTF_GET_FD_BY_ID, a_btf_id),
	OPENS(BPF_LINK_GET_FD_BY_ID, a_link_id),
	CASE(BPF_OBJ_GET_INFO_BY_FD, FILLS(an_inquiry)),
	CASE(BPF_PROG_QUERY, FILLS(a_query)),
	CASE(BPF_TASK_FD_QUERY, FILLS(a_task_query)),
	OPENS(BPF_RAW_TRACEPOINT_OPEN, a_tracepoint),
	OPENS(BPF_BTF_LOAD, some_types),
	OPENS(BPF_LINK_CREATE, a_link),
	CASE(BPF_LINK_UPDATE, READS(a_link_update)),
	OPENS(BPF_TOKEN_CREATE, a_token),
};

static const struct row rows[] = {
	CALL(bpf, DESC, RET_INT, CHOICE(cmd, bpf_commands),
	     BY_COMMAND(0, UINT32_MAX, cases, PTR(attr), UINT(size))),
};

FAMILY(bpf_family, rows);

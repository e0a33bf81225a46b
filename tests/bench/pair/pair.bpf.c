/* The least that a trace by BPF can do: one record for each call, with the start of its buffer. */
#include <linux/bpf.h>
#include <stdint.h>

#include <bpf/bpf_helpers.h>

char program_license[] SEC("license") = "GPL";

struct call_record {
	uint64_t start, end;
	uint64_t args[3];
	int64_t result;
	uint8_t data[8];
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, uint32_t);
	__type(value, struct call_record);
} open_calls SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 16 << 20);
} ring SEC(".maps");

const volatile uint32_t is_empty;

struct task_struct {
	char comm[16];
} __attribute__((preserve_access_index));

/* Only dd is traced. */
static __always_inline struct call_record *open_call(void)
{
	uint32_t first = 0;

	if (is_empty || *(const uint16_t *)bpf_get_current_task_btf()->comm != ('d' << 8 | 'd'))
		return 0;
	return bpf_map_lookup_elem(&open_calls, &first);
}

/* Each gets a record of raw_syscalls: a head, the number, and then the arguments or the result. */
SEC("tracepoint/raw_syscalls/sys_enter")
int pair_enter(const uint64_t *record)
{
	struct call_record *call = open_call();

	if (call) {
		call->start = bpf_ktime_get_ns();
		for (int i = 0; i < 3; i++)
			call->args[i] = record[2 + i];
	}
	return 1;
}

SEC("tracepoint/raw_syscalls/sys_exit")
int pair_exit(const uint64_t *record)
{
	const struct call_record *call = open_call();
	struct call_record *sent = call ? bpf_ringbuf_reserve(&ring, sizeof(*sent), 0) : 0;

	if (sent) {
		*sent = *call;
		sent->end = bpf_ktime_get_ns();
		sent->result = (int64_t)record[2];
		bpf_probe_read_user(sent->data, 1, (const void *)call->args[1]);
		bpf_ringbuf_submit(sent, BPF_RB_NO_WAKEUP);
	}
	return 1;
}

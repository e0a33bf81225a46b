#!/usr/bin/env bats
# Since Linux 7.0 a thread can lose its CPU in the middle of a BPF program on a raw tracepoint. The
# kernel then skips that program for every other thread on the CPU.
# bats file_tags=kernels,core

load helpers

setup() {
	common_setup
	need tracing
}

urgent_steps() {
	sed -En 's|.*chdir\("/none/urgent/([0-9]+)".*|\1|p' trace
}

@test "a thread that preempts another has all its calls and their arguments" {
	for options in '--source=tracefs -e chdir,access' '--source=bpf -e chdir,access' -Z; do
		# shellcheck disable=SC2086 # the words of the options
		"$SYSTRAIL" -f $options -o trace "$PROGRAMS/service" contend
		diff <(seq 0 199) <(urgent_steps)
		refute_line 'lost' trace
	done
}

@test "a process that loses its CPU inside a call on a BPF map costs neither source a call or a child" {
	for source in tracefs bpf; do
		"$SYSTRAIL" -f --source "$source" -Z -o trace "$PROGRAMS/bpf_neighbour"
		diff <(seq 1000 1199) <(sed -En 's/.*fchdir\(([0-9]+).*/\1/p' trace)
		assert_count 20 'exited with 7' trace
	done
}

@test "a thread that preempts another has all its operations of io_uring" {
	"$PROGRAMS/uring" overflow || skip "needs io_uring"
	"$SYSTRAIL" -f -e uring_openat -o trace "$PROGRAMS/uring" contended
	assert_count 200 'uring_openat\(user_data=[0-9a-fx]+, AT_FDCWD, "absent"' trace
	assert_count 200 '= -1 ENOENT' trace
	refute_line 'lost' trace
}

@test "without perf events, no call is lost by default" {
	"$PROGRAMS/without_perf" "$SYSTRAIL" -f -Z -e chdir -o trace "$PROGRAMS/service" contend
	assert_count 200 'chdir\(' trace
}

@test "without perf events, each run that the kernel skips is counted" {
	"$PROGRAMS/without_perf" "$SYSTRAIL" --source bpf -f -Z -o trace "$PROGRAMS/service" contend 2>messages
	missing=$((200 - $(urgent_steps | wc -l)))
	skipped=$(awk '/^\+\+\+ lost [0-9]+ runs of BPF \+\+\+$/ { n += $3 } END { print n + 0 }' trace)
	((missing <= skipped))
	assert_count $((skipped > 0)) "^systrail: lost $skipped runs of BPF in all" messages
}

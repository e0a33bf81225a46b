#!/usr/bin/env bats
# What perf opens on a thread, through a detach, an attach and an exec.

load helpers

setup() {
	common_setup
	need tracing
	mkfifo commands
	exec 7<>commands
}

read_commands() {
	exec "$SYSTRAIL" --interactive -e none -o trace "$@" <commands 2>replies 7>&-
}

# In hundredths of a second.
cpu_time() {
	local fields
	read -ra fields <"/proc/$1/stat"
	echo $((fields[13] + fields[14]))
}

has_run_until() {
	(($(cpu_time "$1") >= $2))
}

has_more_lines() {
	(($(count_lines "$2" "${3:-trace}") > $1))
}

# bats test_tags=host,sanitize
@test "a target that is detached and attached again is sampled once" {
	start bash -c 'while :; do :; done'
	target=$PID
	start read_commands --sample=100 -p "$target"
	wait_for_line replies attached
	printf 'detach %s\nattach %s\n' "$target" "$target" >&7
	wait_until has_more_lines 1 attached replies
	before=$(count_lines 'sample\(' trace) began=$(cpu_time "$target")
	wait_until has_run_until "$target" $((began + 80))
	kill -STOP "$target"
	echo quit >&7
	finish
	samples=$(($(count_lines 'sample\(' trace) - before)) due=$(($(cpu_time "$target") - began))
	((samples > due * 3 / 4 && samples < due * 3 / 2)) || fail "$samples samples where $due are due"
}

# bats test_tags=host,sanitize
@test "a detach leaves the probes of the other target working" {
	need uprobes
	start "$PROGRAMS/ticker"
	first=$PID
	start "$PROGRAMS/ticker"
	second=$PID
	start read_commands --probe "$PROGRAMS/ticker:tick%entry" -p "$first,$second"
	wait_for_line trace "^$first +tick\("
	echo "detach $first" >&7
	wait_for_line replies "$first detached"
	wait_until has_more_lines $(($(count_lines "^$second +tick\(" trace) + 10)) "^$second +tick\("
	of_first=$(count_lines "^$first " trace)
	wait_until has_more_lines $(($(count_lines "^$second +tick\(" trace) + 3)) "^$second +tick\("
	assert_count "$of_first" "^$first " trace
}

# bats test_tags=host,sanitize
@test "samples and their stacks go on after the exec of a program that the kernel shields, and the gap is told" {
	need root
	for mode in 4755 711; do
		# shellcheck disable=SC2016 # the inner shell expands them
		run -0 unshare -m sh -c 'exec 5<"$1" 6<"$0"; mount -t tmpfs none /mnt; cat <&5 >/mnt/app; chmod "$2" /mnt/app
			exec /proc/self/fd/6 -u nobody --sample=200 -e none -o trace /mnt/app busy' "$SYSTRAIL" "$PROGRAMS/frames" "$mode"
		assert_line '^systrail: Process [0-9]+ ran a set-id, .*; missed in its first [0-9]+ ms: stacks, samples$'
		(($(count_lines '^ > .*\(busy\+' trace) >= 30))
	done
}

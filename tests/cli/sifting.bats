#!/usr/bin/env bats
# -c, -Z and --slower-than, which the kernel decides, beside the same runs decided by systrail.

load helpers
load engine

# both_ways STATUS ARGUMENT... With tracefs as the source, the kernel decides nothing.
both_ways() {
	run "-$1" setarch -R "$SYSTRAIL" --source bpf -o sifted "${@:2}"
	run "-$1" setarch -R "$SYSTRAIL" --source tracefs -o whole "${@:2}"
}

# Only durations, the inodes of sockets and pipes, and the names of temporary folders may differ.
steady() {
	sed -E "s/$DURATION\$//; s/:\[[0-9]+\]/:[N]/g; s/ +/ /g" "$1"
}

counts() {
	sed -En 's/.*"of":"([a-z0-9]+)","name":"([^"]+)","count":([0-9]+),"errors":([0-9]+).*/\1 \2 \3 \4/p' "$1" | sort
}

# bats test_tags=sanitize,kernels
@test "-Z shows the same lines whoever decides" {
	for program in family_files family_sockets bad_arguments; do
		both_ways 0 -Z -y "$PROGRAMS/$program"
		(($(count_lines ' = -1 E' sifted) > 5))
		diff <(steady whole) <(steady sifted)
	done
}

# bats test_tags=kernels
@test "-c counts the same whoever counts" {
	for options in '-e all' '-Z' '-e %file,read'; do
		# shellcheck disable=SC2086 # the words of the options
		both_ways 0 -c --json $options dd if=/dev/zero of=/dev/null bs=1 count=5000
		assert_line '"name":"(openat|faccessat|access)"' sifted
		diff <(counts whole) <(counts sifted)
	done
	assert_line '"name":"read","count":50[0-9][0-9],"errors":0,"total_ns":[1-9][0-9]+,"min_ns":[1-9]' sifted
}

# bats test_tags=host
@test "32-bit calls are counted apart, and by their inner names" {
	need x86_64
	both_ways 0 -c --json "$PROGRAMS/family_sockets-32"
	assert_line '"of":"syscall32","name":"socket"' sifted
	diff <(counts whole) <(counts sifted)
}

# bats test_tags=kernels,core
@test "a call that blocks past --slower-than is shown while it blocks" {
	start "$SYSTRAIL" --slower-than 200ms -e clock_nanosleep -o trace sh -c 'sleep 0.001; exec sleep 1234'
	wait_for_line trace '^clock_nanosleep\(CLOCK_REALTIME, 0, \{tv_sec=1234, tv_nsec=0\}, $'
	assert_count 1 clock_nanosleep trace
	kill "$PID"
	finish
}

# bats test_tags=host
@test "a slow call that never sleeps is shown with its whole duration" {
	"$SYSTRAIL" --slower-than 2ms -e read -s 0 -o trace dd if=/dev/urandom of=/dev/null bs=32M count=1
	assert_line '^read\(0, ""\.\.\., 33554432\) += 33554432 <' trace
	refute_line '<0\.00[01]' trace
}

# bats test_tags=host
@test "calls that are not shown never reach systrail" {
	for options in -Z '-c -e !%idle'; do
		rm -f messages ready go
		start "$SCENES" seeks-on-cue 100000
		target=$PID
		wait_until test -e ready
		# shellcheck disable=SC2086 # the words of the options
		attach $options --buffer-size 256K -p "$target"
		kill -STOP "$TRACER"
		touch go
		finish "$target"
		kill -CONT "$TRACER"
		finish "$TRACER"
		refute_line lost messages
	done
	assert_line ' 100000 +lseek$' trace
}

# bats test_tags=host
@test "failed calls that the ring cannot hold are counted exactly" {
	start "$PROGRAMS/capture" numbered 20000
	target=$PID
	wait_until test -e ready
	attach -e status=failed,unavailable -e pwrite64 --buffer-size 64K -p "$target"
	kill -STOP "$TRACER"
	wait_until is_in_state "$TRACER" T
	touch go
	finish "$target"
	kill -CONT "$TRACER"
	finish "$TRACER"
	read -r seen lost < <(awk '/^pwrite64\(.* = -1/ { seen += 2; next } /^pwrite64\(|resumed/ { seen++ }
		/^\+\+\+ lost/ { lost += $3 } END { print seen + 0, lost + 0 }' trace)
	((lost > 0))
	# The target's exit call and its end are lost too.
	assert_equal "$((seen + lost))" 40002
}

# bats test_tags=host
@test "a process that arrives by name is sifted from its first call" {
	cp "$PROGRAMS/night" "sift$$"
	start "$SYSTRAIL" --name "sift$$" -Z -o trace 2>messages
	wait_for_line messages waiting
	"./sift$$" 10 1
	wait_for_line trace 'exited with 0'
	assert_count 1 'ld\.so\.preload.*ENOENT' trace
	assert_count 1 'fchdir.*ENOTDIR' trace
	refute_line 'pwrite64|resumed' trace
}

#!/usr/bin/env bats
# Attaching to running processes.

load helpers
load engine

# bats test_tags=sanitize,kernels
@test "each blocked thread shows its call and its inputs at once, and Ctrl-C leaves them running" {
	start "$SCENES" sleepers 3
	target=$PID
	wait_until test -e ready
	attach -f -e clock_nanosleep -p "$target"
	assert_line "^systrail: Process $target attached with 4 threads$" messages
	shows_sleepers() { assert_count 3 "${PID_PREFIX}clock_nanosleep\(CLOCK_REALTIME, 0, \{tv_sec=1234, tv_nsec=0\}" trace 2>/dev/null; }
	wait_until shows_sleepers
	assert_line '^TracerPid:.0$' "/proc/$target/status"
	kill -INT "$TRACER"
	finish "$TRACER"
	assert_equal "$status" 0
	assert_line "^systrail: Process $target detached$" messages
	refute_line 'restart_syscall|EINTR' trace
	touch go
	finish "$target"
	assert_equal "$status" 0
}

@test "systrail ends with the last of a list of targets, and says how each ended" {
	mkfifo line
	start sleep 100
	first=$PID
	start sleep 100
	second=$PID
	start bash -c 'exec 5<>line; read -ru 5; exit 3'
	third=$PID
	wait_until is_blocked_in "$third" 0
	attach -e read -p "$first $second" -p "$third,$first"
	wait_for_line trace "^$third +read\(5, "
	echo >line
	kill -TERM "$first"
	kill -KILL "$second"
	finish "$TRACER"
	assert_equal "$status" 0
	assert_count 3 attached messages
	refute_line detached messages
	assert_line "^$first +\+\+\+ killed by SIGTERM" trace
	assert_line "^$second +\+\+\+ killed by SIGKILL" trace
	assert_line "^$third +\+\+\+ exited with 3" trace
	# Nobody knows when that call began.
	assert_line "^$third .*\) += 1$" trace
}

# bats test_tags=host,sanitize
@test "threads born while attaching are all traced" {
	start "$SCENES" spawner 1500 >count
	target=$PID
	wait_until test -e ready
	attach -f -e getppid -p "$target"
	touch stop
	wait_until test -s count
	touch go
	all_marked() { assert_count "$(<count)" 'getppid\(' trace 2>/dev/null; }
	wait_until all_marked
	touch end
	finish "$TRACER"
	assert_count $(($(<count) + 1)) 'exited with 0' trace
}

# bats test_tags=host
@test "without -f one thread is traced, and the user is told" {
	start "$SCENES" sleepers 2
	wait_until test -e ready
	attach -p "$PID"
	wait_for_line messages 'only one of its 3 threads is traced; -f traces them all'
	touch go
	finish "$TRACER"
	refute_line 'tv_sec=1234' trace
}

# bats test_tags=host
@test "2,000 threads each show their call" {
	start "$SCENES" sleepers 2000
	wait_until test -e ready
	attach -f -e clock_nanosleep -p "$PID"
	touch go
	finish "$TRACER"
	assert_count 2000 'tv_sec=1234' trace
	assert_count 2001 'exited with 0' trace
}

# bats test_tags=host
@test "a target that exits while systrail attaches is either traced to its end, or said to be gone" {
	for delay in 0.005 0.02 0.04 0.06 0.08 0.12 0.2; do
		start sleep "$delay"
		target=$PID
		: >trace
		start "$SYSTRAIL" -f -o trace -p "$target" 2>messages
		finish
		if ((status == 0)); then
			assert_equal "$(<messages)" "systrail: Process $target attached"
			assert_line "^$target +\+\+\+ exited with 0 \+\+\+$" <(tail -n 1 trace)
		else
			assert_equal "$status" 1
			assert_line "^systrail: cannot attach to $target: (no such process|it has exited)" messages
			assert_equal "$(<trace)" ''
		fi
	done
}

# bats test_tags=host
@test "a target that ends after it was checked, and before tracing is on, has its exit status" {
	mkfifo gate probes
	for source in tracefs bpf; do
		start sh -c 'read -r line <gate; exit 7'
		target=$PID
		# The probe file is read between the two.
		start "$SYSTRAIL" --source $source -f -o trace --probe-file probes -p "$target"
		exec 5>probes
		echo >gate
		finish "$target"
		echo libc:getenv >&5
		exec 5>&-
		finish
		assert_equal "$(tail -n 1 trace)" "$(printf '%-5s +++ exited with 7 +++' "$target")"
	done
}

# bats test_tags=host
@test "a missing process is named, and the others are still traced" {
	run -1 "$SYSTRAIL" -p 4194303
	assert_line '^systrail: cannot attach to 4194303: no such process'
	start sleep 100
	target=$PID
	attach -p 4194303 -p "$target"
	assert_line 'cannot attach to 4194303' messages
	kill "$target"
	finish "$TRACER"
	assert_line 'killed by SIGTERM' trace
}

@test "--all shows other processes, but neither systrail nor the reader of its output" {
	need guest
	start bash -c 'until [[ -e stop ]]; do : </etc/group; sleep 0.2; done'
	other=$PID
	start "$SYSTRAIL" --all -Y -e openat,read,write -o '|tee | tee trace >/dev/null'
	wait_for_line trace "^$other<bash> openat\(AT_FDCWD, \"/etc/group\""
	kill -INT "$PID"
	finish
	assert_equal "$status" 0
	refute_line '^[0-9]+<(systrail.*|tee|tracefs-janitor)>' trace
}

# bats test_tags=host
@test "a stopped process is called stopped, not blocked in its last call" {
	start sh -c 'kill -STOP $$; exit 0'
	target=$PID
	wait_until is_in_state "$target" T
	attach -p "$target"
	wait_for_line messages "Process $target is stopped"
	wait_for_line trace '^--- stopped by (SIGSTOP|an unknown signal) ---$'
	kill -CONT "$target"
	finish "$TRACER"
	refute_line '^kill' trace
}

# bats test_tags=host
@test "a single thread ends with the status of its process" {
	start "$SCENES" sleepers 1
	wait_until test -e ready
	threads=("/proc/$PID/task"/*)
	[[ ${threads[0]##*/} == "$PID" ]] && thread=${threads[1]} || thread=${threads[0]}
	attach -p "${thread##*/}"
	touch go
	finish "$TRACER"
	assert_line '^\+\+\+ exited with 0' trace
}

# bats test_tags=host
@test "the trace follows an exec by one thread when only some of the threads are traced" {
	for who in leader thread survivor; do
		rm -f ready go messages
		start "$SCENES" late-exec "$([[ $who == survivor ]] && echo 1)"
		target=$PID
		wait_until test -e ready
		for thread in "/proc/$target/task"/*; do [[ $thread == */$target ]] || break; done
		case $who in
		leader) attach -p "$target" ;;
		thread) attach -p "${thread##*/}" ;;
		survivor) wait_until is_in_state "$target" Z && attach -f -p "$target" ;;
		esac
		touch go
		finish "$TRACER"
		assert_line 'exit_group\(4\)' trace
		assert_line '\+\+\+ exited with 4' trace
		refute_line 'unknown' trace
	done
}

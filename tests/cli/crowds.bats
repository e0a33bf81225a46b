#!/usr/bin/env bats
# Many children, threads and descriptors, and outputs that fail under them.
# shellcheck disable=SC2016 # other shells expand what is quoted here

load helpers
load engine

CROWD=$PROGRAMS/crowd

own_kilobytes() {
	awk '/^RssAnon/ { print $2 }' "/proc/$1/status"
}

has_count() {
	assert_count "$@" 2>/dev/null
}

# bats test_tags=host
@test "with more children than descriptors, each lives to its end, and has its file of -ff" {
	start bash -c 'ulimit -n 64; exec "$@"' bash "$SYSTRAIL" -ff -o trace -e write,access "$CROWD" children 100
	# By then /proc has been asked about them.
	has_waited() { (($(cat trace.* 2>/dev/null | grep -c '^access("go"') > 120)); }
	wait_until has_waited
	touch go
	finish
	assert_equal "$status" 0
	cat trace.* >all
	assert_count 100 '^write\([0-9]+, ("last"|0x[0-9a-f]+), 4\) += 4' all
	assert_count 100 'exited with 5' all
	refute_line 'unknown status' all
}

# bats test_tags=host
@test "a quiet child whose birth was lost is found, with its descriptors, after its parent has gone" {
	for way in --source=bpf --source=tracefs --capture=none; do
		rm -rf ready go forked go-on flooded fifo
		mkfifo fifo
		start taskset -c 0 "$SYSTRAIL" -f "$way" --buffer-size 256K -P "$PWD/data" -P "$PWD/fifo" \
			-o trace "$CROWD" quiet-child 20000 >child 2>messages
		wait_until test -e ready
		kill -STOP "$PID"
		touch go
		wait_until test -e forked
		STARTED+=("$(<child)")
		wait_until is_in_state "$(<child)" S
		touch go-on
		wait_until test -e flooded
		kill -CONT "$PID"
		wait_for_line trace "^$(<child) +read\("
		echo >fifo
		finish
		assert_line 'lost [0-9]+ records' messages
		assert_line "^$(<child) +write\([0-9]+, .*, 5\) += 5" trace
		assert_line "^$(<child) +\+\+\+ exited with 5" trace
	done
}

# bats test_tags=host
@test "SIGTERM ends the command and the trace while nothing reads the output" {
	mkfifo pipe
	exec 5<>pipe
	start "$SYSTRAIL" -o pipe bash -c 'for i in {1..1000}; do : >/dev/null; done; echo $$ >pid; exec sleep 100' 2>messages
	wait_until test -s pid
	STARTED+=("$(<pid)")
	wait_until grep -q pipe_write "/proc/$PID/wchan"
	kill "$PID"
	finish
	assert_equal "$status" 143
	is_gone "$(<pid)"
	assert_line 'the reader of pipe has stalled, so the trace is cut short' messages
}

# bats test_tags=host
@test "SIGTERM ends an attach whose output is stalled, and leaves a whole recording" {
	start bash -c 'while :; do : >/dev/null; sleep 0.01; done'
	target=$PID
	mkfifo pipe
	exec 5<>pipe
	start "$SYSTRAIL" -f -C --record trace.dat -p "$target" 2>pipe
	wait_until grep -q pipe_write "/proc/$PID/wchan"
	kill "$PID"
	finish
	assert_equal "$status" 0
	run -0 "$SYSTRAIL" --replay trace.dat -e openat
	assert_line 'openat\('
	run ! is_gone "$target"
}

# bats test_tags=host
@test "-ff ends at once when a file cannot be written" {
	start "$CROWD" threads 1
	wait_until test -e ready
	mkdir full
	run -1 unshare -m sh -c 'mount -t tmpfs -o size=4k none full; cat /dev/zero >full/fill; exec "$@"' sh \
		timeout -s KILL "$PATIENCE" "$SYSTRAIL" -ff -o full/trace -p "$PID"
	assert_line "cannot write to full/trace.$PID: No space left on device"
}

# bats test_tags=host
@test "-yy asks the kernel once for the peers of any number of Unix sockets" {
	start "$CROWD" sockets 450 >inodes
	wait_until test -e ready
	start "$SYSTRAIL" -e sendto -o own "$SYSTRAIL" -yy -e write -o trace -p "$PID" 2>messages
	wait_for_line messages attached
	touch go
	finish
	assert_line "^write\([0-9]+<UNIX-STREAM:\[$(<inodes)\]>, " trace
	assert_count 1 SOCK_DIAG_BY_FAMILY own
}

# bats test_tags=host
@test "-y keeps one copy of a table that many children have, whether they are born or found" {
	start "$SYSTRAIL" -f -y -e read,write -o born "$CROWD" children 200 900
	TRACER=$PID
	wait_until has_count 200 'read\([0-9]+<pipe' born
	born=$(own_kilobytes "$TRACER")
	master=$(pgrep -P "$TRACER" crowd)
	start "$SYSTRAIL" -y -e read,write -o found --tree "$master" 2>messages
	PATIENCE=60 wait_until has_count 200 'read\([0-9]+<pipe' found
	found=$(own_kilobytes "$PID")
	touch go
	finish
	finish "$TRACER"
	assert_count 200 'write\([0-9]+</dev/null>' born
	assert_count 200 'write\([0-9]+</dev/null>' found
	# Copies would take 19 MB more, and with their names 50.
	((born < 14000 && found < 35000)) || fail "$born kB and $found kB"
}

# bats test_tags=host,sanitize
@test "whatever the limit on descriptors, the command is traced, or the limit is named" {
	for limit in $(seq 16 9 100); do
		rm -f trace
		if bash -c "ulimit -n $limit; exec \"\$@\"" bash "$SYSTRAIL" -fy -o trace true 2>messages; then
			assert_line 'exited with 0' trace
		else
			assert_equal "$?" 1
			assert_line 'Too many open files' messages
		fi
	done
}

#!/usr/bin/env bats
# Calls that are easy to miss, and values that are easy to get wrong.
# shellcheck disable=SC2016 # other shells expand what is quoted here

load helpers
load engine

MISSED=$PROGRAMS/easily_missed

# Waits for processes of a new name, $NAME, with the options given.
await_name() {
	NAME=job$$x$RANDOM
	cp "$MISSED" "$NAME"
	start "$SYSTRAIL" --name "$NAME" -o trace "$@" 2>messages
	wait_for_line messages 'waiting for one'
}

stop() {
	kill -INT "$PID"
	finish
}

# bats test_tags=host
@test "a call's number keeps all its bits under -Z and -c" {
	"$SYSTRAIL" -Z -o trace "$MISSED" big_number
	assert_line '^syscall_0x100..\(' trace
	"$SYSTRAIL" -c -o table "$MISSED" big_number
	refute_line getppid trace
	refute_line getppid table
}

# bats test_tags=host
@test "--name with -Z tells the status of each brief process, and a profile does not call it 32-bit" {
	need bpf
	await_name -Z
	for _ in {1..10}; do "./$NAME" brief || true; done
	stop
	assert_count 10 'exited with 3' trace
	await_name --report profile
	"./$NAME" overwritten
	stop
	refute_line 32-bit messages
}

# bats test_tags=kernels,host
@test "--name follows a process from the moment that it takes the name, with all its threads" {
	need bpf
	await_name -e chdir
	"$MISSED" take_name "$NAME"
	stop
	assert_line 'chdir\("/none/after"' trace
	assert_line 'chdir\("/none/thread"' trace
	refute_line /none/before trace
}

# bats test_tags=host,sanitize
@test "-P knows a file by a hard link, a linked folder and a bind mount, and so does its replay" {
	need bpf unshare
	mkdir real bound
	echo a >real/data
	: >real/other
	ln real/data hard
	ln -s real link
	script='echo b >>hard; chmod 600 link/data link/other; chown 0 bound/data
		ln real/data brief; exec 5>>brief; rm brief; echo c >&5; rm link/data; echo d >later'
	unshare -m sh -c 'mount --bind real bound && exec "$@"' sh \
		"$SYSTRAIL" -f -P "$PWD/real/data" --record saved -o trace sh -c "$script"
	assert_each trace <<-'E'
		write\(1, "b
		write\(1, "c
		chmod.*"link/data"
		chown.*"bound/data"
		unlink.*"link/data"
	E
	refute_line 'other|later|"d' trace
	"$SYSTRAIL" -f -P "$PWD/real/data" --replay saved -o again
	cmp trace again
	"$SYSTRAIL" -P "$PWD/real/o*" -o trace chmod 600 link/other
	assert_line 'chmod.*"link/other"' trace
}

# bats test_tags=host
@test "-P finds a descriptor in a poll set beyond the -s limit" {
	need bpf
	: >data
	"$SYSTRAIL" -P data -e '/poll$' -o trace "$MISSED" long_poll data
	assert_count 1 'poll\(' trace
	assert_line 'poll\(.*\.\.\..*\], 100, ' trace
}

# bats test_tags=kernels,host
@test "the descriptors of select have their paths at the time of the call" {
	need bpf
	for source in bpf tracefs; do
		"$SYSTRAIL" --source $source -y -e /select -o trace "$MISSED" select_renamed
		assert_line "NULL, \[70<$PWD/new>\]" trace
	done
}

# bats test_tags=kernels,host
@test "an input that another thread may have changed before it was read is marked" {
	need bpf
	for source in bpf tracefs; do
		"$SYSTRAIL" --source $source -Z -e futex -o trace "$MISSED" overwritten
		assert_line 'tv_nsec=400000000\} /\* as of the return \*/\) += -1 ETIMEDOUT' trace
	done
	"$SYSTRAIL" --json -e futex -o trace "$MISSED" overwritten
	holds '.[0].read_at_return' trace
}

# bats test_tags=host
@test "reports count sendmmsg, recvmmsg and futex_waitv" {
	need bpf
	"$SYSTRAIL" --report files -e sendmmsg,recvmmsg -o report "$MISSED" batches
	assert_line '^ +14 +1 +[^ ]+ +21 +1 +[^ ]+ +[0-9]+ +easily_missed$' report
	"$SYSTRAIL" --report futex -o report "$MISSED" many_futexes >last
	assert_count 100 ' in process ' report
	assert_line "^ +1 .* 1 +0 +$(<last) in process" report
	"$SYSTRAIL" --report locks -o report "$MISSED" many_futexes >last
	assert_line "futex +$(<last) in process" report
}

# bats test_tags=host
@test "a connection from before the attach counts as accepted only if its port is listened on" {
	start "$MISSED" old_connection
	wait_until test -e ready
	attach --report files -p "$PID"
	touch go
	finish "$TRACER"
	assert_line '^ +1 +1 .* TCP from 127.0.0.1$' trace
	assert_line '^ +0 +0 .* TCP with 127.0.0.1:[0-9]+$' trace
}

# bats test_tags=host
@test "samples that found their ring full are counted, also when none follows them" {
	start "$SYSTRAIL" -e none --sample=5000 --json -o trace "$MISSED" spin
	wait_until test -e ready
	kill -STOP "$PID"
	touch go
	wait_until test -e "done"
	kill -CONT "$PID"
	finish
	holds 'any(.type == "lost")' trace
}

# bats test_tags=host
@test "--duration ends the tracing while the reader of the output is not reading" {
	start sh -c 'while :; do echo >/dev/null; done'
	target=$PID
	for source in tracefs bpf; do
		"$SYSTRAIL" --source "$source" -q -ttt -e write --duration 300ms -o '|sleep 2; sed -n "1p;\$p" >ends' -p "$target"
		awk 'NR == 1 { first = $1 } END { exit !(NR == 2 && $1 - first < 1.5) }' ends
	done
}

# bats test_tags=host
@test "a watchpoint that was never set makes the exit status 1" {
	run -1 "$SYSTRAIL" -e none --watch "$PROGRAMS/frames:balance" true
	assert_line 'balance was never watched'
}

# bats test_tags=host
@test "-t follows a change to summer time, in a replay too" {
	read -r day time < <(date -u -d '2 seconds' '+%-j %T')
	zone="WIN0SUM,$((day - 1))/$time,$(((day + 100) % 365))"
	TZ=$zone "$SYSTRAIL" -t -e clock_nanosleep,exit_group --record saved -o trace sleep 2
	hour=$(((10#${time%%:*} + 1) % 24))
	assert_line "^0?$hour:.* exit_group" trace
	"$SYSTRAIL" -t -e clock_nanosleep,exit_group --replay saved -o again
	cmp trace again
}

# bats test_tags=host
@test "where /proc is another pid namespace's, the fallback capture says what that costs" {
	need root unshare
	run -0 unshare -pf "$SYSTRAIL" --capture tracefs -e clock_nanosleep sleep 0.05
	assert_line '/proc is that of another pid namespace'
}

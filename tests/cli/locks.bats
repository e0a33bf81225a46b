# --report locks, on threads that wait for mutexes in known ways.
# shellcheck disable=SC2154 # the program's output sets the ids
load helpers

LOCKS=$PROGRAMS/locks
TIME='[0-9.]+[mun]?s'
# At least the 20 ms for which the program holds a mutex.
HELD='(([2-9][0-9]\.[0-9]|[0-9]{3})ms|[0-9.]+s)'

# Starts a scene that hangs, and sets a variable for each of its threads.
start_stuck() {
	start "$@" >ids
	wait_for_line ids '^stuck=1$'
	read_ids
}

read_ids() {
	# shellcheck disable=SC1091
	source ./ids
}

# trace_until_deadlock ARGUMENT...: ends the trace once systrail has told of one.
trace_until_deadlock() {
	start "$SYSTRAIL" --report locks -e futex -o report -I2 "$@" 2>messages
	wait_for_line messages 'seems deadlocked'
	kill -INT "$PID"
	finish
}

assert_cycle() {
	assert_count 1 '^Deadlock' report
	assert_each report <<-END
		^Deadlock of 3 threads in process $main:$
		^thread $pay pay waits for journal, held by thread $audit audit$
		^thread $audit audit waits for account\+0x40, held by thread $bill bill$
		^thread $bill bill waits for ledger, held by thread $pay pay$
	END
	refute_line '^thread .* bystander|broken' report
}

assert_contention() {
	local name
	assert_line "^ +3 +$HELD +$HELD +0  mutex  ledger in process $main$" report
	for name in 'account\+0x40' robust inheriting recursive checking "$heap"; do
		assert_line "^ +1 +$HELD +$HELD +0  mutex  $name in process $main$" report
	done
	assert_count 7 ' held by ' report
	assert_count 7 "^ +[13] +$HELD +$HELD +0 +held by thread $main main$" report
	assert_line "^ +1 +$TIME +$TIME +0  futex  tickets in process $main$" report
	refute_line Deadlock report
}

# bats test_tags=host,sanitize
@test "each kind of mutex has its waits, its name and its holder, and a replay needs no binary" {
	need tracing bpf
	cp "$LOCKS" app
	"$SYSTRAIL" -fk --report locks -o report --record trace.dat ./app contend >ids
	read_ids
	assert_contention
	assert_line "^[0-9]+ waits, $HELD in all, longest $HELD, for ledger in process $main and others:$" report
	rm app
	"$SYSTRAIL" --replay trace.dat --report locks -o replayed
	diff report replayed
}

# bats test_tags=host
@test "a 32-bit program's mutexes are read too" {
	need tracing bpf x86_64
	"$SYSTRAIL" -fk --report locks -o report "$LOCKS-32" contend >ids
	read_ids
	assert_contention
}

# bats test_tags=host
@test "a recording with stacks can be asked for locks, and one without says what it lacks" {
	need tracing bpf
	"$SYSTRAIL" -fk --record trace.dat "$LOCKS" contend >ids
	read_ids
	"$SYSTRAIL" --replay trace.dat --report locks -o report
	assert_contention
	assert_line '^Kernel locks were not recorded' report
	"$SYSTRAIL" -f --record trace.dat "$LOCKS" contend >ids
	run -0 "$SYSTRAIL" --replay trace.dat --report locks
	assert_line "^ +3 +$HELD +$HELD +0  futex  0x[0-9a-f]+ in process"
	assert_line '^Names, holders, deadlocks and kernel locks were not recorded'
}

# bats test_tags=host,sanitize
@test "a deadlock that formed before the attach is named as a cycle, live and in a replay" {
	need tracing
	start_stuck "$LOCKS" cycle
	trace_until_deadlock -fk -p "$main" --record trace.dat
	assert_cycle
	assert_line "^ +2 +$TIME +$TIME +2  mutex  ledger in process $main$" report
	assert_line "^ +2 +$TIME +$TIME +2 +held by thread $pay pay$" report
	"$SYSTRAIL" --replay trace.dat --report locks -o replayed
	diff report replayed
}

# bats test_tags=host,sanitize
@test "JSON has the cycle with the line of each wait, and the locks with their holders" {
	need tracing jq
	start_stuck "$LOCKS" cycle
	trace_until_deadlock -f --json -p "$main"
	holds '.[0].deadlocks and (map(select(.type == "deadlock")) | length == 1 and (.[0]
		| .broken == false and ([.threads[] | [.tid, .lock, .holder]] == [['"$pay"', "journal", '"$audit"'],
			['"$audit"', "account+0x40", '"$bill"'], ['"$bill"', "ledger", '"$pay"']])
		and all(.threads[]; any(.stack[]; (.file // "" | endswith("locks.c")) and .line > 0))))' report
	holds '(.[] | select(.type == "lock" and .lock == "ledger") | .count == 2 and .unfinished == 2
		and [.holders[].comm] == ["pay"])
		and (map(select(.type == "lock_stack" and .kind == "mutex").count) | add == 4)' report
}

# bats test_tags=host
@test "a deadlock is found among threads that are not traced, and with no capture" {
	need tracing
	trace_until_deadlock -k --capture none "$LOCKS" cycle >ids
	read_ids
	assert_cycle
}

# bats test_tags=host
@test "holders in another pid namespace get our ids" {
	need tracing unshare
	local task
	start_stuck unshare --pid --fork --mount-proc --kill-child "$LOCKS" cycle
	assert_equal "$main" 1
	main=$(pgrep -P "$PID")
	for task in /proc/"$main"/task/*; do
		echo "$(<"$task/comm")=${task##*/}"
	done >ids
	read_ids
	trace_until_deadlock -fk -p "$main"
	assert_cycle
}

# bats test_tags=host
@test "a cycle through a wait with a time limit is no deadlock" {
	need tracing
	start_stuck "$LOCKS" timed
	start "$SYSTRAIL" -fk --report locks -o report -p "$main" 2>messages
	wait_for_line messages attached
	sleep 0.5
	kill -INT "$PID"
	finish
	assert_line " 1 +held by thread $bill bill$" report
	refute_line Deadlock report
}

# bats test_tags=host
@test "a thread that locks twice is deadlocked, unless another thread unlocks the mutex" {
	need tracing
	trace_until_deadlock -fk "$LOCKS" twice >ids </dev/null
	read_ids
	assert_line "^thread $twice twice waits for ledger, which it holds itself$" report
	rm messages
	# shellcheck disable=SC2094 # the program gets its cue once systrail has spoken
	{ wait_for_line messages 'seems deadlocked' && echo; } |
		"$SYSTRAIL" -fk --report locks -o report "$LOCKS" twice 2>messages
	assert_line ' 0  mutex  ledger ' report
	refute_line Deadlock report
}

# bats test_tags=host
@test "a mutex whose holder has exited, and a cycle across processes, are deadlocks" {
	need tracing
	trace_until_deadlock -fk "$LOCKS" abandoned >ids
	read_ids
	assert_line "^thread $main main waits for ledger, left locked by thread $leaver," report
	trace_until_deadlock -k "$LOCKS" processes >ids
	read_ids
	assert_each report <<-END
		^Deadlock of 2 threads:$
		^thread $main main of process $main waits for 0x[0-9a-f]+, held by thread $child child$
		^thread $child child of process $child waits for 0x[0-9a-f]+, held by thread $main main$
	END
}

# bats test_tags=host
@test "a wait for a kernel mutex has its time and its stack, or the kernel's lack is told" {
	need tracing
	"$SYSTRAIL" -fk --report locks -o report --record trace.dat "$LOCKS" kernel >ids
	if [[ -e $TRACEFS/events/lock/contention_begin ]]; then
		assert_line "^ +[12] +$HELD +$HELD +0  (mutex|rt) +0x[0-9a-f]+, taken in .*pipe_write$" report
		assert_line '^ > \[kernel\]\(vfs_write\+' report
	else
		assert_line '^Kernel locks were not traced' report
	fi
	"$SYSTRAIL" --replay trace.dat --report locks -o replayed
	diff report replayed
}

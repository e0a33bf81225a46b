#!/usr/bin/env bats
# The three promises under abuse: true lines, counted losses, and no mark left.

load helpers
load engine

# Copies its input to a file, but only once `scenes seeks` is done.
STALLED='|until [ -e done ]; do sleep 0.1; done; cat >trace'

# bats test_tags=host
@test "output that stalls for 10 s under full load loses nothing" {
	"$SYSTRAIL" -e lseek -o '|sleep 10; wc -l >count' "$SCENES" seeks 8000000 2>messages
	assert_equal "$(<count)" 8000001
	assert_equal "$(<messages)" ""
}

# bats test_tags=host,sanitize
@test "past the spool limit, seen and lost records add up" {
	for source in tracefs bpf; do
		trace_seeks "$source" 300000 "$SYSTRAIL" --spool-limit 1M --buffer-size 4M -o "$STALLED"
		assert_losses_add_up "$source" 300000
		assert_line 'raise that' messages
	done
}

# bats test_tags=host
@test "with a full temporary directory, seen and lost records add up" {
	need root
	mkdir small
	for source in tracefs bpf; do
		TMPDIR=$PWD/small trace_seeks "$source" 1000000 \
			unshare -m sh -c 'mount -t tmpfs -o size=1M none small && exec "$@"' sh "$SYSTRAIL" -o "$STALLED"
		assert_losses_add_up "$source" 1000000
		assert_line 'could not be kept in .*/small: No space left on device; set TMPDIR' messages
	done
}

@test "with a tiny ring, seen and lost records add up and no call is paired across a gap" {
	count=$((${SYSTRAIL_GUEST:-0} ? 20000 : 500000))
	for source in tracefs bpf; do
		trace_seeks "$source" "$count" "$SYSTRAIL" --buffer-size 4K -o trace
		assert_losses_add_up "$source" "$count"
		assert_line 'raise --buffer-size' messages
	done
}

# Kills systrail, or its whole process group, after a random time of up to $2 ms.
kill_at_random() {
	sleep "$((RANDOM % $2))e-3"
	kill -KILL -- "$([[ $1 == group ]] && echo -)$PID" 2>/dev/null || true
	finish
}

ours() {
	{ ls "$TRACEFS/instances" && cat "$TRACEFS/dynamic_events"; } | grep -Eo 'systrail_[0-9a-f]{12}' | sort -u
}

# Of what is there now, whatever has no living owner must go.
assert_no_orphans() {
	local name
	for name in $(ours); do
		has_owner_or_is_gone() { is_cleaned_up "$name" || find /proc/[0-9]*/fd -lname "*/$name/per_cpu/*" 2>/dev/null | grep -q .; }
		within_the_promise has_owner_or_is_gone
	done
}

@test "kill -9 at random moments harms no target and leaves nothing in tracefs" {
	RANDOM=1
	rounds=100 span=200
	in_guest && rounds=4 span=2500
	start bash -c 'until [[ -e stop ]]; do sleep 0.1; done; exit 7'
	target=$PID
	for ((round = 0; round < rounds; round++)); do
		case $((round % 4)) in
		0) start "$SYSTRAIL" --source "$( ((round % 8)) && echo bpf || echo tracefs)" -f -o /dev/null -p "$target" ;;
		1) start "$SYSTRAIL" -o /dev/null --probe libc:malloc -p "$target" ;;
		2) start "$SYSTRAIL" -o /dev/null --interactive -p "$target" <<<'probe libc:free' ;;
		3) start "$SYSTRAIL" -o /dev/null --interactive --hold touch ran </dev/null ;;
		esac >/dev/null 2>&1
		kill_at_random "$( ((RANDOM % 2)) && echo group)" "$span"
	done
	assert_no_orphans
	[[ ! -e ran ]]
	touch stop
	finish "$target"
	assert_equal "$status" 7
}

@test "a launched command outlives kill -9, and the next start cleans up if the janitor died too" {
	start "$SYSTRAIL" --source tracefs -o trace bash -c ': >ready; until [[ -e go ]]; do sleep 0.1; done; : >finished'
	wait_until test -e ready
	name=$(instance_of "$PID")
	kill -KILL "$(janitor_of "$PID")" "$PID"
	finish
	touch go
	wait_until test -e finished
	"$SYSTRAIL" --source tracefs -e none -o /dev/null true
	within_the_promise is_cleaned_up "$name"
}

@test "several systrails at once, some in pid namespaces, disturb neither each other nor a stranger" {
	need root
	count=8 tracers=()
	in_guest && count=3
	other=bats_other_$$
	mkdir "$TRACEFS/instances/$other"
	echo "p:$other/keep $BASH:0x0" >>"$TRACEFS/dynamic_events"
	for ((i = 1; i <= count; i++)); do
		prefix=()
		((i % 2)) || prefix=(unshare -pf --kill-child --mount-proc)
		start "${prefix[@]}" "$SYSTRAIL" --source "$( ((i % 3)) && echo tracefs || echo bpf)" -e lseek -o "trace$i" "$SCENES" seeks "${i}00"
		tracers+=("$PID")
	done
	for each in "${tracers[@]}"; do finish "$each" || break; done
	kept=$(grep -c "$other/keep" "$TRACEFS/dynamic_events")
	echo "-:$other/keep" >>"$TRACEFS/dynamic_events"
	rmdir "$TRACEFS/instances/$other"
	assert_equal "$kept" 1
	for ((i = 1; i <= count; i++)); do assert_count "${i}00" '^lseek' "trace$i"; done
}

@test "somebody else's trace still has the names of its tasks after a run" {
	need guest
	other=$TRACEFS/instances/bats_other_$$
	mkdir "$other"
	echo 1 >"$other/events/sched/sched_process_exit/enable"
	"$SYSTRAIL" --source tracefs -e none -o /dev/null true
	cp /bin/sleep stranger
	./stranger 0.1
	cp "$other/trace" trace
	rmdir "$other"
	assert_line '^ *stranger-[0-9]+ .* comm=stranger ' trace
}

@test "inside a pid namespace, pids are the ones seen there" {
	need root
	unshare -pf --mount-proc "$SYSTRAIL" -f -e getpid,vfork -o trace "$SCENES" vfork
	child=$(sed -En 's/^([0-9]+) +getpid\(\) += \1 .*/\1/p' trace)
	# systrail's own threads have taken the first ids.
	((child > 1 && child < 30))
	assert_line "vfork.* = $child " trace

	# shellcheck disable=SC2016 # the inner shell expands them
	unshare -pf --mount-proc bash -c 'sleep 100 & "$0" -f -e clock_nanosleep -o trace -p $! 2>messages &
		until grep -qs tv_sec trace; do sleep 0.1; done; kill 2; wait $!' "$SYSTRAIL"
	assert_line '^2 +clock_nanosleep\(CLOCK_REALTIME, 0, \{tv_sec=100' trace
	assert_line '^2 +\+\+\+ killed by SIGTERM' trace
}

# bats test_tags=host
@test "from outside a pid namespace, pids are the outside ones; a foreign /proc is not believed" {
	need root
	"$SYSTRAIL" -f -e getpid -o trace unshare -pf sh -c :
	assert_line '^[0-9]{2,} +getpid\(\) += 1 ' trace
	run -0 unshare -pf "$SYSTRAIL" -e getpid sh -c :
	assert_line '^getpid\(\) += 2 '
	run -1 unshare -pf "$SYSTRAIL" -p 1
	assert_line 'belongs to another pid namespace'
}

# bats test_tags=host
@test "10,000 short processes are all followed" {
	"$SYSTRAIL" -f -o trace "$SCENES" forks 10000
	assert_count 10000 'exited with 5' trace
}

@test "a stranger that is given a dead target's pid is not traced" {
	need guest
	start sleep 100
	lasting=$PID
	start sleep 100
	brief=$PID
	attach -e execve,openat -p "$lasting,$brief"
	kill "$brief"
	finish "$brief"
	wait_for_line trace 'killed by'
	echo $((brief - 1)) >/proc/sys/kernel/ns_last_pid
	cat /etc/group >/dev/null &
	assert_equal "$!" "$brief"
	wait "$!"
	kill "$lasting"
	finish "$TRACER"
	refute_line 'execve|openat' trace
}

@test "a CPU that goes offline and comes back is still read" {
	need guest
	cpu=/sys/devices/system/cpu/cpu1/online
	"$SYSTRAIL" -f -e lseek -o trace sh -c "taskset 2 '$SCENES' seeks 10; echo 0 >$cpu
		'$SCENES' seeks 10; echo 1 >$cpu; taskset 2 '$SCENES' seeks 10"
	assert_count 30 'lseek\([0-9]+, [0-9]+, SEEK_SET' trace
}

# bats test_tags=host
@test "a setuid program under -u keeps its rights and is traced" {
	need root
	# shellcheck disable=SC2016 # the inner shell expands them
	run -0 unshare -m sh -c 'exec 5<"$1" 6<"$0"; mount -t tmpfs none /mnt; cat <&5 >/mnt/ids; chmod 4755 /mnt/ids
		exec /proc/self/fd/6 -u nobody -e getuid,geteuid /mnt/ids ids' "$SYSTRAIL" "$SCENES"
	assert_line '^65534 0$'
	assert_line '^getuid\(\) += 65534 '
	assert_line '^geteuid\(\) += 0 '
}

# bats test_tags=host
@test "a time namespace shifts neither the trace nor its clock" {
	need root
	for shift in -5 1000; do
		unshare -T --monotonic "$shift" "$SYSTRAIL" -ttt -e clock_nanosleep -o trace sleep 0.1
		assert_line 'clock_nanosleep.* = 0' trace
		read -r when _ <trace
		((EPOCHSECONDS - ${when%.*} >= 0 && EPOCHSECONDS - ${when%.*} < 500))
	done
}

# bats test_tags=host
@test "a target that hangs on a page does not hang systrail" {
	need root
	start "$SCENES" stuck
	wait_until is_blocked_in "$PID" 80
	attach -p "$PID"
	wait_for_line trace '^chdir\(0x'
	kill -INT "$TRACER"
	finish "$TRACER"
}

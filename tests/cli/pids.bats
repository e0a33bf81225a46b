#!/usr/bin/env bats
# What -Y and --pidns-translation add to the process ids in arguments and results.
# shellcheck disable=SC2016 # other shells expand what is quoted

load helpers

IDS=$PROGRAMS/pid_calls
WITH_IDS='trace=!%memory,%file,read,close,fstat,pread64,getrandom,rseq'

setup() {
	common_setup
	need tracing root
}

# The lines of all threads' files, with the ids of the outer namespace hidden. strace does not
# translate a group or a session in the call that makes it, and a child may rename itself before
# clone returns.
merged() {
	sed -E 's/0x[0-9a-f]{12}/ADDRESS/g; s/\b[0-9]{3,}\b/N/g; s/\) +=/) =/
		s/^(clone.* = [0-9N]+)<[^>]*>/\1<NAME>/; s,^(setsid.*|setpgid.*\, [0-9]+) /\*[^/]*/,\1,' "$@" | sort
}

# bats test_tags=host
@test "every kind of id is named and translated as under strace" {
	need strace bpf
	ln -s "$SYSTRAIL" strace
	for options in -Y --pidns-translation --decode-pids=all '--decode-pids=!pidns -xx'; do
		rm -f theirs.* ours.*
		# shellcheck disable=SC2086 # two options
		strace -ff -o theirs -e "$WITH_IDS" $options "$IDS"
		# shellcheck disable=SC2086
		./strace -ff -o ours -e "$WITH_IDS" $options "$IDS"
		diff <(merged theirs.*) <(merged ours.*) || fail "differs under: $options"
	done
}

# bats test_tags=host
@test "a translated id is the one that starts the thread's lines, live and in a replay" {
	need bpf
	"$SYSTRAIL" -f -o live --record calls.dat --pidns-translation -Y -e getpid,getppid "$IDS"
	assert_line '^([0-9]+)<(in.76.tner)> getpid\(\) += 2<\2> /\* \1 in strace.s PID NS \*/' live
	assert_line 'getppid\(\) += [0-9]+<systrail> <' live
	"$SYSTRAIL" --replay calls.dat -o replayed --decode-pids=all
	diff live replayed
	"$SYSTRAIL" -f --record plain.dat -e getpid "$IDS"
	"$SYSTRAIL" --replay plain.dat -o replayed --pidns-translation
	assert_line '^([0-9]+) +getpid\(\) += 2 /\* \1 in' replayed
}

# bats test_tags=kernels
@test "-yy gives a pidfd the id that systrail would use, however it came" {
	need bpf
	"$SYSTRAIL" -f -yy -o out -e lseek "$PROGRAMS/own_pidfd"
	assert_count 2 '^([0-9]+) +lseek\([0-9]+<pid:\1>, ' out
}

# bats test_tags=host
@test "ids in a namespace that was there before the trace are looked up, with any capture" {
	mkfifo gate
	for capture in auto none; do
		rm -f out messages
		start unshare --pid --fork --kill-child sh -c 'sleep 100 & read -r _ <gate; kill -0 $!; wait'
		wait_until pgrep -P "$PID" >shell
		wait_until pgrep -P "$(<shell)" -x sleep >sleeper
		start "$SYSTRAIL" --capture "$capture" --decode-pids=all -e kill -o out -p "$(<shell)" 2>messages
		wait_for_line messages attached
		echo >gate
		wait_for_line out '^kill'
		kill -KILL "$(<shell)"
		finish
		assert_line "^kill\(2<sleep> /\* $(<sleeper) in strace's PID NS \*/, 0\)" out
	done
}

# bats test_tags=host
@test "the signal of a child that has ended names it, and so does JSON" {
	need bpf jq
	"$SYSTRAIL" -f -Y -o out -e none sh -c '/bin/true; :'
	assert_line 'SIGCHLD .* si_pid=[0-9]+<true>, ' out
	"$SYSTRAIL" -Y --json -o out -e kill sh -c 'kill -0 $$'
	assert_equal "$(jq -r 'select(.name == "kill") | .args.pid == "\(.pid)<sh>"' out)" true
}

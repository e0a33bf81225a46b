#!/usr/bin/env bats
# Each mistake and each obstacle names its cause and its fix, and the command does not run.

load helpers
load engine

setup() {
	common_setup
}

# bats test_tags=host
@test "a bad command line is refused with the nearest name" {
	refused() {
		run -1 "$SYSTRAIL" "${@:2}" touch ran
		assert_line "^systrail: .*$1"
		[[ ! -e ran ]]
	}
	refused 'opnat.*did you mean openat' -e opnat
	refused 'did you mean --follow-forks' --folow-forks
	refused "no qualifier 'singal'; did you mean signal" -e singal=INT
	refused 'inject is not available: it needs ptrace' --inject=read:error=EIO
	refused 'fault is not available: it needs ptrace' -e fault=read
	refused "'5' is not a duration" --slower-than 5
	refused "'nginx' is not a process id.*pidof nginx" -p nginx
	refused 'list of process ids is empty' -p ''
	refused "no user 'no-such-user'" -u no-such-user
	refused '--hold needs --interactive' --hold
	refused 'half of this machine' --buffer-size 9000G
	run -1 "$SYSTRAIL"
	assert_line 'nothing to trace'
}

# bats test_tags=host
@test "a command that cannot run is explained" {
	run -1 "$SYSTRAIL" no-such-command
	assert_line "cannot run 'no-such-command': command not found"
	echo 'echo hi' >script
	run -1 "$SYSTRAIL" ./script
	assert_line 'Permission denied; make it executable'
	need tracing
	chmod +x script
	run -1 "$SYSTRAIL" ./script
	assert_line '^execve\("\./script".* = -1 ENOEXEC'
	assert_line 'a script needs a #! line'
	refute_line exit_group
}

# bats test_tags=host
@test "an output that cannot be written is an error, and the command is not harmed" {
	need tracing
	run -1 "$SYSTRAIL" -o missing/trace touch ran
	assert_line "cannot write the trace to 'missing/trace': No such file"
	run -1 "$SYSTRAIL" -ff -o missing/trace touch ran
	assert_line "cannot write the trace to 'missing/trace\.PID'"
	[[ ! -e ran ]]
	run -1 "$SYSTRAIL" -o /dev/full sh -c 'sleep 0.2; touch ran'
	assert_line 'cannot write to /dev/full: No space left on device; .*free some space'
	[[ -e ran ]]
}

# bats test_tags=host
@test "a mistake that keeps the trace from starting leaves older files as they were" {
	need tracing
	echo 'an older trace, longer than the new one' | tee text recording >older
	run -1 "$SYSTRAIL" -o text --record recording --probe libc:no_such_function true
	run -1 "$SYSTRAIL" -o text --record recording --event sched:no_such_event true
	run -1 "$SYSTRAIL" -o text --record recording -p 4194303
	run -1 "$SYSTRAIL" -o text --record missing/recording true
	run -1 "$SYSTRAIL" -o text --record ./text true
	assert_line 'name the same file'
	cmp older text
	cmp older recording
	"$SYSTRAIL" -o text --record recording -e none true
	assert_equal "$(<text)" '+++ exited with 0 +++'
	run -0 "$SYSTRAIL" --replay recording
	assert_equal "$output" "$(<text)"
}

@test "no rights, a read-only tracefs and a missing one each come with the fix" {
	need root tracing
	run -1 setpriv --reuid 65534 --clear-groups /proc/self/fd/5 true 5<"$SYSTRAIL"
	assert_line 'tracing needs root: run systrail with sudo'
	# These mounts exist only in the new namespace.
	run -1 unshare -m sh -c "mount -o remount,bind,ro $TRACEFS && exec '$SYSTRAIL' true"
	assert_line 'mounted read-only: run .mount -o remount,rw'
	run -1 unshare -m sh -c "umount -l $TRACEFS; umount -l /sys/kernel/debug 2>/dev/null
		mount -t tmpfs none /sys/kernel && exec setpriv --bounding-set -sys_admin '$SYSTRAIL' true"
	assert_line 'tracefs is not mounted.*mount -t tracefs'
}

# bats test_tags=kernels
@test "--doctor agrees with what the kernel takes" {
	need tracing
	run -0 "$SYSTRAIL" --doctor
	for kind in kprobes eprobes uprobes; do
		if has "$kind"; then
			assert_line "^  $kind .* yes$"
		else
			assert_line "^  $kind .* no +needs CONFIG_"
		fi
	done
}

# bats test_tags=host
@test "--list syscalls, -V and -h need no rights" {
	run -0 "$SYSTRAIL" --list syscalls 'open*'
	assert_line '^openat .*file'
	refute_line '^read'
	run -0 "$SYSTRAIL" -V
	assert_line '^systrail [^ ]+$'
	run -0 "$SYSTRAIL" -h
	assert_line '^Usage: systrail'
}

# bats test_tags=host
@test "an option that does not exist is told from one that is cut short, and only listed ones are offered" {
	for option in errno filter; do
		run -1 "$SYSTRAIL" --$option true
		assert_line "there is no option --$option"
		refute_line 'silen|fault|more than one'
	done
	run -1 "$SYSTRAIL" --tra true
	assert_line 'starts more than one option; write it out: --trace, --trace-path'
	run -1 "$SYSTRAIL" --injekt true
	refute_line inject
}

# bats test_tags=kernels
@test "a probe on the target's function without its binary says what to write" {
	need tracing
	run -1 "$SYSTRAIL" --probe wait_for_morning "$PROGRAMS/night"
	assert_line "wait_for_morning is the target's; write .*/night:wait_for_morning$"
}

# bats test_tags=host
@test "a prompt script may end its lines in CR, or in CR and LF" {
	need tracing
	for end in '\r' '\r\n'; do
		printf %b "trace exit_group${end}wrong${end}run$end" >script
		run -0 "$SYSTRAIL" --interactive --hold true <script
		assert_count 1 '^systrail: line 2: '
		assert_line '^exit_group\(0\)'
		refute_line 'mmap|line [13]'
	done
}

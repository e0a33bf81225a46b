#!/usr/bin/env bats
# What systrail says that a kernel can do, beside what that kernel is seen to do without systrail.
# bats file_tags=kernels,core,abilities

load helpers
load engine

# kernel_records FILE=VALUE...: the kernel's own text for a chdir of this shell, with these settings.
kernel_records() {
	local instance=$TRACEFS/instances/bats_$$ setting
	mkdir "$instance"
	echo "$BASHPID" >"$instance/set_event_pid"
	for setting; do echo "${setting#*=}" >"$instance/${setting%%=*}"; done
	cd "$BATS_TEST_TMPDIR" || return
	echo 0 >"$instance/tracing_on"
	cat "$instance/trace"
	rmdir "$instance"
}

walks_user_stacks() {
	kernel_records options/userstacktrace=1 events/syscalls/sys_enter_chdir/enable=1 >records
	assert_line sys_chdir records
	grep -q '^ =>' records
}

eprobes_read_strings() {
	# shellcheck disable=SC2016 # a field of the event
	echo "e:bats_$$/path syscalls.sys_enter_chdir" 'path=+0($filename):ustring' >>"$TRACEFS/dynamic_events"
	kernel_records "events/bats_$$/path/enable=1" >records
	echo "-:bats_$$/path" >>"$TRACEFS/dynamic_events"
	grep -qF "path=\"$BATS_TEST_TMPDIR\"" records
}

@test "-k and --doctor agree with whether the kernel walks user stacks" {
	"$SYSTRAIL" --doctor >doctor
	assert_line '^  user stacks +yes$' doctor
	assert_line '^  stacks without frame pointers +yes$' doctor
	run -0 "$SYSTRAIL" -k -e exit_group true
	assert_line '^ > .*libc\.so\.6\(__libc_start_main\+'
	setpriv --bounding-set=-sys_admin,-bpf,-perfmon "$SYSTRAIL" --doctor >without-bpf
	assert_line '^  stacks without frame pointers +no ' without-bpf
	if walks_user_stacks; then
		assert_line '^  user stacks +yes$' without-bpf
		run -0 "$SYSTRAIL" --capture=tracefs -k -e exit_group true
		assert_line '^ > .*libc\.so\.6\(_[eE]xit\+'
	else
		assert_line '^  user stacks +no +needs BPF, or CONFIG_USER_STACKTRACE_SUPPORT$' without-bpf
		run -1 "$SYSTRAIL" --capture=tracefs -k -e exit_group touch ran
		assert_line '^systrail: -k: this kernel cannot walk user stacks; it needs CONFIG_'
		[[ ! -e ran ]]
	fi
}

@test "eprobes show inputs and outputs, or an address where they would misread a char pointer" {
	need eprobes kprobes
	echo -n hello >greeting
	"$SYSTRAIL" --doctor >doctor
	"$SYSTRAIL" --capture=tracefs -a0 -o trace -e openat,read,write dd if=greeting of=/dev/null status=none
	assert_line '^  buffers and structures coming out +yes$' doctor
	assert_line '^read\(0, "hello", 512\) = 5 ' trace
	if eprobes_read_strings; then
		assert_line '^  paths +yes$' doctor
		assert_line '^openat\(AT_FDCWD, "greeting", O_RDONLY\) = [0-9]+ ' trace
		assert_line '^write\(1, "hello", 5\) = 5 ' trace
	else
		assert_line '^  paths +no +.*read one byte of a char pointer' doctor
		assert_line '^openat\(AT_FDCWD, 0x[0-9a-f]{9,}, O_RDONLY\) = [0-9]+ ' trace
		assert_line '^write\(1, 0x[0-9a-f]{9,}, 5\) = 5 ' trace
	fi
}

@test "the error log keeps other people's entries, and gets none of systrail's own attempts" {
	need guest kprobes
	: >"$TRACEFS/error_log"
	run -1 "$SYSTRAIL" -e none --probe vfs_read+2 true
	assert_line 'the kernel refused the probe: (Probe point is not an instruction boundary|Failed to register)'
	assert_equal "$(<"$TRACEFS/error_log")" ''
	run ! sh -c "echo 'p:stranger/probe vfs_read+2' >>$TRACEFS/dynamic_events"
	cp "$TRACEFS/error_log" before
	assert_line stranger before
	"$SYSTRAIL" --doctor >doctor
	"$SYSTRAIL" --capture=tracefs -o trace -e read true
	cmp before "$TRACEFS/error_log"
	run -1 "$SYSTRAIL" -e none --probe vfs_read+2 true
	assert_line stranger "$TRACEFS/error_log"
}

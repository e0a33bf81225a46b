#!/usr/bin/env bats
# Choosing calls, and the options that shape the lines.

load helpers
load engine

names() {
	grep -Eo '^[a-z_0-9]+\(' trace | sort -u | tr -d '(\n' | tr -s ' '
}

enabled_events() {
	cat "$TRACEFS/instances/$(instance_of "$1")/set_event"
}

@test "the tracefs source is raw_syscalls, with a filter in the kernel" {
	start sleep 100
	attach --source tracefs -e %desc -p "$PID"
	run -0 enabled_events "$TRACER"
	assert_line '^raw_syscalls:sys_enter$'
	refute_line '^syscalls:|:piece'
	assert_line '^\(id>=0&&id<=[0-9]+\|\|' "$TRACEFS/instances/$(instance_of "$TRACER")/events/raw_syscalls/sys_enter/filter"
}

# bats test_tags=host
@test "-e takes lists, negation, classes, regular expressions and none" {
	trace() { "$SYSTRAIL" -qq -o trace -e "$1" cat /etc/passwd >/dev/null; }
	trace 'trace=openat,close@64'
	assert_equal "$(names)" closeopenat
	trace '?no_such_call,/^mpro'
	assert_equal "$(names)" mprotect
	trace %memory
	assert_equal "$(names)" brkmmapmprotectmunmap
	trace process
	assert_equal "$(names)" execveexit_group
	trace '!%memory,close'
	assert_line '^read\(' trace
	refute_line '^(mmap|brk|close)\(' trace
	trace none
	[[ ! -s trace ]]
}

# bats test_tags=host
@test "-z, -Z and -e status choose by result" {
	run -1 "$SYSTRAIL" -Z -e openat cat /missing /dev/null
	assert_line '"/missing".* = -1 ENOENT'
	refute_line '^openat.* = [0-9]'
	run -1 "$SYSTRAIL" -z cat /missing /dev/null
	assert_line '"/dev/null".* = [0-9]'
	refute_line ' = (-1|\?)'
	run -0 "$SYSTRAIL" -qq -e status=unfinished true
	assert_equal "$output" 'exit_group(0)                           = ?'
}

# bats test_tags=host
@test "-e signal chooses signals" {
	script='trap : USR1 USR2; kill -USR1 $$; kill -USR2 $$'
	run -0 "$SYSTRAIL" -e none -e signal=USR2 sh -c "$script"
	assert_line '^--- SIGUSR2'
	refute_line SIGUSR1
	run -0 "$SYSTRAIL" -qq -e none -e signal=none sh -c "$script"
	assert_equal "$output" ""
}

# bats test_tags=host
@test "--slower-than keeps slow calls, and shows one that hangs before it ends" {
	"$SYSTRAIL" -qq -o trace --slower-than 250ms sleep 0.3
	assert_line "^clock_nanosleep\(.*\) = 0 <0\.[3-9]" trace
	assert_count 1 . trace
	start "$SYSTRAIL" -o hung --slower-than 250ms sleep 100
	wait_for_line hung '^clock_nanosleep\(CLOCK_REALTIME, 0, \{tv_sec=100,'
	kill "$PID"
	finish
}

# bats test_tags=host
@test "times, durations and the result column follow their options" {
	line() { "$SYSTRAIL" -qq -e getpid "$@" sh -c : 2>&1; }
	[[ $(TZ=XXX-5:30 line -t) == "$(TZ=XXX-5:30 date +%H:)"[0-5][0-9]:[0-5][0-9]' getpid()'* ]] ||
		[[ $(TZ=XXX-5:30 date +%M) == 00 ]]
	[[ $(line -tt) =~ ^[0-9:]{8}\.[0-9]{6}\ getpid ]]
	[[ $(line -ttt) =~ ^([0-9]{10})\.[0-9]{6}\ getpid ]]
	((EPOCHSECONDS - BASH_REMATCH[1] < 60 && EPOCHSECONDS >= BASH_REMATCH[1]))
	[[ $(line -r) == '     0.000000 getpid()'* ]]
	[[ $(line -t -r) =~ ^[0-9:]{8}\ \(\+\ {5}0\.000000\)\ getpid ]]
	[[ $(line --absolute-timestamps=unix,ns --syscall-times=ns) =~ ^[0-9]+\.[0-9]{9}\ .*\<0\.[0-9]{9}\>$ ]]
	[[ $(line --no-durations) =~ ^getpid\(\)\ {32}=\ [0-9]+$ ]]
	[[ $(line --no-durations -T -a 12) =~ ^getpid\(\)\ {4}=\ [0-9]+\ \< ]]
	[[ $(line -n -a 0) == '[  39] getpid() = '* ]]
}

# bats test_tags=host
@test "lines of several threads stay in time order" {
	# shellcheck disable=SC2016 # the traced shell expands it
	"$SYSTRAIL" -f -ttt -o trace sh -c 'for i in 1 2 3; do sleep 0.0$i & ls / | wc -l & done; wait' >/dev/null
	awk '$2 < last { exit 1 } { last = $2 }' trace
	assert_count 3 'clock_nanosleep\(CLOCK_REALTIME' trace
	assert_equal "$(grep -c 'unfinished \.\.\.>$' trace)" "$(grep -c ' resumed>' trace)"
}

# bats test_tags=host,sanitize
@test "-o truncates, appends with -A, pipes, and with -ff writes a file for each thread" {
	echo old >trace
	"$SYSTRAIL" -A -o trace -e none true
	assert_equal "$(<trace)" $'old\n+++ exited with 0 +++'
	"$SYSTRAIL" -o trace -e none true
	assert_equal "$(<trace)" '+++ exited with 0 +++'
	assert_equal "$("$SYSTRAIL" -o '|sleep 0.1; tr a-z A-Z' -e none true)" '+++ EXITED WITH 0 +++'
	"$SYSTRAIL" -ff -o each -e execve,wait4 sh -c '/bin/true; /bin/true; :'
	files=(each.*)
	assert_equal "${#files[@]}" 3
	assert_equal "$(cat each.* | grep -c '^execve(')" 3
	run -0 cat each.*
	refute_line unfinished
	"$SYSTRAIL" -ff -o thread "$SCENES" thread-exec
	run -0 cat thread.*
	assert_line '^<\.\.\. execve resumed>.* = 0'
}

# bats test_tags=host
@test "colour is for terminals, unless asked for or refused, and moves no column" {
	need script
	on_terminal() { script -qec "$* -e getpid sh -c :" /dev/null </dev/null; }
	export TERM=xterm
	[[ $(on_terminal "$SYSTRAIL") == *$'\e['* ]]
	[[ $(NO_COLOR=1 on_terminal "$SYSTRAIL") != *$'\e['* ]]
	[[ $(on_terminal "$SYSTRAIL" --color=never) != *$'\e['* ]]
	"$SYSTRAIL" --color=always -e getpid -o trace sh -c :
	[[ $(sed $'s/\e\\[[0-9;]*m//g' trace) =~ ^getpid\(\)\ {32}= ]]
	[[ $(<trace) == *$'\e['* ]]
}

@test "-P finds a path that the kernel cuts" {
	run -0 "$SYSTRAIL" -e chdir -P $'/missing/euro\xe2\x82\xac' "$SCENES" paths 20
	assert_count 1 '^chdir\("/missing/euro\\342\\202\\254"\)'
	refute_line 'plain|does not capture'
	has eprobes || need user_copies
	run -0 "$SYSTRAIL" --capture=tracefs -e chdir -P $'/missing/euro\xe2\x82\xac' "$SCENES" paths 20
	assert_line '^chdir\("/missing/euro'
	refute_line plain
	has eprobes || assert_line 'does not capture all of'
}

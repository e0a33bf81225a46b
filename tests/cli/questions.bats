#!/usr/bin/env bats
# The prompt's commands that filter, and those that look back; live and over a recording.

load helpers
load engine

say() {
	printf '%s\n' "$@" >&5
}

teardown() {
	[[ ! -e tmux ]] || close_terminal
	common_teardown
}

# bats test_tags=host
@test "failed-only, trace-path and timestamps act at once, and a replay follows them" {
	"$SYSTRAIL" -qq --interactive --hold --record all.dat -o trace cat /no/such /no/other /etc/passwd >/dev/null 2>replies \
		<<<$'failed-only on\ntrace-path /no/su*\ntimestamps ms\ntimestamps never\nshow\nsettings\nrun' || true
	assert_count 1 . trace
	assert_line '^[0-9:]{8}\.[0-9]{3} openat.*/no/such' trace
	assert_each replies <<-'END'
		^failed-only +on$
		^trace-path +/no/su\*$
		^timestamps +ms$
		line 4: give on, off
		line 5: show is for a recording
	END
	"$SYSTRAIL" -qq --replay all.dat -o again
	cmp trace again
}

# bats test_tags=host
@test "report and record cover the trace so far, and threads shows each stack" {
	need bpf
	mkfifo commands
	# shellcheck disable=SC2016 # the inner shell expands them
	start sh -c 'exec "$0" -f --interactive -o trace sh -c "cat /no/such; exec sleep 100" <commands >replies 2>&1' "$SYSTRAIL"
	exec 5>commands
	wait_for_line trace 'clock_nanosleep'
	say 'report errors' 'report touched' 'report nothing' 'record so-far.dat' 'record trace' threads
	wait_for_line replies '^thread .* sleep: clock_nanosleep\('
	say quit
	finish
	exec 5>&-
	assert_line 'openat +ENOENT .* cat +/no/such' replies
	assert_line '^ran +/usr/bin/sleep' replies
	assert_line "no report 'nothing'" replies
	assert_line "being written to 'trace'" replies
	assert_line '^ > .*libc.*nanosleep' replies
	run -0 "$SYSTRAIL" --replay so-far.dat -Z
	assert_line 'openat.*/no/such'
}

# bats test_tags=host
@test "the prompt works over a recording" {
	"$SYSTRAIL" -f --record all.dat sh -c 'cat /no/such; ls /no/other; :' 2>/dev/null
	run -0 "$SYSTRAIL" --replay all.dat --interactive <<-'END'
		where path ~ "/no/*" && comm == cat
		show
		record cat.dat
		where off
		show 2
		report processes
		since 1h
		show
		probe vfs_read
		record all.dat
	END
	assert_count 1 'openat.*/no/such'
	assert_count 1 'brk\('
	assert_line ' 2 +ls /no/other'
	assert_line 'line 8: --since lies after the end'
	assert_line 'line 9: probe needs a live trace'
	assert_line 'line 10: .*would destroy'
	run -0 "$SYSTRAIL" -qq --replay cat.dat -e signal=none
	assert_count 1 .

	need tmux
	load terminal
	open_terminal
	enter "$SYSTRAIL --replay all.dat --interactive; echo ended \$?"
	expect '^\(systrail\)'
	enter 'report processes'
	expect 'ls /no/other'
	enter quit
	expect '^ended 0'
}

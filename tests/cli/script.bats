#!/usr/bin/env bats
# The prompt's commands, read from a pipe or a file.

load helpers

setup() {
	common_setup
	need tracing
	ln -s "$PROGRAMS/ticker" ticker
}

# Starts systrail with a pipe for its commands, which tell() writes to.
converse() {
	mkfifo commands
	exec 7<>commands
	start read_commands "$@"
}

read_commands() {
	exec "$SYSTRAIL" --interactive "$@" <commands 2>replies 7>&-
}

tell() {
	printf '%s\n' "$@" >&7
}

# bats test_tags=host,sanitize
@test "a script may have a BOM, CRLF, blanks, comments and mistakes, and its end stops nothing" {
	need uprobes
	printf '\xef\xbb\xbftrace  close, getpid \r\n\r\n# note\r\n prob x\r\n\tprobe ./ticker:tick\r\nrun' >script
	run -0 "$SYSTRAIL" --interactive --hold -o trace ./ticker quiet 3 <script
	assert_line '^Syscalls shown: close,getpid$'
	assert_line "^systrail: line 4: no command 'prob'; did you mean probe"
	assert_count 3 '^  close\(100[012]\)' trace
	refute_line 'mmap' trace
}

# bats test_tags=host
@test "each mistake names its cause" {
	run -0 "$SYSTRAIL" --interactive --hold true <<-'END'
		probe
		run now
		trace raed
		slower-than 5
		attach 1x
		detach 1
		unprobe nothing
		list things
		hist read
		resume
		save /no/such/folder/file
		help frobnicate
		quit
	END
	assert_line 'line 1: usage: probe SPEC'
	assert_line 'line 2: run takes no argument'
	assert_line 'line 3: .*did you mean read'
	assert_line 'line 4: .*ms'
	assert_line "line 5: not a process id: .*1x"
	assert_line 'line 11: .*No such file'
	assert_line "line 12: no command 'frobnicate'; help lists them"
	assert_count 12 '^systrail: line [0-9]+: '
}

# bats test_tags=host
@test "a held command never starts if the script ends, quits or is not text" {
	run -0 "$SYSTRAIL" --interactive --hold touch started </dev/null
	assert_line "stdin ended without 'run'"
	run -0 "$SYSTRAIL" --interactive --hold touch started <<<$'quit\nrun'
	run -0 "$SYSTRAIL" --interactive --hold touch started </dev/zero
	assert_line 'NUL byte'
	[[ ! -e started ]]
}

# bats test_tags=host
@test "the command does not get the script as its input" {
	run -0 --separate-stderr "$SYSTRAIL" --interactive -e none readlink /proc/self/fd/0 <<<probes
	assert_equal "$output" /dev/null
}

# bats test_tags=host
@test "saved probes come back through --probe-file" {
	need uprobes
	printf '%s\n' 'probe beat=./ticker:tick n=round->number if n > 0' 'save probes' run |
		"$SYSTRAIL" --interactive --hold -e none --no-durations -o first ./ticker quiet 3
	"$SYSTRAIL" --probe-file probes -e none --no-durations -o second ./ticker quiet 3
	assert_count 2 '^beat\(n=[12]\)' first
	cmp first second
}

# bats test_tags=host
@test "a probe that is given twice is confirmed once" {
	need uprobes
	run -0 "$SYSTRAIL" --interactive --hold ./ticker <<<$'probe ticker:tick\nprobe ticker:main\nprobe ticker:tick\nquit'
	assert_count 2 '^probe [12]: '
	assert_line '^that is already probe 1$'
}

# bats test_tags=host
@test "lines, vars and list answer as their options do" {
	local command
	for command in 'lines ./ticker:tick' 'vars ./ticker:tick' 'list syscalls open*' \
		'list events sched:sched_process*' 'list functions ./ticker:t*'; do
		read -ra words <<<"$command"
		"$SYSTRAIL" "--${words[0]}" "${words[@]:1}" >expected
		run -0 "$SYSTRAIL" --interactive --hold -qq -o /dev/null true <<<"$command"$'\nquit'
		[[ -s expected && $output == "$(<expected)"* ]] || fail "$command:" "$output"
	done
}

# bats test_tags=host,sanitize
@test "trace, slower-than, event, attach and detach change a running trace" {
	start ./ticker
	local first=$PID
	start ./ticker
	local second=$PID
	converse -p "$first" -e getpid -o trace
	tell 'trace close'
	wait_for_line trace 'close\(1[0-9]{3}\)'
	refute_line nanosleep trace
	tell 'slower-than 40ms' 'trace all' "attach $second"
	wait_for_line trace "$second.* (<... )?clock_nanosleep"
	tell 'slower-than 0' 'event sched:sched_switch' "detach $first" summary 'hist close'
	wait_for_line trace 'sched:sched_switch\('
	wait_for_line replies 'p99'
	assert_line '^ *[0-9.]+ +[0-9.]+ +[0-9]+ +[0-9]+ +[0-9]+ close$' replies
	tell "detach $second"
	exec 7>&-
	finish
	assert_equal "$status" 0
	refute_line 'line [0-9]+:' replies
	is_in_state "$first" RS && is_in_state "$second" RS
}

# bats test_tags=host
@test "adding and removing probes loses no record of a busy target" {
	need uprobes
	{
		echo run
		for _ in {1..10}; do printf '%s\n' 'probe libc:getpid' 'unprobe getpid'; done
	} >script
	run -0 "$SYSTRAIL" --interactive --hold -e close -o trace ./ticker flood 500000 <script
	refute_line 'line [0-9]+:|lost'
	assert_count 500000 '^close\([0-9]{4,}\) += -1 EBADF' trace
}

# bats test_tags=host,sanitize
@test "watch and sample begin in mid-run, and unwatch ends a watchpoint" {
	start "$PROGRAMS/frames" account_on_cue
	target=$PID
	wait_until test -e ready
	converse -f -e none -o trace -p "$target"
	tell 'watch balance' 'watch ratio' 'unwatch ratio' 'unwatch ratio' 'sample 5000' dump
	wait_for_line replies 'start systrail with --keep-last'
	assert_line "no watchpoint 'ratio'" replies
	wait_for_line trace 'sample\(period_ns=200000\)'
	touch go
	finish "$target"
	finish
	assert_count 3 'watch:balance\(.*by=withdraw' trace
	refute_line 'watch:ratio' trace
}

# bats test_tags=host
@test "dump writes out what the flight recorder holds" {
	converse --keep-last 1s -e close -o past ./ticker
	tell dump
	wait_for_line replies 'wrote past: .* around the dump command'
	assert_line '^close\(' past
	tell quit
	finish
}

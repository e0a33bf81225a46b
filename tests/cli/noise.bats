#!/usr/bin/env bats
# Showing less, and changing what is shown: %idle, globs for -P, --top, peers, and the switches.
# shellcheck disable=SC2016 # other shells expand what is quoted here

load helpers
load engine

SERVICE=$PROGRAMS/service

# Starts a trace of the scene "echo" with a prompt. say gives it a command, and ask a request.
converse() {
	mkfifo commands requests
	exec 5<>commands 6<>requests
	start "$SERVICE" echo >/dev/null
	start bash -c 'exec "$@" <commands' bash "$SYSTRAIL" --interactive -o trace -p "$PID" "$@" >messages 2>&1
	wait_for_line messages attached
}

say() {
	local before
	before=$(wc -l <messages)
	echo "$1" >&5
	has_answered() { (($(tail -n "+$((before + 1))" messages | grep -Ec "$1") > 0)); }
	wait_until has_answered "${2:-howing}"
}

ask() {
	printf '%s-0123456789012345678901234567890123456789' "$1" >&6
	wait_for_line trace "write.*\"$1"
}

# bats test_tags=host
@test "%idle has the calls that wait, and of futex only the waits" {
	run -0 "$SYSTRAIL" -e '!%idle' "$SERVICE" idle
	assert_count 1 '^futex\(.*FUTEX_WAKE'
	assert_count 1 '^getppid\('
	refute_line 'FUTEX_WAIT|poll\(|nanosleep\('
	run -0 "$SYSTRAIL" -qq -e %idle "$SERVICE" idle
	assert_equal "$(cut -d'(' -f1 <<<"$output" | xargs)" 'futex ppoll clock_nanosleep'
	assert_line FUTEX_WAIT
	run -0 "$SYSTRAIL" -e %idle,futex "$SERVICE" idle
	assert_count 2 '^futex\('
	run -0 "$SYSTRAIL" -c -U calls,name -e '!%idle' "$SERVICE" idle
	assert_line '^ +1 futex$'
}

# bats test_tags=host
@test "-P takes a glob, whole or relative, and still a name that looks like one" {
	need bpf
	mkdir logs
	write='echo >logs/a.log; echo >logs/b.txt; echo >"c[1]"'
	for glob in "$PWD/*.log" 'logs/?.log'; do
		run -0 "$SYSTRAIL" -y -e write -P "$glob" bash -c "$write"
		assert_count 1 '^write'
		assert_line "^write\(1<$PWD/logs/a.log>"
	done
	run -0 "$SYSTRAIL" -e write -P 'c[1]' bash -c "$write"
	assert_count 1 '^write'
}

# bats test_tags=host
@test "--top keeps the first rows of each table, and counts the rest" {
	replay=("$SYSTRAIL" --replay "$SAMPLES/recording.dat")
	"${replay[@]}" -c -o all
	"${replay[@]}" -c --top 2 -o top
	diff <(head -n 5 top) <(head -n 4 all; echo "and $(($(sed '/^$/q' all | grep -c .) - 6)) more")
	"${replay[@]}" -c --json --top 2 -o top
	assert_count 2 '"of":"syscall"' top
	"$SYSTRAIL" --report files --top 1 -o top dd if=/dev/zero of=/dev/null bs=1M count=2 status=none
	assert_line '^ +2097152 +2 .* /dev/zero$' <(sed -n 2p top)
	assert_line '^and [0-9]+ more$' <(sed -n 3p top)
	run -1 "$SYSTRAIL" --top 3 true
	assert_line '--top cuts tables'
}

# bats test_tags=host
@test "reports put the sockets of one peer in one row" {
	need bpf
	"$SYSTRAIL" --report files -o report "$SERVICE" calls >port
	assert_line "^ +0 +0 +- +15 +3 +[^ ]+ +TCP to 127.0.0.1:$(<port)$" report
	assert_line '^ +15 +3 +[^ ]+ +0 +0 +- +TCP from 127.0.0.1$' report
	refute_line 'socket:' report
}

# bats test_tags=host
@test "a replay goes to stdout, at a terminal and in a script" {
	need script
	again="${SYSTRAIL@Q} --replay ${SAMPLES@Q}/recording.dat"
	script -qec "$again --report latency >report; $again >lines" screen </dev/null
	assert_line '^calls +total' report
	assert_line 'exited with' lines
	refute_line '^calls +total|exited with' screen
	bash -c "$again --report latency >out 2>err; $again 2>>err | cat >piped"
	diff report out
	diff lines piped
	refute_line '^calls +total|exited with' err
}

# bats test_tags=sanitize,kernels
@test "the prompt switches -s, -y, -k and --why-slow, and a replay follows" {
	need bpf
	converse -e read,write --record trace.dat
	ask first
	say 'string-limit 64'
	say 'decode-fds on'
	ask second
	say 'string-limit 5'
	say 'decode-fds off'
	say 'stacks on'
	say 'why-slow on'
	ask third
	ask forth
	say 'stacks off'
	say 'why-slow off'
	ask fifth
	say 'stacks maybe' 'give on or off'
	echo quit >&5
	finish
	assert_line '^write\(1, "first-[0-9]{26}"\.\.\., 46\)' trace
	assert_line '^write\(1</dev/null>, "second-[0-9]{40}", 47\)' trace
	assert_line '^write\(1, "third"\.\.\., 46\)' trace
	assert_line 'blocked' <(grep '"forth"' trace)
	refute_line 'blocked' <(grep -E '"(first|second|fifth)' trace)
	assert_line '^ > .*service.*main' <(sed -n '/^write(1, "third/,/"forth/p' trace)
	refute_line '^ > ' <(sed -e '/"second/q' trace; sed -n '/^write(1, "fifth/,$p' trace)
	"$SYSTRAIL" --replay trace.dat -o replayed
	diff trace replayed
}

# bats test_tags=host
@test "stacks that are switched on come at probes that were added before" {
	need bpf uprobes
	converse -e write --probe "$SERVICE:answer"
	ask first
	say 'stacks on'
	ask second
	echo quit >&5
	finish
	refute_line '^ > ' <(sed '/"first/q' trace)
	assert_line '^ *> .*answer' <(grep -A1 '^answer' trace)
}

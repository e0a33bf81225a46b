#!/usr/bin/env bats
# What the command inherits, and which signals it is sent.
# shellcheck disable=SC2016 # other shells expand what is quoted here

load helpers
load engine

# Writes the names of the signals that it gets to ./signals, and ends at SIGTERM or ./go.
LISTENER='for name in PIPE CONT USR1 HUP INT; do trap "echo $name >>signals" $name; done
	trap "echo TERM >>signals; exit 3" TERM
	: >signals; echo $$ >pid; until [ -e go ]; do sleep 0.02; done; exit 4'

# bats test_tags=host
@test "under any option, the command starts in the state that it would have had" {
	need bpf uprobes
	cat >state <<-'E'
		#!/bin/bash
		exec >"$1"
		ls /proc/self/fd
		cat /proc/self/{limits,personality,oom_score_adj,timerslack_ns,cgroup}
		grep -E '^(Umask|[UG]id|Groups|Sig(Pnd|Blk|Ign)|ShdPnd|Cap|NoNewPrivs|Seccomp|Cpus_allowed|TracerPid|THP)' /proc/self/status
		cut -d ' ' -f 5,6,18,19,40,41 /proc/self/stat
		ionice
		pwd
		env -u _ | sort
	E
	chmod +x state
	trap '' USR2 HUP
	ulimit -Sn 500 -Sl 64
	./state expected </dev/null
	for options in '-f -k -yy' '--keep-last 1s --record dump' '--rotate 1M' -c '--sample' -D \
		'--probe libc:getenv' '--watch last_command_exit_value' --counters=cs --interactive '--name nosuchname'; do
		rm -f actual
		# shellcheck disable=SC2086 # the words of the options
		"$SYSTRAIL" -o trace $options ./state actual <<<run
		diff expected actual || fail "with $options"
	done
}

# bats test_tags=host
@test "the reader of any descriptor that the command inherits sees it closed at once" {
	"$SYSTRAIL" -o trace sh -c 'exec 7>&-; i=0; until [ -e seen ] || [ $((i += 1)) = 200 ]; do sleep 0.05; done; test -e seen' \
		7>&1 >/dev/null | { cat && touch seen; }
	assert_equal "${PIPESTATUS[0]}" 0
}

# bats test_tags=host
@test "the command runs on when the reader of the recording goes away" {
	mkfifo pipe
	start head -c 100 pipe >/dev/null
	reader=$PID
	start "$SYSTRAIL" --record pipe sh -c "$LISTENER" 2>messages
	finish "$reader"
	wait_for_line messages "cannot write to 'pipe': Broken pipe"
	touch go
	finish
	assert_equal "$status" 1
	assert_equal "$(<signals)" ''
}

# bats test_tags=host
@test "a signal that is passed on comes once, and with SIGCONT only if the command is stopped" {
	start "$SYSTRAIL" -o trace sh -c "$LISTENER"
	wait_until test -s pid
	kill -HUP "$PID"
	wait_for_line signals HUP
	kill "$PID"
	finish
	assert_equal "$status $(xargs <signals)" '3 HUP TERM'

	rm pid
	start "$SYSTRAIL" -o trace sh -c "$LISTENER"
	wait_until test -s pid
	kill -STOP "$(<pid)"
	wait_until is_in_state "$(<pid)" T
	kill "$PID"
	finish
	assert_equal "$status" 3
}

# bats test_tags=host
@test "a command that outlives SIGTERM keeps its trace, however long the output stalls" {
	mkfifo pipe
	exec 5<>pipe
	start "$SYSTRAIL" -o pipe bash -c 'for i in {1..1000}; do : >/dev/null; done;'"$LISTENER"
	tracer=$PID
	wait_until test -s pid
	wait_until grep -q pipe_write "/proc/$tracer/wchan"
	kill -HUP "$tracer"
	wait_for_line signals HUP
	sleep 1.5
	start cat pipe >trace
	touch go
	finish "$tracer"
	assert_equal "$status" 4
	wait_for_line trace 'exited with 4'
}

# bats test_tags=host
@test "SIGUSR1 during start-up gives a dump, and reaches nobody else" {
	need uprobes
	mkfifo probes
	start "$SYSTRAIL" --keep-last 1s -o dump --probe-file probes sh -c "$LISTENER" 2>messages
	# It reads this file when the command has been forked.
	exec 5>probes
	kill -USR1 "$PID"
	exec 5>&-
	wait_for_line messages 'wrote dump: .* around SIGUSR1$'
	wait_until test -s pid
	touch go
	finish
	assert_equal "$status $(<signals)" '4 '
}

# bats test_tags=kernels
@test "--watch sees the first access, and leaves a command its random addresses and its rights" {
	need root
	for options in '' -D '-u nobody'; do
		# shellcheck disable=SC2086 # the words of the options
		"$SYSTRAIL" $options -e execve -o trace --watch balance "$PROGRAMS/frames" account 2>messages
		wait_for_line trace 'exited with 0'
		assert_count 3 'watch:balance\(.*by=withdraw' trace
		refute_line 'SIG|stopped' trace
		assert_equal "$(<messages)" ''
	done
	place() { "$SYSTRAIL" -e none -o trace --watch libc.so.6:optind cat /proc/self/maps | head -n 1; }
	[[ $(place) != "$(place)" ]]
	printf 'no program' >broken
	chmod +x broken
	run -1 "$SYSTRAIL" --watch "$PROGRAMS/frames:balance" ./broken
	assert_line 'Exec format error'
	install -m 4755 /usr/bin/id .
	run -0 "$SYSTRAIL" -u nobody -o trace --watch libc.so.6:optind ./id -u
	assert_line '^0$'
}

#!/usr/bin/env bats
# The prompt in a real terminal.
# shellcheck disable=SC2016 # the shell in the terminal expands what is typed

load helpers
load terminal

setup() {
	common_setup
	need tracing tmux
}

teardown() {
	close_terminal
	common_teardown
}

has_lines() {
	capture && (($(count_lines "$2" screen) >= $1))
}

# bats test_tags=host,sanitize
@test "a probe typed in mid-run nests in the trace, and leaves it whole when removed" {
	need uprobes
	open_prompt -e close -o trace ./ticker
	expect '^close\(1001\)'
	enter 'probe ./ticker:tick n=round->number'
	expect '^tick\(n=[0-9]+\) \{$'
	expect '^  close\([0-9]+\) += -1 EBADF'
	enter 'probe ./ticker:tock'
	expect '^error: .*did you mean tick'
	enter probes
	expect '^ *1 .*tick'
	enter 'unprobe tick'
	wait_until eval 'tail -n 3 trace | grep -c ^close | grep -qx 3'
	enter quit
	expect_shell
	grep -Eo 'close\([0-9]{4}' trace | awk -F'(' '$2 != 999 + NR { exit 1 }'
}

@test "a kernel function is completed and probed in mid-run" {
	need kprobes
	open_prompt -e close ./ticker
	type_text 'probe __x64_sys_close_ra'
	press Tab
	expect_last '(systrail) probe __x64_sys_close_range'
	press C-u
	enter 'probe __x64_sys_close'
	expect '^  __x64_sys_close\(.*\) += '
	press C-d
	expect_shell
}

# bats test_tags=host,sanitize
@test "neither the trace nor the command's output damages a line that wraps" {
	local long
	long=$(printf 'word%d ' {1..30})end
	open_prompt ./ticker chatty
	type_text "$long"
	press Left Left Left
	expect '^round 15 on a terminal$'
	type_text the-
	expect_last "(systrail) ${long%end}the-end"
	assert_count 1 'word1 |word30' screen
	assert_count 10 '^round [0-9] on a terminal$' screen
	assert_count 10 '^close\(100[0-9]\) += -1 EBADF \(Bad file descriptor\) <[0-9.]+>$' screen
	press C-c C-d
	expect_shell
}

# bats test_tags=host
@test "a command that clears the screen and never ends its line stays above the prompt" {
	open_prompt -e none ./ticker rude
	type_text typed
	expect '^rude [1-9][0-9]$'
	expect_last '(systrail) typed'
	assert_count 1 '^rude' screen
	assert_line '^sh> stty' screen
}

# bats test_tags=host
@test "a blocked call shows above the prompt, and is finished in place" {
	mkfifo pipe
	open_prompt -e openat -P pipe cat pipe
	expect '^openat\(AT_FDCWD, "pipe", O_RDONLY'
	enter 'help run'
	expect '^run +Start the command'
	echo >pipe
	expect_shell
	assert_count 1 '^openat' screen
	assert_line '^\(systrail\) help run$' screen
	assert_line '^openat\(AT_FDCWD, "pipe", O_RDONLY\) += 3 ' screen
}

# bats test_tags=host,sanitize
@test "in a flood the screen counts what it skips, and the file gets every line" {
	open_prompt -e close -qq -o trace --hold ./ticker flood 400000
	enter run
	expect_shell
	assert_count 400000 '^close\([0-9]{4,}\)' trace
	assert_line '^\+\+\+ skipped [0-9]+ lines on screen \+\+\+$' screen
}

# bats test_tags=host
@test "the lines shown and the lines skipped add up" {
	"$SYSTRAIL" -e close -qq -o trace "$PROGRAMS/ticker" flood 0
	TERM=xterm python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' "$SYSTRAIL" --interactive \
		-e close -qq --color=never "$PROGRAMS/ticker" flood 300000 </dev/null >raw
	sed 's/.*\r\(.\)/\1/; s/\x1b\[[0-9;?]*[A-Za-z]//g' raw >shown
	assert_line '^\+\+\+ skipped' shown
	run -0 awk '/^close/ { total++ } /^\+\+\+ skipped/ { total += $3 } END { print total }' shown
	assert_equal "$output" "$((300000 + $(wc -l <trace)))"
}

# bats test_tags=host
@test "on a slow line, little of a flood comes ahead of a key's echo" {
	run -0 timeout 60 "$ROOT/tests/tools/slow-terminal" 20000 answers \
		"$SYSTRAIL" --interactive "$PROGRAMS/ticker" flood
	# Half a second of this line. Unpaced, the whole of the pty's buffer would be ahead.
	((output < 10000))
}

# bats test_tags=host,sanitize
@test "Tab completes commands, syscalls, events, binaries, symbols, members and probes" {
	need uprobes
	open_prompt -e none ./ticker
	completes() {
		expect_completion '(systrail)' "$@"
	}
	completes slo slower-than
	completes 'trace read,epoll_cr' 'trace read,epoll_create'
	expect '^epoll_create +epoll_create1$'
	completes 'trace !%netw' 'trace !%network'
	completes 'event sched:sched_process_for' 'event sched:sched_process_fork'
	completes 'list ev' 'list events'
	completes 'probe ./tic' 'probe ./ticker:'
	completes "probe $BUILD/tests/probed/marked-O2:%shop:s" "probe $BUILD/tests/probed/marked-O2:%shop:sale"
	completes 'lines ./ticker:ti' 'lines ./ticker:tick'
	completes 'probe ./ticker:tick rou' 'probe ./ticker:tick round'
	completes 'probe beat=./ticker:tick round->nu' 'probe beat=./ticker:tick round->number'
	press Enter
	expect '^beat\('
	completes 'unprobe be' 'unprobe beat'
	completes 'hist be' 'hist beat'
	completes 'save mod' 'save modes'
	completes 'detach ' "detach $(pid_in_terminal ticker)"
	press C-u C-d
	expect_shell
}

# bats test_tags=host
@test "under sudo -E, the history stays out of the caller's home" {
	need root
	install -d -o nobody home
	mkdir roots-home
	cat >as-sudo <<-E
		#!/usr/bin/env -S unshare -m sh
		sed 's|:/root:|:$PWD/roots-home:|' /etc/passwd >passwd
		mount --bind passwd /etc/passwd
		HOME=$PWD/home XDG_STATE_HOME=$PWD/home/state exec '$SYSTRAIL' "\$@"
	E
	chmod +x as-sudo
	open_terminal
	enter './as-sudo --interactive -e none ./ticker'
	expect_last '(systrail)'
	enter 'slower-than 7ms'
	wait_for_line roots-home/.local/state/systrail/history '^slower-than 7ms$'
	assert_equal "$(ls -A home)" ''
}

# bats test_tags=host
@test "history lasts from one run to the next" {
	open_prompt -e none ./ticker
	enter 'slower-than 7ms'
	press C-d
	expect_shell
	assert_equal "$(stat -c %a state/systrail/history) $(<state/systrail/history)" '600 slower-than 7ms'
	enter './systrail --interactive -e none ./ticker'
	expect_last '(systrail)'
	press Up
	expect_last '(systrail) slower-than 7ms'
}

# bats test_tags=host
@test "pause holds the screen, and resume shows what came meanwhile" {
	open_prompt -e close -o trace ./ticker
	enter pause
	expect '^Paused'
	local next=$((1003 + $(count_lines '^close\([0-9]{4}' trace)))
	wait_for_line trace "^close\($((next + 3))\)"
	capture
	refute_line "^close\($next\)" screen
	enter resume
	expect "^close\($next\)"
}

# bats test_tags=host
@test "Ctrl-C drops the line or the search, and spares the command" {
	open_prompt -e none ./ticker
	type_text quit
	press C-c
	expect '^\(systrail\) quit\^C$'
	press C-r x C-c C-c
	expect '^Use quit or Ctrl-D'
	expect_last '(systrail)'
	wait_until pid_in_terminal ticker
	is_in_state "$(pid_in_terminal ticker)" RS
}

# bats test_tags=host
@test "Ctrl-Z stops the job with the terminal restored, and fg brings the line back" {
	open_prompt -e none ./ticker
	wait_until pid_in_terminal ticker
	type_text 'half a li'
	press C-z
	expect_shell
	wait_until is_in_state "$(pid_in_terminal ticker)" T
	enter fg
	expect_last '(systrail) half a li'
	type_text ne
	expect_last '(systrail) half a line'
	wait_until is_in_state "$(pid_in_terminal ticker)" RS
}

# bats test_tags=host
@test "a resize reaches the line and the command's terminal" {
	# Nothing is printed meanwhile: a terminal takes its new size before it tells of it.
	open_prompt -e none -e signal=none sh -c \
		"'exec 3<&1; stty size <&3; while sleep 0.1; do stty size <&3 | grep -v ^30; done'"
	expect '^30 100$'
	type_text 'a line of more than forty columns in all its length'
	expect_last '(systrail) a line of more than forty columns in all its length'
	in_tmux resize-window -x 40 -y 20
	wait_until has_lines 3 '^20 40$'
	expect_last '(systrail) a line of more than forty columns in all its length'
	assert_count 1 'a line of' screen
}

# bats test_tags=host
@test "quit ends a launched command and leaves an attached process running" {
	local launched
	start "$PROGRAMS/ticker"
	open_prompt -e close sleep 1000
	wait_until pid_in_terminal sleep
	launched=$(pid_in_terminal sleep)
	enter "attach $PID"
	expect "$PID.* close\(1[0-9]{3}\)"
	enter quit
	expect_shell
	refute_line '^(\)|<unfinished| <unfinished)' screen
	wait_until is_gone "$launched"
	is_in_state "$PID" RS
}

# bats test_tags=host
@test "the terminal is restored after SIGTERM" {
	start "$PROGRAMS/ticker"
	open_prompt -p "$PID"
	expect '^close'
	kill -TERM "$(pid_in_terminal systrail)"
	expect_shell
}

# bats test_tags=host
@test "after kill -9 the terminal is restored, and the command still reaches it" {
	open_prompt -e none ./ticker chatty 40
	expect '^round 1 '
	kill -KILL "$(pid_in_terminal systrail)"
	expect '^round 39 on a terminal$'
	press Enter
	expect_shell
}

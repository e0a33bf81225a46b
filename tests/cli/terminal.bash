# A real terminal for a test: a tmux server of its own, with a shell in it.

in_tmux() {
	tmux -S "$BATS_TEST_TMPDIR/tmux" -f /dev/null "$@" 3>&- 4>&-
}

# Unlike bash, dash does not mend the terminal's modes after a program.
open_terminal() {
	ln -sf "$SYSTRAIL" systrail
	ln -sf "$PROGRAMS/ticker" ticker
	INPUTRC=/dev/null in_tmux start-server \; set -g history-limit 20000 \; \
		new-session -d -x 100 -y 30 -c "$PWD" env PS1='sh> ' dash -i
	expect '^sh>'
}

close_terminal() {
	local shell
	shell=$(in_tmux display -p '#{pane_pid}' 2>/dev/null) || return 0
	pkill -KILL -s "$shell" || true
	in_tmux kill-server 2>/dev/null || true
}

# The pid of the process of this name in the terminal's session.
pid_in_terminal() {
	pgrep -o -x -s "$(in_tmux display -p '#{pane_pid}')" "$1"
}

press() {
	in_tmux send-keys "$@"
}

type_text() {
	in_tmux send-keys -l -- "$1"
}

enter() {
	in_tmux send-keys -l -- "$1" \; send-keys Enter
}

# Puts all that the terminal has shown in the file "screen", wrapped lines joined.
capture() {
	in_tmux capture-pane -p -J -S - | sed 's/ *$//; /^$/d' >screen
}

shows() {
	capture && grep -Eq -- "$1" screen
}

ends_with_line() {
	capture && [[ $(tail -n 1 screen) == "$1" ]]
}

expect() {
	wait_until shows "$1" || fail "The screen ends with:" "$(tail -n 30 screen)"
}

expect_last() {
	wait_until ends_with_line "$1" || fail "The screen ends with:" "$(tail -n 30 screen)"
}

# expect_completion PROMPT TYPED COMPLETED
expect_completion() {
	press C-u
	type_text "$2"
	press Tab
	expect_last "$1 $3"
}

# Runs systrail --interactive in a new terminal, and waits for its prompt.
open_prompt() {
	open_terminal
	enter "stty -g >modes; ./systrail --interactive $*"
	expect '^\(systrail\)'
}

# The shell is back, with the terminal's modes as they were and no stray input.
expect_shell() {
	expect_last 'sh>'
	enter 'stty -g | cmp - modes && echo modes kept'
	expect '^modes kept$'
}

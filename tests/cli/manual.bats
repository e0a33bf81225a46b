#!/usr/bin/env bats
# Holds the manual page and the shell completions to the binary's own tables.
# shellcheck disable=SC2016 # other shells expand what is quoted here

load helpers

MANUAL=$ROOT/man/systrail.1

setup() {
	common_setup
	mkdir bin
	ln -s "$SYSTRAIL" bin/systrail
	PATH=$PWD/bin:$PATH
}

teardown() {
	[[ ! -e tmux ]] || close_terminal
	common_teardown
}

options_in() {
	grep -oE -- '(^| )--?[a-zA-Z][a-z0-9-]*' | tr -d ' ' | sort -u
}

options() {
	systrail --help | grep -E '^ {2,6}-' | sed -E 's/([^ ])  .*/\1/' | options_in
}

reports() {
	systrail --help | sed -n '/^Kinds of/,/^$/s/^  \([a-z]*\) .*/\1/p' | sort
}

prompt_commands() {
	systrail --interactive --hold true <<<$'help\nquit' 2>&1 | grep '^[a-z-]* .*  [A-Z]' | cut -d' ' -f1 | sort
}

# The tags of a section's paragraphs, without their markup.
tags_of() {
	sed -n "/^\.SH $1\$/,/^\.SH/p" "$MANUAL" | grep -A1 '^\.T[PQ]' | sed -n 's/^\.B[IR]* //p' | tr -d '\\"'
}

# Each prints what its shell offers for the line.
in_bash() {
	bash -c 'source "$1"; COMP_LINE=$2 COMP_POINT=${#2}; _systrail systrail; printf "%s\n" "${COMPREPLY[@]}"' \
		bash "$ROOT/completions/systrail.bash" "$1" | sort -u
}

in_fish() {
	HOME=$PWD fish -c 'source $argv[1]; complete -C $argv[2]' "$ROOT/completions/systrail.fish" "$1" |
		cut -f1 | sort -u
}

# bats test_tags=host
@test "the manual page has each option, report and prompt command, and no other" {
	diff <(options) <(tags_of OPTIONS | options_in)
	diff <(reports) <(tags_of REPORTS | sort)
	(($(options | wc -l) > 50 && $(reports | wc -l) > 5))
	need tracing
	diff <(prompt_commands) <(tags_of 'THE PROMPT' | cut -d' ' -f1 | sort)
}

# bats test_tags=host
@test "the manual page formats without a warning" {
	need groff
	run -0 groff -man -ww -z -Tutf8 "$MANUAL"
	assert_equal "$output" ''
}

# Runs the examples that match, or with -v those that do not. Those with -p get a process that
# ends once they have attached.
run_examples() {
	local example count=0
	while read -r example; do
		rm -f out
		[[ $example != *PID* ]] || start sh -c 'until grep -qs attached out; do sleep 0.1; done'
		PID=$PID bash -o pipefail -c "$example" >out 2>&1 </dev/null || fail "$example" "$(tail out)"
		[[ -s out || $example == *' --record '* || $example == *' -o tar'* ]] || fail "no output: $example"
		count=$((count + 1))
	done < <(sed -n "s/\\\\-/-/g; s/\\\\(aq/'/g; s/\\\\e/\\\\/g; s/^\\$ //p" "$MANUAL" | grep "$@")
	((count))
}

# bats test_tags=host
@test "the manual's examples run" {
	need tracing uprobes jq
	run_examples -v vfs_read
}

@test "the manual's kernel example runs" {
	need kprobes btf
	run_examples vfs_read
	assert_line 'vfs_read\(.*"passwd"' out
}

# bats test_tags=host
@test "bash completes options, syscalls, pids and reports" {
	diff <(options) <(in_bash 'systrail -')
	diff <(reports) <(in_bash 'systrail -f --report ')
	assert_equal "$(in_bash 'systrail -fe read,getpp')" read,getppid
	assert_equal "$(in_bash 'systrail -e trace=!%netw')" '!%network'
	assert_equal "$(in_bash 'systrail -e status=fa')" failed
	assert_equal "$(in_bash 'systrail --color=al')" always
	assert_equal "$(in_bash "systrail --probe $PROGRAMS/ticker:tic")" tick
	in_bash 'systrail -o file -p ' | grep -qx $$
	in_bash 'systrail -s 9 -f systra' | grep -qx systrail
	assert_equal "$(in_bash 'systrail ls --rep')" ''
}

# bats test_tags=host
@test "fish completes options, syscalls, pids and reports" {
	need fish
	diff <(options) <(in_fish 'systrail -' | options_in)
	diff <(reports) <(in_fish 'systrail -f --report ')
	assert_equal "$(in_fish 'systrail -e read,getpp')" read,getppid
	assert_equal "$(in_fish 'systrail -e trace=getpp')" trace=getppid
	assert_equal "$(in_fish "systrail --probe $PROGRAMS/ticker:tic")" "$PROGRAMS/ticker:tick"
	in_fish 'systrail -o file -p ' | grep -qx $$
	in_fish 'systrail -s 9 -f systra' | grep -qx systrail
}

# bats test_tags=host
@test "zsh completes options, syscalls, pids and reports" {
	need zsh tmux
	local file=$ROOT/completions/systrail.zsh pid
	diff <(options) <(sed -n "s/^\t'\*\([^[]*\)\[.*/\1/p" "$file" | tr "{,=" ' ' | options_in)
	diff <(reports) <(sed -n 's/.*--report=.*(\(.*\)).*/\1/p' "$file" | tr ' ' '\n' | sort)

	load terminal
	ln -s "$file" bin/_systrail
	open_terminal
	enter "PS1='zsh> ' zsh -f"
	enter 'fpath=(~+/bin $fpath); autoload compinit; compinit -uD; sleep 100 & echo ready $!'
	expect '^ready'
	expect_completion 'zsh>' 'systrail --why-s' 'systrail --why-slow'
	expect_completion 'zsh>' 'systrail -fe trace=read,getpp' 'systrail -fe trace=read,getppid,'
	expect_completion 'zsh>' 'systrail --report fla' 'systrail --report flamegraph'
	expect_completion 'zsh>' 'systrail --probe ./ticker:tic' 'systrail --probe ./ticker:tick'
	expect_completion 'zsh>' 'systrail -f ls --recu' 'systrail -f ls --recursive'
	pid=$(pid_in_terminal sleep)
	press C-u
	type_text "systrail -p ${pid%?}"
	press C-d
	expect "^ *$pid .*sleep"
}

#!/usr/bin/env bats
# bats file_tags=host
# The names that systrail makes up, in folders that somebody else can write to.

load helpers
load engine

setup() {
	common_setup
	need tracing root
	echo precious >kept
	install -d -o nobody theirs
}

# plant KIND NAME
plant() {
	rm -f "$2"
	case $1 in
	link) ln -s "$PWD/kept" "$2" ;;
	dangling) ln -s "$PWD/made" "$2" ;;
	hard) ln kept "$2" ;;
	pipe) mkfifo "$2" ;;
	foreign) install -o nobody -m 666 /dev/null "$2" ;;
	esac
}

assert_untouched() {
	assert_equal "$(<kept)" precious
	[[ ! -e made ]]
	assert_equal "$(find theirs -type f -user nobody -size +0)" ''
}

@test "-ff writes to nothing that was put at its file's name" {
	start sleep 100
	for kind in link dangling hard pipe foreign; do
		plant $kind "theirs/trace.$PID"
		run -1 timeout -s KILL "$PATIENCE" "$SYSTRAIL" -ff -o theirs/trace -p "$PID"
		assert_line "will not write the trace to 'theirs/trace.$PID', which is a link"
		assert_untouched
	done
}

@test "a dump moves aside whatever was put at its name" {
	start sleep 100
	target=$PID
	start "$SYSTRAIL" --keep-last 1s -o theirs/text --record theirs/data -p "$target" 2>messages
	wait_for_line messages attached
	count=0
	for kind in link dangling hard pipe foreign; do
		plant $kind theirs/data
		[[ $kind != hard && $kind != foreign ]] || plant $kind theirs/text
		kill -USR1 "$PID"
		wait_until assert_count $((++count)) 'wrote ' messages 2>/dev/null
		assert_untouched
		"$SYSTRAIL" --replay theirs/data -o replayed
	done
}

@test "--rotate follows no link that takes the place of its file" {
	for option in -o --record; do
		rm -f theirs/*
		"$SYSTRAIL" --rotate 64K $option theirs/trace bash -c \
			'ln -sf ../kept theirs/trace; for i in {1..3000}; do : >/dev/null; done'
		assert_untouched
		[[ -s theirs/trace && ! -L theirs/trace ]]
	done
}

@test "another user's link to a folder is followed only to where they could write" {
	mkdir private
	install -d -o nobody elsewhere
	ln -s ../private theirs/bad
	ln -s ../elsewhere theirs/good
	chown -h nobody theirs/*
	run -1 "$SYSTRAIL" -ff -o theirs/bad/trace true
	assert_line 'Permission denied'
	assert_equal "$(ls private)" ''
	"$SYSTRAIL" -ff -o theirs/good/trace true
	assert_line '^execve' elsewhere/trace.*
}

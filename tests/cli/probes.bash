# What the tests of probes share.
# shellcheck disable=SC2034,SC2154 # the tests use these variables, and helpers.bash sets the others

PROBED=$BUILD/tests/probed
SOURCES=$ROOT/tests/programs/probed
TIMED='<[0-9]+\.[0-9]+>'
unset DEBUGINFOD_URLS

# Traces into the file "trace", and leaves in $output what the trace says less its layout: no
# durations, no padding, no closing line, and ADDRESS for each pointer. $stderr has the messages.
traced() {
	"$SYSTRAIL" -o trace -e none "$@" >/dev/null 2>messages || fail "status $?" "$(<messages)" || return
	stderr=$(<messages)
	output=$(sed -E "s/ $TIMED\$//; s/([^ ]) +=( |\$)/\\1 =\\2/; s/0x[0-9a-f]{9,}/ADDRESS/g; /^\+\+\+ exited with 0/d" trace)
}

# Compares $output with the text on stdin.
assert_trace() {
	diff -u - <(printf '%s\n' "$output") >&2
}

# refused REGEX OPTION...: systrail says so and does not start the command.
refused() {
	run -1 "$SYSTRAIL" "${@:2}" touch started
	assert_line "$1"
	[[ ! -e started ]]
}

# line_of MARK: the line of values.c with this comment.
line_of() {
	grep -nF "/* $1 */" "$SOURCES/values.c" | cut -d: -f1
}

#!/usr/bin/env bats
# The frames of Python in stacks and profiles. PYTHONS may name more interpreters to compare.

load helpers
load engine
load stacks

SOURCES=$ROOT/tests/programs/runtimes
PYTHON=/usr/bin/python3

# Runs places.py by this command, and compares its own tracebacks with the stacks in the trace.
agrees_with_traceback() {
	"$SYSTRAIL" -f -k -e getppid -e signal=none --json -o trace "${OPTIONS[@]}" "$@" >theirs
	jq -c 'select(.name == "getppid") | [.stack[] | select(.interpreted) | [.function, .file, .line]]' trace >ours
	(($(wc -l <ours) > 40))
	diff <(jq -c . theirs) ours | cut -c 1-600
	cmp <(jq -c . theirs) ours
	# The sort is native code between two frames of Python.
	holds 'first(.[] | select(.name == "getppid")) | [.stack[] | if .interpreted then .function else "-" end] |
		join(" ") | test("^- .*- mark( -)* <lambda>( -)+ [^ -]+ .*<module>( -)+$")' trace
}

# bats test_tags=host,sanitize
@test "Python's frames agree with traceback, from either source and in a replay" {
	for python in "$PYTHON" ${PYTHONS-}; do
		for source in tracefs bpf; do
			OPTIONS=(--source "$source" --record saved)
			agrees_with_traceback "$python" "$SOURCES/places.py"
		done
		"$SYSTRAIL" -f -e getppid -e signal=none --json --replay saved -o again
		cmp trace again
	done
}

# bats test_tags=host
@test "so do those of Debian's older and newer Python, under another root" {
	for version in bullseye:3.9 trixie:3.13; do
		folder=$("$ROOT/tests/guest/debian-root" "${version%:*}" "python${version#*:}")
		agrees_with_traceback chroot "$folder" "/usr/bin/python${version#*:}" - <"$SOURCES/places.py"
	done
}

# bats test_tags=kernels
@test "a short Python program has its frames under a call and under a crash" {
	need "$PYTHON"
	ulimit -c 0
	run "$SYSTRAIL" -k -e getppid -o trace "$PYTHON" -S -c 'import posix
def end(): posix.getppid(); posix.abort()
end()'
	assert_stack '^getppid' 'getppid .* end <module> _PyEval_EvalFrameDefault .*_start'
	assert_stack SIGABRT '.*abort .* end <module> _PyEval_EvalFrameDefault .*_start'
	assert_count 2 '^ > \[python\]\(end\) \[0x[0-9a-f]+\] at <string>:2$' trace
}

# bats test_tags=host,sanitize
@test "threads of Python that are blocked at the attach show their lines at once" {
	for python in "$PYTHON" ${PYTHONS-}; do
		start "$python" "$SOURCES/orders.py" hang
		target=$PID
		wait_until grep -Eqs '^(202|98) .* 0x0 0x0 0xffffffff ' "/proc/$target/syscall"
		attach -f -k -p "$target"
		wait_for_line trace 'ask_bank'
		wait_for_line trace '\(sell\)'
		assert_stack 'read\(' '.* ask_bank .*refund .*run .*_bootstrap .*'
		assert_line "\(sell\) .*orders\.py:$(grep -n -A1 '^def sell' "$SOURCES/orders.py" | sed -n '2s/-.*//p')$" trace
		kill "$target"
		finish "$TRACER"
	done
}

# bats test_tags=host
@test "a profile gives Python's functions their shares, and their lines" {
	"$SYSTRAIL" --report profile --json -o trace "$PYTHON" "$SOURCES/orders.py"
	# shellcheck disable=SC2016 # jq's variables
	holds '.[0].total_ns as $all | map(select(.object // "" | endswith("orders.py"))) | INDEX(.name) |
		.main.total_ns > 0.9 * $all and .checksum.total_ns > .price.total_ns and .price.total_ns > 0.1 * $all and
		.checksum.total_ns + .price.total_ns > 0.98 * .sell.total_ns and .checksum.line == 13' trace
}

# bats test_tags=host
@test "an unknown Python has native frames, and one message" {
	# The same interpreter, which says that it is 3.99.
	offset=$(gdb -batch -ex 'print/d &Py_Version' "$PYTHON" | awk '{ print $NF }')
	base=$(readelf -lW "$PYTHON" | awk '$1 == "LOAD" { print $3; exit }')
	cp "$PYTHON" future
	printf c | dd of=future bs=1 seek=$((offset - base + 2)) conv=notrunc status=none
	PYTHONHOME=/usr "$SYSTRAIL" -k -e getppid --record saved -o trace ./future -S \
		-c 'import posix; posix.getppid(); posix.getppid()' 2>messages
	assert_count 2 '_PyEval_EvalFrameDefault' trace
	refute_line '\[python\]' trace
	assert_count 1 'future has only native frames; .* CPython 3.9 to 3.14' messages
	"$SYSTRAIL" -e getppid --replay saved -o again
	cmp trace again
}

# bats test_tags=host
@test "a Python on musl says that it has only native frames" {
	need x86_64 musl-gcc
	cat >alpine.c <<-'END'
		#include <unistd.h>
		const unsigned long Py_Version = 0x030c00f0;
		int _PyEval_EvalFrameDefault(void) { return getppid(); }
		int main(void) { return !_PyEval_EvalFrameDefault(); }
	END
	musl-gcc -o alpine alpine.c
	"$SYSTRAIL" -k -e getppid -o trace ./alpine 2>messages
	refute_line '\[python\]' trace
	assert_count 1 'alpine has only native frames; .* on glibc' messages
}

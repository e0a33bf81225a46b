#!/usr/bin/env bats
# The same programs under strace and under systrail. tests/differential has the method.

load helpers

# compare WORKLOAD 'TRACER OPTIONS' PERCENT: the share that must be identical where eprobes exist.
compare() {
	local least=50
	need tracing strace python3
	if has eprobes; then least=$3; fi
	run env BUILD="$BUILD" SYSTRAIL="$SYSTRAIL" "$ROOT/tests/differential/run" "$1" "$2" \
		--identical "$least"
	((status == 0)) || fail "$output"
	echo "# $1 $2: $output" >&3
}

@test "real programs print as under strace, with no wrong value" {
	need git gcc
	compare run '' 95
}

@test "long forms, long strings and hex print as under strace" {
	compare families '-v -s 512 -x' 90
}

@test "numbers beside names print as under strace" {
	compare families '-X verbose -s 8 -e signal=none -e raw=lseek,mmap -e verbose=!%%stat' 90
}

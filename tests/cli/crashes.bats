#!/usr/bin/env bats
# The stack under a signal, and what lay at the address of a fault.

load helpers
load engine
load stacks

CRASHES=$PROGRAMS/crashes

# crash WAY [OPTION...]
crash() {
	ulimit -c 0
	run "$SYSTRAIL" -f -e none -o trace "${@:2}" "$CRASHES" "$1"
	((status > 128)) || fail "status $status" "$output"
}

# bats test_tags=kernels,sanitize
@test "a crash shows the instruction that faulted, from either source and in a replay" {
	line=$(grep -n '\*place = 2' "$ROOT/tests/programs/crashes.c")
	for source in tracefs bpf; do
		crash null -k --source "$source" --record saved
		assert_stack SIGSEGV "store $TO_THE_START"
		assert_line "^ > .*\(store\+0x[04]\) .*crashes\.c:${line%%:*}$" trace
		assert_line '^ > the address is not mapped$' trace
		"$SYSTRAIL" -f -e none --replay saved -o again
		cmp trace again
	done
}

# bats test_tags=kernels
@test "a fault says what lay at its address" {
	crash constant -k
	assert_line '^ > the address is read-only, at offset 0x[0-9a-f]+ of /.*/crashes$' trace
	crash closed -k
	assert_line "^ > the address is mapped with no access, at offset 0 of $PWD/empty$" trace
	crash short -k
	assert_line "^ > the address is past the end of its file, at offset 0 of $PWD/empty$" trace
	for way in deep thread; do
		crash "$way" -k
		assert_line '^ > the address is in the guard of the stack' trace
		assert_stack SIGSEGV 'descend( descend){50,} \.\.\.'
	done
}

# bats test_tags=kernels
@test "a call through a bad pointer shows who made it" {
	crash stray -k
	assert_stack SIGSEGV "\\? call $TO_THE_START"
	crash data -k
	assert_line '^ > the address is not executable' trace
	assert_stack SIGSEGV "\\? call $TO_THE_START"
}

# bats test_tags=host
@test "a signal that is no fault has a stack too, and only with -k" {
	crash alarm -k
	assert_stack '--- SIGALRM' "spin $TO_THE_START"
	crash abort -k
	assert_stack '--- SIGABRT' ".*abort $TO_THE_START"
	refute_line 'the address' trace
	crash null
	refute_line '^ >' trace
}

# bats test_tags=host
@test "the tracepoint of a fault's signal names the function that faulted" {
	crash null -k --event signal:signal_deliver
	assert_stack 'signal:signal_deliver' "store $TO_THE_START"
}

# bats test_tags=host
@test "a crash is whole in JSON, and in the dump that it triggers" {
	crash constant -k --json
	holds '.[] | select(.type == "signal") | .stack[0].function == "store" and
		.fault.kind == "read_only" and (.fault.file | endswith("/crashes"))' trace
	rm trace
	crash null --keep-last 1s --trigger signal=SEGV
	cat trace* >dumped
	assert_line '^ > the address is not mapped$' dumped
	assert_stack '--- SIGSEGV' "store $TO_THE_START" dumped
}

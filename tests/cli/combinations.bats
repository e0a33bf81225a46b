#!/usr/bin/env bats
# Seeded combinations of options, targets and sources. For a longer run: SEEDS='1000 500'.
# bats file_tags=sanitize,kernels,core

load helpers

@test "each combination agrees with the program's account, the other source and its replay" {
	need tracing bpf uprobes python3
	seeds='0 24'
	in_guest && seeds='24 3'
	# shellcheck disable=SC2086 # the first seed and the count
	"$ROOT/tests/differential/combinations.py" "$SYSTRAIL" "$PROGRAMS/known_calls" ${SEEDS:-$seeds}
}

#!/usr/bin/env bats
# The test runner's own arithmetic: a run that hides a failure is worse than none.
# bats file_tags=host

load helpers

totals() {
	run awk -v complete="$1" -f "$ROOT/tests/tools/totals.awk" ./*.tap
}

@test "a test that one suite skips and another runs is no failure" {
	printf '%s\n' '# begin a.bats' 1..2 'ok 1 one' 'ok 2 two # skip needs kprobes' '# end 0 1' >host.tap
	printf '%s\n' '# begin a.bats' 1..1 'ok 1 two' '# end 0 1' >6.1.tap
	totals 1
	assert_equal "$status: $output" '0: 2 passed, 0 failed, 1 skipped'
}

@test "a test that is skipped everywhere fails a complete run only" {
	printf '%s\n' '# begin a' 1..2 'ok 1 - one' 'not ok 2 # SKIP two' '# end 0 1' >unit.tap
	totals 0
	assert_equal "$status: $output" '0: 1 passed, 0 failed, 1 skipped'
	totals 1
	assert_equal "$status" 1
	assert_line '^FAILED skipped everywhere: a: two$'
}

@test "a crash, a short run and a dead guest each count as a failure" {
	printf '%s\n' '# begin a' 1..1 'ok 1 - one' '# end 139 1' '# begin b' 1..2 'ok 1 - one' '# end 0 1' \
		'not ok - the suite stopped with status 125' >unit.tap
	totals 0
	assert_equal "$status: ${lines[-1]}" '1: 2 passed, 3 failed, 0 skipped'
}

@test "a run with no test fails" {
	: >host.tap
	totals 0
	assert_equal "$status" 1
}

@test "assert_each wants one line for each pattern, not so many in all" {
	printf '%s\n' one two two >trace
	assert_each trace <<<one
	run -1 assert_each trace <<<$'two\nthree'
	run -1 assert_each trace <<<$'three\none'
	run -1 assert_each trace </dev/null
}

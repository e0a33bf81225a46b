#!/usr/bin/env bats
# --report leaks.

load helpers
load engine

IN='def in(name): any(.stack[]; .function // "" | startswith(name));'

# bats test_tags=host
@test "leaks are found by stack, and dup, fork, exec and realloc make no false one" {
	need bpf uprobes
	# shellcheck disable=SC2016 # The dollars are the probe's.
	"$SYSTRAIL" --report leaks --probe libc:malloc --probe libc:calloc --probe libc:realloc --probe libc:free \
		--probe 'libc:posix_memalign size=$arg3 +0($arg1)%return' --record run.dat -o report "$PROGRAMS/leaky"
	assert_each report <<-'END'
		^5 descriptors of [56] from openat, in leaky
		such as /etc/passwd
		^5 mappings of [56] from mmap, .* 40960 bytes
		^5 heap blocks of [56] from realloc, .* 25000 bytes
		^5 heap blocks of 5 from posix_memalign, .* 1500 bytes
		^5 descriptors of 5 from recvmsg
	END
	"$SYSTRAIL" --replay run.dat --report leaks -o again
	cmp report again
	run -1 "$SYSTRAIL" --redact --report leaks "$PROGRAMS/leaky"
	assert_line 'came in messages are not counted'
	assert_line '^5 descriptors of [56] from openat'
	"$SYSTRAIL" --replay run.dat --report leaks --json -o all.json
	holds "$IN"'map(select(in("leak_")) | .count) == [5, 5, 5, 5, 5]' all.json
	# The C library keeps a thread's stack and its table for the next thread.
	holds "$IN"'all(in("leak_") or (.count == 1 and in("pthread_create")))' all.json
}

# bats test_tags=host
@test "a running server's leak shows with its growth" {
	need bpf
	start "$PROGRAMS/leaky" serve
	"$SYSTRAIL" -q --report leaks --json --duration 1s -p "$PID" -o all.json
	holds "$IN"'any(in("leak_descriptor") and .count > 2 and .per_second > 0 and .oldest_ns > .newest_ns)' all.json
	holds "$IN"'all(in("leak_") or .count <= 2)' all.json
}

# bats test_tags=host
@test "leaks are not told where releases may be hidden" {
	run -1 "$SYSTRAIL" --report leaks -e openat true
	assert_line 'needs every call'
	need uprobes
	run -1 "$SYSTRAIL" --report leaks --probe libc:malloc "$PROGRAMS/leaky" once
	assert_line 'no call of free was seen'
}

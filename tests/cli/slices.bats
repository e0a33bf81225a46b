#!/usr/bin/env bats
# Slicing a replay by process and by time.

load helpers
load engine

setup() {
	common_setup
	need tracing
	"$SYSTRAIL" -f --record all.dat sh -c 'cat /no/early; sleep 0.6; sh -c "cat /no/inner; :"; ls /no/late; :' 2>/dev/null
}

replay() {
	run -0 "$SYSTRAIL" --replay "$@"
}

# bats test_tags=host
@test "-p, --tree and --name choose processes in a replay" {
	inner=$("$SYSTRAIL" --replay all.dat --json 2>&1 | jq 'select(.args.argv == "[\"sh\", \"-c\", \"cat /no/inner; :\"]") | .pid')
	replay all.dat -p "$inner" --json
	assert_count "${#lines[@]}" "\"pid\":$inner,\"tid\""
	replay all.dat --tree "$inner"
	assert_line 'openat.*/no/inner'
	refute_line '/no/early|/no/late'
	replay all.dat --name 'c?t' --report processes
	assert_count 2 'cat /no/'
	assert_count 3 .
	run -1 "$SYSTRAIL" --replay all.dat --name nobody
	assert_line 'no such process'
}

# bats test_tags=host
@test "--since and --until count from the start, from the end, or by the time of day" {
	replay all.dat -tt
	began=$(grep -Eo '[0-9:]{8}\.[0-9]+ openat.*/no/inner' <<<"$output" | cut -d' ' -f1)
	ended=$("$SYSTRAIL" --replay all.dat --json 2>&1 | jq -s '(map(select(.args.path == "/no/inner"))[0].time_ns) as $t | .[-1].time_ns - $t')
	replay all.dat -Z --since "$began"
	assert_line 'openat.*/no/inner'
	refute_line /no/early
	replay all.dat -Z --until "$began"
	assert_line /no/early
	refute_line /no/late
	elapsed=$("$SYSTRAIL" --replay all.dat --json 2>&1 | jq -s 'map(select(.args.path == "/no/inner"))[0].time_ns - .[0].time_ns')
	replay all.dat -Z --since "${elapsed}ns"
	assert_line /no/late
	refute_line /no/early
	replay all.dat -Z --until "-$((ended + 300000000))ns"
	refute_line /no/inner
	run -1 "$SYSTRAIL" --replay all.dat --since 1h
	assert_line 'after the end'
	run -1 "$SYSTRAIL" --since 1s true
	assert_line 'slice a replay'
}

# bats test_tags=host
@test "a slice goes into a smaller recording, which shows the same calls" {
	"$SYSTRAIL" --replay all.dat --name cat --since 600ms --record small.dat
	"$SYSTRAIL" --replay all.dat --name cat --since 600ms --json -o expected
	"$SYSTRAIL" --replay small.dat --json -o got
	assert_line /no/inner got
	diff expected got
	(($(stat -c %s small.dat) < $(stat -c %s all.dat)))
}

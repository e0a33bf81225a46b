#!/usr/bin/env bats
# What a function's arguments point at when it returns.
# shellcheck disable=SC2016,SC2154 # $retval is systrail's, and the helpers set variables

load helpers
load probes

setup() {
	common_setup
	need tracing uprobes bpf
	OUTPUTS=$PROBED/outputs
}

# bats test_tags=sanitize
@test "buffers, numbers and members are read at the return, also in a recursion and a replay" {
	traced --record saved --probe 'outputs:fill room buffer:bytes[$retval]' \
		--probe 'outputs:fill_counted buffer%return:bytes[*count] reply->code%return why=reply->reason%return' \
		--probe 'outputs:nest *total%return depth' "$OUTPUTS" </dev/null
	assert_trace <<-'E'
		fill(room=8, buffer%return="fresh") = 5
		fill(room=2, buffer%return=ADDRESS) = -1
		fill_counted() {
		  fill(room=8, buffer%return="abc") = 3
		} fill_counted(buffer%return="abc", reply->code%return=-404, why%return="Not Found") = 1
		nest(depth=1) {
		  nest(depth=0, *total%return=10)
		} nest(*total%return=20)
	E
	"$SYSTRAIL" --replay saved -o replayed
	cmp trace replayed
	"$SYSTRAIL" --replay saved --json -o objects
	holds 'any(.args["buffer%return"] == "fresh")' objects
}

@test "each thread gets its own buffer, and a large one comes whole" {
	traced -f --probe 'outputs:fill $arg1:bytes[$retval]' "$OUTPUTS" threads
	assert_count 200 'fill.*"one"\) = 3$'
	assert_count 200 'fill.*"three"\) = 5$'
	traced -s 60000 --probe 'outputs:fill $arg1:bytes[$retval]' "$OUTPUTS" large
	assert_equal "$(sed -n 's/^fill(arg1%return="\(x*\)") = 50000$/\1/p' <<<"$output" | wc -c)" 50001
	traced -s 4 --probe 'outputs:fill $arg1:bytes[$retval]' "$OUTPUTS" large
	assert_trace <<<'fill(arg1%return="xxxx"...) = 50000'
}

# bats test_tags=host
@test "library calls show what they wrote, or without BPF where" {
	gcc -fno-plt -fno-builtin -pthread -o direct "$SOURCES/outputs.c"
	for program in "$OUTPUTS" ./direct; do
		traced --library-calls='*read' "$program" <<<0123456789
		assert_trace <<-'E'
			read(fd=0, size=3, buffer%return="012") = 3
			fread(size=2, count=2, stream=ADDRESS, buffer%return="3456") = 2
		E
	done
	traced --capture none --source tracefs --library-calls=read "$OUTPUTS" <<<0123456789
	assert_trace <<<'read(fd=0, buffer=ADDRESS, size=3) = 3'
}

# bats test_tags=host
@test "a slice of Go is read at the return, though its stack has moved" {
	need go
	GOCACHE=$BUILD/go-cache go build -o filler "$SOURCES/filler.go"
	traced -f -qq -e signal=none --probe 'part=./filler:main.fill into:bytes[$retval]' \
		--probe 'whole=./filler:main.fill into%return' ./filler
	assert_line 'part\(into%return="new"\) = 3$'
	assert_line 'whole\(into%return="newer"\) = 3$'
}

# bats test_tags=host
@test "what cannot be read at the return is refused, with the way out" {
	refused 'leave out %return' --probe "$OUTPUTS:fill%return buffer:bytes[\$retval]"
	refused 'both the entry and the return' --probe "$OUTPUTS:fill%entry buffer%return"
	refused 'only memory that an argument' --probe "$OUTPUTS:fill room%return"
	refused 'a filter cannot compare' --probe "$OUTPUTS:fill if buffer:bytes[\$retval] == x"
	refused 'needs BPF' --capture none --source tracefs --probe "$OUTPUTS:fill buffer%return"
}

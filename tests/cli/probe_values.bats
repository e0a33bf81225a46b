#!/usr/bin/env bats
# The values that probes show in real programs: long strings, buffers, C++, Rust and Go.
# shellcheck disable=SC2016,SC2154 # $retval is systrail's, and the helpers set variables

load helpers
load probes

setup() {
	common_setup
	need tracing uprobes
}

# bats test_tags=sanitize,kernels
@test "a string of about a page is cut, and costs neither its hit nor another value" {
	traced -s 8 --probe 'texts:query sql session->id session->user if session->id == 42' "$PROBED/texts" lengths
	assert_count 200 '^query\(sql="S{8}"\.\.\., session->id=42, session->user="S{8}"\.\.\.\)$'
	traced --probe 'texts:query%entry sql[0] w=+0($arg1):x64 a=sql:u8[2] session->used' "$PROBED/texts" lengths
	assert_count 200 "^query\(sql\[0\]='S', w=ADDRESS, a=\[83, 83\], session->used=0\)$"
	"$SYSTRAIL" -o trace -e none -s 100000 --probe 'texts:query%entry sql session->user session->id' "$PROBED/texts" lengths
	assert_count 200 '^query\(sql="S+"\.\.\., session->user="S+"\.\.\., session->id=42\)$' trace
	(($(wc -c <trace) > 200 * 1600))
}

# bats test_tags=kernels
@test "a string is whole at the end of a mapping, and an empty one is not taken for a bad one" {
	traced --probe 'texts:query sql session->id session->user session->code' "$PROBED/texts" places
	assert_trace <<-'E'
		query(sql="at the edge", session->id=1, session->user="ge", session->code="full")
		query(sql="", session->id=0, session->user=NULL, session->code="")
		query(sql=ADDRESS, session->id=<unreadable>, session->user=<unreadable>, session->code=<unreadable>)
	E
}

# bats test_tags=host,sanitize
@test "a filter sees more of a string than is shown, and keeps a hit that it cannot judge" {
	traced -s 4 --record saved --probe 'texts:query session->id if sql ~ "*DROP*"' \
		--probe 'exact=texts:query%entry session->id if sql == "DROP" || sql ~ "X*"' "$PROBED/texts" filters
	output=$(grep -Eo '(query|exact)\(.*\)' <<<"$output" | sort)
	assert_trace <<-'E'
		exact(session->id=0)
		query(session->id=0)
		query(session->id=1)
		query(session->id=3)
	E
	"$SYSTRAIL" -s 4 --replay saved -o replayed
	cmp trace replayed
}

# bats test_tags=sanitize,kernels
@test "bytes[LENGTH] takes its length from an argument, a member or a number" {
	traced -s 9 --probe 'texts:send_bytes buffer:bytes[size] b=buffer:bytes[session->used] c=buffer:bytes[3]' \
		"$PROBED/texts"
	assert_trace <<-'E'
		send_bytes(buffer="one\0two", b="on", c="one")
		send_bytes(buffer="\0\0\0\0\0\0\0\0\0"..., b="", c="\0\0\0")
		send_bytes(buffer=NULL, b=NULL, c=NULL)
	E
	refused 'bytes needs a length' --probe "$PROBED/texts:send_bytes buffer:bytes"
	refused 'the length session is no number' --probe "$PROBED/texts:send_bytes buffer:bytes[session]"
	refused 'cannot be an argument' --probe "$PROBED/texts:main \$retval:bytes[argc]"
}

# bats test_tags=host,sanitize
@test "hidden parameters, hidden results and structs by value leave every argument true" {
	need g++
	for program in "$PROBED"/passing-*; do
		traced --probe "$program:Shape::Shape count" --probe "$program:take heir.held pinned.held after" \
			--probe "$program:spread pair.high pair.third big.third mixed.count after" \
			--probe "$program:make_big seed \$retval.third" \
			--probe "$program:make_pair seed \$retval.high \$retval.third" \
			--probe "$program:make_mixed seed \$retval.count" \
			--probe "$program:greet if title == \"Dr\"" "$program"
		assert_trace <<-'E'
			Shape::Shape(count=4)
			Shape::Shape(count=3)
			take(heir.held=7, pinned.held=5, after=8)
			spread(pair.high=2, pair.third=3, big.third=6, mixed.count=7, after=8)
			make_big(seed=10, retval.third=12) = {...}
			make_pair(seed=20, retval.high=21, retval.third=22) = {...}
			make_mixed(seed=30, retval.count=30) = {...}
			greet(name="Ada Lovelace of London", title="Dr", suffix="!") = "Dr Ada Lovelace of London!"
		E
	done
}

# bats test_tags=host
@test "Rust's strings and slices show their contents" {
	need rustc
	rustc -g -o crate "$SOURCES/crate.rs"
	traced --probe ./crate:crate::label ./crate
	assert_trace <<<'crate::label(name="apple", owned="red ", sizes=[3, 1, 2], kept="!") = "red app!"'
}

# bats test_tags=host,sanitize
@test "Go's calls are timed by goroutine, across threads, a growing stack and a panic" {
	need go
	GOCACHE=$BUILD/go-cache go build -o grow "$SOURCES/grow.go"
	traced -f -qq -e signal=none --record saved --probe './grow:main.[slnfc]*' --probe './grow:main.guard' ./grow
	for id in 1 2 3 4 5 6 7 8; do
		assert_line "main.nap\(id=$id\) += $((1000 + id * (id + 1) / 2)) <(0\.0[$id-9]|0\.[1-9]|[1-9])" trace
	done
	assert_count 145 "main.climb\(depth=[0-9]+\) += [0-9]+ $TIMED" trace
	"$SYSTRAIL" -qq -e signal=none --replay saved -o replayed
	cmp trace replayed
	output=$(sed -E '/climb|nap/d; s/^[0-9]+ +//' <<<"$output")
	assert_trace <<-'E'
		main.label(name="apple", raw="s\0", sizes=[3, -1, 2], count=3, err={...}) = "apples\0"
		main.fail(code=1) = ? <unwound>
		main.guard(code=1)
		main.fail(code=0)
		main.guard(code=0)
		main.start(depth=100, step=2) = 5052
	E
}

# bats test_tags=host
@test "a stripped Go program has its names, and an entry fires once however the stack grows" {
	need go
	GOCACHE=$BUILD/go-cache go build -ldflags='-s -w' -o grow "$SOURCES/grow.go"
	traced -f --probe './grow:main.start $arg1 $arg2' --probe './grow:main.climb%entry' \
		--probe './grow:main.label name=$arg1:bytes[$arg2]' --probe ./grow:runtime.main ./grow
	assert_line 'main.start\(arg1=100, arg2=2\) = 5052$'
	assert_line 'main.label\(name="apple"\)'
	assert_count 145 'main.climb\(\)$'
	assert_count 1 'runtime.main\(\) = \?$'
}

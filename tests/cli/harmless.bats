#!/usr/bin/env bats
# A probed program does what it would have done, and its calls end as they really did.
# shellcheck disable=SC2016,SC2154 # $arg1 is systrail's, and the helpers set variables

load helpers
load probes

LIBC='qsort qsort_r siglongjmp __sigsetjmp pthread_exit pthread_cancel sleep swapcontext setcontext
	getcontext raise vfork _exit backtrace dlsym prctl fflush write strtol malloc'

setup() {
	common_setup
	need tracing uprobes
	echo >line
}

# Writes a probe file for each kind of probe on $1, whose own functions match $2.
write_probes() {
	local name
	echo "$1:$2" >functions
	echo "$1:$2%return" >returns
	echo "$1:*@plt" >calls
	for name in $LIBC; do echo "libc:$name \$arg1"; done >libc
	cat functions returns calls libc >all
}

# same_as_plain STATUS HOW: the last run has left the right output, and was really probed.
same_as_plain() {
	(($1 == 5)) && cmp -s wanted got && grep -Eq ' = -?[0-9]' trace && return
	fail "$2: status $1" "$(diff wanted got)" "$(cat messages; tail -n 20 trace)"
}

# is_unharmed PROGRAM GLOB. A guest is slow, and so takes all kinds of probes at once.
is_unharmed() {
	local program=$PROBED/$1 kinds=(functions returns calls libc) kind wrapper code target
	[[ -e $program ]] || skip "needs $1"
	! in_guest || kinds=(all)
	write_probes "$program" "$2"
	run -5 sh -c "exec '$program' <line >wanted"
	mkfifo gate
	exec 5<>gate
	for kind in "${kinds[@]}"; do
		local tracer=("$SYSTRAIL" -f -o trace -e none --probe-file "$kind")
		for wrapper in '' env; do
			code=0
			"${tracer[@]}" $wrapper "$program" <line >got 2>messages || code=$?
			same_as_plain "$code" "$kind, started ${wrapper:-directly}"
		done
		start sh -c "exec '$program' <gate >got"
		target=$PID
		wait_until grep -qs "$1" "/proc/$target/comm"
		wait_until grep -qs 'libc[.-]' "/proc/$target/maps"
		: >messages
		start "${tracer[@]}" -p "$target" 2>messages
		wait_for_line messages attached
		echo >&5
		finish "$target"
		code=$status
		finish
		same_as_plain "$code" "$kind, attached"
	done
}

# As traced, for a program that waits for a line and exits with 5.
traced_awkward() {
	traced -qq -e signal=none "${@:2}" sh -c '"$0" <line; [ $? = 5 ]' "$PROBED/$1" || return
	output=$(sed -E 's/^[0-9]+ +//' <<<"$output")
}

@test "longjmp, the end of threads, coroutines, signal stacks, vfork and seccomp are unharmed" {
	is_unharmed awkward-c 'awk_*'
}

@test "exceptions and cancellation in C++ are unharmed" {
	is_unharmed awkward-cc 'awk_*'
}

@test "Go with cgo is unharmed" {
	is_unharmed awkward-go '*awk_*'
}

@test "Rust's panics are unharmed" {
	is_unharmed awkward-rs 'awk_*'
}

# bats test_tags=host,sanitize
@test "a tail call has its result, or says that it has none" {
	traced_awkward awkward-c -f --probe "$PROBED/awkward-c:tail_*"
	assert_trace <<-'E'
		tail_inner(value=1) = 2
		tail_direct(value=1) {
		tail_inner(value=11) = 12
		} tail_direct = 12
		tail_import(text="9") = 9
		tail_pointer(value=1) = 4
		tail_pointer(value=2) = ? <tail call>
	E
	traced_awkward awkward-c -f --probe "$PROBED/awkward-c:tail_[dp]*%return" \
		--probe "$PROBED/awkward-c:tail_import%return if ret > 5"
	assert_trace <<-'E'
		tail_direct() = 12
		tail_import() = 9
		tail_pointer() = 4
		+++ missed 1 returns of tail_pointer +++
	E
}

# bats test_tags=host,sanitize
@test "a coroutine's call has its result and its whole duration, and counts once" {
	traced_awkward awkward-c -f --probe "$PROBED/awkward-c:awk_[yr][ie][es]*" --record saved
	assert_count 2 'awk_yield\(id=[01]\) = \? <suspended>$'
	assert_count 2 'awk_yield\(id=(0\) += 10|1\) += 11) <(0\.[1-9]|[1-9])' trace
	assert_count 4 'awk_resume.* = 2[01]$'
	refute_line unwound
	run -0 "$SYSTRAIL" --replay saved --slower-than 100ms
	assert_count 2 'awk_yield.* = 1[01] '
	run -0 "$SYSTRAIL" --replay saved -c
	assert_line ' 2 +awk_yield$'
}

# bats test_tags=host
@test "a library call that never returned has no result" {
	local program
	for program in awkward-{c,cc}{,-no-plt}; do
		traced_awkward "$program" -f --probe "$PROBED/$program:*@plt"
		assert_count 1 'qsort.* = \? <unwound>$'
		assert_count 2 '(pthread_exit|[^u]sleep|^sleep).* = \?( <unwound>)?$'
		assert_count 2 'pthread_join.* = 0$'
		[[ $program == *-cc* ]] || assert_line '^[0-9]+ +\} raise += \? <unwound>$' trace
	done
}

# bats test_tags=host
@test "library calls have their results whichever linker made the program" {
	need g++ mold ld.lld
	for linker in mold lld; do
		g++ -O2 -fuse-ld=$linker -o program "$SOURCES/awkward.cc"
		run -5 "$SYSTRAIL" -o trace -e none --library-calls ./program <line
		assert_count 2 '^puts\(.*"free"\) += 5 ' trace
	done
}

# bats test_tags=host
@test "a line at the place to which a library call returns comes after that call" {
	printf '#include <unistd.h>\nint main(void)\n{\n\tgetppid();\n\treturn 0;\n}\n' >short.c
	gcc -g -o short short.c
	traced --probe './short:getppid@plt' --probe ./short:short.c:5 ./short
	assert_line '^getppid\(\) = [0-9]+$'
	assert_line '^short.c:5\(\)$'
}

# bats test_tags=host
@test "the first call after an attach is timed, though the thread was in a call outside -e" {
	mkfifo gate
	exec 5<>gate
	start sh -c "exec '$PROBED/awkward-c' <gate >/dev/null"
	wait_until is_blocked_in "$PID" 0
	start "$SYSTRAIL" -o trace -e clock_nanosleep -p "$PID" --probe awkward-c:awk_coroutines 2>messages
	wait_for_line messages attached
	echo >&5
	finish
	assert_line "^\} awk_coroutines +$TIMED" trace
}

# bats test_tags=host
@test "code that its program copies gets no breakpoint" {
	need x86_64
	refused 'the program copies that code' --probe "$PROBED/awkward-c:copied"
	run -133 "$SYSTRAIL" -o trace --probe "$PROBED/awkward-c:copied%force" "$PROBED/awkward-c" <line
	need node
	"$SYSTRAIL" --list functions 'node:Builtins_ArrayPush' 2>&1 | grep -qx Builtins_ArrayPush || return 0
	refused 'the program copies that code' --probe node:Builtins_ArrayPush
}

# bats test_tags=host
@test "a debugger keeps its breakpoint" {
	need gdb
	mkfifo gate
	exec 5<>gate
	start sh -c "exec '$PROBED/flow' await <gate"
	target=$PID
	wait_until is_blocked_in "$target" 0
	start gdb -nx -batch -p "$target" -ex 'break *leaf' -ex 'shell touch ready' -ex continue >gdb.log 2>&1
	debugger=$PID
	wait_until test -e ready
	wait_until is_in_state "$target" S
	start "$SYSTRAIL" -o trace -e none -p "$target" --probe 'flow:[al][we]a*' 2>messages
	wait_for_line messages attached
	assert_line 'left out leaf: a debugger has a breakpoint there' messages
	echo >&5
	finish "$debugger"
	assert_line '^Breakpoint 1, leaf' gdb.log
}

# bats test_tags=host
@test "an address that nothing vouches for is refused, unless the spec insists" {
	address=0x$(nm "$PROBED/flow" | awk '$3 == "leaf" {print $1}')
	objcopy -S -R .eh_frame -R .eh_frame_hdr "$PROBED/flow" bare
	refused 'no symbol and no unwind table covers that code' --probe "./bare:$address"
	traced --probe "leaf=./bare:$address%force %di:s32" ./bare
	assert_trace <<<'leaf(%di=6)'
}

# bats test_tags=host
@test "a stripped Go program with cgo is probed rightly when its table lacks the start of the code" {
	need x86_64
	[[ -e $PROBED/awkward-go ]] || skip 'needs go'
	strip -o bare "$PROBED/awkward-go"
	run -0 "$SYSTRAIL" --vars "$PROBED/awkward-go:main.awk_climb"
	read -r offset < <(readelf -SW bare | sed -En 's/.* \.gopclntab +PROGBITS +\w+ (\w+).*/\1/p')
	# Go 1.26 leaves this field empty. An older runtime checks it, so that check is made to return.
	dd if=/dev/zero of=bare bs=1 seek=$((0x$offset + 24)) count=8 conv=notrunc status=none
	check=$(nm "$PROBED/awkward-go" | awk '$3 == "runtime.moduledataverify1" { print $1 }')
	base=$(readelf -lW bare | awk '$1 == "LOAD" { print $3; exit }')
	printf '\xc3' | dd of=bare bs=1 seek=$((0x$check - base)) conv=notrunc status=none
	start "$SYSTRAIL" -f -o trace -e none --probe './bare:main.awk_climb $arg1' \
		sh -c 'exec ./bare <line >/dev/null'
	finish
	assert_equal "$status" 5
	assert_line 'main.awk_climb\(arg1=40\) += 82 ' trace
}

# bats test_tags=core
@test "a probe that cannot be kept to the targets says so" {
	traced -f --probe "$PROBED/libplugin.so:plugin_work" "$PROBED/flow" plug "$PROBED/libplugin.so"
	assert_line 'plugin_work.* = 6$'
	[[ $(uname -r) =~ ^(5\.|6\.([0-9]|1[01])\.) ]] && count=1 || count=0
	assert_count "$count" 'every process that maps .*libplugin.so is slowed' messages
}

# bats test_tags=host
@test "Python, Node, Redis and git are unharmed by probes on every function of libc" {
	need /usr/bin/python3 node redis-server redis-cli git
	# A glob takes 1,000 functions, so there is one for each start of a name that has fewer.
	"$SYSTRAIL" --list functions 'libc:*' |
		sed -E 's/^(__GI_[_a-z]{,3}.|_*[^_]).*/libc:\1* $arg1/' | sort -u >probes
	cat >work <<-'E'
		/usr/bin/python3 -Sc 'import threading; t = threading.Thread(target=print, args=(2**80,)); t.start(); t.join()'
		env -u NODE_EXTRA_CA_CERTS node -e 'try { JSON.parse("{") } catch (e) { require("fs").stat(".", () => console.log(e.name)) }'
		redis-server --port 0 --unixsocket socket --save '' >/dev/null &
		until [ -S socket ]; do sleep 0.1; done
		redis-cli -s socket eval 'return pcall(error) or redis.call("incrby", "n", 7)' 0
		redis-cli -s socket shutdown
		wait $!
		echo $?
		git init -q repository && git -C repository hash-object -w ../work && rm -r repository
	E
	sh -e work >wanted
	timeout 100 "$SYSTRAIL" -f -c -o trace -e none --probe-file probes sh -e work >got 2>messages ||
		fail "status $?" "$(tail messages)"
	diff wanted got
	assert_line ' malloc$' trace
}

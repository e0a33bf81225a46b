#!/usr/bin/env bats
# Stacks of programs in Go, Node and Java.
# bats file_tags=host

load helpers
load engine
load stacks

SOURCES=$ROOT/tests/programs/runtimes
export GOCACHE=$BUILD/go-cache
# Each method of the program is compiled before it runs, and by itself.
JAVA=(java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xcomp -XX:CompileCommand=quiet '-XX:CompileCommand=compileonly,Work::*'
	'-XX:CompileCommand=dontinline,Work::*')

teardown() {
	[[ ! ${TARGET-} ]] || rm -f "/tmp/perf-$TARGET.map"
	common_teardown
}

# The share of a function in the profile in ./trace is above a half.
assert_busy() {
	holds "(.[0].total_ns / 2) as \$half | any(.[1:][]; (.name // \"\" | test(\"$1\")) and .total_ns > \$half)" "${2:-trace}"
}

@test "Go programs lose no caller, stripped or not, wherever they are loaded" {
	need go x86_64
	line=$(grep -n '^func lookup' "$SOURCES/work.go")
	for way in exe: 'exe:-s -w' 'pie:-s -w' 'pie:-s -w -linkmode=external'; do
		go build -buildmode="${way%:*}" -ldflags="${way#*:}" -o work "$SOURCES/work.go"
		"$SYSTRAIL" -f -k -e getppid,mmap -e signal=none --record saved -o trace ./work
		assert_stack getppid '.*Getppid main.inlined main.lookup main.main runtime.main runtime.goexit[^ ]*'
		assert_line "\(main\.lookup\+.*work\.go:${line%%:*}$" trace
		assert_stack ', 10737[0-9]+, PROT_NONE' \
			'.* runtime.systemstack[^ ]* .*runtime.mallocgc .*main.reserve main.main .*goexit[^ ]*'
	done
	rm work
	"$SYSTRAIL" -f -k -e getppid,mmap -e signal=none --replay saved -o again
	cmp trace again
}

@test "a Go program's crash and its probes have stacks" {
	need go uprobes x86_64
	go build -o work "$SOURCES/work.go"
	run "$SYSTRAIL" -f -k -e none -e signal=SEGV --probe ./work:main.lookup -o trace ./work crash
	assert_stack 'main.lookup\(' 'main.lookup main.main runtime.main runtime.goexit[^ ]*'
	assert_stack SIGSEGV 'main.store main.main runtime.main runtime.goexit[^ ]*'
}

@test "a stack leads from C into the goroutine that called it" {
	need go x86_64
	go build -ldflags=-w -o bridge "$SOURCES/bridge.go"
	"$SYSTRAIL" -f -k -e getppid -e signal=none -o trace ./bridge
	assert_stack getppid 'getppid in_c .*runtime.asmcgocall[^ ]* runtime.cgocall .*main.cross main.main .*goexit[^ ]*'
}

@test "Node's busy loop and its blocked call reach their functions, and then the event loop" {
	need node x86_64
	mkfifo orders
	start node --perf-basic-prof --interpreted-frames-native-stack "$SOURCES/work.js"
	TARGET=$PID
	wait_until is_blocked_in "$TARGET" 0
	attach -k -p "$TARGET"
	wait_for_line trace '\(_start\+|unknown'
	assert_stack '^read' '.*awaitOrder .*serve .*uv_run .*_start'
	echo order >orders
	finish "$TRACER"
	rm orders "/tmp/perf-$TARGET.map"
	echo order >orders
	"$SYSTRAIL" --report profile --json -o trace node --perf-basic-prof "$SOURCES/work.js" 2>messages
	TARGET=$(<pid)
	assert_busy spin
	assert_busy '^uv_run'
	assert_equal "$(<messages)" ''
}

@test "Node without a map has whole stacks, and one message on how to get names" {
	need node x86_64
	echo order >orders
	"$SYSTRAIL" --report profile --json -o trace node "$SOURCES/work.js" 2>messages
	assert_busy '^uv_run'
	assert_count 1 'perf-basic-prof' messages
}

@test "Java's blocked call reaches its method, and stacks end where a frame pointer may be missing" {
	need javac x86_64
	javac -d . "$SOURCES/Work.java"
	mkfifo orders
	exec 5<>orders
	is_reading() { grep -qs '^0 0x[0-9a-f]* 0x[0-9a-f]* 0x7 ' "/proc/$TARGET/task"/*/syscall; }
	for pointers in + -; do
		start "${JAVA[@]}" "-XX:${pointers}PreserveFramePointer" Work
		TARGET=$PID
		wait_until is_reading
		[[ $pointers == - ]] || jcmd "$TARGET" Compiler.perfmap
		attach -f -k -e read -p "$TARGET"
		wait_for_line trace 'start_thread|clone|unknown'
		echo order >&5
		finish "$TRACER"
		[[ $pointers == - ]] || assert_stack 'read\(' '.*Work.awaitOrder.*Work.main.*JavaMain .*clone3?'
		rm -f "/tmp/perf-$TARGET.map"
	done
	assert_stack 'read\(' '.*readBytes( \?)+ \.\.\.'
	assert_each messages <<-E
		jcmd $TARGET Compiler.perfmap
		-XX:\+PreserveFramePointer
	E
}

@test "a map that Java writes at its exit names the whole profile, also in a replay" {
	need javac x86_64
	javac -d . "$SOURCES/Work.java"
	echo order >orders
	"$SYSTRAIL" --report profile --json --record saved -o trace "${JAVA[@]}" -XX:+PreserveFramePointer \
		-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit Work 2>messages
	TARGET=$("$SYSTRAIL" --replay saved --json -o /dev/stdout | jq -s '.[0].pid')
	rm "/tmp/perf-$TARGET.map"
	assert_busy 'Work.spin'
	assert_busy 'Work.main'
	assert_equal "$(<messages)" ''
	"$SYSTRAIL" --replay saved --report profile --json -o again
	cmp trace again
	"$SYSTRAIL" --replay saved --report folded -o folded
	assert_line 'Work.main[^;]*;[^;]*Work.spin[^;]* [0-9]+$' folded
}

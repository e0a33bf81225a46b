#!/usr/bin/env bats
# User stacks, samples and watchpoints, on a program without frame pointers.

load helpers
load engine
load stacks

FRAMES=$PROGRAMS/frames

# bats test_tags=sanitize,kernels
@test "a call's stack reaches the start of the program, with inlined functions and lines" {
	"$SYSTRAIL" -k -e getppid -o trace "$FRAMES" outer
	assert_stack '^getppid' "getppid inner middle outer $TO_THE_START"
	line=$(grep -n '^	middle();' "$ROOT/tests/programs/frames.c")
	assert_line "^ > .*/frames\(outer\+0x[0-9a-f]+\) \[0x[0-9a-f]+\] at .*frames\.c:${line%%:*}$" trace
	assert_line '^ > .*/frames\(middle\) .* \(inlined\)$' trace
}

# bats test_tags=host
@test "stripped system programs have exactly the frames that strace finds" {
	need strace
	frames() { sed -En '/\(inlined\)$/d; s/^ > ([^(]*)\(.*\) \[(0x[0-9a-f]+)\].*/\1 \2/p' "$1"; }
	for command in 'ls -l /usr' 'find /etc/apt' 'sort /etc/passwd' 'tar cf /dev/null /etc/apt'; do
		# shellcheck disable=SC2086 # the words of the command
		"$SYSTRAIL" -k -e openat,close,read,write -o ours $command >/dev/null 2>&1
		# shellcheck disable=SC2086
		strace -k -e openat,close,read,write -o theirs $command >/dev/null 2>&1
		(($(frames theirs | wc -l) > 100))
		diff <(frames theirs) <(frames ours)
	done
}

# bats test_tags=kernels,core
@test "stacks lead through signal handlers and the vdso" {
	"$SYSTRAIL" -k -e getppid -o trace "$FRAMES" interrupted
	assert_stack '^getppid' "getppid inner handler .*(raise|gsignal) interrupted $TO_THE_START"
	"$SYSTRAIL" -k -e clock_gettime -o trace "$FRAMES" through_vdso
	# On arm64 the kernel builds its vdso without tables.
	if has arm64; then rest='\.\.\.'; else rest="through_vdso $TO_THE_START"; fi
	assert_stack '^clock_gettime' ".*clock_gettime $rest"
	assert_line '^ > \[vdso\]' trace
}

# bats test_tags=kernels
@test "a handler on an alternate stack leads to the code that was interrupted" {
	"$SYSTRAIL" -k -e getppid -o trace "$FRAMES" interrupted_aside
	assert_stack '^getppid' "getppid inner handler .*(raise|gsignal) interrupted_aside $TO_THE_START"
}

# bats test_tags=host,sanitize
@test "code without tables is followed by its instructions, with frame pointers or without" {
	need x86_64
	for flags in '-O0' '-O2 -fno-omit-frame-pointer' '-O2 -fomit-frame-pointer'; do
		# shellcheck disable=SC2086 # the words of the flags
		cc $flags -D_GNU_SOURCE -fno-asynchronous-unwind-tables -fno-optimize-sibling-calls \
			-o bare "$ROOT/tests/programs/frames.c"
		"$SYSTRAIL" -k -e getppid --record saved -o trace ./bare interrupted
		assert_stack '^getppid' "getppid inner handler .*(raise|gsignal) interrupted $TO_THE_START"
		"$SYSTRAIL" -k --replay saved -o again
		cmp trace again
		"$SYSTRAIL" --sample=5000 -e none -o trace ./bare busy
		output=$(grep -A2 --no-group-separator '(burn+' trace)
		assert_line '\(main\+'
		refute_line 'bare\(([^bm]|\))|unknown'
	done
}

# bats test_tags=host
@test "stacks lead through musl, which has neither tables nor frame pointers" {
	need x86_64 musl-gcc
	musl-gcc -O2 -D_GNU_SOURCE -fno-optimize-sibling-calls -o small "$ROOT/tests/programs/frames.c"
	"$SYSTRAIL" -k -e getppid -o trace ./small interrupted
	assert_stack '^getppid' 'getppid inner handler .*raise interrupted main( \?)* \.\.\.'
	"$SYSTRAIL" -k -e nanosleep,clock_nanosleep -o trace ./small mixed
	assert_stack 'tv_nsec=60000000' '.*usleep slow_and_failing mixed main( \?)* \.\.\.'
}

# bats test_tags=host
@test "a library call has its callers" {
	need uprobes
	"$SYSTRAIL" -k -e none --library-calls=getppid -o trace "$FRAMES" outer
	assert_stack '^getppid' "(getppid |\\? )?inner middle outer $TO_THE_START"
}

# bats test_tags=host
@test "a process whose first thread has ended has stacks after an attach" {
	start "$FRAMES" leaderless
	target=$PID
	wait_until is_in_state "$target" Z
	attach -f -k -e getppid -p "$target"
	touch go
	finish "$TRACER"
	assert_stack 'getppid' 'getppid inner middle outer on_cue heir [^ ]+ [^ .]+'
}

# bats test_tags=kernels
@test "a process that ran under another root has its stack after it has gone" {
	mkdir root
	cp "$FRAMES-static" root/program
	"$SYSTRAIL" -k -e getppid -o trace chroot root /program outer
	assert_stack '^getppid' 'getppid inner middle outer main .*_start'
}

# bats test_tags=host
@test "code that was moved to other memory at its own address keeps its names" {
	start "$FRAMES" moved
	target=$PID
	wait_until test -e ready
	refute_line 'r-xp.*/frames$' "/proc/$target/maps"
	attach -k -e access -p "$target"
	wait_for_line trace '_start\+'
	assert_stack '^access' "access wait_for_cue moved $TO_THE_START"
}

# bats test_tags=host
@test "a 32-bit program has whole stacks" {
	need x86_64
	start "$SYSTRAIL" -k -e getppid,access -o trace "$FRAMES-32" on_cue
	wait_for_line trace wait_for_cue
	touch go
	finish
	assert_stack '^getppid' ".*getppid inner middle outer on_cue $TO_THE_START"
}

# bats test_tags=host
@test "a stack that is deeper than the copy says so" {
	"$SYSTRAIL" -k -e getppid -o trace "$FRAMES" too_deep
	assert_stack '^getppid' 'getppid inner( descend){50,} \.\.\.'
	"$SYSTRAIL" -k --json -e getppid -o trace "$FRAMES" too_deep
	assert_line '"stack_cut":true' trace
}

# bats test_tags=host
@test "code from a compiler at run time is named from its map for perf, in the order of time" {
	start "$SYSTRAIL" -k -e getppid --record saved -o trace "$FRAMES" compiled
	wait_for_line trace 'Script::successor'
	touch go
	finish
	assert_stack '^getppid' 'getppid inner Script::hot loop compiled .*'
	assert_count 1 'Script::successor' trace
	"$SYSTRAIL" -k -e getppid --replay saved -o again
	cmp trace again
}

# bats test_tags=kernels
@test "probes and tracepoints have stacks, also under a probe of the return" {
	need uprobes
	"$SYSTRAIL" -k -e getppid --probe "$FRAMES:outer" --probe "$FRAMES:inner" -o trace "$FRAMES" outer
	assert_stack 'outer\(\)' "outer $TO_THE_START"
	assert_stack 'inner\(\)' "inner middle outer $TO_THE_START"
	assert_stack 'getppid\(\)' "getppid inner middle outer $TO_THE_START"
	"$SYSTRAIL" -k -e none --event signal:signal_generate -o trace "$FRAMES" interrupted
	assert_stack '^signal:' ".*(raise|gsignal) interrupted $TO_THE_START"
}

@test "a kernel probe has the stack of the program that led there" {
	need kprobes
	"$SYSTRAIL" -k -e none --probe __task_pid_nr_ns -o trace "$FRAMES" outer
	assert_line '^ > .*/frames\(inner\+' trace
}

@test "-Z and --slower-than give stacks to the calls that they show" {
	"$SYSTRAIL" -k -Z -e close -o trace "$FRAMES" mixed
	assert_stack '^close\(-1' "_*close slow_and_failing mixed $TO_THE_START"
	"$SYSTRAIL" -k --slower-than 50ms -e clock_nanosleep -o trace "$FRAMES" mixed
	assert_stack 'tv_nsec=60000000' ".*usleep slow_and_failing mixed $TO_THE_START"
}

# bats test_tags=host
@test "a program whose file was replaced is named from the file that runs" {
	cp "$FRAMES" program
	start ./program on_cue
	target=$PID
	wait_until test -e ready
	cp "$SCENES" other
	mv other program
	attach -k -e getppid,access -p "$target"
	wait_for_line trace wait_for_cue
	touch go
	finish "$TRACER"
	assert_stack '^getppid' "getppid inner middle outer on_cue $TO_THE_START"
}

# bats test_tags=host
@test "a program in a mount namespace of its own is named from its own files" {
	mkdir box
	cp "$SCENES" box/program
	start "$SYSTRAIL" -f -k -e getppid,access -o trace unshare -m sh -c \
		"mount -t tmpfs none box && cp '$FRAMES' box/program && exec box/program on_cue"
	wait_for_line trace wait_for_cue
	touch go
	finish
	output=$(sed -n '/box\/program/,$p' trace | stack_of getppid -)
	assert_line "^getppid inner middle outer on_cue $TO_THE_START$"
}

# bats test_tags=host
@test "lost mappings are counted, and names are right again afterwards" {
	PLUGIN=$BUILD/tests/probed/libplugin.so start taskset -c 0 "$FRAMES" after_many_mappings
	target=$PID
	wait_until test -e ready
	attach -k -e getppid,access -p "$target"
	kill -STOP "$TRACER"
	touch go
	wait_until test -e loaded
	kill -CONT "$TRACER"
	wait_for_line trace '^access\("again"'
	touch again
	finish "$TRACER"
	assert_line '^\+\+\+ lost [0-9]+ .*mappings' trace
	assert_stack '^getppid' ".*getppid hidden_helper plugin_work after_many_mappings $TO_THE_START"
}

# bats test_tags=sanitize,kernels
@test "threads that are blocked at the attach show their stacks at once" {
	start "$FRAMES" stuck
	target=$PID
	wait_until test -e ready
	all_asleep() { for task in "/proc/$target/task"/*; do is_in_state "${task##*/}" S || return; done; }
	wait_until all_asleep
	attach -f -k -p "$target"
	wait_for_line trace 'sleeper\+'
	wait_for_line trace '_start\+'
	assert_stack 'futex\(' ".* stuck $TO_THE_START"
	assert_stack 'clock_nanosleep\(' '.*sleep sleeper [^ ]+ [^ .]+'
}

# bats test_tags=host,sanitize
@test "a replay prints the same stacks, samples and accesses when the program is gone" {
	for words in '-e getppid ./program interrupted' '--sample -e none ./program busy' \
		'-e none --watch balance ./program account'; do
		cp "$FRAMES" program
		# shellcheck disable=SC2086 # the words of the options
		"$SYSTRAIL" -f -k --record saved -o trace $words
		assert_line '/program\(main\+' trace
		rm program
		"$SYSTRAIL" -f -k --replay saved -o again
		cmp trace again
	done
}

# bats test_tags=kernels
@test "samples come at the rate that was asked for, with whole stacks" {
	milliseconds=$("$SYSTRAIL" --sample=200 -e none -o trace "$FRAMES" busy)
	samples=$(count_lines '^ > .*\(busy\+' trace)
	((samples >= 45 && samples <= milliseconds / 5 + 5)) || fail "$samples samples in $milliseconds ms"
	assert_line '^[0-9]+ +sample\(period_ns=5000000\)$' trace
	assert_count "$samples" '^ > .*\(burn\+' trace
	refute_line 'stack is unknown' <(grep -A4 '(busy+' trace)
}

# bats test_tags=sanitize,kernels
@test "a watchpoint shows who wrote, later threads included, and only true values" {
	"$SYSTRAIL" -e none --watch balance --watch ratio -o trace "$FRAMES" account
	line=$(grep -n 'balance -= amount' "$ROOT/tests/programs/frames.c")
	assert_count 3 "watch:balance\(.*by=withdraw, at=.*frames\.c:${line%%:*}\)$" trace
	assert_count 4 'watch:' trace
	assert_line '^[0-9]+ +watch:balance\(by=withdraw' trace
	assert_equal "$(awk '/watch:balance/ { print $1 }' trace | sort -u | wc -l)" 2
	# The value is read just after the access, and only x86 stops there.
	has arm64 || assert_each trace <<-'E'
		watch:balance\(value=70,
		watch:balance\(value=-20,
		watch:ratio\(value=-2\.5, by=account,
	E
}

# bats test_tags=host
@test "a watchpoint on a running process shows reads too, with stacks" {
	start "$FRAMES" account_on_cue
	target=$PID
	wait_until test -e ready
	attach -k -e none --watch balance:rw -p "$target"
	touch go
	finish "$TRACER"
	assert_stack 'by=audit' "audit account account_on_cue $TO_THE_START"
	assert_line '\(thief\+' trace
}

# bats test_tags=host
@test "a library's variable is watched where the program has its copy" {
	"$SYSTRAIL" -e none --watch libc.so.6:optind -o trace ls -l -d / >/dev/null 2>messages
	assert_line 'watch:optind\(value=(0x)?3,' trace
	assert_equal "$(<messages)" ""
}

# bats test_tags=host
@test "a watchpoint that cannot be set is refused with the cause" {
	run -1 "$SYSTRAIL" --watch balanse "$FRAMES" account
	assert_line "no global variable 'balanse'.*balance"
	run -1 "$SYSTRAIL" --watch letters "$FRAMES" account
	assert_line 'covers 1, 2, 4 or 8 bytes, not 64'
	run -1 "$SYSTRAIL" --watch 0x1001/4 "$FRAMES" account
	assert_line 'must be aligned at a multiple of 4'
	run -1 "$SYSTRAIL" --watch=0x{1,2,3,4,5}000 "$FRAMES" account
	assert_line "cannot watch '0x5000': the processor has only four watchpoints"
}

@test "kill -9 leaves none of the probes that stacks are taken at" {
	need uprobes
	start "$FRAMES" on_cue
	target=$PID
	wait_until test -e ready
	attach -k --sample --watch balance --probe "$FRAMES:inner" -p "$target"
	instance=$(instance_of "$TRACER")
	assert_line "$instance/.*_stack " "$TRACEFS/dynamic_events"
	kill -KILL "$TRACER"
	within_the_promise is_cleaned_up "$instance"
}

# bats test_tags=host
@test "a program that is overwritten in place gets its new names, also in a replay" {
	for name in alpha bravo; do
		gcc -o $name -x c - <<<"int getppid(); int $name(void) { return getppid(); } int main(void) { return !$name(); }"
	done
	"$SYSTRAIL" -f -k -e getppid -o trace --record saved sh -c 'cp alpha app; ./app; sleep 1; cp bravo app; ./app'
	assert_count 1 '\(alpha\+' trace
	assert_count 1 '\(bravo\+' trace
	"$SYSTRAIL" --replay saved -k -o replayed
	cmp trace replayed
}

# bats test_tags=host
@test "a sample between a function's last pop and its return has all its callers" {
	need x86_64
	cat >popped.c <<-'END'
		void linger(void);
		__asm__(".type linger, @function; linger: .cfi_startproc; push %rbp; .cfi_def_cfa_offset 16; .cfi_offset 6, -16;"
			"pop %rbp; .cfi_def_cfa_offset 8; mov $200000000, %ecx; 1: dec %ecx; jne 1b; ret;"
			".cfi_endproc; .size linger, . - linger");
		static void outer(void) { linger(); }
		int main(void) { outer(); }
	END
	cc -O0 -o popped popped.c
	"$SYSTRAIL" --sample -e none -o trace ./popped
	output=$(grep -A2 --no-group-separator '(linger+' trace)
	assert_line '\(main\+'
	refute_line unknown
}

#!/usr/bin/env bats
# The capture by BPF, and what serves in its place.

load helpers
load engine

CAPTURE=$PROGRAMS/capture

# bats test_tags=sanitize,kernels,core
@test "buffers of 64 KiB and lists of 1,024 vectors are whole, at their real length" {
	"$SYSTRAIL" -s 65536 -e pwrite64,pread64,writev -o trace "$CAPTURE" large
	tr -s a <trace >short
	assert_count 1 '^pwrite64\([0-9]+, "aend", 65536, 0\) += 65536' short
	assert_count 1 '^pread64\([0-9]+, "aend", 65636, 0\) += 65536' short
	assert_equal "$(grep aend trace | cut -d '"' -f 2 | wc -c)" $((2 * 65537))
	assert_equal "$(grep -o '"<[0-9]*>"' trace | tr -d '"<>')" "$(seq 0 1023)"
}

# bats test_tags=sanitize,kernels
@test "memory at the edge of a mapping or on an untouched page is shown, and no more" {
	"$SYSTRAIL" -a0 -e chdir,write -o trace "$CAPTURE" edges
	assert_each trace <<-'END'
		^chdir\("/missing/last"\)
		^write\(900, "last", 4\)
		^chdir\("/missing/\\320\\277\\321\\203\\321\\202\\321\\214/\\351\\201\\223"\)
		^chdir\(0x[0-9a-f]+000\) = -1 EFAULT
		^chdir\("/missing/untouched"\)
	END
}

# shellcheck disable=SC2016 # the trace has the dollar sign
@test "int \$0x80 in a 64-bit program is an i386 call, under a short list too" {
	[[ $HOSTTYPE == x86_64 ]] || skip "needs x86-64"
	"$SYSTRAIL" -o trace "$CAPTURE" int80 3
	assert_count 3 '^chdir\("/missing/low"\) += -1 ENOENT' trace
	assert_count 3 '^chdir\("/missing/native"\) += -1 ENOENT' trace
	for source in tracefs bpf; do
		run -0 "$SYSTRAIL" --source "$source" -e chdir "$CAPTURE" int80 100
		assert_count 100 '^chdir\("/missing/low"\)'
		assert_count 100 '^chdir\("/missing/native"\)'
	done
}

# bats test_tags=sanitize,kernels,core
@test "so it is without BPF, and a 64-bit call of the same number keeps its name" {
	need x86_64
	for capture in none tracefs; do
		"$SYSTRAIL" --capture $capture -e chdir,brk --event syscalls:sys_enter_clock_nanosleep \
			-o trace "$CAPTURE" int80 20
		assert_count 40 '^chdir\(.* = -1 ENOENT' trace
		refute_line '^brk.* = -1|unfinished' trace
		"$SYSTRAIL" --capture $capture --record both.dat -o trace "$CAPTURE" both-abis 50
		for line in 'getpid\(\) += [0-9]' 'writev\(900, .* EBADF' 'write\(900, .* EBADF' \
			'stat\(.* ENOENT' 'readlink\(.* ENOENT' 'creat\(.* ENOENT' 'rt_sigaction\(SIGHUP, NULL' \
			'create_module\(.* ENOSYS' 'getrandom\(.*, 0, 0\) += 0' 'syscall_0x163\(.* ENOSYS'; do
			assert_count 50 "^$line" trace
		done
		assert_count 1 '^nanosleep\(' trace
		assert_count 1 '^rt_sigtimedwait\(.* EAGAIN' trace
		"$SYSTRAIL" --replay both.dat | cmp - trace
	done
}

# bats test_tags=kernels
@test "and so it is when it was blocked before the attach" {
	need x86_64
	start "$CAPTURE" pause32
	target=$PID
	wait_until is_blocked_in "$target" 29
	for options in --source=bpf --source=tracefs --capture=none; do
		attach "$options" -e pause,shmget -p "$target"
		wait_for_line trace '^pause\('
		kill -INT "$TRACER"
		finish "$TRACER"
		refute_line shmget trace
	done
}

@test "and when it is the first call after an attach without BPF" {
	need x86_64
	for calls in all getpid,writev; do
		start "$CAPTURE" getpid32
		target=$PID
		wait_until is_blocked_in "$target" 128
		attach --capture none -e $calls -p "$target"
		[[ $calls != all ]] || wait_for_line trace '^rt_sigtimedwait'
		sleep 0.3
		kill -USR1 "$target"
		finish "$TRACER"
		assert_line '^getpid\(\)' trace
	done
}

# bats test_tags=kernels
@test "no 64-bit call is taken for a 32-bit one at an attach, or after a loss" {
	need x86_64
	start dd if=/dev/zero of=/dev/null bs=1
	has_written() { ! grep -qx 'wchar: 0' "/proc/$PID/io"; }
	wait_until has_written
	# On a slow machine, the target may get no CPU in so short a trace.
	for ((tries = 0, rounds = 0; rounds < 8 && tries < 40; tries++)); do
		"$SYSTRAIL" -qq --capture none --buffer-size 64K --duration 30ms -p "$PID" -o trace 2>messages
		! grep -q '^write(1, ' trace || rounds=$((rounds + 1))
		assert_equal "$(grep -vE '^(<\.\.\. )?(read|write)[( ]|^\+\+\+ lost' trace)" ''
	done
	assert_equal "$rounds" 8
}

# bats test_tags=host
@test "nor is one that has no witness, where its exit is lost" {
	need x86_64
	"$SYSTRAIL" -c --capture tracefs --buffer-size 16K -o summary "$CAPTURE" unwitnessed 100000 2>messages
	assert_line ' chdir$' summary
	refute_line '32 bit' summary
}

# bats test_tags=kernels
@test "nothing is copied of a call that is left out, or of a process that is not traced" {
	"$SYSTRAIL" -e chdir --record alone "$CAPTURE" family
	assert_equal "$(grep -aoE '(named|written) by the [a-z]{5}' alone)" 'named by the paren'
	"$SYSTRAIL" -f -e write --record both "$CAPTURE" family
	assert_equal "$(grep -aoE 'written by the [a-z]{5}' both | sort | xargs)" \
		'written by the child written by the paren'
}

@test "the capture follows an exec from a thread, and works inside a pid namespace" {
	unshare --pid --fork --mount-proc "$SYSTRAIL" -f -e chdir,execve -o trace "$CAPTURE" thread-exec
	assert_line 'execve\("/proc/self/exe", \["capture", "family"\]' trace
	assert_count 1 'chdir\("/named by the child"' trace
	assert_count 1 'chdir\("/named by the parent"' trace
}

# bats test_tags=sanitize,kernels
@test "a full ring is counted and shown, and no buffer goes to the wrong call" {
	start "$CAPTURE" numbered 3000
	target=$PID
	wait_until test -e ready
	attach --source tracefs --buffer-size 1M -s 2000 -e pwrite64 -p "$target"
	kill -STOP "$TRACER"
	wait_until is_in_state "$TRACER" T
	: >go
	finish "$target"
	kill -CONT "$TRACER"
	finish "$TRACER"
	read -r whole bare wrong lost < <(awk '
		/^pwrite64\(900, "/ { whole++; if (substr($2, 2) + 0 != $(NF - 7) + 0) wrong++ }
		/^pwrite64\(900, 0x/ { bare++ }
		/^\+\+\+ lost/ { lost += $3 }
		END { print whole + 0, bare + 0, wrong + 0, lost + 0 }' trace)
	((whole > 100 && bare > 100))
	assert_equal "$((whole + bare)) $wrong $lost" "3000 0 $bare"
	assert_line "lost $lost capture" messages
}

has_no_bpf_object() {
	local kind id
	while read -r kind id; do
		! bpftool "${kind%_id:}" show id "$id" >/dev/null 2>&1 || return
	done <"$1"
}

@test "kill -9 leaves no BPF program, map or link" {
	need bpftool
	start sleep 100
	attach -p "$PID"
	grep -hE '^(prog|map|link)_id:' "/proc/$TRACER/fdinfo"/* | sort -u >objects
	assert_line ^prog_id objects
	assert_line ^map_id objects
	run ! has_no_bpf_object objects
	kill -KILL "$TRACER"
	wait_until has_no_bpf_object objects
}

@test "without the right to BPF, tracefs serves and the user is told once" {
	limited=(setpriv '--bounding-set=-sys_admin,-bpf,-perfmon' "$SYSTRAIL")
	run -0 "${limited[@]}" -f -e chdir "$CAPTURE" family
	assert_count 1 '^systrail: cannot capture by BPF: the kernel does not allow it'
	assert_count 1 '^systrail: capturing by tracefs, which is slower'
	assert_count 2 'chdir\(.* = -1 ENOENT'
	if has eprobes || has user_copies; then assert_count 2 'chdir\("/named by the'; fi
	run -0 "${limited[@]}" --capture=tracefs -e chdir "$CAPTURE" family
	refute_line BPF
	run -1 "${limited[@]}" --capture=bpf touch ran
	assert_count 1 '^systrail: cannot capture by BPF: '
	[[ ! -e ran ]]
	run -0 "${limited[@]}" --doctor
	assert_line '^  every argument, in and out +no +the kernel does not allow it'
}

# bats test_tags=kernels,abilities
@test "--doctor sees BPF work, and --capture=none copies nothing" {
	run -0 "$SYSTRAIL" --doctor
	assert_line '^  every argument, in and out +yes$'
	run -0 "$SYSTRAIL" --capture=none -e chdir,write "$CAPTURE" family
	assert_count 1 '^chdir\(0x'
	assert_count 1 '^write\(900, 0x'
}

is_single_threaded() {
	local threads=("/proc/$1/task"/*)
	((${#threads[@]} == 1))
}

# bats test_tags=kernels
@test "the input of a call that was blocked already is never shown as true if it may have changed" {
	start "$CAPTURE" sleep 0
	wait_until is_in_state "$PID" S
	attach -p "$PID"
	wait_for_line trace '^nanosleep\(\{tv_sec=100, tv_nsec=7\},'
	rm messages trace
	start "$CAPTURE" sleep 1
	wait_until test -e changed
	wait_until is_single_threaded "$PID"
	attach -p "$PID"
	wait_for_line trace '^nanosleep\(0x'
	rm messages trace changed
	start "$CAPTURE" sleep 2
	target=$PID
	wait_until test -e changed
	wait_until is_single_threaded "$PID"
	attach -p "$PID"
	wait_for_line trace '^nanosleep\(\{tv_sec=999, tv_nsec=7\} /\* as of the attach \*/,'
	kill "$target"
	wait_for_line trace 'killed by SIGTERM'
	refute_line 'as of the attach.*as of the attach' trace
}

# bats test_tags=sanitize,kernels
@test "-y and -P go by the file, however its descriptor came and whatever became of it" {
	need strace
	mkdir real
	ln -s real link
	for tool in strace "$SYSTRAIL"; do
		: >real/file
		"$tool" -a0 -y -e lseek -o trace "$CAPTURE" files
		sed -E 's/ <[0-9.]+>$//; s/(socket:\[|#)[0-9]+/\1/' trace >"${tool##*/}.txt"
	done
	assert_line "^lseek\([0-9]+<$PWD/real/moved>\(deleted\), 5" systrail.txt
	diff strace.txt systrail.txt
	: >real/file
	run -0 "$SYSTRAIL" -qq -e lseek -P "$PWD/real/file" "$CAPTURE" files
	assert_equal "$(cut -d ' ' -f 2 <<<"$output" | xargs)" '1, 2, 3,'
}

# bats test_tags=sanitize,kernels,core
@test "-yy shows both ends of each kind of socket, live and in a replay" {
	"$SYSTRAIL" -qq -yy -e lseek -o trace --record trace.dat "$PROGRAMS/socket_ends" >expected
	assert_count 2 '<TCP:.*->' expected
	assert_count 6 '<(UNIX|NETLINK):' expected
	diff expected <(sed 's/, 0, SEEK_SET).*//' trace)
	"$SYSTRAIL" --replay trace.dat -qq -yy -o replayed
	diff trace replayed
}

# bats test_tags=host
@test "after a loss, -P still knows a file that stayed open, with either capture" {
	for capture in bpf tracefs; do
		rm -f ready go flooded messages trace
		start "$CAPTURE" flood 100000
		target=$PID
		wait_until test -e ready
		attach --capture "$capture" --buffer-size 256K -y -P "$PWD/data" -p "$target"
		kill -STOP "$TRACER"
		: >go
		wait_until test -e flooded
		kill -CONT "$TRACER"
		wait_for_line trace "^lseek\([0-9]+<$PWD/data>"
		assert_line '^\+\+\+ lost [0-9]+ records' trace
		kill -KILL "$target"
		finish "$TRACER"
	done
}

# bats test_tags=host
@test "a recording made without -y names files by their real paths in a replay" {
	mkdir real
	ln -s real link
	: >real/file
	"$SYSTRAIL" --record trace.dat "$CAPTURE" files
	run -0 "$SYSTRAIL" --replay trace.dat -y -e lseek
	assert_line "^lseek\([0-9]+<$PWD/real/file>, 1,"
}

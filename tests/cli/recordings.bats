# --record and --replay.
# shellcheck disable=SC2016,SC2154 # the inner shells expand their own words; bats sets $stderr
load helpers

JOBS=$PROGRAMS/report_jobs

# bats test_tags=sanitize,kernels
@test "a replay prints the bytes of the live run, with no rights and without the binary" {
	need tracing uprobes setpriv
	cp "$JOBS" jobs
	"$SYSTRAIL" -f -tt -y -k --probe ./jobs:outer --probe ./jobs:inner --event task:task_rename \
		--record trace.dat -o live ./jobs counts nested tree hostile
	rm jobs data
	assert_equal "$(stat -c %a trace.dat)" 600
	assert_count 251 ' getppid\(' live
	assert_count 3 '\} inner ' live
	setpriv --bounding-set=-all --inh-caps=-all env TZ=UTC-7 \
		"$SYSTRAIL" -f -tt -y -k --replay trace.dat -o again
	cmp live again
}

# bats test_tags=host
@test "JSON and reports replay to the same bytes, and a replay can filter further" {
	need tracing
	local how
	for how in --json -C '--report processes' '--report top' '--report timeline'; do
		# shellcheck disable=SC2086
		"$SYSTRAIL" -f $how --record trace.dat -o live "$JOBS" counts tree
		# shellcheck disable=SC2086
		"$SYSTRAIL" -f $how --replay trace.dat -o again
		cmp live again
	done
	run -0 "$SYSTRAIL" --replay trace.dat -Z -qq -e openat -e signal=none
	assert_count 7 '/no/such/file'
	assert_count 7 .
}

# bats test_tags=sanitize,kernels
@test "a thinned recording holds nothing of the memory of a call that is hidden" {
	need tracing
	job='/bin/true "argument$((6 * 7))"; echo "buffer$((6 * 7))" >"path$((6 * 7))"; cd /missing || :'
	"$SYSTRAIL" -f --record all.dat sh -c "$job" 2>/dev/null
	assert_equal "$(grep -aoE '(argument|buffer)42' all.dat | sort -u | xargs)" 'argument42 buffer42'
	"$SYSTRAIL" --replay all.dat -f -e chdir --record later.dat
	for source in tracefs bpf; do
		"$SYSTRAIL" --source "$source" -f -Z --record "$source.dat" sh -c "$job" 2>/dev/null
	done
	for name in later tracefs bpf; do
		run -0 "$SYSTRAIL" --replay "$name.dat" -f
		assert_line 'chdir\("/missing"\)'
		refute_line '(argument|buffer)42' "$name.dat"
	done
}

# bats test_tags=kernels
@test "no byte of an untraced program's path lies between the records of --name" {
	need tracing bpf
	stranger=$(printf 'Q%.0s' {1..200}) name=wanted$$
	cp /bin/true "$stranger"
	cp /bin/true "$name"
	start "$SYSTRAIL" --name "$name" --record trace.dat 2>messages
	wait_for_line messages waiting
	taskset 1 sh -c 'for slashes in / // /// //// ///// ////// /////// ////////; do "./$0"; ".$slashes$1"; done' \
		"$stranger" "$name"
	kill "$PID"
	finish
	run -0 "$SYSTRAIL" --replay trace.dat -f
	assert_count 8 'exited with 0'
	refute_line QQQQ trace.dat
}

# bats test_tags=host
@test "trace-cmd sees the calls of a dump and of a filtered recording, from either source" {
	need tracing trace-cmd
	for way in '--source=tracefs -Z' '--source=bpf -Z' '--keep-last=10s --trigger=exit -Z'; do
		# shellcheck disable=SC2086 # the words of the options
		"$SYSTRAIL" $way -e fchdir --record trace.dat "$PROGRAMS/night" 10 1 2>/dev/null
		run -0 trace-cmd report -N -R -i trace.dat
		assert_count 1 'sys_exit: +id=(81|50) ret=-20$'
	done
}

@test "alone, --record prints nothing, and trace-cmd reads the file" {
	need tracing trace-cmd
	run -0 "$SYSTRAIL" --record trace.dat "$JOBS" counts sleep
	assert_equal "$output" ''
	trace-cmd report -N -R -t -i trace.dat >theirs
	assert_count 250 '^ *report_jobs-[0-9]+ .* sys_enter: +id=110 ' theirs
	"$SYSTRAIL" --replay trace.dat --json -e getppid -qq -o ours
	diff <(sed -En 's/.* 0*([0-9]*)\.([0-9]{9}): sys_enter: +id=110 .*/\1\2/p' theirs) \
		<(sed -E 's/.*"time_ns":([0-9]+).*/\1/' ours)
}

@test "a file from trace-cmd replays as syscalls and events" {
	need guest trace-cmd
	trace-cmd record -B systrail_test -C mono -c -e raw_syscalls -e task -e sched_process_exit \
		-F "$JOBS" counts tree 2>log
	"$SYSTRAIL" -f --replay trace.dat -o out
	assert_count 250 ' getppid\(\) += [0-9]+ <' out
	assert_count 7 ' openat\(AT_FDCWD, 0x[0-9a-f]+, O_RDONLY\) += -1 ENOENT ' out
	assert_line ' task:task_rename\(.*newcomm="grandchild"' out
	assert_line '\+\+\+ exited with 3 \+\+\+' out
}

# bats test_tags=host
@test "after kill -9 the recording replays, and converts to a trace.dat" {
	need tracing trace-cmd
	start "$JOBS" beats
	start "$SYSTRAIL" --record killed -o live -e getppid -p "$PID"
	wait_for_line live '^getppid.* = '
	kill -KILL "$PID"
	finish
	run -0 "$SYSTRAIL" --replay killed --record trace.dat -o again
	assert_line "'killed' is cut short: its recorder was killed"
	cmp -n "$(stat -c %s live)" live again
	trace-cmd report -i trace.dat >theirs
	assert_line 'report_jobs-[0-9]+ .* sys_enter' theirs
}

# bats test_tags=host
@test "on a full disk what was recorded still replays" {
	need tracing root unshare
	mkdir disk
	run -1 unshare -m sh -c 'mount -t tmpfs -o size=1m none disk || exit 9
		"$0" --record disk/full dd if=/dev/zero of=/dev/null bs=1 count=50000 status=none
		status=$?; cp disk/full .; exit $status' "$SYSTRAIL"
	assert_line "cannot write to 'disk/full': No space left on device.*still replays"
	run -0 "$SYSTRAIL" --replay full -o out
	assert_line 'cut short'
	(($(count_lines '^read\(0, .* = 1 ' out) > 1000))

	# There is room for the journal, but not for a second copy.
	run -1 unshare -m sh -c 'mount -t tmpfs -o size=$(($(stat -c %s full) * 3 / 2)) none disk || exit 9
		"$0" --replay full --record disk/whole
		status=$?; cp disk/whole .; ls -A disk >left; exit $status' "$SYSTRAIL"
	assert_line "cannot turn 'disk/whole' into a trace.dat"
	assert_equal "$(<left)" whole
	"$SYSTRAIL" --replay whole -o again
	cmp out again
}

# The arm64 sample is of tests/programs/machine_differences, with the text of its live run.
# bats test_tags=kernels,core
@test "a recording replays to the same text on x86-64 and on arm64" {
	"$SYSTRAIL" --replay "$SAMPLES/arm64.journal" -a0 -o out
	diff "$SAMPLES/arm64.txt" out
	"$SYSTRAIL" --replay "$SAMPLES/recording.journal" -f -ttt -y --counters -o out
	diff "$SAMPLES/recording.txt" out
}

# bats test_tags=host,sanitize
@test "the sample recordings replay as they always did" {
	local sample
	for sample in recording.dat recording.journal; do
		"$SYSTRAIL" --replay "$SAMPLES/$sample" -f -ttt -y --counters -o out
		diff "$SAMPLES/recording.txt" out
	done
	"$SYSTRAIL" --replay - --json -o out < <(cat "$SAMPLES/recording.dat")
	diff "$SAMPLES/recording.json" out
	# Version 2, with a checkpoint, calls that the kernel decided on, and copied stacks.
	"$SYSTRAIL" --replay "$SAMPLES/dump.dat" -f -ttt -y -k >out
	diff "$SAMPLES/dump.txt" out
	# Version 3, likewise.
	"$SYSTRAIL" --replay "$SAMPLES/events.dat" -f -ttt -y -k -o out
	diff "$SAMPLES/events.txt" out
	"$SYSTRAIL" --replay "$SAMPLES/trace-cmd.dat" -f -o out
	assert_count 3 ' clock_nanosleep\(CLOCK_REALTIME, .* = 0 <0\.01' out
	assert_line ' task:task_rename\(.*newcomm="child"' out
}

# bats test_tags=host,sanitize
@test "a cut or damaged file gives what is readable, and says so" {
	local size
	size=$(stat -c %s "$SAMPLES/recording.dat")
	head -c $((size - 4096)) "$SAMPLES/recording.dat" >short
	run -1 "$SYSTRAIL" --replay short -o out
	assert_line "^systrail: 'short' is cut short at byte"
	assert_line 'task_rename\(' out

	cp "$SAMPLES/recording.dat" changed
	printf 'damage' | dd of=changed bs=1 seek=$((size - 4096 + 20)) conv=notrunc status=none
	run -1 "$SYSTRAIL" --replay changed -c -o out
	assert_line "^systrail: 'changed' is damaged in 1 place"
	assert_line '^\+\+\+ lost some records: these figures are incomplete' out

	for size in 20 2000 $(($(stat -c %s "$SAMPLES/trace-cmd.dat") - 1000)); do
		head -c "$size" "$SAMPLES/trace-cmd.dat" >foreign
		run -1 "$SYSTRAIL" --replay foreign -o out
		assert_line "^systrail: 'foreign' is damaged or cut short"
	done
}

# bats test_tags=host
@test "what cannot be recorded or replayed is refused, and nothing is overwritten" {
	echo 'read(0, "", 1) = 0' >text
	: >empty
	cp "$SAMPLES/recording.dat" own
	run -1 "$SYSTRAIL" --replay text
	assert_line "'text' is not a recording"
	run -1 "$SYSTRAIL" --replay empty
	assert_line "'empty' is empty"
	run -1 "$SYSTRAIL" --replay . --record own
	assert_line "'\.' is not a file"
	run -1 "$SYSTRAIL" --replay missing
	assert_line "cannot read 'missing': No such file"
	run -1 "$SYSTRAIL" --replay own --record ./own
	run -1 "$SYSTRAIL" --replay own -o ./own
	cmp own "$SAMPLES/recording.dat"
	need tracing
	run -1 "$SYSTRAIL" --record no/such/folder touch ran
	assert_line "cannot record to 'no/such/folder'"
	[[ ! -e ran ]]
}

# bats test_tags=host,sanitize
@test "recordings of different runs and versions are all replayed, joined or named" {
	local files=(recording.dat arm64.journal recording.journal dump.dat) sample
	for sample in "${files[@]}"; do
		"$SYSTRAIL" --replay "$SAMPLES/$sample" --json -A -o each
	done
	cat "${files[@]/#/$SAMPLES/}" | "$SYSTRAIL" --replay - --json -o joined
	cmp each joined
	"$SYSTRAIL" "${files[@]/#/--replay=$SAMPLES/}" --json -o named
	cmp each named
	"$SYSTRAIL" "${files[@]/#/--replay=$SAMPLES/}" -c --report top --report processes --report latency -o named
	cat "$SAMPLES"/{trace-cmd,recording}.dat >mixed
	run -1 "$SYSTRAIL" --replay mixed
	assert_line 'give each a --replay of its own'
}

# bats test_tags=host
@test "a replay says what its options ask for that was not recorded" {
	need tracing
	"$SYSTRAIL" -e openat -Z --record opens cat /etc/passwd >/dev/null
	run -0 "$SYSTRAIL" --replay opens -o out
	assert_equal "$output" ''
	run -0 "$SYSTRAIL" --replay opens -k --kernel-stack --why-slow -o out
	assert_count 3 'the recording has no .*; record with -'
	run -0 "$SYSTRAIL" --replay opens -e read -o out
	assert_line 'has only the calls that passed -e openat$'
	run -0 "$SYSTRAIL" --replay opens --report files -o out
	assert_line 'has only the calls that passed -Z, -e openat$'
}

# bats test_tags=host
@test "another tool's file has the idle task's events, and the syscalls of its own processor" {
	need python3
	python3 "$ROOT/tests/tools/foreign-dat" x86_64 >x86.dat
	"$SYSTRAIL" -f --replay x86.dat -o out
	assert_count 2 '^0 +power:cpu_idle\(' out
	assert_line '^77 +getpid\(' out
	python3 "$ROOT/tests/tools/foreign-dat" aarch64 >arm.dat
	"$SYSTRAIL" -f --replay arm.dat -o out
	assert_line '^77 +umount2\(' out
	python3 "$ROOT/tests/tools/foreign-dat" riscv64 >other.dat
	run -1 "$SYSTRAIL" --replay other.dat
	assert_line 'a processor other than x86-64 and arm64'
	python3 "$ROOT/tests/tools/foreign-dat" unnamed __arm64_sys_read >old.dat
	"$SYSTRAIL" -f --replay old.dat -o out
	assert_line '^77 +umount2\(' out
	python3 "$ROOT/tests/tools/foreign-dat" unnamed sys_read >old.dat
	run -0 "$SYSTRAIL" --replay old.dat
	assert_line 'the file does not show its processor, so syscalls are numbers$'
	assert_line 'syscall_0x27\('
	run -1 "$SYSTRAIL" --replay old.dat --report seccomp
	refute_line 'getpid|umount2'
	for shown in 231:getpid 94:umount2; do
		python3 "$ROOT/tests/tools/foreign-dat" unnamed sys_read "${shown%:*}" >old.dat
		"$SYSTRAIL" -f --replay old.dat -o out
		assert_line "^77 +${shown#*:}\(" out
	done
}

# bats test_tags=host
@test "what trace-cmd split makes of a recording keeps the names of its processor" {
	"$SYSTRAIL" --replay "$SAMPLES/arm64.journal" -e openat --record arm.dat
	trace-cmd split -i arm.dat -o part 0
	run -0 "$SYSTRAIL" --replay part.1
	assert_line 'openat\(AT_FDCWD'
	refute_line 'processor|syscall_0x'
	trace-cmd split -i "$SAMPLES/recording.dat" -o old 0
	run -0 "$SYSTRAIL" --replay old.1
	assert_line 'exit_group\('
	refute_line 'processor|syscall_0x'
}

# bats test_tags=host
@test "with -t, JSON has the time of day of the text" {
	for option in -t -tt -ttt; do
		"$SYSTRAIL" --replay "$SAMPLES/arm64.journal" $option -o text
		"$SYSTRAIL" --replay "$SAMPLES/arm64.journal" $option --json -o json
		read -r time _ <text
		holds ".[0].time == \"$time\"" json
	done
}

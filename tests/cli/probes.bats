#!/usr/bin/env bats
# Probes on user functions, and tracepoints.
# shellcheck disable=SC2016,SC2154 # $arg1 is systrail's, and the helpers set variables

load helpers
load probes

setup() {
	common_setup
	need tracing uprobes
}

# bats test_tags=sanitize,kernels
@test "each level of a recursion is timed, with syscalls nested inside" {
	traced -e getppid --probe flow:descend "$PROBED/flow" descend 2
	output=$(sed -E 's/(getppid\(\)) = [0-9]+/\1/' <<<"$output")
	assert_trace <<-'E'
		descend(depth=2) {
		  descend(depth=1) {
		    descend(depth=0) {
		      getppid()
		    } descend = 0
		  } descend = 1
		} descend = 2
	E
	assert_count 3 "\} descend .* $TIMED" trace
}

# bats test_tags=host
@test "a return makes no syscall in the target" {
	traced -e all --probe flow:leaf "$PROBED/flow"
	assert_line '^leaf\(value=6\) = 7$'
	refute_line 'uretprobe|syscall_'
}

# bats test_tags=host
@test "pairing recovers after longjmp and execve" {
	traced --probe 'flow:[cjm][aui][tmd]*' --probe flow:leaf "$PROBED/flow" jump
	assert_trace <<-'E'
		catcher() {
		  middle() {
		    jump() = ? <unwound>
		  } middle = ? <unwound>
		  middle() {
		    jump() = ? <unwound>
		  } middle = ? <unwound>
		  leaf(value=1) = 2
		} catcher = 2
	E
	traced --probe 'flow:main argc' --probe flow:leaf "$PROBED/flow" exec
	assert_trace <<-'E'
		main(argc=2) = ?
		main(argc=2) {
		  leaf(value=6) = 7
		} main = 0
	E
}

# bats test_tags=host
@test "a signal handler nests, also on a stack above the interrupted one" {
	for program in flow flow-fixed; do
		traced --probe "$program:interrupted size" --probe "$program:leaf" "$PROBED/$program" signal
		assert_line '^  leaf\(value=10\) = 11$'
		assert_line '^\} interrupted = 5$'
	done
}

# bats test_tags=host
@test "a recursion of any depth has all its returns" {
	traced --probe flow:descend "$PROBED/flow" descend 299
	assert_count 300 "descend.* $TIMED" trace
	refute_line missed trace
}

# bats test_tags=host
@test "a return without an entry has no duration" {
	traced -f --probe flow:split "$PROBED/flow" fork
	assert_count 1 "(split\(\)|\} split) += 0 $TIMED" trace
	assert_count 1 'split\(\) += 1( <unavailable>)?$' trace
	traced --probe 'flow:descend%return if ret >= 2' "$PROBED/flow" descend 3
	refute_line "$TIMED" trace
	assert_count 2 '^descend\(\) = [23]'
}

# bats test_tags=host
@test "two probes on one function are both timed" {
	traced --probe 'one=flow:leaf' --probe 'two=flow:leaf $retval:x' "$PROBED/flow"
	assert_count 1 "one.* = 7 $TIMED" trace
	assert_count 1 "two.* = 0x7 $TIMED" trace
}

@test "an exception unwinds probed C++ frames without harm" {
	need g++
	traced --probe 'objects-g++-O2:deep::[rtc][eha][lrt]*' "$PROBED/objects-g++-O2"
	assert_trace <<-'E'
		deep::catcher(value=1) {
		  deep::relay(value=1) {
		    deep::thrower(value=1) = ? <unwound>
		  } deep::relay = ? <unwound>
		} deep::catcher = 99
		deep::catcher(value=-1) {
		  deep::relay(value=-1) {
		    deep::thrower(value=-1) = -1
		  } deep::relay = -1
		} deep::catcher = -1
	E
}

# bats test_tags=host,sanitize
@test "C++ names match demangled: overloads, signatures, templates and very long names" {
	need g++
	for program in "$PROBED"/objects-*; do
		long=$(nm "$program" | awk '/measure.*Many/ {print $3}')
		((${#long} > 2000))
		traced --probe "$program:Garbage::func this->own this->inherited" \
			--probe "text=$program:Garbage::func(char const *)%entry text[0]" \
			--probe "$program:deep::measure%entry n=\\1" --probe "long=$program:$long n=\\2" \
			--probe "$program:deep::take owner.held after" "$program" x
		assert_count 2 'Garbage::func\(this->own=4, this->inherited=3\)'
		assert_count 1 "text\(text\[0\]='x'\)"
		assert_line 'deep::measure<std::vector<int, .*>\(n=1\)'
		assert_line 'deep::measure<Many<0, .* 399> >\(n=1\)'
		assert_line 'long.* = 0$'
		assert_line '^deep::take\(owner.held=7, after=8\) = 15$'
	done
}

# bats test_tags=host
@test "Rust names match in both manglings, and a panic does no harm" {
	need rustc
	rustc -g -o old "$SOURCES/crate.rs"
	rustc -g -C symbol-mangling-version=v0 -o new "$SOURCES/crate.rs" || cp old new
	for program in ./old ./new; do
		traced --probe "$program:crate::shop::Till::add self->total amount" "$program"
		assert_line 'shop::Till>?::add\(self->total=30, amount=12\) = 42$'
		assert_line 'add\(self->total=42, amount=-1\) = \?'
	done
}

# bats test_tags=host
@test "a function that returns twice shows its first return" {
	traced --probe flow-static:_setjmp "$PROBED/flow-static" jump
	assert_trace <<-'E'
		_setjmp() = 0
		_setjmp() = 0
		_setjmp() = 0
	E
}

# bats test_tags=host
@test "a library is found by its short name, and an IFUNC at the code that runs" {
	cp "$(ldd "$PROBED/flow" | awk '/libc\.so/ {print $3}')" .
	traced -E "LD_LIBRARY_PATH=$PWD" --probe 'libc:strlen s=$arg1:string if s == "four"' \
		"$PROBED/flow" strlen four
	assert_trace <<<'strlen(s="four") = 4'
	traced --probe 'flow-static:strlen s=$arg1:string if s ~ "f??r"' "$PROBED/flow-static" strlen four
	assert_trace <<<'strlen(s="four") = 4'
}

# bats test_tags=host
@test "stripped files are probed by address and by dynamic symbol" {
	for program in flow flow-fixed; do
		address=$(nm "$PROBED/$program" | awk '$3 == "leaf" {print $1}')
		strip -o 'bare copy' "$PROBED/$program"
		traced --probe "leaf='./bare copy':0x$address \$arg1:s32 \$retval:s32" './bare copy'
		assert_trace <<<'leaf(arg1=6) = 7'
		inside=$(printf '%#x' $((0x$address + 2)))
		refused 'inside an instruction.* start at 0x' --probe "'./bare copy':$inside"
	done
	strip -o libplugin.so "$PROBED/libplugin.so"
	traced --probe 'libplugin:plugin_work $arg1' "$PROBED/flow" plug ./libplugin.so
	assert_trace <<<'plugin_work(arg1=3) = 6'
}

# bats test_tags=host
@test "a target in another mount namespace has its own copy probed" {
	need unshare
	mkdir box
	mkfifo input
	cp "$PROBED/flow-fixed" box/program
	exec 5<>input
	start unshare -m sh -c "mount -t tmpfs none box && cp '$PROBED/flow' box/program &&
		exec box/program await <input"
	target=$PID
	wait_until grep -qs box/program "/proc/$target/maps"
	start "$SYSTRAIL" -o trace -e read -p "$target" --probe program:leaf --probe "by_path=$PWD/box/program:leaf%entry"
	wait_for_line trace '^read\('
	echo >&5
	wait_for_line trace 'leaf.* = 1 '
	assert_line 'by_path\(value=0\)' trace
}

# bats test_tags=host
@test "a probe added or removed in mid-call leaves the nesting right" {
	mkfifo input commands
	exec 5<>input 6<>commands
	start sh -c "exec '$PROBED/flow' await <input"
	target=$PID
	wait_until grep -qs probed/flow "/proc/$target/maps"
	start sh -c "exec '$SYSTRAIL' --interactive -o trace -e read -p $target <commands >replies 2>&1"
	printf 'probe flow:await\nprobe flow:leaf\n' >&6
	wait_for_line replies 'probe 2'
	echo >&5
	wait_for_line trace '^await\(\) \{'
	printf 'probes\nunprobe await\n' >&6
	wait_for_line replies 'removed probe 1'
	echo >&5
	wait_until eval '(($(count_lines "^leaf" trace) == 2))'
	assert_count 1 '^\} await += \? <detached' trace
	assert_line '^ +2 +1 +0 +1 +flow:leaf$' replies
}

# bats test_tags=host
@test "pairing recovers after lost records" {
	mkfifo input
	exec 5<>input
	start sh -c "exec '$PROBED/flow' await <input"
	target=$PID
	wait_until grep -qs probed/flow "/proc/$target/maps"
	start "$SYSTRAIL" -o trace -e read --buffer-size 64K -p "$target" --probe flow:await
	wait_for_line trace '^read\('
	echo >&5
	wait_for_line trace '^await\(\) \{'
	kill -STOP "$PID"
	wait_until is_in_state "$PID" T
	head -c 5000 /dev/zero >&5
	wait_until eval '! read -rt0 -u5'
	kill -CONT "$PID"
	wait_for_line trace 'lost [0-9]+ records'
	wait_until eval 'echo >&5; sed -n "/lost [0-9]* records/,\$p" trace | grep -Eq "^\} await += 1 $TIMED"'
	kill "$target"
	finish
	refute_line '^ +await' trace
	sed -n '/lost [0-9]* records/,$p' trace >after
	assert_line "^\} await += 1 $TIMED" after
}

@test "the kernel's fetch notation works, and unreadable memory is never made up" {
	traced --probe 'values-gcc-O2-5:describe%entry n=+0($arg1):char[2] l=+0(+8($arg1)):string
		b=+40($arg1):b4@8/32 c=$comm g=@counter:s32 k=\42' "$PROBED/values-gcc-O2-5"
	assert_trace <<-'E'
		describe(n=['e', 'i'], l="head", b=2, c="values-gcc-O2-5", g=41, k=42)
		describe(n=<unreadable>, l=<unreadable>, b=<unreadable>, c="values-gcc-O2-5", g=41, k=42)
	E
}

# bats test_tags=host
@test "filters take names, members, enumerators and characters" {
	traced --probe "values-gcc-O0-5:scalars number if colour == RED && !(letter != 'q' || text == 0)" \
		--probe 'values-gcc-O0-5:describe%entry shape->id:x if shape->corners[0].y & 2 && shape != NULL' \
		"$PROBED/values-gcc-O0-5"
	assert_trace <<-'E'
		scalars(number=-5) = -1000000411
		describe(shape->id=0x4030201)
	E
}

# bats test_tags=host
@test "a comparison of an unreadable value is false" {
	traced --probe 'differs=values-gcc-O0-5:describe%entry shape->id:x if shape->id != 1' \
		--probe 'zero=values-gcc-O0-5:describe%entry shape->id:x if shape->id == 0' \
		--probe 'not=values-gcc-O0-5:describe%entry shape->id:x if !(shape->id >= 0)' "$PROBED/values-gcc-O0-5"
	assert_trace <<-'E'
		differs(shape->id=0x4030201)
		not(shape->id=<unreadable>)
	E
}

# bats test_tags=host
@test "--slower-than applies to probes" {
	traced --slower-than 1s --probe flow:nap --probe flow:main%entry --probe flow:nap:2 "$PROBED/flow" nap
	assert_trace <<<'nap(microseconds=1500000) = 0'
}

# bats test_tags=host
@test "a probe file reads the same however it was saved" {
	sed 's/$/ \r/; 1s/^/\xef\xbb\xbf/' "$SAMPLES/flow.probes" >windows
	iconv -t UTF-16 "$SAMPLES/flow.probes" >wide
	for file in "$SAMPLES/flow.probes" windows wide; do
		traced --probe-file "$file" "$PROBED/flow" descend 3
		assert_count 1 '^sched:sched_process_exec\(filename="/'
		assert_count 1 '^top\(argc=3\)$'
		assert_count 2 'descend\(depth=[01]\)'
		refute_line 'depth=[23]'
	done
	printf '# comment\n\n%s:laef\n' "$PROBED/flow" >bad
	refused "bad:3: no function 'laef' .*did you mean leaf\?" --probe-file bad
}

# bats test_tags=host,sanitize
@test "a bad spec gets its position, the reason and the nearest name" {
	cp "$PROBED/flow" .
	run -1 "$SYSTRAIL" --probe './flow:leaf value:u33' true
	assert_equal "${lines[1]}" '  ./flow:leaf value:u33'
	assert_equal "${lines[2]}" '                    ^'
	refused "no variable 'valeu' .*did you mean value\?" --probe './flow:leaf valeu'
	refused 'inside an instruction' --probe ./flow:leaf+2
	refused 'needs %return' --probe './flow:leaf if ret > 0'
	refused 'known only at the entry' --probe './flow:leaf%return value'
	refused "value is a number, and 'x' is not" --probe './flow:leaf if value == x'
	refused 'cannot open ./none: No such file' --probe ./none:main
	refused 'is not an ELF file' --probe "$SAMPLES/flow.probes:main"
	refused 'matches [0-9]{4} functions, and the limit is 1000' --probe 'libc:*'
	refused "did you mean sched:sched_switch\?" --event sched:sched_swich
	refused "no field 'pdi'; did you mean pid\?" --event 'sched:sched_process_exec if pdi == 1'
}

@test "--event decodes fields, and its filter starves nothing else" {
	traced -f -e exit_group --event 'sched:sched_process_e*' --event 'sched_process_fork if parent_comm == "none"' \
		--event 'raw_syscalls:sys_enter if id < 0' --event 'timer:hrtimer_start if expires == 1' "$PROBED/flow" fork
	assert_count 1 'sched:sched_process_exec\(filename="/.*, pid=[0-9]+, old_pid=[0-9]+\)'
	assert_count 2 'sched:sched_process_exit\(comm="flow", pid='
	assert_count 2 'exit_group\(0'
	refute_line 'fork|raw_syscalls|timer'
}

# bats test_tags=host
@test "--list searches functions and events" {
	run -0 "$SYSTRAIL" --list functions "$PROBED/flow:[dn][ea][sp]*"
	assert_equal "$output" $'descend\nnap'
	run -0 "$SYSTRAIL" --list functions 'vfs_re?d'
	assert_equal "$output" vfs_read
	run -0 "$SYSTRAIL" --list events 'sched:*_fork'
	assert_equal "$output" sched:sched_process_fork
}

# bats test_tags=sanitize
@test "-k names the frames of an exited child and of a library loaded later, also in replay" {
	traced -f -k -e getppid --record saved --probe "$PROBED/flow:plug" --probe "$PROBED/libplugin.so:hidden_helper" \
		sh -c "'$PROBED/flow' plug '$PROBED/libplugin.so'; :"
	output=$(grep -A4 'hidden_helper(value=3)' trace | sed -En 's/^ > .*\((.*)\+.* at .*\/(.*):[0-9]+$/\1 \2/p')
	assert_trace <<-'E'
		hidden_helper plugin.c
		plugin_work plugin.c
		plug flow.c
		main flow.c
	E
	"$SYSTRAIL" --replay saved -k -o replayed
	cmp trace replayed
}

@test "events name their flags and functions, and --kernel-stack leaves out the tracing machinery" {
	traced --kernel-stack --event timer:hrtimer_start --event 'sched_switch if prev_state == S' sleep 0.2
	assert_line 'sched_switch\(prev_comm="sleep", .*prev_state=S,'
	assert_line 'hrtimer_start\(.*function=hrtimer_wakeup,'
	assert_line '^ > .*\(hrtimer_nanosleep\+0x'
	refute_line '^ > .*\(_*(do_|f)?trace'
}

# bats test_tags=host
@test "one of many probes that share their events can be removed" {
	mkfifo input commands
	exec 5<>input 6<>commands
	start sh -c "exec '$PROBED/flow' await <input"
	target=$PID
	wait_until grep -qs probed/flow "/proc/$target/maps"
	printf 'flow:%s\n' descend jump middle catcher handler split leaf await >many
	start sh -c "exec '$SYSTRAIL' --interactive -o trace -e read -p $target --probe-file many <commands >replies 2>&1"
	wait_for_line trace '^read\('
	echo >&5
	wait_for_line trace '^leaf.* = 1 '
	echo 'unprobe leaf' >&6
	wait_for_line replies 'shared its events'
	printf 'ab' >&5
	wait_for_line trace "^\} await += 1 $TIMED"
	assert_count 1 leaf trace
}

# bats test_tags=core
@test "a global is read at a return" {
	gcc -g -O1 -o counting -x c - <<<'int count = 41; __attribute__((noipa)) int next(void) { return count++; }
		int main(void) { return next() - 41; }' || skip 'needs gcc'
	traced --probe './counting:next%return count' ./counting
	assert_trace <<<'next(count=42) = 41'
}

# bats test_tags=host
@test "a target that arrives by name is said to get its probes late" {
	cp "$PROBED/flow" "late$$"
	start "$SYSTRAIL" -o trace -e none --name "late$$" --probe "./late$$:leaf" 2>messages
	wait_until eval '"./late$$"; grep -qs "exited with" trace'
	wait_for_line messages 'began before it could be given the probes'
}

# bats test_tags=host
@test "a probe leaves a program before it is overwritten in place, and comes back" {
	cp "$PROBED/flow" program
	"$PROBED/flow-fixed" >expected
	"$SYSTRAIL" -f -o trace -e none --probe ./program:leaf python3 -c "if 1:
		import mmap, subprocess
		def has_breakpoints(file):
			return mmap.mmap(file.fileno(), 0, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_EXEC)[:] != file.read()
		subprocess.run('./program', check=True, stdout=subprocess.DEVNULL)
		assert has_breakpoints(open('program', 'rb'))
		with open('program', 'r+b') as file:
			assert not has_breakpoints(file)
			file.seek(0)
			file.write(open('$PROBED/flow-fixed', 'rb').read())
		subprocess.run('./program', check=True)" >out 2>messages
	cmp out expected
	assert_line 'probe 1 is taken out while its file is written to' messages
	assert_line 'leaf\(value=6\) += 7 ' trace
	assert_line 'probe 1 (is now set in|has missed) .*program' messages
}

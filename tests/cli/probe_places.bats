#!/usr/bin/env bats
# Where a probe lands: in which file, under which name, and in which processes.
# shellcheck disable=SC2016,SC2154 # $arg1 is systrail's, and the helpers set variables

load helpers
load probes

setup() {
	common_setup
	need tracing uprobes
}

# await_calls OPTION...: traces a running copy of "family", which calls its library for each line.
await_calls() {
	cp "$PROBED/family" "$PROBED/libplugin.so" .
	clean=$(./family code)
	mkfifo input
	exec 5<>input
	start sh -c 'exec ./family await <input'
	target=$PID
	wait_until grep -qs libplugin "/proc/$target/maps"
	start sh -c 'exec "$@" 2>messages' - "$SYSTRAIL" -o trace -e none -p "$target" "$@"
	wait_for_line messages attached
	echo >&5
	wait_for_line trace '^plugin_work\(value=5\)'
}

# bats test_tags=sanitize,kernels,core
@test "a process that is not traced gets no breakpoint, also under -k" {
	await_calls -k --probe libplugin:plugin_work
	assert_equal "$(./family code)" "$clean"
	wait_for_line trace '^ > .*/family\(main\+'
}

# bats test_tags=kernels
@test "a probe holds in every generation of children and threads" {
	traced -f --record saved.dat --probe libplugin:plugin_work "$PROBED/family" generations
	for value in 1 2 3 4; do
		assert_count 20 "plugin_work\(value=$value\)"
	done
	"$SYSTRAIL" --replay saved.dat -o replayed
	cmp trace replayed
	! has trace-cmd || assert_equal "$(trace-cmd report saved.dat | grep -c 'plugin_work_ret')" 80
}

# bats test_tags=host
@test "hits that do not fit the ring are counted exactly" {
	await_calls --buffer-size 64K --probe libplugin:plugin_work%entry
	kill -STOP "$PID"
	wait_until is_in_state "$PID" T
	head -c 3000 /dev/zero >&5
	echo -n q >&5
	wait_until is_gone "$target"
	kill -CONT "$PID"
	finish
	lost=$(sed -En 's/.*lost ([0-9]+) records in all/\1/p' messages)
	((lost > 0))
	assert_count $((3001 - lost)) '^plugin_work\(value=5\)$' trace
}

# bats test_tags=host
@test "a library is probed where the loader takes it from" {
	need x86_64
	mkdir -p lib/glibc-hwcaps/{x86-64-v2,no-such-cpu} first
	for folder in lib lib/glibc-hwcaps/* first .; do cp "$PROBED/libplugin.so" "$folder"; done
	cp "$PROBED/family" .
	printf '#!%s/family\n' "$PWD" >script
	printf '#!/usr/bin/env -S WORD= family\n' >by-env
	chmod +x script by-env
	ln -s "$PWD/family" first/link
	for command in ./family "-E LD_LIBRARY_PATH=lib ./family" "-E LD_PRELOAD=first/libplugin.so ./family" \
		first/link "-E LD_LIBRARY_PATH=lib ./script" "-E PATH=$PWD:$PATH ./by-env"; do
		# shellcheck disable=SC2086 # the words of the command
		traced --probe libplugin:plugin_work $command
		assert_line '^plugin_work\(value=0\) = 0$'
		assert_equal "$stderr" ''
	done
	traced -E LD_LIBRARY_PATH=lib --probe libplugin:plugin_work "$PROBED/flow" plug libplugin.so
	assert_trace <<<'plugin_work(value=3) = 6'
}

# bats test_tags=host
@test "a library that could not be foreseen is probed once it is mapped" {
	mkdir own
	cp "$PROBED/family" "$PROBED/libplugin.so" own
	mkfifo input
	exec 5<>input
	start sh -c "exec '$SYSTRAIL' -o trace -e none --probe libplugin:plugin_work \
		sh -c 'exec own/family await <input' 2>messages"
	wait_for_line messages 'probe 1 is now set in .*/own/libplugin.so, whose first calls may be missing'
	printf '\nq' >&5
	finish
	assert_line "found no library 'libplugin' yet" messages
	assert_count 1 '^plugin_work\(value=5\) += 10' trace
}

# bats test_tags=kernels
@test "each probe whose file was never mapped is named at the end" {
	run -0 "$SYSTRAIL" -e none --probe libtracefs:tracefs_tracing_dir "$PROBED/flow"
	run -1 "$SYSTRAIL" -e none --probe "$PROBED/libplugin.so:plugin_work" --probe flow:nap \
		--probe libtracefs:tracefs_tracing_dir --probe libnowhere:work "$PROBED/flow"
	assert_count 3 'could not fire'
	assert_line 'probe 1 could not fire, as no traced process mapped /.*/libplugin.so: /.*:plugin_work$'
	assert_line 'probe 4 could not fire, as no traced process mapped libnowhere: libnowhere:work$'
}

# bats test_tags=host
@test "an IFUNC is probed at the code that the process picks, whatever that is" {
	need x86_64
	for tunables in '' glibc.cpu.hwcaps=-AVX2,-AVX512VL; do
		traced -E WORD=four --probe 'libc:strlen s=$arg1:string if s == "four"' \
			--probe 'libc:strchr%entry' env "GLIBC_TUNABLES=$tunables" "$PROBED/family"
		assert_count 1 '^strlen\(s="four"\) = 4$'
		assert_line '^strchr\('
	done
}

# bats test_tags=host
@test "an imported function is probed in its library, and a name may have a version" {
	traced --probe family:plugin_work --probe 'family:getenv name=$arg1:string $retval:string' \
		-E WORD=abc "$PROBED/family"
	assert_trace <<-'E'
		getenv(name="WORD") = "abc"
		plugin_work(value=3) = 6
	E
	name=$(nm -D "$PROBED/family" | grep -o 'getenv@.*')
	traced --probe "one=libc:$name%entry" --probe "two=family:$name%entry" \
		--probe "three=libc:${name/@/@@}%entry" "$PROBED/family"
	assert_count 3 '^(one|two|three)\('
	refused 'getenv has no version V9 in .*; it has GLIBC_' --probe libc:getenv@V9
}

# bats test_tags=host
@test "every name that --list prints is a probe's name" {
	need g++ rustc go
	rustc -g -o crate "$SOURCES/crate.rs"
	GOCACHE=$BUILD/go-cache go build -o grow "$SOURCES/grow.go"
	for binary in libstdc++ ./crate ./grow; do
		"$SYSTRAIL" --list functions "$binary:*" | grep -E '[] <[(*@%+"\\]' |
			sed -E 'h; s/[[:alnum:]_:., ]+//g; s/^(.{5}).*(.{3})$/\1\2/; G; s/\n/\t/' | sort -ut $'\t' -k1,1 | cut -f2 >names
		"$SYSTRAIL" --list functions "$binary:*" | grep -E 'operator [a-z]|thunk|clone' | shuf -n 8 --random-source crate >>names
		(($(wc -l <names) > 1))
		sed "s|^|list functions $binary:|" names | "$SYSTRAIL" --interactive --hold -o /dev/null true >listed 2>&1
		assert_equal "$(grep -Fxvf listed names)" ''
	done
	traced --probe 'libstdc++:operator new(unsigned long)%entry size=$arg1' "$PROBED/passing-g++-O0"
	assert_line '^operator new\(size=23\)$'
}

# bats test_tags=host
@test "a program that was started through a link goes by that name" {
	ln -s "$PROBED/family" server
	mkfifo input
	exec 5<>input
	start sh -c 'exec ./server await <input'
	wait_until grep -qs libplugin "/proc/$PID/maps"
	cd /
	run -0 "$SYSTRAIL" -p "$PID" --list functions 'server:gen*'
	assert_equal "$output" generations
}

# bats test_tags=host,sanitize
@test "debug info is read from a .dwp, and however it is compressed" {
	echo 'int other(long wide) { return wide; }' >other.c
	cc -O2 -gdwarf-4 -gsplit-dwarf -c other.c "$SOURCES/plugin.c"
	cc -D_GNU_SOURCE -gdwarf-4 -gsplit-dwarf -c "$SOURCES/flow.c"
	cc -o packed other.o plugin.o flow.o
	dwp -e packed
	rm ./*.dwo
	programs=(packed)
	for kind in zlib zlib-gnu zstd; do
		objcopy --compress-debug-sections=$kind "$PROBED/flow" $kind
		objcopy --only-keep-debug --compress-debug-sections=$kind "$PROBED/flow" $kind.debug
		objcopy --strip-all --add-gnu-debuglink=$kind.debug "$PROBED/flow" $kind-apart
		programs+=("$kind" "$kind-apart")
	done
	for program in "${programs[@]}"; do
		traced --probe "./$program:leaf value" "./$program"
		assert_trace <<<'leaf(value=6) = 7'
	done
	run -0 "$SYSTRAIL" --vars ./packed:other
	assert_line 'long int +wide$'
}

# bats test_tags=host
@test "save leaves the old file whole if the new one cannot be written" {
	need unshare
	mkdir disk
	unshare -m bash -ec "mount -t tmpfs -o size=8K none disk; echo flow:leaf >disk/real; chmod 640 disk/real
		ln -s real disk/link; head -c 4096 /dev/zero >disk/filler
		save() { printf 'probe flow:nap\nsave disk/link\n' | '$SYSTRAIL' --interactive --hold '$PROBED/flow' 2>&1 || :; }
		save >full; cp disk/real kept; rm disk/filler; save; cp disk/real new; ls -lA disk >left"
	assert_line 'cannot write disk/link: No space left' full
	assert_equal "$(<kept)" flow:leaf
	assert_line '^flow:nap$' new
	assert_count 2 '^-rw-r----- .* real$|^l.* link -> real$' left
	refute_line systrail- left
}

# bats test_tags=kernels
@test "a function that is probed at its insets keeps its values and its frame, and has no result if it aborts" {
	need x86_64
	cc -O2 -fstack-protector-strong -fcf-protection -o guarded "$SOURCES/guarded.c"
	# shellcheck disable=SC2016 # The dollars are the probe's.
	run "$SYSTRAIL" -qq --no-durations -a 0 -e none -e signal=none -o trace -k --probe './guarded:sum $arg1:s32 $retval:s32' \
		--probe './guarded:leave%entry' --probe './guarded:escape $arg1' ./guarded
	assert_equal "$status" 134
	assert_line 'guarded\(sum\+0x[1-9]' trace
	assert_equal "$(grep -v '^ >' trace)" "$(
		cat <<-'END'
			sum(arg1=-1) = -1
			sum(arg1=1) {
			  sum(arg1=0) = 1
			} sum = 2
			escape(arg1=7) {
			  leave()
			} escape = ? <unwound>
			sum(arg1=0) = 1
			sum(arg1=100) = ?
		END
	)"
}

#!/usr/bin/env bats
# The target's files are untrusted input.
# shellcheck disable=SC2016,SC2154 # other programs expand what is quoted here, and run sets $stderr

load helpers
load engine
load probes

setup() {
	common_setup
	need tracing uprobes bpf gcc
}

# build NAME SOURCE [FLAG...]
build() {
	echo "$2" >"$1.c"
	gcc -w "$1.c" -o "$1" "${@:3}"
}

in_time() {
	timeout -s KILL "$PATIENCE" "$SYSTRAIL" "$@"
}

CALLER='int main(int count) { return !getppid(); }'

# bats test_tags=host
@test "looking for a program's libraries runs none of its code" {
	build audit.so 'unsigned la_version(unsigned v) { mkdir("ran", 0); return v; }' -shared -fPIC
	build app 'int main(void) { return !getenv("PATH"); }' -Wl,--audit="$PWD/audit.so"
	run "$SYSTRAIL" --vars ./app:getenv
	run "$SYSTRAIL" --list functions libc:getenv ./app
	run -0 "$SYSTRAIL" --interactive --hold --probe libc:getenv ./app <<<quit
	[[ ! -e ran ]]
	traced --probe libc:getenv ./app
	assert_line '^getenv\(name="PATH"\)'
	[[ -e ran ]]
}

# bats test_tags=host
@test "a library of a library is found where the loader finds it" {
	need x86_64
	mkdir -p near/deep/glibc-hwcaps/x86-64-v2 far env
	build far/libdeep.so 'int deep(int n) { return n; }' -shared -fPIC -g
	for folder in near/deep near/deep/glibc-hwcaps/* env .; do cp far/libdeep.so "$folder"; done
	build near/libown.so 'int own(void) { return deep(7); }' -shared -fPIC -Lfar -ldeep -Wl,-rpath,'${ORIGIN}/deep'
	build near/libheir.so 'int own(void) { return deep(7); }' -shared -fPIC -Lfar -ldeep
	main='int main(void) { return own() - 7; }'
	build runpath "$main" -Lnear -lown -Wl,-rpath,'$ORIGIN/near:$ORIGIN/far'
	build rpath "$main" -Lnear -lheir -Wl,-rpath-link,far,--disable-new-dtags,-rpath,'$ORIGIN/near:$ORIGIN/far'
	for command in ./runpath ./rpath '-E LD_LIBRARY_PATH=env ./runpath' '-E LD_LIBRARY_PATH=env ./rpath' \
		'-E GLIBC_TUNABLES=glibc.cpu.hwcaps=-SSE4_2 ./runpath'; do
		# shellcheck disable=SC2086 # the words of the command
		traced --probe libdeep:deep $command
		assert_trace <<<'deep(n=7) = 7'
		assert_equal "$stderr" ''
	done
}

# bats test_tags=host
@test "a pipe in place of a debug file, a split unit or a source holds nothing up" {
	build bare "$CALLER"
	build linked "$CALLER" -g
	objcopy --only-keep-debug linked linked.dbg
	objcopy -g --add-gnu-debuglink=linked.dbg linked
	build split "$CALLER" -g -gsplit-dwarf
	build shared "$CALLER" -g
	printf 'common\0%020d' 0 >altlink
	objcopy --add-section .gnu_debugaltlink=altlink shared
	run -0 "$SYSTRAIL" --vars ./split:main
	assert_line 'int +count'
	mkdir .debug
	for name in {,.debug/}bare.debug linked.dbg ./*.dwo split.dwp common shared.c; do
		rm -f "$name"
		mkfifo "$name"
	done
	for program in bare linked split shared; do
		in_time -k -e getppid -o trace "./$program"
		assert_line "$program\(main\+" trace
		for option in --vars --lines; do
			run in_time $option "./$program:main"
			((status <= 1)) || fail "$option $program: $status"
		done
	done
}

# bats test_tags=host
@test "debug info that dwz has moved to a shared file is read" {
	need dwz
	cp "$PROBED/values-gcc-O2-5" one
	cp one two
	"$SYSTRAIL" --vars ./one:describe >expected
	dwz -m common -M common one two
	mkdir apart
	mv one common apart
	"$SYSTRAIL" --vars apart/one:describe | cmp expected
}

# bats test_tags=host
@test "a link in a container leads to the container's file, and not to the host's" {
	need root
	mkdir -p "box$PWD"
	build app 'int main(void) { creat("/ready", 0); for (;;) getppid(), usleep(10000); }' -g -static
	objcopy --only-keep-debug app real.debug
	strip -g -o box/app app
	ln -s "$PWD/real.debug" box/app.debug
	start unshare -m sh -c 'mount --bind box box && cd box && pivot_root . . && exec /app'
	wait_until test -e box/ready
	"$SYSTRAIL" -k -e getppid --syscall-limit 1 -o trace -p "$PID"
	assert_line 'app\(main\+' trace
	refute_line 'app\.c' trace
	mv real.debug "box$PWD"
	"$SYSTRAIL" -k -e getppid --syscall-limit 1 -o trace -p "$PID"
	assert_line 'app\.c:1' trace
}

# bats test_tags=host
@test "a file that is cut short while it is in use ends nothing" {
	build app 'void late(void) { getpid(); }
		int main(void) { getppid(); while (access("go", 0)) usleep(10000); late(); }' -g
	objcopy --only-keep-debug app whole.debug
	strip -g app
	cp whole.debug app.debug
	start "$SYSTRAIL" -k -e getppid,getpid -o trace ./app
	wait_for_line trace 'main\+.*app\.c:2'
	: >app.debug
	touch go
	finish
	assert_equal "$status" 0
	assert_line 'app\(late\+' trace
}

# bats test_tags=host
@test "a map of compiled code counts only if its process can have written it" {
	need root x86_64
	# push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret
	build app '#include <stdlib.h>
		#include <sys/mman.h>
		int getppid(void);
		int main(int count, char **words) {
			char *code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *command;
			memcpy(code, "\x55\x48\x89\xe5\xff\xd7\x5d\xc3", 8);
			asprintf(&command, "map=/tmp/perf-%d.map; echo %lx 8 compiled >$map; %s",
				getpid(), code, words[1]);
			system(command);
			((void (*)(void *))code)(getppid);
		}'
	named() {
		"$SYSTRAIL" -k -e getppid,getpid -o trace "${@:2}" ./app "$1" || return
		rm -f "/tmp/perf-$(awk '/^getpid/ { print $3; exit }' trace).map"
		assert_line '^getppid' trace && count_lines compiled trace
	}
	assert_equal "$(named :)" 1
	assert_equal "$(named : -u nobody)" 1
	for change in 'chown nobody $map' 'chmod o+w $map' 'touch -d -1min $map' 'mv $map map; ln -s $PWD/map $map'; do
		assert_equal "$(named "$change")" 0
	done
}

#!/usr/bin/env bats
# bats file_tags=host
# When the servers in DEBUGINFOD_URLS are asked, and what waits for them.

load helpers
load engine
load probes

setup() {
	common_setup
	need tracing uprobes bpf
	[[ $(ldconfig -p) == *libdebuginfod* ]] || skip 'needs libdebuginfod1'
	objcopy --only-keep-debug "$PROBED/values-gcc-O2-5" served
	strip -g -o bare "$PROBED/values-gcc-O2-5"
	REQUEST=/buildid/$(readelf -n bare | awk '/Build ID/ {print $3}')/debuginfo
	start "$PROGRAMS/debuginfod_server" served
	wait_until test -s port
	DEBUGINFOD_URLS=http://127.0.0.1:$(<port)
	export DEBUGINFOD_URLS XDG_CACHE_HOME=$PWD/cache no_proxy=127.0.0.1
	unset DEBUGINFOD_CACHE_PATH
}

@test "stacks and samples ask no server, but use what has been fetched" {
	touch answer
	"$SYSTRAIL" -k --kernel-stack --sample --probe libc:exit -o trace ./bare
	assert_line '^ > .*bare' trace
	assert_equal "$(<requests)" ''
	run -0 "$SYSTRAIL" --vars ./bare:sum:8
	assert_line '^systrail: fetching the debug info of .*/bare from the servers in DEBUGINFOD_URLS$'
	traced -k --probe ./bare:sum ./bare
	assert_line '^ > .*bare.*values\.c:[0-9]+'
	assert_equal "$(<requests)" "$REQUEST"
}

@test "a probe that can do without debug info does not wait for a silent server" {
	traced --probe ./bare:sum ./bare
	assert_line '^sum\(\) = '
	assert_line 'going on without the debug info of .*/bare' messages
	wait_for_line requests .
	assert_equal "$(<requests)" "$REQUEST"
}

@test "a probe that needs debug info waits for it before the command starts" {
	start "$SYSTRAIL" -e none -o trace --probe './bare:sum:8 count' ./bare >/dev/null 2>messages
	wait_for_line messages 'the trace starts when it has come'
	touch answer
	finish
	assert_equal "$status" 0
	assert_line '^sum:8\(count=4\)' trace
}

@test "a running trace goes on while the prompt's debug info is fetched" {
	start "$PROGRAMS/night" 100000 1000
	mkfifo commands
	exec 5<>commands
	start sh -c "exec '$SYSTRAIL' --interactive -o trace -p $PID <commands 2>messages"
	wait_for_line messages attached
	echo 'vars ./bare:sum:8' >&5
	wait_for_line messages 'is still being fetched'
	has_grown() { (($(wc -l <trace) > $1)); }
	wait_until has_grown $(($(wc -l <trace) + 100))
	touch answer
	has_come() { echo 'vars ./bare:sum:8' >&5 && grep -q 'int  *total' messages; }
	wait_until has_come
	assert_equal "$(<requests)" "$REQUEST"
}

@test "under sudo -E, the cache stays out of the caller's home" {
	need root
	install -d -o nobody home
	mkdir roots-home
	sed "s|:/root:|:$PWD/roots-home:|" /etc/passwd >passwd
	touch answer
	HOME=$PWD/home XDG_CACHE_HOME=$PWD/home/cache unshare -m \
		sh -c 'mount --bind passwd /etc/passwd && exec "$@"' sh "$SYSTRAIL" --vars ./bare:sum:8
	assert_equal "$(ls -A home)" ''
	[[ -s roots-home/.cache/debuginfod_client${REQUEST#/buildid} ]]
}

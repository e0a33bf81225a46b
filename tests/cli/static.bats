#!/usr/bin/env bats
# The binary of `make static`, in a root that holds nothing else but its target.
# shellcheck disable=SC2016 # other shells expand what is quoted here

load helpers
load engine

STATIC=$BUILD/static/systrail

setup() {
	common_setup
	need root guest unshare
	[[ -x $STATIC ]] || skip "needs make static"
	mkdir -p root/proc root/sys root/dev
	cp "$STATIC" root
	cp "$STATIC" root/target
}

# tracefs is not mounted there.
in_empty_root() {
	unshare -m sh -c 'mount -t proc proc root/proc && mount -t sysfs sysfs root/sys && mount --bind /dev root/dev &&
		exec chroot root /systrail "$@"' sh "$@"
}

# bats test_tags=kernels,core
@test "the static binary traces a command, takes a probe at the prompt, replays and attaches in an empty root" {
	run -0 in_empty_root --interactive --hold --record saved -o trace /target --version \
		<<<$'trace write\nprobe /target:options_parse%entry argc=$arg2:s32\nrun'
	assert_line '^options_parse\(argc=2\)' root/trace
	assert_line '^write\(1, "systrail ' root/trace
	refute_line 'cannot'
	run -0 in_empty_root --replay saved
	assert_line '^options_parse\(argc=2\)'
	start sleep 100
	wait_until is_in_state "$PID" S
	run -0 in_empty_root --duration 500ms --status detached -p "$PID"
	assert_line '^clock_nanosleep\(.*tv_sec=100'
}

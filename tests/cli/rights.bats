#!/usr/bin/env bats
# Running through sudo, with capabilities in place of root, and where tracefs is not mounted.
# shellcheck disable=SC2016 # other shells expand what is quoted here

load helpers
load engine

# What sudo tells a command of its caller.
SUDO=(env SUDO_USER=nobody SUDO_UID=65534 SUDO_GID=65534)

setup() {
	common_setup
	need tracing root
}

# bats test_tags=host
@test "under sudo each new file belongs to the caller, and an older one keeps its owner" {
	mkdir made
	: >older
	"${SUDO[@]}" "$SYSTRAIL" -o older --record made/saved true
	"${SUDO[@]}" "$SYSTRAIL" -ff -o made/thread true
	"${SUDO[@]}" "$SYSTRAIL" --rotate 64K -o made/lines --record made/parts "$PROGRAMS/night" 2000 0
	"${SUDO[@]}" "$SYSTRAIL" --keep-last 1s --trigger exit --record made/dump true
	"${SUDO[@]}" "$SYSTRAIL" -o made/text --interactive --hold true <<<$'save made/probes\nrun'
	ls made/{saved,thread.*,lines.1,parts.1,dump,text,probes}
	assert_equal "$(stat -c %u:%g made/* | sort -u)" 65534:65534
	assert_equal "$(stat -c %a made/saved)" 600
	assert_equal "$(stat -c %u older)" 0
}

# bats test_tags=host
@test "--as-caller runs the command with the caller's ids, groups, name and home" {
	IFS=: read -r _ _ _ _ _ home _ < <(getent passwd nobody)
	run -0 "${SUDO[@]}" "$SYSTRAIL" -E LOGNAME=mine --as-caller -o trace sh -c 'echo "$(id) $USER $HOME $LOGNAME"'
	assert_equal "$output" "$(id nobody) nobody $home mine"
	run -1 env -u SUDO_UID "$SYSTRAIL" --as-caller true
	assert_line 'not started by sudo'
	run -1 "${SUDO[@]}" "$SYSTRAIL" --as-caller -u root true
	assert_line 'has named the user already'
}

# as_nobody CAPABILITIES ARGUMENT...: runs systrail as systemd does under AmbientCapabilities.
as_nobody() {
	setpriv --reuid 65534 --regid 65534 --clear-groups --inh-caps "$1" --ambient-caps "$1" \
		"$SYSTRAIL" "${@:2}"
}

# bats test_tags=kernels,host
@test "capabilities are enough to trace, attach and probe, and the command gets none of them" {
	need bpf uprobes setpriv
	least=+dac_override,+bpf,+perfmon,+sys_ptrace,+ipc_lock
	(($(</proc/sys/kernel/perf_event_paranoid) <= 2)) || least+=,+sys_admin
	[[ $(uname -r) != 5.10.* ]] || least+=,+sys_resource
	as_nobody $least -y --record saved -o trace --probe libc:getenv grep CapEff /proc/self/status >out 2>messages
	assert_equal "$(<messages)" ''
	assert_line 'write\(1<.*/out>, "CapEff' trace
	assert_line '^ *getenv\(' trace
	assert_line '^CapEff:.0+$' out
	start sleep 100
	wait_until is_in_state "$PID" S
	as_nobody $least --duration 300ms --status detached -k -o attached -p "$PID"
	assert_line '^clock_nanosleep\(.*tv_sec=100' attached
	assert_line '^ > .*/sleep\(' attached
}

# bats test_tags=host
@test "root with no capability traces by tracefs, and --doctor names what is missing" {
	need setpriv
	run -0 setpriv --bounding-set -all "$SYSTRAIL" -e exit_group true
	assert_line 'cannot capture by BPF'
	assert_line '^exit_group\(0\)'
	run -0 as_nobody +dac_override,+perfmon --doctor
	assert_line '^  CAP_BPF +no +needed for the BPF capture$'
	refute_line '^  CAP_(PERFMON|DAC_OVERRIDE)'
}

# bats test_tags=host
@test "systrail does not run from a set-id or capability-bearing file" {
	need setpriv python3
	[[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "needs a file system with set-id files"
	cp "$SYSTRAIL" copy
	for change in 'os.chmod("copy", 0o4755)' 'os.chmod("copy", 0o2755)' \
		'os.chmod("copy", 0o755); os.setxattr("copy", "security.capability", struct.pack("<5I", 0x2000001, 2, 0, 0, 0))'; do
		python3 -c "import os, struct; $change"
		run -1 setpriv --reuid 65534 --regid 65534 --clear-groups /proc/self/fd/5 --version 5<copy
		assert_line 'will not run from a set-id or capability-bearing file'
	done
}

# bats test_tags=kernels
@test "where tracefs is not mounted, systrail mounts one that nobody else sees, and cleans it up" {
	need guest unshare
	start unshare -m sh -c 'umount -l "$1"; umount -l /sys/kernel/debug 2>/dev/null
		exec "$0" --source tracefs -f -o trace sh -c "grep -c tracefs /proc/mounts >count; exec sleep 100"' \
		"$SYSTRAIL" "$TRACEFS"
	wait_for_line trace 'clock_nanosleep'
	read -r command _ <trace
	STARTED+=("$command")
	assert_equal "$(<count)" 0
	instance=$(instance_of "$PID")
	kill -KILL "$PID"
	wait_until is_cleaned_up "$instance"
}

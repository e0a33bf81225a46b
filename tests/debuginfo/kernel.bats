#!/usr/bin/env bats
# Lines and locals of the running kernel. $KERNEL_DEBUG holds its debug files; see ./run.
# shellcheck disable=SC2154 # the helpers set variables

load ../cli/helpers
load ../cli/probes

setup() {
	common_setup
	VMLINUX=$(echo "$KERNEL_DEBUG"/boot/vmlinux-*)
}

@test "a kernel function has the lines and variables that perf probe finds" {
	perf probe -k "$VMLINUX" -V ksys_write:6 | awk '/^\t\t/ {print $NF}' | sort -u >theirs
	"$SYSTRAIL" --debuginfo "$VMLINUX" --vars ksys_write:6 | awk '/^ / && !/\(/ {print $NF}' | sort -u >ours
	assert_line '^count$' ours
	# ret is a constant there, which perf probe leaves out.
	assert_equal "$(comm -13 theirs ours)" ret
	run -0 "$SYSTRAIL" --debuginfo "$VMLINUX" --lines ksys_write
	assert_line '^<ksys_write@.*fs/read_write.c:0>$'
	assert_count 2 '^ +(0|6)$'
}

@test "a line of the kernel fires once, with its locals and globals" {
	traced --debuginfo "$VMLINUX" --probe 'end=ksys_write:12 ret' \
		--probe 'ksys_write:6 count buf[1] init_task.comm init_uts_ns.name.sysname' /bin/echo four
	assert_trace <<-'E'
		ksys_write:6(count=5, buf[1]='o', init_task.comm="swapper/0", init_uts_ns.name.sysname="Linux")
		end(ret=5)
	E
}

@test "a file's line and a function that is always inlined can be probed" {
	line=$(addr2line -e "$VMLINUX" "$(nm "$VMLINUX" | awk '$3 == "ksys_write" {print $1}')")
	line=${line##*:}
	traced --debuginfo "$VMLINUX" --probe "here=fs/read_write.c:$((line + 5)) count" \
		--probe 'file_ppos%entry' /bin/echo four
	assert_count 1 '^here\(count=5\)$'
	assert_line '^file_ppos\(file='
}

@test "a module's line has its parameters" {
	traced --debuginfo "$KERNEL_DEBUG" --probe 'walk=p9_client_walk:2 nwname wnames[0] if nwname > 0' \
		sh -c '[ ! -e /usr/no-such-name ]'
	assert_line 'walk\(nwname=1, wnames\[0\]="no-such-name"\)$'
}

@test "a kernel stack has files and lines" {
	traced --debuginfo "$VMLINUX" --kernel-stack --probe 'vfs_write%entry count' /bin/echo four
	assert_line '\(ksys_write\+.* at .*fs/read_write.c:[0-9]+$'
}

@test "the debug file of something else is refused" {
	refused 'refused .*: its build id is [0-9a-f]+, but the running kernel has' \
		--debuginfo "$SYSTRAIL" --probe ksys_write:6
}

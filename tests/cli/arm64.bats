#!/usr/bin/env bats
# What only an arm64 machine has: 32-bit Arm programs, and tags in pointers.
# bats file_tags=kernels,core

load helpers

NARROW=$PROGRAMS/arm64/narrow

setup() {
	common_setup
	need arm64 tracing
}

traces_narrow_programs() {
	"$SYSTRAIL" "$@" -a0 -o trace env "$NARROW" "$NARROW" /bin/true
	assert_count 2 '^pread64\(90, 0x1000, 1, 4886718345\) = -1 EBADF' trace
	assert_count 2 '^ftruncate64\(92, 4886718345\) = -1 EBADF' trace
	assert_count 2 '^fallocate\(93, FALLOC_FL_KEEP_SIZE, 4886718345, 9773436690\) = -1 EBADF' trace
	assert_count 2 '^fchown32\(95, 70000, -1\) = -1 EBADF' trace
	assert_count 2 '^pselect6\(0, NULL, NULL, NULL, (0x[0-9a-f]+|\{tv_sec=0, tv_nsec=0\}), NULL\) = 0' trace
	assert_count 2 '^ppoll\(NULL, 0, (0x[0-9a-f]+|\{tv_sec=0, tv_nsec=0\}), NULL, 8\) = 0' trace
	assert_count 4 '^execve\(.* = 0 ' trace
	assert_count 2 '^faccessat\(AT_FDCWD, "/etc/ld.so.preload", R_OK\)' trace
	refute_line '^syscall_' trace
}

finds_narrow_children() {
	"$SYSTRAIL" "$@" -f -qq -a0 -o trace -e signal=none -e fallocate sh -c "$NARROW; :"
	assert_count 1 . trace
	assert_line 'fallocate\(93, ' trace
	"$SYSTRAIL" "$@" -f -a0 -o trace -e fallocate "$PROGRAMS/arm64/thread_exec" "$NARROW" || (($? == 7))
	assert_count 1 'fallocate\(93, ' trace
}

follows_tagged_pointers() {
	"$SYSTRAIL" "$@" -a0 -o trace -e newfstatat,read,write,writev,clock_nanosleep "$PROGRAMS/arm64/tagged"
	assert_line '^newfstatat\(AT_FDCWD, "/dev/null", \{st_mode=S_IFCHR\|0666, ' trace
	assert_line '^write\(71, "sent", 4\) = 4 ' trace
	assert_line '^read\(70, "sent", 8\) = 4 ' trace
	assert_line '^writev\(71, \[\{iov_base=(0x3300[0-9a-f]{12}|"sent"), iov_len=4\}\], 1\) = 4 ' trace
	assert_line '^clock_nanosleep\(CLOCK_REALTIME, 0, (0x5500[0-9a-f]{12}|\{tv_sec=0, tv_nsec=42\}), NULL\) = 0 ' trace
}

@test "a 32-bit Arm program has its own names and register pairs, from one exec to the next" {
	traces_narrow_programs --capture=tracefs
	traces_narrow_programs --capture=bpf
	assert_count 2 '^ppoll\(NULL, 0, \{tv_sec=0, tv_nsec=0\}' trace
	assert_line '^execve\("/bin/true", \["/bin/true"\], NULL\) = 0 ' trace
}

@test "a short list finds a 32-bit Arm child, and one that a thread became" {
	finds_narrow_children --capture=tracefs
	finds_narrow_children --capture=bpf
}

@test "a pointer with a tag shows its data" {
	follows_tagged_pointers --capture=tracefs
	follows_tagged_pointers --capture=bpf
	refute_line '0x(33|55)00[0-9a-f]{12}' trace
}

@test "ppoll and pselect6 print in full, as under strace" {
	local capture
	need strace
	strace -a0 -qq -o expected -e ppoll,pselect6 "$PROGRAMS/arm64/descriptor_waits"
	assert_count 9 '^p' expected
	for capture in tracefs bpf; do
		"$SYSTRAIL" --capture="$capture" -a0 -qq -o trace -e ppoll,pselect6 "$PROGRAMS/arm64/descriptor_waits"
		sed -Ei 's/(left \{tv_sec=)[0-9]+, tv_nsec=[0-9]+/\1/; s/ <[0-9.]+>$//' expected trace
		diff expected trace
	done
}

#!/usr/bin/env bats
# The same programs under strace and under systrail. tests/differential has the method.

load helpers

# compare WORKLOAD 'TRACER OPTIONS' [PERCENT]: no line may be wrong, and with the BPF capture 99%
# must be identical. PERCENT must be with event probes, which follow fewer pointers. CAPTURE=tracefs
# takes those though there is BPF.
compare() {
	local least=40
	need tracing strace python3
	if [[ ${CAPTURE-} != tracefs ]] && has bpf; then
		least=${LEAST:-99}
	elif has eprobes; then
		least=${3-$least}
	fi
	run env BUILD="$BUILD" SYSTRAIL="$SYSTRAIL" "$ROOT/tests/differential/run" "$1" "$2" \
		--identical "$least"
	((status == 0)) || fail "$output"
	echo "# $1 $2: $output" >&3
}

# bats test_tags=kernels,core
@test "real programs print as under strace, with no wrong value" {
	need git gcc
	compare programs '' 95
}

@test "every family of calls prints as under strace" {
	compare families '' 75
}

@test "without BPF, event probes show no wrong value either" {
	need eprobes git gcc
	CAPTURE=tracefs compare programs '' 95
	CAPTURE=tracefs compare families '' 75
}

# bats test_tags=kernels,core
@test "the capture's maps leave the target the memory for its own" {
	need bpf
	"$SYSTRAIL" --capture=bpf -a0 -o trace -e bpf "$PROGRAMS/family_objects"
	assert_line '^bpf\(BPF_MAP_CREATE, .*map_name="counts".* = [0-9]+ ' trace
}

# bats test_tags=host
@test "the calls and constants of today's kernels print as under the newest strace" {
	need x86_64 bpf apt-get
	# Six of its lines keep the notation of strace 6.1.
	for options in '' '-v -y' '-X verbose' '-X raw'; do
		LEAST=98 compare newest "$options"
	done
}

# bats test_tags=host
@test "32-bit programs print as under strace" {
	need x86_64 bpf
	compare families-32 ''
	compare families-32 '-v -X verbose'
}

# bats test_tags=host
@test "descriptors that are sent and received have their paths, as under strace" {
	need bpf
	compare messages,handed -y
	! has x86_64 || compare messages-32,handed-32 -y
}

# bats test_tags=host
@test "a call that a 32-bit program makes through socketcall is chosen by its own name" {
	need x86_64 bpf
	"$SYSTRAIL" -qq -a0 -o trace -e listen "$PROGRAMS/family_addresses-32"
	assert_line '^listen\(-1, 0\) = -1 EBADF' trace
	refute_line '^(socket|bind|connect)\(' trace
}

# bats test_tags=host
@test "a call that a 32-bit program makes through ipc is chosen by its own name" {
	need x86_64 tracing
	"$SYSTRAIL" -qq -o trace -e semop "$PROGRAMS/family_ipc-32"
	assert_count 3 '^semop\(' trace
	assert_count 3 . trace
}

# bats test_tags=host
@test "the address that ipc stores for shmat is unknown unless it was captured" {
	need x86_64 tracing
	"$SYSTRAIL" --capture=none -qq -a0 -z -o trace -e shmat "$PROGRAMS/family_ipc-32"
	assert_line '^shmat\([0-9]+, 0x20000000, SHM_RND\) = \? ' trace
	refute_line ' = 0 ' trace
}

# bats test_tags=host
@test "long forms, long strings and hex print as under strace" {
	compare families '-v -s 512 -x' 75
}

# bats test_tags=host
@test "numbers beside names print as under strace" {
	compare families '-X verbose -s 8 -e signal=none -e raw=lseek,mmap -e verbose=!%%stat' 75
}

# bats test_tags=host
@test "numbers in place of names print as under strace" {
	compare families '-X raw -e signal=none' 75
}

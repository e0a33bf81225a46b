#!/usr/bin/env bats
# What the differential test cannot reach of ptrace, prctl and keyctl: calls that succeed only on
# a traced child, or on another processor.
# bats file_tags=host

load helpers

# Hides the child's id, and what its registers hold of the parent's past.
mask_child() {
	local pid
	pid=$(sed -n '1s/^[^,]*, \([0-9]*\).*/\1/p' "$1")
	sed -E "s/\b($pid|$(printf %#x "$pid"))\b/PID/g; s/\) +=/) =/; s/(xmm_space=\[)[^].]*/\1/
		s/[48]\*(R15|EBX)/FIRST/; s/0x(7ff|55)[0-9a-f]{9,10}|0xf[f7][0-9a-f]{6}\b/ADDRESS/g" "$1"
}

@test "a debugger's requests on its child print as under strace" {
	need tracing strace bpf
	for program in "$PROGRAMS"/family_ptrace{,-32}; do
		[[ -e $program ]] || continue
		for style in -Xabbrev '-v -Xverbose' '-s3 -Xraw'; do
			# shellcheck disable=SC2206 # a style may be two words
			options=($style -qq -e ptrace -e signal=none)
			setarch -R strace -o theirs "${options[@]}" "$program" child
			setarch -R "$SYSTRAIL" -o ours --no-durations "${options[@]}" "$program" child
			diff <(mask_child theirs) <(mask_child ours) || fail "differs: $program $style"
		done
	done
	assert_line '^ptrace\(0x420e, .* exit=\{rval=-14, is_error=1\}' ours
}

@test "a 32-bit program's offsets in struct user have the names of its own registers" {
	need tracing "$PROGRAMS/family_ptrace-32"
	"$SYSTRAIL" -o out -e ptrace "$PROGRAMS/family_ptrace-32" child
	assert_line '^ptrace\(PTRACE_PEEKUSER, [0-9]+, 4\*EBX, ' out
}

# Turns the names that this strace is too old for into their numbers.
fold_newer() {
	python3 -B "$ROOT/tests/differential/newer.py"
}

# same_answers SYSCALL RESULT PROGRAM PATTERN: compares the lines that match.
same_answers() {
	strace -qq -a0 -o theirs -e "$1" -e inject="$1:retval=$2" "$PROGRAMS/$3" 2>/dev/null
	"$BUILD/tests/answered/answer" "$1" "$2" "$PROGRAMS/$3" >ours
	assert_line "$4" ours
	diff <(sed -En "s/ \(INJECTED\)//; s/0x[0-9a-f]{12}\b/ADDRESS/g; /$4/p" theirs | fold_newer) \
		<(sed -En "s/0x[0-9a-f]{12}\b/ADDRESS/g; /$4/p" ours | fold_newer)
}

@test "results and outputs that this machine never gives print as under strace" {
	need strace "$BUILD/tests/answered/answer"
	for result in 0 7 393232 100000000; do
		same_answers prctl "$result" family_prctl \
			'^prctl.PR_[A-Z_]*(_VL|TAGGED|PAC_GET|FP_MODE|SECUREBITS|GET_FPE|UNALIGN)'
	done
	same_answers keyctl 3 family_keys 'PKEY|DH_COMPUTE|CAPABILITIES'
}

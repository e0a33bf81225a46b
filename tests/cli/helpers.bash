# What every bats file loads. Starting a process costs about 50 ms in a guest, so these helpers
# use the shell's own commands where they can.
# shellcheck disable=SC2034,SC2154 # the tests use these variables, and bats sets $output

ROOT=${BATS_TEST_DIRNAME%/tests/*}
BUILD=${BUILD:-build}
[[ $BUILD == /* ]] || BUILD=$ROOT/$BUILD
SYSTRAIL=${SYSTRAIL:-$BUILD/systrail}
PROGRAMS=$BUILD/tests/programs
SAMPLES=$ROOT/tests/samples
TRACEFS=/sys/kernel/tracing
PATIENCE=${PATIENCE:-$((${SYSTRAIL_GUEST:-0} ? 60 : 15))}
export LC_ALL=C

# Lets tests say `run -1`, `run !` and `run --separate-stderr` without a warning.
BATS_GUARANTEED_MINIMUM_VERSION=1.8.0

# A file with a setup or a teardown of its own calls these two from it.
common_setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export XDG_STATE_HOME=$BATS_TEST_TMPDIR/state
	STARTED=()
}

common_teardown() {
	((${#STARTED[@]})) || return 0
	kill -KILL "${STARTED[@]}" 2>/dev/null || true
	wait "${STARTED[@]}" 2>/dev/null || true
}

setup() {
	common_setup
}

teardown() {
	common_teardown
}

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# Capabilities

in_guest() {
	[[ ${SYSTRAIL_GUEST-} ]]
}

can_trace() {
	[[ -d $TRACEFS/instances ]] || mount -t tracefs nodev "$TRACEFS" 2>/dev/null
	[[ -w $TRACEFS/instances ]]
}

# Defines a probe in a group of our own and removes it again. The answer holds for the whole run.
can_define() {
	local kind=$1 name=bats_$$_$RANDOM/try answer=$BATS_RUN_TMPDIR/can-$2
	if [[ ! -e $answer.yes && ! -e $answer.no ]]; then
		if can_trace && echo "$kind:$name $3" 2>/dev/null >>"$TRACEFS/dynamic_events"; then
			echo "-:$name" >>"$TRACEFS/dynamic_events"
			: >"$answer.yes"
		else
			: >"$answer.no"
		fi
	fi
	[[ -e $answer.yes ]]
}

# has tracing|root|guest|arm64|kprobes|eprobes|uprobes|btf|user_copies|COMMAND
has() {
	case $1 in
	tracing) can_trace ;;
	root) ((EUID == 0)) ;;
	guest) in_guest ;;
	arm64) [[ $HOSTTYPE == aarch64 ]] ;;
	x86_64) [[ $HOSTTYPE == x86_64 ]] ;;
	bpf) "$SYSTRAIL" --capture bpf -o /dev/null true 2>/dev/null ;;
	kprobes) can_define p kprobes vfs_read ;;
	eprobes) can_define e eprobes raw_syscalls.sys_enter ;;
	uprobes) can_define p uprobes "$BASH:0x0" ;;
	btf) [[ -r /sys/kernel/btf/vmlinux ]] ;;
	user_copies) can_trace && [[ -e $TRACEFS/syscall_user_buf_size ]] ;;
	*) command -v "$1" >/dev/null ;;
	esac
}

# Skips the test unless has() holds for each argument.
need() {
	local what
	for what; do
		has "$what" || skip "needs $what"
	done
}

# Processes and waiting

# Runs a command in the background, with its pid in $PID, and kills it when the test ends. Job
# control gives it a process group of its own, and keeps the shell from ignoring SIGINT for it.
start() {
	set -m
	"$@" 3>&- 4>&- &
	PID=$!
	set +m
	STARTED+=("$PID")
}

# Waits for a process from start() to end, and puts its exit status in $status.
finish() {
	local pid=${1:-$PID} i
	wait_until is_gone "$pid" || return
	status=0
	wait "$pid" || status=$?
	for i in "${!STARTED[@]}"; do
		[[ ${STARTED[i]} != "$pid" ]] || unset 'STARTED[i]'
	done
}

wait_until() {
	local deadline=$((SECONDS + PATIENCE))
	until "$@"; do
		((SECONDS < deadline)) || fail "still false after $PATIENCE s: $*" || return
		sleep "$((${SYSTRAIL_GUEST:-0} ? 20 : 2))e-2"
	done
}

# From the time in $3 on, it also tries the slower way.
shows_line() {
	grep -Eqs -- "$2" "$1" || [[ $SECONDS -ge $3 && -s $1 && $(count_joined "$2" "$1") == [1-9]* ]]
}

# wait_for_line FILE REGEX
wait_for_line() {
	wait_until shows_line "$1" "$2" $((SECONDS + PATIENCE / 3)) || fail "$1 ends with:" "$(tail -n 40 "$1")"
}

# is_in_state PID LETTERS, as in ps: S sleeps, T is stopped, Z is a zombie.
is_in_state() {
	local stat
	{ read -r stat <"/proc/$1/stat"; } 2>/dev/null && [[ ${stat##*) } == [$2]* ]]
}

is_gone() {
	[[ ! -e /proc/$1 ]] || is_in_state "$1" Z
}

# is_blocked_in PID SYSCALL_NUMBER
is_blocked_in() {
	local number _
	{ read -r number _ <"/proc/$1/syscall"; } 2>/dev/null && [[ $number == "$2" ]]
}

# Assertions. Each takes an extended regex and looks at FILE, or else at the $output of `run`.

lines_of() {
	if (($#)); then cat -- "$1"; else printf '%s\n' "$output"; fi
}

count_lines() {
	if (($# > 1)); then grep -Eac -- "$1" "$2"; else grep -Eac -- "$1" <<<"$output"; fi
	(($? < 2))
}

# Where lines begin with a thread's id, another thread or a sample may happen to cut any in two.
# This counts as count_lines would have without that.
count_joined() {
	lines_of "${@:2}" | awk '
		{ thread = $1 == "[pid" ? $2 + 0 : $1 ~ /^[0-9]+$/ ? $1 : 0 }
		thread && sub(/ <unfinished \.\.\.>$/, "") { half[thread] = $0; next }
		thread in half && match($0, /<\.\.\. [^ ]+ resumed>/) {
			$0 = half[thread] substr($0, RSTART + RLENGTH)
			delete half[thread]
		}
		{ print }
		END { for (thread in half) print half[thread] " <unfinished ...>" }' | grep -Eac -- "$1"
}

# assert_line REGEX [FILE]
assert_line() {
	[[ $(count_lines "$@") == [1-9]* || $(count_joined "$@") == [1-9]* ]] ||
		fail "no line matches: $1" "$(lines_of "${@:2}" | tail -n 60)"
}

# refute_line REGEX [FILE]
refute_line() {
	assert_count 0 "$@"
}

# assert_count N REGEX [FILE]
assert_count() {
	local found
	found=$(count_lines "${@:2}") || return
	((found == $1)) || [[ $found -lt $1 && $(count_joined "${@:2}") == "$1" ]] ||
		fail "$found lines, not $1, match: $2" "$(lines_of "${@:3}" | grep -Ea -- "$2" | head -n 20)" \
			"The last lines are:" "$(lines_of "${@:3}" | tail -n 40)"
}

# assert_each FILE: each regex on stdin matches exactly one line.
assert_each() {
	local patterns pattern
	mapfile -t patterns
	((${#patterns[@]})) || fail "assert_each has no patterns" || return
	for pattern in "${patterns[@]}"; do
		assert_count 1 "$pattern" "$1" || return
	done
}

# holds FILTER FILE: jq's FILTER is true of the array of all the objects in FILE.
holds() {
	jq -es "$1" "$2" >/dev/null || fail "false: $1" "$(tail -n 20 "$2")"
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
	[[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"
}

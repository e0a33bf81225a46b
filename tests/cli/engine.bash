# Helpers for the tests of the engine.
# shellcheck disable=SC2034,SC2154 # the tests use these variables, and finish sets $status

SCENES=$PROGRAMS/scenes
DURATION=' <[0-9]+\.[0-9]{6}>'
PID_PREFIX='^[0-9]+ +'

setup() {
	common_setup
	need tracing
}

# The name of the instance that a running systrail owns.
instance_of() {
	local link
	link=$(readlink "/proc/$1"/fd/* 2>/dev/null | grep -Eo -m 1 'systrail_[0-9a-f]{12}') || return
	echo "$link"
}

is_cleaned_up() {
	[[ ! -e $TRACEFS/instances/$1 ]] && ! grep -q "$1" "$TRACEFS/dynamic_events"
}

# wait_until, for the 2 s in which systrail promises to clean up. An emulator gets five times that.
within_the_promise() {
	local limit=$((${SYSTRAIL_GUEST:-0} ? 10 : 2)) now
	local deadline=$((${EPOCHREALTIME/./} + limit * 1000000))
	while now=${EPOCHREALTIME/./} && ! "$@"; do
		((now < deadline)) || fail "still false after $limit s: $*" || return
		sleep 0.05
	done
}

# Attaches in the background, with the tracer's pid in $TRACER, the trace in ./trace, and its
# messages in ./messages.
attach() {
	start "$SYSTRAIL" -o trace "$@" 2>messages
	TRACER=$PID
	wait_for_line messages 'attached'
}

# The process that cleans up after a running systrail.
janitor_of() {
	local children child
	read -ra children <"/proc/$1/task/$1/children"
	for child in "${children[@]}"; do
		if [[ $(<"/proc/$child/comm") == tracefs-janitor ]]; then
			echo "$child"
			return
		fi
	done
	return 1
}

# trace_seeks SOURCE COUNT SYSTRAIL [OPTION...] traces a flood of lseek calls, with the messages in
# ./messages. tracefs can lose no record of another kind: the exec is over before the attach, the
# exit is the last in its ring, and signal_generate, which any interrupt may raise, is turned off.
trace_seeks() {
	rm -f ready go 'done' messages
	start "$SCENES" seeks-on-cue "$2"
	local target=$PID
	wait_until test -e ready
	start "${@:3}" --source "$1" -e lseek -p "$target" 2>messages
	wait_for_line messages attached
	if [[ $1 == tracefs ]]; then
		echo 0 >"$TRACEFS/instances/$(instance_of "$PID")/events/signal/signal_generate/enable"
	fi
	: >go
	PATIENCE=120 finish
	assert_equal "$status" 0
	finish "$target"
}

# assert_losses_add_up SOURCE COUNT checks ./trace and ./messages after trace_seeks. A full ring of
# BPF drops the newest records, so the target's exit call and its end may be among the lost.
assert_losses_add_up() {
	local count=$2 seen lost wrong others=0
	[[ $1 == tracefs ]] || others=2
	read -r seen lost wrong < <(awk '
		/^lseek\(.* = / { seen += 2; if ($2 + 0 != $5 + 0) wrong++; next }
		/^lseek\(|^<\.\.\. lseek resumed/ { seen++ }
		/^\+\+\+ lost/ { lost += $3 }
		END { print seen + 0, lost + 0, wrong + 0 }' trace)
	((lost > 0)) || fail "nothing was lost"
	assert_equal "$wrong" 0
	assert_line "lost $lost records in all" messages
	((seen + lost >= 2 * count && seen + lost <= 2 * count + others)) ||
		fail "$seen seen and $lost lost, of $((2 * count)) made"
}

# Helpers for the tests of stacks.
# shellcheck disable=SC2034 # the tests use these variables

TO_THE_START='main (__libc_start_call_main |\? )__libc_start_main _start'

# Reading libc's debug information takes an emulator many seconds, and must not be needed anyway.
setup_file() {
	if in_guest && [[ -d /usr/lib/debug ]]; then mount -t tmpfs none /usr/lib/debug; fi
}

teardown_file() {
	if in_guest && [[ -d /usr/lib/debug ]]; then umount /usr/lib/debug; fi
}

# stack_of REGEX [FILE]: the functions under the first line that matches, on one line. If
# another thread has cut that line in two, they are under its second half.
stack_of() {
	PATTERN=$1 awk '
		!/^ > / && found && (names != "" || !thread) { exit }
		!/^ > / && thread { found = $1 == thread && $2 == "<..."; if (found) thread = 0; next }
		!/^ > / { found = $0 ~ ENVIRON["PATTERN"]; thread = found && /^[0-9]+ .*<unfinished \.\.\.>$/ ? $1 : 0; next }
		!found || /^ > the address/ { next }
		/stack is unknown/ { names = names " ..."; next }
		{ name = $0; sub(/^[^(]*\(/, "", name); sub(/(\+0x[0-9a-f]+)?\) \[.*/, "", name)
		  names = names " " (name == "" ? "?" : name) }
		END { print substr(names, 2) }' "${2:-trace}"
}

# assert_stack REGEX FUNCTIONS [FILE]: the second is a regex for the whole stack.
assert_stack() {
	output=$(stack_of "$1" "${3-}") assert_line "^$2\$" || fail "$(head -n 40 "${3:-trace}")"
}

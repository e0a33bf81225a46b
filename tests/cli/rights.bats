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

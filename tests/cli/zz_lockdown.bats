#!/usr/bin/env bats
# Lockdown lasts until the next boot, so this file's name makes it the last that a guest runs.

load helpers

@test "a kernel that is locked down is named as the cause" {
	need guest tracing
	mount -t securityfs none /sys/kernel/security 2>/dev/null || true
	echo confidentiality >/sys/kernel/security/lockdown
	run -1 "$SYSTRAIL" touch ran
	assert_line 'locked down.*lockdown=integrity'
	[[ ! -e ran ]]
	run -1 "$SYSTRAIL" --doctor
	assert_line 'kernel lockdown +on +confidentiality'
}

#!/usr/bin/env bats
# Calls whose replies only a device or a privileged kernel could give. tests/answered has the method.

load helpers

compare() {
	need strace python3
	run env BUILD="$BUILD" "$ROOT/tests/answered/compare" "$@"
	((status == 0)) || fail "$output"
	echo "# ${output//$'\n'/$'\n'# }" >&3
}

# bats test_tags=host
@test "ioctl requests print as under strace" {
	compare --types 54,66,58,12,4c,24,89 ioctl
}

# bats test_tags=host
@test "the requests of all other devices print as under strace" {
	compare --rounds 3 ioctl
}

# bats test_tags=host
@test "bpf, perf events, io_uring, quotas, mounts and Landlock print as under strace" {
	compare bpf perf_event_open io_uring_{setup,enter,register} quotactl{,_fd} mount \
		fs{open,config,mount,pick} open_tree move_mount mount_setattr landlock_{create_ruleset,add_rule,restrict_self}
}

#!/usr/bin/env bats
# What a command did to the machine, and the allow-lists that a run makes.
# shellcheck disable=SC2016 # other shells expand what is quoted here

load helpers
load engine

JOB=(/bin/sh -c 'cat /etc/passwd | sort | head -n 1')

# bats test_tags=host
@test "touched names each change, and folds many files into their folder" {
	need bpf
	touch old kept
	"$SYSTRAIL" --record run.dat --report touched -o report sh -c 'mkdir -p lib/a lib/b
		for i in 1 2 3 4 5 6 7 8 9 10 11 12; do : >lib/a/$i; : >lib/b/$i; done
		t=$(mktemp -p .); mv $t conf; chmod 600 conf; chown 1 conf; ln -s conf link; rm old; cat kept'
	assert_each report <<-END
		^ran +/usr/bin/chmod$
		^written +$PWD/lib/a/ \(12\)$
		^made +$PWD/link$
		^renamed +$PWD/conf from $PWD/tmp\.
		^temporary +$PWD/tmp\.
		^mode +$PWD/conf$
		^owner +$PWD/conf$
		^removed
		^removed +$PWD/old$
	END
	(($(wc -l <report) < 40))
	"$SYSTRAIL" --replay run.dat --report touched -o again
	cmp report again
	"$SYSTRAIL" --replay run.dat --report touched --json -o all.json
	holds 'map(select(.action == "written")) | length == 24' all.json
	holds 'any(.action == "read" and (.name | endswith("/kept")))' all.json
}

# bats test_tags=host
@test "touched lists peers and listening ports" {
	need bpf python3
	port=$("$SYSTRAIL" --report touched -o report /usr/bin/python3 -S -c 'import socket
server = socket.socket(); server.bind(("127.0.0.1", 0)); print(server.getsockname()[1]); server.listen()
client = socket.socket(); client.connect(server.getsockname()); server.accept()')
	assert_each report <<-END
		^listened +127.0.0.1:$port$
		^connected +127.0.0.1:$port$
		^accepted +127.0.0.1$
	END
}

# bats test_tags=host
@test "no allow-list comes from a part of a run" {
	run -1 "$SYSTRAIL" --report seccomp -e openat true
	assert_line 'needs every call'
	"$SYSTRAIL" --record failed.dat -Z true
	run -1 "$SYSTRAIL" --replay failed.dat --report systemd
	assert_line 'no allow-list was written, as the recording was made with a filter'
	"$SYSTRAIL" --record alone.dat "${JOB[@]}"
	run -1 "$SYSTRAIL" --replay alone.dat --report seccomp
	assert_line 'without -f'
	run -1 "$SYSTRAIL" --buffer-size 4K --source tracefs --report seccomp -o list dd if=/dev/zero of=/dev/null bs=1 count=200000
	assert_line 'as records were lost'
	[[ ! -s list ]]
}

in_container() {
	jq -n --slurpfile profile profile.json '{ociVersion: "1.0.2", root: {path: "/run/job-root"},
		mounts: [{destination: "/proc", type: "proc", source: "proc"}, {destination: "/dev", type: "tmpfs", source: "tmpfs"}],
		process: {args: $ARGS.positional, cwd: "/", env: ["PATH=/usr/bin"], user: {uid: 0, gid: 0}, noNewPrivileges: true},
		linux: {namespaces: [{type: "mount"}], seccomp: $profile[0]}}' --args -- "$@" >config.json
	crun --root "$PWD/state" --cgroup-manager disabled run --no-new-keyring job
}

@test "the job passes under its seccomp profile in crun, and another call is refused" {
	need guest crun
	mountpoint -q /sys/fs/cgroup || mount -t cgroup2 none /sys/fs/cgroup
	mkdir -p /run/job-root
	mount --bind / /run/job-root
	expected=$("$SYSTRAIL" -E PWD --report seccomp -o profile.json "${JOB[@]}")
	run -0 in_container "${JOB[@]}"
	assert_equal "$output" "$expected"
	run ! in_container /bin/mkdir /tmp/refused
	assert_line 'Operation not permitted'
}

add_unit() {
	{
		printf '[Unit]\nDefaultDependencies=no\n%s\n' "$3"
		cat directives
		printf 'Type=oneshot\nStandardOutput=file:%s\nExecStart=%s\n' "$PWD/$1.out" "$2"
	} >"units/$1.service"
}

@test "the job passes under its directives in systemd, and another call is refused" {
	need guest /lib/systemd/systemd
	mountpoint -q /sys/fs/cgroup || mount -t cgroup2 none /sys/fs/cgroup
	expected=$("$SYSTRAIL" -E PWD --report systemd -o directives "${JOB[@]}")
	assert_line '^RestrictAddressFamilies=none$' directives
	mkdir units
	add_unit job "/bin/sh -c '${JOB[2]}'" ''
	add_unit other '/bin/mkdir /tmp/refused' $'Wants=job.service\nAfter=job.service\nFailureAction=exit-force\nSuccessAction=exit-force'
	run timeout "$PATIENCE" env container=test SYSTEMD_UNIT_PATH="$PWD/units" SYSTEMD_GENERATOR_PATH=/none \
		unshare --pid --fork --kill-child --mount-proc /lib/systemd/systemd --system --unit=other.service
	assert_equal "$(<job.out)" "$expected"
	assert_line 'Operation not permitted' other.out
}

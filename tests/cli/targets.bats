#!/usr/bin/env bats
# Choosing what to trace: --tree, --name, --cgroup and --duration. Names are unique to each test,
# and cgroups are made by it, so nothing else on the machine is traced.
# shellcheck disable=SC2016 # other shells expand what is quoted here

load helpers
load engine

SERVICE=$PROGRAMS/service

setup() {
	common_setup
	need tracing
	NAME=svc$$x$RANDOM
	cp "$SERVICE" "$NAME"
}

teardown() {
	common_teardown
	[[ ! -d ${GROUP-} ]] || wait_until find "$GROUP" -depth -type d -exec rmdir {} +
}

# Sets $GROUP to a new cgroup of version 1 or 2, and $MOUNT to the root of its hierarchy.
make_cgroup() {
	local type=cgroup2 options=rw
	(($1 == 2)) || type=cgroup options=none,name=systemd
	MOUNT=$(awk -v type=$type -v option="${options##*,}" '$3 == type && $4 ~ option { print $2; exit }' /proc/mounts)
	if [[ ! $MOUNT ]]; then
		need guest
		MOUNT=/tmp/$type
		mkdir -p "$MOUNT"
		mount -t $type -o $options none "$MOUNT"
	fi
	mkdir "$MOUNT/$NAME.slice" || skip "needs a writable cgroup"
	GROUP=$MOUNT/$NAME.slice
}

run_in_cgroup() {
	sh -c 'echo $$ >"$1/cgroup.procs" && shift && exec "$@"' sh "$@"
}

await_targets() {
	rm -f messages
	start "$SYSTRAIL" -o trace "$@" 2>messages
	TRACER=$PID
	wait_for_line messages 'waiting for one'
}

stop_tracer() {
	kill -INT "$TRACER"
	finish "$TRACER"
	assert_equal "$status" 0
}

# assert_counted TIMES LABEL...: each of these threads' numbered calls is there once, and in order.
assert_counted() {
	local label
	for label in "${@:2}"; do
		diff <(sed -n "s|.*chdir(\"/none/$label/\([0-9]*\)\".*|\1|p" trace) \
			<(for _ in $(seq "$1"); do seq 0 199; done) >differences ||
			fail "$label: $(head differences)" "$(head -n 20 trace)" || return
	done
	refute_line 'lost|unknown status' trace
}

start_workers() {
	start "./$NAME" workers
	MASTER=$PID
	wait_until test -e master -a -e worker -a -e helper
}

# bats test_tags=host
@test "--tree takes the descendants that are running, and -f -p says that it does not" {
	start_workers
	run -0 "$SYSTRAIL" -f -p "$MASTER" -e none --duration 1ms
	assert_line "^systrail: $MASTER has 2 running descendants, which -f leaves out; --tree $MASTER takes them all$"
	assert_count 1 'Process [0-9]+ attached'
	attach --tree "$MASTER" -e chdir
	touch go
	finish "$TRACER"
	assert_count 3 attached messages
	refute_line 'leaves out' messages
	assert_counted 1 master worker helper
}

# bats test_tags=sanitize,kernels,core
@test "--name shows each start from its execve on, with no call missed or doubled, and so does a replay" {
	need bpf
	await_targets --name "${NAME%?}[0-9]" --record trace.dat
	run -7 "./$NAME" first
	run -7 "$SERVICE"
	run -7 "./$NAME" second
	stop_tracer
	assert_counted 2 main thread child
	assert_line "${PID_PREFIX}execve\(\"./$NAME\", \[\"./$NAME\", \"first\"\], 0x[0-9a-f]+ /\* [0-9]+ vars \*/\) = 0$" <(head -n 1 trace)
	assert_count 2 '--- SIGUSR1 \{si_signo=SIGUSR1, si_code=SI_TKILL' trace
	assert_count 2 'exited with 7' trace
	assert_count 2 'exited with 3' trace
	"$SYSTRAIL" --replay trace.dat -o replayed
	diff trace replayed
}

# bats test_tags=host
@test "--name misses and doubles no call that the kernel sifts or counts" {
	need bpf
	await_targets --name "$NAME" -Z
	run -7 "./$NAME"
	stop_tracer
	assert_counted 1 main thread child
	await_targets --name "$NAME" -c
	run -7 "./$NAME"
	stop_tracer
	assert_line ' 600 +600 chdir$' trace
	assert_line ' 1 +execve$' trace
}

# bats test_tags=host
@test "--name finds a name that the kernel has cut, running or started later" {
	need bpf
	mv "$NAME" "a-name-of-more-than-15-$NAME"
	cp "$SERVICE" a-name-of-more-than-15-bytes
	start "./a-name-of-more-than-15-$NAME" workers
	wait_until test -e master -a -e worker -a -e helper
	attach --name "*-$NAME" -e chdir
	touch go
	run -7 ./a-name-of-more-than-15-bytes
	run -7 "./a-name-of-more-than-15-$NAME"
	finish "${STARTED[0]}"
	stop_tracer
	assert_counted 1 master worker helper main thread child
}

# bats test_tags=host
@test "--name works in a pid namespace, with its ids, and without the BPF capture" {
	need bpf unshare
	timeout -s KILL 100 unshare -pf --kill-child --mount-proc bash -c '"$1" --capture none -e chdir --name "$2" -o trace 2>messages &
		until grep -qs waiting messages; do sleep 0.05; done
		"./$2" & echo $! >pid; wait $!; kill %1; wait' bash "$SYSTRAIL" "$NAME"
	assert_count 600 'chdir\(0x' trace
	assert_count 200 "^$(<pid) +chdir\(" trace
	assert_count 200 "^$(($(<pid) + 1)) +chdir\(" trace
}

# bats test_tags=kernels
@test "--cgroup follows a path through its removal, and sees moves and clones into it" {
	need bpf
	make_cgroup 2
	await_targets --cgroup "$GROUP/app" -e chdir
	mkdir -p "$GROUP/app/below" "$GROUP/application"
	"$SERVICE" clone-into "$GROUP/app/below"
	"$SERVICE" move-to "$GROUP/application"
	wait_until rmdir "$GROUP/app/below" "$GROUP/app"
	mkdir "$GROUP/app"
	"$SERVICE" move-to "$GROUP/app"
	stop_tracer
	assert_counted 1 cloned main thread
}

# bats test_tags=kernels,core
@test "the first call of a process that is cloned into a cgroup is whole, whoever decides" {
	need bpf
	make_cgroup 2
	for options in -echdir -Z; do
		await_targets --cgroup "$GROUP" "$options"
		"$SERVICE" clone-into "$GROUP"
		stop_tracer
		assert_counted 1 cloned
		refute_line 'resumed' trace
	done
}

@test "--cgroup takes a unit, or a path as /proc shows it, in version 1 too" {
	need bpf
	make_cgroup 1
	mkdir "$GROUP/$NAME.service"
	for target in "$NAME" "/$NAME.slice/$NAME.service"; do
		rm -f go master worker helper messages
		start run_in_cgroup "$GROUP/$NAME.service" "$SERVICE" workers
		local first=$PID
		wait_until test -e master -a -e worker -a -e helper
		attach --cgroup "$target" -e chdir
		touch go
		finish "$first"
		run -7 run_in_cgroup "$GROUP" "$SERVICE"
		run -7 run_in_cgroup "$GROUP/$NAME.service" "$SERVICE"
		stop_tracer
		assert_counted 1 master worker helper main thread child
	done
}

# bats test_tags=kernels
@test "--cgroup takes the system's unit, and not a user's or a container's of that name" {
	need bpf
	make_cgroup 2
	others=("$GROUP"/{user@1000.service/app.slice,box.scope/system.slice,box}/"$NAME.service")
	mkdir -p "$GROUP/inner.slice/$NAME.service/part" "${others[@]}"
	for folder in "${others[@]}"; do
		start sleep 100
		echo "$PID" >"$folder/cgroup.procs"
	done
	await_targets --cgroup "$NAME" -e chdir
	for folder in "${others[@]}" "$GROUP/inner.slice/$NAME.service/part"; do
		run -7 run_in_cgroup "$folder" "$SERVICE"
	done
	stop_tracer
	assert_counted 1 main thread child
	assert_count 1 attached messages
}

# bats test_tags=host
@test "the prompt adds a tree and a name, and ends the trace after a duration" {
	need bpf
	start_workers
	mkfifo commands
	exec 5<>commands
	start "$SYSTRAIL" -f -e chdir -o trace --interactive -p "$MASTER" <commands >messages 2>&1
	TRACER=$PID
	printf '%s\n' "tree $MASTER" "name $NAME" >&5
	wait_for_line messages 'waiting for one'
	touch go
	run -7 "./$NAME"
	finish "$MASTER"
	echo 'duration 1ms' >&5
	finish "$TRACER"
	assert_counted 1 master worker helper main thread child
}

# bats test_tags=host
@test "--duration lets a command run on, unless that ends first" {
	"$SYSTRAIL" --duration 100ms -o trace sh -c 'echo $$ >pid; exec sleep 100' 2>messages 3>&- 4>&-
	wait_until test -s pid
	STARTED+=("$(<pid)")
	assert_line "^systrail: Process $(<pid) detached$" messages
	wait_until is_in_state "$(<pid)" S
	run -3 "$SYSTRAIL" --duration 1h -o trace sh -c 'exit 3'
}

# bats test_tags=host
@test "a target that cannot be is refused with the cause" {
	run -1 "$SYSTRAIL" --name "/bin/$NAME"
	assert_line "--name: '/bin/$NAME' is a path"
	run -1 "$SYSTRAIL" --cgroup "$PWD"
	assert_line "--cgroup: ('$PWD' is not a cgroup|no cgroup file system)"
	run -1 "$SYSTRAIL" --cgroup "$NAME" --replay trace.dat
	assert_line 'not by --all or --cgroup'
	run -1 "$SYSTRAIL" --duration 0 true
	assert_line '--duration: it must be more than 0'
	run "$SYSTRAIL" --interactive --hold true <<<"name $NAME"$'\nquit'
	assert_line 'start systrail with -f'
}

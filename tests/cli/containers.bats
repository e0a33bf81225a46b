#!/usr/bin/env bats
# --container: with podman in a guest, and with what the tools of Docker and CRI are documented to print.
# shellcheck disable=SC2016 # other shells expand what is quoted here

load helpers
load engine

use_cgroups() {
	need guest
	mountpoint -q /sys/fs/cgroup || mount -t cgroup2 none /sys/fs/cgroup
}

use_podman() {
	use_cgroups
	need podman crun
	export CONTAINERS_CONF=$PWD/containers.conf CONTAINERS_STORAGE_CONF=$PWD/storage.conf TMPDIR=$PWD
	printf '[storage]\ndriver="vfs"\nrunroot="/tmp/run"\ngraphroot="%s/store"\n' "$PWD" >storage.conf
	cat >containers.conf <<-END
		[containers]
		netns="host"
		default_ulimits=[]
		keyring=false
		[network]
		network_config_dir="$PWD"
		[engine]
		cgroup_manager="cgroupfs"
		events_logger="none"
		lock_type="file"
		no_pivot_root=true
		runtime="crun"
		tmp_dir="/tmp/libpod"
	END
	mount -t tmpfs none /var/lib
	mount -t tmpfs none /var/cache
}

teardown() {
	common_teardown
	[[ ! -e storage.conf ]] || { podman rm -fat 0 && umount /var/lib /var/cache; }
}

# The image has a shell, and a program where the machine has none.
make_image() {
	mkdir -p image/{bin,srv/data}
	cp "$(command -v busybox)" image/bin
	ln -s busybox image/bin/sh
	ln -s srv/data image/data
	echo stock >image/srv/data/stock
	cp "$BUILD/static/systrail" image/srv/app
	tar -C image -c . | podman import -q - shop
}

@test "a container of podman is followed from its start, through exec, a restart and being made anew" {
	use_podman
	[[ -x $BUILD/static/systrail ]] || skip "needs make static"
	make_image
	job=(shop /bin/sh -c 'echo began; exec /bin/busybox sleep 1000')
	podman create --name web "${job[@]}"
	start "$SYSTRAIL" --container web --json -e write -o trace --record saved 2>messages
	TRACER=$PID
	wait_for_line messages 'waiting for one'
	podman start web
	wait_for_line trace began
	"$SYSTRAIL" --list containers | assert_line '^web [0-9a-f]{12} running$' /dev/stdin

	start "$SYSTRAIL" --container web -e openat,open -P /data/stock -o inside \
		--probe '/srv/app:options_parse%entry argc=$arg2:s32' 2>said
	wait_for_line said attached
	podman exec web /bin/sh -c 'read -r line </srv/data/stock; read -r line </bin/sh; /srv/app --version'
	wait_for_line inside 'options_parse\(argc=2\)'
	kill -INT "$PID"
	finish
	assert_count 1 'open' inside
	assert_line '"/srv/data/stock"' inside

	podman restart -t 0 web
	podman run -d --replace --stop-timeout 0 --name web shop /bin/sh -c 'while :; do echo anew; /bin/busybox sleep 1; done'
	wait_for_line trace anew
	kill -INT "$TRACER"
	finish "$TRACER"
	assert_count 2 began trace
	assert_line '"systrail [0-9]' trace
	assert_line 'container web is new' messages
	holds 'all(.container == "web")' trace
	"$SYSTRAIL" --replay saved --json -e write | cmp - trace
}

# fake TOOL: a tool of that name prints standard input.
fake() {
	mkdir -p tools
	cat >"tools/$1.says"
	printf '#!/bin/sh\necho "$*" >"$0.asked"; cat "$0.says"\n' >"tools/$1"
	chmod +x "tools/$1"
}

# say_in CGROUP WORD
say_in() {
	mkdir -p "/sys/fs/cgroup/$1"
	sh -c 'echo $$ >"/sys/fs/cgroup/$1/cgroup.procs"; exec echo "$2"' sh "$@" >/dev/null
}

@test "those of Docker and CRI are found under each layout of cgroups, and by their ids with no tool" {
	use_cgroups
	for digit in a b c d e; do ids+=("$(printf "%064d" 0 | tr 0 $digit)"); done
	fake podman </dev/null
	fake docker <<<"${ids[0]} db"$'\n'"${ids[1]} other"
	printf 'ID: %s\nPodID: 1\nName: %s\nAttempt: 0\nState: CONTAINER_%s\nImage: x\n\n' \
		"${ids[2]}" api CREATED "${ids[3]}" api RUNNING "${ids[4]}" api EXITED | fake crictl
	PATH=$PWD/tools:$PATH start "$SYSTRAIL" --container db --container api -e write -o trace 2>messages
	wait_for_line messages 'waiting for one'
	say_in "system.slice/docker-${ids[1]}.scope" stranger
	say_in "kubepods.slice/crio-conmon-${ids[2]}.scope" stranger
	say_in "kubepods/burstable/pod1/${ids[4]}" stranger
	say_in "system.slice/docker-${ids[0]}.scope" wanted
	say_in "docker/${ids[0]}/inner" wanted
	say_in "kubepods.slice/crio-${ids[2]}.scope" wanted
	say_in "kubepods.slice/pod.slice/cri-containerd-${ids[3]}.scope" wanted
	kill -INT "$PID"
	finish
	assert_count 4 '"wanted' trace
	refute_line stranger trace
	assert_equal "$(cat tools/{docker,crictl}.asked)" $'ps --all --no-trunc --format {{.ID}} {{.Names}}\nps --all --verbose'

	start env PATH=/nowhere "$SYSTRAIL" --container bbbbbb --json -e write -o trace 2>messages
	wait_for_line messages 'waiting for one'
	say_in "system.slice/docker-${ids[1]}.scope" wanted
	kill -INT "$PID"
	finish
	holds 'map(select(.args.buf) | .container) == ["bbbbbbbbbbbb"]' trace
	run -1 env PATH=/nowhere "$SYSTRAIL" --container web
	assert_line "no running container has the id 'web', and no docker, podman or crictl"
}

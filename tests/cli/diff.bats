#!/usr/bin/env bats
# --diff: where two runs went different ways.
# shellcheck disable=SC2016 # other shells expand what is quoted here

load helpers
load engine

record() {
	"$SYSTRAIL" -f --record "$BATS_TEST_TMPDIR/$1.dat" "${@:2}" >/dev/null 2>&1 || true
}

# The first run fills the caches.
assert_alike() {
	"$@" >/dev/null
	record a "$@"
	record b "$@"
	run -0 "$SYSTRAIL" --diff a.dat b.dat
	assert_equal "$output" ''
}

assert_cause() {
	run -1 "$SYSTRAIL" --diff "$BATS_TEST_TMPDIR"/{a,b}.dat
	output=$(head -n 20 <<<"$output")
	assert_line "$1"
}

# bats test_tags=host
@test "two runs of a build, of git status and of an import do not differ" {
	need bpf git python3 gcc make
	echo 'int main(void) { return 0; }' | tee one.c >two.c
	printf 'all: one two\n' >Makefile
	assert_alike make -sB -j2
	git init -q tree
	cp -p /etc/passwd tree
	git -C tree add .
	assert_alike git -C tree status
	assert_alike /usr/bin/python3 -c 'import json, tempfile, threading, os
os.rmdir(tempfile.mkdtemp()); threading.Thread(target=lambda: open("one.c").close()).start()'
}

# bats test_tags=host
@test "a missing file, a mode, a content, a link and an argument are in the first 20 lines" {
	need bpf root
	job=(setpriv --bounding-set -all sh -c 'ls /etc >/dev/null; cat conf | sort; ./tool; date +%Y')
	echo one >conf
	ln -s /bin/true tool
	record a "${job[@]}"
	mv conf away
	record b "${job[@]}"
	assert_cause '^B +cat.*"conf".*ENOENT'
	install -m 0 away conf
	record b "${job[@]}"
	assert_cause '^B +cat.*"conf".*EACCES'
	chmod 644 conf
	echo two >conf
	record b "${job[@]}"
	assert_cause '^B +cat.*read.*conf.*"two'
	mv away conf
	ln -sf /bin/false tool
	record b "${job[@]}"
	assert_cause '^B +tool.* ended with status 1'
	record a sh -c 'cat -n conf'
	record b sh -c 'cat -b conf'
	assert_cause '^B only .*cat -b'
}

# bats test_tags=host
@test "a variable, a folder, a user and a limit lead, and no secret is kept" {
	need bpf root
	record a -E TOKEN=first-secret -E LANG=C cat /etc/passwd
	mkdir other
	(cd other && ulimit -n 900 && record b -E TOKEN=other-secret -E LANG=C.UTF-8 -u 4321:4321 cat /etc/passwd)
	assert_cause '^variable LANG: C in A, C.UTF-8 in B$'
	assert_line '^variable TOKEN: '
	assert_line '^user: 0:0 in A, 4321:4321 in B$'
	assert_line "^folder: .* $PWD/other in B$"
	assert_line '^limit NOFILE: .* 900 in B$'
	run -1 grep -a secret a.dat b.dat
	"$SYSTRAIL" --diff a.dat b.dat --json >all.json || true
	holds 'any(.name == "variable LANG" and .b == "C.UTF-8")' all.json
}

# bats test_tags=host
@test "a library's version and a refused connection are in the first 20 lines" {
	need bpf gcc python3
	echo 'int get(void) { return VALUE; }' >lib.c
	echo 'int get(void); int main(void) { return get(); }' >main.c
	gcc -shared -DVALUE=0 -o libv.so.1.0 lib.c
	gcc -shared -DVALUE=3 -o libv.so.1.1 lib.c
	ln -s libv.so.1.0 libv.so
	gcc -o main main.c -L. -lv "-Wl,-rpath,$PWD"
	record a ./main
	ln -sf libv.so.1.1 libv.so
	record b ./main
	assert_cause '^B .*libv.so.1.1'
	start /usr/bin/python3 -S -c 'import socket, time
server = socket.create_server(("127.0.0.1", 0)); print(server.getsockname()[1], flush=True); time.sleep(60)' >port
	wait_for_line port .
	record a bash -c ": </dev/tcp/127.0.0.1/$(<port)"
	kill "$PID"
	finish
	record b bash -c ": </dev/tcp/127.0.0.1/$(<port)"
	assert_cause '^B +bash.*connect.*ECONNREFUSED'
}

# bats test_tags=host
@test "trouble gives status 2" {
	record a true
	run -2 "$SYSTRAIL" --diff a.dat none.dat
	run -2 "$SYSTRAIL" --diff a.dat
	assert_line 'two recordings'
	run -2 "$SYSTRAIL" --diff a.dat a.dat --report files
	assert_line 'report'
}

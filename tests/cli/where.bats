#!/usr/bin/env bats
# --where: choosing calls by their values.

load helpers
load engine

# Traces a job live from each source, and checks that a replay agrees with both.
chosen() {
	local source job=(sh -c 'echo hello >a.tmp; : >b.txt; read -r x <a.tmp; [ -s a.tmp ]; [ -e none ]; kill -0 $$')
	"$SYSTRAIL" --record all.dat "${job[@]}"
	"$SYSTRAIL" --replay all.dat -qq --no-durations -o trace --where "$@"
	for source in tracefs bpf; do
		"$SYSTRAIL" --source "$source" -qq -o live --where "$@" "${job[@]}"
		diff <(cut -d'(' -f1 trace) <(cut -d'(' -f1 live)
	done
}

# bats test_tags=host
@test "--where compares arguments, constants, members, results and files" {
	need bpf
	chosen 'flags & O_CREAT && path ~ "*.tmp"'
	assert_count 1 . trace
	assert_line '^openat\(AT_FDCWD, "a.tmp", O_WRONLY\|O_CREAT' trace
	chosen 'errno == ENOENT' --where 'path == none'
	assert_count 1 . trace
	chosen 'st_size == 6 && statbuf.st_mode & S_IFREG && st_mode & 0400'
	assert_count 1 . trace
	assert_line '"a.tmp".*st_size=6' trace
	chosen 'file ~ "*/a.tmp" && ret > 0 && (buf ~ "hel*" || count == 1)'
	assert_count 1 '^write\(1, "hello\\n", 6\)' trace
	assert_count 6 '^read\(0, ' trace
	assert_count 7 . trace
	chosen 'args.pid > 0 && comm == sh && duration < 10s'
	assert_count 1 '^kill\(' trace
	chosen 'fd == -1 && flags & MAP_ANONYMOUS'
	assert_line '^mmap\(' trace
	refute_line '^[^m]' trace
}

# bats test_tags=host
@test "a call that lacks the name does not match, under ! either" {
	need bpf
	chosen '!(path ~ "/*") || call == kill'
	assert_line '"b.txt"' trace
	assert_line '^kill' trace
	refute_line '^(mmap|read|close)|"/' trace
}

# bats test_tags=host
@test "--where finds a peer, and counts and records only what it shows" {
	need bpf python3
	cat >talk.py <<-'END'
		import socket
		server = socket.create_server(("127.0.0.1", 0))
		print(server.getsockname()[1])
		client = socket.create_connection(server.getsockname())
		client.send(b"asked")
		server.accept()[0].send(b"answered")
	END
	port=$("$SYSTRAIL" --record all.dat /usr/bin/python3 -S talk.py)
	run -0 "$SYSTRAIL" --replay all.dat --where "peer ~ '*:$port'"
	assert_line '^connect\('
	assert_line '"asked"'
	refute_line 'answered|^bind'
	run -0 "$SYSTRAIL" --replay all.dat --json -qq --where "sin_port == $port && call == connect"
	assert_count 1 .
	run -0 "$SYSTRAIL" -c --where 'path == /etc/passwd' cat /etc/passwd /etc/group
	assert_line ' 1 +total$'
	run -1 "$SYSTRAIL" --record few.dat --where 'path == /etc/group' cat /no/such /etc/group
	run -0 "$SYSTRAIL" -qq --replay few.dat
	assert_count 1 .
	run -1 grep -a /no/such few.dat
}

# bats test_tags=host
@test "--where refuses what could never match, with the nearest name" {
	refused() {
		run -1 "$SYSTRAIL" "${@:2}" true
		assert_line "$1"
	}
	refused 'did you mean flags\?' --where 'flgas & O_CREAT'
	refused 'did you mean O_CREAT\?' --where 'flags & O_CRAET'
	refused 'did you mean EACCES\?' --where 'errno == EACCESS'
	refused "none of the selected calls has 'path'" -e read --where 'path == x'
	refused 'comm is a string' --where 'comm > 3'
	refused 'expected a number' --where 'ret =='
	refused 'did you mean path\?' --keep-last 1s --trigger 'pth == x'
	refused "--where 'peer ~ \"\*:8080\*\"'" -P '*:8080*'
	"$SYSTRAIL" --record all.dat true
	run -1 "$SYSTRAIL" --replay all.dat --where 'pth == x'
	assert_line 'did you mean path\?'
}

# bats test_tags=host
@test "--where serves probes, triggers and the prompt" {
	need uprobes
	run -0 "$SYSTRAIL" -qq -e none --probe "libc:getenv key=\$arg1:string" --where 'key == TZ' date
	assert_line 'getenv\(key="TZ"'
	refute_line 'key="[^T]'
	run -0 "$SYSTRAIL" --keep-last 1s --trigger 'errno==ENOENT && path ~ "/no/*"' -o trace sh -c '! cat /no/such'
	assert_line 'no dump was written'
	run -0 "$SYSTRAIL" -f --keep-last 1s --trigger 'errno==ENOENT && path ~ "/no/*"' -o trace sh -c '! cat /no/such'
	assert_line '/no/such' trace
	"$SYSTRAIL" -qq --interactive --hold --where 'path == /etc/passwd' --record all.dat -o trace \
		cat /etc/passwd /etc/group >/dev/null <<<$'where file == /etc/group && call == read\nrun'
	assert_count 2 '^read' trace
	assert_count 2 . trace
	"$SYSTRAIL" -qq --replay all.dat --where 'path == /etc/passwd' -o again
	cmp trace again
}

# bats test_tags=core
@test "the kernel's part of --where drops only what the whole test would" {
	need bpf
	job=(sh -c 'echo hello >a.tmp; read -r x <a.tmp; [ -e none ]; kill -0 $$')
	"$SYSTRAIL" --record all.dat "${job[@]}"
	for test in 'count < 2 && ret >= 1 || errno != 0 && ret <= -1' '!(flags & MAP_FIXED) && !(fd > -1) && length != 1' \
		'prot & PROT_WRITE && prot & 1 && length > 0 && ret != 0 && pid > 1 && tid > 1 || resource == RLIMIT_STACK'; do
		"$SYSTRAIL" --source bpf -qq -o live --where "$test" "${job[@]}"
		"$SYSTRAIL" --replay all.dat -qq -o trace --where "$test"
		[[ -s trace ]]
		diff <(cut -d'(' -f1 trace) <(cut -d'(' -f1 live)
	done
}

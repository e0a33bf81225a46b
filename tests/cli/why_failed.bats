#!/usr/bin/env bats
# --why-failed: the cause after a failed call.
# shellcheck disable=SC2016 # other shells expand what is quoted here

load helpers
load engine

setup() {
	common_setup
	need tracing bpf root
	PLACE=$(mktemp -d /tmp/why.XXXXXX)
	chmod 755 "$PLACE"
	cd "$PLACE" || return
}

teardown() {
	common_teardown
	[[ -z ${PLACE-} ]] || rm -rf "$PLACE"
}

# bats test_tags=host
@test "a path's cause is the part that is missing or closed, even for a process that has gone" {
	mkdir -m 750 closed
	mkdir -m 1777 shared
	touch plain shared/other
	install -m 640 /dev/null secret
	ln -s nowhere/file dangling
	ln -s loop loop
	printf '#!/bin/sh\r\n' >script
	sed 's,/ld-linux,/ld-lunix,' /bin/true >program
	chmod +x script program
	for source in bpf tracefs; do
		"$SYSTRAIL" --source "$source" -fZ --why-failed -o trace --record "$source.dat" \
			setpriv --reuid 4321 --regid 4322 --clear-groups sh -c 'exec 2>&-
			cat a/b/c closed/x secret dangling loop plain/x; ./script; ./program; ./plain; mkdir new
			rm -f shared/other; chmod 600 plain; chown 1 plain; /usr/sbin/chroot / true; true'
		assert_each trace <<-END
			"a/b/c".* \[afterwards: $PWD has no a\]$
			uid 4321, gid 4322 may not enter $PWD/closed, which has mode 0750 and owner 0:0\]
			may not read $PWD/secret, which has mode 0640
			$PWD/dangling is a link to nowhere/file, and $PWD has no nowhere\]
			ELOOP.*$PWD/loop is a link that leads
			$PWD/plain is not a folder
			its interpreter is /bin/sh.r, and .*/bin has no sh.r\]
			its loader is /lib.*/ld-lunix.* has no ld-lunix
			may not run $PWD/plain,
			mkdir.*may not write to $PWD,
			shared/other belongs to uid 0, not 4321, and its folder is sticky
			chmod.*plain belongs to uid 0
			uid 4321 lacks CAP_CHOWN
			uid 4321 lacks CAP_SYS_CHROOT
		END
	done
	rm -r closed dangling
	"$SYSTRAIL" --replay tracefs.dat -fZ --why-failed -o again
	cmp trace again
	"$SYSTRAIL" --replay bpf.dat --why-failed --json -o all.json
	holds 'any(.args.path == "secret" and .cause.afterwards and (.cause.text | test("0640")))' all.json
	run -0 "$SYSTRAIL" --replay bpf.dat
	refute_line afterwards
}

# bats test_tags=host
@test "a limit, the holder of a port and a seccomp filter are named, and an unknown cause is not" {
	need python3
	start /usr/bin/python3 -S -c 'import socket, time
server = socket.create_server(("127.0.0.1", 0)); print(server.getsockname()[1], flush=True); time.sleep(60)' >port
	wait_for_line port .
	cat >fail.py <<-'END'
		import contextlib, ctypes, os, resource, socket, struct, sys
		def attempt(action, *words):
		    with contextlib.suppress(OSError):
		        action(*words)
		attempt(socket.socket().bind, ("127.0.0.1", int(sys.argv[1])))
		attempt(os.close, 99)
		attempt(os.stat, "/proc/self/none")
		rules = ctypes.create_string_buffer(struct.pack("HBBI" * 4, 0x20, 0, 0, 0, 0x15, 0, 1,
		    {"x86_64": 124, "aarch64": 156}[os.uname().machine], 6, 0, 0, 0x50001, 6, 0, 0, 0x7fff0000))
		ctypes.CDLL(None).prctl(22, 2, struct.pack("HP", 4, ctypes.addressof(rules)), 0, 0)
		attempt(os.getsid, 0)
		resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))
		attempt(os.open, "/", 0)
	END
	"$SYSTRAIL" -Z --why-failed -o trace /usr/bin/python3 -S fail.py "$(<port)"
	assert_each trace <<-END
		EADDRINUSE.*127.0.0.1:$(<port) is held by process $PID, python3\]
		getsid.*EPERM.* \[a seccomp filter refused it\]
		"/".*EMFILE.*RLIMIT_NOFILE is 3\]
		^close\(99\).*>$
		/proc/self/none.*>$
	END
}

@test "a mount that is read-only, noexec, full or out of inodes is named" {
	need guest
	mkdir fixed small
	mount -t tmpfs -o ro none fixed
	mount -t tmpfs -o noexec,size=64k,nr_inodes=3 none small
	cp /bin/true small
	run "$SYSTRAIL" -fZ --why-failed -o trace sh -c 'mkdir fixed/a; small/true; mkdir small/a small/b'
	rmdir small/a
	run "$SYSTRAIL" -Z --why-failed -Ao trace dd if=/dev/zero of=small/big bs=4k count=100
	umount fixed small
	assert_each trace <<-END
		the mount at $PWD/fixed is read-only
		the mount at $PWD/small is noexec
		mkdir.*the mount at $PWD/small has no inodes left
		write.*the mount at $PWD/small is full
	END
}

# bats test_tags=host
@test "the errors report gives causes, and puts a search that succeeded last" {
	"$SYSTRAIL" --why-failed --report errors -o report -E PATH=/no/a:/no/b:/usr/bin /usr/bin/env cat /no/file || true
	sed '/recovered/q' report >first
	assert_line '/no/file +afterwards: / has no no$' first
	refute_line /no/a first
	assert_line 'execve +ENOENT .*/no/a/cat' report
	"$SYSTRAIL" --record plain.dat true
	run -1 "$SYSTRAIL" --replay plain.dat --why-failed
	assert_line 'made without it'
}

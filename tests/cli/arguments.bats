#!/usr/bin/env bats
# Arguments where strace is no model: the table's reach, bad pointers, 32-bit code, descriptors.

load helpers

# bats test_tags=kernels,core
@test "every syscall that the kernel lists has a row" {
	need tracing
	"$SYSTRAIL" --list syscalls >rows
	# Some events are named after the kernel's function.
	find "$TRACEFS/events/syscalls" -maxdepth 1 -name 'sys_enter_*' | sed -E 's/.*sys_enter_//
		s/^new(stat|lstat|fstat|uname)$/\1/; s/^sendfile64$/sendfile/; s/^umount$/umount2/
		s/^fadvise64_64$/fadvise64/; s/^arm64_//' >events
	assert_line '^fstat$' events
	assert_equal "$(awk 'NR == FNR { row[$1]; next } !($1 in row)' rows events)" ""
}

# bats test_tags=sanitize,kernels
@test "bad pointers print as addresses, and the target's escapes stay text" {
	need tracing
	local kernel address='0x[0-9a-f]+'
	kernel=$(sed -n '/ _stext$/{s/ .*//p;q}' /proc/kallsyms)
	[[ $kernel == f* ]] || kernel=ffffffff81000000
	"$SYSTRAIL" -o trace -a0 -s 64 "$PROGRAMS/bad_arguments" "$kernel"
	assert_each trace <<-END
		^write\(100, 0x$kernel, 16\) = -1 EBADF
		^openat\(101, 0x$kernel, O_RDONLY\) = -1 EFAULT
		^writev\(102, ($address|\[\{iov_base=0x$kernel, iov_len=16\}\]), 1\)
		^sendmsg\(103, ($address|\{msg_name=0x$kernel, [^"]*), 0\)
		^connect\(104, 0x$kernel, 16\)
		^execve\("/nonexistent", ($address|\[0x$kernel, $address\]), 0x$kernel\)
		^write\(105, $address, 8\)
		^write\(106, ($address|"e{1,4}"\.\.\.), 18446744073709551615\)
		^openat\(107, ($address|"e{1,4}"\.\.\.), O_RDONLY\)
		^writev\(108, $address, 18446744073709551615\)
		^connect\(109, $address, -1\)
		^write\([0-9], $address, 12345\) = 12345
		^write\(110, "[\\]33\]0;title[\\]7[\\]33\[2J[\\]r[\\]233", 16\)
		^syscall_0x3e7\(0x1, 0x2, 0x3, 0x4, 0x5, 0x6\) = -1 ENOSYS
	END
	assert_count 1 '^\+\+\+' trace
	refute_line '[^ -~]' trace
}

# bats test_tags=kernels
@test "a 32-bit program has its own names and register pairs, with or without a list" {
	need tracing
	[[ $HOSTTYPE == x86_64 ]] || skip "needs x86-64"
	"$SYSTRAIL" -o trace -a0 "$PROGRAMS/wide_arguments"
	assert_each trace <<-END
		^pread64\(90, 0x[0-9a-f]{1,8}, 1, 4886718345\) = -1 EBADF
		^preadv2\(91, \[\{iov_base=0x[0-9a-f]{1,8}, iov_len=1\}\], 1, 4886718345, RWF_NOWAIT\)
		^ftruncate64\(92, 4886718345\)
		^fallocate\(93, FALLOC_FL_KEEP_SIZE, 4886718345, 9773436690\)
		^mmap2\(NULL, 4096, PROT_READ, MAP_SHARED, 94, 0x200000000\)
		^fchown32\(95, 70000, -1\)
		^brk\(NULL\) = 0x[0-9a-f]{1,8} 
	END
	"$SYSTRAIL" -o trace -qq -e fallocate "$PROGRAMS/wide_arguments"
	assert_count 1 . trace
	assert_line '^fallocate\(93, ' trace
}

# bats test_tags=sanitize
@test "-yy follows descriptors through dup, close, fork, threads and exec" {
	need tracing
	local near='\?'
	if has bpf; then near='127\.0\.0\.1:[0-9]+'; fi
	"$SYSTRAIL" -f -yy -o trace -e lseek "$PROGRAMS/descriptor_moves" </dev/null
	assert_each trace <<-END
		lseek\(0</dev/null<char 1:3>>, 0,
		lseek\([0-9]+, 1,
		lseek\(20<$PWD/first>, 2,
		lseek\(21<$PWD/first>, 3,
		lseek\(21<$PWD/first>, 4,
		lseek\(21<$PWD/second>, 5,
		lseek\(20, 6,
		lseek\(21<$PWD/second>, 7,
		lseek\([0-9]+<TCP:\[$near->127\.0\.0\.1:[0-9]+\]>, 9,
	END
}

@test "-P keeps the calls that name a path, or use a descriptor of it" {
	need tracing
	"$SYSTRAIL" -f -qq -o trace -e signal=none -P "$PWD/second" "$PROGRAMS/descriptor_moves" </dev/null
	assert_line 'openat\(AT_FDCWD, "second", ' trace
	assert_line 'dup2\([0-9]+, 21\)' trace
	assert_count 2 'lseek\(21, [57],' trace
	assert_count 4 '\(' <(grep -v resumed trace)
}

@test "-yy names what a process had open before the attach" {
	need tracing python3
	start python3 -Sc 'import _socket, os
pair = _socket.socketpair()
os.dup2(pair[0].fileno(), 30)
print(*(os.fstat(end.fileno()).st_ino for end in pair), flush=True)
os.read(30, 1)' >inodes
	local target=$PID own peer
	wait_for_line inodes ' '
	read -r own peer <inodes
	wait_until is_in_state "$target" S
	start "$SYSTRAIL" -yy -o trace -p "$target"
	# The peer is known only where the kernel has sock_diag loaded.
	wait_for_line trace "^read\(30<UNIX-STREAM:\[$own(->$peer)?\]>, "
	kill "$target"
	finish
}

@test "under the name strace, a parser of strace's lines reads every one" {
	need tracing
	ln -s "$SYSTRAIL" strace
	./strace -ff -ttt -o trace -e trace=%file,%process cat /dev/null missing || true
	cat trace.* >lines
	assert_line '^[0-9.]+ openat\(AT_FDCWD, "missing", O_RDONLY\) += -1 ENOENT \([A-Za-z ]+\)$' lines
	refute_line . <(grep -Ev '^[0-9]+\.[0-9]{6} (\w+\(.*\) += [^<]+|\+\+\+ exited with 1 \+\+\+)$' lines)
}

# bats test_tags=host,sanitize
@test "a struct that is only partly there is an address, and -v -y shows what bpf tells of an object" {
	need bpf
	"$SYSTRAIL" -v -y -e bpf,ioctl -o trace "$PROGRAMS/edges"
	assert_each trace <<'END'
bpf-map>, .*info=\{type=BPF_MAP_TYPE_HASH, id=[0-9]+, key_size=4, value_size=8, max_entries=3, map_flags=0, name="ledger",
bpf-prog>, .*xlated_prog_len=64 => 16, xlated_prog_insns=\[\{[^}]*BPF_MOV[^}]*\}, \{[^}]*BPF_EXIT[^}]*\}\], .*name="nothing", ifindex=0, gpl_compatible=1,
^bpf\(BPF_MAP_FREEZE, 0x[0-9a-f]+, 300\)
SG_IO, \{interface_id='S', 0x[0-9a-f]+000\}\)
SG_IO, \[7\]\)
END
	for source in bpf tracefs; do
		"$SYSTRAIL" --source $source -v -e bpf -o trace "$PROGRAMS/edges"
		assert_line 'bpf_fd=[0-9]+, .*info=\{type=BPF_MAP_TYPE_HASH, .*name="ledger",' trace
		assert_line 'bpf_fd=[0-9]+, .*info=\{type=BPF_PROG_TYPE_SOCKET_FILTER, .*name="nothing",' trace
	done
}

# bats test_tags=host,sanitize
@test "descriptors in a message have their paths, however many there are and wherever they stand" {
	need bpf python3
	for way in 'bpf -y' 'tracefs -y' bpf; do
		read -ra options <<<"$way"
		# A run without -y records them too.
		"$SYSTRAIL" --source "${options[@]}" -s 300 -e sendmsg,recvmsg --record saved -o live python3 -c 'import array, os
from socket import *
here, there = socketpair(AF_UNIX, SOCK_DGRAM)
there.setsockopt(SOL_SOCKET, SO_PASSCRED, 1)
there.setsockopt(SOL_SOCKET, 29, 1)  # SO_TIMESTAMP
fds = array.array("i", (os.open(f"file{i}", os.O_CREAT) for i in range(253)))
here.sendmsg([b"x"], [(SOL_SOCKET, SCM_RIGHTS, part) for part in (fds[:3], fds[3:])])
there.recvmsg(1, 4096)'
		"$SYSTRAIL" --replay saved -y -s 300 -e sendmsg,recvmsg -o trace
		[[ $way != *-y ]] || cmp live trace
		for call in sendmsg recvmsg; do
			assert_equal "$(grep ^$call trace | grep -Eo '[0-9]</[^>]*/file[0-9]+>' | sed 's/.*file//; s/>//')" "$(seq 0 252)"
		done
	done
}

# bats test_tags=host
@test "a chain of io_uring queries shows its answers" {
	need bpf python3
	"$SYSTRAIL" -e io_uring_register -o trace python3 -c 'import ctypes, struct
answer, chain = ctypes.create_string_buffer(48), [None]
for _ in range(4):
    after = ctypes.addressof(chain[-1]) if chain[-1] else 0
    chain.append(ctypes.create_string_buffer(struct.pack("QQII16x", after, ctypes.addressof(answer), 0, 48)))
ctypes.CDLL(None).syscall(427, -1, 35, chain[-1], 0)'
	grep -q ' = 0' trace || skip "needs IORING_REGISTER_QUERY"
	assert_line 'query_data=\{nr_request_opcodes=[1-9].*feature_flags=IORING_FEAT_SINGLE_MMAP\|.*size=48, result=0' trace
	assert_line '(nr_request_opcodes=[1-9].*){3}next_entry=0x[0-9a-f]+\}\}\}, 0\)' trace
}

# bats test_tags=host,sanitize
@test "a descriptor follows its file's rename and removal, under each capture and in a recording" {
	need user_copies python3
	job=(python3 -c 'import os
os.mkdir("old")
first, second = (os.open(name, os.O_CREAT | os.O_WRONLY) for name in ("old/first", "second"))
os.rename("old", "new"); os.fsync(first)
os.rename("new/first", "second"); os.fsync(first); os.fsync(second)
os.unlink("second"); os.fsync(first); os.rmdir("new")')
	"$SYSTRAIL" -y -e fsync --capture tracefs -o fallback "${job[@]}"
	"$SYSTRAIL" -e fsync --record saved "${job[@]}"
	"$SYSTRAIL" -y --replay saved -o replayed
	for trace in fallback replayed; do
		assert_equal "$(sed -n "s|^fsync([0-9]*\(.*\)) *= 0.*|\1|p" $trace | sed "s|$PWD/||" | xargs)" \
			'<new/first> <second> <second>(deleted) <second>(deleted)'
	done
}

# bats test_tags=host,sanitize
@test "without BPF, a descriptor also follows what another process does to its file" {
	need user_copies
	mkdir logs
	start "$SYSTRAIL" -y -e write --capture tracefs --record saved -o trace \
		sh -c 'exec >logs/app.log; until [ -e stop ]; do echo; sleep 0.02; done'
	wait_for_line trace '/logs/app.log>'
	mv logs/app.log logs/app.log.1
	wait_for_line trace '/logs/app.log.1>'
	mv logs old
	wait_for_line trace '/old/app.log.1>'
	rm old/app.log.1
	wait_for_line trace '/old/app.log.1>\(deleted\)'
	touch stop
	finish
	"$SYSTRAIL" -y -e write --replay saved -o replayed
	cmp trace replayed
}

# bats test_tags=host,sanitize
@test "until the new name is known, the old one is marked, also if the target has ended by then" {
	need user_copies python3
	for change in 'mv logs/app other' 'mv logs old' 'rm logs/app' 'mv logs/app other; : >logs/app'; do
		rm -rf logs old other
		mkdir logs
		[[ $change == rm* ]] && source=bpf || source=tracefs
		"$SYSTRAIL" -y -e fsync --source "$source" --capture tracefs --record saved -o trace python3 -c '
import os, sys, time
fd = os.open("logs/app", os.O_CREAT | os.O_WRONLY)
os.fsync(fd); time.sleep(0.5); os.system(sys.argv[1]); os.fsync(fd); os._exit(0)' "$change"
		assert_count 2 '^fsync' trace
		assert_count 1 '/logs/app>\) ' trace
		assert_line '/logs/app>\((moved\?|deleted)\)\)|/(other|old/app)>\)' trace
		"$SYSTRAIL" -y -e fsync --replay saved | cmp - trace
	done
}

# bats test_tags=host
@test "so it is where a thread that is not traced has opened another file in its place" {
	need user_copies python3
	"$SYSTRAIL" -y -e fsync --capture tracefs -o trace python3 -c '
import os, threading, time
fd = os.open("first", os.O_CREAT | os.O_WRONLY)
os.fsync(fd); time.sleep(0.5)
done = threading.Event()
def replace():
    os.dup2(os.open("second", os.O_CREAT | os.O_WRONLY), fd); done.set(); time.sleep(1)
threading.Thread(target=replace).start(); done.wait(); os.fsync(fd); time.sleep(0.5); os.fsync(fd)'
	assert_count 1 '/first>\) ' trace
	assert_count 2 '/first>\(moved\?\)\)|/second>\)' trace
	assert_line '/second>\)' trace
}

# bats test_tags=host
@test "no name is marked for what the targets do to their own files" {
	need user_copies python3
	script='import os, time
for i in range(300):
    fd = os.open("new", os.O_CREAT | os.O_WRONLY); os.write(fd, b"a")
    os.rename("new", "kept"); os.write(fd, b"b"); os.close(fd); time.sleep(i % 3 / 1000)
    os.unlink("kept")
os.system("echo >script; cat script; rm script")'
	for source in tracefs bpf; do
		"$SYSTRAIL" -f -y --source $source --capture tracefs -o trace python3 -c "$script"
		assert_count 300 '/kept>, "b"' trace
		refute_line 'moved\?' trace
	done
}

# bats test_tags=host
@test "another process's rename shows in a recording that was made without -y" {
	need user_copies
	start "$SYSTRAIL" -e write --capture tracefs --record saved -o trace \
		sh -c 'exec >app.log; until [ -e stop ]; do echo; sleep 0.02; done'
	has_written() { (($(count_lines '^write' trace) >= $1)); }
	wait_for_line trace '^write'
	mv app.log app.log.1
	wait_until has_written $(($(count_lines '^write' trace) + 30))
	touch stop
	finish
	"$SYSTRAIL" -y -e write --replay saved -o replayed
	assert_line '/app.log>' replayed
	assert_line '/app.log.1>' replayed
}

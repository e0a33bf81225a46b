#!/usr/bin/env bats
# Arguments where strace is no model: the table's reach, bad pointers, 32-bit code, descriptors.

load helpers

@test "every syscall that the kernel lists has a row" {
	need tracing
	local event name missing=()
	local -A known=() renamed=([newstat]=stat [newlstat]=lstat [newfstat]=fstat [newuname]=uname
		[sendfile64]=sendfile [umount]=umount2 [fadvise64_64]=fadvise64
		[arm64_personality]=personality)
	while read -r name _; do known[$name]=1; done < <("$SYSTRAIL" --list syscalls)
	for event in "$TRACEFS"/events/syscalls/sys_enter_*; do
		name=${event##*/sys_enter_}
		[[ ${known[${renamed[$name]:-$name}]-} ]] || missing+=("$name")
	done
	assert_equal "${missing[*]}" ""
}

# bats test_tags=sanitize
@test "bad pointers print as addresses, and the target's escapes stay text" {
	need tracing
	local kernel address='0x[0-9a-f]+'
	kernel=$(awk '$3 == "linux_banner" {print $1; exit}' /proc/kallsyms)
	[[ $kernel == f* ]] || kernel=ffffffff81000000
	"$SYSTRAIL" -o trace -a0 -s 64 "$PROGRAMS/bad_arguments" "$kernel"
	assert_line "^write\(100, 0x$kernel, 16\) = -1 EBADF" trace
	assert_line "^openat\(101, 0x$kernel, O_RDONLY\) = -1 EFAULT" trace
	assert_line "^writev\(102, ($address|\[\{iov_base=0x$kernel, iov_len=16\}\]), 1\)" trace
	assert_line "^sendmsg\(103, ($address|\{msg_name=0x$kernel, [^\"]*), 0\)" trace
	assert_line "^connect\(104, 0x$kernel, 16\)" trace
	assert_line "^execve\(\"/nonexistent\", ($address|\[0x$kernel, $address\]), 0x$kernel\)" trace
	assert_line "^write\(105, $address, 8\)" trace
	assert_line "^write\(106, ($address|\"e{1,4}\"\.\.\.), 18446744073709551615\)" trace
	assert_line "^openat\(107, ($address|\"e{1,4}\"\.\.\.), O_RDONLY\)" trace
	assert_line "^writev\(108, $address, 18446744073709551615\)" trace
	assert_line "^connect\(109, $address, -1\)" trace
	assert_line "^write\([0-9], $address, 12345\) = 12345" trace
	assert_line '^write\(110, "\\33\]0;title\\7\\33\[2J\\r\\233", 16\)' trace
	assert_line '^syscall_0x3e7\(0x1, 0x2, 0x3, 0x4, 0x5, 0x6\) = -1 ENOSYS' trace
	assert_count 1 '^\+\+\+' trace
	refute_line '[^ -~]|Linux version' trace
}

@test "a 32-bit program has its own names and register pairs, with or without a list" {
	need tracing
	[[ $HOSTTYPE == x86_64 ]] || skip "needs x86-64"
	"$SYSTRAIL" -o trace -a0 "$PROGRAMS/wide_arguments"
	assert_line '^pread64\(90, 0x[0-9a-f]{1,8}, 1, 4886718345\) = -1 EBADF' trace
	assert_line '^preadv2\(91, 0x[0-9a-f]{1,8}, 1, 4886718345, RWF_NOWAIT\)' trace
	assert_line '^ftruncate64\(92, 4886718345\)' trace
	assert_line '^fallocate\(93, FALLOC_FL_KEEP_SIZE, 4886718345, 9773436690\)' trace
	assert_line '^mmap2\(NULL, 4096, PROT_READ, MAP_SHARED, 94, 0x200000000\)' trace
	assert_line '^fchown32\(95, 70000, -1\)' trace
	assert_line '^brk\(NULL\) = 0x[0-9a-f]{1,8} ' trace
	"$SYSTRAIL" -o trace -qq -e fallocate "$PROGRAMS/wide_arguments"
	assert_count 1 . trace
	assert_line '^fallocate\(93, ' trace
}

# bats test_tags=sanitize
@test "-yy follows descriptors through dup, close, fork, threads and exec" {
	need tracing
	"$SYSTRAIL" -f -yy -o trace -e lseek "$PROGRAMS/descriptor_moves" </dev/null
	assert_line 'lseek\(0</dev/null<char 1:3>>, 0,' trace
	assert_line 'lseek\([0-9]+, 1,' trace
	assert_line "lseek\(20<$PWD/first>, 2," trace
	assert_line "lseek\(21<$PWD/first>, 3," trace
	assert_line "lseek\(21<$PWD/first>, 4," trace
	assert_line "lseek\(21<$PWD/second>, 5," trace
	assert_line 'lseek\(20, 6,' trace
	assert_line "lseek\(21<$PWD/second>, 7," trace
	assert_line 'lseek\([0-9]+<TCP:\[\?->127\.0\.0\.1:[0-9]+\]>, 9,' trace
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

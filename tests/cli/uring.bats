# The operations of io_uring, shown as calls.
load helpers

URING=$PROGRAMS/uring
ADDRESS='0x[0-9a-f]+'

setup() {
	common_setup
	need tracing
	"$URING" overflow || skip "needs io_uring"
}

# The lines of operations, each as it ended, without durations, this folder or a second half's mark.
operations() {
	sed -E "/unfinished/d; s/^[0-9]+ +//; s/<\.\.\. (.*) resumed>/\1(/; /^uring_/!d
		s/ <[0-9.]+>$//; s/\) +=/) =/; s|$PWD|.|g" trace
}

# play 'SCENE...' OPTION...: traces the scenes into the file "trace", and lists them in "lines".
play() {
	"$SYSTRAIL" -f -e %uring -o trace "${@:2}" sh -c "for s in $1; do $URING \$s || exit; done"
	operations >lines
}

# Before Linux 5.18 a completion has only its user_data.
names_requests() {
	grep -qw req "$TRACEFS/events/io_uring/io_uring_complete/format"
}

files_lines() {
	cat <<-'END'
		uring_openat(user_data=0x1, AT_FDCWD<.>, "data", O_RDWR|O_CREAT, 0600) = 4<./data>
		uring_write(user_data=0x2, 4<./data>, "hello", 5, 0) = 5
		uring_read(user_data=0x3, 4<./data>, "ello", 16, 1, sqe_flags=IOSQE_ASYNC) = 4
		uring_readv(user_data=0x4, 4<./data>, [{iov_base="he", iov_len=2}, {iov_base="llo", iov_len=14}], 2, 0, 0) = 5
		uring_fsync(user_data=0x5, 4<./data>, flags=IORING_FSYNC_DATASYNC) = 0
		uring_statx(user_data=0x6, AT_FDCWD<.>, "data", AT_STATX_SYNC_AS_STAT, STATX_SIZE, {stx_size=5, ...}) = 0
		uring_read(user_data=0x7, 4<./data>, "", 1, 8589934592) = 0
		uring_close(user_data=0x8, 4<./data>) = 0
		uring_openat(user_data=0x9, AT_FDCWD<.>, "absent", O_RDONLY) = -1 ENOENT (No such file or directory)
		uring_renameat(user_data=0xa, AT_FDCWD<.>, "data", AT_FDCWD<.>, "moved", 0) = 0
		uring_unlinkat(user_data=0xb, AT_FDCWD<.>, "moved", 0) = 0
	END
}

assert_files() {
	diff <(files_lines) <(operations | sed 's/stx_mask.*stx_size/stx_size/')
}

# bats test_tags=sanitize,kernels,core
@test "operations show by default with the arguments of their syscalls, and a replay is the same" {
	need bpf
	"$SYSTRAIL" -y -o trace --record trace.dat "$URING" files 3>&- 4>&-
	assert_files
	"$SYSTRAIL" -y --replay trace.dat -o replayed
	cmp trace replayed
	"$SYSTRAIL" --replay trace.dat --json -o json
	holds 'map(select(.name == "uring_read"))[0] | .type == "uring" and .ret == 4 and .duration_ns > 0
		and .args == {user_data: "0x3", fd: 4, buf: "ello", count: 16, offset: 1, sqe_flags: "IOSQE_ASYNC"}' json
	"$SYSTRAIL" --replay trace.dat --report files --report errors --report latency -o report
	assert_each report <<-END
		^ +9 +3 +[^ ]+ +5 +1 +[^ ]+ +$PWD/data$
		^ +1 +uring_openat +ENOENT +[0-9]+ +uring +absent$
		^ *2 .* uring_read$|^uring_read +2 
	END
}

# bats test_tags=kernels
@test "what the kernel's own thread submits belongs to the process" {
	need bpf
	"$SYSTRAIL" -y -e %uring -o trace "$URING" files sqpoll 3>&- 4>&-
	assert_files
}

# bats test_tags=host
@test "a 32-bit program's operations are the same" {
	need bpf x86_64
	"$SYSTRAIL" -y -e %uring -o trace "$URING-32" files 3>&- 4>&-
	assert_files
}

# bats test_tags=host
@test "another thread's operations show only with -f, and the kernel's workers are no threads" {
	need bpf
	"$SYSTRAIL" -e %uring -o trace "$URING" thread
	refute_line uring_ trace
	"$SYSTRAIL" -fy -e %uring -o trace "$URING" thread 3>&- 4>&-
	assert_files
	assert_count 2 '\+\+\+ ' trace
	assert_count 2 '\+\+\+ exited with 0 ' trace
}

# bats test_tags=sanitize,kernels
@test "each completion finds its own operation: out of order, linked, cancelled, refused or multishot" {
	need bpf
	play 'backwards links multishot reused'
	assert_line '^uring_recvmsg\(user_data=0x2, .* = 4$' lines
	refute_line '"othe' lines
	assert_each lines <<-END
		^uring_read\(user_data=0x1, 20, "a", 8, 0\) = 1$
		^uring_read\(user_data=0x2, 22, "bb", 8, 0\) = 2$
		^uring_read\(user_data=0x3, 24, "ccc", 8, 0\) = 3$
		^uring_read\(user_data=0x1, 20, "fresh", 5, 0, sqe_flags=IOSQE_IO_LINK\) = 5$
		^uring_write\(user_data=0x2, 23, "fresh", 5, 0\) = 5$
		^uring_fsync\(user_data=0x3, 99, sqe_flags=IOSQE_IO_LINK\) = -1 EBADF 
		^uring_nop\(user_data=0x4\) = -1 ECANCELED 
		^uring_read\(user_data=0x5, 20, $ADDRESS, 5, 0, sqe_flags=IOSQE_IO_LINK\) = -1 ECANCELED 
		^uring_link_timeout\(user_data=0x6, \{tv_sec=0, tv_nsec=1000000\}, 0\) = -1 ETIME 
		^uring_unknown\(user_data=0x7, 200, 0, 0, NULL, 0, 0\) = -1 EINVAL 
		^uring_poll_add\(user_data=0x7, 20, POLLIN, 0\) = -1 ECANCELED 
		^uring_async_cancel\(user_data=0x8, 0x7, 0\) = 0$
		^uring_read\(user_data=0x9, 20, $ADDRESS, 5, 0\) = (\?$|-1 ECANCELED)
		^uring_poll_add\(user_data=0x1, 20, POLLIN, IORING_POLL_ADD_MULTI\) = -1 ECANCELED 
		^uring_poll_remove\(user_data=0x2, 0x1, 0\) = 0$
		^uring_readv\(user_data=0x1, 20, $ADDRESS, 1, 0, 0\) = 4$
	END
	assert_count 3 '^uring_poll_add\(user_data=0x1, .*, cqe_flags=IORING_CQE_F_MORE\) = 0x.*POLLIN' lines
	assert_count 20 . lines
}

# bats test_tags=sanitize,kernels
@test "operations with one user_data are told apart, or else not paired at all" {
	need bpf
	play namesakes
	if names_requests; then
		diff - lines <<-'END'
			uring_read(user_data=0x1, 24, "ccc", 8, 0) = 3
			uring_read(user_data=0x1, 22, "bb", 8, 0) = 2
			uring_read(user_data=0x1, 20, "a", 8, 0) = 1
		END
	else
		diff - <(sed -E "s/, $ADDRESS,/, BUFFER,/" lines) <<-'END'
			uring_read(user_data=0x1, 20, BUFFER, 8, 0) = ? <unavailable>
			uring_read(user_data=0x1, 22, BUFFER, 8, 0) = ? <unavailable>
			uring_read(user_data=0x1, 24, BUFFER, 8, 0) = ? <unavailable>
			uring_read(user_data=0x1, ...) = 3
			uring_read(user_data=0x1, ...) = 2
			uring_read(user_data=0x1, ...) = 1
		END
	fi
}

# bats test_tags=kernels
@test "sockets, registered files, and completions that find their queue full" {
	need bpf
	play 'sockets registered overflow' -y
	local socket='[0-9]+<socket:\[[0-9]+\]>' address='\{sa_family=AF_INET, sin_port=htons\([0-9]+\), sin_addr=inet_addr\("127.0.0.1"\)\}'
	assert_each lines <<-END
		^uring_connect\(user_data=0x1, $socket, $address, 16\) = 0$
		^uring_accept\(user_data=0x2, $socket, $address, \[16\], SOCK_CLOEXEC\) = $socket$
		^uring_sendmsg\(user_data=0x3, $socket, \{.*iov_base="pong", .*\}, 0\) = 4$
		^uring_recv\(user_data=0x4, $socket, "pong", 8, 0\) = 4$
		^uring_send\(user_data=0x5, $socket, "ping", 4, MSG_NOSIGNAL\) = 4$
		^uring_recvmsg\(user_data=0x6, $socket, \{.*iov_base="ping", .*\}, 0\) = 4$
		^uring_write\(user_data=0x1, fixed\[1\]<./first>, "one", 3, 0, sqe_flags=IOSQE_FIXED_FILE\) = 3$
		^uring_openat\(user_data=0x2, .*"second", .*, slot=1, sqe_flags=IOSQE_IO_LINK\) = 0$
		^uring_write\(user_data=0x3, fixed\[1\]$(! names_requests || echo '<./second>'), "two", 
		^uring_close\(user_data=0x4, fixed\[1\]<./second>\) = 0$
	END
	diff <(printf 'uring_nop(user_data=0x%x) = 0\n' {1..64}) <(grep nop lines)
}

# bats test_tags=sanitize,kernels
@test "multishot sockets, chosen buffers, notifications, messages, and no completion entry" {
	need bpf
	[[ -e $TRACEFS/events/io_uring/io_uring_short_write ]] || skip "needs the io_uring of Linux 6.0"
	play newer
	assert_each lines <<-END
		^uring_accept\(user_data=0x1, .*, mode=IORING_ACCEPT_MULTISHOT, cqe_flags=IORING_CQE_F_MORE\) = [0-9]+$
		^uring_provide_buffers\(user_data=0x2, $ADDRESS, 8, 2, 5, 3, .*\) = \? <no completion entry>$
		^uring_recv\(user_data=0x3, .*, buf_group=5, .*IORING_CQE_F_MORE, buffer=3\) = 4$
		^uring_send_zc\(user_data=0x4, [0-9]+, "zero", 4, 0, cqe_flags=IORING_CQE_F_MORE\) = 4$
		^uring_notification\(user_data=0x4, cqe_flags=IORING_CQE_F_NOTIF\) = 0$
		^uring_msg_ring\(user_data=0x5, [0-9]+, IORING_MSG_DATA, 77, 0x3, 0\) = 0$
		^uring_message\(user_data=0x3\) = 77$
		^uring_fsync\(user_data=0x6, 99, sqe_flags=IOSQE_CQE_SKIP_SUCCESS\) = -1 EBADF 
	END
	assert_count 10 . lines
}

# bats test_tags=host
@test "-e, -Z, -P and -c apply to operations, and no set of syscalls has them by chance" {
	need bpf
	local set
	"$SYSTRAIL" -Z -o trace "$URING" files
	assert_equal "$(operations | cut -d, -f1)" 'uring_openat(user_data=0x9'
	"$SYSTRAIL" -P "$PWD/data" -o trace "$URING" files
	assert_equal "$(operations | grep -o '=0x.' | tr -d '\n')" "$(printf '=0x%s' {1..8} a)"
	"$SYSTRAIL" -e 'uring_close,/^uring_un' -o trace "$URING" files
	assert_equal "$(operations | cut -d'(' -f1 | xargs)" 'uring_close uring_unlinkat'
	for set in '!%uring' read,%file,%desc,/read,/uring; do
		"$SYSTRAIL" -e "$set" -o trace "$URING" files
		assert_line '^io_uring_enter' trace
		refute_line '^uring_' trace
	done
	"$SYSTRAIL" -c -o table "$URING" files
	sed -n '/operation$/,$p' table >operations
	assert_each operations <<-'END'
		 2 +1 uring_openat$
		 2 +uring_read$
		 11 +1 total$
	END
}

# bats test_tags=host
@test "an operation that hangs is shown while it does, also with --slower-than" {
	need bpf
	mkfifo input
	exec 7<>input
	start sh -c 'exec "$@" <input' - "$SYSTRAIL" -e %uring --slower-than 300ms -o trace "$URING" blocked
	wait_for_line trace '^uring_read\(user_data=0x1, 0, '
	echo x >&7
	finish
	assert_equal "$(operations)" 'uring_read(user_data=0x1, 0, "x", 1, -1) = 1'
}

# bats test_tags=host
@test "the syscall that waits for an operation stays one line" {
	need bpf
	mkfifo input
	exec 7<>input
	start sh -c 'exec "$@" <input' - "$SYSTRAIL" -o trace "$URING" blocked
	wait_for_line trace '^io_uring_enter\('
	echo x >&7
	finish
	assert_line '^uring_read\(user_data=0x1, 0,  <unfinished \.\.\.>$' trace
	assert_line '^<\.\.\. uring_read resumed>user_data=0x1, 0, "x", 1, -1\) = 1 <' trace
	assert_count 2 '^io_uring_enter\(.*\) += 1 <' trace
}

# bats test_tags=host
@test "the prompt turns operations on" {
	need bpf
	printf '%s\n' 'trace %uring' 'trace read' 'trace %uring' run >script
	"$SYSTRAIL" --interactive --hold -e none -y -o trace "$URING" files <script 3>&- 4>&-
	assert_files
}

# bats test_tags=host
@test "an operation from before the attach has its name and result, and no duration" {
	need bpf
	mkfifo input
	exec 7<>input
	start sh -c 'exec "$@" <input' - "$URING" blocked
	wait_until is_blocked_in "$PID" 426
	start "$SYSTRAIL" -e %uring,io_uring_enter -o trace -p "$PID"
	wait_for_line trace '^io_uring_enter'
	echo x >&7
	finish
	assert_line '^uring_read\(user_data=0x1, \.\.\.\) += 1$' trace
	assert_line '^uring_nop\(user_data=0x2\) += 0 <' trace
}

# bats test_tags=sanitize,kernels
@test "an operation from before a dump's window has its arguments, descriptors and duration" {
	need bpf
	"$SYSTRAIL" -y --keep-last 100ms --trigger exit --record dump "$URING" overnight 2>messages
	"$SYSTRAIL" --replay dump -y -o trace
	refute_line 'execve|dup2' trace
	assert_each trace <<-'END'
		uring_read resumed>user_data=0x1, 10<pipe:\[[0-9]+\]>, "a", 1, -1\) = 1 <(0\.[6-9]|[1-9])
		uring_read resumed>user_data=0x2, fixed\[0\]<pipe:\[[0-9]+\]>, "b", 1, -1, sqe_flags=IOSQE_FIXED_FILE\\|IOSQE_IO_LINK\) = 1 <
		uring_openat resumed>user_data=0x3, AT_FDCWD</.*>, "z{3999}", O_RDONLY\) = -1 ENAMETOOLONG
		^close\(10</dev/null>\)
	END
}

# bats test_tags=host,sanitize
@test "lost records of io_uring are counted exactly, and nothing is paired across them" {
	need bpf
	"$SYSTRAIL" -e %uring --buffer-size 64K --json -o json "$URING" flood 2>messages
	holds 'map(select(.type == "uring" and .ret != null and .args.count) | .ret == .args.count) | all' json
	# The ring may also be full for the record of the thread's end, which is counted as a capture.
	holds '(map(select(.type == "lost" and .args.of == "io_uring records") | .count) | add // 0) +
		(map(select(.type == "uring") | if .duration_ns then 2 else 1 end) | add) == 64000' json
}

# bats test_tags=host
@test "strace shows no operations, and without the BPF capture they are refused" {
	ln -s "$SYSTRAIL" strace
	./strace -o trace "$URING" files
	assert_line '^io_uring_enter' trace
	refute_line '^uring_' trace
	run -1 ./strace -e %uring true
	assert_line 'only under the name systrail'
	run -1 "$SYSTRAIL" --capture none -e %uring true
	assert_line 'need the BPF capture'
}

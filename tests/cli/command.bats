#!/usr/bin/env bats
# Tracing a command: its life, its signals, and what it inherits.

load helpers
load engine

# bats test_tags=sanitize,kernels
@test "a trace starts with the execve, times each call, and ends with the exit status" {
	run -3 "$SYSTRAIL" -o trace /bin/sh -c ': </etc/passwd; exit 3'
	[[ $(head -n 1 trace) =~ ^'execve("/bin/sh", ["/bin/sh", "-c", ": </etc/passwd; exit 3"], 0x'[0-9a-f]+' /* '[0-9]+' vars */) = 0 <' ]]
	assert_line "^openat\(AT_FDCWD, \"/etc/passwd\", O_RDONLY\) += [0-9]+$DURATION$" trace
	assert_equal "$(tail -n 2 trace)" "exit_group(3)                           = ?
+++ exited with 3 +++"
	assert_equal "$output" ""
}

# bats test_tags=kernels
@test "paths are exact, or else cut or an address, but never altered" {
	for way in bpf:chdir tracefs:chdir 'tracefs:!mmap'; do
		"$SYSTRAIL" --capture "${way%:*}" -o trace -e "${way#*:}" "$SCENES" paths 3900
		if [[ $way != bpf* ]] && ! has eprobes && ! has user_copies; then
			assert_count 10 '^chdir\(0x[0-9a-f]+\)' trace
			continue
		fi
		assert_line '^chdir\("/missing/plain\.txt"\)' trace
		assert_line '^chdir\("/missing/untouched"\)' trace
		assert_line '^chdir\("/missing/caf\\303\\251\.txt"\)' trace
		assert_line '^chdir\(""\)' trace
		assert_count 10 '^chdir\(' trace
		refute_line 'new\.line|\\342\.|\..*-jis' trace
		if [[ $way == bpf* ]] || has eprobes; then
			assert_equal "$(grep -m 1 '^chdir' trace | cut -d '"' -f 2 | wc -c)" 3901
			assert_line '^chdir\("/missing/new\\nline"\)' trace
			assert_line '^chdir\("/missing/euro\\342\\202\\254"\)' trace
		else
			assert_line '^chdir\("/missing/a{156}"\.\.\.\)' trace
			assert_line '^chdir\("/missing/euro"\.\.\.\)' trace
		fi
	done
}

# bats test_tags=host
@test "an execve from another thread ends its line with the id that it goes on under" {
	need python3
	for options in -f '-f --quiet=thread-execve' -ff; do
		rm -f trace*
		# shellcheck disable=SC2086 # the words of the options
		"$SYSTRAIL" $options -e execve -o trace /usr/bin/python3 -c \
			'import os, threading; threading.Thread(target=os.execv, args=("/bin/true", ["true"])).start()'
		output=$(cat trace*)
		assert_count 1 '^([0-9]+ +)?execve\("/bin/true", .* <pid changed to [0-9]+ \.\.\.>$'
		assert_count 1 '<\.\.\. execve resumed>\) += 0'
	done
}

# bats test_tags=sanitize,kernels
@test "an execve from another thread supersedes the leader" {
	"$SYSTRAIL" -f -e execve,pause -o trace "$SCENES" thread-exec
	leader=$(head -n 1 trace | cut -d ' ' -f 1)
	thread=$(grep '"/bin/true"' trace | cut -d ' ' -f 1)
	[[ $thread != "$leader" ]]
	assert_line "^$leader +\+\+\+ superseded by execve in pid $thread \+\+\+" trace
	assert_line "^$leader +<\.\.\. execve resumed>.*\) += 0$DURATION" trace
	assert_line "^$leader +<\.\.\. pause resumed>\) += \?$" trace
	assert_count 2 'exited with 0' trace
	[[ $(tail -n 1 trace) == "$leader "* ]]
}

# bats test_tags=kernels
@test "a fatal signal is named, for the command and for its children, and kills systrail too" {
	ulimit -c 0
	run -139 "$SYSTRAIL" -f -e none -o trace "$SCENES" crash
	assert_count 1 "$PID_PREFIX--- SIGSEGV \{si_signo=SIGSEGV, si_code=SEGV_ACCERR, si_addr=0x[0-9a-f]+000\} ---" trace
	assert_count 2 "$PID_PREFIX\+\+\+ killed by SIGSEGV \+\+\+" trace

	start "$SYSTRAIL" -f -e clock_nanosleep -o trace sh -c 'sleep 100; exit 4'
	wait_for_line trace 'clock_nanosleep\(.*tv_sec=100'
	child=$(grep -m 1 clock_nanosleep trace | cut -d ' ' -f 1)
	kill -USR1 "$child"
	finish
	assert_equal "$status" 4
	assert_line "^$child +--- SIGUSR1 " trace
	assert_line "^$child +\+\+\+ killed by SIGUSR1 \+\+\+" trace
}

@test "an interrupted sleep shows its restart, by name" {
	start "$SYSTRAIL" -f -e clock_nanosleep,restart_syscall -o trace sleep 100
	wait_for_line trace clock_nanosleep
	read -r sleeper _ <trace || true
	kill -STOP "$sleeper"
	wait_for_line trace 'stopped by SIGSTOP'
	kill -CONT "$sleeper"
	wait_for_line trace 'restart_syscall\(<\.\.\. resuming interrupted clock_nanosleep \.\.\.>'
	assert_line '= \? ERESTART_RESTARTBLOCK \(Interrupted by signal\)' trace
	kill -KILL "$sleeper"
	finish
	assert_equal "$status" 137
	assert_line 'killed by SIGKILL' trace
}

# bats test_tags=host
@test "a handled signal interrupts a call, and sigreturn gives its result" {
	"$SYSTRAIL" -e read,rt_sigreturn -o trace "$SCENES" interrupted 0
	assert_line '^read\([0-9]+, .*\) += \? ERESTARTSYS \(To be restarted if SA_RESTART is set\)' trace
	assert_line '^--- SIGALRM \{si_signo=SIGALRM, si_code=SI_KERNEL\} ---' trace
	assert_line '^rt_sigreturn\(.*\) += -1 EINTR ' trace
}

# bats test_tags=host
@test "an ignored signal is shown after the call that it came in, not inside it" {
	"$SYSTRAIL" -ff -e wait4 -o trace "$SCENES" forks 20
	run -0 cat trace.*
	assert_count 20 '^--- SIGCHLD \{si_signo=SIGCHLD, si_code=CLD_EXITED, si_pid=[0-9]+, si_uid=0, si_status=5, si_utime=.*\} ---$'
	refute_line unfinished
}

# bats test_tags=host
@test "a leader that exits first ends last, with the status of the process" {
	run -7 "$SYSTRAIL" -f -e exit,exit_group -o trace "$SCENES" leader-exit
	leader=$(head -n 1 trace | cut -d ' ' -f 1)
	[[ $(tail -n 1 trace) =~ ^$leader\ +'+++ exited with 7 +++' ]]
}

# bats test_tags=host
@test "only -f follows children, and waits for those that outlive the command" {
	"$SYSTRAIL" -e execve -o trace sh -c '/bin/true; /bin/true'
	assert_count 1 execve trace
	"$SYSTRAIL" -f -e execve -o trace sh -c '(sleep 0.3; /bin/true) & exit 0'
	assert_line '"/bin/true"' trace
	run -0 "$SYSTRAIL" -f -e execve,wait4 sh -c 'sleep 0.5; :'
	assert_line '^execve\("[^"]*/sh"'
	assert_line '^\[pid +[0-9]+\] wait4\(-1,  <unfinished \.\.\.>$'
	assert_line "^<\.\.\. wait4 resumed>.*\) += [0-9]+$DURATION"
}

# bats test_tags=host
@test "the command inherits no descriptor, signal state, limit or priority of systrail's" {
	report='ls /proc/self/fd; ulimit -n; nice'
	trap '' USR2 PIPE
	ulimit -Sn 500
	assert_equal "$("$SYSTRAIL" -o trace grep -E '^Sig(Blk|Ign)' /proc/self/status)" \
		"$(grep -E '^Sig(Blk|Ign)' /proc/self/status)"
	assert_equal "$("$SYSTRAIL" -f -o '|cat >trace' bash -c "$report")" "$(bash -c "$report")"
	assert_equal "$("$SYSTRAIL" -o trace bash -c "$report" <&-)" "$(bash -c "$report" <&-)"
}

# bats test_tags=host
@test "-E sets and removes variables, and -u changes the user" {
	need root
	# shellcheck disable=SC2016 # the traced shell expands them
	run -0 env GONE=1 OLD=1 "$SYSTRAIL" -o trace -E NEW=a=b -E OLD=2 -E GONE sh -c 'echo "$NEW $OLD ${GONE-none}"'
	assert_equal "$output" 'a=b 2 none'
	run -0 "$SYSTRAIL" -o trace -u nobody id -un
	assert_equal "$output" nobody
	[[ $(head -n 1 trace) == execve* ]]
}

# bats test_tags=host
@test "an interrupt ends the command and systrail, unless the trace goes to a file" {
	start "$SYSTRAIL" -e clock_nanosleep sleep 100 2>trace
	wait_for_line trace clock_nanosleep
	kill -INT "$PID"
	finish
	assert_equal "$status" 130
	assert_line 'killed by SIGINT' trace

	start "$SYSTRAIL" -o trace bash -c 'trap "exit 9" INT; : >ready; while :; do sleep 0.05; done'
	wait_until test -e ready
	kill -INT -- "-$PID"
	finish
	assert_equal "$status" 9

	start "$SYSTRAIL" -e clock_nanosleep -o other sleep 100
	wait_for_line other clock_nanosleep
	kill -TERM "$PID"
	finish
	assert_equal "$status" 143
}

# bats test_tags=host
@test "with the trace going to a file, an interrupt after the command's end keeps its status" {
	# shellcheck disable=SC2016 # the traced shell expands it
	start "$SYSTRAIL" -f -e none -o trace sh -c 'sleep 100 3>&- & echo $! >child; exit 9'
	wait_for_line trace 'exited with 9'
	kill -INT "$PID"
	finish
	kill "$(<child)"
	assert_equal "$status" 9
}

# bats test_tags=host
@test "Ctrl-Z stops both, and the trace goes on afterwards" {
	start "$SYSTRAIL" -f -e clock_nanosleep,restart_syscall -o trace sleep 100
	wait_for_line trace clock_nanosleep
	read -r sleeper _ <trace || true
	kill -TSTP -- "-$PID"
	wait_until is_in_state "$PID" T
	wait_until is_in_state "$sleeper" T
	kill -CONT -- "-$PID"
	wait_for_line trace restart_syscall
	assert_line '--- SIGTSTP ' trace
	assert_count 1 '--- stopped by SIGTSTP ---' trace
	kill "$sleeper"
}

# bats test_tags=host
@test "SIGTSTP stops nothing in an orphaned process group, and no stop is shown" {
	# shellcheck disable=SC2016 # the traced shell expands it
	run -0 "$SYSTRAIL" -e none setsid sh -c 'kill -TSTP $$'
	assert_line '^--- SIGTSTP '
	refute_line stopped
}

# bats test_tags=host
@test "a closed stderr pipe ends the command as under strace; a closed -o pipe lets it finish" {
	"$SYSTRAIL" sh -c 'echo $$ >pid; while :; do sleep 0.01; done' 2>&1 | head -n 100 >trace
	assert_equal "${PIPESTATUS[0]}" 141
	wait_until is_gone "$(<pid)"
	run -6 "$SYSTRAIL" -o '|head -n 1' sh -c 'sleep 0.2; sleep 0.2; exit 6'
	assert_line 'Broken pipe'
}

# bats test_tags=host
@test "-D keeps the command in systrail's place, and -b execve lets a new program go" {
	start "$SYSTRAIL" -D -e getpid -o trace sh -c 'exit 8'
	command=$PID
	finish
	assert_equal "$status" 8
	wait_for_line trace 'exited with 8'
	assert_line "^getpid\(\) += $command " trace
	run -5 "$SYSTRAIL" -b execve -e exit_group sh -c 'exec sh -c "sleep 0.3; exit 5"'
	assert_line 'Process [0-9]+ detached'
	refute_line exit_group
}

# bats test_tags=host
@test "a number with no name still prints" {
	"$SYSTRAIL" -o trace "$SCENES" unknown 999
	assert_line '^syscall_0x3e7\(0x1, 0x2, 0x3, 0x4, 0x5, 0x6\) += -1 ENOSYS ' trace
}

@test "a call that seccomp refuses is a whole line, though the kernel records no entry" {
	"$SYSTRAIL" -e chdir --capture none -o trace "$SCENES" refused
	assert_count 2 '^chdir\(.*\) += -1 EPERM \(Operation not permitted\)$' trace
}

# bats test_tags=kernels,sanitize
@test "such a call has its arguments, descriptors and stack, for filters and in a recording too" {
	need bpf
	for source in bpf tracefs; do
		"$SYSTRAIL" --source $source -e chdir,write -Z -y -k --record saved -o trace "$SCENES" refused >out
		assert_each trace <<-'END'
			^chdir\("/missing/first"\) += -1 EPERM \(Operation not permitted\)$
			^chdir\("/missing/second"\) += -1 EPERM
			^write\(1<.*/out>, "private", 7\) += -1 EPERM
		END
		assert_count 4 '^ > .*\(refused_call\+' trace
		"$SYSTRAIL" --replay saved -e chdir,write -Z -y -k | cmp - trace
		"$SYSTRAIL" --replay saved --redact -o redacted
		assert_line '^chdir\("/missing/first"\)' redacted
		assert_line '^write\(1, 0x[0-9a-f]+, 7\)' redacted
		"$SYSTRAIL" --source $source -P /missing/second -o trace "$SCENES" refused
		assert_count 1 '^chdir' trace
	done
}

# bats test_tags=host
@test "the reader of the command's output sees it closed at once" {
	# shellcheck disable=SC2016 # the traced shell expands it
	"$SYSTRAIL" -o trace sh -c 'exec >&-; i=0; until [ -e seen ] || [ $((i += 1)) = 200 ]; do sleep 0.05; done; test -e seen' |
		{ cat && touch seen; }
	assert_equal "${PIPESTATUS[0]}" 0
}

@test "each call lies between the program's own readings of CLOCK_MONOTONIC" {
	"$SYSTRAIL" --json -e getppid -o trace "$SCENES" clocked 200 >readings
	sed -En 's/.*"getppid".*"time_ns":([0-9]+),"duration_ns":([0-9]+).*/\1 \2/p' trace >calls
	assert_count 200 . calls
	slack=$((${SYSTRAIL_GUEST:-0} ? 100000 : 2000))
	# shellcheck disable=SC2016 # the fields of awk
	run -0 awk -v slack="$slack" '$3 < $1 - slack || $3 + $4 > $2 + slack' <(paste -d ' ' readings calls)
	assert_equal "$output" ""
}

# bats test_tags=host
@test "children that are not the command are reaped, and so is the command while others go on" {
	run -0 timeout "$PATIENCE" "$SYSTRAIL" -I anywhere -o trace "$PROGRAMS/option_calls" sibling
	run -5 timeout "$PATIENCE" "$SYSTRAIL" -I anywhere -f -e none -o trace \
		sh -c '(while kill -0 $$; do sleep 0.01; done) 2>&- & exit 5'
}

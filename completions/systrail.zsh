#compdef systrail

_systrail_syscalls() {
	local -aU names=(all none ${=$(_call_program syscalls $words[1] --list syscalls 2>/dev/null)})
	local expl
	compset -P '*[=,!]'
	_wanted syscalls expl syscall compadd -qS , -a names
}

_systrail_events() {
	local -a names=(${${(f)"$(_call_program events $words[1] --list events 2>/dev/null)"}%% *})
	local expl
	_wanted events expl tracepoint compadd -a names
}

_systrail_functions() {
	local -a names
	local expl
	[[ -z $PREFIX ]] ||
		names=(${${(f)"$(_call_program functions $words[1] --list functions ${(q)PREFIX}\\\* 2>/dev/null)"}%% *})
	compset -P 1 '*:'
	_wanted functions expl function compadd -a names || _files
}

_arguments -s -S \
	'*'{-p+,--attach=}'[trace running processes; repeat it, or give a list]:pid:_pids' \
	'*'{-f,--follow-forks}'[trace threads and children too]' \
	'*--tree=[a process with its descendants, present and future]:pid:_pids' \
	'*--name=[the processes of this name, running or started later]:name:_process_names -a' \
	'*--container=[a container of Docker, Podman or a CRI runtime]:container:{compadd -- ${${(f)"$(systrail --list containers 2>/dev/null)"}%% *}}' \
	'*--cgroup=[all that is in a cgroup or a systemd unit, now or later]:cgroup:_files -/' \
	'*--duration=[stop tracing after this long, as in 30s]:time: ' \
	'*--all[trace every process on the machine]' \
	'*'{-E+,--env=}'[set or remove a variable for the command]:name=value:_parameters -g "*export*"' \
	'*'{-u+,--user=}'[run the command as this user]:user:_users' \
	'*--as-caller[run it as the user who called sudo, with their home and groups]' \
	'*--argv0=[give the command this as its argv\[0\]]:name: ' \
	'*--kill-on-exit[kill the command, and with -f its children, if systrail ends first]' \
	'*--syscall-limit=[stop tracing after showing this many syscalls]:count: ' \
	'*'{-b+,--detach-on=}'[stop tracing a process when it runs another program]:execve:(execve)' \
	'*-D[trace as the command'\''s grandchild, not its parent]' \
	'*--daemonize=-[trace as the command'\''s grandchild, not its parent]::how:(grandchild pgroup session)' \
	'*'{-I+,--interruptible=}'[when signals end the trace\: anywhere, waiting, never]:when:(anywhere waiting never never_tstp)' \
	'*-e+[the same as --NAME=SET; a bare SET is --trace]:name=set:_systrail_syscalls' \
	'*--trace=[syscalls\: names, %class, /regex, all, none, !SET]:set:_systrail_syscalls' \
	'*--signal=[the signals to show]:set:_sequence _signals' \
	'*--status=[successful, failed, unfinished, unavailable, detached]:set:(successful failed unfinished unavailable detached)' \
	'*'{-z,--successful-only}'[only syscalls that succeeded]' \
	'*'{-Z,--failed-only}'[only syscalls that failed]' \
	'*'{-P+,--trace-path=}'[only syscalls on this path or its descriptors]:path:_files' \
	'*--trace-fds=[only syscalls on these descriptors, by number]:set:(all none)' \
	'*--slower-than=[only calls that took at least this long, as in 5ms]:time: ' \
	'*--where=[only calls whose values pass this test]:test: ' \
	'*--since=[replay from this time]:time: ' \
	'*--until=[replay up to this time]:time: ' \
	'*--probe=[probe a kernel or user function, or a source line]:spec:_systrail_functions' \
	'*--tls[show what is read and written through TLS, as plain text]' \
	'*--redact[leave buffers, arguments and stack copies out of all output]' \
	'*--library-calls=-[show the calls that go into shared libraries]::glob: ' \
	'*--probe-file=[add the probes in a file, one a line]:file:_files' \
	'*--event=[show a tracepoint; '\''if FILTER'\'' may follow]:system\:name:_systrail_events' \
	'*--interactive[a prompt that changes the trace while it runs]' \
	'*--hold[keep the command back until '\''run'\'' at the prompt]' \
	'*--debuginfo=[take debug information from this file]:file:_files' \
	'*'{-k,--stack-traces}'[the user stack under each line]' \
	'*--stack-trace-frame-limit=[show at most this many frames of it]:count: ' \
	'*--kernel-stack[the kernel stack under each line]' \
	'*--sample=-[sample the stacks of running threads (999 a second)]::hz: ' \
	'*--watch=[show each access to a variable or an address]:spec: ' \
	'*--why-slow[split durations\: running, blocked, waiting for a CPU]' \
	'*--why-failed[after a failed call, its cause]' \
	'*'{-o+,--output=}'[write to FILE, or to '\''|COMMAND'\'', in place of stderr]:file:_files' \
	'*'{-A,--output-append-mode}'[append to the file]' \
	'*--output-separately[a file FILE.PID for each thread; -ff is this with -f]' \
	'*--json[JSON Lines in place of text]' \
	'*--color=-[auto, always or never]::when:(auto always never)' \
	'*-q[no attach messages; twice, no exit lines either]' \
	'*--quiet=-[no attach messages; twice, no exit lines either]::set:(attach exit path-resolution personality thread-execve all none)' \
	'*-t[time of day; -tt with microseconds; -ttt since 1970]' \
	'*--absolute-timestamps=-[time or unix, and s, ms, us or ns]::format:(time unix s ms us ns)' \
	'*-r[the time since the line before]' \
	'*--relative-timestamps=-[the time since the line before]::unit:(s ms us ns)' \
	'*-T[each call'\''s duration (the default)]' \
	'*--syscall-times=-[each call'\''s duration (the default)]::unit:(s ms us ns)' \
	'*--no-durations[leave durations out]' \
	'*'{-a+,--columns=}'[align results at this column (40)]:column: ' \
	'*'{-n,--syscall-number}'[each syscall'\''s number]' \
	'*'{-i,--instruction-pointer}'[the address that each syscall returns to]' \
	'*--always-show-pid[the pid on every line, even of a single thread]' \
	'*-Y[each thread'\''s name after its pid]' \
	'*--decode-pids=[comm is -Y, and pidns is --pidns-translation]:set:(comm pidns all none)' \
	'*--pidns-translation[after a pid of another namespace, the same in this one]' \
	'*--namespace=[the ids of the namespaces that a call enters]:which:(new)' \
	'*'{-s+,--string-limit=}'[show this many bytes of a buffer (32)]:size: ' \
	'*-x[binary strings in hex; twice, all strings]' \
	'*--strings-in-hex=-[non-ascii-chars, non-ascii or all]::which:(non-ascii-chars non-ascii all)' \
	'*-y[each descriptor'\''s path; twice, socket addresses too]' \
	'*--decode-fds=-[each descriptor'\''s path; twice, socket addresses too]::set:(path socket dev pidfd eventfd signalfd all none)' \
	'*'{-N,--arg-names}'[each argument'\''s name before its value]' \
	'*'{-v,--no-abbrev}'[structures and the environment in full]' \
	'*--abbrev=[the syscalls whose structures are shortened (all)]:set:_systrail_syscalls' \
	'*--verbose=[the syscalls whose structures are decoded (all)]:set:_systrail_syscalls' \
	'*--raw=[the syscalls shown as numbers, with nothing captured]:set:_systrail_syscalls' \
	'*--read=[dump in hex all that is read from these descriptors]:set:(all none)' \
	'*--write=[dump in hex all that is written to these descriptors]:set:(all none)' \
	'*'{-X+,--const-print-style=}'[constants as abbrev, raw or verbose]:style:(abbrev raw verbose)' \
	'*'{-c,--summary-only}'[a table of calls, errors and wall times, and no lines]' \
	'*'{-C,--summary}'[the lines, and then that table]' \
	'*'{-S+,--summary-sort-by=}'[sort it by time, calls, errors, name or nothing]:column:(time calls errors name min-time max-time avg-time wall-total wall-min wall-max wall-avg nothing)' \
	'*'{-U+,--summary-columns=}'[choose its columns]:columns:(time-percent total-time calls errors name min-time max-time avg-time)' \
	'*'{-O+,--summary-syscall-overhead=}'[take this much off each syscall'\''s time in it]:time: ' \
	'*'{-w,--summary-wall-clock}'[accepted\: the times are always wall times]' \
	'*--report=[a report in place of the lines; the kinds are below]:kind:(latency errors processes files pcap leaks touched seccomp systemd futex locks profile top timeline folded flamegraph)' \
	'*--top=[only the first N rows of each table of a report]:rows: ' \
	'*--counters=-[totals at the end\: the usual ones, or these by name]::counter:_sequence compadd - task-clock cpu-clock context-switches cpu-migrations page-faults minor-faults major-faults cycles ref-cycles instructions branches branch-misses cache-references cache-misses stalled-cycles-frontend stalled-cycles-backend L1-dcache-loads L1-dcache-load-misses L1-icache-load-misses LLC-loads LLC-load-misses dTLB-loads dTLB-load-misses iTLB-load-misses' \
	'*--record=[save the trace as a trace.dat]:file:_files' \
	'*--replay=[read a saved trace through any filter or report]:file:_files' \
	'*--diff=[where two recorded runs went different ways]:file:_files' \
	'*--rotate=[start a new file at this size, and keep the last N]:size: ' \
	'*--keep-last=[keep only the recent past, and write it at a trigger]:time or size: ' \
	'*--trigger=[when to write what --keep-last holds]:when:(slower= errno= signal= probe= exit)' \
	'*--list=[syscalls, events, functions, markers or containers]:kind:(syscalls events functions markers containers)' \
	'*--lines=[a function'\''s source, with the lines that can be probed]:point:_systrail_functions' \
	'*--vars=[the variables at a function or a line]:point:_systrail_functions' \
	'*--source=[where calls come from\: auto, tracefs or bpf]:where:(auto tracefs bpf)' \
	'*--capture=[where pointer data comes from\: auto, bpf, tracefs or none]:how:(auto bpf tracefs none)' \
	'*--buffer-size=[the kernel'\''s ring for each CPU (16M)]:size: ' \
	'*--spool-limit=[the most backlog to keep for slow output (1G)]:size: ' \
	'*--seccomp-bpf[accepted\: filtering is always done in the kernel]' \
	'*--doctor[what this kernel and these rights allow]' \
	'*'{-V,--version}'[the version]' \
	'*'{-h,--help}'[this text]' \
	'(-)*::command:_normal'

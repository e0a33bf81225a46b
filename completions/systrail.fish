# Fish completion for systrail.

function __systrail_list
    set -l program (commandline -opc)[1]
    $program --list $argv 2>/dev/null
end

function __systrail_syscalls
    set -l stem (commandline -ct | string replace -r '^(--[a-z]+=|-e)' '' | string match -r '.*[=,!]')
    printf '%s\n' "$stem"(__systrail_list syscalls | string split -n ' ') "$stem"{all,none}
end

function __systrail_signals
    printf 'SIG%s\n' (command kill -l | string split -n ' ')
end

function __systrail_functions
    set -l typed (commandline -ct | string replace -r '^--[a-z]+=' '')
    set -l binary (string match -r '^[^:]*:' -- $typed)
    test -z "$typed"; or printf '%s\n' "$binary"(__systrail_list functions "$typed*" | string replace -r ' .*' '')
end

complete -c systrail -s p -l attach -x -a '(__fish_complete_pids)' -d 'trace running processes; repeat it, or give a list'
complete -c systrail -s f -l follow-forks -d 'trace threads and children too'
complete -c systrail -l tree -x -a '(__fish_complete_pids)' -d 'a process with its descendants, present and future'
complete -c systrail -l name -x -a '(__fish_complete_proc)' -d 'the processes of this name, running or started later'
complete -c systrail -l container -x -a '(systrail --list containers 2>/dev/null | string replace -r " +" \t)' -d 'a container of Docker, Podman or a CRI runtime'
complete -c systrail -l cgroup -r -d 'all that is in a cgroup or a systemd unit, now or later'
complete -c systrail -l duration -x -d 'stop tracing after this long, as in 30s'
complete -c systrail -l all -d 'trace every process on the machine'
complete -c systrail -s E -l env -x -a '(set --names --export)' -d 'set or remove a variable for the command'
complete -c systrail -s u -l user -x -a '(__fish_complete_users)' -d 'run the command as this user'
complete -c systrail -l as-caller -d 'run it as the user who called sudo, with their home and groups'
complete -c systrail -l argv0 -x -d 'give the command this as its argv[0]'
complete -c systrail -l kill-on-exit -d 'kill the command, and with -f its children, if systrail ends first'
complete -c systrail -l syscall-limit -x -d 'stop tracing after showing this many syscalls'
complete -c systrail -s b -l detach-on -x -a 'execve' -d 'stop tracing a process when it runs another program'
complete -c systrail -s D -l daemonize -f -a 'grandchild pgroup session' -d 'trace as the command\'s grandchild, not its parent'
complete -c systrail -s I -l interruptible -x -a 'anywhere waiting never never_tstp' -d 'when signals end the trace: anywhere, waiting, never'
complete -c systrail -s e -x -a '(__systrail_syscalls)' -d 'the same as --NAME=SET; a bare SET is --trace'
complete -c systrail -l trace -x -a '(__systrail_syscalls)' -d 'syscalls: names, %class, /regex, all, none, !SET'
complete -c systrail -l signal -x -a '(__fish_complete_list , __systrail_signals)' -d 'the signals to show'
complete -c systrail -l status -x -a 'successful failed unfinished unavailable detached' -d 'successful, failed, unfinished, unavailable, detached'
complete -c systrail -s z -l successful-only -d 'only syscalls that succeeded'
complete -c systrail -s Z -l failed-only -d 'only syscalls that failed'
complete -c systrail -s P -l trace-path -rF -d 'only syscalls on this path or its descriptors'
complete -c systrail -l trace-fds -x -a 'all none' -d 'only syscalls on these descriptors, by number'
complete -c systrail -l slower-than -x -d 'only calls that took at least this long, as in 5ms'
complete -c systrail -l where -x -d 'only calls whose values pass this test'
complete -c systrail -l since -x -d 'replay from this time'
complete -c systrail -l until -x -d 'replay up to this time'
complete -c systrail -l probe -r -a '(__systrail_functions)' -d 'probe a kernel or user function, or a source line'
complete -c systrail -l tls -d 'show what is read and written through TLS, as plain text'
complete -c systrail -l redact -d 'leave buffers, arguments and stack copies out of all output'
complete -c systrail -l library-calls -d 'show the calls that go into shared libraries'
complete -c systrail -l probe-file -rF -d 'add the probes in a file, one a line'
complete -c systrail -l event -x -a '(__systrail_list events)' -d 'show a tracepoint; \'if FILTER\' may follow'
complete -c systrail -l interactive -d 'a prompt that changes the trace while it runs'
complete -c systrail -l hold -d 'keep the command back until \'run\' at the prompt'
complete -c systrail -l debuginfo -rF -d 'take debug information from this file'
complete -c systrail -s k -l stack-traces -d 'the user stack under each line'
complete -c systrail -l stack-trace-frame-limit -x -d 'show at most this many frames of it'
complete -c systrail -l kernel-stack -d 'the kernel stack under each line'
complete -c systrail -l sample -d 'sample the stacks of running threads (999 a second)'
complete -c systrail -l watch -x -d 'show each access to a variable or an address'
complete -c systrail -l why-slow -d 'split durations: running, blocked, waiting for a CPU'
complete -c systrail -l why-failed -d 'after a failed call, its cause'
complete -c systrail -s o -l output -rF -d 'write to FILE, or to \'|COMMAND\', in place of stderr'
complete -c systrail -s A -l output-append-mode -d 'append to the file'
complete -c systrail -l output-separately -d 'a file FILE.PID for each thread; -ff is this with -f'
complete -c systrail -l json -d 'JSON Lines in place of text'
complete -c systrail -l color -f -a 'auto always never' -d 'auto, always or never'
complete -c systrail -s q -l quiet -f -a 'attach exit path-resolution personality thread-execve all none' -d 'no attach messages; twice, no exit lines either'
complete -c systrail -s t -d 'time of day; -tt with microseconds; -ttt since 1970'
complete -c systrail -l absolute-timestamps -f -a 'time unix s ms us ns' -d 'time or unix, and s, ms, us or ns'
complete -c systrail -s r -l relative-timestamps -f -a 's ms us ns' -d 'the time since the line before'
complete -c systrail -s T -l syscall-times -f -a 's ms us ns' -d 'each call\'s duration (the default)'
complete -c systrail -l no-durations -d 'leave durations out'
complete -c systrail -s a -l columns -x -d 'align results at this column (40)'
complete -c systrail -s n -l syscall-number -d 'each syscall\'s number'
complete -c systrail -s i -l instruction-pointer -d 'the address that each syscall returns to'
complete -c systrail -l always-show-pid -d 'the pid on every line, even of a single thread'
complete -c systrail -s Y -d 'each thread\'s name after its pid'
complete -c systrail -l decode-pids -x -a 'comm pidns all none' -d 'comm is -Y, and pidns is --pidns-translation'
complete -c systrail -l pidns-translation -d 'after a pid of another namespace, the same in this one'
complete -c systrail -l namespace -x -a new -d 'the ids of the namespaces that a call enters'
complete -c systrail -s s -l string-limit -x -d 'show this many bytes of a buffer (32)'
complete -c systrail -s x -d 'binary strings in hex; twice, all strings'
complete -c systrail -l strings-in-hex -f -a 'non-ascii-chars non-ascii all' -d 'non-ascii-chars, non-ascii or all'
complete -c systrail -s y -l decode-fds -f -a 'path socket dev pidfd eventfd signalfd all none' -d 'each descriptor\'s path; twice, socket addresses too'
complete -c systrail -s N -l arg-names -d 'each argument\'s name before its value'
complete -c systrail -s v -l no-abbrev -d 'structures and the environment in full'
complete -c systrail -l abbrev -x -a '(__systrail_syscalls)' -d 'the syscalls whose structures are shortened (all)'
complete -c systrail -l verbose -x -a '(__systrail_syscalls)' -d 'the syscalls whose structures are decoded (all)'
complete -c systrail -l raw -x -a '(__systrail_syscalls)' -d 'the syscalls shown as numbers, with nothing captured'
complete -c systrail -l read -x -a 'all none' -d 'dump in hex all that is read from these descriptors'
complete -c systrail -l write -x -a 'all none' -d 'dump in hex all that is written to these descriptors'
complete -c systrail -s X -l const-print-style -x -a 'abbrev raw verbose' -d 'constants as abbrev, raw or verbose'
complete -c systrail -s c -l summary-only -d 'a table of calls, errors and wall times, and no lines'
complete -c systrail -s C -l summary -d 'the lines, and then that table'
complete -c systrail -s S -l summary-sort-by -x -a 'time calls errors name min-time max-time avg-time wall-total wall-min wall-max wall-avg nothing' -d 'sort it by time, calls, errors, name or nothing'
complete -c systrail -s U -l summary-columns -x -a 'time-percent total-time calls errors name min-time max-time avg-time' -d 'choose its columns'
complete -c systrail -s O -l summary-syscall-overhead -x -d 'take this much off each syscall\'s time in it'
complete -c systrail -s w -l summary-wall-clock -d 'accepted: the times are always wall times'
complete -c systrail -l report -x -a 'latency errors processes files pcap leaks touched seccomp systemd futex locks profile top timeline folded flamegraph' -d 'a report in place of the lines; the kinds are below'
complete -c systrail -l top -x -d 'only the first N rows of each table of a report'
complete -c systrail -l counters -f -a 'task-clock cpu-clock context-switches cpu-migrations page-faults minor-faults major-faults cycles ref-cycles instructions branches branch-misses cache-references cache-misses stalled-cycles-frontend stalled-cycles-backend L1-dcache-loads L1-dcache-load-misses L1-icache-load-misses LLC-loads LLC-load-misses dTLB-loads dTLB-load-misses iTLB-load-misses' -d 'totals at the end: the usual ones, or these by name'
complete -c systrail -l record -rF -d 'save the trace as a trace.dat'
complete -c systrail -l replay -rF -d 'read a saved trace through any filter or report'
complete -c systrail -l diff -rF -d 'where two recorded runs went different ways'
complete -c systrail -l rotate -x -d 'start a new file at this size, and keep the last N'
complete -c systrail -l keep-last -x -d 'keep only the recent past, and write it at a trigger'
complete -c systrail -l trigger -x -a 'slower= errno= signal= probe= exit' -d 'when to write what --keep-last holds'
complete -c systrail -l list -x -a 'syscalls events functions markers containers' -d 'syscalls, events, functions, markers or containers'
complete -c systrail -l lines -r -a '(__systrail_functions)' -d 'a function\'s source, with the lines that can be probed'
complete -c systrail -l vars -r -a '(__systrail_functions)' -d 'the variables at a function or a line'
complete -c systrail -l source -x -a 'auto tracefs bpf' -d 'where calls come from: auto, tracefs or bpf'
complete -c systrail -l capture -x -a 'auto bpf tracefs none' -d 'where pointer data comes from: auto, bpf, tracefs or none'
complete -c systrail -l buffer-size -x -d 'the kernel\'s ring for each CPU (16M)'
complete -c systrail -l spool-limit -x -d 'the most backlog to keep for slow output (1G)'
complete -c systrail -l seccomp-bpf -d 'accepted: filtering is always done in the kernel'
complete -c systrail -l doctor -d 'what this kernel and these rights allow'
complete -c systrail -s V -l version -d 'the version'
complete -c systrail -s h -l help -d 'this text'

# The options whose value is a word of its own, and so not the command.
set -l valued -p --attach -E --env -u --user -b --detach-on -I --interruptible -e --trace \
    --signal --status -P --trace-path --slower-than --probe --probe-file --event --debuginfo -o \
    --output -a --columns --decode-pids -s --string-limit --abbrev --verbose --raw --read --write -X \
    --const-print-style -S --summary-sort-by -U --summary-columns --report --record --replay \
    --list --lines --vars --source --capture --buffer-size --spool-limit --tree --name --cgroup --container --duration --top \
    --rotate --keep-last --trigger --diff --since --until --where --argv0 --syscall-limit --trace-fds \
    --stack-trace-frame-limit -O --summary-syscall-overhead
complete -c systrail -f -a "(__fish_complete_subcommand -- $valued)"

#!/usr/bin/env bats
# Each spelling of strace's options is obeyed or refused, with the installed strace as the judge.
# shellcheck disable=SC2016,SC2086 # other shells expand what is quoted, and rows are split on purpose
# bats file_tags=host

load helpers

CALLS=$PROGRAMS/option_calls
SOME=dup2,write,flock,access,msgget,listen,kill,munlockall

setup() {
	common_setup
	need tracing
	set -f
	mkdir bin
	ln -s "$SYSTRAIL" bin/strace
}

as_strace() {
	PATH=$PWD/bin:$PATH strace "$@"
}

# Hides ids and times, but keeps the number of digits of a time. A signal's sender is left out.
mask() {
	sed -E 's/, si_pid=[^}]*//; s/(kill\(|Process |^)[0-9]{1,7}([, ]) */\1PID\2/; s/\) += /) = /' "$@" |
		sed -E ':a; s/^([ D:.(+)]*)[0-9]([0-9:.]*[ )])/\1D\2/; s/(<[D.]*)[0-9]([0-9.]*>)$/\1D\2/; ta'
}

@test "each spelling of a filter or a format gives the lines that strace gives" {
	need strace
	run -3 "$SYSTRAIL" --record calls.dat "$CALLS"
	while read -r options; do
		strace -o theirs -e "$SOME" $options "$CALLS" || true
		as_strace -o ours -e "$SOME" $options --replay calls.dat
		diff <(mask theirs) <(mask ours) || fail "differs under: $options"
	done <<-'END'
		-e ipc
		-e trace=ipc
		-e t=%ipc,flock
		-e network
		--trace=%net
		-e ?no_such_call,/^f.ock$
		-e !!flock
		-e flock@64,listen@32,msgget@x32
		-e none
		-e signal=!usr1
		-e signals=10
		-e s=none
		--signal=SIGUSR1,
		-e signal=10,65,255
		-e status=failed,
		--status=!failed
		-z -e status=failed
		--successful-only
		--failed-only
		--failing-only
		-P missing
		-a 0
		-e raw=flock@64,listen@32
		-e x=flock
		--abbrev=none -e v=all -e a=all
		-qq
		--quiet --quiet
		-e q=exit
		-e silent=exits
		--silence=all
		--quiet=exit --quiet=attach
		-t
		-tt
		-ttt
		--timestamps
		--timestamps=
		--absolute-timestamps=us,,format:unix
		--absolute-timestamps=unix --absolute-timestamps=precision:ms
		--absolute-timestamps=ns --absolute-timestamps=unix
		--absolute-timestamps=unix,ns --absolute-timestamps
		--absolute-timestamps=us --absolute-timestamps=none
		--absolute-timestamps=none --absolute-timestamps=us
		-r -t
		--relative-timestamps=ms
		--relative-timestamps=ns -r
		--syscall-times=ns
		--syscall-times=ns -T
		-n -e signal=none -qq
		-s 2
		-x
		-xx
		--strings-in-hex
		--strings-in-hex=none
		--strings-in-hex=non-ascii
		--strings-in-hex=non-ascii-chars
		-X raw -e flock,kill
		-X verbose -e flock,kill
		--const-print-style=abbrev
		-y
		--decode-fds --decode-fds
		-e decode-fd=none
		-e decode-pids=none
		-c -U calls,errors -S name
		-C --summary-columns=count --summary-sort-by=syscall-name -w -O 1.5e1
	END
}

@test "each kind of --decode-fds shows that kind alone" {
	need strace /usr/bin/python3
	for kinds in path dev socket pidfd dev,path '!path' all; do
		for tracer in strace bin/strace; do
			/usr/bin/python3 -c 'import os, socket, sys
os.dup2(socket.create_server(("127.0.0.1", 0)).detach(), 7)
os.set_inheritable(7, True)
os.execvp(sys.argv[1], sys.argv[1:])' \
				"$tracer" -o "${tracer//\//-}.out" -e close --decode-fds="$kinds" "$CALLS" descriptors \
				5</dev/null 6</etc/passwd
		done
		diff <(sed -En 's/[0-9]+\]/N]/; s/ +=/ =/; /^close\([4-7]/p' strace.out) \
			<(sed -En 's/[0-9]+\]/N]/; s/ +=/ =/; /^close\([4-7]/p' bin-strace.out) || fail "differs under: $kinds"
	done
}

@test "under the name strace, a mistake has strace's words and status" {
	need strace
	echo junk >unreadable
	while read -r options; do
		run strace $options
		theirs="status $status: $(mask <<<"$output")"
		run as_strace $options
		assert_equal "status $status: $(mask <<<"$output")" "$theirs" || fail "under: $options"
	done <<-'END'
		-f
		-p 1,a
		-p 0
		-p 4194303
		no-such-command
		./no-such-command
		-qq -e none ./unreadable
		-u no-such-user true
		-e chdir,x true
		-e trace=%x true
		-e /x_y true
		-e trace= true
		-e no=such true
		-e raw=x true
		-e signal=999 true
		--status=failed,x true
		-e quiet=x true
		-e decode-fds=x true
		-e decode-pids=x true
		-e read=x true
		--write=1,-1 true
		-a x true
		-s -1 true
		--string-limit=x true
		-I 5 true
		-X x true
		-b x true
		-O 1x true
		-S x true
		-U calls true
		-w true
		-c -C true
		-c -ff -o out true
		-ff -o |cat true
		-o missing/out true
		-DDDD true
		-D -p 4194303
		-D --daemonize=session true
		-f --follow-forks true
		-q --quiet=exit true
		-t --timestamps true
		-x --strings-in-hex true
		-y --decode-fds true
		-j
		-o
		--output
		--no-such-option
		--follow-forks=1
		--syscall-times=x true
		--absolute-timestamps=format:us true
		-e none -F -A -S calls -z -Z true
		-e none -c -i -k -n -r -t -T -y true
		-e none -P bin/../unreadable true
		-e none -b execve env sh -c false
	END
}

@test "under the name strace, children are announced and Ctrl-C is fatal" {
	run -0 as_strace -f -e none sh -c '/bin/true; :'
	assert_count 1 '^strace: Process [0-9]+ attached$'
	run -0 as_strace -f -o out -e none sh -c '/bin/true; :'
	assert_equal "$output" ''
	start sleep 100
	start bin/strace -p "$PID" 2>messages
	wait_for_line messages '^bin/strace: Process [0-9]+ attached$'
	kill -INT "$PID"
	finish
	assert_equal "$status" 130
}

@test "what needs the target stopped is refused with the reason" {
	for options in --inject=read:error=EIO '-e fault=read' --kvm=vcpu --secontext; do
		run -1 "$SYSTRAIL" $options true
		assert_line 'is not available: it needs ptrace to [a-z]+ '
	done
}

@test "an option that can do nothing here says so, and the trace goes on" {
	run -0 "$SYSTRAIL" -d -e none true
	assert_line '^systrail: -d has no effect: '
}

@test "--tips ends with a hint, which its number chooses" {
	run -0 "$SYSTRAIL" --tips -e none true
	assert_line '^systrail: --tips: -' <(tail -n 1 <<<"$output")
	run -0 "$SYSTRAIL" --tips=id:2,format:full -qq -e none true
	assert_line 'hanging process'
	run -0 "$SYSTRAIL" --tips=none -qq -e none true
	assert_equal "$output" ''
	run -1 as_strace --tips=id:x true
	assert_line "invalid --tips argument: 'id:x'"
}

@test "under the name strace, an empty list of processes adds none" {
	run -0 as_strace -p '' -e exit_group true
	assert_line '^exit_group\(0\)'
	run -1 as_strace -p ''
	assert_line 'must have PROG'
}

@test "-O takes its time off each call in the summary" {
	"$SYSTRAIL" -c -O 10s -U max-time,calls -e close -o out true
	assert_line '^ *0\.000000 +[1-9] total$' out
}

@test "-P finds a file by any name, but under the name strace only as strace does" {
	need strace bpf
	mkdir real
	ln -s real link
	: >real/file
	uses='exec 3<real/file 4<link/file 5<"$PWD/real/file"; read -r _ <&4; ln -sf "$PWD/real/file" other'
	"$SYSTRAIL" -f -qq -o out -e signal=none -e %file -P "$PWD/real/file" sh -c "$uses"
	assert_equal "$(grep openat out | cut -d '"' -f 2 | xargs)" "real/file link/file $PWD/real/file"
	refute_line symlink out
	strace -f -qq -o theirs -e signal=none -P "$PWD/real/file" -e openat,read,symlinkat sh -c "$uses"
	as_strace -f -qq -o ours -e signal=none -P "$PWD/real/file" -e openat,read,symlinkat sh -c "$uses"
	diff <(mask theirs) <(mask ours)
}

@test "--trace-fds selects by number, and adds to -P" {
	run -3 "$SYSTRAIL" --record calls.dat -o live --no-durations -qq -e signal=none --trace-fds=7 "$CALLS"
	assert_equal "$(cut -d'(' -f1 live | xargs)" 'dup2 write flock close'
	"$SYSTRAIL" --replay calls.dat -o out -qq -e signal=none -e fds=7 -P missing
	assert_equal "$(cut -d'(' -f1 out | xargs)" 'dup2 write flock access close'
	"$SYSTRAIL" --replay calls.dat -o out -qq -e signal=none -e "$SOME" -e 'fd=!7'
	assert_equal "$(cut -d'(' -f1 out | xargs)" dup2
}

@test "--syscall-limit counts the calls that are shown, and then leaves the command running" {
	"$SYSTRAIL" --syscall-limit=2 -Z -e chdir -o out --record calls.dat \
		sh -c 'exec 2>&-; cd /; cd /a; cd /b; cd /c; until [ -e "$0/go" ]; do sleep 0.05; done; : >"$0/ran"' "$PWD" 2>messages 3>&-
	assert_equal "$(cut -d'"' -f2 out | xargs)" '/a /b'
	assert_line 'limit has been reached' messages
	: >go
	wait_until test -e ran
	"$SYSTRAIL" --replay calls.dat --syscall-limit=2 -Z -o replayed
	diff out replayed
}

@test "--argv0 and -u UID:GID set what the command sees" {
	run -0 "$SYSTRAIL" --argv0=other -o out sh -c 'echo "$0"'
	assert_equal "$output" other
	assert_line '^execve\("[^"]*/sh", \["other", "-c", ' out
	need root
	run -0 "$SYSTRAIL" -u 1234:5678 -o out sh -c 'echo $(id -u) $(id -G)'
	assert_equal "$output" '1234 5678'
}

@test "--kill-on-exit takes the command along, and its children under -f" {
	for follow in '' -f; do
		rm -f pids
		start "$SYSTRAIL" $follow --kill-on-exit -e none sh -c '(sleep 100 & echo $! >child); echo $$ >pids; exec sleep 100'
		wait_until test -s pids
		STARTED+=("$(<child)" "$(<pids)")
		kill -KILL "$PID"
		wait_until is_gone "$(<pids)"
		if [[ $follow ]]; then wait_until is_gone "$(<child)"; else is_in_state "$(<child)" S; fi
	done
	run -7 "$SYSTRAIL" -f --kill-on-exit -e none sh -c 'exit 7'
	run -1 "$SYSTRAIL" --kill-on-exit -p $$
	assert_line 'cannot go with -p'
}

@test "--always-show-pid and --arg-names label each line and each argument" {
	run -3 "$SYSTRAIL" --always-show-pid -N -e flock,listen -e raw=listen -e signal=none "$CALLS"
	assert_line '^[0-9]+ +flock\(fd=7, operation=LOCK_SH\) += 0'
	assert_line '^[0-9]+ +listen\(arg1=0xffffffff, arg2=0\) += -1 EBADF'
	assert_line '^[0-9]+ +\+\+\+ exited with 3'
}

@test "--stack-trace-frame-limit cuts a stack, and says so" {
	need jq
	run -3 "$SYSTRAIL" -k -e brk --record calls.dat -o whole "$CALLS"
	"$SYSTRAIL" --replay calls.dat --stack-trace-frame-limit=1 -o cut
	diff <(grep -A1 '^brk\|^--- SIG' whole | grep -v '^--') <(grep -v 'too many\|^[-+]' cut)
	"$SYSTRAIL" --replay calls.dat --json -o whole.json
	"$SYSTRAIL" --replay calls.dat --json --stack-trace-frame-limit=1 -o cut.json
	deep=$(jq -s 'map(select(.stack | length > 1)) | length' whole.json)
	((deep > 0))
	assert_count "$deep" '^ > too many stack frames$' cut
	assert_count "$deep" '"stack":\[\{[^}]*\}\],"stack_cut":true' cut.json
}

# both 'OPTIONS' COMMAND...: leaves the two traces in theirs and ours, at the same addresses.
both() {
	setarch -R strace -o theirs $1 "${@:2}" || true
	setarch -R bin/strace -o ours $1 "${@:2}" || true
}

@test "-e read and -e write dump what strace dumps" {
	need strace bpf
	for program in "$PROGRAMS"/transfers{,-32}; do
		[[ -e $program ]] || continue
		for options in '-e read=8 -e write=7' '--read=!3 -e w=all -e verbose=none' '-e reads=7,8 -e raw=all -s0'; do
			both "$options -e /read|write|send|recv|vmsplice" "$program"
			diff <(grep '^ ' theirs) <(grep '^ ' ours) || fail "differs: $program $options"
			assert_line '^ = 2 buffers in vector 0$' ours
		done
	done
	both '-e write -e write=7' "$PROGRAMS/transfers" 1100000
	cmp <(grep '^ ' theirs) <(grep '^ ' ours)
}

@test "a dump counts the bytes that it lacks, and JSON has the same" {
	need jq
	"$SYSTRAIL" --capture none -o out -e writev,write --write=7 "$PROGRAMS/transfers" 20
	assert_count 1 '^ \| <20 of 20 bytes not captured>$' out
	need bpf
	"$SYSTRAIL" -o out -e write --write=7 "$PROGRAMS/transfers" 2097160
	assert_line '^ \| <8 of 2097160 bytes not captured>$' out
	"$SYSTRAIL" -o out --json -e writev --write=7 "$PROGRAMS/transfers" 3
	assert_equal "$(jq -c '.dump // empty' out)" '[{"message":0,"buffer":1,"size":3,"hex":"808182"}]'
}

@test "-i shows where each call and each signal was, as strace does" {
	need strace jq
	run -0 "$SYSTRAIL" -i --capture none -e exit_group true
	assert_line 'shows no addresses without the BPF capture'
	assert_line '^\[\?{16}\] exit_group'
	need bpf
	for program in "$CALLS" "$PROGRAMS/transfers-32"; do
		[[ -e $program ]] || continue
		both "-i -e $SOME" "$program"
		diff <(grep -v SIG theirs | cut -d'(' -f1) <(grep -v SIG ours | cut -d'(' -f1)
	done
	both '-i -e none' sh -c 'trap : USR1; kill -USR1 $$'
	diff <(cut -d'{' -f1 theirs) <(cut -d'{' -f1 ours)
	setarch -R "$SYSTRAIL" -i --json -o out -e kill sh -c 'trap : USR1; kill -USR1 $$'
	address=$(printf %#x "0x$(grep -o '^.[0-9a-f]\{16\}' theirs | tr -d '[')")
	assert_equal "$(jq -r '.ip // empty' out | xargs)" "$address $address"
}

# bats test_tags=kernels
@test "--namespace=new gives the id of each namespace that a call enters" {
	need root bpf
	for source in tracefs bpf; do
		"$SYSTRAIL" --source $source -qq -a0 -e signal=none -e clone,clone3,unshare,setns --namespace=new \
			--record saved -o trace "$PROGRAMS/states" namespaces >expected
		assert_count 4 . expected
		assert_equal "$(grep -Eo '\([a-z]+:.*\]\)' trace)" "$(<expected)"
		"$SYSTRAIL" --replay saved --namespace=new -e unshare --json -o objects
		assert_line "\"namespaces\":\{\"ipc\":$(grep -Eom1 '^\(ipc:.[0-9]+' expected | tr -dc 0-9)," objects
	done
}

# bats test_tags=host
@test "an id of a namespace that was not captured is a question mark" {
	need root
	run -0 "$SYSTRAIL" --capture=none -e namespace=new -e unshare "$PROGRAMS/states" namespaces
	assert_line '^systrail: --namespace shows no ids without the BPF capture'
	assert_line '= 0 \(ipc:\[\?\], uts:\[\?\]\)'
}

# bats test_tags=kernels
@test "--decode-fds shows an eventfd and a signalfd as each call found them, if they are named" {
	need bpf
	"$SYSTRAIL" -qq -a0 --decode-fds=eventfd,signalfd -e eventfd2,signalfd4,read,write,close --record saved \
		-o trace "$PROGRAMS/states" descriptors
	assert_each trace <<-'E'
		^eventfd2\(3, EFD_SEMAPHORE\) = [0-9]+<\{eventfd-count=0x3, eventfd-id=[0-9]+, eventfd-semaphore=1\}>
		^write\([0-9]+<\{eventfd-count=0x3,
		^read\([0-9]+<\{eventfd-count=0x7,
		^close\([0-9]+<\{eventfd-count=0x6,
		^close\([0-9]+<\{eventfd-count=0, eventfd-id=[0-9]+, eventfd-semaphore=0\}>
		^signalfd4\(-1, .* = [0-9]+<signalfd:\[USR1 CHLD\]>
		^close\([0-9]+<signalfd:\[USR1\]>
	E
	"$SYSTRAIL" --replay saved -yy -o plain
	assert_line '^read\([0-9]+<anon_inode:\[eventfd\]>' plain
	assert_line '^close\([0-9]+<anon_inode:\[signalfd\]>' plain
}

# bats test_tags=host
@test "the wall columns repeat the times under strace's titles" {
	"$SYSTRAIL" -c -S wall-total -o table \
		-U name,total-time,min-time,max-time,avg-time,wall-total,wall-min,wall-max,wall-avg true
	assert_line '^syscall .* usecs/call +wall-total +wall-min +wall-max +wall-avg$' table
	assert_line '^execve +([0-9.]+) +([0-9.]+) +([0-9.]+) +([0-9]+) +\1 +\2 +\3 +\4$' table
	grep -E '^[a-z].*[0-9]$' table | grep -v ^total | sort -srnk6,6 -c
}

# bats test_tags=host
@test "-i has the place of an ignored signal that a thread sent to itself" {
	need bpf
	run -0 "$SYSTRAIL" --interruptible=always -i -e kill sh -c 'kill -URG $$'
	place=$(grep -Eo '^\[[0-9a-f]+\] kill' <<<"$output")
	assert_line "^\\[${place:1:16}\\] --- SIGURG"
}

# bats test_tags=host
@test "a write that the kernel could not read has no dump" {
	need bpf python3
	"$SYSTRAIL" -e writev -e write=all -o trace python3 -c '
import ctypes as c
text = c.create_string_buffer(b"first")
c.CDLL(None).writev(1, (c.c_long * 4)(c.addressof(text), 5, 1, 5), 2)' | cat
	assert_line '^writev\(.*"first".* EFAULT' trace
	refute_line '^ [*|]' trace
}

# bats test_tags=host
@test "under the name strace, a C++ function in a stack has its parameters" {
	need bpf g++
	echo '#include <unistd.h>
		namespace shop { int ask(int, const char *) { return !getppid(); } }
		int main() { return shop::ask(1, ""); }' | g++ -xc++ -o app -
	ln -s "$SYSTRAIL" strace
	run -0 ./strace -k -e getppid ./app
	assert_line 'app\(shop::ask\(int, char const\*\)\+0x'
	run -0 "$SYSTRAIL" -k -e getppid ./app
	assert_line 'app\(shop::ask\+0x'
}

@test "under the name strace, -n numbers signals and exits, and a change of mode is told" {
	need strace bpf x86_64
	cat >modes.c <<-'END'
		#include <signal.h>
		#include <sys/syscall.h>
		#include <unistd.h>
		int main(void)
		{
			long pid;

			signal(SIGUSR1, SIG_IGN);
			kill(getpid(), SIGUSR1);
			__asm__ volatile("int $0x80" : "=a"(pid) : "a"(20));
			return syscall(SYS_pidfd_open, pid, 0) < 0;
		}
	END
	cc -o modes modes.c
	for tracer in strace bin/strace; do
		"$tracer" -n -yy -Y ./modes 2>&1 | sed -En 's/^.{7}\[ Process/[ Process/; s/(=|\(|= |:)[0-9]+/\1N/g; /kill\(/,$p' >"${tracer//\//-}.out"
	done
	diff strace.out bin-strace.out
	assert_line '<pid:N<modes>>' bin-strace.out
	assert_count 2 'runs in (32|64) bit mode' bin-strace.out
	run -0 as_strace -n -e none ./modes
	assert_line '^\[\?\?\?\?\] --- SIGUSR1'
	assert_line '^\[ 231\] \+\+\+ exited'
}

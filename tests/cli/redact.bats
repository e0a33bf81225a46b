#!/usr/bin/env bats
# --redact: a secret is planted in each place, and every output is searched for it.
# shellcheck disable=SC2016 # probes have dollars

load helpers
load engine

SECRET=hunter2hunter2
JOB=("$PROGRAMS/secrets" "$SECRET")
PROBE="$PROGRAMS/secrets:log_in password tries first=password:u8[8] copy%return:string"

# In any spelling, and a part of it too.
has_secret() {
	grep -Eaq 'hunt|68756e74|x68.x75.x6e|68 75 6e|104, 117, 110' "$@"
}

assert_clean() {
	local file
	for file; do
		[[ -s $file ]] || fail "$file is empty" || return
		! has_secret "$file" || fail "$file has the secret" || return
	done
}

# bats test_tags=host,sanitize
@test "no line, report or recording has the secret, and calls, sizes, paths and stacks stay" {
	need bpf uprobes
	export TOKEN=$SECRET LANG=$SECRET
	for source in bpf tracefs; do
		asks=(-f -v -k -yy --sample --read all --write all --probe "$PROBE" --source "$source")
		run -143 "$SYSTRAIL" "${asks[@]}" -o open --record open.dat "${JOB[@]}"
		has_secret open.dat
		for call in write writev pread64 sendto sendmsg recvmsg execve log_in; do
			grep "$call" open | has_secret
		done
		run -143 "$SYSTRAIL" "${asks[@]}" --redact -o live --record live.dat "${JOB[@]}"
		"$SYSTRAIL" --replay open.dat --redact --record later.dat
		"$SYSTRAIL" -f -v -k -yy --replay open.dat --redact -o replayed
		"$SYSTRAIL" -f -v -k -yy --replay later.dat -o again
		cmp replayed again
		assert_equal "$(grep -c '^ > ' again)" "$(grep -c '^ > ' open)"
		for report in processes pcap timeline; do
			"$SYSTRAIL" --replay open.dat --redact --report $report -o $report
		done
		"$SYSTRAIL" --replay open.dat --redact --json -o json
		assert_clean live live.dat later.dat replayed processes pcap timeline json
		for trace in live again; do
			assert_line 'openat\(AT_FDCWD<[^>]*>, "vault", O_RDWR\|O_CREAT, 0600\)' $trace
			assert_line 'write\([0-9]+<[^>]*/vault>, 0x[0-9a-f]+, 14\) += 14' $trace
			assert_line 'writev\(.*\[\{iov_base=0x[0-9a-f]+, iov_len=14\}\], 1\) += 14' $trace
			assert_line 'st_size=28,' $trace
			assert_line 'log_in\(password=<redacted>, tries=3, first=<redacted>' $trace
			assert_line '^ > .*/secrets\(log_in.* at .*secrets.c:[0-9]+$' $trace
			assert_line 'execve\("/bin/true", ' $trace
		done
	done
}

# bats test_tags=host
@test "nor has a dump, an attach or the prompt's past" {
	need bpf
	run -143 "$SYSTRAIL" -f -k --redact --keep-last 10s --trigger signal=TERM --record dump "${JOB[@]}"
	"$SYSTRAIL" -k --replay dump | assert_line '^ > .*/secrets\(main' /dev/stdin
	mkfifo pipe
	start sh -c "exec 3<>pipe; while :; do printf %070000d%s 0 $SECRET >&3; done"
	wait_until is_in_state "$PID" S
	"$SYSTRAIL" -k --redact --interactive -o lines -p "$PID" <<<$'threads\nrecord past\nquit'
	assert_line '^write\(1, 0x' lines
	assert_clean dump lines past
}

# bats test_tags=kernels
@test "nor has a recording of the tracefs capture" {
	run -143 "$SYSTRAIL" -f --capture tracefs -e write,openat,execve,sendto --redact --record saved "${JOB[@]}"
	"$SYSTRAIL" --replay saved -o trace
	assert_clean saved trace
	assert_line ' write\([0-9]+, 0x[0-9a-f]+, 14\)' trace
	! { has eprobes || has user_copies; } || assert_line '"vault"' trace
}

# bats test_tags=host
@test "a probe whose filter needs a string is left out, with an error" {
	need uprobes
	run -1 "$SYSTRAIL" --redact -e none --probe 'libc:getenv name if name ~ "L*"' ls
	assert_line 'left out a probe whose filter compares a string'
}

#!/usr/bin/env bats
# The flight recorder, --rotate, and recordings that obey the filters.

load helpers
load engine

NIGHT=$PROGRAMS/night
ENTRY='pwrite64\([0-9]+<[^>]*/ledger>, "entry", 5, '
WATCHMAN='read\([0-9]+<pipe:\[[0-9]+\]>, '

# The numbers of the calls that returned, from the files in this order.
entries() {
	awk '/pwrite64\(/ { number[$1] = $0; sub(/.*"entry", 5, /, "", number[$1]) }
		/pwrite64.* = 5/ { print number[$1] + 0 }' "$@"
}

# The parts of FILE, oldest first.
parts_of() {
	printf '%s\n' "$1".[0-9]* | sort -V
	echo "$1"
}

# bats test_tags=sanitize,kernels
@test "a dump knows the names, descriptors and open calls from before its window" {
	"$SYSTRAIL" -f --keep-last 64K --rotate 256K --trigger errno=ENOTDIR --record dump "$NIGHT" 6000 1 2>messages
	assert_line '^systrail: wrote dump: [0-9.]+ s around errno=ENOTDIR \(fchdir in night [0-9]+\)$' messages
	"$SYSTRAIL" --replay dump -f -y --decode-pids=comm -o trace
	refute_line 'execve|"entry", 5, 0\)' trace
	assert_line "${ENTRY}5999" trace
	assert_line "${ENTRY}6000" trace
	assert_line 'fchdir\([0-9]+<[^>]*/ledger>\) += -1 ENOTDIR' trace
	assert_line "<watchman> +$WATCHMAN" trace
	(($(stat -c %s dump) < 512 * 1024))
}

# bats test_tags=host,sanitize
@test "so it does, at its size, if systrail has had no CPU meanwhile" {
	# shellcheck disable=SC2016 # the traced shell expands them
	"$SYSTRAIL" -f --keep-last 64K --rotate 256K --trigger errno=ENOTDIR --record dump \
		sh -c 'kill -STOP $PPID; "$0" 6000 1; kill -CONT $PPID' "$NIGHT"
	"$SYSTRAIL" --replay dump -f -y -o trace
	assert_line "${ENTRY}5999" trace
	assert_line "${ENTRY}6000" trace
	(($(stat -c %s dump) < 512 * 1024))
}

# bats test_tags=host,sanitize
@test "probes and stacks from before the window are right, and so is a long call's duration" {
	need uprobes
	"$SYSTRAIL" -f -k -e pwrite64,read --probe "$NIGHT:wait_for_morning" --keep-last 100ms --trigger exit \
		-o dump "$NIGHT" 300 2 2>messages
	assert_line '^systrail: wrote dump: .* around exit \(night [0-9]+\)$' messages
	refute_line '"entry", 5, 0\)' dump
	assert_line 'wait_for_morning\(fd=[0-9]+\) \{$' dump
	assert_count 2 '^ > .*/night\(watchman\+' dump
	duration=$(sed -En 's/.*read resumed>"!", 1\) += 1 <([0-9]+)\.([0-9]+)>/\1\2/p' dump)
	((10#$duration > 600000))
}

# bats test_tags=host,sanitize
@test "a window holds a call in less than 30 bytes, and says once that its time does not fit" {
	"$SYSTRAIL" --keep-last 60s,1M --trigger errno=ENOTDIR -o dump "$NIGHT" 400000 1 2>messages
	assert_count 1 '^systrail: at this rate the flight recorder holds only [0-9.]+ s; ' messages
	(($(count_lines '^pwrite64' dump) > 1024 * 1024 / 30))
	assert_line '^pwrite64\(.*, 400000\)' dump
}

# bats test_tags=host
@test "each kind of trigger sets off a dump, and without one nothing is written" {
	need uprobes
	for trigger in slower=250ms errno=ENOTDIR signal=WINCH 'probe=incid*' exit; do
		rm -f dump*
		"$SYSTRAIL" -e '!read,futex' --probe "$NIGHT:incident" --keep-last 10s --trigger "$trigger" -o dump \
			"$NIGHT" 10 1 2>messages
		grep -Fq "around $trigger (" messages
		assert_line 'fchdir' dump
	done
	rm dump*
	run -0 "$SYSTRAIL" --keep-last 10s --trigger errno=EIO -o dump "$NIGHT" 10 0
	assert_equal "$output" "systrail: no dump was written, as no trigger came"
	[[ ! -e dump ]]
}

# bats test_tags=host
@test "a call that hangs sets off its trigger while it hangs" {
	start "$SYSTRAIL" --keep-last 1s --trigger slower=300ms -e clock_nanosleep -o dump sleep 1234 2>messages
	wait_for_line messages 'wrote dump'
	assert_line '^clock_nanosleep\(CLOCK_REALTIME, 0, \{tv_sec=1234' dump
	kill "$PID"
	finish
}

# bats test_tags=host
@test "SIGUSR1 writes a dump each time, and an older file is kept" {
	echo precious >dump
	start "$NIGHT" 100 1000
	target=$PID
	start "$SYSTRAIL" --keep-last 1s -o dump -p "$target" 2>messages
	wait_for_line messages attached
	for count in 1 2; do
		kill -USR1 "$PID"
		wait_until assert_count "$count" 'wrote dump: .* around SIGUSR1$' messages 2>/dev/null
	done
	assert_equal "$(<dump.1)" precious
	assert_line 'pwrite64|nanosleep' dump.2
	assert_line 'pwrite64|nanosleep' dump
}

# bats test_tags=host
@test "a storm of triggers leaves the first dump and the newest" {
	"$SYSTRAIL" --keep-last 64K --rotate 64K,3 --trigger errno=EBADF -o dump \
		"$PROGRAMS/capture" numbered 200000 2>messages &
	touch go
	wait
	(($(count_lines 'wrote dump' messages) > 3))
	files=(dump*)
	assert_equal "${#files[@]}" 3
	assert_line '^pwrite64\(.*, 0\) ' dump.1
}

# bats test_tags=host,sanitize
@test "--rotate loses nothing between the parts, and each recording replays alone" {
	"$SYSTRAIL" -f -y --rotate 200K -o lines --record saved "$NIGHT" 4000 1
	mapfile -t parts < <(parts_of lines)
	((${#parts[@]} > 2))
	diff <(seq 0 7999) <(entries "${parts[@]}")
	for part in "${parts[@]}"; do
		(($(stat -c %s "$part") <= 200 * 1024))
		[[ $(tail -c 1 "$part") == "" ]]
	done
	mapfile -t parts < <(parts_of saved)
	((${#parts[@]} > 2))
	for part in "${parts[@]}"; do
		"$SYSTRAIL" --replay "$part" -f -y -o "text-$part"
		refute_line 'pwrite64\([0-9]+,|pwrite64\(.*0x|lost' "text-$part"
		entries "text-$part"
	done >numbers
	diff <(seq 0 7999) numbers
	assert_line "$WATCHMAN" "text-${parts[1]}"
}

# bats test_tags=host
@test "--rotate keeps the last files of this run, and nobody else's" {
	echo precious >lines.7
	"$SYSTRAIL" --rotate 64K,2 -o lines "$NIGHT" 4000 0
	files=(lines*)
	assert_equal "${#files[@]}" 3
	assert_equal "$(<lines.7)" precious
	assert_line '^\+\+\+ exited with 0' lines
}

# bats test_tags=host,sanitize
@test "a recording that is the only output leaves out what the filters hide" {
	"$SYSTRAIL" -f --record whole "$NIGHT" 3000 1
	for options in '-Z' '--slower-than 200ms' '--capture=none -Z' '--replay whole -Z'; do
		command=("$NIGHT" 3000 1)
		[[ $options != --replay* ]] || command=()
		# shellcheck disable=SC2086 # the words of the options
		"$SYSTRAIL" -f $options --record part "${command[@]}"
		(($(stat -c %s part) < $(stat -c %s whole) / 4))
		"$SYSTRAIL" --replay part -f -o trace
		refute_line 'pwrite64|mmap|execve' trace
		assert_line "$([[ $options == *-Z ]] && echo 'fchdir.*ENOTDIR' || echo 'clock_nanosleep.*tv_nsec=300000000')" trace
	done
	"$SYSTRAIL" --replay whole -f -y -Z -o expected
	"$SYSTRAIL" --replay part -f -y -o trace
	cmp expected trace
}

# bats test_tags=host
@test "mistakes in these options are refused with the cause" {
	while IFS='|' read -r options cause; do
		# shellcheck disable=SC2086 # the words of the options
		run -1 "$SYSTRAIL" $options touch ran
		assert_line "$cause"
	done <<-'E'
		--keep-last 10|neither a time
		--keep-last 1K|give 64K or more
		--trigger exit|needs --keep-last
		--keep-last 1s --trigger errno=EWRONG|no error is named 'EWRONG'
		--keep-last 1s --trigger sometimes|is none of slower=TIME
		--keep-last 1s --trigger probe=main|needs a --probe
		--keep-last 1s --record /dev/null|must be a plain file
		--keep-last 1s -o /missing/dump|cannot make files beside
		--rotate 1M|needs -o FILE
		--rotate 1M,0 -o lines|--rotate:
		--rotate 1M -ff -o lines|cannot go with -ff
	E
	[[ ! -e ran ]]
}

# bats test_tags=host,sanitize
@test "the parts of a recording replay as one, in any order, joined or named, and a missing one is a loss" {
	"$SYSTRAIL" -f -y --rotate 200K -o lines --record saved "$NIGHT" 3000 3
	mapfile -t parts < <(parts_of lines)
	cat "${parts[@]}" >live
	mapfile -t parts < <(parts_of saved)
	((${#parts[@]} > 3))
	cat saved* | "$SYSTRAIL" -f -y --replay - -o joined
	cmp live joined
	"$SYSTRAIL" "${parts[@]/#/--replay=}" --replay saved.2 --record whole
	"$SYSTRAIL" -f -y --replay whole -o named
	cmp live named
	unset 'parts[1]'
	run -0 "$SYSTRAIL" -f "${parts[@]/#/--replay=}" -o gap
	assert_count 1 '^\+\+\+ lost ' gap
	assert_line 'exited with 0' gap
	run -1 "$SYSTRAIL" --replay saved --replay saved.1 --record whole
	assert_line 'takes one trace with no part missing'
}

# bats test_tags=host
@test "dumps that overlap replay as one, with no call twice" {
	"$SYSTRAIL" --keep-last 1s --trigger errno=ENOTDIR -f --record dump "$NIGHT" 50 4 2>messages
	[[ -e dump.1 ]]
	cat dump* | "$SYSTRAIL" -f --replay - -o trace
	entries trace >numbers
	(($(wc -l <numbers) >= 100))
	assert_equal "$(sort -n numbers | uniq -d)" ""
}

# bats test_tags=host,sanitize
@test "a dump of --report locks has a deadlock from before its window, and the whole waits" {
	"$SYSTRAIL" -f -e futex --report locks --keep-last 100ms --trigger slower=1200ms --duration 2s \
		--kill-on-exit -o dump "$PROGRAMS/shop" refund 2>messages
	assert_line '^Deadlock of 2 threads' dump
	assert_line '^ +1 +1\.[0-9]+s .* mutex +till_lock' dump
	assert_line '/shop\(refund\+' dump
}

# bats test_tags=host,sanitize
@test "a recording remembers the -P and --trace-fds that it obeyed" {
	"$SYSTRAIL" -f -P "$PWD/ledger" --record part "$NIGHT" 3 0
	"$SYSTRAIL" -f --replay part -o trace
	assert_count 3 'pwrite64\(' trace
	refute_line 'execve|close|pipe|ld.so' trace
	"$SYSTRAIL" --replay part --trace-fds '!3' --record less
	"$SYSTRAIL" -f --replay less -o trace
	refute_line 'pwrite64\(3|execve|close|pipe' trace
}

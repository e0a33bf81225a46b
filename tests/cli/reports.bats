# The summary, the reports, --why-slow and --counters, on programs whose behaviour is known.
# shellcheck disable=SC2016,SC2154 # jq has variables too, and bats sets $stderr
load helpers

JOBS=$PROGRAMS/report_jobs
TIME='[0-9.]+[mun]?s'

@test "-c counts each call and error as strace does" {
	need tracing strace
	"$SYSTRAIL" -c -U calls,errors -S name -o ours "$JOBS" counts
	strace -c -U calls,errors -S name -o theirs "$JOBS" counts
	assert_line '^ +250 +getppid$' ours
	diff theirs ours
}

@test "several reports are each what they would be alone, and a document takes no other" {
	local sample=$BATS_TEST_DIRNAME/../samples/recording.dat kind
	for kind in top errors files processes; do
		[[ $kind == top ]] || echo
		"$SYSTRAIL" --replay "$sample" --report "$kind"
	done >alone
	"$SYSTRAIL" --replay "$sample" --report errors --report top --report files --report errors \
		--report processes -o together
	assert_line 'ENOENT' together
	diff alone together
	run -1 "$SYSTRAIL" --replay "$sample" --report errors --report folded
	[[ $output == *"another report would spoil the file that --report folded writes"* ]]
}

# bats test_tags=host
@test "-C prints the lines too, and the summary obeys the filters" {
	need tracing
	"$SYSTRAIL" -C -w -Z -e openat -o out "$JOBS" counts
	assert_count 7 '^openat\(AT_FDCWD, .* ENOENT ' out
	assert_line '^100\.00 +[0-9.]+ +[0-9]+ +7 +7 total$' out
	"$SYSTRAIL" -c --json -e getppid -o out "$JOBS" counts
	holds 'length == 1 and .[0].name == "getppid" and .[0].count == 250' out
}

# bats test_tags=host
@test "a bad report, column or sort key is refused before the command starts" {
	run -1 "$SYSTRAIL" --report latncy touch ran
	assert_line 'did you mean latency\?'
	run -1 "$SYSTRAIL" -c -U size touch ran
	assert_line "no column 'size'"
	run -1 "$SYSTRAIL" -c -S size touch ran
	assert_line "cannot sort by 'size'"
	[[ ! -e ran ]]
}

# bats test_tags=host,sanitize
@test "each report gives the known figures, for syscalls, probes and events" {
	need tracing uprobes
	local word
	word=$("$SYSTRAIL" -f --record trace.dat --probe "$JOBS:outer" --probe "$JOBS:inner" \
		--event task:task_newtask "$JOBS" counts nested tree futex)

	run -0 "$SYSTRAIL" --replay trace.dat -c
	assert_line '^ *[0-9.]+ +[0-9.]+ +[0-9]+ +3 +inner$'
	assert_line '^ +4 task:task_newtask$'
	run -0 "$SYSTRAIL" --replay trace.dat --report latency
	assert_line '^calls +total +own +min +median +p99 +max +name$'
	assert_line "^ +251( +$TIME){6}  getppid$"
	assert_line "^ +1 +[0-9.]+ms( +$TIME){5}  outer$"
	assert_line "^ +$TIME +$TIME +[0-9]+  #{40}$"
	run -0 "$SYSTRAIL" --replay trace.dat --report errors
	assert_line '^ +7  openat +ENOENT +[0-9]+  report_jobs +/no/such/file$'
	run -0 "$SYSTRAIL" --replay trace.dat --report files
	assert_line "^ +1500 +21 +$TIME +3000 +30 +$TIME  .*/data$"
	assert_line "^ +0 +0 +- +500 +1 +$TIME  /dev/null$"
	run -0 "$SYSTRAIL" --replay trace.dat --report futex
	assert_line "^ +6 +$TIME +$TIME +6 +0  $word in process [0-9]+$"
	assert_count 2 "^ +3 +$TIME +$TIME +3 +0    thread [0-9]+ report_jobs$"
	run -0 "$SYSTRAIL" --replay trace.dat --report processes
	assert_line '^ *[0-9]+ +3 .* 0  [^ ].* counts nested tree futex$'
	assert_line '^ *[0-9]+ +1 .* 3    child$'
	assert_line '^ *[0-9]+ +1 .* SIGTERM      grandchild$'
	run -0 "$SYSTRAIL" --replay trace.dat --report folded
	assert_line '^report_jobs;outer;inner;clock_nanosleep [0-9]{8,}$'
}

# bats test_tags=host
@test "own time, slices and stacks all agree with the durations of the calls" {
	need tracing uprobes jq
	"$SYSTRAIL" --record trace.dat --json -o calls --probe "$JOBS:outer" --probe "$JOBS:inner" \
		"$JOBS" nested
	"$SYSTRAIL" --replay trace.dat --report folded -o folded
	assert_equal "$(awk '/;outer/ { sum += $NF } END { printf "%d", sum }' folded)" \
		"$(jq 'select(.name == "outer").duration_ns' calls)"
	"$SYSTRAIL" --replay trace.dat --report timeline -o timeline
	holds '.[0].traceEvents | (.[] | select(.name == "outer")) as $outer
		| [.[] | select(.name == "inner" and .ph == "X" and .tid == $outer.tid
			and .ts > $outer.ts and .ts + .dur < $outer.ts + $outer.dur and .dur >= 10000)]
		| length == 3' timeline
	holds '[.[0].traceEvents[] | select(.name == "thread_name")][-1].args.name == "report_jobs"' \
		timeline
}

# bats test_tags=host
@test "with -k the stacks hold the functions that were not probed" {
	need tracing uprobes
	run -0 "$SYSTRAIL" -k --probe "$JOBS:inner" --report folded "$JOBS" nested
	assert_line '^report_jobs;(.*;)?main;outer;inner;(.*;)?clock_nanosleep [0-9]{8,}$'
}

# bats test_tags=host
@test "the target's names stay text in JSON, in the SVG and in each report" {
	need tracing jq xmllint python3
	local kind
	"$SYSTRAIL" --record trace.dat --json -o out.json "$JOBS" hostile
	for kind in latency errors processes files futex locks profile top timeline folded flamegraph; do
		"$SYSTRAIL" --replay trace.dat --report $kind -o out.$kind
	done
	run -1 env LC_ALL=C.UTF-8 grep -aP '[\x00-\x09\x0b-\x1f\x7f-\x9f]' out.*
	python3 -c 'import json, sys
json.load(open("out.timeline", encoding="utf-8"))
calls = [json.loads(line) for line in open("out.json", encoding="utf-8")]
assert calls[-1]["comm"] == "<&\x1b[1m;\"\ufffd"'
	xmllint --xpath '//*[local-name() = "title"]/text()' out.flamegraph >titles
	assert_line '^&lt;&amp;\\33\[1m:\\"\\377: ' titles
}

# bats test_tags=host
@test "top prints each second while the target runs" {
	need tracing
	start "$JOBS" beats
	start "$SYSTRAIL" --report top -o out -p "$PID"
	wait_for_line out '^second [2-9]: [1-9][0-9]* calls, 0 errors$'
	assert_line "^ +[0-9]+ +0 +$TIME +$TIME +[0-9]+  report_jobs  getppid$" out
}

# bats test_tags=host
@test "the recipes in the manual work as they stand" {
	need tracing jq python3 sqlite3
	"$SYSTRAIL" --json -o trace.json "$JOBS" counts sleep
	awk '/^## Recipes/ { on = 1 } on && /^```$/ { file = "" } file { print >file }
		on && /^```sh$/ { file = "recipe" ++n }' "$ROOT/docs/json.md"
	run -0 bash -e recipe1
	assert_line '^ +7 /no/such/file$'
	run -0 bash -e recipe2
	[[ ${lines[0]} == *clock_nanosleep* ]]
	run -0 bash -e recipe3
	assert_line '^ +3000 report_jobs fd [0-9]+$'
	run -0 bash -e recipe4
	assert_line '^getppid +250 +0 '
	[[ ! -e recipe5 ]]
}

@test "--why-slow tells a sleep from a wait for a pipe, and names the waker" {
	need tracing
	"$SYSTRAIL" --why-slow --slower-than 150ms -e read,clock_nanosleep --record trace.dat -o live \
		"$JOBS" sleep pipe
	local blocked="\[running $TIME; blocked ([0-9]{3}m|[0-9.]+)s(, longest $TIME)?"
	assert_count 1 "^clock_nanosleep.*> $blocked in do_nanosleep, woken by an interrupt[];]" live
	assert_line "^read.*> $blocked in (anon_)?pipe_read, woken by writer tid [0-9]+[];]" live
	"$SYSTRAIL" --why-slow --slower-than 150ms -e read,clock_nanosleep --replay trace.dat -o again
	cmp live again
}

@test "--why-slow names a waker that has exited" {
	need guest
	"$SYSTRAIL" --why-slow -e read -o out "$JOBS" brief-pipe
	assert_line '^read.* in pipe_read, woken by writer tid [0-9]+[];]' out
}

@test "--why-slow shows two spinners on one CPU waiting for it" {
	need tracing uprobes jq
	"$SYSTRAIL" -f --why-slow --json -e none --probe "$JOBS:spin" -o out "$JOBS" spinners
	holds 'map(select(.name == "spin")) | length == 2 and all(
		([.wait | .running_ns, .blocked_ns, .runnable_ns, .unseen_ns] | add) == .duration_ns
		and .wait.running_ns > 100e6 and .wait.runnable_ns > 100e6
		and .wait.blocked_ns < .wait.runnable_ns)' out
}

@test "--counters totals the command and, with -f, its children" {
	need tracing jq
	local count='def count($name): .[] | select(.type == "counter" and .name == $name).count;'
	"$SYSTRAIL" -f --counters --json -e none -o out "$JOBS" faults
	holds "$count"'count("page-faults") > 2000 and count("page-faults") < 3000
		and count("context-switches") >= 10 and count("task-clock") > 0' out
	"$SYSTRAIL" --counters -e none --record trace.dat -o live "$JOBS" faults
	assert_line '^ +[0-9]{2,3}  page-faults$' live
	assert_line "^ +$TIME  task-clock +[0-9.]+ CPUs used$" live
	"$SYSTRAIL" --counters -e none --replay trace.dat -o again
	cmp live again
}

@test "--counters takes perf's names, counts what perf counts, and replays" {
	need tracing jq
	local names=syscalls:sys_enter_getppid,faults:u,minor-faults,software/config=2/,r1a8,no_unit/x/
	local count='def count($name): .[] | select(.name == $name).count;'
	"$SYSTRAIL" -f --counters=$names --json -e none --record trace.dat -o live "$JOBS" counts faults 2>said
	assert_line '^systrail: this machine has no counter no_unit/x/$' said
	holds "$count"'count("syscalls:sys_enter_getppid") == 250
		and count("faults:u") > 2000 and count("faults:u") < count("software/config=2/")
		and count("minor-faults") > 2000 and .[-1].missing == "not available"
		and (map(select(.type == "counter").name) | join(",")) == "'$names'"' live
	"$SYSTRAIL" -f --counters=$names --json -e none --replay trace.dat -o again
	cmp live again
	run -0 "$SYSTRAIL" -qq --counters=page-faults:u,cs -e none --replay trace.dat
	assert_line '^ +2[0-9]{3}  page-faults:u$'
	assert_line '^not recorded  cs$'
	in_guest || ! has perf || {
		perf stat -x, -e faults:u,r1a8 -o theirs "$JOBS" counts faults
		holds "$count"'(count("faults:u") - '"$(awk -F, '/faults:u/ { print $1 }' theirs)"' | fabs) < 20
			and (count("r1a8") == null) == '"$(grep -q 'not supported' theirs && echo true || echo false)" live
	}
}

# bats test_tags=host
@test "a wrong counter is refused before the command starts" {
	run -1 "$SYSTRAIL" --counters=cs,cycels touch ran
	assert_line "no counter 'cycels'; did you mean cycles\?"
	need tracing
	run -1 "$SYSTRAIL" --counters=software/config=x/ touch ran
	assert_line "cannot count software/config=x/: 'config=x' is not TERM=NUMBER"
	[[ ! -e ran ]]
}

# bats test_tags=host
@test "a command's elapsed time starts with its execve, however long it was held" {
	need tracing
	{ sleep 3 && echo run; } | "$SYSTRAIL" --interactive --hold --counters --record trace.dat true
	run -0 "$SYSTRAIL" --replay trace.dat --counters --report processes
	assert_line '^ *[0-9.]+[mu]s  elapsed$'
	assert_line " [0-9.]+[mu]s +0  true$"
}

# bats test_tags=host
@test "--counters counts an attached process, and stays out of a report's file" {
	need tracing xmllint
	start "$JOBS" beats
	start "$SYSTRAIL" --counters -o out -p "$PID"
	wait_for_line out '^getppid'
	wait_for_line out '^clock_nanosleep.* = 0'
	kill -INT "$PID"
	finish
	assert_line '^ +[1-9][0-9]*  context-switches$' out
	run -0 "$SYSTRAIL" --counters --report flamegraph -o out.svg "$JOBS" counts
	assert_line 'page-faults'
	xmllint --noout out.svg
}

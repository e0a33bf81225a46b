# --report profile and the flame graph, on a program that both computes and blocks.
# shellcheck disable=SC2016 # jq has variables too
load helpers

SHOP=$PROGRAMS/shop

# line_of TEXT: its number in the program's source.
line_of() {
	grep -nF -- "$1" "$ROOT/tests/programs/shop.c" | cut -d: -f1
}

# bats test_tags=host,sanitize
@test "a profile has functions, their lines and their callers, and a replay needs no binary" {
	need tracing
	local share='[0-9.]+%' time='[0-9.]+m?s' loop
	loop=$(line_of 'while (rounds--)')
	cp "$SHOP" shop
	"$SYSTRAIL" --report profile -e none --record trace.dat -o live ./shop 20
	assert_line "^ *$share +$share +$time +$time +shop +checksum, most at .*shop.c:($loop|$((loop + 1)))$" live
	assert_line "^ *$share +$share +[^ ]+ +$time +\[kernel\] +[a-z0-9_]*sys_getrandom$" live
	assert_line "^ *$share  [|\`]- price_order$" live
	assert_line "^ *$share  [|\`]- check_order$" live
	rm shop
	"$SYSTRAIL" --replay trace.dat --report profile -o again
	diff live again
	run -0 "$SYSTRAIL" --replay "$SAMPLES/recording.dat" --report profile
	assert_equal "$output" 'The trace holds no samples: record it with --sample.'
}

# Both watch the same run, so a busy machine changes nothing.
# bats test_tags=host
@test "own and total shares agree with perf's within 3 points" {
	need tracing perf jq
	local name total own all
	"$SYSTRAIL" --report profile --json -o ours -e none --record trace.dat \
		perf record -q -N -e cpu-clock -F 1009 -g -o perf.data "$SHOP" 120
	"$SYSTRAIL" --replay trace.dat --json -o samples
	perf report -i perf.data --stdio --children --sort symbol -g none -q >theirs
	all=$(jq -s 'map(select(.type == "sample" and (.comm == "shop" or .comm == "bank")).args.period_ns) | add' samples)
	# By frame pointers perf misses the caller of a leaf, and so most of the total of price_order.
	for name in checksum price_order serve; do
		read -r total own _ < <(grep -E "\] $name( |$)" theirs | tr -d %)
		holds '.[] | select(.name == "'$name'") | (.own_ns * 100 / '"$all - $own"' | fabs) < 3
			and ("'$name'" == "price_order" or (.total_ns * 100 / '"$all - $total"' | fabs) < 3)' ours
	done
	# price_order asks for twice as many rounds of checksum as check_order does.
	holds '.[] | select(.name == "checksum") | .own_ns as $own | .callers[0]
		| .name == "price_order" and .depth == 1 and (.own_ns * 100 / $own - 66.7 | fabs) < 5' ours
}

# bats test_tags=kernels,sanitize
@test "a flame graph has user code, kernel code and blocked time, and a replay draws the same" {
	need tracing
	"$SYSTRAIL" --report flamegraph --record trace.dat -o live.svg "$SHOP" 8
	"$SYSTRAIL" --replay trace.dat --report flamegraph -o again.svg
	cmp live.svg again.svg
	"$SYSTRAIL" --replay trace.dat --report folded -o folded
	assert_line '^shop;.*;serve;price_order;checksum [0-9]+$' folded
	assert_line '^shop;.*;make_token;.*getrandom;.*sys_getrandom[; ]' folded
	assert_line '^bank;.*clock_nanosleep;\[(blocked|off CPU)\] [0-9]{9,}$' folded
}

# bats test_tags=sanitize
@test "a thread is as wide as its life, and kernel time inside a call counts once" {
	need tracing jq
	"$SYSTRAIL" --report flamegraph --record trace.dat -o live.svg "$SHOP" 8
	"$SYSTRAIL" --replay trace.dat --json -o both
	"$SYSTRAIL" --replay trace.dat --report folded --json -A -o both
	local sums='def under($name): map(select(.type == "stack" and (.names | join(";") | test($name))).own_ns) | add;
		def calls($name): map(select(.type == "syscall" and .name == $name));'
	# The call stands on its wrapper, in which a sample may fall too.
	holds "$sums"'(under("make_token;.*getrandom;getrandom(;|$)")
		- (calls("getrandom") | map(select(.ret > 8).duration_ns) | add) | fabs) < 1e6' both
	# The first thread begins inside its execve, and the second inside the clone3.
	holds "$sums"'(calls("execve") + calls("clone3")) as $births
		| (map(select(.type == "exit").time_ns) | add) - ($births | map(.time_ns) | add)
			- (map(select(.type == "stack").own_ns) | add) | . > 0 and . < ($births | map(.duration_ns) | add)' both
}

# bats test_tags=host
@test "in Chromium the flame graph zooms and searches, fetches nothing, and keeps markup as text" {
	need tracing chromium python3 jq objcopy
	local name="]]></text><script>oops()</script><image href='x.png'/>&lt"
	objcopy --strip-debug --redefine-sym "price_order=$name" "$SHOP" '<b>&shop'
	"$SYSTRAIL" --report flamegraph -o flame.svg './<b>&shop' 20
	timeout 120 "$ROOT/tests/tools/flamegraph-browser" flame.svg "click=$name" escape \
		'type=</TEXT><script>' click=check_order escape >seen
	local box='def box($name): .boxes | map(select(.name == $name)) | max_by(.width);
		def near($width): (.width - $width | fabs) < 1; def warm: .[0] > .[2]; "'$name'" as $name |'
	holds 'length == 6 and all(.errors == [] and (.requests | length) == 1 and .scripts == 1 and .elements ==
		["foreignObject", "g", "input", "path", "rect", "script", "style", "svg", "text", "title"])' seen
	holds "$box"'.[0] | (box("all") | near(1180)) and (box("checksum").left | warm)
		and (box("[blocked]").left | warm | not)
		and (box("<b>&shop") | (.left | warm) and (.right | warm | not))' seen
	holds "$box"'(.[0] | box("checksum").width) as $before | .[1] | (box($name) | near(1180) and .labelled)
		and (box("main") | near(1180)) and box("bank") == null and box("checksum").width > $before
		and (.details | startswith($name + ": "))' seen
	holds "$box"'(.[0] | box($name).width / 11.8) as $share | .[3]
		| (.boxes | map(select(.faded | not).name)) == [$name]
		and (.matched | split("%")[0] | tonumber - $share | fabs) < 0.1' seen
	holds '.[4].matched == "0.0% matches" and .[2].boxes == .[5].boxes
		and (.[5].boxes | map([.name, .faded])) == (.[0].boxes | map([.name, .faded]))' seen
}

@test "samples that the kernel throttles are counted as lost" {
	need guest
	limit=/proc/sys/kernel/perf_event_max_sample_rate
	before=$(<$limit)
	echo 1 >$limit
	run "$SYSTRAIL" --report profile -o report sh -c 'ulimit -t 3; while :; do :; done'
	echo "$before" >$limit
	assert_line '^\+\+\+ lost [0-9]{3,} samples' report
}

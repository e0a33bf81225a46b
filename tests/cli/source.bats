#!/usr/bin/env bats
# Lines, variables and debug info of user programs.
# shellcheck disable=SC2016,SC2154 # $vars is systrail's, and the helpers set variables
# bats file_tags=host

load helpers
load probes

# bats test_tags=sanitize
@test "parameters and results show by type, with every compiler, level and DWARF version" {
	need tracing uprobes
	for program in "$PROBED"/values-*; do
		traced --probe "$program:scalars" --probe "$program:mixed at.x at.y wide.words[2] last" \
			--probe "$program:widen" "$program"
		assert_trace <<-'E' || fail "in $program"
			scalars(number=-5, byte=200, letter='q', flag=true, colour=RED, text="hello", seventh=1000000007, eighth=-8) = -1000000411
			scalars(number=5, byte=0, letter='\n', flag=false, colour=3, text=NULL, seventh=0, eighth=0) = -18
			mixed(at.x=-1, at.y=-2, wide.words[2]=9, last=11) = 12
			widen(seed=12) = {...}
		E
	done
}

@test "members, elements, bitfields and globals hold what the program held" {
	need tracing uprobes
	for program in "$PROBED"/values-*; do
		traced --probe "$program:describe a=shape->name b=shape->corners[2].y c=shape->bytes d=shape->filled
			e=shape->depth f=shape->colour g=shape->area h=shape->next->label i=shape->next->next->label
			j=*shape->label counter grid[1] motto if shape != 0" "$program"
		assert_trace <<-'E' || fail "in $program"
			describe(a="eightchr", b=-6, c=[1, 2, 3, 4], d=1, e=-3, f=BLUE, g=2.5, h="tail\n", i=<unreadable>, j='h', counter=41, grid[1]=[4, 5, -6], motto="onward") = "head"
		E
	done
}

# bats test_tags=sanitize
@test "a line fires once each time it runs, in every inlined copy" {
	need tracing uprobes
	for program in "$PROBED"/values-*; do
		traced --probe "loop=$program:values.c:$(line_of 'in loop') total" --probe "$program:twice:2 value" \
			--probe "$program:sum:6" --probe "$program:sum:13" "$program"
		output=$(sed -E '/^twice/s/=(21|<.*>)\)/=21)/' <<<"$output")
		assert_trace <<-'E' || fail "in $program"
			sum:6()
			loop(total=0)
			loop(total=1)
			loop(total=6)
			loop(total=21)
			twice:2(value=4)
			twice:2(value=21)
			sum:13()
		E
	done
}

@test "a 32-bit program's variables are read too" {
	need tracing uprobes
	gcc -m32 -g -o narrow "$SOURCES/values.c" || skip 'needs gcc-multilib'
	traced --probe './narrow:mixed at.y last' --probe './narrow:sum:13 total counter' ./narrow
	assert_trace <<-'E'
		mixed(at.y=-2, last=11) = 12
		sum:13(total=21, counter=41)
	E
}

numbered_lines() {
	grep -E '^ {0,6}[0-9]+  ' | sort
}

@test "--lines offers every line that perf probe does, by the same number" {
	need perf
	for program in "$PROBED"/values-gcc-*; do
		for point in sum describe main; do
			HOME=$PWD perf probe -x "$program" -L "$point" | numbered_lines >theirs
			"$SYSTRAIL" --lines "$program:$point" | numbered_lines >ours
			[[ -s theirs ]]
			assert_equal "$(comm -23 theirs ours)" ''
		done
	done
	run -0 "$SYSTRAIL" --lines "$PROBED/values-gcc-O0-5:values.c:$(line_of 'at end')"
	assert_line "^ +$(line_of 'at end')  .return total;"
}

@test "--vars lists what perf probe does, and marks what is optimised out" {
	need perf
	for program in "$PROBED"/values-gcc-*; do
		for point in sum:8 scalars describe; do
			theirs=$(HOME=$PWD perf probe -x "$program" -V "$point" | awk '/^\t\t/ {print $NF}' | sort -u)
			ours=$("$SYSTRAIL" --vars "$program:$point" | awk '/^ / && !/optimised out/ {sub(/ +\(out.*/, ""); print $NF}' | sort -u)
			assert_equal "$ours" "$theirs" || fail "at $program:$point"
		done
	done
	run -0 "$SYSTRAIL" --vars "$PROBED/values-gcc-O2-5:sum:8"
	assert_line '^ +int +early +\(optimised out\)$'
	run -0 "$SYSTRAIL" --vars "$PROBED/values-gcc-O2-5:describe"
	assert_line '^ +const struct shape \* +shape$'
}

@test "a missing variable, member or line gets the ones that exist" {
	need tracing uprobes
	program=$PROBED/values-gcc-O2-5
	refused 'early is optimised out here; it can be read at sum:5$' --probe "$program:sum:8 early"
	refused "no variable 'i' here in sum; it can be read at .*sum:7" --probe "$program:sum:13 i"
	refused "no member 'z'.* members are x, y$" --probe "$program:describe shape->corners[0].z"
	refused 'only 3 elements' --probe "$program:describe shape->corners[3].x"
	refused 'is a whole struct point' --probe "$program:describe shape->corners[0]"
	refused 'no code starts at line 9 of sum; the nearest is at .*sum:8, sum:10' --probe "$program:sum:9"
	refused 'from a file named none.c' --probe "$program:none.c:3"
}

@test "debug info is found by link, by build id, through debuginfod and when named" {
	objcopy --only-keep-debug "$PROBED/values-gcc-O2-5" values.debug
	strip -o bare "$PROBED/values-gcc-O2-5"
	objcopy --add-gnu-debuglink=values.debug bare linked
	id=$(readelf -n bare | awk '/Build ID/ {print $3}')
	mkdir -p "tree/.build-id/${id:0:2}" "server/buildid/$id"
	cp values.debug "tree/.build-id/${id:0:2}/${id:2}.debug"
	cp values.debug "server/buildid/$id/debuginfo"

	"$SYSTRAIL" --vars "$PROBED/values-gcc-O2-5:sum:8" >expected
	"$SYSTRAIL" --vars ./linked:sum:8 | cmp expected
	"$SYSTRAIL" --vars ./bare:sum:8 --debuginfo values.debug | cmp expected
	"$SYSTRAIL" --vars ./bare:sum:8 --debuginfo tree | cmp expected
	ldconfig -p | grep -q libdebuginfod || skip 'needs libdebuginfod1'
	DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache "$SYSTRAIL" --vars ./bare:sum:8 |
		cmp expected
}

@test "debug info of another build is refused, and missing info names its package" {
	strip -g -o bare "$PROBED/values-gcc-O2-5"
	run -1 "$SYSTRAIL" --lines ./bare:sum --debuginfo "$PROBED/values-gcc-O0-5"
	assert_line 'refused .*values-gcc-O0-5: its build id is [0-9a-f]+, but that of .*bare is [0-9a-f]+'
	run -1 "$SYSTRAIL" --lines ./bare:sum
	assert_line 'has no debug info; build it with -g'
	need dpkg
	! dpkg -s bash-dbgsym >/dev/null 2>&1 || skip 'bash has its debug info'
	run -1 "$SYSTRAIL" --lines /bin/bash:main
	assert_line 'install bash-dbgsym'
}

@test "debug info with lines only does not hide a result" {
	need tracing uprobes
	gcc -g1 -o terse "$SOURCES/values.c"
	traced --probe ./terse:sum ./terse
	assert_trace <<<'sum() = 21'
}

@test "link-time optimisation, split DWARF and type units change nothing" {
	need tracing uprobes
	for flag in -flto -gsplit-dwarf -fdebug-types-section; do
		gcc -O2 -g "$flag" -o other "$SOURCES/values.c"
		traced --probe './other:describe shape->colour if shape != 0' --probe './other:twice:2 value' ./other
		assert_trace <<-'E' || fail "with $flag"
			describe(shape->colour=BLUE) = "head"
			twice:2(value=4)
			twice:2(value=21)
		E
	done
}

@test "a line fires in a copy that link-time optimisation has inlined into another file" {
	need tracing uprobes clang
	printf '%s\n' 'volatile int kept;' 'int helper(int x)' '{' '	kept = x;' '	return kept + 1;' '}' \
		'int (*volatile pointer)(int) = helper;' >helper.c
	printf '%s\n' 'int helper(int x);' 'extern int (*volatile pointer)(int);' \
		'int main(int argc, char **argv)' '{' '	return helper(argc) + pointer(7) == 0;' '}' >main.c
	for compiler in gcc clang; do
		"$compiler" -O2 -g -flto -o joined helper.c main.c
		for point in helper:2 helper.c:4; do
			traced --probe "line=./joined:$point x" ./joined
			assert_trace <<<$'line(x=1)\nline(x=7)' || fail "at $point with $compiler"
		done
	done
}

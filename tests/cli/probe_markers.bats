#!/usr/bin/env bats
# Static markers, and a program's calls into libraries.
# shellcheck disable=SC2016,SC2154 # $arg1 is systrail's, and the helpers set variables

load helpers
load probes

setup() {
	common_setup
	need tracing uprobes
}

# bats test_tags=sanitize,kernels
@test "a marker's arguments have their sizes and signs, and its semaphore is set" {
	for program in marked-O0 marked-O2; do
		traced --probe "$program:%shop:sale \$arg1:string arg2 arg3 arg4 arg5 arg6" \
			--probe "$program:%shop:[oa]*" "$PROBED/$program"
		assert_trace <<-'E'
			shop:open()
			shop:sale(arg1="tea", arg2=-1, arg3=65001, arg4=-5000000000, arg5=8, arg6=-42)
			shop:sale(arg1="coffee", arg2=1, arg3=1, arg4=-5000000000, arg5=11, arg6=-42)
			shop:audit(arg1=1)
		E
	done
}

# bats test_tags=host,sanitize
@test "a marker's argument may be an element of an array" {
	traced --probe marked-O2:%till:price "$PROBED/marked-O2"
	assert_trace <<<$'till:price(arg1=-7)\ntill:price(arg1=<out of reach>)'
}

# bats test_tags=host
@test "markers are listed, filtered and explained" {
	cp "$PROBED/marked-O2" marked
	run -0 "$SYSTRAIL" --list markers ./marked
	assert_equal "$output" $'%shop:audit arg1\n%shop:open\n%shop:sale arg1 arg2 arg3 arg4 arg5 arg6\n%till:price arg1'
	run -0 "$SYSTRAIL" --vars ./marked:%sale
	assert_line 'uint16_t +arg3$'
	traced --probe 'sold=./marked:%sale item=arg1:string if arg2 < 0 && item ~ "t*"' ./marked
	assert_trace <<<'sold(item="tea")'
	refused "no marker 'shop:sael' .*did you mean shop:sale\?" --probe ./marked:%shop:sael
	refused 'shop:sale has 6 arguments' --probe './marked:%sale $arg7'
	refused 'a marker is one point' --probe ./marked:%sale%return
	refused 'flow has no markers' --probe "$PROBED/flow:%*"
}

# bats test_tags=host
@test "Debian's Python and libstdc++ have markers with known arguments" {
	need g++ /usr/bin/python3
	printf '#!/usr/bin/python3\nimport gc, colorsys\ngc.collect(1)\n' >script
	chmod +x script
	traced --probe 'python3:%python:import__find__load__* if module == "colorsys"' \
		--probe 'python3:%gc__start if generation == 1' ./script
	assert_line '^python:import__find__load__start\(module="colorsys"\) \{$'
	assert_line '^ +python:import__find__load__done\(module="colorsys", found=1\)$'
	assert_line '^python:gc__start\(generation=1\)$'
	traced --probe 'libstdc++:%libstdcxx:* name=+0(+8(type)):string' "$PROBED/objects-g++-O2"
	assert_trace <<-'E'
		libstdcxx:throw(name="St13runtime_error")
		libstdcxx:catch(name="St13runtime_error")
	E
}

# bats test_tags=host
@test "PostgreSQL's queries show in the backends that an attached server forks" {
	bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | tail -n 1)
	need "$bin/postgres"
	chmod go+x "$BATS_RUN_TMPDIR"
	install -d -o postgres data
	as_owner=(setpriv --reuid postgres --regid postgres --clear-groups)
	"${as_owner[@]}" "$bin/initdb" --no-sync -A trust -D data >/dev/null
	start "${as_owner[@]}" "$bin/postgres" -D data -k "$PWD/data" -c listen_addresses= -c fsync=off \
		-c shared_memory_type=mmap -c dynamic_shared_memory_type=mmap
	server=$PID
	wait_until "$bin/pg_isready" -q -h "$PWD/data"
	start sh -c 'exec "$@" 2>messages' - "$SYSTRAIL" -f -o trace -e none -p "$server" \
		--probe 'postgres:%postgresql:query__[sd][to]* if query ~ "select*"'
	wait_for_line messages attached
	"$bin/psql" -h "$PWD/data" -U postgres -c 'select 6 * 7' -c 'show port' >/dev/null
	kill -INT "$server"
	finish
	assert_count 3 'postgresql:' trace
	assert_count 1 '\} postgresql:query__start +<[0-9.]+>$' trace
	assert_count 2 'postgresql:query__(start|done)\(query="select 6 \* 7"\)' trace
}

# bats test_tags=sanitize,kernels
@test "library calls show with their arguments and syscalls, however the program is linked" {
	programs=(lazy)
	! has x86_64 || programs+=(now no-plt fixed)
	for program in "${programs[@]}"; do
		traced -e getppid,write -E WORD=abc --library-calls --record saved "$PROBED/caller-$program"
		output=$(sed -E '/__cxa_finalize/d; s/(getp?[pu]id(\(\))?|qsort|strcmp.*) = -?\w+$/\1/; s/state=\w+/state/' <<<"$output")
		assert_trace <<-'E'
			getenv(name="WORD") = "abc"
			getppid() {
			  getppid()
			} getppid
			getuid()
			qsort() {
			  strcmp(a="pear", b="fig")
			} qsort
			_setjmp(state) = 0
			longjmp(state, value=1) = ? <unwound>
			strlen(text="fig") = 3
			write(fd=-1, buffer="fig", size=3) {
			  write(-1, "fig", 3) = -1 EBADF (Bad file descriptor)
			} write = -1
		E
	done
	"$SYSTRAIL" --replay saved -e getppid,write -o replayed
	cmp trace replayed
}

# bats test_tags=host
@test "library calls take globs and filters, come from the prompt, and let exceptions through" {
	need g++
	traced --library-calls='strl*' --library-calls=getenv --json "$PROBED/caller-no-plt" 2
	assert_equal "$(jq -r 'select(.type == "probe") | .name' trace | xargs)" 'strlen strlen getenv strlen'
	traced --probe 'caller-now:str*@plt if text == "fig"' "$PROBED/caller-now" 2
	assert_trace <<<'strlen(text="fig") = 3'
	printf 'library-calls getenv\nrun\n' | "$SYSTRAIL" --interactive --hold -e none -o trace "$PROBED/caller-lazy" >replies 2>&1
	assert_line '^probe 1: /.*/caller-lazy:getenv@plt$' replies
	assert_line '^getenv\(name="WORD"\) += NULL' trace
	traced --library-calls "$PROBED/objects-g++-O2"
	assert_line '^operator new\(size=8\) = ADDRESS$'
	assert_line '^__cxa_throw\(\) = \? <unwound>$'
	assert_line '^__cxa_begin_catch\(\) = ADDRESS$'
	refused "makes no direct call to a library function 'nothing'" --library-calls=nothing
	run -1 "$SYSTRAIL" --library-calls "$PROBED/flow-static"
	assert_line 'uses no shared library'
}

# bats test_tags=host
@test "markers named __start and __done make a timed call, which --slower-than finds" {
	need /usr/bin/python3
	echo 'import time, colorsys; time.sleep(0.5)' >sleepy.py
	"$SYSTRAIL" -qq -e none --slower-than 500ms --json -o trace --probe 'python3:%python:import__find__load__*' \
		/usr/bin/python3 -Sc 'import sleepy, keyword'
	holds 'map(select(.args.module == "sleepy")) | length == 1 and .[0].duration_ns >= 500000000' trace
	holds 'all(.name == "python:import__find__load__start" and .args.module != "keyword")' trace
}

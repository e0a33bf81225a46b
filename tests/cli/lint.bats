#!/usr/bin/env bats
# The project's own lint, on small trees made for it.
# bats file_tags=host

load helpers

LAYERS=$ROOT/tests/tools/layers

# write FILE LINE...
write() {
	mkdir -p "${1%/*}"
	printf '%s\n' "${@:2}" >"$1"
}

setup() {
	common_setup
	write include/base/text.h 'struct text { int size; };'
	write src/base/text.c '#include "base/text.h"'
	write include/cli/list.h '#include "base/text.h"' '/* struct text { */'
	write src/cli/list.c '#include "cli/list.h"' '#include "base/text.h"'
}

@test "includes that point one way pass" {
	run -0 "$LAYERS"
	assert_equal "$output" ''
}

@test "an include of a later layer fails" {
	write src/base/deep/map.c '' '#include "cli/list.h"'
	run -1 "$LAYERS"
	assert_equal "$output" 'src/base/deep/map.c:2: base/ may not include cli/list.h, which is of a later layer'
	run -1 "$LAYERS" src/base/deep/map.c
	run -0 "$LAYERS" src/cli/list.c
}

@test "a circle fails, though no header closes it" {
	write include/base/map.h '#include "base/text.h"'
	write include/base/hash.h '#include "base/map.h"'
	write src/base/text.c '#include "base/text.h"' '#include "base/hash.h"'
	run -1 "$LAYERS"
	assert_equal "$output" 'include/base/hash.h:1: a circle of includes: base/hash -> base/map -> base/text -> base/hash'
	run -1 "$LAYERS" src/base/text.c
}

@test "a circle of calls fails, though no include shows it" {
	need gcc
	compile() { for name in text map; do gcc -c "src/base/$name.c" -o "build/src/base/$name.o"; done; }
	mkdir -p build/src/base
	write src/base/text.c 'void map_put(void); int text_size; void text_put(void) { map_put(); }'
	write src/base/map.c 'extern int text_size; void map_put(void) { text_size++; }'
	compile
	run -0 "$LAYERS" --objects build
	write src/base/map.c 'void text_put(void); void map_put(void) { text_put(); }'
	compile
	run -1 "$LAYERS" --objects build
	assert_equal "$output" 'src/base/map.c:text_put: a circle of calls: base/map -> base/text -> base/map'
	run -1 "$LAYERS" --objects build src/base/text.c
	run -0 "$LAYERS" --objects build src/cli/list.c
}

@test "a second struct of one name fails" {
	write src/cli/help.c 'struct text {' '	char *bytes;' '};'
	run -1 "$LAYERS"
	assert_equal "$output" "include/base/text.h:1: 'text' also names a type at src/cli/help.c:1"
}

@test "a folder that is no layer fails" {
	write src/misc/odds.c ''
	run -1 "$LAYERS"
	assert_line '^src/misc/odds.c:1: its folder is not among the layers'
}

@test "a file is linted again when a header changes, however deep it lies" {
	need clang-tidy
	mkdir tests
	cp "$ROOT"/{Makefile,.clang-tidy} .
	cp "$ROOT/tests/rules.mk" tests
	write include/base/deep/down.h '#pragma once'
	write src/base/text.c '#include "base/deep/down.h"'
	tidy() { MAKEFLAGS='' make BUILD=build lint-tidy FILES=src/base/text.c; }
	run -0 tidy
	assert_line TIDY
	run -0 tidy
	refute_line TIDY
	write include/base/deep/down.h '#define TWICE(x) x + x'
	touch -d '+2 seconds' include/base/deep/down.h
	run -2 tidy
	assert_line 'down\.h.*bugprone-macro-parentheses'
}

# bats test_tags=host
@test "no two stored kinds of one enum have the same number" {
	output=$(cat "$ROOT"/include/wire/*.h | tr '\n' ' ' | grep -Eo 'enum [a-z_]+ \{|[A-Z_]+ =\s+[0-9]+,' |
		awk '/^enum/ { name = $2; next } { print name, $3 }' | sort)
	assert_line '^note_type 1,$'
	assert_equal "$(uniq -d <<<"$output")" ""
}

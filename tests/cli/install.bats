#!/usr/bin/env bats
# The ways of getting systrail onto a machine. Each result is run from outside the checkout.
# bats file_tags=host

load helpers

setup() {
	common_setup
	need tracing
	unset MAKEFLAGS MAKELEVEL
}

need_history() {
	[[ -e $ROOT/.git ]] || skip 'needs a git checkout'
}

assert_traces() {
	run -0 "$1" -e openat cat /dev/null
	path='"/dev/null"'
	# Without BPF, a path takes one of these.
	[[ $output != *'built without it'* ]] || has eprobes || has user_copies || path='0x[0-9a-f]+'
	assert_line "^openat\(AT_FDCWD, $path, O_RDONLY\) += [0-9]+ "
}

@test "the package installs, traces a command, and is removed without a trace" {
	need dpkg-shlibdeps
	rm -f "$BUILD"/systrail_*.deb
	make -s -C "$ROOT" BUILD="${BUILD#"$ROOT"/}" deb
	run -0 dpkg-deb --field "$BUILD"/systrail_*.deb Depends
	assert_line 'libtracefs1.*'

	# An empty root has none of the libraries on record; the binary finds the machine's.
	local dpkg=(dpkg --root="$PWD/root" --log=/dev/null --force-depends)
	mkdir -p root/var/lib/dpkg
	"${dpkg[@]}" --install "$BUILD"/systrail_*.deb
	assert_traces root/usr/bin/systrail
	run -0 man -M root/usr/share/man systrail
	assert_line '^EXAMPLES'
	ls root/usr/share/{bash-completion/completions/systrail,zsh/vendor-completions/_systrail} \
		root/usr/share/fish/vendor_completions.d/systrail.fish
	"${dpkg[@]}" --purge systrail
	[[ ! -e root/usr/bin/systrail ]]
}

@test "a fresh clone with only the four required libraries installs, traces and uninstalls" {
	need_history
	git clone -q "$ROOT" 'a clone'
	local make=(make -s -j"$(nproc)" -C 'a clone' CFLAGS=-O0 DESTDIR="$PWD/stage area" PREFIX=/opt/st
		WITH_{ELFUTILS,LIBBPF,LIBIBERTY,LIBTRACECMD,ZSTD}'=0')
	local binary='stage area/opt/st/bin/systrail'

	run -0 "${make[@]}" install
	assert_count 6 '^Built without '
	run -0 readelf -d "$binary"
	refute_line 'lib(dw|elf|bpf|tracecmd)'
	assert_traces "$binary"
	run -1 "$binary" --lines "$PROGRAMS/ticker:tick"
	assert_line 'elfutils'
	"${make[@]}" uninstall
	assert_equal "$(find 'stage area' -type f)" ''
}

@test "the tarball holds every tracked file and knows its version without git" {
	need_history
	make -s -C "$ROOT" BUILD="$PWD/out" dist "$PWD/out/gen/version.h"
	mkdir tree
	tar -xzf out/systrail-*.tar.gz -C tree --strip-components=1
	diff <(git -C "$ROOT" ls-tree -r --name-only HEAD | sort) \
		<(cd tree && find . ! -type d ! -name .version -printf '%P\n' | sort)
	make -s -C tree BUILD=build build/gen/version.h
	cmp out/gen/version.h tree/build/gen/version.h
}

#!/usr/bin/env bats
# Probes on the kernel's functions, with types from BTF.
# shellcheck disable=SC2016,SC2154 # $arg3 is systrail's, and the helpers set variables

load helpers
load probes

@test "a kernel without kprobes says so before the command starts" {
	need tracing
	! has kprobes || skip 'this kernel has kprobes'
	refused CONFIG_KPROBE_EVENTS --probe do_sys_openat2
}

# bats test_tags=host
@test "--vars needs no debug package at a function's entry" {
	need btf
	run -0 "$SYSTRAIL" --vars vfs_read
	assert_line '^ +struct file \* +file$'
	assert_line '^ +size_t +count$'
}

# bats test_tags=kernels,core
@test "a kernel function nests in its syscall, with parameters, members and errors by type" {
	need kprobes btf
	echo -n hello >greeting
	traced -e openat --probe 'do_sys_openat2 filename how->flags if filename ~ "*ting"' \
		--probe 'vfs_read name=file->f_path.dentry->d_name.name file->f_inode->i_size n=$arg3 if name == "greeting"' \
		--probe 'path_openat%return if ret == -2' \
		sh -c 'read -r word <greeting; read -r word <missing; :'
	grep -A4 '^openat(AT_FDCWD, "greeting"' trace >around
	assert_line '^  do_sys_openat2\(filename="greeting", how->flags=[0-9]+\) += [0-9]+ <' around
	assert_count 5 '^vfs_read\(name="greeting", file->f_inode->i_size=5, n=1\) = 1$'
	assert_line 'path_openat\(\) = -ENOENT'
}

@test "a glob and a module's function show their parameters, and a stack starts at the function" {
	need kprobes btf guest
	traced --kernel-stack --probe 'ksys_wri?e' --probe 'vfs_write%entry count' \
		--probe '9p:v9fs_file_open name=file->f_path.dentry->d_name.name if name == "flow.probes"' \
		sh -c "echo four <'$SAMPLES/flow.probes'"
	assert_line '^v9fs_file_open\(name="flow.probes"\) = 0$'
	assert_line '^ksys_write\(fd=1, buf=ADDRESS, count=5\) \{$'
	output=$(grep -A3 'vfs_write(count=5)' trace | sed -En 's/^ > .*\((.*)\+.*/\1/p')
	assert_trace <<-'E'
		vfs_write
		ksys_write
		do_syscall_64
	E
}

@test "hundreds of blocked threads miss no return" {
	need kprobes
	traced -f --probe 'hrtimer_nanosleep n=\1' "$PROBED/sleepers" 300
	assert_count 300 "hrtimer_nanosleep.* = -[0-9]+ $TIMED" trace
	refute_line missed
}

@test "returns that the kernel missed are reported" {
	need kprobes guest
	traced -f --probe '*sleep n=\1 if n == 2' "$PROBED/sleepers" 600
	output=$(grep missed trace)
	assert_line 'missed [0-9]+ .*hrtimer_nanosleep'
}

# bats test_tags=host
@test "an unknown kernel function gets the nearest name" {
	run -1 "$SYSTRAIL" --vars vfs_raed
	assert_line "no kernel function 'vfs_raed'; did you mean vfs_read\?"
}

@test "a probe that the kernel refuses gets the kernel's own reason" {
	need kprobes
	refused 'not an instruction boundary' --probe vfs_read+2
}

@test "bytes[LENGTH] shows the buffer that a kernel function is given" {
	need tracing kprobes
	"$SYSTRAIL" -o trace -e none --probe 'vfs_write%entry buf:bytes[count]' sh -c 'printf "%s" one,two' >/dev/null
	assert_line '^vfs_write\(buf="one,two"\)$' trace
}

# bats test_tags=kernels,core
@test "a string that fills a page costs no hit, and no hit comes twice" {
	need tracing kprobes btf
	job=(bash -c 'for ((n = 4040; n < 4095; n++)); do printf -v name %${n}s; : <"${name// /S}"; done 2>/dev/null
		: 2>/dev/null <Short; printf %9000s >/dev/null')
	string='"S{200}"\.\.\.'
	grep -q symstr "$TRACEFS/README" || string="($string|\\?)"
	grep -qw getname /proc/kallsyms && copier=getname || copier=getname_flags
	traced -s 200 --record saved --probe 'do_sys_openat2%entry dfd filename if filename ~ "S*"' \
		--probe "$copier"'%return name=$retval->name' \
		--probe 'vfs_write%entry buf:bytes[count] count if count > 4000' "${job[@]}"
	assert_count 55 "^do_sys_openat2\\(dfd=-100, filename=$string\\)$"
	assert_count 1 '^do_sys_openat2\(dfd=-100, filename="Short"\)$'
	assert_count 55 "^$copier\\(name=$string\\) = "
	assert_count 1 "^$copier"'\(name="Short"\) = '
	assert_line '^vfs_write\(buf=(" {200}"\.\.\.|\?), count=4096\)$'
	"$SYSTRAIL" -s 200 --replay saved | cmp - trace
	"$SYSTRAIL" -o trace -e none -k --kernel-stack --probe 'do_sys_openat2 filename if filename == "Short"' \
		bash -c ': 2>/dev/null <Short; true'
	assert_count 1 '^do_sys_openat2\(filename="Short"\) += -2' trace
	assert_count 1 '^ > .kernel.\(do_sys_openat2\+' trace
	assert_count 1 '^ > .kernel.\((do_syscall_64|el0_svc)\+' trace
	refute_line 'missed' trace
	assert_equal "$(grep kernel trace | grep -vE 'open|[Ss][Yy][Ss][Cc][Aa][Ll][Ll]|sys_call|el0')" ''
	assert_count 1 '^ > .*\(main\+' trace
}

#include "cli/doctor.h"

#include <stdlib.h>
#include <sys/utsname.h>

#include "base/alloc.h"
#include "host/proc.h"
#include "host/rights.h"
#include "session/plan.h"
#include "source/bpf/bpf_tracer.h"
#include "source/tracefs/abilities.h"
#include "source/tracefs/mount.h"
#include "symbols/kernel_types.h"

#ifdef HAVE_ELFUTILS
#define WITH_ELFUTILS true
#else
#define WITH_ELFUTILS false
#endif
#ifdef HAVE_LIBBPF
#define WITH_LIBBPF true
#else
#define WITH_LIBBPF false
#endif
#ifdef HAVE_BPF_CAPTURE
#define WITH_BPF_CAPTURE true
#else
#define WITH_BPF_CAPTURE false
#endif
#ifdef HAVE_LIBIBERTY
#define WITH_LIBIBERTY true
#else
#define WITH_LIBIBERTY false
#endif
#ifdef HAVE_LIBTRACECMD
#define WITH_LIBTRACECMD true
#else
#define WITH_LIBTRACECMD false
#endif

#define NEEDS_PROOFS "needs CONFIG_PROBE_EVENTS and Linux 6.1.43 or later"
#define ONE_BYTE "this kernel's eprobes read one byte of a char pointer; update it"
#define NEEDS_RELAY "needs CONFIG_KPROBE_EVENTS, CONFIG_HIST_TRIGGERS and Linux 6.1.43 or later"

static void row(struct text *out, const char *subject, const char *verdict, const char *remark)
{
	text_printf(out, "  %-35s%-*s%s\n", subject, *remark ? 8 : 0, verdict, remark);
}

static void check(struct text *out, const char *subject, bool works, const char *fix)
{
	row(out, subject, works ? "yes" : "no", works ? "" : fix);
}

/* What eprobes give in full, a kernel without them may give in part. */
static void check_in_part(struct text *out, const char *subject, bool whole, bool part,
			  const char *which)
{
	if (whole || !part)
		check(out, subject, whole, NEEDS_PROOFS);
	else
		row(out, subject, "partly", which);
}

static bool reads_btf(void)
{
	struct kernel_types *types = kernel_types_create();
	struct locals parameters = {0};
	struct error ignored;
	bool found = kernel_types_function(types, NULL, "vfs_read", &parameters, &ignored);

	free(parameters.items);
	kernel_types_destroy(types);
	return found;
}

static void report_kernel(struct text *out, const struct proven_abilities *proven, bool bpf_stacks)
{
	struct abilities can = proven->can;

	text_put(out, "\nThis kernel\n");
	check(out, "syscall events", proven->syscalls, "needs CONFIG_FTRACE_SYSCALLS");
	check(out, "kprobes (kernel functions)", can.kprobes, "needs CONFIG_KPROBE_EVENTS");
	check(out, "uprobes (user functions)", proven->uprobes, "needs CONFIG_UPROBE_EVENTS");
	check(out, "eprobes (pointer arguments)", can.eprobes,
	      "needs CONFIG_PROBE_EVENTS with CONFIG_EPROBE_EVENTS, and Linux 5.15 or later");
	check(out, "BTF (kernel arguments by name)", reads_btf(),
	      WITH_LIBBPF ? "needs CONFIG_DEBUG_INFO_BTF, or the kernel's debug package"
			  : "build with libbpf-dev");
	check(out, "user stacks", proven->user_stacks || bpf_stacks,
	      "needs BPF, or CONFIG_USER_STACKTRACE_SUPPORT");
	check(out, "scheduler events (--why-slow)", proven->scheduler,
	      "needs CONFIG_EVENT_TRACING");
}

static void report_source(struct text *out, const char *run, const struct config *config, bool bpf)
{
	struct kernel_abilities kernel = kernel_abilities_guess(config);

	kernel.has_bpf = bpf;
	if (plan_make(config, kernel).source == SOURCE_TRACEFS)
		row(out, run, "tracefs", "");
	else
		row(out, run, "bpf", bpf ? "" : "which does not work here");
}

static void report_sources(struct text *out, const struct config *config, bool bpf)
{
	struct config volume = {.output = "FILE"};

	text_put(out, "\nSource of calls\n");
	report_source(out, "with the options given", config, bpf);
	report_source(out, "for -o, reports, names and filters", &volume, bpf);
}

static void report_abilities(const struct config *config, struct text *out,
			     const struct proven_abilities *proven)
{
	struct abilities can = proven->can;
	struct error error;
	bool stacks;
	bool bpf = bpf_tracer_prove(&stacks, &error);

	report_kernel(out, proven, stacks);
	report_sources(out, config, bpf);
	text_put(out, "\nCapture by BPF, which is used wherever it works\n");
	check(out, "every argument, in and out", bpf, error.text);
	check(out, "stacks without frame pointers", stacks && WITH_ELFUTILS,
	      stacks ? "build with libdw-dev" : "needs this capture");
	text_printf(out, "\nArguments shown %s; the rest print as addresses\n",
		    bpf ? "with --capture=tracefs" : "without it");
	if (can.eprobes && !can.strings && !can.copies)
		row(out, "paths", "no", ONE_BYTE);
	else
		check_in_part(out, "paths", can.strings, can.copies, "the first 165 bytes");
	if (can.proofs && !can.strings && !can.copies)
		row(out, "buffers going in", "partly", "not those of write: " ONE_BYTE);
	else
		check_in_part(out, "buffers going in", can.proofs && can.strings, can.copies,
			      "the first 165 bytes of write and pwrite64");
	check_in_part(out, "structures going in", can.proofs, true, "of calls that block");
	check_in_part(out, "socket addresses going in", can.proofs, true,
		      "the peer of a TCP connect");
	check_in_part(out, "execve arguments", can.proofs, true,
		      "of the command that systrail starts");
	check(out, "buffers and structures coming out", can.relay, NEEDS_RELAY);
}

#define RIGHT(capability, use) \
	{ \
		capability, #capability, "needed for " use \
	}

static void report_missing_rights(struct text *out)
{
	static const struct {
		int capability;
		const char *name, *use;
	} rights[] = {
		RIGHT(CAP_DAC_OVERRIDE, "tracefs unless the user is root, and other users' files"),
		RIGHT(CAP_BPF, "the BPF capture"),
		RIGHT(CAP_PERFMON, "the BPF capture, user probes, samples and counters"),
		RIGHT(CAP_SYS_PTRACE, "the descriptors, memory and code of others' processes"),
		RIGHT(CAP_SYSLOG, "the names in kernel stacks"),
		RIGHT(CAP_IPC_LOCK, "the rings of probes and samples, beyond ulimit -l"),
		RIGHT(CAP_SYS_NICE, "keeping up with a busy target"),
		RIGHT(CAP_SYS_ADMIN, "mounting tracefs, replaced libraries, and perf events if "
				     "kernel.perf_event_paranoid is 3"),
		RIGHT(CAP_SYS_RESOURCE, "the BPF capture before Linux 5.11"),
		RIGHT(CAP_LEASE, "keeping probes out of another user's file as it is overwritten"),
		RIGHT(CAP_SETUID, "-u"),
		RIGHT(CAP_SETGID, "-u"),
	};

	for (size_t i = 0; i < COUNT_OF(rights); i++)
		if (!rights_have(rights[i].capability))
			check(out, rights[i].name, false, rights[i].use);
}

static void report_build(struct text *out)
{
	text_put(out, "\nThis build\n");
	check(out, "ELF symbols and DWARF", WITH_ELFUTILS, "build with libelf-dev and libdw-dev");
	check(out, "BTF reader", WITH_LIBBPF, "build with libbpf-dev");
	check(out, "BPF capture", WITH_BPF_CAPTURE, "build with libbpf-dev, clang and bpftool");
	check(out, "C++ and Rust names", WITH_LIBIBERTY, "build with libiberty-dev");
	check(out, "other tools' trace.dat files", WITH_LIBTRACECMD, "build with libtracecmd-dev");
}

bool doctor_report(const struct config *config, struct text *out)
{
	struct utsname system;
	struct error error;
	struct instance *instance = instance_create(&error);
	const char *lockdown = tracefs_lockdown();
	struct proven_abilities proven = {0};

	uname(&system);
	text_printf(out, "Linux %s on %s\n\nAccess\n", system.release, system.machine);
	row(out, "tracefs", instance ? "yes" : "no",
	    instance ? instance_tracefs(instance) : error.text);
	check(out, "/proc, for -p and -y", proc_is_ours(),
	      "mount this pid namespace's own: mount -t proc proc /proc");
	report_missing_rights(out);
	if (lockdown)
		row(out, "kernel lockdown", "on", lockdown);
	if (instance) {
		proven = abilities_prove(instance);
		report_abilities(config, out, &proven);
	}
	instance_destroy(instance);
	report_build(out);
	return proven.syscalls;
}

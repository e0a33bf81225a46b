#include "probes/compiled_code.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/file.h"
#include "host/proc.h"
#include "host/still_memory.h"
#include "symbols/rule_draft.h"
#include "symbols/x86_frames.h"

#define WINDOW_SIZE 512

enum runtime {
	RUNTIME_OTHER,
	RUNTIME_NODE,
	RUNTIME_JAVA,
};

struct compiling_process {
	struct jit_names *names;
	enum runtime runtime;
	bool keeps_pointers; /* in all of its code */
	bool will_name;
};

static bool has_word(const struct text *words, const char *word)
{
	return words->len && memmem(words->data, words->len, word, strlen(word));
}

/* Both runtimes also take options from the environment. */
static void read_options(struct compiling_process *process, pid_t pid)
{
	struct text options = {0};
	struct text more = {0};

	file_read(&options, "/proc/%d/cmdline", pid);
	if (file_read(&more, "/proc/%d/environ", pid))
		text_add(&options, more.data, more.len);
	process->keeps_pointers =
		process->runtime == RUNTIME_NODE || has_word(&options, "-XX:+PreserveFramePointer");
	process->will_name = has_word(&options, "-XX:+DumpPerfMapAtExit");
	text_free(&options);
	text_free(&more);
}

static struct compiling_process *process_at(struct compiled_code *code,
					    const struct code_place *place)
{
	struct compiling_process *process = map_get(&code->processes, (uint32_t)place->pid);

	if (process)
		return process;
	process = xcalloc(1, sizeof(*process));
	process->names = jit_names_create(place->pid);
	if (mappings_have_file(place->all, place->pid, "libjvm.so"))
		process->runtime = RUNTIME_JAVA;
	else if (mappings_have_file(place->all, place->pid, "node") ||
		 mappings_have_file(place->all, place->pid, "libnode.so*"))
		process->runtime = RUNTIME_NODE;
	if (process->runtime)
		read_options(process, proc_living_thread(place->pid));
	map_put(&code->processes, (uint32_t)place->pid, process);
	return process;
}

const struct jit_name *compiled_code_name(struct compiled_code *code,
					  const struct code_place *place, bool again)
{
	return jit_names_find(process_at(code, place)->names, place->address - place->returns_here,
			      place->time, again ? UINT64_MAX : place->time);
}

void compiled_code_advise(struct compiled_code *code, const struct code_place *place)
{
	const struct compiling_process *process = process_at(code, place);
	bool has_names = process->will_name || jit_names_exist(process->names);
	bool is_java = process->runtime == RUNTIME_JAVA;

	if (!code->remarks || !process->runtime || code->advised >> process->runtime & 1 ||
	    (has_names && process->keeps_pointers))
		return;
	code->advised |= 1U << process->runtime;
	if (!has_names && is_java)
		text_printf(
			code->remarks,
			"Java's methods have no names until you run 'jcmd %d Compiler.perfmap'\n",
			place->pid);
	else if (!has_names)
		text_put(code->remarks,
			 "JavaScript functions have no names unless node is started with "
			 "--perf-basic-prof --interpreted-frames-native-stack\n");
	if (!process->keeps_pointers)
		text_put(code->remarks,
			 "stacks end at a compiled Java method unless java is started with "
			 "-XX:+PreserveFramePointer\n");
}

/* A compiler that names its code for perf keeps frame pointers for it too. Java's does not. */
static bool keeps_pointer(const struct compiling_process *process, const struct jit_name *name)
{
	return process->keeps_pointers ||
	       (name && (process->runtime != RUNTIME_JAVA || !strcmp(name->name, "Interpreter")));
}

/* At its start and its end, a function has its caller's frame pointer. */
static bool is_between_frames(struct text *steps, const struct code_place *place)
{
	uint8_t bytes[WINDOW_SIZE];
	size_t size = still_memory_read_present(proc_living_thread(place->pid), place->address,
						bytes, sizeof(bytes));

	return x86_frame_is_absent(steps, (struct code_window){{bytes, size}, place->address});
}

/* Interpreters return to code that follows no call, so any place in such code may be a caller. */
struct unwind_rule *compiled_code_rule(struct compiled_code *code, const struct code_place *place)
{
	const struct compiling_process *process = process_at(code, place);
	const struct jit_name *name = compiled_code_name(code, place, false);
	struct unwind_rule head = {.flags = name || process->runtime ? UNWIND_AFTER_CALL : 0};
	struct text steps = {0};

	if (keeps_pointer(process, name))
		head.kind = host_arch.native == ABI_X86_64 && !place->returns_here &&
					    is_between_frames(&steps, place)
				    ? UNWIND_DERIVED
				    : UNWIND_CHECKED_POINTER;
	return rule_finish(&steps, &head);
}

static void free_process(void *process)
{
	if (process)
		jit_names_destroy(((struct compiling_process *)process)->names);
	free(process);
}

void compiled_code_forget(struct compiled_code *code, int32_t pid)
{
	free_process(map_remove(&code->processes, (uint32_t)pid));
}

void compiled_code_free(struct compiled_code *code)
{
	map_free(&code->processes, free_process);
}

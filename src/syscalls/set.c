#include "syscalls/set.h"

#include <ctype.h>
#include <fnmatch.h>
#include <regex.h>
#include <stdlib.h>
#include <strings.h>

#include "base/nearest.h"
#include "base/units.h"
#include "model/mutex.h"
#include "syscalls/uring.h"

#define SIGNAL_MAX 64

/* The class %idle is systrail's own, and has no bit in the rows. */
#define IDLE 0

static const struct {
	const char *name;
	uint32_t members;
	bool listed; /* not just another name for, or a union of, those above */
} classes[] = {
	{"file", FILES, true},
	{"desc", DESC, true},
	{"process", PROCESS, true},
	{"network", NETWORK, true},
	{"signal", SIGNALS, true},
	{"ipc", IPC, true},
	{"memory", MEMORY, true},
	{"creds", CREDS, true},
	{"clock", CLOCKS, true},
	{"pure", PURE, true},
	{"stat", STAT, true},
	{"lstat", LSTAT, true},
	{"fstat", FSTAT, true},
	{"statfs", STATFS, true},
	{"fstatfs", FSTATFS, true},
	{"uring", URING, true},
	{"idle", IDLE, true},
	{"net", NETWORK, false},
	{"%stat", STAT | LSTAT | FSTAT, false},
	{"%statfs", STATFS | FSTATFS | OTHER_STATFS, false},
};

bool syscall_set_is_empty(const struct syscall_set *set)
{
	for (size_t i = 0; i < COUNT_OF(set->rows); i++)
		if (set->rows[i])
			return false;
	return !set->unknown;
}

bool syscall_set_has(const struct syscall_set *set, const struct syscall *syscall)
{
	if (!syscall)
		return set->unknown;
	size_t index = syscall_index(syscall);

	return set->rows[index / 64] >> (index % 64) & 1;
}

bool syscall_set_selects(const struct syscall_set *set, const struct syscall *syscall, enum abi abi)
{
	if (!syscall)
		return set->unknown;
	size_t index = syscall_index(syscall);
	uint64_t bit = UINT64_C(1) << (index % 64);

	return set->rows[index / 64] & bit &&
	       !(set->except[abi_word_size(abi) == 4][index / 64] & bit);
}

void syscall_set_add(struct syscall_set *set, const struct syscall *syscall)
{
	if (!syscall) {
		set->unknown = true;
		return;
	}
	size_t index = syscall_index(syscall);

	set->rows[index / 64] |= UINT64_C(1) << (index % 64);
}

bool syscall_set_has_uring(const struct syscall_set *set)
{
	for (size_t i = 0; i < syscall_count(); i++)
		if (syscall_classes(syscall_at(i)) & URING && syscall_set_has(set, syscall_at(i)))
			return true;
	return false;
}

bool syscall_set_names_uring(const struct syscall_set *set)
{
	return !set->unknown && syscall_set_has_uring(set);
}

const char *syscall_class_name(size_t index)
{
	return index < COUNT_OF(classes) ? classes[index].name : NULL;
}

static void invert(struct syscall_set *set)
{
	for (size_t i = 0; i < syscall_count(); i++)
		set->rows[i / 64] ^= UINT64_C(1) << (i % 64);
	set->unknown = !set->unknown;
}

static bool is_futex(const struct syscall *syscall)
{
	const char *name = syscall_name(syscall);

	return !strcmp(name, "futex") || !strcmp(name, "futex_time64");
}

/* Besides futex: a call that exists to wait, and moves no data. */
static bool is_idle(const struct syscall *syscall)
{
	static const char *const globs[] = {
		"epoll_wait",
		"epoll_pwait*",
		"poll",
		"ppoll*",
		"select",
		"_newselect",
		"pselect6*",
		"nanosleep",
		"clock_nanosleep*",
		"pause",
		"restart_syscall",
		"wait4",
		"waitid",
		"waitpid",
		"*sigsuspend",
		"rt_sigtimedwait*",
		"futex_wait*",
		"io_getevents",
		"io_pgetevents*",
	};

	for (size_t i = 0; i < COUNT_OF(globs); i++)
		if (!fnmatch(globs[i], syscall_name(syscall), 0))
			return true;
	return false;
}

static bool is_in_class(const struct syscall *syscall, uint32_t members)
{
	return members == IDLE ? is_idle(syscall) : syscall_classes(syscall) & members;
}

/* While a list is read, futex_left_out only says that %idle was in it. */
static void settle_futex(struct syscall_set *set, bool negated)
{
	if (syscall_set_has(set, syscall_by_name("futex")) != negated) {
		set->futex_left_out = 0;
	} else if (set->futex_left_out) {
		set->futex_left_out = negated ? FUTEX_WAITS : FUTEX_OTHERS;
		for (size_t i = 0; i < syscall_count(); i++)
			if (is_futex(syscall_at(i)))
				syscall_set_add(set, syscall_at(i));
	}
}

bool syscall_set_splits(const struct syscall_set *set, const struct syscall *syscall)
{
	return set->futex_left_out && syscall && is_futex(syscall);
}

bool syscall_set_takes_operation(const struct syscall_set *set, const struct call *call)
{
	struct futex_wait wait;

	if (!syscall_set_splits(set, call->syscall))
		return true;
	/* One whose start was not seen had been waiting. */
	bool waits = call->args_unknown || futex_wait_from(&wait, call->name, call->args);

	return !(set->futex_left_out & (waits ? FUTEX_WAITS : FUTEX_OTHERS));
}

static bool add_class(struct syscall_set *set, const char *name)
{
	for (size_t c = 0; c < COUNT_OF(classes); c++) {
		if (strcmp(classes[c].name, name) != 0)
			continue;
		for (size_t i = 0; i < syscall_count(); i++)
			if (is_in_class(syscall_at(i), classes[c].members))
				syscall_set_add(set, syscall_at(i));
		if (classes[c].members == IDLE)
			set->futex_left_out = FUTEX_OTHERS;
		return true;
	}
	return false;
}

/* A pattern that was written for syscalls matches no operation of io_uring by chance. */
static bool is_offered(const struct syscall *syscall, const char *pattern)
{
	return !(syscall_classes(syscall) & URING) ||
	       (pattern && !strncmp(pattern, URING_PREFIX, strlen(URING_PREFIX)));
}

static bool add_matches(struct syscall_set *set, const char *pattern, bool optional,
			struct error *error)
{
	regex_t regex;
	int code = regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB);
	bool found = optional;

	if (code) {
		char reason[128];

		regerror(code, &regex, reason, sizeof(reason));
		return fail(error, "bad regular expression '%s': %s", pattern, reason);
	}
	for (size_t i = 0; i < syscall_count(); i++) {
		if (is_offered(syscall_at(i), pattern + (*pattern == '^')) &&
		    !regexec(&regex, syscall_name(syscall_at(i)), 0, NULL, 0)) {
			syscall_set_add(set, syscall_at(i));
			found = true;
		}
	}
	regfree(&regex);
	return found || fail(error, "no system call matches '/%s'; see --list syscalls", pattern);
}

static bool fail_unknown(const char *word, struct error *error)
{
	bool is_class = word[0] == '%';
	struct nearest nearest;

	nearest_init(&nearest, word);
	for (size_t i = 0; !is_class && i < syscall_count(); i++)
		if (syscall_exists_here(syscall_at(i)))
			nearest_offer(&nearest, syscall_name(syscall_at(i)));
	for (size_t i = 0; i < COUNT_OF(classes); i++) {
		char *name = xasprintf("%s%s", is_class ? "%" : "", classes[i].name);

		nearest_offer(&nearest, name);
		free(name);
	}
	const char *hint = nearest_hint(&nearest);

	return fail(error, "invalid system call %s'%s'%s", is_class ? "class " : "", word,
		    *hint ? hint : "; see --list syscalls");
}

static const struct syscall *named_call(const char *word)
{
	struct error ignored;
	uint64_t nr;

	if (isdigit((unsigned char)*word) &&
	    parse_number(word, 0, SYSCALL_NUMBERS_MAX, &nr, &ignored))
		return syscall_by_number(host_arch.native, (int64_t)nr);
	/* Only 32-bit ABIs have calls of these names, and strace takes them for the classes. */
	return !strcmp(word, "signal") || !strcmp(word, "ipc") ? NULL : syscall_by_name(word);
}

static bool add_syscall_word(void *target, const char *word, struct error *error)
{
	struct syscall_set *set = target;
	bool optional = *word == '?';

	word += strspn(word, "?");
	if (!strcmp(word, "all")) {
		*set = (struct syscall_set){0};
		invert(set);
		return true;
	}
	if (*word == '/')
		return add_matches(set, word + 1, optional, error);
	const struct syscall *syscall = named_call(word);

	if (syscall)
		syscall_set_add(set, syscall);
	return syscall || add_class(set, word + (*word == '%')) || optional ||
	       fail_unknown(word, error);
}

/* target is two sets, for 64-bit programs and for 32-bit ones. No x32 call is ever traced. */
static bool add_syscall_for_abi(void *target, const char *word, struct error *error)
{
	static const char *const suffixes[] = {"@64", "@32", "@x32"};
	struct syscall_set *sets = target;
	struct syscall_set x32 = {0};
	const char *suffix = strrchr(word, '@');

	for (size_t i = 0; suffix && i < COUNT_OF(suffixes); i++) {
		if (strcmp(suffix, suffixes[i]) != 0)
			continue;
		char *name = xmemdup(word, (size_t)(suffix - word));
		bool ok = add_syscall_word(i < 2 ? &sets[i] : &x32, name, error);

		free(name);
		return ok;
	}
	return add_syscall_word(&sets[0], word, error) && add_syscall_word(&sets[1], word, error);
}

static char *trim(char *word)
{
	size_t size = strlen(word);

	while (size && isspace((unsigned char)word[size - 1]))
		word[--size] = '\0';
	return word + strspn(word, " \t");
}

/* Calls add for each word but "none", and says whether the list began with "!". */
static bool parse_list(const char *list, bool (*add)(void *, const char *, struct error *),
		       void *target, bool *negated, struct error *error)
{
	char *copy = xstrdup(list);
	char *rest = trim(copy);
	bool ok = true;
	bool empty = true;

	for (*negated = false; *rest == '!'; rest++)
		*negated = !*negated;
	while (ok && rest) {
		const char *word = trim(strsep(&rest, ","));

		empty = empty && !*word;
		ok = !*word || !strcmp(word, "none") || add(target, word, error);
	}
	free(copy);
	return empty ? fail(error, "the list '%s' is empty; give names, all or none", list) : ok;
}

bool syscall_set_parse(struct syscall_set *set, const char *list, struct error *error)
{
	struct syscall_set by_abi[2] = {0};
	bool negated;

	if (!parse_list(list, add_syscall_for_abi, by_abi, &negated, error))
		return false;
	for (size_t abi = 0; negated && abi < COUNT_OF(by_abi); abi++)
		invert(&by_abi[abi]);
	settle_futex(&by_abi[0], negated);
	settle_futex(&by_abi[1], negated);
	set->futex_left_out = by_abi[0].futex_left_out | by_abi[1].futex_left_out;
	set->unknown = by_abi[0].unknown || by_abi[1].unknown;
	for (size_t i = 0; i < COUNT_OF(set->rows); i++) {
		set->rows[i] = by_abi[0].rows[i] | by_abi[1].rows[i];
		set->except[0][i] = set->rows[i] & ~by_abi[0].rows[i];
		set->except[1][i] = set->rows[i] & ~by_abi[1].rows[i];
	}
	return true;
}

static bool add_signal_word(void *target, const char *word, struct error *error)
{
	uint64_t *set = target;
	struct nearest nearest;
	uint64_t number;

	if (!strcmp(word, "all")) {
		*set = UINT64_MAX;
		return true;
	}
	if (isdigit((unsigned char)*word)) {
		if (!parse_number(word, 0, UINT8_MAX, &number, error))
			return fail(error, "invalid signal: %s", error->text);
		/* As in strace, a number that is no signal matches none. */
		*set |= number && number <= SIGNAL_MAX ? UINT64_C(1) << (number - 1) : 0;
		return true;
	}
	size_t skip = strncasecmp(word, "SIG", 3) != 0 ? 3 : 0;

	nearest_init(&nearest, word);
	for (int signal = 1; signal <= SIGNAL_MAX; signal++) {
		if (!strcasecmp(word, signal_name(signal) + skip)) {
			*set |= UINT64_C(1) << (signal - 1);
			return true;
		}
		nearest_offer(&nearest, signal_name(signal) + skip);
	}
	const char *hint = nearest_hint(&nearest);

	return fail(error, "invalid signal '%s'%s", word, *hint ? hint : "; see kill -l");
}

bool signal_set_parse(uint64_t *set, const char *list, struct error *error)
{
	uint64_t parsed = 0;
	bool negated;

	if (!parse_list(list, add_signal_word, &parsed, &negated, error))
		return false;
	*set = negated ? ~parsed : parsed;
	return true;
}

size_t syscall_list(struct text *out, const char *glob)
{
	enum {
		NAME_WIDTH = 24
	};
	size_t count = 0;

	for (size_t i = 0; i < syscall_count(); i++) {
		const struct syscall *syscall = syscall_at(i);
		const char *name = syscall_name(syscall);
		int gap = NAME_WIDTH - (int)strlen(name);

		if (!syscall_exists_here(syscall) || !is_offered(syscall, glob) ||
		    (glob && fnmatch(glob, name, 0)))
			continue;
		text_put(out, name);
		for (size_t c = 0; c < COUNT_OF(classes); c++) {
			if (classes[c].listed &&
			    (is_in_class(syscall, classes[c].members) ||
			     (classes[c].members == IDLE && is_futex(syscall)))) {
				text_printf(out, "%*s %%%s", gap, "", classes[c].name);
				gap = 0;
			}
		}
		text_char(out, '\n');
		count++;
	}
	return count;
}

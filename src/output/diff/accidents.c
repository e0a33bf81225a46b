#include "output/diff/accidents.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "syscalls/print.h"
#include "syscalls/subjects.h"

#define BETWEEN_NAMES "/\" ,=<>"
#define NAMES_MAX 1000000
/* Smaller numbers are too common to be taken for ids. */
#define LEAST_ID 100
#define FIRST_CLIENT_PORT 32768
#define ADDRESS_DIGITS 6
#define TIME_DIGITS 10
#define RANDOM_LENGTH 6

struct survey {
	struct sink sink;
	struct accidents *accidents;
	enum run run;
};

static bool looks_temporary(const char *name)
{
	size_t length = 0;
	bool is_mixed = false;

	for (const char *at = name; *at && !(is_mixed && length >= RANDOM_LENGTH); at++) {
		length = isalnum((unsigned char)*at) ? length + 1 : 0;
		is_mixed = length && (is_mixed || isdigit((unsigned char)*at) ||
				      (length > 1 && isupper((unsigned char)*at)));
	}
	return (is_mixed && length >= RANDOM_LENGTH) || strcasestr(name, "tmp") ||
	       strcasestr(name, "temp");
}

/* A temporary file is made so that it cannot be an old one, and is mostly kept from others. */
static void on_leave(struct sink *sink, const struct call *call)
{
	struct survey *survey = (struct survey *)sink;
	struct map *made = &survey->accidents->made[survey->run];
	uint64_t flags;
	bool cut;

	if (!subjects_known(call) || made->count >= NAMES_MAX)
		return;
	struct span path = syscall_path(call, &cut);

	if (!path.size ||
	    (subject_open_flags(call, &flags) ? !(flags & O_CREAT)
					      : !syscall_is_among(call->syscall, "mkdir mkdirat")))
		return;
	char *whole = xmemdup(path.data, path.size);
	const char *name = strrchr(whole, '/') ? strrchr(whole, '/') + 1 : whole;

	if (!(subject_argument(call, "mode", S_IRWXO) & (S_IRWXG | S_IRWXO)) ||
	    looks_temporary(name))
		map_put(made, hash_more(HASH_START, name, strlen(name)), made);
	free(whole);
}

static void on_task(struct sink *sink, const struct task_event *event)
{
	struct map *ids = &((struct survey *)sink)->accidents->ids;

	map_put(ids, (uint32_t)event->task->tid, ids);
	map_put(ids, (uint32_t)event->task->parent_pid, ids);
}

static void on_note(struct sink *sink, enum note_type type, const uint8_t *payload, size_t size)
{
	struct survey *survey = (struct survey *)sink;
	struct accidents *accidents = survey->accidents;
	struct text *kept = &accidents->surroundings[survey->run];

	if (type != NOTE_SURROUNDINGS || kept->len)
		return;
	text_add(kept, payload, size);
	text_string(kept);
	accidents->folders[survey->run] =
		accidents_surrounding(accidents, survey->run, "folder", strlen("folder"));
}

static void on_destroy(struct sink *sink)
{
	free(sink);
}

struct sink *accidents_survey(struct accidents *accidents, enum run run)
{
	static const struct sink_ops ops = {
		.leave = on_leave, .task = on_task, .note = on_note, .destroy = on_destroy};
	struct survey *survey = xcalloc(1, sizeof(*survey));

	*survey = (struct survey){{&ops, false}, accidents, run};
	return &survey->sink;
}

const char *accidents_surrounding(const struct accidents *accidents, enum run run, const char *name,
				  size_t size)
{
	const struct text *all = &accidents->surroundings[run];

	for (size_t at = 0; at < all->len; at += strlen(all->data + at) + 1)
		if (!strncmp(all->data + at, name, size) && all->data[at + size] == '=')
			return all->data + at + size + 1;
	return NULL;
}

/* How much of the text is the folder of either run, if those differ. */
static size_t folder_length(const struct accidents *accidents, const char *text)
{
	const char *const *folders = accidents->folders;
	size_t longest = 0;

	if (!folders[RUN_A] || !folders[RUN_B] || !strcmp(folders[RUN_A], folders[RUN_B]))
		return 0;
	for (enum run run = RUN_A; run < RUNS; run++) {
		size_t size = strlen(folders[run]);

		if (size > 1 && size > longest && !strncmp(text, folders[run], size) &&
		    strchr(BETWEEN_NAMES, text[size]))
			longest = size;
	}
	return longest;
}

/* Appends one run of letters and digits. */
static void put_word(const struct accidents *accidents, const char *word, size_t size, bool is_port,
		     struct text *out)
{
	bool is_number = strspn(word, "0123456789") >= size;
	uint64_t number = is_number ? strtoull(word, NULL, 10) : 0;

	if (size >= ADDRESS_DIGITS + 2 && !strncmp(word, "0x", 2))
		text_put(out, "ADDRESS");
	else if (is_number && (size >= TIME_DIGITS || (is_port && number >= FIRST_CLIENT_PORT)))
		text_char(out, 'N');
	else if (number >= LEAST_ID && *word != '0' && map_get(&accidents->ids, number))
		text_put(out, "PID");
	else
		text_add(out, word, size);
}

static void put_name(const struct accidents *accidents, const char *name, size_t size,
		     struct text *out)
{
	uint64_t hash = hash_more(HASH_START, name, size);

	if (!map_get(&accidents->made[RUN_A], hash) != !map_get(&accidents->made[RUN_B], hash)) {
		text_put(out, "TEMPORARY");
		return;
	}
	for (size_t at = 0, length; at < size; at += length ?: 1) {
		for (length = 0; at + length < size && isalnum((unsigned char)name[at + length]);)
			length++;
		if (length)
			put_word(accidents, name + at, length,
				 !strncmp(name, "htons(", strlen("htons(")), out);
		else
			text_char(out, name[at]);
	}
}

void accidents_scrub(const struct accidents *accidents, const char *text, struct text *out)
{
	for (const char *at = text; *at;) {
		size_t folder = *at == '/' && (at == text || strchr(BETWEEN_NAMES, at[-1]))
					? folder_length(accidents, at)
					: 0;
		size_t size = strcspn(at, BETWEEN_NAMES);
		const char *comment_end = strncmp(at, " /* ", 4) ? NULL : strstr(at, " */");

		if (comment_end)
			size = (size_t)(comment_end - at) + strlen(" */");
		else if (folder)
			text_put(out, "$PWD");
		else if (!size)
			text_char(out, *at);
		/* The last name in a string that was cut may be the start of a temporary one. */
		else if (at == text || at[-1] != '/' || strncmp(at + size, "\"...", 4) != 0)
			put_name(accidents, at, size, out);
		at += folder ?: size ?: 1;
	}
}

void accidents_free(struct accidents *accidents)
{
	map_free(&accidents->ids, NULL);
	for (enum run run = RUN_A; run < RUNS; run++) {
		map_free(&accidents->made[run], NULL);
		text_free(&accidents->surroundings[run]);
	}
}

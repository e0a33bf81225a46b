#include "output/diff/differences.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "output/json_value.h"
#include "output/reports/grid.h"

#define USUAL_ROWS 40
/* Two machines may differ in dozens of variables, which must not bury the calls. */
#define VARIABLES_SHOWN 8

/* One thing that the runs did differently. A side is NULL where that run did nothing like it. */
struct difference {
	const struct ledger_entry *sides[RUNS];
	uint64_t place;
	bool is_of_count;
};

struct printer {
	struct text *out;
	bool is_json;
	size_t variables_left;
	struct text more_variables;
	bool has_any;
};

static void put_surrounding(struct printer *printer, const char *name,
			    const char *const values[RUNS])
{
	struct text *out = printer->out;
	bool is_variable = !strncmp(name, "variable ", strlen("variable "));

	printer->has_any = true;
	if (printer->is_json) {
		text_put(out, "{\"type\":\"surrounding\",\"name\":");
		json_name(out, name);
		for (enum run run = RUN_A; run < RUNS; run++) {
			text_printf(out, ",\"%c\":", 'a' + run);
			json_name(out, values[run]);
		}
		text_put(out, "}\n");
	} else if (is_variable && !printer->variables_left) {
		escape_name(&printer->more_variables, name + strlen("variable"));
	} else {
		printer->variables_left -= is_variable;
		escape_name(out, name);
		for (enum run run = RUN_A; run < RUNS; run++) {
			text_put(out, run == RUN_A ? ": " : " in A, ");
			escape_name(out, !values[run]	? "not set"
					 : *values[run] ? values[run]
							: "empty");
		}
		text_put(out, " in B\n");
	}
}

static void put_surroundings(struct printer *printer, const struct accidents *accidents)
{
	if (!accidents->surroundings[RUN_A].len || !accidents->surroundings[RUN_B].len)
		return;
	for (enum run run = RUN_A; run < RUNS; run++) {
		const struct text *all = &accidents->surroundings[run];

		for (size_t at = 0; at < all->len; at += strlen(all->data + at) + 1) {
			size_t size = strcspn(all->data + at, "=");
			char *name = xmemdup(all->data + at, size);
			const char *values[RUNS] = {
				accidents_surrounding(accidents, RUN_A, name, size),
				accidents_surrounding(accidents, RUN_B, name, size)};

			if (values[run] &&
			    (!values[!run] ||
			     (run == RUN_A && strcmp(values[run], values[!run]) != 0)))
				put_surrounding(printer, name, values);
			free(name);
		}
	}
	if (printer->more_variables.len)
		text_printf(printer->out, "more variables:%s\n",
			    text_string(&printer->more_variables));
	text_free(&printer->more_variables);
}

static bool is_only_in(const struct ledger_entry *entry, enum run run)
{
	return entry->counts[run] && !entry->counts[!run];
}

/* False if the entry is alike in both runs, or if its counterpart tells of it. */
static bool difference_of(const struct ledger *ledger, const struct ledger_entry *entry,
			  struct difference *found)
{
	enum run run = entry->counts[RUN_A] ? RUN_A : RUN_B;

	if (!is_only_in(entry, run)) {
		bool sums_differ = entry->sums[RUN_A] != entry->sums[RUN_B];

		*found = (struct difference){{entry, entry}, entry->firsts[run], true};
		return sums_differ ||
		       (entry->is_counted && entry->counts[RUN_A] != entry->counts[RUN_B]);
	}
	const struct ledger_entry *other = map_get(&ledger->by_request[!run], entry->request);
	bool is_pair = other && is_only_in(other, !run) &&
		       map_get(&ledger->by_request[run], entry->request) == entry;

	*found = (struct difference){.place = entry->firsts[run]};
	found->sides[run] = entry;
	found->sides[!run] = other && (is_pair || !is_only_in(other, !run)) ? other : NULL;
	if (is_pair)
		found->place = MIN(found->place, other->firsts[!run]);
	return !is_pair || run == RUN_A;
}

static int by_place(const void *left, const void *right)
{
	const struct difference *a = left;
	const struct difference *b = right;

	return (a->is_of_count - b->is_of_count) ?: (a->place > b->place) - (a->place < b->place) ?: !a->sides[RUN_A] - !b->sides[RUN_A];
}

static void put_json(struct text *out, const struct difference *difference)
{
	text_put(out, "{\"type\":\"difference\",\"comm\":");
	json_name(out, (difference->sides[RUN_A] ?: difference->sides[RUN_B])->comm);
	for (enum run run = RUN_A; run < RUNS; run++) {
		const struct ledger_entry *entry = difference->sides[run];

		text_printf(out, ",\"%c\":%s", 'a' + run, entry ? "{\"call\":" : "null");
		if (!entry)
			continue;
		json_name(out, entry->line);
		text_printf(out, ",\"pid\":%d,\"count\":%" PRIu64 "}", entry->pids[run],
			    entry->counts[run]);
	}
	text_put(out, "}\n");
}

static void put_text(struct text *out, const struct difference *difference)
{
	for (enum run run = RUN_A; run < RUNS; run++) {
		const struct ledger_entry *entry = difference->sides[run];

		if (!entry)
			continue;
		text_printf(out, "%c %s", 'A' + run, difference->sides[!run] ? "     " : "only ");
		escape_name(out, entry->comm);
		text_printf(out, "[%d] %s", entry->pids[run], entry->line);
		if (entry->counts[run] > 1 || difference->is_of_count)
			text_printf(out, " (%" PRIu64 " time%s)", entry->counts[run],
				    entry->counts[run] > 1 ? "s" : "");
		text_char(out, '\n');
	}
}

bool differences_put(const struct ledger *ledger, const struct accidents *accidents,
		     const struct config *config, struct text *out)
{
	struct printer printer = {out, config->json,
				  .variables_left = config->top ?: VARIABLES_SHOWN};
	size_t limit = config->top ?: config->json ? SIZE_MAX : USUAL_ROWS;
	struct difference *all = NULL;
	struct difference one;
	size_t count = 0;
	size_t cursor = 0;

	put_surroundings(&printer, accidents);
	for (const struct ledger_entry *entry; (entry = map_next(&ledger->entries, &cursor));)
		if (difference_of(ledger, entry, &one))
			ARRAY_PUSH(all, count, one);
	if (count)
		qsort(all, count, sizeof(*all), by_place);
	for (size_t i = 0; i < count && i < limit; i++) {
		if (!config->json && i < 2)
			text_printf(out, "%s%s\n", i || printer.has_any ? "\n" : "",
				    i ? "After that:" : "The runs part here:");
		(config->json ? put_json : put_text)(out, &all[i]);
	}
	if (!config->json)
		grid_put_rest(out, count, limit);
	free(all);
	return count || printer.has_any;
}

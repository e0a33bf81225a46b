/* The sites that the notes have described, and the calls that are made of their records. */
#pragma once

#include "base/map.h"
#include "tracker/probes/record_filter.h"

struct site {
	struct shown_values shown;
	struct probe_sites *all;
	struct site_description description;
	struct field entry_sp, return_address, caller, at; /* of an entry */
	struct field return_sp, back, tail;		   /* of a return */
	struct field goroutine[2], top[2];		   /* at the entry and at the return */
	struct record_filter filter;			   /* on the entry if that is shown */
	uint64_t hits, misses, unreported_misses;
	/* Of a marker named STEM__start: one named STEM__done, if that is probed too. */
	const struct site *end;
	bool ends_calls; /* it is such a one */
	bool removed;
};

struct exit_user {
	struct site *site;
	enum exit_kind kind;
};

/* The sites whose calls may end at one place. */
struct exit_users {
	struct exit_user *items;
	size_t count;
};

/* Starts as all zeros. */
struct probe_sites {
	struct map by_id;
	struct map exits;   /* struct exit_users, by id */
	struct map outputs; /* the newest of each thread and recipe, until its call returns */
};

/* A call whose entry has been seen, and which is on no thread's stack. */
struct held_call {
	struct site *site;
	uint64_t start;
	uint16_t cpu;
	struct text record; /* of its entry */
	struct call *stack; /* has only the frames at its entry; or NULL */
};

/* Each an enum site_flag; none for a call that is not of a probe. */
static inline uint32_t call_site_flags(const struct call *call)
{
	return call->kind == CALL_PROBE ? ((const struct site *)call->site)->description.flags : 0;
}

/* Takes in a PROBE_NOTE_SITE. NULL if it is damaged or known. */
struct site *probe_sites_add(struct probe_sites *sites, struct tracker *tracker,
			     const struct record *note);
void probe_sites_free(struct probe_sites *sites);

/* Keeps the pieces of a CAPTURED_OUTPUTS for the exit that comes next. */
void probe_sites_keep_outputs(struct probe_sites *sites, const struct thread *thread,
			      const struct capture_record *head, struct span pieces);
void probe_sites_forget_outputs(struct probe_sites *sites, const struct thread *thread);
/* Gives a call of the site the record of its return, and the outputs that came before that. */
void site_give_return(struct site *site, struct call *call, const struct record *record);

/* Whether an exit follows the call that this record of an entry is of. */
bool site_knows_caller(const struct site *site, const struct record *entry);
/* Opens a call on the thread, with all its args 0. */
struct call *site_push_call(struct site *site, struct thread *thread, const struct record *record);
/* Shows a return whose entry was not asked for, was missed, or was made by a fork's parent. */
void site_show_return(struct site *site, struct thread *thread, const struct record *record);
/* Shows a held call, whole. leave is the record of its return, or NULL. */
void held_call_show(const struct held_call *held, struct thread *thread, enum call_end end,
		    uint64_t time, const struct record *leave);
/* Whether these are markers named STEM__start and STEM__done. */
bool site_is_ended_by(const struct site *start, const struct site *done);

/*
 * Structs that a call reads and then writes. Each is two items, so that what was asked is in the
 * first half of a call that blocks. The arguments after them name their places with FROM().
 */
#pragma once

#include "syscalls/members.h"

extern const struct type as_opening, as_closing, as_reply;
/* For CLOSING(): it shows what the call left even if it failed. */
extern const struct type as_any_closing;

/* A member that is shown only as the call found it, or only as the call left it. */
#define BEFORE .side = SIDE_BEFORE
#define AFTER .side = SIDE_AFTER
/* For EXTENDED: the member before this one again, as "=> 4". With OPTIONAL, only if it changed. */
#define AGAIN AFTER, .joined = true

/* {asked, told}: on success the members marked AFTER go on inside the same braces. */
#define EXTENDED(name, object, place) \
	OPENING(name, object), CLOSING(name, as_closing, object, place)
#define OPENING(name, object_) ARG(name, as_opening, .object = &(object_), .flow = FLOW_REWRITTEN)
/* Shown at the end of the call, however that went. */
#define CLOSING(name, type, object_, place) \
	ARG(name, type, .object = &(object_), .flow = FLOW_BOTH, .joined = true, FROM(place))
/* {asked} => {told}: on success the struct is shown again, or else another one in its place. */
#define ANSWERED_BY(name, request, reply, place) \
	IN(name, request, .flow = FLOW_REWRITTEN), REPLY(name, as_reply, reply, place)
#define REPLY(name, type, object_, place) \
	ARG(name, type, .object = &(object_), .flow = FLOW_OUT, .joined = true, FROM(place))
#define ANSWERED(name, object, place) ANSWERED_BY(name, object, object, place)

/* The members marked AFTER that begin within size bytes, each with a comma before it, from this
 * build's structs. */
void print_additions(struct view *view, const struct object *object, const void *before,
		     const void *after, size_t size);
/* Asks for the item's object at the end of the call, whether or not it fails. */
void plan_any_outcome(struct plan *plan, const struct item *item);
/* Whether anything was captured at address as the call began, so that more than it was printed. */
bool view_has_request(struct view *view, uint64_t address);

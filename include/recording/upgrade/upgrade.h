/*
 * Makes today's stream of a journal of version 1 or 2, or of another tool's file. Those hold what
 * the sources wrote, so they go through the merge and the adapters, as a live trace does. What no
 * source writes any more is turned into events on the way.
 */
#pragma once

#include "wire/chunk.h"
#include "wire/record.h"

struct upgrade;

struct upgrade *upgrade_create(struct record_sink out);
/* Takes the file's chunks, up to its closing mark. */
struct chunk_sink upgrade_input(struct upgrade *upgrade);
/* Accepts NULL. */
void upgrade_destroy(struct upgrade *upgrade);

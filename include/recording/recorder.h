/* Saves the stream: as a journal that survives any end, which becomes a trace.dat at a good one. */
#pragma once

#include "base/error.h"
#include "wire/chunk.h"
#include "wire/note.h"

struct recorder;

/*
 * Opens or creates the file, and leaves what is in it. A pipe or a device gets the journal. With
 * own, it is opened by own_file_open().
 */
struct recorder *recorder_create(const char *path, bool own, struct error *error);
/* Empties the file and gives it mode 0600. Nothing is fed before this. */
bool recorder_begin(struct recorder *recorder, struct error *error);
/* Takes each chunk of a tape. All is on its way to the disk at each mark. */
void recorder_feed(struct recorder *recorder, const struct chunk *chunk, const void *payload);
/* The bytes of the journal so far. */
uint64_t recorder_size(const struct recorder *recorder);
/* A write has failed, and nothing more is being saved. recorder_finish() gives the reason. */
bool recorder_failed(const struct recorder *recorder);
/* Completes the file and frees the recorder, which may be NULL. Call it after tracker_finish(). */
bool recorder_finish(struct recorder *recorder, struct error *error);

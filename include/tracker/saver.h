/* Gathers a checkpoint: the records that bring a new tracker to the state of a running one. */
#pragma once

#include "stream/merge.h"
#include "tracker/decoder.h"

struct saver {
	struct notes notes; /* a time of 0 stands for the checkpoint's beginning */
	struct saved_record *records;
	size_t count;
	struct text bytes;
};

/* Keeps a copy. Records may come in any order; of one time, the notes come first. */
void saver_add(struct saver *saver, const struct record *record);
/* Adds a run of pieces as the BPF capture would have sent it, under this head. */
void saver_add_pieces(struct saver *saver, struct capture_record head, const struct text *pieces);
/*
 * Gives out the checkpoint as of now, in order of time. Returns when it begins: that is the start
 * of the oldest open call. It relies on the notes that hold for the whole trace, such as formats.
 */
uint64_t tracker_save(struct tracker *tracker, uint64_t now, struct record_sink out);

/* Tells the stream which files a process has mapped as code, for naming and unwinding stacks. */
#pragma once

#include "host/maps.h"
#include "wire/note.h"

/* Posts one PROBE_NOTE_MAPPING. A time of 0 means now. */
void mapping_post(const struct notes *notes, pid_t pid, const struct maps_entry *entry,
		  uint64_t time);
/* Posts all that /proc shows. */
void mapping_seed(const struct notes *notes, pid_t pid);

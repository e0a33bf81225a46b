/* The trace as lines of text, in strace's grammar. */
#pragma once

#include "model/config.h"
#include "model/sink.h"
#include "output/output.h"

struct sink *text_sink_create(const struct config *config, struct output *output);

/* -ff: each thread's lines go to FILE.TID. The first failure is left in *error. */
struct sink *text_files_create(const struct config *config, struct error *error);

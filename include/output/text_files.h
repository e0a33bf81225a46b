/* -ff: one text sink and one file for each thread. */
#pragma once

#include "model/config.h"
#include "model/sink.h"

/* Each thread's lines go to FILE.TID. The first failure is left in *error. */
struct sink *text_files_create(const struct config *config, struct error *error);

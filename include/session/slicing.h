/* Turns the options that slice a replay into times on its clock. */
#pragma once

#include "recording/series.h"

/* Sets config->filter.slice.text, which is to be freed. It reads the recordings if it must. */
bool slicing_resolve(struct config *config, struct series *series, struct error *error);

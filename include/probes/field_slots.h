/*
 * Sites share an event only if their records look alike, and the kernel takes a tenth of a second
 * to turn each event off. They share an exit only if they fetch the same there. This gives the
 * fields of many different functions a few common layouts.
 */
#pragma once

#include "base/text.h"

/*
 * Renames and widens fields that no filter names, and adds copies of the fetch filler until they
 * have this many words. Appends the slots for the site's description.
 */
void field_slots_apply(char **fields, unsigned words, const char *filler, struct text *slots);

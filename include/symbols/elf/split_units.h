/*
 * Private to src/symbols/elf/: gives a skeleton unit the rest of its debug info, from a .dwo file
 * or a .dwp package. libdw must never be asked for a split unit in another way, as it would then
 * open whatever the skeleton names.
 */
#pragma once

#include "symbols/elf/debug.h"

/* Once the DWARF is loaded. path is the image's, beside which a package may lie. */
void split_units_begin(struct image_debug *debug, const char *path);
/* If the unit is a skeleton whose split unit can be found, replaces it by that. */
void split_units_follow(struct image_debug *debug, Dwarf_Die *unit);
void split_units_free(struct image_debug *debug);

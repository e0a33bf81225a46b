/*
 * Sites share an event only if their records look alike, and the kernel takes a tenth of a second
 * to turn each event off. This gives the fields of many different functions a few common layouts.
 */
#pragma once

/*
 * Renames, widens and pads the fields of a site that has no filter; either list may be NULL.
 * Returns the slots for its description.
 */
char *field_slots_apply(char **entry_fields, char **return_fields);

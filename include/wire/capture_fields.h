/* The names of the fields in the events with which systrail captures memory through tracefs. */
#pragma once

#define CAPTURE_NR "nr"
#define CAPTURE_ADDRESS "at"
/* Strings that are empty unless the first and the last word of the data could be read. */
#define CAPTURE_FIRST_PROOF "p0"
#define CAPTURE_LAST_PROOF "p1"
#define CAPTURE_STRING "s"
#define CAPTURE_DATA "d" /* numbered from 0; of a string, its first byte */
#define CAPTURE_CODE "code"

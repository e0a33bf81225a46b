/* The names that can stand in a syscall's arguments: of arguments, members and constants. */
#pragma once

#include "syscalls/row.h"

/* member says that the item lies in a struct. Its type is NULL where a decoder prints it by hand.
 */
typedef void item_visitor(void *context, const struct item *item, bool member);

/* Visits the call's arguments for every command, and the members of what they point at. */
void vocabulary_items(const struct syscall *syscall, item_visitor *visit, void *context);
/* Visits the name of each constant, signal and error. Some come more than once. */
void vocabulary_constants(void (*visit)(void *context, const char *name), void *context);

/* The value of the table's constant with this name. */
bool constant_find(const struct constants *table, const char *name, uint64_t *value);
/* Whether just one constant of the table has this value; or among flags, this single bit. */
bool constant_stands_alone(const struct constants *table, uint64_t value, bool of_flags);

/*
 * A process that outlives systrail, however that ends. It restores the terminal if systrail could
 * not, and then copies the launched command's output to it for as long as there is a writer.
 */
#pragma once

#include "prompt/terminal.h"

/* The keeper begins once the returned descriptor closes; -1 on failure. */
int terminal_restorer_start(const struct terminal *terminal, int pty_master, struct error *error);

/*
 * A process that outlives systrail, however that ends. It restores the terminal if systrail could
 * not, and then copies the launched command's output to it for as long as there is a writer.
 */
#pragma once

#include "prompt/terminal.h"

/*
 * Forks that process. pty_master is where the command's output arrives. Returns a descriptor to
 * hold open: the process begins its work when that closes. -1 on failure.
 */
int terminal_restorer_start(const struct terminal *terminal, int pty_master, struct error *error);

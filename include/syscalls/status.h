/* What a call of the stat family returned, for those who do not print it. */
#pragma once

#include <sys/stat.h>

#include "model/call.h"

/* Reads the call's result at address as this build's struct. False if it was not captured. */
bool syscall_read_status(const struct call *call, uint64_t address, struct stat *status);

/* The lines that -e read and -e write put under a call. */
#pragma once

#include "model/call.h"

/* Appends nothing unless the call moved bytes through a descriptor that the style dumps. */
void dump_text(struct text *out, const struct call *call, const struct style *style);

/* How systrail's own instances and probes are told from others, in tracefs and in recordings. */
#pragma once

/* The name of an instance, and the group of its probes, begin with this. */
#define OWNER_PREFIX "systrail_"

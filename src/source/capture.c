#include "source/capture.h"

static void keep(struct capture *capture)
{
	(void)capture;
}

struct capture *no_capture(void)
{
	static const struct capture_ops ops = {.destroy = keep};
	static struct capture capture = {
		.ops = &ops, .start_flags = START_NAMES_AS_OPENED | START_NO_KERNEL_COPIES};

	return &capture;
}

/* Apart from the rest of code.h, as readers of an image need it before its symbols are known. */
#include "symbols/code.h"

const struct segment *code_segment(const struct image *image, uint64_t address)
{
	for (size_t i = 0; i < image->segment_count; i++)
		if (image->segments[i].executable &&
		    address - image->segments[i].address < image->segments[i].size)
			return &image->segments[i];
	return NULL;
}

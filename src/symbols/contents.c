#include "symbols/contents.h"

const uint8_t *image_bytes(const struct image *image, uint64_t address, size_t *size)
{
	for (size_t i = 0; i < image->segment_count; i++) {
		const struct segment *segment = &image->segments[i];
		uint64_t into = address - segment->address;

		if (into < segment->size) {
			*size = segment->size - into;
			return image->bytes + segment->offset + into;
		}
	}
	*size = 0;
	return NULL;
}

uint64_t image_word(const struct image *image, uint64_t address)
{
	size_t size;
	const uint8_t *bytes = image_bytes(image, address, &size);
	uint64_t word = 0;

	if (bytes && size >= image->machine->word)
		memcpy(&word, bytes, image->machine->word);
	return word;
}

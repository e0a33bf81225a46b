#include "probes/mapped_images.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "host/maps.h"
#include "host/proc.h"
#include "host/still_memory.h"
#include "symbols/code.h"

/* Each image holds descriptors, and a long build maps thousands of files. */
#define IMAGE_LIMIT 128
#define COPY_LIMIT 4096
#define COMPARED_BYTES 256

struct known_file {
	struct image *image; /* NULL if it could not be read */
};

/* Programs move their code to huge pages, and leave it at the address that it had. */
struct copied_code {
	struct mapping first; /* of the start of the original; it has no file if there is none */
	uint64_t bias;
};

static void free_file(void *item)
{
	struct known_file *file = item;

	if (file->image)
		image_close(file->image);
	free(file);
}

static void free_copy(void *item)
{
	free((void *)((struct copied_code *)item)->first.file);
	free(item);
}

void mapped_images_free(struct mapped_images *images)
{
	map_free(&images->files, free_file);
	map_free(&images->copies, free_copy);
	for (size_t i = 0; i < COUNT_OF(images->roots); i++)
		free(images->roots[i]);
}

void mapped_images_add_root(struct mapped_images *images, const char *root)
{
	for (size_t i = 0; i < COUNT_OF(images->roots) && images->roots[i]; i++)
		if (!strcmp(images->roots[i], root))
			return;
	char **place = &images->roots[images->root_count++ % COUNT_OF(images->roots)];

	free(*place);
	*place = xstrdup(root);
}

static bool is_other_root(const char *root)
{
	struct stat theirs;
	struct stat ours;

	return !stat(root, &theirs) && !stat("/", &ours) &&
	       (theirs.st_dev != ours.st_dev || theirs.st_ino != ours.st_ino);
}

static int try_root(const struct maps_entry *entry, char *candidate, char **root)
{
	int fd = is_other_root(candidate) ? maps_open_under(candidate, entry) : -1;

	free(*root);
	*root = candidate;
	return fd;
}

/* The process has gone, but its root folder may be known, or be that of another in its container.
 */
static int open_elsewhere(const struct mapped_images *images, const struct maps_entry *entry,
			  char **root)
{
	struct ids pids = {0};
	int fd = -1;

	for (size_t i = 0; fd < 0 && i < COUNT_OF(images->roots) && images->roots[i]; i++)
		fd = try_root(entry, xstrdup(images->roots[i]), root);
	if (fd < 0)
		proc_list(&pids, 0);
	for (size_t i = pids.count; fd < 0 && i--;)
		fd = try_root(entry, xasprintf("/proc/%d/root", pids.items[i]), root);
	free(pids.items);
	return fd;
}

static struct image *open_mapped(const struct mapped_images *images, int32_t pid,
				 const struct mapping *mapping)
{
	const struct mapped_file *mapped = mapping->file;
	struct maps_entry entry = {.start = mapping->start,
				   .end = mapping->end,
				   .inode = mapped->inode,
				   .path = mapped->path};
	int fd = mapped->inode ? maps_open(pid, &entry) : maps_copy_vdso(pid, &entry);
	char *root = xasprintf("/proc/%d/root", proc_living_thread(pid));

	if (fd < 0 && mapped->inode)
		fd = open_elsewhere(images, &entry, &root);
	struct image *image = fd < 0 ? NULL
				     : image_open(fd, mapped->path, is_other_root(root) ? root : "",
						  images->debuginfo, &(struct error){0});

	free(root);
	return image;
}

struct image *mapped_images_file(struct mapped_images *images, int32_t pid,
				 const struct mapping *mapping)
{
	const struct mapped_file *mapped = mapping->file;
	struct known_file *file = map_get(&images->files, mapped->key);

	if (!mapped->inode && strcmp(mapped->path, MAPPED_VDSO) != 0)
		return NULL;
	if (file && file->image && image_has_changed(file->image)) {
		free_file(map_remove(&images->files, mapped->key));
		file = NULL;
	}
	if (!file && images->files.count == IMAGE_LIMIT) {
		map_free(&images->files, free_file);
		images->files = (struct map){0};
	}
	if (!file) {
		file = xcalloc(1, sizeof(*file));
		file->image = open_mapped(images, pid, mapping);
		map_put(&images->files, mapped->key, file);
	}
	return file->image;
}

static bool has_same_code(const struct image *image, int32_t pid, uint64_t address, uint64_t bias)
{
	const struct segment *segment = code_segment(image, address - bias);
	uint8_t bytes[COMPARED_BYTES];

	if (!segment)
		return false;
	uint64_t skip = address - bias - segment->address;
	size_t size = still_memory_read_present(proc_living_thread(pid), address, bytes,
						MIN(sizeof(bytes), segment->size - skip));

	return size && !memcmp(bytes, image->bytes + segment->offset + skip, size);
}

static struct copied_code find_original(struct mapped_images *images, int32_t pid, uint64_t address)
{
	struct copied_code copy = {0};
	struct maps_entry entry;

	if (!maps_file_below(pid, address, &entry))
		return copy;
	copy.first = (struct mapping){entry.start, entry.end, 0,
				      mapped_file_create(entry.path, "", entry.inode, entry.start)};
	free((char *)entry.path);
	const struct image *image = mapped_images_file(images, pid, &copy.first);

	if (image && image->segment_count) {
		copy.bias = entry.start - (image->segments->address - image->segments->offset);
		if (has_same_code(image, pid, address, copy.bias))
			return copy;
	}
	free((void *)copy.first.file);
	return (struct copied_code){0};
}

static struct image *original_at(struct mapped_images *images, int32_t pid,
				 const struct mapping *mapping, uint64_t *address)
{
	uint64_t key = hash_number(
		hash_number(hash_number(HASH_START, (uint32_t)pid), mapping->start), mapping->end);
	struct copied_code *copy = map_get(&images->copies, key);

	if (!copy && images->copies.count == COPY_LIMIT) {
		map_free(&images->copies, free_copy);
		images->copies = (struct map){0};
	}
	if (!copy) {
		copy = xcalloc(1, sizeof(*copy));
		*copy = find_original(images, pid, *address);
		map_put(&images->copies, key, copy);
	}
	struct image *image =
		copy->first.file ? mapped_images_file(images, pid, &copy->first) : NULL;

	*address -= image ? copy->bias : 0;
	return image;
}

struct image *mapped_images_at(struct mapped_images *images, int32_t pid,
			       const struct mapping *mapping, uint64_t *address)
{
	struct image *image = mapped_images_file(images, pid, mapping);
	uint64_t offset = *address - mapping->start + mapping->offset;

	if (!image)
		return original_at(images, pid, mapping, address);
	for (size_t i = 0; i < image->segment_count; i++) {
		const struct segment *segment = &image->segments[i];

		if (segment->executable && offset - segment->offset <= segment->size) {
			*address = offset - segment->offset + segment->address;
			return image;
		}
	}
	return NULL;
}

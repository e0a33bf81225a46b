#include "source/bpf/ring_maps.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#define RING_SIZE_MIN ((uint64_t)4 * CAPTURE_RECORD_MAX)
#define RING_SIZE_MAX (UINT64_C(1) << 30)

static uint64_t round_up_to_power(uint64_t value)
{
	uint64_t power = 1;

	while (power < value)
		power *= 2;
	return power;
}

static int create_ring(uint32_t size)
{
	return bpf_map_create(BPF_MAP_TYPE_RINGBUF, "ring", 0, 0, size, NULL);
}

static void *add_ring(void *context)
{
	struct ring_maker *ring = context;
	uint32_t index = (uint32_t)(ring - ring->all->rings);

	ring->fd = create_ring(ring->all->size);
	if (ring->fd < 0 || bpf_map_update_elem(ring->all->fd, &index, &ring->fd, BPF_ANY))
		ring->error = errno;
	return NULL;
}

/* A CPU beyond the count, such as one that comes online later, shares a ring. */
bool ring_maps_begin(struct ring_maps *maps, uint64_t size_for_each_cpu)
{
	uint64_t cpus = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
	uint64_t count = MIN(round_up_to_power(cpus), CAPTURE_RINGS_MAX);
	uint64_t size = round_up_to_power(size_for_each_cpu * howmany(cpus, count));
	int model = create_ring((uint32_t)getpagesize());
	struct bpf_map_create_opts options = {sizeof(options), .inner_map_fd = (uint32_t)model};

	*maps = (struct ring_maps){
		-1, 0, (uint32_t)MIN(MAX(size, RING_SIZE_MIN), RING_SIZE_MAX), {{0}}};
	if (model < 0)
		return false;
	maps->fd = bpf_map_create(BPF_MAP_TYPE_ARRAY_OF_MAPS, "rings", sizeof(uint32_t),
				  sizeof(uint32_t), CAPTURE_RINGS_MAX, &options);
	close(model);
	while (maps->fd >= 0 && maps->count < count) {
		struct ring_maker *ring = &maps->rings[maps->count++];

		*ring = (struct ring_maker){maps, .fd = -1};
		int code = pthread_create(&ring->thread, NULL, add_ring, ring);

		ring->has_thread = !code;
		if (code)
			ring->error = code;
	}
	return maps->fd >= 0;
}

bool ring_maps_wait(struct ring_maps *maps)
{
	int error = 0;

	for (struct ring_maker *ring = maps->rings; ring < maps->rings + maps->count; ring++) {
		if (ring->has_thread)
			pthread_join(ring->thread, NULL);
		ring->has_thread = false;
		error = error ? error : ring->error;
	}
	errno = error;
	return !error;
}

void ring_maps_close(struct ring_maps *maps)
{
	ring_maps_wait(maps);
	for (uint32_t i = 0; i < maps->count; i++)
		if (maps->rings[i].fd >= 0)
			close(maps->rings[i].fd);
	if (maps->count)
		close(maps->fd);
	maps->count = 0;
}

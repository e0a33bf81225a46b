#include "source/bpf/large_maps.h"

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
	struct map_maker *ring = context;
	uint32_t index = (uint32_t)(ring - ring->all->rings);

	ring->fd = create_ring(ring->all->size);
	if (ring->fd < 0 || bpf_map_update_elem(ring->all->rings_fd, &index, &ring->fd, BPF_ANY))
		ring->error = errno;
	return NULL;
}

static void *make_threads(void *context)
{
	struct map_maker *array = context;
	struct bpf_map_create_opts options = {sizeof(options), .map_flags = BPF_F_MMAPABLE};

	array->fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, "threads", sizeof(uint32_t),
				   sizeof(struct thread_block), THREAD_IDS / THREADS_PER_BLOCK,
				   &options);
	array->error = array->fd < 0 ? errno : 0;
	return NULL;
}

static void begin(struct map_maker *maker, const struct large_maps *all, void *(*make)(void *))
{
	*maker = (struct map_maker){all, .fd = -1};
	int code = pthread_create(&maker->thread, NULL, make, maker);

	maker->has_thread = !code;
	if (code)
		maker->error = code;
}

static bool wait_for(struct map_maker *maker)
{
	if (maker->has_thread)
		pthread_join(maker->thread, NULL);
	maker->has_thread = false;
	errno = maker->error;
	return !maker->error;
}

/* A CPU beyond the count, such as one that comes online later, shares a ring. */
bool large_maps_begin(struct large_maps *maps, uint64_t size_for_each_cpu)
{
	uint64_t cpus = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
	uint64_t count = MIN(round_up_to_power(cpus), CAPTURE_RINGS_MAX);
	uint64_t size = round_up_to_power(size_for_each_cpu * howmany(cpus, count));
	int model = create_ring((uint32_t)getpagesize());
	struct bpf_map_create_opts options = {sizeof(options), .inner_map_fd = (uint32_t)model};

	*maps = (struct large_maps){.size = (uint32_t)MIN(MAX(size, RING_SIZE_MIN), RING_SIZE_MAX)};
	if (model < 0)
		return false;
	maps->rings_fd = bpf_map_create(BPF_MAP_TYPE_ARRAY_OF_MAPS, "rings", sizeof(uint32_t),
					sizeof(uint32_t), CAPTURE_RINGS_MAX, &options);
	close(model);
	if (maps->rings_fd < 0)
		return false;
	begin(&maps->threads, maps, make_threads);
	while (maps->count < count)
		begin(&maps->rings[maps->count++], maps, add_ring);
	return true;
}

bool large_maps_wait_for_threads(struct large_maps *maps)
{
	return wait_for(&maps->threads);
}

bool large_maps_wait(struct large_maps *maps)
{
	for (uint32_t i = 0; i < maps->count; i++)
		if (!wait_for(&maps->rings[i]))
			return false;
	return true;
}

static void discard(struct map_maker *maker)
{
	wait_for(maker);
	if (maker->fd >= 0)
		close(maker->fd);
}

void large_maps_close(struct large_maps *maps)
{
	if (!maps->count)
		return;
	while (maps->count)
		discard(&maps->rings[--maps->count]);
	discard(&maps->threads);
	close(maps->rings_fd);
}

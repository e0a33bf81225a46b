/* Keeps losing its CPU inside calls on a BPF map, to a child that makes numbered calls. */
#include <linux/bpf.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "contend.h"

static char value[1 << 20];
static int map;

static void busy(void)
{
	uint32_t key = 0;
	union bpf_attr update = {
		.map_fd = (uint32_t)map, .key = (uintptr_t)&key, .value = (uintptr_t)value};

	syscall(SYS_bpf, BPF_MAP_UPDATE_ELEM, &update, sizeof(update));
}

static void urgent(int step)
{
	pid_t child = step % 10 ? -1 : fork();

	if (!child)
		_exit(7);
	waitpid(child, NULL, 0);
	syscall(SYS_fchdir, 1000 + step);
}

int main(void)
{
	union bpf_attr create = {.map_type = BPF_MAP_TYPE_ARRAY,
				 .key_size = sizeof(uint32_t),
				 .value_size = sizeof(value),
				 .max_entries = 1};

	/* Before Linux 5.11 the map counts as locked memory. */
	setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){2 * sizeof(value), 2 * sizeof(value)});
	map = (int)syscall(SYS_bpf, BPF_MAP_CREATE, &create, sizeof(create));
	if (map < 0)
		err(1, "bpf");
	/* systrail needs a moment to notice a new user of BPF. */
	usleep(300000);
	contend(busy, urgent);
}

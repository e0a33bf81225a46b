/* Where pages live, and sets of nodes and of CPUs. */
#include "family.h"

#include <linux/futex.h>
#include <linux/kcmp.h>
#include <linux/mempolicy.h>

#define NO_PID 0x7ffffff0

static void policies(void)
{
	static const unsigned long counts[] = {0, 1, 2, 33, 34, 65, 66, 129, 130, 4000};
	unsigned long *nodes = fill(at_edge(16), 16);
	char *page = at_edge(1);

	for (size_t i = 0; i < COUNT(counts); i++) {
		SYS(mbind, 1, WILD, i | MPOL_F_STATIC_NODES, nodes, counts[i], JUNK(i));
		SYS(set_mempolicy, JUNK(i | MPOL_MODE_FLAGS), nodes, counts[i]);
		SYS(migrate_pages, NO_PID, counts[i], nodes, NULL);
	}
	SYS(mbind, 1, 1, JUNK(MPOL_BIND), EDGE(long, 1), 2, 0);
	SYS(set_mempolicy, 0x10001, EDGE(long, 0), 2);
	SYS(get_mempolicy, at_edge(sizeof(int)), at_edge(128), 1025, NULL, 0);
	SYS(get_mempolicy, at_edge(sizeof(int)), NULL, 0, page, MPOL_F_ADDR | MPOL_F_NODE);
	SYS(get_mempolicy, page, nodes, 0, NULL, WILD);
	for (unsigned long count = 0; count < 4; count++) {
		void *pages = copy_to_edge((void *[]){page, NULL}, 2 * sizeof(void *));

		SYS(move_pages, 0, count, pages, NULL, at_edge(2 * sizeof(int)), 0);
		SYS(move_pages, NO_PID, count, pages, fill(at_edge(8), 8), page, MPOL_MF_MOVE);
	}
}

static void residence(void)
{
	size_t page = (size_t)getpagesize();
	char *area =
		mmap(NULL, 40 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(area, 40 * page, MADV_NOHUGEPAGE);
	area[page] = 1;
	SYS(mincore, area, 0, at_edge(1));
	SYS(mincore, area, 2 * page + 1, at_edge(3));
	SYS(mincore, area, 40 * page, at_edge(40));
	SYS(mincore, area + 1, page, at_edge(1));
	for (int advice = 0; advice < 27; advice++)
		SYS(madvise, 1, 0, JUNK(advice));
	for (int bit = 0; bit < 32; bit++) {
#ifdef __NR_mmap2
		SYS(mmap2, 0, 0, 1U << bit, 1U << bit, -1, 1U << bit);
#else
		SYS(mmap, 0, 0, 1U << bit, 1U << bit, -1, 1U << bit);
#endif
		SYS(memfd_create, NULL, 1U << bit);
		SYS(swapon, "", 1U << bit);
	}
#ifdef __i386__
	SYS(mmap, copy_to_edge((long[]){0, 0, PROT_READ, MAP_SHARED, -1, 8192}, 6 * sizeof(long)));
#endif
}

static void processors(void)
{
	static const size_t sizes[] = {0, 1, 4, 8, 12, 128, 136, 1024};

	for (size_t i = 0; i < COUNT(sizes); i++) {
		uint8_t *set = at_edge(sizes[i] + 8);

		set[0] = 5;
		set[sizes[i] ? sizes[i] - 1 : 0] |= 0x80;
		SYS(sched_setaffinity, NO_PID, JUNK(sizes[i]), set);
		SYS(sched_getaffinity, 0, sizes[i], set);
	}
}

static void futexes(void)
{
	struct futex_waitv *waiters = fill(at_edge(2 * sizeof(*waiters)), 2 * sizeof(*waiters));

	waiters[0] = (struct futex_waitv){.val = 1, .flags = FUTEX_32 | FUTEX_PRIVATE_FLAG};
	for (unsigned count = 0; count < 4; count++)
		SYS(futex_waitv, waiters, JUNK(count), 1, EDGE(struct wide_time, 1LL << 40, -1),
		    count);
	for (int operation = 0; operation < 15; operation++) {
		SYS(futex, 1, JUNK(operation), WILD, EDGE(struct time, 1, 2), 1, WILD);
		SYS(futex, 1, operation | FUTEX_PRIVATE_FLAG | FUTEX_CLOCK_REALTIME, 0, NULL, NULL,
		    -1);
		SYS(futex, 1, operation | FUTEX_CLOCK_REALTIME, 0, NULL, NULL, 0x77000000);
	}
	SYS(get_robust_list, 0, at_edge(sizeof(long)), at_edge(sizeof(long)));
	for (int type = 0; type <= KCMP_TYPES; type++)
		SYS(kcmp, NO_PID, NO_PID, type, JUNK(1), EDGE(struct kcmp_epoll_slot, 3, -1U, 5));
}

int main(void)
{
	become_nobody();
	policies();
	residence();
	processors();
	futexes();
	return 0;
}

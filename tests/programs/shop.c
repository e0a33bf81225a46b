/* The program of docs/debugging.md. It is slow, it can hang, and it can lose track of its stock. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

static pthread_mutex_t stock_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t till_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold;
static volatile int stock = 10;
static volatile unsigned result;
static int requests[2], replies[2];

static NOINLINE unsigned checksum(unsigned rounds)
{
	unsigned sum = result;

	while (rounds--)
		sum = sum * sum + rounds;
	return sum;
}

static NOINLINE void check_order(void)
{
	result = checksum(2000000);
}

static NOINLINE void price_order(void)
{
	unsigned price = checksum(4000000);

	for (unsigned rule = 0; rule < 3000000; rule++)
		price = price * price + rule;
	result = price;
}

static NOINLINE void make_token(void)
{
	static char token[1 << 19];

	if (getrandom(token, sizeof(token), 0) < 0)
		abort();
}

static NOINLINE void charge_card(int order)
{
	if (write(requests[1], &order, sizeof(order)) < 0 ||
	    read(replies[0], &order, sizeof(order)) < 0)
		abort();
}

static void *bank(void *unused)
{
	prctl(PR_SET_NAME, "bank");
	for (int order; read(requests[0], &order, sizeof(order)) > 0;) {
		usleep(order == 7 ? 200000 : 5000);
		if (write(replies[1], &order, sizeof(order)) < 0)
			abort();
	}
	return unused;
}

static NOINLINE void serve(int orders)
{
	pthread_t thread;

	if (pipe(requests) || pipe(replies) || pthread_create(&thread, NULL, bank, NULL))
		abort();
	for (int order = 0; order < orders; order++) {
		check_order();
		price_order();
		make_token();
		charge_card(order);
	}
	close(requests[1]);
	pthread_join(thread, NULL);
}

static NOINLINE void sell(void)
{
	pthread_mutex_lock(&stock_lock);
	pthread_barrier_wait(&both_hold);
	pthread_mutex_lock(&till_lock);
	stock--;
}

static void *refund(void *unused)
{
	prctl(PR_SET_NAME, "refunds");
	pthread_mutex_lock(&till_lock);
	pthread_barrier_wait(&both_hold);
	pthread_mutex_lock(&stock_lock);
	stock++;
	return unused;
}

static NOINLINE void take_item(void)
{
	stock--;
}

static void *audit(void *unused)
{
	prctl(PR_SET_NAME, "audit");
	stock = -1;
	return unused;
}

int main(int argc, char **argv)
{
	const char *scene = argc > 1 ? argv[1] : "";
	pthread_t thread;

	if (!strcmp(scene, "refund")) {
		pthread_barrier_init(&both_hold, NULL, 2);
		pthread_create(&thread, NULL, refund, NULL);
		sell();
	} else if (!strcmp(scene, "audit")) {
		take_item();
		pthread_create(&thread, NULL, audit, NULL);
		pthread_join(thread, NULL);
		take_item();
	} else {
		serve(*scene ? atoi(scene) : 50);
	}
	return 0;
}

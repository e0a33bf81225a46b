/* Static markers with each kind of operand, and one behind a semaphore. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the header's switch */
#define _SDT_HAS_SEMAPHORES 1
#include <string.h>
#include <sys/sdt.h>

#define SEMAPHORE(name) \
	__attribute__((section(".probes"))) volatile unsigned short shop_##name##_semaphore

SEMAPHORE(open);
SEMAPHORE(sale);
SEMAPHORE(audit);
__attribute__((section(".probes"))) volatile unsigned short till_price_semaphore;
int stock[3] = {7, 8, 9};

__attribute__((noinline)) static void sell(const char *item, signed char change,
					   unsigned short count, long *total)
{
	STAP_PROBE6(shop, sale, item, change, count, *total, stock[1], -42);
	stock[1] += (int)strlen(item);
}

static const int prices[1000] = {5, 6, -7, [999] = 8};
static const int *volatile price_list = prices;

__attribute__((noinline)) static void quote(const int *list, long item)
{
	STAP_PROBE1(till, price, list[item]);
}

int main(int argc, char **argv)
{
	long total = -5000000000L * argc;

	STAP_PROBE(shop, open);
	sell("tea", (signed char)-argc, (unsigned short)(65000 + argc), &total);
	sell(argc > 1 ? argv[1] : "coffee", (signed char)argc, (unsigned short)argc, &total);
	if (shop_audit_semaphore)
		STAP_PROBE1(shop, audit, shop_sale_semaphore);
	quote(price_list, argc + 1);
	quote(price_list, 1000 - argc);
	return 0;
}

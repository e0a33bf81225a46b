// Unwinds through the C library by exceptions and by the end of a thread. It waits for a line.
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <pthread.h>
#include <unistd.h>

#define APART extern "C" __attribute__((noipa))

static std::mutex ledger;

APART int awk_compare(const void *, const void *)
{
	throw 7;
}

APART int awk_catch()
{
	int list[] = {2, 1};

	try {
		qsort(list, 2, sizeof(*list), awk_compare);
	} catch (int) {
	}
	return list[0];
}

APART void *awk_thread(void *is_cancelled)
{
	std::lock_guard<std::mutex> hold(ledger);

	if (is_cancelled) {
		pthread_cancel(pthread_self());
		sleep(100);
	}
	pthread_exit(nullptr);
}

APART void awk_end_thread(void *is_cancelled)
{
	pthread_t thread;

	pthread_create(&thread, nullptr, awk_thread, is_cancelled);
	pthread_join(thread, nullptr);
	puts(ledger.try_lock() ? "free" : "still locked");
	ledger.unlock();
}

int main()
{
	char byte;

	if (read(0, &byte, 1) < 0)
		return 1;
	printf("caught %d\n", awk_catch());
	awk_end_thread(nullptr);
	awk_end_thread(&byte);
	return 5;
}

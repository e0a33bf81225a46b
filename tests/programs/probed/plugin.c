/* A library that a program loads while it runs. */
#include <unistd.h>

int plugin_work(int value);

static int hidden_helper(int value)
{
	return value + (getppid() < 0);
}

int plugin_work(int value)
{
	return 2 * hidden_helper(value);
}

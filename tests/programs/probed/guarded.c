/* Functions with a stack protector. The last call overwrites its canary. */
#include <setjmp.h>
#include <string.h>

#define APART __attribute__((noipa))

int sum(int number);
void fill(char *buffer, int size);
void leave(void);
int escape(int number);

static jmp_buf back;

APART void fill(char *buffer, int size)
{
	memset(buffer, 1, size == 100 ? 32 : 1);
	if (size == 1)
		buffer[0] = (char)(1 + sum(0));
}

APART int sum(int number)
{
	char buffer[16];

	if (number < 0)
		return -1;
	fill(buffer, number);
	return buffer[0];
}

APART void leave(void)
{
	longjmp(back, 1);
}

APART int escape(int number)
{
	leave();
	return number;
}

int main(void)
{
	sum(-1);
	sum(1);
	if (!setjmp(back))
		escape(7);
	sum(0);
	return sum(100) + 1;
}

/* Calls into the C library: in a row, with a callback, and with a jump out. */
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int compare(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b) > 0;
}

int main(int argc, char **argv)
{
	const char *words[] = {"pear", "fig"};
	static jmp_buf state;
	static volatile size_t length;

	for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left; left--)
		length += strlen(*argv);
	(void)getenv("WORD");
	(void)getppid();
	(void)getuid();
	qsort(words, 2, sizeof(*words), compare);
	if (!setjmp(state))
		longjmp(state, 1);
	return write(-1, words[0], strlen(words[0])) != -1;
}

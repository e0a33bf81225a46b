/*
 * A target for the prompt. Usage: ticker quiet|chatty|rude|flood [COUNT]
 * Each round calls tick() and closes the descriptor 1000 + its number, which numbers the trace.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct round {
	long number;
	const char *mode;
};

long tick(const struct round *round);

__attribute__((noinline)) long tick(const struct round *round)
{
	volatile long descriptor = 1000 + round->number;

	return close((int)descriptor);
}

int main(int argc, char **argv)
{
	struct round round = {.mode = argc > 1 ? argv[1] : "quiet"};
	long count = argc > 2 ? strtol(argv[2], NULL, 10) : 1000000000;

	for (; round.number < count; round.number++) {
		tick(&round);
		if (!strcmp(round.mode, "flood"))
			continue;
		if (!strcmp(round.mode, "chatty"))
			printf("round %ld on %s\n", round.number,
			       isatty(1) ? "a terminal" : "a file");
		if (!strcmp(round.mode, "rude"))
			fprintf(stderr, "\33[2J\33[H\33[?1049h\rrude %ld", round.number);
		usleep(50000);
	}
	return 0;
}

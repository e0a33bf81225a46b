/* Holds known values of every kind. Tests find lines by the marks in the comments. */
#include <stdbool.h>
#include <stdlib.h>

#ifdef __clang__
#define KEPT __attribute__((noinline))
#else
#define KEPT __attribute__((noipa))
#endif

enum colour {
	RED = -1,
	GREEN,
	BLUE = 7
};

struct point {
	int x;
	int y;
};

struct shape {
	char name[8];
	const char *label;
	struct point corners[3];
	union {
		long id;
		unsigned char bytes[4];
	};
	unsigned filled : 1;
	int depth : 5;
	enum colour colour : 4;
	double area;
	struct shape *next;
};

struct wide {
	long words[3];
};

volatile long sink;
int counter = 41;
short grid[2][3] = {{1, 2, 3}, {4, 5, -6}};
static char motto[] = "onward";

KEPT long scalars(int number, unsigned char byte, char letter, bool flag, enum colour colour,
		  const char *text, long seventh, short eighth)
{
	sink = number + byte + letter + flag + colour + (text ? *text : 0) + seventh + eighth;
	return -sink;
}

KEPT int mixed(double ratio, struct point at, struct wide wide, int last)
{
	sink = (long)ratio + at.x + at.y + wide.words[2];
	return last + 1;
}

KEPT struct wide widen(int seed)
{
	return (struct wide){{seed, sink, seed}};
}

KEPT const char *describe(const struct shape *shape)
{
	sink = motto[sink & 3]++ - counter;
	return shape ? shape->label : NULL;
}

KEPT void note(long value)
{
	sink = value;
}

static inline __attribute__((always_inline)) void twice(int value)
{
	note(value); /* in twice */
	note(-value);
}

KEPT int sum(int count)
{
	int total = 0;
	int early = (int)sink;

	note(early); /* uses early */
	for (int i = 0; i < count; i++) {
		total += i * i + (int)sink;
		note(total); /* in loop */
	}
	twice(count);
	twice(total);
	note(0);
	return total; /* at end */
}

int main(int argc, char **argv)
{
	struct shape last = {.name = "last", .label = "tail\n"};
	struct shape first = {
		.name = {'e', 'i', 'g', 'h', 't', 'c', 'h', 'r'},
		.label = "head",
		.corners = {{1, 2}, {3, 4}, {5, -6}},
		.id = 0x04030201,
		.filled = 1,
		.depth = -3,
		.colour = BLUE,
		.area = 2.5,
		.next = &last,
	};

	(void)argv;
	scalars(-5, 200, 'q', true, RED, "hello", 1000000007, -8);
	scalars(5, 0, '\n', false, (enum colour)3, NULL, 0, 0);
	mixed(1.5, (struct point){-1, -2}, (struct wide){{7, 8, 9}}, 11);
	sink = widen(12).words[1];
	sink = (long)describe(&first);
	sink = (long)describe(NULL);
	note(0);
	sink = sum(argc + 3);
	return 0;
}

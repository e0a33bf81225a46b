// Each way in which C++ passes something that the source does not show.
#include <string>
#include <string_view>

#define KEPT __attribute__((noinline))
#define USE(value) ({ asm volatile("" : : "g"(&(value)) : "memory"); })

struct Base {
	int id = 1;
};
struct Shape : virtual Base {
	int sides;
	KEPT Shape(int count) : sides(count)
	{
		USE(count);
	}
};
struct Square : Shape {
	Square() : Shape(4)
	{
	}
};

struct Owner {
	long held = 7;
	KEPT ~Owner()
	{
		USE(held);
	}
};
struct Heir : Owner {
};
struct Pinned {
	long held = 5;
	Pinned() = default;
	Pinned(const Pinned &) = delete;
};
struct Empty {
};
struct Emptier : Empty {
};
struct Pair {
	int low, high;
	long third;
};
struct Mixed {
	double weight;
	long count;
};
struct Big {
	long first, second, third;
};

KEPT void take(Heir heir, Pinned pinned, Emptier nothing, long after)
{
	USE(heir), USE(pinned), USE(nothing), USE(after);
}

KEPT void spread(Pair pair, Big big, Mixed mixed, long after)
{
	USE(pair), USE(big), USE(mixed), USE(after);
}

KEPT Big make_big(long seed)
{
	return {seed, seed + 1, seed + 2};
}
KEPT Pair make_pair(int seed)
{
	return {seed, seed + 1, seed + 2};
}
KEPT Mixed make_mixed(long seed)
{
	return {0.5, seed};
}

KEPT std::string greet(const std::string &name, std::string_view title, std::string suffix)
{
	return std::string(title) + " " + name + suffix;
}

int main()
{
	Square square;
	Shape triangle(3);

	take(Heir(), Pinned(), Emptier(), 8);
	spread({1, 2, 3}, {4, 5, 6}, {0.5, 7}, 8);
	Big big = make_big(10);
	Pair pair = make_pair(20);
	Mixed mixed = make_mixed(30);
	std::string text = greet("Ada Lovelace of London", std::string_view("Drive", 2), "!");

	USE(big), USE(pair), USE(mixed), USE(text);
}

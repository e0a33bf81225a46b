// Overloads, templates, a very long name, and an exception that unwinds probed frames.
#include <stdexcept>
#include <utility>
#include <vector>

#ifdef __clang__
#define KEPT __attribute__((noinline))
#else
#define KEPT __attribute__((noipa))
#endif

volatile int sink;

struct Base {
	int inherited = 3;
};

struct Owner {
	int held;
	~Owner()
	{
		sink = held;
	}
};

struct Garbage : Base {
	int own = 4;

	KEPT int func(int number)
	{
		return sink = number + own;
	}

	KEPT int func(const char *text)
	{
		return sink = *text + inherited;
	}
};

namespace deep
{
template <typename T> KEPT int measure(const T &items)
{
	return sink = (int)items.size();
}

KEPT int take(Owner owner, int after)
{
	return sink = owner.held + after;
}

KEPT int thrower(int value)
{
	if (value > 0)
		throw std::runtime_error("positive");
	return sink = value;
}

KEPT int relay(int value)
{
	return thrower(value);
}

KEPT int catcher(int value)
{
	try {
		return relay(value);
	} catch (const std::exception &) {
		return 99;
	}
}
} // namespace deep

template <int... N> struct Many : std::vector<int> {
};

template <int... N> Many<N...> many(std::integer_sequence<int, N...>)
{
	return {};
}

int main(int argc, char **argv)
{
	Garbage garbage;

	garbage.func(argc + 4);
	garbage.func(argv[argc - 1]);
	deep::measure(std::vector<int>(argc + 1));
	deep::measure(many(std::make_integer_sequence<int, 400>()));
	deep::take(Owner{argc + 5}, argc + 6);
	return deep::catcher(argc) != 99 || deep::catcher(-argc) != -argc;
}

#include "output/wait_text.h"

#include "base/escape.h"
#include "output/reports/grid.h"

static void put_waker(struct text *out, const struct wait_split *wait)
{
	if (wait->waker_tid < 0 && !*wait->waker_comm)
		return;
	text_put(out, ", woken by ");
	if (!wait->waker_tid) {
		text_put(out, "an interrupt");
		return;
	}
	escape_name(out, wait->waker_comm);
	if (wait->waker_tid > 0) {
		text_put(out, *wait->waker_comm ? " tid " : "tid ");
		text_int(out, wait->waker_tid);
	}
}

static void put_blocked(struct text *out, const struct wait_split *wait)
{
	text_put(out, "; blocked ");
	text_duration(out, wait->blocked_ns);
	if (wait->longest_ns < wait->blocked_ns) {
		text_put(out, ", longest ");
		text_duration(out, wait->longest_ns);
	}
	if (wait->blocked_in) {
		text_put(out, " in ");
		escape_name(out, wait->blocked_in);
	}
	put_waker(out, wait);
}

void wait_text(struct text *out, const struct wait_split *wait)
{
	if (!wait->known)
		return;
	text_put(out, " [running ");
	text_duration(out, wait->running_ns);
	if (wait->blocked_ns)
		put_blocked(out, wait);
	if (wait->runnable_ns) {
		text_put(out, "; waiting for a CPU ");
		text_duration(out, wait->runnable_ns);
	}
	if (wait->unseen_ns) {
		text_put(out, "; not seen ");
		text_duration(out, wait->unseen_ns);
	}
	text_char(out, ']');
}

#include "prompt/pace.h"

#include <sys/param.h>

#include "base/units.h"

#define WINDOW_MIN ((size_t)512)
#define WINDOW_START ((size_t)2048)
#define WINDOW_MAX ((size_t)32768)
#define FRAME_NS (10 * NS_PER_MS)
/* The most that our output should add to the delay of an echo. */
#define LAG_NS (60 * NS_PER_MS)
/* A terminal that never answers gets this much in each frame. */
#define MUTE_BUDGET ((size_t)8192)
#define MUTE_FRAME_NS (40 * NS_PER_MS)

void pace_init(struct pace *pace, uint64_t now)
{
	*pace = (struct pace){.window = WINDOW_START, .asked_at = now};
}

uint64_t pace_answer_deadline(const struct pace *pace)
{
	if (!pace->asked_at)
		return 0;
	return pace->asked_at + (pace->quickest ? 5 * NS_PER_SEC : 700 * NS_PER_MS);
}

uint64_t pace_next_frame(const struct pace *pace)
{
	if (pace->asked_at && pace->sent >= pace->window)
		return MAX(pace_answer_deadline(pace), pace->frame_at + MUTE_FRAME_NS);
	return pace->frame_at + FRAME_NS;
}

size_t pace_budget(const struct pace *pace, uint64_t now)
{
	if (now < pace_next_frame(pace))
		return 0;
	if (!pace->asked_at)
		return pace->window;
	return pace->sent < pace->window ? pace->window - pace->sent : MUTE_BUDGET;
}

bool pace_count(struct pace *pace, size_t bytes, uint64_t now)
{
	pace->frame_at = now;
	pace->sent += bytes;
	if (pace->asked_at || pace->sent < MIN(pace->window / 2, WINDOW_START / 2))
		return false;
	pace->asked_at = now;
	pace->sent_first = pace->sent;
	return true;
}

static void note_answer(struct pace *pace, uint64_t now)
{
	if (!pace->asked_at)
		return;

	uint64_t took = MAX(now - pace->asked_at, 1);

	if (!pace->quickest || took < pace->quickest)
		pace->quickest = took;

	uint64_t lag = took - pace->quickest;

	if (lag > LAG_NS)
		pace->window = MAX(pace->window / 2, WINDOW_MIN);
	else if (lag < LAG_NS / 2 && pace->sent_first >= pace->window / 2)
		pace->window = MIN(pace->window * 2, WINDOW_MAX);
	pace->sent -= pace->sent_first;
	pace->asked_at = 0;
}

size_t pace_take_answers(struct pace *pace, struct text *input, uint64_t now)
{
	const size_t size = strlen(PACE_ANSWER);
	char *answer;

	while (input->len && (answer = memmem(input->data, input->len, PACE_ANSWER, size))) {
		input->len -= size;
		memmove(answer, answer + size, input->len - (size_t)(answer - input->data));
		note_answer(pace, now);
	}
	if (now >= pace_answer_deadline(pace))
		return input->len;
	for (size_t part = MIN(size - 1, input->len); part; part--)
		if (!memcmp(input->data + input->len - part, PACE_ANSWER, part))
			return input->len - part;
	return input->len;
}

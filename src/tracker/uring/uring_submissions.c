#include "tracker/uring/uring_submissions.h"

#include <linux/io_uring.h>
#include <stdlib.h>

#include "syscalls/uring.h"

static uint64_t key_of(uint64_t ring, uint64_t user_data)
{
	uint64_t mixed = ring * UINT64_C(0x9e3779b97f4a7c15);

	return (mixed ^ mixed >> 29) * UINT64_C(0xbf58476d1ce4e5b9) + user_data;
}

void submissions_add(struct submissions *submissions, struct submission *submission)
{
	uint64_t key = key_of(submission->ring, submission->uring.entry.user_data);
	struct namesakes *namesakes = map_get(&submissions->by_data, key);

	if (!namesakes) {
		namesakes = xcalloc(1, sizeof(*namesakes));
		namesakes->key = key;
		TAILQ_INIT(&namesakes->submissions);
		map_put(&submissions->by_data, key, namesakes);
	}
	TAILQ_INSERT_TAIL(&namesakes->submissions, submission, by_data);
	submission->namesakes = namesakes;
	if (submission->request)
		map_put(&submissions->by_request, submission->request, submission);
}

static void free_if_unused(struct submissions *submissions, struct namesakes *namesakes)
{
	if (TAILQ_EMPTY(&namesakes->submissions) && !namesakes->given_up)
		free(map_remove(&submissions->by_data, namesakes->key));
}

void submissions_remove(struct submissions *submissions, struct submission *submission)
{
	if (submission->request)
		map_remove(&submissions->by_request, submission->request);
	TAILQ_REMOVE(&submission->namesakes->submissions, submission, by_data);
	free_if_unused(submissions, submission->namesakes);
}

struct submission *submissions_of_request(const struct submissions *submissions, uint64_t request)
{
	return request ? map_get(&submissions->by_request, request) : NULL;
}

struct namesakes *submissions_of_data(const struct submissions *submissions, uint64_t ring,
				      uint64_t user_data)
{
	return map_get(&submissions->by_data, key_of(ring, user_data));
}

static bool can_post(const struct submission *submission, uint32_t flags)
{
	if (submission->call->nr == URING_NOTIFICATION || flags & IORING_CQE_F_NOTIF)
		return submission->call->nr == URING_NOTIFICATION && flags & IORING_CQE_F_NOTIF;
	return !(flags & IORING_CQE_F_MORE) ||
	       submission->operation->habits & (URING_REPEATABLE | URING_ZERO_COPY);
}

struct submission *namesakes_choose(const struct namesakes *namesakes, uint32_t completion_flags)
{
	struct submission *chosen = NULL;
	struct submission *submission;

	if (!namesakes || namesakes->given_up)
		return NULL;
	TAILQ_FOREACH(submission, &namesakes->submissions, by_data)
	{
		if (!can_post(submission, completion_flags))
			continue;
		if (chosen)
			return NULL;
		chosen = submission;
	}
	return chosen;
}

void namesakes_count_off(struct submissions *submissions, struct namesakes *namesakes)
{
	namesakes->given_up -= namesakes->given_up > 0;
	free_if_unused(submissions, namesakes);
}

void submissions_free(struct submissions *submissions)
{
	map_free(&submissions->by_request, NULL);
	map_free(&submissions->by_data, free);
	*submissions = (struct submissions){0};
}

/* Pages, the merge and the spool. */
#include <errno.h>
#include <kbuffer.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stream/merge.h"
#include "stream/spool.h"
#include "wire/page.h"

#include <cmocka.h>

static void add_word(struct text *page, uint32_t word)
{
	text_add(page, &word, sizeof(word));
}

static void begin_page(struct text *page, uint64_t time)
{
	page->len = 0;
	text_add(page, &time, sizeof(time));
	text_repeat(page, '\0', sizeof(uint64_t));
}

static void add_record(struct text *page, uint32_t delta, uint64_t payload)
{
	add_word(page, delta << TYPE_BITS | sizeof(payload) / 4);
	text_add(page, &payload, sizeof(payload));
}

static void end_page(struct text *page, uint64_t flags)
{
	uint64_t commit = (page->len - PAGE_HEADER_SIZE) | flags;

	memcpy(page->data + sizeof(uint64_t), &commit, sizeof(commit));
}

static void a_loss_is_seen_behind_a_time_extend_and_padding_is_skipped(void **state)
{
	struct text page = {0};
	struct page_cursor cursor;
	struct record record;
	uint64_t count = 77;

	(void)state;
	begin_page(&page, 1000);
	add_word(&page, 5 << TYPE_BITS | KBUFFER_TYPE_TIME_EXTEND);
	add_word(&page, 1);
	add_word(&page, 30 << TYPE_BITS | KBUFFER_TYPE_PADDING);
	add_word(&page, 8);
	add_word(&page, 0);
	add_record(&page, 2, 42);
	end_page(&page, COMMIT_LOST | COMMIT_COUNT_STORED);
	text_add(&page, &count, sizeof(count));

	page_open(&cursor, (const uint8_t *)page.data, page.len);
	assert_true(cursor.lost);
	assert_int_equal(cursor.lost_count, 77);
	assert_true(page_next(&cursor, &record));
	assert_int_equal(record.time, 1000 + (1U << DELTA_BITS) + 5 + 30 + 2);
	assert_int_equal(cursor.padding_time, 30);
	assert_int_equal(record.data[0], 42);
	assert_false(page_next(&cursor, &record));
	text_free(&page);
}

static void no_record_of_a_random_page_leaves_it(void **state)
{
	unsigned short seed[3] = {7, 8, 9};
	struct page_cursor cursor;
	struct record record;
	uint8_t page[256];
	size_t records = 0;

	(void)state;
	for (int round = 0; round < 5000; round++) {
		for (size_t i = 0; i < sizeof(page); i++)
			page[i] = (uint8_t)nrand48(seed);
		page_open(&cursor, page, sizeof(page));
		for (; page_next(&cursor, &record); records++)
			assert_true(record.data >= page &&
				    record.data + record.size <= page + sizeof(page));
	}
	assert_true(records > 0);
}

struct delivery {
	struct text order;
	uint64_t last;
};

static void deliver(void *context, const struct record *record)
{
	struct delivery *delivery = context;

	assert_true(record->time >= delivery->last);
	delivery->last = record->time;
	text_add(&delivery->order, record->data, sizeof(uint64_t));
}

static void advance(void *context, uint64_t time)
{
	assert_true(((struct delivery *)context)->last <= time);
}

/* The same records every time, with many ties, and a mark after every marks-th round. */
static struct text merge_rounds(int marks)
{
	enum {
		CPUS = 5,
		ROUNDS = 200,
		RECORDS = 6,
		ROUND_NS = 20
	};
	unsigned short seed[3] = {1, 1, 1};
	struct delivery delivery = {0};
	struct merge *merge = merge_create((struct record_sink){deliver, advance, &delivery});
	struct text page = {0};
	uint64_t serial = 0;

	for (uint64_t round = 0; round < ROUNDS; round++) {
		for (int cpu = 0; cpu < CPUS; cpu++) {
			uint64_t when = round * ROUND_NS + (uint64_t)nrand48(seed) % ROUND_NS;

			begin_page(&page, round * ROUND_NS);
			for (int i = 0; i < RECORDS; i++)
				add_record(&page, (uint32_t)nrand48(seed) % 4, serial++);
			end_page(&page, 0);
			merge_feed(
				merge,
				&(struct chunk){CHUNK_PAGE, (uint16_t)cpu, (uint32_t)page.len, 0},
				page.data);
			merge_feed(merge, &(struct chunk){CHUNK_NOTE, 1, sizeof(serial), when},
				   &serial);
			serial++;
		}
		if (round % (uint64_t)marks == 0)
			merge_feed(
				merge,
				&(struct chunk){.kind = CHUNK_MARK, .time = (round + 1) * ROUND_NS},
				NULL);
	}
	merge_feed(merge, &(struct chunk){.kind = CHUNK_MARK, .time = UINT64_MAX}, NULL);
	assert_int_equal(delivery.order.len, serial * sizeof(serial));
	merge_destroy(merge);
	text_free(&page);
	return delivery.order;
}

static void the_merged_order_does_not_depend_on_the_marks(void **state)
{
	struct text often = merge_rounds(1);
	struct text seldom = merge_rounds(37);

	(void)state;
	assert_memory_equal(often.data, seldom.data, often.len);
	text_free(&often);
	text_free(&seldom);
}

enum {
	BLOCKS = 400
};

static void *put_blocks(void *spool)
{
	struct text block = {0};

	for (int i = 0; i < BLOCKS; i++) {
		text_repeat(&block, (char)i, 1000 + (size_t)i);
		spool_put(spool, &block);
	}
	text_free(&block);
	spool_close(spool);
	return NULL;
}

static void take_blocks(struct spool *spool)
{
	struct text block = {0};
	int count = 0;

	while (!spool_is_done(spool)) {
		poll(&(struct pollfd){spool_fd(spool), POLLIN, 0}, 1, -1);
		for (; spool_take(spool, &block); count++) {
			assert_int_equal(block.len, 1000 + count);
			assert_int_equal(block.data[block.len - 1], (char)count);
		}
	}
	assert_int_equal(count, BLOCKS);
	text_free(&block);
}

static void blocks_keep_their_order_through_memory_and_the_file(void **state)
{
	struct error error;
	struct spool *spool = spool_create(UINT64_MAX, &error);

	(void)state;
	put_blocks(spool);
	take_blocks(spool);
	assert_int_equal(spool_trouble(spool), 0);
	spool_destroy(spool);
}

/* The disk space that the file takes, whose descriptor is given; -1 if it is closed. */
static int64_t mib_on_disk(int file)
{
	struct stat status;

	return fstat(file, &status) ? -1 : status.st_blocks * S_BLKSIZE >> 20;
}

static void the_file_gives_back_all_that_was_taken_and_is_closed_when_empty(void **state)
{
	struct error error;
	struct spool *spool = spool_create(UINT64_MAX, &error);
	struct text block = {0};
	int file = dup(spool_fd(spool));

	(void)state;
	/* The next descriptor to be opened gets this number. */
	close(file);
	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < 2000; i++) {
			text_repeat(&block, 'x', 10000);
			spool_put(spool, &block);
		}
		assert_in_range(mib_on_disk(file), 18, 32);
		for (int i = 0; i < 1999; i++)
			assert_true(spool_take(spool, &block));
		assert_in_range(mib_on_disk(file), 0, 2);
		assert_true(spool_take(spool, &block));
		assert_int_equal(block.len, 10000);
		assert_int_equal(mib_on_disk(file), -1);
		block.len = 0;
	}
	text_free(&block);
	spool_destroy(spool);
}

static void a_spool_with_no_place_for_its_file_waits_and_drops_nothing(void **state)
{
	struct error error;
	struct spool *spool = spool_create(UINT64_MAX, &error);
	pthread_t thread;

	(void)state;
	setenv("TMPDIR", "/no/such/place", 1);
	pthread_create(&thread, NULL, put_blocks, spool);
	while (!spool_trouble(spool))
		poll(NULL, 0, 1);
	take_blocks(spool);
	pthread_join(thread, NULL);
	assert_int_equal(spool_trouble(spool), ENOENT);
	spool_destroy(spool);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_loss_is_seen_behind_a_time_extend_and_padding_is_skipped),
		cmocka_unit_test(no_record_of_a_random_page_leaves_it),
		cmocka_unit_test(the_merged_order_does_not_depend_on_the_marks),
		cmocka_unit_test(blocks_keep_their_order_through_memory_and_the_file),
		cmocka_unit_test(the_file_gives_back_all_that_was_taken_and_is_closed_when_empty),
		cmocka_unit_test(a_spool_with_no_place_for_its_file_waits_and_drops_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* A replay must feed exactly what was recorded, and never what was not. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "recording/dat_header.h"
#include "recording/page_builder.h"
#include "recording/recorder.h"
#include "recording/replay.h"
#include "wire/note.h"

#undef fail
#include <cmocka.h>

#define CPUS 3

struct fixture {
	char path[64];
	struct text fed; /* chunks with their payloads */
	struct text replayed;
	struct error error;
};

static int set_up(void **state)
{
	struct fixture *fixture = xcalloc(1, sizeof(*fixture));

	*fixture = (struct fixture){.path = "/tmp/systrail-test-XXXXXX"};
	*state = fixture;
	return close(mkstemp(fixture->path));
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;

	unlink(fixture->path);
	text_free(&fixture->fed);
	text_free(&fixture->replayed);
	free(fixture);
	return 0;
}

static bool collect(void *context, const struct chunk *chunk, const void *payload)
{
	text_add(context, chunk, sizeof(*chunk));
	text_add(context, payload, chunk->size);
	return true;
}

static void feed(struct fixture *fixture, struct recorder *recorder, struct chunk chunk,
		 const void *payload)
{
	collect(&fixture->fed, &chunk, payload);
	recorder_feed(recorder, &chunk, payload);
}

static void random_page(struct page_builder *builder, unsigned *seed, uint64_t *time, size_t limit)
{
	uint8_t data[200];
	size_t fill = rand_r(seed) % 3 ? 300 : limit;

	page_builder_clear(builder);
	if (rand_r(seed) % 20 == 0)
		page_builder_lost(builder, *time, 5);
	while (!builder->closed && builder->page.len + sizeof(data) + PAGE_OVERHEAD < fill) {
		memset(data, rand_r(seed), sizeof(data));
		*time += rand_r(seed) % 50 ? (unsigned)rand_r(seed) % 1000 : UINT64_C(1) << 30;
		page_builder_record(builder, *time, data, 8 + (size_t)rand_r(seed) % 190);
	}
}

static struct recorder *record(struct fixture *fixture, unsigned seed, int rounds, size_t page_size)
{
	struct recorder *recorder = recorder_create(fixture->path, false, &fixture->error);
	struct page_builder builder = {0};
	uint64_t time = 1000;

	assert_non_null(recorder);
	assert_true(recorder_begin(recorder, &fixture->error));
	fixture->fed.len = 0;
	for (int i = 0; i < rounds; i++) {
		random_page(&builder, &seed, &time, page_size);
		feed(fixture, recorder,
		     (struct chunk){CHUNK_PAGE, (uint16_t)(rand_r(&seed) % CPUS),
				    (uint32_t)builder.page.len, 0},
		     builder.page.data);
		if (rand_r(&seed) % 4 == 0)
			feed(fixture, recorder, (struct chunk){CHUNK_NOTE, NOTE_SETTING, 9, time},
			     "trace=all");
		feed(fixture, recorder, (struct chunk){CHUNK_MARK, 0, 0, time}, NULL);
	}
	collect(&fixture->fed, &(struct chunk){.kind = CHUNK_MARK, .time = UINT64_MAX}, NULL);
	text_free(&builder.page);
	return recorder;
}

static enum replay_result replay(struct fixture *fixture)
{
	struct replay *replay = replay_open(fixture->path, &fixture->error);
	struct replay_consumer consumer = {collect, &fixture->replayed};

	fixture->replayed.len = 0;
	if (!replay)
		return REPLAY_DAMAGED;
	enum replay_result result = replay_run(replay, consumer, false, &fixture->error);

	replay_close(replay);
	return result;
}

static void assert_same_stream(const struct fixture *fixture)
{
	assert_int_equal(fixture->replayed.len, fixture->fed.len);
	assert_true(!memcmp(fixture->replayed.data, fixture->fed.data, fixture->fed.len));
}

static void a_finished_file_replays_the_same_chunks(void **state)
{
	struct fixture *fixture = *state;
	struct text file = {0};

	for (unsigned seed = 0; seed < 12; seed++) {
		assert_true(recorder_finish(record(fixture, seed, 200, (size_t)4096 << seed % 3),
					    &fixture->error));
		assert_true(file_read(&file, "%s", fixture->path));
		assert_memory_equal(file.data, DAT_MAGIC "6", sizeof(DAT_MAGIC "6"));
		assert_int_equal(replay(fixture), REPLAY_DONE);
		assert_same_stream(fixture);
	}
	text_free(&file);
}

static void an_open_journal_replays_up_to_its_last_mark(void **state)
{
	struct fixture *fixture = *state;
	struct recorder *recorder = record(fixture, 1, 50, 4096);

	assert_int_equal(replay(fixture), REPLAY_UNFINISHED);
	assert_same_stream(fixture);
	assert_true(recorder_finish(recorder, &fixture->error));
}

static void lookups_come_first(void **state)
{
	struct fixture *fixture = *state;
	struct recorder *recorder = record(fixture, 2, 10, 4096);
	struct text expected = {0};

	notes_post(recorder_lookups(recorder), NOTE_PROBE, "name", 4);
	assert_true(recorder_finish(recorder, &fixture->error));
	collect(&expected, &(struct chunk){CHUNK_NOTE, NOTE_PROBE, 4, 0}, "name");
	text_add(&expected, fixture->fed.data, fixture->fed.len);
	text_free(&fixture->fed);
	fixture->fed = expected;
	assert_int_equal(replay(fixture), REPLAY_DONE);
	assert_same_stream(fixture);
}

/* Returns how many pages came. Each must be one that was fed. */
static size_t assert_only_true_pages(const struct fixture *fixture)
{
	struct chunk chunk;
	size_t pages = 0;

	for (size_t at = 0; at < fixture->replayed.len; at += sizeof(chunk) + chunk.size) {
		memcpy(&chunk, fixture->replayed.data + at, sizeof(chunk));
		if (chunk.kind != CHUNK_PAGE)
			continue;
		assert_non_null(memmem(fixture->fed.data, fixture->fed.len,
				       fixture->replayed.data + at, sizeof(chunk) + chunk.size));
		pages++;
	}
	return pages;
}

static void flip_bytes(struct fixture *fixture, off_t from, size_t pages)
{
	int fd = open(fixture->path, O_RDWR);
	size_t noticed = 0;
	uint8_t byte;

	for (off_t at = from; pread(fd, &byte, 1, at) == 1; at += 53) {
		assert_int_equal(pwrite(fd, &(uint8_t){byte ^ 0x10}, 1, at), 1);
		enum replay_result result = replay(fixture);

		assert_in_range(assert_only_true_pages(fixture), pages - 1, pages);
		if (result == REPLAY_DONE)
			assert_same_stream(fixture);
		noticed += result == REPLAY_DAMAGED;
		assert_int_equal(pwrite(fd, &byte, 1, at), 1);
	}
	assert_true(noticed > 50);
	close(fd);
}

static void a_changed_byte_costs_one_page_at_most_and_is_told(void **state)
{
	struct fixture *fixture = *state;
	struct recorder *recorder = record(fixture, 3, 20, 4096);

	flip_bytes(fixture, sizeof(struct journal_header), 20);
	assert_true(recorder_finish(recorder, &fixture->error));
	flip_bytes(fixture, 1024, 20);
}

static void a_cut_file_gives_what_it_holds(void **state)
{
	struct fixture *fixture = *state;
	struct stat status;
	size_t before = 40;

	assert_true(recorder_finish(record(fixture, 4, 40, 4096), &fixture->error));
	assert_int_equal(stat(fixture->path, &status), 0);
	for (off_t size = status.st_size - 4096; size > 1024; size -= 997) {
		assert_int_equal(truncate(fixture->path, size), 0);
		assert_int_equal(replay(fixture), REPLAY_DAMAGED);
		assert_non_null(strstr(fixture->error.text, "cut short"));
		size_t pages = assert_only_true_pages(fixture);

		assert_true(pages <= before && (pages || size < status.st_size / 2));
		before = pages;
	}
}

static void a_failed_write_keeps_what_came_before(void **state)
{
	struct fixture *fixture = *state;
	struct rlimit old;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &old);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){30000, old.rlim_max});
	struct recorder *recorder = record(fixture, 5, 100, 4096);
	bool failed = recorder_failed(recorder);
	bool finished = recorder_finish(recorder, &fixture->error);

	setrlimit(RLIMIT_FSIZE, &old);
	assert_true(failed && !finished);
	assert_int_equal(replay(fixture), REPLAY_UNFINISHED);
	assert_true(fixture->replayed.len > 25000);
	assert_memory_equal(fixture->replayed.data, fixture->fed.data, 25000);
}

static void an_idle_trace_does_not_grow_and_an_old_file_turns_private(void **state)
{
	struct fixture *fixture = *state;
	struct stat status;

	assert_int_equal(chmod(fixture->path, 0666), 0);
	struct recorder *recorder = recorder_create(fixture->path, false, &fixture->error);

	assert_true(recorder_begin(recorder, &fixture->error));
	for (uint64_t time = 1; time < 10000; time++)
		recorder_feed(recorder, &(struct chunk){.kind = CHUNK_MARK, .time = time}, NULL);
	assert_int_equal(stat(fixture->path, &status), 0);
	assert_int_equal(status.st_size, sizeof(struct journal_header) + sizeof(struct entry));
	assert_int_equal(status.st_mode & 0777, 0600);
	assert_true(recorder_finish(recorder, &fixture->error));
}

static void joined_pages_keep_each_record_and_its_time(void **state)
{
	struct page_builder joined = {0};
	struct page_builder piece = {0};
	struct page_cursor cursor;
	struct record record;
	uint64_t count = 0;

	(void)state;
	for (uint64_t i = 0; i < 40; i++) {
		page_builder_clear(&piece);
		page_builder_record(&piece, UINT64_C(1) << i, &i, sizeof(i));
		assert_true(page_builder_join(&joined, (uint8_t *)piece.page.data, piece.page.len,
					      4096));
	}
	for (page_open(&cursor, (uint8_t *)joined.page.data, joined.page.len);
	     page_next(&cursor, &record); count++) {
		assert_int_equal(record.time, UINT64_C(1) << count);
		assert_memory_equal(record.data, &count, sizeof(count));
	}
	assert_int_equal(count, 40);
	page_builder_clear(&piece);
	page_builder_lost(&piece, UINT64_C(1) << 41, 3);
	assert_false(page_builder_join(&joined, (uint8_t *)piece.page.data, piece.page.len, 4096));
	text_free(&joined.page);
	text_free(&piece.page);
}

/* libtraceevent 1.7 follows a NULL pointer here. One that does not may be given the format. */
static void a_format_that_crashes_the_library_is_kept_from_the_tracker(void **state)
{
	static const char note[] = "system\0name: bad\nID: 1\nformat:\n"
				   "\tfield:int a;\toffset:0;\tsize:4;\tsigned:1;\n\n"
				   "\tfield:int b;\toffset:4;\tsize:4;\tsigned:1;\n\n"
				   "print fmt: \"%d\", REC->none[0]], REC->b\n";
	struct fixture *fixture = *state;
	struct recorder *recorder = record(fixture, 6, 3, 4096);
	struct tep_handle *tep = tep_alloc();

	recorder_feed(recorder, &(struct chunk){CHUNK_NOTE, NOTE_FORMAT, sizeof(note), 1}, note);
	assert_true(recorder_finish(recorder, &fixture->error));
	enum replay_result result = replay(fixture);
	const char *format = memmem(fixture->replayed.data, fixture->replayed.len, "name: bad", 9);

	assert_int_equal(assert_only_true_pages(fixture), 3);
	assert_int_equal(result, format ? REPLAY_DONE : REPLAY_DAMAGED);
	if (format)
		tep_parse_event(tep, format, strlen(format), "system");
	tep_free(tep);
}

static void a_newer_version_is_refused_by_number(void **state)
{
	struct fixture *fixture = *state;
	const struct journal_header header = {JOURNAL_MAGIC, 7};
	int fd = open(fixture->path, O_WRONLY);

	assert_true(file_write_all(fd, &header, sizeof(header)));
	close(fd);
	assert_null(replay_open(fixture->path, &fixture->error));
	assert_non_null(strstr(fixture->error.text, "version 7"));
}

#define WITH_FILE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FILE(a_finished_file_replays_the_same_chunks),
		WITH_FILE(an_open_journal_replays_up_to_its_last_mark),
		WITH_FILE(lookups_come_first),
		WITH_FILE(a_changed_byte_costs_one_page_at_most_and_is_told),
		WITH_FILE(a_cut_file_gives_what_it_holds),
		WITH_FILE(a_failed_write_keeps_what_came_before),
		WITH_FILE(an_idle_trace_does_not_grow_and_an_old_file_turns_private),
		WITH_FILE(a_format_that_crashes_the_library_is_kept_from_the_tracker),
		WITH_FILE(a_newer_version_is_refused_by_number),
		cmocka_unit_test(joined_pages_keep_each_record_and_its_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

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
#include "recording/packing.h"
#include "recording/recorder.h"
#include "recording/replay.h"
#include "wire/note.h"

#undef fail
#include <cmocka.h>
#include <event-parse.h>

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
	if (payload)
		text_add(context, payload, chunk->size);
	return true;
}

static void feed(struct fixture *fixture, struct recorder *recorder, struct chunk chunk,
		 const void *payload)
{
	collect(&fixture->fed, &chunk, payload);
	recorder_feed(recorder, &chunk, payload);
}

/* Events, with some long pauses between them. */
static void random_records(struct text *out, unsigned *seed, uint64_t *time, size_t limit)
{
	size_t fill = rand_r(seed) % 3 ? 300 : limit;

	for (out->len = 0; out->len < fill;) {
		uint16_t size = (uint16_t)(8 + 8 * (rand_r(seed) % 24));

		*time += rand_r(seed) % 50 ? (unsigned)rand_r(seed) % 1000 : UINT64_C(1) << 30;
		text_add(out,
			 &(struct capture_record){
				 *time, 0, size, sizeof(struct capture_record) + size,
				 (uint16_t)(rand_r(seed) % CPUS), .kind = EVENT_STOP},
			 sizeof(struct capture_record));
		text_repeat(out, (char)rand_r(seed), size);
	}
}

static struct recorder *record(struct fixture *fixture, unsigned seed, int rounds,
			       size_t chunk_size)
{
	struct recorder *recorder = recorder_create(fixture->path, false, &fixture->error);
	struct text records = {0};
	uint64_t time = 1000;

	assert_non_null(recorder);
	assert_true(recorder_begin(recorder, &fixture->error));
	fixture->fed.len = 0;
	for (int i = 0; i < rounds; i++) {
		random_records(&records, &seed, &time, chunk_size);
		feed(fixture, recorder, (struct chunk){CHUNK_RECORDS, 0, (uint32_t)records.len, 0},
		     records.data);
		if (rand_r(&seed) % 4 == 0)
			feed(fixture, recorder, (struct chunk){CHUNK_NOTE, NOTE_SETTING, 9, time},
			     "trace=all");
		feed(fixture, recorder, (struct chunk){CHUNK_MARK, 0, 0, time}, NULL);
	}
	collect(&fixture->fed, &(struct chunk){.kind = CHUNK_MARK, .time = UINT64_MAX}, NULL);
	text_free(&records);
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

	recorder_feed(recorder, &(struct chunk){ENTRY_LOOKUP, NOTE_PROBE, 4, 0}, "name");
	assert_true(recorder_finish(recorder, &fixture->error));
	collect(&expected, &(struct chunk){CHUNK_NOTE, NOTE_PROBE, 4, 0}, "name");
	text_add(&expected, fixture->fed.data, fixture->fed.len);
	text_free(&fixture->fed);
	fixture->fed = expected;
	assert_int_equal(replay(fixture), REPLAY_DONE);
	assert_same_stream(fixture);
}

/* Returns how many chunks of records came. Each must be one that was fed. */
static size_t assert_only_true_chunks(const struct fixture *fixture)
{
	struct chunk chunk;
	size_t chunks = 0;

	for (size_t at = 0; at < fixture->replayed.len; at += sizeof(chunk) + chunk.size) {
		memcpy(&chunk, fixture->replayed.data + at, sizeof(chunk));
		if (chunk.kind != CHUNK_RECORDS)
			continue;
		assert_non_null(memmem(fixture->fed.data, fixture->fed.len,
				       fixture->replayed.data + at, sizeof(chunk) + chunk.size));
		chunks++;
	}
	return chunks;
}

static void flip_bytes(struct fixture *fixture, off_t from, size_t chunks)
{
	int fd = open(fixture->path, O_RDWR);
	size_t noticed = 0;
	uint8_t byte;

	for (off_t at = from; pread(fd, &byte, 1, at) == 1; at += 53) {
		assert_int_equal(pwrite(fd, &(uint8_t){byte ^ 0x10}, 1, at), 1);
		enum replay_result result = replay(fixture);

		assert_in_range(assert_only_true_chunks(fixture), chunks - 1, chunks);
		if (result == REPLAY_DONE)
			assert_same_stream(fixture);
		noticed += result == REPLAY_DAMAGED;
		assert_int_equal(pwrite(fd, &byte, 1, at), 1);
	}
	assert_true(noticed > 50);
	close(fd);
}

static off_t first_entry(const struct fixture *fixture)
{
	struct window file = {.fd = open(fixture->path, O_RDONLY)};
	struct journal_option option;

	file.end = (uint64_t)lseek(file.fd, 0, SEEK_END);
	assert_true(dat_header_find_journal(&file, &option));
	text_free(&file.buffer);
	close(file.fd);
	return (off_t)(option.extent.offset + sizeof(struct journal_header));
}

static void a_changed_byte_costs_one_chunk_at_most_and_is_told(void **state)
{
	struct fixture *fixture = *state;
	struct recorder *recorder = record(fixture, 3, 20, 4096);

	flip_bytes(fixture, sizeof(struct journal_header), 20);
	assert_true(recorder_finish(recorder, &fixture->error));
	flip_bytes(fixture, first_entry(fixture), 20);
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
		size_t chunks = assert_only_true_chunks(fixture);

		assert_true(chunks <= before && (chunks || size < status.st_size / 2));
		before = chunks;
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

static void keep_record(void *context, const struct record *record)
{
	text_add(context, &record->time, sizeof(record->time));
	text_add(context, &record->cpu, sizeof(record->cpu));
	text_char(context, (char)record->kind);
	/* The size in a head is only that of one part. */
	size_t skip = record->kind == RECORD_EVENT ? sizeof(struct capture_record) : 0;

	text_add(context, record->data + skip, record->size - skip);
}

static void records_of_any_size_come_back_as_they_were_packed(void **state)
{
	struct fixture *fixture = *state;
	struct unpacker unpacker = {.out = {keep_record, NULL, &fixture->replayed}};
	struct packer packer = {.out = {unpacker_feed, &unpacker}};
	struct capture_record *event = xcalloc(1, (size_t)4 << 20);
	unsigned seed = 1;

	for (uint64_t time = 1; time < 200; time++) {
		size_t size = sizeof(struct event_entry) + ((size_t)8 << rand_r(&seed) % 19);

		memset(event, (int)time, size);
		*event = (struct capture_record){time, .cpu = time % CPUS, .kind = EVENT_ENTRY};
		struct record record = record_of_event(event, size);

		if (time % 3 == 0) {
			record.kind = RECORD_TRACEFS;
			record.size -= time % 8;
		}
		keep_record(&fixture->fed, &record);
		packer_add(&packer, &record);
	}
	packer_flush(&packer, 0);
	assert_same_stream(fixture);
	packer_free(&packer);
	unpacker_free(&unpacker);
	free(event);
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

	assert_int_equal(assert_only_true_chunks(fixture), 3);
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
		WITH_FILE(a_changed_byte_costs_one_chunk_at_most_and_is_told),
		WITH_FILE(a_cut_file_gives_what_it_holds),
		WITH_FILE(a_failed_write_keeps_what_came_before),
		WITH_FILE(an_idle_trace_does_not_grow_and_an_old_file_turns_private),
		WITH_FILE(a_format_that_crashes_the_library_is_kept_from_the_tracker),
		WITH_FILE(a_newer_version_is_refused_by_number),
		WITH_FILE(records_of_any_size_come_back_as_they_were_packed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

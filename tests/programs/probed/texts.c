/* Strings and buffers of every awkward length and place. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct session {
	int id;
	const char *user;
	char code[4];
	unsigned used;
};

static void query(const char *sql, struct session *session)
{
	(void)sql, (void)session;
}

static void send_bytes(const void *buffer, int size, struct session *session)
{
	(void)buffer, (void)size, (void)session;
}

static char sql[6000];

static void lengths(void)
{
	for (size_t length = 4000; length < 4200; length++) {
		memset(sql, 'S', length);
		query(sql, &(struct session){42, sql, "abc", 0});
	}
}

static void places(void)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	char *end = (char *)mmap(NULL, 2 * page, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) +
		    page;

	mprotect(end, page, PROT_NONE);
	memcpy(end - 12, "at the edge", 12);
	query(end - 12, &(struct session){1, end - 3, {'f', 'u', 'l', 'l'}, 'X'});
	query(sql, &(struct session){0, NULL, "", 0});
	query(end, (struct session *)end);
}

static void filters(void)
{
	static const struct {
		size_t padding;
		const char *end;
	} texts[] = {{0, "DROP"}, {300, "DROP"}, {300, "KEEP"}, {5000, "KEEP"}};

	for (int i = 0; i < 4; i++) {
		memset(sql, 'S', texts[i].padding);
		memcpy(sql + texts[i].padding, texts[i].end, strlen(texts[i].end) + 1);
		query(sql, &(struct session){.id = i});
	}
}

static void buffers(void)
{
	send_bytes("one\0two and more", 7, &(struct session){.used = 2});
	send_bytes(sql, 5000, &(struct session){.used = 0});
	send_bytes(NULL, 3, NULL);
}

int main(int argc, char **argv)
{
	const char *scene = argc > 1 ? argv[1] : "";

	if (!strcmp(scene, "lengths"))
		lengths();
	else if (!strcmp(scene, "places"))
		places();
	else if (!strcmp(scene, "filters"))
		filters();
	else
		buffers();
	return 0;
}

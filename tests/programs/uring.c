/* Uses io_uring through its raw interface. Each scene checks its own results. */
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/io_uring.h>
#include <poll.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "contend.h"

#define ENTRIES 16
/* A scene whose completion never comes must still end. */
#define PATIENCE_S 30
#define ADDRESS(pointer) ((uintptr_t)(pointer))
#define QUEUE(opcode_, user_data_, ...) \
	queue((struct io_uring_sqe){ \
		.opcode = IORING_OP_##opcode_, .user_data = (user_data_), __VA_ARGS__})

static struct {
	int fd;
	struct io_uring_params params;
	char *queues;
	struct io_uring_sqe *entries;
	unsigned queued;
} ring;

static unsigned *word(unsigned offset)
{
	return (unsigned *)(ring.queues + offset);
}

static void open_ring(unsigned flags)
{
	ring.params = (struct io_uring_params){.flags = flags};
	ring.fd = (int)syscall(SYS_io_uring_setup, ENTRIES, &ring.params);
	if (ring.fd < 0)
		err(1, "io_uring_setup");
	ring.queues = mmap(NULL, ring.params.sq_off.array + ENTRIES * sizeof(unsigned),
			   PROT_READ | PROT_WRITE, MAP_SHARED, ring.fd, IORING_OFF_SQ_RING);
	ring.entries = mmap(NULL, ENTRIES * sizeof(*ring.entries), PROT_READ | PROT_WRITE,
			    MAP_SHARED, ring.fd, IORING_OFF_SQES);
}

/* The entries are used backwards, so a tracer has to follow the ring's array of indexes. */
static void queue(struct io_uring_sqe entry)
{
	unsigned tail = *word(ring.params.sq_off.tail);
	unsigned index = ENTRIES - 1 - tail % ENTRIES;

	ring.entries[index] = entry;
	word(ring.params.sq_off.array)[tail % ENTRIES] = index;
	__atomic_store_n(word(ring.params.sq_off.tail), tail + 1, __ATOMIC_RELEASE);
	ring.queued++;
}

static void enter(unsigned wanted)
{
	unsigned flags = (wanted ? IORING_ENTER_GETEVENTS : 0) |
			 (ring.params.flags & IORING_SETUP_SQPOLL ? IORING_ENTER_SQ_WAKEUP : 0);

	if (syscall(SYS_io_uring_enter, ring.fd, ring.queued, wanted, flags, NULL, 0) < 0)
		err(1, "io_uring_enter");
	ring.queued = 0;
}

/* Submits what is queued, and takes this many completions. Returns the last one's result. */
static int take(unsigned count)
{
	const struct io_uring_cqe *completions = (void *)word(ring.params.cq_off.cqes);
	unsigned *head = word(ring.params.cq_off.head);
	int result = 0;

	while (count--) {
		while (ring.queued ||
		       *head == __atomic_load_n(word(ring.params.cq_off.tail), __ATOMIC_ACQUIRE))
			enter(1);
		result = completions[*head % ring.params.cq_entries].res;
		__atomic_store_n(head, *head + 1, __ATOMIC_RELEASE);
	}
	return result;
}

static void expect(int result)
{
	int got = take(1);

	if (got != result)
		errx(1, "got %d in place of %d", got, result);
}

static void put(int fd, const char *text)
{
	if (write(fd, text, strlen(text)) < 0)
		err(1, "write");
}

/* Its ends are fd and the next one. */
static void pipe_at(int fd)
{
	int ends[2];

	if (pipe(ends) || dup2(ends[0], fd) < 0 || dup2(ends[1], fd + 1) < 0)
		err(1, "pipe");
	close(ends[0]);
	close(ends[1]);
}

static void files(void)
{
	char buffer[16] = "";
	struct iovec halves[] = {{buffer, 2}, {buffer + 2, 14}};
	struct statx status;

	QUEUE(OPENAT, 1, .fd = AT_FDCWD, .addr = ADDRESS("data"), .len = 0600,
	      .open_flags = O_RDWR | O_CREAT);
	int fd = take(1);

	QUEUE(WRITE, 2, .fd = fd, .addr = ADDRESS("hello"), .len = 5);
	expect(5);
	QUEUE(READ, 3, .fd = fd, .addr = ADDRESS(buffer), .len = 16, .off = 1,
	      .flags = IOSQE_ASYNC);
	expect(4);
	QUEUE(READV, 4, .fd = fd, .addr = ADDRESS(halves), .len = 2);
	expect(5);
	QUEUE(FSYNC, 5, .fd = fd, .fsync_flags = IORING_FSYNC_DATASYNC);
	expect(0);
	QUEUE(STATX, 6, .fd = AT_FDCWD, .addr = ADDRESS("data"), .len = STATX_SIZE,
	      .off = ADDRESS(&status));
	expect(0);
	QUEUE(READ, 7, .fd = fd, .addr = ADDRESS(buffer), .len = 1, .off = UINT64_C(1) << 33);
	expect(0);
	QUEUE(CLOSE, 8, .fd = fd);
	expect(0);
	QUEUE(OPENAT, 9, .fd = AT_FDCWD, .addr = ADDRESS("absent"));
	expect(-ENOENT);
	QUEUE(RENAMEAT, 10, .fd = AT_FDCWD, .addr = ADDRESS("data"), .len = AT_FDCWD,
	      .off = ADDRESS("moved"));
	expect(0);
	QUEUE(UNLINKAT, 11, .fd = AT_FDCWD, .addr = ADDRESS("moved"));
	expect(0);
}

/* Returns a listening socket, and its address on loopback. */
static int listen_here(struct sockaddr_in *address)
{
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(*address);

	*address = (struct sockaddr_in){AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	if (bind(fd, (struct sockaddr *)address, size) || listen(fd, 4) ||
	    getsockname(fd, (struct sockaddr *)address, &size))
		err(1, "listen");
	return fd;
}

static void sockets(void)
{
	struct sockaddr_in address;
	struct sockaddr_in peer;
	socklen_t size = sizeof(peer);
	int listener = listen_here(&address);
	int client = socket(AF_INET, SOCK_STREAM, 0);
	char buffer[8] = "pong";
	struct msghdr message = {.msg_iov = &(struct iovec){buffer, 4}, .msg_iovlen = 1};

	QUEUE(CONNECT, 1, .fd = client, .addr = ADDRESS(&address), .off = sizeof(address));
	expect(0);
	QUEUE(ACCEPT, 2, .fd = listener, .addr = ADDRESS(&peer), .off = ADDRESS(&size),
	      .accept_flags = SOCK_CLOEXEC);
	int server = take(1);

	QUEUE(SENDMSG, 3, .fd = server, .addr = ADDRESS(&message));
	expect(4);
	QUEUE(RECV, 4, .fd = client, .addr = ADDRESS(buffer), .len = 8);
	expect(4);
	QUEUE(SEND, 5, .fd = client, .addr = ADDRESS("ping"), .len = 4, .msg_flags = MSG_NOSIGNAL);
	expect(4);
	QUEUE(RECVMSG, 6, .fd = server, .addr = ADDRESS(&message));
	expect(4);
}

/* Three reads end in the opposite order. */
static void read_backwards(uint64_t step)
{
	static const char *const texts[] = {"a", "bb", "ccc"};
	char buffers[3][8];

	for (int i = 0; i < 3; i++) {
		pipe_at(20 + 2 * i);
		QUEUE(READ, 1 + i * step, .fd = 20 + 2 * i, .addr = ADDRESS(buffers[i]), .len = 8);
	}
	enter(0);
	for (int i = 3; i--;) {
		put(21 + 2 * i, texts[i]);
		expect(i + 1);
	}
}

static void backwards(void)
{
	read_backwards(1);
}

static void namesakes(void)
{
	read_backwards(0);
}

static void links(void)
{
	char buffer[8] = "stale";
	const struct __kernel_timespec soon = {.tv_nsec = 1000000};

	pipe_at(20);
	pipe_at(22);
	QUEUE(READ, 1, .fd = 20, .addr = ADDRESS(buffer), .len = 5, .flags = IOSQE_IO_LINK);
	QUEUE(WRITE, 2, .fd = 23, .addr = ADDRESS(buffer), .len = 5);
	enter(0);
	put(21, "fresh");
	take(2);
	QUEUE(FSYNC, 3, .fd = 99, .flags = IOSQE_IO_LINK);
	QUEUE(NOP, 4, .fd = 0);
	take(2);
	QUEUE(READ, 5, .fd = 20, .addr = ADDRESS(buffer), .len = 5, .flags = IOSQE_IO_LINK);
	QUEUE(LINK_TIMEOUT, 6, .addr = ADDRESS(&soon), .len = 1);
	take(2);
	QUEUE(POLL_ADD, 7, .fd = 20, .poll32_events = POLLIN);
	enter(0);
	/* It is refused, and has the user_data of one that is in flight. */
	queue((struct io_uring_sqe){.opcode = 200, .user_data = 7});
	expect(-EINVAL);
	QUEUE(ASYNC_CANCEL, 8, .addr = 7);
	take(2);
	QUEUE(READ, 9, .fd = 20, .addr = ADDRESS(buffer), .len = 5);
	enter(0);
}

/* The kernel has its own copy of the vector. */
static void reused(void)
{
	char buffer[8];
	char other[] = "other";
	struct iovec vector = {buffer, 8};

	pipe_at(20);
	QUEUE(READV, 1, .fd = 20, .addr = ADDRESS(&vector), .len = 1);
	enter(0);
	vector = (struct iovec){other, 5};
	put(21, "true");
	expect(4);

	struct msghdr message = {.msg_iov = &vector, .msg_iovlen = 1};
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_DGRAM, 0, ends))
		err(1, "socketpair");
	vector = (struct iovec){buffer, 8};
	QUEUE(RECVMSG, 2, .fd = ends[0], .addr = ADDRESS(&message), .len = 1);
	enter(0);
	vector = (struct iovec){other, 5};
	put(ends[1], "true");
	expect(4);
}

static void multishot(void)
{
	char byte;

	pipe_at(20);
	QUEUE(POLL_ADD, 1, .fd = 20, .poll32_events = POLLIN, .len = IORING_POLL_ADD_MULTI);
	enter(0);
	for (int i = 0; i < 3; i++) {
		put(21, "x");
		take(1);
		if (read(20, &byte, 1) != 1)
			err(1, "read");
	}
	QUEUE(POLL_REMOVE, 2, .addr = 1);
	take(2);
}

static void registered(void)
{
	int fds[] = {-1, open("first", O_WRONLY | O_CREAT, 0600)};

	if (syscall(SYS_io_uring_register, ring.fd, IORING_REGISTER_FILES, fds, 2))
		err(1, "io_uring_register");
	close(fds[1]);
	QUEUE(WRITE, 1, .fd = 1, .addr = ADDRESS("one"), .len = 3, .flags = IOSQE_FIXED_FILE);
	expect(3);
	QUEUE(OPENAT, 2, .fd = AT_FDCWD, .addr = ADDRESS("second"), .len = 0600,
	      .open_flags = O_WRONLY | O_CREAT, .file_index = 2, .flags = IOSQE_IO_LINK);
	QUEUE(WRITE, 3, .fd = 1, .addr = ADDRESS("two"), .len = 3, .flags = IOSQE_FIXED_FILE);
	take(2);
	QUEUE(CLOSE, 4, .file_index = 2);
	take(1);
}

/* What came with Linux 6.0. */
static void newer(void)
{
	static char buffers[2][8];
	struct sockaddr_in address;
	int listener = listen_here(&address);
	int client = socket(AF_INET, SOCK_STREAM, 0);

	QUEUE(ACCEPT, 1, .fd = listener, .ioprio = IORING_ACCEPT_MULTISHOT);
	enter(0);
	if (connect(client, (struct sockaddr *)&address, sizeof(address)))
		err(1, "connect");
	int server = take(1);

	QUEUE(PROVIDE_BUFFERS, 2, .fd = 2, .addr = ADDRESS(buffers), .len = 8, .buf_group = 5,
	      .off = 3, .flags = IOSQE_CQE_SKIP_SUCCESS);
	QUEUE(RECV, 3, .fd = server, .ioprio = IORING_RECV_MULTISHOT, .buf_group = 5,
	      .flags = IOSQE_BUFFER_SELECT);
	QUEUE(SEND_ZC, 4, .fd = client, .addr = ADDRESS("zero"), .len = 4);
	take(3);
	QUEUE(MSG_RING, 5, .fd = ring.fd, .len = 77, .off = 3);
	take(2);
	QUEUE(FSYNC, 6, .fd = 99, .flags = IOSQE_CQE_SKIP_SUCCESS);
	expect(-EBADF);
}

/* Twice as many completions as their queue holds. */
static void overflow(void)
{
	for (int i = 1; i <= 4 * ENTRIES; i++) {
		QUEUE(NOP, i, .fd = 0);
		if (i % ENTRIES == 0)
			enter(0);
	}
	take(4 * ENTRIES);
}

/* Each read returns as many bytes as its user_data says. */
static void flood(void)
{
	static char buffer[ENTRIES];
	int fd = open("/dev/zero", O_RDONLY);

	for (int round = 0; round < 2000; round++) {
		for (unsigned i = 1; i <= ENTRIES; i++)
			QUEUE(READ, i, .fd = fd, .addr = ADDRESS(buffer), .len = i);
		take(ENTRIES);
	}
}

/* Waits for a byte of its input. */
static void blocked(void)
{
	char byte;

	alarm(0);
	QUEUE(READ, 1, .fd = 0, .addr = ADDRESS(&byte), .len = 1, .off = UINT64_MAX);
	take(1);
	QUEUE(NOP, 2, .fd = 0);
	take(1);
}

/* Its operations stay in flight while a descriptor of theirs is replaced, and much time passes. */
static void overnight(void)
{
	static char text[5000], plain[1], fixed[1];

	memset(text, 'z', sizeof(text) - 1);
	pipe_at(10);
	pipe_at(12);
	if (syscall(SYS_io_uring_register, ring.fd, IORING_REGISTER_FILES, &(int){12}, 1))
		err(1, "io_uring_register");
	QUEUE(READ, 1, .fd = 10, .addr = ADDRESS(plain), .len = 1, .off = UINT64_MAX);
	QUEUE(READ, 2, .fd = 0, .addr = ADDRESS(fixed), .len = 1, .off = UINT64_MAX,
	      .flags = IOSQE_FIXED_FILE | IOSQE_IO_LINK);
	QUEUE(OPENAT, 3, .fd = AT_FDCWD, .addr = ADDRESS(text + 1000));
	enter(0);
	dup2(open("/dev/null", O_RDONLY), 10);
	for (int i = 0; i < 60; i++)
		usleep(10000);
	put(11, "a");
	expect(1);
	put(13, "b");
	take(2);
	close(10);
}

static void *run_files(void *unused)
{
	files();
	return unused;
}

static void in_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, run_files, NULL);
	pthread_join(thread, NULL);
}

static void do_nothing(void)
{
	QUEUE(NOP, 0);
	expect(0);
}

static void open_absent(int step)
{
	if (!step)
		open_ring(0);
	QUEUE(OPENAT, step, .fd = AT_FDCWD, .addr = ADDRESS("absent"));
	expect(-ENOENT);
}

static void contended(void)
{
	contend(do_nothing, open_absent);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{"files", files},	  {"sockets", sockets},	      {"backwards", backwards},
		{"namesakes", namesakes}, {"links", links},	      {"multishot", multishot},
		{"newer", newer},	  {"registered", registered}, {"overflow", overflow},
		{"flood", flood},	  {"blocked", blocked},	      {"thread", in_thread},
		{"reused", reused},	  {"contended", contended},   {"overnight", overnight},
	};

	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (strcmp(argv[1], scenes[i].name) != 0)
			continue;
		alarm(PATIENCE_S);
		open_ring(argc > 2 ? IORING_SETUP_SQPOLL : 0);
		scenes[i].play();
		return 0;
	}
	errx(2, "usage: uring SCENE [sqpoll]");
}

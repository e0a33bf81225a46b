/* The user's terminal: its modes, its size, and reads and writes that never wait. */
#pragma once

#include <sys/ioctl.h>
#include <termios.h>

#include "base/error.h"
#include "prompt/pace.h"

struct terminal {
	int fd;
	bool gone;
	struct termios usual;
	struct termios raw;
	struct winsize size;
	struct pace pace;
	struct text out; /* append here; terminal_write() sends it */
	struct text in;
	size_t key_count; /* the bytes at the start of in that are known to be keys */
};

/* The terminal on stdin. Its modes stay as they are until terminal_take(). */
bool terminal_open(struct terminal *terminal, struct error *error);
void terminal_close(struct terminal *terminal);
void terminal_take(struct terminal *terminal);
/* Sends all output, and waits for an answer that would else reach the shell as keys. */
void terminal_give_back(struct terminal *terminal);
void terminal_measure(struct terminal *terminal);

void terminal_read(struct terminal *terminal);
/* The next key's byte, or -1. */
int terminal_next_key(struct terminal *terminal);
/* Moves the cursor up, and clears each row that it comes to. */
void terminal_erase_above(struct terminal *terminal, size_t rows);
void terminal_write(struct terminal *terminal);
/* Waits until something is read or written, which gives true, or until the deadline. */
bool terminal_wait(struct terminal *terminal, uint64_t deadline);

/* A poll() timeout that ends no sooner than the deadline. */
int milliseconds_until(uint64_t deadline);

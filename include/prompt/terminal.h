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

/* Opens the terminal that is on stdin. Its modes stay as they are until terminal_take(). */
bool terminal_open(struct terminal *terminal, struct error *error);
/* Closes it and frees the buffers. It does not restore the modes. */
void terminal_close(struct terminal *terminal);
/* Switches to the raw modes, in which each key arrives at once and is not echoed. */
void terminal_take(struct terminal *terminal);
/*
 * Restores the usual modes. First it sends all output, and waits for any answer that is due, which
 * would else reach the shell as keys.
 */
void terminal_give_back(struct terminal *terminal);
/* Reads the size again. A terminal that has none counts as 80 by 24. */
void terminal_measure(struct terminal *terminal);

/* Reads what has been typed, if anything. Sets gone if the terminal has hung up. */
void terminal_read(struct terminal *terminal);
/* Takes the next byte that was typed, or returns -1 if there is none. */
int terminal_next_key(struct terminal *terminal);
/* Moves the cursor up, and clears each row that it comes to. */
void terminal_erase_above(struct terminal *terminal, size_t rows);
/* Sends as much of out as the terminal takes now. */
void terminal_write(struct terminal *terminal);
/* Waits until something has been read or written, which gives true, or until the deadline. */
bool terminal_wait(struct terminal *terminal, uint64_t deadline);

/* A poll() timeout that ends no sooner than the deadline. */
int milliseconds_until(uint64_t deadline);

/* The requests of terminals, and those that work on any descriptor. */
#include <asm/termios.h>
#include <linux/tty.h>

#include "syscalls/ioctls.h"

static CONSTANTS_OR(input_modes, NULL, IGNBRK, BRKINT, IGNPAR, PARMRK, INPCK, ISTRIP, INLCR, IGNCR,
		    ICRNL, IUCLC, IXON, IXANY, IXOFF, IMAXBEL, IUTF8);
static CONSTANTS_OR(output_modes, NULL, OPOST, OLCUC, ONLCR, OCRNL, ONOCR, ONLRET, OFILL, OFDEL);
static CONSTANTS_OR(control_modes, NULL, CSTOPB, CREAD, PARENB, PARODD, HUPCL, CLOCAL, CMSPAR,
		    CRTSCTS);
static CONSTANTS_OR(local_modes, NULL, ISIG, ICANON, XCASE, ECHO, ECHOE, ECHOK, ECHONL, NOFLSH,
		    IEXTEN, ECHOCTL, ECHOPRT, ECHOKE, FLUSHO, PENDIN, TOSTOP, EXTPROC);
static CONSTANTS(newline_delays, "NL", NL0, NL1);
static CONSTANTS(return_delays, "CR", CR0, CR1, CR2, CR3);
static CONSTANTS(tab_delays, "TAB", TAB0, TAB1, TAB2, XTABS);
static CONSTANTS(backspace_delays, "BS", BS0, BS1);
static CONSTANTS(vertical_tab_delays, "VT", VT0, VT1);
static CONSTANTS(form_feed_delays, "FF", FF0, FF1);
static CONSTANTS(character_sizes, "CS", CS5, CS6, CS7, CS8);
static CONSTANTS(speeds, "B", B38400, B0, B50, B75, B110, B134, B150, B200, B300, B600, B1200,
		 B1800, B2400, B4800, B9600, B19200, BOTHER, B57600, B115200, B230400, B460800,
		 B500000, B576000, B921600, B1000000, B1152000, B1500000, B2000000, B2500000,
		 B3000000, B3500000, B4000000);
static CONSTANTS_OR(shifts, NULL, IBSHIFT);
static CONSTANTS(disciplines, "N_", N_TTY, N_SLIP, N_MOUSE, N_PPP, N_STRIP, N_AX25, N_X25, N_6PACK,
		 N_MASC, N_R3964, N_PROFIBUS_FDL, N_IRDA, N_SMSBLOCK, N_HDLC, N_SYNC_PPP, N_HCI,
		 N_GIGASET_M101, N_SLCAN, N_PPS, N_V253, N_CAIF, N_GSM0710, N_TI_WL, N_TRACESINK,
		 N_TRACEROUTER, N_NCI, N_SPEAKUP, N_NULL);
static CONSTANTS(characters, "V", VINTR, VQUIT, VERASE, VKILL, VEOF, VTIME, VMIN, VSWTC, VSTART,
		 VSTOP, VSUSP, VEOL, VREPRINT, VDISCARD, VWERASE, VLNEXT, VEOL2);
static CONSTANTS(flow_actions, "TC", TCOOFF, TCOON, TCIOFF, TCION);
static CONSTANTS(queues, "TC", TCIFLUSH, TCOFLUSH, TCIOFLUSH);
static CONSTANTS(modem_lines, "TIOCM_", TIOCM_LE, TIOCM_DTR, TIOCM_RTS, TIOCM_ST, TIOCM_SR,
		 TIOCM_CTS, TIOCM_CAR, TIOCM_RNG, TIOCM_DSR, TIOCM_OUT1, TIOCM_OUT2, TIOCM_LOOP);

/* As in strace, a bar follows the last field even when no flag does. */
static void print_field(struct view *view, const struct constants *choices, uint64_t *modes,
			tcflag_t mask)
{
	print_choice(view, choices, *modes & mask);
	put(view, "|");
	*modes &= ~mask;
}

SHOW(show_modes)
{
	if (value)
		print_flags(view, item->constants, value);
}

SHOW(show_output_modes)
{
	print_field(view, &newline_delays, &value, NLDLY);
	print_field(view, &return_delays, &value, CRDLY);
	print_field(view, &tab_delays, &value, TABDLY);
	print_field(view, &backspace_delays, &value, BSDLY);
	print_field(view, &vertical_tab_delays, &value, VTDLY);
	print_field(view, &form_feed_delays, &value, FFDLY);
	show_modes(view, item, value);
}

SHOW(show_control_modes)
{
	print_field(view, &speeds, &value, CBAUD);
	if (value & CIBAUD) {
		print_choice(view, &speeds, (value & CIBAUD) >> IBSHIFT);
		put(view, "<<");
		print_choice(view, &shifts, IBSHIFT);
		put(view, "|");
		value &= ~CIBAUD;
	}
	print_field(view, &character_sizes, &value, CSIZE);
	show_modes(view, item, value);
}

SHOW(show_characters)
{
	for (unsigned i = 0; i < item->size; i++) {
		put(view, i ? ", [" : "[[");
		if (!constant_put_name(view->out, &characters, i))
			text_uint(view->out, i);
		print_hex(view, "]=", view->member[i]);
	}
	put(view, "]");
}

static void print_character(struct view *view, const void *bytes)
{
	print_quoted(view, bytes, 1, false);
}

static TEXT_TYPE(as_modes, show_modes);
static TEXT_TYPE(as_output_modes, show_output_modes);
static TEXT_TYPE(as_control_modes, show_control_modes);
static TEXT_TYPE(as_characters, show_characters);
static OBJECT(a_character, 1, print_character);
static SCALAR(some_modem_lines, 4, as_flags, .constants = &modem_lines);

#define MODES \
	MEMBER(c_iflag, as_modes, .constants = &input_modes), \
		MEMBER(c_oflag, as_output_modes, .constants = &output_modes), \
		MEMBER(c_cflag, as_control_modes, .constants = &control_modes), \
		MEMBER(c_lflag, as_modes, .constants = &local_modes), \
		ONE_OF(c_line, disciplines, DETAIL), MEMBER(c_cc, as_characters, DETAIL)
#define RECORD struct termio
static STRUCT(a_termio, MODES);
#undef RECORD
#define RECORD struct termios
static STRUCT(a_termios, MODES);
#undef RECORD
#define RECORD struct termios2
static STRUCT(a_termios2, MODES, UNSIGNED(c_ispeed, DETAIL), UNSIGNED(c_ospeed, DETAIL));
#undef RECORD
#define RECORD struct winsize
static STRUCT(a_window_size, UNSIGNED(ws_row), UNSIGNED(ws_col), UNSIGNED(ws_xpixel),
	      UNSIGNED(ws_ypixel));
#undef RECORD

static const struct variant cases[] = {
	GETS(TCGETS, a_termios),
	SETS(TCSETS, a_termios),
	SETS(TCSETSW, a_termios),
	SETS(TCSETSF, a_termios),
	GETS(TIOCGWINSZ, a_window_size),
	SETS(TIOCSWINSZ, a_window_size),
	GETS(FIONREAD, an_int),
	SETS(FIONBIO, an_int),
	SETS(FIOASYNC, an_int),
	CASE(FIOCLEX),
	CASE(FIONCLEX),
	GETS(TCGETS2, a_termios2),
	SETS(TCSETS2, a_termios2),
	SETS(TCSETSW2, a_termios2),
	SETS(TCSETSF2, a_termios2),
	GETS(TCGETA, a_termio),
	SETS(TCSETA, a_termio),
	SETS(TCSETAW, a_termio),
	SETS(TCSETAF, a_termio),
	GETS(TIOCGLCKTRMIOS, a_termios),
	SETS(TIOCSLCKTRMIOS, a_termios),
	GETS(TIOCGPGRP, an_int),
	SETS(TIOCSPGRP, an_int),
	GETS(TIOCGSID, an_int),
	CASE(TIOCSCTTY, INT(arg)),
	CASE(TIOCNOTTY),
	CASE(TIOCEXCL),
	CASE(TIOCNXCL),
	GETS(TIOCGEXCL, an_int),
	CASE(TIOCCONS),
	CASE(TIOCSBRK),
	CASE(TIOCCBRK),
	CASE(TIOCVHANGUP),
	CASE(TIOCSSERIAL),
	CASE(TCSBRK, INT(arg)),
	CASE(TCSBRKP, INT(arg)),
	CASE(TCXONC, LONG_CHOICE(arg, flow_actions)),
	CASE(TCFLSH, LONG_CHOICE(arg, queues)),
	GETS(TIOCOUTQ, an_int),
	SETS(TIOCSTI, a_character),
	GETS(TIOCGETD, an_int),
	SETS(TIOCSETD, an_int),
	SETS(TIOCPKT, an_int),
	GETS(TIOCGPTN, an_int),
	SETS(TIOCSPTLCK, an_int),
	GETS(TIOCGDEV, an_int),
	GETS(TIOCGSOFTCAR, an_int),
	SETS(TIOCSSOFTCAR, an_int),
	GETS(TIOCMGET, some_modem_lines),
	SETS(TIOCMSET, some_modem_lines),
	SETS(TIOCMBIS, some_modem_lines),
	SETS(TIOCMBIC, some_modem_lines),
};

REQUESTS(terminal_requests, cases);

/* A terminal's modes, in the kernel's own struct termios. */
#include <asm/termbits.h>
#include <linux/tty.h>

#include "syscalls/families.h"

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
static CONSTANTS(disciplines, "N_", N_TTY, N_SLIP, N_MOUSE, N_PPP);
static CONSTANTS(characters, "V", VINTR, VQUIT, VERASE, VKILL, VEOF, VTIME, VMIN, VSWTC, VSTART,
		 VSTOP, VSUSP, VEOL, VREPRINT, VDISCARD, VWERASE, VLNEXT, VEOL2);

struct mode_field {
	const struct constants *choices; /* NULL ends a list */
	tcflag_t mask;
};

static const struct mode_field no_fields[] = {{0}};
static const struct mode_field output_fields[] = {
	{&newline_delays, NLDLY},
	{&return_delays, CRDLY},
	{&tab_delays, TABDLY},
	{&backspace_delays, BSDLY},
	{&vertical_tab_delays, VTDLY},
	{&form_feed_delays, FFDLY},
	{0},
};
static const struct mode_field control_fields[] = {
	{&speeds, CBAUD}, {&character_sizes, CSIZE}, {0}};

static void print_modes(struct view *view, const char *label, const struct mode_field *fields,
			const struct constants *flags, tcflag_t modes)
{
	put(view, label);
	/* As in strace, a bar follows the last field even when no flag does. */
	for (const struct mode_field *field = fields; field->choices; field++) {
		print_choice(view, field->choices, modes & field->mask);
		put(view, "|");
		modes &= ~field->mask;
	}
	if (modes)
		print_flags(view, flags, modes);
}

static void print_termios(struct view *view, const void *bytes)
{
	struct termios modes;

	memcpy(&modes, bytes, sizeof(modes));
	print_modes(view, "{c_iflag=", no_fields, &input_modes, modes.c_iflag);
	print_modes(view, ", c_oflag=", output_fields, &output_modes, modes.c_oflag);
	print_modes(view, ", c_cflag=", control_fields, &control_modes, modes.c_cflag);
	print_modes(view, ", c_lflag=", no_fields, &local_modes, modes.c_lflag);
	if (view_abbreviated(view)) {
		put(view, ", ...}");
		return;
	}
	put(view, ", c_line=");
	print_choice(view, &disciplines, modes.c_line);
	for (unsigned i = 0; i < NCCS; i++) {
		put(view, i ? ", [" : ", c_cc=[[");
		if (!constant_put_name(view->out, &characters, i))
			text_uint(view->out, i);
		print_hex(view, "]=", modes.c_cc[i]);
	}
	put(view, "]}");
}

OBJECT(a_termios, sizeof(struct termios), print_termios);

/* The types whose value is all in a register or a member. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <time.h>

#include "model/descriptors.h"
#include "syscalls/view.h"
#include "wire/uring.h"

void print_address(struct view *view, uint64_t address)
{
	if (address)
		text_hex(view->out, address);
	else
		put(view, "NULL");
}

void print_choice(struct view *view, const struct constants *table, uint64_t value)
{
	constant_print(view->out, view->style->constants, constants_for(table, view->call->abi),
		       value);
}

void print_flags(struct view *view, const struct constants *table, uint64_t value)
{
	constant_print_flags(view->out, view->style->constants,
			     constants_for(table, view->call->abi), value);
}

void print_int(struct view *view, const char *label, int64_t value)
{
	put(view, label);
	text_int(view->out, value);
}

void print_uint(struct view *view, const char *label, uint64_t value)
{
	put(view, label);
	text_uint(view->out, value);
}

void print_hex(struct view *view, const char *label, uint64_t value)
{
	put(view, label);
	text_hex(view->out, value);
}

void print_padded_hex(struct view *view, const char *label, uint64_t value, unsigned width)
{
	text_printf(view->out, "%s%#0*" PRIx64, label, (int)width, value);
}

void print_error_number(struct view *view, uint32_t error, bool negated)
{
	const char *name = errno_name((int)error);
	int64_t number = negated ? -(int64_t)error : error;
	size_t start = view->out->len;

	if (!name) {
		text_int(view->out, number);
		return;
	}
	put(view, negated ? "-" : "");
	put(view, name);
	constant_restyle(view->out, start, view->style->constants, number, constant_put_decimal);
}

static void print_description(struct view *view, int fd)
{
	if (view->style->descriptors)
		descriptors_print(view->out, view->call, fd, view->time, view->style);
}

void print_fd(struct view *view, int fd)
{
	if (view->call->uring && fd >= URING_FIXED_FILE)
		text_printf(view->out, "fixed[%d]", fd - URING_FIXED_FILE);
	else
		text_int(view->out, fd);
	if (fd >= 0)
		print_description(view, fd);
}

void print_signal(struct view *view, int signal)
{
	const char *name = signal_name(signal);
	size_t start = view->out->len;

	if (!name) {
		text_int(view->out, signal);
		return;
	}
	put(view, name);
	constant_restyle(view->out, start, view->style->constants, signal, constant_put_decimal);
}

static void put_two_digits(struct view *view, const char *before, int value)
{
	put(view, before);
	text_padded(view->out, (uint64_t)value, 2, '0');
}

void print_date(struct view *view, int64_t seconds, uint64_t fraction, unsigned decimals)
{
	int offset = view->style->utc_offset_s;
	int minutes = offset < 0 ? -(offset / 60) : offset / 60;
	time_t local;
	struct tm tm;

	if ((!seconds && !fraction) || __builtin_add_overflow(seconds, offset, &local) ||
	    !gmtime_r(&local, &tm))
		return;
	print_int(view, " /* ", tm.tm_year + INT64_C(1900));
	put_two_digits(view, "-", tm.tm_mon + 1);
	put_two_digits(view, "-", tm.tm_mday);
	put_two_digits(view, "T", tm.tm_hour);
	put_two_digits(view, ":", tm.tm_min);
	put_two_digits(view, ":", tm.tm_sec);
	if (fraction) {
		put(view, ".");
		text_padded(view->out, fraction, decimals, '0');
	}
	put_two_digits(view, offset < 0 ? "-" : "+", minutes / 60);
	put_two_digits(view, "", minutes % 60);
	put(view, " */");
}

SHOW(show_signed)
{
	unsigned spare = 64 - 8 * view_width(view, item);

	text_int(view->out, (int64_t)(value << spare) >> spare);
}

SHOW(show_unsigned)
{
	text_uint(view->out, value);
}

SHOW(show_hex)
{
	text_hex(view->out, value);
}

SHOW(show_octal)
{
	text_octal(view->out, value);
}

SHOW(show_address)
{
	print_address(view, value);
}

SHOW(show_choice)
{
	print_choice(view, item->constants, value);
}

enum constant_style view_commenting(const struct view *view)
{
	return view->style->constants == CONSTANTS_RAW ? CONSTANTS_RAW : CONSTANTS_VERBOSE;
}

SHOW(show_commented_choice)
{
	constant_print(view->out, view_commenting(view), item->constants, value);
}

SHOW(show_flags)
{
	print_flags(view, item->constants, value);
}

SHOW(show_named_int)
{
	size_t start = view->out->len;

	if (constant_put_name(view->out, item->constants, value))
		constant_restyle(view->out, start, view->style->constants, (int32_t)value,
				 constant_put_decimal);
	else
		text_int(view->out, (int32_t)value);
}

SHOW(show_fd)
{
	print_fd(view, (int)value);
}

SHOW(show_dirfd)
{
	size_t start = view->out->len;

	if (item->constants && (int)value < 0 && (int)value != AT_FDCWD) {
		show_named_int(view, item, value);
		return;
	}
	if ((int)value != AT_FDCWD) {
		print_fd(view, (int)value);
		return;
	}
	put(view, "AT_FDCWD");
	constant_restyle(view->out, start, view->style->constants, AT_FDCWD, constant_put_decimal);
	print_description(view, AT_FDCWD);
}

SHOW(show_uid)
{
	uint32_t none = view_dialect(view).short_ids ? UINT16_MAX : UINT32_MAX;

	text_int(view->out, (value & none) == none ? -1 : (int64_t)(value & none));
}

SHOW(show_signal)
{
	print_signal(view, (int)value);
}

SHOW(show_device)
{
	size_t start = view->out->len;

	print_hex(view, "makedev(", major(value));
	print_hex(view, ", ", minor(value));
	put(view, ")");
	constant_restyle(view->out, start, view->style->constants, (int64_t)value, text_hex);
}

static CONSTANTS(file_types, "S_", S_IFREG, S_IFSOCK, S_IFIFO, S_IFLNK, S_IFDIR, S_IFBLK, S_IFCHR);
static CONSTANTS(mode_bits, "S_", S_ISUID, S_ISGID, S_ISVTX);

SHOW(show_file_mode)
{
	size_t start = view->out->len;

	if (value & S_IFMT && !constant_put_name(view->out, &file_types, value & S_IFMT)) {
		text_octal(view->out, value);
		return;
	}
	uint64_t rest = constant_put_flags(view->out, start, &mode_bits, value & ~(uint64_t)S_IFMT);

	put(view, view->out->len > start ? "|" : "");
	text_octal(view->out, rest);
	constant_restyle(view->out, start, view->style->constants, (int64_t)value, text_octal);
}

/* A result such as 0x1 (flags FD_CLOEXEC). The item's name is the word in front. */
SHOW(show_noted_flags)
{
	text_hex(view->out, value);
	if (!value && !item->constants->choice)
		return;
	put(view, " (");
	put(view, item->name);
	put(view, *item->name ? " " : "");
	/* strace names F_GETFL's flags under every -X. */
	constant_print_flags(view->out,
			     *item->name && item->constants->choice ? CONSTANTS_NAMED
								    : view->style->constants,
			     constants_for(item->constants, view->call->abi), value);
	put(view, ")");
}

/* A result such as 0 (SCHED_OTHER). */
SHOW(show_noted_choice)
{
	text_uint(view->out, value);
	size_t end = view->out->len;

	put(view, " (");
	if (constant_put_name(view->out, item->constants, value))
		put(view, ")");
	else
		view->out->len = end;
}

PLAN(plan_fd)
{
	plan_descriptor(plan, plan->base.address);
}

const struct type as_signed = {.print = show_signed, .kind = VALUE_NUMBER, .is_signed = true};
const struct type as_unsigned = {.print = show_unsigned, .kind = VALUE_NUMBER};
const struct type as_hex = {.print = show_hex, .kind = VALUE_POINTER};
const struct type as_octal = {.print = show_octal, .kind = VALUE_TEXT};
const struct type as_address = {.print = show_address, .kind = VALUE_POINTER};
const struct type as_choice = {.print = show_choice, .kind = VALUE_TEXT};
const struct type as_commented_choice = {.print = show_commented_choice, .kind = VALUE_TEXT};
const struct type as_flags = {.print = show_flags, .kind = VALUE_TEXT};
const struct type as_named_int = {.print = show_named_int, .kind = VALUE_NUMBER};
const struct type as_fd = {.print = show_fd, .plan = plan_fd, .kind = VALUE_NUMBER, .flat = true};
const struct type as_dirfd = {
	.print = show_dirfd, .plan = plan_fd, .kind = VALUE_NUMBER, .flat = true};
const struct type as_uid = {.print = show_uid, .kind = VALUE_NUMBER};
const struct type as_signal = {.print = show_signal, .kind = VALUE_TEXT};
const struct type as_device = {.print = show_device, .kind = VALUE_TEXT};
const struct type as_file_mode = {.print = show_file_mode, .kind = VALUE_TEXT};
const struct type as_noted_flags = {.print = show_noted_flags, .kind = VALUE_TEXT};
const struct type as_noted_choice = {.print = show_noted_choice, .kind = VALUE_TEXT};

const struct item result_number = ARG(result, as_unsigned);
const struct item result_hex = ARG(result, as_hex);
const struct item result_octal = ARG(result, as_octal);
const struct item result_fd = ARG(result, as_fd);

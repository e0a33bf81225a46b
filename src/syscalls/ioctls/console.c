/* The requests of the virtual console: its keyboard, speaker and fonts. */
#include <errno.h>
#include <linux/kd.h>
#include <linux/keyboard.h>
#include <sys/param.h>

#include "ioctl_constants.h"
#include "syscalls/ioctls.h"
#include "syscalls/newest.h"

/* Of the timer that drives the speaker. */
#define TICKS_PER_SECOND 1193182
#define GLYPH_SIZE 32
#define GLYPHS_MAX 512
/* The kernel kept this one to itself. */
#define KD_FONT_FLAG_OLD 0x80000000

static const struct constants keys = {CONSOLE_KEYS};
static CONSTANTS(key_types, "KT_", KT_LATIN, KT_FN, KT_SPEC, KT_PAD, KT_DEAD, KT_CONS, KT_CUR,
		 KT_SHIFT, KT_META, KT_ASCII, KT_LOCK, KT_LETTER, KT_SLOCK, KT_DEAD2, KT_BRL);
static CONSTANTS(lights, "LED_", LED_SCR, LED_NUM, LED_CAP);
/* The flags that are set now, and four bits up those to come back to. */
static const struct constants locks = {
	CONSTANT_FIELDS("LED_???", "LED_SCR, LED_NUM, LED_CAP, LED_SCR<<4, LED_NUM<<4, LED_CAP<<4",
			LED_SCR, LED_NUM, LED_CAP, LED_SCR << 4, LED_NUM << 4, LED_CAP << 4)};
static CONSTANTS(keyboards, "KB_", KB_84, KB_101, KB_OTHER);
static CONSTANTS(screen_modes, "KD_", KD_TEXT, KD_GRAPHICS, KD_TEXT0, KD_TEXT1);
static CONSTANTS(keyboard_modes, "K_", K_RAW, K_XLATE, K_MEDIUMRAW, K_UNICODE, K_OFF);
static CONSTANTS(meta_modes, "K_", K_METABIT, K_ESCPREFIX);
static CONSTANTS(tables, "K_", K_NORMTAB, K_SHIFTTAB, K_ALTTAB, K_ALTSHIFTTAB);
static BIT_NUMBERS(modifiers, "1<<KG_???", KG_SHIFT, KG_ALTGR, KG_CTRL, KG_ALT, KG_SHIFTL,
		   KG_SHIFTR, KG_CTRLL, KG_CTRLR);
static CONSTANTS(font_operations, "KD_FONT_OP_", KD_FONT_OP_SET, KD_FONT_OP_GET,
		 KD_FONT_OP_SET_DEFAULT, KD_FONT_OP_COPY, KD_FONT_OP_SET_TALL, KD_FONT_OP_GET_TALL);
static CONSTANTS(font_flags, "KD_FONT_FLAG_", KD_FONT_FLAG_DONT_RECALC, KD_FONT_FLAG_OLD);

static bool has_comments(const struct view *view)
{
	return view->style->constants != CONSTANTS_RAW;
}

SHOW(show_pitch)
{
	text_uint(view->out, value);
	if (has_comments(view) && value && TICKS_PER_SECOND / value)
		text_printf(view->out, " /* %u Hz */", (unsigned)(TICKS_PER_SECOND / value));
	else if (has_comments(view))
		put(view, " /* off */");
}

SHOW(show_tone)
{
	unsigned ticks = value & UINT16_MAX, duration = value >> 16 & UINT16_MAX;

	if (duration)
		text_printf(view->out, "%u<<16|", duration);
	text_uint(view->out, ticks);
	if (has_comments(view) && ticks && duration)
		text_printf(view->out, " /* %u Hz, %u ms */", TICKS_PER_SECOND / ticks, duration);
	else if (has_comments(view))
		put(view, " /* off */");
}

SHOW(show_screen_character)
{
	if ((value & ~(uint64_t)UNI_DIRECT_MASK) != UNI_DIRECT_BASE) {
		text_hex(view->out, value);
		return;
	}
	size_t start = view->out->len;

	print_hex(view, "UNI_DIRECT_BASE+", value & UNI_DIRECT_MASK);
	constant_restyle(view->out, start, view->style->constants, (int64_t)value, text_hex);
}

SHOW(show_table)
{
	if (value <= K_ALTSHIFTTAB)
		print_choice(view, &tables, value);
	else
		print_flags(view, &modifiers, value);
}

static void print_character(struct view *view, uint8_t character)
{
	static const char controls[] = "\f\n\r\t\v'\\", letters[] = "fnrtv'\\";
	const char *control = character ? strchr(controls, character) : NULL;

	if (control)
		text_printf(view->out, "'\\%c'", letters[control - controls]);
	else
		text_printf(view->out, character >= ' ' && character <= '~' ? "'%c'" : "'\\x%02x'",
			    character);
}

SHOW(show_character)
{
	print_character(view, (uint8_t)value);
}

SHOW(show_key)
{
	size_t start = view->out->len;
	unsigned type = KTYP(value);

	if (constant_put_name(view->out, &keys, value)) {
		constant_restyle(view->out, start, view->style->constants, (int64_t)value,
				 text_hex);
		return;
	}
	text_hex(view->out, value);
	if (!has_comments(view))
		return;
	put(view, " /* K(");
	if (!constant_put_name(view->out, &key_types, type))
		text_hex(view->out, type);
	put(view, ", ");
	if (type == KT_LATIN || type == KT_META || type == KT_LETTER || type == KT_DEAD2)
		print_character(view, KVAL(value));
	else
		text_hex(view->out, KVAL(value));
	put(view, ") */");
}

SHOW(show_function_key)
{
	size_t start = view->out->len;

	put(view, "KVAL(");
	constant_put_name(view->out, &keys, K(KT_FN, value));
	put(view, ")");
	constant_restyle(view->out, start, view->style->constants, (int64_t)value, text_hex);
}

SHOW(show_function_text)
{
	print_bounded_string(view, value, sizeof(((struct kbsentry *)0)->kb_string));
}

SHOW(show_signal)
{
	if (value > INT32_MAX)
		text_uint(view->out, value);
	else
		print_signal(view, (int)value);
}

SHOW(show_glyphs)
{
	print_binary(view, value, MIN(view_length(view, item), GLYPHS_MAX) * GLYPH_SIZE);
}

PLAN(plan_glyphs)
{
	plan_elements(plan, (struct operand){0}, 1, plan_buffer_size(plan));
}

static TEXT_TYPE(as_pitch, show_pitch);
static TEXT_TYPE(as_tone, show_tone);
static TEXT_TYPE(as_screen_character, show_screen_character);
static TEXT_TYPE(as_table, show_table);
static TEXT_TYPE(as_character, show_character);
static TEXT_TYPE(as_key, show_key);
static TEXT_TYPE(as_function_key, show_function_key);
static TEXT_TYPE(as_long_signal, show_signal);
static POINTER_TYPE(as_function_text, show_function_text, plan_limited_string);
static POINTER_TYPE(as_glyphs, show_glyphs, plan_glyphs);

static SCALAR(some_lights, 1, as_flags, .constants = &lights);
static SCALAR(some_locks, 1, as_flags, .constants = &locks);
static SCALAR(a_keyboard, 1, as_choice, .constants = &keyboards);
static SCALAR(a_screen_mode, 4, as_choice, .constants = &screen_modes);
static SCALAR(a_keyboard_mode, 4, as_decimal_choice, .constants = &keyboard_modes);
static SCALAR(a_meta_mode, 4, as_choice, .constants = &meta_modes);
static SCALAR(a_screen_character, 2, as_screen_character);
static LIST(a_screen_map, a_screen_character, __u16, E_TABSZ);

#define RECORD struct kbentry
static STRUCT(a_key_lookup, MEMBER(kb_table, as_table), UNSIGNED(kb_index),
	      MEMBER(kb_value, as_key, AFTER));
static STRUCT(a_key, MEMBER(kb_table, as_table), UNSIGNED(kb_index), MEMBER(kb_value, as_key));
#undef RECORD
#define RECORD struct kbsentry
#define FUNCTION(...) \
	{ \
		.size = 1, .members = ITEMS(MEMBER(kb_func, as_function_key), \
					    TRAILING(kb_string, as_function_text, __VA_ARGS__)) \
	}
static const struct object a_function_lookup = FUNCTION(AFTER), a_function = FUNCTION();
#undef RECORD
#define RECORD struct kbdiacr
static STRUCT(an_accent, MEMBER(diacr, as_character), MEMBER(base, as_character),
	      MEMBER(result, as_character));
#undef RECORD
#define RECORD struct kbdiacruc
static STRUCT(a_wide_accent, HEXED(diacr), HEXED(base), HEXED(result));
#undef RECORD

#define ACCENTS_MAX 256

SHOW(show_accents)
{
	print_array_up_to(view, item->object, value, view_length(view, item),
			  MIN(ACCENTS_MAX, view_array_limit(view)));
}

static POINTER_TYPE(as_accents, show_accents, plan_counted_array);
#define ACCENTS(field, accent) \
	{ \
		.size = sizeof(unsigned), \
		.members = \
			ITEMS(UNSIGNED(kb_cnt), \
			      TRAILING(field, as_accents, .object = &(accent), LENGTH_IN(kb_cnt))) \
	}
#define RECORD struct kbdiacrs
static const struct object some_accents = ACCENTS(kbdiacr, an_accent);
#undef RECORD
#define RECORD struct kbdiacrsuc
static const struct object some_wide_accents = ACCENTS(kbdiacruc, a_wide_accent);
#undef RECORD
#define RECORD struct kbkeycode
static STRUCT(a_keycode, HEXED(scancode), HEXED(keycode), HEXED(keycode, AGAIN));
#undef RECORD
#define RECORD struct kbd_repeat
static STRUCT(a_repetition, SIGNED(delay), SIGNED(period));
#undef RECORD
#define RECORD struct unipair
static STRUCT(a_pair, HEXED(unicode), HEXED(fontpos));
#undef RECORD
#define RECORD struct unimapdesc
/* After ENOMEM the count is what the kernel has, and it has filled what room there was. */
SHOW(show_pairs)
{
	uint16_t room;

	if ((view_succeeded(view) || view->call->error == ENOMEM) &&
	    view_peek(view, MEMORY_BEFORE, view->address, &room, sizeof(room)))
		print_array(view, item->object, value, MIN(room, view_length(view, item)));
	else
		print_address(view, value);
}

static POINTER_TYPE(as_pairs, show_pairs, plan_counted_array);
static STRUCT(a_map, UNSIGNED(entry_ct), POINTS_AT_ARRAY(entries, a_pair, entry_ct));
static STRUCT(a_map_lookup, UNSIGNED(entry_ct), UNSIGNED(entry_ct, AGAIN),
	      MEMBER(entries, as_pairs, .object = &a_pair, LENGTH_IN(entry_ct), AFTER));
#undef RECORD
#define RECORD struct unimapinit
static STRUCT(some_advice, UNSIGNED(advised_hashsize), UNSIGNED(advised_hashstep),
	      UNSIGNED(advised_hashlevel));
#undef RECORD
#define RECORD struct consolefontdesc
static STRUCT(a_font, UNSIGNED(charcount), UNSIGNED(charheight),
	      MEMBER(chardata, as_glyphs, LENGTH_IN(charcount)));
static STRUCT(room_for_a_font, UNSIGNED(charcount), UNSIGNED(charheight), ADDRESS(chardata));
#undef RECORD
#define RECORD struct console_font_op
/* A glyph has a byte for each 8 dots of its width. */
SHOW(show_wide_glyphs)
{
	const RECORD *font = (const void *)view->record;

	print_binary(view, value,
		     howmany(MIN(font->width, GLYPH_SIZE), 8) * MIN(font->charcount, GLYPHS_MAX) *
			     GLYPH_SIZE);
}

static POINTER_TYPE(as_wide_glyphs, show_wide_glyphs, plan_glyphs);
CONDITION(sets, record->op == KD_FONT_OP_SET)
CONDITION(gets, record->op == KD_FONT_OP_GET)
CONDITION(resets, record->op == KD_FONT_OP_SET_DEFAULT)
CONDITION(has_width, record->op != KD_FONT_OP_COPY)
CONDITION(has_count, has_width(record) && !resets(record))
CONDITION(is_unknown, record->op > KD_FONT_OP_COPY)
CONDITION(has_room, has_count(record) && !sets(record))
static STRUCT(a_font_operation, ONE_OF(op, font_operations, BEFORE),
	      ANY_OF(flags, font_flags, BEFORE, IF(has_count)), UNSIGNED(width, IF(has_width)),
	      UNSIGNED(height), UNSIGNED(charcount, IF(has_count)),
	      MEMBER(data, as_wide_glyphs, BEFORE, IF(sets)), ADDRESS(data, BEFORE, IF(has_room)),
	      MEMBER(data, as_string, BEFORE, IF(resets)),
	      MEMBER(data, as_wide_glyphs, AFTER, IF(gets)), ADDRESS(data, AFTER, IF(is_unknown)));

SHOW(show_font_reply)
{
	RECORD given;

	if (view_load(view, MEMORY_BEFORE, value, item->object, &given) && has_width(&given) &&
	    !sets(&given))
		as_reply.print(view, item, value);
}

static POINTER_TYPE(as_font_reply, show_font_reply, plan_pointed_object);
#undef RECORD

#define TABLE(get, set, size) \
	CASE(get, BYTES(arg, as_fixed_binary, size, .flow = FLOW_OUT)), \
		CASE(set, BYTES(arg, as_fixed_binary, size))

static const struct variant cases[] = {
	CASE(KIOCSOUND, ARG(arg, as_pitch)),
	CASE(KDMKTONE, ARG(arg, as_tone)),
	GETS(KDGETLED, some_lights),
	CASE(KDSETLED, LONG_FLAGS(arg, lights, .size = 1)),
	GETS(KDGKBLED, some_locks),
	CASE(KDSKBLED, LONG_FLAGS(arg, locks, .size = 1)),
	GETS(KDGKBTYPE, a_keyboard),
	CASE(KDENABIO),
	CASE(KDDISABIO),
	CASE(KDMAPDISP),
	CASE(KDUNMAPDISP),
	GETS(KDGETMODE, a_screen_mode),
	CASE(KDSETMODE, CHOICE(arg, screen_modes)),
	GETS(KDGKBMODE, a_keyboard_mode),
	CASE(KDSKBMODE, ARG(arg, as_decimal_choice, .constants = &keyboard_modes, .size = 4)),
	GETS(KDGKBMETA, a_meta_mode),
	CASE(KDSKBMETA, CHOICE(arg, meta_modes)),
	EXTENDS(KDGKBENT, a_key_lookup),
	SETS(KDSKBENT, a_key),
	EXTENDS(KDGKBSENT, a_function_lookup),
	SETS(KDSKBSENT, a_function),
	GETS(KDGKBDIACR, some_accents),
	SETS(KDSKBDIACR, some_accents),
	GETS(KDGKBDIACRUC, some_wide_accents),
	SETS(KDSKBDIACRUC, some_wide_accents),
	EXTENDS(KDGETKEYCODE, a_keycode),
	SETS(KDSETKEYCODE, a_keycode),
	CASE(KDSIGACCEPT, ARG(arg, as_long_signal)),
	ANSWERS(KDKBDREP, a_repetition),
	TABLE(GIO_SCRNMAP, PIO_SCRNMAP, E_TABSZ),
	TABLE(GIO_FONT, PIO_FONT, E_TABSZ *GLYPH_SIZE),
	TABLE(GIO_CMAP, PIO_CMAP, 16 * 3),
	GETS(GIO_UNISCRNMAP, a_screen_map),
	SETS(PIO_UNISCRNMAP, a_screen_map),
	CASE(GIO_UNIMAP, OPENING(arg, a_map_lookup),
	     CLOSING(arg, as_any_closing, a_map_lookup, IOCTL_ARGUMENT)),
	SETS(PIO_UNIMAP, a_map),
	SETS(PIO_UNIMAPCLR, some_advice),
	ANSWERS_BY(GIO_FONTX, room_for_a_font, a_font),
	SETS(PIO_FONTX, a_font),
	CASE(PIO_FONTRESET),
	CASE(KDFONTOP, IN(arg, a_font_operation, .flow = FLOW_REWRITTEN),
	     REPLY(arg, as_font_reply, a_font_operation, IOCTL_ARGUMENT)),
};

REQUESTS(console_requests, cases);

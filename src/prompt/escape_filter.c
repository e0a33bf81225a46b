#include "prompt/escape_filter.h"

static void add_text(struct tame *tame, struct lane *lane, char c)
{
	if (tame->returned && c != '\n')
		lane->bytes.len = lane->whole;
	tame->returned = false;
	if (c != '\n' && lane_unfinished(lane) >= TAME_LINE_MAX)
		lane_end_line(lane);
	lane_add(lane, &c, 1);
}

static void add_color(struct tame *tame, struct lane *lane)
{
	if (tame->parameter_count >= sizeof(tame->parameters))
		return;
	tame->parameters[tame->parameter_count] = '\0';
	if (strspn(tame->parameters, "0123456789;:") != tame->parameter_count)
		return;
	add_text(tame, lane, '\33');
	text_printf(&lane->bytes, "[%sm", tame->parameters);
}

static enum tame_state in_text(struct tame *tame, struct lane *lane, unsigned char c)
{
	if (c == '\r')
		tame->returned = true;
	else if (c == '\n' || c == '\t' || (c >= ' ' && c != 0x7f))
		add_text(tame, lane, (char)c);
	return TAME_TEXT;
}

static enum tame_state in_escape(struct tame *tame, unsigned char c)
{
	tame->parameter_count = 0;
	if (c == '[')
		return TAME_SEQUENCE;
	if (c && strchr("]PX^_k", c))
		return TAME_STRING;
	return c < '0' ? TAME_ESCAPE : TAME_TEXT;
}

static enum tame_state in_sequence(struct tame *tame, struct lane *lane, unsigned char c)
{
	if (c == 'm')
		add_color(tame, lane);
	if (c >= '@')
		return TAME_TEXT;
	if (tame->parameter_count < sizeof(tame->parameters))
		tame->parameters[tame->parameter_count++] = (char)c;
	return TAME_SEQUENCE;
}

static enum tame_state step(struct tame *tame, struct lane *lane, unsigned char c)
{
	if (c == '\33')
		return TAME_ESCAPE;
	/* A newline ends any sequence, so that a stray ESC cannot swallow all that follows. */
	switch (c == '\n' ? TAME_TEXT : tame->state) {
	case TAME_ESCAPE:
		return in_escape(tame, c);
	case TAME_SEQUENCE:
		return in_sequence(tame, lane, c);
	case TAME_STRING:
		return c == '\a' ? TAME_TEXT : TAME_STRING;
	default:
		return in_text(tame, lane, c);
	}
}

void tame_add(struct tame *tame, struct lane *lane, const char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		tame->state = step(tame, lane, (unsigned char)bytes[i]);
}

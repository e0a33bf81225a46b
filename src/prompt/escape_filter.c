#include "prompt/escape_filter.h"

static void add_text(struct escape_filter *filter, struct line_queue *queue, char c)
{
	if (filter->returned && c != '\n')
		queue->bytes.len = queue->whole;
	filter->returned = false;
	if (c != '\n' && line_queue_unfinished(queue) >= ESCAPE_FILTER_LINE_MAX)
		line_queue_end_line(queue);
	line_queue_add(queue, &c, 1);
}

static void add_color(struct escape_filter *filter, struct line_queue *queue)
{
	if (filter->parameter_count >= sizeof(filter->parameters))
		return;
	filter->parameters[filter->parameter_count] = '\0';
	if (strspn(filter->parameters, "0123456789;:") != filter->parameter_count)
		return;
	add_text(filter, queue, '\33');
	text_printf(&queue->bytes, "[%sm", filter->parameters);
}

static enum escape_filter_state in_text(struct escape_filter *filter, struct line_queue *queue,
					unsigned char c)
{
	if (c == '\r')
		filter->returned = true;
	else if (c == '\n' || c == '\t' || (c >= ' ' && c != 0x7f))
		add_text(filter, queue, (char)c);
	return READING_TEXT;
}

static enum escape_filter_state in_escape(struct escape_filter *filter, unsigned char c)
{
	filter->parameter_count = 0;
	if (c == '[')
		return READING_SEQUENCE;
	if (c && strchr("]PX^_k", c))
		return READING_STRING;
	return c < '0' ? READING_ESCAPE : READING_TEXT;
}

static enum escape_filter_state in_sequence(struct escape_filter *filter, struct line_queue *queue,
					    unsigned char c)
{
	if (c == 'm')
		add_color(filter, queue);
	if (c >= '@')
		return READING_TEXT;
	if (filter->parameter_count < sizeof(filter->parameters))
		filter->parameters[filter->parameter_count++] = (char)c;
	return READING_SEQUENCE;
}

static enum escape_filter_state step(struct escape_filter *filter, struct line_queue *queue,
				     unsigned char c)
{
	if (c == '\33')
		return READING_ESCAPE;
	/* A newline ends any sequence, so that a stray ESC cannot swallow all that follows. */
	switch (c == '\n' ? READING_TEXT : filter->state) {
	case READING_ESCAPE:
		return in_escape(filter, c);
	case READING_SEQUENCE:
		return in_sequence(filter, queue, c);
	case READING_STRING:
		return c == '\a' ? READING_TEXT : READING_STRING;
	default:
		return in_text(filter, queue, c);
	}
}

void escape_filter_add(struct escape_filter *filter, struct line_queue *queue, const char *bytes,
		       size_t size)
{
	for (size_t i = 0; i < size; i++)
		filter->state = step(filter, queue, (unsigned char)bytes[i]);
}

/* A filter that parses must parse again, to the same shape, once written for the kernel. */
#include <assert.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "probes/filter.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_odd(void *context, size_t index)
{
	assert(index < ((const struct probe_filter *)context)->count);
	return index & 1;
}

static void check_written(struct probe_filter *filter)
{
	char **parts = xcalloc(filter->count, sizeof(*parts));
	struct probe_filter again;
	struct text text = {0};
	struct error error;
	size_t at;

	for (size_t i = 0; i < filter->count; i++) {
		parts[i] = comparison_for_number(&filter->comparisons[i], "v", i & 1, &error);
		parts[i] = parts[i] ? parts[i] : xstrdup("v == 0");
	}
	probe_filter_write(filter, parts, &text);
	if (probe_filter_parse(&again, text_string(&text), &at, &error)) {
		assert(again.count == filter->count);
		assert(probe_filter_holds(&again, is_odd, &again) ==
		       probe_filter_holds(filter, is_odd, filter));
		probe_filter_free(&again);
	} else {
		assert(strstr(error.text, "nest at most"));
	}
	for (size_t i = 0; i < filter->count; i++)
		free(parts[i]);
	free(parts);
	text_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xmemdup(data, size);
	struct probe_filter filter;
	struct error error;
	size_t at;

	if (probe_filter_parse(&filter, text, &at, &error)) {
		check_written(&filter);
		probe_filter_free(&filter);
	}
	assert(at <= strlen(text));
	free(text);
	return 0;
}

/* The command line, with the filters of -e. Spaces part the words. */
#include <stdlib.h>

#include "base/alloc.h"
#include "cli/options.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *line = xmemdup(data, size);
	char **argv = NULL;
	size_t argc = 0;
	struct config config;
	struct error error = {.text = ""};
	char *rest;

	ARRAY_PUSH(argv, argc, "systrail");
	for (char *word = strtok_r(line, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
		ARRAY_PUSH(argv, argc, word);
	ARRAY_PUSH(argv, argc, NULL);
	if (!options_parse(&config, (int)argc - 1, argv, &error) && !error.text[0])
		abort();
	options_free(&config);
	free(argv);
	free(line);
	return 0;
}

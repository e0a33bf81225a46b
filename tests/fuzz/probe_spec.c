/* The spec parser; and the planning and completion of any arguments, on a function of this program.
 */
#include <assert.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "probes/complete.h"
#include "probes/plan.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void plan_arguments(const char *arguments)
{
	static struct resolver *resolver;
	char *text = xasprintf("/proc/self/exe:spec_parse %s", arguments);
	const struct probe_scope scope = {0};
	struct completions completions = {0};
	struct text remarks = {0};
	struct probe_plan plan = {0};
	struct error error;
	struct spec spec;

	resolver = resolver ? resolver : resolver_create();
	if (spec_parse(&spec, text, &error)) {
		/* A line break would start a second definition in the kernel. */
		if (probe_plan_make(&plan, resolver, &spec, &scope, &remarks, &error))
			assert(!strpbrk(plan.sites->entry.fields ?: "", "\n#;"));
		spec_free(&spec);
	}
	complete_spec(resolver, text, &scope, &completions);
	assert(completions.start <= strlen(text));
	completions_free(&completions);
	probe_plan_free(&plan);
	text_free(&remarks);
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xmemdup(data, size);
	struct error error;
	struct spec spec;

	if (*text == ' ') {
		plan_arguments(text);
	} else if (spec_parse(&spec, text, &error)) {
		assert(*spec.target && spec.target_at <= strlen(spec.text));
		spec_free(&spec);
	} else {
		assert(strchr(error.text, '^'));
	}
	free(text);
	return 0;
}

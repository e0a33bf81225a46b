#include "output/reports/common.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "model/mutex.h"

void *report_alloc(size_t size, const struct sink_ops *ops, const struct config *config,
		   struct output *output)
{
	struct report *report = xcalloc(1, size);

	*report = (struct report){.sink.ops = ops, .config = config, .output = output};
	return report;
}

void report_lost(struct sink *sink, const struct lost_event *event)
{
	struct report *report = (struct report *)sink;

	if (event->probe)
		report->missed_returns += event->count;
	else if (event->kind == LOST_SAMPLES)
		report->lost_samples += event->count;
	else if (event->count)
		report->lost_records += event->count;
	else
		report->lost_uncounted = true;
}

void report_note(struct sink *sink, enum note_type type, const uint8_t *payload, size_t size)
{
	struct report *report = (struct report *)sink;

	report->is_narrowed |= type == NOTE_CHOSEN_PATHS;
	if (type != NOTE_SETTING)
		return;
	char *setting = xmemdup(payload, size);

	report->is_narrowed |=
		!fnmatch("@(kept-*|trace=!(all)|where=?*|status=!(31)|slower-than=!(0ns))", setting,
			 FNM_EXTMATCH);
	free(setting);
}

void report_refuse(const struct report *report, const char *what, const char *why)
{
	if (!report->output->refusal)
		report->output->refusal = xasprintf("%s %s", what, why);
}

bool report_has_losses(const struct report *report)
{
	return report->lost_records || report->lost_uncounted || report->lost_samples ||
	       report->missed_returns;
}

void report_losses(const struct report *report, struct text *out)
{
	size_t start = out->len;

	if (report->lost_records) {
		text_put(out, report->lost_uncounted ? "lost more than " : "lost ");
		text_uint(out, report->lost_records);
		text_put(out, report->lost_records == 1 ? " record" : " records");
	} else if (report->lost_uncounted) {
		text_put(out, "lost some records");
	}
	if (report->lost_samples) {
		text_put(out, out->len > start ? ", lost " : "lost ");
		text_uint(out, report->lost_samples);
		text_put(out, report->lost_samples == 1 ? " sample" : " samples");
	}
	if (report->missed_returns) {
		text_put(out, out->len > start ? ", missed " : "missed ");
		text_uint(out, report->missed_returns);
		text_put(out, report->missed_returns == 1 ? " return" : " returns");
	}
}

static void put_json_losses(const struct report *report, struct text *out)
{
	text_printf(out,
		    "{\"type\":\"summary\",\"of\":\"lost\",\"name\":null,\"count\":%" PRIu64
		    ",\"missed_returns\":%" PRIu64,
		    report->lost_records, report->missed_returns);
	if (report->lost_samples)
		text_printf(out, ",\"samples\":%" PRIu64, report->lost_samples);
	text_put(out, "}\n");
}

void report_loss_line(const struct report *report, struct text *out)
{
	if (!report_has_losses(report))
		return;
	if (report->config->json) {
		put_json_losses(report, out);
		return;
	}
	text_put(out, "+++ ");
	report_losses(report, out);
	text_put(out, ": these figures are incomplete +++\n");
}

size_t call_futexes(const struct call *call, uint64_t addresses[CALL_FUTEXES_MAX])
{
	struct {
		uint64_t value, address, flags;
	} waiter;
	struct futex_wait wait;
	size_t count = 0;

	if (call->kind != CALL_SYSCALL || call->args_unknown)
		return 0;
	if (futex_wait_from(&wait, call->name, call->args)) {
		addresses[0] = wait.address;
		return 1;
	}
	if (!call->name || strcmp(call->name, "futex_waitv") != 0 ||
	    (uint32_t)call->args[1] > CALL_FUTEXES_MAX)
		return 0;
	for (bool known = true; known && count < (uint32_t)call->args[1]; count++) {
		known = memory_read(&call->memory, MEMORY_BEFORE,
				    call->args[0] + count * sizeof(waiter), &waiter,
				    sizeof(waiter));
		addresses[count] = known ? waiter.address : 0;
	}
	return count;
}

void process_key_set(struct process_key *key, const struct task *task)
{
	*key = (struct process_key){.pid = task->pid};
	memcpy(key->comm, task->comm, strnlen(task->comm, sizeof(key->comm) - 1));
}

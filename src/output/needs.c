#include "output/needs.h"

#include "output/path_filter.h"
#include "output/report.h"

bool config_shows_lines(const struct config *config)
{
	if (config->summary == SUMMARY_ONLY || config->reports.count)
		return false;
	return !config->record || config->output || config->json || config->summary;
}

bool config_records_only(const struct config *config)
{
	return config->record && !config_shows_lines(config) && !config->summary &&
	       !config->reports.count;
}

bool config_shows_memory(const struct config *config)
{
	return config_shows_lines(config) || config->record || path_filter_is_on(&config->filter) ||
	       config->tls || config->filter.where || config->interactive ||
	       config->history.trigger_count || reports_have(config, REPORT_ARGUMENTS);
}

bool config_tracks_descriptors(const struct config *config)
{
	return config->style.descriptors || config->keeps_descriptors || config->tls ||
	       config->filter.paths.count || config->why_failed ||
	       config->filter.where_needs_files || reports_have(config, REPORT_DESCRIPTORS);
}

bool config_streams_descriptors(const struct config *config)
{
	return config->record || config_tracks_descriptors(config);
}

/* A dump for a signal is there to show where it came, so that needs no -k. */
uint64_t config_signals_with_stacks(const struct config *config)
{
	uint64_t signals = 0;

	if (config->user_stacks && config->record)
		return UINT64_MAX;
	if (config->user_stacks && config_shows_lines(config))
		signals = config->filter.signals;
	for (size_t i = 0; i < config->history.trigger_count; i++)
		if (config->history.triggers[i].kind == TRIGGER_SIGNAL)
			signals |= config->history.triggers[i].number;
	return signals;
}

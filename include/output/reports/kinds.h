/* The constructors behind the table in output/report.h. */
#pragma once

#include "model/config.h"
#include "model/sink.h"
#include "output/output.h"

/* Each makes the sink of one report. The config and the output must outlive it. */
struct sink *summary_create(const struct config *config, struct output *output);
struct sink *latency_create(const struct config *config, struct output *output);
struct sink *errors_create(const struct config *config, struct output *output);
struct sink *processes_create(const struct config *config, struct output *output);
struct sink *files_create(const struct config *config, struct output *output);
struct sink *touched_create(const struct config *config, struct output *output);
struct sink *seccomp_create(const struct config *config, struct output *output);
struct sink *systemd_create(const struct config *config, struct output *output);
struct sink *leaks_create(const struct config *config, struct output *output);
struct sink *packet_report_create(const struct config *config, struct output *output);
struct sink *futex_create(const struct config *config, struct output *output);
struct sink *locks_create(const struct config *config, struct output *output);
struct sink *profile_create(const struct config *config, struct output *output);
struct sink *top_create(const struct config *config, struct output *output);
struct sink *timeline_create(const struct config *config, struct output *output);
struct sink *folded_create(const struct config *config, struct output *output);
struct sink *flamegraph_create(const struct config *config, struct output *output);
/* The totals of --counters. With a NULL output they go to stderr. */
struct sink *totals_create(const struct config *config, struct output *output);

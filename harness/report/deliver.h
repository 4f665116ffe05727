/* Where results go, and the exit status that they earn. */
#ifndef HARNESS_REPORT_DELIVER_H
#define HARNESS_REPORT_DELIVER_H

#include "harness/output/delivery.h"
#include "harness/report/baseline.h"
#include "harness/report/export.h"

/* Zeroed, it means text on standard output. */
struct outputs {
    struct destinations to;
    const char *baseline_path;
    const char *new_baseline_path;
    struct export_options tests;

    /* Filled by outputs_prepare. */
    struct baseline baseline;
    struct baseline rewritten; /* What --write-baseline starts from. */
};

static inline bool outputs_have_baseline(const struct outputs *outputs)
{
    return outputs->baseline_path != NULL || outputs->new_baseline_path != NULL;
}

/* As output_protect, for --write-baseline too. */
void outputs_protect(const struct outputs *outputs, const char *input, const char *role);

/* Before the work: exits if a format is unknown, a file unwritable or the baseline unsound. */
void outputs_prepare(struct outputs *outputs);

/* Applies the baseline, writes everything, and frees the results. */
enum exit_status outputs_deliver(struct outputs *outputs, struct results *results);

void outputs_free(struct outputs *outputs);

#endif

/* Where results go, and the exit status that they earn. */
#ifndef HARNESS_CLI_OUTPUTS_H
#define HARNESS_CLI_OUTPUTS_H

#include "harness/cli/command.h"
#include "harness/report/baseline.h"

/* Zeroed, it means text on standard output. */
struct outputs {
    const char *format;
    struct strings files;
    const char *baseline_path;
    const char *new_baseline_path;
    bool verbose;

    /* Filled by outputs_prepare. */
    struct baseline baseline;
    struct baseline rewritten; /* What --write-baseline starts from. */
};

/* --format, --output, --verbose; and --baseline, --write-baseline: for a struct outputs. */
extern const struct command_option output_options[];
extern const struct command_option baseline_options[];

/* Before the work: exits if a format is unknown, a file unwritable or the baseline unsound. */
void outputs_prepare(struct outputs *outputs);

/* Applies the baseline, writes everything, and frees what the outputs hold. */
enum exit_status outputs_deliver(struct outputs *outputs, struct results *results);

/* The format that a file of this name gets. */
const char *outputs_format_name(const struct outputs *outputs, const char *path);

/* Writes to standard output, or complains. A reader that has gone away is no error. */
bool outputs_print(const struct text *content);

#endif

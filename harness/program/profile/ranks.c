/* Whether merged reports make up one whole job. */
#include "harness/base/memory.h"
#include "harness/output/layout.h"
#include "harness/program/profile/model.h"

#include <stdlib.h>

#define NOT_WHOLE "This is not one whole job: "

enum { RANKS_MAX = 1 << 24, RANKS_NAMED = 10 };

/* If the launcher did not say, there are at least as many as the highest rank needs. */
static size_t job_size(const struct run_report *report)
{
    uint64_t size = 0;

    for (size_t i = 0; i < report->ending_count; i++) {
        const struct ending_report *ending = &report->endings[i];

        if (ending->rank < RANKS_MAX && ending->rank >= size)
            size = ending->rank + 1;
        if (ending->rank_count <= RANKS_MAX && ending->rank_count > size)
            size = ending->rank_count;
    }
    return size;
}

static void drop_older_warnings(struct strings *warnings)
{
    struct strings kept = { 0 };

    for (size_t i = 0; i < warnings->count; i++) {
        if (!starts_with(warnings->items[i], NOT_WHOLE))
            strings_add(&kept, warnings->items[i]);
    }
    strings_free(warnings);
    *warnings = kept;
}

/* Frees the ranks. */
static void warn_of(struct strings *warnings, const char *what, struct strings *ranks)
{
    struct text list = { 0 };

    if (ranks->count == 0)
        return;
    layout_list(&list, ranks, RANKS_NAMED);
    strings_printf(warnings, NOT_WHOLE "there is %s of rank%s %s.", what, plural(ranks->count),
                   list.bytes);
    text_free(&list);
    strings_free(ranks);
}

void run_report_check_ranks(struct run_report *report)
{
    size_t size = job_size(report);
    unsigned *reports = xcalloc(size + 1, sizeof(*reports));
    struct strings missing = { 0 };
    struct strings doubled = { 0 };

    for (size_t i = 0; i < report->ending_count; i++) {
        if (report->endings[i].rank < size)
            reports[report->endings[i].rank]++;
    }
    for (size_t rank = 0; rank < size; rank++) {
        if (reports[rank] != 1)
            strings_printf(reports[rank] == 0 ? &missing : &doubled, "%zu", rank);
    }
    drop_older_warnings(&report->warnings);
    warn_of(&report->warnings, "no report", &missing);
    warn_of(&report->warnings, "more than one report", &doubled);
    free(reports);
}

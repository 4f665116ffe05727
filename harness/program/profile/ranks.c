/* Whether merged reports make up one whole job. */
#include "harness/base/memory.h"
#include "harness/output/layout.h"
#include "harness/program/profile/model.h"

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

static void warn_of(struct strings *warnings, const char *what, const struct strings *ranks)
{
    AUTO_TEXT struct text list = { 0 };

    layout_list(&list, ranks, RANKS_NAMED);
    if (ranks->count > 0)
        strings_printf(warnings, "This is not one whole job: there is %s of rank%s %s.", what,
                       plural(ranks->count), list.bytes);
}

void warn_of_ranks(struct strings *warnings, const struct run_report *report)
{
    const size_t size = job_size(report);
    AUTO_FREE unsigned *reports = xcalloc(size + 1, sizeof(*reports));
    AUTO_STRINGS struct strings missing = { 0 };
    AUTO_STRINGS struct strings doubled = { 0 };

    for (size_t i = 0; i < report->ending_count; i++) {
        if (report->endings[i].rank < size)
            reports[report->endings[i].rank]++;
    }
    for (size_t rank = 0; rank < size; rank++) {
        if (reports[rank] != 1)
            strings_printf(reports[rank] == 0 ? &missing : &doubled, "%zu", rank);
    }
    warn_of(warnings, "no report", &missing);
    warn_of(warnings, "more than one report", &doubled);
}

/* They follow from the endings, so they can be made again. A rank's own report has none. */
void run_report_drop_rank_warnings(struct run_report *report)
{
    AUTO_STRINGS struct strings all = report->warnings;
    AUTO_STRINGS struct strings of_ranks = { 0 };

    if (all.count > 0)
        warn_of_ranks(&of_ranks, report);
    report->warnings = (struct strings){ 0 };
    for (size_t i = 0; i < all.count; i++) {
        if (!strings_contain(&of_ranks, all.items[i]))
            strings_add(&report->warnings, all.items[i]);
    }
}

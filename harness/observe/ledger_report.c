/* The unfreed blocks of the ledger macros, by site. */
#define OMPACT_LEDGER
#include "harness/observe/include/ompact/ledger.h"

#include "harness/observe/label.h"
#include "harness/shim/core/call.h"
#include "harness/shim/core/ledger.h"
#include "harness/shim/core/shim.h"

#include <string.h>

struct site_total {
    const struct label *label;
    struct holdings held;
};

struct leak_totals {
    bool at_exit; /* What a child inherits is then for its parent to report. */
    struct holdings held;
    struct site_total *sites; /* By the labels' numbers. */
    size_t site_count;
};

static void add_block(const struct allocation *block, void *context)
{
    struct leak_totals *totals = context;
    const struct label *label = block->caller;

    if (!(block->flags & BLOCK_LABELLED) || (totals->at_exit && block_is_inherited(block)))
        return;
    totals->held.blocks++;
    totals->held.bytes += block->size;
    if (label->number < totals->site_count) {
        struct site_total *site = &totals->sites[label->number];

        site->label = label;
        site->held.blocks++;
        site->held.bytes += block->size;
    }
}

static int by_bytes_then_place(const void *one, const void *other)
{
    const struct site_total *left = one;
    const struct site_total *right = other;

    if (left->label == NULL || right->label == NULL)
        return (left->label == NULL) - (right->label == NULL);
    if (left->held.bytes != right->held.bytes)
        return left->held.bytes > right->held.bytes ? -1 : 1;

    const int by_file = strcmp(left->label->file, right->label->file);
    return by_file != 0 ? by_file : left->label->line - right->label->line;
}

static void print_holdings(FILE *stream, struct holdings held)
{
    fprintf(stream, "%zu byte%s in %zu block%s", held.bytes, held.bytes == 1 ? "" : "s",
            held.blocks, held.blocks == 1 ? "" : "s");
}

static void print(FILE *stream, struct leak_totals *totals)
{
    if (totals->held.blocks == 0) {
        fputs("ompact: no unfreed blocks\n", stream);
        return;
    }
    fputs("ompact: not freed: ", stream);
    print_holdings(stream, totals->held);
    fputc('\n', stream);

    if (totals->site_count > 0)
        qsort(totals->sites, totals->site_count, sizeof(*totals->sites), by_bytes_then_place);
    for (size_t i = 0; i < totals->site_count && totals->sites[i].label != NULL; i++) {
        fprintf(stream, "  %s:%d: ", totals->sites[i].label->file, totals->sites[i].label->line);
        print_holdings(stream, totals->sites[i].held);
        fputc('\n', stream);
    }
}

static size_t report(FILE *stream, bool at_exit)
{
    struct leak_totals totals = { .at_exit = at_exit, .site_count = label_count() };

    shim_quiet_begin();
    totals.sites = stream ? calloc(totals.site_count + 1, sizeof(*totals.sites)) : NULL;
    totals.site_count = totals.sites ? totals.site_count : 0;
    ledger_each(add_block, &totals);
    if (stream != NULL && (!at_exit || totals.held.blocks > 0))
        print(stream, &totals);
    free(totals.sites);
    shim_quiet_end();
    return totals.held.blocks;
}

EXPORTED size_t ompact_ledger_report(FILE *stream)
{
    shim_start();
    return report(stream, false);
}

/* Whatever uses the macros depends on this library, so its destructors have run by now. */
__attribute__((destructor)) static void report_at_exit(void)
{
    if (label_count() > 0)
        report(stderr, true);
}

/* Adding up the sites of several processes, and the reports of several ranks. */
#include "harness/base/memory.h"
#include "harness/program/profile/model.h"

#include <stdlib.h>
#include <string.h>

static int compare_texts(const char *a, const char *b)
{
    return strcmp(or_empty(a), or_empty(b));
}

/* "rank 9" comes before "rank 10". */
static int compare_names(const char *a, const char *b)
{
    return strverscmp(or_empty(a), or_empty(b));
}

static int by_id(const void *a, const void *b)
{
    return compare_texts(((const struct site_report *)a)->id, ((const struct site_report *)b)->id);
}

static int by_size(const void *a, const void *b)
{
    uint64_t first = ((const struct site_report *)a)->bytes;
    uint64_t second = ((const struct site_report *)b)->bytes;

    return first == second ? by_id(a, b) : first > second ? -1 : 1;
}

int holders_by_bytes(const void *a, const void *b)
{
    const struct holder_report *first = a;
    const struct holder_report *second = b;
    const bool by_who = compare_texts(first->who, second->who) != 0;

    if (first->bytes != second->bytes)
        return first->bytes > second->bytes ? -1 : 1;
    return by_who ? compare_names(first->who, second->who)
                  : compare_names(first->location.where, second->location.where);
}

static void add_site(struct site_report *sum, struct site_report *site)
{
    sum->calls += site->calls;
    sum->bytes += site->bytes;
    sum->failed += site->failed;
    sum->injected += site->injected;
    sum->fell_back += site->fell_back;
    sum->fell_back_bytes += site->fell_back_bytes;
    sum->spilled_bytes += site->spilled_bytes;
    sum->leaked += site->leaked;
    sum->leaked_bytes += site->leaked_bytes;
    site_report_free(site);
}

void run_report_fold_sites(struct run_report *report)
{
    struct site_report *sites = report->sites;
    size_t kept = 0;

    if (report->site_count == 0)
        return;
    qsort(sites, report->site_count, sizeof(*sites), by_id);
    for (size_t i = 0; i < report->site_count; i++) {
        if (kept > 0 && by_id(&sites[kept - 1], &sites[i]) == 0)
            add_site(&sites[kept - 1], &sites[i]);
        else
            sites[kept++] = sites[i];
    }
    report->site_count = kept;
    qsort(sites, kept, sizeof(*sites), by_size);
}

/* Every rank tells of the whole node as it was when that rank ended, so the last knows most. */
static void absorb_node(struct run_report *report, struct node_report *node)
{
    for (size_t i = 0; i < report->node_count; i++) {
        struct node_report *known = &report->nodes[i];

        if (compare_texts(known->id, node->id) != 0)
            continue;
        bool is_later = node->seconds > known->seconds;
        node_report_free(is_later ? known : node);
        if (is_later)
            *known = *node;
        return;
    }
    *APPEND(report->nodes, report->node_count) = *node;
}

static bool has_ending(const struct run_report *report, const char *id)
{
    for (size_t i = 0; i < report->ending_count; i++) {
        if (compare_texts(report->endings[i].id, id) == 0)
            return true;
    }
    return false;
}

bool run_report_absorb(struct run_report *report, struct run_report *other)
{
    for (size_t i = 0; i < other->ending_count; i++) {
        if (has_ending(report, other->endings[i].id))
            return false;
    }
    for (size_t i = 0; i < other->ending_count; i++)
        *APPEND(report->endings, report->ending_count) = other->endings[i];
    for (size_t i = 0; i < other->process_count; i++)
        *APPEND(report->processes, report->process_count) = other->processes[i];
    for (size_t i = 0; i < other->site_count; i++)
        *APPEND(report->sites, report->site_count) = other->sites[i];
    for (size_t i = 0; i < other->node_count; i++)
        absorb_node(report, &other->nodes[i]);
    other->ending_count = other->process_count = other->site_count = other->node_count = 0;

    if (compare_texts(report->memkind, other->memkind) != 0) {
        free(report->memkind);
        report->memkind = xstrdup("mixed");
    }
    run_report_add_regions(report, other);
    strings_merge(&report->faults, &other->faults);
    strings_merge(&report->warnings, &other->warnings);
    strings_merge(&report->misuses, &other->misuses);
    report->faults_fired += other->faults_fired;
    report->leaks_sought |= other->leaks_sought;
    run_report_fold_sites(report);
    run_report_free(other);
    return true;
}

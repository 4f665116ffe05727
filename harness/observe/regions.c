/* Starting and stopping regions, counting into them, and reading the counts. */
#include "harness/observe/regions.h"

#include "harness/observe/permanent.h"
#include "harness/shim/attach/reach.h"
#include "harness/shim/core/atomic.h"
#include "harness/shim/core/call.h"
#include "harness/shim/core/ledger.h"
#include "harness/shim/core/shim.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>

enum {
    COUNTED_SOURCES = 1 << SOURCE_MALLOC | 1 << SOURCE_NEW | 1 << SOURCE_MEMKIND |
                      1 << SOURCE_OPENMP | 1 << SOURCE_GPU,
};

static void *(*allocate_region)(size_t size) = permanent_allocate;
static struct region *_Atomic root; /* NULL until a region is started. */
static bool root_counts;

static PER_THREAD struct region *innermost; /* NULL at the root. */
static PER_THREAD unsigned failed_starts;   /* Still to be stopped, inside `innermost`. */

static const enum column column_of_source[SOURCE_COUNT] = {
    [SOURCE_MALLOC] = COLUMN_MALLOC,   [SOURCE_NEW] = COLUMN_NEW, [SOURCE_OPENMP] = COLUMN_OPENMP,
    [SOURCE_MEMKIND] = COLUMN_MEMKIND, [SOURCE_GPU] = COLUMN_GPU,
};

/* Of the block's kind or GPU memory; COLUMN_COUNT if it has none that is known. */
static inline enum column finer_column(const struct allocation *block)
{
    if (block->source == SOURCE_MEMKIND && (block->flags & BLOCK_OBSERVED) &&
        block->kind < KIND_COUNT)
        return COLUMN_KINDS + block->kind;
    if (block->source == SOURCE_GPU && (block->flags & BLOCK_OBSERVED))
        return COLUMN_GPU_MEMORIES + block->kind;
    return COLUMN_COUNT;
}

static inline void tally_obtained(struct region_counts *counts, const struct allocation *block)
{
    counter_add(&counts->calls, 1);
    if (block->address == 0) {
        counter_add(&counts->failures, block->size > 0);
        return;
    }

    /* In this order, other threads' calls can only make the peak too low, never too high. */
    const uint64_t allocated = counter_add(&counts->bytes_allocated, block->size);
    const uint64_t freed = atomic_load_explicit(&counts->bytes_freed, memory_order_relaxed);
    uint64_t peak = atomic_load_explicit(&counts->peak_bytes, memory_order_relaxed);

    while (allocated > freed + peak &&
           !atomic_compare_exchange_weak(&counts->peak_bytes, &peak, allocated - freed))
        continue;
}

static inline void tally_released(struct region_counts *counts, const struct allocation *block)
{
    counter_add(&counts->frees, 1);
    if (block->flags & BLOCK_OBSERVED)
        counter_add(&counts->bytes_freed, block->size);
    else
        counter_add(&counts->unknown_frees, 1);
}

static inline void count(const struct allocation *block, bool nested,
                         void (*add)(struct region_counts *counts, const struct allocation *block))
{
    struct region *region = innermost != NULL || !root_counts ? innermost : root;
    const enum column finer = finer_column(block);

    for (; region != NULL; region = region_at(region, region->parent)) {
        add(&region->counts[column_of_source[block->source]], block);
        if (!nested)
            add(&region->counts[COLUMN_TOTAL], block);
        if (finer != COLUMN_COUNT)
            add(&region->counts[finer], block);
    }
}

static void count_obtained(struct call *call)
{
    count(&call->block, call->block.flags & BLOCK_NESTED, tally_obtained);
}

static void count_released(const struct call *call)
{
    const struct allocation *old = &call->old;

    count(old, old->flags & BLOCK_OBSERVED ? old->flags & BLOCK_NESTED : call->outer != NULL,
          tally_released);
}

static void start_counting(void)
{
    static const struct observer observer = {
        .sources = COUNTED_SOURCES,
        .after_obtain = count_obtained,
        .after_release = count_released,
    };

    if (root == NULL)
        root = permanent_allocate(sizeof(*root) + 1);
    observer_add(&observer);
}

static bool ensure_counting(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, start_counting);
    return root != NULL;
}

static struct region *make_region(const struct region *parent, const char *name)
{
    const size_t length = strlen(name);

    shim_quiet_begin();
    struct region *region = allocate_region(sizeof(*region) + length + 1);
    shim_quiet_end();
    if (region != NULL) {
        region->parent = parent ? (intptr_t)parent - (intptr_t)region : 0;
        memcpy(region->name, name, length + 1);
    }
    return region;
}

/* Regions are only ever appended, so threads need no lock to agree on one. */
static struct region *child_named(struct region *parent, const char *name)
{
    struct region *made = NULL;
    struct region *from = parent;

    for (region_link *link = &parent->first_child;; link = &from->next_sibling) {
        intptr_t distance = *link;

        if (distance == 0) {
            made = made ? made : make_region(parent, name);
            if (made == NULL ||
                atomic_compare_exchange_strong(link, &distance, (intptr_t)made - (intptr_t)from))
                return made;
        }
        from = (struct region *)((intptr_t)from + distance);
        if (strcmp(from->name, name) == 0)
            return from;
    }
}

EXPORTED int ompact_region_start(const char *name)
{
    const bool named = name != NULL && name[0] != '\0';
    struct region *region = NULL;

    shim_start();
    if (named && failed_starts == 0 && ensure_counting())
        region = child_named(innermost ? innermost : root, name);
    if (region == NULL) {
        failed_starts++;
        return fail_with(named && failed_starts == 1 ? ENOMEM : EINVAL); /* Or in a failed one. */
    }
    region->visits++;
    innermost = region;
    return 0;
}

EXPORTED int ompact_region_stop(void)
{
    if (failed_starts > 0) {
        failed_starts--;
    } else if (innermost != NULL) {
        struct region *parent = region_at(innermost, innermost->parent);

        innermost = parent->parent != 0 ? parent : NULL;
    } else {
        return fail_with(EINVAL);
    }
    return 0;
}

/* Starts, in the present tree, the regions that lead to one of an earlier tree. */
static void start_again(const struct region *region)
{
    if (region != NULL && region->parent != 0) {
        start_again(region_at(region, region->parent));
        ompact_region_start(region->name);
    }
}

static void count_older(const struct allocation *block, void *unused)
{
    (void)unused;
    if ((block->flags & BLOCK_OBSERVED) && (COUNTED_SOURCES & 1U << block->source))
        count(block, block->flags & BLOCK_NESTED, tally_obtained);
}

const struct region *regions_start_over(void *(*allocate)(size_t size))
{
    const struct region *before = innermost;
    const unsigned failed_before = failed_starts;
    const bool is_first = !root_counts;

    allocate_region = allocate ? allocate : permanent_allocate;
    root = make_region(NULL, "");
    root_counts = root != NULL;
    innermost = NULL;
    failed_starts = 0;
    ensure_counting();
    if (is_first)
        ledger_each(count_older, NULL); /* From constructors that ran before ours. */
    start_again(before);
    failed_starts += failed_before;
    return root_counts ? root : NULL;
}

/* Whether the names down to the region end with the path. A name may have slashes of its own. */
static bool ends_with_path(const struct region *region, const char *path, size_t length)
{
    while (region->parent != 0) {
        const size_t own = strlen(region->name);

        if (own > length || memcmp(path + length - own, region->name, own) != 0)
            return false;
        if (own == length)
            return true;
        length -= own + 1;
        if (path[length] != '/')
            return false;
        region = region_at(region, region->parent);
    }
    return false;
}

EXPORTED int ompact_region_read(const char *region, const char *source, struct ompact_usage *usage)
{
    enum column column = COLUMN_TOTAL;
    unsigned depth = 0;
    bool found = false;

    while (source != NULL && column < COLUMN_COUNT && strcmp(source, column_name(column)) != 0)
        column++;
    if (column == COLUMN_COUNT || region == NULL || usage == NULL)
        return fail_with(EINVAL);

    *usage = (struct ompact_usage){ 0 };
    for (const struct region *at = root; at != NULL;) {
        const bool matches = ends_with_path(at, region, strlen(region));

        if (matches)
            usage_add(usage, &at->counts[column]);
        found = found || matches;
        at = region_next(at, !matches, &depth); /* What lies inside is counted already. */
    }
    if (!found)
        return fail_with(ENOENT);
    return column > COLUMN_NEW || reach_includes_malloc() ? 0 : fail_with(ENOTSUP);
}

static void print_region(FILE *stream, const struct region *region, int indent)
{
    const uint64_t visits = region->visits;

    fprintf(stream, "%*s%s (%" PRIu64 " visit%s)\n", indent, "", region->name, visits,
            visits == 1 ? "" : "s");
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        struct ompact_usage usage = { 0 };

        usage_add(&usage, &region->counts[column]);
        if (column != COLUMN_TOTAL && usage.calls + usage.frees == 0)
            continue;
        fprintf(stream,
                "%*s- %s: %" PRIu64 " calls, %" PRIu64 " failed, %" PRIu64
                " bytes allocated, %" PRIu64 " freed, peak %" PRIu64 ", %" PRIu64
                " unknown frees\n",
                indent + 2, "", column_name(column), usage.calls, usage.failures,
                usage.bytes_allocated, usage.bytes_freed, usage.peak_bytes, usage.unknown_frees);
    }
}

EXPORTED void ompact_region_report(FILE *stream)
{
    const struct region *region = root;
    unsigned depth = 0;

    shim_quiet_begin();
    if (!reach_includes_malloc())
        fputs("ompact: this process's malloc cannot be seen, and is not counted\n", stream);
    while (region != NULL && (region = region_next(region, true, &depth)) != NULL)
        print_region(stream, region, 2 * ((int)depth - 1));
    shim_quiet_end();
}

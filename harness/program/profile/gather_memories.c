/* Each HBW node of the record, with its holders and its history. */
#include "harness/base/memory.h"
#include "harness/program/profile/gather.h"
#include "harness/program/profile/history.h"

#include <string.h>

/* Between highs, the history keeps this many stretches of the run apart. */
enum { STRETCHES = 2048 };

struct known_share {
    record_ref ref;
    struct holder_report holder;
    size_t index; /* Among the holders. */
    uint64_t held;
    bool has_changed;
};

struct shares {
    struct known_share *items; /* In the order of their refs. */
    size_t count;
    struct known_share **changed; /* Since the last moment that was kept. */
    size_t changed_count;
};

char *gather_process_name(const struct record *record, const struct record_process *process)
{
    if (process == NULL)
        return NULL;
    if (process->rank >= 0)
        return format_string("rank %d", process->rank);

    const char *program = record_text(record, process->program);
    return format_string("%s", program != NULL ? basename(program) : "?");
}

struct holder_report gather_holder(const struct record *record, const struct record_site *site)
{
    if (site == NULL)
        return (struct holder_report){ 0 };
    return (struct holder_report){
        .who = gather_process_name(record, record_at(record, site->process)),
        .request = describe_request(site),
        .location = is_outside_blocks(site) ? (struct location){ .where = describe_request(site) }
                                            : locate(record, &site->stack),
    };
}

static int by_peak(const void *a, const void *b)
{
    const struct holder_report *first = &((const struct known_share *)a)->holder;
    const struct holder_report *second = &((const struct known_share *)b)->holder;

    if (first->peak != second->peak)
        return first->peak > second->peak ? -1 : 1;
    return holders_by_bytes(first, second);
}

static int by_ref(const void *a, const void *b)
{
    const record_ref first = ((const struct known_share *)a)->ref;
    const record_ref second = ((const struct known_share *)b)->ref;

    return (first > second) - (first < second);
}

static struct known_share *find_share(const struct shares *shares, record_ref ref)
{
    const struct known_share key = { .ref = ref };

    return bsearch(&key, shares->items, shares->count, sizeof(key), by_ref);
}

static struct shares gather_shares(struct memory_report *report, const struct record *record,
                                   const struct memory *memory)
{
    struct shares shares = { 0 };
    size_t count = 0;

    RECORD_EACH (const struct share, share, record, memory->shares, next)
        count++;
    shares.items = xcalloc(count + 1, sizeof(*shares.items));
    shares.changed = xcalloc(count + 1, sizeof(struct known_share *));
    RECORD_EACH (const struct share, share, record, memory->shares, next) {
        struct known_share *known = &shares.items[shares.count++];

        known->ref = record_ref_of(record, share);
        known->holder = gather_holder(record, record_at(record, share->site));
        known->holder.peak = share->peak;
    }
    qsort(shares.items, count, sizeof(*shares.items), by_peak);
    for (size_t i = 0; i < count; i++) {
        shares.items[i].index = i;
        *APPEND(report->holders, report->holder_count) = shares.items[i].holder;
    }
    qsort(shares.items, count, sizeof(*shares.items), by_ref);
    return shares;
}

static void note_changes(struct shares *shares, const struct moment *moment)
{
    for (uint32_t i = 0; i < moment->change_count; i++) {
        struct known_share *share = find_share(shares, moment->changes[i].share);

        if (share == NULL)
            continue;
        if (!share->has_changed)
            shares->changed[shares->changed_count++] = share;
        share->has_changed = true;
        share->held = moment->changes[i].held;
    }
}

static void keep(struct memory_report *report, struct shares *shares, struct moment_report moment)
{
    for (size_t i = 0; i < shares->changed_count; i++) {
        struct known_share *share = shares->changed[i];

        *APPEND(moment.changes, moment.change_count) =
            (struct change_report){ share->index, share->held };
        share->has_changed = false;
    }
    shares->changed_count = 0;
    history_append(report, &moment);
    free(moment.changes);
}

/* Every high is kept, since some capacity would run out there. The rest is thinned out. */
static void gather_history(struct memory_report *report, struct shares *shares,
                           const struct record *record, record_ref first, uint64_t stretch)
{
    uint64_t highest[NODES_MAX + 1] = { 0 }; /* By spread. */
    uint64_t now = 0;
    uint64_t last_kept = 0;

    RECORD_EACH (const struct moment, moment, record, first, next) {
        const struct moment *next = record_at(record, moment->next);
        const struct known_share *written = find_share(shares, moment->written);
        const uint32_t spread =
            moment->spread >= 1 && moment->spread <= NODES_MAX ? moment->spread : 1;
        const bool is_high = written != NULL && moment->in_use > highest[spread];

        note_changes(shares, moment);
        now = moment->nanoseconds > now ? moment->nanoseconds : now;
        if (is_high)
            highest[spread] = moment->in_use;
        else if (next != NULL && next->nanoseconds < last_kept + stretch)
            continue;
        keep(report, shares,
             (struct moment_report){ .nanoseconds = now,
                                     .in_use = moment->in_use,
                                     .written = written != NULL ? written->index : NO_COUNT,
                                     .outcome = moment->outcome,
                                     .spread = spread });
        last_kept = now;
    }
}

void gather_memories(struct node_report *node, const struct record *record)
{
    const uint64_t stretch = (uint64_t)(node->seconds * 1e9 / STRETCHES);

    EACH_NODE (number, record->shape.hbw) {
        const struct memory *memory = &record->memories[number];
        struct memory_report *report = APPEND(node->memories, node->memory_count);

        *report = (struct memory_report){
            .number = number,
            .capacity = record->shape.node[number].size,
            .peak = memory->peak,
            .enough = memory->most_wanted,
            .history_is_whole = !record->overflowed && !record->lacked_room,
        };

        struct shares shares = gather_shares(report, record, memory);
        gather_history(report, &shares, record, memory->first_moment, stretch);
        free(shares.items);
        free(shares.changed);
    }
}

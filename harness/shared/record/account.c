#include "harness/shared/record/account.h"

#include "harness/shared/record/history.h"
#include "harness/shared/record/kernel.h"

#include <sys/param.h>

uint64_t account_room(const struct record *record, node_mask nodes)
{
    uint64_t room = 0;

    EACH_NODE (node, nodes & record->shape.hbw) {
        const uint64_t size = record->shape.node[node].size;

        if (size == CAPACITY_UNLIMITED)
            return size;
        if (record->memories[node].in_use < size)
            room += (size - record->memories[node].in_use) & ~(kernel_page_size() - 1);
    }
    return room > record->account.promised ? room - record->account.promised : 0;
}

uint64_t account_least_room(const struct record *record)
{
    uint64_t least = CAPACITY_UNLIMITED;

    EACH_NODE (node, record->shape.hbw) {
        const uint64_t room = account_room(record, node_bit(node));

        least = MIN(least, room);
    }
    return least;
}

uint64_t account_held_then(const struct record *record, const struct record_site *site)
{
    return site->snapshot == record->snapshot ? site->held_before : site->held;
}

static void add_wanted(struct memory *memory, int64_t bytes)
{
    memory->wanted += (uint64_t)bytes;
    memory->most_wanted = MAX(memory->most_wanted, memory->wanted);
}

static void add_hbw(const struct holder *holder, struct record_site *site, int64_t bytes)
{
    struct record *record = holder->record;
    struct record_process *process = holder->process;

    if (site != NULL) {
        /* A snapshot costs nothing to take: a site saves its part when it next changes. */
        site->held_before = account_held_then(record, site);
        site->snapshot = record->snapshot;
        site->held += (uint64_t)bytes;
    }
    process->in_hbw += (uint64_t)bytes;
    process->peak = MAX(process->peak, process->in_hbw);
    record->account.in_hbw += (uint64_t)bytes;
    if (record->account.in_hbw > record->peak) {
        record->peak = record->account.in_hbw;
        record->snapshot += record->exhaustion.outcome == OUTCOME_NONE;
    }
}

void account_add(const struct holder *holder, struct record_site *site,
                 const struct placement *placement, int64_t bytes)
{
    struct record *record = holder->record;
    struct memory *memory = &record->memories[placement->node];
    const bool is_hbw = node_is_hbw(record, placement->node);

    if (is_hbw)
        history_add(record, site, placement, bytes);
    memory->in_use += (uint64_t)bytes;
    memory->peak = MAX(memory->peak, memory->in_use);
    if (is_hbw) {
        add_hbw(holder, site, bytes);
        add_wanted(memory, bytes);
    } else if (node_is_hbw(record, placement->wanted)) {
        record->account.elsewhere += (uint64_t)bytes;
        add_wanted(&record->memories[placement->wanted], bytes);
    } else {
        return;
    }
    record->findings.changed = true;
}

void account_add_fallen_back(const struct holder *holder, int64_t bytes)
{
    struct record *record = holder->record;

    holder->process->fallen_back += (uint64_t)bytes;
    record->account.elsewhere += (uint64_t)bytes;
    add_wanted(&record->memories[holder->process->fallen_back_from], bytes);
    record->findings.changed = true;
}

void account_add_promised(const struct holder *holder, int64_t bytes)
{
    holder->process->promised += (uint64_t)bytes;
    holder->record->account.promised += (uint64_t)bytes;
}

static uint64_t sum_or_most(uint64_t a, uint64_t b)
{
    return b > INT64_MAX - a ? INT64_MAX : a + b;
}

void account_add_unserved(struct record *record, unsigned node, uint64_t bytes)
{
    struct memory *memory = &record->memories[node];

    record->findings.unserved = sum_or_most(record->findings.unserved, bytes);

    const uint64_t wanted = sum_or_most(memory->wanted, record->findings.unserved);
    memory->most_wanted = MAX(memory->most_wanted, wanted);
}

static struct sample merged(struct sample earlier, struct sample later)
{
    if (!later.taken)
        return earlier;
    later.most_in_hbw = MAX(later.most_in_hbw, earlier.most_in_hbw);
    later.most_wanted = MAX(later.most_wanted, earlier.most_wanted);
    return later;
}

static void double_step(struct timeline *timeline)
{
    for (size_t i = 0; i < TIMELINE_SAMPLES; i++) {
        timeline->samples[i] = i < TIMELINE_SAMPLES / 2
                                   ? merged(timeline->samples[2 * i], timeline->samples[2 * i + 1])
                                   : (struct sample){ 0 };
    }
    timeline->step *= 2;
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

/* Reading the clock costs as much as a small allocation, and a step this low would not show. */
static bool is_too_small_to_show(const struct record *record)
{
    enum { LEVELS = 128 };
    const struct account *last = &record->timeline.last_sampled;

    return distance(last->in_hbw, record->account.in_hbw) +
               distance(last->elsewhere, record->account.elsewhere) <
           record->most_wanted / LEVELS;
}

void account_sample(struct record *record)
{
    const uint64_t unserved = record->findings.unserved;
    struct timeline *timeline = &record->timeline;
    uint64_t in_hbw = record->account.in_hbw;
    uint64_t wanted = in_hbw + record->account.elsewhere;
    uint64_t most_wanted = sum_or_most(wanted, unserved);

    if (unserved == 0 && most_wanted <= record->most_wanted && is_too_small_to_show(record))
        return;

    uint64_t now = record_now(record);
    history_tick(record, now);
    timeline->last_sampled = record->account;
    while (now / timeline->step >= TIMELINE_SAMPLES)
        double_step(timeline);

    struct sample *sample = &timeline->samples[now / timeline->step];
    *sample = merged(*sample, (struct sample){ .taken = true,
                                               .most_in_hbw = in_hbw,
                                               .most_wanted = most_wanted,
                                               .last_in_hbw = in_hbw,
                                               .last_wanted = wanted });
    record->most_wanted = MAX(record->most_wanted, most_wanted);
}

void account_note_exhaustion(const struct holder *holder, enum exhaustion_outcome outcome,
                             unsigned node, const struct record_site *site)
{
    struct record *record = holder->record;

    if (record->exhaustion.outcome != OUTCOME_NONE)
        return;
    record->exhaustion = (struct exhaustion){ .outcome = outcome,
                                              .nanoseconds = record_now(record),
                                              .site = record_ref_of(record, site),
                                              .process = record_ref_of(record, holder->process),
                                              .size = site != NULL ? site->latest_size : 0,
                                              .in_use = record->account.in_hbw,
                                              .node = (uint8_t)node };
    record->snapshot++;
    record->findings.ran_out = true;
    account_sample(record);
}

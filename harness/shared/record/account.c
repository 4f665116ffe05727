#include "harness/shared/record/account.h"

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

uint64_t account_room(const struct record *record)
{
    uint64_t taken = record->account.in_hbw + record->account.promised;

    return taken < record->capacity ? record->capacity - taken : 0;
}

uint64_t account_held_then(const struct record *record, const struct record_site *site)
{
    return site->snapshot == record->snapshot ? site->held_before : site->held;
}

void account_add_hbw(const struct holder *holder, struct record_site *site, int64_t bytes)
{
    struct record *record = holder->record;
    struct record_process *process = holder->process;

    if (site != NULL) {
        /* A snapshot costs nothing to take: a site saves its part when it next changes. */
        site->held_before = account_held_then(record, site);
        site->snapshot = record->snapshot;
        site->held += (uint64_t)bytes;
    }
    process->account.in_hbw += (uint64_t)bytes;
    process->peak = larger(process->peak, process->account.in_hbw);
    record->account.in_hbw += (uint64_t)bytes;
    if (record->account.in_hbw > record->peak) {
        record->peak = record->account.in_hbw;
        record->snapshot += record->exhaustion.outcome == OUTCOME_NONE;
    }
}

void account_add_elsewhere(const struct holder *holder, int64_t bytes)
{
    holder->process->account.elsewhere += (uint64_t)bytes;
    holder->record->account.elsewhere += (uint64_t)bytes;
}

void account_add_promised(const struct holder *holder, int64_t bytes)
{
    holder->process->account.promised += (uint64_t)bytes;
    holder->record->account.promised += (uint64_t)bytes;
}

static struct sample merged(struct sample earlier, struct sample later)
{
    if (!later.taken)
        return earlier;
    later.most_in_hbw = larger(later.most_in_hbw, earlier.most_in_hbw);
    later.most_wanted = larger(later.most_wanted, earlier.most_wanted);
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

void account_sample(struct record *record, uint64_t unserved)
{
    struct timeline *timeline = &record->timeline;
    uint64_t in_hbw = record->account.in_hbw;
    uint64_t wanted = in_hbw + record->account.elsewhere;
    uint64_t most_wanted = unserved > INT64_MAX - wanted ? INT64_MAX : wanted + unserved;

    if (unserved == 0 && most_wanted <= record->most_wanted && is_too_small_to_show(record))
        return;

    uint64_t now = record_now(record);
    timeline->last_sampled = record->account;
    while (now / timeline->step >= TIMELINE_SAMPLES)
        double_step(timeline);

    struct sample *sample = &timeline->samples[now / timeline->step];
    *sample = merged(*sample, (struct sample){ .taken = true,
                                               .most_in_hbw = in_hbw,
                                               .most_wanted = most_wanted,
                                               .last_in_hbw = in_hbw,
                                               .last_wanted = wanted });
    record->most_wanted = larger(record->most_wanted, most_wanted);
}

void account_note_exhaustion(const struct holder *holder, enum exhaustion_outcome outcome,
                             record_ref site, uint64_t size)
{
    struct record *record = holder->record;

    if (record->exhaustion.outcome != OUTCOME_NONE)
        return;
    record->exhaustion = (struct exhaustion){ .outcome = outcome,
                                              .nanoseconds = record_now(record),
                                              .site = site,
                                              .process = record_ref_of(record, holder->process),
                                              .size = size,
                                              .in_use = record->account.in_hbw };
    record->snapshot++;
    account_sample(record, 0);
}

#include "harness/shared/record/history.h"

/* Both are shares of what has been reached, so moments grow only with its logarithm. */
enum { STEPS_IN_LEVEL = 1024, STEPS_IN_TIME = 128 };

static struct share *share_of(struct record *record, struct record_site *site, uint8_t node)
{
    struct memory *memory = &record->memories[node];

    RECORD_EACH (struct share, known, record, site->shares, next_of_site) {
        if (known->node == node)
            return known;
    }

    struct share *share = record_allocate(record, sizeof(*share));
    if (share == NULL)
        return NULL;
    *share = (struct share){ .site = record_ref_of(record, site),
                             .next = memory->shares,
                             .next_of_site = site->shares,
                             .node = node };
    memory->shares = site->shares = record_ref_of(record, share);
    return share;
}

static void add_moment(struct record *record, struct memory *memory)
{
    struct moment *last = record_at(record, memory->last_moment);
    struct moment *moment =
        record_allocate(record, sizeof(*moment) + memory->change_count * sizeof(*moment->changes));

    if (moment == NULL)
        return;
    moment->written = memory->written;
    moment->outcome = memory->outcome;
    moment->spread = memory->spread > 0 ? memory->spread : 1;
    moment->nanoseconds = record_now(record);
    moment->in_use = memory->in_use;
    RECORD_EACH (struct share, share, record, memory->changed, next_changed) {
        if (moment->change_count == memory->change_count)
            break;
        moment->changes[moment->change_count].share = record_ref_of(record, share);
        moment->changes[moment->change_count++].held = share->held;
        share->has_changed = false;
    }
    memory->changed = memory->change_count = 0;
    memory->last_moment = record_ref_of(record, moment);
    *(last != NULL ? &last->next : &memory->first_moment) = memory->last_moment;
    if (memory->in_use > memory->highest_moment)
        memory->highest_moment = memory->in_use;
}

void history_add(struct record *record, struct record_site *site, const struct placement *placement,
                 int64_t bytes)
{
    struct memory *memory = &record->memories[placement->node];
    struct share *share = site != NULL ? share_of(record, site, placement->node) : NULL;
    const record_ref ref = record_ref_of(record, share);
    const bool is_write = bytes > 0 && placement->spread > 0;
    const bool goes_on = is_write && ref == memory->written &&
                         placement->outcome == memory->outcome &&
                         placement->spread == memory->spread;

    if (!goes_on && memory->in_use > memory->highest_moment + memory->in_use / STEPS_IN_LEVEL)
        add_moment(record, memory);
    if (is_write) {
        memory->written = ref;
        memory->outcome = placement->outcome;
        memory->spread = placement->spread;
    }
    if (share == NULL)
        return;
    share->held += (uint64_t)bytes;
    if (share->held > share->peak)
        share->peak = share->held;
    if (!share->has_changed) {
        share->has_changed = true;
        share->next_changed = memory->changed;
        memory->change_count++;
        memory->changed = ref;
    }
}

void history_tick(struct record *record, uint64_t now)
{
    EACH_NODE (node, record->shape.hbw) {
        struct memory *memory = &record->memories[node];
        const struct moment *last = record_at(record, memory->last_moment);

        if (memory->changed != 0 &&
            (last == NULL || last->nanoseconds + now / STEPS_IN_TIME <= now))
            add_moment(record, memory);
    }
}

void history_close(struct record *record)
{
    history_tick(record, UINT64_MAX);
}

#include "harness/shim/tap/sites.h"

#include "harness/shared/random.h"
#include "harness/shim/tap/crash.h"
#include "harness/shim/tap/session.h"
#include "harness/shim/tap/stack.h"

#include <errno.h>
#include <stdio.h>

enum { SITE_BUCKETS = 16384, SHORTCUT_BUCKETS = 4096, SHORTCUTS = 16384 };

/* Unwinding takes microseconds, so a stack that comes again is recognised by its trail. */
struct shortcut {
    const struct shortcut *next;
    const void *frame;
    struct request_type type;
    struct record_site *site;
    struct trail trail;
};

static record_ref site_buckets[SITE_BUCKETS]; /* Under the record's lock. */
static const struct shortcut *_Atomic shortcut_buckets[SHORTCUT_BUCKETS];
static struct shortcut shortcuts[SHORTCUTS];
static _Atomic size_t shortcuts_used;

static struct record_site *add_site(const struct request_type *type,
                                    const struct named_stack *named, uint64_t id)
{
    struct record *record = session.record;
    record_ref *bucket = &site_buckets[id % SITE_BUCKETS];

    RECORD_EACH (struct record_site, known, record, *bucket, next_in_bucket) {
        if (known->id == id)
            return known;
    }

    struct record_site *site = record_allocate(record, sizeof(*site));
    if (site == NULL)
        return NULL;
    site->id = id;
    site->process = record_ref_of(record, session.process);
    site->stack = named->stack;
    site->wants_hbw = type->wants_hbw;
    site->may_fail = type->may_fail && named->from_program;
    snprintf(site->routine, sizeof(site->routine), "%s", type->routine);
    snprintf(site->allocator, sizeof(site->allocator), "%s", type->allocator);
    site->next = record->sites;
    site->next_in_bucket = *bucket;
    record->sites = *bucket = record_ref_of(record, site);
    return site;
}

static struct record_site *site_of_trail(const struct request_type *type, struct trail *trail)
{
    struct named_stack named;

    trail_name(trail, &named);

    uint64_t hash =
        hash_text(hash_text(named.hash + type->may_fail, type->routine), type->allocator);
    record_lock(session.record);
    struct record_site *site = add_site(type, &named, hash % SITE_ID_LIMIT + 1);
    record_unlock(session.record);
    return site;
}

static void add_shortcut(const struct shortcut *_Atomic *bucket, const struct shortcut *found)
{
    size_t index = shortcuts_used++;

    if (index >= SHORTCUTS)
        return;
    shortcuts[index] = *found;
    shortcuts[index].next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &shortcuts[index].next, &shortcuts[index]))
        continue;
}

static __attribute__((noinline)) struct record_site *
unwind_to_site(const struct request_type *type, const void *caller, const void *frame,
               const struct shortcut *_Atomic *bucket)
{
    struct shortcut found = { .frame = frame, .type = *type };
    int saved_errno = errno;

    crash_watch();
    trail_take(&found.trail, caller);
    found.site = site_of_trail(type, &found.trail);
    if (found.trail.repeatable)
        add_shortcut(bucket, &found);
    errno = saved_errno;
    return found.site;
}

struct record_site *site_of_call(const struct request_type *type, const void *caller,
                                 const void *frame)
{
    uint64_t hash = random_mix((uintptr_t)caller ^ ((uintptr_t)frame << 16));
    const struct shortcut *_Atomic *bucket = &shortcut_buckets[hash % SHORTCUT_BUCKETS];

    for (const struct shortcut *known = *bucket; known != NULL; known = known->next) {
        if (known->frame == frame && known->trail.steps[0].address == (uintptr_t)caller &&
            known->type.routine == type->routine && known->type.allocator == type->allocator &&
            known->type.may_fail == type->may_fail && trail_is_current(&known->trail))
            return known->site;
    }
    return unwind_to_site(type, caller, frame, bucket);
}

struct record_site *site_of_caller(const struct request_type *type, const void *caller)
{
    struct trail trail = trail_of_caller(caller);

    return site_of_trail(type, &trail);
}

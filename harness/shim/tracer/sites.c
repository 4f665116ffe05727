#include "harness/shim/tracer/sites.h"

#include "harness/shared/random.h"
#include "harness/shim/tracer/crash.h"
#include "harness/shim/tracer/session.h"
#include "harness/shim/tracer/stack.h"

#include <errno.h>
#include <stdio.h>

enum { SITE_BUCKETS = 16384, CACHED_SITE_BUCKETS = 4096, CACHED_SITES = 16384 };

/* Unwinding takes microseconds, so a stack that comes again is recognised by its backtrace. */
struct cached_site {
    const struct cached_site *next;
    const void *frame;
    struct request_type type;
    struct record_site *site;
    struct backtrace backtrace;
};

static record_ref site_buckets[SITE_BUCKETS]; /* Under the record's lock. */
static const struct cached_site *_Atomic cached_site_buckets[CACHED_SITE_BUCKETS];
static struct cached_site cached_sites[CACHED_SITES];
static _Atomic size_t cached_sites_used;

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

static struct record_site *site_of_backtrace(const struct request_type *type,
                                             struct backtrace *backtrace)
{
    const struct named_stack named = backtrace_name(backtrace);
    uint64_t hash =
        hash_text(hash_text(named.hash + type->may_fail, type->routine), type->allocator);
    record_lock(session.record);
    struct record_site *site = add_site(type, &named, hash % SITE_ID_LIMIT + 1);
    record_unlock(session.record);
    return site;
}

static void add_cached_site(const struct cached_site *_Atomic *bucket,
                            const struct cached_site *found)
{
    size_t index = cached_sites_used++;

    if (index >= CACHED_SITES)
        return;
    cached_sites[index] = *found;
    cached_sites[index].next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &cached_sites[index].next, &cached_sites[index]))
        continue;
}

static __attribute__((noinline)) struct record_site *
unwind_to_site(const struct request_type *type, const void *caller, const void *frame,
               const struct cached_site *_Atomic *bucket)
{
    struct cached_site found = { .frame = frame, .type = *type };
    int saved_errno = errno;

    crash_watch();
    backtrace_take(&found.backtrace, caller);
    found.site = site_of_backtrace(type, &found.backtrace);
    if (found.backtrace.repeatable)
        add_cached_site(bucket, &found);
    errno = saved_errno;
    return found.site;
}

struct record_site *site_of_call(const struct request_type *type, const void *caller,
                                 const void *frame)
{
    uint64_t hash = random_mix((uintptr_t)caller ^ ((uintptr_t)frame << 16));
    const struct cached_site *_Atomic *bucket = &cached_site_buckets[hash % CACHED_SITE_BUCKETS];

    for (const struct cached_site *known = *bucket; known != NULL; known = known->next) {
        if (known->frame == frame && known->backtrace.frames[0].address == (uintptr_t)caller &&
            known->type.routine == type->routine && known->type.allocator == type->allocator &&
            known->type.may_fail == type->may_fail && backtrace_is_current(&known->backtrace))
            return known->site;
    }
    return unwind_to_site(type, caller, frame, bucket);
}

struct record_site *site_of_caller(const struct request_type *type, const void *caller)
{
    struct backtrace backtrace = backtrace_of_caller(caller);

    return site_of_backtrace(type, &backtrace);
}

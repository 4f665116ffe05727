#include "harness/shim/tracer/sites.h"

#include "harness/shared/random.h"
#include "harness/shim/tracer/crash.h"
#include "harness/shim/tracer/known_stacks.h"
#include "harness/shim/tracer/session.h"

#include <errno.h>
#include <stdio.h>

enum { SITE_BUCKETS = 16384 };

static record_ref site_buckets[SITE_BUCKETS]; /* Under the record's lock. */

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

static __attribute__((noinline)) struct record_site *
unwind_to_site(const struct request_type *type, const void *caller, uint64_t key)
{
    const int saved_errno = errno;
    struct backtrace backtrace;

    crash_watch();
    backtrace_take(&backtrace, caller);

    struct record_site *site = site_of_backtrace(type, &backtrace);
    if (backtrace.repeatable && site != NULL)
        known_stack_add(key, &backtrace, site);
    errno = saved_errno;
    return site;
}

struct record_site *site_of_call(const struct request_type *type, const void *caller,
                                 const void *frame)
{
    const uint64_t of_type =
        random_mix((uintptr_t)type->routine + type->may_fail) + (uintptr_t)type->allocator;
    const uint64_t key =
        random_mix(random_mix(random_mix(of_type) + (uintptr_t)frame) + (uintptr_t)caller);
    struct record_site *site = known_stack_find(key);

    if (site == NULL)
        site = unwind_to_site(type, caller, key);
    if (site != NULL)
        atomic_fetch_add_explicit(&site->calls, 1, memory_order_relaxed);
    return site;
}

struct record_site *site_of_caller(const struct request_type *type, const void *caller)
{
    struct backtrace backtrace = backtrace_of_caller(caller);

    return site_of_backtrace(type, &backtrace);
}

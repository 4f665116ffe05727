#include "harness/shim/tracer/requests.h"

#include "harness/shim/capacity/capacity.h"
#include "harness/shim/core/kinds.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/tracer/allocators.h"
#include "harness/shim/tracer/openmp.h"
#include "harness/shim/tracer/origin.h"
#include "harness/shim/tracer/session.h"
#include "harness/shim/tracer/stack.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* A block's tag is its site, whose offset leaves the low bits free. */
enum { TAG_FELL_BACK = 1, TAG_ON_PAGES = 2, TAG_FLAGS = TAG_FELL_BACK | TAG_ON_PAGES };

static PER_THREAD struct block_request admitted; /* Has a size while it is under way. */
static PER_THREAD struct range latest_hbw_block;
static PER_THREAD struct spill_mark before_request;

struct record_site *requests_site_of_block(const struct allocation *block)
{
    return record_at(session.record, block->tag & ~(uint32_t)TAG_FLAGS);
}

struct record_site *requests_current_site(void)
{
    return shim_thread.call == NULL ? NULL : requests_site_of_block(&shim_thread.call->block);
}

static bool is_hbw(const struct allocation *block)
{
    return block->source == SOURCE_MEMKIND && kind_memory(block->kind) == MEMORY_HBW;
}

struct request_type requests_type_of_block(const struct allocation *block)
{
    static const char *const routines[SOURCE_COUNT] = {
        [SOURCE_MALLOC] = "malloc", [SOURCE_MEMKIND] = "memkind", [SOURCE_MMAP] = "mmap",
        [SOURCE_NUMA] = "libnuma",  [SOURCE_NEW] = "new",         [SOURCE_OPENMP] = "OpenMP",
        [SOURCE_GPU] = "GPU",       [SOURCE_ADOPTED] = "adopted",
    };
    bool is_memkind = block->source == SOURCE_MEMKIND;

    return (struct request_type){ .routine = routines[block->source],
                                  .allocator = is_memkind ? kind_symbol(block->kind) : "",
                                  .wants_hbw = is_hbw(block),
                                  .may_fail = is_memkind || block->source == SOURCE_MALLOC };
}

static void note_runtime(void)
{
    struct origin origin = origin_of((uintptr_t)shim_find_next("omp_alloc"));
    char path[PATH_MAX] = "none";

    if (origin.module != NULL && realpath(origin.module, path) == NULL)
        snprintf(path, sizeof(path), "%s", origin.module);
    record_lock(session.record);
    session.process->runtime = record_intern(session.record, path);
    record_unlock(session.record);
}

static struct request_type type_of_openmp_call(const struct call *call)
{
    const struct openmp_call *request = (const struct openmp_call *)call;
    struct allocator_facts facts =
        allocator_facts(call->allocator != 0 ? call->allocator : omp_get_default_allocator());

    /* With the null handle, omp_realloc goes back to the allocator that made the block. */
    const struct record_site *origin = requests_site_of_block(&call->old);
    if (call->allocator == 0 && origin != NULL)
        facts = (struct allocator_facts){ origin->allocator, origin->wants_hbw, origin->may_fail };

    if (session.process->runtime == 0)
        note_runtime();
    return (struct request_type){ .routine = request->routine,
                                  .allocator = facts.name,
                                  .wants_hbw = facts.wants_hbw,
                                  .may_fail = facts.may_fail && !request->by_compiler };
}

/* A back-end call belongs to the OpenMP call that caused it. */
static struct record_site *tag_with_site(struct call *call)
{
    if (call->outer != NULL) {
        call->block.tag = call->outer->block.tag;
        return requests_site_of_block(&call->block);
    }

    struct request_type type = call->block.source == SOURCE_OPENMP
                                   ? type_of_openmp_call(call)
                                   : requests_type_of_block(&call->block);
    struct record_site *site = site_of_call(&type, call->block.caller, call);
    call->block.tag = record_ref_of(session.record, site);
    return site;
}

static void note_injected(struct record_site *site)
{
    if (site != NULL) {
        site->injected++;
        session.process->last_injected = record_ref_of(session.record, site);
    }
}

static bool site_fault_fires(const struct record_site *site)
{
    struct site_fault *fault = &session.run->site_fault;

    if (fault->id == 0 || site == NULL || !site->may_fail)
        return false;
    if (site->id == fault->id && ++fault->calls == fault->call)
        return true;
    return fault->persists && fault->calls >= fault->call;
}

/* Only to refuse a request is it needed beforehand. Otherwise memkind's own mbind decides. */
static struct block_request request_of(const struct allocation *block, struct record_site *site)
{
    enum { PREFERS = 1, SPANS = 2, IS_HUGE = 4 };
    static const uint8_t traits[KIND_COUNT] = {
        [KIND_HBW_PREFERRED] = PREFERS,
        [KIND_HIGHEST_BANDWIDTH_LOCAL_PREFERRED] = PREFERS,
        [KIND_HBW_ALL] = SPANS,
        [KIND_HBW_INTERLEAVE] = PREFERS | SPANS,
        [KIND_HBW_HUGETLB] = IS_HUGE,
        [KIND_HBW_ALL_HUGETLB] = IS_HUGE | SPANS,
        [KIND_HBW_GBTLB] = IS_HUGE,
        [KIND_HBW_PREFERRED_HUGETLB] = PREFERS | IS_HUGE,
        [KIND_HBW_PREFERRED_GBTLB] = PREFERS | IS_HUGE,
    };
    const unsigned of_kind = traits[block->kind];

    return (struct block_request){
        .size = block->size,
        .site = site,
        .aim = !is_hbw(block)           ? AIM_BY_THREAD
               : (of_kind & SPANS) != 0 ? AIM_ALL
                                        : AIM_NEAREST,
        .is_from_memkind = true,
        .is_preference = (of_kind & PREFERS) != 0,
        .is_huge = (of_kind & IS_HUGE) != 0,
    };
}

/* The default kind has no policy of its own. */
static bool may_lie_in_hbw(const struct allocation *block)
{
    return block->source == SOURCE_MEMKIND && session.record->shape.hbw != 0 &&
           (block->kind != KIND_DEFAULT || session.process->is_followed_whole);
}

static bool before_obtain(struct call *call)
{
    if (session.process == NULL || call->block.size == 0 ||
        (call->block.source == SOURCE_MALLOC &&
         (call->outer != NULL || !origin_is_programs_own(call->block.caller))))
        return true;

    struct record_site *site = tag_with_site(call);
    if (call->outer == NULL && site != NULL && site->wants_hbw)
        before_request = capacity_mark(site);
    if (call->outer == NULL && site_fault_fires(site)) {
        session.run->faults_fired++;
        note_injected(site);
        return false;
    }
    if (!may_lie_in_hbw(&call->block))
        return true;

    admitted = request_of(&call->block, site);
    if (capacity_admit(&admitted))
        return true;
    admitted.size = 0;
    return false;
}

static void after_admitted_call(struct call *call)
{
    capacity_obtained(&admitted, call->block.address);
    admitted.size = 0;
    if (call->block.address != 0)
        call->block.tag |= TAG_ON_PAGES;
    if (call->block.address != 0 && is_hbw(&call->block))
        latest_hbw_block = (struct range){ call->block.address, call->block.size };
}

static bool lies_in_hbw_block(uintptr_t address)
{
    return address - latest_hbw_block.start < latest_hbw_block.size ||
           capacity_aims_at_hbw(address);
}

static void after_request(struct call *call, struct record_site *site)
{
    struct allocation *block = &call->block;

    if (block->address == 0) {
        site->failed++;
        if (site->wants_hbw)
            capacity_note_refusal(block->size);
        if (site->wants_hbw && block->source == SOURCE_OPENMP)
            capacity_retract_spill(site, before_request, OUTCOME_NULL);
        return;
    }
    atomic_fetch_add_explicit(&site->bytes, block->size, memory_order_relaxed);
    if (site->wants_hbw && block->source == SOURCE_OPENMP && !lies_in_hbw_block(block->address)) {
        site->fell_back++;
        site->fell_back_bytes += block->size;
        block->tag |= TAG_FELL_BACK;
        capacity_add_fallen_back((int64_t)block->size);
        capacity_retract_spill(site, before_request, OUTCOME_FALLBACK);
    }
}

static void after_obtain(struct call *call)
{
    if (session.process == NULL)
        return;
    if (call->injected)
        note_injected(tag_with_site(call));
    if (is_hbw(&call->block) && !session.process->reached_hbw)
        session.process->reached_hbw = true;
    if (call->block.source == SOURCE_MEMKIND && admitted.size != 0)
        after_admitted_call(call);
    else
        capacity_poll();

    struct record_site *site = requests_site_of_block(&call->block);
    if (site != NULL && call->outer == NULL)
        after_request(call, site);
}

static void after_other_obtain(struct call *call)
{
    if (call->injected)
        after_obtain(call);
    else
        capacity_poll();
}

/* memkind may drop a block's pages as it frees them, so they are counted first. */
static void before_release(const struct call *call)
{
    struct range block = { call->old.address, call->old.size };
    bool may_stay = call->block.size != 0;

    if ((call->old.tag & TAG_ON_PAGES) == 0)
        capacity_poll();
    else if (may_stay)
        capacity_look_before_change(block);
    else
        capacity_release(block);
}

static void after_release(const struct call *call)
{
    if ((call->old.tag & TAG_ON_PAGES) != 0) {
        latest_hbw_block.size = 0;
        if (call->block.size != 0)
            capacity_release((struct range){ call->old.address, call->old.size });
    }
    if ((call->old.tag & TAG_FELL_BACK) != 0)
        capacity_add_fallen_back(-(int64_t)call->old.size);
}

/* Each takes an unwinding, and a program may have millions. */
enum { MISUSES_NOTED = 64 };

static void note_misuse(const struct misuse *misuse)
{
    static _Atomic uint64_t count;

    if (session.process == NULL || ++count > MISUSES_NOTED)
        return;

    struct backtrace obtaining = backtrace_of_caller(misuse->obtained_by);
    const struct named_stack released = stack_from(misuse->released_by);
    const struct named_stack obtained = backtrace_name(&obtaining);

    record_lock(session.record);
    struct record_misuse *entry = record_allocate(session.record, sizeof(*entry));
    if (entry != NULL) {
        *entry = (struct record_misuse){ session.process->misuses, misuse->kind, released.stack,
                                         obtained.stack };
        session.process->misuses = record_ref_of(session.record, entry);
    }
    record_unlock(session.record);
}

void requests_note_allocator(uintptr_t handle, uintptr_t space, int count,
                             const struct raw_trait traits[], const void *caller)
{
    if (session.process == NULL)
        return;

    struct allocator_facts facts = allocator_describe(space, count, traits);
    if (handle != 0) {
        allocator_remember(handle, facts);
        return;
    }

    /* A refused allocator is the null handle, which then quietly serves from the default one. */
    struct request_type type = { "omp_init_allocator", facts.name, facts.wants_hbw, false };
    shim_quiet_begin();
    note_runtime();
    struct record_site *site = site_of_call(&type, caller, &type);
    if (site != NULL)
        site->failed++;
    shim_quiet_end();
}

void requests_start(void)
{
    static struct observer followed = { .sources = 1 << SOURCE_OPENMP | 1 << SOURCE_MEMKIND,
                                        .before_obtain = before_obtain,
                                        .after_obtain = after_obtain,
                                        .before_release = before_release,
                                        .after_release = after_release };
    static struct observer others = { .after_obtain = after_other_obtain, .misused = note_misuse };

    if (session.run->follows_malloc)
        followed.sources |= 1 << SOURCE_MALLOC;
    others.sources = ~followed.sources;
    observer_add(&followed);
    observer_add(&others);
    if (!session.run->is_real && session.record->shape.hbw != 0) {
        kinds_serve_themselves(); /* The model answers mbind even where the kernel forbids it. */

        /* Few machines have huge pages set aside, so ordinary ones play their part. */
        kind_serve_from(KIND_HBW_HUGETLB, KIND_HBW);
        kind_serve_from(KIND_HBW_ALL_HUGETLB, KIND_HBW_ALL);
        kind_serve_from(KIND_HBW_PREFERRED_HUGETLB, KIND_HBW_PREFERRED);
    }
}

#include "harness/shim/core/call.h"

#include "harness/shim/core/atomic.h"
#include "harness/shim/core/faults.h"
#include "harness/shim/core/ledger.h"
#include "harness/shim/core/modules.h"
#include "harness/shim/core/shim.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <valgrind/valgrind.h>

enum { OBSERVERS_MAX = 8 };
enum moment { BEFORE_OBTAIN, AFTER_OBTAIN, BEFORE_RELEASE, AFTER_RELEASE, MOMENT_COUNT };

static const struct observer *_Atomic observers[OBSERVERS_MAX];

/* A bit for each observer that has something to do then. */
static _Atomic uint8_t interested[MOMENT_COUNT][SOURCE_COUNT];

static struct {
    _Alignas(CACHE_LINE) _Atomic uint64_t last;
    uint64_t last_inherited;
} serials;

static struct misuse first_misuse;
static atomic_size_t misuses;

void observer_add(const struct observer *observer)
{
    const bool attends[MOMENT_COUNT] = { observer->before_obtain, observer->after_obtain,
                                         observer->before_release, observer->after_release };
    static atomic_uint count;
    const unsigned index = count++;

    if (index >= OBSERVERS_MAX)
        abort();
    observers[index] = observer;
    for (size_t moment = 0; moment < MOMENT_COUNT; moment++)
        for (size_t source = 0; source < SOURCE_COUNT; source++)
            if (attends[moment] && (observer->sources >> source & 1))
                interested[moment][source] |= (uint8_t)(1U << index);
}

uint64_t call_next_serial(void)
{
    return counter_add(&serials.last, 1);
}

static void note_fork(void)
{
    serials.last_inherited = serials.last;
}

SHIM_STARTER(tell_inherited_blocks_apart, START_CORE)
{
    pthread_atfork(NULL, NULL, note_fork);
}

bool block_is_inherited(const struct allocation *block)
{
    return block->serial <= serials.last_inherited;
}

static inline void tell_one(const struct observer *observer, enum moment moment, struct call *call)
{
    if (moment == BEFORE_OBTAIN)
        call->refused = call->refused || !observer->before_obtain(call);
    else if (moment == AFTER_OBTAIN)
        observer->after_obtain(call);
    else if (moment == BEFORE_RELEASE)
        observer->before_release(call);
    else
        observer->after_release(call);
}

static inline void tell(enum moment moment, struct call *call)
{
    const struct allocation *block = moment >= BEFORE_RELEASE ? &call->old : &call->block;
    unsigned left = atomic_load_explicit(&interested[moment][block->source], memory_order_acquire);

    if (left == 0 || (!call->observed && (block->flags & BLOCK_OBSERVED) == 0))
        return;

    const int saved_errno = errno;
    shim_quiet_begin();
    for (; left != 0; left &= left - 1)
        tell_one(observers[__builtin_ctz(left)], moment, call);
    shim_quiet_end();
    errno = saved_errno;
}

/* The kind of a block from memkind, or else its source. */
static const char *block_origin(const struct allocation *block)
{
    static const char *const names[SOURCE_COUNT] = {
        [SOURCE_MALLOC] = "malloc",   [SOURCE_MMAP] = "mmap",     [SOURCE_NUMA] = "numa",
        [SOURCE_NEW] = "new",         [SOURCE_OPENMP] = "openmp", [SOURCE_GPU] = "gpu",
        [SOURCE_ADOPTED] = "adopted",
    };

    return block->source == SOURCE_MEMKIND ? kind_name(block->kind) : names[block->source];
}

bool misuse_report(const struct misuse *misuse)
{
    if (misuses++ == 0)
        first_misuse = *misuse;

    shim_quiet_begin();
    for (size_t i = 0; i < OBSERVERS_MAX; i++)
        if (observers[i] != NULL && observers[i]->misused != NULL)
            observers[i]->misused(misuse);
    shim_quiet_end();

    /* A program is to behave as it would without us. */
    return shim_observes_everything;
}

size_t misuse_count(struct misuse *first)
{
    const size_t count = misuses;

    if (count > 0 && first != NULL)
        *first = first_misuse;
    return count;
}

/* True if the release is still to be passed on. */
static bool report_unknown(const struct call *call)
{
    const enum source source = call->block.source;
    const enum source other = source == SOURCE_MEMKIND ? SOURCE_MALLOC : SOURCE_MEMKIND;
    struct allocation block = { 0 };
    struct misuse misuse = {
        .kind = MISUSE_UNKNOWN_POINTER,
        .address = call->old.address,
        .released_as = block_origin(&call->block),
        .released_by = call->block.caller,
    };

    if (ledger_find(other, misuse.address, &block) ||
        ledger_find(SOURCE_MMAP, misuse.address, &block))
        misuse.kind = MISUSE_WRONG_KIND;
    else if (ledger_recall(source, misuse.address, &block))
        misuse.kind = MISUSE_DOUBLE_FREE;

    if (misuse.kind != MISUSE_UNKNOWN_POINTER) {
        misuse.obtained_as = block_origin(&block);
        misuse.obtained_by = block.flags & BLOCK_LABELLED ? NULL : block.caller;
    }
    /* Valgrind's own free survives anything, and reports it. */
    return misuse_report(&misuse) || (source != SOURCE_MEMKIND && RUNNING_ON_VALGRIND);
}

/* The loader allocates thread-local storage for a subject, and aborts if it cannot. */
static inline void classify(struct call *call)
{
    call->outer = shim_thread.call;
    call->ignored = call->outer != NULL && call->block.source == SOURCE_OPENMP;
    call->observed = !call->ignored && shim_is_observing() &&
                     (shim_observes_everything || !loader_contains(call->block.caller));
    if (call->observed)
        call->block.flags |=
            call->outer || call->serves_heap ? BLOCK_OBSERVED | BLOCK_NESTED : BLOCK_OBSERVED;
}

/* Such a call passes for that of malloc's caller, until it has been entered in the ledger. */
static inline void see_through_heap(struct call *call)
{
    if (call->block.source != SOURCE_MEMKIND || call->block.kind == KIND_DEFAULT ||
        shim_thread.quiet != 1 || shim_thread.heap_caller == NULL || !shim_observes_everything)
        return;
    call->serves_heap = true;
    call->block.caller = shim_thread.heap_caller;
    shim_thread.heap_caller = NULL;
    shim_quiet_end();
}

static inline void *back_into_heap(const struct call *call, void *result)
{
    if (call->serves_heap) {
        shim_quiet_begin();
        shim_thread.heap_caller = call->block.caller;
    }
    return result;
}

static inline bool is_heap_call(const struct call *call)
{
    return call->observed &&
           (call->block.source == SOURCE_MALLOC || call->block.source == SOURCE_NEW);
}

static inline void descend(struct call *call)
{
    if (is_heap_call(call))
        shim_thread.heap_caller = call->block.caller;
    if (call->block.source != SOURCE_OPENMP)
        shim_quiet_begin();
    else if (!call->ignored)
        shim_thread.call = call;
}

static inline void ascend(const struct call *call)
{
    if (is_heap_call(call))
        shim_thread.heap_caller = NULL;
    if (call->block.source != SOURCE_OPENMP)
        shim_quiet_end();
    else
        shim_thread.call = call->outer;
}

static inline void admit(struct call *call)
{
    if (!call->observed)
        return;
    call->injected = call->point != POINT_NONE && fault_fires(call->point, call->block.caller);
    call->refused = call->injected;
    tell(BEFORE_OBTAIN, call);
}

static inline void *enter_in_ledger(struct call *call, void *result)
{
    if (call->ignored)
        return result;
    if (call->refused)
        errno = ENOMEM;

    call->block.address = (uintptr_t)result;
    if ((call->observed || call->label != NULL) && result != NULL)
        call->block.serial = call_next_serial();
    tell(AFTER_OBTAIN, call);
    if (call->label != NULL) {
        call->block.caller = call->label;
        call->block.flags |= BLOCK_LABELLED;
    }
    if (result != NULL)
        ledger_add(&call->block);
    return result;
}

/* Before the back end has it back: another thread may then be given the same address. */
static inline bool take_old(struct call *call, const void *pointer)
{
    const enum source source = call->block.source;

    call->old.address = (uintptr_t)pointer;
    call->old.source = (uint8_t)source;
    if (call->ignored)
        return true;

    call->old_known = ledger_take(source, (uintptr_t)pointer, &call->old);
    if (call->old_known || !call->observed || !ledger_is_complete())
        return true;

    /* Only for these does the ledger see every way to obtain a block. */
    const bool certain =
        source == SOURCE_MALLOC || source == SOURCE_NEW || source == SOURCE_MEMKIND;
    return !certain || report_unknown(call);
}

bool obtain_begin(struct call *call)
{
    see_through_heap(call);
    classify(call);
    admit(call);
    descend(call);
    return !call->refused;
}

void *obtain_end(struct call *call, void *result)
{
    ascend(call);
    return back_into_heap(call, enter_in_ledger(call, result));
}

bool release_begin(struct call *call, const void *pointer)
{
    classify(call);
    call->refused = !take_old(call, pointer);
    tell(BEFORE_RELEASE, call);
    descend(call);
    return !call->refused;
}

static inline void let_go(struct call *call)
{
    struct allocation adopted;

    if ((call->old.flags & BLOCK_ADOPTED) != 0)
        ledger_take(SOURCE_ADOPTED, call->old.address, &adopted);
    tell(AFTER_RELEASE, call);
}

void release_end(struct call *call)
{
    ascend(call);
    let_go(call);
}

void release_undo(struct call *call)
{
    ascend(call);
    if (call->old_known)
        ledger_add(&call->old);
}

/* Resizing to nothing is a release, which cannot fail. */
static bool only_releases(const struct call *call)
{
    return call->old.address != 0 && call->block.size == 0;
}

bool resize_begin(struct call *call, const void *pointer)
{
    see_through_heap(call);
    classify(call);
    call->refused = pointer != NULL && !take_old(call, pointer);
    if (!call->refused && !only_releases(call))
        admit(call);
    if (!call->refused && pointer != NULL)
        tell(BEFORE_RELEASE, call);
    descend(call);
    return !call->refused;
}

void *resize_end(struct call *call, void *result)
{
    ascend(call);
    if (call->old.address != 0 && (result != NULL || only_releases(call)))
        let_go(call);
    else if (call->old_known)
        ledger_add(&call->old);
    return back_into_heap(
        call, result == NULL && only_releases(call) ? NULL : enter_in_ledger(call, result));
}

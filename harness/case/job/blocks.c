/* The steps that obtain, resize and free blocks. */
#include "harness/case/job/trial.h"

#include <string.h>

enum { USUAL_ALIGNMENT = 64, SEED_SIZE = 24 };

static struct block blocks[BLOCK_IDS];
static unsigned ids_used;
static struct journal_step latest_request;
static const struct allocator *latest_asked;
static const char *why_abort;

void *case_address(const struct block *block)
{
    return block->address;
}

static struct block *unused_block(void)
{
    unsigned id = 0;

    while (id < BLOCK_IDS && blocks[id].address)
        id++;
    if (id == BLOCK_IDS)
        record_our_mistake("the case has too many blocks at once");
    if (id >= ids_used)
        ids_used = id + 1;
    blocks[id] = (struct block){ .id = id };
    return &blocks[id];
}

struct omp_request case_call_for(size_t size)
{
    const size_t lowest_bit = size & -size;
    const size_t unit =
        lowest_bit != 0 && lowest_bit < USUAL_ALIGNMENT ? lowest_bit : USUAL_ALIGNMENT;
    const enum routine routine =
        ONLY(case_routine()) & EVERY_ROUTINE ? case_routine() : ROUTINE_ALLOC;

    if (routine_zeroes(routine))
        return (struct omp_request){ routine, unit, size / unit, unit };
    return (struct omp_request){ routine, unit, 1, size };
}

struct request {
    struct omp_request call;
    struct allocator *allocator;
    struct block *old;      /* Only for omp_realloc, */
    struct allocator *from; /* as is this. */
    void *result;
};

static void call_routine(void *argument)
{
    struct request *request = argument;

    request->result = omp_request_make(trial.api, &request->call, request->allocator->handle,
                                       request->old ? request->old->address : NULL,
                                       request->from ? request->from->handle
                                                     : trial.api->profile.value[ALLOCATOR_NULL]);
}

static void watch_for_overlap(const struct block *block)
{
    const uintptr_t start = (uintptr_t)block->address;

    if (block->size >= ADDRESS_SPACE || !record_is_watching(WATCH_OVERLAP))
        return;
    for (const struct block *other = blocks; other < blocks + ids_used; other++) {
        const uintptr_t other_start = (uintptr_t)other->address;

        if (other == block || !other->address || other->size >= ADDRESS_SPACE ||
            other_start >= start + block->size || start >= other_start + other->size)
            continue;
        record_watch(WATCH_OVERLAP, RULE_ALLOC_DISJOINT);
        record_expectation(&(struct journal_step){ .kind = EXPECT_STEP_APART,
                                                   .block = block->id,
                                                   .size = block->size,
                                                   .other_block = other->id,
                                                   .limit = other->size },
                           NULL);
        record_failure("returns memory that no live block has", NULL,
                       "a block that overlaps b[%u], of %zu bytes", other->id, other->size);
    }
}

static void make_call(struct request *request, const struct block *block)
{
    const char *why = why_abort;

    latest_request = (struct journal_step){
        .kind = STEP_REQUEST,
        .routine = request->call.routine,
        .block = block->id,
        .other_block = request->old ? request->old->id : NO_BLOCK,
        .allocator = request->allocator->id,
        .other_allocator = request->from ? request->from->id : ALLOCATOR_NULL,
        .size = request->call.size,
        .count = request->call.count,
        .alignment = request->call.alignment,
    };
    latest_asked = request->allocator;
    why_abort = NULL;
    if (why) {
        control_require_service(latest_asked);
        record_expectation(&(struct journal_step){ .kind = EXPECT_STEP_ABORTS }, NULL);
    }
    faults_arm();
    call_subject(&latest_request, call_routine, request);
    faults_disarm();
    record_result(request->result);

    /* Under a fault, a block from memory that the subject already had is a right answer too. */
    if (why && request->result && faults_active())
        case_skip("not injectable: the request was served in spite of the fault");
    if (why)
        record_failure("ends the program", why, "it returned %s",
                       request->result ? "a block" : "NULL");
}

static struct block *obtain(struct request request)
{
    struct block *block = request.old ? request.old : unused_block();
    const bool by_null_handle = request.allocator->id == ALLOCATOR_NULL;
    const size_t total = omp_request_bytes(&request.call);

    if (total < ADDRESS_SPACE)
        gigabytes_require_harmless(request.allocator, total, request.call.alignment);
    make_call(&request, block);
    trial.system_refused |= total >= ADDRESS_SPACE;
    if (!request.result) {
        if (total == 0)
            block->address = NULL;
        return NULL;
    }
    trial.obtained_blocks = true;
    block->address = request.result;
    block->size = total;
    block->request = latest_request;
    block->kept = block->kept < total ? block->kept : total;
    if (!by_null_handle || !request.old) {
        block->asked = request.allocator;
        block->constant =
            by_null_handle ? allocators_default_is_constant() : request.allocator->constant;
    }
    watch_for_overlap(block);
    return block;
}

struct block *case_resize(struct block *block, size_t size, struct allocator *to,
                          struct allocator *from)
{
    const struct omp_request call = { .routine = ROUTINE_REALLOC, .size = size };

    return obtain((struct request){ .call = call, .allocator = to, .old = block, .from = from });
}

/* Neither an armed fault nor an expected abort is meant for the block that is to be moved. */
static struct block *obtain_seed(void)
{
    const char *why = why_abort;
    struct block *seed;

    why_abort = NULL;
    faults_suspend(true);
    seed = obtain((struct request){ .call = alloc_request(SEED_SIZE),
                                    .allocator = case_predefined(ALLOCATOR_DEFAULT) });
    faults_suspend(false);
    case_require_served(seed);
    why_abort = why;
    return seed;
}

static struct block *move_seed(struct allocator *allocator, size_t size)
{
    struct block *seed = obtain_seed();
    struct block *moved = case_resize(seed, size, allocator, seed->asked);

    if (!moved && size != 0)
        case_release(seed);
    return moved;
}

struct block *case_request_by(struct allocator *allocator, struct omp_request call)
{
    struct block *block;

    if (allocator->id == ALLOCATOR_NULL)
        return obtain((struct request){ .call = call, .allocator = allocator });
    if (!(trial.variation->needs & VARY_HANDLE))
        return call.routine == ROUTINE_REALLOC
                   ? move_seed(allocator, call.size)
                   : obtain((struct request){ .call = call, .allocator = allocator });

    case_set_default(allocator);
    block = obtain((struct request){ .call = call, .allocator = case_predefined(ALLOCATOR_NULL) });
    if (block)
        block->asked = allocator;
    return block;
}

struct block *case_request(struct allocator *allocator, size_t size)
{
    return case_request_by(allocator, case_call_for(size));
}

static void call_free(void *argument)
{
    const struct request *request = argument;

    trial.api->omp_free(request->old ? request->old->address : NULL, request->from->handle);
}

void case_release_with(struct block *block, struct allocator *allocator)
{
    const struct journal_step step = { .kind = STEP_FREE,
                                       .block = block ? block->id : NO_BLOCK,
                                       .allocator = allocator->id };

    call_subject(&step, call_free, &(struct request){ .old = block, .from = allocator });
    if (block)
        block->address = NULL;
}

void case_release(struct block *block)
{
    if (block)
        case_release_with(block, case_handle_for_freeing(block->asked));
}

void case_release_all(void)
{
    for (unsigned id = 0; id < ids_used; id++)
        if (blocks[id].address)
            case_release(&blocks[id]);
    ids_used = 0;
    why_abort = NULL;
}

struct block *case_require_served(struct block *block)
{
    const struct omp_request request = journal_request(&latest_request);

    if (!block)
        case_skip("a control step failed: %s gave NULL for %zu bytes",
                  routine_name(request.routine), omp_request_bytes(&request));
    return block;
}

/* Special memory may be small, and shared by all its allocators. That shows if freeing helps. */
static void require_memory_not_used_up(struct omp_request request)
{
    if (!control_special_memory_refuses(latest_asked, request))
        return;

    const struct journal_step call = trial.journal->call, check = trial.journal->check;
    const unsigned mark = case_begin_control(RULE_FREE_RETURNS_STORAGE, "freeing goes wrong");

    case_release_all();
    case_end_control(mark);
    trial.journal->call = call;
    trial.journal->check = check;
    if (!control_special_memory_refuses(latest_asked, request))
        case_skip("the other blocks have used up that kind of memory");
}

struct block *case_expect_served(struct block *block, const char *why)
{
    record_expectation(&(struct journal_step){ .kind = EXPECT_STEP_SERVED }, &latest_request);
    if (!block) {
        require_memory_not_used_up(journal_request(&latest_request));
        control_require_room(latest_asked, journal_request(&latest_request));
        record_rewind_to_result();
        record_failure("returns a block", why, "NULL");
    }
    record_held();
    return block;
}

void case_expect_refused(struct block *block, const char *why)
{
    record_expectation(&(struct journal_step){ .kind = EXPECT_STEP_REFUSED }, &latest_request);
    if (block) {
        record_rewind_to_result();
        record_failure("returns NULL", why, "a block");
    }
    control_require_service(latest_asked);
    record_held();
}

void case_expect_abort(const char *why)
{
    why_abort = why;
}

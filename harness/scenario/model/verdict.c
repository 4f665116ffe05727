/* After a request: whether its result is among those that were allowed. */
#include "harness/scenario/format/words.h"
#include "harness/scenario/model/blame.h"
#include "harness/scenario/model/inside.h"

#include <inttypes.h>

/* No shortage explains a refusal of so little. */
enum { TRIFLING_SIZE = 4096 };

/* A fault excuses every allocator that it could have hit. */
static slot_set must_still_serve(const struct model_request *request, enum faults_fired fired)
{
    if (fired == FIRED_NONE)
        return request->must_serve;
    return fired == FIRED_SPECIAL ? request->must_serve & SLOT_BIT(SLOT_DEFAULT_MEM) : 0;
}

bool model_needs_control(const struct model_request *request, enum faults_fired fired)
{
    return must_still_serve(request, fired) != 0 && request->size > TRIFLING_SIZE;
}

static unsigned first_in_chain(const struct model *model, const struct model_request *request,
                               slot_set slots)
{
    unsigned at = request->asked;

    while (at != SLOT_NULL && !(slots & SLOT_BIT(at)))
        at = model->allocators[at].next;
    return at;
}

static void judge_null(struct model *model, const struct model_request *request,
                       const struct answer *answer)
{
    const unsigned must_serve =
        first_in_chain(model, request, must_still_serve(request, answer->fired));
    char expected[VIOLATION_TEXT_MAX];

    if (must_serve != SLOT_NULL && !answer->memory_is_short) {
        SET_TEXT(expected, "a block: %s %s",
                 must_serve == request->asked ? "the allocator" : "a fallback",
                 must_serve == SLOT_DEFAULT_MEM ? "takes default memory, of which there is enough"
                 : request->shown & SLOT_BIT(must_serve)
                     ? "holds nothing, and with the same traits such a request was served before"
                     : "has far more room than that");
        violations_add(model->violations, SYMPTOM_REFUSED,
                       blame_refusal(model, request, must_serve, answer->fired), request->index,
                       expected, "NULL")
            ->from_history = must_serve != SLOT_DEFAULT_MEM;
    } else if (model->allocators[request->last].fallback == VALUE_ABORT_FB) {
        violations_add(model->violations, SYMPTOM_SURVIVED, blame_survival(request, answer->fired),
                       request->index, "a block or the end of the program, under abort_fb", "NULL");
    }
}

static bool judge_extent(struct model *model, const struct model_request *request,
                         const struct answer *answer)
{
    const struct model_block *other = live_blocks_overlap(model, answer->address, request->size);
    char expected[VIOLATION_TEXT_MAX];

    if (request->size >= IMPOSSIBLE_SIZE) {
        violations_add(model->violations, SYMPTOM_UNUSABLE, blame_impossible(request),
                       request->index, "no block: that size is beyond any address space",
                       "a pointer");
    } else if (other != NULL) {
        violations_add(model->violations, SYMPTOM_OVERLAP,
                       other->orphaned ? RULE_ALLOC_LIFETIME : RULE_ALLOC_DISJOINT, request->index,
                       "a block apart from all that are live",
                       "one at offset %" PRIdPTR " of a live block of %zu bytes",
                       (intptr_t)(answer->address - other->address), other->size);
    } else if (answer->room < request->size) {
        SET_TEXT(expected, "room for %zu bytes", request->size);
        violations_add(model->violations, SYMPTOM_UNUSABLE, RULE_ALLOC_USABLE, request->index,
                       expected, "the back end's block ends after %zu", answer->room);
    } else {
        return true;
    }
    return false;
}

/* Those that may have served a block: the request went no further than one that must. */
static slot_set possible_servers(const struct model *model, const struct model_request *request,
                                 enum faults_fired fired)
{
    /* A block that is resized may stay where it is. */
    const slot_set stops = resizes(request) ? 0 : must_still_serve(request, fired);
    slot_set servers = 0;

    for (unsigned at = request->asked; at != SLOT_NULL && !(servers & stops);
         at = model->allocators[at].next)
        servers |= request->able & SLOT_BIT(at);
    return servers;
}

static void report_alignment(struct model *model, const struct model_request *request,
                             uintptr_t address, size_t due, enum rule_id rule)
{
    char expected[VIOLATION_TEXT_MAX];

    SET_TEXT(expected, "an address that is a multiple of %s", amount_word(due).text);
    violations_add(model->violations, SYMPTOM_MISALIGNED, rule, request->index, expected,
                   "only a multiple of %" PRIuPTR, address & -address)
        ->alignment = due;
}

/* Narrows the servers to those whose trait the address fits; to none if there is no such. */
static slot_set judge_alignment(struct model *model, const struct model_request *request,
                                uintptr_t address, slot_set servers)
{
    const size_t argument = request->step->args.alignment;
    size_t mildest = SIZE_MAX;
    slot_set fitting = 0;

    for (slot_set left = servers; left != 0; left &= left - 1) {
        const size_t trait = model->allocators[__builtin_ctzll(left)].alignment;

        mildest = trait < mildest ? trait : mildest;
        fitting |= address % trait == 0 ? left & -left : 0;
    }
    if (fitting == 0)
        report_alignment(model, request, address, mildest, blame_trait_alignment(request, servers));
    else if (argument != 0 && address % argument != 0)
        report_alignment(model, request, address, argument,
                         blame_argument_alignment(request, servers));
    else if (request->size >= FULLY_ALIGNED_SIZE && address % _Alignof(max_align_t) != 0)
        report_alignment(model, request, address, _Alignof(max_align_t),
                         blame_malloc_alignment(request));
    return fitting;
}

static void report_overdraft(struct model *model, const struct model_request *request,
                             enum rule_id rule)
{
    violations_add(model->violations, SYMPTOM_SERVED, rule, request->index,
                   "no block: with the live ones it would exceed pool_size", "a block of %zu bytes",
                   request->size)
        ->from_history = true;
}

/* Returns those that may have served the block, or none if it should not exist as it is. */
static slot_set judge_block(struct model *model, const struct model_request *request,
                            const struct answer *answer)
{
    slot_set servers = possible_servers(model, request, answer->fired);

    for (slot_set left = model->concurrent ? servers : 0; left != 0; left &= left - 1)
        if (overdraws(model, request, left & -left))
            servers &= ~(left & -left);
    if (servers == 0) {
        report_overdraft(model, request, blame_overdraft(model, request));
        return 0;
    }
    servers = judge_alignment(model, request, answer->address, servers);
    if ((servers & (servers - 1)) != 0 && overdraws(model, request, servers)) {
        report_overdraft(model, request, RULE_POOL_FALLBACK_NO_CREDIT);
        return 0;
    }
    return servers;
}

static struct model_block served_block(struct model *model, const struct model_request *request,
                                       const struct answer *answer)
{
    const slot_set servers = judge_block(model, request, answer);
    struct model_block block = {
        .address = answer->address,
        .size = request->size,
        .asked = request->asked,
        .servers = servers != 0 ? servers : request->chain,
        .pool_scope = request->pool_scope,
        .task = request->task,
        .owner_unclear = keeps_allocator(request),
        .likely_fell_back = (servers & ~SLOT_BIT(request->asked)) != 0 &&
                            (!(servers & SLOT_BIT(request->asked)) ||
                             model->allocators[request->asked].pool != SIZE_MAX),
        .disputed = servers == 0 || request->old.disputed,
    };

    /* A block that is resized in place may stay in the account of the group that made it. */
    if (resizes(request) && request->old.pool_scope.thread != request->pool_scope.thread)
        block.servers |= SLOT_BIT(SLOT_DEFAULT_MEM);
    for (unsigned at = request->asked; at != SLOT_NULL; at = model->allocators[at].next) {
        block.read_only |= model->allocators[at].read_only;
        if (!(request->able & SLOT_BIT(at)) || (answer->fired != FIRED_NONE && at != request->last))
            model->allocators[at].last_loss = RULE_POOL_FAILURE_NO_CHARGE;
    }
    known_fit_learn(model, request, servers);
    return block;
}

void model_finish(struct model *model, const struct model_request *request,
                  const struct answer *answer)
{
    struct model_block block = { 0 };

    if (request->size == 0) {
        if (answer->address != 0)
            violations_add(model->violations, SYMPTOM_SERVED, blame_zero_size(request),
                           request->index, "NULL, for a size of 0", "a pointer");
    } else if (answer->address == 0) {
        judge_null(model, request, answer);
        for (unsigned at = request->asked; at != SLOT_NULL; at = model->allocators[at].next)
            model->allocators[at].last_loss = RULE_POOL_FAILURE_NO_CHARGE;
        block = request->old;
    } else if (judge_extent(model, request, answer)) {
        block = served_block(model, request, answer);
    }
    live_blocks_add(model, request->step->block, &block);
}

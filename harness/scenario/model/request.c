/* What a request may lead to, and whether it did. */
#include "harness/base/number.h"
#include "harness/base/random.h"
#include "harness/scenario/format/words.h"
#include "harness/scenario/model/blame.h"

#include <inttypes.h>

/*
 * No size is promised to succeed, so these bounds are far inside what any allocator can do.
 * Beyond them, a NULL is taken as it comes.
 */
#define MODEST_TOTAL (16 * MIB) /* Live in default memory, the request included. */
#define MODEST_LOAD (64 * KIB)  /* In a created allocator that has shown nothing yet. */
#define MODEST_ALIGNMENT (4 * KIB)
#define AMPLE_POOL MIB                /* While empty, it has room for a modest load. */
#define BLOCK_ALLOWANCE ((size_t)256) /* Counted for each block, so that many are not modest. */

/* How much the overhead of a block may differ between routines, or between twin allocators. */
#define OVERHEAD_SPREAD KIB

/* C lets malloc align smaller blocks less. */
#define FULLY_ALIGNED_SIZE ((size_t)32)

static size_t saturated_sum(size_t one, size_t other)
{
    return one > SIZE_MAX - other ? SIZE_MAX : one + other;
}

static size_t larger(size_t one, size_t other)
{
    return one > other ? one : other;
}

static bool same_pool(enum constant access, const struct circles *one, const struct circles *other)
{
    switch (access) {
    case VALUE_CGROUP:
        return one->group == other->group;
    case VALUE_PTEAM:
        return one->team == other->team;
    case VALUE_THREAD:
        return one->thread == other->thread;
    default:
        return true;
    }
}

/* Whether the request, and the blocks that are certainly in these pools, are more than they hold.
 */
static bool overdraws(const struct model *model, const struct request *request, slot_set pools)
{
    enum constant narrowest = VALUE_ALL;
    size_t room = 0;
    size_t load = request->size;

    for (slot_set left = pools; left != 0; left &= left - 1) {
        const struct model_allocator *allocator = &model->allocators[__builtin_ctzll(left)];

        room = saturated_sum(room, allocator->pool);
        if (allocator->access >= VALUE_THREAD && allocator->access <= VALUE_CGROUP)
            narrowest = narrowest == VALUE_ALL ? allocator->access : VALUE_THREAD;
    }
    if (room == SIZE_MAX)
        return false;
    for (unsigned slot = 0; slot < model->block_limit; slot++) {
        const struct model_block *block = &model->blocks[slot];

        if (block->address != 0 && !block->disputed && (block->servers & ~pools) == 0 &&
            same_pool(narrowest, &block->circles, &request->circles))
            load = saturated_sum(load, block->size);
    }
    return load > room;
}

/* What may be live while a request is served, the block that it resizes included. */
struct occupancy {
    slot_set servers;
    size_t bytes;
    size_t blocks;
    bool special; /* Something may be in memory that is scarce, which allocators may share. */
};

static void occupy(struct occupancy *occupancy, const struct model_block *block)
{
    if (block->address == 0)
        return;
    occupancy->servers |= block->disputed ? ~(slot_set)0 : block->servers;
    occupancy->bytes = saturated_sum(occupancy->bytes, block->size);
    occupancy->blocks++;
}

static struct occupancy occupancy_of(const struct model *model, const struct request *request)
{
    struct occupancy occupancy = { 0 };

    occupy(&occupancy, &request->old);
    for (unsigned slot = 0; slot < model->block_limit; slot++)
        occupy(&occupancy, &model->blocks[slot]);
    for (slot_set left = occupancy.servers; left != 0 && !occupancy.special; left &= left - 1)
        occupancy.special = !model->allocators[__builtin_ctzll(left)].ordinary;
    return occupancy;
}

/* How a request comes to an allocator. Any of this may change what it is charged. */
static uint64_t circumstances(const struct model *model, const struct request *request, unsigned at)
{
    return random_mix(model->allocators[request->asked].serial) +
           model->allocators[at].serial * ACTION_COUNT + request->step->action;
}

static bool covers(const struct precedent *shown, const struct precedent *wanted, size_t pool)
{
    if (shown->likeness != wanted->likeness || shown->alignment < wanted->alignment)
        return false;

    /* A far smaller request may take another path, with costs of its own. */
    if (wanted->size <= shown->size / 8)
        return false;
    if (shown->circumstances != wanted->circumstances || shown->alignment != wanted->alignment)
        return wanted->size + OVERHEAD_SPREAD + wanted->alignment <= shown->size / 4 * 3;

    /* Even the same request may be charged a little more at another address. */
    const bool all_but_fills = pool - wanted->size < 2 * (BLOCK_ALLOWANCE + wanted->alignment);
    return wanted->size + (all_but_fills ? FULLY_ALIGNED_SIZE + wanted->alignment : 0) <=
           shown->size;
}

static struct precedent as_precedent(const struct model *model, const struct request *request,
                                     unsigned at)
{
    const struct model_allocator *allocator = &model->allocators[at];

    return (struct precedent){ allocator->likeness, circumstances(model, request, at),
                               request->size,
                               larger(allocator->alignment, request->step->alignment) };
}

static bool has_precedent(const struct model *model, const struct request *request, unsigned at)
{
    const struct precedent wanted = as_precedent(model, request, at);

    for (size_t i = 0; i < model->precedent_count; i++)
        if (covers(&model->precedents[i], &wanted, model->allocators[at].pool))
            return true;
    return false;
}

static bool is_modest_for(const struct model_allocator *allocator, const struct request *request,
                          const struct occupancy *occupancy, bool is_empty)
{
    const size_t alignment = larger(allocator->alignment, request->step->alignment);
    const size_t held =
        is_empty ? 0 : occupancy->bytes + occupancy->blocks * (BLOCK_ALLOWANCE + alignment);

    return allocator->ordinary && alignment <= MODEST_ALIGNMENT &&
           held + request->size <= MODEST_LOAD &&
           (allocator->pool == SIZE_MAX || (allocator->pool >= AMPLE_POOL && is_empty));
}

static void find_obliged(const struct model *model, struct request *request)
{
    const struct occupancy occupancy = occupancy_of(model, request);
    size_t strictest = request->step->alignment; /* A fallback may keep earlier traits. */

    if (saturated_sum(occupancy.bytes, request->size) > MODEST_TOTAL)
        return;
    for (unsigned at = request->asked; at != SLOT_NULL; at = model->allocators[at].next) {
        const struct model_allocator *allocator = &model->allocators[at];
        const bool is_empty = !(occupancy.servers & SLOT_BIT(at)) && !model->concurrent;
        const size_t own_alignment = larger(allocator->alignment, request->step->alignment);
        const bool inherits_more = strictest > own_alignment;

        strictest = larger(strictest, allocator->alignment);
        if (!(request->able & SLOT_BIT(at)))
            continue;
        if (at == SLOT_DEFAULT_MEM) {
            request->obliged |= strictest <= 16 * MODEST_ALIGNMENT ? SLOT_BIT(at) : 0;
        } else if (is_empty && !inherits_more && (allocator->ordinary || !occupancy.special) &&
                   has_precedent(model, request, at)) {
            request->obliged |= SLOT_BIT(at);
            request->shown |= SLOT_BIT(at);
        } else if (!model->concurrent && strictest <= MODEST_ALIGNMENT &&
                   is_modest_for(allocator, request, &occupancy, is_empty)) {
            request->obliged |= SLOT_BIT(at);
        }
    }
}

void model_begin(struct model *model, struct request *request)
{
    const struct step *step = request->step;

    request->size = step_bytes(step);
    if (step->source != BLOCK_NULL)
        request->old = model_release(model, step, request->place);

    const bool keeps_allocator = request->old.address != 0 && step->allocator == SLOT_NULL;
    request->asked = keeps_allocator ? request->old.asked
                                     : model_resolve(model, step->allocator, request->place);
    for (unsigned at = request->asked; at != SLOT_NULL; at = model->allocators[at].next) {
        request->chain |= SLOT_BIT(at);
        request->last = at;

        /* Other threads may yet make room, so their blocks count only once this one exists. */
        const bool is_full = model->concurrent ? request->size > model->allocators[at].pool
                                               : overdraws(model, request, SLOT_BIT(at));
        if (request->size < IMPOSSIBLE_SIZE && !is_full)
            request->able |= SLOT_BIT(at);
    }
    if (request->size > 0)
        find_obliged(model, request);

    /* "The old block's allocator" may mean the fallback that served it, and skip those before. */
    slot_set later = keeps_allocator ? request->old.servers : 0;
    for (unsigned at = request->asked; (later &= ~SLOT_BIT(at)) != 0 && at != SLOT_NULL;
         at = model->allocators[at].next)
        request->obliged &= ~SLOT_BIT(at);
}

bool model_may_abort(const struct model *model, const struct request *request, bool faults_armed)
{
    return request->size > 0 && model->allocators[request->last].fallback == VALUE_ABORT_FB &&
           (faults_armed || request->obliged == 0);
}

/* A fault excuses every allocator that it could have hit. */
static slot_set still_obliged(const struct request *request, enum trouble trouble)
{
    if (trouble == TROUBLE_NONE)
        return request->obliged;
    return trouble == TROUBLE_SPECIAL ? request->obliged & SLOT_BIT(SLOT_DEFAULT_MEM) : 0;
}

bool model_needs_control(const struct request *request, enum trouble trouble)
{
    return still_obliged(request, trouble) != 0 && request->size > MODEST_ALIGNMENT;
}

static unsigned first_in_chain(const struct model *model, const struct request *request,
                               slot_set slots)
{
    unsigned at = request->asked;

    while (at != SLOT_NULL && !(slots & SLOT_BIT(at)))
        at = model->allocators[at].next;
    return at;
}

static struct objection *object(struct model *model, const struct request *request,
                                enum symptom symptom, const char *rule)
{
    return objections_add(model->objections, symptom, rule, request->index);
}

static void judge_null(struct model *model, const struct request *request,
                       const struct answer *answer)
{
    const unsigned obliged =
        first_in_chain(model, request, still_obliged(request, answer->trouble));
    struct objection *objection = NULL;

    if (obliged != SLOT_NULL && !answer->memory_is_short) {
        const bool shown = request->shown & SLOT_BIT(obliged);

        objection = object(model, request, SYMPTOM_REFUSED,
                           blame_refusal(model, request, obliged, answer->trouble));
        objection_expected(
            objection, "a block: %s %s", obliged == request->asked ? "the allocator" : "a fallback",
            obliged == SLOT_DEFAULT_MEM ? "takes default memory, of which there is enough"
            : shown ? "holds nothing, and with the same traits such a request was served before"
                    : "has far more room than that");
        if (objection != NULL)
            objection->from_history = obliged != SLOT_DEFAULT_MEM;
    } else if (model->allocators[request->last].fallback == VALUE_ABORT_FB) {
        objection =
            object(model, request, SYMPTOM_SURVIVED, blame_survival(request, answer->trouble));
        objection_expected(objection, "a block or the end of the program, under abort_fb");
    }
    objection_observed(objection, "NULL");
}

static bool judge_extent(struct model *model, const struct request *request,
                         const struct answer *answer)
{
    struct objection *objection;

    if (request->size >= IMPOSSIBLE_SIZE) {
        objection = object(model, request, SYMPTOM_UNUSABLE, blame_impossible(request));
        objection_expected(objection, "no block: that size is beyond any address space");
        objection_observed(objection, "a pointer");
        return false;
    }
    for (unsigned slot = 0; slot < model->block_limit; slot++) {
        const struct model_block *other = &model->blocks[slot];

        if (answer->address < other->address + other->size &&
            other->address < answer->address + request->size) {
            objection = object(model, request, SYMPTOM_OVERLAP,
                               other->orphaned ? "alloc.lifetime" : "alloc.disjoint");
            objection_expected(objection, "a block apart from all that are live");
            objection_observed(objection, "one at offset %" PRIdPTR " of a live block of %zu bytes",
                               (intptr_t)(answer->address - other->address), other->size);
            return false;
        }
    }
    if (answer->room < request->size) {
        objection = object(model, request, SYMPTOM_UNUSABLE, "alloc.usable");
        objection_expected(objection, "room for %zu bytes", request->size);
        objection_observed(objection, "the back end's block ends after %zu", answer->room);
        return false;
    }
    return true;
}

/* Those that may have served a block: the request went no further than the first obliged one. */
static slot_set possible_servers(const struct model *model, const struct request *request,
                                 enum trouble trouble)
{
    /* A block that is resized may stay where it is. */
    const slot_set stops = request->old.address != 0 ? 0 : still_obliged(request, trouble);
    slot_set servers = 0;

    for (unsigned at = request->asked; at != SLOT_NULL && !(servers & stops);
         at = model->allocators[at].next)
        servers |= request->able & SLOT_BIT(at);
    return servers;
}

static void object_to_alignment(struct model *model, const struct request *request,
                                uintptr_t address, size_t due, const char *rule)
{
    struct objection *objection = object(model, request, SYMPTOM_MISALIGNED, rule);

    objection_expected(objection, "an address that is a multiple of %s", amount_word(due).text);
    objection_observed(objection, "only a multiple of %" PRIuPTR, address & -address);
    if (objection != NULL)
        objection->alignment = due;
}

/* Narrows the servers to those whose trait the address fits; to none if there is no such. */
static slot_set judge_alignment(struct model *model, const struct request *request,
                                uintptr_t address, slot_set servers)
{
    const size_t argument = request->step->alignment;
    size_t mildest = SIZE_MAX;
    slot_set fitting = 0;

    for (slot_set left = servers; left != 0; left &= left - 1) {
        const size_t trait = model->allocators[__builtin_ctzll(left)].alignment;

        mildest = trait < mildest ? trait : mildest;
        fitting |= address % trait == 0 ? left & -left : 0;
    }
    if (fitting == 0)
        object_to_alignment(model, request, address, mildest,
                            blame_trait_alignment(request, servers));
    else if (argument != 0 && address % argument != 0)
        object_to_alignment(model, request, address, argument,
                            blame_argument_alignment(request, servers));
    else if (request->size >= FULLY_ALIGNED_SIZE && address % _Alignof(max_align_t) != 0)
        object_to_alignment(model, request, address, _Alignof(max_align_t),
                            blame_malloc_alignment(request));
    return fitting;
}

static void object_to_overdraft(struct model *model, const struct request *request,
                                const char *rule)
{
    struct objection *objection = object(model, request, SYMPTOM_SERVED, rule);

    objection_expected(objection, "no block: with the live ones it would exceed pool_size");
    objection_observed(objection, "a block of %zu bytes", request->size);
    if (objection != NULL)
        objection->from_history = true;
}

/* Returns those that may have served the block, or none if it should not exist as it is. */
static slot_set judge_block(struct model *model, const struct request *request,
                            const struct answer *answer)
{
    slot_set servers = possible_servers(model, request, answer->trouble);

    for (slot_set left = model->concurrent ? servers : 0; left != 0; left &= left - 1)
        if (overdraws(model, request, left & -left))
            servers &= ~(left & -left);
    if (servers == 0) {
        object_to_overdraft(model, request, blame_overdraft(model, request));
        return 0;
    }
    servers = judge_alignment(model, request, answer->address, servers);
    if ((servers & (servers - 1)) != 0 && overdraws(model, request, servers)) {
        object_to_overdraft(model, request, "pool.fallback-no-credit");
        return 0;
    }
    return servers;
}

static void learn(struct model *model, const struct request *request, slot_set servers)
{
    if (servers == 0 || (servers & (servers - 1)) != 0 || request->old.address != 0 ||
        model->precedent_count == PRECEDENTS_MAX)
        return;

    const unsigned server = (unsigned)__builtin_ctzll(servers);
    const struct precedent shown = as_precedent(model, request, server);

    for (size_t i = 0; i < model->precedent_count; i++)
        if (model->precedents[i].circumstances == shown.circumstances &&
            covers(&model->precedents[i], &shown, model->allocators[server].pool))
            return;
    if (server != SLOT_DEFAULT_MEM)
        model->precedents[model->precedent_count++] = shown;
}

static struct model_block served_block(struct model *model, const struct request *request,
                                       const struct answer *answer)
{
    const slot_set servers = judge_block(model, request, answer);
    struct model_block block = {
        .address = answer->address,
        .size = request->size,
        .asked = request->asked,
        .servers = servers != 0 ? servers : request->chain,
        .circles = request->circles,
        .place = request->place,
        .owner_unclear = request->old.address != 0 && request->step->allocator == SLOT_NULL,
        .disputed = servers == 0 || request->old.disputed,
    };

    /* A block that is resized in place may stay in the account of the group that made it. */
    if (request->old.address != 0 && request->old.circles.thread != request->circles.thread)
        block.servers |= SLOT_BIT(SLOT_DEFAULT_MEM);
    for (unsigned at = request->asked; at != SLOT_NULL; at = model->allocators[at].next) {
        block.read_only |= model->allocators[at].read_only;
        if (!(request->able & SLOT_BIT(at)) ||
            (answer->trouble != TROUBLE_NONE && at != request->last))
            model->allocators[at].last_loss = "pool.failure-no-charge";
    }
    learn(model, request, servers);
    return block;
}

void model_finish(struct model *model, const struct request *request, const struct answer *answer)
{
    const unsigned slot = request->step->block;

    while (model->block_limit <= slot)
        model->blocks[model->block_limit++] = (struct model_block){ 0 };
    if (request->size == 0) {
        if (answer->address != 0) {
            struct objection *objection =
                object(model, request, SYMPTOM_SERVED, blame_zero_size(request));

            objection_expected(objection, "NULL, for a size of 0");
            objection_observed(objection, "a pointer");
        }
    } else if (answer->address == 0) {
        judge_null(model, request, answer);
        for (unsigned at = request->asked; at != SLOT_NULL; at = model->allocators[at].next)
            model->allocators[at].last_loss = "pool.failure-no-charge";
        model->blocks[slot] = request->old;
    } else if (judge_extent(model, request, answer)) {
        model->blocks[slot] = served_block(model, request, answer);
    }
}

#include "harness/scenario/model/blame.h"

#include "harness/scenario/model/inside.h"

static bool chain_says_default(const struct model *model, const struct model_request *request)
{
    for (unsigned at = request->asked; at != SLOT_NULL; at = model->allocators[at].next)
        if (model->allocators[at].says_default)
            return true;
    return false;
}

/* The request had to travel down the chain as far as `must_serve`. */
static enum rule_id blame_lost_on_the_way(const struct model *model,
                                          const struct model_request *request, unsigned must_serve)
{
    const struct model_allocator *asked = &model->allocators[request->asked];

    if (request->asked < SLOT_FIRST_CREATED)
        return RULE_PREDEFINED_USABLE;
    if (asked->fallback == VALUE_DEFAULT_MEM_FB)
        return RULE_FALLBACK_DEFAULT_MEM;
    if (asked->next < SLOT_FIRST_CREATED)
        return RULE_FALLBACK_PREDEFINED;
    return asked->next == must_serve ? RULE_FALLBACK_ALLOCATOR : RULE_FALLBACK_CHAIN;
}

enum rule_id blame_refusal(const struct model *model, const struct model_request *request,
                           unsigned must_serve, enum faults_fired fired)
{
    const struct model_allocator *allocator = &model->allocators[must_serve];

    if (fired != FIRED_NONE)
        return RULE_FALLBACK_SYSTEM_FAILURE;
    if (chain_says_default(model, request))
        return RULE_INIT_TRAIT_DEFAULT;
    if (keeps_allocator(request))
        return RULE_REALLOC_NULL_ALLOCATOR;
    if (request->step->allocator == SLOT_NULL && model->defaults[request->task] != SLOT_DEFAULT_MEM)
        return RULE_ALLOC_NULL_ALLOCATOR;
    if (allocator->last_loss != RULE_NONE && allocator->pool != SIZE_MAX)
        return allocator->last_loss;
    if (must_serve != request->asked && resizes(request))
        return RULE_REALLOC_FALLBACK;
    if (must_serve != request->asked)
        return blame_lost_on_the_way(model, request, must_serve);
    if (request->shown & SLOT_BIT(must_serve))
        return allocator->last_loss != RULE_NONE ? RULE_FALLBACK_NOT_STICKY : RULE_INIT_INDEPENDENT;
    if (must_serve < SLOT_FIRST_CREATED)
        return RULE_PREDEFINED_USABLE;
    return allocator->pool != SIZE_MAX ? RULE_POOL_USABLE : RULE_INIT_REFUSE_CLEANLY;
}

enum rule_id blame_overdraft(const struct model *model, const struct model_request *request)
{
    const struct model_allocator *asked = &model->allocators[request->asked];
    bool counts_on_null_handle = keeps_allocator(request);

    for (unsigned slot = 0; slot < model->block_limit; slot++)
        counts_on_null_handle |=
            model->blocks[slot].owner_unclear && (model->blocks[slot].servers & request->chain);
    if (counts_on_null_handle)
        return RULE_REALLOC_NULL_ALLOCATOR;
    if (request->step->allocator == SLOT_NULL)
        return RULE_ALLOC_NULL_ALLOCATOR;
    if (resizes(request))
        return RULE_REALLOC_FALLBACK;
    if (routine_zeroes(request->step->args.routine))
        return RULE_CALLOC_FALLBACK;
    if (model->concurrent)
        return RULE_POOL_RACE;
    if (asked->next != SLOT_NULL)
        return asked->next == request->last ? RULE_FALLBACK_ALLOCATOR : RULE_FALLBACK_CHAIN;
    if (asked->fallback == VALUE_ABORT_FB)
        return RULE_FALLBACK_ABORT;
    if (request->size > asked->pool)
        return RULE_POOL_OVERSIZE;
    if (asked->access == VALUE_CGROUP || asked->access == VALUE_PTEAM ||
        asked->access == VALUE_THREAD)
        return RULE_POOL_SCOPE_LIMIT;
    return request->task != 0 ? RULE_POOL_SHARED_ALL : RULE_POOL_LIMIT;
}

enum rule_id blame_impossible(const struct model_request *request)
{
    const struct omp_request *args = &request->step->args;
    size_t product;

    if (routine_zeroes(args->routine) && __builtin_mul_overflow(args->count, args->size, &product))
        return RULE_CALLOC_OVERFLOW;
    return RULE_ALLOC_SIZE_OVERFLOW;
}

enum rule_id blame_zero_size(const struct model_request *request)
{
    switch (request->step->args.routine) {
    case ROUTINE_CALLOC:
        return RULE_CALLOC_ZERO_SIZE;
    case ROUTINE_ALIGNED_CALLOC:
        return RULE_CALLOC_ALIGNED_ZERO_SIZE;
    default:
        return resizes(request) ? RULE_REALLOC_ZERO_SIZE : RULE_ALLOC_ZERO_SIZE;
    }
}

enum rule_id blame_survival(const struct model_request *request, enum faults_fired fired)
{
    if (keeps_allocator(request))
        return RULE_REALLOC_NULL_ALLOCATOR;
    if (fired != FIRED_NONE || request->size >= IMPOSSIBLE_SIZE)
        return RULE_FALLBACK_SYSTEM_FAILURE;
    return request->last == request->asked ? RULE_FALLBACK_ABORT : RULE_FALLBACK_CHAIN;
}

enum rule_id blame_trait_alignment(const struct model_request *request, slot_set servers)
{
    if (request->step->args.routine == ROUTINE_REALLOC)
        return keeps_allocator(request) ? RULE_REALLOC_NULL_ALLOCATOR : RULE_REALLOC_ALIGNMENT;
    if (request->step->allocator == SLOT_NULL)
        return RULE_ALLOC_NULL_ALLOCATOR;
    if (!(servers & SLOT_BIT(request->asked)))
        return RULE_ALIGNMENT_OF_FALLBACK;
    if (routine_zeroes(request->step->args.routine))
        return RULE_CALLOC_ALIGNMENT;
    return routine_is_aligned(request->step->args.routine) ? RULE_ALIGNED_MAX
                                                           : RULE_ALIGNMENT_TRAIT;
}

enum rule_id blame_argument_alignment(const struct model_request *request, slot_set servers)
{
    if (!(servers & SLOT_BIT(request->asked)))
        return RULE_ALIGNED_THROUGH_FALLBACK;
    return routine_zeroes(request->step->args.routine) ? RULE_CALLOC_ALIGNMENT
                                                       : RULE_ALIGNED_ARGUMENT;
}

enum rule_id blame_malloc_alignment(const struct model_request *request)
{
    static const enum rule_id rules[] = {
        [ROUTINE_ALLOC] = RULE_ALLOC_MALLOC_ALIGNMENT,
        [ROUTINE_ALIGNED_ALLOC] = RULE_ALIGNED_MAX,
        [ROUTINE_CALLOC] = RULE_CALLOC_ALIGNMENT,
        [ROUTINE_ALIGNED_CALLOC] = RULE_CALLOC_ALIGNMENT,
        [ROUTINE_REALLOC] = RULE_REALLOC_ALIGNMENT,
    };

    return rules[request->step->args.routine];
}

enum rule_id blame_damage(const struct model_block *block)
{
    if (block->orphaned)
        return RULE_ALLOC_LIFETIME;
    return block->bystander ? RULE_DESTROY_ISOLATED : RULE_ALLOC_USABLE;
}

enum rule_id blame_death_in_request(const struct model *model, const struct model_request *request,
                                    bool faults_armed)
{
    if (request->size >= IMPOSSIBLE_SIZE)
        return blame_impossible(request);
    if (request->old.orphaned)
        return RULE_ALLOC_LIFETIME;
    if (request->size == 0)
        return resizes(request) ? RULE_REALLOC_ZERO_SIZE : RULE_ALLOC_ZERO_NO_FALLBACK;
    if (faults_armed)
        return RULE_FALLBACK_SYSTEM_FAILURE;
    if (chain_says_default(model, request))
        return RULE_INIT_TRAIT_DEFAULT;
    if (keeps_allocator(request))
        return RULE_REALLOC_NULL_ALLOCATOR;
    if (model->allocators[request->last].fallback == VALUE_ABORT_FB)
        return RULE_FALLBACK_ONLY_ON_FAILURE;
    if (model->concurrent)
        return RULE_SYNC_CONCURRENT;
    if (resizes(request))
        return request->old.likely_fell_back ? RULE_FREE_AFTER_FALLBACK : RULE_REALLOC_CONTENTS;
    if (request->able & SLOT_BIT(request->asked))
        return request->asked < SLOT_FIRST_CREATED ? RULE_PREDEFINED_USABLE : RULE_ALLOC_USABLE;
    return request->last == request->asked ? RULE_FALLBACK_NULL
                                           : blame_lost_on_the_way(model, request, request->last);
}

enum rule_id blame_death_in_free(const struct scenario_step *step, const struct model_block *block)
{
    if (block->address == 0)
        return RULE_FREE_NULL;
    if (block->orphaned)
        return RULE_ALLOC_LIFETIME;
    if (block->likely_fell_back)
        return RULE_FREE_AFTER_FALLBACK;
    return step->anonymous ? RULE_FREE_NULL_ALLOCATOR : RULE_FREE_RETURNS_STORAGE;
}

enum rule_id blame_death_in_create(const struct recipe *recipe, bool faults_armed)
{
    if (faults_armed)
        return RULE_INIT_OUT_OF_MEMORY;
    return recipe_says_default(recipe) ? RULE_INIT_TRAIT_DEFAULT : RULE_INIT_REFUSE_CLEANLY;
}

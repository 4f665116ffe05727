#include "harness/scenario/model/blame.h"

static bool resizes(const struct request *request)
{
    return request->old.address != 0;
}

static bool keeps_allocator(const struct request *request)
{
    return resizes(request) && request->step->allocator == SLOT_NULL;
}

static bool chain_says_default(const struct model *model, const struct request *request)
{
    for (unsigned at = request->asked; at != SLOT_NULL; at = model->allocators[at].next)
        if (model->allocators[at].says_default)
            return true;
    return false;
}

/* The request had to travel down the chain as far as `obliged`. */
static const char *blame_lost_on_the_way(const struct model *model, const struct request *request,
                                         unsigned obliged)
{
    const struct model_allocator *asked = &model->allocators[request->asked];

    if (request->asked < SLOT_FIRST_CREATED)
        return "predefined.usable";
    if (asked->fallback == VALUE_DEFAULT_MEM_FB)
        return "fallback.default-mem";
    if (asked->next < SLOT_FIRST_CREATED)
        return "fallback.predefined";
    return asked->next == obliged ? "fallback.allocator" : "fallback.chain";
}

const char *blame_refusal(const struct model *model, const struct request *request,
                          unsigned obliged, enum trouble trouble)
{
    const struct model_allocator *allocator = &model->allocators[obliged];

    if (trouble != TROUBLE_NONE)
        return "fallback.system-failure";
    if (chain_says_default(model, request))
        return "init.trait-default";
    if (keeps_allocator(request))
        return "realloc.null-allocator";
    if (request->step->allocator == SLOT_NULL &&
        model->defaults[request->place] != SLOT_DEFAULT_MEM)
        return "alloc.null-allocator";
    if (allocator->last_loss != NULL && allocator->pool != SIZE_MAX)
        return allocator->last_loss;
    if (obliged != request->asked && resizes(request))
        return "realloc.fallback";
    if (obliged != request->asked)
        return blame_lost_on_the_way(model, request, obliged);
    if (request->shown & SLOT_BIT(obliged))
        return allocator->last_loss != NULL ? "fallback.not-sticky" : "init.independent";
    if (obliged < SLOT_FIRST_CREATED)
        return "predefined.usable";
    return allocator->pool != SIZE_MAX ? "pool.usable" : "init.refuse-cleanly";
}

const char *blame_overdraft(const struct model *model, const struct request *request)
{
    const struct model_allocator *asked = &model->allocators[request->asked];
    bool counts_on_null_handle = keeps_allocator(request);

    for (unsigned slot = 0; slot < model->block_limit; slot++)
        counts_on_null_handle |=
            model->blocks[slot].owner_unclear && (model->blocks[slot].servers & request->chain);
    if (counts_on_null_handle)
        return "realloc.null-allocator";
    if (request->step->allocator == SLOT_NULL)
        return "alloc.null-allocator";
    if (resizes(request))
        return "realloc.fallback";
    if (action_zeroes(request->step->action))
        return "calloc.fallback";
    if (model->concurrent)
        return "pool.race";
    if (asked->next != SLOT_NULL)
        return asked->next == request->last ? "fallback.allocator" : "fallback.chain";
    if (asked->fallback == VALUE_ABORT_FB)
        return "fallback.abort";
    if (request->size > asked->pool)
        return "pool.oversize";
    if (asked->access == VALUE_CGROUP || asked->access == VALUE_PTEAM ||
        asked->access == VALUE_THREAD)
        return "pool.scope-limit";
    return request->place != 0 ? "pool.shared-all" : "pool.limit";
}

const char *blame_impossible(const struct request *request)
{
    const struct scenario_step *step = request->step;
    size_t product;

    if (action_zeroes(step->action) && __builtin_mul_overflow(step->count, step->size, &product))
        return "calloc.overflow";
    return "alloc.size-overflow";
}

const char *blame_zero_size(const struct request *request)
{
    switch (request->step->action) {
    case ACTION_CALLOC:
        return "calloc.zero-size";
    case ACTION_ALIGNED_CALLOC:
        return "calloc.aligned-zero-size";
    default:
        return resizes(request) ? "realloc.zero-size" : "alloc.zero-size";
    }
}

const char *blame_survival(const struct request *request, enum trouble trouble)
{
    if (keeps_allocator(request))
        return "realloc.null-allocator";
    if (trouble != TROUBLE_NONE || request->size >= IMPOSSIBLE_SIZE)
        return "fallback.system-failure";
    return request->last == request->asked ? "fallback.abort" : "fallback.chain";
}

const char *blame_trait_alignment(const struct request *request, slot_set servers)
{
    if (request->step->action == ACTION_REALLOC)
        return keeps_allocator(request) ? "realloc.null-allocator" : "realloc.alignment";
    if (request->step->allocator == SLOT_NULL)
        return "alloc.null-allocator";
    if (!(servers & SLOT_BIT(request->asked)))
        return "alignment.of-fallback";
    if (action_zeroes(request->step->action))
        return "calloc.alignment";
    return action_is_aligned(request->step->action) ? "aligned.max" : "alignment.trait";
}

const char *blame_argument_alignment(const struct request *request, slot_set servers)
{
    if (!(servers & SLOT_BIT(request->asked)))
        return "aligned.through-fallback";
    return action_zeroes(request->step->action) ? "calloc.alignment" : "aligned.argument";
}

const char *blame_malloc_alignment(const struct request *request)
{
    static const char *const rules[] = {
        [ACTION_ALLOC] = "alloc.malloc-alignment", [ACTION_ALIGNED_ALLOC] = "aligned.max",
        [ACTION_CALLOC] = "calloc.alignment",      [ACTION_ALIGNED_CALLOC] = "calloc.alignment",
        [ACTION_REALLOC] = "realloc.alignment",
    };

    return rules[request->step->action];
}

const char *blame_damage(const struct model_block *block)
{
    if (block->orphaned)
        return "alloc.lifetime";
    return block->bystander ? "destroy.isolated" : "alloc.usable";
}

const char *blame_death_in_request(const struct model *model, const struct request *request,
                                   bool faults_armed)
{
    if (request->size >= IMPOSSIBLE_SIZE)
        return blame_impossible(request);
    if (request->old.orphaned)
        return "alloc.lifetime";
    if (request->size == 0)
        return resizes(request) ? "realloc.zero-size" : "alloc.zero-no-fallback";
    if (faults_armed)
        return "fallback.system-failure";
    if (chain_says_default(model, request))
        return "init.trait-default";
    if (keeps_allocator(request))
        return "realloc.null-allocator";
    if (model->allocators[request->last].fallback == VALUE_ABORT_FB)
        return "fallback.only-on-failure";
    if (model->concurrent)
        return "sync.concurrent";
    if (resizes(request))
        return request->old.likely_fell_back ? "free.after-fallback" : "realloc.contents";
    if (request->able & SLOT_BIT(request->asked))
        return request->asked < SLOT_FIRST_CREATED ? "predefined.usable" : "alloc.usable";
    return request->last == request->asked ? "fallback.null"
                                           : blame_lost_on_the_way(model, request, request->last);
}

const char *blame_death_in_free(const struct scenario_step *step, const struct model_block *block)
{
    if (block->address == 0)
        return "free.null";
    if (block->orphaned)
        return "alloc.lifetime";
    if (block->likely_fell_back)
        return "free.after-fallback";
    return step->anonymous ? "free.null-allocator" : "free.returns-storage";
}

const char *blame_death_in_create(const struct recipe *recipe, bool faults_armed)
{
    if (faults_armed)
        return "init.out-of-memory";
    return recipe_says_default(recipe) ? "init.trait-default" : "init.refuse-cleanly";
}

/* Before a request: which allocators of the chain may serve it, and which have to. */
#include "harness/base/number.h"
#include "harness/scenario/model/inside.h"
#include "harness/shared/random.h"

/*
 * No size is promised to succeed, so these bounds are far inside what any allocator can do.
 * Beyond them, a NULL is taken as it comes.
 */
#define MODEST_TOTAL (16 * MIB) /* Live in default memory, the request included. */
#define MODEST_LOAD (64 * KIB)  /* In a created allocator that has shown nothing yet. */
#define MODEST_ALIGNMENT (4 * KIB)
#define AMPLE_POOL MIB                /* While empty, it has room for a modest load. */
#define BLOCK_ALLOWANCE ((size_t)256) /* Counted for each block, so that many are not modest. */

/* How much the overhead of a block may differ between routines or twins, or for each fallback. */
#define OVERHEAD_SPREAD KIB

/* What may be live while a request is served, the block that it resizes included. */
struct occupancy {
    slot_set servers;
    size_t bytes;
    size_t blocks;
    bool special; /* Something may be in memory that is scarce, which allocators may share. */
};

static struct occupancy occupancy_of(const struct model *model, const struct model_request *request)
{
    const struct live_blocks *live = &model->live;
    const struct model_block *old = &request->old;
    struct occupancy occupancy = {
        .servers =
            live->disputed > 0 || old->disputed ? ~(slot_set)0 : live->occupied | old->servers,
        .bytes = live->bytes + old->size,
        .blocks = live->blocks + (old->address != 0),
    };

    for (slot_set left = occupancy.servers; left != 0 && !occupancy.special; left &= left - 1)
        occupancy.special = !model->allocators[__builtin_ctzll(left)].ordinary;
    return occupancy;
}

/* How a request comes to an allocator. Any of this may change what it is charged. */
static uint64_t circumstances(const struct model *model, const struct model_request *request,
                              unsigned at)
{
    return random_mix(model->allocators[request->asked].serial) +
           model->allocators[at].serial * ROUTINE_COUNT + request->step->args.routine;
}

static bool covers(const struct known_fit *shown, const struct known_fit *wanted, size_t pool)
{
    if (shown->traits_hash != wanted->traits_hash || shown->alignment < wanted->alignment)
        return false;

    /* A far smaller request may take another path, with costs of its own. */
    if (wanted->size <= shown->size / 8)
        return false;
    if (shown->circumstances != wanted->circumstances || shown->alignment != wanted->alignment) {
        const size_t spreads = wanted->hops > shown->hops ? wanted->hops - shown->hops : 1;

        return wanted->size + spreads * OVERHEAD_SPREAD + wanted->alignment <= shown->size / 4 * 3;
    }

    /* Even the same request may be charged a little more at another address. */
    const bool all_but_fills = pool - wanted->size < 2 * (BLOCK_ALLOWANCE + wanted->alignment);
    return wanted->size + (all_but_fills ? FULLY_ALIGNED_SIZE + wanted->alignment : 0) <=
           shown->size;
}

static struct known_fit as_known_fit(const struct model *model, const struct model_request *request,
                                     unsigned at)
{
    const struct model_allocator *allocator = &model->allocators[at];
    size_t hops = 0;

    for (unsigned on = request->asked; on != at && on != SLOT_NULL; on = model->allocators[on].next)
        hops++;
    return (struct known_fit){ allocator->traits_hash, circumstances(model, request, at),
                               request->size,
                               MAX(allocator->alignment, request->step->args.alignment), hops };
}

static bool has_known_fit(const struct model *model, const struct model_request *request,
                          unsigned at)
{
    const struct known_fit wanted = as_known_fit(model, request, at);

    for (size_t i = 0; i < model->known_fit_count; i++)
        if (covers(&model->known_fits[i], &wanted, model->allocators[at].pool))
            return true;
    return false;
}

void known_fit_learn(struct model *model, const struct model_request *request, slot_set servers)
{
    if (servers == 0 || (servers & (servers - 1)) != 0 || resizes(request) ||
        model->known_fit_count == KNOWN_FITS_MAX)
        return;

    const unsigned server = (unsigned)__builtin_ctzll(servers);
    const struct known_fit shown = as_known_fit(model, request, server);

    for (size_t i = 0; i < model->known_fit_count; i++)
        if (model->known_fits[i].circumstances == shown.circumstances &&
            covers(&model->known_fits[i], &shown, model->allocators[server].pool))
            return;
    if (server != SLOT_DEFAULT_MEM)
        model->known_fits[model->known_fit_count++] = shown;
}

static bool is_modest_for(const struct model_allocator *allocator,
                          const struct model_request *request, const struct occupancy *occupancy,
                          bool is_empty)
{
    const size_t alignment = MAX(allocator->alignment, request->step->args.alignment);
    const size_t held =
        is_empty ? 0 : occupancy->bytes + occupancy->blocks * (BLOCK_ALLOWANCE + alignment);

    return allocator->ordinary && alignment <= MODEST_ALIGNMENT &&
           held + request->size <= MODEST_LOAD &&
           (allocator->pool == SIZE_MAX || (allocator->pool >= AMPLE_POOL && is_empty));
}

static void find_must_serve(const struct model *model, struct model_request *request)
{
    const struct occupancy occupancy = occupancy_of(model, request);
    size_t strictest = request->step->args.alignment; /* A fallback may keep earlier traits. */

    if (saturated_sum(occupancy.bytes, request->size) > MODEST_TOTAL)
        return;
    for (unsigned at = request->asked; at != SLOT_NULL; at = model->allocators[at].next) {
        const struct model_allocator *allocator = &model->allocators[at];
        const bool is_empty = !(occupancy.servers & SLOT_BIT(at)) && !model->concurrent;
        const size_t own_alignment = MAX(allocator->alignment, request->step->args.alignment);
        const bool inherits_more = strictest > own_alignment;

        strictest = MAX(strictest, allocator->alignment);
        if (!(request->able & SLOT_BIT(at)) ||
            (model->pools_promise_no_room && allocator->pool != SIZE_MAX))
            continue;
        if (at == SLOT_DEFAULT_MEM) {
            request->must_serve |= strictest <= 16 * MODEST_ALIGNMENT ? SLOT_BIT(at) : 0;
        } else if (is_empty && !inherits_more && (allocator->ordinary || !occupancy.special) &&
                   has_known_fit(model, request, at)) {
            request->must_serve |= SLOT_BIT(at);
            request->shown |= SLOT_BIT(at);
        } else if (!model->concurrent && strictest <= MODEST_ALIGNMENT &&
                   is_modest_for(allocator, request, &occupancy, is_empty)) {
            request->must_serve |= SLOT_BIT(at);
        }
    }
}

void model_begin(struct model *model, struct model_request *request)
{
    const struct scenario_step *step = request->step;

    request->size = omp_request_bytes(&step->args);
    if (step->source != BLOCK_NULL)
        request->old = model_release(model, step, request->task);

    request->asked = keeps_allocator(request)
                         ? request->old.asked
                         : model_resolve(model, step->allocator, request->task);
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
        find_must_serve(model, request);

    /* "The old block's allocator" may mean the fallback that served it, and skip those before. */
    slot_set later = keeps_allocator(request) ? request->old.servers : 0;
    for (unsigned at = request->asked; (later &= ~SLOT_BIT(at)) != 0 && at != SLOT_NULL;
         at = model->allocators[at].next)
        request->must_serve &= ~SLOT_BIT(at);
}

bool model_may_abort(const struct model *model, const struct model_request *request,
                     bool faults_armed)
{
    return request->size > 0 && model->allocators[request->last].fallback == VALUE_ABORT_FB &&
           (faults_armed || request->must_serve == 0);
}

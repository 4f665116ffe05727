/* The step `drain` empties caches, since a request that a cache serves meets no fault. */
#include "harness/base/number.h"
#include "harness/scenario/job/inside.h"

enum { BLOCKS_MAX = 8192, TWINS_MAX = 32, REQUESTS_MAX = 16, PLAIN_TRIES = 2 };
#define BYTES_MAX (64 * MIB)

static struct {
    size_t block_count, bytes, twin_count;
    struct {
        void *address;
        uintptr_t allocator;
    } blocks[BLOCKS_MAX];
    uintptr_t twins[TWINS_MAX];
} held;

/* Draining ended before a back end was asked. More would only take the last of the memory. */
static bool has_own_heap;

static bool take(const struct player *player, uintptr_t allocator, struct omp_request request)
{
    const size_t size = omp_request_bytes(&request);

    if (held.block_count == BLOCKS_MAX || size > BYTES_MAX - held.bytes)
        return false;

    void *address =
        omp_request_make(player->api, &request, allocator, NULL, player->handles[SLOT_NULL]);
    if (address != NULL) {
        held.blocks[held.block_count].address = address;
        held.blocks[held.block_count++].allocator = allocator;
        held.bytes += size;
    }
    return address != NULL;
}

/* With every back end refusing, what is still served comes from the cache. */
static void empty_cache(const struct player *player, uintptr_t allocator,
                        struct omp_request request)
{
    static const struct fault refusal = { .pattern = "memory", .when = FAULT_FROM_CALL, .call = 1 };
    bool has_cache = false;

    for (int i = 0; i < PLAIN_TRIES && !has_cache && !has_own_heap; i++) {
        const uint64_t calls = player->shim->calls("memory");

        has_cache = take(player, allocator, request) && player->shim->calls("memory") == calls;
    }
    if (!has_cache)
        return;

    const uint64_t failures = player->shim->failures("memory");
    player->shim->arm(&refusal);
    while (take(player, allocator, request))
        continue;
    player->shim->disarm_all();
    has_own_heap = player->shim->failures("memory") == failures;
}

/* Like the allocator that the request at `index` names, but with no pool and no fallback. */
static uintptr_t create_twin(const struct player *player, size_t index)
{
    const struct scenario_step *steps = player->scenario->steps;
    const unsigned slot = steps[index].allocator;
    const struct scenario_step *creation = NULL;

    for (size_t i = 0; i < index; i++)
        if (steps[i].action == ACTION_CREATE && steps[i].allocator == slot)
            creation = &steps[i];

    struct recipe twin = { slot == SLOT_OF(ALLOCATOR_HIGH_BW)     ? SPACE_HIGH_BW
                           : slot == SLOT_OF(ALLOCATOR_LARGE_CAP) ? SPACE_LARGE_CAP
                                                                  : SPACE_DEFAULT,
                           TRAITS(NULL_FB) };
    for (unsigned i = 0; creation != NULL && i < traits_count(&creation->recipe.traits); i++) {
        const struct omp_trait trait = creation->recipe.traits.at[i];

        if (trait.key != KEY_POOL_SIZE && trait.key != KEY_FB_DATA && !trait_says_default(&trait))
            traits_add(&twin.traits, trait);
    }
    if (creation != NULL)
        twin.space = creation->recipe.space;
    return create_from_recipe(player, &twin);
}

static bool is_repetition(const struct scenario_step *first, const struct scenario_step *step)
{
    for (const struct scenario_step *earlier = first; earlier < step; earlier++)
        if (earlier->action == ACTION_REQUEST && earlier->allocator == step->allocator &&
            omp_request_bytes(&earlier->args) == omp_request_bytes(&step->args))
            return true;
    return false;
}

void perform_drain(struct player_thread *thread, size_t index)
{
    struct player *player = thread->player;
    const struct scenario *scenario = player->scenario;
    struct player_call call = { thread, player, &scenario->steps[index], index, 0 };

    /* Each draining makes a cache grow, which a hunt for leaks would take for one. */
    if (player->faults_armed || player->report->round > 0 || has_own_heap)
        return;
    call_enter(&call, RULE_FALLBACK_SYSTEM_FAILURE, false);
    for (size_t i = index + 1, requests = 0;
         i < scenario->count && scenario->steps[i].action != ACTION_HEAL &&
         requests < REQUESTS_MAX && held.twin_count < TWINS_MAX;
         i++) {
        struct omp_request request = scenario->steps[i].args;

        if (scenario->steps[i].action != ACTION_REQUEST || omp_request_bytes(&request) == 0 ||
            is_repetition(&scenario->steps[index], &scenario->steps[i]))
            continue;
        requests++;
        /* Zeroing would only cost time. */
        request = (struct omp_request){ routine_is_aligned(request.routine) ? ROUTINE_ALIGNED_ALLOC
                                                                            : ROUTINE_ALLOC,
                                        request.alignment, 1, omp_request_bytes(&request) };

        const uintptr_t twin = create_twin(player, i);
        if (twin != player->handles[SLOT_NULL])
            empty_cache(player, held.twins[held.twin_count++] = twin, request);
        empty_cache(player, player->handles[SLOT_DEFAULT_MEM], request);
    }
    call_leave(&call);
    call_forget_failures(player);
    if (has_own_heap)
        drain_give_back(player);
}

void drain_give_back(struct player *player)
{
    if (held.block_count == 0 && held.twin_count == 0)
        return;
    thread_note_call(&player->threads[0], player->scenario->count, RULE_FREE_RETURNS_STORAGE);
    player->shim->enter();
    for (; held.block_count > 0; held.block_count--)
        player->api->omp_free(held.blocks[held.block_count - 1].address,
                              held.blocks[held.block_count - 1].allocator);
    while (held.twin_count > 0)
        player->api->omp_destroy_allocator(held.twins[--held.twin_count]);
    player->shim->leave();
    thread_note_return(&player->threads[0]);
    player->report->drained_bytes = has_own_heap ? 0 : held.bytes;
    held.bytes = 0;
}

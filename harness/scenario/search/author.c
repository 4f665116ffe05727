#include "harness/scenario/search/author.h"

#include "harness/base/number.h"
#include "harness/scenario/model/model.h"

#define LIVE_BYTES_MAX (12 * MIB)

bool author_propose(struct author *author, struct step step)
{
    if (action_is_call(step.action))
        step.in_task = now_and_then(&author->dice, FEATURE_TASKS, 4);
    return legality_append(&author->legality, &author->scenario, &step);
}

static bool is_live(const struct author *author, unsigned block)
{
    return block < author->legality.block_limit && author->legality.blocks[block].tenure.live;
}

/* BLOCK_NULL if there is none. */
static unsigned some_live_block(struct author *author)
{
    const unsigned used = author->legality.block_limit - 1;
    const unsigned start = used > 0 ? roll(&author->dice, used) : 0;

    for (unsigned i = 0; i < used; i++) {
        const unsigned block = 1 + (start + i) % used;

        if (is_live(author, block) &&
            author->legality.blocks[block].tenure.repeats == author->legality.repeats)
            return block;
    }
    return BLOCK_NULL;
}

static unsigned vacant_block(const struct author *author, unsigned thread)
{
    const struct legality *legality = &author->legality;

    for (unsigned block = 1; block <= BLOCKS_USED; block++)
        if (block >= legality->block_limit ||
            (!is_live(author, block) &&
             (legality->region == 0 || legality->blocks[block].tenure.region != legality->region ||
              legality->blocks[block].tenure.place == legality_place(legality, thread))))
            return block;
    return BLOCK_NULL;
}

static size_t live_bytes(const struct author *author)
{
    size_t bytes = 0;

    for (unsigned block = 1; block < author->legality.block_limit; block++)
        bytes += is_live(author, block) ? author->bytes[block] : 0;
    return bytes;
}

unsigned author_pick_allocator(struct author *author)
{
    struct dice *dice = &author->dice;
    const unsigned created = author->allocator_limit - SLOT_FIRST_CREATED;

    if (created == 0 || now_and_then(dice, FEATURE_PREDEFINED, 4))
        return one_in(dice, 3) ? SLOT_OF(ALLOCATOR_HIGH_BW)
                               : SLOT_DEFAULT_MEM + roll(dice, SLOT_FIRST_CREATED - 1);
    if (author->focus != SLOT_NULL && one_in(dice, 2))
        return author->focus;
    return SLOT_FIRST_CREATED + roll(dice, created);
}

unsigned author_pick_thread(struct author *author)
{
    return author->thread_count > 1 ? roll(&author->dice, author->thread_count) : 0;
}

static size_t pool_of(const struct author *author, unsigned slot)
{
    return recipe_value(&author->recipes[slot], KEY_POOL_SIZE, SIZE_MAX);
}

static bool propose_request(struct author *author, struct step step)
{
    const size_t bytes = step_bytes(&step);
    const size_t counted = bytes < GIB ? bytes : 0;

    if (step.source == BLOCK_NULL)
        step.block = vacant_block(author, step.thread);
    if (step.block == BLOCK_NULL ||
        (counted > 64 * KIB && live_bytes(author) + counted > LIVE_BYTES_MAX) ||
        !author_propose(author, step))
        return false;
    if (step.source == BLOCK_NULL || counted > author->bytes[step.block])
        author->bytes[step.block] = counted;
    return true;
}

static enum action some_routine(struct author *author)
{
    const enum action routine = roll(&author->dice, ACTION_REALLOC + 1);
    const bool usable =
        routine != ACTION_ALLOC && has_feature(&author->dice, (enum feature)routine);

    return usable && (routine != ACTION_REALLOC || one_in(&author->dice, 4)) ? routine
                                                                             : ACTION_ALLOC;
}

/* Just past 32 bits, where a truncated size would fit: safe to ask of a plain, small, final pool.
 */
static bool must_refuse_gigabytes(const struct author *author, unsigned slot)
{
    const struct recipe *recipe = &author->recipes[slot];

    return recipe->space == SPACE_DEFAULT && recipe->trait_count == 2 &&
           pool_of(author, slot) < GIB && recipe_value(recipe, KEY_FALLBACK, 0) == VALUE_NULL_FB &&
           !has_feature(&author->dice, FEATURE_FAULTS);
}

static bool allocate(struct author *author, unsigned thread, unsigned allocator, size_t bytes)
{
    struct step step = { .action = some_routine(author), .thread = thread, .allocator = allocator };

    if (bytes >= IMPOSSIBLE_SIZE && step.action == ACTION_ALLOC &&
        must_refuse_gigabytes(author, allocator) && one_in(&author->dice, 2))
        bytes = 4 * GIB + 64;
    choose_arguments(&author->dice, &step, bytes);
    return propose_request(author, step);
}

void author_allocate(struct author *author)
{
    struct step step = { .thread = author_pick_thread(author) };

    if (!now_and_then(&author->dice, FEATURE_DEFAULT_ALLOCATOR, 2))
        step.allocator = author_pick_allocator(author);
    allocate(author, step.thread, step.allocator,
             choose_size(&author->dice, pool_of(author, legality_asked(&author->legality, &step))));
}

/* Mostly the thread that has the block, since traits and races may rule the others out. */
static unsigned thread_for(struct author *author, unsigned block)
{
    const unsigned holder = author->legality.blocks[block].tenure.place % SCENARIO_THREADS_MAX;

    return holder < author->thread_count && one_in(&author->dice, 2) ? holder
                                                                     : author_pick_thread(author);
}

void author_resize(struct author *author)
{
    struct dice *dice = &author->dice;
    const unsigned block = some_live_block(author);
    if (block == BLOCK_NULL)
        return;

    const size_t was = author->bytes[block];
    const slot_set owners = author->legality.blocks[block].owners & ~SLOT_BIT(SLOT_NULL);
    const unsigned owner = (unsigned)__builtin_ctzll(owners);
    const size_t relatives[] = { was, was + 1, was - was / 16, was / 2 + 1, was / 8 + 1, 2 * was };
    const unsigned allocator = now_and_then(dice, FEATURE_NULL_HANDLES, 3) ? SLOT_NULL
                               : one_in(dice, 3) ? author_pick_allocator(author)
                                                 : owner;
    const size_t size = was > 0 && was <= 2 * MIB && one_in(dice, 2)
                            ? relatives[roll(dice, COUNT_OF(relatives))]
                            : choose_size(dice, pool_of(author, owner));
    const bool anonymous = now_and_then(dice, FEATURE_NULL_HANDLES, 3);

    propose_request(author, (struct step){ .action = ACTION_REALLOC,
                                           .thread = thread_for(author, block),
                                           .anonymous = anonymous,
                                           .allocator = allocator,
                                           .block = block,
                                           .source = block,
                                           .size = size });
}

static bool release(struct author *author, unsigned block, unsigned thread)
{
    const bool anonymous = now_and_then(&author->dice, FEATURE_NULL_HANDLES, 2);

    return author_propose(author, (struct step){ .action = ACTION_FREE,
                                                 .thread = thread,
                                                 .block = block,
                                                 .anonymous = anonymous });
}

void author_release(struct author *author)
{
    const unsigned block = some_live_block(author);

    if (now_and_then(&author->dice, FEATURE_ZERO_SIZES, 12))
        author_propose(author, (struct step){ .action = ACTION_FREE,
                                              .allocator = one_in(&author->dice, 3)
                                                               ? SLOT_NULL
                                                               : author_pick_allocator(author) });
    else if (block != BLOCK_NULL)
        release(author, block, thread_for(author, block));
}

void author_release_all(struct author *author)
{
    for (unsigned block = 1; block < author->legality.block_limit; block++)
        for (unsigned thread = 0; thread < author->thread_count && is_live(author, block); thread++)
            release(author, block, thread);
}

void author_probe(struct author *author, unsigned slot, bool late)
{
    const size_t whole = pool_of(author, slot);
    const size_t pool = whole < 4 * MIB ? whole : 32 * KIB;
    const size_t margin = 32 + recipe_value(&author->recipes[slot], KEY_ALIGNMENT, 1);
    const size_t sizes[] = { pool, pool - 64, pool - 640 - 2 * margin, pool / 4 * 3, pool / 3 };

    if (whole == SIZE_MAX || author->legality.allocators[slot].terms.may_abort)
        return;
    for (size_t i = whole == pool ? 0 : 3; i < COUNT_OF(sizes); i++) {
        const size_t size = sizes[i] - (late && i < 2 ? margin : 0);

        if (size > 0 && size <= pool &&
            propose_request(
                author, (struct step){ .action = ACTION_ALLOC, .allocator = slot, .size = size }))
            release(author, author->scenario.steps[author->scenario.count - 1].block, 0);
    }
}

void author_fill(struct author *author)
{
    const unsigned slot = author_pick_allocator(author);
    const size_t pool = pool_of(author, slot);
    const unsigned parts = 1 + roll(&author->dice, 12);
    const size_t size = pool <= 4 * MIB ? pool / parts + roll(&author->dice, 2)
                                        : choose_size(&author->dice, SIZE_MAX);

    for (unsigned i = 0; i <= parts && size > 0; i++)
        allocate(author, author_pick_thread(author), slot, size);
}

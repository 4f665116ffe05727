/* Proposes steps at random, and keeps those that legality lets pass. */
#include "harness/scenario/search/generate.h"

#include "harness/base/number.h"
#include "harness/scenario/legality.h"
#include "harness/scenario/model/model.h"
#include "harness/scenario/search/choices.h"

#define LIVE_BYTES_MAX (12 * MIB)

enum { BLOCKS_USED = 48, USUAL_ALLOCATORS_MAX = 6, LONG_CHAIN_MAX = 40 };

struct author {
    struct dice dice;
    struct scenario scenario;
    struct legality legality;
    struct recipe recipes[ALLOCATOR_SLOTS];
    unsigned allocator_limit;
    unsigned focus; /* The allocator that most requests go to. */
    unsigned thread_count;
    size_t bytes[BLOCKS_USED + 1];
};

static bool propose(struct author *author, struct step step)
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

static unsigned some_allocator(struct author *author)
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

static unsigned some_thread(struct author *author)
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
        !propose(author, step))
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

static void allocate_any(struct author *author)
{
    struct step step = { .thread = some_thread(author) };

    if (!now_and_then(&author->dice, FEATURE_DEFAULT_ALLOCATOR, 2))
        step.allocator = some_allocator(author);
    allocate(author, step.thread, step.allocator,
             choose_size(&author->dice, pool_of(author, legality_asked(&author->legality, &step))));
}

/* Mostly the thread that has the block, since traits and races may rule the others out. */
static unsigned thread_for(struct author *author, unsigned block)
{
    const unsigned holder = author->legality.blocks[block].tenure.place % SCENARIO_THREADS_MAX;

    return holder < author->thread_count && one_in(&author->dice, 2) ? holder : some_thread(author);
}

static void resize_any(struct author *author)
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
                               : one_in(dice, 3)                           ? some_allocator(author)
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

    return propose(author, (struct step){ .action = ACTION_FREE,
                                          .thread = thread,
                                          .block = block,
                                          .anonymous = anonymous });
}

static void release_any(struct author *author)
{
    const unsigned block = some_live_block(author);

    if (now_and_then(&author->dice, FEATURE_ZERO_SIZES, 12))
        propose(author,
                (struct step){ .action = ACTION_FREE,
                               .allocator =
                                   one_in(&author->dice, 3) ? SLOT_NULL : some_allocator(author) });
    else if (block != BLOCK_NULL)
        release(author, block, thread_for(author, block));
}

static void release_all(struct author *author)
{
    for (unsigned block = 1; block < author->legality.block_limit; block++)
        for (unsigned thread = 0; thread < author->thread_count && is_live(author, block); thread++)
            release(author, block, thread);
}

/*
 * Asks an empty pool for sizes near its limit. Done early, this shows the model what fits; done
 * late, with a little less, it shows whether room was lost.
 */
static void probe(struct author *author, unsigned slot, bool late)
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

static bool create_from(struct author *author, const struct recipe *recipe)
{
    unsigned slot = SLOT_FIRST_CREATED;

    while (slot < ALLOCATOR_SLOTS - 1 && author->legality.allocators[slot].tenure.live)
        slot++;
    if (!propose(author, (struct step){ .action = ACTION_CREATE,
                                        .thread = some_thread(author),
                                        .allocator = slot,
                                        .recipe = *recipe }))
        return false;
    author->recipes[slot] = *recipe;
    author->focus = slot;
    author->allocator_limit += slot == author->allocator_limit;
    return true;
}

/* Sometimes the twin of the last, which differs at most in its fallback. */
static void create_any(struct author *author)
{
    struct dice *dice = &author->dice;
    const bool may_chain = author->focus != SLOT_NULL || has_feature(dice, FEATURE_PREDEFINED);
    struct recipe recipe = choose_recipe(dice, may_chain ? some_allocator(author) : SLOT_NULL);

    if (author->focus != SLOT_NULL && one_in(dice, has_feature(dice, FEATURE_ABORT) ? 2 : 6)) {
        recipe = author->recipes[author->focus];
        for (unsigned i = 0; i < recipe.trait_count && has_feature(dice, FEATURE_ABORT); i++)
            if (recipe.traits[i].key == KEY_FALLBACK)
                recipe.traits[i].value = VALUE_ABORT_FB;
    }
    if (create_from(author, &recipe) && !one_in(dice, 4))
        probe(author, author->focus, false);
}

static void lengthen_chain(struct author *author)
{
    for (unsigned hops = 2 + roll(&author->dice, LONG_CHAIN_MAX); hops > 0; hops--) {
        struct recipe recipe = { .space = SPACE_DEFAULT };

        recipe_add(&recipe, KEY_POOL_SIZE, 1 + roll(&author->dice, 64));
        recipe_add(&recipe, KEY_FALLBACK, VALUE_ALLOCATOR_FB);
        recipe_add(&recipe, KEY_FB_DATA, author->focus ? author->focus : SLOT_DEFAULT_MEM);
        create_from(author, &recipe);
    }
}

static void churn(struct author *author)
{
    const unsigned slot = one_in(&author->dice, 8) ? SLOT_NULL : some_allocator(author);

    if (one_in(&author->dice, 3))
        release_all(author);
    propose(author, (struct step){ .action = ACTION_DESTROY,
                                   .thread = some_thread(author),
                                   .allocator = slot });
    if (!author->legality.allocators[slot].tenure.live ||
        author->allocator_limit < SLOT_FIRST_CREATED + USUAL_ALLOCATORS_MAX)
        create_any(author);
}

/* Equal blocks, until they are more than the pool holds. */
static void fill(struct author *author)
{
    const unsigned slot = some_allocator(author);
    const size_t pool = pool_of(author, slot);
    const unsigned parts = 1 + roll(&author->dice, 12);
    const size_t size = pool <= 4 * MIB ? pool / parts + roll(&author->dice, 2)
                                        : choose_size(&author->dice, SIZE_MAX);

    for (unsigned i = 0; i <= parts && size > 0; i++)
        allocate(author, some_thread(author), slot, size);
}

static void use_default(struct author *author)
{
    struct step step = { .action = ACTION_GET_DEFAULT, .thread = some_thread(author) };

    if (one_in(&author->dice, 2)) {
        step.action = ACTION_SET_DEFAULT;
        step.allocator = some_allocator(author);
    }
    propose(author, step);
}

static void change_faults(struct author *author)
{
    if (author->legality.faults > 0 && !one_in(&author->dice, 4))
        propose(author, (struct step){ .action = ACTION_HEAL });
    else
        propose(author,
                (struct step){ .action = ACTION_FAIL, .fault = choose_fault(&author->dice) });
}

static void write_steps(struct author *author, unsigned count);

static void write_enclosed(struct author *author, enum action opening, size_t count,
                           unsigned most_steps)
{
    const unsigned outer_threads = author->thread_count;

    if (!propose(author, (struct step){ .action = opening, .count = count }))
        return;
    if (action_is_region(opening))
        author->thread_count = (unsigned)count;

    /* A race needs many rounds, or its threads hardly meet. */
    if (opening == ACTION_CONCURRENT && author->legality.repeats == 0)
        write_enclosed(author, ACTION_REPEAT, 16U << roll(&author->dice, 5), most_steps);
    else
        write_steps(author, most_steps - roll(&author->dice, most_steps * 3 / 4));
    propose(author, (struct step){ .action = ACTION_END });
    author->thread_count = outer_threads;
}

static bool write_structure(struct author *author)
{
    struct dice *dice = &author->dice;
    const struct legality *legality = &author->legality;
    const bool small = !has_feature(dice, FEATURE_LARGE_SIZES);

    if (legality->repeats == 0 && now_and_then(dice, FEATURE_REPEATS, 12))
        write_enclosed(author, ACTION_REPEAT, 2U << roll(dice, small && !legality->team ? 6 : 2),
                       4);
    else if (legality->depth == 0 && now_and_then(dice, FEATURE_TEAMS, 10))
        write_enclosed(author, ACTION_PARALLEL, 1 + roll(dice, 3), 16);
    else if (legality->depth == 0 && small && now_and_then(dice, FEATURE_RACES, 12))
        write_enclosed(author, ACTION_CONCURRENT, 2 + roll(dice, 3), 12);
    else if (legality->depth == 0 && now_and_then(dice, FEATURE_POSIX_THREADS, 12))
        propose(author, (struct step){ .action = ACTION_EXIT, .thread = some_thread(author) });
    else
        return false;
    return true;
}

static void write_steps(struct author *author, unsigned count)
{
    struct dice *dice = &author->dice;

    for (unsigned i = 0; i < count; i++) {
        if (write_structure(author))
            continue;
        if (now_and_then(dice, FEATURE_FAULTS, 8))
            change_faults(author);
        else if (now_and_then(dice, FEATURE_DEFAULT_ALLOCATOR, 6))
            use_default(author);
        else if (now_and_then(dice, FEATURE_CHURN, 12))
            churn(author);
        else if (now_and_then(dice, FEATURE_REALLOC, 4))
            resize_any(author);
        else if (now_and_then(dice, FEATURE_POOLS, 24))
            fill(author);
        else if (roll(dice, 5) < 2)
            release_any(author);
        else
            allocate_any(author);
    }
}

static void write_ending(struct author *author)
{
    if (author->legality.faults > 0)
        propose(author, (struct step){ .action = ACTION_HEAL });
    release_all(author);
    for (unsigned slot = SLOT_FIRST_CREATED;
         slot < author->allocator_limit && slot < SLOT_FIRST_CREATED + USUAL_ALLOCATORS_MAX; slot++)
        probe(author, slot, true);
    legality_finish(&author->legality, &author->scenario);
}

struct scenario scenario_generate(const struct generation *generation, uint64_t number)
{
    static struct author author; /* Large, and needs no clearing as a whole. */
    struct dice *dice = &author.dice;

    *dice = dice_for(generation, number);
    author.scenario = (struct scenario){ .has_setting = true, .setting = generation->setting };
    author.allocator_limit = SLOT_FIRST_CREATED;
    author.focus = SLOT_NULL;
    author.thread_count = has_feature(dice, FEATURE_POSIX_THREADS) ? 2 + roll(dice, 2) : 1;
    legality_start(&author.legality);
    if (has_feature(dice, FEATURE_HBW_LIMIT)) {
        author.scenario.limits_hbw = true;
        author.scenario.hbw_capacity = KIB << roll(dice, 8);
    }

    for (unsigned count = one_in(dice, 2) ? 1 : 2 + roll(dice, 3); count > 0; count--)
        create_any(&author);
    if (has_feature(dice, FEATURE_LONG_CHAIN))
        lengthen_chain(&author);
    write_steps(&author, 8U << roll(dice, 5));
    write_ending(&author);
    return author.scenario;
}

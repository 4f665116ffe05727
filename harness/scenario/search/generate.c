/* The plot of a scenario: its allocators, threads, faults and loops. */
#include "harness/scenario/search/generate.h"

#include "harness/base/number.h"
#include "harness/scenario/search/author.h"

enum { USUAL_ALLOCATORS_MAX = 6, LONG_CHAIN_MAX = 40 };

static bool create_from(struct author *author, const struct recipe *recipe)
{
    unsigned slot = SLOT_FIRST_CREATED;

    while (slot < ALLOCATOR_SLOTS - 1 && author->legality.allocators[slot].tenure.live)
        slot++;
    if (!author_propose(author, (struct step){ .action = ACTION_CREATE,
                                               .thread = author_pick_thread(author),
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
    struct recipe recipe =
        choose_recipe(dice, may_chain ? author_pick_allocator(author) : SLOT_NULL);

    if (author->focus != SLOT_NULL && one_in(dice, has_feature(dice, FEATURE_ABORT) ? 2 : 6)) {
        recipe = author->recipes[author->focus];
        for (unsigned i = 0; i < recipe.trait_count && has_feature(dice, FEATURE_ABORT); i++)
            if (recipe.traits[i].key == KEY_FALLBACK)
                recipe.traits[i].value = VALUE_ABORT_FB;
    }
    if (create_from(author, &recipe) && !one_in(dice, 4))
        author_probe(author, author->focus, false);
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
    const unsigned slot = one_in(&author->dice, 8) ? SLOT_NULL : author_pick_allocator(author);

    if (one_in(&author->dice, 3))
        author_release_all(author);
    author_propose(author, (struct step){ .action = ACTION_DESTROY,
                                          .thread = author_pick_thread(author),
                                          .allocator = slot });
    if (!author->legality.allocators[slot].tenure.live ||
        author->allocator_limit < SLOT_FIRST_CREATED + USUAL_ALLOCATORS_MAX)
        create_any(author);
}

static void use_default(struct author *author)
{
    struct step step = { .action = ACTION_GET_DEFAULT, .thread = author_pick_thread(author) };

    if (one_in(&author->dice, 2)) {
        step.action = ACTION_SET_DEFAULT;
        step.allocator = author_pick_allocator(author);
    }
    author_propose(author, step);
}

static void change_faults(struct author *author)
{
    if (author->legality.faults > 0 && !one_in(&author->dice, 4))
        author_propose(author, (struct step){ .action = ACTION_HEAL });
    else
        author_propose(
            author, (struct step){ .action = ACTION_FAIL, .fault = choose_fault(&author->dice) });
}

static void write_steps(struct author *author, unsigned count);

static void write_enclosed(struct author *author, enum action opening, size_t count,
                           unsigned most_steps)
{
    const unsigned outer_threads = author->thread_count;

    if (!author_propose(author, (struct step){ .action = opening, .count = count }))
        return;
    if (action_is_region(opening))
        author->thread_count = (unsigned)count;

    /* A race needs many rounds, or its threads hardly meet. */
    if (opening == ACTION_CONCURRENT && author->legality.repeats == 0)
        write_enclosed(author, ACTION_REPEAT, 16U << roll(&author->dice, 5), most_steps);
    else
        write_steps(author, most_steps - roll(&author->dice, most_steps * 3 / 4));
    author_propose(author, (struct step){ .action = ACTION_END });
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
        write_enclosed(author, ACTION_PARALLEL,
                       1 + roll(dice, one_in(dice, 6) ? SCENARIO_THREADS_MAX : 3), 16);
    else if (legality->depth == 0 && small && now_and_then(dice, FEATURE_RACES, 12))
        write_enclosed(author, ACTION_CONCURRENT, 2 + roll(dice, 3), 12);
    else if (legality->depth == 0 && now_and_then(dice, FEATURE_POSIX_THREADS, 12))
        author_propose(
            author, (struct step){ .action = ACTION_EXIT, .thread = author_pick_thread(author) });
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
            author_resize(author);
        else if (now_and_then(dice, FEATURE_POOLS, 24))
            author_fill(author);
        else if (roll(dice, 5) < 2)
            author_release(author);
        else
            author_allocate(author);
    }
}

static void write_ending(struct author *author)
{
    if (author->legality.faults > 0)
        author_propose(author, (struct step){ .action = ACTION_HEAL });
    author_release_all(author);
    for (unsigned slot = SLOT_FIRST_CREATED;
         slot < author->allocator_limit && slot < SLOT_FIRST_CREATED + USUAL_ALLOCATORS_MAX; slot++)
        author_probe(author, slot, true);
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

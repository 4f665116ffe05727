/* The structure of a scenario: its allocators, threads, faults and loops. */
#include "harness/scenario/generator/generate.h"

#include "harness/base/number.h"
#include "harness/scenario/generator/builder.h"

enum { USUAL_ALLOCATORS_MAX = 6, LONG_CHAIN_MAX = 40 };

static bool create_from(struct builder *builder, const struct recipe *recipe)
{
    unsigned slot = SLOT_FIRST_CREATED;

    while (slot < ALLOCATOR_SLOTS - 1 && builder->legality.allocators[slot].lifetime.live)
        slot++;
    if (!builder_propose(builder, (struct scenario_step){ .action = ACTION_CREATE,
                                                          .thread = builder_pick_thread(builder),
                                                          .allocator = slot,
                                                          .recipe = *recipe }))
        return false;
    builder->recipes[slot] = *recipe;
    builder->focus = slot;
    builder->allocator_limit += slot == builder->allocator_limit;
    return true;
}

/* Sometimes the twin of the last, which differs at most in its fallback. */
static void create_any(struct builder *builder)
{
    struct generator *generator = &builder->generator;
    const bool may_chain =
        builder->focus != SLOT_NULL || has_feature(generator, FEATURE_PREDEFINED);
    struct recipe recipe =
        choose_recipe(generator, may_chain ? builder_pick_allocator(builder) : SLOT_NULL);

    if (builder->focus != SLOT_NULL &&
        one_in(generator, has_feature(generator, FEATURE_ABORT) ? 2 : 6)) {
        recipe = builder->recipes[builder->focus];
        for (unsigned i = 0;
             i < traits_count(&recipe.traits) && has_feature(generator, FEATURE_ABORT); i++)
            if (recipe.traits.at[i].key == KEY_FALLBACK)
                recipe.traits.at[i].value = VALUE_ABORT_FB;
    }
    if (create_from(builder, &recipe) && !one_in(generator, 4))
        builder_probe(builder, builder->focus, false);
}

static void lengthen_chain(struct builder *builder)
{
    for (unsigned hops = 2 + roll(&builder->generator, LONG_CHAIN_MAX); hops > 0; hops--) {
        struct recipe recipe = { .space = SPACE_DEFAULT };

        traits_add(&recipe.traits, trait_of(KEY_POOL_SIZE, 1 + roll(&builder->generator, 64)));
        traits_add(&recipe.traits, trait_of(KEY_FALLBACK, VALUE_ALLOCATOR_FB));
        traits_add(&recipe.traits,
                   trait_of(KEY_FB_DATA, builder->focus ? builder->focus : SLOT_DEFAULT_MEM));
        create_from(builder, &recipe);
    }
}

static void churn(struct builder *builder)
{
    const unsigned slot =
        one_in(&builder->generator, 8) ? SLOT_NULL : builder_pick_allocator(builder);

    if (one_in(&builder->generator, 3))
        builder_release_all(builder);
    builder_propose(builder, (struct scenario_step){ .action = ACTION_DESTROY,
                                                     .thread = builder_pick_thread(builder),
                                                     .allocator = slot });
    if (!builder->legality.allocators[slot].lifetime.live ||
        builder->allocator_limit < SLOT_FIRST_CREATED + USUAL_ALLOCATORS_MAX)
        create_any(builder);
}

static void use_default(struct builder *builder)
{
    struct scenario_step step = { .action = ACTION_GET_DEFAULT,
                                  .thread = builder_pick_thread(builder) };

    if (one_in(&builder->generator, 2)) {
        step.action = ACTION_SET_DEFAULT;
        step.allocator = builder_pick_allocator(builder);
    }
    builder_propose(builder, step);
}

static void change_faults(struct builder *builder)
{
    if (builder->legality.faults > 0 && !one_in(&builder->generator, 4))
        builder_propose(builder, (struct scenario_step){ .action = ACTION_HEAL });
    else
        builder_propose(builder,
                        (struct scenario_step){ .action = ACTION_FAIL,
                                                .fault = choose_fault(&builder->generator) });
}

static void write_steps(struct builder *builder, unsigned count);

static void write_enclosed(struct builder *builder, enum action opening, size_t count,
                           unsigned most_steps)
{
    const unsigned outer_threads = builder->thread_count;

    if (!builder_propose(builder, (struct scenario_step){ .action = opening, .count = count }))
        return;
    if (action_is_region(opening))
        builder->thread_count = (unsigned)count;

    /* A race needs many rounds, or its threads hardly meet. */
    if (opening == ACTION_CONCURRENT && builder->legality.repeats == 0)
        write_enclosed(builder, ACTION_REPEAT, 16U << roll(&builder->generator, 5), most_steps);
    else
        write_steps(builder, most_steps - roll(&builder->generator, most_steps * 3 / 4));
    builder_propose(builder, (struct scenario_step){ .action = ACTION_END });
    builder->thread_count = outer_threads;
}

static bool write_structure(struct builder *builder)
{
    struct generator *generator = &builder->generator;
    const struct legality *legality = &builder->legality;
    const bool small =
        !has_feature(generator, FEATURE_LARGE_SIZES) && !has_feature(generator, FEATURE_MEGABYTES);

    if (legality->repeats == 0 && now_and_then(generator, FEATURE_REPEATS, 12))
        write_enclosed(builder, ACTION_REPEAT,
                       2U << roll(generator, small && !legality->team ? 6 : 2), 4);
    else if (legality->depth == 0 && now_and_then(generator, FEATURE_TEAMS, 10))
        write_enclosed(builder, ACTION_PARALLEL,
                       1 + roll(generator, one_in(generator, 6) ? SCENARIO_THREADS_MAX : 3), 16);
    else if (legality->depth == 0 && small && now_and_then(generator, FEATURE_RACES, 12))
        write_enclosed(builder, ACTION_CONCURRENT, 2 + roll(generator, 3), 12);
    else if (legality->depth == 0 && now_and_then(generator, FEATURE_POSIX_THREADS, 12))
        builder_propose(builder, (struct scenario_step){ .action = ACTION_EXIT,
                                                         .thread = builder_pick_thread(builder) });
    else
        return false;
    return true;
}

static void write_steps(struct builder *builder, unsigned count)
{
    struct generator *generator = &builder->generator;

    for (unsigned i = 0; i < count; i++) {
        if (write_structure(builder))
            continue;
        if (now_and_then(generator, FEATURE_FAULTS, 8))
            change_faults(builder);
        else if (now_and_then(generator, FEATURE_DEFAULT_ALLOCATOR, 6))
            use_default(builder);
        else if (now_and_then(generator, FEATURE_CHURN, 12))
            churn(builder);
        else if (now_and_then(generator, FEATURE_REALLOC, 4))
            builder_resize(builder);
        else if (now_and_then(generator, FEATURE_POOLS, 24))
            builder_fill(builder);
        else if (roll(generator, 5) < 2)
            builder_release(builder);
        else
            builder_allocate(builder);
    }
}

static void write_ending(struct builder *builder)
{
    if (builder->legality.faults > 0)
        builder_propose(builder, (struct scenario_step){ .action = ACTION_HEAL });
    builder_release_all(builder);
    for (unsigned slot = SLOT_FIRST_CREATED;
         slot < builder->allocator_limit && slot < SLOT_FIRST_CREATED + USUAL_ALLOCATORS_MAX;
         slot++)
        builder_probe(builder, slot, true);
    legality_finish(&builder->legality, &builder->scenario);
}

struct scenario scenario_generate(const struct generation *generation, uint64_t number)
{
    static struct builder builder; /* Large, and needs no clearing as a whole. */
    struct generator *generator = &builder.generator;

    *generator = generator_for(generation, number);
    builder.scenario = (struct scenario){ .has_setting = true, .setting = generation->setting };
    builder.allocator_limit = SLOT_FIRST_CREATED;
    builder.focus = SLOT_NULL;
    builder.thread_count =
        has_feature(generator, FEATURE_POSIX_THREADS) ? 2 + roll(generator, 2) : 1;
    legality_start(&builder.legality);
    if (has_feature(generator, FEATURE_HBW_LIMIT)) {
        builder.scenario.limits_hbw = true;
        builder.scenario.hbw_capacity = KIB << roll(generator, 8);
    }

    for (unsigned count = one_in(generator, 2) ? 1 : 2 + roll(generator, 3); count > 0; count--)
        create_any(&builder);
    if (has_feature(generator, FEATURE_LONG_CHAIN))
        lengthen_chain(&builder);
    write_steps(&builder, 8U << roll(generator, 5));
    if (has_feature(generator, FEATURE_CROWD))
        builder_crowd(&builder);
    write_ending(&builder);
    return builder.scenario;
}

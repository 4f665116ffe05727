#include "harness/scenario/generator/builder.h"

#include "harness/base/number.h"
#include "harness/scenario/model/model.h"

#define LIVE_BYTES_MAX (12 * MIB)

/* Only a crowd has more. */
enum { BLOCKS_USED = 48 };

bool builder_propose(struct builder *builder, struct scenario_step step)
{
    if (action_is_call(step.action))
        step.explicit_task = now_and_then(&builder->generator, FEATURE_TASKS, 4);
    return legality_append(&builder->legality, &builder->scenario, &step);
}

/* BLOCK_NULL if there is none. */
static unsigned some_live_block(struct builder *builder)
{
    const unsigned used = builder->legality.block_limit - 1;
    const unsigned start = used > 0 ? roll(&builder->generator, used) : 0;

    for (unsigned i = 0; i < used; i++) {
        const unsigned block = 1 + (start + i) % used;

        if (legality_is_live(&builder->legality, block) &&
            builder->legality.blocks[block].lifetime.repeats == builder->legality.repeats)
            return block;
    }
    return BLOCK_NULL;
}

static unsigned vacant_block(const struct builder *builder, unsigned thread)
{
    const struct legality *legality = &builder->legality;

    for (unsigned block = 1; block <= BLOCKS_USED; block++)
        if (block >= legality->block_limit ||
            (!legality_is_live(&builder->legality, block) &&
             (legality->region == 0 ||
              legality->blocks[block].lifetime.region != legality->region ||
              legality->blocks[block].lifetime.task == legality_task(legality, thread))))
            return block;
    return BLOCK_NULL;
}

static size_t live_bytes(const struct builder *builder)
{
    size_t bytes = 0;

    for (unsigned block = 1; block < builder->legality.block_limit; block++)
        bytes += legality_is_live(&builder->legality, block) ? builder->bytes[block] : 0;
    return bytes;
}

unsigned builder_pick_allocator(struct builder *builder)
{
    struct generator *generator = &builder->generator;
    const unsigned created = builder->allocator_limit - SLOT_FIRST_CREATED;

    if (created == 0 || now_and_then(generator, FEATURE_PREDEFINED, 4))
        return one_in(generator, 3) ? SLOT_OF(ALLOCATOR_HIGH_BW)
                                    : SLOT_DEFAULT_MEM + roll(generator, SLOT_FIRST_CREATED - 1);
    if (builder->focus != SLOT_NULL && one_in(generator, 2))
        return builder->focus;
    return SLOT_FIRST_CREATED + roll(generator, created);
}

unsigned builder_pick_thread(struct builder *builder)
{
    return builder->thread_count > 1 ? roll(&builder->generator, builder->thread_count) : 0;
}

static size_t pool_of(const struct builder *builder, unsigned slot)
{
    return traits_value(&builder->recipes[slot].traits, KEY_POOL_SIZE, SIZE_MAX);
}

static bool propose_request(struct builder *builder, struct scenario_step step)
{
    const size_t bytes = omp_request_bytes(&step.args);
    const size_t counted = bytes < GIB ? bytes : 0;

    if (step.source == BLOCK_NULL)
        step.block = vacant_block(builder, step.thread);
    if (step.block == BLOCK_NULL ||
        (counted > 64 * KIB && live_bytes(builder) + counted > LIVE_BYTES_MAX) ||
        !builder_propose(builder, step))
        return false;
    if (step.source == BLOCK_NULL || counted > builder->bytes[step.block])
        builder->bytes[step.block] = counted;
    return true;
}

static enum routine some_routine(struct builder *builder)
{
    const enum feature feature = roll(&builder->generator, REQUEST_ROUTINE_COUNT);
    const bool usable = has_feature(&builder->generator, feature) &&
                        (feature != FEATURE_REALLOC || one_in(&builder->generator, 4));

    return usable ? request_routines[feature] : ROUTINE_ALLOC;
}

/* Just past 32 bits, where a truncated size would fit: safe to ask of a small, final pool. */
static bool must_refuse_gigabytes(const struct builder *builder, unsigned slot)
{
    const struct recipe *recipe = &builder->recipes[slot];

    return recipe->space == SPACE_DEFAULT && traits_count(&recipe->traits) == 2 &&
           pool_of(builder, slot) < GIB &&
           traits_value(&recipe->traits, KEY_FALLBACK, 0) == VALUE_NULL_FB &&
           !has_feature(&builder->generator, FEATURE_FAULTS);
}

static bool allocate(struct builder *builder, unsigned thread, unsigned allocator, size_t bytes)
{
    struct scenario_step step = { .args.routine = some_routine(builder),
                                  .thread = thread,
                                  .allocator = allocator };

    if (bytes >= IMPOSSIBLE_SIZE && step.args.routine == ROUTINE_ALLOC &&
        must_refuse_gigabytes(builder, allocator) && one_in(&builder->generator, 2))
        bytes = 4 * GIB + 64;
    choose_arguments(&builder->generator, &step.args, bytes);
    return propose_request(builder, step);
}

void builder_allocate(struct builder *builder)
{
    struct scenario_step step = { .thread = builder_pick_thread(builder) };

    if (!now_and_then(&builder->generator, FEATURE_DEFAULT_ALLOCATOR, 2))
        step.allocator = builder_pick_allocator(builder);
    allocate(builder, step.thread, step.allocator,
             choose_size(&builder->generator,
                         pool_of(builder, legality_asked(&builder->legality, &step))));
}

/* Mostly the thread that has the block, since traits and races may rule the others out. */
static unsigned thread_for(struct builder *builder, unsigned block)
{
    const unsigned holder = builder->legality.blocks[block].lifetime.task % SCENARIO_THREADS_MAX;

    return holder < builder->thread_count && one_in(&builder->generator, 2)
               ? holder
               : builder_pick_thread(builder);
}

void builder_resize(struct builder *builder)
{
    struct generator *generator = &builder->generator;
    const unsigned block = some_live_block(builder);
    if (block == BLOCK_NULL)
        return;

    const size_t was = builder->bytes[block];
    const slot_set owners = builder->legality.blocks[block].owners & ~SLOT_BIT(SLOT_NULL);
    const unsigned owner = (unsigned)__builtin_ctzll(owners);
    const size_t growth = now_and_then(generator, FEATURE_MEGABYTES, 2) ? 5 : 2;
    const size_t relatives[] = { was,         was + 1,     was - was / 16,
                                 was / 2 + 1, was / 8 + 1, growth * was };
    const unsigned allocator = now_and_then(generator, FEATURE_NULL_HANDLES, 3) ? SLOT_NULL
                               : one_in(generator, 3) ? builder_pick_allocator(builder)
                                                      : owner;
    const size_t size = was > 0 && was <= 2 * MIB && one_in(generator, 2)
                            ? relatives[roll(generator, COUNT_OF(relatives))]
                            : choose_size(generator, pool_of(builder, owner));
    const bool anonymous = now_and_then(generator, FEATURE_NULL_HANDLES, 3);

    propose_request(builder, (struct scenario_step){ .args.routine = ROUTINE_REALLOC,
                                                     .thread = thread_for(builder, block),
                                                     .anonymous = anonymous,
                                                     .allocator = allocator,
                                                     .block = block,
                                                     .source = block,
                                                     .args.size = size });
}

static bool release(struct builder *builder, unsigned block, unsigned thread)
{
    const bool anonymous = now_and_then(&builder->generator, FEATURE_NULL_HANDLES, 2);

    return builder_propose(builder, (struct scenario_step){ .action = ACTION_FREE,
                                                            .thread = thread,
                                                            .block = block,
                                                            .anonymous = anonymous });
}

void builder_release(struct builder *builder)
{
    const unsigned block = some_live_block(builder);

    if (now_and_then(&builder->generator, FEATURE_ZERO_SIZES, 12))
        builder_propose(
            builder, (struct scenario_step){ .action = ACTION_FREE,
                                             .allocator = one_in(&builder->generator, 3)
                                                              ? SLOT_NULL
                                                              : builder_pick_allocator(builder) });
    else if (block != BLOCK_NULL)
        release(builder, block, thread_for(builder, block));
}

void builder_release_all(struct builder *builder)
{
    for (unsigned block = 1; block < builder->legality.block_limit; block++)
        for (unsigned thread = 0;
             thread < builder->thread_count && legality_is_live(&builder->legality, block);
             thread++)
            release(builder, block, thread);
}

void builder_probe(struct builder *builder, unsigned slot, bool late)
{
    const size_t whole = pool_of(builder, slot);
    const size_t pool = whole < 4 * MIB ? whole : 32 * KIB;
    const size_t margin = 32 + traits_value(&builder->recipes[slot].traits, KEY_ALIGNMENT, 1);
    const size_t sizes[] = { pool, pool - 64, pool - 640 - 2 * margin, pool / 4 * 3, pool / 3 };

    if (whole == SIZE_MAX || builder->legality.allocators[slot].constraints.may_abort)
        return;
    for (size_t i = whole == pool ? 0 : 3; i < COUNT_OF(sizes); i++) {
        const size_t size = sizes[i] - (late && i < 2 ? margin : 0);

        if (size > 0 && size <= pool &&
            propose_request(builder, (struct scenario_step){ .args.routine = ROUTINE_ALLOC,
                                                             .allocator = slot,
                                                             .args.size = size }))
            release(builder, builder->scenario.steps[builder->scenario.count - 1].block, 0);
    }
}

void builder_fill(struct builder *builder)
{
    const unsigned slot = builder_pick_allocator(builder);
    const size_t pool = pool_of(builder, slot);
    const unsigned parts = 1 + roll(&builder->generator, 12);
    const size_t size = pool <= 4 * MIB ? pool / parts + roll(&builder->generator, 2)
                                        : choose_size(&builder->generator, SIZE_MAX);

    for (unsigned i = 0; i <= parts && size > 0; i++)
        allocate(builder, builder_pick_thread(builder), slot, size);
}

static void gather(struct builder *builder, struct scenario_step request, unsigned count)
{
    for (request.block = BLOCK_SLOTS - count; request.block < BLOCK_SLOTS; request.block++)
        if (builder_propose(builder, request))
            builder->bytes[request.block] = request.args.size;
}

void builder_crowd(struct builder *builder)
{
    struct generator *generator = &builder->generator;
    const unsigned count = (BLOCK_SLOTS - 1 - BLOCKS_USED) >> roll(generator, 5);
    const unsigned one_stays_in = 2U << roll(generator, 10);
    const unsigned consumer = one_in(generator, 2) ? 0 : 1 + roll(generator, 3);
    struct scenario_step request = { .args.routine = ROUTINE_ALLOC };

    /* With a large alignment, so many blocks would take gigabytes. */
    request.allocator = has_feature(generator, FEATURE_ALIGNMENT) || one_in(generator, 2)
                            ? SLOT_DEFAULT_MEM
                            : builder_pick_allocator(builder);
    request.args.size = choose_small_size(generator);
    gather(builder, request, count);
    for (unsigned block = BLOCK_SLOTS - count; block < BLOCK_SLOTS; block++)
        if (!one_in(generator, one_stays_in))
            release(builder, block, consumer);
    builder_propose(builder, (struct scenario_step){ .action = ACTION_EXIT, .thread = consumer });
    if (one_in(generator, 2))
        request.args.size = choose_small_size(generator);
    gather(builder, request, count);
}

/* The model's record of allocators and default allocators. */
#include "harness/scenario/model/inside.h"
#include "harness/shared/random.h"

#include <string.h>

void model_start(struct model *model, struct violations *violations)
{
    memset(model, 0, offsetof(struct model, blocks));
    model->violations = violations;
    model->blocks[BLOCK_NULL] = (struct model_block){ 0 };
    model->block_limit = BLOCK_NULL + 1;
    for (unsigned task = 0; task < TASK_COUNT; task++) {
        model->defaults[task] = SLOT_DEFAULT_MEM;
        model->default_rule[task] = RULE_ICV_PER_IMPLICIT_TASK;
    }
    for (unsigned slot = SLOT_DEFAULT_MEM; slot < SLOT_FIRST_CREATED; slot++) {
        const bool is_last_resort = slot == SLOT_DEFAULT_MEM;

        model->allocators[slot] = (struct model_allocator){
            .access = VALUE_ALL,
            .fallback = is_last_resort ? VALUE_NULL_FB : VALUE_DEFAULT_MEM_FB,
            .next = is_last_resort ? SLOT_NULL : SLOT_DEFAULT_MEM,
            .pool = SIZE_MAX,
            .alignment = 1,
            .read_only = slot == SLOT_OF(ALLOCATOR_CONST),
            .ordinary = is_last_resort,
            .traits_hash = slot,
            .serial = slot,
        };
    }
}

unsigned model_resolve(const struct model *model, unsigned slot, unsigned task)
{
    if (slot == SLOT_NULL)
        return model->defaults[task];
    return model->allocators[slot].refused ? SLOT_DEFAULT_MEM : slot;
}

static uint64_t traits_hash_of(const struct recipe *recipe)
{
    uint64_t traits_hash = random_mix(ALLOCATOR_SLOTS + (uint64_t)recipe->space);

    for (unsigned i = 0; i < traits_count(&recipe->traits); i++) {
        const struct omp_trait *trait = &recipe->traits.at[i];

        if (!trait_says_default(trait) && trait->key != KEY_FALLBACK && trait->key != KEY_FB_DATA)
            traits_hash += random_mix(random_mix(trait->key) + trait->value);
    }
    return traits_hash;
}

static bool is_ordinary(const struct recipe *recipe)
{
    for (enum constant key = KEY_PIN_DEVICE; key <= KEY_PART_SIZE; key++)
        if (traits_value(&recipe->traits, key, UINTPTR_MAX) != UINTPTR_MAX)
            return false;
    return (recipe->space == SPACE_DEFAULT || recipe->space == SPACE_NULL) &&
           traits_value(&recipe->traits, KEY_PINNED, VALUE_FALSE) == VALUE_FALSE &&
           traits_value(&recipe->traits, KEY_PARTITION, VALUE_ENVIRONMENT) == VALUE_ENVIRONMENT;
}

void model_create(struct model *model, const struct scenario_step *step, size_t index, bool granted,
                  enum faults_fired fired)
{
    const struct recipe *recipe = &step->recipe;
    const enum constant fallback =
        (enum constant)traits_value(&recipe->traits, KEY_FALLBACK, VALUE_DEFAULT_MEM_FB);
    unsigned next = fallback == VALUE_DEFAULT_MEM_FB ? SLOT_DEFAULT_MEM : SLOT_NULL;

    if (fallback == VALUE_ALLOCATOR_FB)
        next = model_resolve(model, (unsigned)traits_value(&recipe->traits, KEY_FB_DATA, SLOT_NULL),
                             0);
    if (!granted && fired == FIRED_NONE && recipe_must_be_granted(recipe))
        violations_add(
            model->violations, SYMPTOM_REFUSED,
            recipe->space == SPACE_NULL ? RULE_INIT_NULL_MEMSPACE : RULE_INIT_DEFAULT_EMPTY, index,
            "a handle, for the default space without traits", "omp_null_allocator");

    /* One that was made in spite of a fault may lack something that its twins have. */
    const bool sound = fired == FIRED_NONE;
    const uint64_t serial = ALLOCATOR_SLOTS + model->creations++;

    model->allocators[step->allocator] = (struct model_allocator){
        .refused = !granted,
        .access = (enum constant)traits_value(&recipe->traits, KEY_ACCESS, VALUE_ALL),
        .fallback = fallback,
        .next = next,
        .pool = traits_value(&recipe->traits, KEY_POOL_SIZE, SIZE_MAX),
        .alignment = traits_value(&recipe->traits, KEY_ALIGNMENT, 1),
        .read_only = recipe->space == SPACE_CONST,
        .ordinary = sound && is_ordinary(recipe),
        .says_default = recipe_says_default(recipe),
        .traits_hash = traits_hash_of(recipe) + (sound ? 0 : serial),
        .serial = serial,
    };
}

void model_destroy(struct model *model, unsigned slot)
{
    struct model_allocator *allocator = &model->allocators[slot];

    allocator->refused = false;
    if (allocator->next >= SLOT_FIRST_CREATED)
        model->allocators[allocator->next].last_loss = RULE_DESTROY_ISOLATED;
    for (unsigned block = 0; block < model->block_limit; block++)
        model->blocks[block].bystander = true;
}

void model_set_default(struct model *model, const struct scenario_step *step, unsigned task)
{
    /* Should another task now read a wrong value, this call has leaked into it. */
    for (unsigned other = 0; other < TASK_COUNT; other++)
        model->default_rule[other] = RULE_ICV_PER_IMPLICIT_TASK;
    if (task >= TASK_FIRST_MEMBER)
        model->default_rule[0] = RULE_ICV_OUTER_UNCHANGED;
    model->defaults[task] = model_resolve(model, step->allocator, task);
    model->default_rule[task] = step->explicit_task ? RULE_ICV_EXPLICIT_TASK : RULE_ICV_SET_GET;
}

void model_open_region(struct model *model, bool concurrent)
{
    model->concurrent = concurrent;
    for (unsigned task = TASK_FIRST_MEMBER; task < TASK_COUNT; task++) {
        model->defaults[task] = model->defaults[0];
        model->default_rule[task] = RULE_ICV_INHERIT;
    }
}

void model_close_region(struct model *model)
{
    model->concurrent = false;
}

void model_exit_thread(struct model *model, unsigned task)
{
    model->defaults[task] = SLOT_DEFAULT_MEM;
    for (unsigned block = 0; block < model->block_limit; block++)
        model->blocks[block].orphaned |= model->blocks[block].task == task;
}

static enum rule_id release_rule(const struct scenario_step *step, const struct model_block *block,
                                 unsigned server, unsigned task)
{
    if (step->args.routine == ROUTINE_REALLOC) {
        if (step->args.size == 0)
            return RULE_REALLOC_ZERO_SIZE;
        if (step->anonymous)
            return RULE_REALLOC_NULL_FREE_ALLOCATOR;
        return step->allocator == SLOT_NULL || step->allocator == block->asked
                   ? RULE_REALLOC_SUCCESS_FREES
                   : RULE_REALLOC_OTHER_ALLOCATOR;
    }
    if (server != block->asked)
        return RULE_FREE_AFTER_FALLBACK;
    if (step->anonymous)
        return RULE_FREE_NULL_ALLOCATOR;
    return task % SCENARIO_THREADS_MAX != block->task % SCENARIO_THREADS_MAX
               ? RULE_FREE_OTHER_THREAD
               : RULE_POOL_RECLAIM;
}

struct model_block model_release(struct model *model, const struct scenario_step *step,
                                 unsigned task)
{
    const unsigned slot = step->args.routine == ROUTINE_REALLOC ? step->source : step->block;
    const struct model_block block = live_blocks_remove(model, slot);

    for (slot_set left = block.servers; left != 0; left &= left - 1) {
        const unsigned server = (unsigned)__builtin_ctzll(left);

        model->allocators[server].last_loss = release_rule(step, &block, server, task);
    }
    return block;
}

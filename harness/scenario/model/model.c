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
    for (unsigned place = 0; place < PLACE_COUNT; place++) {
        model->defaults[place] = SLOT_DEFAULT_MEM;
        model->default_rule[place] = "icv.per-implicit-task";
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
            .likeness = slot,
            .serial = slot,
        };
    }
}

unsigned model_resolve(const struct model *model, unsigned slot, unsigned place)
{
    if (slot == SLOT_NULL)
        return model->defaults[place];
    return model->allocators[slot].refused ? SLOT_DEFAULT_MEM : slot;
}

static uint64_t likeness_of(const struct recipe *recipe)
{
    uint64_t likeness = random_mix(ALLOCATOR_SLOTS + (uint64_t)recipe->space);

    for (unsigned i = 0; i < recipe->trait_count; i++) {
        const struct trait *trait = recipe_trait(recipe, recipe->traits[i].key);

        if (trait != NULL && trait->key != KEY_FALLBACK && trait->key != KEY_FB_DATA)
            likeness += random_mix(random_mix(trait->key) + trait->value);
    }
    return likeness;
}

static bool is_ordinary(const struct recipe *recipe)
{
    for (enum constant key = KEY_PIN_DEVICE; key <= KEY_PART_SIZE; key++)
        if (recipe_trait(recipe, key) != NULL)
            return false;
    return (recipe->space == SPACE_DEFAULT || recipe->space == SPACE_NULL) &&
           recipe_value(recipe, KEY_PINNED, VALUE_FALSE) == VALUE_FALSE &&
           recipe_value(recipe, KEY_PARTITION, VALUE_ENVIRONMENT) == VALUE_ENVIRONMENT;
}

static void judge_refusal(struct model *model, const struct recipe *recipe, size_t index)
{
    if (recipe->trait_count > 0 || (recipe->space != SPACE_DEFAULT && recipe->space != SPACE_NULL))
        return;

    struct violation *violation = violations_add(
        model->violations, SYMPTOM_REFUSED,
        recipe->space == SPACE_NULL ? "init.null-memspace" : "init.default-empty", index);

    violation_expected(violation, "a handle, for the default space without traits");
    violation_observed(violation, "omp_null_allocator");
}

void model_create(struct model *model, const struct scenario_step *step, size_t index, bool granted,
                  enum trouble trouble)
{
    const struct recipe *recipe = &step->recipe;
    const enum constant fallback =
        (enum constant)recipe_value(recipe, KEY_FALLBACK, VALUE_DEFAULT_MEM_FB);
    unsigned next = fallback == VALUE_DEFAULT_MEM_FB ? SLOT_DEFAULT_MEM : SLOT_NULL;

    if (fallback == VALUE_ALLOCATOR_FB)
        next = model_resolve(model, (unsigned)recipe_value(recipe, KEY_FB_DATA, SLOT_NULL), 0);
    if (!granted && trouble == TROUBLE_NONE)
        judge_refusal(model, recipe, index);

    /* One that was made in spite of a fault may lack something that its twins have. */
    const bool sound = trouble == TROUBLE_NONE;
    const uint64_t serial = ALLOCATOR_SLOTS + model->creations++;

    model->allocators[step->allocator] = (struct model_allocator){
        .refused = !granted,
        .access = (enum constant)recipe_value(recipe, KEY_ACCESS, VALUE_ALL),
        .fallback = fallback,
        .next = next,
        .pool = recipe_value(recipe, KEY_POOL_SIZE, SIZE_MAX),
        .alignment = recipe_value(recipe, KEY_ALIGNMENT, 1),
        .read_only = recipe->space == SPACE_CONST,
        .ordinary = sound && is_ordinary(recipe),
        .says_default = recipe_says_default(recipe),
        .likeness = likeness_of(recipe) + (sound ? 0 : serial),
        .serial = serial,
    };
}

void model_destroy(struct model *model, unsigned slot)
{
    struct model_allocator *allocator = &model->allocators[slot];

    allocator->refused = false;
    if (allocator->next >= SLOT_FIRST_CREATED)
        model->allocators[allocator->next].last_loss = "destroy.isolated";
    for (unsigned block = 0; block < model->block_limit; block++)
        model->blocks[block].bystander = true;
}

void model_set_default(struct model *model, const struct scenario_step *step, unsigned place)
{
    /* Should another place now read a wrong value, this call has leaked into it. */
    for (unsigned other = 0; other < PLACE_COUNT; other++)
        model->default_rule[other] = "icv.per-implicit-task";
    if (place >= PLACE_FIRST_MEMBER)
        model->default_rule[0] = "icv.outer-unchanged";
    model->defaults[place] = model_resolve(model, step->allocator, place);
    model->default_rule[place] = step->in_task ? "icv.explicit-task" : "icv.set-get";
}

void model_open_region(struct model *model, bool concurrent)
{
    model->concurrent = concurrent;
    for (unsigned place = PLACE_FIRST_MEMBER; place < PLACE_COUNT; place++) {
        model->defaults[place] = model->defaults[0];
        model->default_rule[place] = "icv.inherit";
    }
}

void model_close_region(struct model *model)
{
    model->concurrent = false;
}

void model_exit_thread(struct model *model, unsigned place)
{
    model->defaults[place] = SLOT_DEFAULT_MEM;
    for (unsigned block = 0; block < model->block_limit; block++)
        model->blocks[block].orphaned |= model->blocks[block].place == place;
}

static const char *release_rule(const struct scenario_step *step, const struct model_block *block,
                                unsigned server, unsigned place)
{
    if (step->action == ACTION_REALLOC) {
        if (step->size == 0)
            return "realloc.zero-size";
        if (step->anonymous)
            return "realloc.null-free-allocator";
        return step->allocator == SLOT_NULL || step->allocator == block->asked
                   ? "realloc.success-frees"
                   : "realloc.other-allocator";
    }
    if (server != block->asked)
        return "free.after-fallback";
    if (step->anonymous)
        return "free.null-allocator";
    return place % SCENARIO_THREADS_MAX != block->place % SCENARIO_THREADS_MAX ? "free.other-thread"
                                                                               : "pool.reclaim";
}

struct model_block model_release(struct model *model, const struct scenario_step *step,
                                 unsigned place)
{
    const unsigned slot = step->action == ACTION_REALLOC ? step->source : step->block;
    const struct model_block block = census_remove(model, slot);

    for (slot_set left = block.servers; left != 0; left &= left - 1) {
        const unsigned server = (unsigned)__builtin_ctzll(left);

        model->allocators[server].last_loss = release_rule(step, &block, server, place);
    }
    return block;
}

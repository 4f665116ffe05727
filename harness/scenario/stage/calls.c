/* Makes one call, and shows the model what came of it. */
#include "harness/base/number.h"
#include "harness/scenario/format/words.h"
#include "harness/scenario/model/blame.h"
#include "harness/scenario/stage/contents.h"
#include "harness/scenario/stage/inside.h"

#include <string.h>

/* One step under way. */
struct call {
    struct actor *actor;
    struct stage *stage;
    const struct step *step;
    size_t index;
    uint64_t failures_before;
};

static void lock(struct stage *stage)
{
    if (stage->model.concurrent)
        pthread_mutex_lock(&stage->lock);
}

static void unlock(struct stage *stage)
{
    if (objections_are_fatal(&stage->report->objections))
        worker_finish();
    if (stage->model.concurrent)
        pthread_mutex_unlock(&stage->lock);
}

static struct activity *activity_of(const struct actor *actor)
{
    return &actor->stage->report->activities[actor->place];
}

void actor_note(struct actor *actor, size_t index, const char *rule)
{
    struct activity *activity = activity_of(actor);

    activity->state = BETWEEN_CALLS;
    activity->may_abort = false;
    activity->step = index;
    strncpy(activity->rule, rule, sizeof activity->rule - 1);
}

static void enter(struct call *call, const char *rule, bool may_abort)
{
    const struct stage *stage = call->stage;

    actor_note(call->actor, call->index, rule);
    activity_of(call->actor)->may_abort = may_abort;
    activity_of(call->actor)->state = IN_CALL;
    call->actor->calls++;
    call->failures_before = stage->faults_armed ? stage->shim->failures("*") : 0;
    stage->shim->enter();
}

static uint64_t count_special_failures(const struct shim_control *shim)
{
    uint64_t count = 0;

    for (size_t i = 0; special_patterns[i] != NULL; i++)
        count += shim->failures(special_patterns[i]);
    return count;
}

static enum trouble leave(const struct call *call)
{
    struct stage *stage = call->stage;

    stage->shim->leave();
    activity_of(call->actor)->state = BETWEEN_CALLS;

    const uint64_t fired =
        stage->faults_armed ? stage->shim->failures("*") - call->failures_before : 0;
    if (fired == 0)
        return TROUBLE_NONE;

    lock(stage);
    const uint64_t special = count_special_failures(stage->shim);
    const bool all_special = !stage->model.concurrent && special - stage->special_failures == fired;
    stage->special_failures = special;
    stage->report->faults_fired += fired;
    unlock(stage);
    return all_special ? TROUBLE_SPECIAL : TROUBLE_GENERAL;
}

static uintptr_t handle_of(const struct stage *stage, unsigned slot)
{
    return stage->handles[slot];
}

static uintptr_t releasing_handle(const struct call *call, const struct model_block *block)
{
    const bool anonymous = call->step->anonymous || block->owner_unclear;

    return handle_of(call->stage, anonymous ? SLOT_NULL : block->asked);
}

static void object_to_byte(const struct call *call, enum symptom symptom, const char *rule,
                           size_t offset, size_t size)
{
    if (offset == CONTENTS_INTACT)
        return;
    lock(call->stage);

    struct objection *objection =
        objections_add(&call->stage->report->objections, symptom, rule, call->index);
    objection_expected(objection, symptom == SYMPTOM_NOT_ZEROED
                                      ? "a block of zeros"
                                      : "the block holds what was written to it");
    objection_observed(objection, "byte %zu of %zu differs", offset, size);
    unlock(call->stage);
}

static void start_reading(const struct call *call, const char *rule)
{
    actor_note(call->actor, call->index, rule);
    activity_of(call->actor)->state = READING_BLOCK;
}

/* Checks the bytes that `block` was filled with, which now lie at `address`. */
static void verify(const struct call *call, const struct model_block *block, unsigned slot,
                   uintptr_t address, size_t limit, const char *rule)
{
    if (block->address == 0 || block->read_only)
        return;
    start_reading(call, rule);
    object_to_byte(
        call, SYMPTOM_DAMAGED, rule,
        contents_first_change((const void *)address, block->size, call->stage->tags[slot], limit),
        block->size);
}

static void check_releases(const struct call *call)
{
    static const char *const deeds[] = {
        [MISUSE_DOUBLE_FREE] = "a second release of one block",
        [MISUSE_UNKNOWN_POINTER] = "the release of a pointer that was never handed out",
        [MISUSE_WRONG_KIND] = "a release to the wrong kind",
    };
    struct misuse misuse;

    if (call->stage->shim->misuses(&misuse) == 0)
        return;
    lock(call->stage);

    struct objection *objection = objections_add(
        &call->stage->report->objections, SYMPTOM_BAD_RELEASE, "free.same-kind", call->index);
    objection_expected(objection, "each block goes back once, to where it came from");
    objection_observed(objection, "%s (as %s)", deeds[misuse.kind],
                       misuse.released_as ? misuse.released_as : "unknown");
    unlock(call->stage);
}

static void *invoke(const struct call *call, const struct request *request)
{
    const struct omp_api *api = call->stage->api;
    const struct step *step = call->step;
    const uintptr_t handle = handle_of(call->stage, step->allocator);

    switch (step->action) {
    case ACTION_ALLOC:
        return api->omp_alloc(step->size, handle);
    case ACTION_ALIGNED_ALLOC:
        return api->omp_aligned_alloc(step->alignment, step->size, handle);
    case ACTION_CALLOC:
        return api->omp_calloc(step->count, step->size, handle);
    case ACTION_ALIGNED_CALLOC:
        return api->omp_aligned_calloc(step->alignment, step->count, step->size, handle);
    default:
        return api->omp_realloc((void *)request->old.address, step->size, handle,
                                releasing_handle(call, &request->old));
    }
}

/* Before these versions, nothing says what a size of 0 does. */
static bool is_defined(const struct omp_api *api, const struct step *step)
{
    if (step_bytes(step) > 0 || step->source != BLOCK_NULL)
        return true;
    if (step->action == ACTION_ALIGNED_CALLOC)
        return api->level >= SPEC_6_0;
    return step->action == ACTION_CALLOC || api->level >= SPEC_5_1;
}

/* A request that a pool was to turn down must not take real memory for want of that pool. */
static bool has_lost_its_limit(const struct stage *stage, const struct step *step)
{
    return step->source == BLOCK_NULL && step->size >= GIB && step->size < IMPOSSIBLE_SIZE &&
           stage->report->refusals > 0;
}

/* Mappings are left out: a block may lie across two that adjoin. */
static size_t room_at(const struct shim_control *shim, uintptr_t address)
{
    struct held_block held;

    if (address == 0 || !shim->find_block((const void *)address, &held) ||
        held.backend > BACKEND_MEMKIND)
        return SIZE_MAX;
    return held.address + held.size - address;
}

/* The control: does plain default memory refuse the size too? */
static bool memory_is_short(struct call *call, size_t size)
{
    const struct omp_api *api = call->stage->api;
    const uintptr_t handle = handle_of(call->stage, SLOT_DEFAULT_MEM);

    enter(call, "predefined.usable", false);
    void *block = api->omp_alloc(size, handle);
    if (block != NULL)
        api->omp_free(block, handle);
    return leave(call) == TROUBLE_NONE && block == NULL;
}

static void check_expectation(const struct call *call, const struct answer *answer)
{
    struct stage *stage = call->stage;
    const struct expectation *expectation = &call->step->expectation;
    const enum outcome outcome = answer->address != 0 ? OUTCOME_BLOCK : OUTCOME_NULL;
    const bool other_outcome =
        expectation->outcome != OUTCOME_ANY && expectation->outcome != outcome;
    const bool misaligned = expectation->alignment != 0 && answer->address % expectation->alignment;

    if (call->index < COUNT_OF(stage->report->outcomes))
        stage->report->outcomes[call->index] = (uint8_t)outcome;
    if (!other_outcome && !misaligned)
        return;
    if (other_outcome && expectation->assumed)
        stage_give_up(stage, "line %u assumes another outcome", call->step->line);
    for (unsigned slot = SLOT_FIRST_CREATED; slot < ALLOCATOR_SLOTS; slot++)
        if (stage->model.allocators[slot].refused)
            stage_give_up(stage, "an allocator was refused before line %u", call->step->line);

    struct objection *objection = objections_add(&stage->report->objections, SYMPTOM_UNMET,
                                                 RULE_OF_EXPECTATIONS, call->index);
    if (other_outcome) {
        objection_expected(objection, "%s, as the scenario says",
                           outcome_word(expectation->outcome));
        objection_observed(objection, outcome == OUTCOME_BLOCK ? "a block" : "NULL");
    } else {
        objection_expected(objection, "a multiple of %zu, as the scenario says",
                           expectation->alignment);
        objection_observed(objection, "the address %#zx", (size_t)answer->address);
    }
}

static void examine_result(const struct call *call, const struct request *request,
                           uintptr_t address, bool writable)
{
    struct stage *stage = call->stage;
    const struct step *step = call->step;

    if (request->size == 0)
        return;
    if (address == 0) {
        verify(call, &request->old, step->source, request->old.address, SIZE_MAX,
               "realloc.failure-keeps");
        stage->tags[step->block] = stage->tags[step->source];
        return;
    }
    verify(call, &request->old, step->source, address, request->size, "realloc.contents");
    start_reading(call, "alloc.usable");
    if (action_zeroes(step->action))
        object_to_byte(call, SYMPTOM_NOT_ZEROED, "calloc.zeroed",
                       contents_first_nonzero((const void *)address, request->size), request->size);
    stage->tags[step->block] = (unsigned)(call->actor->calls * PLACE_COUNT + call->actor->place);
    if (writable)
        contents_fill((void *)address, request->size, stage->tags[step->block]);
}

static struct model_block block_in(struct stage *stage, unsigned slot)
{
    lock(stage);
    const struct model_block block =
        slot < stage->model.block_limit ? stage->model.blocks[slot] : (struct model_block){ 0 };
    unlock(stage);
    return block;
}

static void perform_request(struct call *call)
{
    struct stage *stage = call->stage;
    struct model *model = &stage->model;
    const struct step *step = call->step;
    struct request request = { .step = step,
                               .index = call->index,
                               .place = call->actor->place,
                               .circles = call->actor->circles };

    if (step->source != BLOCK_NULL) {
        const struct model_block old = block_in(stage, step->source);

        if (old.address == 0)
            return;
        verify(call, &old, step->source, old.address, SIZE_MAX, blame_damage(&old));
    }
    if (!is_defined(stage->api, step) || has_lost_its_limit(stage, step))
        return;

    lock(stage);
    model_begin(model, &request);
    const char *rule = blame_death_in_request(model, &request, stage->faults_armed);
    const bool may_abort = model_may_abort(model, &request, stage->faults_armed);
    unlock(stage);

    struct answer answer = { 0 };
    enter(call, rule, may_abort);
    answer.address = (uintptr_t)invoke(call, &request);
    answer.trouble = leave(call);
    answer.room = room_at(stage->shim, answer.address);
    if (answer.address == 0 && model_needs_control(&request, answer.trouble))
        answer.memory_is_short = memory_is_short(call, request.size);

    lock(stage);
    model_finish(model, &request, &answer);
    const bool writable = !model->blocks[step->block].read_only;
    if (!objections_are_fatal(&stage->report->objections))
        check_expectation(call, &answer);
    unlock(stage);
    examine_result(call, &request, answer.address, writable);
}

static void perform_free(struct call *call)
{
    struct stage *stage = call->stage;
    const struct step *step = call->step;
    const struct model_block block = block_in(stage, step->block);

    if (step->block == BLOCK_NULL ? stage->api->level < SPEC_5_1 : block.address == 0)
        return;
    verify(call, &block, step->block, block.address, SIZE_MAX, blame_damage(&block));
    lock(stage);
    model_release(&stage->model, step, call->actor->place);
    unlock(stage);

    enter(call, blame_death_in_free(step, &block), false);
    stage->api->omp_free((void *)block.address, step->block == BLOCK_NULL
                                                    ? handle_of(stage, step->allocator)
                                                    : releasing_handle(call, &block));
    leave(call);
}

static int spell_traits(const struct stage *stage, const struct recipe *recipe,
                        struct raw_trait *raw)
{
    const uintptr_t *numbers = stage->api->profile.value;
    int count = 0;

    for (unsigned i = 0; i < recipe->trait_count; i++) {
        const struct trait *trait = &recipe->traits[i];
        uintptr_t value = trait->named ? numbers[trait->value] : trait->value;

        /* In 5.0 omp_atv_default is 2, and cannot be told from that number. */
        if (trait->named && key_takes_number(trait->key) && value != UINTPTR_MAX)
            continue;
        if (trait->key == KEY_FB_DATA)
            value = handle_of(stage, (unsigned)trait->value);
        raw[count++] = (struct raw_trait){ (int)numbers[trait->key], value };
    }

    /* Beyond the count, these must have no effect. */
    raw[count] = (struct raw_trait){ (int)numbers[KEY_POOL_SIZE], 1 };
    raw[count + 1] = (struct raw_trait){ (int)numbers[KEY_FALLBACK], numbers[VALUE_NULL_FB] };
    return count;
}

static void perform_create(struct call *call)
{
    struct stage *stage = call->stage;
    const struct step *step = call->step;
    struct raw_trait traits[SCENARIO_TRAITS_MAX + 2];
    const int count = spell_traits(stage, &step->recipe, traits);

    enter(call, blame_death_in_create(&step->recipe, stage->faults_armed), false);
    const uintptr_t handle = stage->api->omp_init_allocator(
        stage->api->profile.value[step->recipe.space], count, traits);
    const enum trouble trouble = leave(call);
    const bool granted = handle != handle_of(stage, SLOT_NULL);

    lock(stage);
    stage->handles[step->allocator] = granted ? handle : handle_of(stage, SLOT_DEFAULT_MEM);
    stage->report->refusals += !granted && trouble == TROUBLE_NONE;
    model_create(&stage->model, step, call->index, granted, trouble);
    unlock(stage);
}

static void perform_destroy(struct call *call)
{
    struct stage *stage = call->stage;
    const unsigned slot = call->step->allocator;

    lock(stage);
    const bool refused = stage->model.allocators[slot].refused;
    model_destroy(&stage->model, slot);
    unlock(stage);

    enter(call, refused || slot == SLOT_NULL ? "destroy.null" : "destroy.releases", false);
    stage->api->omp_destroy_allocator(handle_of(stage, refused ? SLOT_NULL : slot));
    leave(call);
}

static void perform_set_default(struct call *call)
{
    struct stage *stage = call->stage;

    enter(call, "icv.set-get", false);
    stage->api->omp_set_default_allocator(handle_of(stage, call->step->allocator));
    leave(call);
    lock(stage);
    model_set_default(&stage->model, call->step, call->actor->place);
    unlock(stage);
}

static void perform_get_default(struct call *call)
{
    struct stage *stage = call->stage;
    const unsigned place = call->actor->place;

    enter(call, "icv.set-get", false);
    const uintptr_t handle = stage->api->omp_get_default_allocator();
    leave(call);

    lock(stage);
    const unsigned due = stage->model.defaults[place];
    if (handle != handle_of(stage, due)) {
        struct objection *objection = objections_add(
            &stage->report->objections, SYMPTOM_WRONG_DEFAULT,
            call->step->in_task ? "icv.explicit-task" : stage->model.default_rule[place],
            call->index);

        objection_expected(objection,
                           "the allocator that this implicit task last set or inherited");
        objection_observed(objection, "another handle");
    }
    unlock(stage);
}

static void perform(void *argument)
{
    struct call *call = argument;

    if (action_is_request(call->step->action))
        perform_request(call);
    else if (call->step->action == ACTION_FREE)
        perform_free(call);
    else if (call->step->action == ACTION_CREATE)
        perform_create(call);
    else if (call->step->action == ACTION_DESTROY)
        perform_destroy(call);
    else if (call->step->action == ACTION_SET_DEFAULT)
        perform_set_default(call);
    else
        perform_get_default(call);
    check_releases(call);

    /* Should the process die before the next call, its memory has been written over. */
    actor_note(call->actor, call->index, "alloc.usable");
}

void actor_perform(struct actor *actor, size_t index)
{
    struct stage *stage = actor->stage;
    struct call call = { actor, stage, &stage->scenario->steps[index], index, 0 };

    if (call.step->in_task && stage->api->GOMP_task != NULL)
        stage->api->GOMP_task(perform, &call, NULL, 0, 1, false, 0, NULL, 0, NULL);
    else
        perform(&call);
}

void actor_arrive(struct actor *actor)
{
    const struct omp_api *api = actor->stage->api;
    const uintptr_t usual = handle_of(actor->stage, SLOT_DEFAULT_MEM);

    actor_note(actor, actor->step, "icv.set-get");
    if (api->omp_get_default_allocator() != usual)
        api->omp_set_default_allocator(usual);
}

void actor_warm_up(struct actor *actor)
{
    static const enum constant allocators[] = { ALLOCATOR_DEFAULT, ALLOCATOR_HIGH_BW,
                                                ALLOCATOR_LARGE_CAP };
    const struct omp_api *api = actor->stage->api;

    actor_note(actor, 0, "predefined.usable");
    for (size_t i = 0; i < COUNT_OF(allocators); i++) {
        const uintptr_t handle = api->profile.value[allocators[i]];
        void *block = api->omp_alloc(64, handle);

        if (block != NULL)
            api->omp_free(block, handle);
    }
}

/* The calls that make, destroy and choose allocators. */
#include "harness/scenario/model/blame.h"
#include "harness/scenario/stage/call.h"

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
            value = stage->handles[(unsigned)trait->value];
        raw[count++] = (struct raw_trait){ (int)numbers[trait->key], value };
    }

    /* Beyond the count, these must have no effect. */
    raw[count] = (struct raw_trait){ (int)numbers[KEY_POOL_SIZE], 1 };
    raw[count + 1] = (struct raw_trait){ (int)numbers[KEY_FALLBACK], numbers[VALUE_NULL_FB] };
    return count;
}

void perform_create(struct call *call)
{
    struct stage *stage = call->stage;
    const struct step *step = call->step;
    struct raw_trait traits[SCENARIO_TRAITS_MAX + 2];
    const int count = spell_traits(stage, &step->recipe, traits);

    call_enter(call, blame_death_in_create(&step->recipe, stage->faults_armed), false);
    const uintptr_t handle = stage->api->omp_init_allocator(
        stage->api->profile.value[step->recipe.space], count, traits);
    const enum trouble trouble = call_leave(call);
    const bool granted = handle != stage->handles[SLOT_NULL];

    stage_lock(stage);
    stage->handles[step->allocator] = granted ? handle : stage->handles[SLOT_DEFAULT_MEM];
    stage->report->refusals += !granted && trouble == TROUBLE_NONE;
    model_create(&stage->model, step, call->index, granted, trouble);
    stage_unlock(stage);
}

void perform_destroy(struct call *call)
{
    struct stage *stage = call->stage;
    const unsigned slot = call->step->allocator;

    stage_lock(stage);
    const bool refused = stage->model.allocators[slot].refused;
    model_destroy(&stage->model, slot);
    stage_unlock(stage);

    call_enter(call, refused || slot == SLOT_NULL ? "destroy.null" : "destroy.releases", false);
    stage->api->omp_destroy_allocator(stage->handles[refused ? SLOT_NULL : slot]);
    call_leave(call);
}

void perform_set_default(struct call *call)
{
    struct stage *stage = call->stage;

    call_enter(call, "icv.set-get", false);
    stage->api->omp_set_default_allocator(stage->handles[call->step->allocator]);
    call_leave(call);
    stage_lock(stage);
    model_set_default(&stage->model, call->step, call->actor->place);
    stage_unlock(stage);
}

void perform_get_default(struct call *call)
{
    struct stage *stage = call->stage;
    const unsigned place = call->actor->place;

    call_enter(call, "icv.set-get", false);
    const uintptr_t handle = stage->api->omp_get_default_allocator();
    call_leave(call);

    stage_lock(stage);
    const unsigned due = stage->model.defaults[place];
    if (handle != stage->handles[due]) {
        struct objection *objection = objections_add(
            &stage->report->objections, SYMPTOM_WRONG_DEFAULT,
            call->step->in_task ? "icv.explicit-task" : stage->model.default_rule[place],
            call->index);

        objection_expected(objection,
                           "the allocator that this implicit task last set or inherited");
        objection_observed(objection, "another handle");
    }
    stage_unlock(stage);
}

/* The calls that make, destroy and choose allocators. */
#include "harness/scenario/job/inside.h"
#include "harness/scenario/model/blame.h"

static int spell_traits(const struct player *player, const struct recipe *recipe,
                        struct raw_trait *raw)
{
    const uintptr_t *numbers = player->api->profile.value;
    int count = 0;

    for (unsigned i = 0; i < traits_count(&recipe->traits); i++) {
        const struct omp_trait *trait = &recipe->traits.at[i];
        uintptr_t value = trait->form == TRAIT_NAMED ? numbers[trait->value] : trait->value;

        /* In 5.0 omp_atv_default is 2, and cannot be told from that number. */
        if (trait->form == TRAIT_NAMED && key_takes_number(trait->key) && value != UINTPTR_MAX)
            continue;
        if (trait->key == KEY_FB_DATA)
            value = player->handles[(unsigned)trait->value];
        raw[count++] = (struct raw_trait){ (int)numbers[trait->key], value };
    }

    /* Beyond the count, these must have no effect. */
    raw[count] = (struct raw_trait){ (int)numbers[KEY_POOL_SIZE], 1 };
    raw[count + 1] = (struct raw_trait){ (int)numbers[KEY_FALLBACK], numbers[VALUE_NULL_FB] };
    return count;
}

uintptr_t create_from_recipe(const struct player *player, const struct recipe *recipe)
{
    struct raw_trait traits[TRAITS_MAX + 2];
    const int count = spell_traits(player, recipe, traits);

    return player->api->omp_init_allocator(player->api->profile.value[recipe->space], count,
                                           traits);
}

void perform_create(struct player_call *call)
{
    struct player *player = call->player;
    const struct scenario_step *step = call->step;

    call_enter(call, blame_death_in_create(&step->recipe, player->faults_armed), false);
    const uintptr_t handle = create_from_recipe(player, &step->recipe);
    const enum faults_fired fired = call_leave(call);
    const bool granted = handle != player->handles[SLOT_NULL];

    player_lock(player);
    player->handles[step->allocator] = granted ? handle : player->handles[SLOT_DEFAULT_MEM];
    player->report->refusals += !granted && fired == FIRED_NONE;
    model_create(&player->model, step, call->index, granted, fired);
    player_unlock(player);
}

void perform_destroy(struct player_call *call)
{
    struct player *player = call->player;
    const unsigned slot = call->step->allocator;

    player_lock(player);
    const bool refused = player->model.allocators[slot].refused;
    model_destroy(&player->model, slot);
    player_unlock(player);

    call_enter(call, refused || slot == SLOT_NULL ? RULE_DESTROY_NULL : RULE_DESTROY_RELEASES,
               false);
    player->api->omp_destroy_allocator(player->handles[refused ? SLOT_NULL : slot]);
    call_leave(call);
}

void perform_set_default(struct player_call *call)
{
    struct player *player = call->player;

    call_enter(call, RULE_ICV_SET_GET, false);
    player->api->omp_set_default_allocator(player->handles[call->step->allocator]);
    call_leave(call);
    player_lock(player);
    model_set_default(&player->model, call->step, call->thread->task);
    player_unlock(player);
}

void perform_get_default(struct player_call *call)
{
    struct player *player = call->player;
    const unsigned task = call->thread->task;

    call_enter(call, RULE_ICV_SET_GET, false);
    const uintptr_t handle = player->api->omp_get_default_allocator();
    call_leave(call);

    player_lock(player);
    const unsigned due = player->model.defaults[task];
    if (handle != player->handles[due]) {
        violations_add(&player->report->violations, SYMPTOM_WRONG_DEFAULT,
                       call->step->explicit_task ? RULE_ICV_EXPLICIT_TASK
                                                 : player->model.default_rule[task],
                       call->index, "the allocator that this implicit task last set or inherited",
                       "another handle");
    }
    player_unlock(player);
}

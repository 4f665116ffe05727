/* The calls that hand blocks out and take them back. */
#include "harness/base/number.h"
#include "harness/job/backend.h"
#include "harness/job/contents.h"
#include "harness/scenario/format/words.h"
#include "harness/scenario/job/inside.h"
#include "harness/scenario/model/blame.h"

/* Small blocks are covered whole. The cost of a large one must not grow with its size. */
static struct filling filling_of(size_t size, unsigned tag)
{
    return (struct filling){ .size = size, .edge = 8 * KIB, .samples = 8, .tag = tag };
}

static uintptr_t releasing_handle(const struct player_call *call, const struct model_block *block)
{
    const bool anonymous = call->step->anonymous || block->owner_unclear;

    return call->player->handles[anonymous ? SLOT_NULL : block->asked];
}

static void report_byte(const struct player_call *call, enum symptom symptom, enum rule_id rule,
                        size_t offset, size_t size)
{
    if (offset == CONTENTS_INTACT)
        return;
    player_lock(call->player);
    violations_add(&call->player->report->violations, symptom, rule, call->index,
                   symptom == SYMPTOM_NOT_ZEROED ? "a block of zeros"
                                                 : "the block holds what was written to it",
                   "byte %zu of %zu differs", offset, size);
    player_unlock(call->player);
}

static void start_reading(const struct player_call *call, enum rule_id rule)
{
    thread_note(call->thread, call->index, rule);
    activity_of(call->thread)->state = READING_BLOCK;
}

/* Checks the bytes that `block` was filled with, which now lie at `address`. */
static void verify(const struct player_call *call, const struct model_block *block, unsigned slot,
                   uintptr_t address, size_t limit, enum rule_id rule)
{
    if (block->address == 0 || block->read_only)
        return;
    start_reading(call, rule);
    report_byte(call, SYMPTOM_DAMAGED, rule,
                contents_first_change((const void *)address,
                                      filling_of(block->size, call->player->tags[slot]), limit),
                block->size);
}

/* Before these versions, nothing says what a size of 0 does. */
static bool is_defined(const struct omp_api *api, const struct scenario_step *step)
{
    if (omp_request_bytes(&step->args) > 0 || step->source != BLOCK_NULL)
        return true;
    if (step->args.routine == ROUTINE_ALIGNED_CALLOC)
        return api->level >= SPEC_6_0;
    return step->args.routine == ROUTINE_CALLOC || api->level >= SPEC_5_1;
}

/* A request that a pool was to turn down must not take real memory for want of that pool. */
static bool has_lost_its_limit(const struct player *player, const struct scenario_step *step)
{
    return step->source == BLOCK_NULL && step->args.size >= GIB &&
           step->args.size < IMPOSSIBLE_SIZE && player->report->refusals > 0;
}

/* The control: does plain default memory refuse the size too? */
static bool memory_is_short(struct player_call *call, size_t size)
{
    const uintptr_t handle = call->player->handles[SLOT_DEFAULT_MEM];

    call_enter(call, RULE_PREDEFINED_USABLE, false);
    const bool served = omp_request_try(call->player->api, alloc_request(size), handle) != 0;
    return call_leave(call) == FIRED_NONE && !served;
}

static void check_expectation(const struct player_call *call, const struct answer *answer)
{
    struct player *player = call->player;
    const struct expectation *expectation = &call->step->expectation;
    const enum request_outcome outcome = answer->address != 0 ? OUTCOME_BLOCK : OUTCOME_NULL;
    const bool other_outcome =
        expectation->outcome != OUTCOME_ANY && expectation->outcome != outcome;
    const bool misaligned = expectation->alignment != 0 && answer->address % expectation->alignment;

    if (call->index < COUNT_OF(player->report->outcomes))
        player->report->outcomes[call->index] = (uint8_t)outcome;
    if (!other_outcome && !misaligned)
        return;
    if (other_outcome && expectation->assumed)
        player_give_up(player, "line %u assumes another outcome", call->step->line);
    for (unsigned slot = SLOT_FIRST_CREATED; slot < ALLOCATOR_SLOTS; slot++)
        if (player->model.allocators[slot].refused)
            player_give_up(player, "an allocator was refused before line %u", call->step->line);

    char expected[VIOLATION_TEXT_MAX];
    char observed[VIOLATION_TEXT_MAX];
    if (other_outcome) {
        SET_TEXT(expected, "%s, as the scenario says", outcome_word(expectation->outcome));
        SET_TEXT(observed, "%s", outcome == OUTCOME_BLOCK ? "a block" : "NULL");
    } else {
        SET_TEXT(expected, "a multiple of %zu, as the scenario says", expectation->alignment);
        SET_TEXT(observed, "the address %#zx", (size_t)answer->address);
    }
    violations_add(&player->report->violations, SYMPTOM_UNMET, RULE_SCENARIO_EXPECTATION,
                   call->index, expected, "%s", observed);
}

static void examine_result(const struct player_call *call, const struct model_request *request,
                           uintptr_t address, bool writable)
{
    struct player *player = call->player;
    const struct scenario_step *step = call->step;

    if (request->size == 0)
        return;
    if (address == 0) {
        verify(call, &request->old, step->source, request->old.address, SIZE_MAX,
               RULE_REALLOC_FAILURE_KEEPS);
        player->tags[step->block] = player->tags[step->source];
        return;
    }
    verify(call, &request->old, step->source, address, request->size, RULE_REALLOC_CONTENTS);
    start_reading(call, RULE_ALLOC_USABLE);
    if (routine_zeroes(step->args.routine))
        report_byte(call, SYMPTOM_NOT_ZEROED, RULE_CALLOC_ZEROED,
                    contents_first_nonzero((const void *)address, filling_of(request->size, 0)),
                    request->size);
    player->tags[step->block] = (unsigned)(call->thread->calls * TASK_COUNT + call->thread->task);
    if (writable)
        contents_fill((void *)address, filling_of(request->size, player->tags[step->block]));
}

static struct model_block block_in(struct player *player, unsigned slot)
{
    player_lock(player);
    const struct model_block block =
        slot < player->model.block_limit ? player->model.blocks[slot] : (struct model_block){ 0 };
    player_unlock(player);
    return block;
}

void perform_request(struct player_call *call)
{
    struct player *player = call->player;
    struct model *model = &player->model;
    const struct scenario_step *step = call->step;
    struct model_request request = { .step = step,
                                     .index = call->index,
                                     .task = call->thread->task,
                                     .pool_scope = call->thread->pool_scope };

    if (step->source != BLOCK_NULL) {
        const struct model_block old = block_in(player, step->source);

        if (old.address == 0)
            return;
        verify(call, &old, step->source, old.address, SIZE_MAX, blame_damage(&old));
    }
    if (!is_defined(player->api, step) || has_lost_its_limit(player, step))
        return;

    player_lock(player);
    model_begin(model, &request);
    enum rule_id rule = blame_death_in_request(model, &request, player->faults_armed);
    const bool may_abort = model_may_abort(model, &request, player->faults_armed);
    player_unlock(player);

    struct answer answer = { 0 };
    call_enter(call, rule, may_abort);
    answer.address = (uintptr_t)omp_request_make(
        player->api, &step->args, player->handles[step->allocator], (void *)request.old.address,
        releasing_handle(call, &request.old));
    answer.fired = call_leave(call);
    answer.room = answer.address ? backend_room(player->shim, (const void *)answer.address) : 0;
    if (answer.address == 0 && model_needs_control(&request, answer.fired))
        answer.memory_is_short = memory_is_short(call, request.size);

    player_lock(player);
    model_finish(model, &request, &answer);
    const bool writable = !model->blocks[step->block].read_only;
    if (!violations_are_fatal(&player->report->violations))
        check_expectation(call, &answer);
    player_unlock(player);
    examine_result(call, &request, answer.address, writable);
}

void perform_free(struct player_call *call)
{
    struct player *player = call->player;
    const struct scenario_step *step = call->step;
    const struct model_block block = block_in(player, step->block);

    if (step->block == BLOCK_NULL ? player->api->level < SPEC_5_1 : block.address == 0)
        return;
    verify(call, &block, step->block, block.address, SIZE_MAX, blame_damage(&block));
    player_lock(player);
    model_release(&player->model, step, call->thread->task);
    player_unlock(player);

    call_enter(call, blame_death_in_free(step, &block), false);
    player->api->omp_free((void *)block.address, step->block == BLOCK_NULL
                                                     ? player->handles[step->allocator]
                                                     : releasing_handle(call, &block));
    call_leave(call);
}

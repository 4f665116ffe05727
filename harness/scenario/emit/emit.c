#include "harness/scenario/emit/emit.h"

#include "harness/base/escape.h"
#include "harness/base/memory.h"
#include "harness/launch/fault_text.h"
#include "harness/repro/calls.h"
#include "harness/repro/faults.h"
#include "harness/scenario/format/format.h"
#include "harness/scenario/legality.h"

#include <limits.h>

struct scenario_writer {
    struct c_writer *out;
    const struct scenario *scenario;
    struct legality legality; /* As it is before the step that is being written. */
    const struct recipe *recipes[ALLOCATOR_SLOTS];
    bool injects; /* Its faults itself. */
};

static unsigned allocator_id(unsigned slot)
{
    return slot < SLOT_FIRST_CREATED ? ALLOCATOR_NULL + slot
                                     : CONSTANT_COUNT + slot - SLOT_FIRST_CREATED;
}

static struct c_expression allocator(unsigned slot)
{
    return c_allocator(allocator_id(slot));
}

/* Its index in b. */
static unsigned block(unsigned slot)
{
    return slot - (BLOCK_NULL + 1);
}

static bool in_loop_or_race(const struct scenario_writer *writer)
{
    return writer->legality.repeats > 0 || writer->legality.region != 0;
}

/* If no later step needs the allocator, the creation is what is tested, and may be refused. */
static bool is_needed_later(const struct scenario *scenario, const struct scenario_step *creation)
{
    const struct scenario_step *end = scenario->steps + scenario->count;

    for (const struct scenario_step *step = creation + 1; step < end; step++) {
        const uintptr_t named = step->action == ACTION_CREATE
                                    ? traits_value(&step->recipe.traits, KEY_FB_DATA, SLOT_NULL)
                                    : step->allocator;

        if (named == creation->allocator)
            return step->action != ACTION_DESTROY;
    }
    return false;
}

static void write_create(struct scenario_writer *writer, const struct scenario_step *step)
{
    struct omp_traits traits = step->recipe.traits;
    const bool is_due = recipe_must_be_granted(&step->recipe) && writer->legality.faults == 0 &&
                        !writer->scenario->limits_hbw;

    for (unsigned i = 0; i < traits_count(&traits); i++)
        if (traits.at[i].form == TRAIT_ALLOCATOR)
            traits.at[i].value = allocator_id((unsigned)traits.at[i].value);
    if (step->allocator >= SLOT_FIRST_CREATED + writer->out->allocators)
        writer->out->allocators = step->allocator - SLOT_FIRST_CREATED + 1;
    writer->recipes[step->allocator] = &step->recipe;
    c_create(writer->out, allocator_id(step->allocator),
             !is_due && is_needed_later(writer->scenario, step) ? HELPER_CREATED : HELPER_NONE,
             step->recipe.space, &traits, traits_count(&traits));
    if (is_due)
        c_line(writer->out, "check(%s != omp_null_allocator, \"the allocator was refused\");",
               allocator(step->allocator).text);
}

/* What a release names as the block's allocator. */
static const char *owner(const struct scenario_step *step)
{
    return step->anonymous ? "omp_null_allocator" : "old.owner";
}

static void write_call(struct c_writer *out, const struct scenario_step *step, bool may_abort)
{
    const struct expectation *expectation = &step->expectation;
    const bool resizes = step->source != BLOCK_NULL;
    const bool may_end =
        expectation->outcome == OUTCOME_ANY || expectation->outcome == OUTCOME_ABORT;
    const bool end_is_excused = may_abort && (may_end || expectation->assumed);
    const char *excuse = may_end ? "may_end" : "unsure";

    if (end_is_excused)
        c_line(out, "child->%s++;", excuse);
    c_line(out, "b[%u] = %s;", block(step->block),
           c_request(&step->args, allocator_id(step->allocator), resizes ? "old.at" : "NULL",
                     resizes ? owner(step) : "omp_null_allocator")
               .text);
    if (end_is_excused)
        c_line(out, "child->%s--;", excuse);
}

static void write_expectation(struct c_writer *out, const struct expectation *expectation,
                              unsigned n)
{
    const char *test = expectation->assumed ? "assume" : "check";

    if (expectation->outcome == OUTCOME_BLOCK)
        c_line(out, "%s(b[%u] != NULL, \"the request failed\");", test, n);
    else if (expectation->outcome == OUTCOME_NULL)
        c_line(out, "%s(b[%u] == NULL, \"the request was served\");", test, n);
    else if (expectation->outcome == OUTCOME_ABORT)
        c_line(out, "%s(0, \"the program was not ended\");", test);
    if (expectation->alignment != 0)
        c_line(out, "check((uintptr_t)b[%u] %% %zuu == 0, \"the block is misaligned\");", n,
               expectation->alignment);
}

/* In a loop or a race, no expectation can say which request is the one too many. */
static void write_pool_check(const struct scenario_writer *writer, unsigned asked)
{
    const struct recipe *recipe = writer->recipes[asked];
    if (recipe == NULL || !in_loop_or_race(writer))
        return;

    const size_t pool = traits_value(&recipe->traits, KEY_POOL_SIZE, SIZE_MAX);
    if (pool != SIZE_MAX && traits_value(&recipe->traits, KEY_FALLBACK, 0) == VALUE_NULL_FB &&
        writer->legality.allocators[asked].constraints.reach == REACH_ALL) {
        writer->out->uses[HELPER_CHECK_POOL] = true;
        c_line(writer->out, "check_pool(%s, %s);", allocator(asked).text, c_size(pool).text);
    }
}

static void write_take(const struct scenario_writer *writer, const struct scenario_step *step,
                       unsigned asked)
{
    static const char *const flags[2][2] = { { "0", "READ_ONLY" },
                                             { "ZEROED", "ZEROED | READ_ONLY" } };
    const size_t bytes = omp_request_bytes(&step->args);
    const size_t floor = bytes >= 32 ? _Alignof(max_align_t) : 1;
    const bool read_only = legality_constraints(&writer->legality, step).read_only;

    c_line(writer->out, "take(%u, %s, %s, %s, %s);", block(step->block), c_size(bytes).text,
           allocator(asked).text,
           c_size(step->args.alignment > floor ? step->args.alignment : floor).text,
           flags[routine_zeroes(step->args.routine)][read_only]);
    write_pool_check(writer, asked);
}

static void write_request(const struct scenario_writer *writer, const struct scenario_step *step)
{
    const struct legality *legality = &writer->legality;
    const unsigned asked = legality_asked(legality, step), n = block(step->block);
    const size_t bytes = omp_request_bytes(&step->args);
    const bool aborts = bytes > 0 && legality->allocators[asked].constraints.may_abort;
    struct c_writer *out = writer->out;

    write_call(out, step,
               aborts || (asked == SLOT_NULL && legality_constraints(legality, step).may_abort));
    write_expectation(out, &step->expectation, n);
    if (aborts)
        c_line(out, "check(b[%u] != NULL, \"NULL, in spite of abort_fb\");", n);
    if (step->source != BLOCK_NULL) {
        out->uses[HELPER_CHECK_RESIZE] = true;
        c_line(out, "check_resize(%u, old, %s);", n, c_size(bytes).text);
    }
    if (bytes > 0) {
        out->uses[HELPER_TAKE] = true;
        write_take(writer, step, asked);
    } else {
        c_line(out, "b[%u] = NULL;", n);
    }
}

/* A step is left out if its block was not served. After a resize, that leaves the verdict open. */
static void write_release(const struct scenario_writer *writer, const struct scenario_step *step)
{
    const bool frees = step->action == ACTION_FREE;
    const unsigned n = block(frees ? step->block : step->source);
    struct c_writer *out = writer->out;

    out->uses[HELPER_TAKE] = true;
    c_line(out, "if (b[%u]) {", n);
    c_line(out, "const struct block old = give_back(%u);", n);
    if (frees)
        c_line(out, "omp_free(old.at, %s);", owner(step));
    else
        write_request(writer, step);
    if (!frees && !in_loop_or_race(writer)) {
        out->uses[HELPER_LEFT_OUT] = true;
        c_line(out, "} else {");
        c_line(out, "left_out = 1;");
    }
    c_close(out);
}

static void write_routine(struct scenario_writer *writer, const struct scenario_step *step)
{
    const struct legality *legality = &writer->legality;
    struct c_writer *out = writer->out;

    if (step->explicit_task)
        c_open_task(out);
    if ((step->action == ACTION_FREE ? step->block : step->source) != BLOCK_NULL)
        write_release(writer, step);
    else if (step->action == ACTION_REQUEST)
        write_request(writer, step);
    else if (step->action == ACTION_CREATE)
        write_create(writer, step);
    else if (step->action == ACTION_GET_DEFAULT)
        c_line(out, "check(omp_get_default_allocator() == %s, \"another default allocator\");",
               allocator(legality->defaults[legality_task(legality, step->thread)]).text);
    else
        c_line(out, "%s(%s%s);", routine_name(step_routine(step)),
               step->action == ACTION_FREE ? "NULL, " : "", allocator(step->allocator).text);
    if (step->explicit_task)
        c_close(out);
}

static void write_structure(const struct scenario_writer *writer, const struct scenario_step *step)
{
    const unsigned depth = writer->legality.depth + 1;

    if (step->action == ACTION_END) {
        c_close(writer->out);
    } else if (step->action == ACTION_REPEAT) {
        c_line(writer->out, "for (long round%u = 0; round%u < %zu; round%u++) {", depth, depth,
               step->count, depth);
    } else {
        c_open_team(writer->out, step->count);
        c_barrier(writer->out);
    }
}

static void write_fault(const struct scenario_writer *writer, const struct scenario_step *step)
{
    const unsigned first = (unsigned)step->fault.call;

    if (step->action == ACTION_HEAL && writer->injects) {
        c_heal(writer->out);
    } else if (step->action == ACTION_HEAL) {
        c_line(writer->out, "ompact_heal();");
    } else if (writer->injects) {
        c_fail(writer->out, step->fault.pattern, first,
               step->fault.when == FAULT_AT_CALL ? first : UINT_MAX);
    } else {
        AUTO_FREE char *fault = fault_format(&step->fault);

        c_call_with_text(writer->out, "ompact_fail", fault);
    }
}

static void write_step(struct scenario_writer *writer, const struct scenario_step *step)
{
    const bool in_team = writer->legality.team > 0;
    const bool on_posix_thread = !in_team && step->thread != 0 && action_is_call(step->action);
    struct c_writer *out = writer->out;
    AUTO_TEXT struct text source = { 0 };
    AUTO_TEXT struct text comment = { 0 };

    step_print(&source, writer->scenario, step);
    text_add_c_comment(&comment, source.bytes);
    c_line(out, "/* %s */", comment.bytes);
    if (in_team)
        c_open_turn(out, step->thread);
    if (on_posix_thread)
        c_open_thread(out, step->thread);

    if (step->action == ACTION_EXIT) {
        c_exit_thread(out, step->thread);
    } else if (step->action == ACTION_DRAIN) {
        c_line(out,
               "/* The scenario empties the runtime's caches here, which a program cannot. */");
    } else if (step->action == ACTION_HEAL || step->action == ACTION_FAIL) {
        write_fault(writer, step);
    } else {
        write_routine(writer, step);
    }

    if (in_team || on_posix_thread)
        c_close(out);
    if (in_team && writer->legality.region == 0)
        c_barrier(out);
}

static void write_preparation(struct c_writer *out, const struct scenario *scenario, bool injects)
{
    const bool has_faults =
        scenario_uses(scenario, ACTION_FAIL) || scenario_uses(scenario, ACTION_HEAL);

    /* Each POSIX thread of a completed scenario exits. */
    if (scenario_uses(scenario, ACTION_EXIT)) {
        c_line(
            out,
            "mallopt(M_PERTURB, 0xa5);    /* Storage that is freed too early loses its bytes. */");
        c_line(out, "omp_get_default_allocator(); /* The runtime starts on this thread. */");
    }
    if (!injects && (has_faults || scenario->limits_hbw)) {
        out->uses[HELPER_UNDER_OMPACT] = true;
        c_line(out, "assume(ompact_fail != NULL, \"the faults need 'ompact run'\");");
    }
    if (has_faults) {
        out->uses[HELPER_PREPARE_FOR_FAULTS] = true;
        c_line(out, "prepare_for_faults();");
    }
}

/* Returns how many calls they make. */
static uint64_t write_steps(struct c_writer *out, const struct scenario *completed, bool injects)
{
    AUTO_FREE struct scenario_writer *writer = xcalloc(1, sizeof *writer);

    writer->out = out;
    writer->scenario = completed;
    writer->injects = injects;
    legality_start(&writer->legality);
    c_open_steps(out);
    write_preparation(out, completed, injects);
    for (size_t i = 0; i < completed->count; i++) {
        const struct scenario_step *step = &completed->steps[i];

        if (step->action == ACTION_END || action_opens(step->action))
            write_structure(writer, step);
        else
            write_step(writer, step);
        legality_apply(&writer->legality, step);
    }
    if (scenario_uses(completed, ACTION_FAIL))
        c_line(out, "assume(%s > 0, \"no call met the fault\");",
               injects ? "fault.uses" : "ompact_faults_fired()");
    if (scenario_uses(completed, ACTION_DRAIN))
        c_line(out, "assume(0, \"the runtime's caches were not drained\");");
    if (out->uses[HELPER_LEFT_OUT])
        c_line(out, "assume(!left_out, \"a block to be resized was refused\");");
    out->blocks = block(writer->legality.block_limit);
    return writer->legality.calls;
}

/* NULL if the program needs no `ompact run`. */
static char *run_options(const struct scenario *scenario)
{
    if (scenario->limits_hbw)
        return format_string(" --hbw %zu --when-full null", scenario->hbw_capacity);
    if (!scenario_uses(scenario, ACTION_FAIL))
        return NULL;
    return scenario->has_setting ? format_string(" --setting %s", setting_name(scenario->setting))
                                 : xstrdup("");
}

/* A program has one fault at a time, for one thread, and draws no chances. */
static bool can_inject(const struct scenario *scenario)
{
    bool armed = false;

    for (size_t i = 0; i < scenario->count; i++) {
        const struct scenario_step *step = &scenario->steps[i];

        if (step->action == ACTION_FAIL &&
            (armed || step->fault.when == FAULT_BY_CHANCE || step->fault.call >= UINT_MAX ||
             !c_can_fail(step->fault.pattern)))
            return false;
        armed = step->action == ACTION_FAIL || (armed && step->action != ACTION_HEAL);
        if (step->thread != 0)
            return false;
    }
    return !scenario->limits_hbw;
}

static char *emit(const struct scenario *scenario, const struct c_failure *failure, bool standalone)
{
    AUTO_SCENARIO struct scenario completed = scenario_completed(scenario);
    AUTO_FREE char *options = run_options(&completed);
    const bool injects = standalone && options != NULL;
    const struct c_heading heading = { failure, scenario->has_setting ? &scenario->setting : NULL,
                                       injects ? NULL : options };
    struct c_writer out = { 0 };

    if (injects && !can_inject(&completed))
        return NULL;
    return c_program(&out, &heading, c_time_limit(write_steps(&out, &completed, injects)));
}

char *scenario_emit_c(const struct scenario *scenario, const struct c_failure *failure)
{
    return emit(scenario, failure, false);
}

char *scenario_emit_standalone_c(const struct scenario *scenario, const struct c_failure *failure)
{
    return emit(scenario, failure, true);
}

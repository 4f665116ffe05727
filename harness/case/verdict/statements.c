/*
 * Each call but the last is guarded, so that a runtime that lawfully takes another path than
 * the recorded one is not blamed for what follows.
 */
#include "harness/case/verdict/statements.h"

#include "harness/base/memory.h"
#include "harness/case/definition.h"
#include "harness/case/verdict/describe.h"
#include "harness/repro/faults.h"

#include <string.h>

enum { PERIOD_MAX = 12, REPEATS_MIN = 3 };

struct trial_writer {
    struct c_writer *out;
    struct journal_step *steps;
    size_t count;
    size_t unguarded; /* The step that fails, or `count` if it is the check after them. */
    unsigned teams;   /* That are open. */
};

struct loop {
    size_t period;
    size_t repeats;
    unsigned strides[PERIOD_MAX];
};

static void add_creation(const struct trial_writer *writer, size_t index)
{
    const struct journal_step *step = &writer->steps[index];
    const struct omp_traits traits = traits_before(writer->steps, index);
    const enum c_helper guard = step->served ? HELPER_CREATED : HELPER_DECLINED;

    c_create(writer->out, step->allocator, index == writer->unguarded ? HELPER_NONE : guard,
             step->space, &traits, step->count);
}

static void add_call(struct c_writer *out, const struct journal_step *step, unsigned stride,
                     bool guarded)
{
    const struct c_expression block = describe_index(step->block, stride);
    const struct c_expression call = describe_call(step, stride);

    if (step->kind == STEP_GET_DEFAULT) {
        c_line(out, "%s = %s;", c_allocator(step->allocator).text, call.text);
    } else if (step->kind != STEP_REQUEST) {
        c_line(out, "%s;", call.text);
    } else if (!guarded) {
        c_line(out, "b[%s] = %s;", block.text, call.text);
    } else if (step->served) {
        out->uses[HELPER_SERVED] = true;
        c_line(out, "b[%s] = served(%s);", block.text, call.text);
    } else {
        out->uses[HELPER_REFUSED] = true;
        c_line(out, "refused(%s);", call.text);
    }
}

static void add_fill(struct c_writer *out, const struct journal_step *step, unsigned stride)
{
    const struct c_expression block = describe_index(step->block, stride);

    out->uses[HELPER_FILL] = true;
    c_line(out, "fill(%s, 0, %zu);", block.text, step->count);
    if (step->count < step->size)
        c_line(out, "fill(%s, %s, %s);", block.text, c_size(step->size - step->count).text,
               c_size(step->size).text);
}

static void add_action(struct trial_writer *writer, size_t index, unsigned stride)
{
    const struct journal_step *step = &writer->steps[index];
    struct c_writer *out = writer->out;

    switch (step->kind) {
    case STEP_TRAIT:
        break;
    case STEP_CREATE:
        add_creation(writer, index);
        break;
    case STEP_FILL:
        add_fill(out, step, stride);
        break;
    case STEP_TEAM:
        if (writer->teams++ > 0)
            c_line(out, "omp_set_max_active_levels(4);");
        c_open_team(out, step->count);
        c_open_turn(out, 0);
        break;
    case STEP_TURN:
        c_close(out);
        c_barrier(out);
        c_open_turn(out, step->count);
        break;
    case STEP_TEAM_END:
        writer->teams--;
        c_close(out);
        c_close(out);
        break;
    case STEP_THREAD:
        c_open_thread(out, 1);
        break;
    case STEP_THREAD_END:
        c_close(out);
        c_exit_thread(out, 1);
        break;
    case STEP_TASK:
        c_open_task(out);
        break;
    case STEP_TASK_END:
        c_close(out);
        break;
    default:
        add_call(out, step, stride, index != writer->unguarded);
    }
}

static void add_step(struct trial_writer *writer, size_t index, unsigned stride)
{
    const struct step_fault *fault = &writer->steps[index].fault;

    if (fault->pattern[0])
        c_fail(writer->out, fault->pattern, fault->first, fault->last);
    add_action(writer, index, stride);
    if (fault->pattern[0])
        c_heal(writer->out);
}

/* A runtime may serve from what it already holds, which says nothing of how it meets a refusal. */
static void add_fault_guard(struct c_writer *out, const struct journal_step *step, bool must_end)
{
    if (step->fault.pattern[0] && must_end)
        c_line(out, "assume(b[%u] == NULL, \"the request was served in spite of the fault\");",
               step->block);
    else if (step->fault.pattern[0] && step->fault.first == 1)
        c_line(out, "assume(fault.uses > 0, \"the call never met the fault\");");
}

/* The runtime's start-up is not to meet a fault, unless the case is about that. */
static void add_fault_preparation(struct c_writer *out, const struct journal *journal)
{
    bool any = false, counted = false;

    for (size_t i = 0; i < journal->step_count; i++) {
        any |= journal->steps[i].fault.pattern[0] != '\0';
        counted |= journal->steps[i].fault.first > 1;
    }
    if (counted)
        c_line(out,
               "setenv(\"LANG\", \"C\", 1); /* Translating a message would take memory too. */");
    if (any && !case_at(journal->assignment.case_index)->starts_cold) {
        c_line(out,
               "void *volatile first = omp_alloc(64, omp_default_mem_alloc); /* It starts up. */");
        c_line(out, "omp_free(first, omp_default_mem_alloc);");
    }
}

static bool repeats_with_stride(const struct journal_step *first, const struct journal_step *later,
                                size_t shift)
{
    struct journal_step shifted = *first;

    shifted.block += (unsigned)shift;
    if (first->kind == STEP_REQUEST && first->other_block != NO_BLOCK)
        shifted.other_block += (unsigned)shift;
    return first->kind < STEP_TEAM && memcmp(&shifted, later, sizeof shifted) == 0;
}

static struct loop loop_with_period(const struct trial_writer *writer, size_t start, size_t period)
{
    const struct journal_step *body = &writer->steps[start];
    const size_t room = writer->unguarded - start;
    struct loop loop = { .period = period, .repeats = 1 };

    for (; (loop.repeats + 1) * period <= room; loop.repeats++) {
        for (size_t i = 0; i < period; i++) {
            if (loop.repeats == 1 && body[period + i].block > body[i].block)
                loop.strides[i] = body[period + i].block - body[i].block;
            if (!repeats_with_stride(&body[i], &body[loop.repeats * period + i],
                                     loop.repeats * loop.strides[i]))
                return loop;
        }
    }
    return loop;
}

/* Returns how many steps it has written. */
static size_t add_step_or_loop(struct trial_writer *writer, size_t start)
{
    struct loop best = { 0 };

    for (size_t period = 1; period <= PERIOD_MAX; period++) {
        const struct loop loop = loop_with_period(writer, start, period);

        if (loop.repeats >= REPEATS_MIN && loop.repeats * period > best.repeats * best.period)
            best = loop;
    }
    if (best.repeats == 0) {
        add_step(writer, start, 0);
        return 1;
    }
    c_line(writer->out, "for (int i = 0; i < %zu; i++) {", best.repeats);
    for (size_t i = 0; i < best.period; i++)
        add_step(writer, start + i, best.strides[i]);
    c_close(writer->out);
    return best.repeats * best.period;
}

static void add_intact_check(struct c_writer *out, const struct journal_step *check)
{
    const size_t tail = check->size - check->count;

    out->uses[HELPER_CHANGED] = true;
    c_line(out, "check(!changed(%u, 0, %zu), \"the block has lost its contents\");", check->block,
           check->count < check->limit ? check->count : check->limit);
    if (tail > 0 && tail < check->limit)
        c_line(out, "check(!changed(%u, %zu, %zu), \"the block has lost its end\");", check->block,
               tail, check->limit);
}

static void add_check(struct c_writer *out, const struct journal_step *check,
                      const struct journal_step *call)
{
    const unsigned n = check->block, other = check->other_block;

    switch (check->kind) {
    case EXPECT_STEP_SERVED:
        c_line(out, "check(b[%u] != NULL, \"the request failed\");", call->block);
        break;
    case EXPECT_STEP_REFUSED:
        c_line(out, "check(b[%u] == NULL, \"the request was served\");", call->block);
        break;
    case EXPECT_STEP_ABORTS:
        c_line(out, "check(0, \"the program was not ended\");");
        break;
    case EXPECT_STEP_CREATED:
        c_line(out, "check(%s != omp_null_allocator, \"the allocator was refused\");",
               c_allocator(call->allocator).text);
        break;
    case EXPECT_STEP_DEFAULT:
        c_line(out, "check(omp_get_default_allocator() == %s, \"another default allocator\");",
               c_allocator(check->allocator).text);
        break;
    case EXPECT_STEP_ALIGNED:
        c_line(out, "check((uintptr_t)b[%u] %% %zu == 0, \"the block is misaligned\");", n,
               check->alignment);
        break;
    case EXPECT_STEP_INTACT:
        add_intact_check(out, check);
        break;
    case EXPECT_STEP_ZEROED:
        out->uses[HELPER_ALL_ARE] = true;
        c_line(out, "check(all_are(0, b[%u], %zu), \"the block is not zeroed\");", n, check->size);
        break;
    case EXPECT_STEP_APART:
        c_line(out, "check((uintptr_t)b[%u] >= (uintptr_t)b[%u] + %zu ||", n, other, check->limit);
        c_line(out,
               "      (uintptr_t)b[%u] >= (uintptr_t)b[%u] + %zu, \"two live blocks overlap\");",
               other, n, check->size);
        break;
    default:
        break;
    }
}

static bool contents_matter(const struct journal *journal)
{
    return journal->outcome != OUTCOME_FAILED || journal->check.kind == EXPECT_STEP_INTACT ||
           journal->check.kind == EXPECT_STEP_ZEROED;
}

static bool last_step_fails(const struct journal *journal, const struct journal_step *last)
{
    const enum step_kind kind = journal->check.kind;

    return journal->activity == ACTIVITY_CALLING ||
           (journal->activity == ACTIVITY_TOUCHING && last->kind == STEP_FILL) ||
           kind == EXPECT_STEP_SERVED || kind == EXPECT_STEP_REFUSED ||
           kind == EXPECT_STEP_ABORTS || kind == EXPECT_STEP_CREATED;
}

static void make_room_for(struct c_writer *out, const struct journal_step *step)
{
    if (step->allocator >= FIRST_CREATED_ID + out->allocators)
        out->allocators = step->allocator - FIRST_CREATED_ID + 1;
    if (step->kind == STEP_REQUEST && step->block >= out->blocks)
        out->blocks = step->block + 1;
}

static bool died_in_other_call(const struct journal *journal)
{
    return journal->outcome == OUTCOME_UNDER_WAY && journal->activity == ACTIVITY_CALLING &&
           journal->call.kind == STEP_OTHER;
}

bool statements_show_failure(const struct journal *journal)
{
    const enum step_kind check = journal->check.kind;

    for (size_t i = 0; i < journal->step_count && i < STEPS_MAX; i++)
        if (journal->steps[i].fault.pattern[0] && !c_can_fail(journal->steps[i].fault.pattern))
            return false;
    return journal->step_count <= STEPS_MAX && check != EXPECT_STEP_BACKED &&
           check != EXPECT_STEP_CLEAN &&
           (!died_in_other_call(journal) || journal->steps_imply_call) &&
           (check != STEP_OTHER || journal->outcome != OUTCOME_FAILED);
}

void statements_write(struct c_writer *out, const struct journal *journal)
{
    const unsigned depth = out->steps.depth;
    const bool must_end = journal->check.kind == EXPECT_STEP_ABORTS;
    AUTO_FREE struct journal_step *steps = xcalloc(journal->step_count + 1, sizeof *steps);
    struct trial_writer writer = { .out = out, .steps = steps };
    bool may_abort = must_end;
    size_t index = 0;

    for (size_t i = 0; i < journal->step_count; i++) {
        const struct journal_step *step = &journal->steps[i];

        make_room_for(out, step);
        may_abort |= step->trait.form == TRAIT_NAMED && step->trait.value == VALUE_ABORT_FB;
        if (step->kind != STEP_FILL || contents_matter(journal))
            writer.steps[writer.count++] = *step;
    }
    writer.unguarded = writer.count;
    if (writer.count > 0 && last_step_fails(journal, &writer.steps[writer.count - 1]))
        writer.unguarded--;

    out->may_do_without_child &= !may_abort;
    add_fault_preparation(out, journal);
    /* Under abort_fb, a request that served() would stop at ends the program instead. */
    if (may_abort)
        c_line(out, "child->unsure = 1;");
    while (index < writer.unguarded)
        index += add_step_or_loop(&writer, index);
    if (may_abort)
        c_line(out, must_end ? "child->may_end = 1;" : "child->unsure = 0;");
    if (index < writer.count) {
        add_step(&writer, index, 0);
        add_fault_guard(out, &writer.steps[index], must_end);
    }
    add_check(out, &journal->check, &journal->call);

    /* The subject may have died as the thread exited. */
    const bool thread_exits = out->threads.depth > 0 && died_in_other_call(journal);
    c_close_to(out, depth);
    if (thread_exits)
        c_exit_thread(out, 1);
}

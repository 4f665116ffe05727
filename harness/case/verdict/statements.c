/*
 * Each call but the last is guarded, so that a runtime that lawfully takes another path than
 * the recorded one is not blamed for what follows.
 */
#include "harness/case/verdict/statements.h"

#include "harness/base/memory.h"
#include "harness/case/verdict/describe.h"

#include <stdlib.h>
#include <string.h>

enum { PERIOD_MAX = 12, REPEATS_MIN = 3, DEPTH_MAX = 32 };

struct writer {
    struct statements *out;
    const struct journal_step *steps;
    size_t count;
    size_t unguarded; /* The step whose result is the failure, or `count`. */
    unsigned depth;
    struct text *text; /* Where lines go: one of those in `out`. */
};

struct loop {
    size_t period;
    size_t repeats;
    unsigned strides[PERIOD_MAX];
};

PRINTF_LIKE(2, 3) static void add_line(struct writer *writer, const char *format, ...)
{
    va_list arguments;

    text_printf(writer->text, "%*s", (int)(4 * writer->depth), "");
    va_start(arguments, format);
    text_vprintf(writer->text, format, arguments);
    va_end(arguments);
    text_add(writer->text, "\n");
}

static void open_brace(struct writer *writer)
{
    writer->depth += writer->depth < DEPTH_MAX;
}

static void close_brace(struct writer *writer)
{
    if (writer->depth <= 1)
        return;
    writer->depth--;
    add_line(writer, "}");
}

static void add_creation(struct writer *writer, size_t index)
{
    const struct journal_step *step = &writer->steps[index];
    const bool guarded = index != writer->unguarded;
    size_t first = index;

    while (first > 0 && writer->steps[first - 1].kind == STEP_TRAIT)
        first--;
    add_line(writer, "%s = %somp_init_allocator(%s, %zu, %s",
             describe_allocator(step->allocator).text,
             !guarded       ? ""
             : step->served ? "created("
                            : "declined(",
             constant_name(step->space), step->count,
             first < index ? "(omp_alloctrait_t[]){"
             : guarded     ? "NULL));"
                           : "NULL);");
    for (size_t i = first; i < index; i++)
        add_line(writer, "    { %s, %s }%s", constant_name(writer->steps[i].trait.key),
                 describe_trait_value(writer->steps[i].trait).text,
                 i + 1 < index ? ","
                 : guarded     ? " }));"
                               : " });");
}

static void add_call(struct writer *writer, size_t index, unsigned stride)
{
    const struct journal_step *step = &writer->steps[index];
    const struct word block = describe_block(step->block, stride);
    struct text call = { 0 };

    describe_call(&call, step, stride);
    if (step->kind == STEP_GET_DEFAULT)
        add_line(writer, "%s = %s;", describe_allocator(step->allocator).text, call.bytes);
    else if (step->kind != STEP_REQUEST)
        add_line(writer, "%s;", call.bytes);
    else if (index == writer->unguarded)
        add_line(writer, "%s = %s;", block.text, call.bytes);
    else if (step->served)
        add_line(writer, "%s = served(%s);", block.text, call.bytes);
    else
        add_line(writer, "refused(%s);", call.bytes);
    text_free(&call);
}

static void add_fill(struct writer *writer, const struct journal_step *step, unsigned stride)
{
    const struct word block = describe_block(step->block, stride);
    const int id_length = (int)strlen(block.text) - (int)strlen("b[]");
    const char *id = block.text + strlen("b[");

    add_line(writer, "fill(%.*s, 0, %zu);", id_length, id, step->count);
    if (step->count < step->size)
        add_line(writer, "fill(%.*s, %s, %s);", id_length, id,
                 describe_size(step->size - step->count).text, describe_size(step->size).text);
}

static void open_turn(struct writer *writer, size_t thread)
{
    add_line(writer, "if (omp_get_thread_num() == %zu) {", thread);
    open_brace(writer);
}

static void add_team(struct writer *writer, size_t threads)
{
    if (writer->depth > 1)
        add_line(writer, "omp_set_max_active_levels(4);");
    add_line(writer, "#pragma omp parallel num_threads(%zu)", threads);
    add_line(writer, "{");
    open_brace(writer);
    add_line(writer, "if (omp_get_num_threads() < %zu)", threads);
    add_line(writer, "    assume(0, \"the team is too small\");");
    open_turn(writer, 0);
}

static void open_thread(struct writer *writer, size_t index)
{
    add_line(writer, "on_new_thread(thread_%zu);", index);
    writer->text = &writer->out->threads;
    text_printf(writer->text, "\nstatic void *thread_%zu(void *unused)\n{\n", index);
}

static void close_thread(struct writer *writer)
{
    if (writer->text == &writer->out->threads)
        text_add(writer->text, "    return unused;\n}\n");
    writer->text = &writer->out->code;
}

static void add_step(struct writer *writer, size_t index, unsigned stride)
{
    const struct journal_step *step = &writer->steps[index];

    switch (step->kind) {
    case STEP_TRAIT:
        break;
    case STEP_CREATE:
        add_creation(writer, index);
        break;
    case STEP_FILL:
        add_fill(writer, step, stride);
        break;
    case STEP_TEAM:
        add_team(writer, step->count);
        break;
    case STEP_TURN:
        close_brace(writer);
        add_line(writer, "#pragma omp barrier");
        open_turn(writer, step->count);
        break;
    case STEP_TEAM_END:
        close_brace(writer);
        close_brace(writer);
        break;
    case STEP_THREAD:
        open_thread(writer, index);
        break;
    case STEP_THREAD_END:
        close_thread(writer);
        break;
    case STEP_TASK:
        add_line(writer, "#pragma omp task if (0)");
        add_line(writer, "{");
        open_brace(writer);
        break;
    case STEP_TASK_END:
        close_brace(writer);
        break;
    default:
        add_call(writer, index, stride);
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

static struct loop loop_with_period(const struct writer *writer, size_t start, size_t period)
{
    const struct journal_step *body = &writer->steps[start];
    const size_t room = writer->unguarded > start ? writer->unguarded - start : 0;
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
static size_t add_step_or_loop(struct writer *writer, size_t start)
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
    add_line(writer, "for (int i = 0; i < %zu; i++) {", best.repeats);
    open_brace(writer);
    for (size_t i = 0; i < best.period; i++)
        add_step(writer, start + i, best.strides[i]);
    close_brace(writer);
    return best.repeats * best.period;
}

static void add_check(struct writer *writer, const struct journal_step *check,
                      const struct journal_step *call)
{
    const unsigned n = check->block, other = check->other_block;

    switch (check->kind) {
    case EXPECT_STEP_ABORTS:
        add_line(writer, "check(0, \"the last call did not end the program\");");
        return;
    case EXPECT_STEP_SERVED:
    case EXPECT_STEP_REFUSED:
        add_line(writer, "if (%sb[%u])", check->kind == EXPECT_STEP_SERVED ? "!" : "", call->block);
        break;
    case EXPECT_STEP_CREATED:
        add_line(writer, "if (%s == omp_null_allocator)", describe_allocator(call->allocator).text);
        break;
    case EXPECT_STEP_DEFAULT:
        add_line(writer, "if (omp_get_default_allocator() != %s)",
                 describe_allocator(check->allocator).text);
        break;
    case EXPECT_STEP_ALIGNED:
        add_line(writer, "if ((uintptr_t)b[%u] %% %zu != 0)", n, check->alignment);
        break;
    case EXPECT_STEP_INTACT:
        add_line(writer, "if (changed(%u, 0, %zu) || changed(%u, %zu, %zu))", n,
                 check->count < check->limit ? check->count : check->limit, n,
                 check->size - check->count, check->limit);
        break;
    case EXPECT_STEP_ZEROED:
        add_line(writer, "size_t zeros = 0;");
        add_line(writer, "while (zeros < %zu && b[%u][zeros] == 0)", check->size, n);
        add_line(writer, "    zeros++;");
        add_line(writer, "if (zeros < %zu)", check->size);
        break;
    case EXPECT_STEP_APART:
        add_line(writer, "if ((uintptr_t)b[%u] < (uintptr_t)b[%u] + %zu &&", n, other,
                 check->limit);
        add_line(writer, "    (uintptr_t)b[%u] < (uintptr_t)b[%u] + %zu)", other, n, check->size);
        break;
    default:
        return;
    }
    add_line(writer, "    check(0, \"the failure recurs\");");
}

static bool contents_matter(const struct journal *journal)
{
    return journal->outcome != OUTCOME_FAILED || journal->check.kind == EXPECT_STEP_INTACT ||
           journal->check.kind == EXPECT_STEP_ZEROED;
}

static bool last_result_is_the_failure(const struct journal *journal)
{
    const enum step_kind kind = journal->check.kind;

    return journal->activity == ACTIVITY_CALLING || kind == EXPECT_STEP_SERVED ||
           kind == EXPECT_STEP_REFUSED || kind == EXPECT_STEP_ABORTS || kind == EXPECT_STEP_CREATED;
}

static void make_room_for(struct statements *statements, const struct journal_step *step)
{
    if (step->allocator >= FIRST_CREATED_ID + statements->allocators)
        statements->allocators = step->allocator - FIRST_CREATED_ID + 1;
    if (step->kind == STEP_REQUEST && step->block >= statements->blocks)
        statements->blocks = step->block + 1;
}

bool statements_write(const struct journal *journal, struct statements *statements)
{
    const enum step_kind check = journal->check.kind;
    struct writer writer = { .out = statements, .text = &statements->code, .depth = 1 };
    struct journal_step *steps;

    if (journal->step_count > STEPS_MAX || check == EXPECT_STEP_BACKED ||
        check == EXPECT_STEP_CLEAN || (check == STEP_OTHER && journal->outcome == OUTCOME_FAILED))
        return false;
    *statements = (struct statements){ 0 };
    writer.steps = steps = xcalloc(journal->step_count + 1, sizeof *steps);
    for (size_t i = 0; i < journal->step_count; i++) {
        make_room_for(statements, &journal->steps[i]);
        if (journal->steps[i].kind != STEP_FILL || contents_matter(journal))
            steps[writer.count++] = journal->steps[i];
    }
    writer.unguarded = writer.count - (writer.count > 0 && last_result_is_the_failure(journal));
    if (check == EXPECT_STEP_ABORTS)
        add_line(&writer, "child->unsure = 1;");
    for (size_t i = 0; i < writer.count; i += add_step_or_loop(&writer, i))
        if (i == writer.unguarded && check == EXPECT_STEP_ABORTS)
            add_line(&writer, "child->may_end = 1;");
    add_check(&writer, &journal->check, &journal->call);
    close_thread(&writer);
    while (writer.depth > 1)
        close_brace(&writer);
    free(steps);
    return true;
}

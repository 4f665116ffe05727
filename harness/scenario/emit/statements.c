#include "harness/scenario/emit/statements.h"

#include "harness/base/escape.h"
#include "harness/base/memory.h"
#include "harness/launch/fault_text.h"
#include "harness/scenario/emit/support.h"
#include "harness/scenario/format/format.h"
#include "harness/scenario/format/words.h"
#include "harness/scenario/legality.h"

#include <stdio.h>
#include <stdlib.h>

struct writer {
    const struct scenario *scenario;
    struct legality legality; /* As it is before the step that is being written. */
    const struct recipe *recipes[ALLOCATOR_SLOTS];
    struct statements statements;
    struct text *out;
    int depth;
};

/* A short piece of C, to be used within one expression. */
struct code {
    char text[96];
};

static struct code code_of(char *string)
{
    struct code code;

    snprintf(code.text, sizeof code.text, "%s", string);
    free(string);
    return code;
}

char *allocator_identifier(const struct scenario *scenario, unsigned slot)
{
    return format_string("%s_%s", slot < SLOT_FIRST_CREATED ? "omp" : "allocator",
                         allocator_word(scenario, slot).text);
}

char *block_identifier(const struct scenario *scenario, unsigned slot)
{
    return format_string("block_%s", block_word(scenario, slot).text);
}

static struct code allocator(const struct writer *writer, unsigned slot)
{
    return code_of(allocator_identifier(writer->scenario, slot));
}

static struct code block(const struct writer *writer, unsigned slot)
{
    return code_of(block_identifier(writer->scenario, slot));
}

static struct code amount(size_t number)
{
    const struct amount_parts parts = amount_parts(number);

    if (parts.base == BASE_PLAIN)
        return code_of(format_string(number > INT32_MAX ? "%zuu" : "%zu", number));

    struct text text = { 0 };
    if (parts.base == BASE_SIZE_MAX)
        text_add(&text, "SIZE_MAX");
    else
        text_printf(&text, "((size_t)1 << %u)", parts.exponent);
    if (parts.offset != 0)
        text_printf(&text, " %c %lld", parts.offset < 0 ? '-' : '+', llabs(parts.offset));
    return code_of(text_take(&text));
}

PRINTF_LIKE(2, 3) static void line(struct writer *writer, const char *format, ...)
{
    va_list arguments;

    writer->depth -= format[0] == '}';
    text_printf(writer->out, "%*s", format[0] == '#' ? 0 : 4 * writer->depth, "");
    va_start(arguments, format);
    text_vprintf(writer->out, format, arguments);
    va_end(arguments);
    text_add(writer->out, "\n");
    writer->depth += ends_with(format, "{");
}

static void use(struct writer *writer, enum support support)
{
    writer->statements.support |= 1U << support;
}

/* If no later step needs the allocator, the creation is what is tested, and may be refused. */
static bool is_needed_later(const struct scenario *scenario, const struct scenario_step *creation)
{
    const unsigned slot = creation->allocator;

    for (const struct scenario_step *step = creation + 1; step < scenario->steps + scenario->count;
         step++) {
        if (step->action == ACTION_DESTROY && step->allocator == slot)
            return false;
        if (step->action == ACTION_CREATE
                ? traits_value(&step->recipe.traits, KEY_FB_DATA, SLOT_NULL) == slot
                : step->allocator == slot)
            return true;
    }
    return false;
}

static void write_create(struct writer *writer, const struct scenario_step *step)
{
    const bool needed = is_needed_later(writer->scenario, step);
    const struct recipe *recipe = &step->recipe;

    if (needed)
        use(writer, SUPPORT_CREATE);
    writer->recipes[step->allocator] = recipe;
    if (traits_count(&recipe->traits) > 0)
        line(writer, "omp_alloctrait_t traits[] = {");
    for (unsigned i = 0; i < traits_count(&recipe->traits); i++) {
        const struct omp_trait *trait = &recipe->traits.at[i];

        line(writer, "{ %s, %s },", constant_name(trait->key),
             trait->form == TRAIT_NAMED  ? constant_name((enum constant)trait->value)
             : trait->key == KEY_FB_DATA ? allocator(writer, (unsigned)trait->value).text
                                         : amount(trait->value).text);
    }
    if (traits_count(&recipe->traits) > 0)
        line(writer, "};");
    line(writer, "%s = %s(omp_init_allocator(%s, %u, %s));",
         allocator(writer, step->allocator).text, needed ? "created" : "",
         constant_name(recipe->space), traits_count(&recipe->traits),
         traits_count(&recipe->traits) > 0 ? "traits" : "NULL");
}

static void write_call(struct writer *writer, const struct scenario_step *step)
{
    struct text call = { 0 };

    text_printf(&call, "%s(", routine_name(step_routine(step)));
    if (step->args.routine == ROUTINE_REALLOC)
        text_add(&call, step->source != BLOCK_NULL ? "old.at, " : "NULL, ");
    if (routine_is_aligned(step->args.routine))
        text_printf(&call, "%s, ", amount(step->args.alignment).text);
    if (routine_zeroes(step->args.routine))
        text_printf(&call, "%s, ", amount(step->args.count).text);
    text_printf(&call, "%s, %s", amount(step->args.size).text,
                allocator(writer, step->allocator).text);
    if (step->args.routine == ROUTINE_REALLOC)
        text_add(&call, step->source == BLOCK_NULL || step->anonymous ? ", omp_null_allocator"
                                                                      : ", old.owner");

    /* The header lets a compiler take the alignment for granted, and drop the check. */
    line(writer, "void *volatile result = %s);", call.bytes);
    text_free(&call);
}

static void write_expectation(struct writer *writer, const struct expectation *expectation)
{
    static const char *const conditions[OUTCOME_COUNT] = {
        [OUTCOME_BLOCK] = "result != NULL, \"the request failed\"",
        [OUTCOME_NULL] = "result == NULL, \"the request was served\"",
        [OUTCOME_ABORT] = "0, \"the program was not ended\"",
    };

    if (expectation->outcome != OUTCOME_ANY) {
        line(writer, "%s(%s);", expectation->assumed ? "assume" : "check",
             conditions[expectation->outcome]);
    }
    if (expectation->alignment != 0) {
        line(writer, "check((uintptr_t)result %% %s == 0, \"the block is misaligned\");",
             amount(expectation->alignment).text);
    }
}

/* In a loop or a race, no expectation can say which request is the one too many. */
static void write_pool_check(struct writer *writer, unsigned asked)
{
    const struct recipe *recipe = writer->recipes[asked];
    if (recipe == NULL || (writer->legality.repeats == 0 && writer->legality.region == 0))
        return;

    const size_t pool = traits_value(&recipe->traits, KEY_POOL_SIZE, SIZE_MAX);
    if (pool != SIZE_MAX && traits_value(&recipe->traits, KEY_FALLBACK, 0) == VALUE_NULL_FB &&
        writer->legality.allocators[asked].constraints.reach == REACH_ALL) {
        use(writer, SUPPORT_POOL);
        line(writer, "check_pool(%s, %s);", allocator(writer, asked).text, amount(pool).text);
    }
}

static void write_take(struct writer *writer, const struct scenario_step *step, unsigned asked)
{
    const size_t bytes = omp_request_bytes(&step->args);
    const size_t floor = bytes >= 32 ? _Alignof(max_align_t) : 1;
    const bool read_only = legality_constraints(&writer->legality, step).read_only;
    const char *zeroed = read_only ? "ZEROED | READ_ONLY" : "ZEROED";

    use(writer, SUPPORT_BLOCKS);
    line(writer, "take(%s, result, %s, %s, %s, %s);", block(writer, step->block).text,
         amount(bytes).text, allocator(writer, asked).text,
         amount(step->args.alignment > floor ? step->args.alignment : floor).text,
         routine_zeroes(step->args.routine) ? zeroed
         : read_only                        ? "READ_ONLY"
                                            : "0");
    write_pool_check(writer, asked);
}

static void write_request(struct writer *writer, const struct scenario_step *step)
{
    const unsigned asked = legality_asked(&writer->legality, step);
    const size_t bytes = omp_request_bytes(&step->args);
    const bool resizes = step->source != BLOCK_NULL;
    const bool aborts = bytes > 0 && writer->legality.allocators[asked].constraints.may_abort;
    const bool may_end =
        (aborts ||
         (asked == SLOT_NULL && legality_constraints(&writer->legality, step).may_abort)) &&
        (step->expectation.outcome == OUTCOME_ANY || step->expectation.outcome == OUTCOME_ABORT);

    if (resizes)
        line(writer, "struct block old = give_back(%s);", block(writer, step->source).text);
    if (may_end)
        line(writer, "child->may_end++;");
    write_call(writer, step);
    if (may_end)
        line(writer, "child->may_end--;");
    write_expectation(writer, &step->expectation);
    if (aborts) {
        line(writer, "check(result != NULL, \"NULL, in spite of abort_fb\");");
    }
    if (resizes) {
        use(writer, SUPPORT_RESIZE);
        line(writer, "check_resize(%s, old, result, %s);", block(writer, step->block).text,
             amount(bytes).text);
    }
    if (bytes > 0)
        write_take(writer, step, asked);
    else
        line(writer, "(void)result;");
}

static void write_release(struct writer *writer, const struct scenario_step *step)
{
    if (step->action == ACTION_DESTROY) {
        line(writer, "omp_destroy_allocator(%s);", allocator(writer, step->allocator).text);
    } else if (step->block == BLOCK_NULL) {
        line(writer, "omp_free(NULL, %s);", allocator(writer, step->allocator).text);
    } else {
        use(writer, SUPPORT_BLOCKS);
        line(writer, "struct block old = give_back(%s);", block(writer, step->block).text);
        line(writer, "omp_free(old.at, %s);", step->anonymous ? "omp_null_allocator" : "old.owner");
    }
}

/* Steps are left out whose block was not served, or whose allocator was refused. */
static void open_call(struct writer *writer, const struct scenario_step *step)
{
    const unsigned needed = step->action == ACTION_FREE ? step->block : step->source;

    if (step->explicit_task)
        line(writer, "#pragma omp task if (0)");
    if (needed != BLOCK_NULL)
        line(writer, "if (%s->at != NULL) {", block(writer, needed).text);
    else if (step->action == ACTION_DESTROY && step->allocator != SLOT_NULL)
        line(writer, "if (%s != omp_null_allocator) {", allocator(writer, step->allocator).text);
    else
        line(writer, "{");
}

static void write_body(struct writer *writer, const struct scenario_step *step)
{
    const unsigned task = legality_task(&writer->legality, step->thread);

    open_call(writer, step);
    if (step->action == ACTION_REQUEST) {
        write_request(writer, step);
    } else if (step->action == ACTION_CREATE) {
        write_create(writer, step);
    } else if (step->action == ACTION_SET_DEFAULT) {
        line(writer, "omp_set_default_allocator(%s);", allocator(writer, step->allocator).text);
    } else if (step->action == ACTION_GET_DEFAULT) {
        line(writer, "check(omp_get_default_allocator() == %s, \"another default allocator\");",
             allocator(writer, writer->legality.defaults[task]).text);
    } else {
        write_release(writer, step);
    }
    line(writer, "}");
}

static void write_on_posix_thread(struct writer *writer, const struct scenario_step *step,
                                  size_t index)
{
    const int depth = writer->depth;

    use(writer, SUPPORT_THREADS);
    line(writer, "on_thread(%u, step_%zu);", step->thread, index + 1);
    writer->out = &writer->statements.functions;
    writer->depth = 0;
    line(writer, "static void step_%zu(void)", index + 1);
    line(writer, "{");
    write_body(writer, step);
    line(writer, "}\n");
    writer->out = &writer->statements.main;
    writer->depth = depth;
}

static void write_fault(struct writer *writer, const struct scenario_step *step)
{
    struct text literal = { 0 };

    use(writer, SUPPORT_FAULTS);
    if (step->action == ACTION_HEAL) {
        line(writer, "ompact_heal();");
        return;
    }

    char *fault = fault_format(&step->fault);
    text_add_c_literal(&literal, fault);
    line(writer, "ompact_fail(%s);", literal.bytes);
    text_free(&literal);
    free(fault);
}

static void write_structure(struct writer *writer, const struct scenario_step *step)
{
    const unsigned depth = writer->legality.depth + 1;

    if (step->action == ACTION_END) {
        line(writer, "}");
    } else if (step->action == ACTION_REPEAT) {
        line(writer, "for (long round%u = 0; round%u < %zu; round%u++) {", depth, depth,
             step->count, depth);
    } else {
        line(writer, "#pragma omp parallel num_threads(%zu)", step->count);
        line(writer, "{");
        line(writer, "assume(omp_get_num_threads() == %zu, \"the team is too small\");",
             step->count);
        line(writer, "#pragma omp barrier");
    }
}

static void write_step(struct writer *writer, const struct scenario_step *step, size_t index)
{
    const bool in_team = writer->legality.team > 0;
    struct text source = { 0 };
    struct text comment = { 0 };

    if (step->action == ACTION_END || action_opens(step->action)) {
        write_structure(writer, step);
        return;
    }
    step_print(&source, writer->scenario, step);
    text_add_c_comment(&comment, source.bytes);
    line(writer, "/* %s */", comment.bytes);
    text_free(&source);
    text_free(&comment);

    if (in_team)
        line(writer, "if (omp_get_thread_num() == %u) {", step->thread);
    if (step->action == ACTION_EXIT)
        line(writer, "on_thread(%u, NULL);", step->thread);
    else if (!action_is_call(step->action))
        write_fault(writer, step);
    else if (!in_team && step->thread != 0)
        write_on_posix_thread(writer, step, index);
    else
        write_body(writer, step);
    if (in_team)
        line(writer, "}");
    if (in_team && writer->legality.region == 0)
        line(writer, "#pragma omp barrier");
}

struct statements statements_for(const struct scenario *completed)
{
    struct writer *writer = xcalloc(1, sizeof *writer);

    writer->scenario = completed;
    writer->out = &writer->statements.main;
    writer->depth = 1;
    legality_start(&writer->legality);
    for (size_t i = 0; i < completed->count; i++) {
        write_step(writer, &completed->steps[i], i);
        legality_apply(&writer->legality, &completed->steps[i]);
    }

    const struct statements statements = writer->statements;
    free(writer);
    return statements;
}

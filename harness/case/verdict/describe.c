#include "harness/case/verdict/describe.h"

#include <string.h>

enum { ALLOCATORS_SHOWN = 6, CALLS_SHOWN = 8 };

_Static_assert((int)FIRST_CREATED_ID == (int)CONSTANT_COUNT, "c_allocator takes the journal's ids");

struct c_expression describe_index(unsigned id, unsigned stride)
{
    if (stride == 0)
        return c_format("%u", id);
    return stride == 1 ? c_format("%u + i", id) : c_format("%u + %u * i", id, stride);
}

static struct c_expression describe_block(unsigned id, unsigned stride)
{
    return id == NO_BLOCK ? c_format("NULL") : c_format("b[%s]", describe_index(id, stride).text);
}

struct c_expression describe_call(const struct journal_step *step, unsigned stride)
{
    const struct c_expression allocator = c_allocator(step->allocator);
    const struct omp_request request = journal_request(step);

    switch (step->kind) {
    case STEP_CREATE:
        return c_format("omp_init_allocator for %s", allocator.text);
    case STEP_DESTROY:
        return c_format("omp_destroy_allocator(%s)", allocator.text);
    case STEP_SET_DEFAULT:
        return c_format("omp_set_default_allocator(%s)", allocator.text);
    case STEP_GET_DEFAULT:
        return c_format("omp_get_default_allocator()");
    case STEP_FREE:
        return c_format("omp_free(%s, %s)", describe_block(step->block, stride).text,
                        allocator.text);
    default:
        return c_request(&request, step->allocator, describe_block(step->other_block, stride).text,
                         c_allocator(step->other_allocator).text);
    }
}

struct omp_traits traits_before(const struct journal_step *steps, size_t index)
{
    struct omp_traits traits = { 0 };
    size_t count = 0;

    while (count < index && count < TRAITS_MAX && steps[index - count - 1].kind == STEP_TRAIT)
        count++;
    for (size_t i = 0; i < count; i++)
        traits.at[i] = steps[index - count + i].trait;
    return traits;
}

static const char *without_prefix(const char *name)
{
    return starts_with(name, "omp_at") ? name + strlen("omp_atk_") : name;
}

static const char *separator(const struct text *text)
{
    return text->length > 0 ? "; " : "";
}

static void describe_creation(struct text *text, const struct journal_step *steps, size_t index)
{
    const struct journal_step *creation = &steps[index];
    const struct omp_traits traits = traits_before(steps, index);

    text_printf(text, "%s%s on %s", separator(text), c_allocator(creation->allocator).text,
                constant_name(creation->space));
    for (size_t i = 0; i < traits_count(&traits); i++)
        text_printf(text, "%s%s=%s",
                    i == creation->count ? " and, past ntraits, "
                    : i == 0             ? " with "
                                         : ", ",
                    without_prefix(constant_name(traits.at[i].key)),
                    without_prefix(c_trait_value(traits.at[i]).text));
}

void describe_set_up(struct text *text, const struct journal *journal)
{
    const size_t count = journal->step_count < STEPS_MAX ? journal->step_count : STEPS_MAX;
    size_t created_at[ALLOCATOR_IDS] = { 0 }; /* One past the step. */
    unsigned chosen = ALLOCATOR_NULL;
    size_t thread = 0, shown = 0;

    for (size_t i = 0; i < count; i++) {
        const struct journal_step *step = &journal->steps[i];

        if (step->kind == STEP_CREATE)
            created_at[step->allocator] = i + 1;
        if (step->kind == STEP_SET_DEFAULT)
            chosen = step->allocator;
        if (step->kind == STEP_TURN || step->kind == STEP_TEAM_END || step->kind == STEP_THREAD ||
            step->kind == STEP_THREAD_END)
            thread = step->count;
    }
    for (size_t id = 0; id < ALLOCATOR_IDS; id++)
        if (created_at[id] != 0 && (++shown <= ALLOCATORS_SHOWN || id == journal->call.allocator))
            describe_creation(text, journal->steps, created_at[id] - 1);
    if (shown > ALLOCATORS_SHOWN)
        text_printf(text, "; %zu allocators in all", shown);
    if (chosen != ALLOCATOR_NULL && (chosen < FIRST_CREATED_ID || created_at[chosen] != 0))
        text_printf(text, "%s%s last made the default", separator(text), c_allocator(chosen).text);
    if (thread != 0)
        text_printf(text, "%son thread %zu", separator(text), thread);
    if (journal->given[0])
        text_printf(text, "%s%s", separator(text), journal->given);
}

/* Creations are part of the set-up. */
static bool changes_memory(const struct journal_step *step)
{
    return step->kind == STEP_REQUEST || step->kind == STEP_FREE || step->kind == STEP_DESTROY;
}

static void add_call(struct strings *calls, const struct journal_step *step)
{
    const struct c_expression call = describe_call(step, 0);
    const char *fault = step->fault.pattern[0] ? " under an injected fault" : "";

    if (step->kind != STEP_REQUEST)
        strings_printf(calls, "%s%s", call.text, fault);
    else if (step->served)
        strings_printf(calls, "b[%u] = %s%s", step->block, call.text, fault);
    else
        strings_printf(calls, "%s%s, which gave NULL", call.text, fault);
}

struct strings describe_earlier_calls(const struct journal *journal)
{
    const struct journal_step *steps = journal->steps, *judged = &journal->call;
    struct strings calls = { 0 };
    size_t end = journal->step_count <= STEPS_MAX ? journal->step_count : 0, count = 0;

    while (end > 0 && !changes_memory(&steps[end - 1]))
        end--;
    if (end > 0 && steps[end - 1].kind == judged->kind && steps[end - 1].block == judged->block &&
        steps[end - 1].allocator == judged->allocator)
        end--;
    for (size_t i = 0; i < end; i++)
        count += changes_memory(&steps[i]);
    if (count > CALLS_SHOWN)
        strings_add(&calls, "...");
    for (size_t i = 0; i < end; i++)
        if (changes_memory(&steps[i]) && count-- <= CALLS_SHOWN)
            add_call(&calls, &steps[i]);
    return calls;
}

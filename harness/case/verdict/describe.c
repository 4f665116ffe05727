#include "harness/case/verdict/describe.h"

#include "harness/base/number.h"

#include <stdio.h>
#include <string.h>

enum { ALLOCATORS_SHOWN = 6 };

PRINTF_LIKE(1, 2) static struct word word_of(const char *format, ...)
{
    struct word word;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(word.text, sizeof word.text, format, arguments);
    va_end(arguments);
    return word;
}

struct word describe_size(size_t size)
{
    if (size == SIZE_MAX)
        return word_of("SIZE_MAX");
    if (size > SIZE_MAX - GIB)
        return word_of("SIZE_MAX - %zu", SIZE_MAX - size);
    if (size >= GIB)
        return word_of("0x%zx", size);
    return word_of("%zu", size);
}

struct word describe_allocator(unsigned id)
{
    if (id < FIRST_CREATED_ID)
        return word_of("%s", constant_name(id));
    return word_of("a[%u]", id - FIRST_CREATED_ID);
}

struct word describe_block(unsigned id, unsigned stride)
{
    if (id == NO_BLOCK)
        return word_of("NULL");
    if (stride == 0)
        return word_of("b[%u]", id);
    return stride == 1 ? word_of("b[%u + i]", id) : word_of("b[%u + %u * i]", id, stride);
}

struct word describe_trait_value(struct omp_trait trait)
{
    return trait.form == TRAIT_NUMBER ? describe_size(trait.value)
                                      : describe_allocator((unsigned)trait.value);
}

static void describe_request(struct text *text, const struct journal_step *step, unsigned stride)
{
    const enum routine routine = step->routine;

    text_printf(text, "%s(", routine_name(routine));
    if (routine == ROUTINE_REALLOC)
        text_printf(text, "%s, ", describe_block(step->other_block, stride).text);
    if (routine == ROUTINE_ALIGNED_ALLOC || routine == ROUTINE_ALIGNED_CALLOC)
        text_printf(text, "%s, ", describe_size(step->alignment).text);
    if (routine == ROUTINE_CALLOC || routine == ROUTINE_ALIGNED_CALLOC)
        text_printf(text, "%s, ", describe_size(step->count).text);
    text_printf(text, "%s, %s", describe_size(step->size).text,
                describe_allocator(step->allocator).text);
    if (routine == ROUTINE_REALLOC)
        text_printf(text, ", %s", describe_allocator(step->other_allocator).text);
    text_add(text, ")");
}

void describe_call(struct text *text, const struct journal_step *step, unsigned stride)
{
    const struct word allocator = describe_allocator(step->allocator);

    switch (step->kind) {
    case STEP_CREATE:
        text_printf(text, "omp_init_allocator for %s", allocator.text);
        break;
    case STEP_DESTROY:
        text_printf(text, "omp_destroy_allocator(%s)", allocator.text);
        break;
    case STEP_SET_DEFAULT:
        text_printf(text, "omp_set_default_allocator(%s)", allocator.text);
        break;
    case STEP_GET_DEFAULT:
        text_add(text, "omp_get_default_allocator()");
        break;
    case STEP_FREE:
        text_printf(text, "omp_free(%s, %s)", describe_block(step->block, stride).text,
                    allocator.text);
        break;
    default:
        describe_request(text, step, stride);
    }
}

static const char *without_prefix(const char *name)
{
    return starts_with(name, "omp_at") ? name + strlen("omp_atk_") : name;
}

static void separate(struct text *text)
{
    if (text->length > 0)
        text_add(text, "; ");
}

static void describe_creation(struct text *text, const struct journal_step *steps, size_t index)
{
    const struct journal_step *creation = &steps[index];
    size_t first = index;

    while (first > 0 && steps[first - 1].kind == STEP_TRAIT)
        first--;
    separate(text);
    text_printf(text, "%s on %s", describe_allocator(creation->allocator).text,
                constant_name(creation->space));
    for (size_t i = first; i < index; i++)
        text_printf(text, "%s%s=%s",
                    i - first == creation->count ? " and, past ntraits, "
                    : i == first                 ? " with "
                                                 : ", ",
                    without_prefix(constant_name(steps[i].trait.key)),
                    without_prefix(describe_trait_value(steps[i].trait).text));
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
    if (chosen != ALLOCATOR_NULL && (chosen < FIRST_CREATED_ID || created_at[chosen] != 0)) {
        separate(text);
        text_printf(text, "%s last made the default", describe_allocator(chosen).text);
    }
    if (thread != 0) {
        separate(text);
        text_printf(text, "on thread %zu", thread);
    }
    if (journal->given[0]) {
        separate(text);
        text_add(text, journal->given);
    }
}

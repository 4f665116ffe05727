#include "harness/scenario/format/words.h"

#include "harness/base/number.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char *without_prefix(const char *name)
{
    static const char *const prefixes[] = { "omp_atk_", "omp_atv_", "omp_" };

    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncasecmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return name + strlen(prefixes[i]);
    return name;
}

const char *constant_word(enum constant constant)
{
    return without_prefix(constant_name(constant));
}

const char *routine_word(enum routine routine)
{
    return without_prefix(routine_name(routine));
}

const char *step_word(const struct scenario_step *step)
{
    static const char *const others[ACTION_COUNT] = {
        [ACTION_EXIT] = "exit",
        [ACTION_FAIL] = "fail",
        [ACTION_HEAL] = "heal",
        [ACTION_REPEAT] = "repeat",
        [ACTION_END] = "end",
        [ACTION_PARALLEL] = "parallel",
        [ACTION_CONCURRENT] = "concurrent",
    };

    return action_is_call(step->action) ? routine_word(step_routine(step)) : others[step->action];
}

const char *outcome_word(enum request_outcome outcome)
{
    static const char *const words[OUTCOME_COUNT] = { "any", "block", "null", "abort" };

    return words[outcome];
}

bool word_is_constant(const char *word, enum constant first, enum constant last,
                      enum constant *constant)
{
    for (*constant = first; *constant <= last; (*constant)++)
        if (strcasecmp(without_prefix(word), constant_word(*constant)) == 0)
            return true;
    return false;
}

struct scenario_step step_kind(unsigned number)
{
    if (number < REQUEST_ROUTINE_COUNT)
        return (struct scenario_step){ .args.routine = request_routines[number] };
    return (struct scenario_step){ .action = ACTION_FREE + (number - REQUEST_ROUTINE_COUNT) };
}

bool word_is_step(const char *word, const struct scenario_step *step)
{
    return strcasecmp(without_prefix(word), step_word(step)) == 0;
}

static bool is_term(const char *term, size_t *amount)
{
    uint64_t exponent;

    if (strcasecmp(term, "SIZE_MAX") == 0)
        *amount = SIZE_MAX;
    else if (starts_with(term, "2^") && parse_count(term + 2, &exponent) && exponent < 64)
        *amount = (size_t)1 << exponent;
    else
        return parse_size(term, amount);
    return true;
}

bool word_is_amount(const char *word, size_t *amount)
{
    const size_t length = strcspn(word, "+-");
    char first[32];
    size_t second = 0;

    if (length >= sizeof first)
        return false;
    snprintf(first, sizeof first, "%.*s", (int)length, word);
    if (!is_term(first, amount) || (word[length] != '\0' && !is_term(word + length + 1, &second)))
        return false;
    return word[length] == '-' ? !__builtin_sub_overflow(*amount, second, amount)
                               : !__builtin_add_overflow(*amount, second, amount);
}

/* Near an edge it is that edge and an offset, which is how people read it. */
struct word amount_word(size_t amount)
{
    const size_t near = 16 * MIB;
    unsigned exponent = 31;
    size_t base = amount;
    struct word word;
    int length;

    while (exponent < 64 && amount - (((size_t)1 << exponent) - near) > 2 * near)
        exponent++;
    if (SIZE_MAX - amount <= near) {
        base = SIZE_MAX;
        length = snprintf(word.text, sizeof word.text, "SIZE_MAX");
    } else if (exponent < 64) {
        base = (size_t)1 << exponent;
        length = snprintf(word.text, sizeof word.text, "2^%u", exponent);
    } else if (amount >= MIB && amount % MIB == 0) {
        length = snprintf(word.text, sizeof word.text, "%zuM", amount / MIB);
    } else if (amount >= 8 * KIB && amount % KIB == 0) {
        length = snprintf(word.text, sizeof word.text, "%zuK", amount / KIB);
    } else {
        length = snprintf(word.text, sizeof word.text, "%zu", amount);
    }
    if (amount != base)
        snprintf(word.text + length, sizeof word.text - (size_t)length, "%+lld",
                 (long long)(amount - base));
    return word;
}

static struct word name_at(const struct strings *names, unsigned index, char made_up)
{
    struct word word;

    if (index < names->count)
        snprintf(word.text, sizeof word.text, "%s", names->items[index]);
    else
        snprintf(word.text, sizeof word.text, "%c%u", made_up, index + 1);
    return word;
}

struct word allocator_word(const struct scenario *scenario, unsigned slot)
{
    struct word word;

    if (slot >= SLOT_FIRST_CREATED)
        return name_at(&scenario->allocator_names, slot - SLOT_FIRST_CREATED, 'a');
    snprintf(word.text, sizeof word.text, "%s", constant_word(ALLOCATOR_NULL + slot));
    return word;
}

struct word block_word(const struct scenario *scenario, unsigned slot)
{
    if (slot == BLOCK_NULL)
        return (struct word){ "null" };
    return name_at(&scenario->block_names, slot - 1, 'p');
}

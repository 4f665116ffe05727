#include "harness/scenario/format/words.h"

#include "harness/base/number.h"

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
        [ACTION_EXIT] = "exit",         [ACTION_FAIL] = "fail",
        [ACTION_HEAL] = "heal",         [ACTION_DRAIN] = "drain",
        [ACTION_REPEAT] = "repeat",     [ACTION_END] = "end",
        [ACTION_PARALLEL] = "parallel", [ACTION_CONCURRENT] = "concurrent",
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
    SET_TEXT(first, "%.*s", (int)length, word);
    if (!is_term(first, amount) || (word[length] != '\0' && !is_term(word + length + 1, &second)))
        return false;
    return word[length] == '-' ? !__builtin_sub_overflow(*amount, second, amount)
                               : !__builtin_add_overflow(*amount, second, amount);
}

PRINTF_LIKE(1, 2) static struct word word_format(const char *format, ...)
{
    struct word word;

    SET_TEXT_FROM_ARGUMENTS(word.text, format);
    return word;
}

/* Near an edge it is that edge and an offset, which is how people read it. */
struct word amount_word(size_t amount)
{
    const size_t near = 16 * MIB;

    for (unsigned exponent = 31; exponent < 64; exponent++) {
        const size_t offset = amount - ((size_t)1 << exponent);

        if (offset + near <= 2 * near)
            return offset == 0 ? word_format("2^%u", exponent)
                               : word_format("2^%u%+lld", exponent, (long long)offset);
    }
    if (SIZE_MAX - amount <= near)
        return amount == SIZE_MAX ? word_format("SIZE_MAX")
                                  : word_format("SIZE_MAX-%zu", SIZE_MAX - amount);
    if (amount >= MIB && amount % MIB == 0)
        return word_format("%zuM", amount / MIB);
    if (amount >= 8 * KIB && amount % KIB == 0)
        return word_format("%zuK", amount / KIB);
    return word_format("%zu", amount);
}

static struct word name_at(const struct strings *names, unsigned index, char made_up)
{
    return index < names->count ? word_format("%s", names->items[index])
                                : word_format("%c%u", made_up, index + 1);
}

struct word allocator_word(const struct scenario *scenario, unsigned slot)
{
    if (slot < SLOT_FIRST_CREATED)
        return word_format("%s", constant_word(ALLOCATOR_NULL + slot));
    return name_at(&scenario->allocator_names, slot - SLOT_FIRST_CREATED, 'a');
}

struct word block_word(const struct scenario *scenario, unsigned slot)
{
    if (slot == BLOCK_NULL)
        return (struct word){ "null" };
    return name_at(&scenario->block_names, slot - 1, 'p');
}

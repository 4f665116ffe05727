#include "harness/base/memory.h"
#include "harness/base/spelling.h"
#include "harness/launch/fault_text.h"
#include "harness/scenario/format/reader.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

const char *reader_peek(const struct reader *reader)
{
    return reader->next_word < reader->word_count ? reader->words[reader->next_word] : NULL;
}

static bool next_is(const struct reader *reader, const char *word)
{
    return reader_peek(reader) != NULL && strcasecmp(reader_peek(reader), word) == 0;
}

bool reader_accept(struct reader *reader, const char *word)
{
    const bool found = next_is(reader, word);

    reader->next_word += found;
    return found;
}

bool reader_take(struct reader *reader, const char *what, const char **word)
{
    *word = reader_peek(reader);
    if (*word == NULL) {
        refuse(&reader->problem, "%s is missing", what);
        return false;
    }
    reader->next_word++;
    return true;
}

/* Whether the word is the unit of "64 MiB", as opposed to a name. */
static bool is_unit(const char *word)
{
    static const char *const units[] = { "bytes", "kb", "kib", "mb", "mib", "gb", "gib" };

    for (size_t i = 0; word != NULL && i < COUNT_OF(units); i++)
        if (strcasecmp(word, units[i]) == 0)
            return true;
    return false;
}

bool reader_take_amount(struct reader *reader, const char *what, size_t *amount)
{
    const char *word;

    if (!reader_take(reader, what, &word))
        return false;

    const char *unit = is_unit(reader_peek(reader)) ? reader->words[reader->next_word++] : "";
    AUTO_FREE char *whole = format_string("%s%s", word, unit);

    return word_is_amount(whole, amount) ||
           refuse(&reader->problem, "%s is '%.40s', not a number such as 100, 64K or 2^60", what,
                  word);
}

bool reader_unknown(struct reader *reader, const char *what, const char *word,
                    const struct strings *known)
{
    const char *closest = closest_word(word, known);

    if (closest != NULL)
        refuse(&reader->problem, "'%.40s' is not %s; did you mean '%s'?", word, what, closest);
    else
        refuse(&reader->problem, "'%.40s' is not %s", word, what);
    return false;
}

static bool unknown_constant(struct reader *reader, const char *what, const char *word,
                             enum constant first, enum constant last)
{
    AUTO_STRINGS struct strings known = { 0 };

    for (enum constant constant = first; constant <= last; constant++)
        strings_add(&known, constant_word(constant));
    return reader_unknown(reader, what, word, &known);
}

static bool take_constant(struct reader *reader, const char *what, enum constant first,
                          enum constant last, enum constant *constant)
{
    const char *word;

    return reader_take(reader, what, &word) && (word_is_constant(word, first, last, constant) ||
                                                unknown_constant(reader, what, word, first, last));
}

/* The count of names if it is not among them. */
static unsigned find_name(const struct strings *names, const char *name)
{
    unsigned index = 0;

    while (index < names->count && strcasecmp(names->items[index], name) != 0)
        index++;
    return index;
}

static bool take_allocator(struct reader *reader, unsigned *slot)
{
    const struct strings *names = &reader->scenario->allocator_names;
    const char *word;
    enum constant predefined = ALLOCATOR_NULL;

    if (!reader_take(reader, "the allocator", &word))
        return false;
    if (strcasecmp(word, "null") == 0 ||
        word_is_constant(word, ALLOCATOR_NULL, ALLOCATOR_THREAD, &predefined)) {
        *slot = SLOT_OF(predefined);
        return true;
    }
    *slot = SLOT_FIRST_CREATED + find_name(names, word);
    return *slot < SLOT_FIRST_CREATED + names->count ||
           unknown_constant(reader, "a predefined allocator or one created earlier", word,
                            ALLOCATOR_NULL, ALLOCATOR_THREAD);
}

static bool take_block(struct reader *reader, unsigned *slot)
{
    const struct strings *names = &reader->scenario->block_names;
    const char *word;

    if (!reader_take(reader, "the block", &word))
        return false;
    *slot = strcasecmp(word, "null") == 0 ? BLOCK_NULL : 1 + find_name(names, word);
    return *slot <= names->count ||
           refuse(&reader->problem, "no block has been named '%.40s'", word);
}

static bool is_name(const char *word)
{
    enum constant constant;
    size_t length = 0;

    while (isalnum((unsigned char)word[length]) || word[length] == '_')
        length++;
    return isalpha((unsigned char)word[0]) && word[length] == '\0' && length <= NAME_LENGTH_MAX &&
           strcasecmp(word, "null") != 0 && strcasecmp(word, "default") != 0 &&
           strcasecmp(word, "expect") != 0 && strcasecmp(word, "assume") != 0 && !is_unit(word) &&
           !word_is_constant(word, ALLOCATOR_NULL, ALLOCATOR_THREAD, &constant);
}

bool reader_assign(struct reader *reader, const char *name, struct scenario_step *step)
{
    const bool creates = step->action == ACTION_CREATE;
    struct strings *names =
        creates ? &reader->scenario->allocator_names : &reader->scenario->block_names;
    const unsigned first = creates ? SLOT_FIRST_CREATED : BLOCK_NULL + 1;
    const unsigned limit = (creates ? ALLOCATOR_SLOTS : BLOCK_SLOTS) - first;
    const unsigned index = find_name(names, name);

    if (!is_name(name))
        return refuse(&reader->problem,
                      "'%.40s' cannot be a name: use up to %d letters, digits and underscores, "
                      "and no word of the format",
                      name, NAME_LENGTH_MAX);
    if (index == limit)
        return refuse(&reader->problem, "a scenario has at most %u %s names; reuse one", limit,
                      creates ? "allocator" : "block");
    if (index == names->count)
        strings_add(names, name);
    *(creates ? &step->allocator : &step->block) = first + index;
    return true;
}

static bool take_named_value(struct reader *reader, struct omp_trait *trait)
{
    const enum constant *allowed;
    const size_t count = key_values(trait->key, &allowed);
    AUTO_STRINGS struct strings known = { 0 };
    enum constant value;
    const char *word;

    if (!reader_take(reader, "the trait's value", &word))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (word_is_constant(word, allowed[i], allowed[i], &value)) {
            trait->value = value;
            return true;
        }
        strings_add(&known, constant_word(allowed[i]));
    }
    return reader_unknown(reader, "a value of that trait", word, &known);
}

static bool take_trait_value(struct reader *reader, struct omp_trait *trait)
{
    unsigned slot = SLOT_NULL;

    *trait = (struct omp_trait)NAMED(trait->key, VALUE_DEFAULT);
    if (trait->key != KEY_FB_DATA &&
        (reader_accept(reader, "default") || reader_accept(reader, "omp_atv_default")))
        return true;
    if (!key_takes_number(trait->key))
        return take_named_value(reader, trait);
    *trait = trait_of(trait->key, 0);
    if (trait->key != KEY_FB_DATA)
        return reader_take_amount(reader, constant_word(trait->key), &trait->value) &&
               (trait->value != SIZE_MAX ||
                refuse(&reader->problem, "SIZE_MAX is omp_atv_default: write 'default'"));
    if (!take_allocator(reader, &slot))
        return false;
    trait->value = slot;
    return slot != SLOT_NULL || refuse(&reader->problem, "fb_data cannot be the null allocator");
}

static bool take_recipe(struct reader *reader, struct recipe *recipe)
{
    if (!take_constant(reader, "a memory space", SPACE_DEFAULT, SPACE_NULL, &recipe->space))
        return false;
    while (reader_peek(reader) != NULL) {
        struct omp_trait trait = { 0 };

        if (!take_constant(reader, "a trait", KEY_SYNC_HINT, KEY_PART_SIZE, &trait.key))
            return false;
        if (traits_find(&recipe->traits, trait.key))
            return refuse(&reader->problem, "%s is given twice", constant_word(trait.key));
        if (!reader_accept(reader, "="))
            return refuse(&reader->problem, "write %s=VALUE", constant_word(trait.key));
        if (!take_trait_value(reader, &trait))
            return false;
        traits_add(&recipe->traits, trait);
    }
    return true;
}

static bool at_expectation(const struct reader *reader)
{
    return next_is(reader, "expect") || next_is(reader, "assume");
}

/* The allocator that a block goes back to may be named, but only as the one that was asked. */
static bool take_releasing_allocator(struct reader *reader, unsigned block,
                                     struct scenario_step *step)
{
    unsigned slot = SLOT_NULL;

    if (reader_peek(reader) == NULL || at_expectation(reader))
        return true;
    if (!take_allocator(reader, &slot))
        return false;
    if (block == BLOCK_NULL) {
        if (step->action == ACTION_FREE)
            step->allocator = slot;
        return true;
    }
    step->anonymous = slot == SLOT_NULL;
    return step->anonymous || (reader->legality.blocks[block].owners & SLOT_BIT(slot)) ||
           refuse(&reader->problem, "the block was not asked from that allocator");
}

static bool take_expectation(struct reader *reader, struct expectation *expectation)
{
    const bool assumed = next_is(reader, "assume");

    reader->next_word++;
    if (!assumed && reader_accept(reader, "aligned"))
        return reader_take_amount(reader, "the alignment", &expectation->alignment) &&
               (expectation->alignment > 0 || refuse(&reader->problem, "the alignment is 0"));
    if (expectation->outcome != OUTCOME_ANY)
        return refuse(&reader->problem, "a step can have only one outcome");
    expectation->assumed = assumed;
    for (enum request_outcome outcome = OUTCOME_BLOCK;
         outcome <= (assumed ? OUTCOME_NULL : OUTCOME_ABORT); outcome++) {
        if (reader_accept(reader, outcome_word(outcome))) {
            expectation->outcome = outcome;
            return true;
        }
    }
    return refuse(&reader->problem, assumed ? "assume takes block or null"
                                            : "expect takes block, null, abort or aligned N");
}

static bool take_request(struct reader *reader, struct scenario_step *step)
{
    const bool resizes = step->args.routine == ROUTINE_REALLOC;

    if ((resizes && !take_block(reader, &step->source)) ||
        (routine_is_aligned(step->args.routine) &&
         !reader_take_amount(reader, "the alignment", &step->args.alignment)) ||
        (routine_zeroes(step->args.routine) &&
         !reader_take_amount(reader, "the count", &step->args.count)) ||
        !reader_take_amount(reader, "the size", &step->args.size) ||
        !take_allocator(reader, &step->allocator) ||
        (resizes && !take_releasing_allocator(reader, step->source, step)))
        return false;
    while (at_expectation(reader))
        if (!take_expectation(reader, &step->expectation))
            return false;
    return true;
}

bool reader_take_arguments(struct reader *reader, struct scenario_step *step)
{
    const char *word;

    if (step->action == ACTION_REQUEST)
        return take_request(reader, step);
    if (action_opens(step->action))
        return reader_take_amount(reader, "the count", &step->count);
    switch (step->action) {
    case ACTION_CREATE:
        return take_recipe(reader, &step->recipe);
    case ACTION_FREE:
        return take_block(reader, &step->block) &&
               take_releasing_allocator(reader, step->block, step);
    case ACTION_DESTROY:
    case ACTION_SET_DEFAULT:
        return take_allocator(reader, &step->allocator);
    case ACTION_FAIL:
        return reader_take(reader, "the fault point", &word) &&
               fault_parse(word, 1, &step->fault, &reader->problem);
    default:
        return true;
    }
}

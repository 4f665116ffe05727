#include "harness/subject/c_constants.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct c_reader {
    const char *at;
    struct c_constants *constants;
    bool within_line; /* In a directive, where a line's end is the end. */
    unsigned depth;
};

/* Also joins continued lines, and empties string literals, which may hold anything. */
static void blank_out_comments(char *text)
{
    for (char *at = text; *at != '\0';) {
        size_t length = 0;

        if (starts_with(at, "/*")) {
            const char *end = strstr(at + 2, "*/");
            length = end ? (size_t)(end - at) + 2 : strlen(at);
        } else if (starts_with(at, "//")) {
            length = strcspn(at, "\r\n");
        } else if (*at == '\\' && (at[1] == '\n' || at[1] == '\r')) {
            length = starts_with(at + 1, "\r\n") ? 3 : 2;
        } else if (*at == '"') {
            length = 1 + strcspn(at + 1, "\"\r\n");
            length += at[length] == '"';
        }
        memset(at, ' ', length);
        at += length ? length : 1;
    }
}

static size_t word_length(const char *at)
{
    size_t length = 0;

    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    return length;
}

static void skip_blanks(struct c_reader *reader)
{
    reader->at += strspn(reader->at, reader->within_line ? " \t" : " \t\r\n\f\v");
}

static bool take(struct c_reader *reader, const char *token)
{
    skip_blanks(reader);
    if (!starts_with(reader->at, token) ||
        (isalpha((unsigned char)*token) && word_length(reader->at) != strlen(token)))
        return false;
    reader->at += strlen(token);
    return true;
}

static struct c_constant *find(const struct c_constants *constants, const char *name, size_t length)
{
    for (size_t i = 0; i < constants->count; i++)
        if (constants->items[i].length == length &&
            strncasecmp(constants->items[i].name, name, length) == 0)
            return &constants->items[i];
    return NULL;
}

const struct c_constant *c_constants_find(const struct c_constants *constants, const char *name)
{
    return find(constants, name, strlen(name));
}

static void define(struct c_constants *constants, const char *name, uintptr_t value)
{
    struct c_constant *known = find(constants, name, word_length(name));

    if (known != NULL)
        known->conflicting |= known->value != value;
    else
        *APPEND(constants->items, constants->count) =
            (struct c_constant){ .name = name, .length = word_length(name), .value = value };
}

/* A cast is words in parentheses that name no value. All casts are taken to be to a full word. */
static bool take_cast(struct c_reader *reader)
{
    struct c_reader ahead = *reader;

    if (!take(&ahead, "("))
        return false;
    do {
        skip_blanks(&ahead);

        const size_t length = word_length(ahead.at);
        if (length == 0 || isdigit((unsigned char)*ahead.at) ||
            find(ahead.constants, ahead.at, length))
            return false;
        ahead.at += length;
        take(&ahead, "*");
    } while (!take(&ahead, ")"));
    *reader = ahead;
    return true;
}

static bool read_word(struct c_reader *reader, uintptr_t *value)
{
    const char *word = reader->at;
    const size_t length = word_length(word);

    reader->at += length;
    if (isdigit((unsigned char)*word)) {
        char *end = NULL;

        *value = (uintptr_t)strtoull(word, &end, 0);
        return end + strspn(end, "uUlL") == reader->at;
    }

    const struct c_constant *known = find(reader->constants, word, length);
    *value = known ? known->value : 0;
    return known != NULL && !known->conflicting;
}

static bool read_expression(struct c_reader *reader, uintptr_t *value);

static bool read_operand(struct c_reader *reader, uintptr_t *value)
{
    bool read = false;

    if (reader->depth == C_NESTING_MAX)
        return false;
    reader->depth++;
    if (take(reader, "-")) {
        read = read_operand(reader, value);
        *value = -*value;
    } else if (take(reader, "~")) {
        read = read_operand(reader, value);
        *value = ~*value;
    } else if (take(reader, "+") || take_cast(reader)) {
        read = read_operand(reader, value);
    } else if (take(reader, "(")) {
        read = read_expression(reader, value) && take(reader, ")");
    } else {
        read = read_word(reader, value);
    }
    reader->depth--;
    return read;
}

static bool read_sum(struct c_reader *reader, uintptr_t *value)
{
    bool read = read_operand(reader, value);

    /* The sign is left to the next operand. */
    for (skip_blanks(reader); read && (*reader->at == '+' || *reader->at == '-');
         skip_blanks(reader)) {
        uintptr_t term = 0;

        read = read_operand(reader, &term);
        *value += term;
    }
    return read;
}

static bool read_expression(struct c_reader *reader, uintptr_t *value)
{
    uintptr_t shift = 0;

    if (!read_sum(reader, value))
        return false;
    if (take(reader, "<<") && (!read_sum(reader, &shift) || shift >= sizeof *value * CHAR_BIT))
        return false;
    *value <<= shift;
    return true;
}

/* An expression counts only if all of it was understood. */
static bool read_value(struct c_reader *reader, uintptr_t *value)
{
    *value = 0;
    if (!read_expression(reader, value))
        return false;
    skip_blanks(reader);
    return strchr(",;}#\r\n", *reader->at) != NULL;
}

static void read_directive(struct c_reader *reader)
{
    reader->within_line = true;
    if (take(reader, "define")) {
        skip_blanks(reader);

        const char *name = reader->at;
        uintptr_t value = 0;
        reader->at += word_length(name);
        if (reader->at != name && *reader->at != '(' && read_value(reader, &value))
            define(reader->constants, name, value);
    }
    reader->at += strcspn(reader->at, "\r\n");
    reader->within_line = false;
}

struct enumeration {
    enum { OUTSIDE, BEFORE_BRACE, BEFORE_NAME, AFTER_NAME } place;
    uintptr_t next;
    bool next_is_known;
};

static void read_name(struct c_reader *reader, struct enumeration *enumeration)
{
    const char *name = reader->at;
    const bool is_enumerator = enumeration->place == BEFORE_NAME;
    uintptr_t value = enumeration->next;
    bool known = is_enumerator && enumeration->next_is_known;

    reader->at += word_length(name);
    skip_blanks(reader);
    if (is_enumerator) /* Attributes come between the name and its value. */
        reader->at += strcspn(reader->at, "=,}#");
    if (take(reader, "="))
        known = read_value(reader, &value);
    if (known)
        define(reader->constants, name, value);
    if (is_enumerator)
        *enumeration = (struct enumeration){ AFTER_NAME, value + 1, known };
}

static void read_punctuation(struct c_reader *reader, struct enumeration *enumeration)
{
    const char mark = *reader->at++;

    if (mark == '{' && enumeration->place == BEFORE_BRACE)
        *enumeration = (struct enumeration){ BEFORE_NAME, 0, true };
    else if (mark == ',' && enumeration->place == AFTER_NAME)
        enumeration->place = BEFORE_NAME;
    else if (mark == '}' || mark == ';')
        enumeration->place = OUTSIDE;
}

bool c_constants_read(char *text, struct c_constants *constants)
{
    static const char *const all_ones[] = { "UINTPTR_MAX", "__UINTPTR_MAX__", "SIZE_MAX",
                                            "ULONG_MAX" };
    struct c_reader reader = { .at = text, .constants = constants };
    struct enumeration enumeration = { .place = OUTSIDE };

    *constants = (struct c_constants){ 0 };
    for (size_t i = 0; i < COUNT_OF(all_ones); i++)
        define(constants, all_ones[i], UINTPTR_MAX);
    blank_out_comments(text);

    for (skip_blanks(&reader); *reader.at != '\0'; skip_blanks(&reader)) {
        if (constants->count > C_CONSTANTS_MAX)
            return false;
        if (take(&reader, "#"))
            read_directive(&reader);
        else if (take(&reader, "enum"))
            enumeration.place = BEFORE_BRACE;
        else if (word_length(reader.at) > 0)
            read_name(&reader, &enumeration);
        else
            read_punctuation(&reader, &enumeration);
    }
    return true;
}

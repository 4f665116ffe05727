#include "harness/base/number.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { FRACTION_DIGITS_MAX = 6 };

static const char unit_letters[] = "KMGT";

/* Returns what follows the digits, or NULL if there are none or too many. */
static const char *read_digits(const char *at, uint64_t *value)
{
    if (!isdigit((unsigned char)*at))
        return NULL;
    for (*value = 0; isdigit((unsigned char)*at); at++)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, *at - '0', value))
            return NULL;
    return at;
}

bool parse_count(const char *string, uint64_t *count)
{
    const char *rest = read_digits(string, count);

    return rest != NULL && *rest == '\0';
}

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t");
}

/* The bytes in one unit, or 0 if it is none. */
static uint64_t read_unit(const char *at)
{
    const char *letter = *at ? strchr(unit_letters, toupper((unsigned char)*at)) : NULL;
    uint64_t unit = 1;

    if (letter != NULL) {
        unit <<= 10 * (letter - unit_letters + 1);
        at += tolower((unsigned char)at[1]) == 'i' ? 2 : 1;
    }
    if (letter == NULL && strncasecmp(at, "bytes", 5) == 0)
        at += 5;
    else if (tolower((unsigned char)*at) == 'b')
        at++;
    return *skip_blanks(at) == '\0' ? unit : 0;
}

bool parse_size(const char *string, size_t *size)
{
    uint64_t whole = 0;
    uint64_t numerator = 0;
    uint64_t denominator = 1;
    const char *at = read_digits(skip_blanks(string), &whole);

    if (at != NULL && *at == '.') {
        const char *digits = at + 1;

        at = read_digits(digits, &numerator);
        if (at == NULL || at - digits > FRACTION_DIGITS_MAX)
            return false;
        for (; digits < at; digits++)
            denominator *= 10;
    }

    const uint64_t unit = at ? read_unit(skip_blanks(at)) : 0;
    if (unit == 0 || (unit == 1 && denominator > 1))
        return false;
    return !__builtin_mul_overflow(whole, unit, &whole) &&
           !__builtin_add_overflow(whole, numerator * unit / denominator, size);
}

uint64_t number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);

    return found != NULL ? strtoull(found + strlen(label), NULL, 10) : 0;
}

struct size_text size_text(size_t size)
{
    static const char *const units[] = { "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
    struct size_text result;

    if (size < KIB) {
        snprintf(result.text, sizeof result.text, "%zu byte%s", size, size == 1 ? "" : "s");
        return result;
    }

    size_t unit = 0;
    while (size >> (10 * (unit + 1)) >= KIB)
        unit++;
    const size_t scale = (size_t)1 << (10 * (unit + 1));
    snprintf(result.text, sizeof result.text, "%.*f %s", size % scale ? 1 : 0,
             (double)size / (double)scale, units[unit]);
    return result;
}

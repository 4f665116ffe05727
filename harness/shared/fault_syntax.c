#include "harness/shared/fault_syntax.h"

#include "harness/shared/points.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { WHEN_MAX = 64, DECIMALS_MAX = 15 };

/* Copies in lower case without outer blanks. False if it does not fit. */
static bool copy_word(char *word, size_t room, const char *start, const char *end)
{
    static const char blanks[] = " \t\r\n";

    while (start < end && strchr(blanks, *start) != NULL)
        start++;
    while (start < end && strchr(blanks, end[-1]) != NULL)
        end--;
    if ((size_t)(end - start) >= room)
        return false;
    for (; start < end; start++)
        *word++ = *start >= 'A' && *start <= 'Z' ? (char)(*start - 'A' + 'a') : *start;
    *word = '\0';
    return true;
}

static bool read_number(const char **text, uint64_t *number)
{
    char *end;

    if (!isdigit((unsigned char)**text))
        return false;
    errno = 0;
    *number = strtoull(*text, &end, 10);
    *text = end;
    return errno == 0;
}

/* Not with strtod, which follows the program's locale. */
static bool read_chance(const char *text, uint64_t whole, struct fault *fault)
{
    double digits = (double)whole;
    double scale = 100;

    if (*text == '.') {
        for (int count = 0; isdigit((unsigned char)*++text) && count < DECIMALS_MAX; count++) {
            digits = digits * 10 + (*text - '0');
            scale *= 10;
        }
    }
    fault->when = FAULT_BY_CHANCE;
    fault->chance = digits / scale;
    if (*text++ != '%' || fault->chance > 1)
        return false;
    if (*text == '@') {
        text++;
        if (!read_number(&text, &fault->seed))
            return false;
    }
    return *text == '\0';
}

static bool read_when(const char *text, struct fault *fault)
{
    uint64_t number;

    if (strcmp(text, "always") == 0)
        text = "1+";
    else if (strcmp(text, "once") == 0)
        text = "1";

    if (!read_number(&text, &number))
        return false;
    if (*text == '.' || *text == '%')
        return read_chance(text, number, fault);

    fault->call = number;
    fault->when = *text == '+' ? FAULT_FROM_CALL : FAULT_AT_CALL;
    return number > 0 && text[*text == '+'] == '\0';
}

enum fault_syntax fault_read(const char *text, uint64_t seed, struct fault *fault)
{
    const char *colon = strchrnul(text, ':');
    char when[WHEN_MAX] = "always";

    *fault = (struct fault){ .seed = seed };
    if (!copy_word(fault->pattern, sizeof(fault->pattern), text, colon) ||
        !point_pattern_is_known(fault->pattern))
        return FAULT_UNKNOWN_POINT;
    if (*colon != '\0' && !copy_word(when, sizeof(when), colon + 1, colon + strlen(colon)))
        return FAULT_BAD_WHEN;
    return read_when(when, fault) ? FAULT_WELL_FORMED : FAULT_BAD_WHEN;
}

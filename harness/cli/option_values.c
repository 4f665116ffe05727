/* The common kinds of option value. */
#include "harness/base/number.h"
#include "harness/cli/command.h"

#include <stdlib.h>

enum { POSITIVE_MAX = 1000000, SECONDS_MAX = 1000000 };

bool read_flag(const char *value, void *field, char **error)
{
    (void)value, (void)error;
    *(bool *)field = true;
    return true;
}

bool read_string(const char *value, void *field, char **error)
{
    *(const char **)field = value;
    return *value != '\0' || refuse(error, "the value is empty");
}

bool read_strings(const char *value, void *field, char **error)
{
    strings_add(field, value);
    return *value != '\0' || refuse(error, "the value is empty");
}

bool read_number(const char *value, void *field, char **error)
{
    return parse_count(value, field) ||
           refuse(error, "'%s' is not a whole number from 0 to 2^64 - 1", value);
}

bool read_positive(const char *value, void *field, char **error)
{
    uint64_t number = 0;

    if (!parse_count(value, &number) || number == 0 || number > POSITIVE_MAX)
        return refuse(error, "'%s' is not a whole number from 1 to %d", value, POSITIVE_MAX);
    *(unsigned *)field = (unsigned)number;
    return true;
}

bool read_seconds(const char *value, void *field, char **error)
{
    char *end = NULL;
    const double seconds = strtod(value, &end);

    if (*end == 's')
        end++;
    if (*end != '\0' || !(seconds > 0 && seconds <= SECONDS_MAX))
        return refuse(error, "'%s' is not a number of seconds above 0 and up to %d", value,
                      SECONDS_MAX);
    *(double *)field = seconds;
    return true;
}

bool read_size(const char *value, void *field, char **error)
{
    return parse_size(value, field) ||
           refuse(error, "'%s' is not a size such as 4096, 64M or 1.5GiB", value);
}

/* A header that is accepted defines every constant of OpenMP 5.0. */
#include "harness/subject/profile.h"
#include "suites/fuzz/target.h"

PARSER_TARGET
{
    static const struct profile nothing_exported;
    struct profile profile;
    char *error = NULL;

    if (profile_from_header(text, &nothing_exported, &profile, &error))
        for (enum constant constant = 0; constant < CONSTANT_COUNT; constant++)
            REQUIRE(profile.defined[constant] || !constant_is_required(constant));
    free(error);
}

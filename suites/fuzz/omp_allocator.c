/* The reference's reader of OMP_ALLOCATOR. */
#include "allocator/env_value.h"
#include "suites/fuzz/target.h"

PARSER_TARGET
{
    struct env_value value;

    if (env_value_parse(text, &value) == NULL)
        REQUIRE(value.trait_count <= ENV_VALUE_TRAITS_MAX);
}

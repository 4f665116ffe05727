/* A fault that is accepted is printed as text that means the same. */
#include "harness/launch/fault_text.h"
#include "suites/fuzz/target.h"

#include <string.h>

PARSER_TARGET
{
    struct fault fault;
    struct fault again;
    char *error = NULL;

    if (fault_parse(text, 1, &fault, &error)) {
        char *printed = fault_format(&fault);

        REQUIRE(fault_parse(printed, 2, &again, &error));
        REQUIRE(strcmp(again.pattern, fault.pattern) == 0 && again.when == fault.when);
        REQUIRE(fault.when == FAULT_BY_CHANCE ? again.seed == fault.seed
                                              : again.call == fault.call);
        free(printed);
    }
    free(error);
}

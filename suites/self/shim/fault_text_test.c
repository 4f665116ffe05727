#include "harness/launch/fault_text.h"
#include "harness/shared/random.h"
#include "suites/self/unit.h"

#include <stdlib.h>
#include <string.h>

/* The fault as it is written back, or the complaint. */
static char *read_back(const char *text)
{
    struct fault fault;
    char *error = NULL;

    return fault_parse(text, 9, &fault, &error) ? fault_format(&fault) : error;
}

UNIT_TEST(every_form_is_read)
{
    static const char *const forms[][2] = {
        { "malloc", "malloc:1+" },
        { "malloc:always", "malloc:1+" },
        { "mmap:once", "mmap:1" },
        { " Memkind/HBW : 12+\r\n", "memkind/hbw:12+" },
        { "memkind/hbw*:3", "memkind/hbw*:3" },
        { "memory:10%", "memory:10%@9" },
        { "gpu/*:0.25%@18446744073709551615", "gpu/*:0.25%@18446744073709551615" },
    };

    for (size_t i = 0; i < COUNT_OF(forms); i++)
        CU_ASSERT_STRING_EQUAL(read_back(forms[i][0]), forms[i][1]);
}

UNIT_TEST(a_bad_when_is_refused)
{
    static const char *const whens[] = {
        "", "0", "-1", "1++", "1.5", "101%", "5%@", "5%x", "soon", "1:2", "18446744073709551616",
    };

    for (size_t i = 0; i < COUNT_OF(whens); i++)
        CU_ASSERT(starts_with(read_back(format_string("malloc:%s", whens[i])), "cannot tell when"));
}

UNIT_TEST(an_unknown_point_gets_advice)
{
    CU_ASSERT_STRING_EQUAL(read_back("maloc:3"),
                           "unknown fault point 'maloc': did you mean 'malloc'?");
    CU_ASSERT(ends_with(read_back("hbw"), "'memkind/hbw'?"));
    CU_ASSERT(ends_with(read_back("memkind"), "'memkind/*'?"));
    CU_ASSERT_PTR_NOT_NULL(strstr(read_back("quicksilver*"), "the points are"));
    CU_ASSERT_PTR_NOT_NULL(strstr(read_back("quicksilver*"), "numa_available"));
    CU_ASSERT(starts_with(read_back(""), "unknown fault point ''"));
    CU_ASSERT(starts_with(read_back(format_string("%0500d", 1)), "unknown fault point '000"));
}

UNIT_TEST(whatever_is_read_can_be_written_and_read_again)
{
    static const char alphabet[] = "0123456789+%@.: ";
    const struct strings points = fault_point_names();
    struct random random = { 1 };
    size_t accepted = 0;

    for (int round = 0; round < 5000; round++) {
        char when[8] = "";
        struct fault fault;
        char *error = NULL;

        for (size_t length = random_below(&random, sizeof(when)); length > 0; length--)
            when[length - 1] = alphabet[random_below(&random, strlen(alphabet))];
        char *text =
            format_string("%s:%s", points.items[random_below(&random, points.count)], when);
        if (fault_parse(text, 0, &fault, &error)) {
            CU_ASSERT_STRING_EQUAL(read_back(fault_format(&fault)), fault_format(&fault));
            accepted++;
        }
    }
    CU_ASSERT(accepted > 500);
}

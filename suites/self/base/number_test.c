#include "harness/base/number.h"
#include "harness/base/status.h"
#include "harness/shared/random.h"
#include "suites/self/unit.h"

#include <stdio.h>

static bool reads_as(const char *string, size_t expected)
{
    size_t size = 0;

    return parse_size(string, &size) && size == expected;
}

UNIT_TEST(sizes_are_read_in_every_spelling)
{
    static const char *const spellings[] = { "64M",      "64MiB",     "64 mb",
                                             "64m",      " 64\tMIB ", "65536k",
                                             "0.0625G",  "67108864",  "67108864 bytes",
                                             "67108864B" };

    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        CU_ASSERT(reads_as(spellings[i], 64 * MIB));
    CU_ASSERT(reads_as("1.5G", 1536 * MIB));
    CU_ASSERT(reads_as("0", 0));
    CU_ASSERT(reads_as("18446744073709551615", SIZE_MAX));
}

UNIT_TEST(unsound_sizes_are_refused)
{
    static const char *const unsound[] = { "",          "M",         "-1",   "1.5",
                                           "1.M",       ".5M",       "1,5G", "64X",
                                           "64 M M",    "0x10",      "1e3",  "18446744073709551616",
                                           "16777216T", "1.1234567G" };
    size_t size = 0;

    for (size_t i = 0; i < COUNT_OF(unsound); i++)
        CU_ASSERT_FALSE(parse_size(unsound[i], &size));
}

UNIT_TEST(a_printed_size_reads_back_to_within_its_rounding)
{
    struct random random = { 1 };

    for (int round = 0; round < 2000; round++) {
        const size_t size = random_next(&random) >> (14 + random_below(&random, 50));
        size_t read = 0;

        if (size != 1)
            CU_ASSERT(parse_size(size_text(size).text, &read) &&
                      (read > size ? read - size : size - read) <= size / 20);
    }
    CU_ASSERT_STRING_EQUAL(size_text(1).text, "1 byte");
    CU_ASSERT_STRING_EQUAL(size_text(64 * MIB).text, "64 MiB");
    CU_ASSERT_STRING_EQUAL(size_text(SIZE_MAX).text, "16.0 EiB");
}

UNIT_TEST(counts_are_digits_alone)
{
    uint64_t count = 0;

    CU_ASSERT(parse_count("007", &count) && count == 7);
    CU_ASSERT_FALSE(parse_count("7 ", &count));
    CU_ASSERT_FALSE(parse_count("+7", &count));
    CU_ASSERT_FALSE(parse_count("99999999999999999999", &count));
}

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/shared/random.h"
#include "harness/subject/c_constants.h"
#include "harness/subject/profile.h"
#include "suites/self/unit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define UNKNOWN ((uintptr_t)0xdead)

static uintptr_t value_of_x(const char *code)
{
    char *copy = xstrdup(code);
    struct c_constants constants;
    const struct c_constant *x =
        c_constants_read(copy, &constants) ? c_constants_find(&constants, "x") : NULL;
    const uintptr_t value = x && !x->conflicting ? x->value : UNKNOWN;

    free(constants.items);
    free(copy);
    return value;
}

UNIT_TEST(constants_are_read_however_they_are_defined)
{
    CU_ASSERT_EQUAL(value_of_x("typedef enum e ATTRIBUTE { a = -12, b, x } e;"), (uintptr_t)-10);
    CU_ASSERT_EQUAL(value_of_x("enum { a, /* x = 7, */ X, // x = 8\r\n };"), 1);
    CU_ASSERT_EQUAL(value_of_x("enum { a = 5, x DEPRECATED = a };"), 5);
    CU_ASSERT_EQUAL(value_of_x("enum { a = 2,\n#if 1\n x\n#endif\n };"), 3);
    CU_ASSERT_EQUAL(value_of_x("enum { x = (unsigned long) -1 };"), UINTPTR_MAX);
    CU_ASSERT_EQUAL(value_of_x("#  define x \\\n ((handle_t *)(0x10UL + 1 - 2))\n"), 15);
    CU_ASSERT_EQUAL(value_of_x("static const int x = ~0 << 4;"), UINTPTR_MAX << 4);
    CU_ASSERT_EQUAL(value_of_x("enum { x = __UINTPTR_MAX__ }; const char *s = \"x = 1;\";"),
                    UINTPTR_MAX);
}

UNIT_TEST(what_is_not_understood_is_not_guessed)
{
    CU_ASSERT_EQUAL(value_of_x("extern const int x;"), UNKNOWN);
    CU_ASSERT_EQUAL(value_of_x("enum { x = 2 * 3 };"), UNKNOWN);
    CU_ASSERT_EQUAL(value_of_x("enum { a = sizeof(int), x };"), UNKNOWN);
    CU_ASSERT_EQUAL(value_of_x("#define x(a) 1\n"), UNKNOWN);
    CU_ASSERT_EQUAL(value_of_x("#if A\n#define x 1\n#else\n#define x 2\n#endif\n"), UNKNOWN);
    CU_ASSERT_EQUAL(
        value_of_x("#define x ((((((((((((((((((((((((((((((((1))))))))))))))))))))))))))))))))"),
        UNKNOWN);
}

static struct text header_with_random_numbers(struct random *random, struct profile *profile)
{
    static const char *const forms[] = { "enum { %s = %" PRIuPTR " };\r\n",
                                         "#define\t%s (%" PRIuPTR "U)\n",
                                         "static const handle %s = (handle)%#" PRIxPTR
                                         "; /* = 1 */\n" };
    struct text header = { 0 };

    for (enum constant constant = 0; constant < CONSTANT_COUNT; constant++) {
        profile->value[constant] = random_next(random) >> random_below(random, 64);
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        text_printf(&header, forms[random_below(random, COUNT_OF(forms))], constant_name(constant),
                    profile->value[constant]);
    }
    return header;
}

UNIT_TEST(any_numbering_is_read_back_and_damage_does_no_harm)
{
    static const char damage[] = "(){}=,;#\"/*\\\n-~0";
    const struct profile none = { 0 };
    struct random random = { 4 };

    for (int round = 0; round < 100; round++) {
        struct profile written;
        struct profile read;
        struct text header = header_with_random_numbers(&random, &written);
        char *error = NULL;

        CU_ASSERT(profile_from_header(header.bytes, &none, &read, &error));
        CU_ASSERT(memcmp(read.value, written.value, sizeof read.value) == 0);

        for (int hit = 0; hit < 10; hit++)
            header.bytes[random_below(&random, header.length)] =
                damage[random_below(&random, sizeof damage)];
        CU_ASSERT(profile_from_header(header.bytes, &none, &read, &error) || strstr(error, "omp_"));
        free(error);
        text_free(&header);
    }
}

UNIT_TEST(a_header_with_too_many_constants_is_refused)
{
    const struct profile none = { 0 };
    struct profile read;
    struct text header = { 0 };
    char *error = NULL;

    for (int i = 0; i <= C_CONSTANTS_MAX; i++)
        text_printf(&header, "#define c%d 1\n", i);
    CU_ASSERT(!profile_from_header(header.bytes, &none, &read, &error) &&
              strstr(error, "more than"));
    free(error);
    text_free(&header);
}

/* The grammar of OMP_ALLOCATOR. */
#include "harness/shared/random.h"
#include "suites/self/allocator/fixture.h"

#include <ctype.h>
#include <stdio.h>

static struct env_value value;

static bool parses(const char *text)
{
    memset(&value, 0xff, sizeof value);
    return machine->env_value_parse(text, &value) == NULL;
}

UNIT_TEST(every_predefined_name_is_known)
{
    static const char *const names[] = { "default", "large_cap", "const", "high_bw",
                                         "low_lat", "cgroup",    "pteam", "thread" };
    static const space_handle spaces[] = { 99, 1, 2, 3, 4 };
    char text[64];

    load_reference();
    for (size_t i = 0; i < COUNT(names); i++) {
        snprintf(text, sizeof text, "omp_%s_mem_alloc", names[i]);
        CU_ASSERT(parses(text) && value.predefined == i + 1);
        snprintf(text, sizeof text, "omp_%s_mem_space", names[i]);
        CU_ASSERT(parses(text) == (i < COUNT(spaces)));
        if (i < COUNT(spaces))
            CU_ASSERT(value.space == spaces[i] && value.predefined == 0 && value.trait_count == 0);
    }
}

static const struct spelling {
    const char *key, *value;
    struct alloctrait trait;
} spellings[] = {
    { "sync_hint", "contended", { 1, 3 } },
    { "sync_hint", "uncontended", { 1, 4 } },
    { "sync_hint", "serialized", { 1, 5 } },
    { "sync_hint", "sequential", { 1, 5 } },
    { "sync_hint", "private", { 1, 6 } },
    { "alignment", "4096", { 2, 4096 } },
    { "access", "all", { 3, 19 } },
    { "access", "memspace", { 3, 22 } },
    { "access", "device", { 3, 7 } },
    { "access", "cgroup", { 3, 10 } },
    { "access", "pteam", { 3, 9 } },
    { "access", "thread", { 3, 8 } },
    { "pool_size", "18446744073709551614", { 4, UINTPTR_MAX - 1 } },
    { "pool_size", "0123456789", { 4, 123456789 } },
    { "fallback", "default_mem_fb", { 5, 11 } },
    { "fallback", "null_fb", { 5, 12 } },
    { "fallback", "abort_fb", { 5, 13 } },
    { "fallback", "allocator_fb", { 5, 14 } },
    { "fb_data", "omp_low_lat_mem_alloc", { 6, 5 } },
    { "pinned", "true", { 7, 1 } },
    { "pinned", "false", { 7, 0 } },
    { "partition", "environment", { 8, 15 } },
    { "partition", "nearest", { 8, 16 } },
    { "partition", "blocked", { 8, 17 } },
    { "partition", "interleaved", { 8, 18 } },
    { "pin_device", "0", { 9, 0 } },
    { "preferred_device", "2", { 10, 2 } },
    { "target_access", "single", { 12, 20 } },
    { "target_access", "multiple", { 12, 21 } },
    { "atomic_scope", "all", { 13, 19 } },
    { "part_size", "8192", { 14, 8192 } },
    { "ompact_huge_pages", "true", { 1001, 1 } },
    { "ompact_placement", "verified", { 1002, 1001 } },
    { "ompact_placement", "preferred", { 1002, 1002 } },
    { "ompact_placement", "bound", { 1002, 1003 } },
};

static bool has_key(const struct alloctrait *traits, size_t count, int key)
{
    for (size_t i = 0; i < count; i++)
        if (traits[i].key == key)
            return true;
    return false;
}

UNIT_TEST(any_traits_in_any_order_case_and_spacing_read_the_same)
{
    static const char *const blanks[] = { "", "", " ", "\t ", "\r\n" };
    struct random random = { 1 };

    load_reference();
    for (size_t round = 0; round < 300; round++) {
        struct alloctrait expected[ENV_VALUE_TRAITS_MAX];
        const char *blank = blanks[round % COUNT(blanks)];
        char text[1024];
        size_t count = 0;
        char *end = text + sprintf(text, "%somp_const_mem_space%s", blank, blank);

        for (size_t draw = 0; draw <= round; draw++) {
            const struct spelling *next = &spellings[random_below(&random, COUNT(spellings))];
            if (has_key(expected, count, next->trait.key))
                continue;
            end += sprintf(end, "%c%s%s%s=%s%s%s", count == 0 ? ':' : ',', blank, next->key, blank,
                           blank, next->value, blank);
            expected[count++] = next->trait;
        }
        for (char *letter = text; letter < end; letter++)
            *letter = (char)(random_below(&random, 2) ? toupper(*letter) : *letter);

        CU_ASSERT_FATAL(parses(text) && value.space == 2 && value.trait_count == count);
        for (size_t i = 0; i < count; i++)
            CU_ASSERT(value.traits[i].key == expected[i].key &&
                      value.traits[i].value == expected[i].value);
    }
}

UNIT_TEST(each_mistake_is_named)
{
    static const char *const mistakes[][2] = {
        { " ", "starts with neither" },
        { "omp_default_mem", "starts with neither" },
        { "omp_default_mem_allocs", "starts with neither" },
        { "xmp_default_mem_alloc", "starts with neither" },
        { "omp?default?mem?alloc", "starts with neither" },
        { "omp_default_mem_alloc x", "more after its end" },
        { "omp_default_mem_space,pinned=true", "more after its end" },
        { "omp_default_mem_space:pinned=true:access=all", "more after its end" },
        { "omp_default_mem_space:", "name is unknown" },
        { "omp_default_mem_space:pinned=true,", "name is unknown" },
        { "omp_default_mem_space:pinned", "no '='" },
        { "omp_default_mem_space:pinned=yes", "value is unknown" },
        { "omp_default_mem_space:pinned=true,access=all,pinned=true", "twice" },
        { "omp_default_mem_space:access=all,pinned=true,pinned=true", "twice" },
        { "omp_default_mem_space:fb_data=omp_default_mem_space", "predefined allocator" },
        { "omp_default_mem_space:pool_size=", "whole number" },
        { "omp_default_mem_space:pool_size=-1", "whole number" },
        { "omp_default_mem_space:pool_size=64M", "whole number" },
        { "omp_default_mem_space:pool_size=18446744073709551616", "whole number" },
        { "omp_default_mem_space:pool_size=100000000000000000000", "whole number" },
    };

    load_reference();
    for (size_t i = 0; i < COUNT(mistakes); i++) {
        const char *problem = machine->env_value_parse(mistakes[i][0], &value);

        CU_ASSERT(problem != NULL && strstr(problem, mistakes[i][1]) != NULL);
    }
}

/* The text format: what it reads, what it refuses, and that printing loses nothing. */
#include "harness/scenario/format/format.h"
#include "harness/scenario/format/words.h"
#include "harness/scenario/generator/generate.h"
#include "harness/scenario/legality.h"
#include "harness/shared/random.h"
#include "suites/self/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *printed(const struct scenario *scenario)
{
    struct text text = { 0 };

    scenario_print(&text, scenario, NULL);
    return text_take(&text);
}

/* The scenario as it is printed, or else the error. */
static char *reread(const char *text)
{
    struct scenario scenario;
    char *result = NULL;

    if (scenario_parse(text, "file", &scenario, &result)) {
        result = printed(&scenario);
        scenario_free(&scenario);
    }
    return result;
}

static char *generated(uint64_t number)
{
    struct generation generation = { .seed = 1, .setting = SETTING_HBW, .level = SPEC_6_0 };

    memset(generation.has, true, sizeof generation.has);
    struct scenario scenario = scenario_generate(&generation, number);
    char *text = printed(&scenario);
    scenario_free(&scenario);
    return text;
}

UNIT_TEST(every_generated_scenario_reads_back_as_it_was_printed)
{
    for (uint64_t number = 0; number < 600; number++) {
        char *text = generated(number);
        char *again = reread(text);

        if (strcmp(text, again) != 0)
            printf("# scenario %d: %.200s\n", (int)number, again);
        CU_ASSERT_STRING_EQUAL(again, text);
        free(text);
        free(again);
    }
}

UNIT_TEST(reads_what_people_paste)
{
    char *text = reread("\r\n# From a bug report.\r\n  Scenario\t1 # version\r\nHBW 64 MiB\r\n"
                        "A = omp_init_allocator(omp_high_bw_mem_space, omp_atk_pool_size = 1.5K,"
                        " FALLBACK=omp_atv_null_fb);\r\n"
                        "p=omp_alloc(4K-1,\xc2\xa0"
                        "a) expect null\r"
                        "thread 1 : q = realloc P 2^60+1 NULL a\n"
                        "omp_free(q, omp_null_allocator);");

    CU_ASSERT_STRING_EQUAL(text, "scenario 1\nhbw 64M\n"
                                 "A = init_allocator high_bw_mem_space pool_size=1536 "
                                 "fallback=null_fb\n"
                                 "p = alloc 4095 A expect null\n"
                                 "thread 1: q = realloc p 2^60+1 null_allocator\n"
                                 "free q null_allocator\n");
    free(text);
}

#define WITH_POOL "a = init_allocator default_mem_space pool_size=1K\n"
#define BLOCK "p = alloc 1 a\n"
#define WITH(traits) "a = init_allocator default_mem_space " traits "\n"

static const struct {
    const char *steps;
    const char *error; /* From the line number on. */
} refusals[] = {
    { "p = aloc 1 default_mem_alloc", "2: 'aloc' is not a step; did you mean 'alloc'?" },
    { "p = alloc 1 high_bw_mem_aloc", "did you mean 'high_bw_mem_alloc'?" },
    { "p = alloc", "2: the size is missing" },
    { "p = alloc 1x null", "2: the size is '1x', not a number" },
    { "p = alloc SIZE_MAX+1 null", "not a number" },
    { "p = alloc 1 null twice", "'twice' is one word too many" },
    { "alloc 1 null", "write NAME = alloc" },
    { "x = heal", "heal gives nothing" },
    { "null = alloc 1 null", "cannot be a name" },
    { "p = alloc 1 null expect nothing", "expect takes" },
    { "p = alloc 1 null assume abort", "assume takes" },
    { "p = alloc 1 null expect null expect block", "only one outcome" },
    { "p = alloc 1 null expect aligned 0", "the alignment is 0" },
    { "free p", "no block has been named 'p'" },
    { "fail nowhere", "nowhere" },
    { "thread 8: get_default_allocator", "N from 0 to 7" },
    { "thread 1: heal", "belongs to no thread" },
    { "setting fast", "one of no-memkind" },
    { "setting no-hbw\nhbw 1M", "3: an earlier line has chosen" },
    { "hbw 1M\nhbw 2M", "given twice" },
    { "heal\nsetting hbw", "before the first step" },
    { "a = init_allocator default", "not a memory space" },
    { WITH("pool_size 1"), "write pool_size=VALUE" },
    { WITH("fallback=nul_fb"), "did you mean 'null_fb'?" },
    { WITH("pool_size=1 pool_size=2"), "pool_size is given twice" },
    { WITH("pool_size=0"), "have to be positive" },
    { WITH("pool_size=SIZE_MAX"), "write 'default'" },
    { WITH("alignment=24"), "power of two" },
    { WITH("fallback=allocator_fb"), "needs an allocator as fb_data" },
    { WITH("fb_data=null"), "cannot be the null allocator" },
    { "p = aligned_alloc 64 100 null", "multiple of the alignment" },
    { "p = aligned_calloc 64 16 4 null", "multiple of the alignment" },
    { "p = aligned_alloc 3 3 null", "power of two" },
    { WITH_POOL WITH_POOL, "3: the name still stands for an allocator" },
    { WITH_POOL BLOCK BLOCK, "4: the name still stands for a block" },
    { WITH_POOL BLOCK "free p\nfree p", "5: the block has been freed" },
    { WITH_POOL BLOCK "free p default_mem_alloc", "not asked from that allocator" },
    { WITH_POOL BLOCK "destroy_allocator a", "may still have a block" },
    { WITH_POOL BLOCK "p = realloc p 9 default_mem_alloc\ndestroy_allocator a", "may still have" },
    { WITH_POOL "destroy_allocator a\n" BLOCK, "has been destroyed" },
    { WITH_POOL "set_default_allocator a\ndestroy_allocator a", "still a default" },
    { WITH_POOL "b = init_allocator default_mem_space fb_data=a\ndestroy_allocator a",
      "the fb_data" },
    { "destroy_allocator default_mem_alloc", "predefined allocator cannot" },
    { "set_default_allocator null", "cannot be made the default" },
    { WITH("sync_hint=private") "thread 1: " BLOCK, "only where it was created" },
    { WITH("access=thread") BLOCK "thread 1: free p", "keeps it from this thread" },
    { WITH("access=cgroup") "thread 1: " BLOCK "thread 1: exit", "has not been released" },
    { WITH("access=pteam") "parallel 2\n" BLOCK "end", "has not been released" },
    { WITH("sync_hint=serialized") "concurrent 2\n" BLOCK, "serialized allocator" },
    { WITH_POOL "concurrent 2\n" BLOCK "thread 1: free p", "another thread" },
    { WITH_POOL "concurrent 2\ndestroy_allocator a", "from outside a concurrent region" },
    { "concurrent 2\nfail memory", "faults cannot be changed" },
    { "parallel 2\nthread 2: get_default_allocator", "no such thread" },
    { "parallel 2\nparallel 2", "cannot be nested" },
    { "parallel 9", "at most 8 threads" },
    { "thread 1: exit", "not running" },
    { "exit", "only a POSIX thread" },
    { "end", "no repeat or region" },
    { "repeat 0", "has to be positive" },
    { "repeat 2\nheal", "2: this repeat has no end" },
    { WITH_POOL "repeat 2\n" BLOCK "end", "a repeat has to free" },
    { WITH_POOL BLOCK "repeat 2\nfree p", "from outside a repeat" },
    { WITH_POOL "repeat 2\ndestroy_allocator a", "from outside a repeat" },
    { WITH_POOL "repeat 2\nset_default_allocator a", "from round to round" },
    { "repeat 2\nrepeat 2\nrepeat 2\nrepeat 2\nrepeat 2", "at most 4 deep" },
    { "repeat 1M\nrepeat 1M", "too many rounds" },
    { "repeat 60000000\nheal\nheal", "at most 100,000,000 steps" },
};

UNIT_TEST(refuses_with_the_line_and_the_cause)
{
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        char *text = format_string("scenario 1\n%s", refusals[i].steps);
        char *error = reread(text);
        const bool as_due = starts_with(error, "file:") && strstr(error, refusals[i].error);

        if (!as_due)
            printf("# for '%s': %s\n", refusals[i].error, error);
        CU_ASSERT(as_due);
        free(error);
        free(text);
    }
}

static bool is_refused_with(const char *text, const char *part)
{
    char *error = reread(text);
    const bool found = strstr(error, part) != NULL;

    free(error);
    return found;
}

UNIT_TEST(needs_a_version_that_it_knows)
{
    CU_ASSERT(is_refused_with("", "file:1: a scenario starts with the line 'scenario 1'"));
    CU_ASSERT(is_refused_with("#\nheal\n", "file:2: a scenario starts"));
    CU_ASSERT(is_refused_with("scenario 2\n", "version 1 of the format, not 2"));
}

static bool many_lines_are_refused(const char *before, const char *after, int count,
                                   const char *part)
{
    struct text text = { 0 };

    text_add(&text, "scenario 1\n");
    for (int i = 0; i < count; i++)
        text_printf(&text, "%s%d%s", before, i, after);

    const bool refused = is_refused_with(text.bytes, part);
    text_free(&text);
    return refused;
}

UNIT_TEST(states_its_limits)
{
    CU_ASSERT(
        many_lines_are_refused("heal #", "\n", SCENARIO_STEPS_MAX + 1, "at most 20000 steps"));
    CU_ASSERT(!many_lines_are_refused("heal #", "\n", SCENARIO_STEPS_MAX, "at most"));
    CU_ASSERT(many_lines_are_refused("p", " = alloc 1 null\n", 1025, "at most 1024 block names"));
    CU_ASSERT(many_lines_are_refused("a", " = init_allocator default_mem_space\n", 56,
                                     "at most 55 allocator names"));
    CU_ASSERT(many_lines_are_refused("fail malloc #", "\n", 9, "at most 8 faults"));
    CU_ASSERT(many_lines_are_refused("word", " ", 100, "too many words"));
}

UNIT_TEST(amounts_read_back_exactly)
{
    struct random random = { 1 };

    for (int i = 0; i < 20000; i++) {
        const size_t round = (size_t)random_below(&random, 4) << random_below(&random, 64);
        const size_t amount = round + random_below(&random, 3) - 1;
        size_t read = 0;

        CU_ASSERT(word_is_amount(amount_word(amount).text, &read) && read == amount);
    }
}

/* Whatever is accepted has to be conforming, and so survive completion with all its steps. */
UNIT_TEST(damaged_text_is_refused_or_conforming)
{
    struct random random = { 2 };
    unsigned accepted = 0;

    for (uint64_t round = 0; round < 1500; round++) {
        char *text = generated(round % 50);
        const size_t length = strlen(text);
        const size_t to = random_below(&random, length);
        struct scenario scenario;
        char *error = NULL;

        text[to] = (char)(round % 3 == 0 ? '#' : text[random_below(&random, length)]);
        if (scenario_parse(text, "file", &scenario, &error)) {
            struct scenario repaired = scenario_repaired(&scenario);

            CU_ASSERT_EQUAL(repaired.count, scenario.count);
            accepted++;
            scenario_free(&repaired);
            scenario_free(&scenario);
        }
        free(error);
        free(text);
    }
    CU_ASSERT(accepted > 100 && accepted < 1400);
}

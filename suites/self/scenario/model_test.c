/* The model on its own, fed with invented results: what it objects to, and what it lets pass. */
#include "harness/scenario/format/format.h"
#include "harness/scenario/model/model.h"
#include "suites/self/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/*
 * Each request gets the next answer: B a block, o one at an odd multiple of 16, u of 8, = the
 * last address again, N a NULL, F a NULL under a fault, H under a fault in HBW alone, S a NULL
 * with memory short. The result is the first rule objected with, or "".
 */
static const char *verdict_on(const char *steps, const char *answers)
{
    static struct model model;
    static struct violations violations;
    char *text = format_string("scenario 1\n%s", steps);
    struct scenario scenario = { 0 };
    char *error = NULL;
    uintptr_t address = 0;

    CU_ASSERT_FATAL(scenario_parse(text, "test", &scenario, &error));
    violations.count = 0;
    model_start(&model, &violations);
    for (const struct scenario_step *step = scenario.steps; step < scenario.steps + scenario.count;
         step++) {
        const struct pool_scope pool_scope = { step->thread, step->thread, step->thread };
        struct model_request request = { .step = step,
                                         .task = step->thread,
                                         .pool_scope = pool_scope };

        if (step->action == ACTION_CREATE)
            model_create(&model, step, 0, true, FIRED_NONE);
        else if (step->action == ACTION_FREE && model.blocks[step->block].address != 0)
            model_release(&model, step, step->thread);
        else if (step->action == ACTION_SET_DEFAULT)
            model_set_default(&model, step, step->thread);
        if (step->action != ACTION_REQUEST)
            continue;

        const char code = *answers++;
        address += code == '=' ? 0 : (uintptr_t)1 << 32;
        model_begin(&model, &request);
        model_finish(&model, &request,
                     &(struct answer){
                         .address = strchr("NFHS", code) ? 0
                                    : code == 'o'        ? address + 16
                                    : code == 'u'        ? address + 8
                                                         : address,
                         .fired = code == 'F'   ? FIRED_GENERAL
                                  : code == 'H' ? FIRED_SPECIAL
                                                : FIRED_NONE,
                         .room = SIZE_MAX,
                         .memory_is_short = code == 'S',
                     });
    }
    CU_ASSERT_EQUAL(*answers, '\0');
    scenario_free(&scenario);
    free(text);
    return violations.count > 0 ? rule_of(violations.items[0].rule)->id : "";
}

#define NEW(name, traits) name " = init_allocator default_mem_space " traits "\n"
#define WITH_POOL NEW("a", "pool_size=100K fallback=null_fb")
#define CHAIN(traits)                                   \
    NEW("b", "pool_size=100K fallback=null_fb " traits) \
    NEW("a", "pool_size=100K fallback=allocator_fb fb_data=b")
#define TRY(size) "t = alloc " size " a\nfree t\n"

struct example {
    const char *steps;
    const char *answers;
    const char *rule;
};

static void check_all(const struct example *examples, size_t count)
{
    for (const struct example *at = examples; at < examples + count; at++) {
        const char *rule = verdict_on(at->steps, at->answers);

        if (strcmp(rule, at->rule) != 0)
            printf("# example %d: '%s', not '%s'\n", (int)(at - examples), rule, at->rule);
        CU_ASSERT_STRING_EQUAL(rule, at->rule);
    }
}

UNIT_TEST(a_pool_is_an_upper_bound_only)
{
    static const struct example examples[] = {
        { WITH_POOL TRY("100K"), "B", "" },
        { WITH_POOL TRY("1"), "N", "" },
        { WITH_POOL TRY("102401"), "B", "pool.oversize" },
        { WITH_POOL "p = alloc 60K a\n" TRY("40K"), "BB", "" },
        { WITH_POOL "p = alloc 60K a\n" TRY("40961"), "BB", "pool.limit" },
        { WITH_POOL "p = calloc 101 1K a", "B", "calloc.fallback" },
        { WITH_POOL "p = alloc 60K a\np = realloc p 70K a", "BB", "" },
        { WITH_POOL "p = alloc 60K a\np = realloc p 70K a", "BN", "" },
        { WITH_POOL "p = alloc 60K a\np = realloc p 70K a\n" TRY("60K"), "BNB", "pool.limit" },
        { WITH_POOL "p = alloc 60K a\nthread 1: q = alloc 60K a", "BB", "pool.shared-all" },
        { NEW("a", "pool_size=100K fallback=null_fb access=thread") "p = alloc 60K a\n"
                                                                    "thread 1: q = alloc 60K "
                                                                    "a\nthread 2: r = alloc 60K a",
          "BBN", "" },
    };

    check_all(examples, COUNT_OF(examples));
}

UNIT_TEST(success_is_demanded_only_after_the_subject_has_shown_it)
{
    static const struct example examples[] = {
        { WITH_POOL TRY("60K") TRY("60K"), "BN", "pool.reclaim" },
        { WITH_POOL TRY("60K") TRY("61K"), "BN", "" },
        { WITH_POOL TRY("60K") TRY("60K"), "BF", "" },
        { WITH_POOL TRY("60K") TRY("60K") TRY("60K"), "BFN", "pool.failure-no-charge" },
        { WITH_POOL "p = alloc 1 a\n" TRY("60K") TRY("60K"), "BBN", "" },
        { WITH_POOL TRY("100K") TRY("100K"), "BN", "" },
        { WITH_POOL TRY("60K") "p = calloc 1 60K a", "BN", "" },
        { WITH_POOL TRY("60K") "p = calloc 1 30K a", "BN", "pool.reclaim" },
        { WITH_POOL TRY("60K") NEW("b", "fallback=null_fb pool_size=100K") "p = alloc 30K b", "BN",
          "init.independent" },
        { NEW("a", "fallback=null_fb") TRY("1K"), "N", "init.refuse-cleanly" },
        { NEW("a", "fallback=null_fb") TRY("1M"), "N", "" },
        { NEW("a", "fallback=null_fb pinned=true") TRY("1K"), "N", "" },
        { NEW("a", "fallback=null_fb pool_size=1M") TRY("1K"), "N", "pool.usable" },
    };

    check_all(examples, COUNT_OF(examples));
}

UNIT_TEST(follows_fallbacks)
{
    static const struct example examples[] = {
        { NEW("a", "pool_size=1") TRY("1K"), "N", "fallback.default-mem" },
        { NEW("a", "pool_size=1") TRY("1M"), "S", "" },
        { NEW("a", "pool_size=1") TRY("1K"), "F", "" },
        { NEW("a", "pool_size=1 fallback=default") TRY("1K"), "N", "init.trait-default" },
        { "p = alloc 1K high_bw_mem_alloc", "H", "fallback.system-failure" },
        { "p = alloc 1K high_bw_mem_alloc", "N", "predefined.usable" },
        { "p = alloc 2^60 high_bw_mem_alloc", "N", "" },
        { NEW("a", "pool_size=1 fallback=abort_fb") TRY("1K"), "N", "fallback.abort" },
        { NEW("a", "fallback=abort_fb") TRY("1K"), "F", "fallback.system-failure" },
        { NEW("a", "fallback=abort_fb") TRY("0"), "N", "" },
        { CHAIN("") TRY("101K"), "B", "fallback.allocator" },
        { CHAIN("") "p = alloc 90K a\nq = alloc 90K a\n" TRY("20K"), "BBB", "" },
        { CHAIN("") "p = alloc 90K a\nq = alloc 90K a\n" TRY("21K"), "BBB",
          "pool.fallback-no-credit" },
    };

    check_all(examples, COUNT_OF(examples));
}

UNIT_TEST(judges_addresses)
{
    static const struct example examples[] = {
        { "p = alloc 32 null", "u", "alloc.malloc-alignment" },
        { "p = alloc 8 null", "u", "" },
        { "p = alloc 8 null\nq = alloc 8 null", "B=", "alloc.disjoint" },
        { "p = alloc 8 null\nfree p\nq = alloc 8 null", "B=", "" },
        { "p = alloc 8 null\np = realloc p 9 null", "B=", "" },
        { "p = alloc SIZE_MAX-8 null", "B", "alloc.size-overflow" },
        { "p = calloc 2^63+1 2 null", "B", "calloc.overflow" },
        { "p = alloc 0 null", "B", "alloc.zero-size" },
        { NEW("a", "alignment=64 fallback=null_fb") TRY("64"), "o", "alignment.trait" },
        { NEW("a", "alignment=64 pool_size=1") TRY("64"), "o", "" },
        { NEW("a", "pool_size=1") "p = aligned_alloc 64 64 a", "o", "aligned.through-fallback" },
        { CHAIN("alignment=64") TRY("64"), "o", "" },
        { NEW("a", "alignment=64 fallback=null_fb") "set_default_allocator a\np = alloc 64 null",
          "o", "alloc.null-allocator" },
        { NEW("a", "alignment=64 fallback=null_fb") "p = alloc 64 a\np = realloc p 99 null", "Bo",
          "realloc.null-allocator" },
        { "p = aligned_alloc 64 64 null\np = realloc p 128 null", "Bo", "" },
    };

    check_all(examples, COUNT_OF(examples));
}

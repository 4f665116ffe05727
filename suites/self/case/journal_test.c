/* The subject can write to the journal, so whatever it holds must be safe to read and print. */
#include "harness/base/memory.h"
#include "harness/case/verdict/program.h"
#include "harness/case/verdict/reading.h"
#include "harness/shared/random.h"
#include "suites/self/unit.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const struct test_case some_case = { .name = "some",
                                            .file = "some.c",
                                            .rule = RULE_POOL_LIMIT };
static const struct job_end crash = {
    .how = JOB_SIGNALLED, .process.signal = SIGSEGV, .output = "", .memcheck_log = ""
};

static void add(struct journal *journal, struct journal_step step)
{
    journal->steps[journal->step_count++] = journal->call = step;
}

/* A pool is created, and then filled with that many blocks. */
static struct journal *journal_of_requests(unsigned count)
{
    struct journal *journal = xcalloc(1, sizeof *journal);

    journal->magic = JOURNAL_MAGIC;
    journal->next_trial = NO_TRIAL;
    journal->activity = ACTIVITY_CALLING;
    add(journal, (struct journal_step){ .kind = STEP_TRAIT, .trait = POOL(4096) });
    add(journal,
        (struct journal_step){
            .kind = STEP_CREATE, .allocator = FIRST_CREATED_ID, .count = 1, .served = true });
    for (unsigned id = 0; id < count; id++)
        add(journal, (struct journal_step){ .kind = STEP_REQUEST,
                                            .routine = ROUTINE_ALLOC,
                                            .block = id,
                                            .other_block = NO_BLOCK,
                                            .allocator = FIRST_CREATED_ID,
                                            .size = 24,
                                            .served = true });
    return journal;
}

static struct result result_of(const struct journal *journal, const char *variable)
{
    AUTO_STRINGS struct strings variables = { 0 };
    struct result result = result_for("some@hbw", rule_of(some_case.rule));

    if (variable)
        strings_printf(&variables, "OMP_ALLOCATOR=%s", variable);
    struct variable_value value = { 0 };

    snprintf(value.text, sizeof value.text, "%s", variable ? variable : "");
    journal_explain(journal, &crash, variable ? &value : NULL, &result);
    result.program =
        program_for(&result, &(struct planned_case){ .test = &some_case }, journal, &variables);
    return result;
}

UNIT_TEST(the_latest_calls_before_the_judged_one_are_listed)
{
    const struct strings of_one = result_of(journal_of_requests(1), NULL).earlier;
    const struct strings of_many = result_of(journal_of_requests(100), NULL).earlier;

    CU_ASSERT_EQUAL(of_one.count, 0);
    CU_ASSERT_EQUAL_FATAL(of_many.count, 9);
    CU_ASSERT_STRING_EQUAL(of_many.items[0], "...");
    CU_ASSERT_STRING_EQUAL(of_many.items[8], "b[98] = omp_alloc(24, a[0])");
}

UNIT_TEST(a_loop_is_folded_and_the_last_call_stands_alone)
{
    const struct result result = result_of(journal_of_requests(100), NULL);

    CU_ASSERT_STRING_EQUAL(result.expected, "omp_alloc(24, a[0]) returns");
    CU_ASSERT_STRING_EQUAL(result.given, "a[0] on omp_default_mem_space with pool_size=4096");
    CU_ASSERT_PTR_NOT_NULL(strstr(result.program,
                                  "    for (int i = 0; i < 99; i++) {\n"
                                  "        b[0 + i] = served(omp_alloc(24, a[0]));\n"
                                  "    }\n"
                                  "    b[99] = omp_alloc(24, a[0]);\n"));
}

UNIT_TEST(text_stays_text_in_a_program)
{
    struct journal *journal = journal_of_requests(1);

    journal->call.kind = STEP_OTHER;
    journal->steps_imply_call = true;
    strcpy(journal->calling, "*/ evil(); /*");
    const struct result result = result_of(journal, "\"); evil(); (\"");

    CU_ASSERT(starts_with(strstr(result.program, "*/"), "*/\n#define EXPECTED \"*/ evil"));
    CU_ASSERT_PTR_NOT_NULL(strstr(result.program, "\"\\\"); evil(); (\\\"\""));
}

UNIT_TEST(a_trial_that_outgrew_the_journal_gets_no_program)
{
    struct journal *journal = journal_of_requests(1);

    journal->step_count = STEPS_MAX + 1;
    CU_ASSERT_PTR_NULL(result_of(journal, NULL).program);
}

UNIT_TEST(a_death_in_our_own_code_is_not_the_subjects)
{
    struct journal *journal = journal_of_requests(1);

    CU_ASSERT(journal_blames_subject(journal, &crash));
    journal->activity = ACTIVITY_OURS;
    journal->check.kind = EXPECT_STEP_ABORTS;
    CU_ASSERT_FALSE(journal_blames_subject(journal, &crash));
    CU_ASSERT_FALSE(journal_died_as_expected(journal, &crash));
}

UNIT_TEST(an_overwritten_journal_is_refused_or_safe)
{
    const size_t used = offsetof(struct journal, steps) + 10 * sizeof(struct journal_step);
    struct random random = { 1 };
    unsigned refused = 0, accepted = 0;

    for (int round = 0; round < 2000; round++) {
        struct journal *area = journal_of_requests(8);
        const size_t length = 1 + random_below(&random, round % 2 ? 4 : 700);

        memset((char *)area + random_below(&random, used - length),
               (int)random_below(&random, round % 3 ? 256 : 24), length);
        struct journal *journal = journal_read(area, &(struct case_assignment){ 0 });

        if (journal) {
            struct result result = result_of(journal, NULL);

            result_free(&result);
        }
        journal ? accepted++ : refused++;
        free(journal);
        free(area);
    }
    CU_ASSERT(refused > 100 && accepted > 100);
}

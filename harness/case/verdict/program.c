/* The steps of a case's program: the recorded ones, or those of its file in suites/reproducers. */
#include "harness/case/verdict/program.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/base/path.h"
#include "harness/case/verdict/statements.h"
#include "harness/repro/program.h"

#include <string.h>

enum { ATTEMPTS = 16, DEEP_STACK = 24, LEAK_ROUNDS_MAX = 50000 };
#define LEAK_TO_SHOW (64 * MIB)

/* A reproducer takes a few seconds. Its limit is far off, unless a hang is what it has to show. */
enum { REPRODUCER_SECONDS = 600, HANGING_REPRODUCER_SECONDS = 60 };

/* The first half of the rounds lets the runtime fill its caches. Returns how many there are. */
static size_t add_leak_loop(struct c_writer *out, const struct journal *journal)
{
    const size_t bytes_per_round = journal->check.size;
    size_t rounds = LEAK_TO_SHOW / (bytes_per_round ? bytes_per_round : 1) + 16;

    if (rounds > LEAK_ROUNDS_MAX)
        rounds = LEAK_ROUNDS_MAX;
    out->uses[HELPER_MAPPED_BYTES] = true;
    c_line(out, "long before = 0;\n");
    c_line(out, "for (long round = -%zu; round < %zu; round++) {", rounds, rounds);
    c_line(out, "if (round == 0)");
    c_line(out, "    before = mapped_bytes();");
    statements_write(out, journal);
    c_close(out);
    c_line(out, "check(mapped_bytes() - before <= %zu, \"the process keeps growing\");",
           rounds * bytes_per_round / 2);
    return 2 * rounds;
}

/* Then one attempt may go well by chance. */
static bool depends_on_addresses(enum step_kind check)
{
    return check == EXPECT_STEP_ALIGNED || check == EXPECT_STEP_ZEROED ||
           check == EXPECT_STEP_APART;
}

/* The loader's variables speak of one machine's folders. */
static void add_variables(struct c_writer *out, const struct strings *variables)
{
    for (size_t i = 0; i < variables->count; i++) {
        const char *variable = variables->items[i];
        AUTO_FREE char *name = xstrndup(variable, strcspn(variable, "="));
        bool is_overruled = false;

        for (size_t later = i + 1; later < variables->count; later++)
            is_overruled |= strncmp(variables->items[later], variable, strlen(name) + 1) == 0;
        if (!is_overruled && !starts_with(name, "LD_"))
            c_set_variable(out, name, variable + strlen(name) + 1);
    }
}

/* Returns how often the program takes them. */
static size_t add_recorded(struct c_writer *out, const struct journal *journal,
                           const struct strings *variables)
{
    const bool repeats = depends_on_addresses(journal->check.kind);

    c_open_steps(out);
    add_variables(out, variables);
    if (journal->check.kind == EXPECT_STEP_STEADY)
        return add_leak_loop(out, journal);
    if (repeats)
        c_line(out, "for (int attempt = 0; attempt < %d; attempt++) {", ATTEMPTS);
    statements_write(out, journal);
    if (journal->check.kind == EXPECT_STEP_ALIGNED) {
        c_line(out, "/* Evenly spaced blocks could all be aligned by chance. */");
        c_line(out, "void *volatile gap = malloc(attempt * (size_t)%zu);",
               journal->check.alignment / ATTEMPTS + 1);
        c_line(out, "(void)gap;");
    }
    return repeats ? ATTEMPTS : 1;
}

static bool add_reproducer(struct c_writer *out, const char *name, enum routine routine,
                           const struct strings *variables)
{
    static const char *const requests[ROUTINE_COUNT] = {
        [ROUTINE_ALIGNED_ALLOC] = "omp_aligned_alloc(8, size, allocator)",
        [ROUTINE_CALLOC] = "omp_calloc(1, size, allocator)",
        [ROUTINE_ALIGNED_CALLOC] = "omp_aligned_calloc(8, 1, size, allocator)",
        [ROUTINE_REALLOC] = "omp_realloc(NULL, size, allocator, omp_null_allocator)",
    };
    AUTO_FREE char *relative = format_string("lib/ompact/reproducers/%s", name);
    AUTO_FREE char *path = path_in_tree(relative);
    AUTO_TEXT struct text code = { 0 };

    if (!file_read(path, MIB, &code, NULL))
        return false;
    if (requests[routine])
        c_line(out, "#define REQUEST(size, allocator) %s", requests[routine]);
    if (variables->count > 0)
        c_line(out, "#define steps later_steps");
    c_line(out, "%s", text_string(&code));
    if (variables->count > 0) {
        c_line(out, "#undef steps\n");
        c_open_steps(out);
        add_variables(out, variables);
        c_line(out, "later_steps();");
    }
    return true;
}

/* Without a stack no handler ran in the job either, and a deep one may have overflowed. */
static bool can_see_own_end(const struct result *result)
{
    return result->failure == FAILURE_WRONG_RESULT || result->failure == FAILURE_LEAK ||
           (result->stack.count > 0 && result->stack.count < DEEP_STACK);
}

char *program_for(const struct result *result, const struct planned_case *planned,
                  const struct journal *journal, const struct strings *variables)
{
    const struct test_case *test = planned->test;
    const struct c_heading heading = {
        .failure = &(struct c_failure){ result->rule, result->expected, result->observed },
        .setting = &planned->setting,
    };
    struct c_writer out = { .uses[HELPER_RESTART_WITH] = test->variable != NULL,
                            .may_do_without_child = can_see_own_end(result) };

    if (!test->reproducer) {
        if (!statements_show_failure(journal))
            return NULL;
        const size_t rounds = add_recorded(&out, journal, variables);
        return c_program(&out, &heading, c_time_limit(rounds * journal->step_count));
    }
    out.uses[HELPER_BULK] = test->is_plain;
    if (test->is_plain && journal->assignment.options.thorough)
        c_line(&out, "#undef COUNT\n#define COUNT(usual, thorough) (thorough)");
    if (journal->watch || journal->fault[0] ||
        !add_reproducer(&out, test->reproducer, planned->variant, variables))
        return NULL;
    return c_program(&out, &heading,
                     result->failure == FAILURE_HANG ? HANGING_REPRODUCER_SECONDS
                                                     : REPRODUCER_SECONDS);
}

/* The frame of a program: its heading, the helpers that its steps use, and main. */
#include "harness/case/verdict/program.h"

#include "harness/base/escape.h"
#include "harness/base/file.h"
#include "harness/base/number.h"
#include "harness/base/path.h"
#include "harness/case/verdict/statements.h"
#include "harness/repro/helpers.h"

#include <stdlib.h>
#include <string.h>

enum { ATTEMPTS = 16, HANG_SECONDS = 10, LONG_SECONDS = 600, LEAK_ROUNDS_MAX = 50000 };
#define LEAK_TO_SHOW (64 * MIB)

/* Each is written out if its name comes up later in the program. */
static const struct {
    const char *name;
    const char *code;
} helpers[] = {
    { "fill(", "static void fill(int n, size_t from, size_t to)\n"
               "{\n"
               "    for (size_t i = from; i < to; i++)\n"
               "        b[n][i] = 1 + (i + 17 * n) % 251;\n"
               "}\n" },
    { "changed(", "static int changed(int n, size_t from, size_t to)\n"
                  "{\n"
                  "    while (from < to && b[n][from] == 1 + (from + 17 * n) % 251)\n"
                  "        from++;\n"
                  "    return from < to;\n"
                  "}\n" },
    { "created(", "static omp_allocator_handle_t created(omp_allocator_handle_t handle)\n"
                  "{\n"
                  "    if (handle == omp_null_allocator)\n"
                  "        assume(0, \"this runtime refuses an allocator\");\n"
                  "    return handle;\n"
                  "}\n" },
    { "declined(", "static omp_allocator_handle_t declined(omp_allocator_handle_t handle)\n"
                   "{\n"
                   "    if (handle != omp_null_allocator)\n"
                   "        assume(0, \"this runtime accepts an allocator\");\n"
                   "    return handle;\n"
                   "}\n" },
    { "on_new_thread(", "static void on_new_thread(void *(*body)(void *))\n"
                        "{\n"
                        "    pthread_t thread;\n\n"
                        "    if (pthread_create(&thread, NULL, body, NULL) != 0)\n"
                        "        assume(0, \"no thread can be started\");\n"
                        "    pthread_join(thread, NULL);\n"
                        "}\n" },
    { "served(", "static void *served(void *block)\n"
                 "{\n"
                 "    if (!block)\n"
                 "        assume(0, \"this runtime refuses an earlier request\");\n"
                 "    return block;\n"
                 "}\n" },
    { "refused(", "static void refused(void *block)\n"
                  "{\n"
                  "    if (block)\n"
                  "        assume(0, \"this runtime serves an earlier request\");\n"
                  "}\n" },
    { "mapped_bytes(", "static long mapped_bytes(void)\n"
                       "{\n"
                       "    FILE *file = fopen(\"/proc/self/statm\", \"r\");\n"
                       "    long pages = 0;\n\n"
                       "    if (!file || fscanf(file, \"%ld\", &pages) != 1)\n"
                       "        assume(0, \"/proc/self/statm cannot be read\");\n"
                       "    fclose(file);\n"
                       "    return pages * sysconf(_SC_PAGESIZE);\n"
                       "}\n" },
};

static void add_heading(struct text *program, const struct result *result, enum setting setting)
{
    static const char *const circumstances[SETTING_COUNT] = {
        [SETTING_NO_MEMKIND] = "where the runtime finds no memkind library",
        [SETTING_NO_HBW] = "with memkind installed, but no high-bandwidth memory",
        [SETTING_HBW] = "with memkind and high-bandwidth memory (MEMKIND_HBW_NODES=0 feigns that)",
    };

    text_add(program, "/*\n * Rule:     ");
    text_add_c_comment(program, result->rule);
    text_add(program, "\n * Expected: ");
    text_add_c_comment(program, result->expected);
    text_add(program, "\n * Observed: ");
    text_add_c_comment(program, result->observed);
    text_add(program,
             "\n *\n * Build with -fopenmp. It exits with 0 if the rule held, 1 if it was broken,\n"
             " * and 77 if it cannot tell.\n");
    text_printf(program, " * It was seen %s.\n */\n", circumstances[setting]);
}

static void add_leak_loop(struct text *main, size_t bytes_per_round)
{
    size_t rounds = LEAK_TO_SHOW / (bytes_per_round ? bytes_per_round : 1) + 16;

    if (rounds > LEAK_ROUNDS_MAX)
        rounds = LEAK_ROUNDS_MAX;
    text_printf(main,
                "    long before = 0;\n\n"
                "    for (long round = -%zu; round < %zu; round++) {\n"
                "        if (round == 0)\n"
                "            before = mapped_bytes();\n"
                "        trial();\n"
                "    }\n"
                "    if (mapped_bytes() - before > %zu)\n"
                "        check(0, \"the process keeps growing\");\n",
                rounds, rounds, rounds * bytes_per_round / 2);
}

/* Then one attempt may go well by chance. */
static bool depends_on_addresses(enum step_kind check)
{
    return check == EXPECT_STEP_ALIGNED || check == EXPECT_STEP_ZEROED ||
           check == EXPECT_STEP_APART;
}

static void add_main(struct text *main, const struct journal *journal, const char *variable)
{
    text_add(main, "static void steps(void)\n{\n");
    if (variable) {
        text_add(main, "    restart_with(");
        text_add_c_literal(main, variable);
        text_add(main, ");\n");
    }
    if (journal->check.kind == EXPECT_STEP_STEADY) {
        add_leak_loop(main, journal->check.size);
    } else {
        if (depends_on_addresses(journal->check.kind))
            text_printf(main, "    for (int attempt = 0; attempt < %d; attempt++)\n    ", ATTEMPTS);
        text_add(main, "    trial();\n");
    }
    text_add(main, "}\n\n");
}

static void add_preamble(struct text *program, const struct statements *statements,
                         const char *rest)
{
    if (strstr(rest, "on_new_thread("))
        text_add(program, "#include <pthread.h>\n");
    if (statements->allocators > 0)
        text_printf(program, "static omp_allocator_handle_t a[%u];\n", statements->allocators);
    if (statements->blocks > 0)
        text_printf(program, "static unsigned char *volatile b[%u];\n", statements->blocks);
    for (size_t i = 0; i < COUNT_OF(helpers); i++)
        if (strstr(rest, helpers[i].name))
            text_printf(program, "\n%s", helpers[i].code);
}

static bool add_recorded(struct text *program, const struct journal *journal, const char *variable)
{
    struct statements statements;
    struct text rest = { 0 };

    if (!statements_write(journal, &statements))
        return false;
    text_add(&rest, text_string(&statements.threads));
    text_free(&statements.threads);
    text_printf(&rest, "\nstatic void trial(void)\n{\n%s}\n\n", text_string(&statements.code));
    add_main(&rest, journal, variable);
    add_preamble(program, &statements, text_string(&rest));
    text_add(program, text_string(&rest));
    text_free(&rest);
    text_free(&statements.code);
    return true;
}

static bool add_reproducer(struct text *program, const char *name, enum routine routine)
{
    static const char *const requests[ROUTINE_COUNT] = {
        [ROUTINE_ALIGNED_ALLOC] = "omp_aligned_alloc(8, size, allocator)",
        [ROUTINE_CALLOC] = "omp_calloc(1, size, allocator)",
        [ROUTINE_ALIGNED_CALLOC] = "omp_aligned_calloc(8, 1, size, allocator)",
        [ROUTINE_REALLOC] = "omp_realloc(NULL, size, allocator, omp_null_allocator)",
    };
    char *relative = format_string("lib/ompact/reproducers/%s", name);
    char *path = path_in_tree(relative);
    struct text code = { 0 };
    char *error = NULL;
    const bool found = file_read(path, MIB, &code, &error);

    if (requests[routine])
        text_printf(program, "#define REQUEST(size, allocator) %s\n", requests[routine]);
    text_add(program, text_string(&code));
    text_free(&code);
    free(error);
    free(path);
    free(relative);
    return found;
}

char *program_for(const struct result *result, const struct planned_case *planned,
                  const struct journal *journal, const char *variable)
{
    const struct test_case *test = planned->test;
    struct text program = { 0 };
    bool written;

    if (journal->fault[0])
        return NULL;
    add_heading(&program, result, planned->setting);
    c_add_part(&program, "opening");
    text_printf(&program, "enum { TIME_LIMIT = %d };\n\n",
                test->reproducer || result->failure == FAILURE_LEAK ? LONG_SECONDS : HANG_SECONDS);
    if (variable)
        c_add_part(&program, "restart_with");
    if (test->reproducer && !journal->watch)
        written = add_reproducer(&program, test->reproducer, planned->variant);
    else
        written = !test->reproducer && add_recorded(&program, journal, variable);
    c_add_part(&program, "main");
    if (written)
        return text_take(&program);
    text_free(&program);
    return NULL;
}

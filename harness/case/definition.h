/*
 * What a case declares about itself.
 *
 * A case is planned once per routine and setting. Its body then runs once per trial: for each
 * variation that it allows, and each of its rows.
 */
#ifndef HARNESS_CASE_DEFINITION_H
#define HARNESS_CASE_DEFINITION_H

#include "harness/omp/api.h"
#include "harness/rules/rules.h"
#include "harness/shared/macros.h"
#include "harness/shared/setting.h"

/* A set of routines, or of settings. */
#define ONLY(member) (UINT32_C(1) << (member))

#define ALIGNED_ROUTINES (ONLY(ROUTINE_ALIGNED_ALLOC) | ONLY(ROUTINE_ALIGNED_CALLOC))
#define ZEROING_ROUTINES (ONLY(ROUTINE_CALLOC) | ONLY(ROUTINE_ALIGNED_CALLOC))
#define EVERY_ROUTINE \
    (ONLY(ROUTINE_ALLOC) | ALIGNED_ROUTINES | ZEROING_ROUTINES | ONLY(ROUTINE_REALLOC))
#define EVERY_SETTING (ONLY(SETTING_COUNT) - 1)

/* What may be changed around a case without changing what it expects. */
enum vary {
    VARY_SOURCE = 1 << 0,  /* The space, pinning and partition. */
    VARY_TRAITS = 1 << 1,  /* The other traits, as far as threads can share the allocator. */
    VARY_SCOPE = 1 << 2,   /* Traits that tie it to one thread or group. */
    VARY_HISTORY = 1 << 3, /* Each allocator has failed a request before. */
    VARY_HANDLE = 1 << 4,  /* Requests go through the null handle and the default allocator. */
    VARY_WORKER = 1 << 5,  /* All of it happens on the second thread of a team, */
    VARY_LEADER = 1 << 6,  /* on its first, */
    VARY_NESTING = 1 << 7, /* in a nested region, */
    VARY_POSIX = 1 << 8,   /* or on a thread that OpenMP did not start. */

    VARY_THREAD = VARY_WORKER | VARY_LEADER | VARY_NESTING | VARY_POSIX,
    VARY_SHARED = VARY_SOURCE | VARY_TRAITS | VARY_HISTORY,
    VARY_BUT_HANDLE = VARY_SHARED | VARY_SCOPE | VARY_THREAD,
    VARY_ALL = VARY_BUT_HANDLE | VARY_HANDLE,
};

/* What the harness checks in every case. Each has a rule of its own; see `also_expects`. */
enum watch {
    WATCH_CREATION = 1 << 0, /* A crash, exit or hang in omp_init_allocator. */
    WATCH_OVERLAP = 1 << 1,  /* A new block that overlaps a live one. */
    WATCH_ROOM = 1 << 2,     /* An emptied pool that has less room than a new one. */
    WATCH_GROWTH = 1 << 3,   /* Memory that is lost in every round. */
    WATCH_RELEASE = 1 << 4,  /* A block that goes back to the back end twice, or to another kind. */
    WATCH_BLOCKS = WATCH_OVERLAP | WATCH_ROOM | WATCH_GROWTH | WATCH_RELEASE,
};

/*
 * `.rows = { EACH(sizes), EACH(spaces) }` runs the body for every size with every space, as nested
 * loops in that order would. The body reads them as ROW(sizes) and ROW(spaces).
 */
struct case_loop {
    const void *table;
    unsigned length;
    bool pairs;
};

enum { CASE_LOOPS_MAX = 3, CASE_OTHER_RULES_MAX = 8 };

// clang-format off
#define EACH(table) { table, COUNT_OF(table), false }
#define EACH_PAIR(table) { table, COUNT_OF(table), true } /* Two different rows, in one order. */
#define TIMES(count) { NULL, count, false } /* Only case_seed() differs between the repeats. */
// clang-format on

/* One turn of a case's loops. */
struct case_row {
    const struct test_case *test;
    unsigned number;
};

/* Both use the `row` that the body is given. The second is for a pair, or a table named twice. */
#define ROW(table) ((table)[case_row_index(row, table, 0)])
#define SECOND_ROW(table) ((table)[case_row_index(row, table, 1)])

struct variable_value {
    char text[256];
    bool is_unset;
    const char *other; /* NAME=VALUE of one more variable, or NULL. */
};

/* What a job's output shows. All three are NULL if the rule held. */
struct output_finding {
    const char *skip;
    const char *expected, *observed;
};

struct test_case {
    const char *name;
    const char *file;
    unsigned line;
    void (*run)(struct case_row row);

    enum rule_id rule;
    struct case_loop rows[CASE_LOOPS_MAX]; /* By default the body runs once. */
    uint32_t routines;            /* What request() calls, in turn. By default omp_alloc. */
    uint32_t needs;               /* Routines without which the case is left out. */
    enum spec_level since;        /* For a case that needs a later level than its rule does. */
    bool robust_before_its_level; /* Below the rule's level, judge it as robustness. */
    uint32_t settings;            /* By default those that can matter, going by `vary`. */

    /* From enum watch: what counts against this case's own rule, instead of its usual one. */
    unsigned also_expects;

    unsigned vary; /* From enum vary. */
    /* For speed: of the varied trials run one in so many. Each routine takes other ones. */
    unsigned vary_one_in;
    unsigned seconds;  /* A time limit of its own, in place of --timeout. */
    bool exhausts_hbw; /* If allowed to; nothing else runs meanwhile. */

    /* OMP_ALLOCATOR for a row, each of which then has a process of its own. */
    struct variable_value (*variable)(struct case_row row);

    /* Judges what the runtime printed, once the steps have held. It runs in the command. */
    struct output_finding (*reads_output)(const char *output);

    /* A file of suites/reproducers, for a case that its recorded steps cannot show. */
    const char *reproducer;
    bool is_plain;    /* That file is also the body: see plain.h. */
    bool starts_cold; /* The subject gets no call before the body's first. */

    /* The rules that a plain program names in check_rule. A filter for one of them chooses it. */
    enum rule_id also_judges[CASE_OTHER_RULES_MAX];
};

void case_register(const struct test_case *test);

/* In order of file and line, which is the same in the command and in its workers. */
size_t case_count(void);
const struct test_case *case_at(size_t index);
size_t case_index(const struct test_case *test);

/* How many turns its loops make. */
unsigned case_row_count(const struct test_case *test);

/* Where that turn is in the table. Gives up if the case does not loop over it that often. */
unsigned case_row_index(struct case_row row, const void *table, unsigned occurrence);

/* CASE(name, .rule = RULE_POOL_LIMIT, ...) { ... } defines a case. */
#define CASE(name_, ...)                                                                         \
    static void name_##_case(struct case_row row);                                               \
    __attribute__((constructor)) static void register_##name_##_case(void)                       \
    {                                                                                            \
        static const struct test_case test = {                                                   \
            .name = #name_, .file = __FILE__, .line = __LINE__, .run = name_##_case, __VA_ARGS__ \
        };                                                                                       \
        case_register(&test);                                                                    \
    }                                                                                            \
    static void name_##_case(__attribute__((unused)) struct case_row row)

#endif

/* What one compiled case runs: a piece of source, for one rule. */
#ifndef HARNESS_CASE_COMPILED_PROGRAM_H
#define HARNESS_CASE_COMPILED_PROGRAM_H

#include "harness/case/compiled/compiled.h"
#include "harness/case/compiled/piece.h"
#include "harness/case/compiled_job.h"

struct compiled_suite {
    struct toolchain *toolchains;
    size_t toolchain_count;
    struct strings preludes;
    struct piece *pieces;
    struct piece **next_piece;
    struct compiled_program *programs;
    struct compiled_program **next_program;
};

struct compiled_program {
    struct compiled_program *next;
    struct compiled_suite *suite;
    const struct rule *rule;
    char *name;          /* NULL for one that is no case of its own. */
    struct piece *piece; /* NULL if no compiler was given. */
    char *where;

    /* If that fails too, a failure of this one tells nothing new. May be NULL. */
    const struct compiled_program *control;

    /* For a form. */
    enum aspect aspect;
    char *description;
    const char *family; /* Forms that a compiler is likely to treat alike. */
};

/* Both are the suite's, and come after those that it has. */
struct piece *suite_add_piece(struct compiled_suite *suite, struct piece piece);
struct compiled_program *suite_add_program(struct compiled_suite *suite,
                                           struct compiled_program program);

/* The files of suites/compiled/RULE/. With no toolchain, one empty program for each rule. */
void add_written_programs(struct compiled_suite *suite, struct toolchain *toolchain);

/* The control of last resort: it only creates an allocator and uses it. */
const struct compiled_program *add_setup_program(struct compiled_suite *suite,
                                                 struct toolchain *toolchain);

/* The forms of the allocate clause. */
void add_forms(struct compiled_suite *suite, struct toolchain *toolchain);

/* A file below suites/compiled, with the shared files in place of the lines that include them. */
char *read_program(const char *relative);

/* The file of suites/compiled/probes, or controls, with that name, in the compiler's language. */
char *read_probe(const struct toolchain *toolchain, const char *name);
char *read_control(const struct toolchain *toolchain, const char *name);

#endif

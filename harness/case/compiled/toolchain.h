/* One compiler of --cc: running it, and finding out which syntax it has. */
#ifndef HARNESS_CASE_COMPILED_TOOLCHAIN_H
#define HARNESS_CASE_COMPILED_TOOLCHAIN_H

#include "harness/output/string_set.h"
#include "harness/subject/compiler.h"

enum { LEVELS_MAX = 2 };

enum build_state {
    BUILD_UNTRIED,
    BUILD_DONE,
    BUILD_REJECTED,
    BUILD_IGNORED, /* It passes over the directive. */
    BUILD_CRASHED,
    BUILD_STOPPED, /* By the machine, which says nothing of the compiler. */
    BUILD_OUR_FAULT,
};

/* What a source asks of the compiler. */
struct dialect {
    bool is_recent; /* It has syntax from after OpenMP 5.0. */
    bool has_target;
};

struct compilation {
    enum build_state state;
    char *complaint; /* Unless it is done: the compiler's first, on one line. */
    char *output;
};

struct toolchain {
    const char *command; /* As the user gave it. */
    struct compiler compiler;
    char *scratch;
    const char *levels[LEVELS_MAX]; /* Of optimisation. */
    size_t level_count;
    bool offloads;
    char *device_test; /* Source that ends each library with a target region. It may be empty. */
    const char *version_flag;    /* For recent syntax; or NULL. */
    const char *allocators_flag; /* For Fortran's ALLOCATE; or NULL. */
    const struct compiled_program *setup;
    struct names probes;
    struct compilation *answers; /* By the numbers of the probes. */
    size_t answer_count;
    struct names sources; /* Of the libraries, which are named by these numbers. */
};

/* Exits if the compiler is missing or has no OpenMP. */
void toolchain_open(struct toolchain *toolchain, const char *command);
void toolchain_close(struct toolchain *toolchain);

/*
 * Builds a shared library that is linked to no runtime. One build then serves every subject, and
 * no call can end up in the compiler's own runtime unnoticed. Only code for a device is linked
 * to it. `library` gets the path, for the caller to free.
 */
struct compilation toolchain_build(struct toolchain *toolchain, const char *code,
                                   struct dialect dialect, size_t level, char **library);

/* Compiles a minimal source, once. The answer lasts until the next call. */
const struct compilation *toolchain_probe(struct toolchain *toolchain, const char *code,
                                          struct dialect dialect);

/* Whether it has been probed, and did not build. */
bool toolchain_refused(const struct toolchain *toolchain, const char *code);

/* Whether the compiler's output points at one of these lines of the source. */
bool compilation_names_lines(const struct compilation *compilation, size_t first, size_t last);

void compilation_free(struct compilation *compilation);

#endif

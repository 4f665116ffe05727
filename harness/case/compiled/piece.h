/* Source that is built: a whole program, or a form that shares a library with many others. */
#ifndef HARNESS_CASE_COMPILED_PIECE_H
#define HARNESS_CASE_COMPILED_PIECE_H

#include "harness/case/compiled/toolchain.h"

struct build {
    enum build_state state;
    char *library; /* If it is done. */
    struct strings imports;
    char *complaint; /* If not. */
    char *culprit;   /* The source that the compiler crashed on. */
};

struct piece {
    struct piece *next;
    struct toolchain *toolchain;
    struct dialect dialect;
    char *code;

    /* Minimal sources with its syntax, the most general first. Some are tried before the code. */
    struct strings probes;
    size_t eager_probes;

    /* A form is a function, which follows a prelude. Those of one batch are built together. */
    char *function;
    const char *prelude;
    char *batch;
    bool is_wanted;

    struct build builds[LEVELS_MAX];
};

/* Builds it, once, along with the wanted forms of its batch among `all`. */
const struct build *piece_build(struct piece *piece, struct piece *all, size_t level);

void piece_free(struct piece *piece);

#endif

/* The steps of a failed trial as C statements, with loops folded. */
#ifndef HARNESS_CASE_VERDICT_STATEMENTS_H
#define HARNESS_CASE_VERDICT_STATEMENTS_H

#include "harness/base/text.h"
#include "harness/case/journal.h"

struct statements {
    struct text code;
    struct text threads; /* Functions that the code runs on POSIX threads. */
    unsigned allocators; /* How long the arrays a and b have to be. */
    unsigned blocks;
};

/* False if the steps do not tell the whole story. Otherwise the caller frees both texts. */
bool statements_write(const struct journal *journal, struct statements *statements);

#endif

/* One form of the allocate clause, and its source. */
#ifndef HARNESS_CASE_COMPILED_FORM_H
#define HARNESS_CASE_COMPILED_FORM_H

#include "harness/case/compiled_job.h"
#include "harness/subject/compiler.h"

enum copy {
    COPY_PRIVATE,
    COPY_FIRSTPRIVATE,
    COPY_LASTPRIVATE,
    COPY_LINEAR,
    COPY_REDUCTION,
    COPY_IN_REDUCTION, /* In a taskgroup, whose task_reduction has the allocate clause too. */
    COPY_COUNT,
};

enum copy_shape { SHAPE_SCALAR, SHAPE_ARRAY, SHAPE_VLA, SHAPE_OBJECT, SHAPE_WIDE, SHAPE_COUNT };

enum modifiers { NAMED_ALLOCATOR, DEFAULT_ALLOCATOR, WITH_ALIGN, WITHOUT_CLAUSE };

struct form {
    const char *construct; /* As C spells it. */
    enum copy copy;
    enum copy_shape shape;
    enum modifiers modifiers;
    enum language language;
};

extern const char *const copy_names[COPY_COUNT];

/* Whether that construct is among those that the form's is combined from. */
bool form_has_leaf(const struct form *form, const char *leaf);

/* The directive, without its sentinel and on one line. The caller frees these strings. */
char *form_directive(const struct form *form);

/* A function for the prelude's `judge` to call. With no name, a probe that has only the syntax. */
char *form_source(const struct form *form, const char *function);

/* What makes a whole program of a prelude and a form. */
char *form_main(enum language language, const char *function, enum aspect aspect);

#endif

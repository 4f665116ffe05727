/* The job "compiled", which runs a program of suites/compiled that was built as a library. */
#ifndef HARNESS_CASE_COMPILED_JOB_H
#define HARNESS_CASE_COMPILED_JOB_H

#include <stdbool.h>

enum {
    PROGRAM_HELD = 0,
    PROGRAM_CANNOT_TELL = 77,
    PROGRAM_LACKS_SYMBOL = 127, /* The loader's. */
};

/* What is asked of a form. The files of suites/compiled/table have the same numbers. */
enum aspect {
    ASPECT_VALUES,
    ASPECT_ALLOCATOR,
    ASPECT_JOINT_ALLOCATOR,
    ASPECT_ALIGNMENT,
    ASPECT_RELEASE,
    ASPECT_ABORT,
};

/*
 * The job's input. Strings follow: the library's path; the form's function, or nothing for `main`;
 * the names that the library imports; and an empty one.
 */
struct compiled_request {
    enum aspect aspect;
    bool needs_device;
};

#endif

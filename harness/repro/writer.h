/* Writes the statements of a generated program, and keeps track of the helpers that they need. */
#ifndef HARNESS_REPRO_WRITER_H
#define HARNESS_REPRO_WRITER_H

#include "harness/base/text.h"

/* The parts of the files in embedded/. Each needs only earlier ones, besides check and assume. */
enum c_helper {
    HELPER_NONE,
    HELPER_FAIL,
    HELPER_FAIL_MALLOC,
    HELPER_FAIL_MMAP,
    HELPER_FAIL_MLOCK,
    HELPER_NEVER_FAILS,
    HELPER_HAS_HBW,
    HELPER_HAS_NO_HBW,
    HELPER_FAKE_MEMKIND,
    HELPER_HIDE_MEMKIND,
    HELPER_BULK,
    HELPER_RESTART_WITH,
    HELPER_CREATED,
    HELPER_DECLINED,
    HELPER_SERVED,
    HELPER_REFUSED,
    HELPER_FILL,
    HELPER_CHANGED,
    HELPER_ALL_ARE,
    HELPER_TAKE,
    HELPER_CHECK_RESIZE,
    HELPER_CHECK_POOL,
    HELPER_LEFT_OUT,
    HELPER_MAPPED_BYTES,
    HELPER_UNDER_OMPACT,
    HELPER_PREPARE_FOR_FAULTS,
    HELPER_ON_THREAD,
    HELPER_COUNT
};

struct c_function {
    struct text code;
    unsigned depth; /* Of open braces. */
};

/* It starts zeroed, and c_program frees it. */
struct c_writer {
    struct c_function steps;   /* What main calls. */
    struct c_function threads; /* Lines go here while one of these functions is open. */
    unsigned thread_functions;
    bool uses[HELPER_COUNT];
    bool may_do_without_child; /* Any end is a failure, and the process itself can tell so. */
    unsigned allocators;       /* How long the arrays a and b have to be. */
    unsigned blocks;
};

/* A format that ends with { indents what follows, up to one that starts with }. */
PRINTF_LIKE(2, 3) void c_line(struct c_writer *writer, const char *format, ...);

/* Calls a function with a string literal. */
void c_call_with_text(struct c_writer *writer, const char *function, const char *string);

/* The program starts again, unless the variable already has that value. */
void c_set_variable(struct c_writer *writer, const char *name, const char *value);

/* c_close ends what each of these begins. */
void c_open_steps(struct c_writer *writer);
void c_open_team(struct c_writer *writer, size_t threads);
void c_open_turn(struct c_writer *writer, size_t thread);
void c_open_task(struct c_writer *writer);
void c_open_thread(struct c_writer *writer, unsigned thread); /* A POSIX one. */
void c_close(struct c_writer *writer);

/* Closes the function of a POSIX thread, and then all but that many of the steps' braces. */
void c_close_to(struct c_writer *writer, unsigned depth);

void c_barrier(struct c_writer *writer);
void c_exit_thread(struct c_writer *writer, unsigned thread);

#endif

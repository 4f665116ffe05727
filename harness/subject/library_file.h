/* What a shared library's file tells without being loaded. */
#ifndef HARNESS_SUBJECT_LIBRARY_FILE_H
#define HARNESS_SUBJECT_LIBRARY_FILE_H

#include "harness/base/text.h"

#include <stdint.h>

struct library_file {
    char *version;     /* Or NULL. For display only: no verdict may depend on it. */
    char *gcc_release; /* If it is GCC's own runtime, that of the GCC that built it; or NULL. */
    char *build_id;    /* Or NULL. */
    struct strings imports; /* The OpenMP routines and entry points that it calls elsewhere. */
    bool can_be_host; /* It makes teams, and keeps a default allocator for each implicit task. */

    /* Of a developer's build. */
    const char *sanitizer;    /* "asan", "tsan" or "ubsan"; or NULL. */
    unsigned clang_release;   /* Of the clang that built it, or 0. */
    uintptr_t counter_writer; /* The offset of the function that writes its coverage, or 0. */
};

/* Refuses anything that this machine could not load as a library. `name` is for the message. */
bool library_file_read(const char *path, const char *name, struct library_file *library,
                       char **error);
void library_file_free(struct library_file *library);

#endif

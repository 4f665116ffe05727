/* A library under test, as the command knows it. Only workers ever load it. */
#ifndef HARNESS_SUBJECT_SUBJECT_H
#define HARNESS_SUBJECT_SUBJECT_H

#include "harness/omp/api.h"
#include "harness/subject/library_file.h"

struct subject {
    char *name;           /* As the user gave it, and as replay commands spell it. */
    char *path;           /* Absolute. */
    char *host_path;      /* The runtime loaded beside a subject that has no threads, or NULL. */
    char *header;         /* The omp.h that the numbers came from, or NULL. */
    char *sanitizer_path; /* The library of the sanitizer that it was built with, or NULL. */
    struct library_file file;
    bool needs_memkind;         /* It cannot be loaded without. */
    bool starts_threads;        /* On being loaded. */
    bool has_user_threads;      /* As in struct omp_api. */
    bool pools_promise_no_room; /* Likewise. */
    bool keeps_a_quarantine;    /* Likewise. */
    bool lacks_variable_forms;  /* It neither claims nor takes the 5.1 forms of OMP_ALLOCATOR. */
    unsigned claim;             /* As in struct omp_api. */
    struct profile profile;
    enum spec_level level;     /* For rules tied to no routine. */
    enum spec_level max_level; /* From --spec: newer routines are left out. */
    bool has[ROUTINE_COUNT];
};

/*
 * Finds a library by path, by compiler or as "reference", and reads what its file tells.
 * It is not loaded: runner/probe.h finds out the rest.
 */
bool subject_find(const char *name, struct subject *subject, char **error);

/*
 * The release and how that is known, or NULL: "12.2.0-14, from the package libgomp1".
 * For display only. The caller frees it.
 */
char *subject_release(const struct subject *subject);

/* Names for the reference and for every other runtime on this machine. */
struct strings subject_discover(void);

/* A runtime on this machine that can give threads to a subject that has none; or NULL. */
char *subject_default_host(void);

void subject_free(struct subject *subject);

#endif

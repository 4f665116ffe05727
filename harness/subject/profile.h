/* Working out a subject's numbers. */
#ifndef HARNESS_SUBJECT_PROFILE_H
#define HARNESS_SUBJECT_PROFILE_H

#include "harness/omp/api.h"

/* omp_atv_default was 2 in OpenMP 5.0, and is all ones since. */
#define VALUE_DEFAULT_IN_5_0 ((uintptr_t)2)

/* What is likely, going by the subject's symbols. It has to be confirmed by calls. */
struct profile profile_inferred(const struct profile *exported, const bool has[ROUTINE_COUNT],
                                bool has_kmpc_alloc);

/* Cuts up the text of an omp.h. Handles that it only declares come from `exported`. */
bool profile_from_header(char *header, const struct profile *exported, struct profile *profile,
                         char **error);

/* Whether OpenMP 5.0 has the constant, so that every profile must. */
bool constant_is_required(enum constant constant);

#endif

/* OpenMP's calls as C. Results spell them as programs do: a[N] is an allocator, b[N] a block. */
#ifndef HARNESS_REPRO_CALLS_H
#define HARNESS_REPRO_CALLS_H

#include "harness/omp/request.h"
#include "harness/omp/traits.h"
#include "harness/repro/writer.h"

/* Use it as c_size(n).text. */
struct c_expression {
    char text[256];
};

PRINTF_LIKE(1, 2) struct c_expression c_format(const char *format, ...);

struct c_expression c_size(size_t size);

/* An id is an enum constant, or CONSTANT_COUNT + N for a[N]. */
struct c_expression c_allocator(unsigned id);

/* fb_data holds such an id. */
struct c_expression c_trait_value(struct omp_trait trait);

/* Only omp_realloc takes the last two arguments. */
struct c_expression c_request(const struct omp_request *request, unsigned allocator,
                              const char *old_block, const char *old_allocator);

/* `guard` is HELPER_CREATED, HELPER_DECLINED or HELPER_NONE. `told` is the argument ntraits. */
void c_create(struct c_writer *writer, unsigned id, enum c_helper guard, enum constant space,
              const struct omp_traits *traits, size_t told);

#endif

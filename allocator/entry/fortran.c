/* Fortran passes every argument by address. */
#include "allocator/entry/entry.h"

allocator_handle omp_init_allocator_(const space_handle *space, const int32_t *count,
                                     const struct alloctrait *traits)
{
    return omp_init_allocator(*space, *count, traits);
}

allocator_handle omp_init_allocator_8_(const space_handle *space, const int64_t *count,
                                       const struct alloctrait *traits)
{
    return omp_init_allocator(*space, (int)*count, traits);
}

void omp_destroy_allocator_(const allocator_handle *allocator)
{
    omp_destroy_allocator(*allocator);
}

void omp_set_default_allocator_(const allocator_handle *allocator)
{
    omp_set_default_allocator(*allocator);
}

allocator_handle omp_get_default_allocator_(void)
{
    return omp_get_default_allocator();
}

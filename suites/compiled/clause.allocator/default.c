/* Needs: clause */
#include "../common.h"

int main(void)
{
    const omp_allocator_handle_t handle = make_allocator(16, POOL);
    char variable[VARIABLE];
    int inherited = 0;
    int took_room = 0;

    omp_set_default_allocator(handle);
#pragma omp parallel num_threads(1) private(variable) allocate(variable)
    {
        inherited = !fits(POOL + 1, omp_null_allocator);
        took_room = is_aligned(variable, 1) && !fits(VARIABLE, handle);
    }
    require(inherited, "the default allocator does not reach the region");
    expect(took_room,
           "with no allocator named, a private copy takes room from the default allocator",
           "it took none");
    return 0;
}

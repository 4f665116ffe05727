/* Needs: templates */
#include "../common.h"

#include <vector>

template <template <typename> class Allocator> static void use(omp_allocator_handle_t handle)
{
    require(fits(VARIABLE, handle), "a predefined allocator does not serve");

    std::vector<int, Allocator<int>> numbers(100, 7);
    Allocator<long double> of_reals;

    expect(numbers.back() == 7 && of_reals == Allocator<long double>(),
           "a vector holds its elements, and an allocator equals its like", "it does not");
    for (size_t count = 2; count < ROUNDS; count++) {
        long double *const array = of_reals.allocate(count);

        numbers.resize(numbers.size() + count);
        expect(is_aligned(array, alignof(long double)), "an array has its type's alignment",
               "it is less aligned");
        of_reals.deallocate(array, count);
    }
}

int main()
{
    use<omp::allocator::default_mem>(omp_default_mem_alloc);
    use<omp::allocator::large_cap_mem>(omp_large_cap_mem_alloc);
    use<omp::allocator::high_bw_mem>(omp_high_bw_mem_alloc);
    use<omp::allocator::low_lat_mem>(omp_low_lat_mem_alloc);
    use<omp::allocator::cgroup_mem>(omp_cgroup_mem_alloc);
    use<omp::allocator::pteam_mem>(omp_pteam_mem_alloc);
    use<omp::allocator::thread_mem>(omp_thread_mem_alloc);
    return 0;
}

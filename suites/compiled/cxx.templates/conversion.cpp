/* Needs: templates */
#include "../common.h"

#include <type_traits>

/* A container that is given an allocator makes one for its nodes from it. */
int main()
{
    using omp::allocator::default_mem;

    expect(std::is_constructible<default_mem<long>, const default_mem<int> &>::value,
           "an allocator for one type can be made from that for another",
           "there is no such constructor");
    return 0;
}

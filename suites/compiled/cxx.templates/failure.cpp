/* Needs: templates */
#include "../common.h"

int main()
{
    const size_t impossible = size_t(1) << 60;
    bool has_thrown = false;

    require(!fits(impossible, omp_default_mem_alloc), "an impossible request is served");
    try {
        const void *volatile array = omp::allocator::default_mem<char>().allocate(impossible);

        (void)array;
    } catch (...) {
        has_thrown = true;
    }
    expect(has_thrown, "allocate() throws when there is no storage", "it returned");
    return 0;
}

#include <omp.h>

int main(void)
{
    return omp_null_allocator != 0;
}

/* Prints what a worker thread can see of the first default allocator. */
#include <omp.h>
#include <stdint.h>
#include <stdio.h>

int main(void)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) {
        const uintptr_t handle = omp_get_default_allocator();
        void *first = omp_alloc(4096, omp_null_allocator);
        void *second = omp_alloc(1, omp_null_allocator);

        if (handle <= omp_thread_mem_alloc)
            printf("predefined %d\n", (int)handle);
        else
            printf("offset %d, then %s\n", first == NULL ? -1 : (int)((uintptr_t)first % 2048),
                   second == NULL ? "NULL" : "a block");
    }
    return 0;
}

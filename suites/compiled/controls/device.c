#include <omp.h>

#ifdef __cplusplus
extern "C" int reaches_a_device(void);
#endif

int reaches_a_device(void)
{
    int on_host = 1;

#pragma omp target map(from : on_host)
    on_host = omp_is_initial_device();
    return !on_host;
}

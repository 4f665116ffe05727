/* Makes the calls that can be failed and yet allocate nothing, and prints what each answered. */
#include <dlfcn.h>
#include <memkind.h>
#include <numa.h>
#include <stdio.h>
#include <sys/mman.h>

int main(void)
{
    static char page;
    int (*looked_up)(void);

    *(void **)&looked_up = dlsym(dlopen("libnuma.so.1", RTLD_NOW), "numa_available");

    const int linked = numa_available();
    printf("numa %d %d\n", linked, looked_up());
    printf("mlock %d\n", mlock(&page, 1));
    printf("hbw %d\n", memkind_check_available(MEMKIND_HBW) == 0 ? 0 : -1);
    return 0;
}

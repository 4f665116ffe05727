/*
 * With PLUGIN, a library that takes HBW at the line of that number. Without, a program that opens,
 * calls and closes each library that it is given, so that they all come to lie at one address.
 */
#include <dlfcn.h>
#include <memkind.h>
#include <stddef.h>

#ifdef PLUGIN
void work(void);

void work(void)
{
#line PLUGIN
    memkind_free(MEMKIND_HBW, memkind_malloc(MEMKIND_HBW, 1));
}
#else
int main(int argc, char **argv)
{
    (void)argc;
    memkind_check_available(MEMKIND_HBW);
    while (*++argv != NULL) {
        void *plugin = dlopen(*argv, RTLD_NOW);
        void (*work)(void);

        *(void **)&work = dlsym(plugin, "work");
        work();
        dlclose(plugin);
    }
    return 0;
}
#endif

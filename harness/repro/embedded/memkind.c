/* The parts by which a program shows its runtime a memkind. See helpers.c for their form. */
#define _GNU_SOURCE 1
#include <stdlib.h>
#include <string.h>

// part: has_hbw
#define LACKS(kind) strstr(kind, "HUGETLB")

// part: none, since a program has only one of the two
#undef LACKS

// part: has_no_hbw
#define LACKS(kind) (strstr(kind, "HUGETLB") || strstr(kind, "HBW") || strstr(kind, "DAX"))

// part: never_fails
#define fails(source) 0

// part: fake_memkind
#include <dlfcn.h>

/* The runtime finds this memkind, whatever the machine has. A kind is its own name. */
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t),
    *__libc_memalign(size_t, size_t), __libc_free(void *);
#define UNLESS_DRY(kind, block) (LACKS(kind) || fails(kind) ? NULL : (block))
// clang-format off
static int kind_check(char *k) { return LACKS(k) ? -1 : 0; }
static void *kind_malloc(char *k, size_t n) { return UNLESS_DRY(k, __libc_malloc(n)); }
static void *kind_calloc(char *k, size_t m, size_t n) { return UNLESS_DRY(k, __libc_calloc(m, n)); }
static void *kind_realloc(char *k, void *p, size_t n) { return UNLESS_DRY(k ? k : "", __libc_realloc(p, n)); }
static int kind_align(char *k, void **p, size_t to, size_t n) { return !(*p = UNLESS_DRY(k, __libc_memalign(to, n))); }
static void kind_free(char *k, void *p) { (void)k, __libc_free(p); }
// clang-format on

static void *in_memkind(const char *name)
{
    static char names[64][48], *kinds[64];
    int i = 0;

    if (strncmp(name, "memkind_", 8) == 0)
        return !strcmp(name + 8, "check_available")  ? (void *)kind_check
               : !strcmp(name + 8, "malloc")         ? (void *)kind_malloc
               : !strcmp(name + 8, "calloc")         ? (void *)kind_calloc
               : !strcmp(name + 8, "realloc")        ? (void *)kind_realloc
               : !strcmp(name + 8, "posix_memalign") ? (void *)kind_align
               : !strcmp(name + 8, "free")           ? (void *)kind_free
                                                     : NULL;
    while (i < 63 && kinds[i] && strcmp(kinds[i], name) != 0)
        i++;
    kinds[i] = strncpy(names[i], name, sizeof *names - 1);
    return &kinds[i];
}

/* RTLD_NEXT goes by who calls, so the real dlsym has to be reached by a jump. */
#ifdef __clang__
#define JUMP __attribute__((musttail))
#else
#define JUMP
__attribute__((optimize("O2")))
#endif
void *dlsym(void *library, const char *name)
{
    static const char *const versions[] = { "GLIBC_2.34", "GLIBC_2.17", "GLIBC_2.3",
                                            "GLIBC_2.2.5" };
    static void *(*next)(void *, const char *);

    for (int i = 0; !next && i < 4; i++)
        next = (void *(*)(void *, const char *))dlvsym(RTLD_NEXT, "dlsym", versions[i]);
    if (strncasecmp(name, "memkind_", 8) == 0)
        return in_memkind(name);
    JUMP return next(library, name);
}

void *dlopen(const char *file, int mode)
{
    void *(*next)(const char *, int) = (void *(*)(const char *, int))dlsym(RTLD_NEXT, "dlopen");

    return next(file && strstr(file, "libmemkind") ? NULL : file, mode);
}

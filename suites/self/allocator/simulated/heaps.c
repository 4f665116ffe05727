/* The pretended memkind, and a malloc that counts and can fail. Misuse of either aborts. */
#include "suites/self/allocator/simulated/machine.h"

#include <assert.h>
#include <linux/mempolicy.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void __real_free(void *block);
void *__real_dlopen(const char *name, int flags);
void *__real_dlsym(void *library, const char *name);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void __wrap_free(void *block);
void *__wrap_dlopen(const char *name, int flags);
void *__wrap_dlsym(void *library, const char *name);

enum { DIRT = 0xd1, DIRTY_MAX = 1 << 18, UNMAPPED_FROM = 1 << 16, BLOCKS_MAX = 4096 };

static struct machine *const machine = &simulated_machine;

/* A kind is its name. */
static const char *kinds[] = {
    "DEFAULT",
    "INTERLEAVE",
    "HUGETLB",
    "HBW",
    "HBW_PREFERRED",
    "HBW_INTERLEAVE",
    "HBW_HUGETLB",
    "HBW_PREFERRED_HUGETLB",
    "DAX_KMEM",
    "DAX_KMEM_ALL",
    "DAX_KMEM_PREFERRED",
    "DAX_KMEM_INTERLEAVE",
};

static struct heap_block blocks[BLOCKS_MAX];

static int check_available(const char *kind)
{
    char word[32];

    snprintf(word, sizeof word, " %s ", kind);
    return kind[0] == '\0' || strstr(machine->unavailable, word) != NULL ? -1 : 0;
}

static struct page_policy policy_of_kind(const char *kind)
{
    const uint64_t nodes = strstr(kind, "HBW")   ? machine->high_bw_nodes
                           : strstr(kind, "DAX") ? machine->large_cap_nodes
                                                 : machine->allowed_nodes;

    if (strstr(kind, "INTERLEAVE"))
        return (struct page_policy){ MPOL_INTERLEAVE, nodes };
    if (strstr(kind, "PREFERRED"))
        return (struct page_policy){ MPOL_PREFERRED, nodes & -nodes };
    if (nodes != machine->allowed_nodes)
        return (struct page_policy){ MPOL_BIND, nodes };
    return (struct page_policy){ MPOL_DEFAULT, 0 };
}

static void *obtain(const char *kind, size_t size)
{
    assert(check_available(kind) == 0 && size > 0);
    if (machine->memkind_fails || size > (size_t)1 << 40)
        return NULL;

    char *pages = mmap(NULL, machine->skew + size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert(pages != MAP_FAILED);
    madvise(pages, machine->skew + size, MADV_NOHUGEPAGE);
    kernel_set_policy(pages, machine->skew + size, policy_of_kind(kind));

    struct heap_block *block = blocks;
    while (block->base != NULL)
        assert(++block < blocks + BLOCKS_MAX);
    *block = machine->last = (struct heap_block){ pages + machine->skew, size, kind };
    machine->memkind_blocks++;
    return block->base;
}

static void *obtain_dirty(const char *kind, size_t size)
{
    void *base = obtain(kind, size);

    return base != NULL && size <= DIRTY_MAX ? memset(base, DIRT, size) : base;
}

static void *obtain_zeroed(const char *kind, size_t count, size_t size)
{
    return obtain(kind, count * size);
}

/* Like malloc, it unmaps large blocks and writes its lists over the start of small ones. */
static void release(const char *kind, char *base)
{
    struct heap_block *block = blocks;
    while (block->base != base)
        assert(++block < blocks + BLOCKS_MAX);
    assert(base != NULL && block->kind == kind);

    const size_t skew = (uintptr_t)base % (size_t)getpagesize();
    if (block->size >= UNMAPPED_FROM)
        munmap(base - skew, skew + block->size);
    else
        memset(base, DIRT, block->size < 32 ? block->size : 32);
    block->base = NULL;
    machine->memkind_blocks--;
}

static bool is_missing(const char *name)
{
    return machine->missing != NULL && strstr(name, machine->missing) != NULL;
}

void *__wrap_dlopen(const char *name, int flags)
{
    if (is_missing(name))
        return __real_dlopen("/no/such/library", flags);
    return strcmp(name, "libmemkind.so.0") == 0 ? kinds : __real_dlopen(name, flags);
}

void *__wrap_dlsym(void *library, const char *name)
{
    static const struct {
        const char *name;
        void (*routine)(void);
    } routines[] = {
        { "memkind_check_available", (void (*)(void))check_available },
        { "memkind_malloc", (void (*)(void))obtain_dirty },
        { "memkind_calloc", (void (*)(void))obtain_zeroed },
        { "memkind_free", (void (*)(void))release },
    };

    assert(library != NULL);
    if (is_missing(name))
        return NULL;
    if (library != kinds)
        return __real_dlsym(library, name);
    for (size_t i = 0; i < sizeof routines / sizeof *routines; i++)
        if (strcmp(name, routines[i].name) == 0)
            return (void *)(uintptr_t)routines[i].routine;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(name + strlen("MEMKIND_"), kinds[i]) == 0)
            return &kinds[i];
    return NULL;
}

static bool libc_refuses(size_t count, size_t size)
{
    const size_t limit = machine->libc_fails_from != 0 ? machine->libc_fails_from : (size_t)1 << 32;

    return machine->libc_fails || count >= limit || size >= limit || count * size >= limit;
}

void *__wrap_malloc(size_t size)
{
    if (libc_refuses(1, size))
        return NULL;
    machine->libc_blocks++;
    return memset(__real_malloc(size), DIRT, size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    if (libc_refuses(count, size))
        return NULL;
    machine->libc_blocks++;
    return __real_calloc(count, size);
}

void __wrap_free(void *block)
{
    machine->libc_blocks -= block != NULL;
    __real_free(block);
}

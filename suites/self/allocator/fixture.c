#include "suites/self/allocator/fixture.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>

struct reference ref;
struct machine *machine;
struct host *host;
size_t page;

static void *require(void *found)
{
    if (found == NULL) {
        printf("# %s\n", dlerror());
        exit(EXIT_FAILURE);
    }
    return found;
}

static void *open_library(const char *name, int scope)
{
    const char *build = getenv("BUILD");
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/tests/allocator/%s", build != NULL ? build : "build", name);
    return require(dlopen(path, RTLD_NOW | scope));
}

void load_reference(void)
{
    void *library = open_library("libsimulated.so", RTLD_LOCAL);

#define BIND(name) *(void **)&ref.name = require(dlsym(library, #name));
    REFERENCE_ROUTINES(BIND)
    machine = require(dlsym(library, "simulated_machine"));
    for (size_t node = 0; node < SIMULATED_NODES; node++)
        machine->room[node] = 1 << 20;
    page = (size_t)getpagesize();
    dup2(memfd_create("stderr", 0), STDERR_FILENO);
}

void load_reference_with_host(void)
{
    host = require(dlsym(open_library("libhost.so", RTLD_GLOBAL), "simulated_host"));
    load_reference();
}

void load_reference_without_memkind(void)
{
    load_reference();
    machine->missing = "libmemkind";
    unsetenv("MEMKIND_HBW_NODES");
    unsetenv("MEMKIND_HBW_THRESHOLD");
    unsetenv("MEMKIND_DAX_KMEM_NODES");
}

allocator_handle pool_of(size_t size)
{
    return CREATE(DEFAULT_MEM_SPACE, { ATK_POOL_SIZE, size }, NULL_FB);
}

bool serves(allocator_handle allocator, size_t size)
{
    void *block = ref.omp_alloc(size, allocator);

    ref.omp_free(block, allocator);
    return block != NULL;
}

bool has_room(allocator_handle allocator, size_t size)
{
    return (size == 0 || serves(allocator, size)) && !serves(allocator, size + 1);
}

const char *kind_serving(allocator_handle allocator)
{
    return allocator != NULL_ALLOCATOR && serves(allocator, 100) ? machine->last.kind : "none";
}

bool is_aligned(const void *block, size_t alignment)
{
    return block != NULL && (uintptr_t)block % alignment == 0;
}

bool is_filled(const void *block, size_t size, unsigned char byte)
{
    const unsigned char *bytes = block;

    return bytes != NULL && bytes[0] == byte && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static const char *new_messages(void)
{
    static char text[4096];
    static off_t seen;
    const ssize_t length = pread(STDERR_FILENO, text, sizeof text - 1, seen);

    text[length < 0 ? 0 : length] = '\0';
    seen += length;
    return text;
}

bool said(const char *words)
{
    const char *text = new_messages();
    const bool found = strncmp(text, "ompact-ref: ", 12) == 0 && strstr(text, words) != NULL &&
                       strchr(text, '\n') == text + strlen(text) - 1;

    if (!found)
        printf("# it said: %s\n", text);
    return found;
}

bool said_nothing(void)
{
    return *new_messages() == '\0';
}

bool child_aborted(void)
{
    int status = 0;

    return wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
}

void on_other_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;

    CU_ASSERT_FATAL(pthread_create(&thread, NULL, body, argument) == 0);
    pthread_join(thread, NULL);
}

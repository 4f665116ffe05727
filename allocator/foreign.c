#include "allocator/foreign.h"

#include "allocator/host.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

/* Each numbers its own handles and spaces from there, and would take the other's for addresses. */
enum { FIRST_OF_LIBOMP = 100, FIRST_OF_LIBGOMP = 200, MOST_OF_A_VENDOR = 32 };

/* A block, or a created allocator, of which only the key counts. */
struct record {
    uintptr_t key;
    size_t size;
    allocator_handle handle;
};

atomic_bool foreign_has_served;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks, *allocators;

static int compare(const void *one, const void *other)
{
    const uintptr_t first = ((const struct record *)one)->key;
    const uintptr_t second = ((const struct record *)other)->key;

    return (first > second) - (first < second);
}

static bool remember(void **tree, struct record record)
{
    struct record *copy = malloc(sizeof *copy);
    bool is_kept = copy != NULL;

    pthread_mutex_lock(&lock);
    if (is_kept) {
        *copy = record;
        is_kept = tsearch(copy, tree, compare) != NULL;
    }
    pthread_mutex_unlock(&lock);
    if (!is_kept)
        free(copy);
    return is_kept; // NOLINT(clang-analyzer-unix.Malloc): the tree has it.
}

/* Its key is 0 if there is none. */
static struct record recall(void **tree, uintptr_t key, bool forgets)
{
    struct record record = { .key = key };

    pthread_mutex_lock(&lock);
    struct record *const *node = tfind(&record, tree, compare);
    struct record *found = node != NULL ? *node : NULL;

    record = found != NULL ? *found : (struct record){ 0 };
    if (found != NULL && forgets) {
        tdelete(found, tree, compare);
        free(found);
    }
    pthread_mutex_unlock(&lock);
    return record;
}

static bool is_a_vendors(uintptr_t handle)
{
    if (handle < FIRST_OF_LIBOMP || handle >= FIRST_OF_LIBGOMP + MOST_OF_A_VENDOR ||
        host_allocator()->aligned_alloc == NULL)
        return false;
    return handle - (host_is_libomp() ? FIRST_OF_LIBOMP : FIRST_OF_LIBGOMP) < MOST_OF_A_VENDOR;
}

bool foreign_is_space(space_handle space)
{
    return is_a_vendors(space);
}

bool foreign_is_allocator(allocator_handle handle)
{
    return is_a_vendors(handle) || recall(&allocators, handle, false).key != 0;
}

allocator_handle foreign_create(space_handle space, int count, const struct alloctrait *traits)
{
    /* The host would take a handle of ours for an address. */
    for (int i = 0; i < count; i++)
        if (traits[i].key == ATK_FB_DATA && traits[i].value > THREAD_MEM_ALLOC &&
            !foreign_is_allocator(traits[i].value))
            return NULL_ALLOCATOR;

    const allocator_handle handle = host_create(space, count, traits);
    if (handle == NULL_ALLOCATOR || remember(&allocators, (struct record){ .key = handle }))
        return handle;
    host_destroy(handle);
    return NULL_ALLOCATOR;
}

void foreign_destroy(allocator_handle handle)
{
    if (recall(&allocators, handle, true).key != 0)
        host_destroy(handle);
}

void *foreign_alloc(allocator_handle handle, size_t size, size_t alignment, bool zeroed)
{
    const struct host_allocator *host = host_allocator();
    void *block = zeroed ? host->aligned_calloc(alignment, 1, size, handle)
                         : host->aligned_alloc(alignment, size, handle);

    foreign_has_served = true;
    if (block == NULL || remember(&blocks, (struct record){ (uintptr_t)block, size, handle }))
        return block;
    host->free(block, handle);
    return NULL;
}

bool foreign_inspect(const void *block, size_t *size, allocator_handle *handle)
{
    const struct record record = recall(&blocks, (uintptr_t)block, false);

    *size = record.size;
    *handle = record.handle;
    return record.key != 0;
}

bool foreign_free(void *block)
{
    const struct record record = recall(&blocks, (uintptr_t)block, true);

    if (record.key != 0)
        host_allocator()->free(block, record.handle);
    return record.key != 0;
}

#include "allocator/alloc.h"

#include "allocator/bits.h"
#include "allocator/block.h"
#include "allocator/default_allocator.h"
#include "allocator/foreign.h"
#include "allocator/message.h"

#include <inttypes.h>
#include <string.h>

static _Noreturn void give_up(const struct request *request, enum outcome why, const char *rule)
{
    static const char *const reasons[] = {
        [OUTCOME_POOL_FULL] = "the pool has no room",
        [OUTCOME_NO_MEMORY] = "the system has no memory",
        [OUTCOME_NO_SUCH_MEMORY] = "the machine has no such memory",
        [OUTCOME_SPILLED] = "the memory space is full",
        [OUTCOME_NOT_LOCKED] = "the pages cannot be locked",
        [OUTCOME_NOT_PARTITIONED] = "the block cannot be partitioned",
    };

    message_abort("allocator %#" PRIxPTR " cannot supply %zu bytes: %s, and %s", request->asked,
                  request->size, reasons[why], rule);
}

/* The walk ends: fb_data is older than its allocator, and omp_default_mem_alloc has null_fb. */
static void *fall_back(struct allocator *allocator, struct request *request, enum outcome why,
                       enum alloc_option option)
{
    for (;;) {
        const enum fallback fallback = allocator->traits.fallback;

        if (fallback == FALLBACK_ABORT)
            give_up(request, why, "the fallback is abort_fb");
        if (fallback == FALLBACK_NULL && option == ALLOC_NEVER_NULL)
            give_up(request, why, "a variable cannot be left without storage");
        if (fallback == FALLBACK_NULL)
            return NULL;

        allocator = allocator_require(fallback == FALLBACK_ALLOCATOR ? allocator->traits.fb_data
                                                                     : DEFAULT_MEM_ALLOC,
                                      "fb_data allocator");
        /* A hop may tighten the alignment, never relax it. */
        request->alignment = larger(request->alignment, allocator->traits.alignment);

        const struct attempt attempt = block_create(allocator, request);
        if (attempt.block != NULL)
            return attempt.block;
        why = attempt.outcome;
    }
}

static allocator_handle resolve(allocator_handle handle)
{
    return handle == NULL_ALLOCATOR ? default_allocator_get() : handle;
}

static void *alloc_in_host(allocator_handle handle, size_t size, size_t alignment,
                           enum alloc_option option)
{
    void *block = foreign_alloc(handle, size, alignment, option == ALLOC_ZEROED);

    if (block == NULL && option == ALLOC_NEVER_NULL)
        message_abort("the host's allocator %#" PRIxPTR " cannot supply %zu bytes for a variable",
                      handle, size);
    return block;
}

void *alloc_block(allocator_handle handle, size_t size, size_t alignment, enum alloc_option option)
{
    if (size == 0)
        return NULL;

    handle = resolve(handle);
    if (allocator_find(handle) == NULL && foreign_is_allocator(handle))
        return alloc_in_host(handle, size, alignment, option);

    struct allocator *allocator = allocator_require(handle, "allocator");
    struct request request = { size, larger(alignment, allocator->traits.alignment),
                               option == ALLOC_ZEROED, allocator->handle };
    const struct attempt attempt = block_create(allocator, &request);

    return attempt.block != NULL ? attempt.block
                                 : fall_back(allocator, &request, attempt.outcome, option);
}

void *alloc_plain(allocator_handle handle, size_t size)
{
    struct allocator *allocator = allocator_find(resolve(handle));
    if (allocator == NULL || size == 0 || !blocks_are_usual(allocator))
        return alloc_block(handle, size, 1, ALLOC_PLAIN);

    const struct attempt attempt = block_create_usual(allocator, size);
    if (attempt.block != NULL)
        return attempt.block;
    return fall_back(allocator,
                     &(struct request){ .size = size, .alignment = 1, .asked = allocator->handle },
                     attempt.outcome, ALLOC_PLAIN);
}

void *alloc_resize(void *old, size_t size, allocator_handle handle)
{
    if (old == NULL)
        return alloc_plain(handle, size);

    size_t old_size = 0;
    allocator_handle old_handle = NULL_ALLOCATOR;
    if (!foreign_blocks_may_exist() || !foreign_inspect(old, &old_size, &old_handle))
        block_inspect(old, &old_size, &old_handle);

    void *block = alloc_plain(handle == NULL_ALLOCATOR ? old_handle : handle, size);
    if (block != NULL)
        memcpy(block, old, smaller(size, old_size));
    if (block != NULL || size == 0)
        alloc_release(old);
    return block;
}

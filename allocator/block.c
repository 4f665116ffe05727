#include "allocator/block.h"

#include "allocator/bits.h"
#include "allocator/memcheck.h"
#include "allocator/message.h"
#include "allocator/pages.h"

#include <errno.h>
#include <sys/mman.h>

enum { MALLOC_ALIGNMENT = _Alignof(max_align_t) };

/*
 * The descriptor before a pointer that is a multiple of SMALLEST_PAGE may be unmapped, so we ask
 * the kernel before reading it. Blocks from LARGE_BLOCK up, which malloc unmaps when they are
 * freed, are aligned that way on purpose: a second free is then named rather than a crash.
 */
enum { SMALLEST_PAGE = 4096, LARGE_BLOCK = 64 * 1024 };

enum state { STATE_LIVE = 0xa11c, STATE_FREED = 0xdead };

/* The state comes last: heaps write their lists over the first bytes of what is freed. */
struct descriptor {
    void *base;
    size_t size;
    struct account *account; /* NULL without a pool. */
    allocator_handle server;
    allocator_handle asked;
    uint32_t seal;
    uint8_t kind;
    uint8_t treatment;
    uint16_t state;
};

static struct descriptor *descriptor_of(void *block)
{
    return (struct descriptor *)block - 1;
}

/* Ties the fields to each other and to their address. */
static uint32_t seal_of(const struct descriptor *descriptor)
{
    const uint64_t sum = (uintptr_t)descriptor + (uintptr_t)descriptor->base + descriptor->size +
                         (uintptr_t)descriptor->account + descriptor->server + descriptor->asked +
                         descriptor->kind + descriptor->treatment;

    return (uint32_t)(sum * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static inline enum outcome obtain(const struct allocator *allocator, const struct request *request,
                                  struct account *account, void **result)
{
    const size_t size = request->size;
    const enum kind kind = allocator->kind != KIND_NONE
                               ? allocator->kind
                               : space_kind(allocator->space.memory, &allocator->traits);
    if (kind == KIND_NONE)
        return OUTCOME_NO_SUCH_MEMORY;

    const unsigned treatment = allocator->treatment == 0 ? 0 : pages_treatment(allocator, size);
    size_t alignment =
        larger(request->alignment, size >= LARGE_BLOCK ? SMALLEST_PAGE : MALLOC_ALIGNMENT);
    size_t after = memcheck_is_watching ? RED_ZONE : 0;
    if (treatment & NEEDS_OWN_PAGES) {
        alignment = larger(alignment, page_size());
        after = larger(after, -size % page_size());
    }

    size_t span = 0;
    if (__builtin_add_overflow(size, sizeof(struct descriptor) + alignment - 1 + after, &span))
        return OUTCOME_NO_MEMORY;
    char *base = backend_obtain(kind, span, request->zeroed);
    if (base == NULL)
        return OUTCOME_NO_MEMORY;
    char *block =
        base + (round_up((uintptr_t)base + sizeof(struct descriptor), alignment) - (uintptr_t)base);

    const enum outcome outcome =
        treatment == 0 ? OUTCOME_OK : pages_treat(allocator, treatment, block, size);
    if (outcome != OUTCOME_OK) {
        pages_restore(treatment, block, size);
        backend_release(kind, base);
        return outcome;
    }

    struct descriptor *descriptor = descriptor_of(block);
    *descriptor = (struct descriptor){
        .base = base,
        .size = size,
        .account = account,
        .server = allocator->handle,
        .asked = request->asked,
        .kind = (uint8_t)kind,
        .treatment = (uint8_t)treatment,
        .state = STATE_LIVE,
    };
    descriptor->seal = seal_of(descriptor);
    if (memcheck_is_watching)
        memcheck_block_made(block, size, sizeof *descriptor, request->zeroed);
    *result = block;
    return OUTCOME_OK;
}

enum outcome block_create(struct allocator *allocator, const struct request *request, void **block)
{
    struct account *account = NULL;
    enum outcome outcome = OUTCOME_OK;

    if (allocator->traits.pool_size != 0)
        outcome = pool_reserve(&allocator->pool, &allocator->traits, request->size, &account);
    if (outcome != OUTCOME_OK)
        return outcome;

    outcome = obtain(allocator, request, account, block);
    if (outcome != OUTCOME_OK && account != NULL)
        pool_refund(account, request->size);
    return outcome;
}

static bool is_mapped(void *byte)
{
    unsigned char resident = 0;

    return mincore((char *)byte - (uintptr_t)byte % page_size(), 1, &resident) == 0 ||
           errno != ENOMEM;
}

/* Leaves the descriptor open to Memcheck. */
static inline struct descriptor *validate(void *block)
{
    struct descriptor *descriptor = descriptor_of(block);

    if ((uintptr_t)block % MALLOC_ALIGNMENT != 0)
        message_abort("foreign pointer: %p is not a block of this library", block);
    if ((uintptr_t)block % SMALLEST_PAGE == 0 && !is_mapped(descriptor))
        message_abort("double free or foreign pointer: no memory is mapped before %p", block);

    if (memcheck_is_watching)
        memcheck_open(descriptor, sizeof *descriptor);
    if (descriptor->state == STATE_FREED)
        message_abort("double free: %p has been freed already", block);
    if (descriptor->state != STATE_LIVE)
        message_abort("foreign pointer: %p is not a block of this library, or no longer", block);
    if (descriptor->seal != seal_of(descriptor))
        message_abort("corruption: the bytes before block %p were overwritten", block);
    return descriptor;
}

void block_destroy(void *block)
{
    struct descriptor *descriptor = validate(block);
    const struct descriptor was = *descriptor;

    if (memcheck_is_watching)
        memcheck_block_freed(block, was.size, sizeof was);
    descriptor->state = STATE_FREED;
    if (was.treatment != 0)
        pages_restore(was.treatment, block, was.size);
    backend_release(was.kind, was.base);
    if (was.account != NULL) {
        allocator_require(was.server, "the freed block's allocator");
        pool_refund(was.account, was.size);
    }
}

void block_inspect(void *block, size_t *size, allocator_handle *asked)
{
    const struct descriptor *descriptor = validate(block);

    *size = descriptor->size;
    *asked = descriptor->asked;
    if (memcheck_is_watching)
        memcheck_close(descriptor, sizeof *descriptor);
}

#include "allocator/block.h"

#include "allocator/bits.h"
#include "allocator/message.h"
#include "allocator/pages.h"

#include <errno.h>
#include <sys/mman.h>

/* Compiled into each caller, so that the usual case sheds the tests for all that it never needs. */
#define SPECIALISED __attribute__((always_inline)) static inline

enum { MALLOC_ALIGNMENT = _Alignof(max_align_t) };

/*
 * The descriptor before a pointer that is a multiple of SMALLEST_PAGE may be unmapped, so we ask
 * the kernel before reading it. Blocks that are unmapped when they are freed, as malloc's are from
 * LARGE_BLOCK up, are aligned that way on purpose: a second free is then named rather than a crash.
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

static struct attempt failure(enum outcome why)
{
    return (struct attempt){ NULL, why };
}

/* How a block is to be made. */
struct plan {
    enum kind kind;
    unsigned treatment;
};

SPECIALISED struct attempt obtain(const struct allocator *allocator, const struct request *request,
                                  struct plan plan, struct account *account)
{
    const size_t size = request->size;
    const bool gets_unmapped = size >= LARGE_BLOCK || backend_always_unmaps(plan.kind);
    size_t alignment = larger(request->alignment, gets_unmapped ? SMALLEST_PAGE : MALLOC_ALIGNMENT);
    size_t after = plan.treatment & TREAT_DESCRIBE ? RED_ZONE : 0;
    if (plan.treatment & NEEDS_OWN_PAGES) {
        alignment = larger(alignment, page_size());
        after = larger(after, -size % page_size());
    }

    size_t span = 0;
    if (__builtin_add_overflow(size, sizeof(struct descriptor) + alignment - 1 + after, &span))
        return failure(OUTCOME_NO_MEMORY);
    char *base = backend_obtain(plan.kind, span, request->zeroed);
    if (base == NULL)
        return failure(OUTCOME_NO_MEMORY);
    char *block =
        base + (round_up((uintptr_t)base + sizeof(struct descriptor), alignment) - (uintptr_t)base);

    const enum outcome outcome =
        plan.treatment == 0 ? OUTCOME_OK : pages_treat(allocator, plan.treatment, block, size);
    if (outcome != OUTCOME_OK) {
        pages_restore(plan.treatment, block, size);
        backend_release(plan.kind, base);
        return failure(outcome);
    }

    struct descriptor *descriptor = descriptor_of(block);
    *descriptor = (struct descriptor){
        .base = base,
        .size = size,
        .account = account,
        .server = allocator->handle,
        .asked = request->asked,
        .kind = (uint8_t)plan.kind,
        .treatment = (uint8_t)plan.treatment,
        .state = STATE_LIVE,
    };
    descriptor->seal = seal_of(descriptor);
    if (plan.treatment & TREAT_DESCRIBE)
        memcheck_block_made(block, size, sizeof *descriptor, request->zeroed);
    return (struct attempt){ block, OUTCOME_OK };
}

SPECIALISED struct attempt charge_and_obtain(struct allocator *allocator,
                                             const struct request *request, struct plan plan)
{
    struct account *account = NULL;

    if (allocator->traits.pool_size != 0) {
        account = pool_reserve(&allocator->pool, &allocator->traits, request->size);
        if (account == NULL)
            return failure(OUTCOME_POOL_FULL);
    }

    const struct attempt attempt = obtain(allocator, request, plan, account);
    if (attempt.block == NULL && account != NULL)
        pool_refund(account, request->size);
    return attempt;
}

struct attempt block_create(struct allocator *allocator, const struct request *request)
{
    const struct plan plan = {
        .kind = allocator->kind != KIND_NONE
                    ? allocator->kind
                    : space_kind(allocator->space.memory, &allocator->traits),
        .treatment =
            pages_treatment(allocator, request->size) | (memcheck_is_watching ? TREAT_DESCRIBE : 0),
    };

    if (plan.kind == KIND_NONE)
        return failure(OUTCOME_NO_SUCH_MEMORY);
    return charge_and_obtain(allocator, request, plan);
}

struct attempt block_create_usual(struct allocator *allocator, size_t size)
{
    return charge_and_obtain(
        allocator, &(struct request){ .size = size, .alignment = 1, .asked = allocator->handle },
        (struct plan){ .kind = allocator->kind });
}

static bool is_mapped(void *byte)
{
    unsigned char resident = 0;

    return mincore((char *)byte - (uintptr_t)byte % page_size(), 1, &resident) == 0 ||
           errno != ENOMEM;
}

/* Leaves the descriptor open to Memcheck. */
static const struct descriptor *validate(void *block)
{
    const struct descriptor *descriptor = descriptor_of(block);

    if ((uintptr_t)block % MALLOC_ALIGNMENT != 0)
        message_abort("foreign pointer: %p is not a block of this library", block);
    if ((uintptr_t)block % SMALLEST_PAGE == 0 && !is_mapped(descriptor_of(block)))
        message_abort("double free or foreign pointer: no memory is mapped before %p", block);

    memcheck_open(descriptor, sizeof *descriptor);
    if (descriptor->state == STATE_FREED)
        message_abort("double free: %p has been freed already", block);
    if (descriptor->state != STATE_LIVE)
        message_abort("foreign pointer: %p is not a block of this library, or no longer", block);
    if (descriptor->seal != seal_of(descriptor))
        message_abort("corruption: the bytes before block %p were overwritten", block);
    return descriptor;
}

SPECIALISED void release(struct descriptor *descriptor)
{
    descriptor->state = STATE_FREED;
    if (descriptor->account != NULL) {
        allocator_require(descriptor->server, "the freed block's allocator");
        pool_refund(descriptor->account, descriptor->size);
    }
    backend_release(descriptor->kind, descriptor->base);
}

__attribute__((noinline)) static void destroy_any(void *block)
{
    const struct descriptor *descriptor = validate(block);

    if (descriptor->treatment & TREAT_DESCRIBE)
        memcheck_block_freed(block, descriptor->size);
    pages_restore(descriptor->treatment, block, descriptor->size);
    release(descriptor_of(block));
}

/* Whether destroy_any would find the block valid, and have nothing to undo. */
SPECIALISED bool is_usual(void *block)
{
    const struct descriptor *descriptor = descriptor_of(block);

    return !memcheck_is_watching && (uintptr_t)block % MALLOC_ALIGNMENT == 0 &&
           (uintptr_t)block % SMALLEST_PAGE != 0 && descriptor->state == STATE_LIVE &&
           descriptor->treatment == 0 && descriptor->seal == seal_of(descriptor);
}

void block_destroy(void *block)
{
    if (is_usual(block))
        release(descriptor_of(block));
    else
        destroy_any(block);
}

void block_inspect(void *block, size_t *size, allocator_handle *asked)
{
    const struct descriptor *descriptor = validate(block);

    *size = descriptor->size;
    *asked = descriptor->asked;
    memcheck_close(descriptor, sizeof *descriptor);
}

/*
 * The wrappers of mmap, its relatives and mlock. Only observed, anonymous mappings are blocks.
 *
 * libnuma's allocation routines are seen here too, by the mmap, mremap or munmap that each makes.
 * That works however libnuma was reached, which for libgomp is by dlopen and dlsym.
 */
#include "harness/shim/core/call.h"
#include "harness/shim/core/faults.h"
#include "harness/shim/core/ledger.h"
#include "harness/shim/core/modules.h"
#include "harness/shim/core/refusals.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/core/system.h"

#include <errno.h>
#include <execinfo.h>
#include <numa.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>

enum { FRAMES_SEARCHED = 12 };

/* If the caller is libnuma, the call becomes that of libnuma's caller. */
static void see_through_libnuma(struct call *call)
{
    struct module module;

    if (!module_holding((uintptr_t)call->block.caller, &module) ||
        strstr(module.path, "/libnuma.so") == NULL)
        return;

    void *frames[FRAMES_SEARCHED];
    shim_quiet_begin();
    const int count = backtrace(frames, FRAMES_SEARCHED);
    shim_quiet_end();

    call->block.source = SOURCE_NUMA;
    call->point = POINT_NUMA;
    for (int i = 1; i < count; i++) {
        if (module_contains(&module, (uintptr_t)frames[i - 1]) &&
            !module_contains(&module, (uintptr_t)frames[i])) {
            call->block.caller = frames[i];
            return;
        }
    }
}

/* A program may have found this one although it has no libnuma. */
EXPORTED int numa_available(void)
{
    if (fault_fires(POINT_NUMA_AVAILABLE, __builtin_return_address(0)) ||
        NEXT(numa_available) == NULL)
        return fail_with(ENOSYS);
    return NEXT(numa_available)();
}

struct unmapped_range {
    uintptr_t start;
    uintptr_t end;
    const void *caller;
};

static void add_piece(const struct allocation *whole, uintptr_t start, uintptr_t end)
{
    struct allocation piece = *whole;

    piece.address = start;
    piece.size = end - start;
    if (start < end)
        ledger_add(&piece);
}

static void release_overlap(const struct allocation *block, void *context)
{
    const struct unmapped_range *range = context;
    const uintptr_t block_end = block->address + block->size;
    const uintptr_t start = range->start > block->address ? range->start : block->address;
    const uintptr_t end = range->end < block_end ? range->end : block_end;

    if (start >= end)
        return;
    if (end - start < block->size) {
        add_piece(block, block->address, start);
        add_piece(block, start, end);
        add_piece(block, end, block_end);
    }

    struct call call = call_of(block->source, POINT_NONE, 0, range->caller);
    release_begin(&call, (const void *)start);
    release_end(&call);
}

/* A range may cover parts of blocks, several blocks or none, and none of that is a misuse. */
static void release_range(const void *address, size_t length, const void *caller)
{
    const uintptr_t start = (uintptr_t)address;
    struct unmapped_range range = { start, start + system_round_to_pages(length), caller };
    struct allocation block;

    if (shim_thread.quiet > 0 || start != system_round_to_pages(start))
        return;
    if (ledger_find(SOURCE_MMAP, start, &block) &&
        range.end <= start + system_round_to_pages(block.size))
        release_overlap(&block, &range);
    else
        ledger_each_mapping(release_overlap, &range);
}

static void *null_if_failed(void *mapped)
{
    return mapped == MAP_FAILED ? NULL : mapped;
}

EXPORTED void *mmap(void *address, size_t length, int protection, int flags, int file, off_t offset)
{
    struct call call = CALL(SOURCE_MMAP, POINT_MMAP, length);
    void *mapped = MAP_FAILED;

    /* Mapping over a block changes what its pages hold, but no memory comes or goes. */
    if (!(flags & MAP_ANONYMOUS) || (flags & MAP_FIXED) || !shim_is_observing())
        return system_mmap(address, length, protection, flags, file, offset);

    see_through_libnuma(&call);
    if (obtain_begin(&call))
        mapped = system_mmap(address, length, protection, flags, file, offset);
    obtain_end(&call, null_if_failed(mapped));
    return mapped;
}

EXPORTED void *mmap64(void *address, size_t length, int protection, int flags, int file,
                      off64_t offset) __attribute__((alias("mmap")));

EXPORTED int munmap(void *address, size_t length)
{
    release_range(address, length, __builtin_return_address(0));
    return system_munmap(address, length);
}

EXPORTED void *mremap(void *address, size_t old_length, size_t length, int flags, ...)
{
    struct call call = CALL(SOURCE_MMAP, POINT_MMAP, length);
    struct allocation old;
    void *mapped = MAP_FAILED;
    va_list arguments;

    va_start(arguments, flags);
    void *target = flags & MREMAP_FIXED ? va_arg(arguments, void *) : NULL;
    va_end(arguments);

    if (shim_thread.quiet > 0 || length == 0 ||
        !ledger_find(SOURCE_MMAP, (uintptr_t)address, &old) ||
        system_round_to_pages(old.size) != system_round_to_pages(old_length)) {
        mapped = system_mremap(address, old_length, length, flags, target);
        if (mapped != MAP_FAILED)
            release_range(address, old_length, call.block.caller);
        return mapped;
    }

    see_through_libnuma(&call);
    if (resize_begin(&call, address))
        mapped = system_mremap(address, old_length, length, flags, target);
    resize_end(&call, null_if_failed(mapped));
    return mapped;
}

EXPORTED int madvise(void *address, size_t length, int advice)
{
    return system_madvise(address, length, advice);
}

/* A range that is not mapped gives the same error as the limit, and is the caller's mistake. */
static int after_locking(int result, const void *address, size_t length)
{
    const int cause = errno;
    const size_t into_page = (uintptr_t)address % system_round_to_pages(1);

    if (result != 0 && cause != EINVAL &&
        msync((void *)((uintptr_t)address - into_page), length + into_page, MS_ASYNC) == 0)
        refusal_note_bytes(RESOURCE_LOCKED_MEMORY, length);
    errno = cause;
    return result;
}

EXPORTED int mlock(const void *address, size_t length)
{
    return fault_fires(POINT_MLOCK, __builtin_return_address(0))
               ? fail_with(ENOMEM)
               : after_locking(NEXT(mlock)(address, length), address, length);
}

EXPORTED int mlock2(const void *address, size_t length, unsigned flags)
{
    return fault_fires(POINT_MLOCK, __builtin_return_address(0))
               ? fail_with(ENOMEM)
               : after_locking(NEXT(mlock2)(address, length, flags), address, length);
}

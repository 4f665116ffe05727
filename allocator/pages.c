#include "allocator/pages.h"

#include "allocator/bits.h"
#include "allocator/layout.h"

#include <sys/mman.h>
#include <unistd.h>

unsigned pages_treatment(const struct allocator *allocator, size_t size)
{
    /* Less than a page is not worth one of its own, unless the program chose its nodes. */
    const bool chosen = allocator->space.subset != 0 || (allocator->treatment & TREAT_PARTITION);

    if (!chosen && size < page_size())
        return allocator->treatment & ~(unsigned)TREAT_PLACE;
    return allocator->treatment;
}

/*
 * Linux finds out that a node is full only when a page is first touched, and under a preferring
 * policy it then takes another node in silence. So touch, and look. Going by batches keeps a
 * hopeless request from taking more than one batch of other memory.
 */
static bool commit(char *block, size_t size, node_set nodes)
{
    const size_t page = page_size();
    void *batch[NUMA_BATCH];
    size_t count = 0;

    for (size_t offset = 0; offset < size;) {
        char *byte = block + offset;
        const size_t into_page = (uintptr_t)byte % page;

        *(volatile char *)byte = 0; /* Our own byte: the page may hold other blocks too. */
        batch[count++] = byte - into_page;
        offset += page - into_page;
        if (count == NUMA_BATCH || offset >= size) {
            if (!numa_gather(batch, count, nodes))
                return false;
            count = 0;
        }
    }
    return true;
}

static bool lay_out(const struct allocator *allocator, unsigned treatment, char *block, size_t size)
{
    if (treatment & TREAT_PARTITION)
        return layout_by_partitioner(allocator, block, size);
    return !(treatment & TREAT_PLACE) || layout_standard(allocator, block, size);
}

enum outcome pages_treat(const struct allocator *allocator, unsigned treatment, char *block,
                         size_t size)
{
    /* Overcommit grants such a block, and making it resident would bring the OOM killer. */
    if ((treatment & (TREAT_COMMIT | TREAT_LOCK)) &&
        size / page_size() >= (size_t)sysconf(_SC_PHYS_PAGES))
        return OUTCOME_NO_MEMORY;

    if (!lay_out(allocator, treatment, block, size))
        return OUTCOME_NOT_PARTITIONED;
    if (treatment & TREAT_COMMIT) {
        const node_set nodes =
            treatment & TREAT_PLACE ? allocator->nodes : numa_policy_nodes(block);
        if (nodes != 0 && !commit(block, size, nodes))
            return OUTCOME_SPILLED;
    }
    if ((treatment & TREAT_LOCK) && mlock(block, size) != 0)
        return OUTCOME_NOT_LOCKED;
    return OUTCOME_OK;
}

/* The heap keeps freed pages resident, where they would crowd out other threads' requests. */
static void drop_whole_pages(char *block, size_t size)
{
    const size_t page = page_size();
    const size_t lead = round_up((uintptr_t)block, page) - (uintptr_t)block;

    if (size >= lead + page)
        madvise(block + lead, round_down(size - lead, page), MADV_DONTNEED);
}

void pages_restore(unsigned treatment, char *block, size_t size)
{
    if (treatment & TREAT_LOCK)
        munlock(block, size);
    if (treatment & TREAT_DROP)
        drop_whole_pages(block, size);
    if (treatment & TREAT_PLACE)
        numa_copy_policy(block, size, block - 1); /* The descriptor's page has the kind's policy. */
}

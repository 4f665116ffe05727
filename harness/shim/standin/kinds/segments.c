/*
 * A segment is a mapping that is bound as its kind says. It holds either one large block, and goes
 * with it, or small blocks of one size, and stays. Its header lies at the multiple of SEGMENT_SIZE
 * before each of them. The heap never writes to a block's pages, since a page counts against a node
 * once it is touched.
 */
#include "harness/shim/standin/kinds/segments.h"

#include "harness/shim/standin/include/memkind.h"
#include "harness/shim/standin/kinds/binding.h"

#include <numaif.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    SEGMENT_SIZE = 2 << 20, /* That of a huge page. */
    SMALLEST = 16,
    SMALL_MAX = 128 << 10,
    STEPS_PER_DOUBLING = 4,
    SIZE_CLASSES = 48, /* As many as it takes to reach SMALL_MAX. */
};

/* The small blocks of one kind, size and home node. */
struct bin {
    void *freed; /* Each one's link has the address of the next. */
    char *unused;
    size_t unused_count;
};

struct segment {
    enum kind kind;
    size_t length;
    size_t block_size;
    size_t span;     /* Of all its blocks. */
    struct bin *bin; /* NULL for a large block. */
    char *first;
    void **links; /* One for each small block, on pages after the last. */
};

static struct bin bins[BINDING_NODES_MAX][KIND_CREATED][SIZE_CLASSES];

/* Never held over a system call, since the shim's observers of those have locks too. */
static pthread_mutex_t bins_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_bins(void)
{
    pthread_mutex_lock(&bins_lock);
}

static void unlock_bins(void)
{
    pthread_mutex_unlock(&bins_lock);
}

__attribute__((constructor)) static void survive_forks(void)
{
    pthread_atfork(lock_bins, unlock_bins, unlock_bins);
}

static size_t round_up(size_t size, size_t power_of_two)
{
    return (size + power_of_two - 1) & ~(power_of_two - 1);
}

static struct segment *segment_of(const void *block)
{
    return (struct segment *)(((uintptr_t)block - 1) & ~(uintptr_t)(SEGMENT_SIZE - 1));
}

static void **link_of(const void *block)
{
    const struct segment *segment = segment_of(block);

    return &segment->links[(size_t)((const char *)block - segment->first) / segment->block_size];
}

/* Address space that starts `offset` before a multiple of `alignment`. */
static char *reserve(size_t length, size_t alignment, size_t offset)
{
    char *wide = mmap(NULL, length + alignment, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (wide == MAP_FAILED)
        return NULL;

    const size_t lead = round_up((uintptr_t)wide + offset, alignment) - offset - (uintptr_t)wide;
    if (lead > 0)
        munmap(wide, lead);
    munmap(wide + lead + length, alignment - lead);
    return wide + lead;
}

static bool back_with_memory(char *start, const struct segment *segment,
                             const struct kind_binding *binding)
{
    /* As in memkind, only the default kind may ask for more than the machine has. */
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED |
                      (segment->kind == KIND_DEFAULT ? MAP_NORESERVE : 0) |
                      (binding->huge_pages ? MAP_HUGETLB : 0);

    if (mmap(start, segment->length, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED)
        return false;
    if (segment->bin != NULL || binding->mode == MPOL_INTERLEAVE)
        madvise(start, segment->length, MADV_NOHUGEPAGE);

    /* The header and the links stay off the node, as memkind's own records do. */
    char *bound = binding->huge_pages ? start : segment->first;
    const size_t length = binding->huge_pages ? segment->length : segment->span;
    return binding->mode == MPOL_DEFAULT ||
           mbind(bound, length, binding->mode, &binding->nodes, BINDING_NODES_MAX + 1, 0) == 0;
}

/* Returns the first block of a new segment, which has room for `size` bytes from there on. */
static char *map_segment(struct segment segment, unsigned home, size_t size, size_t alignment)
{
    const struct kind_binding binding = binding_of(segment.kind, home);
    const size_t page = (size_t)getpagesize();
    const size_t offset = alignment < SEGMENT_SIZE ? MAX(alignment, page) : SEGMENT_SIZE;

    if (binding.status != MEMKIND_SUCCESS)
        return NULL;
    segment.length = round_up(offset + size, binding.huge_pages ? SEGMENT_SIZE : page);

    char *start = reserve(segment.length, MAX(alignment, SEGMENT_SIZE), offset & SEGMENT_SIZE);
    if (start == NULL)
        return NULL;
    segment.first = start + offset;
    if (!back_with_memory(start, &segment, &binding)) {
        munmap(start, segment.length);
        return NULL;
    }
    memcpy(start, &segment, sizeof segment);
    return segment.first;
}

/* Rounds the size up to its class. A multiple of a power of two stays one. */
static size_t class_of(size_t *size)
{
    size_t step = SMALLEST;
    size_t before = 0;

    for (; *size > 2 * STEPS_PER_DOUBLING * step; step *= 2)
        before += STEPS_PER_DOUBLING;
    *size = round_up(*size, step);
    return before + *size / step - 1;
}

static void *take_from(struct bin *bin, size_t size)
{
    lock_bins();
    void *block = bin->freed;
    if (block != NULL) {
        bin->freed = *link_of(block);
    } else if (bin->unused_count > 0) {
        block = bin->unused;
        bin->unused += size;
        bin->unused_count--;
    }
    unlock_bins();
    return block;
}

static void *obtain_small(enum kind kind, unsigned home, size_t size)
{
    struct bin *bin = &bins[home][kind][class_of(&size)];
    char *block = take_from(bin, size);

    if (block != NULL)
        return block;

    const size_t page = (size_t)getpagesize();
    const size_t count = (SEGMENT_SIZE - SMALL_MAX - page) / (size + sizeof(void *));
    const size_t span = round_up(count * size, page);
    block =
        map_segment((struct segment){ .kind = kind, .block_size = size, .span = span, .bin = bin },
                    home, span + count * sizeof(void *), size & -size);
    if (block == NULL)
        return NULL;
    segment_of(block)->links = (void **)(block + span);

    /* If another thread was quicker, the untouched rest of its segment is given up. */
    lock_bins();
    bin->unused = block + size;
    bin->unused_count = count - 1;
    unlock_bins();
    return block;
}

void *segments_obtain(enum kind kind, size_t size, size_t alignment, bool zeroed)
{
    /* As a program's malloc, the default kind may be asked before libnuma is ready, or by it. */
    const unsigned home = kind == KIND_DEFAULT ? 0 : binding_home();

    if (size > SIZE_MAX / 4 || alignment > SIZE_MAX / 4)
        return NULL;
    if (round_up(size, alignment) > SMALL_MAX)
        return map_segment((struct segment){ .kind = kind, .block_size = size, .span = size }, home,
                           size, alignment);

    void *block = obtain_small(kind, home, round_up(size, alignment));
    return block != NULL && zeroed ? memset(block, 0, size) : block;
}

void segments_release(void *block)
{
    struct segment *segment = segment_of(block);

    if (segment->bin == NULL) {
        munmap(segment, segment->length);
        return;
    }
    lock_bins();
    *link_of(block) = segment->bin->freed;
    segment->bin->freed = block;
    unlock_bins();
}

enum kind segments_kind_of(const void *block)
{
    return segment_of(block)->kind;
}

size_t segments_size_of(const void *block)
{
    return segment_of(block)->block_size;
}

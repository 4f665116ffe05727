#include "harness/shim/core/aside.h"

#include "harness/shim/core/system.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

enum { SMALLEST_LOG2 = 4, LARGEST_LOG2 = 40 };

struct piece {
    struct piece *next;
};

/* Anyone may push. One thread at a time may pop, so a piece cannot leave and return unnoticed. */
struct pile {
    struct piece *_Atomic top;
    atomic_bool popping;
};

static struct pile piles[LARGEST_LOG2 + 1]; /* By the logarithm of their pieces' size. */
static struct pile postponed;

static void push(struct pile *pile, void *memory)
{
    struct piece *piece = memory;

    piece->next = pile->top;
    while (!atomic_compare_exchange_weak(&pile->top, &piece->next, piece))
        continue;
}

static void *try_to_pop(struct pile *pile)
{
    if (atomic_exchange(&pile->popping, true))
        return NULL;

    struct piece *piece = pile->top;
    while (piece != NULL && !atomic_compare_exchange_weak(&pile->top, &piece, piece->next))
        continue;
    pile->popping = false;
    return piece;
}

static void *take_fresh(unsigned size_log2)
{
    const size_t size = (size_t)1 << size_log2;
    const size_t length = system_round_to_pages(size);
    char *pages = system_take_pages(length);

    for (size_t at = size; pages != NULL && at < length; at += size)
        push(&piles[size_log2], pages + at);
    return pages;
}

void *aside_obtain(struct block *block, size_t alignment)
{
    unsigned size_log2 = SMALLEST_LOG2;
    void *piece = NULL;

    while (size_log2 <= LARGEST_LOG2 && (size_t)1 << size_log2 < (block->size | alignment))
        size_log2++;
    if (size_log2 <= LARGEST_LOG2 && alignment <= (size_t)getpagesize()) {
        piece = try_to_pop(&piles[size_log2]);
        piece = piece ? piece : take_fresh(size_log2);
    }
    if (piece == NULL)
        errno = ENOMEM;
    block->flags |= BLOCK_ASIDE;
    block->kind = (uint8_t)size_log2;
    return piece;
}

void aside_release(const struct block *block)
{
    push(&piles[block->kind], (void *)block->address);
}

void aside_postpone(void *pointer)
{
    push(&postponed, pointer);
}

void aside_catch_up(void (*release)(void *))
{
    if (atomic_load_explicit(&postponed.top, memory_order_relaxed) == NULL)
        return;

    for (struct piece *piece = atomic_exchange(&postponed.top, NULL); piece != NULL;) {
        struct piece *next = piece->next;

        release(piece);
        piece = next;
    }
}

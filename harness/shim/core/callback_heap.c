#include "harness/shim/core/callback_heap.h"

#include "harness/shim/core/system.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

enum { SMALLEST_LOG2 = 4, LARGEST_LOG2 = 40 };

struct free_piece {
    struct free_piece *next;
};

/* Anyone may push. One thread at a time may pop, so a piece cannot leave and return unnoticed. */
struct free_list {
    struct free_piece *_Atomic top;
    atomic_bool popping;
};

static struct free_list free_lists[LARGEST_LOG2 + 1]; /* By the logarithm of their pieces' size. */
static struct free_list postponed;

static void push(struct free_list *list, void *memory)
{
    struct free_piece *piece = memory;

    piece->next = list->top;
    while (!atomic_compare_exchange_weak(&list->top, &piece->next, piece))
        continue;
}

static void *try_to_pop(struct free_list *list)
{
    if (atomic_exchange(&list->popping, true))
        return NULL;

    struct free_piece *piece = list->top;
    while (piece != NULL && !atomic_compare_exchange_weak(&list->top, &piece, piece->next))
        continue;
    list->popping = false;
    return piece;
}

static void *take_fresh(unsigned size_log2)
{
    const size_t size = (size_t)1 << size_log2;
    const size_t length = system_round_to_pages(size);
    char *pages = system_take_pages(length);

    for (size_t at = size; pages != NULL && at < length; at += size)
        push(&free_lists[size_log2], pages + at);
    return pages;
}

void *callback_heap_obtain(struct allocation *block, size_t alignment)
{
    unsigned size_log2 = SMALLEST_LOG2;
    void *piece = NULL;

    while (size_log2 <= LARGEST_LOG2 && (size_t)1 << size_log2 < (block->size | alignment))
        size_log2++;
    if (size_log2 <= LARGEST_LOG2 && alignment <= (size_t)getpagesize()) {
        piece = try_to_pop(&free_lists[size_log2]);
        piece = piece ? piece : take_fresh(size_log2);
    }
    if (piece == NULL)
        errno = ENOMEM;
    block->flags |= BLOCK_CALLBACK;
    block->kind = (uint8_t)size_log2;
    return piece;
}

void callback_heap_release(const struct allocation *block)
{
    push(&free_lists[block->kind], (void *)block->address);
}

void callback_heap_postpone(void *pointer)
{
    push(&postponed, pointer);
}

void callback_heap_catch_up(void (*release)(void *))
{
    if (atomic_load_explicit(&postponed.top, memory_order_relaxed) == NULL)
        return;

    for (struct free_piece *piece = atomic_exchange(&postponed.top, NULL); piece != NULL;) {
        struct free_piece *next = piece->next;

        release(piece);
        piece = next;
    }
}

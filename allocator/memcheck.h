/*
 * Describes blocks to Valgrind's Memcheck, which cannot see into memkind by itself.
 * They are chunks of a mempool, since those may nest in blocks that a lower layer describes.
 * Outside Valgrind the functions do nothing.
 */
#ifndef ALLOCATOR_MEMCHECK_H
#define ALLOCATOR_MEMCHECK_H

#include <stdbool.h>
#include <stddef.h>

/* Spare bytes that must follow a block. Before it, the descriptor serves. */
enum { RED_ZONE = 16 };

/* False until our constructor has run, though other constructors may allocate before that. */
extern __attribute__((visibility("hidden"))) bool memcheck_is_watching;

/* From now on the program may touch the block, but not the descriptor or the red zone. */
void memcheck_block_made(void *block, size_t size, size_t descriptor_size, bool zeroed);

/* Leaves all as plain memory, since a back end that Memcheck knows nothing of may reuse it. */
void memcheck_block_freed(void *block, size_t size);

/* Around our own reading of a descriptor. */
void memcheck_open(const void *start, size_t size);
void memcheck_close(const void *start, size_t size);

#endif

/* The treatments of a block's pages: placing, committing and locking them, and undoing that. */
#ifndef ALLOCATOR_PAGES_H
#define ALLOCATOR_PAGES_H

#include "allocator/allocator.h"
#include "allocator/outcome.h"

/*
 * Locks and policies belong to pages and do not nest. A block that gets either has to start on a
 * page and own the rest of its last one, or freeing it would unlock or unbind a neighbour.
 */
enum { NEEDS_OWN_PAGES = TREAT_PLACE | TREAT_LOCK };

/* What a block of this size needs, of all that its allocator may do. */
unsigned pages_treatment(const struct allocator *allocator, size_t size);

/* Zeros stay zeros. Whatever the outcome, call pages_restore before releasing the memory. */
enum outcome pages_treat(const struct allocator *allocator, unsigned treatment, char *block,
                         size_t size);
void pages_restore(unsigned treatment, char *block, size_t size);

#endif

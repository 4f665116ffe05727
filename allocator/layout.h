/* The partition trait: which node each part of a block is meant for. */
#ifndef ALLOCATOR_LAYOUT_H
#define ALLOCATOR_LAYOUT_H

#include "allocator/allocator.h"

/* Binds a block that has its pages to itself, under any partition but a partitioner. */
bool layout_standard(const struct allocator *allocator, char *block, size_t size);

/* Runs the program's partitioner, and with TREAT_PLACE binds the block as it says. */
bool layout_by_partitioner(const struct allocator *allocator, char *block, size_t size);

#endif

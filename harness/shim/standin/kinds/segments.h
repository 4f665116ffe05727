/* The heap of the stand-in's kinds. No page holds blocks of two kinds. Safe from any thread. */
#ifndef HARNESS_SHIM_STANDIN_KINDS_SEGMENTS_H
#define HARNESS_SHIM_STANDIN_KINDS_SEGMENTS_H

#include "harness/shared/points.h"

#include <stddef.h>

/* For a size above 0, and a power of two. NULL if the kind is unavailable or the kernel refuses. */
void *segments_obtain(enum kind kind, size_t size, size_t alignment, bool zeroed);
void segments_release(void *block);

enum kind segments_kind_of(const void *block);
size_t segments_size_of(const void *block);

#endif

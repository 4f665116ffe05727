/* The watch and unwatch_all of control.h. */
#ifndef HARNESS_SHIM_CORE_WATCH_H
#define HARNESS_SHIM_CORE_WATCH_H

#include <stdbool.h>
#include <stddef.h>

bool watch_range(const void *address, size_t size);
size_t watch_end_all(void);

#endif

/* Memory for the library's small, lasting objects. It takes no lock, and is on no heap. */
#ifndef HARNESS_OBSERVE_PERMANENT_H
#define HARNESS_OBSERVE_PERMANENT_H

#include <stddef.h>

/* Zeroed and aligned as by malloc, or NULL. */
void *permanent_allocate(size_t size);

#endif

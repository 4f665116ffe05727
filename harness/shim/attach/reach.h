/* Which of the process's calls really come to the wrappers, found by trying. Each tries once. */
#ifndef HARNESS_SHIM_ATTACH_REACH_H
#define HARNESS_SHIM_ATTACH_REACH_H

#include <stdbool.h>
#include <stddef.h>

/* It is false under a sanitizer, under Valgrind by default, or with a malloc in the executable. */
bool reach_includes_malloc(void);

/* Whether system observers hear of all that libc and the heap do. It diverts libc's entries. */
bool reach_includes_system(void);

/* Calls the malloc and the free that the program's own calls go to. */
void *reach_malloc(size_t size);
void reach_free(void *pointer);

#endif

/*
 * Allocation that remembers its file and line. Safe from any thread.
 *
 * With OMPACT_LEDGER defined, link with libompact. Without it, the macros are the plain calls,
 * the rest does nothing, and there is nothing to link.
 *
 *     ompact_malloc(size)                  ompact_realloc(pointer, size)
 *     ompact_calloc(count, size)           ompact_free(pointer)
 *     ompact_memalign(alignment, size)     ompact_adopt(pointer, size)
 *
 * ompact_free and ompact_realloc accept NULL, blocks from these macros, and adopted blocks.
 * Anything else is a misuse. A block also leaves the ledger when plain free releases it.
 */
#ifndef OMPACT_LEDGER_H
#define OMPACT_LEDGER_H

#include <malloc.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The file is NULL where the place is not known. */
struct ompact_site {
    const char *file;
    int line;
};

enum ompact_misuse_kind { OMPACT_DOUBLE_FREE, OMPACT_UNKNOWN_POINTER };

struct ompact_misuse {
    enum ompact_misuse_kind kind;
    const void *pointer;
    struct ompact_site site;      /* Of the bad call. */
    struct ompact_site allocated; /* Of the block that was at the pointer, or that is around it. */
    struct ompact_site first_freed; /* In a double free. */
};

/* If it returns, the bad call does nothing, and a realloc gives NULL. */
typedef void ompact_misuse_handler(const struct ompact_misuse *misuse, void *data);

#ifdef OMPACT_LEDGER

#define ompact_malloc(size) ompact_malloc_at(size, __FILE__, __LINE__)
#define ompact_calloc(count, size) ompact_calloc_at(count, size, __FILE__, __LINE__)
#define ompact_memalign(alignment, size) ompact_memalign_at(alignment, size, __FILE__, __LINE__)
#define ompact_realloc(pointer, size) ompact_realloc_at(pointer, size, __FILE__, __LINE__)
#define ompact_free(pointer) ompact_free_at(pointer, __FILE__, __LINE__)
#define ompact_adopt(pointer, size) ompact_adopt_at(pointer, size, __FILE__, __LINE__)

/* For wrappers that pass their own caller's place on. The file's name is copied. */
void *ompact_malloc_at(size_t size, const char *file, int line);
void *ompact_calloc_at(size_t count, size_t size, const char *file, int line);
void *ompact_memalign_at(size_t alignment, size_t size, const char *file, int line);
void *ompact_realloc_at(void *pointer, size_t size, const char *file, int line);
void ompact_free_at(void *pointer, const char *file, int line);
void ompact_adopt_at(const void *pointer, size_t size, const char *file, int line);

/*
 * Lists the unfreed blocks by site, most bytes first, and returns how many blocks there are.
 * With a NULL stream it only counts. At exit, any that are left are listed on standard error.
 */
size_t ompact_ledger_report(FILE *stream);

/* Replaces the default, which names the sites and aborts. NULL brings that back. */
void ompact_ledger_set_handler(ompact_misuse_handler *handler, void *data);

#else

#define ompact_malloc(size) malloc(size)
#define ompact_calloc(count, size) calloc(count, size)
#define ompact_memalign(alignment, size) memalign(alignment, size)
#define ompact_realloc(pointer, size) realloc(pointer, size)
#define ompact_free(pointer) free(pointer)
#define ompact_adopt(pointer, size) ((void)(pointer), (void)(size))

static inline size_t ompact_ledger_report(FILE *stream)
{
    (void)stream;
    return 0;
}

static inline void ompact_ledger_set_handler(ompact_misuse_handler *handler, void *data)
{
    (void)handler;
    (void)data;
}

#endif

#ifdef __cplusplus
}
#endif

#endif

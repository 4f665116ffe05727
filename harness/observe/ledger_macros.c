/* What the macros of ompact/ledger.h call. Their blocks are the ledger's, with a label. */
#define OMPACT_LEDGER
#include "harness/observe/include/ompact/ledger.h"

#include "harness/observe/label.h"
#include "harness/shim/core/heap.h"
#include "harness/shim/core/ledger.h"
#include "harness/shim/core/shim.h"

#include <errno.h>
#include <pthread.h>

/* Only for the body of an exported function that has a `file` and a `line`. */
#define LABELLED_CALL(size)                                     \
    struct call call = CALL(SOURCE_MALLOC, POINT_MALLOC, size); \
    shim_start();                                               \
    call.label = label_for(file, line)

static struct {
    pthread_mutex_t lock;
    ompact_misuse_handler *function;
    void *data;
} handler = { .lock = PTHREAD_MUTEX_INITIALIZER };

EXPORTED void ompact_ledger_set_handler(ompact_misuse_handler *function, void *data)
{
    pthread_mutex_lock(&handler.lock);
    handler.function = function;
    handler.data = data;
    pthread_mutex_unlock(&handler.lock);
}

static void stop_program(const struct ompact_misuse *misuse, void *unused)
{
    const bool twice = misuse->kind == OMPACT_DOUBLE_FREE;

    (void)unused;
    fprintf(stderr, "ompact: %s:%d: %s %p\n", misuse->site.file, misuse->site.line,
            twice ? "double free of" : "free of unknown pointer", misuse->pointer);
    if (misuse->first_freed.file != NULL)
        fprintf(stderr, "  first freed at %s:%d\n", misuse->first_freed.file,
                misuse->first_freed.line);
    else if (twice)
        fputs("  first freed by a plain call\n", stderr);
    if (misuse->allocated.file != NULL)
        fprintf(stderr, "  %s at %s:%d\n", twice ? "allocated" : "inside a block allocated",
                misuse->allocated.file, misuse->allocated.line);
    else
        fputs("  a block that was made elsewhere needs ompact_adopt first\n", stderr);
    abort();
}

static struct ompact_site site_of(const struct label *label)
{
    return label ? (struct ompact_site){ label->file, label->line } : (struct ompact_site){ 0 };
}

static void note_if_around(const struct allocation *block, void *context)
{
    struct ompact_misuse *misuse = context;

    if ((block->flags & BLOCK_LABELLED) &&
        (uintptr_t)misuse->pointer - block->address < block->size)
        misuse->allocated = site_of(block->caller);
}

static void report_misuse(const void *pointer, const char *file, int line)
{
    struct ompact_misuse misuse = { OMPACT_DOUBLE_FREE, pointer, { file, line }, { 0 }, { 0 } };
    struct allocation block;

    if (ledger_find(SOURCE_FREED, (uintptr_t)pointer, &block)) {
        misuse.allocated = site_of(block.caller);
        misuse.first_freed = site_of((const struct label *)(uintptr_t)block.serial);
    } else if (ledger_recall(SOURCE_MALLOC, (uintptr_t)pointer, &block) &&
               (block.flags & BLOCK_LABELLED)) {
        misuse.allocated = site_of(block.caller);
    } else {
        misuse.kind = OMPACT_UNKNOWN_POINTER;
        ledger_each(note_if_around, &misuse);
    }

    pthread_mutex_lock(&handler.lock);
    ompact_misuse_handler *function = handler.function ? handler.function : stop_program;
    void *data = handler.data;
    pthread_mutex_unlock(&handler.lock);
    function(&misuse, data);
}

/* A new block lies here, so freeing the address is no longer a double free. */
static void *reopen(void *pointer)
{
    struct allocation freed;

    if (pointer != NULL)
        ledger_take(SOURCE_FREED, (uintptr_t)pointer, &freed);
    return pointer;
}

/* Notes both sites for as long as no macro reuses the address. False after a misuse. */
static bool close_out(const struct call *call, const void *pointer, const char *file, int line)
{
    const uintptr_t address = (uintptr_t)pointer;
    struct allocation block;

    if (!(ledger_find(SOURCE_MALLOC, address, &block) && (block.flags & BLOCK_LABELLED)) &&
        !ledger_find(SOURCE_ADOPTED, address, &block)) {
        if (!ledger_has_lost_entries())
            report_misuse(pointer, file, line);
        return ledger_has_lost_entries();
    }
    ledger_add(&(struct allocation){
        .address = address,
        .source = SOURCE_FREED,
        .caller = block.caller,
        .serial = (uintptr_t)call->label,
    });
    return true;
}

static void *out_of_memory(void)
{
    errno = ENOMEM;
    return NULL;
}

EXPORTED void *ompact_malloc_at(size_t size, const char *file, int line)
{
    LABELLED_CALL(size);
    return call.label ? reopen(heap_malloc(&call)) : out_of_memory();
}

EXPORTED void *ompact_calloc_at(size_t count, size_t size, const char *file, int line)
{
    LABELLED_CALL(size_of_array(count, size));
    return call.label ? reopen(heap_calloc(&call)) : out_of_memory();
}

EXPORTED void *ompact_memalign_at(size_t alignment, size_t size, const char *file, int line)
{
    LABELLED_CALL(size);
    return call.label ? reopen(heap_memalign(&call, alignment)) : out_of_memory();
}

EXPORTED void *ompact_realloc_at(void *pointer, size_t size, const char *file, int line)
{
    LABELLED_CALL(size);
    if (call.label == NULL || (pointer != NULL && !close_out(&call, pointer, file, line)))
        return out_of_memory();

    void *moved = heap_realloc(&call, pointer);
    if (moved == NULL && size > 0)
        reopen(pointer);
    return reopen(moved);
}

EXPORTED void ompact_free_at(void *pointer, const char *file, int line)
{
    LABELLED_CALL(0);
    if (pointer != NULL && close_out(&call, pointer, file, line))
        heap_free(&call, pointer);
}

/* The block's own entry gets a mark, so that whichever routine releases it ends the adoption. */
static struct allocation own_entry(uintptr_t address, size_t size)
{
    static const enum source outermost_first[] = { SOURCE_OPENMP, SOURCE_GPU, SOURCE_MEMKIND,
                                                   SOURCE_MALLOC, SOURCE_MMAP };
    struct allocation block;

    for (size_t i = 0; i < sizeof(outermost_first) / sizeof(outermost_first[0]); i++)
        if (ledger_find(outermost_first[i], address, &block))
            return block;
    return (struct allocation){ .address = address, .size = size, .source = SOURCE_MALLOC };
}

EXPORTED void ompact_adopt_at(const void *pointer, size_t size, const char *file, int line)
{
    LABELLED_CALL(size);
    if (pointer == NULL || call.label == NULL)
        return;

    struct allocation own = own_entry((uintptr_t)pointer, size);
    if (own.flags & BLOCK_LABELLED)
        return;
    own.flags |= BLOCK_ADOPTED;
    ledger_add(&own);
    ledger_add(&(struct allocation){
        .address = (uintptr_t)reopen((void *)pointer),
        .size = size,
        .caller = call.label,
        .serial = call_next_serial(),
        .source = SOURCE_ADOPTED,
        .flags = BLOCK_LABELLED,
    });
}

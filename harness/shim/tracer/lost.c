/*
 * A program that calls exit on an error need not free what it holds. But it may have lost blocks
 * on the way there. A block is lost if the function that both allocated it and met the injected
 * failure has returned, and nothing points to it. Either sign alone would accuse sound programs:
 * a compiler drops pointers that are of no use after exit.
 */
#include "harness/shim/tracer/lost.h"

#include "harness/shared/thread_id.h"
#include "harness/shim/core/ledger.h"
#include "harness/shim/core/modules.h"
#include "harness/shim/tracer/origin.h"
#include "harness/shim/tracer/requests.h"
#include "harness/shim/tracer/session.h"
#include "harness/shim/tracer/stack.h"

#include <stdlib.h>
#include <sys/auxv.h>

/* One lost block is enough to name its line. */
enum { SUSPECTS_MAX = 1024 };

static struct suspect {
    uintptr_t address;
    size_t size;
    struct record_site *site;
    bool is_held;
} suspects[SUSPECTS_MAX];
static size_t suspect_count;

static struct named_stack exit_stack;
static uintptr_t exit_frame;

void lost_note_exit(const void *caller, const void *frame)
{
    exit_stack = stack_from(caller);
    session.process->exit_path = exit_stack.hash;
    if (session.process->last_injected != 0 && kernel_thread_id() == getpid())
        exit_frame = (uintptr_t)frame;
}

/* How many calls, from the outermost, two stacks have in common. */
static uint32_t shared_calls(const struct record_stack *a, const struct record_stack *b)
{
    uint32_t count = 0;

    while (count < a->depth && count < b->depth &&
           a->frames[a->depth - 1 - count].module == b->frames[b->depth - 1 - count].module &&
           a->frames[a->depth - 1 - count].offset == b->frames[b->depth - 1 - count].offset)
        count++;
    return count;
}

static void suspect_if_left_behind(const struct allocation *block, void *context)
{
    const struct record_site *failed = context;
    struct record_site *site = requests_site_of_block(block);

    if (site != NULL && block->flags == BLOCK_OBSERVED && suspect_count < SUSPECTS_MAX &&
        shared_calls(&site->stack, &failed->stack) > shared_calls(&site->stack, &exit_stack.stack))
        suspects[suspect_count++] = (struct suspect){ block->address, block->size, site, false };
}

static int by_address(const void *a, const void *b)
{
    const struct suspect *first = a;
    const struct suspect *second = b;

    return first->address + first->size <= second->address
               ? -1
               : first->address >= second->address + second->size;
}

static void search(uintptr_t start, size_t size)
{
    const uintptr_t *end = (const uintptr_t *)((start + size) & ~(sizeof(uintptr_t) - 1));

    for (const uintptr_t *word = end - 1; (uintptr_t)word >= start; word--) {
        struct suspect *held = bsearch(&(struct suspect){ .address = *word, .size = 1 }, suspects,
                                       suspect_count, sizeof(*suspects), by_address);
        if (held != NULL)
            held->is_held = true;
    }
}

static void search_block(const struct allocation *block, void *unused)
{
    (void)unused;
    if (block->flags == BLOCK_OBSERVED && block->source != SOURCE_MMAP &&
        block->source != SOURCE_GPU)
        search(block->address, block->size);
}

static void search_static_data(void)
{
    struct module module;

    for (size_t i = 0; module_at(i, &module); i++) {
        for (size_t k = 0; k < module.segment_count && !origin_is_system(module.path); k++) {
            if (module.segments[k].p_type == PT_LOAD && (module.segments[k].p_flags & PF_W) != 0)
                search(module.bias + module.segments[k].p_vaddr, module.segments[k].p_memsz);
        }
    }
}

void lost_record(void)
{
    /* The kernel puts these bytes above main's frame. */
    uintptr_t stack_top = getauxval(AT_RANDOM);

    if (exit_frame == 0 || stack_top < exit_frame)
        return;
    ledger_each(suspect_if_left_behind, record_at(session.record, session.process->last_injected));
    if (suspect_count == 0)
        return;

    qsort(suspects, suspect_count, sizeof(*suspects), by_address);
    search(exit_frame, stack_top - exit_frame);
    search_static_data();
    ledger_each(search_block, NULL);
    for (size_t i = 0; i < suspect_count; i++)
        suspects[i].site->lost += !suspects[i].is_held;
}

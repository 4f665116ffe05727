#include "harness/shim/tracer/leaks.h"

#include "harness/shared/random.h"
#include "harness/shim/core/call.h"
#include "harness/shim/core/ledger.h"
#include "harness/shim/tracer/origin.h"
#include "harness/shim/tracer/requests.h"

enum { CALLERS_REMEMBERED = 1024 };

/* What the system's libraries keep for themselves is no leak of the program's. */
static struct record_site *site_of_plain_block(const struct allocation *block)
{
    static struct caller {
        const void *address;
        struct record_site *site;
    } callers[CALLERS_REMEMBERED];
    struct caller *caller = &callers[random_mix((uintptr_t)block->caller) % CALLERS_REMEMBERED];

    if (caller->address != block->caller) {
        struct request_type type = requests_type_of_block(block);

        caller->address = block->caller;
        caller->site =
            origin_is_programs_own(block->caller) ? site_of_caller(&type, block->caller) : NULL;
    }
    return caller->site;
}

static void add_leak(const struct allocation *block, void *unused)
{
    (void)unused;
    if (block->flags != BLOCK_OBSERVED || block_is_inherited(block) || block->source == SOURCE_MMAP)
        return;

    struct record_site *site =
        block->tag != 0 ? requests_site_of_block(block) : site_of_plain_block(block);
    if (site != NULL && site->stack.depth > 0) {
        site->leaked++;
        site->leaked_bytes += block->size;
    }
}

void leaks_record(void)
{
    ledger_each(add_leak, NULL);
}

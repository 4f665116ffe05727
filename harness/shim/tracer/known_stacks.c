/* The stacks form a tree from the innermost frame outwards, so a search costs one step a frame. */
#include "harness/shim/tracer/known_stacks.h"

#include "harness/shared/random.h"
#include "harness/shim/core/shim.h"

#include <dlfcn.h>

enum { STEPS_MAX = 1 << 18, BUCKETS = 1 << 15 };

/* It has a site if the stack ends here, and otherwise the slot of the next return address. */
struct step {
    const struct step *parent;
    uint64_t address; /* The key, in a root. */
    const uintptr_t *slot;
    struct record_site *site;
    struct step *_Atomic first_child; /* Most have no other, and are spared the hashing. */
    struct step *next_in_bucket;
};

static struct step steps[STEPS_MAX];
static _Atomic size_t steps_used;
static struct step *_Atomic buckets[BUCKETS];

/* Another library may come to lie where a closed one lay. */
static _Atomic uint64_t closings;

EXPORTED int dlclose(void *handle)
{
    const int result = NEXT(dlclose)(handle);

    if (shim_thread.quiet == 0)
        closings++;
    return result;
}

static struct step *_Atomic *bucket_of(const struct step *parent, uint64_t address)
{
    return &buckets[random_mix(address ^ (uintptr_t)parent << 16) % BUCKETS];
}

static inline struct step *child_of(const struct step *parent, uint64_t address)
{
    struct step *step = parent != NULL ? parent->first_child : NULL;

    if (step != NULL && step->address == address)
        return step;
    step = *bucket_of(parent, address);
    while (step != NULL && (step->parent != parent || step->address != address))
        step = step->next_in_bucket;
    return step;
}

struct record_site *known_stack_find(uint64_t key)
{
    const struct step *step = child_of(NULL, key + closings);

    while (step != NULL && step->site == NULL)
        step = child_of(step, *step->slot);
    return step != NULL ? step->site : NULL;
}

/* Two threads may add the same step. The one that is found then gets its children anew. */
static struct step *add_child(struct step *parent, uint64_t address, const uintptr_t *slot,
                              struct record_site *site)
{
    const size_t index = steps_used++;
    struct step *none = NULL;

    if (index >= STEPS_MAX)
        return NULL;

    struct step *step = &steps[index];
    *step = (struct step){ .parent = parent, .address = address, .slot = slot, .site = site };
    if (parent != NULL && atomic_compare_exchange_strong(&parent->first_child, &none, step))
        return step;

    struct step *_Atomic *bucket = bucket_of(parent, address);
    step->next_in_bucket = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &step->next_in_bucket, step))
        continue;
    return step;
}

void known_stack_add(uint64_t key, const struct backtrace *backtrace, struct record_site *site)
{
    struct step *parent = NULL;

    for (size_t i = 0; i <= backtrace->length; i++) {
        const uint64_t address = i == 0 ? key + closings : backtrace->frames[i - 1].address;
        const uintptr_t *slot = i < backtrace->length ? backtrace->frames[i].slot : NULL;
        struct step *step = child_of(parent, address);

        if (step == NULL)
            step = add_child(parent, address, slot, slot == NULL ? site : NULL);

        /* A frame of varying size can put the next address elsewhere. Such a stack stays new. */
        if (step == NULL || step->slot != slot)
            return;
        parent = step;
    }
}

#include "harness/shim/tracer/allocators.h"

#include "harness/shared/macros.h"
#include "harness/shared/random.h"

#include <stdatomic.h>

/* The usual numbers are assumed, as docs/hbw.md says: no one probes a program's runtime. */
#define AS_NUMBER(ours, name, number) ours##_NUMBER = (int)(number),
enum { OMP_SPACES(AS_NUMBER) OMP_ALLOCATORS(AS_NUMBER) OMP_TRAIT_KEYS(AS_NUMBER) };
enum { OMP_TRAIT_VALUES(AS_NUMBER) };

enum { SLOTS = 8192, PROBES = 32 };

static struct allocator_slot {
    _Atomic uintptr_t handle;
    struct allocator_facts facts;
} slots[SLOTS];

static struct allocator_slot *slot_at(uintptr_t handle, size_t probe)
{
    return &slots[(random_mix(handle) + probe) % SLOTS];
}

static struct allocator_slot *find(uintptr_t handle)
{
    for (size_t probe = 0; probe < PROBES; probe++) {
        if (slot_at(handle, probe)->handle == handle)
            return slot_at(handle, probe);
    }
    return NULL;
}

struct allocator_facts allocator_facts(uintptr_t handle)
{
#define AS_NAME(ours, name, number) [number] = #name,
    static const char *const predefined[] = { OMP_ALLOCATORS(AS_NAME) };

    if (handle < COUNT_OF(predefined))
        return (struct allocator_facts){ .name = predefined[handle],
                                         .wants_hbw = handle == ALLOCATOR_HIGH_BW_NUMBER,
                                         .may_fail = true };

    /* One that we did not see being made may have abort_fb, so NULL is not forced on it. */
    const struct allocator_slot *slot = find(handle);
    return slot != NULL ? slot->facts : (struct allocator_facts){ .name = "another allocator" };
}

struct allocator_facts allocator_describe(uintptr_t space, int count,
                                          const struct raw_trait traits[])
{
    /* In the order of the fallback values' numbers. */
#define WITH_FALLBACKS(space)                                                                   \
    {                                                                                           \
        space ", default_mem_fb", space ", null_fb", space ", abort_fb", space ", allocator_fb" \
    }
#define AS_NAMES(ours, name, number) WITH_FALLBACKS(#name),
    static const char *const names[][4] = { OMP_SPACES(AS_NAMES) };
    static const char *const names_elsewhere[] = WITH_FALLBACKS("another space");
    enum { NEWER_DEFAULT_SPACE = 99 };
    uintptr_t fallback = VALUE_DEFAULT_MEM_FB_NUMBER;
    uintptr_t next = 0;

    for (int i = 0; i < count; i++) {
        uintptr_t value = traits[i].value;

        if (traits[i].key == KEY_FB_DATA_NUMBER)
            next = value;
        else if (traits[i].key == KEY_FALLBACK_NUMBER && value >= VALUE_DEFAULT_MEM_FB_NUMBER &&
                 value <= VALUE_ALLOCATOR_FB_NUMBER)
            fallback = value;
    }
    if (space == NEWER_DEFAULT_SPACE)
        space = SPACE_DEFAULT_NUMBER;

    const char *const *row = space <= SPACE_LOW_LAT_NUMBER ? names[space] : names_elsewhere;
    return (struct allocator_facts){
        .name = row[fallback - VALUE_DEFAULT_MEM_FB_NUMBER],
        .wants_hbw = space == SPACE_HIGH_BW_NUMBER,
        .may_fail = fallback == VALUE_ALLOCATOR_FB_NUMBER ? allocator_facts(next).may_fail
                                                          : fallback != VALUE_ABORT_FB_NUMBER,
    };
}

/* Nobody asks about a handle before its maker has returned it. */
void allocator_remember(uintptr_t handle, struct allocator_facts facts)
{
    allocator_forget(handle);
    for (size_t probe = 0; probe < PROBES; probe++) {
        struct allocator_slot *slot = slot_at(handle, probe);
        uintptr_t vacant = 0;

        if (atomic_compare_exchange_strong(&slot->handle, &vacant, handle)) {
            slot->facts = facts;
            return;
        }
    }
}

void allocator_forget(uintptr_t handle)
{
    struct allocator_slot *slot = find(handle);

    if (slot != NULL)
        slot->handle = 0;
}

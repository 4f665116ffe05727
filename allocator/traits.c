#include "allocator/traits.h"

#include "allocator/bits.h"
#include "allocator/host.h"

/* Every legal pair of a key and a named value, and what it means for that key's field. */
static const struct choice {
    enum trait_key key;
    enum trait_value value;
    int meaning;
} choices[] = {
    { ATK_SYNC_HINT, ATV_CONTENDED, false },
    { ATK_SYNC_HINT, ATV_UNCONTENDED, false },
    { ATK_SYNC_HINT, ATV_SERIALIZED, true },
    { ATK_SYNC_HINT, ATV_PRIVATE, true },
    /* With the host as the only device, these three are one. */
    { ATK_ACCESS, ATV_ALL, ACCESS_ALL },
    { ATK_ACCESS, ATV_MEMSPACE, ACCESS_ALL },
    { ATK_ACCESS, ATV_DEVICE, ACCESS_ALL },
    { ATK_ACCESS, ATV_CGROUP, ACCESS_CGROUP },
    { ATK_ACCESS, ATV_PTEAM, ACCESS_PTEAM },
    { ATK_ACCESS, ATV_THREAD, ACCESS_THREAD },
    { ATK_FALLBACK, ATV_DEFAULT_MEM_FB, FALLBACK_DEFAULT_MEM },
    { ATK_FALLBACK, ATV_NULL_FB, FALLBACK_NULL },
    { ATK_FALLBACK, ATV_ABORT_FB, FALLBACK_ABORT },
    { ATK_FALLBACK, ATV_ALLOCATOR_FB, FALLBACK_ALLOCATOR },
    { ATK_PINNED, ATV_FALSE, false },
    { ATK_PINNED, ATV_TRUE, true },
    { ATK_PARTITION, ATV_ENVIRONMENT, PARTITION_ENVIRONMENT },
    { ATK_PARTITION, ATV_NEAREST, PARTITION_NEAREST },
    { ATK_PARTITION, ATV_BLOCKED, PARTITION_BLOCKED },
    { ATK_PARTITION, ATV_INTERLEAVED, PARTITION_INTERLEAVED },
    { ATK_PARTITION, ATV_PARTITIONER, PARTITION_PARTITIONER },
    /* Host memory meets either value of these two as it is. */
    { ATK_TARGET_ACCESS, ATV_SINGLE, 0 },
    { ATK_TARGET_ACCESS, ATV_MULTIPLE, 0 },
    { ATK_ATOMIC_SCOPE, ATV_DEVICE, 0 },
    { ATK_ATOMIC_SCOPE, ATV_ALL, 0 },
    { ATK_HUGE_PAGES, ATV_FALSE, false },
    { ATK_HUGE_PAGES, ATV_TRUE, true },
    { ATK_PLACEMENT, ATV_VERIFIED, PLACEMENT_VERIFIED },
    { ATK_PLACEMENT, ATV_PREFERRED, PLACEMENT_PREFERRED },
    { ATK_PLACEMENT, ATV_BOUND, PLACEMENT_BOUND },
};

static void apply(const struct choice *choice, struct traits *traits)
{
    switch (choice->key) {
    case ATK_SYNC_HINT:
        traits->requests_overlap_never = choice->meaning;
        break;
    case ATK_ACCESS:
        traits->access = (enum access)choice->meaning;
        break;
    case ATK_FALLBACK:
        traits->fallback = (enum fallback)choice->meaning;
        break;
    case ATK_PINNED:
        traits->pinned = choice->meaning;
        break;
    case ATK_PARTITION:
        traits->partition = (enum partitioning)choice->meaning;
        break;
    case ATK_HUGE_PAGES:
        traits->huge_pages = choice->meaning;
        break;
    case ATK_PLACEMENT:
        traits->placement = (enum placement)choice->meaning;
        break;
    default:
        break;
    }
}

static bool read_named(struct alloctrait trait, struct traits *traits)
{
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        if ((int)choices[i].key != trait.key)
            continue;
        if (trait.value == ATV_DEFAULT || trait.value == ATV_DEFAULT_5_0)
            return true;
        if (trait.value == choices[i].value) {
            apply(&choices[i], traits);
            return true;
        }
    }
    return false;
}

static bool read_one(struct alloctrait trait, struct traits *traits)
{
    const uintptr_t number = trait.value == ATV_DEFAULT ? 0 : trait.value;

    switch (trait.key) {
    case ATK_ALIGNMENT:
        traits->alignment = number;
        return trait.value == ATV_DEFAULT || is_power_of_two(number);
    case ATK_POOL_SIZE:
        traits->pool_size = number;
        return trait.value != 0;
    case ATK_PART_SIZE:
        traits->part_size = number;
        return trait.value != 0;
    case ATK_FB_DATA:
        traits->fb_data = number;
        return true;
    case ATK_PARTITIONER:
        traits->partitioner = (const struct partitioner *)number;
        return true;
    case ATK_PARTITIONER_ARG:
        traits->partitioner_arg = number;
        return true;
    case ATK_PIN_DEVICE:
    case ATK_PREFERRED_DEVICE:
        return host_is_device((int)trait.value); /* The default reads as omp_initial_device. */
    default:
        return read_named(trait, traits);
    }
}

bool traits_read(const struct alloctrait *list, size_t count, struct traits *traits)
{
    for (size_t i = 0; i < count; i++)
        if (!read_one(list[i], traits))
            return false;
    return true;
}

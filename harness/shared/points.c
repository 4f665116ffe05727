#include "harness/shared/points.h"

#include <string.h>

#define AS_MEMKIND_POINT(symbol, name, memory) [POINT_MEMKIND + KIND_##symbol] = "memkind/" name,
#define AS_AVAILABLE_POINT(symbol, name, memory) \
    [POINT_AVAILABLE + KIND_##symbol] = "available/" name,
#define AS_KIND_FACTS(symbol, name, memory) [KIND_##symbol] = { name, "MEMKIND_" #symbol, memory },

// clang-format off
static const char *const point_names[POINT_COUNT] = {
    [POINT_NONE] = "",
    [POINT_MALLOC] = "malloc",
    [POINT_MMAP] = "mmap",
    [POINT_MLOCK] = "mlock",
    [POINT_NUMA] = "numa",
    [POINT_NUMA_AVAILABLE] = "numa_available",
    [POINT_POOL] = "pool",
    [POINT_GPU_DEVICE] = "gpu/device",
    [POINT_GPU_HOST] = "gpu/host",
    [POINT_GPU_MANAGED] = "gpu/managed",
    [POINT_MEMKIND + KIND_CREATED] = "memkind/created",
    [POINT_AVAILABLE + KIND_CREATED] = "available/created",
    MEMKIND_KINDS(AS_MEMKIND_POINT)
    MEMKIND_KINDS(AS_AVAILABLE_POINT)
};

static const struct {
    const char *name;
    const char *symbol;
    enum memory_class memory;
} kinds[] = {
    MEMKIND_KINDS(AS_KIND_FACTS)
    [KIND_CREATED] = { "created", "a created kind", MEMORY_ORDINARY },
    [KIND_ANY] = { "memkind", "no kind", MEMORY_ORDINARY },
};
// clang-format on

const char *point_name(enum point point)
{
    return point_names[point];
}

const char *kind_name(enum kind kind)
{
    return kinds[kind].name;
}

const char *kind_symbol(enum kind kind)
{
    return kinds[kind].symbol;
}

enum memory_class kind_memory(enum kind kind)
{
    return kinds[kind].memory;
}

bool point_matches(enum point point, const char *pattern)
{
    const size_t length = strlen(pattern);

    if (point == POINT_NONE)
        return false;
    if (strcmp(pattern, "memory") == 0)
        return point != POINT_POOL && point != POINT_NUMA_AVAILABLE && point < POINT_AVAILABLE;
    if (length > 0 && pattern[length - 1] == '*')
        return strncmp(point_names[point], pattern, length - 1) == 0;
    return strcmp(point_names[point], pattern) == 0;
}

bool point_pattern_is_known(const char *pattern)
{
    for (enum point point = 0; point < POINT_COUNT; point++)
        if (point_matches(point, pattern))
            return true;
    return false;
}

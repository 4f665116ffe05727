#include "harness/shared/points.h"

#include <string.h>

#define AS_MEMKIND_POINT(symbol, name, memory) [POINT_MEMKIND + KIND_##symbol] = "memkind/" name,
#define AS_AVAILABLE_POINT(symbol, name, memory) \
    [POINT_AVAILABLE + KIND_##symbol] = "available/" name,
#define AS_MEMORY_CLASS(symbol, name, memory) [KIND_##symbol] = (memory),

// clang-format off
static const char *const point_names[POINT_COUNT] = {
    [POINT_NONE] = "",
    [POINT_MALLOC] = "malloc",
    [POINT_MMAP] = "mmap",
    [POINT_MLOCK] = "mlock",
    [POINT_NUMA] = "numa",
    [POINT_POOL] = "pool",
    [POINT_GPU_DEVICE] = "gpu/device",
    [POINT_GPU_HOST] = "gpu/host",
    [POINT_GPU_MANAGED] = "gpu/managed",
    [POINT_MEMKIND + KIND_CREATED] = "memkind/created",
    [POINT_AVAILABLE + KIND_CREATED] = "available/created",
    MEMKIND_KINDS(AS_MEMKIND_POINT)
    MEMKIND_KINDS(AS_AVAILABLE_POINT)
};
// clang-format on

const char *point_name(enum point point)
{
    return point_names[point];
}

const char *kind_name(enum kind kind)
{
    return point_names[POINT_MEMKIND + (int)kind] + strlen("memkind/");
}

enum memory_class kind_memory(enum kind kind)
{
    static const enum memory_class classes[KIND_COUNT] = { MEMKIND_KINDS(AS_MEMORY_CLASS) };

    return classes[kind];
}

bool point_matches(enum point point, const char *pattern)
{
    const size_t length = strlen(pattern);

    if (point == POINT_NONE)
        return false;
    if (strcmp(pattern, "memory") == 0)
        return point != POINT_POOL && point < POINT_AVAILABLE;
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
